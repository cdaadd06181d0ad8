import type { Sample } from "../../protocol/pictures";

/** The size of the drawing that the paths are in. The page stretches it. */
export const PLOT = { width: 100, height: 30 };

interface Point {
  seconds: number;
  value: number;
}

/** One unbroken line, and the area under it. */
export interface Curve {
  line: string;
  area: string;
  /** The upright at which it starts. */
  start: string;
}

function draw(runs: readonly Point[][], samples: readonly Sample[], stepped: boolean): Curve[] {
  const end = samples.at(-1)?.seconds ?? 0;
  const top = Math.max(1, ...runs.flat().map(({ value }) => value));
  const x = (seconds: number) => (end > 0 ? (PLOT.width * seconds) / end : PLOT.width).toFixed(1);
  const y = (value: number) => (PLOT.height * (1 - value / top)).toFixed(1);
  return runs.flatMap(([first, ...rest]) => {
    if (!first) return [];
    const moves = rest.map(({ seconds, value }) =>
      stepped ? `H${x(seconds)}V${y(value)}` : `L${x(seconds)} ${y(value)}`,
    );
    const line = `M${x(first.seconds)} ${y(first.value)}${moves.join("")}`;
    return {
      line,
      area: `${line}V${PLOT.height}H${x(first.seconds)}Z`,
      start: `M${x(first.seconds)} 0V${PLOT.height}`,
    };
  });
}

export function inputCurves(samples: readonly Sample[]): Curve[] {
  const points = samples.map(({ seconds, inputs }) => ({ seconds, value: inputs }));
  return draw([[{ seconds: 0, value: 0 }, ...points]], samples, false);
}

/** Each build counts its edges afresh, so each has a line of its own, which lasts until the next begins. */
export function edgeCurves(samples: readonly Sample[]): Curve[] {
  const runs = new Map<number, Point[]>();
  let latest: Point[] = [];
  for (const { seconds, edges, build = 0 } of samples) {
    if (edges === undefined) continue;
    if (!runs.has(build)) {
      latest.push(...latest.slice(-1).map(({ value }) => ({ seconds, value })));
      latest = runs.size === 0 ? [{ seconds: 0, value: 0 }] : [];
      runs.set(build, latest);
    }
    latest.push({ seconds, value: edges });
  }
  return draw([...runs.values()], samples, true);
}
