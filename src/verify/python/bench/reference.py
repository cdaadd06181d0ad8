"""Asks a reference model what the outputs should be, and weighs a mismatch."""

import importlib
from collections.abc import Sequence
from typing import Any

from bench.design import DESIGN
from bench.sample import Sample, time_of

# The ports just before an edge, and whose edge it was. A design with no clock has None.
Edge = tuple[Sample, str | None]


def predict(model: Any, sample: Sample, clock: str | None) -> dict[str, int]:
    """Step a model over one edge, and return the outputs that it expects just before it."""
    if len(DESIGN.clocks) <= 1:
        return dict(model.step(sample))
    # Where two edges coincide, the model's other side may already be past its own.
    elsewhere = {name for name, port in DESIGN.ports.items() if port.clock not in (clock, None)}
    expected = model.step(sample, clock=clock)
    return {name: value for name, value in expected.items() if name not in elsewhere}


def circumstances(
    edges: Sequence[Edge] | None, sample: Sample, name: str, expected: int
) -> dict[str, Any]:
    """What suggests that a mismatch on a port is the fault of the test, not of the design."""
    port = DESIGN.ports[name]
    resets = DESIGN.resets.items()
    return {
        "model_agrees": edges is not None and _model_agrees(edges, sample, name),
        "too_wide": not 0 <= expected < 1 << port.bits,
        "not_valid": port.qualifier if port.qualifier and not sample[port.qualifier] else None,
        "reset_begins": any(sample[reset] == on != sample.prev[reset] for reset, on in resets),
    }


def _model_agrees(edges: Sequence[Edge], sample: Sample, name: str) -> bool:
    """Whether a fresh reference model, led through `edges`, gives a port the design's value."""
    port = DESIGN.ports[name]
    clock = port.clock or next((each.port for each in DESIGN.clocks), None)
    try:
        model = importlib.import_module("reference_model").ReferenceModel(dict(DESIGN.parameters))
        for earlier, its_clock in edges:
            if time_of(earlier) < time_of(sample):
                predict(model, earlier, its_clock)
        expected = predict(model, sample, clock)[name]
    except Exception:  # A model that is missing, broken or silent on this port has no opinion.
        return False
    return sample[name] in (expected, expected + (1 << port.bits))
