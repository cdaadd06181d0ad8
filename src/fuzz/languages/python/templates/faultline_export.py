"""Runs an exported harness under Atheris. It stops only on what Faultline would call a bug."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import tempfile
import traceback
from types import FunctionType, ModuleType
from typing import Any

import atheris

from faultline_input import Input
from faultline_reproduce import ENTRY_NAMES, class_name, is_raised

# A slip that is further than this inside a library may be the library's.
MOST_LIBRARY_FRAMES = 2
LEAST_RECURSION = 10


def _top_of(names: dict[str, Any]) -> str:
    """By its module's name, since a packed program has no source folders."""
    return str(names.get("__name__")).partition(".")[0]


def _is_bug(error: BaseException, harness: ModuleType, rules: dict[str, Any]) -> bool:
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    depths = [at for at, (each, _) in enumerate(frames) if _top_of(each.f_globals) in rules["own"]]
    if not depths:
        # A check that the harness makes itself.
        return frames[0][0].f_globals is vars(harness) and is_raised(error)
    functions = {frame.f_code.co_name for frame, _ in frames}
    classes = {class_name(cls) for cls in type(error).__mro__}
    is_promised = any(
        classes.intersection(names) and (not within or within in functions)
        for names, within in rules["promises"]
    )
    if is_promised or functions.intersection(rules["suppressions"]):
        return False
    if depths[0] == 0 and is_raised(error):
        return False
    if isinstance(error, RecursionError):
        places = {(frames[at][0].f_code, frames[at][1]) for at in depths}
        return len(depths) - len(places) >= LEAST_RECURSION
    return class_name(type(error)) in rules["slips"] and depths[0] <= MOST_LIBRARY_FRAMES


def _instrument(modules: list[str]) -> None:
    for each in gc.get_objects():
        if type(each) is FunctionType and _top_of(each.__globals__) in modules:
            # Atheris cannot rewrite every function. Such a one still runs, without guiding.
            with contextlib.suppress(Exception):
                each.__code__ = atheris.patch_code(each.__code__, True, nested=True)


def _keep_files_in(folder: str) -> None:
    """The folder that the fuzzer runs in may be read-only."""
    write = Input.path

    def path(self: Input, name: str = "input") -> str:
        return write(self, os.path.join(folder, name))

    Input.path = path  # type: ignore[method-assign]


def fuzz(harness: ModuleType, rules: dict[str, Any]) -> None:
    entry = next(getattr(harness, name) for name in ENTRY_NAMES if hasattr(harness, name))
    _instrument([*rules["own"], harness.__name__])
    _keep_files_in(tempfile.mkdtemp(prefix="faultline-"))

    def test_one_input(data: bytes) -> None:
        try:
            entry(data)
        except (Exception, SystemExit) as error:
            if _is_bug(error, harness, rules):
                raise

    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
