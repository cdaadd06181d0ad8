import { existsSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { checkToolchain } from "../../../src/process/toolchain/doctor";
import { searchJavaScript } from "../../../src/process/toolchain/javascript";
import { nodeCandidates } from "../../../src/process/toolchain/node";
import { ensureInstalled } from "../../../src/process/toolchain/on-demand";
import type { Approval, ApprovalRequest } from "../../../src/protocol/host";
import { type FakeMachine, fakeMachine, message } from "./fake-machine";

function machineWithNode(traits: { glibc?: string; hasHooks?: boolean } = {}): FakeMachine {
  const machine = fakeMachine();
  const node = { path: machine.at("/usr/bin/node"), version: "20.19.0", arch: "x64", hasHooks: true, ...traits };
  machine.program("/usr/bin/node", `echo '${JSON.stringify(node)}'`);
  machine.program("/usr/bin/npm", 'mkdir -p "$3"');
  machine.program("/usr/bin/touch", 'exec /usr/bin/env touch "$@"');
  machine.program("/usr/bin/micromamba");
  mkdirSync(machine.at("/project"));
  return machine;
}

test("the version that a project pins comes first, then PATH's, then the newest that is installed", () => {
  const machine = machineWithNode();
  const [old, pinned, newest] = ["v9.1.0", "v20.11.1", "v22.3.0"].map((name) =>
    machine.program(`/home/user/.nvm/versions/node/${name}/bin/node`),
  );
  machine.file("/project/.nvmrc", "\uFEFFv20\r\n");
  expect(nodeCandidates(machine, machine.at("/project/src"))).toEqual([
    pinned,
    machine.at("/usr/bin/node"),
    newest,
    old,
  ]);
});

test("a Node that is too old is named", async () => {
  const machine = machineWithNode({ hasHooks: false });
  expect(message(await searchJavaScript(machine, machine.at("/project")), machine)).toMatch(
    /needs Node.js 18.19.*\/usr\/bin\/node is 20.19.0.*doctor --install/,
  );
});

test.each([
  ["2.36", "main.ts", ["sysroot_linux-64", "@jazzer.js/core"]],
  ["2.39", "main.ts", ["@jazzer.js/core"]],
  ["2.36", "main.c", []],
])("with glibc %s, doctor plans for a project with %s: %j", async (glibc, file, expected) => {
  const machine = machineWithNode({ glibc });
  machine.file(`/project/src/${file}`);
  const { plan, checks } = await checkToolchain(machine, machine.at("/project"));
  expect(plan.flatMap(({ command }) => /sysroot_linux-64|@jazzer.js\/core/.exec(command) ?? [])).toEqual(expected);
  expect(checks.find(({ id }) => id === "javascript")?.optional).toBe(expected.length === 0 || undefined);
});

test("a run installs the engine into the cache only with consent, and two runs ask once", async () => {
  const machine = machineWithNode({ glibc: "2.39" });
  const asked: ApprovalRequest[] = [];
  const ensure = (answer: Approval["answer"]) => {
    const host = { approve: async (request: ApprovalRequest) => ({ answer, comment: String(asked.push(request)) }) };
    return ensureInstalled(
      () => searchJavaScript(machine, machine.at("/project")),
      { host, signal: new AbortController().signal },
      machine,
    );
  };
  const cache = machine.at("/home/user/.cache/faultline");
  await expect(ensure("unanswered")).rejects.toThrow("faultline doctor --install");
  expect(existsSync(cache)).toBe(false);

  const [tools] = await Promise.all([ensure("approved"), ensure("approved")]);
  expect(tools.packages.startsWith(cache)).toBe(true);
  expect(asked).toHaveLength(2);
  expect(asked[1]).toMatchObject({ kind: "download", detail: expect.stringContaining("--ignore-scripts") });

  rmSync(path.dirname(tools.packages), { recursive: true });
  machine.program("/usr/bin/npm", "echo 'npm error network'; exit 1");
  await expect(ensure("approved")).rejects.toThrow(/installation failed[\s\S]*npm error network/);
});
