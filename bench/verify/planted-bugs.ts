import { assetPath } from "../../src/workspace/locations";
import { folderOf, IBEX, MOR1KX, SERV } from "./projects";

/** Replaces the first place where `anchor` stands. `$&` in `by` is the anchor itself. */
export type Edit = { anchor: string; by: string; file?: string };

export type Kind = "missing-reset" | "valid-dropped" | "data-changed" | "assertion-failure";

/** A correct design, and bugs to plant in it one at a time. */
export type Host = {
  folder(): Promise<string>;
  file: string;
  isThirdParty: boolean;
  /** These projects switch their own assertions off for Verilator, so a true one is added to all runs. */
  assertion?: string;
  bugs: (Edit & { kind: Kind })[];
};

const PRIMITIVES = "vendor/lowrisc_ip/ip/prim/rtl";

export const HOSTS: Host[] = [
  {
    folder: async () => assetPath("test/verify/structural/fixtures"),
    file: "queue.sv",
    isThirdParty: false,
    bugs: [
      { kind: "missing-reset", anchor: "head  <= 0;", by: "" },
      { kind: "valid-dropped", anchor: "pop = out_valid && out_ready", by: "pop = out_valid" },
      { kind: "data-changed", anchor: "if (pop) head", by: "if (pop || count == DEPTH) head" },
      { kind: "assertion-failure", anchor: "in_ready  = count != DEPTH", by: "in_ready = count <= DEPTH" },
    ],
  },
  {
    folder: () => folderOf(IBEX),
    file: `${PRIMITIVES}/prim_fifo_sync.sv`,
    isThirdParty: true,
    assertion: "assert property (@(posedge clk_i) disable iff (!rst_ni) full_o && !rready_i && !clr_i |=> full_o);",
    bugs: [
      {
        kind: "missing-reset",
        anchor: "rptr_wrap_cnt_q <= {WrapPtrW{1'b0}};",
        by: "",
        file: `${PRIMITIVES}/prim_fifo_sync_cnt.sv`,
      },
      { kind: "valid-dropped", anchor: "rvalid_o = ~empty", by: "$& & ~(full_o & wvalid_i)" },
      { kind: "data-changed", anchor: "storage[fifo_wptr] <=", by: "storage[fifo_rptr] <=" },
      { kind: "assertion-failure", anchor: "wready_o = ~full_o &", by: "wready_o =" },
    ],
  },
  {
    folder: () => folderOf(IBEX),
    file: `${PRIMITIVES}/prim_packer_fifo.sv`,
    isThirdParty: true,
    assertion: "assert property (@(posedge clk_i) disable iff (!rst_ni) depth_q <= FullDepth);",
    bugs: [
      { kind: "valid-dropped", anchor: "(rready_i && (depth_q == lsb_is_one))", by: "(depth_q == lsb_is_one)" },
      { kind: "data-changed", anchor: "pull_data = rvalid_o && rready_i", by: "pull_data = rvalid_o" },
      { kind: "assertion-failure", anchor: "? max_value", by: "$& + 1'b1" },
    ],
  },
  {
    folder: () => folderOf(MOR1KX),
    file: "rtl/verilog/mor1kx_store_buffer.v",
    isThirdParty: true,
    bugs: [{ kind: "missing-reset", anchor: "read_pointer <= 0;", by: ";" }],
  },
  {
    folder: () => folderOf(SERV),
    file: "rtl/serv_state.v",
    isThirdParty: true,
    bugs: [{ kind: "missing-reset", anchor: "o_cnt   <= 3'd0;", by: "" }],
  },
];
