import iconv from "iconv-lite";
import { describe, expect, it, vi } from "vitest";
import { withDefaults } from "../../../src/verify/flow";
import { loadStageFile, modelOf } from "../../../src/verify/stages/stage-file";
import { Workspace } from "../../../src/workspace/workspace";
import { tempFolder } from "../../support/temp-workspace";

const workspaceOf = (files: Record<string, string | Uint8Array>) => new Workspace({ roots: [tempFolder(files)] });
const load = (yaml: string | Uint8Array, more = {}) =>
  loadStageFile(workspaceOf({ "flow.yaml": yaml, ...more }), "flow.yaml");

const PLAN = `mission:
  name: Vérification
stage:
  - name: plan
    task:
      - Read it
      - Note: be brief
    checker:
      - clss: BashScriptChecker
        args: { cmd: "echo $(pwd)", timeout: 60 }
`;

describe("loadStageFile", () => {
  it.each([
    ["UTF-8", PLAN],
    ["a byte order mark and CRLF", `\ufeff${PLAN.replaceAll("\n", "\r\n")}`],
    ["UTF-16", iconv.encode(PLAN, "utf-16le", { addBOM: true })],
    ["Latin-1", iconv.encode(PLAN, "latin1")],
    ["document markers", `---\n${PLAN}...\n`],
  ])("reads a file saved with %s", async (_, yaml) => {
    expect(await load(yaml)).toMatchObject({
      missionName: "Vérification",
      stages: [{ name: "plan", task: ["Read it", "Note: be brief"], checkers: [{ args: { cmd: "echo $(pwd)" } }] }],
    });
  });

  it.each([
    ["a tab", "stage:\n\t- name: a\n", 2, "not valid YAML"],
    ["a repeated key", "stage:\n  - name: a\n    name: b\n", 3, "not valid YAML"],
    ["an unquoted placeholder", "stage:\n  - name: a\n    output_files:\n      - {OUT}/a.md\n", 4, "not valid YAML"],
    ["an unquoted glob", "stage:\n  - name: a\n    output_files: [*.md]\n", 3, "Quote text"],
    ["nothing", "# later\n", 1, "is empty"],
    ["a list at the top", "- name: a\n", 1, "expected a map of keys"],
    ["an empty stage list", "\nstage: []\n", 2, "at least one stage"],
    ["`stages` for `stage`", "mission: {}\nstages:\n  - name: a\n", 2, 'Write "stage"'],
    ["a stage with no name", "stage:\n  - name: a\n  - desc: b\n", 3, '"name" has no value'],
    ["a misspelt stage key", "stage:\n  - name: a\n    checkers: []\n", 3, '"checkers" is not a key here'],
    ["a repeated name", "stage:\n  - name: a\n  - name: a\n", 3, 'also called "a"'],
    [
      "an unknown checker",
      "stage:\n  - name: a\n    stage:\n      - name: b\n        checker:\n          - clss: Magic\n",
      6,
      'no checker "Magic"',
    ],
    ["a missing script", "stage:\n  - name: a\n    checker:\n      clss: ./gone.sh\n", 4, "does not exist"],
    [
      "a missing argument",
      "stage:\n  - name: a\n    checker:\n      - clss: BashScriptChecker\n",
      4,
      '"cmd" has no value',
    ],
    ["a wrong argument", PLAN.replace("60", "soon"), 10, '"timeout" is wrong'],
    ["a missing guide", "stage:\n  - name: a\n    guide: gone.md\n", 3, "gone.md does not exist"],
    ["an unknown provider", "\nmodel_type: other\n", 2, '"model_type" is wrong'],
    ["a file that includes itself", "include: [flow.yaml]\n", 1, "including itself"],
    ["a newer version", "version: 2\n", 1, "version 1 only"],
  ])("refuses %s at its line", async (_, yaml, line, message) => {
    const error = await load(yaml).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "UserError", message: expect.stringContaining(message) });
    expect(error.message).toMatch(new RegExp(`^flow.yaml:${line}: `));
  });

  it("names the included file that is at fault", async () => {
    await expect(load("include: base.yaml", { "base.yaml": "\nstage: 3" })).rejects.toThrow(/^base.yaml:2: /);
  });

  it("merges maps and replaces lists across includes", async () => {
    const base =
      "openai: { model_name: a, temperature: 0.5 }\nmission: { prompt: { system: Be brief } }\nstage: [{ name: old }]";
    const file = await load("include: [base.yaml]\nopenai: { model_name: b }\nstage: [{ name: new }]\nembed: {}", {
      "base.yaml": base,
    });
    expect(file).toMatchObject({ systemPrompt: "Be brief", stages: [{ name: "new" }], ignoredKeys: ["embed"] });
    expect(modelOf(file)).toEqual({ model: "openai/b", temperature: 0.5 });
  });

  it("fills in variables from the environment before parsing", async () => {
    vi.stubEnv("FLOW_TEST_RUN", "false");
    const { stages } = await load(`stage:
  - { name: "$(FLOW_TEST_UNSET: first)", skip: not $(FLOW_TEST_RUN: true), need_human_check: true }
  - { name: gone, ignore: true }
`).finally(() => vi.unstubAllEnvs());
    expect(stages).toMatchObject([{ name: "first", skip: true, checkers: [{ clss: "HumanChecker" }] }]);
  });

  it.each([
    ["mission: { name: x }", undefined],
    ["openai: { model_name: '', openai_api_key: }", undefined],
    [
      "openai: { model_name: a/b, openai_api_key: k, openai_api_base: u, max_tokens: '9', top_p: 1, temperature: 0 }",
      { model: "openai/a/b", apiKey: "k", baseUrl: "u", maxTokens: 9, topP: 1, temperature: 0 },
    ],
    [
      "model_type: anthropic\nopenai: { model_name: a }\nanthropic: { model: c, api_key: k }",
      { model: "anthropic/c", apiKey: "k" },
    ],
  ])("reads the model from %j", async (yaml, expected) => {
    expect(modelOf(await load(yaml))).toEqual(expected);
  });
});

describe("withDefaults", () => {
  it("keeps the ten built-in stages unless the user lists their own", async () => {
    const workspace = workspaceOf({});
    const renamed = await withDefaults(workspace, await load("mission: { name: Mine }"));
    expect([renamed.missionName, renamed.stages?.length]).toEqual(["Mine", 10]);
    expect((await withDefaults(workspace, await load(PLAN))).stages).toHaveLength(1);
  });

  it("refuses a tool that would replace a built-in one", async () => {
    const own = await load("tools: [{ name: Complete, description: x, cmd: 'true' }]");
    await expect(withDefaults(workspaceOf({}), own)).rejects.toThrow('already a tool "Complete"');
  });
});
