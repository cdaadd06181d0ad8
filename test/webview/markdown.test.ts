import { describe, expect, it } from "vitest";
import { markdownBlocks } from "../../src/webview/markdown/blocks";
import { splitAtReferences } from "../../src/webview/markdown/file-references";

const html = (text: string) =>
  markdownBlocks(text)
    .map((block) => block.toHtml())
    .join("");

describe("references to files", () => {
  it.each([
    ["see src/a.c:12.", "src/a.c", 12],
    ["(rtl/fifo.sv:3:9)", "rtl/fifo.sv", 3],
    ["lines a-b.cpp:10-20", "a-b.cpp", 10],
    ["at /abs/größe.c:7", "/abs/größe.c", 7],
    ["C:\\src\\a.c:4", "C:\\src\\a.c", 4],
    ["a.c:0", "a.c", 1],
  ])("finds the one in %s", (text, path, line) => {
    const pieces = splitAtReferences(text);
    expect(pieces.flatMap((piece) => piece.reference ?? [])).toEqual([{ path, line }]);
    expect(pieces.map((piece) => piece.text).join("")).toBe(text);
  });

  it.each(["at 12:30", "127.0.0.1:8080", "http://example.com:8080", "std::vector", "a.c"])(
    "finds none in %s",
    (text) => {
      expect(splitAtReferences(text)).toEqual([{ text }]);
    },
  );
});

describe("Markdown", () => {
  it.each([
    ["src/a.c:12", "src/a.c", 12],
    ["`src/a.c:12`", "src/a.c", 12],
    ["[here](src/a.c#L12)", "src/a.c", 12],
    ["[a.c:3](<my dir/a.c:3>)", "my dir/a.c", 3],
    ["`out/report.md`", "out/report.md", 1],
    ["[the header](a.h)", "a.h", 1],
  ])("makes one file link of %s", (text, path, line) => {
    expect(html(text).match(/<a [^>]*>/g)).toEqual([`<a href="#" data-path="${path}" data-line="${line}">`]);
  });

  it.each([
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)">',
    "[run](command:workbench.action.quit)",
    "[run](command%3Aworkbench.action.quit)",
    "[run](javascript:alert(1))",
    "[open](vscode://settings)",
    "[share](//host/share/a.c)",
    "<command:workbench.action.quit>",
    "setup.py and main.rs",
    "`state.label` and `cc src/a.c`",
    '```"><img src=x>\n<img src=x>\n```',
  ])("keeps %s as text", (text) => {
    expect(html(text)).not.toMatch(/<(a|img|script)\b/);
  });

  it("shows an image as a link, so that nothing is fetched", () => {
    const shown = html("![chart](https://example.com/a.png)");
    expect(shown).toContain('<a href="https://example.com/a.png"');
    expect(shown).not.toContain("<img");
  });

  it.each([
    ["c", "int x;"],
    ["systemverilog", "module m; endmodule"],
  ])("highlights %s", (language, code) => {
    expect(html(`\`\`\`${language}\n${code}\n\`\`\``)).toContain('<span class="hljs-');
  });

  it("leaves earlier blocks as they were when the text grows", () => {
    const sources = (text: string) => markdownBlocks(text).map((block) => block.source);
    expect(sources("# Title\r\n\r\n- a\n- b\n\n```c\nint")).toEqual(["# Title", "- a\n- b", "```c\nint"]);
    expect(sources("# Title\n\nOne two")).toEqual(["# Title", "One two"]);
  });
});
