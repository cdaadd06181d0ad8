"""The simulators that the tests can run on."""

import shutil
from pathlib import Path
from typing import Protocol

from bench import icarus, verilator
from bench.design import DESIGN


class Simulator(Protocol):
    """What the module of each simulator provides."""

    PROGRAM: str
    TRUSTS_WRITES: bool

    def build(self, cache: Path) -> Path:
        """Compile the design, unless `cache` has it."""

    def run_command(
        self, program: Path, seed: int, power_up: str, waveform: Path | None
    ) -> list[str]:
        """The command for one simulation."""

    def assertion_failures(self, log: str) -> list[tuple[int, str, str]]:
        """The time in picoseconds, the "file:line" and the message of each failed assertion."""


SIMULATORS: dict[str, Simulator] = {"verilator": verilator, "icarus": icarus}


def default_simulator() -> str:
    """The one that the testbench was made for, or else whichever is installed."""
    names = [DESIGN.sources.simulator, *SIMULATORS]
    return next((name for name in names if shutil.which(SIMULATORS[name].PROGRAM)), names[0])
