/** One measured value, and what it should reach. */
export interface Figure {
  measure: string;
  value: number;
  /** `%` takes a value from 0 to 100, and `×` a ratio to the peer or baseline. */
  unit: string;
  /** Left out for a figure that is only reported. */
  target?: { atLeast: number } | { atMost: number };
  /** The counts or times behind the value, the peer's included. */
  detail: string;
}

/** The default export of `bench/SUITE/PART.bench.ts`. It may log its progress on stderr. */
export type Benchmark = () => Promise<Figure[]>;

export function meetsTarget({ value, target }: Figure): boolean {
  if (!target) return true;
  return "atLeast" in target ? value >= target.atLeast : value <= target.atMost;
}

/** One row of a Markdown table with the columns measure, value, target and detail. */
export function figureRow(figure: Figure): string {
  const { measure, value, unit, target, detail } = figure;
  const amount = (number: number): string => `${Number(number.toPrecision(3))}${/^\w/.test(unit) ? " " : ""}${unit}`;
  const wanted = target && ("atLeast" in target ? `≥ ${amount(target.atLeast)}` : `≤ ${amount(target.atMost)}`);
  return `| ${measure} | ${amount(value)} | ${wanted ?? ""}${meetsTarget(figure) ? "" : ", missed"} | ${detail} |`;
}
