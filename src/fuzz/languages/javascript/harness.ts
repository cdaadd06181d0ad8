/** Writes a harness from what is known of a function's arguments. */
import { assetPath } from "../../../workspace/locations";
import { fillTemplate } from "../common/template";
import type { Harness } from "../language";
import type { Definition, Field, Parameter, Shape } from "./facts";

export const TEMPLATES = assetPath("src/fuzz/languages/javascript/templates");
/** What to give instead, in turn, to an input whose type was guessed. The names are those of the repairs. */
export const OTHER_GUESSES: Record<string, Shape> = {
  "as-text": { is: "text" },
  "as-bytes": { is: "bytes", as: "Buffer" },
  "as-json": { is: "json" },
};
/** How a harness takes a number that nothing constrains. */
export const FREE_NUMBER = "input.number()";

const MOST_OPTIONS = 16;
const LONGEST_OBJECT = 100;
const ON_ERROR = /err(?:or|s|$)|fail|raise|throw|abort|unexpected|invalid/i;
const START = /^(?:i|offset|off|index|idx|pos|position|start|from|begin|cursor)$|(?:Offset|Index|Pos)$/;
const END = /^(?:len|length|end|to|size)$/;
const BYTES = {
  Buffer: "buffer()",
  Uint8Array: "bytes()",
  ArrayBuffer: "bytes().buffer",
};
const isName = (text: string) => /^[A-Za-z_$][\w$]*$/.test(text);
/** Code without its strings. */
const bare = (code: string) => code.replace(/"(?:\\.|[^"\\])*"/g, "");
const memberOf = (name: string) => (isName(name) ? `.${name}` : `[${JSON.stringify(name)}]`);

/** How well a shape can carry the fuzzer's data. Zero if it cannot. */
function capacityOf(shape: Shape): number {
  const most = (shapes: readonly Shape[]) => Math.max(0, ...shapes.map(capacityOf));
  const required = (fields: readonly Field[]) =>
    fields.filter(({ isOptional }) => !isOptional).map((each) => each.shape);
  switch (shape.is) {
    case "text":
    case "bytes":
    case "path":
    case "stream":
      return 4;
    case "json":
    case "object":
      return 1;
    case "list":
      return shape.of.is === "number" ? 2 : Math.max(1, capacityOf(shape.of) / 2);
    case "choice":
      return most(shape.of);
    case "tuple":
      return most(shape.of) / 2;
    case "record":
      return most(required(shape.fields)) / 2;
    case "instance":
      return most(required(shape.parameters)) / 2;
    default:
      return 0;
  }
}

/** The one of `fields` that gets the data: the first that suits it best, and an optional one only for want of another. */
function carrierOf<Each extends Field>(fields: readonly Each[]): Each | undefined {
  const suitability = ({ shape, isOptional }: Field, index: number) =>
    capacityOf(shape) * (isOptional && index > 0 ? 0.1 : 1);
  const best = Math.max(0, ...fields.map(suitability));
  return best > 0 ? fields.find((field, index) => suitability(field, index) === best) : undefined;
}

/** Counts what a harness takes off the end of its input. */
interface Draft {
  choices: number;
  pieces: number;
  /** What the harness must load, other than the target. */
  loads: string[];
  unmade: string[];
  /** An expression for the length of the data, once it is known. */
  length?: string;
  relative(file: string): string;
}

function layoutOf({ choices, pieces }: Draft): string {
  const counts = Object.entries({ choices, pieces }).filter(([, count]) => count > 0);
  return counts.length > 0 ? `{ ${counts.map(([name, count]) => `${name}: ${count}`).join(", ")} }` : "";
}

function chosen(draft: Draft, code: string): string {
  draft.choices++;
  return code;
}

/** An optional value is given only if it is a flag, one of a few constants, or a set of such options. */
function optionalValue(draft: Draft, { shape }: Field): string | undefined {
  const isConstant = (each: Shape) => each.is === "fixed" && /^["\d-]|^true|^false/.test(each.code);
  const constants = shape.is === "choice" ? shape.of.filter(isConstant) : [];
  if (draft.choices >= MOST_OPTIONS) return undefined;
  if (shape.is === "boolean") return chosen(draft, "input.pick([undefined, true, false])");
  if (constants.length > 0) return codeFor(draft, { is: "choice", of: [{ is: "absent" }, ...constants] });
  const record = [shape, ...(shape.is === "choice" ? shape.of : [])].find((each) => each.is === "record");
  const options = record?.fields.every(({ isOptional }) => isOptional) ? codeFor(draft, record) : "{}";
  return options === "{}" ? undefined : options;
}

/** Code often counts on its error handlers to throw, and loops for ever if one returns. */
function refusing(shape: Shape): Shape {
  if (shape.is === "callback") return { is: "fixed", code: "refuse" };
  if (shape.is !== "record") return shape;
  return { ...shape, fields: shape.fields.map((field) => ({ ...field, shape: refusing(field.shape) })) };
}

function objectOf(entries: readonly string[]): string {
  const line = entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
  return line.length <= LONGEST_OBJECT
    ? line
    : `{\n${entries.map((entry) => `${entry},`.replace(/^/gm, "  ")).join("\n")}\n}`;
}

function valuesOf(draft: Draft, fields: readonly Field[], carrier: Field | undefined): (string | undefined)[] {
  return fields.map((field) => {
    const { name, shape, isOptional } = field;
    if (field === carrier) {
      const value = codeFor(draft, shape, true);
      if (shape.is === "text" || shape.is === "bytes") draft.length = `input.${shape.is}().length`;
      return value;
    }
    const isDone = shape.is === "callback" && shape.isDone;
    if (isOptional && !isDone) return optionalValue(draft, field);
    if (!isDone && ON_ERROR.test(name)) return codeFor(draft, refusing(shape));
    if (shape.is === "number" && carrier && START.test(name)) return "0";
    return shape.is === "number" && END.test(name) && draft.length ? draft.length : codeFor(draft, shape);
  });
}

function argumentsOf(draft: Draft, fields: readonly Field[], carrier: Field | undefined): string {
  const values = valuesOf(draft, fields, carrier).map((value) => value ?? "undefined");
  return values.slice(0, values.findLastIndex((value) => value !== "undefined") + 1).join(", ");
}

function codeFor(draft: Draft, shape: Shape, isData = false): string {
  const source = (): string => {
    if (!isData) draft.pieces++;
    return isData ? "input" : "input.piece()";
  };
  switch (shape.is) {
    case "text":
    case "json":
    case "object":
    case "stream":
      return `${source()}.${shape.is}()`;
    case "path":
      return `${source()}.file(${isData ? "" : `"file${draft.pieces}"`})`;
    case "bytes":
      return shape.as === "DataView"
        ? `new DataView(${source()}.${BYTES.ArrayBuffer})`
        : `${source()}.${BYTES[shape.as]}`;
    case "number":
      return chosen(draft, FREE_NUMBER);
    case "bigint":
      return chosen(draft, `BigInt(${FREE_NUMBER})`);
    case "boolean":
      return chosen(draft, "input.boolean()");
    case "absent":
      return "undefined";
    case "fixed":
      return shape.code;
    case "choice": {
      const options = isData ? shape.of.filter((each) => capacityOf(each) === capacityOf(shape)) : shape.of;
      const values = options.map((option) => codeFor(draft, option, isData));
      return values.length === 1 ? String(values[0]) : chosen(draft, `input.pick([${values.join(", ")}])`);
    }
    case "list": {
      if (shape.of.is === "number") return `[...${source()}.bytes()]`;
      const inner = { ...draft, choices: 0, pieces: 0 };
      const item = codeFor(inner, shape.of, true);
      return `${source()}.lines(${layoutOf(inner)}).map((input) => ${item.startsWith("{") ? `(${item})` : item})`;
    }
    case "tuple": {
      const fields = shape.of.map((each) => ({ name: "", shape: each, isOptional: false }));
      return `[${argumentsOf(draft, fields, isData ? carrierOf(fields) : undefined)}]`;
    }
    case "record": {
      const values = valuesOf(draft, shape.fields, isData ? carrierOf(shape.fields) : undefined);
      const entries = shape.fields.flatMap(({ name }, index) => {
        const key = isName(name) ? name : JSON.stringify(name);
        return values[index] === undefined ? [] : `${key}: ${values[index]}`;
      });
      const object = objectOf(entries);
      return shape.fields.some(({ isOptional }, index) => isOptional && values[index]) ? `given(${object})` : object;
    }
    case "callback": {
      if (shape.isDone) return "done";
      const result = codeFor(draft, shape.returns);
      // Its result is made once, so that the input is read the same way however often it is called.
      return result === "undefined" ? "() => {}" : `((result) => () => result)(${result})`;
    }
    case "instance": {
      const name = `module${draft.loads.length + 1}`;
      draft.loads.push(`const ${name} = await load(${JSON.stringify(draft.relative(shape.file))});`);
      const values = argumentsOf(draft, shape.parameters, isData ? carrierOf(shape.parameters) : undefined);
      return `new ${name}${shape.path.map(memberOf).join("")}(${values})`;
    }
    case "unmade":
      draft.unmade.push(shape.type);
      return "undefined";
  }
}

/** The argument that gets the fuzzer's data. A method's own come before those of its class. */
export function dataParameter({ parameters, constructorParameters }: Definition): Parameter | undefined {
  const own = carrierOf(parameters);
  return own && !own.isOptional
    ? own
    : (carrierOf(constructorParameters.filter(({ isOptional }) => !isOptional)) ??
        own ??
        carrierOf(constructorParameters));
}

/** The arguments that the harness gives although nothing says what they are. */
export function guessedParameters(definition: Definition): Parameter[] {
  const data = dataParameter(definition);
  const all = [...definition.parameters, ...definition.constructorParameters];
  return all.filter((each) => each.evidence === "guessed" && (each === data || !each.isOptional));
}

/** `relative` gives an absolute path as the workspace names it. The last of `repairs` is in force. */
export function writeHarness(
  definition: Definition,
  file: string,
  repairs: readonly string[],
  relative: Draft["relative"],
): Harness {
  const { access, result } = definition;
  const draft: Draft = { choices: 0, pieces: 0, loads: [], unmade: [], relative };
  const data = dataParameter(definition);
  const carrier = data && { ...data, shape: OTHER_GUESSES[repairs.at(-1) ?? ""] ?? data.shape };
  const listOf = (fields: readonly Parameter[]) =>
    argumentsOf(
      draft,
      fields.map((each) => (each === data && carrier) || each),
      carrier,
    );

  const owner = `target${access.path.map(memberOf).join("")}`;
  const receiver = access.method
    ? `new ${owner}(${listOf(definition.constructorParameters)})${memberOf(access.method)}`
    : owner;
  let call = `${access.isConstructor ? "new " : ""}${receiver}(${listOf(definition.parameters)})`;
  const hasDone = /(?<![.\w])done\b(?!:)/.test(bare(call));
  if (result.endsWith("iterator")) call = `drain(${call})`;
  if (hasDone) call = `callback((done) => ${call})`;
  const isAsync = hasDone || result === "promise" || result === "async-iterator";

  const source = fillTemplate(`${TEMPLATES}/harness.mjs.txt`, {
    target: `${definition.function} in ${file}`.replace(/[\r\n\u2028\u2029]/g, " "),
    imports: [
      ...new Set([...(bare(call).match(/(?<![.\w])(?:callback|drain|given|refuse)\b(?!:)/g) ?? []), "Input", "load"]),
    ].join(", "),
    loads: [
      `const target = await load(${[file, access.hidden ?? []]
        .flat()
        .map((each) => JSON.stringify(each))
        .join(", ")});`,
      ...draft.loads,
    ].join("\n"),
    modifier: isAsync ? "async " : "",
    layout: layoutOf(draft) && `, ${layoutOf(draft)}`,
    call: `${isAsync ? "await" : "return"} ${call.replaceAll("\n", "\n  ")}`,
  });
  const guesses = guessedParameters(definition).map(({ name }) => name);
  const obstacle =
    draft.unmade.length > 0
      ? `The rules cannot make a ${draft.unmade[0]}. Fill it in in the harness, or choose a model.`
      : call.includes("input.")
        ? undefined
        : `${definition.function} takes nothing that the fuzzer could vary. Fuzz a function that takes input.`;
  return {
    ...{ source, origin: "rule", repairs: [...repairs] },
    ...(guesses.length > 0 && { caveats: [`Nothing says what ${guesses.join(", ")} must be, so that is a guess.`] }),
    ...(obstacle && { obstacle }),
  };
}

/** How many bytes a harness takes off the end of its input when they are all zero. */
export function tailOf({ source }: Harness): number {
  const layout = /new Input\(\w+,\s*\{([^}]*)\}/.exec(source)?.[1] ?? "";
  return [...layout.matchAll(/\b(?:choices|pieces):\s*(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
}
