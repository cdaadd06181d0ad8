import { chmodSync, linkSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { chooseSandbox } from "../../../src/app/sandbox";
import { type ProcessSpec, runProcess } from "../../../src/process/run";
import { viewOf } from "../../../src/process/sandbox/view";
import * as locations from "../../../src/workspace/locations";
import { Workspace } from "../../../src/workspace/workspace";
import { tempFolder } from "../../support/temp-workspace";
import { testHost } from "../../support/test-run";

/** A made-up home folder with a workspace in `work/app`. Each file holds its own name. */
async function homeWith(names: string[], { forModel = true, root = "work/app", listed = "" } = {}) {
  const files = Object.fromEntries(names.map((name) => [name, `${name}\n`]));
  const home = tempFolder({ ...files, [path.join(root, ".faultlineignore")]: listed });
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const host = testHost(path.join(home, root));
  const workspace = new Workspace(host);
  const sandbox = await chooseSandbox({ host, workspace }, { forModel, signal: new AbortController().signal });
  const run = (script: string, more: Partial<ProcessSpec> = {}) =>
    runProcess({
      ...{ command: "sh", args: ["-s"], input: script, cwd: workspace.root, timeoutMs: 60_000 },
      ...{ reads: [], writes: [], sandbox, ...more },
    });
  // The names come on standard input, since a path among the arguments counts as declared.
  const readable = async (more: Partial<ProcessSpec> = {}) => {
    const { stdout } = await run(names.map((name) => `cat "$HOME/${name}"`).join("\n"), more);
    return stdout.split("\n").filter(Boolean);
  };
  return { home, root: workspace.root, run, readable };
}

const SECRETS = [
  ...["notes.txt", ".ssh/id_rsa", ".config/gh/hosts.yml", ".local/share/app/auth.json", "work/other/main.c"],
  ...["work/app/.env", "work/app/deep/er/.env.local", "work/app/tls/server.key", "work/app/.git/config"],
];

test("the home folder is empty but for the workspace, and the workspace has no secrets", async () => {
  const plain = ["work/app/main.c", "work/app/.env.example"];
  const { readable } = await homeWith([...plain, ...SECRETS]);
  expect(await readable()).toEqual(plain);
  expect(await readable({ sandbox: false })).toEqual([...plain, ...SECRETS]);
});

test("toolchains in the home folder work with no set-up, and bring no secrets with them", async () => {
  const tools = [
    ...["llvm/bin/clang", "llvm/lib/runtime.a", ".local/bin/tool", ".local/lib/python/site.py", ".deploy/bin/deploy"],
    ...[".local/share/pipx/venv/bin/linked", ".local/share/pipx/venv/lib/module.py", "my sdk/part.h", "libs/libx.so"],
    ...["work/app/.env/pyvenv.cfg", "work/app/.env/lib/cacert.pem"],
  ];
  const secrets = [".deploy/token", "llvm/.env", ...SECRETS.filter((name) => name !== "work/app/.env")];
  const { home, readable } = await homeWith([...tools, ...secrets]);
  symlinkSync("../share/pipx/venv/bin/linked", path.join(home, ".local/bin/linked"));
  const PATH = [...["llvm/bin", ".local/bin", ".deploy/bin"].map((bin) => path.join(home, bin)), process.env.PATH];
  const env = { PATH: PATH.join(":"), VENDOR_SDK: `${home}/my sdk`, LD_LIBRARY_PATH: `/usr/lib:${home}/libs` };
  expect(await readable({ env })).toEqual(tools);
});

test("a program is found through a chain of links in the home folder", async () => {
  const { home, run } = await homeWith(["versions/3.1/lib/data"]);
  const program = tempFolder({ "bin/tool": `#!/bin/sh\ncat "$HOME/current/lib/data"`, "lib/empty": "" });
  chmodSync(path.join(program, "bin/tool"), 0o755);
  symlinkSync(path.join(program, "bin"), path.join(home, "versions/3.1/bin"));
  symlinkSync("versions/3.1", path.join(home, "current"));
  const { stdout } = await run("", { command: path.join(home, "current/bin/tool") });
  expect(stdout).toBe("versions/3.1/lib/data\n");
});

test("folders that a build's flags or the workspace's links name are seen, with their neighbours", async () => {
  const needed = ["sdk/include/a.h", "sdk/common/b.h", "work/shared/c.h", "ip/rtl/d.v", "sys root/e.h", "vendor/f.c"];
  const { home, root, readable } = await homeWith([...needed, ...SECRETS]);
  symlinkSync(path.join(home, "vendor"), path.join(root, "vendor"));
  symlinkSync(path.join(home, "notes.txt"), path.join(root, "notes.h"));
  const flags = [`-I${home}/sdk/include`, "-isystem../shared", `+incdir+../../ip/rtl`, `--sysroot=${home}/sys root`];
  expect(await readable({ args: ["-s", "--", ...flags] })).toEqual(needed);
});

test("so is code that a source includes by a path that leaves the workspace, unless a model wrote the source", async () => {
  const needed = ["work/common/a.h", "work/common/beside.h", "ip/b.vh"];
  const { home, root, readable } = await homeWith([
    ...needed,
    "work/app/tests/dut.yaml",
    "work/other/c.h",
    "docs/d.txt",
  ]);
  writeFileSync(path.join(root, "main.c"), '#include "../common/a.h"\n#include "../../docs/d.txt"\n');
  writeFileSync(path.join(root, "top.v"), `\`include "${home}/ip/b.vh"\n`);
  writeFileSync(path.join(root, "tests/model.c"), '#include "../../other/c.h"\n');
  expect(await readable()).toEqual([...needed, "work/app/tests/dut.yaml"]);
});

test("thousands of links to headers, in the workspace and beyond it, do not keep a program from starting", async () => {
  const { home, root, run } = await homeWith(["work/app/own.h", "sdk/0.h", "notes.txt"]);
  for (let index = 1; index <= 3100; index++) {
    linkSync(path.join(home, "sdk/0.h"), path.join(home, `sdk/${index}.h`));
    symlinkSync(`../../sdk/${index}.h`, path.join(root, `${index}.h`));
  }
  symlinkSync("own.h", path.join(root, "alias.h"));
  expect((await run("cat 3100.h alias.h ~/notes.txt")).stdout).toBe("sdk/0.h\nwork/app/own.h\n");
});

test("a workspace in ~/.config is seen, and so is a Faultline that is installed there, but nothing else of it", async () => {
  const shown = [".config/wm/main.c", ".config/nvm/faultline/src/plugin.py"];
  const { home, readable } = await homeWith([...shown, ".config/gh/hosts.yml"], { root: ".config/wm" });
  expect(await readable()).toEqual(shown.slice(0, 1));
  const installed = vi.spyOn(locations, "assetPath");
  onTestFinished(() => installed.mockRestore());
  installed.mockImplementation((...names) => path.join(home, ".config/nvm/faultline", ...names));
  expect(await readable()).toEqual(shown);
});

test("flags and links cannot open up the home folder or its secrets", async () => {
  const { home, root, readable } = await homeWith(SECRETS);
  symlinkSync(home, path.join(root, "home"));
  symlinkSync(path.join(home, ".config"), path.join(root, "settings"));
  const flags = [`-I${home}`, `-I${home}/.ssh`, `-I${home}/..`, "-include", `${home}/.config/gh/hosts.yml`, "./.env"];
  expect(await readable({ args: ["-s", "--", ...flags], reads: [home, path.join(root, ".env")] })).toEqual([]);
});

test("the rest of the checkout around a workspace is seen, without its secrets", async () => {
  const { readable } = await homeWith(["work/common/a.h", "work/.git/config", "work/.env", "notes.txt"]);
  expect(await readable()).toEqual(["work/common/a.h"]);
});

test("a workspace that is the home folder still hides its secrets", async () => {
  const { readable } = await homeWith(["main.c", ".ssh/config", ".config/gh/hosts.yml", ".bashrc"], { root: "." });
  expect(await readable()).toEqual(["main.c"]);
});

test.each([
  { forModel: true, seen: ["work/app/top.v"] },
  { forModel: false, seen: ["work/app/top.v", "work/app/ip/core.v", "work/app/a.secret"] },
])("what .faultlineignore lists is hidden only from a model's run: $forModel", async ({ forModel, seen }) => {
  const names = ["work/app/top.v", "work/app/ip/core.v", "work/app/a.secret", "work/app/.env"];
  expect(await (await homeWith(names, { forModel, listed: "ip/\n*.secret" })).readable()).toEqual(seen);
});

test("hundreds of test keys, and a secret that has gone, do not keep a program from starting", async () => {
  const keys = Array.from({ length: 300 }, (_, index) => `work/app/certs/${index}.pem`);
  const { root, run } = await homeWith([...keys, "work/app/sub/.env"]);
  expect((await run("ls certs | wc -l")).stdout.trim()).toBe("0");
  rmSync(path.join(root, "sub/.env"));
  expect((await run("echo ran")).stdout).toBe("ran\n");
});

test.each(["tls.c", "tls.py", "tls.mjs", "tls.ts"])("%s is seen in a folder that is full of keys", async (name) => {
  const keys = Array.from({ length: 10 }, (_, index) => `work/app/tls/${index}.pem`);
  expect(await (await homeWith([...keys, `work/app/tls/${name}`])).readable()).toEqual([`work/app/tls/${name}`]);
});

test("a system folder of certificates that a variable names adds nothing to hide, since each path slows the start", () => {
  const rulesWith = (env: Record<string, string>) =>
    viewOf(
      { program: "/bin/sh", args: [], env, cwd: "/", reads: [], writes: [] },
      { roots: [], withheld: [], linked: [] },
    ).rules;
  expect(readdirSync("/etc/ssl/certs").join()).toContain(".pem");
  expect(rulesWith({ CERTIFICATE_DIR: "/etc/ssl/certs" })).toEqual(rulesWith({}));
});

test("only what is declared can be changed, and secrets not even there", async () => {
  const { home, root, run } = await homeWith(["work/app/.env"]);
  const script = "for f in out/made made ~/made .env; do echo new >$f && echo $f; done";
  expect((await run(script, { writes: [path.join(root, "out")] })).stdout).toBe("out/made\n");
  expect((await run(script, { writes: [root] })).stdout).toBe("out/made\nmade\n");
  expect(readdirSync(home)).toEqual(["work"]);
});

test("links can be made only where that is declared", async () => {
  const { root, run } = await homeWith([]);
  await run("ln -s target refused", { writes: [root] });
  await run("ln -s target allowed", { writes: [root], makesLinks: true });
  expect(readdirSync(root)).toEqual([".faultlineignore", "allowed"]);
});
