import type { Outline } from "../../src/code/outline";
import { createOutliner, type Extent } from "../../src/code/parse";
import { assetPath } from "../../src/workspace/locations";
import { normaliseLineEnds } from "../../src/workspace/text";

const outliner = createOutliner(assetPath("dist/grammars"));

/** Outlines source text on the test's own thread. */
export async function outlineOf(file: string, text: string, extent: Extent = "whole"): Promise<Outline> {
  return (await outliner)(file, normaliseLineEnds(text), extent);
}
