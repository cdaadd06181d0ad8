import type { TestResult } from "../simulators/results";
import { cites, overlaps, type Statement } from "../statements";
import type { Tag } from "../tags/tree";

/**
 * `broken`: a bug quotes it. `not covered`: no checkpoint cites it. `not reached`: no test hit one of its checkpoints.
 * `not judged`: only tests that fail did. `passed`: a passing test hit each.
 */
type TraceResult = "broken" | "not covered" | "not reached" | "not judged" | "passed";

export type Trace = { statement: Statement; checkpoints: string[]; tests: string[]; result: TraceResult };

type Test = Pick<TestResult, "id" | "status" | "checkpoints">;
type Claim = { quote?: string | undefined; checkpoint: string };

/** Follows each statement to its checkpoints and tests. What a group or function cites, its checkpoints cite too. */
export function traceStatements(statements: Statement[], groups: Tag[], tests: Test[], bugs: Claim[]): Trace[] {
  return statements.map((statement) => {
    const citing = (tag: Tag, inherited: boolean): string[] => {
      const isCited = inherited || cites(tag.text, statement);
      if (tag.level === "CK") return isCited ? [tag.path] : [];
      return tag.children.flatMap((child) => citing(child, isCited));
    };
    const broken = bugs.filter(({ quote }) => quote !== undefined && overlaps(quote, statement));
    const checkpoints = [
      ...new Set([...broken.map((bug) => bug.checkpoint), ...groups.flatMap((tag) => citing(tag, false))]),
    ];
    const hitters = checkpoints.map((path) => tests.filter((test) => test.checkpoints[path]));
    const result = broken.length > 0 ? "broken" : resultOf(hitters);
    return { statement, checkpoints, tests: [...new Set(hitters.flat().map(({ id }) => id))], result };
  });
}

function resultOf(hitters: Test[][]): TraceResult {
  if (hitters.length === 0) return "not covered";
  if (hitters.some((tests) => tests.length === 0)) return "not reached";
  return hitters.every((tests) => tests.some(({ status }) => status === "passed")) ? "passed" : "not judged";
}
