import { statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { type ProcessSpec, runProcess } from "../../src/process/run";
import { tempFolder } from "../support/temp-workspace";

describe.each([true, false])("with sandbox %s", (sandbox) => {
  const shell = (script: string, limits: ProcessSpec["limits"], cwd = tempFolder()) =>
    runProcess({
      command: "sh",
      args: ["-c", script],
      cwd,
      timeoutMs: 60_000,
      reads: [],
      writes: [cwd],
      sandbox,
      limits,
    });

  test("a program that uses too much memory, in any of its processes, is ended and told why", async () => {
    // tail holds a line until it ends.
    const result = await shell("(head -c 60000000 /dev/zero; sleep 600) | tail -n 1", { memoryMb: 40 });
    expect(result).toMatchObject({ exceeded: "memory", timedOut: false });
    expect(result.stderr).toContain("used more than 40 MB of memory");
  });

  test("so is one that starts too many processes", async () => {
    const result = await shell("for i in $(seq 30); do sleep 600 & done; wait", { processes: 20 });
    expect(result).toMatchObject({ exceeded: "processes", timedOut: false });
  });

  test("a file stops growing at the limit", async () => {
    const folder = tempFolder();
    const { exitCode } = await shell("head -c 3000000 /dev/zero >big", { fileMb: 1 }, folder);
    expect([exitCode, statSync(path.join(folder, "big")).size]).toEqual([153, 1024 * 1024]);
  });

  test("a program within its limits is left alone", async () => {
    expect(await shell("sleep 1.2", { memoryMb: 40, processes: 20 })).toMatchObject({ exitCode: 0, stderr: "" });
  });
});
