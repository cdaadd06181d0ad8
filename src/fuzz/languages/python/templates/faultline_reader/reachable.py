"""The code that a function can reach, by the names that it mentions."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from .outline import FUNCTIONS, last_name, own_nodes, statements_in
from .project import Module, Symbol, Value, base_names, lineage

MOST_FUNCTIONS = 1500
# What using an object calls without naming it. Printing and comparing seldom happen in parsing.
IMPLICIT = {"__init__", "__new__", "__post_init__", "__call__", "__iter__", "__next__"}


@dataclass
class Reach:
    functions: list[Symbol] = field(default_factory=list)
    # The tables and patterns that they use.
    values: list[Value] = field(default_factory=list)
    classes: list[Symbol] = field(default_factory=list)
    attributes: set[str] = field(default_factory=lambda: set(IMPLICIT))
    prefixes: set[str] = field(default_factory=set)
    _seen: set[object] = field(default_factory=set)
    _waiting: list[tuple[Module, list[ast.AST]]] = field(default_factory=list)

    def add(self, found: object) -> None:
        if found in self._seen or len(self.functions) >= MOST_FUNCTIONS:
            return
        self._seen.add(found)
        if isinstance(found, Value):
            self.values.append(found)
            self._waiting.append((found.module, list(ast.walk(found.node))))
        elif isinstance(found, Symbol) and found.is_class:
            self.classes += [each for each in lineage(found) if each not in self.classes]
        elif isinstance(found, Symbol):
            self.functions.append(found)
            self._waiting.append((found.module, _running_nodes(found)))
            for inner in found.members.values():
                self.add(inner)

    def settle(self) -> None:
        while self._waiting:
            while self._waiting:
                self._read(*self._waiting.pop(0))
            for cls in list(self.classes):
                self._add_members(cls)

    def _read(self, module: Module, nodes: list[ast.AST]) -> None:
        for node in nodes:
            if isinstance(node, ast.Attribute):
                self.attributes.add(node.attr)
            if isinstance(node, (ast.Name, ast.Attribute)):
                self.add(module.resolve(node))
            # A visitor looks its methods up by the start of their names.
            if isinstance(node, ast.Call) and last_name(node) == "getattr" and len(node.args) > 1:
                parts = [each for each in ast.walk(node.args[1]) if isinstance(each, ast.Constant)]
                texts = [str(part.value).partition("%")[0].partition("{")[0] for part in parts]
                self.prefixes.update(text for text in texts if len(text) > 2)

    def _add_members(self, cls: Symbol) -> None:
        for name, member in cls.members.items():
            if name in self.attributes or name.startswith(tuple(self.prefixes)):
                self.add(member)
        is_enum = any(name.endswith(("Enum", "Flag")) for name in base_names(cls))
        for node in statements_in(cls.node):
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                name = last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
                if is_enum or name in self.attributes:
                    self.add(Value(cls.module, node.value))


def _running_nodes(function: Symbol) -> list[ast.AST]:
    """Its body and its defaults, without the annotations."""
    nodes = list(own_nodes(function.node))
    notes = {
        inner
        for node in nodes
        if isinstance(node, ast.AnnAssign)
        for inner in ast.walk(node.annotation)
    }
    if isinstance(function.node, FUNCTIONS):
        nodes += [inner for node in function.node.args.defaults for inner in ast.walk(node)]
    return [node for node in nodes if node not in notes]


def reach_of(target: Symbol) -> Reach:
    reach = Reach()
    reach.add(target)
    reach.add(target.owner)
    reach.settle()
    return reach
