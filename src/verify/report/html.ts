import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import type { Waveform } from "../../protocol/pictures";
import { assetPath } from "../../workspace/locations";
import { drawAsSvg } from "../waveform/svg";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";
/** The colour of a table cell that holds just a result. */
const TONES = new Map([
  ...["passed", "completed"].map((word) => [word, "good"] as const),
  ...["failed", "broken"].map((word) => [word, "bad"] as const),
  ...["not covered", "not reached", "not judged", "no test", "waiting", "pending"].map(
    (word) => [word, "open"] as const,
  ),
]);

/**
 * The report as one page that runs and loads nothing. It is made from the Markdown, so the two cannot differ, except
 * that each `waveform` block there is drawn from the next of `waveforms`.
 */
export function renderPage(title: string, markdown: string, waveforms: Waveform[]): string {
  const parser = new MarkdownIt({ html: false }).disable(["link", "image", "autolink", "reference"]);
  const { escapeHtml } = parser.utils;
  const undrawn = [...waveforms];
  parser.renderer.rules.fence = (tokens, index) => {
    const { info = "", content = "" } = tokens[index] ?? {};
    const waveform = info === "waveform" && undrawn.shift();
    if (waveform) return `<figure>${drawAsSvg(waveform)}</figure>\n`;
    const code = escapeHtml(content);
    const coloured = code.replace(
      /^[+-].*/gm,
      (line) => `<span class="${line[0] === "+" ? "good" : "bad"}">${line}</span>`,
    );
    return `<pre><code>${info === "diff" ? coloured : code}</code></pre>\n`;
  };

  const tokens = parser.parse(markdown, {});
  const links: string[] = [];
  for (const [index, token] of tokens.entries()) {
    const text = tokens[index + 1]?.content ?? "";
    const tone = token.type === "td_open" && TONES.get(text);
    if (tone) token.attrSet("class", tone);
    if (token.type === "heading_open" && token.tag === "h2") {
      const id = text.toLowerCase().replace(/[^a-z]+/g, "-");
      token.attrSet("id", id);
      links.push(`<a href="#${id}">${escapeHtml(text)}</a>`);
    }
  }
  return [
    "<!doctype html>",
    '<html lang="en">',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeHtml(title)}</title>`,
    `<style>\n${readFileSync(assetPath("src/verify/report/templates/report.css"), "utf8")}</style>`,
    `<nav>${links.join("")}</nav>`,
    `<main>\n${parser.renderer.render(tokens, parser.options, {})}</main>`,
    "</html>\n",
  ].join("\n");
}
