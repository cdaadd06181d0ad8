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
import { isFlowControlName, isPayloadName } from "../design/port-names";
import { linesDriving } from "../design/suspects";
import type { TestFailure } from "../simulators/results";
import { type Culprit, UnresetState } from "./unreset-state";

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

export type Subject = { design: Design; netlist: Netlist };

/** An output that differs with the power-up state. */
export function judgePowerUp({ design, netlist }: Subject, failure: TestFailure): Judgement {
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const { port, signal } = outputOf({ design, netlist }, failure);
  const state = new UnresetState(netlist, design.resets);
  const nearest = state.nearest(signal);
  const counter = evidence.persists ? state.counters(signal)[0] : undefined;
  const suspicious = counter ?? nearest.find(({ kind }) => kind !== "data");
  const culprit = suspicious ?? nearest.find(({ signal }) => !signal.memory);

  const inHandshake = design.handshakes.some(
    ({ valid, ready, basis }) => basis !== "guessed" && (valid === port.name || ready === port.name),
  );
  const steersData = inHandshake || (port.width === 1 && isFlowControlName(port));
  const hasReset = design.resets.length > 0;
  const unusedReset = design.resets.find(({ port }) => !isUsed(netlist, port));
  const unknownAtOnce = steersData && evidence.while_idle && culprit !== undefined;
  const worrying = hasReset ? unknownAtOnce || suspicious || (unusedReset && culprit) : counter;
  if (!worrying && nearest.length > 0) {
    const heading = hasReset
      ? "These outputs are unknown until their data registers or memories are first written, which is usual"
      : "The design has no reset, so these outputs depend on the power-up state at first";
    return { verdict: "note", heading, subject: port.name };
  }

  const doubt =
    resetDoubt(design) ??
    (counter || unknownAtOnce
      ? undefined
      : `This assumes that ${port.name} is used before the design has given it a value.`);
  const certainty = counter
    ? `Each value of ${counter.signal.name} is worked out from the last, so it never becomes known.`
    : `${port.name} tells the neighbouring logic when data moves, and is unknown with every input idle.`;
  return {
    ...verdictFor([doubt], certainty),
    kind: culprit?.kind === "undriven" ? "undriven-signal" : culprit ? "missing-reset" : "unknown-output",
    identity: (culprit?.signal ?? signal).name,
    message: `${failure.message}${culprit ? ` ${blame(culprit)}` : ""}`,
    suspects: culprit?.kind === "undriven" ? [placeOf(culprit.signal)] : suspectsFor(culprit?.signal ?? signal),
  };
}

/** A valid that fell, or data that changed, before ready accepted it. */
export function judgeStall({ design, netlist }: Subject, failure: TestFailure): Judgement {
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const { port, signal } = outputOf({ design, netlist }, failure);
  const handshake = design.handshakes.find(({ valid, data }) => valid === port.name || data.includes(port.name));
  const isValid = handshake?.valid === port.name;
  const channel = `${handshake?.valid} and ${handshake?.ready}`;
  const influences = new Set(cone([signal]).map(({ name }) => name));
  const active = design.ports
    .filter(({ name, pythonName }) => evidence.active_inputs.includes(pythonName) && influences.has(name))
    .map(({ name }) => name);

  const doubts = [
    design.resets.length > 0 && resetDoubt(design),
    evidence.after_broken_assumption && BROKEN_ASSUMPTION,
    handshake?.basis === "guessed" &&
      `This assumes that ${channel} are a valid/ready handshake, and that responses may come unasked. If so, set its basis to declared in dut.yaml.`,
    !isValid &&
      handshake?.basis !== "declared" &&
      !isPayloadName(port) &&
      `This assumes that ${port.name} is part of the data that ${channel} carry. If so, set the basis to declared in dut.yaml.`,
    active.some((name) => !design.freeInputs.includes(name)) &&
      `This assumes that ${listed(active)} may change during a stall. If so, list that under free_inputs in dut.yaml.`,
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

function outputOf({ design, netlist }: Subject, failure: TestFailure): { port: Port; signal: Signal } {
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
