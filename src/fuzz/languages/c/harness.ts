import path from "node:path";
import type { Harness, Site } from "../language";
import type { CFunction } from "./declarations";
import { type Dialect, isHeader, isPrivateHeader } from "./dialect";
import { type Draft, indented, Obstacle } from "./draft";
import type { Facts } from "./facts";
import { hasRepair } from "./planner";
import { planHarness } from "./rules/plan";
import { template } from "./templates";

const DOCUMENTS_STANDARD_EXCEPTION =
  /(?<!(?:not|never|n't) )\b(?:throws?|raises?|exception)\b(?:[^.]*\b(?:out_of_range|invalid_argument|length_error|logic_error|std::exception|bad_\w+)| (?:on|if|when)\b)/i;

/** Turns an absolute path into one from the workspace's root. */
type Relative = (file: string) => string;

/** The headers that declare a function, other than the file being fuzzed. */
function headersOf(fn: CFunction | undefined, { unit }: Pick<Facts, "unit">): string[] {
  return fn?.places.map(({ file }) => file).filter((file) => file !== unit.file && isHeader(file)) ?? [];
}

function includesSource(facts: Pick<Facts, "fn" | "unit">, repairs: readonly string[]): boolean {
  const isHeaderOnly = facts.fn.places.some(({ file, defines }) => defines && file !== facts.unit.file);
  return (
    facts.fn.isStatic ||
    isHeaderOnly ||
    headersOf(facts.fn, facts).length === 0 ||
    hasRepair({ repairs }, "include-source")
  );
}

/** The plan of a harness by rule, or why there can be none. */
export function draftHarness(
  facts: Omit<Facts, "comments" | "callers" | "shielded">,
  repairs: readonly string[],
): Draft | Obstacle {
  const { declarations, fn, contract, allocates, habits } = facts;
  const all = [...declarations.functions.values()];
  // A public function is set up through the public interface, as its callers must do it.
  const headers = headersOf(fn, facts);
  const isBeside = (other: CFunction) => headersOf(other, facts).some((file) => headers.includes(file));
  const isOffered = (file: string) => !isPrivateHeader(path.basename(file));
  const isInHeader = (other: CFunction) =>
    headersOf(other, facts).some((file) => isOffered(file) || !headers.some(isOffered));
  const functions = includesSource(facts, repairs)
    ? all
    : [...all.filter(isBeside), ...all.filter((other) => !isBeside(other) && isInHeader(other) && !other.isStatic)];
  try {
    return planHarness({ api: { declarations, functions }, target: fn, contract, allocates, habits, repairs });
  } catch (error) {
    if (error instanceof Obstacle) return error;
    throw error;
  }
}

function includeLines(
  facts: Facts,
  draft: Draft | undefined,
  repairs: readonly string[],
  relative: Relative,
): string[] {
  const { unit, fn, declarations } = facts;
  const needed = draft?.headers ?? [];
  const lines = (headers: readonly string[]) =>
    [...new Set(headers)].map((header) => `#include ${header.startsWith("<") ? header : `"${relative(header)}"`}`);
  const standard = needed.filter((header) => header.startsWith("<"));
  if (includesSource(facts, repairs)) {
    const macros = isHeader(unit.file)
      ? unit.flags.flatMap((flag) => /^-D(\w+_IMPL(?:EMENTATION)?)$/.exec(flag)?.[1] ?? [])
      : [];
    return [...macros.map((macro) => `#define ${macro}`), ...lines([unit.file, ...standard])];
  }
  const called = [fn, ...(draft?.calls ?? []).map((name) => declarations.functions.get(name))];
  const own = [...called.flatMap((one) => headersOf(one, facts).slice(0, 1)), ...needed.filter(isHeader)];
  // Many headers count on these having come first.
  return [...lines(["<stddef.h>", "<stdint.h>", "<stdio.h>", ...standard]), "", ...lines(own)];
}

interface Parts {
  includes: readonly string[];
  callbacks?: readonly string[];
  body: readonly string[];
  /** The function's comments say that it throws, so no exception is an accident. */
  throws?: boolean;
}

function render(name: string, dialect: Dialect, { includes, callbacks = [], body, throws }: Parts): string {
  return template(dialect === "c" ? "harness.c" : "harness.cpp", {
    function: name,
    includes: includes.join("\n"),
    callbacks: callbacks.map((callback) => `\n${callback}\n`).join(""),
    body: indented(body).join("\n"),
    expected: throws ? "FAULTLINE_ANY_EXCEPTION" : "FAULTLINE_OWN_EXCEPTIONS",
  });
}

/** A harness that says what is left to do, and does not build until that is done. */
export function skeletonHarness(
  target: Site,
  dialect: Dialect,
  obstacle: string,
  includes = [`#include "${target.file}"`],
): Harness {
  const body = [
    `/* ${obstacle.replaceAll("*/", "* /").replace(/\s+/g, " ")} */`,
    `#error "Call ${target.function} here, with arguments made from the input, and remove this line."`,
    ...(dialect === "c" ? ["return faultline_release();"] : []),
  ];
  return { source: render(target.function, dialect, { includes, body }), origin: "rule", repairs: [], obstacle };
}

export function writeHarness(target: Site, facts: Facts, repairs: readonly string[], relative: Relative): Harness {
  const { dialect } = facts.unit;
  const draft = draftHarness(facts, repairs);
  if (draft instanceof Obstacle)
    return skeletonHarness(target, dialect, draft.message, includeLines(facts, undefined, repairs, relative));
  const keepsBuffers = hasRepair({ repairs }, "keep-buffers");
  const ending =
    dialect === "c"
      ? [...draft.cleanup.toReversed(), keepsBuffers ? "return 0;" : "return faultline_release();"]
      : keepsBuffers
        ? ["faultline_block_count = 0;"]
        : [];
  const body = [
    ...[...draft.guessedNumbers, ...draft.choices].map(({ statement }) => statement),
    ...draft.pieces,
    ...draft.guards,
    ...draft.statements,
    ...ending,
  ];
  const source = render(target.function, dialect, {
    includes: includeLines(facts, draft, repairs, relative),
    callbacks: draft.callbacks,
    body,
    throws: DOCUMENTS_STANDARD_EXCEPTION.test(facts.comments),
  });
  const unfed = draft.hasInput ? [] : ["No buffer or string carries the fuzzer's bytes."];
  return {
    source,
    origin: "rule",
    repairs: [...repairs],
    caveats: [...unfed, ...draft.guesses.map(({ text }) => text), ...draft.unreleased],
  };
}

/** How many bytes a harness takes off the end of an input: for guessed numbers, and in all when those bytes are zero. */
export function tailOf(draft: Draft | undefined): { guessed: number; total: number } {
  const sum = (taken: readonly { width: number }[] = []) => taken.reduce((total, { width }) => total + width, 0);
  const guessed = sum(draft?.guessedNumbers);
  return { guessed, total: guessed + sum(draft?.choices) + (draft?.pieces.length ?? 0) };
}
