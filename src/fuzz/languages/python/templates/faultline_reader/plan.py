"""Writes the body of a harness: which argument carries the input, and how the others are made."""

from __future__ import annotations

import ast
import keyword
import re
from dataclasses import dataclass, field, replace

from .parameters import Basis, Parameter, parameters_of_class
from .project import Symbol, lineage, member_of
from .shapes import (
    INT,
    NONE,
    TEXT,
    TEXT_FILE,
    Shape,
)

PIECE = 16
MOST_OPTIONS = 8
MOST_EXAMPLES = 8
MOST_NESTING = 3
COLLECTIONS = ("list", "iter", "tuple", "set", "frozenset")
CONTAINERS = (*COLLECTIONS, "record", "dict", "mapping")
POSITION = re.compile(r"^(i|pos|position|offset|off|start|index|idx|cursor|begin)$")
LENGTH = re.compile(r"^(end|stop|size|length|(\w+_)?len)$")
OUTPUT = re.compile(r"^(out|output|dest|dst|destination|target|sink|writer)(_?\w*)$")
NOT_INPUT = re.compile(
    r"^(encoding|charset|errors|mode|sep|separator|delimiter|name|key|prefix|fmt|format)$"
)
USUAL = {"encoding": '"utf-8"', "charset": '"utf-8"', "errors": '"strict"'}
WHOLE = {
    "text": "{}.text()",
    "bytes": "{}.binary()",
    "bytearray": "bytearray({}.binary())",
    "memoryview": "memoryview({}.binary())",
    "text file": "{}.text_file()",
    "binary file": "{}.binary_file()",
    "file": "{}.text_file()",
    "stream": "{}.stream()",
    "mapping": "{}.mapping()",
}
SMALL = {"int": ("{}.integer()", 4), "float": ("{}.real()", 4), "bool": ("{}.flag()", 1)}


class Obstacle(Exception):
    """Why the rules cannot write the harness."""


@dataclass
class Draft:
    """A harness in the making. `main` carries the input, and `filler` stands for other guesses."""

    main: Parameter | None
    shape: Shape
    filler: Shape
    has_options: bool
    imports: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    names: set[str] = field(
        default_factory=lambda: {
            "fuzz",
            "finish",
            "Input",
            "item",
            "Path",
            "io",
            "len",
            "list",
            "dict",
            "tuple",
            "set",
            "iter",
            "bytearray",
        }
    )
    imported: dict[Symbol, str] = field(default_factory=dict)
    main_name: str = ""
    tail: int = 0
    # The bytes, counted from the end, that are numbers of no known range.
    numbers: list[int] = field(default_factory=list)
    guesses: list[dict[str, str]] = field(default_factory=list)
    # The parameters whose values the rules made up, with no way to know what is valid.
    invented: list[str] = field(default_factory=list)
    refuses_empty: bool = False

    def unused(self, name: str) -> str:
        while name in self.names or keyword.iskeyword(name):
            name += "_"
        self.names.add(name)
        return name

    def name_of(self, symbol: Symbol) -> str:
        if symbol.parent:
            return f"{self.name_of(symbol.parent)}.{symbol.node.name}"
        if symbol not in self.imported:
            name, parts = symbol.node.name, symbol.module.parts
            local = self.imported[symbol] = self.unused(name)
            if all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
                alias = "" if local == name else f" as {local}"
                self.imports.append(f"from {'.'.join(parts)} import {name}{alias}")
            else:
                self.imports.append(
                    f"{local} = __import__({'.'.join(parts)!r}, fromlist=['']).{name}"
                )
        return self.imported[symbol]

    def take(self, size: int, is_number: bool = False) -> None:
        self.numbers += range(self.tail, self.tail + size) if is_number else []
        self.tail += size

    def whole(self, shape: Shape, name: str, source: str, depth: int = 0) -> str:
        """An expression that makes a value out of all of `source`."""
        kind = shape.kind
        if depth > MOST_NESTING:
            raise Obstacle(f"The type of {name} is nested too deeply.")
        if kind in ("mapping", "dict", "object", "callable", "open") and name not in self.invented:
            self.invented.append(name)
        if kind in WHOLE or kind == "open":
            return WHOLE.get(kind, WHOLE["text"]).format(source)
        if kind in SMALL:
            return SMALL[kind][0].format(source)
        if kind == "path":
            return f"{source}.path({name!r})"
        if kind == "Path":
            self.imports.insert(0, "from pathlib import Path")
            return f"Path({source}.path({name!r}))"
        if kind == "choice":
            return f"{source}.choice([{', '.join(shape.values)}])"
        if kind == "enum" and shape.cls:
            return f"{source}.choice(list({self.name_of(shape.cls)}))"
        if kind in COLLECTIONS or kind == "dict":
            item = self._fields(shape.items, name, "item", depth)
            size = SMALL.get(shape.items[0].kind, ("", 0))[1] if kind != "dict" else 0
            items = f"{source}.chunks({size})" if size else f"{source}.lines()"
            one = f"({', '.join(item)})" if kind == "dict" else item[0]
            made = f"[{one} for item in {items}]"
            return made if kind == "list" else f"{kind}({made})"
        if kind == "record":
            return f"({', '.join(self._fields(shape.items, name, source, depth))},)"
        if kind == "object" and shape.cls:
            cls = concrete(shape.cls)
            needed = [each for each in parameters_of_class(cls) if not each.default]
            parts = self._fields(tuple(map(_first_shape, needed)), name, source, depth)
            given = [_passing(each, parts[at]) for at, each in enumerate(needed)]
            return f"{self.name_of(cls)}({', '.join(given)})"
        return "lambda *_, **__: None" if kind == "callable" else "None"

    def _fields(self, shapes: tuple[Shape, ...], name: str, source: str, depth: int) -> list[str]:
        """The last takes what the others leave."""
        return [
            self.whole(
                shape,
                name,
                source if at == len(shapes) - 1 or shape.kind in SMALL else f"{source}.piece(4)",
                depth + 1,
            )
            for at, shape in enumerate(shapes)
        ]

    def side(self, parameter: Parameter) -> str:
        """An expression for a parameter that must be given, and does not carry the input."""
        name = parameter.name
        is_open = parameter.basis == "guessed" and parameter.shapes == [TEXT]
        shape = self.filler if is_open else _first_shape(parameter)
        if name in USUAL:
            return USUAL[name]
        if (
            shape == INT
            and self.shape.kind in ("text", "bytes", "bytearray", "memoryview")
            and self.main
        ):
            if POSITION.match(name):
                self.refuses_empty = True
                return "0"
            if LENGTH.match(name):
                return f"len({self.main_name})"
        if parameter.examples and shape.kind in ("text", "bytes", "int", "float", *CONTAINERS):
            self.take(1)
            return f"fuzz.choice([{', '.join(parameter.examples[:MOST_EXAMPLES])}])"
        self.note(parameter, shape, parameter.basis)
        if NONE in parameter.shapes and shape.kind not in ("bool", "choice", "enum"):
            return "None"
        if shape == INT and self.main:
            self.take(1, is_number=True)
            return "1 + fuzz.number()"
        if shape.kind in ("text file", "binary file") and OUTPUT.match(name):
            self.imports.insert(0, "import io")
            return "io.StringIO()" if shape == TEXT_FILE else "io.BytesIO()"
        size = (
            SMALL[shape.kind][1]
            if shape.kind in SMALL
            else 1
            if shape.kind in ("choice", "enum")
            else PIECE
        )
        made = self.whole(shape, name, "fuzz" if size < PIECE else f"fuzz.piece({PIECE})")
        # An object takes a piece for each of its parts. One with no parts is not made up.
        self.take(
            size * (made.count(f"piece({PIECE})") if size == PIECE else 1),
            shape.kind in ("int", "float"),
        )
        if made.endswith("()") and shape.kind == "object":
            self.invented.remove(name)
        return made

    def option(self, parameter: Parameter) -> str | None:
        """An expression for a parameter with a default, where every value is plainly valid."""
        default, shape = parameter.default, next(iter(parameter.shapes), NONE)
        if (
            not self.has_options
            or parameter.name.startswith("_")
            or self.tail >= MOST_OPTIONS
            or parameter.is_positional_only
        ):
            return None
        if isinstance(default, ast.Constant) and isinstance(default.value, bool):
            made = f"fuzz.flag({default.value})"
        elif shape.kind in ("choice", "enum", "bool") and parameter.basis == "declared":
            first = ast.unparse(default) if default else ""
            values = tuple(sorted(shape.values, key=lambda value: value != first))
            made = self.whole(replace(shape, values=values), parameter.name, "fuzz")
        else:
            return None
        self.take(1)
        return made

    def note(self, parameter: Parameter, shape: Shape, basis: Basis) -> None:
        if basis != "declared":
            self.guesses.append({"name": parameter.name, "kind": shape.kind, "basis": basis})

    def arguments(self, parameters: list[Parameter]) -> str:
        given = []
        for parameter in parameters:
            made = (
                self.main_name
                if parameter is self.main
                else self.option(parameter)
                if parameter.default
                else self.side(parameter)
            )
            if made and "fuzz." in made:
                local = self.unused(parameter.name)
                self.lines.append(f"{local} = {made}")
                made = local
            if made:
                is_first = parameter is parameters[0] and parameter is self.main
                given.append(
                    made
                    if is_first and not parameter.is_keyword_only
                    else _passing(parameter, made)
                )
        return ", ".join(given)


def _passing(parameter: Parameter, value: str) -> str:
    is_named = parameter.is_keyword_only or (parameter.default and not parameter.is_positional_only)
    return f"{parameter.name}={value}" if is_named else value


def _first_shape(parameter: Parameter) -> Shape:
    if not parameter.shapes:
        raise Obstacle(f"The rules cannot make a value of the type that {parameter.name} has.")
    return parameter.shapes[0]


def _is_abstract(cls: Symbol) -> bool:
    members = [member_of(cls, name) for each in lineage(cls) for name in each.members]
    return any(each and "abstractmethod" in each.definition.decorators for each in members)


def concrete(cls: Symbol, keeping: Symbol | None = None) -> Symbol:
    """The class, or else a subclass that can be made and does not replace the method `keeping`."""
    if not _is_abstract(cls):
        return cls
    for module in cls.module.project.mentioning(cls.node.name):
        for other in module.symbols.values():
            if other.is_class and not module.is_test and not other.parent and cls in lineage(other):
                keeps = not keeping or member_of(other, keeping.node.name) is keeping
                if keeps and not _is_abstract(other):
                    return other
    raise Obstacle(f"{cls.node.name} is abstract, and no class in the project completes it.")
