"""Reads test files without running them, and prints as JSON where they reach past the ports.

A test that could read a file, its environment or the testbench's insides could read the RTL, tell a
mutant from the real design, or write its own results. `strict` allows only what is known to be
harmless, as a mutation score needs. `plain` refuses only the direct ways.

Usage: check_test_reach.py strict|plain PORT_DIRECTIONS_AS_JSON FILE...
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

# All of the standard library that a test may use.
PURE_MODULES = {
    "__future__", "abc", "array", "base64", "binascii", "bisect", "cmath", "collections",
    "contextlib", "copy", "dataclasses", "decimal", "enum", "fractions", "functools", "hashlib",
    "heapq", "hmac", "itertools", "json", "math", "numbers", "operator", "queue", "random", "re",
    "statistics", "string", "struct", "textwrap", "types", "typing", "zlib",
}  # fmt: skip
FILE_MODULES = {
    "builtins", "ctypes", "glob", "importlib", "inspect", "io", "linecache", "os", "pathlib",
    "shutil", "socket", "subprocess", "sys", "tempfile",
}  # fmt: skip
RUNNER_MODULES = {"cocotb_tools", "conftest", "find_libpython", "pluggy", "py", "pygpi"}
# What may be taken from the packages that run the tests.
PUBLIC = {
    "bench": {"PARAMETERS", "Bench", "Sample", "checkpoint", "predict", "signed", "start"},
    "cocotb": {
        "RANDOM_SEED", "Param", "clock", "create_task", "log", "parametrize", "queue", "simtime",
        "start", "start_soon", "task", "test", "triggers", "types", "utils",
    },
    "pytest": {"approx", "fail", "fixture", "mark", "param", "raises"},
}  # fmt: skip
SYSTEM_FUNCTIONS = {"breakpoint", "compile", "eval", "exec", "globals", "open"}
# Modules that other modules happen to import, and the ways from any object to the interpreter.
SYSTEM_ATTRIBUTES = {
    "attrgetter", "bltns", "builtins", "cocotb", "codecs", "cr_frame", "environ", "gi_frame",
    "importlib", "inspect", "methodcaller", "os", "simulator", "sys", "tb_frame",
}  # fmt: skip
SYSTEM_FIXTURES = {"monkeypatch", "pytestconfig", "request", "tmp_path", "tmpdir"}
HARMLESS_PRIVATE = {
    "_", "__all__", "__init__", "__name__", "_asdict", "_fields", "_log", "_name",
    "_replace",
}  # fmt: skip
REFLECTION = {"delattr", "getattr", "hasattr", "setattr", "vars"}

Problem = tuple[int, str]


def remove(node: ast.stmt | ast.expr | ast.arg, what: str) -> Problem:
    return node.lineno, f"Remove {what}: tests reach the design through its ports alone."


def not_an_input(node: ast.expr, name: str) -> Problem:
    return node.lineno, f"{name} is not an input port. Tests may drive only inputs."


def is_allowed(path: str) -> bool:
    """Whether a dotted name, as it would be imported, is open to tests."""
    package, *rest = path.split(".")
    if package in PUBLIC and rest and rest[0] not in PUBLIC[package] | {"*"}:
        return False
    if package in RUNNER_MODULES or package.startswith("_pytest") or path == "cocotb.*":
        return False
    if package in sys.stdlib_module_names and package not in PURE_MODULES:
        return False
    is_library = package in PUBLIC or package in PURE_MODULES
    return not any(
        part in SYSTEM_ATTRIBUTES or (is_library and part[0] == "_" and part != "__name__")
        for part in rest
    )


def imports_in(node: ast.AST) -> Iterator[tuple[str, str, str]]:
    """Each import's dotted name, the name that it binds, and what that name stands for."""
    if isinstance(node, ast.Import):
        for each in node.names:
            package = each.name.split(".")[0]
            yield each.name, each.asname or package, each.name if each.asname else package
    elif isinstance(node, ast.ImportFrom):
        for each in node.names:
            path = f"{node.module}.{each.name}" if node.module else each.name
            yield path, each.asname or each.name, path


class Reach(ast.NodeVisitor):
    """Collects the problems of one file."""

    def __init__(self, trees: list[ast.Module], directions: dict[str, str]) -> None:
        self.directions = directions
        self.problems: list[Problem] = []
        nodes = [node for tree in trees for node in ast.walk(tree)]
        # Taken from every file, since one may import what another has imported.
        self.libraries = {
            name: meaning
            for node in nodes
            for _, name, meaning in imports_in(node)
            if meaning.split(".")[0] in PUBLIC
        }

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for path, _, _ in imports_in(node):
            if not is_allowed(path):
                self.problems.append(remove(node, f"the import of {path}"))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.visit_Import(node)

    def visit_Name(self, node: ast.Name) -> None:
        is_hook = node.id.startswith("pytest_") or (
            node.id.startswith("__") and node.id not in HARMLESS_PRIVATE
        )
        is_read = isinstance(node.ctx, ast.Load) and node.id not in self.directions
        # A package that is passed round as a value could be asked for anything.
        is_system = node.id in SYSTEM_FUNCTIONS or self.libraries.get(node.id) in PUBLIC
        if is_hook or (is_read and is_system):
            self.problems.append(remove(node, f"this use of {node.id}"))

    def visit_Attribute(self, node: ast.Attribute) -> None:
        root, *rest = ast.unparse(node).split(".")
        is_store = not isinstance(node.ctx, ast.Load)
        if root in self.libraries and all(part.isidentifier() for part in rest):
            if is_store or not is_allowed(".".join([self.libraries[root], *rest])):
                self.problems.append(remove(node, f"this use of {ast.unparse(node)}"))
            return
        if is_store and node.attr == "value":
            self.check_write(node)
        elif is_store and node.attr in ("expect", "watch"):
            self.problems.append(remove(node, f"this replacement of {node.attr}"))
        self.check_member(node, node.value, node.attr)
        self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if is_dut(node.value) and isinstance(node.slice, ast.Constant):
            self.check_member(node, node.value, str(node.slice.value))
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Name) and node.func.id in REFLECTION:
            match node.args:
                case [owner, ast.Constant(value=str(name)), *_]:
                    self.check_member(node, owner, name)
                case [_, ast.BinOp(left=ast.Constant(), right=ast.Constant()), *_] | []:
                    self.problems.append(remove(node, f"this use of {node.func.id}"))
        self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.name.startswith("pytest_"):
            self.problems.append(remove(node, f"the hook {node.name}"))
        if node.name.startswith("test") or node.decorator_list:
            fixtures = [each for each in node.args.args if each.arg in SYSTEM_FIXTURES]
            self.problems += [remove(each, f"the fixture {each.arg}") for each in fixtures]
        self.generic_visit(node)

    def check_member(self, node: ast.expr, owner: ast.expr, name: str) -> None:
        if name in self.directions or name in HARMLESS_PRIVATE:
            return
        is_own = ast.unparse(owner) in ("self", "cls", "super()") and not name.startswith("__")
        if is_dut(owner):
            self.problems.append((node.lineno, f"{name} is not a port. Tests may use only ports."))
        elif not is_own and (name.startswith("_") or name in SYSTEM_ATTRIBUTES):
            self.problems.append(remove(node, f"this use of {name}"))

    def check_write(self, node: ast.Attribute) -> None:
        match node.value:
            case (
                ast.Attribute(value=owner, attr=name)
                | ast.Subscript(value=owner, slice=ast.Constant(value=str(name)))
            ) if is_dut(owner) and self.directions.get(name) == "output":
                self.problems.append(not_an_input(node, name))


def direct_problems(tree: ast.Module, directions: dict[str, str]) -> Iterator[Problem]:
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                for path, _, _ in imports_in(node):
                    package, *rest = path.split(".")
                    if package in FILE_MODULES or (package == "bench" and len(rest) > 1):
                        yield remove(node, f"the import of {path}")
            case ast.Call(func=ast.Name(id="open" | "eval" | "exec" | "compile" | "__import__")):
                yield remove(node, f"this use of {ast.unparse(node.func)}")
            case ast.Attribute(ast.Attribute(owner, name), "value", ast.Store()) if is_dut(owner):
                if directions.get(name, "output") == "output":
                    yield not_an_input(node, name)


def is_dut(node: ast.expr) -> bool:
    return ast.unparse(node).split(".")[-1] == "dut"


def main() -> None:
    trees: dict[str, ast.Module] = {}
    found: list[str] = []
    mode, directions, files = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3:]
    for file in files:
        try:
            trees[file] = ast.parse(Path(file).read_bytes())
        except SyntaxError as error:
            found.append(f"{file}:{error.lineno or 1}: Syntax error: {error.msg}.")
    for file, tree in trees.items():
        reach = Reach(list(trees.values()), directions)
        reach.visit(tree)
        problems = reach.problems if mode == "strict" else direct_problems(tree, directions)
        found += [f"{file}:{line}: {message}" for line, message in problems]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
