import type { Chart, Sample } from "../protocol/pictures";
import { counted } from "./wording";

const MOST_SAMPLES = 40;

/** Adds a sample. Past the limit, the one whose neighbours are closest goes, so that the rest stay evenly spread. */
export function withSample(samples: readonly Sample[], sample: Sample): Sample[] {
  const all = [...samples, sample];
  if (all.length <= MOST_SAMPLES) return all;
  const gaps = all.map((_, index) => {
    const [before, after] = [all[index - 1], all[index + 1]];
    return before && after ? after.seconds - before.seconds : Number.POSITIVE_INFINITY;
  });
  return all.toSpliced(gaps.indexOf(Math.min(...gaps)), 1);
}

/** The chart in words, for the views that draw none. */
export function describeChart({ samples, percent }: Chart): string {
  const { seconds = 0, inputs = 0, edges } = samples.at(-1) ?? {};
  const reached = [
    ...(edges === undefined ? [] : [counted(edges, "edge")]),
    ...(percent === undefined ? [] : [`${percent}% of the reachable lines`]),
  ];
  const coverage = reached.length > 0 ? `, reaching ${reached.join(" and ")}` : "";
  return `Ran ${counted(inputs, "input")} in ${Number(seconds.toFixed(1))} s${coverage}.`;
}
