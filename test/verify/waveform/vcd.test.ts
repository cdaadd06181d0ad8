import path from "node:path";
import { describe, expect, it } from "vitest";
import { drawAsText } from "../../../src/verify/waveform/text";
import { readVcd } from "../../../src/verify/waveform/vcd";
import { tempFolder } from "../../support/temp-workspace";

const VCD = `$comment #5 1! $end
$timescale
  100 ps
$end
$scope module top $end
 $scope module inner $end $var wire 1 ? clk $end $upscope $end
 $var wire 1 ! clk $end
 $var wire 4 $ count [3:0] $end
 $var wire 40 # word[0] [39:0] $end
$upscope $end
$enddefinitions $end
#0 $dumpvars 0! 1? bx $ b1 # $end
#50 1! b11 $
#100 0! b1000000000000000000000000000000000000000 #
#150 1! b100 $
#200 0! b0100 $
#250 1! b101 $
`;
const read = (text: string) =>
  readVcd(path.join(tempFolder({ "a.vcd": text }), "a.vcd"), {
    names: ["clk", "count", "word"],
    startNs: 5,
    endNs: 20,
  });

describe("readVcd", () => {
  it.each([VCD, `\uFEFF${VCD.replaceAll("\n", "\r\n")}`])("reads a window of the outermost signals", async (text) => {
    const brief = (await read(text)).map(({ name, changes }) =>
      [name, ...changes.map((each) => `${each.timeNs}:${each.value}`)].join(" "),
    );
    expect(brief).toEqual(["clk 5:1 10:0 15:1 20:0", "count 5:3 15:4", "word[0] 5:0x1 10:0x8000000000"]);
  });

  it("finds nothing in a file that is cut short or is no VCD", async () => {
    expect(await read("\0\u0001 binary")).toEqual([]);
    expect(await read(VCD.slice(0, 60))).toEqual([]);
  });
});

it("draws the value that was judged in the last column", async () => {
  const signals = (await read(VCD)).slice(0, 2);
  expect(drawAsText({ startNs: 5, endNs: 20, periodNs: 10, failing: "count", signals }).split("\n").slice(1)).toEqual([
    "clk    ‾‾‾___‾‾‾",
    "count  |3    |4  <- fails",
  ]);
});
