"""Drives any design at random, and compares its outputs with a recording, if there is one."""

import json
import os
import random
from pathlib import Path

import cocotb
from cocotb.triggers import Timer

HERE = Path(__file__).parent
RECORDING = HERE / "recording.json"
DESIGN = json.loads((HERE / "design.json").read_text())
CYCLES = int(os.environ["CYCLES"])


@cocotb.test()
async def matches_the_recording(dut):
    expected = json.loads(RECORDING.read_text()) if RECORDING.exists() else None
    clocks = [clock["port"] for clock in DESIGN["clocks"]]
    ports = [port for port in DESIGN["ports"] if not port["dimensions"]]
    inputs = [port for port in ports if port["direction"] == "input" and port["name"] not in clocks]
    outputs = [dut[port["hdl_name"]] for port in ports if port["direction"] == "output"]
    seen = []
    for cycle in range(CYCLES):
        for port in inputs:
            value = random.getrandbits(port["width"])
            if port["name"] in DESIGN["resets"]:
                value = DESIGN["resets"][port["name"]] ^ (cycle >= 3)
            dut[port["hdl_name"]].value = value
        for level in (0, 1):
            for clock in clocks:
                dut[clock].value = level
            await Timer(5, "ns")
        seen.append([str(output.value) for output in outputs])
        assert expected is None or seen[-1] == expected[cycle]
    if os.environ.get("RECORD"):
        RECORDING.write_text(json.dumps(seen))
