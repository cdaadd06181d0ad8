"""The harnesses that the rules can write for a function, likeliest first."""

from __future__ import annotations

from typing import Any

from .parameters import Basis, Parameter, parameters_of, parameters_of_class
from .plan import NOT_INPUT, OUTPUT, Draft, Obstacle, concrete
from .project import Symbol
from .shapes import BINARY_FILE, BYTES, CARRIERS_AND_PATHS, INT, NONE, TEXT, TEXT_FILE, Shape
from .uses import is_constructor

MOST_SHAPES = 4
MOST_VARIANTS = 6
SMALL_KINDS = ("int", "float", "bool", "choice", "enum", "none", "callable")


def _carrier(own: list[Parameter], of_class: list[Parameter]) -> Parameter | None:
    """The parameter that the input goes to."""

    def rank(parameter: Parameter) -> tuple[bool, ...]:
        kind = parameter.shapes[0].kind
        return (
            bool(OUTPUT.match(parameter.name) or NOT_INPUT.match(parameter.name)),
            bool(parameter.default),
            kind == "object",
            parameter not in own,
            kind not in CARRIERS_AND_PATHS,
        )

    able = [
        parameter
        for group in (own, of_class)
        for parameter in group
        if parameter.shapes
        and parameter.shapes[0].kind not in SMALL_KINDS
        and (not parameter.default or parameter is group[0] or parameter.basis == "declared")
    ]
    return min(able, key=rank, default=None)


def _shapes_to_try(main: Parameter | None) -> list[tuple[Shape, Basis]]:
    if not main:
        return [(NONE, "declared")]
    known = [(each, main.basis) for each in main.shapes if each.kind not in SMALL_KINDS]
    spare = {
        "declared": [],
        "inferred": [TEXT, BYTES],
        "guessed": [TEXT, BYTES, TEXT_FILE, BINARY_FILE],
    }
    guessed: list[tuple[Shape, Basis]] = [
        (each, "guessed") for each in spare[main.basis] if each not in main.shapes
    ]
    return [*known, *guessed][:MOST_SHAPES]


class Call:
    """How a function is called: on what, and with which parameters."""

    def __init__(self, target: Symbol) -> None:
        self.target = target
        outer = target.parent
        while outer and outer.is_class:
            outer = outer.parent
        if outer:
            raise Obstacle(f"Only {outer.definition.name}, around it, can call it. Fuzz that.")
        is_unbound = not target.definition.decorators.isdisjoint({"staticmethod", "classmethod"})
        self.needs_object = bool(target.owner) and not is_unbound and not is_constructor(target)
        self.cls = target.owner
        if self.cls and "staticmethod" not in target.definition.decorators:
            self.cls = concrete(self.cls, target)
        self.own = parameters_of(target)
        self.of_class = parameters_of_class(self.cls) if self.cls and self.needs_object else []
        self.main = _carrier(self.own, self.of_class)

    def _expression(self, draft: Draft) -> str:
        target = self.target
        callee = draft.name_of(self.cls or target)
        if self.needs_object:
            callee += f"({draft.arguments(self.of_class)})"
        name = target.node.name
        if target.owner and not is_constructor(target):
            is_mangled = name.startswith("__") and not name.endswith("__")
            callee += f"._{target.owner.node.name.lstrip('_')}{name}" if is_mangled else f".{name}"
        is_property = any(each.endswith("property") for each in target.definition.decorators)
        return callee if is_property else f"{callee}({draft.arguments(self.own)})"

    def variant(
        self, shape: Shape, basis: Basis, filler: Shape, has_options: bool, refuses_empty: bool
    ) -> dict[str, Any]:
        main = self.main
        draft = Draft(main, shape, filler, has_options)
        draft.name_of(self.cls or self.target)
        made = draft.whole(shape, main.name, "fuzz") if main else ""
        draft.main_name = draft.unused(main.name) if main else ""
        if main:
            draft.note(main, shape, basis)
        call = self._expression(draft)
        if main:
            draft.lines.append(f"{draft.main_name} = {made}")
        elif not draft.tail:
            raise Obstacle("It takes no argument that an input could go to.")
        if main and (refuses_empty or draft.refuses_empty):
            draft.lines += [f"if not {draft.main_name}:", "    return"]
        return {
            "imports": list(dict.fromkeys(draft.imports)),
            "lines": [*draft.lines, f"finish({call})"],
            "tail": draft.tail,
            "numbers": draft.numbers,
            "guesses": draft.guesses,
            "invented": draft.invented,
            "hasOptions": has_options,
        }

    def variants(self, refuses_empty: bool) -> list[dict[str, Any]]:
        """Each with its options varied, and then each with their defaults."""
        others = [each for each in [*self.own, *self.of_class] if each is not self.main]
        is_open = any(each.basis == "guessed" and not each.default for each in others)
        ways = [
            (shape, basis, filler)
            for shape, basis in _shapes_to_try(self.main)
            for filler in ([TEXT, INT, NONE] if is_open else [TEXT])
        ][:MOST_VARIANTS]
        found: dict[str, dict[str, Any]] = {}
        obstacles: list[Obstacle] = []
        for has_options in (True, False):
            for way in ways:
                try:
                    variant = self.variant(*way, has_options, refuses_empty)
                    found.setdefault("\n".join(variant["lines"]), variant)
                except Obstacle as obstacle:
                    obstacles.append(obstacle)
        if not found:
            raise obstacles[0]
        return list(found.values())
