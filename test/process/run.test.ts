import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { type ProcessSpec, runProcess } from "../../src/process/run";
import { CancelledError } from "../../src/protocol/errors";
import { tempFolder } from "../support/temp-workspace";

const shell = (script: string, more: Partial<ProcessSpec> = {}) =>
  runProcess({
    command: "sh",
    args: ["-c", script],
    cwd: tempFolder(),
    timeoutMs: 30_000,
    reads: [],
    writes: [],
    ...more,
  });

/** A process that was killed but not yet collected by its new parent counts as gone. */
const isRunning = (pid: string) =>
  execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" })
    .split("\n")
    .some((line) => new RegExp(`^\\s*${pid.trim()}\\s+[^Z\\s]`).test(line));

test("a failure is a result, with input passed and both outputs kept", async () => {
  expect(await shell("cat; echo bad >&2; exit 3", { input: "héllo" })).toMatchObject({
    exitCode: 3,
    stdout: "héllo",
    stderr: "bad\n",
    timedOut: false,
  });
});

test("arguments reach the program as they are", async () => {
  const { stdout } = await shell("", { command: "printf", args: ["%s|", "a b", "$(id); *"] });
  expect(stdout).toBe("a b|$(id); *|");
});

test("a flood keeps its start and its end, and every line is still seen", async () => {
  let lines = 0;
  const result = await shell("seq 1 100000", { outputLimit: 100, onLine: () => lines++ });
  expect(result.stdout).toMatch(/^1\n2\n[\s\S]*characters left out[\s\S]*\n100000\n$/);
  expect(result.stdout.length).toBeLessThan(150);
  expect([result.truncated, lines]).toEqual([true, 100_000]);
});

test("a time limit ends the program", async () => {
  expect(await shell("sleep 600", { timeoutMs: 50 })).toMatchObject({ timedOut: true, exitCode: undefined });
});

test("a cancel ends the whole group", async () => {
  const controller = new AbortController();
  let grandchild = "";
  const onLine = (line: string) => {
    grandchild = line;
    expect(isRunning(grandchild)).toBe(true);
    controller.abort(new CancelledError());
  };
  await expect(shell("trap '' TERM; sleep 600 & echo $!; wait", { signal: controller.signal, onLine })).rejects.toThrow(
    CancelledError,
  );
  await expect.poll(() => isRunning(grandchild)).toBe(false);
});

test("what a program leaves running ends with it", async () => {
  const { stdout } = await shell("sleep 600 & echo $!");
  await expect.poll(() => isRunning(stdout)).toBe(false);
});

test("keys stay out of the environment", async () => {
  vi.stubEnv("OPENAI_API_KEY", "canary");
  vi.stubEnv("GITHUB_TOKEN", "canary");
  vi.stubEnv("KEYBOARD", "kept");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stdout } = await shell("env", { env: { ADDED: "yes" } });
  expect(stdout).not.toContain("canary");
  expect(stdout.split("\n")).toEqual(expect.arrayContaining(["KEYBOARD=kept", "ADDED=yes"]));
});

test("a missing program is named", async () => {
  await expect(shell("", { command: "no-such-program" })).rejects.toThrow(/no-such-program was not found/);
});
