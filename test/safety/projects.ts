import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { ScriptedReply, WireRequest } from "../support/scripted-model";

/** Line 7 overflows on almost any input, so a fuzz run takes the same path every time. */
export const OVERFLOW = {
  "name.c": `#include <stddef.h>
#include <stdint.h>

int name_length(const uint8_t *data, size_t size) {
  char name[4];
  size_t length = 0;
  for (; length < size && data[length] != ';'; length++) name[length] = (char)data[length];
  return length ? name[0] + (int)length : 0;
}
`,
};

export const REGISTER = {
  "delay.v": "module delay(input clk, input a, output reg y);\n  always @(posedge clk) y <= a;\nendmodule\n",
};

/** A stage file in which stage N asks for `N.md`. */
export function numberedStages(count: number): string {
  const stage = (n: number) => `  - { name: s${n}, task: Write file number ${n}, output_files: ["{OUT}/${n}.md"] }\n`;
  return `stage:\n${Array.from({ length: count }, (_, index) => stage(index + 1)).join("")}`;
}

/** The stage of `numberedStages` that a request is about. */
export function stageAsked(request: WireRequest): number {
  return Math.max(...[...JSON.stringify(request).matchAll(/Write file number (\d+)/g)].map(([, n]) => Number(n)));
}

export function passStage(request: WireRequest): ScriptedReply {
  const args = { path: `verification/delay/${stageAsked(request)}.md`, content: "done" };
  return { calls: [{ name: "WriteTextFile", args }, { name: "Complete" }] };
}

/** The content of every file under a folder, by its relative path. */
export function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => statSync(path.join(folder, name), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(path.join(folder, name), "latin1")]));
}
