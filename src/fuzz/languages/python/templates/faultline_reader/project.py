"""A project's modules, read as they are needed, and what their names stand for."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from .outline import FUNCTIONS, Definition, definitions_in, last_name, parse_file, statements_in

MOST_STEPS = 12
MOST_MENTIONS = 80
TEST_FILE = re.compile(r"(^|/)(tests?|testing|conftest|examples?|docs?|bench\w*)[/_.]|_tests?\.py$")


@dataclass(eq=False)
class Symbol:
    """A function or a class, with its module."""

    module: Module
    definition: Definition

    @property
    def node(self) -> ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef:
        return self.definition.node

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def parent(self) -> Symbol | None:
        return self.module.symbols[self.definition.parent.node] if self.definition.parent else None

    @property
    def owner(self) -> Symbol | None:
        """A method's class."""
        return self.parent if self.parent and self.parent.is_class else None

    @property
    def doc(self) -> str:
        return ast.get_docstring(self.node) or ""

    @functools.cached_property
    def members(self) -> dict[str, Symbol]:
        inner = [each for each in self.module.symbols.values() if each.parent is self]
        return {each.node.name: each for each in inner if is_implementation(each)}


@dataclass(frozen=True)
class Value:
    """What is assigned to a module's variable."""

    module: Module
    node: ast.expr


Meaning = Union[Symbol, Value, "Module", None]


def is_implementation(symbol: Symbol) -> bool:
    return symbol.definition.decorators.isdisjoint({"overload", "setter", "deleter"})


class Module:
    def __init__(self, project: Project, file: Path) -> None:
        self.project = project
        self.file = file
        self.tree = parse_file(str(file)) or ast.Module([], [])
        self.symbols = {each.node: Symbol(self, each) for each in definitions_in(self.tree)}
        self.is_test = project.is_test(file)
        self.bindings: dict[str, list[tuple[ast.AST, ast.alias | None]]] = {}
        # Imports inside functions count too, after those at the top.
        inner = [node for scope in self.symbols for node in statements_in(scope)]
        imports = [node for node in inner if isinstance(node, (ast.Import, ast.ImportFrom))]
        for node in [*imports, *statements_in(self.tree)]:
            for name, alias in _bound_by(node):
                self.bindings.setdefault(name, []).insert(0, (node, alias))

    @functools.cached_property
    def parts(self) -> tuple[str, ...]:
        """Its dotted name."""
        roots = [root for root in self.project.roots if root in self.file.parents]
        parts = self.file.relative_to(roots[0] if roots else self.file.parent).with_suffix("").parts
        return parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts

    @functools.cached_property
    def exports(self) -> set[str] | None:
        """What `__all__` lists, where it is there."""
        lists = [node for node in statements_in(self.tree) if _changes_all(node)]
        found = [node for each in lists for node in ast.walk(each)]
        names = {each.value for each in found if isinstance(each, ast.Constant)}
        return {name for name in names if isinstance(name, str)} or None

    def lookup(self, name: str, steps: int = 0) -> Meaning:
        if steps > MOST_STEPS:
            return None
        for node, alias in self.bindings.get(name, []):
            found = self._meaning_of(node, alias, steps + 1)
            if found:
                return found
        for node, _ in self.bindings.get("*", []):
            source = self._source_of(node) if isinstance(node, ast.ImportFrom) else None
            found = source.lookup(name, steps + MOST_STEPS // 3) if source else None
            if found:
                return found
        return self.project.at(self.file.parent / name) if self.file.stem == "__init__" else None

    def resolve(self, node: ast.AST, steps: int = 0) -> Meaning:
        """What a name, or a chain of attributes, stands for at the top of this module."""
        if isinstance(node, ast.Name):
            return self.lookup(node.id, steps)
        if not isinstance(node, ast.Attribute):
            return None
        holder = self.resolve(node.value, steps)
        if isinstance(holder, Value) and isinstance(holder.node, ast.Call):
            holder = holder.module.resolve(holder.node.func, steps + 1)
        if isinstance(holder, Module):
            return holder.lookup(node.attr, steps + 1)
        return member_of(holder, node.attr) if isinstance(holder, Symbol) else None

    def _source_of(self, node: ast.ImportFrom) -> Module | None:
        parts = node.module.split(".") if node.module else []
        if not node.level:
            return self.project.named(parts, self.file.parent)
        above = self.file.parents
        return self.project.at(above[min(node.level, len(above)) - 1].joinpath(*parts))

    def _meaning_of(self, node: ast.AST, alias: ast.alias | None, steps: int) -> Meaning:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            return self.symbols[node] if is_implementation(self.symbols[node]) else None
        if isinstance(node, ast.Import) and alias:
            parts = alias.name.split(".")
            return self.project.named(parts if alias.asname else parts[:1], self.file.parent)
        if isinstance(node, ast.ImportFrom) and alias:
            source = self._source_of(node)
            if source and source is not self:
                return source.lookup(alias.name, steps)
            # A package that imports its own module, or one that has no __init__.py.
            dotted = f"{node.module}.{alias.name}" if node.module else alias.name
            return self._source_of(ast.ImportFrom(dotted, [], node.level))
        value = getattr(node, "value", None)
        return (self.resolve(value, steps) or Value(self, value)) if value else None


def _bound_by(node: ast.AST) -> Iterator[tuple[str, ast.alias | None]]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name, None
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        yield from ((each.asname or each.name.split(".")[0], each) for each in node.names)
    elif isinstance(node, ast.Assign):
        yield from ((each.id, None) for each in node.targets if isinstance(each, ast.Name))
    elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
        yield node.target.id, None
    elif type(node).__name__ == "TypeAlias":
        yield last_name(vars(node)["name"]), None


def _changes_all(node: ast.AST) -> bool:
    is_simple = isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr))
    return is_simple and any(getattr(each, "id", "") == "__all__" for each in ast.walk(node))


@functools.cache
def lineage(cls: Symbol) -> list[Symbol]:
    """A class, and then its bases in the project."""
    found = [cls]
    for each in found:
        for base in getattr(each.node, "bases", []):
            meaning = each.module.resolve(base.value if isinstance(base, ast.Subscript) else base)
            if isinstance(meaning, Symbol) and meaning.is_class and meaning not in found:
                found.append(meaning)
    return found


def base_names(cls: Symbol) -> set[str]:
    return {last_name(base) for each in lineage(cls) for base in getattr(each.node, "bases", [])}


def member_of(cls: Symbol, name: str) -> Symbol | None:
    return next((each.members[name] for each in lineage(cls) if name in each.members), None)


def constructor_of(cls: Symbol) -> Symbol | None:
    return member_of(cls, "__init__") or member_of(cls, "__new__")


def callee_of(call: ast.Call, within: Symbol) -> Symbol | None:
    """The function that a call runs, where names alone tell."""
    function = call.func
    found = within.module.resolve(function)
    if isinstance(function, ast.Name) and function.id in within.members:
        found = within.members[function.id]
    elif within.owner and last_name(function) == "cls":
        found = within.owner
    elif not found and isinstance(function, ast.Attribute):
        holder = function.value
        if within.owner and last_name(holder) in ("self", "cls"):
            found = member_of(within.owner, function.attr)
        elif within.owner and last_name(holder) == "super":
            bases = lineage(within.owner)[1:]
            found = member_of(bases[0], function.attr) if bases else None
        elif isinstance(holder, ast.Call):
            made = within.module.resolve(holder.func)
            found = member_of(made, function.attr) if isinstance(made, Symbol) else None
    if not isinstance(found, Symbol):
        return None
    return constructor_of(found) if found.is_class else found


class Project:
    """`files` are the workspace's Python files, and `roots` the folders that imports start at."""

    def __init__(self, workspace: Path, files: list[Path], roots: list[Path], near: Path) -> None:
        self.workspace = workspace
        self.roots = roots
        self.near = near
        self.files = sorted(files, key=lambda file: -len(set(file.parents) & set(near.parents)))
        self.module = functools.cache(lambda file: Module(self, file))
        self.mentioning = functools.cache(self._mentioning)
        self._bytes = functools.cache(_read)

    def is_test(self, file: Path) -> bool:
        """Tests, examples and the like, unless the target lives among them."""
        shared = next(folder for folder in file.parents if folder in self.near.parents)
        return file != self.near and bool(TEST_FILE.search(file.relative_to(shared).as_posix()))

    def at(self, stem: Path) -> Module | None:
        candidates = (stem / "__init__.py", stem.parent / f"{stem.name}.py")
        return next((self.module(file) for file in candidates if file.is_file()), None)

    def named(self, parts: list[str], beside: Path) -> Module | None:
        # A script, or a test, imports its neighbours by name.
        roots = self.roots if (beside / "__init__.py").exists() else [*self.roots, beside]
        return next(filter(None, (self.at(root.joinpath(*parts)) for root in roots)), None)

    def _mentioning(self, name: str) -> list[Module]:
        """The nearest modules whose text holds a word."""
        plain = name.encode()
        word = re.compile(rb"(?<!\w)" + re.escape(plain) + rb"(?!\w)")
        holding = (file for file in self.files if plain in self._bytes(file))
        files = [file for file in holding if word.search(self._bytes(file))][:MOST_MENTIONS]
        return [self.module(file) for file in dict.fromkeys([self.near, *files])]


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
