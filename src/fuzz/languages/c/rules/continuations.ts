// The calls that a caller would go on to make: feeding in pieces, iterating to the end, finishing and draining.
import type { CFunction, Variable } from "../declarations";
import { attempt, choice, type Draft, freshName, indented, statementsOf } from "../draft";
import { hasRepair, type Planner } from "../planner";
import { findExtents, isIndex, isPassedOn, isUsedAsArray, verbs, words } from "../roles";
import { isBoolean, isByte, isWritable, objectType, pointee } from "../types";
import { successTest } from "./habits";
import { isDestructor, takesData } from "./lifecycle";
import { callStatement, settleProducts } from "./products";
import { STREAM_CAPACITY } from "./records";
import { on, operationsOn, otherParameters } from "./set-up";

const MOST_STREAM_ROUNDS = 64;
const MOST_GETTERS = 40;
const FEEDS = /\b(?:feed|push|update|consume|append|put|input|receive|rx|process|execute)\b/;
const RECEIVES = /\b(?:feed|receive\w*|recv|rx|input|consume|process|handle|parse|decode|update|isr|on|step)\b/;
const BYTE = /^(?:\w+ )?(?:c|ch|chr|char|b|byte|octet|rx)$|^(?:data|in|input)$/;
const FINISHES = /\b(?:finish|final|finali[sz]e|complete|flush|eof|end of \w+)\b/;
const DRAINS = /\b(?:next|pop|pull|poll|take|dequeue)\b/;
const ITERATES = /\b(?:next|scan|lex|token|pull|pop)\b/;
const ITERATES_IF_LOOPED = /\b(?:parse|read|load|get|step|decode)\b/;
const LAST_PIECE = /\b(?:final|last|eof|done|terminate)\b/;

/** The parameter of a function that takes its input one byte a call, as a serial driver's does. */
export function byteParameter(fn: CFunction): Variable | undefined {
  const isOneByte = ({ name, type }: Variable) =>
    type.kind === "integer" && !type.reference && (isByte(type) ? BYTE.test(words(name)) : /^(?:c|byte)$/.test(name));
  const [byte, other] = fn.parameters.filter(isOneByte);
  // A number that picks an element may be a channel, and a plain `push` may leave it to its caller to check for room.
  const isData = byte && (!isIndex(fn, byte) || /byte|octet/.test(byte.name)) && RECEIVES.test(verbs(fn));
  return isData && !other && !takesData(fn) ? byte : undefined;
}

function loop(head: string, body: readonly string[], tail = "}"): string[] {
  return [`${head} {`, ...indented(body), tail];
}

function rounds(draft: Draft): string {
  const round = freshName(draft, "pass");
  return `for (size_t ${round} = 0; ${round} <= fuzz.size + 1; ${round}++)`;
}

/** An iterator's "no error" covers its end too, after which it must not be called. Undefined if the two cannot be told apart. */
function hasMore(succeeded: string): string | undefined {
  const excluded = / != (\S+)$/.exec(succeeded)?.[1];
  return excluded && !/^0$|EOF|END|DONE|NULL|NONE/i.test(excluded) ? undefined : succeeded.replace(/ >= 0$/, " > 0");
}

/** Writes a call, and what becomes of its products. Returns the statements, and a condition that says it went well. */
function callAndSettle(draft: Draft, planner: Planner, fn: CFunction, call: string) {
  let succeeded: string | undefined;
  const statements = statementsOf(draft, () => {
    const result = callStatement(draft, planner, fn, call);
    if (result && fn === planner.target) draft.statements.push(`faultline_use(&${result});`);
    succeeded = result && successTest(planner, fn, result);
    if (succeeded && isIterator(draft, planner, fn)) succeeded = hasMore(succeeded);
    const isLoopedOver = isIterator(draft, planner, fn) && succeeded;
    // An iterator that says all is well for ever shows its end by an empty result.
    const filled = draft.products.find(
      ({ mayBeNull, type, release }) => !mayBeNull && release && type.kind === "pointer",
    );
    if (isLoopedOver && filled) {
      const more = freshName(draft, "more");
      draft.statements.push(
        `int ${more} = ${succeeded} && !faultline_is_zero(${filled.value}, sizeof *${filled.value});`,
      );
      succeeded = more;
    }
    const cleared = isLoopedOver
      ? draft.products.filter(({ value, release }) => release && value !== result && !value.startsWith("&"))
      : [];
    settleProducts(draft, planner, succeeded);
    for (const { value, mayBeNull } of cleared)
      draft.statements.push(mayBeNull ? `${value} = NULL;` : `memset(${value}, 0, sizeof *${value});`);
  });
  return { statements, succeeded };
}

function isIterator(draft: Draft, { habits, target }: Planner, fn: CFunction): boolean {
  if (fn !== target) return DRAINS.test(verbs(fn));
  const isLooped = ITERATES_IF_LOOPED.test(verbs(fn)) && habits.usages.some((usage) => usage.isLooped);
  const yields = pointee(fn.returns) !== undefined || otherParameters(fn).some(({ type }) => isWritable(type));
  return (
    !takesData(fn) && draft.objects.length > 0 && draft.hasInput && (ITERATES.test(verbs(fn)) || (isLooped && yields))
  );
}

/** True if the target keeps state in an object and takes its input in as many pieces as its caller likes. */
export function takesPieces({ target, contract }: Planner): boolean {
  const [extent, ...others] = findExtents(target);
  const hasState =
    target.member?.kind === "method" ||
    target.parameters.some(({ type }) => isWritable(type) && objectType(type).kind === "record");
  const element = extent && pointee(extent.buffer.type);
  const isPlain =
    others.length === 0 &&
    extent?.by === "length" &&
    extent.bound.type.kind === "integer" &&
    extent.bound.type.width > 1 &&
    element?.isConst &&
    isByte(element);
  const isUnconditional =
    contract.leastLength <= 1 && contract.conditions.every(({ explains }) => explains === "setup");
  return Boolean(hasState && isPlain && isUnconditional && (FEEDS.test(verbs(target)) || lastPieceFlag(target)));
}

export function lastPieceFlag(fn: CFunction): Variable | undefined {
  return fn.parameters.find(({ name, type }) => type.kind === "integer" && LAST_PIECE.test(words(name)));
}

/** How the target gets its input: at once, a byte a call, or in pieces that `prepare` copies out of `rest`. */
export type Feeding =
  { by: "whole" } | { by: "byte"; position: string } | { by: "piece"; rest: string; prepare: string[] };

/** Calls the target as often as a caller would. */
export function driveTarget(draft: Draft, planner: Planner, call: string, feeding: Feeding): void {
  const { target } = planner;
  const { statements, succeeded } = callAndSettle(draft, planner, target, call);
  const { stream } = draft;
  if (feeding.by === "byte") {
    draft.statements.push(
      ...loop(
        `for (size_t ${feeding.position} = 0; ${feeding.position} < fuzz.size; ${feeding.position}++)`,
        statements,
      ),
    );
  } else if (feeding.by === "piece") {
    // A boolean from a feeder may mean "a message is ready" as well as "no error", so only an error code stops it.
    const stop =
      succeeded && !isBoolean(target.returns) && !pointee(target.returns) ? [`if (!(${succeeded})) break;`] : [];
    if (target.returns.kind !== "void" && stop.length === 0)
      draft.guesses.push({ explains: "setup", text: `The harness may call ${target.name} again after it has failed.` });
    const size = choice(draft, "piece_size", 1, (name, number) => `size_t ${name} = ${number};`);
    const body = [`fuzz = faultline_next(&${feeding.rest}, ${size});`, ...feeding.prepare, ...statements, ...stop];
    draft.statements.push(
      `faultline_input ${feeding.rest} = fuzz;`,
      ...loop("do", body, `} while (${feeding.rest}.size > 0);`),
    );
  } else if (stream) {
    const round = freshName(draft, "pass");
    const refill = [`${stream.name}->next_out = ${stream.output};`, `${stream.name}->avail_out = ${STREAM_CAPACITY};`];
    const head = `for (int ${round} = 0; ${round} < ${MOST_STREAM_ROUNDS}; ${round}++)`;
    draft.statements.push(...loop(head, [...refill, ...statements, `if (${stream.name}->avail_out > 0) break;`]));
  } else if (succeeded && isIterator(draft, planner, target)) {
    draft.statements.push(...loop(rounds(draft), [...statements, `if (!(${succeeded})) break;`]));
  } else {
    draft.statements.push(...statements);
  }
  if (hasRepair(planner, "plain-call")) return;
  if (draft.dialect === "c") readBack(draft, planner);
  if (feeding.by !== "whole" || (takesData(target) && FEEDS.test(verbs(target)))) finishAndDrain(draft, planner);
}

/** Lets the input ask an object for all that it has learnt, through those getters that can answer that there is nothing. */
function readBack(draft: Draft, planner: Planner): void {
  const [object] = draft.objects;
  const isSlot = (fn: CFunction, parameter: Variable) => {
    const slot = pointee(parameter.type);
    const isSized =
      slot?.kind === "record"
        ? planner.api.declarations.records.has(slot.tag)
        : /^(?:integer|float|enum)$/.test(slot?.kind ?? "");
    return (
      isSized && !slot?.isConst && !isUsedAsArray(fn, parameter) && !isPassedOn(fn, parameter) && !parameter.arrayLength
    );
  };
  const isGetter = (fn: CFunction) =>
    /\bget\b/.test(verbs(fn)) &&
    !fn.isStatic &&
    fn.returns.kind === "integer" &&
    /\bif\b[^;]*\breturn\b/.test(fn.body) &&
    fn.parameters.length > 1 &&
    otherParameters(fn).every((parameter) => isSlot(fn, parameter));
  const getters = object ? operationsOn(planner, object.tag).filter(isGetter).slice(0, MOST_GETTERS) : [];
  if (getters.length === 0) return;
  const calls = getters.map((fn) => {
    const slots = otherParameters(fn).map(({ type }) => `faultline_output(sizeof(${objectType(type).spelling}))`);
    return `${fn.name}(${[object?.name, ...slots].join(", ")});`;
  });
  const asks = choice(draft, "reads_back", 1, (name, number) => `int ${name} = ${number} % 8 == 1;`);
  draft.statements.push(...loop(`if (${asks})`, calls));
  for (const list of [draft.calls, draft.followUps]) list.push(...getters.map(({ name }) => name));
}

/** Tells an object that was fed that its input has ended, and takes out what it made of it. */
function finishAndDrain(draft: Draft, planner: Planner): void {
  const [object] = draft.objects;
  if (!object) return;
  const operations = operationsOn(planner, object.tag).filter(
    (fn) => !fn.isStatic && !isDestructor(fn) && !takesData(fn),
  );
  for (const pattern of [FINISHES, DRAINS]) {
    const write = (fn: CFunction) =>
      attempt(draft, (trial) => {
        const { statements, succeeded } = callAndSettle(trial, planner, fn, planner.call(trial, fn, on(object, fn)));
        const repeated =
          pattern === DRAINS && succeeded && loop(rounds(trial), [...statements, `if (!(${succeeded})) break;`]);
        if (trial.guesses.length > draft.guesses.length || (pattern === DRAINS && !repeated)) return undefined;
        trial.statements.push(...(repeated || statements));
        return trial.followUps.push(fn.name);
      });
    operations.filter((fn) => pattern.test(verbs(fn))).some(write);
  }
}
