"""Turns a four-state value into a number, so that the same tests run on either simulator.

An X reads as what Verilator would have powered that bit up with: 0, 1, or random but steady.
A Z reads as 0, as it does there.
"""

import functools
import os
import random

POWER_UP_VARIABLE = "BENCH_POWER_UP"

_KNOWN = str.maketrans("XxZz", "0000")
_UNKNOWN = str.maketrans("Xx1Zz", "11000")


def resolve(port: str, bits: str) -> tuple[int, bool]:
    """The number that some bits read as, and whether any of them is X."""
    unknown = int(bits.translate(_UNKNOWN), 2)
    return int(bits.translate(_KNOWN), 2) | unknown & _filler(port, len(bits)), unknown != 0


@functools.cache
def _filler(port: str, width: int) -> int:
    power_up = os.environ.get(POWER_UP_VARIABLE, "random")
    if power_up == "random":
        return random.Random(f"{os.environ.get('COCOTB_RANDOM_SEED')}/{port}").getrandbits(width)
    return -1 if power_up == "ones" else 0
