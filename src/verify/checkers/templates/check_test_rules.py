"""Reads test files without running them, and prints as JSON the checks that cannot fail.

Usage: check_test_rules.py TESTS_FOLDER FILE...
"""

import ast
import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

Problem = tuple[int, str]


def is_constant(node: ast.expr) -> bool:
    """Whether its truth depends on no name, as in `True` and `x or 1`."""
    choices = node.values if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or) else []
    if any(isinstance(each, ast.Constant) and each.value for each in choices):
        return True
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


def check_assert(node: ast.Assert) -> Iterator[Problem]:
    test = node.test
    if is_constant(test):
        yield node.lineno, "This assert is a constant. Assert on a value read from the design."
    elif isinstance(test, ast.Compare) and ast.dump(test.left) == ast.dump(test.comparators[0]):
        yield (
            node.lineno,
            "This assert compares a value with itself. Compare it with the specification's value.",
        )


def check_call(node: ast.Call) -> Iterator[Problem]:
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
    match name, node.args:
        case "checkpoint", [_, ast.Lambda(body=body)] if is_constant(body):
            yield (
                node.lineno,
                "This condition is a constant. Describe the checkpoint's situation on the ports.",
            )
        case "expect", [
            ast.Constant(value=port),
            ast.Attribute(value=sample, attr=read),
            *rest,
        ] if port == read:
            judged = ast.unparse(rest[0]) if rest else None
            if ast.unparse(sample) == judged or (
                judged is None and ast.unparse(sample).endswith(".sample()")
            ):
                yield (
                    node.lineno,
                    f"This compares {read} with itself. Compare it with the specification's value.",
                )


def is_cocotb_test(node: ast.AsyncFunctionDef) -> bool:
    return any(ast.unparse(each).startswith("cocotb.test") for each in node.decorator_list)


def makes_check(node: ast.AST, checking: set[str]) -> bool:
    """Whether it asserts, raises, or names something in `checking`."""
    return any(
        isinstance(each, ast.Assert | ast.Raise)
        or (isinstance(each, ast.Name) and each.id in checking)
        or (isinstance(each, ast.Attribute) and each.attr in checking)
        for each in ast.walk(node)
    )


def names_that_check(folder: Path) -> set[str]:
    """The functions in a folder that lead to a check, matched by name alone."""
    functions: list[tuple[str, ast.AST]] = []
    for path in folder.rglob("*.py"):
        if "bench" in path.relative_to(folder).parts:
            continue
        with contextlib.suppress(SyntaxError):
            for parent in ast.walk(ast.parse(path.read_bytes())):
                for node in ast.iter_child_nodes(parent):
                    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                        # A constructor is called by the name of its class.
                        owner = parent if node.name == "__init__" else node
                        functions.append((getattr(owner, "name", ""), node))
    checking = {"expect", "raises"}
    while found := {name for name, node in functions if makes_check(node, checking)} - checking:
        checking |= found
    return checking


def problems_in(path: Path, checking: set[str]) -> Iterator[Problem]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # check_test_reach.py reports it.
        return
    for node in ast.walk(tree):
        match node:
            case ast.Assert():
                yield from check_assert(node)
            case ast.Call():
                yield from check_call(node)
            case ast.AsyncFunctionDef(name=name) if is_cocotb_test(node) and not makes_check(
                node, checking
            ):
                yield node.lineno, f"{name} checks nothing. Compare the outputs with a model."


def main() -> None:
    checking = names_that_check(Path(sys.argv[1]))
    found = [
        f"{file}:{line}: {message}"
        for file in sys.argv[2:]
        for line, message in sorted(problems_in(Path(file), checking))
    ]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
