import { countUpTo } from "../bisect";
import type { Span } from "../languages/language";
import { blankSpans, maskLiterals } from "../masking";

/** A `#define`, with the text of its parameters and body. */
export interface Macro extends Span {
  name: string;
  nameStart: number;
  hasParameters: boolean;
  body: string;
  bodyStart: number;
  /** The switches that the conditionals around it want defined. */
  needs?: string[];
}

interface Directive extends Span {
  keyword: string;
  argument: string;
}

interface Branch extends Span {
  condition: string;
}

const LITERAL = new RegExp(
  [
    /\/\/(?:\\\n|.)*/,
    /\/\*[\s\S]*?(?:\*\/|$)/,
    /\b(?:u8|[uUL])?R"(?<fence>[^\s()\\]{0,16})\([\s\S]*?\)\k<fence>"/,
    /"(?:\\[\s\S]|[^"\\\n])*"/,
    // The quote in 1'000 separates digits.
    /(?<!\b\d[\w']{0,30})'(?:\\.|[^'\\\n]){1,10}'/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const DIRECTIVE = /^[ \t]*#[ \t]*(\w*)((?:\\[ \t]*\n|.)*)/gm;

/**
 * Removes what stands between C and its grammar without knowing the build: comments, the content
 * of literals, directives, and the conditional branches that cannot be read one after the other.
 * Every offset in `code` is still the offset in `text`.
 */
export function preprocess(text: string): { code: string; macros: Macro[]; includes: string[] } {
  const masked = continueDirectives(maskLiterals(text, LITERAL), text);
  const directives = [...masked.matchAll(DIRECTIVE)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    keyword: match[1] ?? "",
    argument: match[2] ?? "",
  }));
  const { code, dead } = chooseBranches(blankSpans(masked, directives), directives);
  const reachable = blankSpans(masked, dead);
  const live = directives.filter(({ start, end }) => reachable.slice(start, end).includes("#"));
  const macros = live.filter(({ keyword }) => keyword === "define").flatMap(readMacro);
  addSwitches(macros, directives);
  return {
    code,
    macros,
    includes: live
      .filter(({ keyword }) => keyword === "include")
      .flatMap(({ start, end }) => /["<](.+?)[">]/.exec(text.slice(start, end))?.[1] ?? []),
  };
}

/** Puts back the line continuations that were masked along with a comment inside a macro. */
function continueDirectives(masked: string, text: string): string {
  return masked.replace(/ \n/g, (ending, offset: number) => (text[offset] === "\\" ? "\\\n" : ending));
}

function readMacro({ start, end, argument }: Directive): Macro[] {
  const [head, space, name, parameters] = /^(\s+)(\w+)(\([^)]*\))?/.exec(argument) ?? [];
  if (!head || !space || !name) return [];
  const argumentStart = end - argument.length;
  return [
    {
      start,
      end,
      name,
      nameStart: argumentStart + space.length,
      hasParameters: parameters !== undefined,
      body: argument.slice(head.length).replace(/[\\#]/g, " "),
      bodyStart: argumentStart + head.length,
    },
  ];
}

/** Reads `#ifdef A`, and the `#else` of `#ifndef A`. A name that starts with an underscore is the compiler's to define. */
function addSwitches(macros: Macro[], directives: Directive[]): void {
  const starts = macros.map(({ start }) => start);
  for (const branches of conditionals(directives)) {
    for (const [index, { condition, start, end }] of branches.entries()) {
      const isElse = index === 1 && condition === "1";
      const name = isElse ? /^!(.*)/.exec(branches[0]?.condition ?? "")?.[1] : condition;
      if (!name || !/^[A-Za-z]\w*$/.test(name)) continue;
      for (const macro of macros.slice(countUpTo(starts, start), countUpTo(starts, end - 1))) {
        macro.needs = [...(macro.needs ?? []), name];
      }
    }
  }
}

/**
 * Keeps every branch of a conditional whose brackets balance, since any of them may be built.
 * Where they do not (`if (a) {` in one branch, `if (b) {` in the next) it keeps just one, and
 * stays true to that choice when the same condition comes up again.
 */
function chooseBranches(source: string, directives: Directive[]): { code: string; dead: Span[] } {
  const assumed = new Map<string, boolean>([["0", false]]);
  const holds = (condition: string) => {
    const negated = condition.startsWith("!");
    const subject = negated ? condition.slice(1) : condition;
    if (!assumed.has(subject)) assumed.set(subject, !negated);
    return assumed.get(subject) !== negated;
  };

  const dead: Span[] = [];
  const dropped: Span[] = [];
  for (const branches of conditionals(directives)) {
    const possible = branches.filter(({ condition }) => condition !== "0");
    const droppedInside = takeFrom(dropped, branches[0]?.start ?? 0);
    const deadInside = takeFrom(dead, branches[0]?.start ?? 0);
    const balanced = possible.every((branch) => isBalanced(source, branch, within(branch, droppedInside)));
    const kept = balanced ? possible : [possible.find(({ condition }) => holds(condition))];
    for (const branch of branches) {
      dropped.push(...(kept.includes(branch) ? within(branch, droppedInside) : [branch]));
      dead.push(...(possible.includes(branch) ? within(branch, deadInside) : [branch]));
    }
  }
  return { code: blankSpans(source, dropped), dead };
}

/** Removes and returns the last of the ascending `spans`: those from `position` on. */
function takeFrom(spans: Span[], position: number): Span[] {
  return spans.splice(spans.findLastIndex(({ start }) => start < position) + 1);
}

function within(outer: Span, spans: Span[]): Span[] {
  return spans.filter(({ start }) => start >= outer.start && start < outer.end);
}

/** The branches of each `#if`, inner conditionals before the ones around them. */
function* conditionals(directives: Directive[]): Generator<Branch[]> {
  const open: Branch[][] = [];
  for (const directive of directives) {
    const { keyword, start, end } = directive;
    if (!/^(if|elif|else$|endif$)/.test(keyword)) continue;
    if (keyword.startsWith("if")) open.push([]);
    const branches = open.at(-1);
    if (!branches) continue;
    const previous = branches.at(-1);
    if (previous) previous.end = start;
    if (keyword === "endif") {
      open.pop();
      yield branches;
    } else {
      branches.push({ start: end, end, condition: conditionOf(directive) });
    }
  }
}

/** One spelling for `#ifndef A`, `#if !defined(A)` and `#if !A`. */
function conditionOf({ keyword, argument }: Directive): string {
  if (keyword === "else") return "1";
  const condition = argument.replace(/\bdefined\b|[\s()\\]/g, "");
  return keyword.endsWith("ndef") ? `!${condition}` : condition;
}

function isBalanced(source: string, branch: Span, dropped: Span[]): boolean {
  const surplus = dropped.reduce((sum, span) => sum - openBrackets(source, span), openBrackets(source, branch));
  return surplus === 0;
}

function openBrackets(source: string, { start, end }: Span): number {
  const brackets = source.slice(start, end).match(/[(){}]/g) ?? [];
  return brackets.reduce((sum, bracket) => sum + ("({".includes(bracket) ? 1 : -1), 0);
}
