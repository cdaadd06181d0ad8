import { Parser } from "htmlparser2";
import { expect, it } from "vitest";
import { codeBlock } from "../../../src/protocol/markdown";
import { renderPage } from "../../../src/verify/report/html";

it("keeps all text as text, so that the page runs and loads nothing", () => {
  const markup = '</title></pre><script>x</script><img src="a"> ![a](b.png) [a](page.html) <https://example.invalid>';
  const signals = [{ name: markup, width: 8, changes: [{ timeNs: 0, value: markup }] }];
  const markdown = [`## ${markup}`, markup, codeBlock(`+${markup}`, "diff"), codeBlock("", "waveform")].join("\n\n");

  const page = renderPage(markup, markdown, [{ startNs: 0, endNs: 10, periodNs: 10, signals }]);

  const tags = new Set<string>();
  const targets: string[] = [];
  new Parser({
    onopentag(name, { href, src }) {
      tags.add(name);
      targets.push(...[href, src].filter((target) => target !== undefined));
    },
  }).end(page);
  expect([...tags].sort().join(" ")).toBe("a code figure g h2 html main meta nav p path pre span style svg text title");
  expect(targets).toEqual([expect.stringMatching(/^#[a-z-]+$/)]);
  expect(page).not.toMatch(/url\(|@import/);
});
