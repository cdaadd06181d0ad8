import { readFileSync } from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { openInDesktopEditor } from "../../scripts/desktop-editor.mjs";
import { fakeMachine } from "../process/toolchain/fake-machine";

afterEach(() => vi.unstubAllEnvs());

/** Puts a `code` on PATH, and returns the file in which it records its arguments. */
function desktopWithCode(version: string, env: Record<string, string> = {}): string {
  const machine = fakeMachine();
  const record = machine.file("/arguments");
  machine.program("/usr/bin/code", `[ "$1" = --version ] && echo ${version} || printf '%s\\n' "$@" > ${record}`);
  const desktop = { DISPLAY: ":0", WAYLAND_DISPLAY: "", WSL_DISTRO_NAME: "", VSCODE_IPC_HOOK_CLI: "" };
  for (const [name, value] of Object.entries({ PATH: machine.env.PATH, ...desktop, ...env })) vi.stubEnv(name, value);
  return record;
}

test("desktop VS Code opens the folder with this repository as the extension", async () => {
  const record = desktopWithCode("1.105.0");
  expect(await openInDesktopEditor("/my examples")).toBe(true);
  expect(readFileSync(record, "utf8").split("\n")).toEqual(
    expect.arrayContaining([
      `--extensionDevelopmentPath=${path.resolve(import.meta.dirname, "../..")}`,
      "/my examples",
    ]),
  );
});

test.each([
  ["that is too old", "1.99.0", {}],
  ["with no display", "1.105.0", { DISPLAY: "" }],
  ["that belongs to a remote window", "1.105.0", { VSCODE_IPC_HOOK_CLI: "set" }],
])("a VS Code %s is left alone", async (_name, version, env) => {
  const record = desktopWithCode(version, env);
  expect(await openInDesktopEditor("/examples")).toBe(false);
  expect(readFileSync(record, "utf8")).toBe("");
});
