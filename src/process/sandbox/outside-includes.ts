import { closeSync, existsSync, openSync, readSync } from "node:fs";
import path from "node:path";
import { decodeText } from "../../workspace/text";

const MAX_FILES = 1000;
const HEAD_BYTES = 8192;
const SOURCE = /\.(?:[ch](?:c|h|pp|xx)?|in[cl]|s?vh?)$/i;
const INCLUDE_BY_PATH = /^[ \t]*(?:#[ \t]*|`)include[ \t]*"((?:\.\.)?\/[^"\n]+)"/gm;

function headOf(file: string): string {
  try {
    const descriptor = openSync(file, "r");
    const head = Buffer.alloc(HEAD_BYTES);
    try {
      return decodeText(head.subarray(0, readSync(descriptor, head))) ?? "";
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return "";
  }
}

/** The folders beyond the workspace that its sources reach with `#include "../x.h"`, which no flag shows. */
export function includedFolders(files: readonly string[], isInWorkspace: (file: string) => boolean): string[] {
  // Those nearest the top are likeliest to climb out. The set grows as it is read.
  const sources = files.filter((file) => SOURCE.test(file)).sort((a, b) => a.split("/").length - b.split("/").length);
  const toRead = new Set(sources.slice(0, MAX_FILES));
  const folders = new Set<string>();
  for (const file of toRead) {
    for (const [, written = ""] of headOf(file).matchAll(INCLUDE_BY_PATH)) {
      const target = path.resolve(path.dirname(file), written);
      if (isInWorkspace(target) || !SOURCE.test(target) || !existsSync(target)) continue;
      toRead.add(target);
      folders.add(path.dirname(target));
    }
  }
  return [...folders];
}
