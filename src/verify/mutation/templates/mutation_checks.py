"""Tells a test that noticed something from one that merely fell over."""

import ast
import functools
import re
import traceback
from pathlib import Path

import cocotb
import pytest
from cocotb.regression import SimFailure
from cocotb.triggers import SimTimeoutError

_CHECKING_CALL = re.compile(r"expect$|assert|fail$")
_LIBRARIES = (Path(cocotb.__file__).parent, Path(traceback.__file__).parent)


def judge(error: BaseException | None) -> str:
    """`check`, `hang` or `accident`. With no error, the test expected to fail and did not."""
    if error is None or isinstance(error, (AssertionError, pytest.fail.Exception)):
        return "check"
    if isinstance(error, SimTimeoutError):
        return "hang"
    # The design stopped the simulation itself, which is no credit to the test.
    if isinstance(error, SimFailure):
        return "accident"
    # A scoreboard that pops an empty queue has seen a wrong output. Bare stimulus has not.
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not _is_library(Path(frame.filename))]
    return "check" if any(_in_checking_code(f.filename, f.lineno or 0) for f in own) else "accident"


def _is_library(file: Path) -> bool:
    is_bench = (file.parent / "design.json").exists()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return is_bench or is_installed or any(file.is_relative_to(each) for each in _LIBRARIES)


def _in_checking_code(file: str, line: int) -> bool:
    return any(first <= line <= last for first, last in _checking_functions(file))


@functools.cache
def _checking_functions(file: str) -> list[tuple[int, int]]:
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return []
    return [
        (node.lineno, node.end_lineno or node.lineno)
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and any(_is_check(inner) for inner in ast.walk(node))
    ]


def _is_check(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return not isinstance(node.test, ast.Constant) or not node.test.value
    if isinstance(node, ast.Call):
        return bool(_CHECKING_CALL.search(ast.unparse(node.func).rpartition(".")[2]))
    return isinstance(node, ast.Raise)
