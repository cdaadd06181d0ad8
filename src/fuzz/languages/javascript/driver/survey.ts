/** Finds which of a file's functions it exports, by loading it. No reading of CommonJS or UMD could tell as much. */
import type { Survey } from "../facts";
import { COUNTS, type Unit } from "../units";
import type { Runtime } from "./runtime";

const DEEPEST = 4;
const MOST_VALUES = 20_000;
const COUNTER = new RegExp(`${COUNTS}\\[(\\d+)\\s*\\+\\s*(\\d+)\\]`, "g");
const NOT_MEMBERS = ["constructor", "caller", "arguments", "super_"];

/** Its own properties, and for an instance the methods of its class. */
function membersOf(value: object, isPrototype: boolean): [string, unknown][] {
  const names: string[] = [];
  for (let owner = value; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    const descriptors = Object.entries(Object.getOwnPropertyDescriptors(owner));
    // Compilers export through getters. Those of a class are code that needs an instance.
    names.push(...descriptors.flatMap(([name, { get }]) => (get && (isPrototype || owner !== value) ? [] : name)));
    if (isPrototype || typeof value === "function") break;
  }
  const isPlain = (name: string) => Number(name !== "default" && !name.startsWith("_"));
  return names
    .filter((name) => !NOT_MEMBERS.includes(name))
    .sort((a, b) => isPlain(b) - isPlain(a))
    .map((name) => [name, Reflect.get(value, name)]);
}

export async function survey({ loader, files, settings }: Runtime): Promise<Survey> {
  const found: Survey = { functions: new Map(), classes: new Map(), declares: undefined };
  const loaded = await loader.loadModule(settings.file).catch(() => undefined);
  const counted = files.findLast(({ file }) => file === settings.file);
  if (!loaded || !counted) return found;
  const byEntry = new Map(counted.units.map((unit) => [unit.entry, unit]));

  /** A function's text holds its counters, and those of the functions in it. */
  const unitOf = (text: string): Unit | undefined =>
    [...text.matchAll(COUNTER)]
      .flatMap(([, base, counter]) => (Number(base) === counted.base && byEntry.get(Number(counter))) || [])
      .filter(({ name }) => !/^class\b/.test(text) || /(?:^|\.)constructor$/.test(name))
      .sort((a, b) => a.start - b.start)[0];

  const paths = new Map<unknown, string[]>([[loaded.exports, []]]);
  for (const [value, path] of paths) {
    try {
      if (typeof value === "function") {
        const unit = unitOf(Function.prototype.toString.call(value));
        if (unit && !found.functions.has(unit.start)) found.functions.set(unit.start, path);
        if (!found.classes.has(value.name)) found.classes.set(value.name, path);
      }
      if (path.length >= DEEPEST || paths.size > MOST_VALUES || ArrayBuffer.isView(value)) continue;
      for (const [name, member] of membersOf(Object(value), path.at(-1) === "prototype")) {
        if (Object(member) === member && !paths.has(member)) paths.set(member, [...path, name]);
      }
    } catch {
      // A getter or a proxy has refused.
    }
  }
  return { ...found, declares: loader.declares };
}
