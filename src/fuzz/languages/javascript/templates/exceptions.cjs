// Tells the errors that code makes on purpose from those that the engine or Node throws when an operation fails.
const SLIPS = ["TypeError", "RangeError", "ReferenceError"];

/**
 * Returns `isDeliberate(error)`. The engine and Node's own modules make errors without the global constructors, so
 * whatever comes out of those was written down by someone, however it is then thrown, rejected or passed on.
 */
function watchErrors() {
  const made = new WeakSet();
  const note = (error) => made.add(error) && error;
  const slips = SLIPS.map((name) => globalThis[name]);
  for (const original of slips) {
    const watched = new Proxy(original, {
      construct: (_, args, target) => note(Reflect.construct(original, args, target === watched ? original : target)),
      apply: (_, __, args) => note(original(...args)),
    });
    globalThis[original.name] = watched;
    original.prototype.constructor = watched;
  }
  return (error) => made.has(error) || !slips.some((slip) => error instanceof slip);
}

/** Returns `sitesOf(error)`, which gives V8's frames, innermost first. Printed stacks name the original lines. */
function watchStacks(placeOf) {
  const sites = new WeakMap();
  const prepare = (error, frames) => {
    sites.set(error, frames);
    if (prepare.isQuiet) return "";
    const lines = frames.map((frame) => {
      const { file, line } = placeOf(frame);
      return `\n    at ${frame.getFunctionName() ?? "<anonymous>"} (${file ? `${file}:${line}` : "native"})`;
    });
    return Error.prototype.toString.call(error) + lines.join("");
  };
  Error.prepareStackTrace = prepare;
  return (error, { isQuiet = false } = {}) => {
    if (Object(error) !== error) return [];
    Error.prepareStackTrace = Object.assign(prepare, { isQuiet });
    void error.stack;
    prepare.isQuiet = false;
    return sites.get(error) ?? [];
  };
}

function kindOf(error) {
  if (error instanceof RangeError && /^Maximum call stack/.test(error.message)) return "stack-overflow";
  return (Object(error) === error && error.constructor?.name) || "thrown-value";
}

module.exports = { kindOf, watchErrors, watchStacks };
