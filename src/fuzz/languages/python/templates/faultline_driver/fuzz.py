"""Fuzzes under Atheris, going on past every exception."""

from __future__ import annotations

import base64
import contextlib
import gc
import os
import time
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any

from faultline_reproduce import Entry, limit_memory

from .events import Setup, describe, say, send

# For the project's files that the target is not known to reach.
MOST_SECONDS_FOR_THE_REST = 1.0
COUNT_EVERY_SECONDS = 0.5
FRAMES_IN_KEY = 4


def _instrumented(code: CodeType) -> CodeType:
    import atheris

    # Atheris cannot rewrite every function. Such a one still runs, without guiding.
    with contextlib.suppress(Exception):
        code = atheris.patch_code(code, True, nested=True)
    return code


def _instrument(setup: Setup, harness: str) -> None:
    """Rewrites functions after they have loaded: that is slow, and this way it can stop."""
    functions = [
        each
        for each in gc.get_objects()
        if type(each) is FunctionType
        and (setup.is_user_code(each.__code__.co_filename) or each.__code__.co_filename == harness)
    ]
    needed = {harness, *setup.reachable}
    functions.sort(key=lambda each: each.__code__.co_filename not in needed)
    done: dict[tuple[str, CodeType], CodeType] = {}
    deadline = 0.0
    for function in functions:
        code = function.__code__
        if code.co_filename in needed:
            deadline = time.monotonic() + MOST_SECONDS_FOR_THE_REST
        elif time.monotonic() > deadline:
            break
        key = (code.co_filename, code)
        function.__code__ = done[key] = done.get(key) or _instrumented(code)

    get_code = SourceFileLoader.get_code

    def get_later_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        code = get_code(loader, fullname)
        return _instrumented(code) if code and setup.is_user_code(code.co_filename) else code

    SourceFileLoader.get_code = get_later_code  # type: ignore[method-assign, assignment]


def _key_of(error: BaseException) -> object:
    places = []
    trace = (error.__cause__ if type(error) is RuntimeError else None) or error
    step = trace.__traceback__
    while step:
        places.append((id(step.tb_frame.f_code), step.tb_lasti))
        step = step.tb_next
    return (type(error), *places[-FRAMES_IN_KEY:])


def fuzz(setup: Setup, job: dict[str, Any], entry: Entry, options: dict[str, Any]) -> None:
    import atheris

    _instrument(setup, job["harness"])
    seen: set[object] = set()
    executions = 0
    deadline = time.monotonic() + job["milliseconds"] / 1000
    next_count = 0.0

    def test_one_input(data: bytes) -> None:
        nonlocal executions, next_count
        if executions == 0:
            limit_memory()
        executions += 1
        try:
            entry(data)
        except BaseException as error:
            key = _key_of(error)
            if key not in seen:
                seen.add(key)
                encoded = base64.b64encode(data).decode()
                send("thrown", thrown=describe(error), input=encoded, executions=executions)
        now = time.monotonic()
        if now >= next_count:
            say(f"stat::number_of_executed_units: {executions}")
            if now >= deadline:
                os._exit(0)
            next_count = min(now + COUNT_EVERY_SECONDS, deadline)

    send("loaded")
    atheris.Setup(["atheris", "-close_fd_mask=3", *job["flags"]], test_one_input, **options)
    atheris.Fuzz()
