"""Finds a function in a file and describes it. Reads a request on stdin, and answers in JSON."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from faultline_reader.describe import describe, most_promising, span_of
from faultline_reader.outline import parse
from faultline_reader.project import Module, Project, Symbol, constructor_of, is_implementation
from faultline_reader.roots import import_roots


def _matching(module: Module, functions: list[Symbol], wanted: str) -> list[Symbol]:
    if wanted[:1] == ":" and wanted[1:].isdigit():
        line = int(wanted[1:])
        around = [
            each
            for each in module.symbols.values()
            if not each.is_class
            and each.definition.first_line <= line <= (each.node.end_lineno or 0)
        ]
        if around and around[0] not in functions:
            return [each for each in functions if each.definition.name == around[0].definition.name]
        # Nothing outside can call an inner function, so the cursor in one means the outer one.
        return around[:1]
    name = wanted.replace("::", ".").removeprefix(".".join(module.parts) + ".")
    # Of two definitions under one name, the later one counts.
    exact = [each for each in functions if each.definition.name == name][-1:]
    classes = [each for each in module.symbols.values() if each.definition.name == name]
    constructors = [constructor_of(each) for each in classes if each.is_class]
    own = [each for each in constructors if each and each.module is module]
    return exact or own or [each for each in functions if each.definition.name.endswith(f".{name}")]


def answer(request: dict[str, Any]) -> dict[str, Any]:
    file, workspace = Path(request["file"]), Path(request["workspace"])
    try:
        parse(file.read_bytes(), str(file))
    except (SyntaxError, ValueError) as error:
        message = getattr(error, "msg", str(error))
        return {"syntaxError": {"line": getattr(error, "lineno", None) or 1, "message": message}}

    roots = import_roots(file, workspace)
    module = Project(workspace, [Path(each) for each in request["files"]], roots, file).module(file)
    functions = [each for each in module.symbols.values() if not each.is_class]
    functions = [each for each in functions if is_implementation(each)]
    wanted = request.get("wanted")
    matching = _matching(module, functions, wanted) if wanted else functions
    return {
        "functions": [span_of(each) for each in functions],
        "roots": [str(root) for root in roots],
        **({"target": describe(most_promising(matching))} if matching else {}),
    }


if __name__ == "__main__":
    sys.setrecursionlimit(5000)
    print(json.dumps(answer(json.loads(sys.stdin.buffer.read()))))
