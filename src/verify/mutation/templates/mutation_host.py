"""Runs inside the simulator. Loads the tests once, then forks for each run before time 0.

A fork starts from the same memory every time, the simulator's and Python's alike, so nothing
carries over. This module never learns which mutant a fork has: see selector.cpp.
"""

import gc
import json
import logging
import os
import signal
import time
import traceback
import zlib
from typing import Any

import cocotb
from cocotb import simulator
from cocotb._decorators import Test
from cocotb._scheduler import Scheduler
from cocotb.handle import LogicArrayObject, LogicObject
from cocotb.regression import RegressionManager
from cocotb.simtime import get_sim_time
from mutation_checks import judge

MESSAGE_LENGTH = 1500
LOADING_SECONDS = 300
# A busy machine may give a test a small share of a core.
WALL_PER_CPU_SECOND = 20


def _reply(**message: Any) -> None:
    os.write(int(os.environ["FAULTLINE_REPLIES"]), f"{json.dumps(message)}\n".encode())


class OutputTrace:
    """A checksum of the values that one output settles to, and when."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._checksum = 0
        self._settled = self._latest = ""
        self._time = (0, 0)
        self._changed()

    def checksum(self) -> int:
        """Of everything so far."""
        if self._latest != self._settled:
            self._settled = self._latest
            self._checksum = zlib.crc32(f"{self._time} {self._latest}".encode(), self._checksum)
        return self._checksum

    def _changed(self) -> None:
        now = simulator.get_sim_time()
        if now != self._time:
            self.checksum()
        self._time, self._latest = now, self._handle.get_signal_val_binstr()
        simulator.register_value_change_callback(
            self._handle, self._changed, simulator.VALUE_CHANGE
        )


class Session(RegressionManager):
    """Runs some tests in order, reports each, and ends the process as soon as the rest is moot."""

    def __init__(self, request: dict[str, Any]) -> None:
        super().__init__()
        self._request = request
        self._deadline: Any = None
        self._began = (0.0, 0.0)
        names = request["outputs"] or _signals_of_top()
        handles = {name: cocotb.top._handle.get_handle_by_name(name) for name in names}
        self._traces = {name: OutputTrace(handle) for name, handle in handles.items() if handle}

    def _log_test_start(self) -> None:
        steps, seconds = self._request["limits"][self._test.fullname]
        self._began = (get_sim_time("step"), time.process_time())
        # Nothing handles these signals, so they end even a loop inside the design.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds * WALL_PER_CPU_SECOND)
        self._deadline = steps and simulator.register_timed_callback(steps, self._hang)

    def _hang(self) -> None:
        self._deadline = None
        self._report("hang", "It ran far longer than on the unchanged design.")

    def _record_test_passed(self, *_arguments: Any, **_named: Any) -> None:
        self._report("passed", "")

    def _record_test_init_failed(self) -> None:
        self._report("accident", traceback.format_exc(limit=0))

    def _record_test_failed(
        self, wall_time_s: float, sim_time_ns: float, result: BaseException | None, msg: str | None
    ) -> None:
        self._report(judge(result), _describe(result) if result else msg or "")

    def _report(self, status: str, message: str) -> None:
        if self._deadline:
            self._deadline.deregister()
            self._deadline = None
        _reply(
            test=self._test.fullname,
            status=status,
            message=message[:MESSAGE_LENGTH],
            steps=int(get_sim_time("step") - self._began[0]),
            seconds=time.process_time() - self._began[1],
            outputs={name: trace.checksum() for name, trace in self._traces.items()},
        )
        is_over = status in ("check", "hang") or not self._test_queue
        if is_over and not self._request["to_the_end"]:
            os._exit(0)

    def _log_test_summary(self) -> None:
        """Each result has been reported already."""


def _signals_of_top() -> list[str]:
    """What stands in for outputs where the top module is a testbench with no ports."""
    top: Any = cocotb.top
    signals = (each for each in top if isinstance(each, (LogicObject, LogicArrayObject)))
    return [each._name for each in signals if not each.is_const]


def _describe(error: BaseException) -> str:
    """The error, after the last place in the user's own files that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if "site-packages" not in f.filename and os.path.isfile(f.filename)]
    own = [frame for frame in own if frame.filename != __file__]
    place = f"{os.path.basename(own[-1].filename)}:{own[-1].lineno}: " if own else ""
    return place + "".join(traceback.format_exception_only(error)).strip()


def _discover(modules: list[str]) -> dict[str, Test]:
    RegressionManager.setup_pytest_assertion_rewriting()
    tests: dict[str, Test] = {}
    errors = []
    for module in modules:
        finder = RegressionManager()
        try:
            finder.discover_tests(module)
        except BaseException as error:
            errors.append({"module": module, "message": _describe(error)[:MESSAGE_LENGTH]})
        tests |= {test.fullname: test for test in finder._test_queue if not test.skip}
    _reply(tests=sorted(tests, key=lambda name: tests[name].stage), errors=errors)
    return tests


def serve(_argv: list[str]) -> None:
    """cocotb's last entry point. It returns only in a fork, whose simulation then begins."""
    signal.alarm(LOADING_SECONDS)
    tests = _discover(os.environ["COCOTB_TEST_MODULES"].split(","))
    signal.alarm(0)
    logging.disable(logging.INFO)
    gc.freeze()  # Or a collection in each fork would copy every page.
    with open(int(os.environ["FAULTLINE_REQUESTS"]), encoding="utf-8") as requests:
        for line in requests:
            child = os.fork()
            if child == 0:
                _begin(json.loads(line), tests)
                return
            _reply(ended=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _begin(request: dict[str, Any], tests: dict[str, Test]) -> None:
    os.chdir(request["folder"])
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    session = cocotb._regression_manager = Session(request)
    for name in request["limits"]:
        session.register_test(tests[name])
    cocotb._scheduler_inst = Scheduler()
    session.start_regression()
