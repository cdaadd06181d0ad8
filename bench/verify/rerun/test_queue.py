"""A plain cocotb test that knows nothing of Faultline, so that both runners run the same file."""

import random
from collections import deque

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge


@cocotb.test()
async def test_words_keep_their_order(dut):
    Clock(dut.clk, 10, "ns").start()
    dut.rst_n.value = dut.in_valid.value = dut.out_ready.value = 0
    await ClockCycles(dut.clk, 3)
    await FallingEdge(dut.clk)
    dut.rst_n.value = 1
    words = deque()
    for _ in range(1000):
        await FallingEdge(dut.clk)
        dut.in_valid.value = random.getrandbits(1)
        dut.in_data.value = random.getrandbits(8)
        dut.out_ready.value = random.getrandbits(1)
        await RisingEdge(dut.clk)
        if dut.out_valid.value and dut.out_ready.value:
            assert dut.out_data.value == words.popleft()
        if dut.in_valid.value and dut.in_ready.value:
            words.append(dut.in_data.value)
