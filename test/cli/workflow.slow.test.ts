import { readFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ensureEnvironment } from "../../scripts/toolchain.mjs";
import { createProgram } from "../../src/cli/program";
import { assetPath } from "../../src/workspace/locations";

const WORKFLOW = assetPath("examples/ci/faultline.yml");
const LINTERS = {
  name: "workflow-checks",
  contents: "actionlint and ShellCheck",
  packages: ["actionlint=1.7", "shellcheck"],
  programs: ["actionlint", "shellcheck"],
};

test("the documented workflow passes actionlint, and its scripts ShellCheck", async () => {
  const bin = await ensureEnvironment(LINTERS);
  const lint = (input: string) =>
    execa(path.join(bin, "actionlint"), ["-shellcheck", path.join(bin, "shellcheck"), "-"], { input, reject: false });
  const text = readFileSync(WORKFLOW, "utf8");
  expect(await lint(text)).toMatchObject({ exitCode: 0, stdout: "" });
  expect((await lint(text.replace('"$BASE"', "$BASE"))).stdout).toContain("SC2086");
});

test("each of its Faultline commands parses", async () => {
  const steps: { run?: string }[] = parse(readFileSync(WORKFLOW, "utf8")).jobs.faultline.steps;
  const lines = steps.flatMap(({ run = "" }) => run.match(/(?<=^faultline ).*/gm) ?? []);
  const reached: string[] = [];
  for (const line of lines) {
    const program = createProgram();
    for (const command of program.commands) command.exitOverride().action(() => void reached.push(command.name()));
    await program.parseAsync(line.split(" "), { from: "user" });
  }
  expect(reached).toEqual(["doctor", "replay", "fuzz", "fuzz", "verify", "verify"]);
});
