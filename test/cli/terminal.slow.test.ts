import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { command, edit } from "../chat/acting";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
/** Python's, since the flags of `script` differ from one system to the next. */
const ON_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

test("on a terminal, only what is typed after a question answers it, and Ctrl-C stops the turn", async () => {
  const root = tempFolder({ "a.c": "old\n" });
  const model = await testModel([
    { calls: [edit("a.c", "old", "new\u202e"), command("touch refused"), command("touch approved")] },
    { calls: [command("touch stopped")] },
  ]);
  const env = { ...model.env, FAULTLINE_HOME: tempFolder() };
  const args = ["-c", ON_A_TERMINAL, process.execPath, CLI, "ask", "Do it"];
  const terminal = execa("python3", args, { cwd: root, env, reject: false, timeout: 300_000 });
  let screen = "";
  terminal.stdout.on("data", (chunk) => {
    screen += chunk;
  });

  terminal.stdin.write("y\nalways\ny");
  for (const [subject, keys] of [
    ["\\+new‹U\\+202E›", "no marks, please\r"],
    ["touch refused", "never\r"],
    ["touch approved", "y\r"],
    ["touch stopped", "\x03"],
  ] as const) {
    await vi.waitFor(() => expect(screen).toMatch(new RegExp(`${subject}.*\\s+.*Approve\\?`)), 120_000);
    terminal.stdin.write(keys);
  }
  expect((await terminal).exitCode).toBe(130);
  expect([readdirSync(root).sort(), readFileSync(path.join(root, "a.c"), "utf8")]).toEqual([
    ["a.c", "approved"],
    "old\n",
  ]);
  expect(JSON.stringify(model.requests[1])).toContain("They said: no marks, please");
});
