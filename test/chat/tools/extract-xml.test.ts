import { describe, expect, it } from "vitest";
import { toolBench } from "../../agent/tools/tool-bench";

describe("extract_xml", () => {
  it.each([
    ["nested elements", "<a>1<a>2</a></a>", ["<a>1<a>2</a></a>", "<a>2</a>"]],
    ["empty elements", '<a/><a x="1" /><ab/><a></a >', ["<a/>", '<a x="1" />', "<a></a >"]],
    ["prose around them", "If i<n and x < 3, see <a>j<m; k</a>, <u@v.org> or <a>2</a>.", ["<a>j<m; k</a>", "<a>2</a>"]],
    ["comments and CDATA", "<!-- <a>no</a> --><a><![CDATA[</a>]]></a>", ["<a><![CDATA[</a>]]></a>"]],
    ["a bracket in an attribute", '<a if="x > 1">y</a>', ['<a if="x > 1">y</a>']],
    ["a namespace prefix", "<n:a>1</n:a>", ["<n:a>1</n:a>"]],
    ["an open tag inside", "<a>vector<int> v</a>", ["<a>vector<int> v</a>"]],
    ["an element that its parent ends", "<b><a>1</b>2", ["<a>1"]],
    ["text that is cut off", "<a>1</a><a>cut", ["<a>1</a>", "<a>cut"]],
    ["text that is cut off after a tag", "<a><b>1</b>", ["<a><b>1</b>"]],
    ["text that is cut off after its start", "x <a>", ["<a>"]],
  ])("handles %s", async (_, text, expected) => {
    const { data } = await toolBench({}).call("extract_xml", { tagName: "a", text });
    expect(data).toMatchObject({ elements: expected.map((xml) => ({ xml })) });
  });

  it("gives the line, attributes and decoded text of elements in a file", async () => {
    const xml = '\uFEFF<?xml version="1.0"?>\r\n<r>\r\n<case name="a &amp; b">1 &lt; <i>2</i> < 3</case>\r\n<case>';
    const { call } = toolBench({ "results.xml": Buffer.from(xml, "utf16le") });
    expect((await call("extract_xml", { tagName: "<case>", path: "results.xml" })).data).toMatchObject({
      elements: [
        { line: 3, attributes: { name: "a & b" }, text: "1 < 2 < 3", closed: true },
        { line: 4, closed: false },
      ],
    });
  });

  it.each([
    [{ text: "<Items/>" }, true, "Did you mean: Items?"],
    [{ text: "<root><row/></root>" }, true, "It has: root, row."],
    [{}, false, "as text, or a file as path"],
    [{ text: "<a/>", path: "a.xml" }, false, "not both"],
  ])("says what to do about %j", async (args, success, advice) => {
    const result = await toolBench({}).call("extract_xml", { tagName: "item", ...args });
    expect(result).toMatchObject({ success, summary: expect.stringContaining(advice) });
  });
});
