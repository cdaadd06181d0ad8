"""Builds the design with Verilator and says how to run it."""

import os
import re
import shutil
from pathlib import Path

from cocotb_tools import config

from bench.cxx import compile_program
from bench.design import DESIGN
from bench.sources import BuildError, build_once, identity_of, read_sources, run_tool

PROGRAM = "verilator"
TRUSTS_WRITES = True

# Names a folder in which every design can share Verilator's compiled runtime.
RUNTIME_CACHE_VARIABLE = "BENCH_RUNTIME_CACHE"

# How registers start: all zeros, all ones, or random by the seed.
POWER_UP_MODES = {"zeros": 0, "ones": 1, "random": 2}

COCOTB_MAIN = config.share_dir / "lib" / "verilator" / "verilator.cpp"

# The other options, which mutants are built with too, are in design.json.
_OPTIONS = ["--vpi", "--Mdir", "verilator.out", "--trace", "--coverage-line", "--coverage-toggle"]

_ASSERTION = re.compile(r"^\[(\d+)\] %(?:Error|Fatal): (.+?):(\d+): (.*)$", re.MULTILINE)


def build(cache: Path) -> Path:
    """Return the simulation program, compiling it unless `cache` has one for these sources."""
    verilator = shutil.which(PROGRAM)
    if verilator is None:
        raise BuildError("verilator is not on PATH. Install Verilator 5.036 or later.")
    command = [verilator, "ports.vlt", *_OPTIONS, *DESIGN.sources.arguments]

    def make(copies: Path) -> Path:
        run_tool(command, copies)
        return compile_simulator(copies / "verilator.out", COCOTB_MAIN, cache)

    recipe = (command, identity_of(verilator), identity_of(COCOTB_MAIN))
    files = read_sources() | {"ports.vlt": _port_visibility().encode()}
    return build_once(cache, "sim", recipe, files, make)


def compile_simulator(folder: Path, main: Path, cache: Path) -> Path:
    """Compile Verilator's output in `folder` with `main`, and link it with cocotb."""
    link_flags = [f"-Wl,-rpath,{config.libs_dir}", f"-L{config.libs_dir}", "-lcocotbvpi_verilator"]
    runtime_cache = Path(os.environ.get(RUNTIME_CACHE_VARIABLE) or cache)
    return compile_program(folder, main, link_flags, runtime_cache)


def run_command(program: Path, seed: int, power_up: str, waveform: Path | None) -> list[str]:
    """The command for one simulation."""
    return [
        str(program),
        f"+verilator+rand+reset+{POWER_UP_MODES[power_up]}",
        # Verilator takes 0 to mean "any seed", and refuses more than 31 bits.
        f"+verilator+seed+{seed % (2**31 - 1) + 1}",
        # Assertions may fire on power-up state before reset; the caller judges them by time.
        "+verilator+error+limit+1000000",
        *(["--trace", "--trace-file", str(waveform)] if waveform else []),
    ]


def assertion_failures(log: str) -> list[tuple[int, str, str]]:
    """The time in picoseconds, the "file:line" and the message of each failed assertion."""
    known = DESIGN.assertions + DESIGN.assumptions
    failures = []
    for time, name, line, message in _ASSERTION.findall(log):
        # Verilator prints a file's name without its folder.
        place = f"{name}:{line}"
        place = next((full for full in known if f"/{full}".endswith(f"/{place}")), place)
        failures.append((int(time), place, message))
    return failures


def _port_visibility() -> str:
    """Open the ports to the tests and nothing else, so that no test can set a register."""
    lines = ["`verilator_config"]
    for port in DESIGN.ports.values():
        access = "public_flat_rd" if port.direction == "output" else "public_flat_rw"
        lines.append(f'{access} -module "{DESIGN.sources.top}" -var "{port.hdl_name}"')
    return "\n".join(lines) + "\n"
