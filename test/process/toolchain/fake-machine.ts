import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import type { Machine } from "../../../src/process/toolchain/machine";
import { describeProblem, type Search } from "../../../src/process/toolchain/search";

export interface FakeMachine extends Machine {
  /** The real path of a path on this machine. */
  at(file: string): string;
  file(file: string, content?: string): string;
  /** Adds a program, as the body of a shell script. */
  program(file: string, script?: string): string;
  link(file: string, target: string): string;
}

/** Another computer, as a folder whose /usr/bin is all of its PATH. It starts with no programs. */
export function fakeMachine(traits: Partial<Machine> = {}): FakeMachine {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "faultline-machine-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const at = (file: string) => path.join(root, file);
  const prepare = (file: string) => {
    mkdirSync(path.dirname(at(file)), { recursive: true });
    return at(file);
  };
  const write = (file: string, content: string, mode: number) => {
    writeFileSync(prepare(file), content, { mode });
    return at(file);
  };
  return {
    platform: "linux",
    isRoot: true,
    systemRoot: root,
    ...traits,
    env: { PATH: at("/usr/bin"), HOME: at("/home/user"), ...traits.env },
    at,
    file: (file, content = "") => write(file, content, 0o644),
    // The script itself may use this computer's programs.
    program: (file, script = "") => write(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, 0o755),
    link: (file, target) => {
      symlinkSync(target, prepare(file));
      return at(file);
    },
  };
}

export function found<Toolchain>(search: Search<Toolchain>): Toolchain {
  if ("problem" in search) throw new Error(`Expected a toolchain: ${search.problem.cause}`);
  return search.found;
}

/** What the user would be told, with the machine's own paths. */
export function message(search: Search<unknown>, machine: Machine): string {
  if ("found" in search) throw new Error("Expected a problem, but the toolchain was found.");
  return describeProblem(search.problem, machine).replaceAll(machine.systemRoot, "");
}
