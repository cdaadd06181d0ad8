import { expect, test } from "vitest";
import { parseRemarks, parseReport } from "../../../../src/fuzz/languages/c/sanitizer-report";

const OVERFLOW = `#12\tNEW cov: 3
==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000005f91 at pc 0x1 bp 0x2 sp 0x3
READ of size 1 at 0x602000005f91 thread T0
    #0 0x4d in strlen (/my code/fuzzer+0x141cae) (BuildId: b236)
    #1 0x4e in scan /my code/a b.c:12:9
    #2 0x4f  (/lib/libc.so.6+0x27249)

0x602000005f91 is located 0 bytes to the right of 3-byte region [0x602000005f90,0x602000005f91)
allocated by thread T0 here:
    #0 0x5a in make /my code/a b.c:4

SUMMARY: AddressSanitizer: heap-buffer-overflow /my code/a b.c:12:9 in scan
Shadow bytes around the buggy address:`;

test("reads both stacks, with spaces in their paths", () => {
  const report = parseReport(OVERFLOW);
  expect(report).toMatchObject({
    kind: "heap-buffer-overflow",
    detail: "read of 1 byte outside a block of 3 bytes",
    stack: [{ function: "strlen", file: "" }, { function: "scan", file: "/my code/a b.c", line: 12 }, { file: "" }],
    origin: [{ function: "make", line: 4 }],
  });
  expect(report?.text).not.toMatch(/Shadow|NEW|BuildId/);
});

test("names the variable that a long write starts in, not the one that it runs into", () => {
  const report = parseReport(`==7==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x1
WRITE of size 18 at 0x1 thread T0
    [32, 48) 'key' (line 3)
    [64, 68) 'value' (line 3) <== Memory access at offset 48 partially underflows this variable`);
  expect(report?.detail).toBe("write of 18 bytes outside key");
});

test.each([
  ["==1==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000008 (pc", "null-dereference"],
  ["==1==ERROR: AddressSanitizer: SEGV on unknown address 0x7f0000000008 (pc", "SEGV"],
  [
    "==1==ERROR: AddressSanitizer: attempting double-free on 0x1\nSUMMARY: AddressSanitizer: double-free (x)",
    "double-free",
  ],
  [
    "a.c:1: int f(): Assertion `n > 0' failed.\n==1==ERROR: AddressSanitizer: ABRT on unknown address",
    "assertion-failure",
  ],
  ["==1==ERROR: AddressSanitizer: ABRT on unknown address", "abort"],
  ["==1== ERROR: libFuzzer: timeout after 5 seconds", "timeout"],
  ["==1== ERROR: libFuzzer: out-of-memory (malloc(4294967295))", "out-of-memory"],
  ["Done 100 runs in 2 second(s)", undefined],
])("%j is %s", (output, kind) => {
  expect(parseReport(output)?.kind).toBe(kind);
});

test("reads C++ frames and the exception that was not caught", () => {
  const report = parseReport(`terminate called after throwing an instance of 'std::out_of_range'
  what():  stoi
==7==ERROR: AddressSanitizer: ABRT on unknown address 0x3f07
    #0 0x1 in raise signal/../sysdeps/posix/raise.c:26:13
    #1 0x2 in std::terminate() (/lib/libstdc++.so.6+0xa8e84) (BuildId: 289e)
    #2 0x3 in int* ns::(anonymous namespace)::read<int>(char const*) const /my code/a (1).cc:8:22`);
  expect(report).toMatchObject({
    kind: "uncaught-exception",
    detail: "std::out_of_range is not caught (stoi)",
    stack: [{ function: "raise" }, { function: "std::terminate" }, { function: "ns::read", file: "/my code/a (1).cc" }],
  });
});

test("a report that the driver passed over is not the one that ended the run", () => {
  const passed = `${OVERFLOW}\nFaultline: passed over\n`;
  expect(parseReport(passed)).toBeUndefined();
  const other = "==7==ERROR: AddressSanitizer: FPE on unknown address\n";
  expect([passed + other, other + passed].map((output) => parseReport(output)?.kind)).toEqual(["FPE", "FPE"]);
});

test("undefined behaviour and direct leaks are remarks, which end nothing", () => {
  const output = `a.c:8:3: runtime error: shift exponent 100 is too large for 32-bit type 'int'
    #0 0x1 in shift /a.c:8:3

SUMMARY: UndefinedBehaviorSanitizer: invalid-shift-exponent a.c:8:3 in
==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 4 byte(s) in 1 object(s) allocated from:
    #0 0x2 in make /a.c:4:1

Indirect leak of 9 byte(s) in 1 object(s) allocated from:
    #0 0x3 in name /a.c:5:1
`;
  expect(parseReport(output)).toBeUndefined();
  expect(parseRemarks(output).map(({ kind, stack }) => [kind, stack[0]?.function])).toEqual([
    ["invalid-shift-exponent", "shift"],
    ["leak", "make"],
  ]);
});
