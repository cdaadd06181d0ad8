import { combinationalCone, isRegister, type Signal, signalsIn } from "../design/netlist";
import type { OverriddenReset } from "../design/overridden-resets";
import type { TestFailure } from "../simulators/results";
import type { Subject } from "./subject";
import { type Alarm, type Judgement, listed, outputOf, placeOf, resetDoubt, verdictFor } from "./verdicts";

/** An output that comes out of reset differently when inputs were active during it. */
export function judgeBusyReset(subject: Subject, failure: TestFailure): Judgement {
  const { port, signal } = outputOf(subject.design, subject.netlist, failure);
  const behind = combinationalCone([signal]);
  // Data that has no reset takes whatever arrives during one, and would explain the difference as well.
  const hasOtherCause = subject.unreset.nearest(signal).some((culprit) => behind.includes(culprit.signal));
  const alarm = hasOtherCause ? undefined : blameOverride(subject, behind, failure);
  return alarm ?? { verdict: "note", heading: "These outputs depend on the inputs during reset", subject: port.name };
}

/** The alarm for the first of these signals whose reset a later assignment overrides. */
export function blameOverride(subject: Subject, signals: Signal[], failure: TestFailure): Alarm | undefined {
  const { design, overridden } = subject;
  const candidates = signals.flatMap((signal) => overridden.get(signal) ?? []);
  const found = candidates.find((each) => !doubtAbout(subject, each)) ?? candidates[0];
  if (!found) return undefined;
  const { signal, reset, override } = found;
  const doubts = [resetDoubt(design), doubtAbout(subject, found)];
  return {
    ...verdictFor(doubts, `The design resets ${signal.name}, and the reset did not take effect.`),
    kind: "missing-reset",
    identity: signal.name,
    message: `${failure.message} Line ${override.line} assigns ${signal.name} after its reset on line ${reset.line}, and so overrides it.`,
    suspects: [placeOf(override), placeOf(reset)],
  };
}

/** It is certain only where inputs that are free to do so can set the override off by themselves. */
function doubtAbout({ design }: Subject, { override }: OverriddenReset): string | undefined {
  const ruled = [...design.freeInputs, ...design.resets.map(({ port }) => port)];
  const behind = combinationalCone(signalsIn(override.guards));
  const unruled = behind.filter(({ direction, name }) => direction === "input" && !ruled.includes(name));
  if (unruled.length > 0) {
    const names = listed(unruled.map(({ name }) => name));
    return `This assumes that ${names} may be active during reset. If so, list that under free_inputs in dut.yaml.`;
  }
  return behind.some(isRegister) ? `This assumes that line ${override.line} is reached during reset.` : undefined;
}
