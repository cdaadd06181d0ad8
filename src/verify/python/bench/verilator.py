"""Builds the design with Verilator and says how to run it."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import cocotb
from cocotb_tools import config

from bench.design import DESIGN, folder_below, read_source

BUILDS_KEPT = 3

# How registers start: all zeros, all ones, or random by the seed.
POWER_UP_MODES = {"zeros": 0, "ones": 1, "random": 2}

_ASSERTION = re.compile(r"^\[(\d+)\] %(?:Error|Fatal): (.+?):(\d+): (.*)$", re.MULTILINE)


class BuildError(Exception):
    """The design did not compile."""


def build(cache: Path) -> Path:
    """Return the simulation program, compiling it unless `cache` has one for these sources."""
    verilator = shutil.which("verilator")
    if verilator is None:
        raise BuildError("verilator is not on PATH. Install Verilator 5.036 or later.")
    try:
        files = {name: read_source(name) for name in DESIGN.sources.files + DESIGN.sources.includes}
    except OSError as error:
        raise BuildError(f"Cannot read {error.filename}: {error.strerror}.") from error
    files["ports.vlt"] = _port_visibility().encode()
    command = [verilator, *_arguments()]
    recipe = (command, files, cocotb.__version__, Path(verilator).stat().st_mtime)
    program = cache / f"sim-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"
    if not program.exists():
        _compile(command, files, program)
    return program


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


def _arguments() -> list[str]:
    libraries = config.libs_dir
    return [
        *("--cc", "--exe", "--build", "--vpi", "--prefix", "Vtop", "-o", "Vtop"),
        *("--Mdir", "verilator.out", "--no-MMD", "-Wno-lint", "-Wno-style"),
        *("--trace", "--coverage-line", "--coverage-toggle"),
        *("--x-initial", "unique", "--x-assign", "0"),
        # Python sets the pace of a simulation, so optimising the C++ only costs build time.
        *("-MAKEFLAGS", "OPT_FAST=-O0", "-MAKEFLAGS", "OPT_GLOBAL=-O0"),
        *("-LDFLAGS", f"-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator"),
        str(config.share_dir / "lib" / "verilator" / "verilator.cpp"),
        "ports.vlt",
        *DESIGN.sources.arguments,
    ]


def _compile(command: list[str], files: dict[str, bytes], program: Path) -> None:
    # Make cannot work in a path with spaces, so the build uses copies in a temporary folder.
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        copies = folder_below(Path(folder), [*files, *DESIGN.sources.include_dirs])
        for name in DESIGN.sources.include_dirs:
            (copies / name).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            (copies / name).write_bytes(data)
        jobs = ["--build-jobs", str(min(os.cpu_count() or 1, 8))]
        done = subprocess.run(
            command + jobs, cwd=copies, capture_output=True, errors="replace", check=False
        )
        if done.returncode != 0:
            raise BuildError(f"Verilator could not build the design:\n{done.stderr[-4000:]}")
        program.parent.mkdir(parents=True, exist_ok=True)
        partial = program.with_name(f"partial-{Path(folder).name}")
        shutil.move(copies / "verilator.out" / "Vtop", partial)
        partial.replace(program)
    builds = sorted(program.parent.glob("sim-*"), key=lambda path: path.stat().st_mtime)
    for old in builds[:-BUILDS_KEPT]:
        old.unlink(missing_ok=True)
