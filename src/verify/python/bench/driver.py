"""Drives clocks, resets and inputs, and watches the ports. Runs inside the simulator."""

import json
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock as ClockDriver
from cocotb.simtime import get_sim_time
from cocotb.triggers import Event, FallingEdge, RisingEdge, Timer

from bench.checkpoints import Condition, load_checkpoints
from bench.design import DESIGN, Clock, Port
from bench.reference import Edge, circumstances
from bench.sample import Sample, no_such_port, show, show_in, table, time_of, unknown_in
from bench.unknown_bits import resolve

RECORD_FILE = "record.json"
RESET_CYCLES = 10
HISTORY = 16
CYCLES_SHOWN = 8
MAX_EDGES_KEPT = 20_000
UNCLOCKED_STEP_NS = 10


def _now() -> int:
    return round(get_sim_time("ps"))


def _handle(dut: Any, name: str) -> Any:
    try:
        return dut[name]
    except KeyError:
        return dut[f"\\{name} "]  # Verilog's escaped form, as the simulator knows it


def _elements(handle: Any, depth: int) -> list[Any]:
    """The vectors that make up a port, lowest index first."""
    if depth == 0:
        return [handle]
    return [leaf for i in sorted(handle.range) for leaf in _elements(handle[i], depth - 1)]


class Bench:
    """A running design. Get one from `start`."""

    def __init__(self, dut: Any) -> None:
        self._handles = {
            name: _elements(_handle(dut, port.hdl_name), len(port.dimensions))
            for name, port in DESIGN.ports.items()
        }
        self._clocks = {clock.port: clock for clock in DESIGN.clocks}
        self._main_clock = next(iter(self._clocks), None)
        self._history: dict[str | None, deque[Sample]] = {
            name: deque(maxlen=HISTORY) for name in (None, *self._clocks)
        }
        self._edge_seen = {name: Event() for name in self._clocks}
        self._checkpoints: dict[str, Condition] = {}
        self._hits: Counter[str] = Counter()
        self._reset_windows: list[list[int]] = []
        # Every edge since the design was ready; None before that, and once there are too many.
        self._edges: list[Edge] | None = None
        self._watchers: list[Callable[[Sample, str | None], None]] = []
        self._mismatch: dict[str, Any] = {}
        self._judged: Sample | None = None

    def drive(self, /, **values: int) -> None:
        """Set inputs. They hold until they are driven again."""
        for name, value in values.items():
            port = self._port(name)
            if port.direction == "output":
                raise ValueError(f"{name} is an output; only inputs can be driven.")
            if name in self._clocks:
                raise ValueError(f"{name} is a clock and runs by itself; use `await tb.tick()`.")
            if not -(1 << (port.bits - 1)) <= value < 1 << port.bits:
                raise ValueError(f"{value} does not fit the {port.bits}-bit port {name}.")
            for index, handle in enumerate(self._handles[name]):
                handle.value = (value >> (index * port.width)) & ((1 << port.width) - 1)

    def sample(self) -> Sample:
        """Every port, now. Values just driven show after `settle` or `tick`."""
        return self._read_ports(self._history[self._main_clock])

    def expect(self, name: str, expected: int, sample: Sample | None = None, why: str = "") -> None:
        """Fail the test unless a port has the expected value, now or in `sample`."""
        bits = self._port(name).bits
        seen = sample or self.sample()
        wanted = expected + (1 << bits) if expected < 0 else int(expected)
        if seen[name] == wanted and name not in unknown_in(seen):
            return
        self._judged = seen
        self._mismatch = {
            "signal": name,
            "expected": show(name, wanted),
            "actual": show_in(seen, name),
            "time_ps": time_of(seen),
            "evidence": circumstances(self._edges, seen, name, wanted),
        }
        message = f"{name} is {show_in(seen, name)} at {time_of(seen) / 1000:g} ns"
        raise AssertionError(f"{message}, expected {show(name, wanted)}{': ' if why else ''}{why}")

    def watch(self, watcher: Callable[[Sample, str | None], None]) -> None:
        """Call `watcher(ports, clock)` for every edge since `start`, those already past too."""
        if self._edges is None:
            raise RuntimeError(
                "Too many cycles have passed. Start watching straight after start()."
            )
        for sample, clock in self._edges:
            watcher(sample, clock)
        self._watchers.append(watcher)

    async def tick(self, cycles: int = 1, clock: str | None = None) -> Sample:
        """Run clock cycles, and return the ports as the design saw them at the last edge."""
        if cycles < 1:
            raise ValueError("tick() needs at least one cycle.")
        name = clock or self._main_clock
        if name is not None and name not in self._clocks:
            raise ValueError(f"{name} is not a clock. The clocks: {', '.join(self._clocks)}")
        for _ in range(cycles):
            if name is None:
                await Timer(UNCLOCKED_STEP_NS, "ns")
                self._observe(None)
            else:
                await self._edge_seen[name].wait()
                # Inputs then change well clear of both edges of the clock.
                await Timer(self._clocks[name].period_ps // 5, "ps")
        return self._history[name][-1]

    async def settle(self) -> Sample:
        """Let the outputs follow the inputs with no clock edge, and return the ports."""
        if not self._clocks:
            return await self.tick()
        await Timer(1, "ps")
        return self.sample()

    async def reset(self, cycles: int = RESET_CYCLES) -> None:
        """Hold every reset for some cycles of the slowest clock. Other inputs keep their values."""
        # The design's assertions do not count in these windows. The first opens at power-up.
        window = [_now() if self._reset_windows else 0, 1 << 62]
        self._reset_windows.append(window)
        self._record()  # Now, since a $fatal may leave no chance later.
        self.drive(**DESIGN.resets)
        slowest = max(DESIGN.clocks, key=lambda clock: clock.period_ps, default=None)
        await self.tick(cycles, slowest.port if slowest else None)
        self.drive(**{name: 1 - level for name, level in DESIGN.resets.items()})
        window[1] = _now()
        self._record()
        await self.settle()

    async def _power_up(self, inputs: dict[str, int]) -> None:
        cocotb.start_soon(self._record_at_end())
        self.drive(**{port.name: 0 for port in DESIGN.free_inputs} | DESIGN.tie_offs | inputs)
        # An asynchronous reset needs an edge, so each reset starts inactive.
        self.drive(**{name: 1 - level for name, level in DESIGN.resets.items()})
        for clock in DESIGN.clocks:
            self._handles[clock.port][0].value = int(not clock.rising)
        await Timer(5, "ns")
        for clock in DESIGN.clocks:
            driver = ClockDriver(self._handles[clock.port][0], clock.period_ps, "ps")
            driver.start(start_high=not clock.rising)
            cocotb.start_soon(self._watch(clock))
        if DESIGN.resets:
            await self.reset()
        self._edges = []
        if not DESIGN.resets:
            await self.reset(1)  # With no reset, this first edge already moves the design on.
        self._checkpoints = load_checkpoints()

    def _port(self, name: str) -> Port:
        if name not in DESIGN.ports:
            raise ValueError(no_such_port(name))
        return DESIGN.ports[name]

    def _read_ports(self, history: deque[Sample]) -> Sample:
        values = {}
        unknown = []
        for name, handles in self._handles.items():
            bits = "".join(str(handle.value) for handle in reversed(handles))
            try:
                values[name] = int(bits, 2)
            except ValueError:
                values[name], has_x = resolve(name, bits)
                unknown += [name] * has_x
        return Sample(values, _now(), history[-1] if history else None, unknown)

    async def _watch(self, clock: Clock) -> None:
        edge = (RisingEdge if clock.rising else FallingEdge)(self._handles[clock.port][0])
        while True:
            await edge
            self._observe(clock.port)
            self._edge_seen[clock.port].set()
            self._edge_seen[clock.port].clear()

    def _observe(self, clock: str | None) -> None:
        history = self._history[clock]
        sample = self._read_ports(history)
        history.append(sample)
        history[0].prev = history[0]
        self._hits.update(name for name, holds in self._checkpoints.items() if holds(sample))
        if self._edges is not None and len(self._edges) < MAX_EDGES_KEPT:
            self._edges.append((sample, clock))
        else:
            self._edges = None
        for watcher in self._watchers:
            watcher(sample, clock)

    async def _record_at_end(self) -> None:
        try:
            await Event().wait()
        finally:  # cocotb cancels this task when the test ends.
            self._record()

    def _record(self) -> None:
        record = {
            "checkpoints": self._hits,
            "reset_windows": self._reset_windows,
            "mismatch": self._mismatch,
            "recent_cycles": self._recent_cycles(),
        }
        Path(RECORD_FILE).write_text(json.dumps(record), encoding="utf-8")

    def _recent_cycles(self) -> str:
        """The edges that led to the sample that failed, or to now, less the power-up reset."""
        last = self._judged or self.sample()
        ready = self._reset_windows[0][1] if self._reset_windows else 0
        its_own = (history for history in self._history.values() if last in history)
        history = next(its_own, self._history[self._main_clock])
        edges = [each for each in history if ready < time_of(each) <= time_of(last)][-CYCLES_SHOWN:]
        caption = (
            "Each column is the ports just before a clock edge" if self._clocks else "The ports"
        )
        if last not in edges:
            edges.append(last)
            caption += ", but the last is after the latest edge" if self._clocks else ""
        caption += ". * marks the sample that failed." if self._judged else "."
        return f"{caption}\n{table(edges, self._judged, self._mismatch.get('signal'))}"


async def start(dut: Any, /, **inputs: int) -> Bench:
    """Start the clocks and reset the design, with every input at 0 unless it is given here."""
    bench = Bench(dut)
    await bench._power_up(inputs)
    return bench
