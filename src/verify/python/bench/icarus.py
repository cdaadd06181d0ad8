"""Builds the design with Icarus Verilog and says how to run it."""

import os
import re
import shutil
from pathlib import Path

from cocotb_tools import config

from bench.design import DESIGN
from bench.sources import BuildError, build_once, identity_of, read_sources, run_tool

PROGRAM = "iverilog"
# cocotb has to hold each write back until it is safe, or one at time 0 is lost.
TRUSTS_WRITES = False

# A second top module. It makes time fine enough for the clocks, and dumps waves when asked to.
_COMPANION = """`timescale 1ps/1ps
module bench_companion;
  reg [8*256:1] file;
  initial begin
    $display("One picosecond is %0t.", 1);
    if ($value$plusargs("waves=%s", file)) begin
      $dumpfile(file);
      $dumpvars(0, \\{top} );
    end
  end
endmodule
"""

_PICOSECOND = re.compile(r"^One picosecond is (\d+)\.", re.MULTILINE)
_ASSERTION = re.compile(
    r"^(?:ERROR|FATAL): (.+?):(\d+): (.*)\n(?:.*\n)*? +Time: (\d+)", re.MULTILINE
)


def build(cache: Path) -> Path:
    """Return the compiled design, compiling it unless `cache` has one for these sources."""
    iverilog = shutil.which(PROGRAM)
    if iverilog is None:
        raise BuildError("iverilog is not on PATH. Install Icarus Verilog 11 or later.")
    files = read_sources() | {
        "icarus.cmd": b"+timescale+1ns/1ps\n",
        "bench_companion.v": _COMPANION.format(top=DESIGN.sources.top).encode(),
    }
    command = [iverilog, "-o", "icarus.vvp", "-s", "bench_companion"]
    command += [*DESIGN.sources.icarus_arguments, "bench_companion.v"]

    def make(copies: Path) -> Path:
        run_tool(command, copies)
        return copies / "icarus.vvp"

    return build_once(cache, "icarus", (command, identity_of(iverilog)), files, make)


def run_command(program: Path, seed: int, power_up: str, waveform: Path | None) -> list[str]:
    """The command for one simulation. Registers always start as X, whatever the seed."""
    runtime = os.path.join(os.path.dirname(shutil.which(PROGRAM) or ""), "vvp")
    library = ["-M", str(config.libs_dir), "-m", config.lib_name("vpi", "icarus")]
    return [runtime, "-n", *library, str(program), *([f"+waves={waveform}"] if waveform else [])]


def assertion_failures(log: str) -> list[tuple[int, str, str]]:
    """The time in picoseconds, the "file:line" and the message of each failed assertion."""
    ticks = int(match[1]) if (match := _PICOSECOND.search(log)) else 1
    return [
        (int(time) // ticks, f"{os.path.normpath(name)}:{line}", message or "Assertion failed.")
        for name, line, message, time in _ASSERTION.findall(log)
    ]
