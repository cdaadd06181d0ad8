/** What cocotb 2 removed, and what to write instead. */
const REMOVED: [RegExp, string][] = [
  [/@(cocotb\.)?coroutine\b/, "remove @cocotb.coroutine, and write `async def`"],
  [
    /^\s*(\w+\s*=\s*)?yield\s+\[?(Timer|\w*Edge|ClockCycles|ReadOnly|ReadWrite|Combine|First)\b/,
    "write `await` for `yield`, in an `async def`",
  ],
  [/\bcocotb\.fork\b|\bcocotb\.scheduler\./, "write cocotb.start_soon() for cocotb.fork()"],
  [/\bTest(Failure|Error)\b/, "write an `assert` for TestFailure and TestError"],
  [/\bTestSuccess\b/, "write cocotb.pass_test() for TestSuccess"],
  [/\bReturnValue\b/, "write `return` for ReturnValue"],
  [/\bcocotb\.result\b.*\bSimTimeoutError/, "import SimTimeoutError from cocotb.triggers"],
  [/\bcocotb\.binary\b|\bBinaryValue\b/, "write cocotb.types.LogicArray for BinaryValue"],
  [/^\s*(self\.)?(dut|bus)\.[\w.[\]]+\s*<=/, "write `signal.value = x` for `signal <= x`"],
  [
    /\.value\.(integer|signed_integer|binstr|get_value\w*)\b/,
    "write int(x.value), x.value.to_signed() or str(x.value)",
  ],
  [/\bcocotb\.runner\b/, "import the runner from cocotb_tools.runner"],
  [/\bcocotb\.(drivers|monitors|scoreboard|bus)\b/, "import drivers, monitors and buses from the cocotb_bus package"],
  [/\bfrom cocotb\.log\b|\bcocotb\.log\.SimLog\b/, "write logging.getLogger() for cocotb.log.SimLog"],
  [/\bcocotb\.decorators\b/, "import test from cocotb itself"],
  [
    /\b(ModifiableObject|NonHierarchyObject|ConstantObject)\b/,
    "use LogicObject or LogicArrayObject from cocotb.handle",
  ],
];

/** Each thing in a file that only cocotb 1.x accepts, at its first line, with what to write instead. */
export function oldCocotbUses(file: string, text: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(/#.*/, ""));
  return REMOVED.map(([pattern, advice]) => ({
    advice,
    found: lines.flatMap((line, index) => (pattern.test(line) ? [index + 1] : [])),
  }))
    .filter(({ found }) => found.length > 0)
    .sort((a, b) => (a.found[0] ?? 0) - (b.found[0] ?? 0))
    .map(({ advice, found: [first, ...others] }) => {
      const more = others.length > 0 ? ` (and on ${others.length} more line${others.length > 1 ? "s" : ""})` : "";
      return `${file}:${first}: ${advice}${more}`;
    });
}
