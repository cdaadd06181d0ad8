"""What a function's body shows of the type of a parameter that has none."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from .outline import FUNCTIONS, last_name
from .project import Symbol, Value, callee_of, lineage
from .shapes import BYTES, INT, LINES, MAPPING, OPEN, PATH, TEXT, Shape, shape_of_value, shapes_of

MOST_CALLS_DEEP = 4
FILE = Shape("file")
# It is used as an object of some class that the rules do not know.
FOREIGN = Shape("foreign")

BY_METHOD = {
    name: shape
    for shape, names in {
        BYTES: "decode hex tobytes",
        TEXT: "encode format casefold isdecimal isnumeric isidentifier isprintable",
        FILE: "read readline readlines readinto seek tell peek",
        Shape("stream"): "readexactly readuntil",
        Shape("Path"): "read_text read_bytes open is_file",
        MAPPING: "items keys values get setdefault",
        INT: "to_bytes bit_length",
    }.items()
    for name in names.split()
}
# Text and bytes both have these, and only an argument tells which it is.
STRING_METHODS = {name for name in dir(str) if hasattr(bytes, name) and not name.startswith("_")}
KEEP_THE_TYPE = {"strip", "lstrip", "rstrip", "lower", "upper", "replace", "expandtabs"}
MATCHING = {
    "match",
    "search",
    "fullmatch",
    "finditer",
    "findall",
    "sub",
    "subn",
    "split",
    "scanner",
}
BY_FUNCTION = {
    name: shape
    for shape, names in {
        BYTES: "unpack unpack_from iter_unpack from_bytes BytesIO memoryview decompress crc32",
        TEXT: "StringIO loads literal_eval urlparse urlsplit unquote normalize dedent strptime",
        PATH: "open isfile getsize fspath Path",
        INT: "range chr divmod",
    }.items()
    for name in names.split()
}


class Evidence:
    """Votes for shapes, from one function and those that it passes the value to."""

    def __init__(self) -> None:
        self.votes: Counter[Shape] = Counter()
        self._seen: set[tuple[Symbol, str]] = set()

    def gather(self, function: Symbol, name: str, depth: int = 0) -> None:
        """`name` is a variable, or `self.x`."""
        if (function, name) in self._seen or depth > MOST_CALLS_DEEP:
            return
        self._seen.add((function, name))
        nodes = list(ast.walk(function.node))
        parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        # Once it has been given a value of another kind, its uses say nothing of the argument.
        last = min((end for end in _replacements(function, name)), default=1 << 30)
        for node in nodes:
            is_read = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
            if is_read and _spelling(node) == name and getattr(node, "lineno", 0) <= last:
                for shape in self._read(node, parents, function, depth):
                    self.votes[shape] += MOST_CALLS_DEEP + 1 - depth

    def _read(
        self, node: ast.AST, parents: dict[ast.AST, ast.AST], function: Symbol, depth: int
    ) -> Iterator[Shape]:
        parent = parents[node]
        if isinstance(parent, ast.Attribute):
            call = parents[parent]
            yield from _of_attribute(parent.attr, call)
            if parent.attr in KEEP_THE_TYPE and isinstance(call, ast.Call):
                yield from self._read(call, parents, function, depth)
        elif isinstance(parent, ast.Subscript) and parent.value is node:
            if isinstance(parent.slice, ast.Slice):
                yield from self._read(parent, parents, function, depth)
            elif shape_of_value(parent.slice) == TEXT:
                yield MAPPING
            else:
                yield from self._of_item(parent, parents, function)
        elif isinstance(parent, (ast.Slice, ast.UnaryOp)) and not isinstance(
            getattr(parent, "op", None), ast.Not
        ):
            yield INT
        elif isinstance(parent, (ast.Compare, ast.BinOp)):
            yield from _beside(node, parent, function)
        elif isinstance(parent, (ast.For, ast.comprehension)) and parent.iter is node:
            yield from self._of_items(_spelling(parent.target), parents, function)
        elif isinstance(parent, ast.Assign):
            self._follow(_spelling(parent.targets[0]), function, depth)
        elif isinstance(parent, ast.Call) and parent.func is node:
            yield Shape("callable")
        elif isinstance(parent, ast.Call) and last_name(parent) in (
            "enumerate",
            "iter",
            "reversed",
        ):
            loop = parents[parent]
            if isinstance(loop, (ast.For, ast.comprehension)):
                item = loop.target.elts[-1] if isinstance(loop.target, ast.Tuple) else loop.target
                yield from self._of_items(_spelling(item), parents, function)
        elif isinstance(parent, (ast.Call, ast.keyword)):
            call = parents[parent] if isinstance(parent, ast.keyword) else parent
            if isinstance(call, ast.Call):
                yield from self._of_argument(node, call, function, depth)

    def _follow(self, name: str, function: Symbol, depth: int) -> None:
        if name.startswith("self.") and function.owner:
            for cls in lineage(function.owner):
                for method in cls.members.values():
                    self.gather(method, name, depth + 1)
        elif name:
            self.gather(function, name, depth)

    def _of_item(
        self, item: ast.AST, parents: dict[ast.AST, ast.AST], function: Symbol
    ) -> Iterator[Shape]:
        parent = parents[item]
        if isinstance(parent, ast.Assign) and isinstance(item, ast.Subscript):
            yield from self._of_items(_spelling(parent.targets[0]), parents, function)
        elif isinstance(parent, ast.Attribute) and parent.attr in STRING_METHODS:
            yield (
                TEXT if parent.attr.startswith("is") or parent.attr in ("lower", "upper") else LINES
            )
        elif isinstance(parent, ast.Call) and last_name(parent) == "ord":
            yield TEXT
        elif isinstance(parent, (ast.Compare, ast.BinOp)):
            is_sum = isinstance(parent, ast.BinOp) and isinstance(
                parent.op, (ast.Mult, ast.Div, ast.Pow)
            )
            shapes = {INT: Shape("list", (INT,)) if is_sum else BYTES, TEXT: TEXT}
            yield from (shapes[each] for each in _beside(item, parent, function) if each in shapes)

    def _of_items(
        self, name: str, parents: dict[ast.AST, ast.AST], function: Symbol
    ) -> Iterator[Shape]:
        for node in parents:
            if isinstance(node, ast.Name) and node.id == name:
                yield from self._of_item(node, parents, function)

    def _of_argument(
        self, node: ast.AST, call: ast.Call, function: Symbol, depth: int
    ) -> Iterator[Shape]:
        name = last_name(call)
        callee = callee_of(call, function)
        if callee and isinstance(callee.node, FUNCTIONS):
            parameter = _parameter_for(node, call, callee, callee.node.args)
            if parameter and parameter.annotation:
                yield from shapes_of(parameter.annotation, callee.module)
            elif parameter:
                self.gather(callee, parameter.arg, depth + 1)
        elif name == "isinstance" and len(call.args) == 2:
            yield from shapes_of(call.args[1], function.module)
        elif name in MATCHING and isinstance(call.func, ast.Attribute):
            is_module = last_name(call.func.value) == "re"
            pattern = _literal_of(
                call.args[0] if is_module and call.args else call.func.value, function
            )
            if pattern in (TEXT, BYTES) or name != "split":
                yield BYTES if pattern == BYTES else TEXT
        elif name in BY_FUNCTION and (
            BY_FUNCTION[name] != BYTES
            or node is not call.args[0]
            or "unpack" not in name
            or len(call.args) == 1
        ):
            yield BY_FUNCTION[name]


def _spelling(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _replacements(function: Symbol, name: str) -> Iterator[int]:
    for node in function.node.body:
        is_assigned = isinstance(node, ast.Assign) and _spelling(node.targets[0]) == name
        if (
            is_assigned
            and isinstance(node, ast.Assign)
            and isinstance(node.value, ast.Call)
            and "." not in name
        ):
            yield node.end_lineno or node.lineno


def _of_attribute(name: str, call: ast.AST) -> Iterator[Shape]:
    if name in BY_METHOD:
        yield BY_METHOD[name]
    elif name in STRING_METHODS:
        given = call.args[0] if isinstance(call, ast.Call) and call.args else None
        literal = shape_of_value(
            given.elts[0] if isinstance(given, ast.Tuple) and given.elts else given
        )
        if literal in (TEXT, BYTES):
            yield from (literal, literal)
        elif name not in ("count", "index"):
            yield TEXT
    elif not name.startswith("__"):
        yield FOREIGN


def _literal_of(node: ast.expr, function: Symbol) -> Shape | None:
    """The shape of a literal or of a constant, of the items in a tuple of them, or of a pattern."""
    meaning = function.module.resolve(node)
    node = meaning.node if isinstance(meaning, Value) else node
    if (
        isinstance(node, ast.Call)
        and last_name(node) in ("compile", "frozenset", "set")
        and node.args
    ):
        node = node.args[0]
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)) and node.elts:
        node = node.elts[0]
    return shape_of_value(node)


def _beside(node: ast.AST, parent: ast.Compare | ast.BinOp, function: Symbol) -> Iterator[Shape]:
    """The shapes of the literals that a value is compared or combined with."""
    if isinstance(parent, ast.BinOp) and isinstance(
        parent.op, (ast.BitAnd, ast.LShift, ast.RShift)
    ):
        yield INT
    elif not (
        isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod) and parent.right is node
    ):
        for other in ast.iter_child_nodes(parent):
            shape = (
                _literal_of(other, function)
                if isinstance(other, ast.expr) and other is not node
                else None
            )
            is_repeated = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult)
            if shape and shape != MAPPING:
                yield INT if is_repeated else shape


def _parameter_for(
    node: ast.AST, call: ast.Call, callee: Symbol, args: ast.arguments
) -> ast.arg | None:
    ordered = [*args.posonlyargs, *args.args]
    if callee.owner and "staticmethod" not in callee.definition.decorators:
        ordered = ordered[1:]
    keyword = next((each.arg for each in call.keywords if each.value is node), None)
    if keyword:
        return next((each for each in [*ordered, *args.kwonlyargs] if each.arg == keyword), None)
    return next((each for at, each in enumerate(ordered) if call.args[at : at + 1] == [node]), None)


def _demand_of(statement: ast.stmt) -> ast.expr | None:
    """The condition that a statement refuses to go on without."""
    if isinstance(statement, ast.Assert):
        return statement.test
    if not isinstance(statement, ast.If) or not isinstance(statement.body[-1], ast.Raise):
        return None
    test = statement.test
    return test.operand if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not) else None


def _is_set_before(function: Symbol, name: str, line: int) -> bool:
    names = [node for node in ast.walk(function.node) if isinstance(node, ast.Name)]
    return any(
        node.id == name and isinstance(node.ctx, ast.Store) and node.lineno < line for node in names
    )


def shapes_by_check(function: Symbol, name: str) -> list[Shape]:
    """The types that a function lets in, where it refuses all others."""
    for test in map(_demand_of, function.node.body):
        if not isinstance(test, ast.Call) or last_name(test) != "isinstance" or len(test.args) != 2:
            continue
        # A check after a conversion says nothing of what came in.
        if _spelling(test.args[0]) == name and not _is_set_before(function, name, test.lineno):
            return [each for each in shapes_of(test.args[1], function.module) if each != OPEN]
    return []


def shapes_by_usage(function: Symbol, name: str) -> list[Shape]:
    """Likeliest first."""
    evidence = Evidence()
    evidence.gather(function, name)
    return [shape for shape, _ in evidence.votes.most_common()]
