import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { findEnvironment } from "../../../src/process/toolchain/conda-environment";
import { checkToolchain, installToolchain } from "../../../src/process/toolchain/doctor";
import { commandLine, followRecipes, type InstallOptions, planInstall } from "../../../src/process/toolchain/install";
import type { Needs } from "../../../src/process/toolchain/search";
import { shellWords } from "../../../src/process/toolchain/shell-words";
import { type FakeMachine, fakeMachine } from "./fake-machine";

const ENVIRONMENTS = "/home/user/.cache/faultline/environments";
const TOOL = { name: "tool", contents: "a tool", packages: ["tool>=1,<2"], programs: ["tool"] };
const BUBBLEWRAP: Needs = { packages: [{ name: "bubblewrap" }] };

function machineWith(programs: Record<string, string>, traits: Parameters<typeof fakeMachine>[0] = {}) {
  const machine = fakeMachine(traits);
  const basics = { touch: 'exec touch "$@"', env: 'exec env "$@"' };
  for (const [name, script] of Object.entries({ ...basics, ...programs })) machine.program(`/usr/bin/${name}`, script);
  return machine;
}

/** A conda client that fills the folder after --prefix, and then runs `ending`. */
function condaClient(ending = ""): string {
  return `while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && touch "$2/bin/tool" && chmod +x "$2/bin/tool"
${ending}`;
}

async function commands(needs: Needs, machine: FakeMachine): Promise<string[]> {
  const recipes = await planInstall(needs, machine);
  return recipes.flatMap(({ steps }) => steps.map((step) => commandLine(step).replaceAll(machine.at("/usr/bin/"), "")));
}

async function install(needs: Needs, machine: FakeMachine, options: Partial<InstallOptions> = {}) {
  const lines: string[] = [];
  const log = (line: string) => lines.push(line);
  const succeeded = await followRecipes(await planInstall(needs, machine), { log, ...options }, machine);
  return { succeeded, log: lines.join("\n") };
}

describe("the plan for an empty machine", () => {
  test.each([
    ["apt-get", / clang llvm '\?exact-name\(libclang-rt-dev\)' python3-pip bubblewrap$/],
    ["dnf", /dnf install --assumeyes clang llvm compiler-rt python3-pip bubblewrap$/],
    ["pacman", /pacman -S --needed --noconfirm clang llvm compiler-rt python-pip bubblewrap$/],
    ["zypper", /zypper install --no-confirm clang llvm python3-pip bubblewrap$/],
  ])("with %s installs the system's packages at once, then the simulation tools", async (manager, packages) => {
    const report = await checkToolchain(machineWith({ [manager]: "" }));
    expect(report.checks.map((check) => check.ok)).toEqual([false, false, false]);
    expect(report.plan.slice(-8).map((step) => step.command)).toEqual([
      expect.stringMatching(packages),
      expect.stringMatching(/python3 -m pip install .* py-rattler==/),
      expect.stringMatching(/create_environment\.py'? .* 'verilator>=5\.036,<6' cocotb=2\.0/),
      expect.stringMatching(/bin\/python -I -m compileall /),
      expect.stringMatching(/^touch /),
      expect.stringMatching(/python3 -m pip install .* py-rattler==/),
      expect.stringMatching(/create_environment\.py'? .* '?iverilog/),
      expect.stringMatching(/^touch /),
    ]);
  });

  test("on macOS uses Homebrew, and never sudo", async () => {
    const machine = machineWith({ sudo: "", "apt-get": "" }, { platform: "darwin", isRoot: false });
    const brew = machine.program("/opt/homebrew/bin/brew");
    const { plan } = await checkToolchain(machine);
    expect(plan[0]?.command).toBe(`${brew} install llvm lld micromamba`);
    expect(plan[1]?.command).toContain(`${path.dirname(brew)}/micromamba create`);
  });

  test("is empty without a package manager, and every check says what to do instead", async () => {
    const report = await checkToolchain(machineWith({}));
    expect(report).toMatchObject({ ok: false, plan: [] });
    for (const check of report.checks) expect(check.detail).toContain("with your package manager");
  });

  test("is empty for a user with no sudo, who is told what to ask root for", async () => {
    const report = await checkToolchain(machineWith({ dnf: "" }, { isRoot: false }));
    expect(report.plan).toEqual([]);
    expect(report.checks[0]?.detail).toContain("`dnf install clang llvm compiler-rt` as root");
    expect(report.checks[1]?.detail).toContain("`dnf install python3-pip` as root");
  });
});

describe("system packages", () => {
  const passwordSudo = '[ "$1" = -n ] && exit 1; exec "$@"';

  test("go through a sudo that needs no password without it being able to ask", async () => {
    const machine = machineWith({ dnf: "", sudo: "" }, { isRoot: false });
    expect(await commands(BUBBLEWRAP, machine)).toEqual(["sudo -n dnf install --assumeyes bubblewrap"]);
  });

  test("that need a password are installed only on a terminal", async () => {
    const machine = machineWith({ sudo: passwordSudo }, { isRoot: false });
    machine.program("/usr/bin/dnf", `touch ${machine.at("/ran")}`);

    const { succeeded, log } = await install(BUBBLEWRAP, machine);
    expect(succeeded).toBe(false);
    expect(log).toMatch(/needs a password.*\n.*sudo .*dnf install/);
    expect(existsSync(machine.at("/ran"))).toBe(false);

    expect((await install(BUBBLEWRAP, machine, { terminal: true })).succeeded).toBe(true);
    expect(existsSync(machine.at("/ran"))).toBe(true);
  });

  test("are installed even when one of apt's sources cannot be refreshed", async () => {
    const machine = machineWith({ "apt-get": '[ "$1" = update ] && exit 100; echo "Setting up, $DEBIAN_FRONTEND"' });
    const { succeeded, log } = await install(BUBBLEWRAP, machine);
    expect(succeeded).toBe(true);
    expect(log).toContain("Setting up, noninteractive");
  });

  test("are given time to stop at a safe point on cancel", async () => {
    const machine = machineWith({});
    machine.program(
      "/usr/bin/dnf",
      `trap 'touch ${machine.at("/tidied")}; exit 1' INT; echo busy; while sleep 0.05; do :; done`,
    );
    const stop = new AbortController();
    const log = (line: string) => line.trim() === "busy" && stop.abort(new Error("Stopped."));
    await expect(install(BUBBLEWRAP, machine, { log, signal: stop.signal })).rejects.toThrow("Stopped.");
    expect(existsSync(machine.at("/tidied"))).toBe(true);
  });

  test("that fail do not keep an environment from being installed", async () => {
    const machine = machineWith({ dnf: "echo No space left >&2; exit 1", micromamba: condaClient() });
    const { succeeded, log } = await install({ ...BUBBLEWRAP, environments: [TOOL] }, machine);
    expect(succeeded).toBe(false);
    expect(log).toContain("No space left");
    expect(findEnvironment(TOOL, machine)).toBeDefined();
  });

  test("that mend nothing are not installed over and over", async () => {
    const machine = machineWith({ brew: "echo poured", micromamba: "" });
    const lines: string[] = [];
    const report = await installToolchain({ log: (line) => lines.push(line.trim()) }, machine);
    expect(report.ok).toBe(false);
    expect(lines.filter((line) => line === "poured")).toHaveLength(1);
  });
});

describe("an environment", () => {
  const needs = { environments: [TOOL] };

  test.each(["micromamba", "mamba", "conda"])("comes from conda-forge alone through %s", async (client) => {
    const [create] = await commands(needs, machineWith({ [client]: "", python3: "" }));
    expect(create).toMatch(new RegExp(`^${client} create .* --override-channels --channel conda-forge 'tool>=1,<2'$`));
  });

  test("is installed through a conda that is only a shell function", async () => {
    const machine = machineWith({});
    machine.env.CONDA_EXE = machine.program("/opt/conda/bin/conda", condaClient());
    expect((await install(needs, machine)).succeeded).toBe(true);
  });

  test("needs no root where there is pip", async () => {
    const machine = machineWith({ python3: "", dnf: "" }, { isRoot: false });
    expect((await commands(needs, machine)).map((line) => line.split(" ")[0])).toEqual(["python3", "python3", "touch"]);
  });

  test("is fetched by a newer Python when python3 is too old", async () => {
    const [fetch] = await commands(needs, machineWith({ python3: "exit 1", "python3.11": "" }));
    expect(fetch).toMatch(/^python3\.11 -m pip install/);
  });

  test("is not attempted when its installer could not be installed", async () => {
    const { succeeded, log } = await install(needs, machineWith({ dnf: "exit 1" }));
    expect(succeeded).toBe(false);
    expect(log).toMatch(/python3-pip\nIt failed \(exit 1\)\.$/);
  });

  test("is installed once, and again only when its packages change", async () => {
    const machine = machineWith({ micromamba: condaClient() });
    await install(needs, machine);
    expect(await commands(needs, machine)).toEqual([]);
    expect(findEnvironment({ ...TOOL, packages: ["tool=2"] }, machine)).toBeUndefined();
  });

  test("can be installed by typing the plan into a shell", async () => {
    const machine = machineWith({ micromamba: condaClient() });
    machine.env.XDG_CACHE_HOME = machine.at("/it's a $cache");
    execFileSync("/bin/sh", ["-ec", (await commands(needs, machine)).join("\n")], { env: machine.env });
    expect(findEnvironment(TOOL, machine)).toContain("/it's a $cache/");
  });

  test("whose install fails leaves nothing behind", async () => {
    const machine = machineWith({ micromamba: condaClient("exit 1") });
    expect((await install(needs, machine)).succeeded).toBe(false);
    expect(readdirSync(machine.at(ENVIRONMENTS))).toEqual([]);
  });

  test("does not count while it is being filled, and is removed on cancel", async () => {
    const machine = machineWith({ micromamba: condaClient("echo filled; sleep 600") });
    const stop = new AbortController();
    const seenMidway: unknown[] = [];
    const log = (line: string) => {
      if (line.trim() !== "filled") return;
      seenMidway.push(findEnvironment(TOOL, machine));
      stop.abort(new Error("Stopped."));
    };
    await expect(install(needs, machine, { log, signal: stop.signal })).rejects.toThrow("Stopped.");
    expect(seenMidway).toEqual([undefined]);
    expect(readdirSync(machine.at(ENVIRONMENTS))).toEqual([]);
  });

  test("survives a concurrent install that fails", async () => {
    const machine = machineWith({ micromamba: condaClient('mkdir "$2/../../first" || exit 1') });
    const plans = await Promise.all([planInstall(needs, machine), planInstall(needs, machine)]);
    const outcomes = await Promise.all(plans.map((plan) => followRecipes(plan, { log() {} }, machine)));
    expect(outcomes.sort()).toEqual([false, true]);
    expect(findEnvironment(TOOL, machine)).toBeDefined();
  });

  test("that a killed install left is removed a day later, and no other is", async () => {
    const machine = machineWith({ micromamba: condaClient() });
    await install(needs, machine);
    const complete = findEnvironment(TOOL, machine) ?? "";
    const [old = "", recent = ""] = ["old", "recent"].map((name) =>
      path.dirname(machine.file(`${ENVIRONMENTS}/${name}/file`)),
    );
    for (const folder of [old, complete]) utimesSync(folder, 0, 0);
    await install(needs, machine);
    expect([old, recent, complete].map((folder) => existsSync(folder))).toEqual([false, true, true]);
  });
});

test("words reach a shell unchanged", () => {
  const words = ["a b", "it's", "$HOME", "`id`", "x>=1,<2", "?name(*)", "", "~", "a\\b"];
  const output = execFileSync("/bin/sh", ["-c", shellWords(["printf", "%s\\n", ...words])], { encoding: "utf8" });
  expect(output.split("\n").slice(0, -1)).toEqual(words);
});
