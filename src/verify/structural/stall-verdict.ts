import type { Design } from "../design/design";
import { cone, type Signal, signalsIn } from "../design/netlist";
import { isPayloadName } from "../design/port-names";
import type { TestFailure } from "../simulators/results";
import type { Subject } from "./subject";
import {
  BROKEN_ASSUMPTION,
  evidenceSchema,
  type Judgement,
  listed,
  outputOf,
  resetDoubt,
  suspectsFor,
  verdictFor,
} from "./verdicts";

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
  const serial = !isValid && serialSource(design, signal);
  const assumptions = [
    handshake?.basis === "guessed" && `${channel} must hold until ready, whatever the other channels do`,
    !isValid && !isPayloadName(port) && `${port.name} is part of the data that ${channel} carry`,
    !isValid && reportsOverruns && "the design may not overwrite data, though it seems to report doing so",
    serial && `${port.name} may not be overwritten, though nothing can make ${serial} wait`,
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

/** A one-bit input with no flow control whose values end up in a word, as a UART's line does. */
function serialSource({ handshakes, freeInputs, resets }: Design, word: Signal): string | undefined {
  const ruled = [
    ...handshakes.flatMap(({ valid, ready, data }) => [valid, ready, ...data]),
    ...resets.map(({ port }) => port),
    ...freeInputs,
  ];
  const sources = new Set([word]);
  for (const { drivers } of sources) {
    for (const source of signalsIn(drivers.map(({ value }) => value))) sources.add(source);
  }
  const inputs = [...sources].filter(({ direction }) => direction === "input");
  if (word.width === 1 || inputs.some(({ width }) => width > 1)) return undefined;
  return inputs.find(({ name }) => !ruled.includes(name))?.name;
}
