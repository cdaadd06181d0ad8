import { describe, expect, it } from "vitest";
import type { Port } from "../../../src/verify/design/design";
import { inferHandshakes, interlockCandidates } from "../../../src/verify/design/handshakes";

/** `>name` is an input and `<name` an output; `:8` gives a width. */
function ports(list: string): Port[] {
  return list.split(" ").map((word) => {
    const [name = "", width = "1"] = word.slice(1).split(":");
    const direction = word.startsWith(">") ? "input" : "output";
    return {
      name,
      pythonName: name,
      direction,
      width: Number(width),
      signed: false,
      dimensions: [],
      file: "",
      line: 1,
    };
  });
}

describe("recognising handshakes", () => {
  it.each([
    [
      ">s_axis_tvalid <s_axis_tready >s_axis_tdata:8 >s_axis_tlast",
      ["s_axis_tvalid s_axis_tready s_axis_tdata s_axis_tlast"],
    ],
    [">valid_i <ready_o >data_i:8 <valid_o >ready_i <data_o:8", ["valid_i ready_o data_i", "valid_o ready_i data_o"]],
    [">valid_in <ready_in <valid_out >ready_out <data_out:8", ["valid_in ready_in", "valid_out ready_out data_out"]],
    ["<io_deq_valid >io_deq_ready <io_deq_bits_a:4 <io_count:3", ["io_deq_valid io_deq_ready io_deq_bits_a"]],
    ["<outValid >outReady <outData:8 <outLevel:3", ["outValid outReady outData"]],
    ["<o_vld >i_rdy <dout:8", ["o_vld i_rdy dout"]],
    [">in_valid <in_ready >in_data:8 <out_valid", ["in_valid in_ready in_data"]],
    ["<mem_valid >mem_ready <mem_addr:8 <mem_next_addr:8", ["mem_valid mem_ready mem_addr"]],
    ["<valid_o >ready_i <addr_o:8 <bus_addr_o:8", ["valid_o ready_i addr_o"]],
    [">in_valid <out_ready <out_valid >in_ready", ["in_valid out_ready", "out_valid in_ready"]],
    ["<valid_o >accept_i <pixel_o:8 <level_o:3", ["valid_o accept_i pixel_o"]],
    [">in_valid <in_ready >a:8 >op_b:8 >mode:2", ["in_valid in_ready a op_b"]],
    ["<valid_o >ready_i <data_o:8 <credits_o:3", ["valid_o ready_i data_o"]],
    ["<a_valid_n >a_ready_n <b_vldn >b_rdyn <nvalid >nready", []],
    ["<a_valid >b_ready <c_valid <c_ready <invalid >inready", []],
  ])("in %s", (list, expected) => {
    const found = inferHandshakes(ports(list)).map(({ valid, ready, data }) => [valid, ready, ...data].join(" "));
    expect(found).toEqual(expected);
  });

  it("only guesses for a bus master, whose responses random stimulus cannot time", () => {
    const bases = (list: string) => inferHandshakes(ports(list)).map(({ basis }) => basis);
    expect(bases("<arvalid >arready >rvalid <rready")).toEqual(["guessed", "guessed"]);
    expect(bases(">arvalid <arready <rvalid >rready")).toEqual(["recognised", "recognised"]);
  });
});

it("pairs a queue's requests with its flags", () => {
  expect(interlockCandidates(ports(">wr_en >rd_en <almost_full <full_o <empty_o"))).toEqual([
    { input: "wr_en", blockedBy: "full_o" },
    { input: "rd_en", blockedBy: "empty_o" },
  ]);
});
