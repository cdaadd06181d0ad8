import { z } from "zod";
import type { Design, Port, SourceLine } from "../design/design";
import {
  type Assertion,
  combinationalCone,
  cone,
  isRegister,
  type Netlist,
  type Signal,
  sourcesOf,
} from "../design/netlist";
import { isBusName, isFlowControlName, isPayloadName, isStrobe } from "../design/port-names";
import { linesDriving } from "../design/suspects";
import type { TestFailure } from "../simulators/results";
import type { Subject } from "./subject";
import type { Culprit } from "./unreset-state";

/** What bench/structural.py saw besides the failure itself. */
const evidenceSchema = z.object({
  /** It happened before any input had moved. */
  while_idle: z.boolean().default(false),
  /** The outputs still differed late in the run. */
  persists: z.boolean().default(false),
  /** Inputs outside any handshake that moved shortly before. */
  active_inputs: z.array(z.string()).default([]),
  after_broken_assumption: z.boolean().default(false),
});

const NAMES_LISTED = 6;

export type Alarm = {
  verdict: "confirmed" | "unconfirmed";
  kind: string;
  /** Alarms of one kind with the same identity are one bug. */
  identity: string;
  message: string;
  /** Why it is confirmed, or what it assumes. */
  reason: string;
  /** The likeliest first. */
  suspects: SourceLine[];
};

/** A note is behaviour that is most likely intended. Notes with the same heading are shown as one. */
export type Judgement = Alarm | { verdict: "note"; heading: string; subject: string };

/** An output that differs with the power-up state. */
export function judgePowerUp({ design, netlist, unreset, switchedOff }: Subject, failure: TestFailure): Judgement {
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const { port, signal } = outputOf(design, netlist, failure);
  const nearest = unreset.nearest(signal);
  if (nearest.some((each) => switchedOff.has(each.signal))) {
    const heading = "These outputs depend on logic that is left out with the present parameters and defines";
    return { verdict: "note", heading, subject: port.name };
  }
  const counter = evidence.persists ? unreset.counters(signal)[0] : undefined;
  const suspicious = counter ?? likelyMistake(design, port, nearest);
  const culprit = suspicious ?? nearest.find(({ signal }) => !signal.memory);

  const inHandshake = design.handshakes.some(
    ({ valid, ready, basis }) => basis !== "guessed" && (valid === port.name || ready === port.name),
  );
  const steersData = inHandshake || (port.width === 1 && isFlowControlName(port));
  const hasReset = design.resets.length > 0;
  const unusedReset = design.resets.find(({ port }) => !isUsed(netlist, port));
  const unknownAtOnce = steersData && evidence.while_idle;
  const worrying = hasReset ? unknownAtOnce || suspicious || unusedReset : counter;
  if (nearest.length === 0) {
    return {
      verdict: "unconfirmed",
      kind: "unknown-output",
      identity: design.top,
      message: `${failure.message} No register explains it: look for a latch, or for bits that nothing drives.`,
      reason: `This assumes that ${port.name} is used while it has no known value.`,
      suspects: suspectsFor(signal),
    };
  }
  if (!worrying || !culprit) {
    const heading = hasReset
      ? "These outputs are unknown until their data registers or memories are first written, which is usual"
      : "The design has no reset, so these outputs depend on the power-up state at first";
    return { verdict: "note", heading, subject: port.name };
  }

  const doubt =
    resetDoubt(design) ??
    (counter || unknownAtOnce ? undefined : `This assumes that ${port.name} is used while it has no known value.`);
  const certainty = counter
    ? `Each value of ${counter.signal.name} is worked out from the last, so it never becomes known.`
    : `${port.name} tells the neighbouring logic when data moves, and is unknown with every input idle.`;
  return {
    ...verdictFor([doubt], certainty),
    kind: culprit.kind === "undriven" ? "undriven-signal" : "missing-reset",
    identity: culprit.signal.name,
    message: `${failure.message} ${blame(culprit)}`,
    suspects: suspectsFor(culprit.signal),
  };
}

/** The unreset signal that most looks like a mistake, unless the output has an innocent reason to be unknown. */
function likelyMistake(design: Design, port: Port, nearest: Culprit[]): Culprit | undefined {
  const isCarried = design.handshakes.some(({ data }) => data.includes(port.name));
  const waitsForStrobe = !isCarried && isBusName(port) && design.ports.some(isStrobe);
  const hasUnresetData = nearest.some(({ kind }) => kind === "data");
  return nearest.find(({ kind, signal }) => {
    if (kind !== "control") return kind !== "data";
    return !waitsForStrobe && (isCarried || signal.width > 1 || !hasUnresetData);
  });
}

/** A valid that fell, or data that changed, before ready accepted it. */
export function judgeStall({ design, netlist }: Subject, failure: TestFailure): Judgement {
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const { port, signal } = outputOf(design, netlist, failure);
  const handshake = design.handshakes.find(({ valid, data }) => valid === port.name || data.includes(port.name));
  const isValid = handshake?.valid === port.name;
  const channel = `${handshake?.valid} and ${handshake?.ready}`;
  const influences = new Set(cone([signal]).map(({ name }) => name));
  const active = design.ports
    .filter(({ name, pythonName }) => evidence.active_inputs.includes(pythonName) && influences.has(name))
    .map(({ name }) => name);

  const reportsOverruns = design.ports.some(
    ({ name, direction }) => direction === "output" && /overrun|overflow|lost|dropped/i.test(name),
  );
  const assumptions = [
    handshake?.basis === "guessed" && `${channel} must hold until ready, whatever the other channels do`,
    !isValid && !isPayloadName(port) && `${port.name} is part of the data that ${channel} carry`,
    !isValid && reportsOverruns && "the design may not overwrite data, though it seems to report doing so",
    active.length > 0 && `${channel} must hold whatever happens on ${listed(active)}`,
  ];
  const assumption = handshake?.basis !== "declared" && assumptions.find(Boolean);
  const doubts = [
    design.resets.length > 0 && resetDoubt(design),
    evidence.after_broken_assumption && BROKEN_ASSUMPTION,
    assumption && `This assumes that ${assumption}. If so, set the handshake's basis to declared in dut.yaml.`,
  ];
  return {
    ...verdictFor(doubts, `${channel} are a valid/ready handshake, which must hold until ready.`),
    kind: isValid ? "valid-dropped" : "data-changed",
    identity: handshake?.valid ?? port.name,
    message: failure.message,
    suspects: suspectsFor(signal),
  };
}

/** One of the design's own assertions, assumptions or case checks. */
export function judgeAssertion({ design, netlist }: Subject, failure: TestFailure): Judgement {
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

  const doubts = [
    design.resets.length > 0 ? resetDoubt(design) : cone(reads).some(isUninitialised) && resetDoubt(design),
    evidence.after_broken_assumption && BROKEN_ASSUMPTION,
    unruled.length > 0 &&
      `This assumes that ${listed(unruled)} may take any value in any cycle. If so, list that under free_inputs in dut.yaml.`,
  ];
  return {
    ...verdictFor(doubts, "Every input that can affect it was driven within its protocol."),
    kind: "assertion-failure",
    identity: place,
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

function listed(names: string[]): string {
  const shown = names.slice(0, NAMES_LISTED).join(", ");
  return names.length > NAMES_LISTED ? `${shown} and ${names.length - NAMES_LISTED} more` : shown;
}

const BROKEN_ASSUMPTION = "The stimulus had already broken one of the design's `assume` statements.";

function verdictFor(doubts: (string | false | undefined)[], certainty: string): Pick<Alarm, "verdict" | "reason"> {
  const doubt = doubts.find(Boolean);
  return doubt ? { verdict: "unconfirmed", reason: doubt } : { verdict: "confirmed", reason: certainty };
}

function resetDoubt({ resets }: Design): string | undefined {
  if (resets.length === 0) {
    return "No reset was found. This assumes that registers power up unknown, which is not so on most FPGAs.";
  }
  const guess = resets.find(({ basis }) => basis === "guessed");
  return (
    guess &&
    `This assumes that ${guess.port} is an active-${guess.active} reset. If so, set its basis to declared in dut.yaml.`
  );
}

function outputOf(design: Design, netlist: Netlist, failure: TestFailure): { port: Port; signal: Signal } {
  const port = design.ports.find(({ pythonName }) => pythonName === failure.signal);
  const signal = port && netlist.ports.get(port.name);
  if (!port || !signal) throw new Error(`A structural check named no port: ${failure.message}`);
  return { port, signal };
}

function blame({ signal, kind }: Culprit): string {
  return kind === "undriven" ? `Nothing drives ${signal.name}.` : `${signal.name} is not reset.`;
}

function suspectsFor(signal: Signal): SourceLine[] {
  const lines = linesDriving([signal]);
  return lines.length > 0 ? lines : [placeOf(signal)];
}

function placeOf({ file, line }: SourceLine): SourceLine {
  return { file, line };
}

/** Whether an input reaches any register. */
function isUsed(netlist: Netlist, input: string): boolean {
  const read = netlist.signals.filter(isRegister).flatMap(sourcesOf);
  return combinationalCone(read).some(({ name, direction }) => direction === "input" && name === input);
}

/** A port connection, or the simulator's own record of an earlier cycle for `$past` and `|=>`. */
function isMereCopy(signal: Signal): boolean {
  if (signal.direction) return false;
  const [driver, ...others] = signal.drivers;
  const isWire = !isRegister(signal) && others.length === 0 && driver?.value.op === "signal";
  return isWire || signal.generated;
}
