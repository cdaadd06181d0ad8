"""The kinds of value that a harness can make, and the ones that an annotation asks for."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from .outline import last_name, parse
from .project import Module, Symbol, Value, base_names, member_of

MOST_DEPTH = 6


@dataclass(frozen=True)
class Shape:
    kind: str
    items: tuple[Shape, ...] = ()
    # For a choice, the source of each value.
    values: tuple[str, ...] = ()
    cls: Symbol | None = None


TEXT, BYTES, INT, NONE = Shape("text"), Shape("bytes"), Shape("int"), Shape("none")
TEXT_FILE, BINARY_FILE, PATH = Shape("text file"), Shape("binary file"), Shape("path")
MAPPING, LINES = Shape("mapping"), Shape("list", (TEXT,))
# An annotation such as `Any`, which leaves the question open.
OPEN = Shape("open")

# What can carry a whole input, likeliest first.
CARRIERS = ("text", "bytes", "bytearray", "memoryview", "text file", "binary file", "stream")
CARRIERS_AND_PATHS = (*CARRIERS, "path", "Path")

PLAIN: dict[str, list[Shape]] = {
    name: shapes
    for names, shapes in {
        "str Text unicode LiteralString string_types basestring text_type": [TEXT],
        "bytes ByteString Buffer ReadableBuffer binary_type": [BYTES],
        "AnyStr": [TEXT, BYTES],
        "bytearray": [Shape("bytearray")],
        "memoryview": [Shape("memoryview")],
        "int SupportsInt SupportsIndex Integral": [INT],
        "float SupportsFloat Real Number": [Shape("float")],
        "bool": [Shape("bool")],
        "TextIO StringIO TextIOBase TextIOWrapper": [TEXT_FILE],
        "BinaryIO BytesIO BufferedReader BufferedIOBase RawIOBase": [BINARY_FILE],
        "IO IOBase SupportsRead": [Shape("file")],
        "StreamReader": [Shape("stream")],
        "Path PurePath PathLike StrPath StrOrBytesPath": [Shape("Path")],
        "dict Dict Mapping MutableMapping": [MAPPING],
        "Callable": [Shape("callable")],
        "Any object": [OPEN],
    }.items()
    for name in names.split()
}
COLLECTIONS = {
    name: kind
    for kind, names in {
        "list": "list List Sequence MutableSequence Iterable Collection",
        "iter": "Iterator Generator",
        "tuple": "tuple Tuple",
        "set": "set Set AbstractSet MutableSet",
        "frozenset": "frozenset FrozenSet",
    }.items()
    for name in names.split()
}


def _of_class(cls: Symbol) -> list[Shape]:
    bases = base_names(cls)
    if any(name.endswith(("Enum", "Flag")) for name in bases):
        return [Shape("enum", cls=cls)]
    if "TypedDict" in bases:
        return [Shape("object", cls=cls)]
    if "Protocol" in bases:
        reads = member_of(cls, "read") or member_of(cls, "readline")
        return [Shape("file")] if reads else []
    return [Shape("object", cls=cls)]


def _of_generic(node: ast.Subscript, module: Module, depth: int) -> list[Shape]:
    name = last_name(node)
    given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name == "Literal":
        values = tuple(ast.unparse(each) for each in given if isinstance(each, ast.Constant))
        return [Shape("choice", values=values)] if values else []
    inner = [shapes_of(each, module, depth) for each in given]
    if name in ("Optional", "Union"):
        return [
            *(shape for each in inner for shape in each),
            *([NONE] if name == "Optional" else []),
        ]
    if name in ("Annotated", "Final", "Required", "NotRequired", "InitVar"):
        return inner[0]
    firsts = tuple(each[0] for each in inner if each)
    outer = shapes_of(node.value, module, depth)
    if outer == [Shape("file")]:
        return [
            {TEXT: TEXT_FILE, BYTES: BINARY_FILE}.get(each, outer[0]) for each in inner[0]
        ] or outer
    if outer == [MAPPING] and len(firsts) == 2 and OPEN not in firsts:
        return [Shape("dict", firsts)]
    if name not in COLLECTIONS:
        return outer
    is_open_ended = isinstance(given[-1], ast.Constant) and given[-1].value is Ellipsis
    if COLLECTIONS[name] == "tuple" and not is_open_ended:
        return [Shape("record", firsts)] if len(firsts) == len(given) else []
    return [Shape(COLLECTIONS[name], firsts[:1])] if inner and inner[0] else []


def shapes_of(node: ast.expr | None, module: Module, depth: int = 0) -> list[Shape]:
    """What an annotation allows. Empty if it is a type that the rules cannot make."""
    depth += 1
    if node is None or depth > MOST_DEPTH:
        return [OPEN]
    if isinstance(node, ast.Constant):
        if not isinstance(node.value, str):
            return [NONE] if node.value is None else []
        try:
            return shapes_of(
                getattr(parse(node.value.strip()).body[0], "value", None), module, depth
            )
        except (SyntaxError, ValueError, IndexError):
            return [OPEN]
    if isinstance(node, ast.BinOp):
        return [*shapes_of(node.left, module, depth - 1), *shapes_of(node.right, module, depth - 1)]
    if isinstance(node, ast.Tuple):
        return [shape for each in node.elts for shape in shapes_of(each, module, depth)]
    if isinstance(node, ast.Subscript):
        return _of_generic(node, module, depth)
    if isinstance(node, ast.Call):
        # TypeVar and NewType name their types after their own name.
        limits = [*node.args[1:], *(each.value for each in node.keywords if each.arg == "bound")]
        return [shape for each in limits for shape in shapes_of(each, module, depth)] or [OPEN]

    meaning = module.resolve(node)
    if isinstance(meaning, Symbol) and meaning.is_class:
        return _of_class(meaning)
    name = last_name(node)
    if name in COLLECTIONS:
        return [Shape(COLLECTIONS[name], (OPEN,))]
    if name not in PLAIN and isinstance(meaning, Value):
        return shapes_of(meaning.node, meaning.module, depth)
    return PLAIN.get(name, [])


def shape_of_value(node: ast.expr | None) -> Shape | None:
    """The shape of a literal, or of an expression whose type is plain to see."""
    if isinstance(node, ast.JoinedStr):
        return TEXT
    if isinstance(node, ast.Constant):
        return None if node.value is None else PLAIN.get(type(node.value).__name__, [None])[0]
    if isinstance(node, ast.BinOp):
        return shape_of_value(node.left)
    if isinstance(node, (ast.List, ast.Tuple)) and node.elts:
        item = shape_of_value(node.elts[0])
        return Shape("list", (item,)) if item else None
    if isinstance(node, ast.Dict):
        return MAPPING
    if not isinstance(node, ast.Call):
        return None
    name = last_name(node)
    if name == "open":
        modes = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
        return BINARY_FILE if "rb" in modes else TEXT_FILE
    made = {
        "encode": BYTES,
        "fromhex": BYTES,
        "read_bytes": BYTES,
        "read_text": TEXT,
        "dedent": TEXT,
    }
    is_type = name in ("str", "bytes", "bytearray", "StringIO", "BytesIO", "Path")
    return PLAIN[name][0] if is_type else made.get(name)
