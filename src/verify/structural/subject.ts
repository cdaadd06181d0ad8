import type { RunContext } from "../../run/context";
import { readText } from "../../workspace/text";
import type { Design } from "../design/design";
import { combinationalCone, isRegister, type Netlist, type Signal, sourcesOf } from "../design/netlist";
import { netlistOf } from "../design/netlist-of";
import { type OverriddenReset, overriddenResets } from "../design/overridden-resets";
import { assignedNames, testedNames } from "../design/rtl-text";
import { readTexts, type Texts } from "../design/texts";
import { UnresetState } from "./unreset-state";

/** What a failure is judged against. */
export type Subject = {
  design: Design;
  netlist: Netlist;
  unreset: UnresetState;
  overridden: Map<Signal, OverriddenReset>;
  /** Signals with no driver in this build, though their file has one that a parameter or macro leaves out. */
  switchedOff: Set<Signal>;
  /** A reset port reaches no register, and is not tested even in code that is left out. */
  ignoresReset: boolean;
  texts: Texts;
};

export async function subjectOf(run: RunContext, design: Design): Promise<Subject> {
  const netlist = await netlistOf(run, design);
  const undriven = netlist.signals.filter(({ drivers, direction }) => drivers.length === 0 && direction !== "input");
  const texts = await readTexts(run, design);
  const withUndriven = design.files.filter((file) => undriven.some((signal) => signal.file === file));
  const assigned = new Map(withUndriven.map((file) => [file, assignedNames(texts.get(file) ?? "")]));
  const switchedOff = undriven.filter(({ file, name }) => assigned.get(file)?.includes(name.replace(/^.*\./, "")));

  const read = combinationalCone(netlist.signals.filter(isRegister).flatMap(sourcesOf));
  const tested = testedNames(await readText(run.workspace.absolute(design.file), design.file));
  const isIgnored = (port: string) => !tested.includes(port) && !read.some(({ name }) => name === port);
  return {
    design,
    netlist,
    unreset: new UnresetState(netlist, design.resets),
    overridden: overriddenResets(netlist, design.resets),
    switchedOff: new Set(switchedOff),
    ignoresReset: design.resets.some(({ port }) => isIgnored(port)),
    texts,
  };
}
