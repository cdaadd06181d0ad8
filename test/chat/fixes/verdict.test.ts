import { expect, test } from "vitest";
import { howEditsHide } from "../../../src/chat/fixes/hiding";
import { judgeRerun } from "../../../src/chat/fixes/verdict";
import type { Finding } from "../../../src/protocol/findings";
import type { FuzzReport } from "../../../src/protocol/fuzz";
import type { VerifyReport } from "../../../src/protocol/verify";

const bug: Finding = {
  kind: "overflow",
  verdict: "confirmed",
  message: "",
  file: "a.c",
  line: 5,
  function: "f",
  dir: "bug",
};
const moved = { ...bug, line: 7, dir: "moved" };
const older = { ...bug, function: "h", dir: "older" };
const fresh = { ...bug, function: "g", dir: "fresh" };
const NOTHING_RAN = { lines: { covered: 0, total: 2 }, branches: { covered: 0, total: 0 } };
const fuzzed = (outcome: FuzzReport["outcome"], ...findings: Finding[]): FuzzReport => ({
  outcome,
  findings,
  reason: "",
  target: { file: "a.c", line: 1, function: "f" },
  path: [],
  executions: 10,
  coverage: { lines: { covered: 1, total: 2 }, branches: { covered: 0, total: 0 } },
});
const verified = (outcome: VerifyReport["outcome"], findings: Finding[], reason?: string): VerifyReport => ({
  outcome,
  findings,
  scope: "structural",
  stages: [],
  tests: { passed: 2, failed: 0 },
  ...(reason && { reason }),
});

test.each([
  ["a clean run", fuzzed("clean"), "fixed"],
  ["the same crash by another input", fuzzed("bug", bug), "not_fixed"],
  ["the same crash on a line that moved", fuzzed("bug", moved), "not_fixed"],
  ["a new crash", fuzzed("bug", fresh), "unproven"],
  ["a new unconfirmed crash", fuzzed("inconclusive", { ...fresh, verdict: "unconfirmed" }), "unproven"],
  ["only a crash from before", fuzzed("bug", older), "fixed"],
  ["the same crash, moved by an earlier attempt", fuzzed("bug", { ...moved, dir: "older" }), "unproven"],
  ["a crash from before that no input gets past", { ...fuzzed("bug", older), coverage: NOTHING_RAN }, "unproven"],
  ["a run that showed nothing", fuzzed("inconclusive"), "unproven"],
  ["clean tests", verified("clean", []), "fixed"],
  ["only a design bug from before", verified("bug", [older]), "fixed"],
  ["that, and a test that fails unexplained", verified("bug", [older], "test_x fails."), "unproven"],
  ["a new design bug", verified("bug", [moved]), "unproven"],
])("after a passing replay, %s", (_name, rerun, status) => {
  expect(judgeRerun(bug, rerun, new Set(["bug", "older"])).status).toBe(status);
});

test.each([
  ["a.c", ['+__attribute__((no_sanitize("address")))'], /hides/],
  ["a.c", ["+#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"], /hides/],
  ["a.c", ["+#if __has_feature(address_sanitizer)"], /hides/],
  ["a.c", ["+#define NDEBUG"], /hides/],
  ["compile_commands.json", ['+"-fno-sanitize=address",'], /hides/],
  ["a.py", ["+try:\n     x = items[at]\n+except Exception:  # odd input\n+    return None"], /swallows/],
  ["a.py", ["+with contextlib.suppress(Exception):"], /swallows/],
  ["a.py", ['+if "atheris" in sys.modules:'], /hides/],
  ["a.ts", ["+} catch (error: unknown) {\n+  // odd input\n+}"], /swallows/],
  ["a.js", ["+try { read(); } catch { return null; }"], /swallows/],
  ["a.py", ["+except IndexError:\n+    return None"], /^$/],
  ["a.py", ["+except Exception as error:  # do not pass it on\n+    raise ParseError(at) from error"], /^$/],
  ["a.js", ['+} catch (cause) {\n+  throw new SyntaxError("bad", { cause });\n+}'], /^$/],
  ["a.sv", ["+`ifndef VERILATOR"], /hides/],
  ["a.sv", ["-  assert (count <= DEPTH);\n+  // assert (count <= DEPTH);"], /assertions/],
  ["a.v", ['-if (over) $error("full");\n+if (0) $error("full");'], /assertions/],
  ["a.sv", ["-assert (a);\n+  assert (a); // moved\n+assert (b);"], /^$/],
  ["a.c", ["-assert(size > 0);\n+if (size == 0) return -1;"], /^$/],
  ["a.c", ["-no_sanitize int f(int a)\n+no_sanitize int f(long a)"], /^$/],
  ["a.c", ["+no_sanitize", "-no_sanitize"], /^$/],
  ["a.c", [" no_sanitize\n+if (at >= size) return;"], /^$/],
])("whether the edits of %s hide the bug: %j", (file, diffs, how) => {
  expect(howEditsHide(diffs.map((diff) => ({ file, diff }))) ?? "").toMatch(how);
});
