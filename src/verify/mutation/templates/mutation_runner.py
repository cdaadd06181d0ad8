"""Runs tests on a design and then on its mutants. The job comes as JSON on standard input."""

import json
import queue
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mutation_simulator import NO_MUTANT, Limits, Result, Simulator

# A test hangs when it takes this many times its simulated time on the unchanged design.
HANG_FACTOR = 5
SPARE_STEPS = 1_000_000
# The limit on CPU time catches only loops in which no time passes, so it is looser.
CPU_FACTOR = 20
SPARE_SECONDS = 3
MUTANTS_PER_CONTROL = 20
KILLING = ("check", "hang")


class Runner:
    """A job, and the simulators that work on it."""

    def __init__(self, job: dict[str, Any], scratch: Path) -> None:
        self.job = job
        self.scratch = scratch
        self.idle: queue.SimpleQueue[Simulator] = queue.SimpleQueue()
        self.pool = ThreadPoolExecutor(job["workers"])
        # What each test that may kill does on the unchanged design.
        self.original: dict[str, Result] = {}
        self.unreliable: dict[str, str] = {}
        self.kills: Counter[str] = Counter()

    @contextmanager
    def simulator(self) -> Iterator[Simulator]:
        """Borrow a simulator, starting one if all are busy."""
        try:
            simulator = self.idle.get_nowait()
        except queue.Empty:
            simulator = Simulator(self.job, self.scratch)
        yield simulator
        self.idle.put(simulator)

    def sessions(self, tests: list[str]) -> list[list[str]]:
        """The tests that share a simulation: each alone, or all in order as cocotb runs them."""
        return [[test] for test in tests] if self.job["isolated"] else [tests] if tests else []

    def run_unchanged(self, tests: list[str]) -> list[Result]:
        """A result for every test, with no mutant."""

        def run(session: list[str]) -> list[Result]:
            results: list[Result] = []
            with self.simulator() as simulator:
                while left := session[len(results) :]:
                    limits: Limits = dict.fromkeys(left, (None, self.job["timeout"]))
                    results += simulator.run(limits, keep=self.job["coverage"])
            return results

        return [result for each in self.pool.map(run, self.sessions(tests)) for result in each]

    def settle(self, results: list[Result]) -> None:
        """Keep the tests that pass. Where they share a simulation, they must without the others."""
        while True:
            passing = [r for r in results if r.status == "passed" and r.test not in self.unreliable]
            if self.job["isolated"] or len(passing) == len(results):
                self.original = {result.test: result for result in passing}
                return
            results = self.run_unchanged([result.test for result in passing])
            self.distrust(results, "It passes only after a test that was left out")

    def distrust(self, results: list[Result], reason: str) -> None:
        """Stop counting those of these tests that failed."""
        failed = (result for result in results if result.status != "passed")
        self.unreliable |= {result.test: f"{reason}: {result.message}" for result in failed}

    def run_limited(self, session: list[str], mutant: int) -> list[Result]:
        """Run tests, each for no longer than it may take before it counts as hanging."""
        limits: Limits = {
            test: (
                self.original[test].steps * HANG_FACTOR + SPARE_STEPS,
                round(self.original[test].seconds * CPU_FACTOR + SPARE_SECONDS),
            )
            for test in session
        }
        with self.simulator() as simulator:
            return simulator.run(limits, mutant)

    def control(self, test: str) -> None:
        """Run a test that has killed just as before, but with no mutant. It cannot tell."""
        session = next(each for each in self.sessions(list(self.original)) if test in each)
        self.distrust(self.run_limited(session, NO_MUTANT), "It also fails with no mutant")

    def try_mutant(self, mutant: dict[str, Any]) -> list[dict[str, Any]]:
        """What each test made of a mutant, up to the first that killed it."""

        def promise(session: list[str]) -> float:
            return (self.kills[session[0]] + 1) / (self.original[session[0]].seconds + 0.01)

        verdicts = []
        tests = [test for test in self.original if test not in mutant["survived"]]
        for session in sorted(self.sessions(tests), key=promise, reverse=True):
            results = self.run_limited(session, mutant["number"])
            for result in results:
                before = self.original[result.test].outputs
                changed = [name for name, trace in result.outputs.items() if trace != before[name]]
                verdicts.append({"test": result.test, "status": result.status, "changed": changed})
            if results[-1].status in KILLING:
                self.kills[results[-1].test] += 1
                if self.kills[results[-1].test] % MUTANTS_PER_CONTROL == 0:
                    self.control(results[-1].test)
                break
        print("tried", flush=True)
        return verdicts

    def try_mutants(self, unchanged: list[Result]) -> dict[int, list[dict[str, Any]]]:
        """Try every mutant, and again those whose killer turns out to fail by itself."""
        verdicts: dict[int, list[dict[str, Any]]] = {}
        pending = self.job["mutants"]
        while pending:
            self.settle(unchanged)
            numbers = [mutant["number"] for mutant in pending]
            verdicts |= zip(numbers, self.pool.map(self.try_mutant, pending), strict=True)
            killers = [test for test in self.original if self.kills[test]]
            list(self.pool.map(self.control, killers if self.job["isolated"] else killers[:1]))
            pending = [
                mutant
                for mutant in self.job["mutants"]
                if any(
                    verdict["test"] in self.unreliable and verdict["status"] in KILLING
                    for verdict in verdicts[mutant["number"]]
                )
            ]
        return verdicts

    def report(self) -> dict[str, Any]:
        """Do the whole job."""
        with self.simulator() as simulator:
            errors = simulator.errors
            tests = [test for test in simulator.tests if re.search(self.job["filter"], test)]
        unchanged = self.run_unchanged(tests)
        verdicts = self.try_mutants(unchanged)
        while not self.idle.empty():
            self.idle.get().close()
        return {
            "errors": errors,
            "unchanged": [asdict(result) for result in unchanged],
            "unreliable": self.unreliable,
            "verdicts": verdicts,
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        print(json.dumps(Runner(json.load(sys.stdin), Path(folder)).report()))
