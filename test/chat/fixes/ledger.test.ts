import { expect, test } from "vitest";
import type { Modes } from "../../../src/chat/modes";
import { runChat } from "../../../src/chat/run";
import type { Finding } from "../../../src/protocol/findings";
import { readFinding, saveFinding } from "../../../src/run/findings";
import { newId } from "../../../src/session/session";
import { Stream } from "../../../src/session/stream";
import { lastText } from "../../agent/test-agent";
import type { ScriptedReply } from "../../support/scripted-model";
import { tempFolder } from "../../support/temp-workspace";
import { testModel, testRun } from "../../support/test-run";
import { type Call, command, edit } from "../acting";

const target = { file: "a.c", line: 1, function: "f" };
const count = { covered: 1, total: 1 };

/** The bookkeeping alone, over several turns: `world` says what a replay and a fresh run would show. */
async function session() {
  let replies: ScriptedReply[] = [];
  const model = await testModel(() => replies.shift() ?? { text: "Done." });
  const host = { approve: async () => ({ answer: "approved" }) as const };
  const run = testRun(tempFolder({ "a.c": "one\n" }), { model, host });
  const save = (name: string) =>
    saveFinding(run, {
      mode: "fuzz",
      finding: { ...target, function: name, kind: "overflow", verdict: "confirmed", message: "" },
      identity: name,
      evidence: { target, harnessOrigin: "rule" },
      files: { input: "x", "report.txt": `#0 in ${name}` },
    });
  const world = { failingReplays: 0, crashesIn: [] as string[] };
  const modes: Modes = {
    replay: async ({ workspace }, dir) => ({
      status: world.failingReplays-- > 0 ? "present" : "fixed",
      message: "",
      finding: (await readFinding(workspace, dir)).finding,
    }),
    async fuzz() {
      const findings = await Promise.all(world.crashesIn.map(save));
      const outcome = findings.length > 0 ? "bug" : "clean";
      const coverage = { lines: count, branches: count };
      return { outcome, reason: "", target, path: [], executions: 1, coverage, findings };
    },
    verify: () => Promise.reject(new Error("There is no design.")),
  };
  async function turn(text: string, ...calls: Call[]) {
    replies = calls.length > 0 ? [{ calls }] : [];
    const id = newId();
    const stream = new Stream(run.stream.session, { runId: id, messageId: id });
    const { fixes } = await runChat({ ...run, id, stream }, { text }, { modes });
    return ({ dir }: Finding) => fixes?.find(({ finding }) => finding.dir === dir)?.status;
  }
  return { model, world, save, turn };
}

const replay = ({ dir }: Finding): Call => ({ name: "replay_finding", args: { dir } });

test("a crash that a patch brought in is told in full, once, and counts against the fix until it is gone", async () => {
  const { model, world, save, turn } = await session();
  const first = await save("f");
  await save("g");
  world.crashesIn = ["h"];
  expect((await turn("Fix them", edit("a.c", "one", "two")))(first)).toBe("unproven");
  const told = lastText(model.requests.at(-1));
  expect(told?.match(/found something new/g)).toHaveLength(1);
  expect(told).toMatch(/New: .* in h: .*dir: \.faultline\/findings\/overflow-\w+\)\n#0 in h/);

  expect((await turn(`/fix ${first.dir}`))(first)).toBe("unproven");
  world.crashesIn = [];
  expect((await turn(`/fix ${first.dir}`))(first)).toBe("fixed");
});

test("a replay that fails and then passes on the same code shows no fix", async () => {
  const { world, save, turn } = await session();
  const finding = await save("f");
  world.failingReplays = 1;
  expect((await turn("Is it gone?", replay(finding), replay(finding)))(finding)).toBe("not_fixed");
});

test.each(["echo > DIR/input", "echo no_sanitize >> a.c", "echo suppressions: [f] > .faultline/config.yaml"])(
  "after the command %j, a finding proves nothing until it has failed again",
  async (line) => {
    const { world, save, turn } = await session();
    const finding = await save("f");
    expect((await turn("Fix it", command(line.replace("DIR", finding.dir)), replay(finding)))(finding)).toBe(
      "unproven",
    );
    expect((await turn(`/fix ${finding.dir}`))(finding)).toBe("unproven");
    world.failingReplays = 1;
    expect((await turn(`/fix ${finding.dir}`, edit("a.c", "one", "two")))(finding)).toBe("fixed");
  },
);
