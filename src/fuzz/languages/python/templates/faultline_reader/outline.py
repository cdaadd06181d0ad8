"""The definitions in one file."""

from __future__ import annotations

import ast
import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(eq=False)
class Definition:
    """A function or a class. `name` holds those around it."""

    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    parent: Definition | None

    @property
    def first_line(self) -> int:
        return min(node.lineno for node in [self.node, *self.node.decorator_list])

    @property
    def decorators(self) -> set[str]:
        return {last_name(node) for node in self.node.decorator_list}


def last_name(node: ast.AST | None) -> str:
    """`c` for `a.b.c`, `a.b.c()` and `a.b.c[d]`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    if isinstance(node, ast.Subscript):
        return last_name(node.value)
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def parse(source: str | bytes, file: str = "") -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source, file)


def parse_file(file: str) -> ast.Module | None:
    try:
        return parse(Path(file).read_bytes(), file)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a body, in order. Of an inner definition only the statement itself."""
    waiting: list[ast.AST] = list(reversed(getattr(scope, "body", [])))
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def statements_in(scope: ast.AST) -> Iterator[ast.AST]:
    """Like `own_nodes`, but quicker, since it passes over expressions."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for node in getattr(scope, field, ()):
            yield node
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                yield from statements_in(node)


def definitions_in(scope: ast.AST, parent: Definition | None = None) -> Iterator[Definition]:
    """Outer ones before those in them."""
    for node in statements_in(scope):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            found = Definition(f"{parent.name}.{node.name}" if parent else node.name, node, parent)
            yield found
            yield from definitions_in(node, found)


@functools.cache
def _spans(file: str) -> list[tuple[range, str]]:
    tree = parse_file(file)
    return [
        (range(each.node.lineno, (each.node.end_lineno or 0) + 1), each.name)
        for each in (definitions_in(tree) if tree else ())
    ]


def name_at(file: str, line: int) -> str | None:
    """The innermost definition that holds a line."""
    return next((name for lines, name in reversed(_spans(file)) if line in lines), None)
