"""The baseline: builds the design as it is on disk with cocotb's runner, and runs the test."""

import json
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

sources = json.loads(Path("design.json").read_text())["sources"]
runner = get_runner("verilator")
runner.build(
    sources=sources["files"],
    includes=sources["include_dirs"],
    hdl_toplevel=sources["top"],
    build_args=["-Wno-fatal", "--no-assert", "--no-timing", "--x-assign", "0"],
    timescale=("1ns", "1ps"),
    always=True,
)
sys.path.insert(0, str(Path.cwd()))
results = runner.test("test_recorded", sources["top"], seed=1)
print("survived" if get_results(results) == (1, 0) else "killed")
