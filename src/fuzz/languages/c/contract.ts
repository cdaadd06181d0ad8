import { simpleName } from "./cpp/names";
import type { CFunction, Variable } from "./declarations";
import type { Guess } from "./draft";
import { type Extent, soundsLikeOutput, verbs } from "./roles";
import { pointee } from "./types";

/** What a function's comments and assertions ask of its callers. */
export interface Contract {
  /** The input ends with a NUL, even where a length is given too. */
  terminated: boolean;
  /** It need only do so when this flag is set in this parameter. */
  terminatorFlag?: { flag: string; parameter: Variable } | undefined;
  leastLength: number;
  /** The callbacks that must not return. */
  endsCall?: Variable[];
  /** It reports errors by `longjmp`, to a place that its caller must set. */
  jumpsOut?: boolean;
  /** The functions that its comments name for freeing. */
  freedBy?: string[];
  /** Nothing that it calls can open a file. */
  leavesFilesAlone?: boolean;
  /** Conditions that a harness written by rule cannot promise to keep, as the comments word them. */
  conditions: Guess[];
}

const DEMAND = anyOf(
  "must|shall|ha(?:s|ve) to|needs? to|requires?|required|assume[sd]?|expects|expected to|preconditions?|pre",
  String.raw`should (?:be|have|point|hold|contain)|callers?(?:'s)? (?:\w+ )?(?:ensures?|guarantees?|checks?|validates?|has|have|responsible)`,
  "undefined behaviou?r|behaviou?r is undefined|trusted|validated|checked (?:by|before)|unchecked|well-formed",
  String.raw`not? (?:bounds )?(?:check|validat)\w*|only (?:valid|call\w*)|room for|(?:large|big) enough|multiple of`,
  "(?:is|are|be) padded|of padding|(?:readable|extra|spare|slack) bytes|bytes (?:after|past|beyond) the end",
  String.raw`powers? of (?:two|2)|\d+(?:, \d+)*,? or \d+(?: bytes)?(?=\W*$)`,
);
/** These rule inputs out whatever else the sentence says, and whether or not it names a parameter. */
const DISCLAIMER = anyOf(
  String.raw`(?:not|never|\w+n't) (?:be )?(?:use|call|pass|feed|meant|intended|suitable)\w*[^.]*\b(?:untrusted|malicious|malformed)`,
  "(?:not|\\w+n't) (?:protected|hardened|safe|secure) (?:against|for|on|with)|(?:is|are) unsafe",
  String.raw`(?:call|run|use)\w* \W?\w*(?:valid|verif|check)\w*\W* (?:on \w+ )?(?:first|before\w*)`,
  String.raw`(?:accepted|passed|approved) (?:by )?\W?\w*(?:validate|verify|check)\w*`,
);
/** The function reads on to a mark that lies past the data, or past the first NUL. */
const END_MARK = anyOf(
  String.raw`sentinel|double[- ](?:nul|null|zero)\w*|two (?:nul|null|zero)\w*`,
  String.raw`(?:end|terminat)\w* (?:with|by|in) an empty string`,
);
const NOT_EMPTY = anyOf(
  "(?<!(?:if|returns?|each|every|first|last|next|of)(?: an?)? )non-?empty",
  "points? (?:to|at) (?:the|an?) (?:opening|leading)",
);
const NEVER_RETURNS = /\b(?:(?:does|must|should|shall|may|will) ?(?:not|n't|never) return|never returns)(?! \w)/i;
/** By custom, such a function leaves the checks to its caller. */
const UNCHECKED_NAME = /\b(?:unchecked|unsafe|unguarded|trusted|no ?check|assume \w+)\b/;
const BOUND = anyOf("at least|at most|(?:no|not|never) (?:longer|more|larger|fewer|less) than|exactly");
const TERMINATED =
  /(?:nul|null|zero|0'?)[- ]?terminat|terminat\w+ (?:by |with )?(?:an? )?(?:nul|zero|'?\\0)|\bC[- ]string/i;
const FIXED_WIDTH = /\b\d+[- ](?:hex[- ])?(?:char(?:acter)?|byte|digit)s?\b/i;
const NEGATED = /\b(?:not|no|non|without|never)\b|n't/i;
/** Duties that every harness keeps, and sentences that say what happens instead of asking for anything. */
const HARMLESS = anyOf(
  String.raw`free[ds]?|release[ds]?|owns?|outlive|remain|persist|lifetime|(?:not|never) (?:need|have) to|needs? not|errors?|fails?|reject\w*|returns?|again|resume|not required`,
);
const ALWAYS_KEPT =
  /(?:must |should |may |can)not be null|must (?:be (?:non-?null|(?:already )?allocated|provided)|already be allocated)/gi;
const ABOUT_INPUT = anyOf(
  "input|buffer|string|data|length|bytes?|packet|frame|message|array|bounds|called (?:first|before|after)",
);
const ABOUT_OUTPUT = anyOf("output|destination|result|avail_out");
const ABOUT_CONTENT = anyOf("input|buffer|string|data|length|bytes?|room|size|capacity|enough|fits?");
const ABOUT_SEQUENCE = anyOf("(?:next|last|subsequent|further) calls?");
const LOWER_BOUND = />=?|\b(?:at least|enough|multiple of|padd\w+|no (?:fewer|less))\b/i;
const UPPER_BOUND_OR_CONTENT = /<|\b(?:at most|longer|larger|more than|exceed|valid\w*|trusted)\b/i;

function anyOf(...alternatives: string[]): RegExp {
  return new RegExp(String.raw`\b(?:${alternatives.join("|")})\b`, "i");
}

/** The comment that documents the declaration at `line`: the one above it, else one that hangs below it. */
export function commentAt(source: string, line: number): string {
  const lines = source.split("\n");
  let first = line - 1;
  // The return type and attributes may stand on lines of their own.
  while (first > 0 && /^\s*\w[^;{}]*$/.test(lines[first - 1] ?? "") && !lines[first - 1]?.includes("*/")) first--;
  const above = lines.slice(Math.max(0, first - 120), first).join("\n");
  const rest = lines.slice(line - 1, line + 120).join("\n");
  const below =
    /^[^;{]*;(?:[ \t]*(\/\/.*|\/\*.*\*\/)|[ \t]*\n[ \t]*(\/\*(?:(?!\*\/)[\s\S])*\*\/)[ \t]*\n[ \t]*\n)/.exec(rest);
  // A comment that touches the declaration before it, and is set off from this one, belongs to that one.
  const isTheirs = /;[ \t]*\n[ \t]*\/\*(?:(?!\*\/)[\s\S])*\*\/[ \t]*\n\s*$/.test(above);
  return [isTheirs ? "" : trailingComment(above.trimEnd()), below?.[1] ?? below?.[2] ?? ""]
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

function sentencesOf(comments: string): string[] {
  const sentences = comments.split(/(?<=[.;])\s+|\n\s*\n|\n(?=\s*(?:[@\\]\w|\w+ ?: ))/);
  return sentences.map((text) => text.replace(/\s+/g, " ").trim());
}

/** The parameters that a sentence names, in the order in which it does. */
function namedIn(sentence: string, fn: CFunction): Variable[] {
  const named = sentence
    .split(/\W+/)
    .flatMap((word) =>
      fn.parameters.filter(({ name, declaredName }) => word !== "a" && (word === name || word === declaredName)),
    );
  return [...new Set(named)];
}

function asksForSomething(sentence: string, named: readonly Variable[]): boolean {
  if (HARMLESS.test(sentence) || (named.length === 0 && !ABOUT_INPUT.test(sentence))) return false;
  const states =
    BOUND.test(sentence) || (named.length > 0 && /\w\W? ?[<>]=? ?\w/.test(sentence.replace(/->|<\w+>/g, "")));
  return DEMAND.test(sentence) || (states && !/\b(?:will|if|when|reads|writes|copies|stores|parses)\b/i.test(sentence));
}

/** Reads the contract from the function's comments and from the assertions in its body. */
export function readContract(fn: CFunction, comments: string, extents: Extent[]): Contract {
  const contract: Contract = { terminated: false, leastLength: 0, conditions: [] };
  const inputs = extents.filter(({ buffer }) => !soundsLikeOutput(buffer));
  const input = inputs.find(({ buffer }) => pointee(buffer.type)?.isConst) ?? inputs[0];
  const isInput = (parameter: Variable) => parameter === input?.buffer || parameter === input?.bound;
  const isOutput = (parameter: Variable): boolean => {
    const buffer = extents.find(({ bound }) => bound === parameter)?.buffer ?? parameter;
    const target = pointee(buffer.type);
    return !isInput(buffer) && target?.isConst === false && (extents.length > 0 || soundsLikeOutput(buffer));
  };

  // With a buffer for the data, a struct beside it is the context, and the harness makes that as the library says.
  const isState = ({ name, type }: Variable) =>
    (input !== undefined && pointee(type)?.kind === "record") || /final|last/i.test(name);

  if (UNCHECKED_NAME.test(verbs(fn))) contract.conditions.push({ text: simpleName(fn.name), explains: "all" });
  for (const text of sentencesOf(comments)) {
    const sentence = text.replace(ALWAYS_KEPT, "");
    const named = namedIn(sentence, fn);
    const aboutOutput = named[0] ? isOutput(named[0]) : ABOUT_OUTPUT.test(sentence);
    if (DISCLAIMER.test(sentence)) {
      contract.conditions.push({ text, explains: "all" });
      continue;
    }
    const callbacks = named.filter(({ type }) => pointee(type)?.kind === "function");
    if (callbacks.length > 0 && NEVER_RETURNS.test(sentence)) {
      contract.endsCall = [...(contract.endsCall ?? []), ...callbacks];
      continue;
    }
    if (!aboutOutput && END_MARK.test(sentence)) contract.conditions.push({ text, explains: "memory" });
    if (!aboutOutput && NOT_EMPTY.test(sentence)) contract.leastLength = Math.max(contract.leastLength, 1);
    if (TERMINATED.test(sentence) && !(aboutOutput && named.every(isOutput))) {
      contract.terminated ||= !NEGATED.test(sentence);
      if (!BOUND.test(sentence)) continue;
    }
    // With no length to go by, "a 36-character UUID" says how long the input is.
    if (!input && FIXED_WIDTH.test(sentence) && !aboutOutput && !HARMLESS.test(sentence) && !DEMAND.test(sentence)) {
      contract.conditions.push({ text, explains: "memory" });
      continue;
    }
    if (!asksForSomething(sentence, named) || extents.some((extent) => restatesExtent(sentence, extent, named)))
      continue;

    const least = /(?:at least|>=) (\d+)(?: bytes?| characters?)?(?: long)?[.;]?$/.exec(sentence);
    if (least && input && !aboutOutput && named.every(isInput) && !/\band\b/.test(sentence)) {
      contract.leastLength = Math.max(contract.leastLength, Number(least[1]));
      continue;
    }
    const isLowerBound = named.every(isInput) && LOWER_BOUND.test(sentence) && !UPPER_BOUND_OR_CONTENT.test(sentence);
    const isAboutState =
      named.length > 0 ? named.every(isState) && !ABOUT_CONTENT.test(sentence) : ABOUT_SEQUENCE.test(sentence);
    const explains = isAboutState ? "setup" : aboutOutput ? "output" : isLowerBound ? "memory" : "all";
    contract.conditions.push({ text, explains });
  }
  if (input) contract.leastLength = Math.max(contract.leastLength, assertedLeast(fn, input.bound.name));
  return contract;
}

/** "`data` must point to `size` bytes" asks for nothing that the harness does not do. */
function restatesExtent(sentence: string, { buffer, bound }: Extent, named: readonly Variable[]): boolean {
  const isPlain = !/[-+*/<>\d]|\b(?:valid|multiple|even|power|plus|twice)\b/.test(sentence);
  return isPlain && named.length === 2 && named.includes(buffer) && named.includes(bound);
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
