import type { Design, Port } from "../design/design";
import { cone } from "../design/netlist";
import { isBusName, isFlowControlName, isStrobe } from "../design/port-names";
import type { TestFailure } from "../simulators/results";
import { blameOverride } from "./reset-verdict";
import type { Subject } from "./subject";
import type { Culprit } from "./unreset-state";
import { evidenceSchema, type Judgement, outputOf, resetDoubt, suspectsFor, verdictFor } from "./verdicts";

/** An output that differs with the power-up state. */
export function judgePowerUp(subject: Subject, failure: TestFailure): Judgement {
  const { design, netlist, unreset, switchedOff, ignoresReset } = subject;
  const evidence = evidenceSchema.parse(failure.evidence ?? {});
  const { port, signal } = outputOf(design, netlist, failure);
  const nearest = unreset.nearest(signal);
  if (nearest.some((each) => switchedOff.has(each.signal))) {
    const heading = "These outputs depend on logic that is left out with the present parameters and defines";
    return { verdict: "note", heading, subject: port.name };
  }
  if (evidence.only_four_states) return judgeUnknown(subject, failure, evidence.while_idle);
  // An overridden reset is blamed only where nothing without a reset could be the cause.
  const isOnlyOverridden = nearest.every((each) => subject.overridden.has(each.signal));
  const override = isOnlyOverridden && blameOverride(subject, cone([signal]), failure);
  if (override) return override;
  const counter = evidence.persists ? unreset.counters(signal)[0] : undefined;
  const suspicious = counter ?? likelyMistake(design, port, nearest);
  const culprit = suspicious ?? nearest.find(({ signal }) => !signal.memory);

  const hasReset = design.resets.length > 0;
  const unknownAtOnce = steersData(design, port) && evidence.while_idle;
  const worrying = hasReset ? unknownAtOnce || suspicious || ignoresReset : counter;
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

  const startsAnywhere = culprit.kind === "machine" && evidence.while_idle;
  const certainty = [
    counter && `Each value of ${counter.signal.name} is worked out from the last, so it never becomes known.`,
    unknownAtOnce && `${port.name} tells the neighbouring logic when data moves, and is unknown with every input idle.`,
    startsAnywhere &&
      `${culprit.signal.name} is a state machine that starts in any state, and no input can restart it.`,
  ].find(Boolean);
  const doubts = [
    resetDoubt(design),
    !certainty && `This assumes that ${port.name} is used while it has no known value.`,
  ];
  return {
    ...verdictFor(doubts, certainty || ""),
    kind: kindOf(culprit),
    identity: culprit.signal.name,
    message: `${failure.message} ${blame(culprit)}`,
    suspects: suspectsFor(culprit.signal),
  };
}

/** An X that no power-up state accounts for. Designers write them on purpose, and four states spread them too far. */
function judgeUnknown({ design, netlist, unreset }: Subject, failure: TestFailure, whileIdle: boolean): Judgement {
  const { port, signal } = outputOf(design, netlist, failure);
  if (!whileIdle || !steersData(design, port) || design.resets.length === 0) {
    return { verdict: "note", heading: "With four states, these outputs are X at times", subject: port.name };
  }
  const culprit = likelyMistake(design, port, unreset.nearest(signal));
  return {
    verdict: "unconfirmed",
    kind: culprit ? kindOf(culprit) : "unknown-output",
    identity: culprit?.signal.name ?? port.name,
    message: `${failure.message} ${culprit ? blame(culprit) : "It is so after reset, with every input idle."}`,
    reason:
      "This assumes that the X stands for a value that matters: with two states, each power-up that was tried gave the same.",
    suspects: suspectsFor(culprit?.signal ?? signal),
  };
}

function steersData({ handshakes }: Design, port: Port): boolean {
  const inHandshake = handshakes.some(
    ({ valid, ready, basis }) => basis !== "guessed" && (valid === port.name || ready === port.name),
  );
  return inHandshake || (port.width === 1 && isFlowControlName(port));
}

/** The unreset signal that most looks like a mistake, unless the output has an innocent reason to be unknown. */
function likelyMistake(design: Design, port: Port, nearest: Culprit[]): Culprit | undefined {
  const isCarried = design.handshakes.some(({ data }) => data.includes(port.name));
  const waitsForStrobe = !isCarried && isBusName(port) && design.ports.some(isStrobe);
  const hasUnresetData = nearest.some(({ kind }) => kind === "data");
  return nearest.find(({ kind, signal }) => {
    if (kind !== "control" && kind !== "machine") return kind !== "data";
    return !waitsForStrobe && (isCarried || signal.width > 1 || !hasUnresetData);
  });
}

function kindOf({ kind }: Culprit): string {
  return kind === "undriven" ? "undriven-signal" : "missing-reset";
}

function blame({ signal, kind }: Culprit): string {
  return kind === "undriven" ? `Nothing drives ${signal.name}.` : `${signal.name} is not reset.`;
}
