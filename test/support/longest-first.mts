import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Short files that take minutes. */
const LONG = ["model/llama.slow", "release/install.slow", "verify/default-flow.slow", "fuzz/verdicts.slow"];

/** In a fresh clone Vitest takes the largest file for the longest, which would leave these running alone at the end. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONG.some((name) => moduleId.includes(name)));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}
