"""The value of every port at one moment."""

from collections.abc import Sequence

from bench.design import DESIGN

MAX_TABLE_PORTS = 40
MAX_DECIMAL_BITS = 16


class Sample:
    """Ports are attributes, as unsigned integers. `prev` is the sample one cycle earlier."""

    def __init__(
        self,
        values: dict[str, int],
        time_ps: int,
        prev: "Sample | None" = None,
        unknown: Sequence[str] = (),
    ) -> None:
        self._values = values
        self._time_ps = time_ps
        self._unknown = unknown
        self.prev: Sample = prev or self

    def __getattr__(self, name: str) -> int:
        if name.startswith("__") or name not in self._values:
            raise AttributeError(no_such_port(name))
        return self._values[name]

    def __getitem__(self, name: str) -> int:
        return self.__getattr__(name)

    def __repr__(self) -> str:
        return f"<ports at {self._time_ps / 1000:g} ns>"


def values_of(sample: Sample) -> dict[str, int]:
    """Every port's value. Not a method, since any attribute name may be a port."""
    return sample._values


def unknown_in(sample: Sample) -> Sequence[str]:
    """The ports that had an X in them, which only a four-state simulator can show."""
    return sample._unknown


def time_of(sample: Sample) -> int:
    """When the sample was taken, in picoseconds."""
    return sample._time_ps


def signed(value: int, width: int) -> int:
    """Read `width` bits as a two's complement number."""
    return value - (1 << width) if (value >> (width - 1)) & 1 else value


def show(name: str, value: int) -> str:
    """A port's value as it appears in messages. Each port keeps to one base."""
    return str(value) if DESIGN.ports[name].bits <= MAX_DECIMAL_BITS else hex(value)


def show_in(sample: Sample, name: str) -> str:
    """A port of a sample as it appears in messages."""
    return "X" if name in unknown_in(sample) else show(name, sample[name])


def no_such_port(name: str) -> str:
    """The message for a name that is not a port."""
    return f"{DESIGN.sources.top} has no port {name!r}. Its ports: {', '.join(DESIGN.ports)}"


def table(samples: Sequence[Sample], marked: Sample | None = None, port: str | None = None) -> str:
    """A row for each port and a column for each sample, with a star on the one that is marked.

    Where there are too many ports, `port` and those whose values change are kept.
    """
    clocks = {clock.port for clock in DESIGN.clocks}
    ports = [name for name in DESIGN.ports if name not in clocks]
    steady = {name for name in ports if len({show_in(each, name) for each in samples}) == 1}
    kept = sorted(ports, key=lambda name: (name != port, name in steady))[:MAX_TABLE_PORTS]
    names = [name for name in ports if name in kept]
    rows = [["ns", *(f"{time_of(s) / 1000:g}{'*' if s is marked else ''}" for s in samples)]]
    rows += [[name, *(show_in(sample, name) for sample in samples)] for name in names]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
