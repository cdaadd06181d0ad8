// The entry of the thread that parses. `ParserThread` is the other end.
import { workerData } from "node:worker_threads";
import { codeOf } from "../protocol/errors";
import { languageOf } from "./languages";
import type { Outline } from "./outline";
import { createOutliner, type Extent } from "./parse";
import { digestOf, pack } from "./store/digest";
import { missingPart, serve } from "./thread";

let outliner: ReturnType<typeof createOutliner> | undefined;

async function outline(file: string, text: string, extent: Extent = "definitions"): Promise<Outline> {
  try {
    outliner ??= createOutliner(workerData);
    return await (await outliner)(file, text, extent);
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? missingPart(error) : error;
  }
}

const methods = {
  outline,
  wholeOutline: async (file: string, text: string) => pack(await outline(file, text, "whole")),
  digest: async (file: string, text: string) => digestOf(file, text, languageOf(file) && (await outline(file, text))),
};

export type ParseMethods = typeof methods;

serve(methods);
