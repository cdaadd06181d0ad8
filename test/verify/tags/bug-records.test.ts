import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseBugRecords } from "../../../src/verify/tags/bug-records";

const RECORD = `<FG-A> <FC-B> <CK-C>
## <BG-lost-word-90>
- Summary: A word is lost.
- Spec: "Nothing is lost."
- Location: rtl/my queue.sv:42
- Cause: The enable
  is wrong.
- <TC-test_a.py::test_one>
`;

const PARSED = {
  name: "lost-word",
  confidence: 90,
  line: 2,
  checkpoint: "FG-A/FC-B/CK-C",
  summary: "A word is lost.",
  quote: "Nothing is lost.",
  location: { file: "rtl/my queue.sv", line: 42 },
  cause: "The enable is wrong.",
  tests: ["test_a.py::test_one"],
};

describe("parseBugRecords", () => {
  it.each([
    ["plain", RECORD],
    ["with CRLF", RECORD.replaceAll("\n", "\r\n")],
    ["with bold labels", RECORD.replace(/- (\w+):/g, "- **$1:**")],
    ["with the colon outside the bold", RECORD.replace(/- (\w+):/g, "* **$1**:")],
    ["with curly quotes and a remark", RECORD.replace('"Nothing is lost."', "“Nothing is lost.” (rule 3)")],
    ["with the location as code", RECORD.replace("rtl/my queue.sv:42", "`rtl/my queue.sv:42`")],
  ])("reads a record %s", (_, markdown) => {
    expect(parseBugRecords(markdown)).toEqual({ records: [PARSED], problems: [] });
  });

  it("accepts the example in the guide", () => {
    const example = /```markdown\n([\s\S]*?)```/.exec(readFileSync("stages/guides/bugs.md", "utf8"))?.[1] ?? "";
    const { records, problems } = parseBugRecords(example);
    expect([records.length, records[0]?.tests.length, problems]).toEqual([1, 2, []]);
  });

  it("lets two bugs repeat the path of one checkpoint", () => {
    const { records, problems } = parseBugRecords(RECORD + RECORD.replace("lost-word", "other"));
    expect([records.map((record) => record.name), problems]).toEqual([["lost-word", "other"], []]);
  });

  it.each([
    ["no confidence", RECORD.replace("-90", ""), "confidence from 0 to 100"],
    ["a confidence over 100", RECORD.replace("-90", "-101"), "confidence from 0 to 100"],
    ["no statement", RECORD.replace(/- Spec.*\n/, ""), '"- Spec: ..."'],
    ["no line", RECORD.replace(":42", ""), "file.sv:LINE"],
    ["no test", RECORD.replace(/- <TC.*\n/, ""), "is unfinished"],
    ["no checkpoint", RECORD.replace("<FG-A> <FC-B> <CK-C>", ""), "is an orphan"],
  ])("leaves out a record with %s", (_, markdown, message) => {
    const { records, problems } = parseBugRecords(markdown);
    expect(records).toEqual([]);
    expect(problems[0]?.message).toContain(message);
  });
});
