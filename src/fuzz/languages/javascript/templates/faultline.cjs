// What a harness uses to load the code and to make arguments. Faultline writes this file anew; do not edit it.
const { writeFileSync } = require("node:fs");
const { Readable } = require("node:stream");

const MOST_ITEMS = 64;
const MOST_RESULTS = 100_000;
const CALLBACK_WAIT_MS = 20;

/**
 * One input, as arguments. Its last bytes are `choices`, one for each call of `boolean`, `number` or `pick`,
 * and the lengths of `pieces`. What is left is the data. Missing bytes count as zero.
 */
class Input {
  #data;
  #choices;
  #pieces = [];

  constructor(data, { choices = 0, pieces = 0 } = {}) {
    let end = Math.max(0, data.length - choices - pieces);
    this.#choices = [...data.subarray(end)];
    for (let count = 0; count < pieces; count++) {
      const start = Math.max(0, end - (this.#choices.pop() ?? 0));
      this.#pieces.push(new Input(data.subarray(start, end)));
      end = start;
    }
    this.#data = data.subarray(0, end);
  }

  number(least = 0, most = 255) {
    return least + ((this.#choices.pop() ?? 0) % (most - least + 1));
  }

  boolean() {
    return this.number(0, 1) === 1;
  }

  pick(values) {
    return values[this.number(0, values.length - 1)];
  }

  /** A short input of its own, for a second string. */
  piece() {
    return this.#pieces.shift() ?? new Input(Buffer.alloc(0));
  }

  /** Each line of the data, as an input of its own. */
  lines(layout) {
    const lines = this.#data.length > 0 ? this.#data.toString("latin1").split("\n", MOST_ITEMS) : [];
    return lines.map((line) => new Input(Buffer.from(line, "latin1"), layout));
  }

  text() {
    return this.#data.toString();
  }

  /** A copy in memory of its own, so that a read past its end fails. */
  bytes() {
    return new Uint8Array(this.#data);
  }

  buffer() {
    return Buffer.from(this.bytes().buffer);
  }

  /** The data as JSON, or else as a string. */
  json() {
    try {
      return JSON.parse(this.text());
    } catch {
      return this.text();
    }
  }

  object() {
    const value = this.json();
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : { value };
  }

  stream() {
    return Readable.from([this.buffer()], { objectMode: false });
  }

  /** The path of a file in the scratch folder that holds the data. */
  file(name = "input") {
    const file = `${process.cwd()}/${name}`;
    writeFileSync(file, this.#data);
    return file;
  }
}

/** A module's exports, by its path in the workspace. With `name`, that one of its unexported declarations. */
function load(file, name) {
  return globalThis[Symbol.for("faultline.load")](file, name);
}

/** Options without those that are undefined, which would otherwise overwrite their defaults. */
function given(options) {
  for (const name in options) if (options[name] === undefined) delete options[name];
  return options;
}

/** An error handler that ends the call. */
function refuse() {
  throw new Error("The input was refused.");
}

/** Runs a generator, which does nothing until it is read. An endless one is left after a while. */
function drain(results) {
  let count = 0;
  if (!results?.[Symbol.asyncIterator]) {
    for (const _ of results ?? []) if (++count > MOST_RESULTS) break;
    return undefined;
  }
  return (async () => {
    for await (const _ of results) if (++count > MOST_RESULTS) break;
  })();
}

/** Gives `start` a callback in Node's style, and waits briefly for it. An error that it gets counts as thrown. */
function callback(start) {
  let timer;
  return new Promise((resolve, reject) => {
    timer = setTimeout(resolve, CALLBACK_WAIT_MS);
    start((error) => (error instanceof Error ? reject(error) : resolve()))?.catch?.(reject);
  }).finally(() => clearTimeout(timer));
}

module.exports = { Input, load, given, refuse, drain, callback };
