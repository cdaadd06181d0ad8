"""Seeded random stimulus that obeys the input protocols. Runs inside the simulator."""

import itertools
import json
import os
import random
from pathlib import Path
from typing import Any, TextIO

import cocotb
from cocotb.triggers import Timer

from bench.design import DESIGN, Port
from bench.driver import UNCLOCKED_STEP_NS, Bench, start
from bench.sample import Sample, time_of, unknown_in, values_of

TRACE_FILE = "trace.jsonl"
EPISODES_VARIABLE = "BENCH_EPISODES"
PHASES_VARIABLE = "BENCH_PHASES"
SEED_VARIABLE = "BENCH_STIMULUS_SEED"

# An episode is a reset, some idle cycles and then phases of traffic.
IDLE_CYCLES = 8
PHASE_CYCLES = 50

# The chances that a producer offers and that a consumer accepts: these fill and drain a queue.
TRAFFIC = [(0.5, 0.5), (0.9, 0.1), (0.1, 0.9), (1.0, 1.0), (1.0, 0.0), (0.3, 0.3), (0.0, 1.0)]
PHASES = 3 * len(TRAFFIC)
CANCEL_CHANCE = 0.01
BUSY_RESETS = 16


def idle_inputs() -> dict[str, int]:
    """Every input at rest."""
    return {port.name: port.idle for port in DESIGN.free_inputs}


def side_inputs() -> list[Port]:
    """The inputs that belong to no handshake."""
    taken = {name for h in DESIGN.handshakes for name in (h.valid, h.ready, *h.data)}
    return [port for port in DESIGN.free_inputs if port.name not in taken]


class Domain:
    """Chooses the inputs of one clock, cycle by cycle."""

    def __init__(self, clock: str | None, seed: str) -> None:
        self._random = random.Random(seed)
        ports = {port.name for port in DESIGN.ports.values() if port.clock == clock}
        self._handshakes = [h for h in DESIGN.handshakes if h.valid in ports]
        self._side = [port for port in side_inputs() if port.name in ports]
        self._activity: dict[str, float] = {}

    def next_inputs(self, cycle: int, at_edge: Sample, now: Sample) -> dict[str, int]:
        """The inputs for this cycle of traffic, given the last edge and what followed it."""
        phase, step = divmod(cycle, PHASE_CYCLES)
        offer, accept = TRAFFIC[phase % len(TRAFFIC)]
        if step == 0:
            rates = (0.05, 0.5, 0.5, 0.95)
            self._activity = {port.name: self._random.choice(rates) for port in self._side}
        # Calm stretches show what the design does when only its handshakes move.
        calm = bool(DESIGN.handshakes) and (phase % 3 == 0 or step >= PHASE_CYCLES - 10)
        stalled = any(
            at_edge[h.valid] and not at_edge[h.ready]
            for h in self._handshakes
            if h.direction == "output"
        )
        inputs = self._handshake_inputs(at_edge, offer, accept)
        for port in self._side:
            if port.bits == 1:
                inputs[port.name] = self._flag(port, now, calm)
            elif not calm and not stalled and self._chance(self._activity[port.name]):
                inputs[port.name] = self._word(port)
        return inputs

    def any_inputs(self) -> dict[str, int]:
        """Every input of the design at random, with no regard for protocols."""
        return {port.name: self._word(port) for port in DESIGN.free_inputs}

    def _handshake_inputs(self, at_edge: Sample, offer: float, accept: float) -> dict[str, int]:
        inputs = {}
        for handshake in self._handshakes:
            if handshake.direction == "output":
                inputs[handshake.ready] = int(self._chance(accept))
            elif not at_edge[handshake.valid] or at_edge[handshake.ready]:
                inputs[handshake.valid] = int(self._chance(offer))
                inputs |= {name: self._word(DESIGN.ports[name]) for name in handshake.data}
        return {name: value for name, value in inputs.items() if name not in DESIGN.tie_offs}

    def _flag(self, port: Port, now: Sample, calm: bool) -> int:
        rate = CANCEL_CHANCE if port.role == "cancel" else self._activity[port.name]
        active = self._chance(rate)
        blocker = DESIGN.interlocks.get(port.name)
        if calm or (blocker and now[blocker]):
            return port.idle
        return port.idle ^ active

    def _word(self, port: Port) -> int:
        word = 0
        for _ in range(port.bits // port.width):
            word = word << port.width | self._element(port)
        return word

    def _element(self, port: Port) -> int:
        if port.legal_values:
            return self._random.choice(port.legal_values)
        ones = (1 << port.width) - 1
        if self._chance(0.75):
            return self._random.getrandbits(port.width)
        one_hot = 1 << self._random.randrange(port.width)
        small = self._random.getrandbits(4) & ones
        return self._random.choice([0, ones, ones >> 1, one_hot, small])

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


class Record:
    """Writes down the ports at each clock edge, and notices whether the design ever responds."""

    def __init__(self, trace: TextIO) -> None:
        self._trace = trace
        self._first: dict[str, int] = {}
        self._changed: set[str] = set()
        self._outputs = [port.name for port in DESIGN.ports.values() if port.direction == "output"]

    def add(self, clock: str | None, episode: int, sample: Sample) -> None:
        """Keep one sample."""
        row = [clock, episode, time_of(sample), values_of(sample), unknown_in(sample)]
        self._trace.write(json.dumps(row) + "\n")
        for name in self._outputs:
            if self._first.setdefault(name, sample[name]) != sample[name]:
                self._changed.add(name)

    def silence(self) -> str | None:
        """Why the checks had nothing to look at, if that is so."""
        valids = [h.valid for h in DESIGN.handshakes if h.direction == "output"]
        if self._outputs and not self._changed:
            return "No output ever changed"
        offered = any(name in self._changed or self._first.get(name) for name in valids)
        # One quiet channel among many outputs is usually an option that is switched off.
        carried = {name for h in DESIGN.handshakes for name in (h.valid, h.ready, *h.data)}
        mostly_channels = 2 * len(carried.intersection(self._outputs)) >= len(self._outputs)
        if valids and mostly_channels and not offered:
            return f"{' and '.join(valids)} never rose"
        return None


async def _drive_domain(tb: Bench, clock: str | None, episode: int, record: Record) -> None:
    """Drive one clock's inputs until cancelled."""
    domain = Domain(clock, f"{os.environ[SEED_VARIABLE]}/{episode}/{clock}")
    for cycle in itertools.count(-IDLE_CYCLES):
        at_edge = await tb.tick(clock=clock)
        record.add(clock, episode, at_edge)
        if cycle >= -1:
            now = tb.sample() if DESIGN.interlocks else at_edge
            inputs = domain.next_inputs(cycle + 1, at_edge, now)
            tb.drive(**{name: value for name, value in inputs.items() if value != at_edge[name]})


@cocotb.test()
async def random_stimulus(dut: Any) -> None:
    """Drive every input, and write down the ports at each clock edge."""
    tb = await start(dut, **idle_inputs())
    clocks: list[str | None] = [clock.port for clock in DESIGN.clocks] or [None]
    period_ps = max((clock.period_ps for clock in DESIGN.clocks), default=UNCLOCKED_STEP_NS * 1000)
    with Path(TRACE_FILE).open("w", encoding="utf-8", buffering=1) as trace:
        record = Record(trace)
        for episode in range(int(os.environ[EPISODES_VARIABLE])):
            if episode > 0:
                tb.drive(**idle_inputs())
                await tb.reset()
            tasks = [cocotb.start_soon(_drive_domain(tb, c, episode, record)) for c in clocks]
            cycles = IDLE_CYCLES + int(os.environ[PHASES_VARIABLE]) * PHASE_CYCLES
            await Timer(cycles * period_ps + 1, "ps")
            for task in tasks:
                task.cancel()
    if silence := record.silence():
        raise AssertionError(
            f"{silence}, so the checks show little. Look at the clocks, resets and tie-offs in"
            " dut.yaml; if they are right, the design is stuck or needs directed tests to start it."
        )


@cocotb.test()
async def busy_resets(dut: Any) -> None:
    """Write down what follows a reset: in episode 0 a quiet one, then ones with active inputs."""
    quiet = {port.name: port.idle ^ (port.role == "enable") for port in DESIGN.free_inputs}
    tb = await start(dut, **quiet)
    domain = Domain(None, os.environ[SEED_VARIABLE])
    with Path(TRACE_FILE).open("w", encoding="utf-8", buffering=1) as trace:
        record = Record(trace)
        for episode in range(BUSY_RESETS + 1):
            tb.drive(**domain.any_inputs() if episode else {})
            await tb.reset()
            tb.drive(**quiet)
            record.add(None, episode, await tb.settle())
