import { rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { replayVerifyFinding } from "../../src/verify/replay";
import { waive } from "../../src/verify/waivers/waive";
import { testRun } from "../support/test-run";
import { cocotbTest, complete, OUT, project, reply, write } from "./flow-fixtures";

const TEST = `${OUT}/test_a.py`;
const SATURATES = cocotbTest('tb.drive(up=1); await tb.tick(2); tb.expect("count", 3)');
const BUG = `<FG-A> <FC-B> <CK-UP> <BG-wraps-90>
- Summary: It wraps.
- Spec: "count stays at 3 once it is there"
- Location: counter.sv:8
- Cause: No limit.
- <TC-test_a.py::test_it>
`;

describe("a stored finding", () => {
  it("can be waived, and is fixed only when its own test passes on its own parameters", async () => {
    const { root, verify, read, save, edit } = project("stage: [{ name: a, checker: [{ clss: UnityTestChecker }] }]");
    const request = { params: { STEP: "2" } };
    const { result, run } = await verify(
      [reply(write(TEST, SATURATES), write(`${OUT}/bugs.md`, BUG), complete)],
      {},
      request,
    );
    const dir = result.findings[0]?.dir ?? "";
    const replay = () => replayVerifyFinding(testRun(root), dir);

    await waive(run.workspace, { folder: OUT, targets: [dir], reason: "Wrapping is wanted." });
    // A record that is marked closed while its test fails is opened again.
    edit(`${OUT}/bugs.md`, "- Summary", "- Status: closed\n- Summary");
    const waived = (await verify([], {}, request)).result;
    expect(read(`${OUT}/bugs.md`)).toBe(BUG);
    expect(waived).toMatchObject({ outcome: "clean", findings: [], waivers: [{ kind: "finding" }] });
    expect(read(waived.report ?? "")).toMatch(
      /besides what is waived[\s\S]*Wrapping is wanted\. \| confirmed at counter.sv:8/,
    );

    const stored = read(`${dir}/finding.json`);
    const {
      evidence: { request: _, testHashes: __, ...evidence },
      ...finding
    } = JSON.parse(stored);
    const asFirstReleased = () => save(`${dir}/finding.json`, JSON.stringify({ ...finding, evidence }));
    asFirstReleased();
    expect(await replay()).toMatchObject({ status: "reproduces", reason: expect.stringContaining("count is 0") });
    save(TEST, cocotbTest("pass"));
    expect(await replay()).toMatchObject({ status: "unknown", reason: expect.stringContaining("changed since") });

    save(`${dir}/finding.json`, stored);
    for (const [test, reason] of [
      [cocotbTest("pass"), "changed since"],
      [cocotbTest("pass", "skip=True"), "no longer runs"],
      [SATURATES.replace("test_it", "test_other"), "no longer runs"],
      [cocotbTest("undefined_name"), "no evidence against the design"],
    ] as const) {
      save(TEST, test);
      expect(await replay()).toMatchObject({ status: "unknown", reason: expect.stringContaining(reason) });
    }
    rmSync(path.join(root, TEST));
    expect(await replay()).toMatchObject({ status: "unknown", reason: expect.stringContaining("is gone") });

    save(TEST, SATURATES);
    edit("counter.sv", "> 5", "> 3");
    asFirstReleased();
    expect((await replay()).status).toBe("fixed");
  });
});
