# Read after the user's Makefile. It prints what that would have told cocotb, and builds nothing.
export VERILOG_SOURCES VERILOG_INCLUDE_DIRS VHDL_SOURCES COMPILE_ARGS EXTRA_ARGS SIM_ARGS
export TOPLEVEL MODULE TESTCASE PLUSARGS RANDOM_SEED PYTHONPATH
export COCOTB_TOPLEVEL COCOTB_TEST_MODULES COCOTB_TESTCASE COCOTB_TEST_FILTER COCOTB_PLUSARGS COCOTB_RANDOM_SEED

.PHONY: faultline-show
faultline-show:
	@"$$FAULTLINE_PYTHON" -I -c "import json, os; print(); print(json.dumps(dict(os.environ)))"
