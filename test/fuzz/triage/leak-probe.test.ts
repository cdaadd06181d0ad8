import { expect, test } from "vitest";
import { leakProbe, type Moment } from "../../../src/fuzz/languages/c/triage/leak-probe";
import { parseType } from "../../../src/fuzz/languages/c/types";

function probed(body: string, returns: string, moment: Moment): string | undefined {
  const fn = { name: "parse", returns: parseType(returns, new Map()) };
  return leakProbe(`int entry(void) { ${body} }`, fn, moment, ["free"])?.split("int entry(void) {")[1];
}

test.each([
  ["char *r = parse(a(b));", "char *", /parse\(a\(b\)\); faultline_calls\+\+; faultline_check_leaks\(0\);/],
  ["(void)parse(a);", "char *", /faultline_held\[.*\] = \(const void \*\)parse\(a\);/],
  ["if (parse(a) == 0) use(out);", "int", /use\(out\); faultline_calls/],
])("%s is checked while its result is held", (body, returns, expected) => {
  expect(probed(body, returns, "returned")).toMatch(expected);
});

test.each([
  ["if (parse(a)) ok = 1;", "char *"],
  ["parse(a);", "struct tree"],
  ["other(a);", "int"],
])("%s cannot be probed, so its leaks are the harness's", (body, returns) => {
  expect(probed(body, returns, "returned")).toBeUndefined();
});

test("after the clean-up, what the harness would free without its contents is still held", () => {
  const body = "char *r = parse(a); free(r); tree_free(t); return faultline_release();";
  expect(probed(body, "char *", "cleaned up")).toMatch(/cleanup.*faultline_hold\(r\); tree_free\(t\); return 0;/);
});
