"""The port map and build recipe, read from design.json."""

import codecs
import json
import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Faultline builds with its own copy of this package, so that no Python of a workspace runs then.
BENCH_DIR = Path(os.environ.get("BENCH_FOLDER") or Path(__file__).parent).resolve()
TESTS_DIR = BENCH_DIR.parent


@dataclass(frozen=True)
class Port:
    """One port. Everything else in the bench refers to it by its Python `name`."""

    name: str
    hdl_name: str
    direction: str
    width: int
    dimensions: list[int]
    legal_values: list[int]
    clock: str | None
    # How random stimulus treats an input that belongs to no handshake.
    role: str
    idle: int
    # For an output: the inputs that reach it with no register between.
    follows: list[str]
    # For an output: the valid signal without which its value means nothing.
    qualifier: str | None
    # For an output: a later assignment may override the reset of a register behind it.
    reset_in_doubt: bool

    @property
    def bits(self) -> int:
        """The width of all the elements together."""
        return self.width * math.prod(self.dimensions)


@dataclass(frozen=True)
class Clock:
    """A free-running clock."""

    port: str
    period_ps: int
    rising: bool


@dataclass(frozen=True)
class Handshake:
    """A valid/ready channel. `direction` is that of `valid`."""

    valid: str
    ready: str
    data: list[str]
    direction: str


@dataclass(frozen=True)
class Sources:
    """What the simulator compiles. Paths are relative to `Design.root`."""

    top: str
    files: list[str]
    includes: list[str]
    include_dirs: list[str]
    data_files: dict[str, str]
    simulator: str
    # For Verilator, and for Icarus.
    arguments: list[str]
    icarus_arguments: list[str]


@dataclass(frozen=True)
class Design:
    """The design under test."""

    root: Path
    sources: Sources
    parameters: dict[str, Any]
    ports: dict[str, Port]
    clocks: list[Clock]
    # Each reset port, and the level that resets.
    resets: dict[str, int]
    handshakes: list[Handshake]
    # Each input that must stay low while an output is high, and that output.
    interlocks: dict[str, str]
    tie_offs: dict[str, int]
    # Both as "file:line".
    assertions: list[str]
    assumptions: list[str]

    @property
    def free_inputs(self) -> list[Port]:
        """The inputs that are not clocks, resets or tied off."""
        taken = {*self.resets, *self.tie_offs, *(clock.port for clock in self.clocks)}
        return [p for p in self.ports.values() if p.direction == "input" and p.name not in taken]


def _load() -> Design:
    data = json.loads((BENCH_DIR / "design.json").read_text(encoding="utf-8"))
    return Design(
        root=(TESTS_DIR / data["root"]).resolve(),
        sources=Sources(**data["sources"]),
        parameters=data["parameters"],
        ports={port["name"]: Port(**port) for port in data["ports"]},
        clocks=[Clock(**clock) for clock in data["clocks"]],
        resets=data["resets"],
        handshakes=[Handshake(**handshake) for handshake in data["handshakes"]],
        interlocks=data["interlocks"],
        tie_offs=data["tie_offs"],
        assertions=data["assertions"],
        assumptions=data["assumptions"],
    )


DESIGN = _load()


def read_source(name: str) -> bytes:
    """A file of the design with no byte order mark, UTF-16 or carriage returns left in it."""
    data = (DESIGN.root / name).read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16").encode()
    elif b"\0" in data[:2]:
        data = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le").encode()
    return re.sub(rb"\r\n?", b"\n", data.removeprefix(codecs.BOM_UTF8))


def folder_below(top: Path, paths: Iterable[str]) -> Path:
    """Make a folder so deep under `top` that none of these relative paths climbs out of `top`."""
    depth = max((Path(path).parts.count("..") for path in paths), default=0)
    folder = top.joinpath(*["below"] * depth)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
