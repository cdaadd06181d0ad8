"""What the driver is told, and how it answers."""

from __future__ import annotations

import functools
import json
import os
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from faultline_reader.outline import name_at
from faultline_reproduce import class_name, is_raised, kind_of

DRIVER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
MOST_FRAMES = 200
MOST_PRINTED = 30
LONGEST_TEXT = 2000

_output = os.dup(1)


@dataclass
class Setup:
    """Paths are absolute."""

    workspace: str
    roots: list[str]
    # The top of the target's dotted name, and that package's folder or module's file.
    package: str
    home: str
    own: list[str]
    foreign: list[str]
    atheris: str
    target: tuple[str, int]
    # The lines of the functions that the target can reach, by file.
    reachable: dict[str, list[int]]

    def __post_init__(self) -> None:
        self.is_user_code = functools.cache(self._is_user_code)

    def _is_user_code(self, file: str) -> bool:
        def inside(folders: list[str]) -> bool:
            return any(f"{file}/".startswith(f"{folder}/") for folder in folders)

        is_installed = "/site-packages/" in file or "/dist-packages/" in file
        return inside([self.home]) or (
            inside(self.own) and not inside(self.foreign) and not is_installed
        )


def silence_target() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stderr = sys.stdout


def say(line: str) -> None:
    data = f"{line}\n".encode()
    while data:
        data = data[os.write(_output, data) :]


def send(event: str, **fields: Any) -> None:
    say("@faultline " + json.dumps({"event": event, **fields}))


def _is_shown(file: str) -> bool:
    is_helper = file.endswith("faultline_input.py") or "/atheris/" in file
    return not (is_helper or file.startswith((DRIVER, "<frozen importlib")))


def _name_of(code: CodeType, line: int) -> str:
    """With its class, and for a comprehension or a lambda that of the function around it."""
    name: str = getattr(code, "co_qualname", "") or name_at(code.co_filename, line) or code.co_name
    return ".".join(part for part in name.split(".") if not part.startswith("<")) or code.co_name


def thrown(kind: str, message: str, frames: Iterable[tuple[FrameType, int]]) -> dict[str, Any]:
    """`frames` start with the outermost."""
    shown = [(frame.f_code, line or 0) for frame, line in frames]
    shown = [(code, line) for code, line in shown if _is_shown(code.co_filename)]
    half = MOST_FRAMES // 2
    kept = shown if len(shown) <= MOST_FRAMES else shown[:half] + shown[-half:]
    printed = traceback.format_list(
        [(code.co_filename, line, code.co_name, None) for code, line in kept[-MOST_PRINTED:]]
    )
    if len(shown) > MOST_PRINTED:
        printed.insert(0, f"  [{len(shown) - MOST_PRINTED} outer frames are left out]\n")
    return {
        "kind": kind,
        "classes": [],
        "message": message,
        "stack": [
            {"file": code.co_filename, "line": line, "function": _name_of(code, line)}
            for code, line in reversed(kept)
        ],
        "origin": "operation",
        "report": "".join(["Traceback (most recent call last):\n", *printed, message, "\n"]),
    }


def describe(error: BaseException) -> dict[str, Any]:
    try:
        message = str(error)[:LONGEST_TEXT].encode(errors="backslashreplace").decode()
    except Exception:
        message = ""
    frames = list(traceback.walk_tb(error.__traceback__))
    # Python wraps a StopIteration that leaves a generator, and only the cause has the place.
    if isinstance(error.__cause__, StopIteration) and message.endswith("raised StopIteration"):
        error = error.__cause__
        frames += traceback.walk_tb(error.__traceback__)
    origin = "throw" if is_raised(error) else "operation"
    return {
        **thrown(kind_of(error), f"{class_name(type(error))}: {message}", frames),
        "message": message,
        "classes": [class_name(cls) for cls in type(error).__mro__[:-1]],
        "origin": "assert" if isinstance(error, AssertionError) else origin,
    }
