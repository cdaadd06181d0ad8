import { LEAST_SECONDS } from "../job";

/** At most this much of the time goes to first slices. */
const SHARE_FOR_FIRST_SLICES = 0.4;
const FIRST_SLICE = { share: 0.05, least: 2, most: 10 };
/** Starting a fuzzer and measuring its coverage take a second or two, so later slices are longer. */
const LATER_SLICE_TIMES = 3;
/** What is left of a gain after one more slice. */
const LEFT_OF_GAIN = 0.25;

/** Each of `cores` fuzzes for `seconds`. */
export interface Budget {
  seconds: number;
  cores: number;
}

/** How a target stands between slices. */
export interface Standing {
  exposure: number;
  slices: number;
  /** Seconds of fuzzing so far, summed over cores. */
  spent: number;
  /** Lines and branches that it covers. */
  covered: number;
  /** Those that its latest slices added, the last counting most. */
  gain: number;
  /** It has found its bug, or cannot be fuzzed. */
  isOver: boolean;
}

export interface Slice {
  /** The target's position, best first. */
  target: number;
  seconds: number;
  cores: number;
}

function firstSliceOf({ seconds }: Budget): number {
  return Math.min(seconds, FIRST_SLICE.most, Math.max(FIRST_SLICE.least, seconds * FIRST_SLICE.share));
}

/** How many targets share the time. One that is over makes room for the next. */
export function roomIn(budget: Budget): number {
  const byTime = Math.floor((budget.seconds * budget.cores * SHARE_FOR_FIRST_SLICES) / firstSliceOf(budget));
  return Math.max(budget.cores, byTime);
}

/** A target's claim on the time. One that gains nothing keeps a share, since most bugs lie in code that is already covered. */
function weightOf({ exposure, covered, gain }: Standing): number {
  return Math.sqrt(exposure) * (1 + Math.sqrt(covered) + gain);
}

export function afterSlice(standing: Standing, slice: { spent: number; covered: number; isOver: boolean }): Standing {
  return {
    exposure: standing.exposure,
    slices: standing.slices + 1,
    spent: standing.spent + slice.spent,
    covered: Math.max(standing.covered, slice.covered),
    gain: standing.gain * LEFT_OF_GAIN + Math.max(0, slice.covered - standing.covered),
    isOver: slice.isOver,
  };
}

/**
 * The slice to start beside those that are `running`, if any. Each target gets a first one in turn. After that, the one
 * that has had least time for its weight goes next. Cores that no other target can use join in.
 */
export function nextSlice(
  standings: readonly Standing[],
  running: readonly Slice[],
  budget: Budget,
): Slice | undefined {
  const free = running.reduce((cores, slice) => cores - slice.cores, budget.cores);
  const used = [...standings.map(({ spent }) => spent), ...running.map(({ seconds, cores }) => seconds * cores)];
  const left = used.reduce((seconds, spent) => seconds - spent, budget.seconds * budget.cores);
  const ready = [...standings.entries()]
    .filter(([, { isOver }]) => !isOver)
    .slice(0, roomIn(budget))
    .filter(([at]) => !running.some(({ target }) => target === at));
  const owed = ([, standing]: [number, Standing]) => (standing.slices === 0 ? -1 : standing.spent / weightOf(standing));
  const [next] = ready.toSorted((a, b) => owed(a) - owed(b));
  const least = Math.min(LEAST_SECONDS, budget.seconds);
  if (!next || free <= 0 || left < least * 0.99) return undefined;

  const [target, { slices }] = next;
  const cores = Math.max(1, Math.min(Math.ceil(free / ready.length), Math.floor(left / least)));
  const wanted = firstSliceOf(budget) * (slices === 0 ? 1 : LATER_SLICE_TIMES);
  // The last of the time is shared by the free cores, so that they end together.
  return { target, cores, seconds: Math.min(wanted, Math.max(least, left / free)) };
}
