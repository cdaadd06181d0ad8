"""A function's parameters, each with the shapes that it may have and how sure that is."""

from __future__ import annotations

import ast
import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from .outline import FUNCTIONS, last_name, statements_in
from .project import Symbol, constructor_of, lineage
from .shapes import (
    BINARY_FILE,
    BYTES,
    CARRIERS,
    CARRIERS_AND_PATHS,
    INT,
    LINES,
    MAPPING,
    NONE,
    OPEN,
    PATH,
    TEXT,
    TEXT_FILE,
    Shape,
    shape_of_value,
    shapes_of,
)
from .usage import FILE, FOREIGN, shapes_by_check, shapes_by_usage
from .uses import uses_of

# Declared by an annotation, a check, a default, the docstring or a caller; inferred from the body;
# or guessed.
Basis = Literal["declared", "inferred", "guessed"]

PATH_NAME = re.compile(r"(^|_)(file_?(name|path)|fname|path|file)$")
NAMES: list[tuple[str, Shape, Basis]] = [
    (
        r"(^|_)(text|txt|str|string|line|url|uri|markup|html|markdown|sql|expr|expression)$",
        TEXT,
        "inferred",
    ),
    (r"(^|_)(bytes|bytestring|octets)$", BYTES, "inferred"),
    (r"^(f|fp|fh|fd|fin|infile|file_?obj(ect)?|stream|reader|file)$", FILE, "guessed"),
    (PATH_NAME.pattern, PATH, "guessed"),
    (r"(^|_)(buf|buffer|payload|blob|packet|frame|raw|binary)$", BYTES, "guessed"),
    (r"(^|_)(lines|tokens|args|argv|words)$", LINES, "guessed"),
    (
        r"^[ijkn]$|(^|_)(pos|position|offset|index|idx|start|end|size|len|length|count|num|width|depth|limit)$",
        INT,
        "guessed",
    ),
    (r"(^|_)(options|opts|config|settings|kwargs|env|context|ctx)$", MAPPING, "guessed"),
]
WORDS = [
    (r"binary (file|stream)|BytesIO|BinaryIO", BINARY_FILE),
    (r"text (file|stream)|StringIO|TextIO", TEXT_FILE),
    (r"file[- ]?(like|object|handle)|\bstream\b", FILE),
    (r"\b(list|iterable|sequence)( of |\[)(str|line)", LINES),
    (r"\b(list|iterable|sequence|tuple|set)\b", Shape("list", (OPEN,))),
    (r"\b(dict|dictionary|mapping)\b", MAPPING),
    (r"\b(bytes|byte ?string|bytearray|binary)\b", BYTES),
    (r"\b(str|string|unicode|text)\b", TEXT),
    (r"\b(int|integer)\b", INT),
    (r"\bfloat\b", Shape("float")),
    (r"\b(bool|boolean)\b", Shape("bool")),
]


@dataclass
class Parameter:
    name: str
    # Likeliest first. Empty if it needs a value that the rules cannot make.
    shapes: list[Shape]
    basis: Basis
    default: ast.expr | None
    is_keyword_only: bool
    is_positional_only: bool
    # The source of the literals that callers pass.
    examples: list[str]


def _documented(name: str, doc: str) -> tuple[str, str]:
    """A parameter's type and its description, in the styles of Sphinx, Epydoc, Google and NumPy."""
    word = re.escape(name)
    types = (
        rf"[:@]type\s+{word}\s*:(.*)",
        rf":param\s+([^:\n]+?)\s+{word}\s*:",
        rf"^\s*{word}\s*\(([^)\n]*)\)\s*:",
        rf"^\s*{word} : (.*)",
    )
    stated = next(filter(None, (re.search(each, doc, re.MULTILINE) for each in types)), None)
    told = re.search(
        rf"(?:[:@]param\s+|^\s*(?:[-*] )?`*){word}`*\s*(?::|--?)\s*(.*)", doc, re.MULTILINE
    )
    return stated[1] if stated else "", told[1] if told else ""


def _shapes_in_words(text: str) -> list[Shape]:
    found: dict[Shape, int] = {}
    for pattern, shape in WORDS:
        match = re.search(pattern, text, re.IGNORECASE)
        if match:
            found[shape] = match.start()
            # What follows "list of" is no type of the whole.
            end = len(text) if shape.kind in ("list", "mapping") else match.end()
            text = text[: match.start()] + " " * (end - match.start()) + text[end:]
    return sorted(found, key=found.__getitem__)


def _infer(
    function: Symbol, node: ast.arg, default: ast.expr | None, given: list[ast.expr]
) -> tuple[list[Shape], Basis]:
    name = node.arg
    declared = shapes_of(node.annotation, function.module)
    if OPEN not in declared:
        return declared, "declared"
    doc = f"{function.doc}\n{function.owner.doc if function.owner else ''}"
    stated, told = _documented(name, doc)
    passed = Counter(filter(None, map(shape_of_value, given)))
    by_default = shape_of_value(default)
    for shapes in (
        shapes_by_check(function, name),
        _shapes_in_words(stated),
        [by_default] if by_default else [],
        [each for each, _ in passed.most_common()],
    ):
        if shapes:
            return shapes, "declared"

    used = [shape for shape in shapes_by_usage(function, name) if shape not in (OPEN, NONE)]
    known = [shape for shape in used if shape != FOREIGN]
    told_shapes = _shapes_in_words(told[:60])
    if len(told_shapes) == 1 and told_shapes[0] in known:
        return sorted(known, key=lambda shape: shape not in told_shapes), "inferred"
    if known:
        return known, "guessed" if used[0] == FOREIGN else "inferred"
    if told_shapes:
        return told_shapes, "guessed" if used or len(told_shapes) > 1 else "inferred"
    for pattern, shape, basis in NAMES:
        if re.search(pattern, name.lower()):
            return [shape], "guessed" if used else basis
    return [TEXT], "guessed"


def _plainness(shape: Shape) -> tuple[bool, ...]:
    """Of a union, the plainest carrier reaches the most. A file of no stated kind is a guess."""
    kind = shape.kind
    return (kind not in CARRIERS, kind not in CARRIERS_AND_PATHS, shape != FILE, shape == NONE)


def _refine(
    function: Symbol, name: str, shapes: list[Shape], basis: Basis
) -> tuple[list[Shape], Basis]:
    """Tells a path from other text, and a binary file from a text file."""
    if TEXT in shapes:
        used = shapes_by_usage(function, name)
        has_path = Shape("Path") in shapes and basis == "declared"
        is_opened = PATH in used[:1] or (PATH in used and bool(PATH_NAME.search(name)))
        if is_opened or has_path or re.search(r"file_?(name|path)$|^fname$", name):
            shapes = [PATH if shape == TEXT else shape for shape in shapes]
    if basis == "declared":
        shapes = sorted(shapes, key=_plainness)
    if FILE in shapes:
        nodes = list(ast.walk(function.node))
        is_binary = "byte" in _documented(name, function.doc)[1] or any(
            isinstance(getattr(node, "value", None), bytes)
            or getattr(node, "value", None) == "rb"
            or last_name(node) in ("unpack", "from_bytes", "decode")
            for node in nodes
        )
        files = [BINARY_FILE, TEXT_FILE] if is_binary else [TEXT_FILE, BINARY_FILE]
        basis = "inferred" if shapes[0] == FILE and basis == "declared" else basis
        shapes = [each for shape in shapes for each in (files if shape == FILE else [shape])]
    return list(dict.fromkeys(shapes)), basis


def _is_literal(node: ast.expr) -> bool:
    parts = (ast.Constant, ast.Dict, ast.List, ast.Tuple, ast.Load)
    return all(isinstance(each, parts) for each in ast.walk(node)) and len(ast.unparse(node)) < 200


def parameters_of(function: Symbol) -> list[Parameter]:
    """Without `self`. A lone `*args` stands for one parameter."""
    if not isinstance(function.node, FUNCTIONS):
        return []
    args = function.node.args
    ordered = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(ordered) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    nodes = [(node, defaults[at]) for at, node in enumerate([*ordered, *args.kwonlyargs])]
    if ordered and function.owner and "staticmethod" not in function.definition.decorators:
        nodes = nodes[1:]
    if (
        args.vararg
        and len(nodes) == len(args.kwonlyargs)
        and function.node.name not in ("__init__", "__new__")
    ):
        nodes.insert(0, (args.vararg, None))

    found = []
    for index, (node, default) in enumerate(nodes):
        is_keyword_only = node in args.kwonlyargs
        uses = [use for use in uses_of(function) if not use.demanded]
        passed = [use.argument(node.arg, None if is_keyword_only else index) for use in uses]
        given = [each for each in passed if each]
        shapes, basis = _refine(function, node.arg, *_infer(function, node, default, given))
        examples = list(dict.fromkeys(ast.unparse(each) for each in given if _is_literal(each)))
        is_positional = node in args.posonlyargs or node is args.vararg
        found.append(
            Parameter(node.arg, shapes, basis, default, is_keyword_only, is_positional, examples)
        )
    return found


def parameters_of_class(cls: Symbol) -> list[Parameter]:
    """Those of its constructor, or the fields of a dataclass, a named tuple or the like."""
    constructor = constructor_of(cls)
    if constructor:
        return parameters_of(constructor)
    fields: dict[str, Parameter] = {}
    for each in reversed(lineage(cls)):
        if not each.node.decorator_list and not getattr(each.node, "bases", []):
            continue
        for node in statements_in(each.node):
            if isinstance(node, ast.AnnAssign) and last_name(node.annotation) not in (
                "ClassVar",
                "KW_ONLY",
            ):
                name = last_name(node.target)
                shapes = shapes_of(node.annotation, each.module)
                files = [TEXT_FILE if shape == FILE else shape for shape in shapes]
                fields[name] = Parameter(name, files, "declared", node.value, True, False, [])
    return list(fields.values())
