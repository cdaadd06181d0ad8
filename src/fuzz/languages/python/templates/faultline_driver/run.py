"""Runs inputs from files, one after another."""

from __future__ import annotations

import math
import signal
import time
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

from faultline_reproduce import Entry

from .events import describe, send, thrown

# Code that catches everything is interrupted until it lets one through.
AGAIN_SECONDS = 0.02
# A call that computed for less than both of these is not shown to be stuck.
WAITING_SHARE = 0.2
ENOUGH_SECONDS = 2


class Hang(BaseException):
    """An input has had its time."""


def _outcome(entry: Entry, data: bytes, seconds: float) -> dict[str, Any] | None:
    stacks: list[list[tuple[FrameType, int]]] = []
    is_running = True

    def interrupt(_signal: int, frame: FrameType | None) -> None:
        if is_running:
            stacks.append(list(traceback.walk_stack(frame))[::-1])
            raise Hang

    started = time.process_time()
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds, AGAIN_SECONDS)
    failure: BaseException | None = None
    try:
        entry(data)
    except BaseException as error:
        failure = error
    is_running = False
    signal.setitimer(signal.ITIMER_REAL, 0)
    if stacks:
        is_waiting = time.process_time() - started < min(seconds * WAITING_SHARE, ENOUGH_SECONDS)
        message = f"Still running after {seconds:g} seconds"
        return {**thrown("timeout", message, stacks[0]), "isWaiting": is_waiting}
    return None if failure is None else describe(failure)


def run_files(job: dict[str, Any], entry: Entry) -> None:
    deadline = time.monotonic() + job.get("milliseconds", math.inf) / 1000
    for file in job["inputs"]:
        if time.monotonic() > deadline:
            return
        outcome = _outcome(entry, Path(file).read_bytes(), job["seconds"])
        send("ran", **({"thrown": outcome} if outcome else {}))
