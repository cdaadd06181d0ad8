import { expect, it } from "vitest";
import { idleLevel, isStrobe, pythonNames, resetNameMatch } from "../../../src/verify/design/port-names";

const input = (name: string) => ({ name, direction: "input" as const });

it.each([
  ["exact", "rst i_rst rst_ni RESET_N s_axi_aresetn HRESETn PRESETn nRST wb_rst_i wrst_n sys_reset rstb"],
  ["loose", "reset_done rst_sync clear"],
  [undefined, "first burst worst_case preset_value result restart"],
])("takes these as a reset name of kind %s: %s", (match, names) => {
  for (const name of names.split(" ")) expect(resetNameMatch(input(name)), name).toBe(match);
});

it("rests an enable and a serial line high, and anything else inactive", () => {
  const levels = ["en", "en_n", "start", "cs_n", "flush_ni", "uart_rxd"].map((name) => idleLevel(input(name)));
  expect(levels).toEqual([1, 0, 0, 1, 1, 1]);
});

it("gives each port a distinct name that Python can spell", () => {
  expect(pythonNames(["in", "in_", "a.b", "a$b", "prev", "9lives", "data"])).toEqual([
    "in__",
    "in_",
    "a_b",
    "a_b_",
    "prev_",
    "p9lives",
    "data",
  ]);
});

it("knows the outputs that say when a bus is in use", () => {
  const names = ["wb_stb_o", "mem_write", "write_count"];
  expect(names.filter((name) => isStrobe({ name, direction: "output" }))).toEqual(["wb_stb_o", "mem_write"]);
});
