import { isSupporting } from "../file-roles";
import type { CodeSymbol } from "../outline";
import { outlineIn } from "../store/digest";
import type { Digest } from "../store/digest-schema";
import type { IndexedFile } from "../store/indexer";

export type FoundSymbol = Pick<CodeSymbol, "name" | "qualifiedName" | "kind" | "line" | "endLine"> & { path: string };

/** Each file's names, one a line. They are asked for at every keystroke, and are far smaller than its outline. */
const names = new WeakMap<Digest, string>();

/** The definitions whose name holds `query` in any case: exact matches first, then those that start with it. */
export function findSymbols(files: IndexedFile[], query: string, limit: number): FoundSymbol[] {
  const wanted = query.toLowerCase();
  const ownName = wanted.split(/::|\./).at(-1) ?? "";
  const ordered = files.toSorted((a, b) => Number(isSupporting(a.path)) - Number(isSupporting(b.path)));
  const found = new Map<string, FoundSymbol>();
  for (const pattern of [`\n${ownName}\n`, `\n${ownName}`, ownName]) {
    for (const { path, digest } of ordered) {
      if (!namesIn(digest).includes(pattern)) continue;
      for (const { name, qualifiedName, kind, line, endLine } of outlineIn(digest)?.symbols ?? []) {
        if (found.size >= limit) return [...found.values()];
        if (!`\n${name.toLowerCase()}\n`.includes(pattern) || !qualifiedName.toLowerCase().includes(wanted)) continue;
        found.set(`${path}:${line} ${name}`, { name, qualifiedName, kind, path, line, endLine });
      }
    }
  }
  return [...found.values()];
}

function namesIn(digest: Digest): string {
  const known = names.get(digest);
  if (known !== undefined) return known;
  const text = ["", ...(outlineIn(digest)?.symbols ?? []).map(({ name }) => name), ""].join("\n").toLowerCase();
  names.set(digest, text);
  return text;
}
