"""All that Faultline needs to know of one function, as JSON. See reading.ts for its form."""

from __future__ import annotations

import ast
import re
from typing import Any

from . import contract
from .harness import Call
from .literals import samples_and_words
from .outline import FUNCTIONS
from .plan import Obstacle
from .project import Symbol, constructor_of, lineage
from .reachable import reach_of
from .shapes import CARRIERS_AND_PATHS
from .uses import callers_of, uses_of

MOST_RANKED = 12
MOST_CLIMBED = 25
MOST_USES = 20
READS = re.compile(
    r"parse|decode|load|read|unpack|deserial|scan|tokeni|lex|from_?(str|bytes|text)", re.IGNORECASE
)


def site_of(symbol: Symbol) -> dict[str, Any]:
    return {
        "file": str(symbol.module.file),
        "line": symbol.node.lineno,
        "function": symbol.definition.name,
    }


def span_of(symbol: Symbol) -> dict[str, Any]:
    return {
        **site_of(symbol),
        "firstLine": symbol.definition.first_line,
        "lastLine": symbol.node.end_lineno,
    }


def _signature(symbol: Symbol) -> str:
    node = symbol.node
    if not isinstance(node, FUNCTIONS):
        return f"class {symbol.definition.name}"
    start = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{start} {symbol.definition.name}({ast.unparse(node.args)}){returns}"


def _promise(function: Symbol) -> float:
    """Favours public functions that read outside data, reach much code and need few guesses."""
    try:
        call = Call(function)
        guesses = call.variants(False)[0]["guesses"]
    except Obstacle:
        return 0
    size = sum(
        (each.node.end_lineno or 0) - each.node.lineno + 1 for each in reach_of(function).functions
    )
    has_input = call.main and call.main.shapes[0].kind in CARRIERS_AND_PATHS
    return (
        size
        * (1 if contract.is_public(function) else 0.05)
        * (1 if has_input else 0.05)
        * (3 if READS.search(function.node.name) else 1)
        * (
            0.7
            if has_input and call.main and call.main.shapes[0].kind not in ("text", "bytes")
            else 1
        )
        * 0.8 ** len(guesses)
    )


def most_promising(functions: list[Symbol]) -> Symbol:
    if len(functions) == 1:
        return functions[0]
    likely = sorted(
        functions,
        key=lambda each: (
            each.node.name.startswith("_"),
            not READS.search(each.node.name),
            bool(each.parent),
        ),
    )
    return max(likely[:MOST_RANKED], key=_promise)


def _public_callers(target: Symbol) -> list[Symbol]:
    """Climbs from a function to the nearest that must cope with any input."""
    waiting, found = [target], []
    for function in waiting:
        if function is not target and contract.is_public(function):
            found.append(function)
        callers = [use.within for use in callers_of(function)]
        if not callers:
            # It may be called through a table, or be the work of the function around it.
            neighbours = [each for each in function.module.symbols.values() if not each.is_class]
            public = [each for each in neighbours if not each.node.name.startswith("_")][
                :MOST_RANKED
            ]
            callers = [
                each for each in public if function is target and target in reach_of(each).functions
            ]
        for caller in callers:
            if caller and caller not in waiting and len(waiting) < MOST_CLIMBED:
                waiting.append(caller)
    return found


def _neighbours(target: Symbol) -> list[str]:
    """The signatures of its class, or else of its module."""
    scopes = lineage(target.owner) if target.owner else [None]
    symbols = [
        each
        for scope in scopes
        for each in (scope or target).module.symbols.values()
        if each.parent is scope
    ]
    constructors = [constructor_of(each) or each if each.is_class else each for each in symbols]
    return [_signature(each) for each in constructors if not re.match(r"_[^_]", each.node.name)]


def describe(target: Symbol) -> dict[str, Any]:
    reach = reach_of(target)
    samples, words = samples_and_words(target, reach)
    harnesses: dict[str, Any]
    try:
        harnesses = {"variants": Call(target).variants(contract.refuses_empty(target))}
    except Obstacle as obstacle:
        harnesses = {"variants": [], "obstacle": str(obstacle)}
    reachable: dict[str, list[int]] = {}
    for function in reach.functions:
        reachable.setdefault(str(function.module.file), []).append(function.node.lineno)
    uses = [use for use in uses_of(target) if not use.is_example and use.within is not target]
    return {
        **span_of(target),
        **harnesses,
        "module": ".".join(target.module.parts),
        "signature": _signature(target),
        "neighbours": _neighbours(target),
        "isPublic": contract.is_public(target),
        "isLookup": contract.is_lookup(target),
        "promises": contract.promises_of(target, reach),
        "caught": contract.caught_by_callers(target),
        "demands": contract.demands_of(target),
        "unprepared": contract.unprepared_fields(target, reach),
        "uses": [
            {
                "file": str(use.module.file),
                "line": use.call.lineno,
                "function": use.within.definition.name if use.within else "<module>",
            }
            for use in uses[:MOST_USES]
        ],
        "publicCallers": [site_of(each) for each in _public_callers(target)],
        "reachable": reachable,
        "samples": [each.hex() for each in samples],
        "words": [each.hex() for each in words],
    }
