"""Where imports start, for a file in any layout of project."""

from __future__ import annotations

import ast
from pathlib import Path

from .outline import parse_file

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def _top_of(file: Path, tree: ast.Module, workspace: Path) -> Path:
    """The folder that the file's dotted name starts in."""
    imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    depth = max((getattr(node, "level", 0) for node in imports), default=0)
    top = file.parents[min(depth, len(file.parents) - 1)]
    # A folder with no __init__.py is still part of the package around it.
    inside = [folder for folder in file.parents if workspace in folder.parents]
    packages = [folder for folder in inside if (folder / "__init__.py").exists()]
    if packages and not (top / "__init__.py").exists() and packages[0] in (top, *top.parents):
        top = packages[0] if depth or file.parent.name.isidentifier() else top
    # An __init__.py at the top of a checkout is mostly a mistake.
    while (top / "__init__.py").exists() and top != top.parent and top != workspace:
        top = top.parent

    # A namespace package shows only in how it is imported, or by lying under src.
    absolute = [
        f"{name}."
        for node in imports
        if not getattr(node, "level", 0)
        for name in (
            [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
        )
    ]
    for folder in top.parents:
        if folder != workspace.parent and workspace not in (folder, *folder.parents):
            break
        prefix = ".".join(top.relative_to(folder).parts) + "."
        is_source = folder.name == "src" and not any(
            (top / each).exists() for each in PROJECT_FILES
        )
        is_imported = any(name.startswith(prefix) for name in absolute)
        if is_imported and folder == workspace.parent:
            is_imported = (workspace / "__init__.py").exists()
        if is_imported or (is_source and top != file.parent and folder != workspace.parent):
            return folder
    return top


def import_roots(file: Path, workspace: Path) -> list[Path]:
    """The first names the file. The others are where its project keeps packages."""
    top = _top_of(file, parse_file(str(file)) or ast.Module([], []), workspace)
    projects = [
        folder
        for folder in file.parents
        if folder == workspace
        or (workspace in folder.parents and any((folder / name).exists() for name in PROJECT_FILES))
    ]
    others = [root for folder in projects for root in (folder / "src", folder) if root.is_dir()]
    # A script imports its neighbours by name.
    others.append(file.parent)
    plain = [root for root in others if root == workspace or not (root / "__init__.py").exists()]
    return list(
        dict.fromkeys(
            [
                top,
                *(
                    root
                    for root in plain
                    if top not in root.parents or root == file.parent or root.name == "src"
                ),
            ]
        )
    )
