"""Measures which statements and branches some inputs run, on code that is not rewritten."""

from __future__ import annotations

import ast
import dis
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from faultline_reader.outline import Definition, definitions_in, own_nodes, parse_file
from faultline_reproduce import Entry

from .events import Setup, send
from .run import run_files

EXIT = 0


class Tracer:
    """Counts the steps from line to line, by file."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.steps: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
        self.calls: Counter[tuple[str, int]] = Counter()

    def enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if not self.setup.is_user_code(code.co_filename):
            return None
        self.calls[code.co_filename, code.co_firstlineno] += 1
        steps = self.steps[code.co_filename]
        last = EXIT

        def step(frame: FrameType, event: str, _argument: object) -> Any:
            nonlocal last
            if event == "line":
                steps[last, frame.f_lineno] += 1
                last = frame.f_lineno
            elif event == "return":
                steps[last, EXIT] += 1
            else:
                last = EXIT
            return step

        return step


def _code_lines(code: CodeType) -> Iterator[int | None]:
    yield from (line for _, line in dis.findlinestarts(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_lines(constant)


def _head(statement: ast.stmt) -> range:
    """A statement's lines, without those of the block that it opens."""
    body = getattr(statement, "body", None)
    cases = getattr(statement, "cases", None)
    inner = body[0].lineno if body else cases[0].pattern.lineno if cases else None
    last = (statement.end_lineno or 0) if inner is None else max(statement.lineno, inner - 1)
    return range(statement.lineno, last + 1)


def _measure(
    definition: Definition, steps: Counter[tuple[int, int]], runs: Counter[int], coded: set[Any]
) -> dict[str, Any]:
    lines: dict[int, int] = {}
    branches: list[dict[str, Any]] = []
    for node in own_nodes(definition.node):
        if not isinstance(node, ast.stmt) or coded.isdisjoint(head := _head(node)):
            continue
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        lines[node.lineno] = max(runs[line] for line in head)
        if isinstance(node, (ast.If, ast.While, ast.For, ast.AsyncFor)):
            body = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
            # Lines cannot tell the ways of `if a: b` apart, and `while True` has only one.
            if body.start in head or isinstance(getattr(node, "test", None), ast.Constant):
                continue
            ways = {to in body for start, to in steps if start in head and to not in head}
            branches += [{"line": node.lineno, "taken": way in ways} for way in (True, False)]
    return {
        "function": definition.name,
        "line": definition.node.lineno,
        "endLine": definition.node.end_lineno,
        "lines": sorted(lines.items()),
        "branches": branches,
    }


def cover(setup: Setup, job: dict[str, Any], entry: Entry) -> None:
    tracer = Tracer(setup)

    def traced(data: bytes) -> None:
        sys.settrace(tracer.enter)
        try:
            entry(data)
        finally:
            sys.settrace(None)

    run_files(job, traced)
    target_runs = 0
    for file in sorted({*setup.reachable, *tracer.steps}):
        tree = parse_file(file)
        if not tree:
            continue
        coded = set(_code_lines(compile(tree, file, "exec", dont_inherit=True)))
        steps = tracer.steps[file]
        runs: Counter[int] = Counter()
        for (_, line), count in steps.items():
            runs[line] += count
        for definition in definitions_in(tree):
            if isinstance(definition.node, ast.ClassDef):
                continue
            calls = tracer.calls[file, definition.first_line]
            line = definition.node.lineno
            if [file, line] == list(setup.target):
                target_runs = calls
            # What ran is reachable, whatever reading the code has shown.
            if calls or line in setup.reachable.get(file, ()):
                send("function", file=file, **_measure(definition, steps, runs, coded))
    send("covered", targetRuns=target_runs)
