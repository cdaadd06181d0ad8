"""What a function promises and asks: who may call it, with what, and what it may raise."""

from __future__ import annotations

import ast
import re

from .outline import last_name, own_nodes
from .plan import POSITION
from .project import Module, Symbol, constructor_of, lineage
from .reachable import Reach
from .uses import callers_of, uses_of

EXCEPTION = re.compile(r"\b(?:[A-Z]\w*Error|StopIteration|struct\.error)\b")
ANY_EXCEPTION = re.compile(r"(?i:raises?|throws?):?\s+(?:-+\s+)?(?:an? )?[`:a-z]*(Exception)\b")
DENIAL = re.compile(
    r"\b(never|not|n't|no longer|instead of|rather than|without|avoids?|prevents?)"
    r"\s+(\w+ ){0,3}[`:\w]*$",
    re.IGNORECASE,
)
DEMAND = re.compile(
    r"\b(must|should|assum\w+|expect\w*|requir\w+|has to|needs? to"
    r"|precondition|caller|undefined)\b",
    re.IGNORECASE,
)
OF_CONTENT = re.compile(
    r"\b(valid\w*|well[- ]formed|at least|exactly|long|length"
    r"|trusted|checked|sorted|balanced|complete)\b",
    re.IGNORECASE,
)
NOT_EMPTY = re.compile(r"non-?empty|not be empty", re.IGNORECASE)
# What Python's own protocols say that a method raises.
PROTOCOLS = {
    "__getitem__": ["LookupError"],
    "__delitem__": ["LookupError"],
    "__missing__": ["KeyError"],
    "pop": ["LookupError"],
    "__getattr__": ["AttributeError"],
    "__next__": ["StopIteration"],
}


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _offers(module: Module, name: str) -> bool:
    is_listed = name in module.exports if module.exports else not _is_private(name)
    return is_listed and not module.is_test and not any(map(_is_private, module.parts[1:]))


def _is_exported(top: Symbol) -> bool:
    """By its own module, or by a package or an `__all__` that passes it on, under any name."""
    if _offers(top.module, top.node.name):
        return True
    project = top.module.project
    packages = [
        project.module(file)
        for folder in top.module.file.parents
        if (file := folder / "__init__.py").is_file()
    ]
    listing = [module for module in project.mentioning(top.node.name) if module.exports]
    for module in [top.module, *packages, *listing]:
        for name in {top.node.name, *module.bindings}:
            is_named = name == top.node.name or any(
                top.node.name == (alias.name if alias else last_name(getattr(node, "value", None)))
                for node, alias in module.bindings[name]
            )
            if is_named and _offers(module, name) and module.lookup(name) is top:
                return True
    return False


def is_public(function: Symbol) -> bool:
    """Whether anyone may call it with any input."""
    top = function
    while top.parent:
        if _is_private(top.node.name) or not top.parent.is_class:
            return False
        top = top.parent
    if not _is_exported(top):
        return False
    # One step of a parser, which only the other steps call, works from where they have got to.
    names = [node.arg for node in ast.walk(function.node) if isinstance(node, ast.arg)]
    is_step = any(POSITION.match(name) for name in names[: _required(function)]) or names == [
        "self"
    ]
    uses = [use for use in uses_of(function) if use.within is not function]
    is_listed = not function.owner and function.node.name in (function.module.exports or ())
    is_kept_inside = all(
        use.within and use.module is function.module and use.within.owner is function.owner
        for use in uses
    )
    return is_listed or not (is_step and uses and is_kept_inside)


def _required(function: Symbol) -> int:
    args = vars(function.node)["args"]
    return len(args.posonlyargs) + len(args.args) - len(args.defaults)


def documented_in(doc: str) -> list[str]:
    """The exceptions that a docstring names, unless to say that they are not raised."""
    named = [match[0] for match in EXCEPTION.finditer(doc) if not _is_denied(doc[: match.start()])]
    named += [
        match[1] for match in ANY_EXCEPTION.finditer(doc) if not _is_denied(doc[: match.start(1)])
    ]
    return list(dict.fromkeys(named))


def _is_denied(before: str) -> bool:
    line = before.rpartition("\n")[2]
    match = DENIAL.search(line)
    # "If it is not found raises KeyError" promises one.
    is_condition = bool(
        match
        and match[1].lower() in ("not", "n't", "never")
        and not re.match(r"\s+(raise|throw|leak)", line[match.end(1) :])
    )
    return bool(match) and not is_condition


def promises_of(target: Symbol, reach: Reach) -> list[dict[str, object]]:
    """Exceptions to expect: wherever they come from, or else from inside the function `within`."""
    name = target.definition.name
    docs = [(name, target.doc), ("Its module", ast.get_docstring(target.module.tree) or "")]
    for cls in lineage(target.owner) if target.owner else []:
        base = cls.members.get(target.node.name)
        docs += [(cls.node.name, cls.doc), *([(base.definition.name, base.doc)] if base else [])]
    found: list[dict[str, object]] = [
        {"classes": documented_in(doc), "reason": f"{who} documents it."} for who, doc in docs
    ]
    if target.owner:
        reason = f"Python's own {target.node.name} raises it."
        found.append({"classes": PROTOCOLS.get(target.node.name, []), "reason": reason})
    # A test of a wrong type, or of any failure at all, says nothing of valid arguments.
    demanded = {each for use in uses_of(target) for each in use.demanded}
    tested = sorted(demanded - {"TypeError", "AttributeError", "Exception", "BaseException"})
    found.append({"classes": tested, "reason": "A test expects it."})
    found += [
        {
            "classes": classes,
            "reason": f"{each.definition.name} documents it.",
            "within": each.definition.name,
        }
        for each in reach.functions
        if each is not target
        and not _is_private(each.node.name)
        and (classes := documented_in(each.doc))
    ]
    return [promise for promise in found if promise["classes"]]


def caught_by_callers(target: Symbol) -> list[str]:
    """The exceptions that every caller catches by name."""
    caught = [use.caught for use in callers_of(target)]
    common = frozenset.intersection(*caught) if caught else frozenset()
    return sorted(common - {"Exception", "BaseException"})


def demands_of(target: Symbol) -> list[str]:
    """The sentences in which a docstring asks something of what an input holds."""
    sentences = [
        " ".join(each.split())
        for each in re.split(r"(?<=\.)\s|\n\s*\n|\n\s*(?=[:@]\w)", target.doc)
    ]
    # One that names the exception for a breach is no precondition.
    asking = [
        each for each in sentences if not re.search(r"(?i)\b(raises?d?|returns?|otherwise)\b", each)
    ]
    return [each for each in asking if DEMAND.search(each) and OF_CONTENT.search(each)]


def refuses_empty(target: Symbol) -> bool:
    return bool(NOT_EMPTY.search(re.split(r"(?i)\breturns?:", target.doc)[0]))


def _fields(function: Symbol, context: type) -> set[str]:
    return {
        node.attr
        for node in ast.walk(function.node)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, context)
        and last_name(node.value) == "self"
    }


def unprepared_fields(target: Symbol, reach: Reach) -> list[str]:
    """The fields that a method reads, and that only methods which the harness never calls fill."""
    owner = target.owner
    if not owner:
        return []
    methods = [each for cls in lineage(owner) for each in cls.members.values()]
    ran = [each for each in methods if each in reach.functions]
    constructor = constructor_of(owner)
    blank = {
        last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for node in (own_nodes(constructor.node) if constructor else ())
        if isinstance(node, (ast.Assign, ast.AnnAssign))
        and node.value
        and ast.unparse(node.value) in ("None", "[]", "{}", "''", "b''", "()")
    }
    filled = {
        name
        for each in ran
        for name in _fields(each, ast.Store)
        if each is not constructor or name not in blank
    }
    elsewhere = {name for each in methods if each not in ran for name in _fields(each, ast.Store)}
    read = {name for each in ran for name in _fields(each, ast.Load)}
    return sorted(read & elsewhere - filled)


def is_lookup(target: Symbol) -> bool:
    """Whether all that it does is to look its argument up, for which a KeyError is the custom."""
    body = target.node.body[1:] if target.doc else target.node.body
    last = body[-1] if body else None
    return len(body) <= 2 and isinstance(last, ast.Return) and isinstance(last.value, ast.Subscript)
