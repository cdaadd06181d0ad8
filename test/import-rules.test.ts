import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tempFolder } from "./support/temp-workspace";

const ROOT = path.resolve(import.meta.dirname, "..");

test("the import rules catch each kind of wrong import", async () => {
  const cwd = tempFolder({
    "src/protocol/a.ts": 'import "node:fs";',
    "src/session/a.ts": 'import type { A } from "../agent/a"; export type B = A;',
    "src/agent/a.ts": 'import "./b"; export type A = string;',
    "src/agent/b.ts": 'import "./a"; import "node:child_process";',
    "src/verify/a.ts": 'import "../agent/a";',
    "src/fuzz/a.ts": 'import "../verify/a"; import "vscode";',
    "src/app/a.ts": 'import "../fuzz/a";',
    "src/cli/a.ts": 'import "../app/a"; import "../agent/a";',
    "src/webview/a.ts": 'import "../app/a";',
  });
  const config = path.join(ROOT, ".dependency-cruiser.cjs");
  const { stdout } = await execa("depcruise", ["--config", config, "--output-type", "json", "src"], {
    cwd,
    preferLocal: true,
    localDir: ROOT,
  });
  const broken = JSON.parse(stdout).summary.violations.map(({ rule }: { rule: { name: string } }) => rule.name);
  expect(broken.sort()).toEqual([
    "cli-layer",
    "free-of-node",
    "fuzz-layer",
    "no-cycles",
    "programs-only-through-process",
    "session-layer",
    "vscode-only-in-extension",
    "webview-layer",
  ]);
});
