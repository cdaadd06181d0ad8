import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { readOverview } from "../../src/app/overview";
import { chosenLeaves, inBatches, leavesOf, testTree } from "../../src/extension/testing/test-tree";
import { anchorFinding, noteReplay, setDismissed } from "../../src/run/finding-state";
import { saveFinding } from "../../src/run/findings";
import { readCoverage, resultId, type StoredResult, saveResult } from "../../src/run/results";
import { testsIn } from "../../src/verify/editor/find-tests";
import { AnchoredFiles } from "../../src/workspace/anchors";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";

const C = "void drop(char *p) {\n  free(p);\n}\nint use(char *p) {\n  drop(p);\n  return *p;\n}\n";
const RTL = "module top;\n  assign y = a + b;\n  assign z = a & b;\nendmodule\n";
const TESTS = "@cocotb.test()\n@cocotb.parametrize(n=[1, 2])\nasync def adds(dut, n): ...\ndef test_plain(): ...\n";
const REPORT = `==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x1
READ of size 1 at 0x1 thread T0
    #0 0x1 in use /another machine/src/a.c:6:10
    #1 0x2 in faultline_harness /another machine/.faultline/build/harness.c:9:3

freed by thread T0 here:
    #0 0x3 in free /usr/lib/asan.cpp:1:1
    #1 0x4 in drop /another machine/src/a.c:2:3
    #2 0x5 in use /another machine/src/a.c:5:3

SUMMARY: AddressSanitizer: heap-use-after-free
`;

function project() {
  const root = tempFolder({
    "src/a.c": C,
    "top.sv": RTL,
    "verification/top/bench/design.json": '{ "version": 1, "sources": { "top": "top" } }',
    "verification/top/test_top.py": TESTS,
  });
  const run = testRun(root);
  const { workspace } = run;
  const anchor = (file: string, line: number) => new AnchoredFiles(workspace).anchor({ file, line });
  async function find() {
    const place = { file: "src/a.c", line: 6 };
    const { dir } = await saveFinding(run, {
      mode: "fuzz",
      finding: { kind: "heap-use-after-free", verdict: "confirmed", message: "a read", ...place },
      identity: "one",
      evidence: {},
      files: { "report.txt": REPORT },
    });
    await anchorFinding(workspace, workspace.absolute(dir), [place]);
    return { dir, folder: workspace.absolute(dir) };
  }
  async function save(
    kind: StoredResult["kind"],
    more: Partial<StoredResult>,
    covered?: Parameters<typeof saveResult>[3],
  ) {
    const place = await (kind === "fuzz" ? anchor("src/a.c", 4) : anchor("top.sv", 1));
    const result = {
      kind,
      name: kind === "fuzz" ? "use" : "top",
      place,
      outcome: "clean" as const,
      findings: [],
      ...more,
    };
    await saveResult(workspace, resultId(kind, result.name), result, covered);
    return resultId(kind, result.name);
  }
  const write = (file: string, text: string | Buffer) => writeFileSync(path.join(root, file), text);
  return { root, workspace, anchor, find, save, write, read: () => readOverview(workspace) };
}

describe("a finding in the overview", () => {
  it("has its stack and where its memory was freed, though another machine found it", async () => {
    const { find, read } = project();
    await find();
    expect((await read()).findings[0]?.related.map(({ file, line, label }) => `${file}:${line} ${label}`)).toEqual([
      "src/a.c:6 in use",
      "src/a.c:2 freed in drop",
      "src/a.c:5 freed through use",
    ]);
  });

  it.each<[string, string | Buffer, number]>([
    ["lines are added above it", `\n\n${C}`, 8],
    ["the file gets a byte order mark and CRLF", `\uFEFF\n${C}`.replaceAll("\n", "\r\n"), 7],
    ["the file is saved as UTF-16", Buffer.from(`\uFEFF\n${C}`, "utf16le"), 7],
  ])("follows its line when %s", async (_, text, line) => {
    const { find, read, write } = project();
    await find();
    write("src/a.c", text);
    expect((await read()).findings[0]?.place).toEqual({ file: "src/a.c", line, columns: [2, 12] });
  });

  it("stands on its own record once its file is gone", async () => {
    const { find, read, root } = project();
    const { dir } = await find();
    rmSync(path.join(root, "src/a.c"));
    expect((await read()).findings[0]).toMatchObject({ place: { file: `${dir}/finding.json` }, related: [] });
  });

  it("is fixed by a replay until it is found again, and dismissed until it is restored", async () => {
    const { find, read, save, workspace } = project();
    const { dir, folder } = await find();
    await save("fuzz", { outcome: "bug", findings: [dir] });
    const files = readdirSync(folder);
    const states = async () => {
      const overview = await read();
      const tests = leavesOf(testTree(overview)).flatMap(({ verdict }) => verdict?.state ?? []);
      return [overview.findings[0]?.state, ...tests].join(" ");
    };
    expect(await states()).toBe("open failed failed");
    utimesSync(path.join(folder, "finding.json"), 1, 1);
    await noteReplay(workspace, folder, "fixed");
    expect([await states(), readdirSync(folder)]).toEqual(["fixed passed skipped", files]);
    await find();
    expect(await states()).toBe("open failed failed");
    await setDismissed(folder, true);
    await find();
    expect(await states()).toBe("dismissed skipped");
    await setDismissed(folder, false);
    expect([await states(), readdirSync(folder)]).toEqual(["open failed failed", files]);
  });
});

describe("stored results", () => {
  it("keep a survivor until its line changes or it is waived", async () => {
    const { anchor, read, save, write } = project();
    const survivor = async (id: string, line: number) => ({
      ...(await anchor("top.sv", line)),
      id,
      change: id,
      changedOutputs: [],
    });
    const survivors = [await survivor("sum", 2), await survivor("and", 3)];
    await save("functional", { out: "verification/top", mutation: { killed: 0, total: 2, survivors } });
    await save("structural", { out: "verification/top" });
    const shown = async () => (await read()).survivors.map(({ change, place }) => `${change}:${place.line}`);
    expect(await shown()).toEqual(["sum:2", "and:3"]);
    write("top.sv", `\n${RTL.replace("a + b", "a - b")}`);
    expect(await shown()).toEqual(["and:4"]);
    write("verification/top/waivers.yaml", "waivers:\n  - survivor: and\n    reason: It is equivalent.\n");
    expect(await shown()).toEqual([]);
  });

  it("add up coverage, and leave out a file that has changed", async () => {
    const { save, workspace, write } = project();
    const ids = [
      await save("fuzz", {}, [
        {
          file: "src/a.c",
          lines: [
            [2, 1],
            [5, 0],
          ],
          branches: [
            [5, 1],
            [5, 0],
          ],
        },
      ]),
      await save("fuzz", { name: "drop" }, [
        {
          file: "src/a.c",
          lines: [
            [5, 2],
            [6, 0],
          ],
          branches: [
            [5, 0],
            [5, 4],
          ],
        },
      ]),
    ];
    write("src/a.c", C.replaceAll("\n", "\r\n"));
    expect(
      (await readCoverage(workspace, ids)).files.map(
        ({ lines, branches }) => `${lines.join(" ")}; ${branches?.join(" ")}`,
      ),
    ).toEqual(["2,1 5,2 6,0; 5,1 5,4"]);
    write("src/a.c", `\n${C}`);
    expect(await readCoverage(workspace, ids)).toEqual({ files: [], stale: ["src/a.c"] });
  });

  it.each(["{", '{ "version": 2 }'])(
    "pass over the file %s, and replace it only if it is not a later one",
    async (text) => {
      const { read, root, save, write } = project();
      const file = `.faultline/results/${await save("fuzz", {})}.json`;
      write(file, text);
      expect((await read()).results).toEqual([]);
      await save("fuzz", {});
      expect(readFileSync(path.join(root, file), "utf8") === text).toBe(text !== "{");
    },
  );
});

describe("RTL tests", () => {
  it.each<[string, string[]]>([
    [TESTS, ["adds:3", "test_plain:4"]],
    ['"""\ndef test_in_text(): ...\n"""\n# @cocotb.test()\nasync def helper(dut): ...', []],
    ["@cocotb.test(\n    skip=False,\n)\nasync def a(dut):\n    def test_inner(): ...\nasync def b(dut): ...", ["a:4"]],
    ["class TestA:\n    def test_a(self): ...\nclass Board:\n    def test_b(self): ...", ["TestA::test_a:2"]],
  ])("are found in %j", (source, expected) => {
    expect(testsIn(source).map(({ name, line }) => `${name}:${line}`)).toEqual(expected);
  });

  it("take the latest verdict of each, fail on any variant, and run together", async () => {
    const { read, save } = project();
    const verdict = (name: string, status: "passed" | "failed", at: number) => ({
      id: `test_top.py::${name}`,
      status,
      at,
    });
    const out = "verification/top";
    const verdicts = [
      verdict("adds/n=1", "passed", 1),
      verdict("adds/n=2", "failed", 1),
      verdict("test_plain", "failed", 1),
    ];
    await save("structural", { out, verdicts, verify: { source: "top.sv" } });
    await save("tests", { out, verdicts: [verdict("test_plain", "passed", 2)] });
    const tree = testTree(await read());
    expect(leavesOf(tree).map(({ label, verdict }) => `${label} ${verdict?.state}`)).toEqual([
      "Structural checks passed",
      "adds failed",
      "test_plain passed",
    ]);
    const batches = (include: string[] | undefined, exclude: string[]) =>
      inBatches(chosenLeaves(tree, include, exclude)).map((batch) => batch.map(({ label }) => label).join("+"));
    expect(batches(undefined, [])).toEqual(["Structural checks", "adds+test_plain"]);
    expect(batches([`file:${out}/test_top.py`], [`test:${out}/test_top.py::adds`])).toEqual(["test_plain"]);
  });
});
