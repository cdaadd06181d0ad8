"""Runs the input in this folder through the harness beside it, on today's sources.

Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
"""

from __future__ import annotations

import contextlib
import dis
import faulthandler
import json
import os
import resource
import sys
import tempfile
import traceback
import types
from collections.abc import Callable
from importlib import machinery
from pathlib import Path
from typing import Any

Entry = Callable[[bytes], object]

ENTRY_NAMES = ("TestOneInput", "test_one_input", "LLVMFuzzerTestOneInput")
MOST_MEMORY = 2 << 30
MOST_SECONDS = 10


class Started(BaseException):
    """A harness written for Atheris has asked it to begin."""


def use_roots(roots: list[str], package: str) -> None:
    """Puts the project first, also where a module of its has the name of one that is loaded."""
    sys.path[:0] = roots

    def prefer_source(folder: str) -> machinery.FileFinder:
        """mypyc and Cython leave a compiled module beside its source, which Python prefers."""
        is_own = folder == roots[0] or Path(folder).is_relative_to(Path(roots[0], package))
        if not is_own or not Path(folder).is_dir():
            raise ImportError
        source = (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES)
        compiled = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
        return machinery.FileFinder(folder, source, compiled)

    sys.path_hooks.insert(0, prefer_source)
    for name in list(sys.modules):
        stem = os.path.join(roots[0], name.partition(".")[0])
        is_shadowed = os.path.isfile(f"{stem}.py") or os.path.isfile(f"{stem}/__init__.py")
        if is_shadowed and name != "__main__":
            del sys.modules[name]


def load_harness(file: str) -> tuple[Entry, dict[str, Any]]:
    """Runs a harness as a script. Returns its entry, and the options that it has for Atheris."""
    source = Path(file).read_bytes()
    given: list[tuple[Entry, dict[str, Any]]] = []
    module = types.ModuleType("__main__")
    module.__file__ = file
    sys.argv = [file]
    sys.path.insert(0, os.path.dirname(file))
    with contextlib.ExitStack() as stack:
        if b"atheris" in source:
            stack.enter_context(contextlib.suppress(Started))
            _hold_atheris(stack, given)
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    given += [(getattr(module, name), {}) for name in ENTRY_NAMES if hasattr(module, name)]
    if not given:
        raise LookupError("The harness defines no TestOneInput(data).")
    return given[0]


def _hold_atheris(stack: contextlib.ExitStack, given: list[tuple[Entry, dict[str, Any]]]) -> None:
    try:
        import atheris
    except ImportError:
        return

    def set_up(args: list[str], test_one_input: Entry, **options: Any) -> list[str]:
        given.append((test_one_input, options))
        return args

    def start() -> None:
        raise Started

    for name, stand_in in (("Setup", set_up), ("Fuzz", start)):
        stack.callback(setattr, atheris, name, getattr(atheris, name))
        setattr(atheris, name, stand_in)


def limit_memory() -> None:
    """Makes a huge allocation a MemoryError, where Linux says how much is in use."""
    with contextlib.suppress(OSError, ValueError):
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (used + MOST_MEMORY, hard))


def kind_of(error: BaseException) -> str:
    for base, kind in (
        (RecursionError, "stack-overflow"),
        (MemoryError, "out-of-memory"),
        (SystemExit, "exit"),
    ):
        if isinstance(error, base):
            return kind
    return class_name(type(error))


def class_name(cls: type) -> str:
    """Several modules call theirs `error`."""
    return f"{cls.__module__}.{cls.__name__}" if cls.__name__.islower() else cls.__name__


def is_raised(error: BaseException) -> bool:
    """Whether a `raise` or an `assert` began it, and no operation that failed."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return False
    return dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"


def main() -> int:
    folder = Path(__file__).resolve().parent
    try:
        finding = json.loads((folder / "reproduce.json").read_text("utf-8"))
        data = (folder / "input").read_bytes()
        sys.dont_write_bytecode = True
        os.chdir(folder / finding["workspace"])
        use_roots([os.path.abspath(root) for root in finding["roots"]], finding["package"])
        entry, _ = load_harness(str(folder / "harness.py"))
    except BaseException:
        traceback.print_exc()
        return 2

    limit_memory()
    # This prints the stack and exits 1.
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            entry(data)
        except BaseException as error:
            traceback.print_exc()
            kind = kind_of(error)
            if is_raised(error):
                return int(kind == finding["kind"] and finding["raised"])
            if isinstance(error, ImportError):
                return 2
            return int(kind == finding["kind"] or kind in finding["slips"])
    return 0


if __name__ == "__main__":
    sys.exit(main())
