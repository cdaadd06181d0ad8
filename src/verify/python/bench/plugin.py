"""The pytest plugin: each cocotb test becomes a pytest item with a simulation of its own."""

import json
import os
import tempfile
import traceback
from collections.abc import Generator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pytest
from cocotb._decorators import Parameterized, Test

from bench.checkpoints import load_checkpoints
from bench.design import TESTS_DIR
from bench.simulation import MESSAGE_LENGTH, Failure, Simulation
from bench.simulators import SIMULATORS, default_simulator
from bench.sources import BuildError

_SIMULATION = pytest.StashKey[Simulation]()
_BUILD_ERROR = pytest.StashKey[BuildError]()
_HITS = pytest.StashKey[dict[str, int]]()

_results: dict[str, dict[str, Any]] = {}
_errors: list[str] = []
_checkpoints: list[str] = []
_build_errors: set[str] = set()


class SimulationError(AssertionError):
    """Carries a Failure from a test to the report."""

    def __init__(self, failure: Failure) -> None:
        place = f"{failure.place}: " if failure.place else ""
        waveform = f"Waveform: {failure.waveform}" if failure.waveform else None
        lines = [place + failure.message, failure.recent_cycles, waveform]
        super().__init__("\n".join(line for line in lines if line))
        self.failure = failure


def simulation_for(config: pytest.Config) -> Simulation:
    """The session's simulation, built on first use."""
    if _BUILD_ERROR in config.stash:
        raise config.stash[_BUILD_ERROR]
    if _SIMULATION not in config.stash:
        simulator = config.option.simulator or default_simulator()
        try:
            program = SIMULATORS[simulator].build(config.option.build_dir.resolve())
        except BuildError as error:
            if not _is_worker(config):
                pytest.exit(str(error), pytest.ExitCode.INTERNAL_ERROR)
            # pytest-xdist would take an exit for a crash, and lose the message.
            config.stash[_BUILD_ERROR] = error
            raise
        config.stash[_SIMULATION] = Simulation(
            program=program,
            results=_results_folder(config),
            seed=config.option.seed,
            timeout=config.option.sim_timeout,
            waves=config.option.waves,
            simulator=simulator,
        )
    return config.stash[_SIMULATION]


def _is_worker(config: pytest.Config) -> bool:
    """Under pytest-xdist, workers run the tests and send their reports to the first process."""
    return hasattr(config, "workerinput")


def _results_folder(config: pytest.Config) -> Path:
    if config.option.results_dir:
        config.option.results_dir.mkdir(parents=True, exist_ok=True)
        return Path(config.option.results_dir).resolve()
    if config.option.waves:
        return Path(tempfile.mkdtemp(prefix="waves-", dir=config.option.build_dir)).resolve()
    folder = tempfile.TemporaryDirectory(prefix="bench-")
    config.add_cleanup(folder.cleanup)
    return Path(folder.name)


class CocotbItem(pytest.Item):
    """One cocotb test."""

    def __init__(self, *, test: Test, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.test = test

    def runtest(self) -> None:
        """Simulate the test; tracing is slow, so only a failure is run again for its waveform."""
        if self.test.skip:
            pytest.skip("marked skip")
        simulation = simulation_for(self.config)
        module = self.getparent(pytest.Module)
        name = module.obj.__name__ if module else self.test.module
        outcome = replace(simulation, waves=False).run(name, self.test.name)
        self.stash[_HITS] = outcome.checkpoints
        self.add_report_section("call", "simulation", outcome.log[-MESSAGE_LENGTH * 4 :])
        failure = next(iter(outcome.assertion_failures), outcome.failure)
        if failure and simulation.waves and failure.kind != "timeout":
            failure = replace(failure, waveform=simulation.run(name, self.test.name).waveform)
        if failure:
            raise SimulationError(failure)
        if self.test.expect_fail or self.test.expect_error:
            pytest.xfail("failed as expected")

    def reportinfo(self) -> tuple[Path, int, str]:
        """Where pytest says that the test is."""
        return self.path, self.test.func.__code__.co_firstlineno - 1, self.name


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the bench's options."""
    add = parser.getgroup("bench").addoption
    add("--seed", type=int, default=1, help="seed for stimulus and power-up state")
    add("--simulator", choices=list(SIMULATORS), help="by default, the one in bench/design.json")
    add("--waves", action="store_true", help="keep a VCD waveform of each failure")
    add("--sim-timeout", type=float, default=60, help="seconds that one simulation may take")
    add("--build-dir", type=Path, default=TESTS_DIR / ".build", help="where builds are kept")
    add("--results-dir", type=Path, help="keep logs, coverage and report.json in this folder")


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> list[CocotbItem] | None:
    """Collect what `cocotb.test` made."""
    if isinstance(obj, Parameterized):
        tests = list(obj.generate_tests())
    elif isinstance(obj, Test):
        tests = [obj]
    else:
        return None
    module = getattr(collector, "obj", None)
    own = [test for test in tests if test.module == getattr(module, "__name__", None)]
    return [CocotbItem.from_parent(collector, name=test.name, test=test) for test in own]


@pytest.hookimpl(tryfirst=True)
def pytest_collection() -> None:
    """Report a broken coverage model once, instead of in every test."""
    try:
        _checkpoints.extend(load_checkpoints())
    except Exception as error:
        _errors.append(f"coverage_model.py does not load:\n{_brief_traceback(error)}")
        raise pytest.UsageError(_errors[-1]) from error


def pytest_collectreport(report: pytest.CollectReport) -> None:
    """Note each file that could not be imported, or that skipped itself."""
    if report.failed:
        _errors.append(f"{report.nodeid} does not load:\n{report.longreprtext[-MESSAGE_LENGTH:]}")
    elif report.skipped:
        _results[report.nodeid] = {"id": report.nodeid, "status": "skipped"}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Attach each test's result to its report, which may travel to another process."""
    report = yield
    if report.passed and report.when != "call":
        return report
    result: dict[str, Any] = {
        "id": _test_id(item),
        "status": report.outcome,
        "simulated": isinstance(item, CocotbItem),
        "checkpoints": item.stash.get(_HITS, {}),
    }
    error = call.excinfo.value if call.excinfo else None
    if isinstance(error, BuildError):
        report.longrepr = result["build_error"] = str(error)
    elif report.failed and isinstance(error, SimulationError):
        report.longrepr = str(error)
        result["failure"] = asdict(error.failure)
    elif report.failed:
        kind = "check" if isinstance(error, AssertionError) else "crash"
        message = _brief_traceback(error) if error else report.longreprtext
        result["failure"] = asdict(Failure(kind, message))
    vars(report)["bench_result"] = json.dumps(result)
    return report


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """Note each test's result."""
    result = json.loads(vars(report).get("bench_result", "{}"))
    if "build_error" in result:
        _build_errors.add(result["build_error"])
    elif result:
        _results[result["id"]] = result
    elif report.failed:
        # Only a worker that died leaves a report with no result.
        _errors.append(report.longreprtext[-MESSAGE_LENGTH:])


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Write report.json, and end as one process would on a design that does not build."""
    if _is_worker(session.config):
        return
    if _build_errors:
        session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
        _errors.append(min(_build_errors))
    folder = session.config.option.results_dir
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        report = {
            "version": 1,
            "tests": list(_results.values()),
            "errors": _errors,
            "checkpoints": _checkpoints,
        }
        (folder / "report.json").write_text(json.dumps(report), encoding="utf-8")


def _test_id(item: pytest.Item) -> str:
    """pytest's own id leaves out the path of a file that lies outside the tests' folder."""
    file = Path(os.path.relpath(item.path, TESTS_DIR)).as_posix()
    return f"{file}::{item.nodeid.partition('::')[2]}"


def _brief_traceback(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == TESTS_DIR]
    lines = traceback.format_list(own[-3:]) + traceback.format_exception_only(error)
    return "".join(lines).replace(f"{TESTS_DIR}/", "").rstrip()[:MESSAGE_LENGTH]
