import type { CFunction } from "./declarations";
import { type Extent, soundsLikeOutput } from "./roles";
import { pointee } from "./types";

/** What a function's comments and assertions ask of its callers. */
export interface Contract {
  /** The input ends with a NUL, even where a length is given too. */
  terminated: boolean;
  leastLength: number;
  /** Conditions that a harness written by rule cannot promise to keep, as the comments word them. */
  conditions: { text: string; aboutOutput: boolean }[];
}

const DEMAND =
  /\b(?:must|shall|should|ha(?:s|ve) to|needs?|requires?|required|assume[sd]?|expect(?:s|ed)|callers?|preconditions?|pre|undefined|at least|at most|(?:longer|more|larger|fewer|less) than|multiple of|room for|(?:large|big) enough|trusted|validated|well-formed|unchecked|already|not? (?:bounds )?(?:check|validat)\w*|only (?:valid|call\w*))\b/i;
const TERMINATED =
  /(?:nul|null|zero|0'?)[- ]?terminat|terminat\w+ (?:by |with )?(?:an? )?(?:nul|zero|'?\\0)|\bC[- ]string/i;
const NEGATED = /\b(?:not|no|non|without|never)\b|n't/i;
/** Duties that every harness keeps, and sentences that describe a result instead of asking for anything. */
const HARMLESS =
  /\b(?:free[ds]?|release[ds]?|owns?|outlive|remain valid|errors?|fails?|reject\w*)\b|^[@\\]?returns?\b/i;
const ONLY_NOT_NULL = /(?:must |should |may |can)not be null|must be non-?null/gi;
const ABOUT_INPUT =
  /\b(?:input|buffer|string|data|length|bytes?|packet|frame|message|bounds|call\w* (?:first|before|after))\b/i;

/** The comment that documents the declaration at `line`: the one above it, else one that hangs below it. */
export function commentAt(source: string, line: number): string {
  const lines = source.split("\n");
  let first = line - 1;
  // The return type and attributes may stand on lines of their own.
  while (first > 0 && /^\s*\w[^;{}]*$/.test(lines[first - 1] ?? "") && !lines[first - 1]?.includes("*/")) first--;
  const above = lines
    .slice(Math.max(0, first - 120), first)
    .join("\n")
    .trimEnd();
  const rest = lines.slice(line - 1, line + 120).join("\n");
  const below =
    /^[^;{]*;(?:[ \t]*(\/\/.*|\/\*.*\*\/)|[ \t]*\n[ \t]*(\/\*(?:(?!\*\/)[\s\S])*\*\/)[ \t]*\n[ \t]*\n)/.exec(rest);
  return [trailingComment(above), below?.[1] ?? below?.[2] ?? ""]
    .join("\n\n")
    .replace(/^[ \t]*(?:\/\/+!?|\/\*+!?|\*+(?!\/))|\*+\/[ \t]*$/gm, "")
    .trim();
}

function trailingComment(text: string): string {
  if (text.endsWith("*/")) {
    const start = text.lastIndexOf("/*");
    const startsItsLine = text.slice(text.lastIndexOf("\n", start) + 1, start).trim() === "";
    return start >= 0 && startsItsLine ? text.slice(start) : "";
  }
  const lines = text.split("\n");
  return lines.slice(lines.findLastIndex((line) => !/^\s*\/\//.test(line)) + 1).join("\n");
}

/** Reads the contract from the function's comments and from the assertions in its body. */
export function readContract(fn: CFunction, comments: string, extents: Extent[]): Contract {
  const contract: Contract = { terminated: false, leastLength: 0, conditions: [] };
  const input = extents.find(({ buffer }) => !soundsLikeOutput(buffer));
  const sentences = comments
    .split(/(?<=[.;])\s+|\n\s*\n|\n(?=\s*[@\\]\w)/)
    .map((text) => text.replace(/\s+/g, " ").trim());

  for (const sentence of sentences) {
    const named = fn.parameters.filter(({ name }) => mentions(sentence, name));
    const isWritten = (parameter: (typeof named)[number]) =>
      pointee(parameter.type)?.isConst === false && parameter !== input?.buffer;
    const aboutOutput = named.some(isWritten) || /\b(?:output|destination|result)\b/i.test(sentence);
    const namesInput = named.some((parameter) => pointee(parameter.type)?.isConst || parameter === input?.buffer);
    if (TERMINATED.test(sentence) && (namesInput || !aboutOutput)) {
      contract.terminated ||= !NEGATED.test(sentence);
      if (!/at (?:least|most)|than/.test(sentence)) continue;
    }
    const demand = sentence.replace(ONLY_NOT_NULL, "");
    const compares = named.length > 0 && /[<>]=?\s*\w/.test(demand.replace(/->|<\w+>/g, ""));
    if (!(DEMAND.test(demand) || compares) || HARMLESS.test(demand)) continue;
    if (named.length === 0 && !ABOUT_INPUT.test(demand)) continue;
    if (extents.some((extent) => restatesExtent(demand, extent, named.length))) continue;

    const least = /(?:at least|>=) (\d+)(?: bytes?| characters?)?(?: long)?[.;]?$/.exec(demand);
    const isOnlyAboutInput = named.every((parameter) => parameter === input?.buffer || parameter === input?.bound);
    if (least && input && !aboutOutput && isOnlyAboutInput && !/\band\b/.test(demand)) {
      contract.leastLength = Math.max(contract.leastLength, Number(least[1]));
    } else {
      contract.conditions.push({ text: sentence, aboutOutput: aboutOutput && !namesInput });
    }
  }
  if (input) contract.leastLength = Math.max(contract.leastLength, assertedLeast(fn, input.bound.name));
  return contract;
}

/** Whether the text has `name` as a word. The article "a" is not a parameter. */
export function mentions(text: string, name: string): boolean {
  return name !== "a" && text.split(/\W+/).includes(name);
}

/** "`data` must point to `size` bytes" asks for nothing that the harness does not do. */
function restatesExtent(sentence: string, { buffer, bound }: Extent, namedCount: number): boolean {
  const isPlain = !/[-+*/<>\d]|\b(?:valid|multiple|even|power|plus|twice)\b/.test(sentence);
  return isPlain && namedCount === 2 && mentions(sentence, buffer.name) && mentions(sentence, bound.name);
}

function assertedLeast(fn: CFunction, length: string): number {
  const asserted = fn.body
    .split(";")
    .filter((_, index, statements) => /__assert/.test(statements.slice(index, index + 2).join(";")));
  const least = asserted.map((statement) => {
    const [, operator, limit] = new RegExp(String.raw`\b${length}\s*(>=?)\s*\(?(\d+)`).exec(statement) ?? [];
    return limit === undefined ? 0 : Number(limit) + (operator === ">" ? 1 : 0);
  });
  return Math.max(0, ...least);
}
