import { createHash } from "node:crypto";
import { version } from "../../../package.json";
import type { Finding } from "../../protocol/findings";
import type { Survivor } from "../../protocol/grade";
import { EXIT } from "../exit-codes";
import { printable } from "../printable";
import { checksOf, type Ending, isBad } from "./account";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
/** GitHub's upload action works out `primaryLocationLineHash` itself, and warns of any other value there. */
const FINGERPRINT = "faultline/v1";
const ROOT = "%SRCROOT%";
const SURVIVOR = "surviving-mutant";

/** What a report must know of the files that it points to. Paths are relative to the workspace. */
export interface Sources {
  /** The file's path from the root of the repository. */
  pathOf(file: string): string;
  /** Empty if it cannot be read. */
  lineOf(file: string, line: number): string;
}

interface Place {
  file: string;
  line: number;
  function?: string | undefined;
}

interface Entry extends Place {
  rule: string;
  level: "error" | "warning" | "note";
  text: string;
  /** What tells it from others of its rule and file, and outlasts edits elsewhere. */
  identity: string[];
  stack?: Place[] | undefined;
  properties: object;
}

/** In a SARIF message, braces mark a placeholder and `[text](target)` is a link. */
function message(text: string): { text: string } {
  const plain = wellFormed(printable(text)).replace(/[{}]/g, "$&$&");
  return { text: plain.includes("](") ? plain.replace(/[\\[\]]/g, "\\$&") : plain };
}

function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, "\ufffd");
}

function location({ file, line, function: name }: Place, sources: Sources) {
  const uri = wellFormed(sources.pathOf(file)).split("/").map(encodeURIComponent).join("/");
  return {
    physicalLocation: { artifactLocation: { uri, uriBaseId: ROOT }, region: { startLine: Math.max(1, line) } },
    ...(name && { logicalLocations: [{ fullyQualifiedName: wellFormed(name) }], message: message(name) }),
  };
}

function findingEntry(finding: Finding, sources: Sources): Entry {
  const { kind, verdict, file, line, dir, reason } = finding;
  const headline = `${verdict === "confirmed" ? "Confirmed" : "Unconfirmed"} ${kind}: ${finding.message}`;
  return {
    ...finding,
    rule: kind,
    level: verdict === "confirmed" ? "error" : "warning",
    text: [headline, reason, `To see it again: faultline replay ${dir}`].filter(Boolean).join("\n"),
    identity: [finding.function ?? "", sources.lineOf(file, line).replace(/\s+/g, "")],
    properties: { verdict, evidence: dir },
  };
}

function survivorEntry({ id, file, line, change, diff }: Survivor): Entry {
  const text = `No test fails when this changes: ${change}\n${diff}`;
  return { file, line, rule: SURVIVOR, level: "note", text, identity: [id], properties: { mutant: id } };
}

function rule(id: string) {
  const words = id.replaceAll("-", " ").replace(/^./, (first) => first.toUpperCase());
  const [meaning, help] =
    id === SURVIVOR
      ? [
          "A change to the RTL that no test noticed. It shows a gap in the tests, not a bug in the design.",
          "Add a check that fails with the change, or accept it with `faultline waive`.",
        ]
      : [
          `${words}, shown by an input or a test that fails again in a fresh process.`,
          "An error is confirmed. A warning may come from a use that the code does not allow, and its message says why. " +
            "The finding's folder holds the evidence, and `faultline replay` exits 0 once it is fixed.",
        ];
  return {
    id,
    shortDescription: message(words),
    fullDescription: message(meaning),
    help: { text: help, markdown: help },
    defaultConfiguration: { level: id === SURVIVOR ? "note" : "error" },
    properties: { tags: [id === SURVIVOR ? "testing" : "correctness"] },
  };
}

function results(entries: readonly Entry[], rules: readonly string[], sources: Sources) {
  const seen = new Map<string, number>();
  return entries.map((entry) => {
    const identity = JSON.stringify([entry.rule, sources.pathOf(entry.file), ...entry.identity]);
    const occurrence = (seen.get(identity) ?? 0) + 1;
    seen.set(identity, occurrence);
    const frames = (entry.stack ?? []).map((frame) => ({ location: location(frame, sources) }));
    return {
      ruleId: entry.rule,
      ruleIndex: rules.indexOf(entry.rule),
      level: entry.level,
      message: message(entry.text),
      locations: [location(entry, sources)],
      partialFingerprints: {
        [FINGERPRINT]: `${createHash("sha256").update(identity).digest("hex").slice(0, 32)}:${occurrence}`,
      },
      ...(frames.length > 0 && { stacks: [{ frames }] }),
      // GitHub draws no stacks, but draws this as the path to the alert.
      ...(frames.length > 1 && { codeFlows: [{ threadFlows: [{ locations: frames.toReversed() }] }] }),
      properties: entry.properties,
    };
  });
}

function invocation(ending: Ending) {
  const { exitCode, findings, complaint } = ending;
  // GitHub shows nothing of an unsuccessful run, and closes no alert on the strength of it.
  const executionSuccessful =
    exitCode === EXIT.clean || exitCode === EXIT.bug || (exitCode === EXIT.inconclusive && findings.length > 0);
  const isNews = (status: string) => status !== "failed" || findings.length === 0;
  const notifications = checksOf(ending)
    .filter((check) => (isBad(check) || (check.status === "skipped" && check.message)) && isNews(check.status))
    .map((check) => ({
      level: check.status === "skipped" ? "note" : executionSuccessful && !complaint ? "warning" : "error",
      message: message(`${check.group} ${check.name}: ${check.message ?? check.status}`),
    }));
  return { executionSuccessful, exitCode, toolExecutionNotifications: notifications };
}

/** SARIF 2.1.0, with what GitHub's code scanning asks for. */
export function sarifReport(ending: Ending, sources: Sources): string {
  const findings = ending.findings.toSorted((a, b) => a.line - b.line || a.dir.localeCompare(b.dir));
  const entries = [
    ...findings.map((finding) => findingEntry(finding, sources)),
    ...(ending.survivors ?? []).map(survivorEntry),
  ];
  const rules = [...new Set(entries.map((entry) => entry.rule))];
  const run = {
    tool: { driver: { name: "Faultline", version, semanticVersion: version, rules: rules.map(rule) } },
    invocations: [invocation(ending)],
    originalUriBaseIds: { [ROOT]: { description: { text: "The root of the repository." } } },
    results: results(entries, rules, sources),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, null, 2)}\n`;
}
