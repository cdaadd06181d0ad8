"""Turns a fuzzer's bytes into arguments. Faultline writes this file beside each harness."""

from __future__ import annotations

import contextlib
import functools
import inspect
import io
import itertools
import json
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

# A generator may be endless on purpose.
MOST_ITEMS = 2000


class Input:
    """Small values come off the end, where zeros give the plainest. The others take the rest."""

    def __init__(self, data: bytes) -> None:
        self.left = data

    def piece(self, size: int) -> Input:
        """The last `size` bytes, without the zeros around them. Never empty."""
        return Input(self._take(size).strip(b"\0") or b"a")

    def number(self, size: int = 1) -> int:
        """A number of `size` bytes that is not negative."""
        return int.from_bytes(self._take(size), "big")

    def integer(self, size: int = 4) -> int:
        return int.from_bytes(self._take(size), "big", signed=True)

    def real(self) -> float:
        return self.integer() / 256

    def flag(self, default: bool = False) -> bool:
        return default != bool(self.number() % 2)

    def choice(self, values: Sequence[T]) -> T:
        return values[self.number() % len(values)]

    def binary(self) -> bytes:
        return self._take(len(self.left))

    def text(self) -> str:
        return self.binary().decode("utf-8", "ignore")

    def binary_file(self) -> io.BufferedReader[Any]:
        return io.BufferedReader(io.BytesIO(self.binary()))

    def text_file(self) -> io.StringIO:
        return io.StringIO(self.text())

    def stream(self) -> Any:
        """An `asyncio.StreamReader`."""
        import asyncio

        reader = asyncio.StreamReader(loop=_loop())
        reader.feed_data(self.binary())
        reader.feed_eof()
        return reader

    def path(self, name: str = "input") -> str:
        """A file that holds the bytes, in the scratch folder that the harness runs in."""
        with open(name, "wb") as file:
            file.write(self.binary())
        return os.path.abspath(name)

    def mapping(self) -> dict[str, Any]:
        """The bytes as a JSON object, or else an empty one."""
        try:
            value = json.loads(self.text())
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def lines(self) -> list[Input]:
        return [Input(line) for line in self.binary().splitlines()]

    def chunks(self, size: int) -> list[Input]:
        whole = self.binary()
        return [Input(whole[at : at + size]) for at in range(0, len(whole), size)]

    def _take(self, size: int) -> bytes:
        cut = max(0, len(self.left) - size)
        self.left, taken = self.left[:cut], self.left[cut:]
        return taken


def finish(result: object) -> None:
    """Does the work that a call has put off: awaits its result, iterates over it, or enters it."""
    if inspect.isawaitable(result) or isinstance(result, AsyncIterator):
        _loop().run_until_complete(_finish_later(result))
    elif isinstance(result, Iterator) and not isinstance(result, io.IOBase):
        for _ in itertools.islice(result, MOST_ITEMS):
            pass
    elif isinstance(result, contextlib._GeneratorContextManager):
        with result:
            pass


async def _finish_later(result: object) -> None:
    if inspect.isawaitable(result):
        result = await result
    if isinstance(result, AsyncIterator):
        count = 0
        async for _ in result:
            count += 1
            if count >= MOST_ITEMS:
                break


@functools.cache
def _loop() -> Any:
    # Importing asyncio, and making a loop, each cost more than many inputs.
    import asyncio

    return asyncio.new_event_loop()
