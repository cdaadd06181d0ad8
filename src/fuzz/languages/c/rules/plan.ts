import { simpleName } from "../cpp/names";
import { type Draft, emptyDraft, freshName, Obstacle, statementsOf } from "../draft";
import { hasRepair, type Planner } from "../planner";
import { findExtents, isNullChecked } from "../roles";
import { pointee } from "../types";
import { passExtents, writeCall } from "./arguments";
import type { Call } from "./buffers";
import { byteParameter, driveTarget, type Feeding, lastPieceFlag, takesPieces } from "./continuations";
import { findStartup, isFile } from "./lifecycle";
import { legalValue } from "./scalars";

function startLibrary(draft: Draft, { api, target }: Planner): void {
  const startup = findStartup(target, api);
  if (!startup) return;
  const started = freshName(draft, "started");
  draft.statements.push(`static int ${started};`, `if (!${started}) ${startup.name}();`, `${started} = 1;`);
  draft.calls.push(startup.name);
}

/** Decides how the target gets its input, and passes the arguments that this settles. */
function chooseFeeding(draft: Draft, planner: Planner, call: Call): Feeding {
  const byte = byteParameter(call.fn);
  if (byte) {
    const position = freshName(draft, "position");
    call.values.set(byte, `fuzz.data[${position}]`);
    draft.hasInput = true;
    return { by: "byte", position };
  }
  if (!takesPieces(planner)) return { by: "whole" };
  const rest = freshName(draft, "rest");
  const isLast = lastPieceFlag(call.fn);
  if (isLast) call.values.set(isLast, `${rest}.size == 0`);
  return { by: "piece", rest, prepare: statementsOf(draft, () => passExtents(draft, call)) };
}

/** Plans the body of a harness. Throws an `Obstacle` if the rules cannot. */
export function planHarness(facts: Omit<Planner, "call">): Draft {
  const { api, target, contract } = facts;
  const planner: Planner = {
    ...facts,
    call(draft, fn, { given = [], object, withData = false } = {}) {
      // Without data of its own, a call still gets the room that it asks for.
      const extents = findExtents(fn).filter(({ buffer }) => withData || !pointee(buffer.type)?.isConst);
      const values = new Map(given);
      // Beside the file that a reader is opened on, a buffer holds bytes that were read ahead, and none were.
      const readsFile = withData && fn.parameters.some(({ type }) => isFile(type));
      for (const { buffer, bound, by } of readsFile ? extents : []) {
        if (by === "length" && isNullChecked(fn, buffer)) values.set(buffer, "NULL").set(bound, "0");
      }
      return writeCall(draft, planner, { fn, extents, values, withData }, object);
    },
  };
  const scopes = [...api.declarations.functions.keys(), ...api.declarations.classes.keys()];
  const draft = emptyDraft(api.declarations.dialect, new Set(scopes.map((name) => name.replace(/^struct |::.*/g, ""))));
  startLibrary(draft, planner);

  const call: Call = { fn: target, extents: findExtents(target), values: new Map(), contract, withData: true };
  const flags = contract.terminatorFlag?.parameter;
  const chosen = flags && legalValue(draft, target, flags, api.declarations);
  if (chosen) call.values.set(flags, chosen);
  const feeding = chooseFeeding(draft, planner, call);
  const text = writeCall(draft, planner, call);
  // The data of a function with `...` is there, so varying its other numbers would show nothing.
  const variesNumbers = !target.variadic && draft.choices.length + draft.guessedNumbers.length > 0;
  if (!draft.hasInput && !variesNumbers) {
    throw new Obstacle(`No argument of ${target.name} can carry the fuzzer's input.`);
  }
  driveTarget(draft, planner, text, feeding);
  if (hasRepair(planner, "keep-buffers")) draft.unreleased.push(`The harness leaves its buffers to ${target.name}.`);
  for (const { text, explains } of contract.conditions) {
    draft.guesses.push({
      explains,
      text: `The input may break what ${text === simpleName(target.name) ? "the name implies" : "the comments ask"}: "${text}"`,
    });
  }
  return draft;
}
