import { spawnSync } from "node:child_process";
import { describe, expect, it, vi } from "vitest";
import { callTool } from "../../src/agent/tool";
import { CancelledError } from "../../src/protocol/errors";
import { openVerification } from "../../src/verify/open";
import { type TestRunOptions, testRun } from "../support/test-run";
import { OUT, project } from "./flow-fixtures";

const FLOW = `tools: [{ name: Top, description: Names the module, cmd: "echo {DUT}" }]
stage:
  - { name: first, output_files: ["{OUT}/a.md"] }
  - { name: second, output_files: ["{OUT}/env.py"], checker: [{ clss: TestRulesChecker }] }
`;

async function open(root: string, options: TestRunOptions = {}) {
  const run = testRun(root, options);
  const opened = await openVerification(run, { source: "counter.sv", config: "flow.yaml" });
  const call = async (name: string, args: object = {}) =>
    (await callTool(opened.tools, { name, arguments: JSON.stringify(args) }, undefined, run)).summary;
  return { ...opened, run, call };
}

describe("a verification that an outside agent drives", () => {
  it("has the same gates, can be left and resumed, and ends in the same report", async () => {
    const { root, read, save } = project(FLOW);
    const first = await open(root);
    expect(first.briefing).toContain("Stage 1/2: first");
    expect(await first.call("Top")).toBe("counter");
    expect(await first.call("Complete")).toContain("missing or empty");
    const [, completed, tips] = await Promise.all([
      first.call("WriteTextFile", { path: `${OUT}/a.md`, content: "a" }),
      first.call("Complete"),
      first.call("CurrentTips"),
    ]);
    expect([completed, tips]).toEqual(Array(2).fill(expect.stringContaining("Stage 2/2: second")));
    expect(await first.finish()).toMatchObject({ outcome: "inconclusive", scope: "functional", resumable: true });

    const second = await open(root, { resume: first.run });
    expect(second.briefing).toContain("Stage 2/2: second");
    // It has tools of its own, and what it writes with them is judged too.
    save(`${OUT}/env.py`, "import os");
    expect(await second.call("Complete")).toContain("Remove the import of os");
    save(`${OUT}/env.py`, "import random");
    expect(await second.call("Complete")).toContain("ended with the outcome clean");
    expect(await second.call("Check")).toContain("has ended");
    expect(read((await second.result).report ?? "")).toContain("an agent outside Faultline");

    expect((await open(root)).briefing).toBeUndefined();
  });

  it("ends the programs of a call that is cancelled, and keeps the stage open", async () => {
    const { root } = project(FLOW.replace("echo {DUT}", "sleep 987.6"));
    const { run, tools, call, finish } = await open(root);
    const isSleeping = () => spawnSync("pgrep", ["-f", "^sleep 987.6"]).status === 0;
    const cancel = new AbortController();
    const calling = callTool(tools, { name: "Top", arguments: "{}" }, undefined, { ...run, signal: cancel.signal });
    await vi.waitUntil(isSleeping, 60_000);
    cancel.abort(new CancelledError());
    await expect(calling).rejects.toMatchObject({ name: "CancelledError" });
    expect(isSleeping()).toBe(false);
    await call("WriteTextFile", { path: `${OUT}/a.md`, content: "a" });
    expect(await call("Complete")).toContain("Stage 2/2: second");
    await finish();
  });

  it("ends on a cancel, and throws for a design that does not load", async () => {
    const { root, edit } = project(FLOW);
    const { run, result } = await open(root);
    run.cancel();
    await expect(result).rejects.toMatchObject({ name: "CancelledError" });

    edit("counter.sv", "count <= 0", "count <= ");
    await expect(open(root)).rejects.toThrow(/counter.sv:4/);
  });
});
