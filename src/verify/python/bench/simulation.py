"""Runs one cocotb test in a simulator process of its own, and judges what happened."""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import find_libpython

from bench.design import BENCH_DIR, DESIGN, TESTS_DIR, folder_below, read_source
from bench.driver import RECORD_FILE
from bench.simulators import SIMULATORS
from bench.unknown_bits import POWER_UP_VARIABLE

COVERAGE_FILE = "coverage.dat"
LOG_BYTES_READ = 4_000_000
MESSAGE_LENGTH = 2000

_FRAME = re.compile(r'File "(.+?)", line (\d+)')


@dataclass(frozen=True)
class Failure:
    """Why a test failed. `place` is "file:line"."""

    kind: str
    message: str
    place: str | None = None
    time_ps: int | None = None
    signal: str | None = None
    expected: str | None = None
    actual: str | None = None
    recent_cycles: str | None = None
    waveform: str | None = None
    # What the check saw besides, from which the verdict is drawn.
    evidence: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """One finished simulation."""

    folder: Path
    log: str
    waveform: str | None
    # The test's own failure; those of the design's assertions are apart, earliest first.
    failure: Failure | None
    assertion_failures: list[Failure]
    checkpoints: dict[str, int]


@dataclass(frozen=True)
class Simulation:
    """A built design, and the settings that every test of a session shares."""

    program: Path
    results: Path
    seed: int
    timeout: float
    waves: bool
    simulator: str = "verilator"

    def run(self, module: str, test: str, power_up: str = "random", **env: str) -> Outcome:
        """Run one test from power-up, in a new folder, so that no result can be stale."""
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.results))
        cwd = _place_data_files(folder)
        waveform = folder / "waves.vcd" if self.waves else None
        simulator = SIMULATORS[self.simulator]
        # Icarus refuses a file name that is not ASCII, as the path to the workspace may be.
        nearby = Path(os.path.relpath(waveform, cwd)) if waveform else None
        env = {**self._environment(module, test, folder), POWER_UP_VARIABLE: power_up, **env}
        timed_out = False
        with (folder / "log.txt").open("wb") as log_file:
            try:
                subprocess.run(
                    simulator.run_command(self.program, self.seed, power_up, nearby),
                    cwd=cwd,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=log_file,
                    stderr=subprocess.STDOUT,
                    timeout=self.timeout,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                timed_out = True
        with (folder / "log.txt").open("rb") as log_reader:
            log = log_reader.read(LOG_BYTES_READ).decode(errors="replace")
        record = _read_record(cwd / RECORD_FILE)
        fired = simulator.assertion_failures(log)
        if (cwd / COVERAGE_FILE).exists():
            (cwd / COVERAGE_FILE).replace(folder / COVERAGE_FILE)
        if timed_out:
            advice = "It may be waiting for something that never happens."
            failure: Failure | None = Failure(
                "timeout", f"The test was still running after {self.timeout:g} s. {advice}"
            )
        else:
            failure = _judge(_test_case(folder / "results.xml", test), log, record, fired)
        return Outcome(
            folder=cwd,
            log=log,
            waveform=str(waveform) if waveform and waveform.exists() else None,
            failure=failure,
            assertion_failures=_assertions_outside_reset(fired, record),
            checkpoints=record.get("checkpoints", {}),
        )

    def _environment(self, module: str, test: str, folder: Path) -> dict[str, str]:
        return {
            **os.environ,
            "LIBPYTHON_LOC": _libpython(),
            "PYGPI_PYTHON_BIN": sys.executable,
            "PYTHONPATH": os.pathsep.join(sys.path),
            "PYTHONHASHSEED": "0",
            "TOPLEVEL_LANG": "verilog",
            "COCOTB_TOPLEVEL": DESIGN.sources.top,
            "COCOTB_TEST_MODULES": module,
            "COCOTB_TEST_FILTER": f"^{re.escape(f'{module}.{test}')}$",
            "COCOTB_RANDOM_SEED": str(self.seed),
            "COCOTB_RESULTS_FILE": str(folder / "results.xml"),
            "COCOTB_TRUST_INERTIAL_WRITES": str(int(SIMULATORS[self.simulator].TRUSTS_WRITES)),
            "COCOTB_ANSI_OUTPUT": "0",
            # By default cocotb rewrites the asserts of every module imported, which is slow.
            "COCOTB_REWRITE_ASSERTION_FILES": " ".join(
                ["test_*.py", *(p.name for p in TESTS_DIR.glob("*.py") if p.stem.isidentifier())]
            ),
        }


@functools.cache
def _libpython() -> str:
    return os.environ.get("LIBPYTHON_LOC") or find_libpython.find_libpython() or ""


def _place_data_files(folder: Path) -> Path:
    """Put each $readmem file where the RTL looks for it. Return the folder to run in."""
    names = DESIGN.sources.data_files
    cwd = folder_below(folder, names)
    for name, source in names.items():
        (cwd / name).parent.mkdir(parents=True, exist_ok=True)
        (cwd / name).write_bytes(read_source(source))
    return cwd


def _read_record(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return record


def _test_case(results: Path, test: str) -> ElementTree.Element | None:
    """The result of a test that really ran. cocotb lists the module's other tests as skipped."""
    if not results.exists():
        return None
    cases = ElementTree.parse(results).iter("testcase")
    return next((c for c in cases if c.get("name") == test and c.find("skipped") is None), None)


def _judge(
    case: ElementTree.Element | None,
    log: str,
    record: dict[str, Any],
    fired: list[tuple[int, str, str]],
) -> Failure | None:
    """The simulator exits 0 whatever happens, so only a test case in the results is a pass."""
    if case is None:
        return Failure("crash", f"The simulation ended with no result:\n{log[-MESSAGE_LENGTH:]}")
    problem = next((child for child in case if child.tag in ("failure", "error")), None)
    if problem is None:
        return None
    # cocotb renames these attributes after 2.0.
    error = problem.get("error_type") or problem.get("type") or "Error"
    message = problem.get("error_msg") or problem.get("message") or ""
    kind = {"AssertionError": "check", "SimTimeoutError": "timeout"}.get(error, "crash")
    if error == "SimFailure":
        places = [place for _, place, _ in fired]
        cause = f"at {places[-1]}" if places else "as $finish and $fatal do"
        message = f"the design ended the simulation, {cause}."
    time_ns = case.get("sim_time_ns")
    failure = Failure(
        kind=kind,
        message=(message if kind == "check" and message else f"{error}: {message}")[
            :MESSAGE_LENGTH
        ],
        place=_last_frame_in_tests(log),
        time_ps=round(float(time_ns) * 1000) if time_ns else None,
        recent_cycles=record.get("recent_cycles"),
    )
    return replace(failure, **record.get("mismatch", {})) if kind == "check" else failure


def _last_frame_in_tests(log: str) -> str | None:
    for name, line in reversed(_FRAME.findall(log)):
        path = Path(name)
        if path.is_relative_to(DESIGN.root) and not path.is_relative_to(BENCH_DIR):
            return f"{path.relative_to(DESIGN.root).as_posix()}:{line}"
    return None


def _assertions_outside_reset(
    fired: list[tuple[int, str, str]], record: dict[str, Any]
) -> list[Failure]:
    windows = record.get("reset_windows", [])
    first: dict[str, Failure] = {}
    for time, place, message in fired:
        if place not in first and not any(start <= time <= end for start, end in windows):
            first[place] = Failure("rtl-assertion", message, place, time)
    return list(first.values())
