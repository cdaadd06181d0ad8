"""Tries a reference model on random port values, with no design, and prints its problems as JSON.

Usage: check_reference_model.py FILE INTERFACE_AS_JSON
"""

import ast
import contextlib
import json
import random
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

CYCLES = 500
# An output predicted this often, and always as its own random value, is being copied.
COPY_EVIDENCE = 30

# A model that could open files could also read the RTL, which its author must not see.
PURE_MODULES = {
    "__future__", "abc", "array", "binascii", "bisect", "cmath", "collections", "copy",
    "dataclasses", "decimal", "enum", "fractions", "functools", "hashlib", "heapq", "hmac",
    "itertools", "math", "operator", "re", "statistics", "struct", "types", "typing", "zlib",
}  # fmt: skip
SYSTEM_NAMES = {"open", "eval", "exec", "compile", "__import__", "__builtins__"}


def impurities(file: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(Path(file).read_bytes(), file)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [each.name for each in node.names]
                if isinstance(node, ast.Import)
                else [node.module or ""]
            )
            for module in modules:
                if module.split(".")[0] not in PURE_MODULES:
                    yield f"{file}:{node.lineno}: Remove this import: the model only computes."
        elif isinstance(node, ast.Name) and node.id in SYSTEM_NAMES:
            yield f"{file}:{node.lineno}: Remove the use of {node.id}: the model only computes."


def random_ports(interface: dict[str, Any], rng: random.Random) -> dict[str, int]:
    values = {
        name: rng.getrandbits(width)
        for name, width in (interface["inputs"] | interface["outputs"]).items()
    }
    for name, active in interface["resets"].items():
        values[name] = active if rng.random() < 0.02 else 1 - active
    return values


def exercise(file: str, interface: dict[str, Any]) -> Iterator[str]:
    model_class = runpy.run_path(file).get("ReferenceModel")
    if model_class is None or not hasattr(model_class, "step"):
        yield f"{file} must define a class ReferenceModel with a method step(self, ports)."
        return

    outputs: dict[str, int] = interface["outputs"]
    clocks: list[str] = interface["clocks"]
    rng = random.Random(1)
    model = model_class(interface["parameters"])
    predicted: Counter[str] = Counter()
    copied: Counter[str] = Counter()
    for _ in range(CYCLES):
        ports = random_ports(interface, rng)
        which = {"clock": rng.choice(clocks)} if len(clocks) > 1 else {}
        try:
            expected = model.step(SimpleNamespace(**ports), **which)
        except (AssertionError, LookupError, ValueError, ArithmeticError):
            # Random ports break protocols, and a model may rightly object to that.
            model = model_class(interface["parameters"])
            continue
        if not isinstance(expected, dict):
            yield "step() must return a dict from output names to expected values."
            return
        for name, value in expected.items():
            if name not in outputs:
                yield f"step() returned {name!r}, not an output ({', '.join(outputs)})."
                return
            if not isinstance(value, int):
                yield f"step() returned {value!r} for {name}. Return an int, or leave it out."
                return
            predicted[name] += 1
            copied[name] += value == ports[name]

    if outputs and not predicted:
        yield "step() predicted no output on random inputs. Return what the specification fixes."
    for name, count in predicted.items():
        if count >= COPY_EVIDENCE and copied[name] == count:
            yield f"step() copies the design's own {name}. Compute it, or leave it out."


def main() -> None:
    file, interface = sys.argv[1], json.loads(sys.argv[2])
    try:
        with contextlib.redirect_stdout(sys.stderr):
            problems = list(impurities(file)) or list(exercise(file, interface))
    except Exception as error:  # Whatever the model raises is a problem to report to its author.
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == file
        ]
        place = f"{file}:{lines[-1]}" if lines else file
        problems = [f"{place}: {type(error).__name__}: {error}"]
    print(json.dumps(problems))


if __name__ == "__main__":
    main()
