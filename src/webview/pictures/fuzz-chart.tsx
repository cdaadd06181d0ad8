import type { Chart, Sample } from "../../protocol/pictures";
import { compact, duration } from "../numbers";
import { type Curve, edgeCurves, inputCurves, PLOT } from "./curves";

interface TileProps {
  title: string;
  figure: string;
  unit: string;
  curves: Curve[];
  seconds: number;
  /** What the curve shows, for whoever cannot see it. */
  words: string;
  /** Stands in for a curve where there is none. */
  percent?: number | undefined;
}

function Tile({ title, figure, unit, curves, seconds, words, percent }: TileProps) {
  return (
    <div class="tile">
      <span class="caption">{title}</span>
      <p>
        <strong>{figure}</strong> <span class="quiet">{unit}</span>
      </p>
      {curves.length === 0 && percent !== undefined && <progress value={percent} max={100} aria-label={title} />}
      {curves.length > 0 && (
        <>
          <svg viewBox={`0 0 ${PLOT.width} ${PLOT.height}`} preserveAspectRatio="none" role="img" aria-label={words}>
            <title>{words}</title>
            {curves.map(({ line, area, start }, index) => (
              <g key={line}>
                <path class="area" d={area} />
                <path class="line" d={line} />
                {index > 0 && <path class="rebuilt" d={start} />}
              </g>
            ))}
          </svg>
          <div class="axis" aria-hidden="true">
            <span>0</span>
            <span>{duration(seconds)}</span>
          </div>
        </>
      )}
    </div>
  );
}

function describeEdges(samples: readonly Sample[], { edges, build }: Sample): string {
  const reachedAt = samples.find((sample) => sample.edges === edges && sample.build === build)?.seconds ?? 0;
  const isRebuilt = samples.some((sample) => sample.edges !== undefined && sample.build !== build);
  const afresh = isRebuilt ? ". A dashed line marks a new build, whose edges are counted afresh." : "";
  return `Coverage over time: ${edges?.toLocaleString("en")} edges, reached after ${duration(reachedAt)}${afresh}`;
}

/** Coverage and executions over the time of a fuzz run. */
export function FuzzChart({ chart: { samples, percent } }: { chart: Chart }) {
  const { seconds = 0, inputs = 0 } = samples.at(-1) ?? {};
  const measured = samples.findLast(({ edges }) => edges !== undefined);
  return (
    <section class="chart" aria-label="Coverage and executions">
      <Tile
        title="Coverage"
        figure={percent !== undefined ? `${percent}%` : measured ? compact(measured.edges ?? 0) : "–"}
        unit={percent !== undefined ? "of lines" : measured ? "edges" : "not measured"}
        curves={edgeCurves(samples)}
        percent={percent}
        seconds={seconds}
        words={measured ? describeEdges(samples, measured) : ""}
      />
      <Tile
        title="Executions"
        figure={compact(inputs)}
        unit={seconds >= 1 ? `${compact(Math.round(inputs / seconds))}/s` : ""}
        curves={inputCurves(samples)}
        seconds={seconds}
        words={`Executions over time: ${inputs.toLocaleString("en")} in ${duration(seconds)}`}
      />
    </section>
  );
}
