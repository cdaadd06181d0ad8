import { describe, expect, it } from "vitest";
import { toolBench } from "./tool-bench";

const FILES = {
  "src/net.c": [
    "int open_socket(int port) { return retryWithBackoff(port); }",
    "",
    "/* Waits longer",
    "   after each failure. */",
    "int retryWithBackoff(int port) {",
    "  return 0;",
    "}",
  ].join("\n"),
  "tests/net.c": "int open_socket(int port) { return 0; }",
  "tool.py": 'def tidy(text):\n    """Strips trailing whitespace."""\n    return text',
  "README.md": "# Tool\nHello.\n## Installing\n```sh\n# not a heading\nmake\n```\n## 配置\n超时设置",
};

describe("semantic_search", () => {
  it.each([
    ["retryWithBackoff", { path: "src/net.c", name: "retryWithBackoff", line: 5, endLine: 7 }],
    ["retry_with_backoff", { name: "retryWithBackoff" }],
    ["where does it wait after failures?", { name: "retryWithBackoff" }],
    ["retryWithBackoff open socket port", { name: "retryWithBackoff" }],
    ["opening sockets", { path: "src/net.c", name: "open_socket" }],
    ["strip whitespace", { name: "tidy" }],
    ["how to install", { path: "README.md", name: "Installing", kind: "section", line: 3, endLine: 7 }],
    ["超时", { name: "配置" }],
  ])("ranks first for %s", async (query, best) => {
    const { data } = await toolBench(FILES).call("semantic_search", { query, topK: 1 });
    expect(data).toMatchObject({ results: [best] });
  });

  it("shows where a hit is and how it starts", async () => {
    const { summary } = await toolBench(FILES).call("semantic_search", { query: "backoff", topK: 1 });
    expect(summary).toBe(
      "src/net.c:5-7 function retryWithBackoff\n  5\tint retryWithBackoff(int port) {\n  6\treturn 0;",
    );
  });

  it("says when nothing matches, and which files it could not look in", async () => {
    const { summary } = await toolBench({ "app.min.js": "zebra();".repeat(2000) }).call("semantic_search", {
      query: "zebra",
    });
    expect(summary).toMatch(/Nothing matches.*Not indexed.*app\.min\.js/s);
  });
});
