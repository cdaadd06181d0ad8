import path from "node:path";
import { isSameName, simpleName } from "./cpp/names";
import { outlineCpp } from "./cpp/outline";
import type { Dialect } from "./dialect";
import { blank, type Definition, identifiers, lineFinder, outline } from "./outline";

interface Place {
  file: string;
  line: number;
  system: boolean;
}

/** A definition in the user's code, placed in the file that it was written in. */
export interface PlacedDefinition extends Definition {
  file: string;
  line: number;
  endLine: number;
  /** The identifiers in its body. */
  uses: string[];
  /** The string literals in its body, as written. */
  strings: string[];
}

/** One source file after the preprocessor. */
export interface Preprocessed {
  definitions: PlacedDefinition[];
  /** The text with every body emptied. Its syntax tree is a hundredth the size, and offsets are unchanged. */
  skeleton: string;
  /** What the system's headers gave. In C++ it is far the greater part, and is blanked in the skeleton. */
  systemText: string;
  locate(offset: number): Place;
}

const CALL_THROUGH_POINTER = /(?:->|\.)\s*\w+\s*\)?\s*\(|\(\s*\*\s*\w+\s*\)\s*\(/;
/** Later declarations may depend on the body of such a function. */
const SHAPES_TYPES = /\b(?:constexpr|consteval|auto)\b/;
const MEMBER = /\b(?!return\b)(\w+)[ \t]+(\w+);/g;
export const LINE_MARKER = /^# (\d+) "((?:\\.|[^"\\])*)"(.*)$/gm;

/** Reads the output of `clang -E`, given as Latin-1 so that offsets count bytes, as clang's do. */
export function readPreprocessed(text: string, cwd: string, dialect: Dialect = "c"): Preprocessed {
  const lineOf = lineFinder(text);
  const markers = [...text.matchAll(LINE_MARKER)].map((marker) => ({
    offset: marker.index,
    line: Number(marker[1]),
    file: path.resolve(cwd, unescapePath(marker[2] ?? "")),
    system: / 3\b/.test(marker[3] ?? ""),
  }));
  const locate = (offset: number): Place => {
    const marker = markers.findLast((candidate) => candidate.offset <= offset);
    if (!marker) return { file: "", line: 0, system: true };
    return { file: marker.file, system: marker.system, line: marker.line + lineOf(offset) - lineOf(marker.offset) - 1 };
  };

  const segments = markers.map(({ offset, system }, index) => ({
    system,
    text: text.slice(index === 0 ? 0 : offset, markers[index + 1]?.offset),
  }));
  const systemText = segments.map((segment) => (segment.system ? segment.text : "")).join("");
  const code =
    dialect === "c"
      ? text
      : segments.map((part) => (part.system ? `${" ".repeat(part.text.length - 1)}\n` : part.text)).join("");

  const definitions: PlacedDefinition[] = [];
  const members = dialect === "c" ? [] : [...code.matchAll(MEMBER)];
  const memberClasses = new Map(members.map(([, type = "", name = ""]) => [name, type]));
  let skeleton = "";
  for (const definition of dialect === "c" ? outline(code) : outlineCpp(code)) {
    const inside = code.slice(definition.open + 1, definition.close - 1);
    const isNeeded = dialect === "c++" && (definition.kind === "data" || SHAPES_TYPES.test(definition.header));
    skeleton += code.slice(skeleton.length, definition.open + 1) + (isNeeded ? inside : blank(inside));
    const { file, line, system } = locate(definition.at);
    if (system) continue;
    const strings = inside.replace(LINE_MARKER, "").match(/'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"/g) ?? [];
    // A constructor's initialisers stand before its body, and call the constructors of its members' classes.
    const initialised = [...identifiers(/\)\s*:[^:].*/s.exec(definition.header)?.[0] ?? "")];
    const constructed = initialised.flatMap((member) => memberClasses.get(member) ?? []);
    definitions.push({
      ...definition,
      file,
      line,
      endLine: locate(definition.close).line,
      uses: [...new Set([...identifiers(definition.body), ...initialised, ...constructed])],
      strings: strings.filter((literal) => literal.startsWith('"')),
    });
  }
  skeleton += code.slice(skeleton.length);
  return {
    definitions: [...definitions, ...functionPointers(skeleton, definitions, locate)],
    skeleton,
    systemText,
    locate,
  };
}

/** The variables that start out pointing to one of the functions, through which a call reaches it. */
function functionPointers(
  skeleton: string,
  definitions: readonly PlacedDefinition[],
  locate: Preprocessed["locate"],
): PlacedDefinition[] {
  const functions = new Set(definitions.map(({ name }) => name));
  return [...skeleton.matchAll(/=\s*&?(\w+)\s*;/g)].flatMap(
    ({ index, 0: body, 1: target = "" }): PlacedDefinition[] => {
      const before = skeleton.slice(Math.max(0, index - 300), index);
      const name = functions.has(target) && /(\w+)\s*(?:\)\s*\([^;]*\)\s*)?$/.exec(before)?.[1];
      if (!name) return [];
      const { file, line } = locate(index);
      const span = { at: index, open: index, close: index + body.length, file, line, endLine: line };
      return [{ ...span, name, qualified: name, kind: "data", header: "", body, uses: [target], strings: [] }];
    },
  );
}

function unescapePath(escaped: string): string {
  const bytes = escaped.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
  );
  return Buffer.from(bytes, "latin1").toString("utf8");
}

/**
 * The definitions that `start` can reach: by a call, by taking an address, or through a table of functions.
 * A call in C++ is taken to reach every function of that name.
 */
export function reachableFrom(start: string | string[], definitions: PlacedDefinition[]): PlacedDefinition[] {
  const byName = new Map<string, PlacedDefinition[]>();
  for (const definition of definitions)
    byName.set(definition.name, [...(byName.get(definition.name) ?? []), definition]);
  const reached = new Set(
    [start]
      .flat()
      .flatMap((name) => byName.get(simpleName(name))?.filter(({ qualified }) => isSameName(name, qualified)) ?? []),
  );
  const followed = new Set<string>();
  for (const { uses } of reached) {
    for (const used of uses.filter((name) => !followed.has(name))) {
      followed.add(used);
      for (const definition of byName.get(used) ?? []) reached.add(definition);
    }
  }
  return definitions.filter((definition) => reached.has(definition));
}

/** What `target` can reach when `entry` calls it. Set-up calls may have stored functions that it calls through a pointer. */
export function reachableUnder(entry: string, target: string, definitions: PlacedDefinition[]): PlacedDefinition[] {
  const direct = reachableFrom(target, definitions);
  if (!direct.some(({ body }) => CALL_THROUGH_POINTER.test(body))) return direct;
  const stored = reachableFrom(entry, definitions).flatMap(
    ({ body }) => body.match(/(?<![\w.]|->)[A-Za-z_]\w*\b(?!\s*\()/g) ?? [],
  );
  return reachableFrom([target, ...stored], definitions);
}
