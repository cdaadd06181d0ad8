"""The simulations that the structural checks look at. Each runs once, on first use."""

import functools
import json
import os
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from bench import icarus, stimulus
from bench.design import DESIGN
from bench.sample import Sample
from bench.simulation import Outcome, Simulation
from bench.sources import BuildError

EPISODES = 3
# These runs are long, and a large design on a busy machine needs minutes for one.
TIMEOUT_FACTOR = 5
# Icarus is slow on a large design, and what reset leaves unknown shows early.
FOUR_STATE_PHASES = 2


@dataclass(frozen=True)
class Trace:
    """The ports at every clock edge of one simulation, by clock and episode."""

    outcome: Outcome
    samples: dict[tuple[str | None, int], list[Sample]]

    @property
    def assumption_broken_ps(self) -> int | None:
        """When the stimulus first broke an `assume` of the design."""
        failures = self.outcome.assertion_failures
        return next((f.time_ps for f in failures if f.place in DESIGN.assumptions), None)


@functools.cache
def random_trace(simulation: Simulation, power_up: str, attempt: int = 0) -> Trace:
    """The run from all zeros is the long one. The others repeat its first episode."""
    episodes = EPISODES if power_up == "zeros" else 1
    patient = replace(simulation, timeout=simulation.timeout * TIMEOUT_FACTOR)
    return _run(patient, "random_stimulus", power_up, attempt=attempt, episodes=episodes)


@functools.cache
def busy_reset_trace(simulation: Simulation) -> Trace:
    """One sample after each of some resets."""
    return _run(simulation, "busy_resets", "zeros")


@functools.cache
def four_state_trace(simulation: Simulation) -> Trace | None:
    """A short second opinion from Icarus, if it is installed and takes the design."""
    if simulation.simulator == "icarus":
        return None
    try:
        second = replace(simulation, simulator="icarus", program=icarus.build(simulation.results))
    except BuildError:
        return None
    return _run(second, "random_stimulus", "zeros", phases=FOUR_STATE_PHASES)


def _run(
    simulation: Simulation,
    test: str,
    power_up: str,
    attempt: int = 0,
    episodes: int = 1,
    phases: int = stimulus.PHASES,
) -> Trace:
    variables = {
        "PYTHONPATH": os.pathsep.join([str(_without_pytest(simulation.results)), *sys.path]),
        stimulus.EPISODES_VARIABLE: str(episodes),
        stimulus.PHASES_VARIABLE: str(phases),
        stimulus.SEED_VARIABLE: str(simulation.seed),
    }
    seeded = replace(simulation, seed=simulation.seed + attempt)
    outcome = seeded.run(stimulus.__name__, test, power_up, **variables)
    samples: dict[tuple[str | None, int], list[Sample]] = {}
    path = outcome.folder / stimulus.TRACE_FILE
    lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
    for clock, episode, time_ps, values, unknown in map(json.loads, lines):
        samples.setdefault((clock, episode), []).append(Sample(values, time_ps, None, unknown))
    return Trace(outcome, samples)


def _without_pytest(results: Path) -> Path:
    """A folder that hides pytest. cocotb loads it if it can, which doubles the time to start."""
    folder = Path(tempfile.mkdtemp(prefix="path-", dir=results))
    (folder / "pytest.py").write_text("raise ModuleNotFoundError\n", encoding="utf-8")
    return folder
