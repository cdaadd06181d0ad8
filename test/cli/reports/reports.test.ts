import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { type Account, checksOf, type Ending } from "../../../src/cli/reports/account";
import { gradeAccount, replayAccount, runAccount } from "../../../src/cli/reports/checks";
import { writeUnfinished } from "../../../src/cli/reports/files";
import { junitReport } from "../../../src/cli/reports/junit";
import { sarifReport } from "../../../src/cli/reports/sarif";
import { sourcesIn } from "../../../src/cli/reports/sources";
import type { Finding } from "../../../src/protocol/findings";
import { tempFolder } from "../../support/temp-workspace";

const BUG: Finding = {
  kind: "heap-buffer-overflow",
  verdict: "confirmed",
  message: "read of 1 byte",
  file: "a.c",
  line: 2,
  function: "last",
  dir: ".faultline/findings/heap-buffer-overflow-1",
};
const DOUBT: Finding = { ...BUG, verdict: "unconfirmed", dir: ".faultline/findings/heap-buffer-overflow-2" };
const TARGET = { file: "a.c", line: 1, function: "last" };
const FUZZ = { reason: "", path: [], executions: 5, findings: [] };
const ROW = { ...FUZZ, target: TARGET, seconds: 1 };
const VERIFY = { scope: "structural" as const, tests: { passed: 1, failed: 0 }, findings: [] };
const SURVIVOR = { id: "m1", file: "a.sv", line: 3, change: "a & b → a | b", diff: "", changedOutputs: [] };
const GRADE = {
  tests: { passed: 1, failed: 0 },
  failures: [],
  coverage: { lines: { covered: 1, total: 1 } },
  mutation: { killed: 1, total: 2, survivors: [SURVIVOR] },
  gate: 85,
  passed: false,
  notes: [],
};
const NOTHING: Account = { checks: [], findings: [] };

const ending = (account: Account, exitCode = 1, complaint?: string): Ending => ({
  ...account,
  command: "fuzz",
  exitCode,
  seconds: 1,
  complaint,
});
const sarifRun = (end: Ending, root = tempFolder()) => JSON.parse(sarifReport(end, sourcesIn(root))).runs[0];

describe("only a pass looks like a pass", () => {
  const replay = (status: "present" | "fixed" | "unknown" | "waived", finding = BUG) =>
    replayAccount([{ dir: finding.dir, status, message: "Why.", finding }]);
  const campaign = (outcome: "clean" | "inconclusive") =>
    runAccount({
      ...FUZZ,
      outcome,
      targets: [
        { ...ROW, outcome },
        { ...ROW, outcome: "error", explanation: "No." },
      ],
    });

  // biome-ignore format: a table
  test.each<[string, Ending, string[], boolean, string[]]>([
    ["clean", ending(runAccount({ ...ROW, outcome: "clean" }), 0), ["passed"], true, []],
    ["a bug", ending(runAccount({ ...ROW, outcome: "bug", findings: [DOUBT, BUG] })), ["failed"], true, ["error", "warning"]],
    ["unconfirmed", ending(runAccount({ ...ROW, outcome: "inconclusive", findings: [DOUBT] }), 3), ["unknown"], true, ["warning"]],
    ["never ran", ending(runAccount({ ...ROW, outcome: "inconclusive", explanation: "No." }), 3), ["unknown"], false, []],
    ["could not start", ending(NOTHING, 2, "No clang."), ["unknown"], false, []],
    ["cancelled", ending(NOTHING, 130, "Stopped."), ["unknown"], false, []],
    ["inconclusive with no reason", ending(NOTHING, 3), ["unknown"], false, []],
    ["nothing changed", ending(runAccount({ ...FUZZ, outcome: "clean", targets: [] }), 0), ["passed"], true, []],
    ["a campaign that passes", ending(campaign("clean"), 0), ["passed", "skipped"], true, []],
    ["a campaign that does not", ending(campaign("inconclusive"), 3), ["unknown", "unknown"], false, []],
    ["a waived check", ending(runAccount({ ...VERIFY, outcome: "clean", stages: [{ name: "a", status: "failed" }] }), 0), ["passed"], true, []],
    ["an unfinished stage", ending(runAccount({ ...VERIFY, scope: "functional", outcome: "inconclusive", stages: [{ name: "a", status: "completed" }, { name: "b", status: "pending" }] }), 3), ["passed", "unknown"], false, []],
    ["no sign-off", ending(runAccount({ ...VERIFY, outcome: "inconclusive", reason: "Icarus.", stages: [{ name: "a", status: "completed" }] }), 3), ["passed", "unknown"], false, []],
    ["below the gate", ending(gradeAccount(GRADE)), ["failed"], true, ["note"]],
    ["a graded test that fails", ending(gradeAccount({ ...GRADE, passed: true, failures: [{ test: "t", message: "No." }] }), 0), ["passed", "failed"], true, ["note"]],
    ["fixed", ending(replay("fixed"), 0), ["passed"], true, []],
    ["waived", ending(replay("waived"), 0), ["skipped"], true, []],
    ["still there, unconfirmed", ending(replay("present", DOUBT), 3), ["unknown"], true, ["warning"]],
    ["not replayed", ending(replay("unknown"), 2), ["unknown"], false, ["error"]],
  ])("%s", (_name, end, statuses, isSuccessful, levels) => {
    expect(checksOf(end).map(({ status }) => status)).toEqual(statuses);
    const count = (wanted: string) => statuses.filter((status) => status === wanted).length;
    expect(junitReport(end)).toContain(`tests="${statuses.length}" failures="${count("failed")}" errors="${count("unknown")}"`);
    const { invocations, results } = sarifRun(end);
    expect(invocations[0].executionSuccessful).toBe(isSuccessful);
    expect(results.map(({ level }: { level: string }) => level)).toEqual(levels);
    if (!isSuccessful) expect(invocations[0].toolExecutionNotifications[0].level).toBe("error");
  });
});

describe("SARIF", () => {
  const resultsFor = (findings: Finding[], root?: string) => sarifRun(ending({ checks: [], findings }), root).results;

  test("a path is escaped, and starts at the repository's root", () => {
    const root = tempFolder({ ".git/HEAD": "", "lib/x": "" });
    const [result] = resultsFor([{ ...BUG, file: "c:d e/50%#é?.c", line: 0 }], path.join(root, "lib"));
    expect(result.locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: "lib/c%3Ad%20e/50%25%23%C3%A9%3F.c", uriBaseId: "%SRCROOT%" },
      region: { startLine: 1 },
    });
  });

  test("a message holds no link, placeholder or control character", () => {
    const [result] = resultsFor([{ ...BUG, message: "[click](https://example.com) {0}\x1b\ud800" }]);
    expect(result.message.text).toContain("\\[click\\](https://example.com) {{0}}\ufffd\n");
  });

  test("a fingerprint outlasts moved lines and another encoding, and tells two findings apart", () => {
    const source = "int last(void) {\n  return a[n];\n  return b[n];\n  return a[n];\n}\n";
    const prints = (text: string | Buffer, shift: number) =>
      resultsFor(
        [2, 3, 4].map((line) => ({ ...BUG, line: line + shift, dir: `d${line + shift}` })),
        tempFolder({ "a.c": text }),
      ).map((result: { partialFingerprints: object }) => JSON.stringify(result.partialFingerprints));
    const before = prints(source, 0);
    expect(new Set(before).size).toBe(3);
    expect(prints(Buffer.from(`\ufeff\n\n${source}`.replaceAll("\n", "\r\n"), "utf16le"), 2)).toEqual(before);
  });
});

test("a report replaces only a report", () => {
  const root = tempFolder({ "parser.c": "int main;", "old.out": '{ "runs": [] }' });
  const at = (name: string) => path.join(root, name);
  expect(() => writeUnfinished({ sarif: at("parser.c") }, "No.")).toThrow(/--sarif cannot write .*other than a report/);
  expect(readFileSync(at("parser.c"), "utf8")).toBe("int main;");
  expect(() => writeUnfinished({ junit: root }, "No.")).toThrow(/--junit cannot write/);
  expect(() => writeUnfinished({ sarif: at("a"), junit: at("a") }, "No.")).toThrow(/both name/);
  writeUnfinished({ sarif: at("old.out") }, "No clang.");
  expect(readFileSync(at("old.out"), "utf8")).toContain("No clang.");
});

test("overloads are test cases of their own, each with its time", () => {
  const row = (line: number, name: string) => ({
    ...ROW,
    outcome: "clean" as const,
    target: { ...TARGET, line, function: name },
  });
  const account = runAccount({ ...FUZZ, outcome: "clean", targets: [row(1, "load"), row(5, "load"), row(9, "save")] });
  expect(junitReport(ending(account, 0)).match(/(?<=classname="a.c" )[^>]*/g)).toEqual(
    ["load:1", "load:5", "save"].map((name) => `name="${name}" time="1"`),
  );
});
