import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { readOverview } from "../../src/app/overview";
import { assetPath } from "../../src/workspace/locations";
import { Workspace } from "../../src/workspace/workspace";
import { tempCopy } from "../support/temp-workspace";
import { testApp } from "./test-app";

const out = "verification/stream_stage";
const TESTS = `import cocotb
from bench import start

@cocotb.test()
@cocotb.parametrize(word=[7, 8])
async def passes_seven(dut, word):
    tb = await start(dut, in_valid=1, in_data=word, out_ready=1)
    await tb.tick(2)
    tb.expect("out_data", 7)

@cocotb.test()
async def not_asked_for(dut):
    assert False
`;

it("clears a finding when Verify no longer meets it, and runs one test in a fresh clone", async () => {
  const root = tempCopy(assetPath("examples/stream-stage"));
  const { app } = testApp(root, { host: { settings: () => ({ verify: { simulator: "icarus" } }) } });
  const read = () => readOverview(new Workspace({ roots: [root] }));
  const source = path.join(root, "stream_stage.sv");
  await app.verify({ source });
  expect((await read()).findings).toMatchObject([{ state: "open", place: { line: 28 } }]);

  writeFileSync(source, `\n${readFileSync(source, "utf8").replace("if (in_valid)", "if (in_valid && in_ready)")}`);
  await app.verify({ source });
  expect(await read()).toMatchObject({
    findings: [{ state: "fixed", place: { line: 29 } }],
    results: [{ kind: "structural", name: "stream_stage", outcome: "clean" }],
  });

  rmSync(path.join(root, ".faultline"), { recursive: true });
  writeFileSync(path.join(root, out, "test_stage.py"), TESTS);
  expect(await app.runRtlTests({ out, tests: ["test_stage.py::passes_seven"] })).toMatchObject({ errors: [] });
  const failure = { status: "failed", failedAt: { file: `${out}/test_stage.py`, line: 9 }, expected: "7", actual: "8" };
  expect(await read()).toMatchObject({
    findings: [],
    suites: [{ module: "stream_stage", tests: [{ verdicts: [{ status: "passed" }, failure] }, { verdicts: [] }] }],
  });
});
