import { expect, it } from "vitest";
import { debugCommand } from "../../src/app/debug-command";
import { debugConfiguration } from "../../src/extension/results/debug-configuration";
import { hexDump, MOST_DUMPED_BYTES } from "../../src/extension/results/hex-dump";

const LAUNCH = { program: "/my code/fuzzer", args: ["$(input)"], cwd: "/my code", env: { A: "b=1" } };

it.each([
  ["cppdbg", { environment: [{ name: "A", value: "b=1" }], MIMode: "gdb" }],
  ["lldb", { env: { A: "b=1" } }],
  ["lldb-dap", { env: ["A=b=1"] }],
] as const)("gives %s its variables in its own form", (type, expected) => {
  const { env: _, ...common } = LAUNCH;
  const whole = { ...common, ...expected, type, name: "N", request: "launch" };
  expect(debugConfiguration(type, "N", LAUNCH, "linux")).toEqual(whole);
});

it.each([
  ["linux", `gdb -q -ex 'set pagination off' -ex 'break -source "/my code/a.c" -line 3' -ex run --args`],
  ["darwin", `lldb -o 'breakpoint set --file "/my code/a.c" --line 3' -o run --`],
] as const)("quotes the command for %s", (platform, words) => {
  const command = debugCommand({ ...LAUNCH, breakAt: { file: "/my code/a.c", line: 3 } }, platform);
  expect(command).toBe(`(cd '/my code' && env A=b=1 ${words} '/my code/fuzzer' '$(input)')`);
});

it("dumps an input as hexdump does, and says when that is only its start", () => {
  expect(hexDump(Buffer.from("0123456789abcdef\0\xff", "latin1")).split("\n")).toEqual([
    "18 bytes",
    "",
    "00000000  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66  |0123456789abcdef|",
    "00000010  00 ff                                             |..|",
    "",
  ]);
  expect(hexDump(Buffer.alloc(MOST_DUMPED_BYTES + 1))).toMatch(/^The first 65536 of 65537 bytes\n/);
});
