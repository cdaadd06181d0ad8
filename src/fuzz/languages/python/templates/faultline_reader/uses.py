"""The calls of a function: in the project, in its tests, and in its own docstring."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .outline import FUNCTIONS, last_name, own_nodes, parse
from .project import Module, Symbol, lineage

EXAMPLE = re.compile(r"^[ \t]*>>> ?(.*(?:\n[ \t]*\.\.\. .*)*)", re.MULTILINE)
EXPECTING = re.compile(r"raises|assert_?raises\w*", re.IGNORECASE)


@dataclass
class Use:
    module: Module
    call: ast.Call
    within: Symbol | None
    # The exceptions that a `try` around it catches, and those that a test demands of it.
    caught: frozenset[str] = frozenset()
    demanded: frozenset[str] = frozenset()
    is_example: bool = False

    def argument(self, name: str, index: int | None) -> ast.expr | None:
        """What is passed for a parameter, through a variable that is set just once."""
        given = next((each.value for each in self.call.keywords if each.arg == name), None)
        plain = not any(isinstance(each, ast.Starred) for each in self.call.args)
        if not given and plain and index is not None and index < len(self.call.args):
            given = self.call.args[index]
        if not isinstance(given, ast.Name) or not self.within:
            return given
        values = [
            node.value
            for node in own_nodes(self.within.node)
            if isinstance(node, ast.Assign) and last_name(node.targets[0]) == given.id
        ]
        return values[0] if len(values) == 1 else given


def examples_in(doc: str) -> Iterator[ast.Module]:
    """The statements of a docstring's doctests."""
    for text in EXAMPLE.findall(doc):
        try:
            yield parse(re.sub(r"\n[ \t]*\.\.\. ", "\n", text))
        except (SyntaxError, ValueError):
            continue


def _class_names(node: ast.expr | None) -> frozenset[str]:
    items = node.elts if isinstance(node, ast.Tuple) else [node]
    named = [item for item in items if isinstance(item, (ast.Name, ast.Attribute))]
    return frozenset(
        ast.unparse(item) if last_name(item).islower() else last_name(item) for item in named
    )


def _is_expecting(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(EXPECTING.fullmatch(last_name(node)) and node.args)


def _calls_in(module: Module, name: str) -> Iterator[Use]:
    nothing: frozenset[str] = frozenset()
    waiting: list[tuple[ast.AST, Symbol | None, frozenset[str], frozenset[str]]]
    waiting = [(module.tree, None, nothing, nothing)]
    while waiting:
        node, within, caught, demanded = waiting.pop()
        if isinstance(node, FUNCTIONS):
            within, caught, demanded = module.symbols.get(node), nothing, nothing
        elif isinstance(node, ast.Call) and _is_expecting(node):
            demanded = _class_names(node.args[0])
            for at, argument in enumerate(node.args):
                if not isinstance(argument, ast.Call) and last_name(argument) == name:
                    call = ast.copy_location(ast.Call(argument, node.args[at + 1 :], []), node)
                    yield Use(module, call, within, caught, demanded)
        elif isinstance(node, ast.Call) and last_name(node) == name:
            yield Use(module, node, within, caught, demanded)
        elif isinstance(node, ast.With):
            for item in node.items:
                manager = item.context_expr
                if isinstance(manager, ast.Call) and _is_expecting(manager):
                    demanded = _class_names(manager.args[0])
                elif isinstance(manager, ast.Call) and last_name(manager) == "suppress":
                    caught = caught.union(*map(_class_names, manager.args))
        for child in ast.iter_child_nodes(node):
            handlers = node.handlers if isinstance(node, ast.Try) and child in node.body else []
            catching = caught.union(*(_class_names(each.type) for each in handlers))
            waiting.append((child, within, catching, demanded))


def is_constructor(function: Symbol) -> bool:
    return bool(function.owner) and function.node.name in ("__init__", "__new__")


def _may_call(use: Use, function: Symbol) -> bool:
    called = use.call.func
    meaning = use.module.resolve(called)
    owner = function.owner
    if meaning or not owner:
        is_inner = bool(function.parent) and use.module is function.module and not meaning
        return is_inner or meaning is (owner if is_constructor(function) else function)
    if not isinstance(called, ast.Attribute):
        return False
    if last_name(called.value) in ("self", "cls", "super"):
        own = use.within and use.within.owner
        return bool(own and (owner in lineage(own) or own in lineage(owner)))
    # The receiver's type is not known, so it counts where the class is at hand.
    is_module = any(
        isinstance(n, ast.Import) for n, _ in use.module.bindings.get(last_name(called.value), [])
    )
    return not is_module and use.module in function.module.project.mentioning(owner.node.name)


@functools.cache
def uses_of(function: Symbol) -> list[Use]:
    module, owner = function.module, function.owner
    name = owner.node.name if owner and is_constructor(function) else function.node.name
    found = [use for each in module.project.mentioning(name) for use in _calls_in(each, name)]
    examples = [
        Use(module, node, None, is_example=True)
        for tree in examples_in(f"{function.doc}\n{owner.doc if owner else ''}")
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and last_name(node) == name
    ]
    return [*examples, *(use for use in reversed(found) if _may_call(use, function))]


def callers_of(function: Symbol) -> list[Use]:
    """Calls from the project's other functions, without tests."""
    return [
        use
        for use in uses_of(function)
        if use.within and use.within is not function and not use.module.is_test
    ]
