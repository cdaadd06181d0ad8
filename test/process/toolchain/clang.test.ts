import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findClang, searchClang } from "../../../src/process/toolchain/clang";
import { type FakeMachine, fakeMachine, found, message } from "./fake-machine";

const LLVM_TOOLS = ["llvm-cov", "llvm-profdata", "llvm-symbolizer", "llvm-nm"];

interface Installation {
  major: number;
  prefix?: string;
  vendor?: string;
  without?: ("tools" | "runtime" | "libstdc++" | "linker")[];
}

/** Installs a clang whose dry run is shaped like the real one's, and returns its path. */
function installClang(machine: FakeMachine, installation: Installation): string {
  const { major, prefix = `/usr/lib/llvm-${major}`, vendor = "Debian", without = [] } = installation;
  const isMac = machine.platform === "darwin";
  const runtime = `${prefix}/lib/clang/${major}/libclang_rt.fuzzer.a`;
  const gcc = "/usr/lib/gcc/x86_64-linux-gnu/12";
  if (!without.includes("runtime")) machine.file(runtime);
  if (!without.includes("libstdc++")) machine.file(`${gcc}/libstdc++.so`);
  if (!without.includes("tools")) for (const tool of LLVM_TOOLS) machine.program(`${prefix}/bin/${tool}`);
  machine.program(`${prefix}/bin/clang++`);
  return machine.program(
    `${prefix}/bin/clang`,
    `cat >&2 <<END
${vendor} clang version ${major}.0.6
InstalledDir: /usr/bin
 "${machine.at(`${prefix}/bin/clang`)}" "-cc1" "-emit-obj"
 "${without.includes("linker") ? "ld" : "/usr/bin/ld"}" "-L${machine.at(gcc)}" "${machine.at(runtime)}" "${isMac ? "-lc++" : "-lstdc++"}"
END`,
  );
}

function debian(): FakeMachine {
  const machine = fakeMachine({ isRoot: false });
  machine.program("/usr/bin/apt-get");
  machine.program("/usr/bin/sudo");
  return machine;
}

describe("on Linux", () => {
  test("takes the LLVM tools of clang's version, not the first on PATH", async () => {
    const machine = debian();
    machine.link("/usr/bin/clang", installClang(machine, { major: 18 }));
    machine.program("/usr/bin/llvm-cov", "echo LLVM version 14.0.6");
    expect(found(await searchClang(machine))).toMatchObject({
      clang: machine.at("/usr/bin/clang"),
      version: "18.0.6",
      llvmCov: machine.at("/usr/lib/llvm-18/bin/llvm-cov"),
    });
  });

  test("takes the newest of clangs that have only a version suffix", async () => {
    const machine = debian();
    for (const major of [9, 14, 19]) machine.link(`/usr/bin/clang-${major}`, installClang(machine, { major }));
    machine.program("/usr/bin/clang++-19");
    expect(found(await searchClang(machine))).toMatchObject({
      clang: machine.at("/usr/bin/clang-19"),
      clangxx: machine.at("/usr/bin/clang++-19"),
    });
  });

  test("passes over an incomplete clang for a complete one that is not on PATH", async () => {
    const machine = debian();
    machine.link("/usr/bin/clang", installClang(machine, { major: 19, without: ["runtime"] }));
    installClang(machine, { major: 16 });
    expect(found(await searchClang(machine)).major).toBe(16);
  });

  test("passes over ccache posing as clang", async () => {
    const machine = debian();
    const clang = installClang(machine, { major: 16 });
    machine.link("/usr/bin/clang", machine.program("/usr/bin/ccache", `exec ${clang}`));
    expect(found(await searchClang(machine)).clang).toBe(clang);
  });

  test.each([
    ["16.0.1", true],
    ["14.0.6", false],
  ])("with LLVM tools %s elsewhere on PATH, clang 16 is usable: %s", async (version, usable) => {
    const machine = debian();
    installClang(machine, { major: 16, without: ["tools"] });
    for (const tool of LLVM_TOOLS) machine.program(`/usr/bin/${tool}`, `echo LLVM version ${version}`);
    expect("found" in (await searchClang(machine))).toBe(usable);
  });

  test.each([
    [16, ["-no-pie"]],
    [17, []],
  ])("links with clang %i so that ASan survives a high vm.mmap_rnd_bits", async (major, flags) => {
    const machine = debian();
    installClang(machine, { major });
    expect(found(await searchClang(machine)).linkFlags).toEqual(flags);
  });

  test.each([
    ["runtime", "sanitizer runtime", "libclang-rt-15-dev"],
    ["tools", "LLVM tools", "llvm-15"],
    ["libstdc++", "libstdc++", "libstdc++-12-dev"],
  ] as const)("names the package that brings the missing %s", async (part, words, name) => {
    const machine = debian();
    installClang(machine, { major: 15, without: [part] });
    const text = message(await searchClang(machine), machine);
    expect(text).toContain(`is missing its ${words}.`);
    expect(text).toContain(`\`sudo apt-get install ${name}\``);
  });

  test("says that clang cannot link, before any build fails for it", async () => {
    const machine = debian();
    installClang(machine, { major: 14, without: ["linker"] });
    expect(message(await searchClang(machine), machine)).toMatch(/^clang 14.* finds no linker\. .*PATH/);
  });

  test("says that a clang is too old, and does not offer to install the same one again", async () => {
    const machine = debian();
    machine.link("/usr/bin/clang", installClang(machine, { major: 10 }));
    const text = message(await searchClang(machine), machine);
    expect(text).toContain("version 10.0.6; fuzzing needs 12 or later");
    expect(text).not.toContain("--install");
  });

  test("does not run a clang from a relative PATH entry", async () => {
    const machine = debian();
    installClang(machine, { major: 16, prefix: "/project" });
    machine.env.PATH = path.relative(process.cwd(), machine.at("/project/bin"));
    expect(message(await searchClang(machine), machine)).toContain("not installed");
  });
});

describe("on macOS", () => {
  function mac(): FakeMachine {
    const machine = fakeMachine({ platform: "darwin", isRoot: false });
    installClang(machine, { major: 16, prefix: "/usr", vendor: "Apple", without: ["runtime", "tools"] });
    return machine;
  }
  const homebrew = { major: 20, prefix: "/opt/homebrew/opt/llvm", vendor: "Homebrew" };

  test("explains that Apple's clang has no libFuzzer", async () => {
    const machine = mac();
    expect(message(await searchClang(machine), machine)).toMatch(/no libFuzzer.*install Homebrew/);
    machine.program("/opt/homebrew/bin/brew");
    expect(message(await searchClang(machine), machine)).toMatch(/no libFuzzer.*`brew install llvm lld`/);
  });

  test("asks for lld when Homebrew's LLVM is there without it", async () => {
    const machine = mac();
    machine.program("/opt/homebrew/bin/brew");
    installClang(machine, homebrew);
    expect(message(await searchClang(machine), machine)).toContain("`brew install lld`");
  });

  test("finds Homebrew's LLVM off PATH, and links with lld and its own libc++", async () => {
    const machine = mac();
    const clang = installClang(machine, homebrew);
    const lld = machine.program("/opt/homebrew/bin/ld64.lld");
    machine.file(`${homebrew.prefix}/lib/c++/libc++.dylib`);
    const result = found(await searchClang(machine));
    expect(result.clang).toBe(clang);
    expect(result.linkFlags).toEqual(
      expect.arrayContaining([`--ld-path=${lld}`, `-L${machine.at(homebrew.prefix)}/lib/c++`]),
    );
  });
});

test("native Windows is pointed to WSL", async () => {
  const machine = fakeMachine({ platform: "win32" });
  expect(message(await searchClang(machine), machine)).toContain("WSL");
});

describe("FAULTLINE_CLANG", () => {
  afterEach(() => vi.unstubAllEnvs());

  test("wins over PATH, as a name or as a path with spaces", async () => {
    const machine = debian();
    machine.link("/usr/bin/clang", installClang(machine, { major: 18 }));
    machine.link("/usr/bin/clang-14", installClang(machine, { major: 14 }));
    machine.env.FAULTLINE_CLANG = "clang-14";
    expect(found(await searchClang(machine)).major).toBe(14);
    machine.env.FAULTLINE_CLANG = installClang(machine, { major: 15, prefix: "/opt/my tools" });
    expect(found(await searchClang(machine)).llvmCov).toBe(machine.at("/opt/my tools/bin/llvm-cov"));
  });

  test("is not replaced by another clang when it names something else", async () => {
    const machine = debian();
    installClang(machine, { major: 18 });
    machine.env.FAULTLINE_CLANG = machine.program("/usr/bin/gcc", "echo 'gcc: error: unknown option' >&2; exit 1");
    expect(message(await searchClang(machine), machine)).toMatch(/gcc: error: unknown option.*FAULTLINE_CLANG/);
  });

  test("that names no program gives an error that offers Check Toolchain", async () => {
    vi.stubEnv("FAULTLINE_CLANG", "/no/such/clang");
    await expect(findClang()).rejects.toMatchObject({
      name: "UserError",
      action: "doctor",
      message: expect.stringContaining("FAULTLINE_CLANG names /no/such/clang"),
    });
  });
});
