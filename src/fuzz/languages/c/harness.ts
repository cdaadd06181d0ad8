import type { Harness, Site } from "../language";
import { type Draft, Obstacle } from "./draft";
import type { Facts } from "./facts";
import { planHarness } from "./plan";
import { hasRepair } from "./planner";
import { template } from "./templates";

/** Turns an absolute path into one from the workspace's root. */
type Relative = (file: string) => string;

function includesSource({ fn, unit }: Pick<Facts, "fn" | "unit">, repairs: readonly string[]): boolean {
  const isInHeader = fn.places.some(({ file }) => file !== unit.file && file.endsWith(".h"));
  return fn.isStatic || !isInHeader || hasRepair({ repairs }, "include-source");
}

/** The plan of a harness by rule, or why there can be none. */
export function draftHarness(
  facts: Omit<Facts, "comments" | "callers" | "shielded">,
  repairs: readonly string[],
): Draft | Obstacle {
  const { declarations, fn, unit, contract, allocates } = facts;
  const all = [...declarations.functions.values()];
  // A public function is set up through the public interface, as its callers must do it.
  const headers = new Set(fn.places.map(({ file }) => file).filter((file) => file !== unit.file));
  const isBeside = (other: typeof fn) => other.places.some(({ file }) => headers.has(file));
  const isInHeader = (other: typeof fn) => other.places.some(({ file }) => file !== unit.file && file.endsWith(".h"));
  const functions = includesSource(facts, repairs)
    ? all
    : [...all.filter(isBeside), ...all.filter((other) => !isBeside(other) && isInHeader(other) && !other.isStatic)];
  try {
    return planHarness({ api: { declarations, functions }, target: fn, contract, allocates, repairs });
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
  if (includesSource(facts, repairs)) {
    const macros = unit.file.endsWith(".h")
      ? unit.flags.flatMap((flag) => /^-D(\w+_IMPL(?:EMENTATION)?)$/.exec(flag)?.[1] ?? [])
      : [];
    return [...macros.map((macro) => `#define ${macro}`), `#include "${relative(unit.file)}"`];
  }
  const headers = [fn.name, ...(draft?.calls ?? [])].flatMap(
    (name) =>
      declarations.functions.get(name)?.places.find(({ file }) => file !== unit.file && file.endsWith(".h"))?.file ??
      [],
  );
  // Many headers count on these having come first.
  const standard = ["stddef.h", "stdint.h", "stdio.h"].map((header) => `#include <${header}>`);
  return [...standard, "", ...[...new Set(headers)].map((header) => `#include "${relative(header)}"`)];
}

function render(
  name: string,
  includes: readonly string[],
  callbacks: readonly string[],
  body: readonly string[],
): string {
  return template("harness.c", {
    function: name,
    includes: includes.join("\n"),
    callbacks: callbacks.map((callback) => `\n${callback}\n`).join(""),
    body: body.map((line) => `  ${line}`).join("\n"),
  });
}

/** A harness that says what is left to do, and does not build until that is done. */
export function skeletonHarness(target: Site, obstacle: string, includes = [`#include "${target.file}"`]): Harness {
  const body = [
    `/* ${obstacle.replaceAll("*/", "* /").replace(/\s+/g, " ")} */`,
    `#error "Call ${target.function} here, with arguments made from the input, and remove this line."`,
    "return faultline_release();",
  ];
  return { source: render(target.function, includes, [], body), origin: "rule", repairs: [], obstacle };
}

export function writeHarness(target: Site, facts: Facts, repairs: readonly string[], relative: Relative): Harness {
  const draft = draftHarness(facts, repairs);
  if (draft instanceof Obstacle)
    return skeletonHarness(target, draft.message, includeLines(facts, undefined, repairs, relative));
  const body = [
    ...[...draft.guessedNumbers, ...draft.choices].map(({ statement }) => statement),
    ...draft.pieces,
    ...draft.statements,
    ...draft.cleanup.toReversed(),
    hasRepair({ repairs }, "keep-buffers") ? "return 0;" : "return faultline_release();",
  ];
  const source = render(target.function, includeLines(facts, draft, repairs, relative), draft.callbacks, body);
  const unfed = draft.hasInput ? [] : ["No buffer or string carries the fuzzer's bytes."];
  return {
    source,
    origin: "rule",
    repairs: [...repairs],
    caveats: [...unfed, ...draft.guesses.map(({ text }) => text)],
  };
}

/** How many bytes a harness takes off the end of an input: for guessed numbers, and in all when those bytes are zero. */
export function tailOf(draft: Draft | undefined): { guessed: number; total: number } {
  const sum = (taken: readonly { width: number }[] = []) => taken.reduce((total, { width }) => total + width, 0);
  const guessed = sum(draft?.guessedNumbers);
  return { guessed, total: guessed + sum(draft?.choices) + (draft?.pieces.length ?? 0) };
}
