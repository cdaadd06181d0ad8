import { expect, test } from "vitest";
import { passesCommandLine, passesWhatItRead } from "../../../../src/fuzz/languages/c/triage/outside-input";

const callFromMain = (before: string, args: string) => ({
  file: "tool.c",
  line: 1,
  function: "main",
  args: args.split(", "),
  before,
});

test.each([
  ["if (argc < 2) return usage(argv[0]);", "argv[1]", true],
  ["if (strlen(argv[1]) > 8) return 1;", "argv[1]", false],
  ["if (!valid(argc, argv)) return 1;", "argv[1]", false],
  ["", "name", false],
])("after `%s`, (%s) is an unchecked command-line argument: %s", (before, args, expected) => {
  expect(passesCommandLine(callFromMain(before, args))).toBe(expected);
});

test.each([
  ["while (fgets(b, sizeof b, stdin))", "b", "abc", true],
  ["fgets(b, SIZE, in); b[strcspn(b, ends)] = 0;", "b", "abc", true],
  ["n = read(fd, b, sizeof(b)); if (n <= 0) return 1;", "b, (size_t)n", "abc", true],
  ["n = fread(b, 1, sizeof b - 1, in);", "b, n", "a\nc", true],
  ["fgets(b, sizeof b, stdin);", "b", "longer than the array", false],
  ["fgets(b, sizeof b, stdin);", "b", "a\nc", false],
  ["fgets(b, sizeof b, stdin);", "b", "", false],
  ["fgets(b, 2, stdin);", "b", "abc", false],
  ["fgets(other, sizeof b, stdin);", "b", "abc", false],
  ["fgets(b, sizeof b, stdin); if (!strchr(b, colon)) return 1;", "b", "abc", false],
  ["n = read(fd, b, sizeof b); if (n > most) return 1;", "b, n", "abc", false],
  ["n = read(fd, b, sizeof b);", "b, 2", "abc", false],
])("after `%s`, (%s) can be %j: %s", (code, args, input, expected) => {
  const caller = callFromMain(`char b[SIZE]; ${code}`, args);
  expect(passesWhatItRead(caller, `char b[16]; ${code}`, Buffer.from(input))).toBe(expected);
});
