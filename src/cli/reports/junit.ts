import { type Check, checksOf, type Ending } from "./account";

/** XML 1.0 has no way to write these, not even as references. */
const NOT_XML = /[^\t\n\r\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const LONGEST_TEXT = 64_000;

function escapeXml(text: string): string {
  const clipped = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return clipped
    .replace(NOT_XML, (character) => {
      const code = character.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    })
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function element(name: string, attributes: Record<string, string | number | undefined>, content = ""): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escapeXml(String(value)).replace(/\r?\n/g, "&#10;")}"`,
  );
  return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

function testCase({ group, name, status, message, details, seconds = 0 }: Check): string {
  const text = escapeXml(details || message || "");
  // An inconclusive check is an error, since viewers count a skipped one as no cause for concern.
  const content = {
    passed: text && element("system-out", {}, text),
    failed: element("failure", { type: "failure", message }, text),
    unknown: element("error", { type: "inconclusive", message }, text),
    skipped: element("skipped", { message }),
  }[status];
  return element("testcase", { classname: group, name, time: seconds }, content);
}

/** JUnit XML, as the schema of Jenkins' xUnit plugin has it. */
export function junitReport(ending: Ending): string {
  const checks = checksOf(ending);
  const count = (wanted: Check["status"]) => checks.filter(({ status }) => status === wanted).length;
  const totals = {
    name: `faultline ${ending.command}`,
    tests: checks.length,
    failures: count("failed"),
    errors: count("unknown"),
    time: ending.seconds.toFixed(3),
  };
  const cases = checks.map((check) => `\n    ${testCase(check)}`).join("");
  const suite = element("testsuite", { ...totals, skipped: count("skipped") }, `${cases}\n  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n  ${suite}\n`)}\n`;
}
