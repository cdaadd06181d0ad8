import path from "node:path";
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
  locate(offset: number): Place;
}

const CALL_THROUGH_POINTER = /(?:->|\.)\s*\w+\s*\)?\s*\(|\(\s*\*\s*\w+\s*\)\s*\(/;
const LINE_MARKER = /^# (\d+) "((?:\\.|[^"\\])*)"(.*)$/gm;

/** Reads the output of `clang -E`, given as Latin-1 so that offsets count bytes, as clang's do. */
export function readPreprocessed(text: string, cwd: string): Preprocessed {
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

  const definitions: PlacedDefinition[] = [];
  let skeleton = "";
  for (const definition of outline(text)) {
    const inside = text.slice(definition.open + 1, definition.close - 1);
    skeleton += text.slice(skeleton.length, definition.open + 1) + blank(inside);
    const { file, line, system } = locate(definition.at);
    if (system) continue;
    const strings = inside.replace(LINE_MARKER, "").match(/'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"/g) ?? [];
    definitions.push({
      ...definition,
      file,
      line,
      endLine: locate(definition.close).line,
      uses: [...identifiers(definition.body)],
      strings: strings.filter((literal) => literal.startsWith('"')),
    });
  }
  return { definitions, skeleton: skeleton + text.slice(skeleton.length), locate };
}

function unescapePath(escaped: string): string {
  const bytes = escaped.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
  );
  return Buffer.from(bytes, "latin1").toString("utf8");
}

/** The definitions that `start` can reach: by a call, by taking an address, or through a table of functions. */
export function reachableFrom(start: string | string[], definitions: PlacedDefinition[]): PlacedDefinition[] {
  const byName = new Map<string, PlacedDefinition[]>();
  for (const definition of definitions)
    byName.set(definition.name, [...(byName.get(definition.name) ?? []), definition]);
  const names = new Set([start].flat());
  for (const reached of names) {
    for (const definition of byName.get(reached) ?? []) {
      for (const used of definition.uses) if (byName.has(used)) names.add(used);
    }
  }
  return definitions.filter((definition) => names.has(definition.name));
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
