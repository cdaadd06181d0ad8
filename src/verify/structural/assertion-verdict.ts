import type { Design } from "../design/design";
import { type Assertion, combinationalCone, cone, isRegister, type Signal } from "../design/netlist";
import { statementName } from "../design/rtl-text";
import { linesDriving } from "../design/suspects";
import type { TestFailure } from "../simulators/results";
import type { Subject } from "./subject";
import { BROKEN_ASSUMPTION, evidenceSchema, type Judgement, listed, placeOf, resetDoubt, verdictFor } from "./verdicts";

/** One of the design's own assertions, assumptions or case checks. */
export function judgeAssertion({ design, netlist, unreset, texts }: Subject, failure: TestFailure): Judgement {
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const at = failure.at ?? placeOf(design);
  const place = `${at.file}:${at.line}`;
  const assertions = netlist.assertions.filter(({ file, line }) => file === at.file && line === at.line);
  const reads = assertions.flatMap((assertion) => assertion.reads);
  const isKind = (kind: Assertion["kind"]) => assertions.some((assertion) => assertion.kind === kind);
  const unruled = unruledInputs(design, reads);
  if (isKind("assume") || isRuleForInputs(design, reads) || (isKind("case") && unruled.length > 0)) {
    const heading =
      "Random stimulus broke checks that look like rules for the inputs; tie_offs and interlocks in dut.yaml restrain it";
    return { verdict: "note", heading, subject: place };
  }

  const text = texts.get(at.file);
  const doubts = [
    design.resets.length > 0 ? resetDoubt(design) : cone(reads).some(isUninitialised) && resetDoubt(design),
    assertions.length === 0 && "It is not known which inputs can affect it.",
    design.simulator === "icarus" &&
      reads.some((signal) => unreset.nearest(signal).length > 0) &&
      "It may have failed only because it read an X, as from data that has no reset.",
    evidence.after_broken_assumption && BROKEN_ASSUMPTION,
    unruled.length > 0 &&
      `This assumes that ${listed(unruled)} may take any value in any cycle. If so, list that under free_inputs in dut.yaml.`,
  ];
  return {
    ...verdictFor(doubts, "Every input that can affect it was driven within its protocol."),
    kind: "assertion-failure",
    // By its line, a waiver would lapse with any edit above it, and then pass to whichever assertion came to stand there.
    identity: text === undefined ? place : `${at.file}\0${statementName(text, at.line)}`,
    message: failure.message,
    suspects: [at, ...linesDriving(reads)],
  };
}

/** The inputs among `signals` that the stimulus chooses. */
function stimulated(design: Design, signals: Signal[]): string[] {
  const fixed = [...[...design.clocks, ...design.resets].map(({ port }) => port), ...Object.keys(design.tieOffs)];
  return signals
    .filter(({ direction, name }) => direction === "input" && !fixed.includes(name))
    .map(({ name }) => name);
}

/** True for a check that looks at inputs and at nothing that the design works out. */
function isRuleForInputs(design: Design, reads: Signal[]): boolean {
  const direct = cone(reads, isMereCopy).filter((signal) => !isMereCopy(signal));
  return stimulated(design, direct).length > 0 && direct.every(({ direction }) => direction === "input");
}

/** The inputs that can affect a check and for which no protocol is known. */
function unruledInputs(design: Design, reads: Signal[]): string[] {
  const handshakes = design.handshakes.filter(({ basis }) => basis !== "guessed");
  // A check that looks straight at incoming data may be a rule for that data.
  const inspected = stimulated(design, combinationalCone(reads));
  const ruled = new Set([
    ...design.freeInputs,
    ...design.interlocks.map(({ input }) => input),
    ...handshakes.flatMap(({ valid, ready }) => [valid, ready]),
    ...handshakes.flatMap(({ data }) => data.filter((name) => !inspected.includes(name))),
  ]);
  return stimulated(design, cone(reads)).filter((name) => !ruled.has(name));
}

function isUninitialised(signal: Signal): boolean {
  return isRegister(signal) && !signal.initialised && !signal.generated;
}

/** A port connection, or the simulator's own record of an earlier cycle for `$past` and `|=>`. */
function isMereCopy(signal: Signal): boolean {
  if (signal.direction) return false;
  const [driver, ...others] = signal.drivers;
  const isWire = !isRegister(signal) && others.length === 0 && driver?.value.op === "signal";
  return isWire || signal.generated;
}
