import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { referenceFiles } from "../scripts/reference";

const ROOT = path.resolve(import.meta.dirname, "..");
const read = (file: string) => readFileSync(path.join(ROOT, file), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(path.join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];

test.each(Object.entries(referenceFiles()))("%s is in step with the source (npm run reference)", (file, text) => {
  expect(read(file)).toBe(text);
});

test.each(PAGES)("%s links to and names only files that exist", (page) => {
  const text = read(page);
  const links = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map((match) =>
    path.join(path.dirname(page), match[1] ?? ""),
  );
  const named = [...text.matchAll(/`((?:src\/\w+\/|scripts\/|stages\/|prompts\/|examples\/)[\w./-]*)`/g)].map(
    (match) => match[1] ?? "",
  );
  expect([...links, ...named].filter((file) => !existsSync(path.join(ROOT, file)))).toEqual([]);
});

/** The anchors that GitHub and VS Code give a page's headings. */
function anchorsOf(page: string): string[] {
  const headings =
    read(page)
      .replace(/^```[\s\S]*?^```/gm, "")
      .match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("%s links only to headings that exist", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g)].filter(
    ([, file, anchor = ""]) => !anchorsOf(file ? path.join(path.dirname(page), file) : page).includes(anchor),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
