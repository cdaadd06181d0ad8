"""A pytest plugin that writes each result to the file named in FAULTLINE_RESULTS."""

import json
import os
from pathlib import Path
from typing import Any

import pytest

MESSAGE_LENGTH = 2000

_tests: dict[str, dict[str, Any]] = {}
_errors: list[str] = []


def pytest_collectreport(report: pytest.CollectReport) -> None:
    """Note each file that could not be imported."""
    if report.failed:
        _errors.append(f"{report.nodeid} does not load:\n{report.longreprtext[-MESSAGE_LENGTH:]}")


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """Note each test's result. A failure in set-up or tear-down is the test's."""
    if report.when == "call" or not report.passed:
        message = report.longreprtext[-MESSAGE_LENGTH:]
        _tests[report.nodeid] = {"id": report.nodeid, "status": report.outcome, "message": message}


def pytest_sessionfinish() -> None:
    """Write the results."""
    results = {"version": 1, "tests": list(_tests.values()), "errors": _errors}
    Path(os.environ["FAULTLINE_RESULTS"]).write_text(json.dumps(results), encoding="utf-8")
