import { Parser } from "htmlparser2";
import { z } from "zod";
import { defineTool } from "../../agent/tool";
import type { CodeToolContext } from "../../agent/tools/context";
import { didYouMean, existingPath, nearNames } from "../../agent/tools/suggestions";
import { UserError } from "../../protocol/errors";
import { normaliseLineEnds } from "../../workspace/text";

const MOST_ELEMENTS = 1000;
/** Nested matches repeat their content, so the total is bounded as well. */
const MOST_CHARACTERS = 2_000_000;
const MOST_TAG_NAMES = 20;
/** A `<` that starts no tag, as in `a < b` or `i<n;`. */
const STRAY_BRACKET =
  /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<(?![!?]|\/?[\p{L}_][\p{L}\d_:.-]*(?:\s*\/?>|\s+[\p{L}_][\p{L}\d_:.-]*\s*(?:=|\/?>)))/gu;
/** Stands in for a stray `<` while parsing. XML forbids this character, and it keeps every offset. */
const PLACEHOLDER = "\uFFFF";

interface Element {
  line: number;
  attributes: Record<string, string>;
  /** Its text and that of its descendants, with entities decoded. */
  text: string;
  /** As it is written. */
  xml: string;
  closed: boolean;
}

/** Where an element lies: `start` to `end` in the source, and `from` to `to` among the pieces of text. */
interface ElementSpan extends Pick<Element, "attributes" | "closed"> {
  start: number;
  end: number;
  from: number;
  to: number;
}

export const extractXml = defineTool({
  name: "extract_xml",
  description: "Extract every element with a tag name, nested ones included, from a text or a file.",
  parameters: z.object({
    tagName: z.string().trim().min(1).max(200),
    text: z.string().optional(),
    path: z.string().optional(),
  }),
  async run({ tagName, text, path }, { workspace }: Pick<CodeToolContext, "workspace">, { signal }) {
    if (text && path) throw new UserError("Give either text or path, not both.");
    const source = path ? await workspace.readText(await existingPath(workspace, path, signal)) : text;
    if (source === undefined) throw new UserError("Give the XML as text, or a file as path.");

    const wanted = tagName.replace(/^<|\/?>$/g, "");
    const { elements, total, names } = findElements(normaliseLineEnds(source), wanted);
    const data = { elements, total };
    if (total === 0) {
      const present = names.length > 0 ? `It has: ${names.slice(0, MOST_TAG_NAMES).join(", ")}.` : "It holds no XML.";
      return {
        success: true,
        summary: `No <${wanted}> element. ${didYouMean(nearNames(wanted, names), present)}`,
        data,
      };
    }
    const cut = total > elements.length ? `, of which the first ${elements.length} follow` : "";
    const entries = elements.map(({ line, closed, xml }) => `[line ${line}${closed ? "" : ", never closed"}] ${xml}`);
    const heading = `${total} <${wanted}> ${total === 1 ? "element" : "elements"}${cut}:`;
    return { success: true, summary: [heading, ...entries].join("\n"), data };
  },
});

/** Elements in the order of their start tags. A name without a prefix matches in every namespace. */
function findElements(source: string, wanted: string): { elements: Element[]; total: number; names: string[] } {
  const restore = (text: string) => text.replaceAll(PLACEHOLDER, "<");
  const isWanted = (name: string) => name === wanted || name.endsWith(`:${wanted}`);
  const names = new Set<string>();
  const pieces: string[] = [];
  const found: ElementSpan[] = [];
  const open: ElementSpan[] = [];

  const parser = new Parser(
    {
      onopentag(name, attributes) {
        names.add(name);
        if (!isWanted(name)) return;
        const span = { attributes, start: parser.startIndex, end: 0, from: pieces.length, to: 0, closed: false };
        found.push(span);
        open.push(span);
      },
      ontext: (text) => pieces.push(text),
      onclosetag(name, isImplied) {
        const span = isWanted(name) ? open.pop() : undefined;
        if (!span) return;
        // The parser also calls the end of `<a/>` implied.
        span.closed = !isImplied || (parser.startIndex === span.start && source[parser.endIndex - 1] === "/");
        span.end = span.closed ? source.indexOf(">", parser.endIndex) + 1 : parser.startIndex;
        span.to = pieces.length;
      },
    },
    { xmlMode: true },
  );
  parser.end(source.replace(STRAY_BRACKET, (match) => (match === "<" ? PLACEHOLDER : match)));

  const elements: Element[] = [];
  let characters = 0;
  let line = 1;
  for (const [index, { attributes, start, end, from, to, closed }] of found.slice(0, MOST_ELEMENTS).entries()) {
    if (characters > MOST_CHARACTERS) break;
    characters += end - start;
    line += source.slice(found[index - 1]?.start ?? 0, start).split("\n").length - 1;
    elements.push({
      line,
      attributes: Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, restore(value)])),
      text: restore(pieces.slice(from, to).join("")).trim(),
      xml: source.slice(start, end),
      closed,
    });
  }
  return { elements, total: found.length, names: [...names] };
}
