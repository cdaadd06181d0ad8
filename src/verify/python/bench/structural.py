"""Checks that need no specification. Run them with `pytest bench/structural.py`.

A failure here is an observation, which may be intended: a data register left without a reset,
for one. Faultline's report says which are bugs.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bench import stimulus
from bench.design import DESIGN, Handshake, Port
from bench.plugin import SimulationError, simulation_for
from bench.sample import Sample, show, table, time_of, unknown_in
from bench.simulation import Failure, Simulation
from bench.traces import Trace, busy_reset_trace, four_state_trace, random_trace

# Each is a way to power up and a number to add to the seed.
OTHER_POWER_UPS = [("ones", 0), ("random", 0), ("random", 1)]
# How many cycles back a side input may have been the reason for a change.
CAUSE_CYCLES = 4
# A valid that was dropped this often, and never held, is not being cancelled by chance.
NEVER_HELD_STALLS = 10

OUTPUTS = [port.name for port in DESIGN.ports.values() if port.direction == "output"]
PRODUCERS = {h.valid: h for h in DESIGN.handshakes if h.direction == "output"}


@pytest.fixture(scope="module")
def simulation(request: pytest.FixtureRequest) -> Simulation:
    """The built design, with the runs that the selected tests need made side by side."""
    built = simulation_for(request.config)
    if any(item.name.startswith("test_power_up") for item in request.session.items):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            pool.submit(random_trace, built, "zeros")
            for power_up, attempt in _other_power_ups(built):
                pool.submit(random_trace, built, power_up, attempt)
            pool.submit(four_state_trace, built)
    return built


def _other_power_ups(simulation: Simulation) -> list[tuple[str, int]]:
    """With four states every run is the same, and reading X as 0 and then as 1 shows each X."""
    return OTHER_POWER_UPS[:1] if simulation.simulator == "icarus" else OTHER_POWER_UPS


def _fail(trace: Trace, failure: Failure) -> None:
    broken = trace.assumption_broken_ps
    after_assumption = broken is not None and broken <= (failure.time_ps or 0)
    evidence = failure.evidence | {"after_broken_assumption": after_assumption}
    raise SimulationError(replace(failure, waveform=trace.outcome.waveform, evidence=evidence))


def _skip_unless_run(trace: Trace) -> None:
    if not trace.samples:
        pytest.skip("the simulation stopped before any stimulus")


def test_stimulus(simulation: Simulation) -> None:
    """The simulation runs to its end."""
    trace = random_trace(simulation, "zeros")
    if trace.outcome.failure:
        _fail(trace, trace.outcome.failure)


@pytest.mark.parametrize("place", DESIGN.assertions + DESIGN.assumptions)
def test_assertion(simulation: Simulation, place: str) -> None:
    """One of the design's own assertions holds outside reset."""
    trace = random_trace(simulation, "zeros")
    for failure in trace.outcome.assertion_failures:
        if failure.place == place:
            _fail(trace, failure)
    _skip_unless_run(trace)


@pytest.mark.parametrize("output", OUTPUTS)
def test_power_up(simulation: Simulation, output: str) -> None:
    """After reset, an output is the same whatever the registers held at power-up."""
    port = DESIGN.ports[output]
    baseline = random_trace(simulation, "zeros")
    others = [random_trace(simulation, *each) for each in _other_power_ups(simulation)]
    for trace in (baseline, *others):
        _skip_unless_run(trace)
    found = [(other, _first_difference(port, baseline, other)) for other in others]
    failures = [(other, failure) for other, failure in found if failure]
    if failures:
        other, failure = min(failures, key=lambda pair: pair[1].time_ps or 0)
        persists = any(each.evidence["persists"] for _, each in failures)
        _fail(other, replace(failure, evidence=failure.evidence | {"persists": persists}))
    four_states = four_state_trace(simulation)
    if four_states and (unknown := _first_unknown(port, four_states)):
        _fail(four_states, unknown)


def _first_unknown(port: Port, trace: Trace) -> Failure | None:
    """Two states hide an X that is written out, or that is read from beyond the end of an array."""
    samples = trace.samples.get((port.clock, 0), [])
    for cycle, sample in enumerate(samples):
        if port.name in unknown_in(sample) and (not port.qualifier or sample[port.qualifier]):
            return Failure(
                kind="check",
                message=f"{port.name} is X on Icarus, which has four states.",
                time_ps=time_of(sample),
                signal=port.name,
                expected="0 or 1 in every bit",
                actual="X",
                recent_cycles=table(samples[max(cycle - CAUSE_CYCLES, 0) : cycle + 1]),
                evidence={"while_idle": cycle < stimulus.IDLE_CYCLES, "only_four_states": True},
            )
    return None


def _first_difference(port: Port, baseline: Trace, other: Trace) -> Failure | None:
    key = (port.clock, 0)
    inputs = [each.name for each in DESIGN.free_inputs]
    ours, theirs = baseline.samples.get(key, []), other.samples.get(key, [])
    differing = []
    compared = 0
    for a, b in zip(ours, theirs, strict=False):
        # Stimulus answers to ready signals; once it differs, so may everything else.
        if any(a[name] != b[name] for name in inputs):
            break
        meaningful = port.qualifier is None or (a[port.qualifier] and b[port.qualifier])
        if meaningful and a[port.name] != b[port.name]:
            differing.append(compared)
        compared += 1
    if not differing:
        return None
    cycle = differing[0]
    expected, actual = (show(port.name, run[cycle][port.name]) for run in (ours, theirs))
    when = " after reset" if DESIGN.resets else ""
    message = f"{port.name} is {expected} or {actual}{when}, depending on power-up state."
    if port.name in unknown_in(theirs[cycle]):
        message, expected, actual = f"{port.name} is X{when}.", "0 or 1 in every bit", "X"
    return Failure(
        kind="check",
        message=message,
        time_ps=time_of(theirs[cycle]),
        signal=port.name,
        expected=expected,
        actual=actual,
        recent_cycles=table(theirs[max(cycle - CAUSE_CYCLES, 0) : cycle + 1]),
        evidence={
            "while_idle": cycle < stimulus.IDLE_CYCLES,
            "persists": differing[-1] >= compared // 2,
        },
    )


@pytest.mark.parametrize("output", [name for name in OUTPUTS if DESIGN.ports[name].reset_in_doubt])
def test_busy_reset(simulation: Simulation, output: str) -> None:
    """An output comes out of reset the same, whatever the inputs did during it."""
    trace = busy_reset_trace(simulation)
    _skip_unless_run(trace)
    quiet, *busy = (samples[0] for samples in trace.samples.values())
    valid = DESIGN.ports[output].qualifier
    for sample in busy:
        if sample[output] != quiet[output] and (not valid or sample[valid]):
            expected, actual = show(output, quiet[output]), show(output, sample[output])
            message = f"{output} is {actual}, not {expected}, after a reset with active inputs."
            _fail(trace, Failure("check", message, None, time_of(sample), output, expected, actual))


@pytest.mark.parametrize("valid", PRODUCERS)
def test_valid_held(simulation: Simulation, valid: str) -> None:
    """Valid stays high until ready accepts it."""
    _check_stalls(random_trace(simulation, "zeros"), PRODUCERS[valid], [valid])


@pytest.mark.parametrize("valid", [name for name, h in PRODUCERS.items() if h.data])
def test_data_held(simulation: Simulation, valid: str) -> None:
    """Data stays the same while valid waits for ready."""
    _check_stalls(random_trace(simulation, "zeros"), PRODUCERS[valid], PRODUCERS[valid].data)


def _check_stalls(trace: Trace, handshake: Handshake, held: list[str]) -> None:
    side = stimulus.side_inputs()
    stalls = [
        window
        for window in _stalls(trace, handshake)
        if handshake.valid in held or window[-1][handshake.valid]
    ]
    if not stalls:
        pytest.skip(f"{handshake.valid} never waited for {handshake.ready}")
    changes = [
        (window, name)
        for window in stalls
        for name in held
        if window[-1][name] != window[-2][name] and not _is_excused(window, name, side)
    ]
    if not changes:
        return
    window, name = min(changes, key=lambda change: len(_stirred(change[0], side)))
    quiet = [each for each in stalls if not _stirred(each[-2:], side)]
    never_held = len(quiet) >= NEVER_HELD_STALLS and not any(w[-1][handshake.valid] for w in quiet)
    before, after = show(name, window[-2][name]), show(name, window[-1][name])
    change = "fell" if name == handshake.valid else f"changed from {before} to {after}"
    waiting = "" if name == handshake.valid else f"{handshake.valid} was high and "
    failure = Failure(
        kind="check",
        message=f"{name} {change} while {waiting}{handshake.ready} was low.",
        time_ps=time_of(window[-1]),
        signal=name,
        expected=before,
        actual=after,
        recent_cycles=table(window[-CAUSE_CYCLES - 2 :]),
        evidence={"active_inputs": [] if never_held else _stirred(window, side)},
    )
    _fail(trace, failure)


def _stalls(trace: Trace, handshake: Handshake) -> Iterator[list[Sample]]:
    """For each stalled cycle: all from shortly before the stall began to the cycle after it."""
    for (clock, _), samples in trace.samples.items():
        if clock != DESIGN.ports[handshake.valid].clock:
            continue
        began = 0
        for cycle, sample in enumerate(samples[:-1]):
            if sample[handshake.valid] and not sample[handshake.ready]:
                yield samples[max(began - CAUSE_CYCLES, 0) : cycle + 2]
            else:
                began = cycle + 1


def _is_excused(window: list[Sample], output: str, side: list[Port]) -> bool:
    """A flush may cancel a transfer, and an output may follow an input that is wired to it."""
    cancelled = _stirred(
        window[-CAUSE_CYCLES - 2 :], [port for port in side if port.role == "cancel"]
    )
    wired = [port.name for port in side if port.name in DESIGN.ports[output].follows]
    return bool(cancelled) or any(window[-1][name] != window[-2][name] for name in wired)


def _stirred(window: list[Sample], inputs: list[Port]) -> list[str]:
    """The flags that left their idle level, and the wider inputs that changed."""
    return [
        port.name
        for port in inputs
        if any(
            sample[port.name] != (port.idle if port.bits == 1 else window[0][port.name])
            for sample in window
        )
    ]
