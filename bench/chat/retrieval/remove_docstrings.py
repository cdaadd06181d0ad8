"""Copies Python's standard library without its docstrings, and prints its functions as JSON.

Usage: remove_docstrings.py LIB DESTINATION. Every line keeps its number, and comments stay.
"""

import ast
import json
import sys
import tokenize
from pathlib import Path

# Tests, and the applications that come with the library.
LEFT_OUT = {"test", "tests", "idlelib", "lib2to3", "turtledemo", "pydoc_data", "site-packages"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def remove_docstring(lines: list[str], body: list[ast.stmt]) -> None:
    docstring = body[0]
    first, last = docstring.lineno - 1, docstring.end_lineno or docstring.lineno
    before = lines[first].encode()[: docstring.col_offset].decode()
    lines[first:last] = [before + "pass" if len(body) == 1 else before.rstrip()] + [""] * (
        last - first - 1
    )


def copy_file(source: Path, name: str, destination: Path) -> list[dict[str, object]]:
    with tokenize.open(source) as file:
        text = file.read()
    lines = text.split("\n")
    functions: list[dict[str, object]] = []
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)):
            continue
        docstring = ast.get_docstring(node)
        if docstring is not None:
            remove_docstring(lines, node.body)
        if isinstance(node, FUNCTIONS):
            place = {
                "path": name,
                "name": node.name,
                "line": node.lineno,
                "endLine": node.end_lineno,
            }
            functions.append({**place, "docstring": docstring or ""})
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_text("\n".join(lines), encoding="utf-8")
    return functions


def main(library: Path, destination: Path) -> None:
    functions = []
    for source in sorted(library.rglob("*.py")):
        name = source.relative_to(library)
        if LEFT_OUT.isdisjoint(name.parts):
            functions += copy_file(source, name.as_posix(), destination / name)
    json.dump(functions, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
