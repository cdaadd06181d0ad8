// What the Testing view lists, worked out from the overview alone.
import { posix } from "node:path";
import type { LastResult, Overview, Related, RtlSuite, ShownFinding, SourcePlace } from "../../protocol/overview";
import { describeFinding, describeLines, findingsOf, standingOf } from "../results/result-wording";

export const FINDING_ID = "finding:";

export interface TestProblem {
  text: string;
  place?: SourcePlace | undefined;
  stack?: Related[];
  expected?: string | undefined;
  actual?: string | undefined;
}

/** How a test last ended, and when. */
export interface Verdict {
  state: "passed" | "failed" | "errored" | "skipped";
  at: number;
  summary: string;
  problems: TestProblem[];
}

export type TestJob =
  | { kind: "replay"; finding: ShownFinding }
  | { kind: "fuzz" | "verify"; result: LastResult }
  | { kind: "rtl"; out: string; test: string };

export interface TestNode {
  id: string;
  /** All that its row says. Given a description too, VS Code would read only that to a screen reader. */
  label: string;
  /** A line of 0 stands for the whole file. */
  place?: SourcePlace;
  children: TestNode[];
  /** Only a leaf has these. */
  job?: TestJob;
  verdict?: Verdict | undefined;
}

function problemOf(finding: ShownFinding): TestProblem {
  const text = [describeFinding(finding), finding.reason].filter(Boolean).join("\n\n");
  return { text, place: finding.place, stack: finding.related };
}

function findingNode(finding: ShownFinding): TestNode {
  const { dir, kind, verdict, place, state, at } = finding;
  const isOpen = state === "open";
  return {
    id: FINDING_ID + dir,
    label: `${verdict === "confirmed" ? "" : "unconfirmed "}${kind} at ${posix.basename(place.file)}:${place.line}`,
    place,
    children: [],
    job: { kind: "replay", finding },
    verdict: isOpen
      ? { state: "failed", at, summary: "Not fixed", problems: [problemOf(finding)] }
      : { state: "passed", at, summary: "Fixed", problems: [] },
  };
}

function verdictOfResult(result: LastResult, findings: readonly ShownFinding[]): Verdict {
  const { at, outcome, explanation, lines, place } = result;
  const summary = [standingOf(result, findings).text, lines && describeLines(lines)].filter(Boolean).join(", ");
  const open = findingsOf(result, findings).filter(({ state }) => state === "open");
  if (open.length > 0) return { state: "failed", at, summary, problems: open.map(problemOf) };
  if (result.findings.length > 0) return { state: "skipped", at, summary, problems: [] };
  if (outcome === "clean") return { state: "passed", at, summary, problems: [] };
  return { state: "errored", at, summary, problems: [{ text: explanation ?? summary, place }] };
}

function resultNode(result: LastResult, findings: readonly ShownFinding[]): TestNode {
  const isFuzz = result.kind === "fuzz";
  return {
    id: isFuzz ? result.id : `structural:${result.out}`,
    label: isFuzz ? `${result.name} in ${posix.basename(result.place.file)}` : "Structural checks",
    place: result.place,
    children: [],
    job: { kind: isFuzz ? "fuzz" : "verify", result },
    // A functional run's outcome is that of its tests, which have rows of their own.
    verdict: result.kind === "functional" ? undefined : verdictOfResult(result, findings),
  };
}

function verdictOfTest({ verdicts, at, ...place }: RtlSuite["tests"][number]): Verdict | undefined {
  if (verdicts.length === 0) return undefined;
  const problems = verdicts
    .filter(({ status }) => status === "failed")
    .map(({ id, message = "It failed.", failedAt, expected, actual }) => ({
      text: id === place.id ? message : `${id.split("::").at(-1)}: ${message}`,
      place: failedAt ?? { file: place.file, line: place.line },
      expected,
      actual,
    }));
  const state =
    problems.length > 0 ? "failed" : verdicts.some(({ status }) => status === "passed") ? "passed" : "skipped";
  return { state, at, summary: state, problems };
}

function suiteNode({ module, out, tests }: RtlSuite, { results, findings }: Overview): TestNode {
  const verified = results.filter((result) => result.out === out && result.verify);
  const structural = verified.find(({ kind }) => kind === "structural") ?? verified[0];
  const files = [...new Set(tests.map(({ file }) => file))].map((file) => ({
    id: `file:${file}`,
    label: posix.relative(out, file),
    place: { file, line: 0 },
    children: tests
      .filter((test) => test.file === file)
      .map(
        (test): TestNode => ({
          id: `test:${out}/${test.id}`,
          label: test.id.slice(test.id.indexOf("::") + 2),
          place: { file, line: test.line },
          children: [],
          job: { kind: "rtl", out, test: test.id },
          verdict: verdictOfTest(test),
        }),
      ),
  }));
  const children = [...(structural ? [resultNode(structural, findings)] : []), ...files];
  return { id: `module:${out}`, label: out === `verification/${module}` ? module : `${module} in ${out}`, children };
}

/** The quick groups come first, which is also the order in which they run. An empty one is left out. */
export function testTree(overview: Overview): TestNode[] {
  const { findings, results, suites } = overview;
  const sorted = (nodes: TestNode[]) =>
    nodes.sort((a, b) => a.label.localeCompare(b.label) || a.id.localeCompare(b.id));
  const kept = findings.filter(({ state }) => state === "open" || state === "fixed");
  const modules = suites.map((suite) => suiteNode(suite, overview)).filter(({ children }) => children.length > 0);
  const targets = results.filter(({ kind }) => kind === "fuzz").map((result) => resultNode(result, findings));
  return [
    { id: "findings", label: "Findings", children: sorted(kept.map(findingNode)) },
    { id: "rtl", label: "RTL tests", children: sorted(modules) },
    { id: "fuzz", label: "Fuzz targets", children: sorted(targets) },
  ].filter(({ children }) => children.length > 0);
}

export function leavesOf(nodes: readonly TestNode[]): TestNode[] {
  return nodes.flatMap((node) => (node.job ? node : leavesOf(node.children)));
}

/** The leaves under what a request includes, which is everything by default, and not under what it excludes. */
export function chosenLeaves(
  nodes: readonly TestNode[],
  include: readonly string[] | undefined,
  exclude: readonly string[],
): TestNode[] {
  return nodes.flatMap((node) => {
    if (exclude.includes(node.id)) return [];
    const isIncluded = include === undefined || include.includes(node.id);
    if (node.job) return isIncluded ? node : [];
    return chosenLeaves(node.children, isIncluded ? undefined : include, exclude);
  });
}

/** One module's tests share a build and a run. Anything else is a run of its own. */
export function inBatches(leaves: readonly TestNode[]): TestNode[][] {
  const batches = new Map<string, TestNode[]>();
  for (const leaf of leaves) {
    const key = leaf.job?.kind === "rtl" ? `rtl:${leaf.job.out}` : leaf.id;
    batches.set(key, [...(batches.get(key) ?? []), leaf]);
  }
  return [...batches.values()];
}
