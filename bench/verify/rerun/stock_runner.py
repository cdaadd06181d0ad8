"""cocotb's own runner with its defaults. Exits 1 unless the one test passes."""

import sys

from cocotb_tools.runner import get_results, get_runner

runner = get_runner("verilator")
runner.build(
    sources=["fifo.sv"], hdl_toplevel="fifo", build_args=["-Wno-fatal"], timescale=("1ns", "1ps")
)
results = runner.test(hdl_toplevel="fifo", test_module="test_queue")
sys.exit(get_results(results) != (1, 0))
