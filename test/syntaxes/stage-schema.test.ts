import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json";
import { loadStageFile } from "../../src/verify/stages/stage-file";
import { assetPath } from "../../src/workspace/locations";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

const read = (file: string) => readFileSync(assetPath(file), "utf8");
const schema = JSON.parse(read(manifest.contributes.yamlValidation[0]?.url ?? ""));
const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
const problems = (yaml: string) => (validate(parse(yaml)) ? [] : validate.errors);

it.each(globSync("stages/*.yaml", { cwd: assetPath() }))("accepts %s", (file) => {
  expect(problems(read(file))).toEqual([]);
});

it("accepts the manual's examples", () => {
  const examples = [...read("docs/stages.md").matchAll(/```yaml\n([\s\S]*?)```/g)];
  expect(examples.length).toBeGreaterThan(1);
  expect(examples.flatMap(([, yaml = ""]) => problems(yaml))).toEqual([]);
});

it.each([
  [true, "stage: [{ name: 1, task: One line, output_files: a.md, checker: { clss: HumanChecker } }]"],
  [true, "stage: [{ name: a, desc: null, checker: null, stage: null, skip: not true, hide_rtl: true }]"],
  [true, "stage: [{ name: a, checker: [{ clss: BashScriptChecker, args: { cmd: ls, need_human_check: true } }] }]"],
  [true, "{ version: 1, another_tools_key: 1, model_type: null, openai: { temperature: '0.5', max_tokens: 9 } }"],
  [false, "stage: []"],
  [false, "stage: [{ desc: No name }]"],
  [false, "stage: [{ name: a, stage: [{ name: b, output_file: a.md }] }]"],
  [false, "stage: [{ name: a, checker: [{ args: {} }] }]"],
  [false, "stage: [{ name: a, checker: [{ clss: LineCoverageChecker, args: { min_line_coverage: [] } }] }]"],
  [false, "version: 2"],
  [false, "model_type: other"],
  [false, "tools: [{ name: a b, description: x, cmd: y }]"],
])("says %s of %s, as the loader does", async (valid, yaml) => {
  const workspace = new Workspace({ roots: [tempFolder({ "flow.yaml": yaml })] });
  const loads = await loadStageFile(workspace, "flow.yaml").then(Boolean, () => false);
  expect({ loads, validates: validate(parse(yaml)) }).toEqual({ loads: valid, validates: valid });
});
