"""Functional coverage: named conditions on the ports, counted as the simulation runs."""

import importlib
import re
from collections.abc import Callable

from bench.design import TESTS_DIR
from bench.sample import Sample

Condition = Callable[[Sample], object]

_NAME = re.compile(r"FG-[^\s/<>]+/FC-[^\s/<>]+/CK-[^\s/<>]+")
_declared: dict[str, Condition] = {}


def checkpoint(name: str, condition: Condition) -> None:
    """Declare a checkpoint, hit at each clock edge where `condition` holds."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"Checkpoint {name!r} must be named like FG-GROUP/FC-FUNCTION/CK-CHECK.")
    if name in _declared:
        raise ValueError(f"Checkpoint {name} is declared twice.")
    if not callable(condition):
        raise TypeError(f"Checkpoint {name} needs a function, such as `lambda s: s.full`.")
    _declared[name] = condition


def load_checkpoints() -> dict[str, Condition]:
    """The checkpoints of coverage_model.py, if there is one."""
    if (TESTS_DIR / "coverage_model.py").exists():
        importlib.import_module("coverage_model")
    return dict(_declared)
