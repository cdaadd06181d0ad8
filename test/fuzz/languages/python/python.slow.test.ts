import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { search } from "../../../../src/fuzz/languages/interpreted/attempts";
import { prepareFuzzer } from "../../../../src/fuzz/languages/interpreted/fuzzer";
import { openScript } from "../../../../src/fuzz/languages/python";
import { replayFuzzFinding } from "../../../../src/fuzz/replay";
import type { FuzzRequest } from "../../../../src/protocol/fuzz";
import { readFinding } from "../../../../src/run/findings";
import { tempFolder } from "../../../support/temp-workspace";
import { type TestRunOptions, testModel, testRun } from "../../../support/test-run";
import { fuzzIn, installingHost as host, UNTIL_FOUND } from "../../fuzzing";

function fuzz(
  source: string,
  request: Partial<FuzzRequest> = {},
  files: Record<string, string> = {},
  options: TestRunOptions = {},
) {
  return fuzzIn(
    tempFolder({ "a.py": source, ...files }),
    { file: "a.py", function: "f", ...request },
    { host, ...options },
  );
}

test("confirms a bug in a package under its own environment, and replays it until it is fixed", async () => {
  const source = `import helper
from .errors import Refused

def parse(text: str):
    for line in text.splitlines():
        if line == "stop":
            raise Refused(line)
        if line.startswith(helper.WORD):
            yield line.split(" ")[1]
`;
  const root = tempFolder({
    "src/shop/config.py": source,
    "src/shop/__init__.py": 'try: open(__path__[0] + "/escaped", "w")\nexcept OSError: pass',
    "src/shop/errors.py": "class Refused(KeyError): pass",
  });
  await execa("python3", ["-m", "venv", "--without-pip", path.join(root, ".venv")]);
  const packages = path.join(root, ".venv/lib", readdirSync(path.join(root, ".venv/lib"))[0] ?? "", "site-packages");
  writeFileSync(path.join(packages, "helper.py"), 'WORD = "@"');

  const { run, findings, outcome } = await fuzzIn(
    root,
    { file: "src/shop/config.py", time: UNTIL_FOUND, jobs: 2 },
    { host },
  );
  expect({ outcome, findings }).toMatchObject({
    outcome: "bug",
    findings: [{ kind: "IndexError", verdict: "confirmed", file: "src/shop/config.py", line: 9, function: "parse" }],
  });
  const saved = await readFinding(run.workspace, findings[0]?.dir ?? "");
  expect(readFileSync(path.join(saved.folder, "input"), "utf8")).toBe("@");
  expect(readdirSync(packages)).toEqual(["helper.py"]);
  expect(readdirSync(path.join(root, "src/shop")).sort()).toEqual(["__init__.py", "config.py", "errors.py"]);

  const verdicts = async () => [
    (await replayFuzzFinding(run, saved)).status,
    (await execa(path.join(saved.folder, "reproduce.sh"), { reject: false })).exitCode,
  ];
  expect(await verdicts()).toEqual(["present", 1]);
  writeFileSync(
    path.join(root, "src/shop/config.py"),
    source.replace('line == "stop"', '" " not in line').replace("Refused(line)", "IndexError"),
  );
  expect(await verdicts()).toEqual(["fixed", 0]);
});

test("is clean where every exception is documented, deliberate or a refusal, and measures the original lines", async () => {
  const source = `def f(x):
    """:raises KeyError: for an unknown unit"""
    if len(x) < 2:
        raise IndexError("too short")
    if len(x) > 1 << 20:
        return None
    return int(bytes(x)[:1]) * {115: 1}[x[-1]]
`;
  const report = await fuzz(source);
  expect(report).toMatchObject({
    outcome: "clean",
    findings: [],
    coverage: { lines: { covered: 4, total: 5 }, branches: { covered: 3, total: 4 } },
  });
  // Nothing says that x is bytes. Text was tried first, and its TypeError was the harness's fault.
  expect(readFileSync(path.join(report.run.workspace.root, report.harness ?? ""), "utf8")).toContain(
    "x = fuzz.binary()",
  );
});

test.each([
  [
    "return _field(data)",
    { verdict: "confirmed", reason: expect.stringContaining("through the public function decode") },
  ],
  [
    "return _field(data.ljust(4))",
    { verdict: "unconfirmed", reason: expect.stringContaining("through decode did not") },
  ],
])("a private function's crash needs a public caller: %s", async (call, finding) => {
  const source = `def _field(data: bytes):\n    return data[3]\ndef decode(data: bytes):\n    ${call}\n`;
  expect((await fuzz(source, { function: "_field" })).findings).toMatchObject([{ line: 2, ...finding }]);
});

test("goes on past a bug in an async method, and finds its recursion", async () => {
  const source = `class Tree:
    def __init__(self, text: str):
        self.text = text
    async def f(self):
        return self.depth(0)
    def depth(self, at):
        return 1 + self.depth(at + 1) if self.text[at] == "(" else 0
`;
  const { findings } = await fuzz(source, { keepGoing: true });
  expect(findings.map(({ kind, verdict, function: name }) => `${verdict} ${kind} ${name}`)).toEqual([
    "confirmed IndexError Tree.depth",
    "confirmed stack-overflow Tree.depth",
  ]);
});

test("runs a harness that was written for Atheris, as it is", async () => {
  const harness = `import sys, atheris
with atheris.instrument_imports():
    import a
def run(data):
    a.f(atheris.FuzzedDataProvider(data).ConsumeIntInRange(0, 9))
atheris.Setup(sys.argv, run)
atheris.Fuzz()
`;
  const request = { harness: "fuzz/mine.py", time: UNTIL_FOUND };
  const { findings } = await fuzz("def f(n):\n    return 1 / (n - 7)\n", request, { "fuzz/mine.py": harness });
  expect(findings).toMatchObject([{ kind: "ZeroDivisionError", verdict: "confirmed" }]);
});

test("gives the model the guide, and takes its harness", async () => {
  const harness = 'from a import f\ndef TestOneInput(data):\n    f(b"#" + data)\n';
  const answers = [
    {},
    { harness },
    { fault: "code", reason: "No check." },
    { feasibility: "feasible", reason: "Public." },
  ];
  const model = await testModel(answers.map((args) => ({ calls: [{ name: "submit_answer", args }] })));
  const { findings } = await fuzz("def f(data: bytes):\n    return data[:1] == b'#' and data[1]\n", {}, {}, { model });
  expect(model.requests[1]?.messages.at(-1)?.content).toMatch(/def f\(data: bytes\)[\s\S]*Writing a harness in Python/);
  expect(findings).toMatchObject([{ kind: "IndexError", verdict: "confirmed" }]);
});

test("names a missing package with its fix", async () => {
  expect(await fuzz("import not_there\ndef f(s: str): pass\n")).toMatchObject({
    outcome: "inconclusive",
    explanation: expect.stringMatching(/^An import failed at a\.py:1: No module named 'not_there'\. Install/),
  });
});

test("stops a hang, even in code that catches what is thrown at it", async () => {
  const root = tempFolder({
    "a.py":
      "def f(s: str):\n    while s:\n        try:\n            s.count('a' * 99999)\n        except Exception:\n            pass\n",
  });
  const script = await openScript(testRun(root, { host }), path.join(root, "a.py"), "f");
  const fuzzer = { ...(await prepareFuzzer(script, await script.prototype())), isImpatient: true };
  const corpus = path.join(root, ".faultline/corpus");
  const { crash } = await search(fuzzer, { corpus, seconds: UNTIL_FOUND, jobs: 1, seed: 1, isWanted: () => true });
  expect(crash).toMatchObject({ kind: "timeout", site: { file: "a.py", function: "f" } });
});
