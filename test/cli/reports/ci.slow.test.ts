import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { junitReport } from "../../../src/cli/reports/junit";
import { faultline } from "../../support/cli";
import { tempFolder } from "../../support/temp-workspace";
import { loadSchemas } from "./schemas";

const SOURCE = "my code/50% é#.c";
const FAULTY = `#include <stddef.h>
static int at(const char *data, size_t index) {
  return data[index];
}
int parse_last(const char *data, size_t size) {
  return at(data, size);
}
`;
const RTL = `module hold (input logic clk, input logic rst, input logic d, output logic q);
  always_ff @(posedge clk) q <= q | d;
endmodule
`;

let schemas: Awaited<ReturnType<typeof loadSchemas>>;
beforeAll(async () => {
  schemas = await loadSchemas();
});

/** Runs a command with both reports, which must be valid. */
async function reported(root: string, ...args: string[]) {
  const folder = path.join(tempFolder(), "new");
  const [sarifFile, junitFile] = [path.join(folder, "a.sarif"), path.join(folder, "a.xml")];
  const ran = await faultline(root, [...args, "--json", "--sarif", sarifFile, "--junit", junitFile]);
  const [sarif, junit] = [readFileSync(sarifFile, "utf8"), readFileSync(junitFile, "utf8")];
  expect(schemas.sarifErrors(JSON.parse(sarif))).toEqual([]);
  expect(await schemas.junitErrors(junit)).toEqual([]);
  const [run] = JSON.parse(sarif).runs;
  return { exitCode: ran.exitCode, result: JSON.parse(ran.stdout || "{}"), run, junit };
}

/** Only what git takes of a workspace, at another path. The original is removed. */
async function freshClone(root: string): Promise<string> {
  const clone = tempFolder();
  const git = (...args: string[]) =>
    execa("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: root });
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Findings");
  await git("clone", ".", clone);
  rmSync(root, { recursive: true });
  return clone;
}

test("the schemas refuse what is wrong, and no text breaks the XML", async () => {
  const text = 'a\0\x1b[31m\x85\ud800\uffff]]><&" é😀\r\n';
  const checks = [{ group: text, name: text, status: "failed", message: text, details: text } as const];
  const xml = junitReport({ checks, findings: [], command: "fuzz", exitCode: 1, seconds: 1234.5 });
  expect(xml).toContain("a\\x00\\x1b[31m\\x85\\ud800\\uffff]]&gt;&lt;&amp;&quot; é😀");
  expect(await schemas.junitErrors(xml)).toEqual([]);
  expect(await schemas.junitErrors(xml.replace("classname", "class"))).not.toEqual([]);
  expect(schemas.sarifErrors({ version: "2.1.0", runs: [{ results: [] }] })).not.toEqual([]);
});

test("findings are reported, and replay in a fresh clone, where a damaged one hides no other", async () => {
  const root = tempFolder({ [SOURCE]: FAULTY, "hold.sv": RTL });
  const fuzzed = await reported(root, "fuzz", SOURCE, "parse_last");
  const [crash] = fuzzed.run.results;
  expect(fuzzed.exitCode).toBe(1);
  expect(JSON.stringify(fuzzed.run)).not.toContain(path.basename(root));
  expect(crash).toMatchObject({ ruleId: "heap-buffer-overflow", level: "error" });
  expect(crash.stacks[0].frames).toMatchObject(
    [3, 6].map((startLine) => ({
      location: {
        physicalLocation: { artifactLocation: { uri: "my%20code/50%25%20%C3%A9%23.c" }, region: { startLine } },
      },
    })),
  );
  expect(fuzzed.junit).toMatch(/name="parse_last".*<failure.*confirmed heap-buffer-overflow/);

  const verified = await reported(root, "verify", "hold.sv", "--simulator", "icarus");
  expect(verified).toMatchObject({ exitCode: 3, run: { results: [{ level: "warning" }] } });

  const damaged = ".faultline/findings/a-damaged";
  const clone = await freshClone(root);
  mkdirSync(path.join(clone, damaged));
  writeFileSync(path.join(clone, damaged, "finding.json"), "<<<<<<< HEAD");
  writeFileSync(path.join(clone, SOURCE), `\n\n${FAULTY}`);
  const statuses = ({ result }: { result: { replays: { status: string }[] } }) =>
    result.replays.map(({ status }) => status);
  const replayed = await reported(clone, "replay");
  expect([replayed.exitCode, ...statuses(replayed)]).toEqual([1, "unknown", "present", "present"]);
  expect(replayed.junit).toContain('tests="3" failures="1" errors="2"');
  expect(replayed.run.results).toMatchObject([
    { partialFingerprints: verified.run.results[0].partialFingerprints },
    { partialFingerprints: crash.partialFingerprints, locations: [{ physicalLocation: { region: { startLine: 5 } } }] },
  ]);

  writeFileSync(path.join(clone, SOURCE), FAULTY.replace("at(data, size)", "size ? at(data, size - 1) : 0"));
  const waiver = `waivers: [{ finding: ${verified.result.findings[0].dir}, reason: It is reset outside. }]`;
  writeFileSync(path.join(clone, "verification/hold/waivers.yaml"), waiver);
  const mended = await reported(clone, "replay");
  expect([mended.exitCode, ...statuses(mended)]).toEqual([2, "unknown", "fixed", "waived"]);
});

test.each([
  [["replay"], 0, /name="replay" time="0"\/>/],
  [["fuzz", "missing.c"], 2, /<error .*missing\.c does not exist/],
  [["grade", "--gate", "many"], 2, /<error .*Give a whole number/],
])("%j in an empty folder exits %d, and its reports say so", async (args, exitCode, told) => {
  const ran = await reported(tempFolder(), ...args);
  expect(ran).toMatchObject({ exitCode, junit: expect.stringMatching(told) });
  expect(ran.run.invocations[0].executionSuccessful).toBe(exitCode === 0);
});
