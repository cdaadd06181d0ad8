import { readdirSync } from "node:fs";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { chooseSandbox } from "../../src/app/sandbox";
import { runProcess } from "../../src/process/run";
import type { Approval, Host } from "../../src/protocol/host";
import { Workspace } from "../../src/workspace/workspace";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";
import { testHost } from "../support/test-run";
import { OVERFLOW } from "./projects";

beforeEach(() => {
  // With nothing on PATH there is no bubblewrap.
  vi.stubEnv("PATH", tempFolder());
  vi.stubEnv("FAULTLINE_HOME", tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
});

/** Runs one program as a run would. Says whether it ran, and how often the user was asked. */
async function attempt(root: string, answer: Approval["answer"], more: Partial<Host> = {}) {
  const approve = vi.fn(async () => ({ answer }));
  const host = testHost(root, { approve, ...more });
  const outcome = await chooseSandbox(
    { host, workspace: new Workspace(host) },
    { forModel: false, signal: new AbortController().signal },
  )
    .then((sandbox) =>
      runProcess({ command: "/bin/echo", args: ["ran"], cwd: root, timeoutMs: 30_000, reads: [], writes: [], sandbox }),
    )
    .then(
      ({ stdout }) => stdout.trim(),
      (error: Error) => error.message,
    );
  return { outcome, asked: approve.mock.calls.length };
}

test("where no sandbox works, a yes is asked for once in each workspace, and is kept outside it", async () => {
  const root = tempFolder();
  expect(await attempt(root, "rejected")).toEqual({ outcome: expect.stringContaining("No sandbox"), asked: 1 });
  expect(await attempt(root, "approved")).toEqual({ outcome: "ran", asked: 1 });
  expect(await attempt(root, "rejected")).toEqual({ outcome: "ran", asked: 0 });
  expect(await attempt(tempFolder(), "unanswered")).toEqual({
    outcome: expect.stringContaining("No sandbox"),
    asked: 1,
  });
  expect(readdirSync(root)).toEqual([]);
});

test("with the sandbox turned off nothing is asked, but an untrusted workspace still runs nothing", async () => {
  const settings = () => ({ sandbox: false });
  expect(await attempt(tempFolder(), "rejected", { settings })).toEqual({ outcome: "ran", asked: 0 });
  expect(await attempt(tempFolder(), "approved", { settings, trusted: () => false })).toEqual({
    outcome: expect.stringContaining("Trust the workspace"),
    asked: 0,
  });
});

test("with no terminal the error names --no-sandbox, for which --yes does not stand in", async () => {
  const root = tempFolder(OVERFLOW);
  const { exitCode, stderr } = await faultline(root, ["fuzz", "name.c", "--yes"]);
  expect([exitCode, readdirSync(root)]).toEqual([2, ["name.c"]]);
  expect(stderr).toContain("--no-sandbox");
});
