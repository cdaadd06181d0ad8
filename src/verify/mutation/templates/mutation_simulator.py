"""One simulator process that forks on request. mutation_host.py is its other end."""

import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

import find_libpython

NO_MUTANT = -1
LOG_SHOWN = 2000
# This much of the data beside the tests is copied, so that a test can write to a file that exists.
COPIED_BYTES = 1024 * 1024
COPIED_FILES = 32
SOURCE_SUFFIXES = (".py", ".v", ".sv", ".vh", ".svh")
# What an earlier simulation left, and the next would write through a link.
RESULT_SUFFIXES = (".log", ".vcd", ".fst", ".pyc")
RESULT_NAMES = ("results.xml", "coverage.dat")
ENTRY_POINTS = (
    "cocotb.logging:_configure,cocotb._init:init_package_from_simulation,mutation_host:serve"
)

# For each test of a run, in order: its simulated steps (None for any number) and CPU seconds.
Limits = dict[str, tuple[int | None, float]]


@dataclass(frozen=True)
class Result:
    """One test in one run. `status` is passed, check, hang or accident."""

    test: str
    status: str
    message: str
    steps: int = 0
    seconds: float = 0
    outputs: dict[str, int] = field(default_factory=dict)


class Simulator:
    """A simulator that has loaded the tests and waits at time 0."""

    def __init__(self, job: dict[str, Any], scratch: Path) -> None:
        self._job = job
        self._scratch = Path(tempfile.mkdtemp(dir=scratch))
        self._copied = _smallest_data(Path(job["root"], job["folder"]))
        numbers, self._numbers = os.pipe()
        requests, self._requests = os.pipe()
        own_replies, replies = os.pipe()
        os.set_blocking(numbers, False)
        self._replies = os.fdopen(own_replies, encoding="utf-8")
        pipes = {"NUMBERS": numbers, "REQUESTS": requests, "REPLIES": replies}
        log = self._scratch / "log.txt"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [job["program"], *job["arguments"]],
                cwd=self._furnish(self._scratch / "loading"),
                env=_environment(job) | {f"FAULTLINE_{name}": str(n) for name, n in pipes.items()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=list(pipes.values()),
            )
        for end in pipes.values():
            os.close(end)
        greeting = self._replies.readline()
        if not greeting:
            sys.exit(
                f"The simulator did not start:\n{log.read_text(errors='replace')[-LOG_SHOWN:]}"
            )
        self.tests: list[str] = json.loads(greeting)["tests"]
        self.errors: list[dict[str, str]] = json.loads(greeting)["errors"]

    def run(self, limits: Limits, mutant: int = NO_MUTANT, keep: str | None = None) -> list[Result]:
        """Run tests until one fails a check or hangs. With `keep`, run all and save coverage."""
        top = Path(tempfile.mkdtemp(dir=self._scratch))
        folder = self._furnish(top)
        outputs = self._job["outputs"]
        request = {"folder": str(folder), "limits": limits, "outputs": outputs, "to_the_end": keep}
        os.write(self._numbers, struct.pack("i", mutant))
        with open(self._requests, "w", encoding="utf-8", closefd=False) as requests:
            print(json.dumps(request), file=requests)
        results = []
        while "ended" not in (reply := json.loads(self._replies.readline())):
            results.append(Result(**reply))
        unfinished = list(limits)[len(results) :]
        if unfinished and reply["ended"] in (-signal.SIGPROF, -signal.SIGALRM):
            seconds = limits[unfinished[0]][1]
            results.append(
                Result(unfinished[0], "hang", f"It was still running after {seconds} s.")
            )
        elif unfinished and (reply["ended"] != 0 or not results):
            results.append(Result(unfinished[0], "accident", "The simulator ended with no result."))
        if keep and (folder / "coverage.dat").exists():
            shutil.move(folder / "coverage.dat", tempfile.mkdtemp(dir=keep))
        shutil.rmtree(top, ignore_errors=True)
        return results

    def close(self) -> None:
        """End the simulator."""
        self._process.kill()
        self._process.wait()

    def _furnish(self, top: Path) -> Path:
        """Make a folder to run in. New files stay in it, and the user's are at the usual paths."""
        real, folder = Path(self._job["root"]), top
        for step in (*Path(self._job["folder"]).parts, ""):
            folder.mkdir(exist_ok=True)
            for entry in real.iterdir() if real.is_dir() else ():
                is_result = entry.suffix in RESULT_SUFFIXES or entry.name in RESULT_NAMES
                if entry in self._copied:
                    shutil.copy(entry, folder)
                elif entry.name != step and not is_result:
                    (folder / entry.name).symlink_to(entry)
            real, folder = real / step, folder / step
        for name, content in self._job["data_files"].items():
            file = (folder / name).resolve()
            if file.is_relative_to(top.resolve()) and not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(content, encoding="utf-8")
        return folder


def _smallest_data(folder: Path) -> set[Path]:
    sizes = {
        file: file.stat().st_size
        for file in (folder.iterdir() if folder.is_dir() else ())
        if file.suffix not in SOURCE_SUFFIXES and file.name not in RESULT_NAMES
        if file.is_file() and os.access(file, os.R_OK)
    }
    files = sorted(sizes, key=sizes.__getitem__)[:COPIED_FILES]
    totals = accumulate(sizes[file] for file in files)
    return {file for file, total in zip(files, totals, strict=True) if total <= COPIED_BYTES}


def _environment(job: dict[str, Any]) -> dict[str, str]:
    return {
        **os.environ,
        "LIBPYTHON_LOC": os.environ.get("LIBPYTHON_LOC") or find_libpython.find_libpython() or "",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYGPI_USERS": ENTRY_POINTS,
        # The tests' modules must not stand in for the host's, nor the user's cocotb for ours.
        "PYTHONPATH": os.pathsep.join(
            [str(Path(__file__).parent), *job["python_path"], *sys.path, *job["packages"]]
        ),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONHASHSEED": "0",
        "TOPLEVEL_LANG": "verilog",
        "COCOTB_TOPLEVEL": job["top"],
        "COCOTB_TEST_MODULES": ",".join(job["modules"]),
        "COCOTB_RANDOM_SEED": str(job["seed"]),
        "COCOTB_RESULTS_FILE": "results.xml",
        "COCOTB_TRUST_INERTIAL_WRITES": "1",
        # Rewritten asserts explain a failure, but slow the import of every module that has them.
        "COCOTB_REWRITE_ASSERTION_FILES": " ".join(
            f"{module.rpartition('.')[2]}.py" for module in job["modules"]
        ),
    }
