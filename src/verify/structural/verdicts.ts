import { z } from "zod";
import { listSome } from "../../protocol/wording";
import type { Design, Port, SourceLine } from "../design/design";
import type { Netlist, Signal } from "../design/netlist";
import { linesDriving } from "../design/suspects";
import type { TestFailure } from "../simulators/results";

/** What bench/structural.py saw besides the failure itself. */
export const evidenceSchema = z.object({
  /** It happened before any input had moved. */
  while_idle: z.boolean().default(false),
  /** The outputs still differed late in the run. */
  persists: z.boolean().default(false),
  /** Only a second run, with four states, showed it. */
  only_four_states: z.boolean().default(false),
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

export function listed(names: string[]): string {
  return listSome(names, NAMES_LISTED);
}

export const BROKEN_ASSUMPTION = "The stimulus had already broken one of the design's `assume` statements.";

export function verdictFor(
  doubts: (string | false | undefined)[],
  certainty: string,
): Pick<Alarm, "verdict" | "reason"> {
  const doubt = doubts.find(Boolean);
  return doubt ? { verdict: "unconfirmed", reason: doubt } : { verdict: "confirmed", reason: certainty };
}

export function resetDoubt({ resets }: Design): string | undefined {
  if (resets.length === 0) {
    return "No reset was found. This assumes that registers power up unknown, which is not so on most FPGAs.";
  }
  const guess = resets.find(({ basis }) => basis === "guessed");
  return (
    guess &&
    `This assumes that ${guess.port} is an active-${guess.active} reset. If so, set its basis to declared in dut.yaml.`
  );
}

export function outputOf(design: Design, netlist: Netlist, failure: TestFailure): { port: Port; signal: Signal } {
  const port = design.ports.find(({ pythonName }) => pythonName === failure.signal);
  const signal = port && netlist.ports.get(port.name);
  if (!port || !signal) throw new Error(`A structural check named no port: ${failure.message}`);
  return { port, signal };
}

export function suspectsFor(signal: Signal): SourceLine[] {
  const lines = linesDriving([signal]);
  return lines.length > 0 ? lines : [placeOf(signal)];
}

export function placeOf({ file, line }: SourceLine): SourceLine {
  return { file, line };
}
