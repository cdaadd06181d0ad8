// What the first release offered. Scripts, keybindings, settings and stage files name these, so a row is never removed.
import { expect, test } from "vitest";
import type { z } from "zod";
import manifest from "../package.json";
import { describeTool } from "../src/agent/tool";
import { chatTools } from "../src/chat/tools";
import { createProgram } from "../src/cli/program";
import { parseSettings } from "../src/protocol/settings";
import { CHECKERS } from "../src/verify/checkers";
import { loadStageFile, modelOf } from "../src/verify/stages/stage-file";
import { STAGE_TOOLS } from "../src/verify/tools";
import { Workspace } from "../src/workspace/workspace";
import { tempFolder } from "./support/temp-workspace";
import { testHost } from "./support/test-run";

const words = (text: string) => text.split(" ").filter(Boolean);
const including = (text: string) => expect.arrayContaining(words(text));

test("the editor's commands and views", () => {
  const { commands, views } = manifest.contributes;
  const ids = [...commands.map(({ command }) => command), ...views.faultline.map(({ id }) => id)];
  expect(ids.map((id) => id.replace(/^faultline\./, ""))).toEqual(
    including(
      "fuzzFunction verifyModule askAboutSelection newChat history stop resume selectModel doctor openSettings chat tasks",
    ),
  );
});

test("the settings, with their defaults", () => {
  expect(parseSettings({})).toMatchObject({
    ...{ model: "", baseUrl: "", contextTokens: 128_000, sandbox: true },
    fuzz: {
      ...{ time: 60, roundShare: 0.25, maxSupervisorCalls: 50, maxErrors: 5, maxRetries: 3, maxNodeVisits: 10 },
      ...{ maxIterations: 5, stableRounds: 3, stableGain: 1, continueGain: 5, coverageTarget: 50 },
    },
    verify: { config: "", maxFailedChecks: 10 },
  });
});

test.each([
  [
    "fuzz a.c f --time 1.5 --jobs 2 --seed 0 --harness h.c --keep-going",
    ["a.c", "f"],
    { time: 1.5, jobs: 2, seed: 0, harness: "h.c", keepGoing: true },
  ],
  [
    "verify a.f --top t --spec s.md --config c.yaml --param A=1 --param B=2 --out o --resume --interaction-mode advanced",
    ["a.f"],
    {
      ...{ top: "t", spec: "s.md", config: "c.yaml", param: { A: "1", B: "2" } },
      ...{ out: "o", resume: true, interactionMode: "advanced" },
    },
  ],
  ["ask why so --session abc", [["why", "so"]], { session: "abc" }],
  ["tool find_file", ["find_file", "{}"], {}],
  ["doctor --install", [], { install: true }],
])("faultline %s", (line, args, options) => {
  const program = createProgram();
  const command = program.commands.find((each) => each.name() === words(line)[0])?.action(() => {});
  program.parse(words(`${line} --model none --json --events --yes --no-sandbox --set fuzz.time=5`), { from: "user" });

  expect(command?.processedArgs).toEqual(args);
  expect(command?.opts()).toMatchObject({
    ...options,
    ...{ model: "none", json: true, events: true, yes: true, sandbox: false, set: { "fuzz.time": "5" } },
  });
});

test.each([
  ["semantic_search", "query", "topK"],
  ["read_file", "path", "startLine endLine symbol"],
  ["grep_file", "pattern", "path"],
  ["find_file", "pattern", ""],
  ["call_chain", "methodName", "className direction depth"],
  ["extract_xml", "tagName", "text path"],
  ["task", "question", ""],
  ["update_plan", "", "goal todos progress"],
  ["CurrentTips", "", ""],
  ["Check", "", ""],
  ["Complete", "", ""],
  ["RunTestCases", "", "tests seed"],
  ["ReadTextFile", "path", "start_line line_count"],
  ["WriteTextFile", "path content", ""],
  ["EditTextFile", "path old_text new_text", ""],
  ["SearchText", "", "text path"],
])("the tool %s needs only (%s), and takes (%s)", (name, needed, optional) => {
  const tools = [...chatTools(testHost(tempFolder()), []), ...STAGE_TOOLS].map(describeTool);
  const schema = tools.find((tool) => tool.name === name)?.parameters as z.core.JSONSchema.ObjectSchema;

  expect(words(needed)).toEqual(expect.arrayContaining(schema.required ?? []));
  expect(Object.keys(schema.properties ?? {})).toEqual(including(`${needed} ${optional}`));
});

test.each(
  Object.entries({
    UnityTestChecker: { test_files: ["test_a.py"], seeds: [1, 2], simulated: true, timeout: 5 },
    BashScriptChecker: { cmd: "a", arguments: ["b"], pass_pattern: "c", fail_pattern: { d: "e" }, timeout: 0 },
    ToffeeReportChecker: { report: "r", min_line_coverage: 90, min_functional_coverage: 1, min_toggle_coverage: 0.5 },
    HumanChecker: { message: "m" },
    ScriptChecker: { script: "a.sh", timeout: 5, own: 1 },
    DocumentChecker: { file: "a.md", sections: ["A"], every_port: true },
    CheckpointListChecker: {},
    ReferenceModelChecker: {},
    CoverageModelChecker: {},
    TestRulesChecker: {},
    CheckpointHitChecker: { each: "function" },
    LineCoverageChecker: { min_line_coverage: 80 },
    BugRecordChecker: {},
  }),
)("%s takes its arguments", (name, args) => {
  expect(CHECKERS.get(name)?.args.safeParse(args)).toMatchObject({ success: true });
});

test("a stage file with every key", async () => {
  const root = tempFolder({
    "base.yaml": "mission: { name: Base, prompt: { system: Be brief } }\n",
    "guide.md": "A guide",
    "template.py": "pass",
    "flow.yaml": `version: 1
include: [base.yaml]
template_overwrite: { BUS: axi }
model_type: openai
openai: { model_name: m, openai_api_key: k, openai_api_base: "http://localhost:1/v1", temperature: 0.5, max_tokens: 9, top_p: 1 }
anthropic: { model: a, api_key: k }
tools: [{ name: Look, description: Looks, cmd: "true", parameters: { name: A name }, timeout: 5 }]
stage:
  - name: plan
    desc: Plan it
    task: [Read it]
    guide: guide.md
    templates: [template.py]
    attach: [a.md]
    reference_files: [r.md]
    output_files: [o.md]
    checker: [{ name: mine, clss: BugRecordChecker, args: {} }]
    hide_rtl: true
    need_human_check: true
    skip: not true
    stage: [{ name: kept, skip: true }, { name: dropped, ignore: true }]
`,
  });

  const file = await loadStageFile(new Workspace({ roots: [root] }), "flow.yaml");

  expect(modelOf(file)).toMatchObject({ model: "openai/m", apiKey: "k", temperature: 0.5, maxTokens: 9, topP: 1 });
  expect(file).toMatchObject({
    ...{ missionName: "Base", systemPrompt: "Be brief", variables: { BUS: "axi" }, ignoredKeys: [] },
    tools: [{ name: "Look", parameters: { name: "A name" }, timeout: 5 }],
    stages: [
      {
        ...{ name: "plan", desc: "Plan it", task: ["Read it"], hideRtl: true, skip: false },
        ...{ guides: [{ text: "A guide" }], templates: [{ name: "template.py" }] },
        ...{ attach: ["a.md"], referenceFiles: ["r.md"], outputFiles: ["o.md"] },
        checkers: [{ name: "mine" }, { clss: "HumanChecker" }],
        children: [{ name: "kept", skip: true }],
      },
    ],
  });
});
