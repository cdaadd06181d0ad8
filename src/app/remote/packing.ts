// Values on their way to another thread. Data is copied, and what cannot be copied is named by a number.
import { CancelledError, UserError } from "../../protocol/errors";

export type Callable = (...args: unknown[]) => unknown;
type Holder = Record<string, unknown>;
type Kind = "function" | "signal" | "aborted" | "iterator" | "error";

/** A structured clone keeps `holder` the same object as in `box`, so unpacking need not walk the data. */
export interface Packed {
  box: Holder;
  marks: { holder: Holder; key: string; kind: Kind }[];
}

/** Gives numbers to what stays on this thread. */
export interface Lender {
  lendFunction(callable: Callable): number;
  lendSignal(signal: AbortSignal): number;
}

/** Makes stand-ins for what stayed on the other thread. */
export interface Borrower {
  borrowFunction(handle: number): Callable;
  borrowSignal(handle: number): AbortSignal;
}

const ERROR_CLASSES = new Map([UserError, CancelledError, TypeError].map((type) => [type.name, type.prototype]));

function isCloned(value: object): boolean {
  return ArrayBuffer.isView(value) || [ArrayBuffer, Map, Set, Date, RegExp].some((type) => value instanceof type);
}

/** Its plain fields, such as `code` and `action`, and its cause. A structured clone would lose all those, and the name. */
function fieldsOf(error: Error): Holder {
  const plain = Object.entries(error).filter(([, value]) => ["string", "number", "boolean"].includes(typeof value));
  const { name, message, stack, cause } = error;
  return { ...Object.fromEntries(plain), name, message, stack, ...(cause instanceof Error && { cause }) };
}

function errorFrom(fields: Holder): Error {
  const error = Object.assign(new Error(), fields);
  return Object.setPrototypeOf(error, ERROR_CLASSES.get(error.name) ?? Error.prototype);
}

function stepsOf(iterable: AsyncIterable<unknown>): Holder {
  const iterator = iterable[Symbol.asyncIterator]();
  return { next: () => iterator.next(), return: async () => (await iterator.return?.()) ?? { done: true } };
}

export function pack(root: unknown, lender: Lender): Packed {
  const marks: Packed["marks"] = [];
  const copies = new Map<object, Holder>();

  // Even plain data is copied here: VS Code's settings are proxies, which a structured clone refuses.
  function copy(source: object, fields: object = source): Holder {
    const known = copies.get(source);
    if (known) return known;
    const holder = (Array.isArray(fields) ? [...fields] : { ...fields }) as Holder;
    copies.set(source, holder);
    for (const key of Object.keys(holder)) {
      const [value, kind] = convert(holder[key], source);
      holder[key] = value;
      if (kind) marks.push({ holder, key, kind });
    }
    return holder;
  }

  function convert(value: unknown, owner: object): [unknown, Kind?] {
    if (typeof value === "function") return [lender.lendFunction(value.bind(owner)), "function"];
    if (typeof value !== "object" || value === null || isCloned(value)) return [value];
    if (value instanceof Error) return [copy(value, fieldsOf(value)), "error"];
    if (value instanceof AbortSignal) {
      return value.aborted ? [copy({ reason: value.reason }), "aborted"] : [lender.lendSignal(value), "signal"];
    }
    if (Symbol.asyncIterator in value) return [copy(stepsOf(value as AsyncIterable<unknown>)), "iterator"];
    return [copy(value)];
  }

  return { box: copy({ root }), marks };
}

export function unpack({ box, marks }: Packed, borrower: Borrower): unknown {
  const revive: Record<Kind, (value: never) => unknown> = {
    function: (handle: number) => borrower.borrowFunction(handle),
    signal: (handle: number) => borrower.borrowSignal(handle),
    aborted: ({ reason }: Holder) => AbortSignal.abort(reason),
    iterator: (steps: Holder) => ({ [Symbol.asyncIterator]: () => steps }),
    error: errorFrom,
  };
  for (const { holder, key, kind } of marks) holder[key] = revive[kind](holder[key] as never);
  return box.root;
}
