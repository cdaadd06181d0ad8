import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { assetPath } from "../../../src/workspace/locations";
import { testApp } from "../../app/test-app";
import { tempFolder } from "../../support/temp-workspace";

const FILES = {
  "rtl/a_broken.sv": "module a_broken(input a, output b);\n  vendor_cell u(a, b);\nendmodule\n",
  "rtl/invert.sv": "module invert(input a, output b);\n  assign b = !a;\nendmodule\n",
  "rtl/stream_stage.sv": readFileSync(assetPath("examples/stream-stage/stream_stage.sv")),
  "rtl/wrapper.sv": `module wrapper(
  input clk, rst_n, in_valid, out_ready, input [7:0] in_data, output in_ready, out_valid, output [7:0] out_data);
  stream_stage stage(.*);
endmodule
`,
};

test("a campaign that is stopped and resumed verifies each module once, past one that does not build, and merges a bug that two show", async () => {
  const root = tempFolder(FILES);
  const { app, events } = testApp(root);
  const request = { source: "rtl", simulator: "icarus", jobs: 2 } as const;
  const stopping = app.subscribe((event) => {
    const part = event.type === "part" ? event.part : undefined;
    if (part?.type === "tool" && part.parameters.module === "wrapper") void app.stop();
  });
  await expect(app.verifyAll(request)).rejects.toMatchObject({ name: "CancelledError" });
  stopping();

  const result = await app.verifyAll(request, { resume: true });
  const findings = [{ verdict: "confirmed", file: "rtl/stream_stage.sv" }];
  expect(result).toMatchObject({
    outcome: "bug",
    scope: "structural",
    findings,
    modules: [
      { module: "a_broken", outcome: "error", explanation: expect.stringContaining("vendor_cell") },
      { module: "invert", outcome: "clean", findings: [], tests: { failed: 0 } },
      { module: "stream_stage", outcome: "bug", findings: result.findings },
      { module: "wrapper", outcome: "bug", findings: result.findings },
    ],
  });
  expect(existsSync(path.join(root, result.modules[1]?.report ?? "none"))).toBe(true);
  const ended = events.flatMap((event) =>
    event.type === "part" && event.part.type === "tool" && event.part.result ? event.part.parameters.module : [],
  );
  expect(ended.filter((module) => module === "a_broken")).toHaveLength(1);
  expect(await app.resumableRuns()).toEqual([]);
});
