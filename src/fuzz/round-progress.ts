import type { Chart, Sample } from "../protocol/pictures";
import type { Stream } from "../session/stream";
import { describeChart, withSample } from "./history";
import type { Fuzzing } from "./languages/language";
import { counted, percentOf } from "./wording";

const TICK_MS = 1000;
// Every update is stored, so they come further apart as the run goes on: by these shares of the time so far.
const BAR_STEP = 0.01;
const CHART_STEP = 0.1;
const LONGEST_BAR_STEP_SECONDS = 30;

/** A round's place in its run. Times are seconds of fuzzing. */
export interface Round {
  seconds: number;
  runSeconds: number;
  spentSeconds: number;
  /** The inputs of the rounds before. */
  executions: number;
  /** It does not fuzz with the harness of the round before. */
  hasNewHarness: boolean;
}

/** Shows a round of fuzzing as it goes, on the run's progress bar and in its chart. */
export class RoundProgress {
  /** When the first input ran. */
  startedAt: number | undefined;
  private executions = 0;
  private edges: number | undefined;
  private build: number;
  private chart: Chart;
  private buildingSince: number | undefined;
  private buildingMs = 0;
  /** Set once the round is over. */
  private spent: number | undefined;
  private readonly due = { bar: 0, chart: 0 };
  private readonly timer = setInterval(() => this.tick(), TICK_MS);

  constructor(
    private readonly stream: Stream,
    private readonly round: Round,
  ) {
    // A resumed run repeats the round that was cut short, whose samples therefore go.
    const view = stream.shown("chart")?.view;
    const { samples = [], percent = undefined } = view?.kind === "chart" ? view : {};
    this.chart = { samples: samples.filter(({ seconds }) => seconds <= rounded(round.spentSeconds)), percent };
    const last = this.chart.samples.at(-1);
    this.build = (last?.build ?? 0) + Number(round.hasNewHarness && last !== undefined);
    this.edges = round.hasNewHarness ? undefined : last?.edges;
    this.showBar();
  }

  /** The fuzzer reports when it finds something and at each power of two, so a sample is taken then and not by the clock. */
  count(executions: number, edges?: number): void {
    const isFirst = this.startedAt === undefined;
    this.startedAt ??= Date.now();
    this.executions = executions;
    if (edges !== undefined) this.edges = Math.max(edges, this.edges ?? 0);
    this.sample();
    if (isFirst) this.showBar();
  }

  building(isOn: boolean): void {
    if (isOn === (this.buildingSince !== undefined)) return;
    if (this.buildingSince !== undefined) {
      if (this.startedAt !== undefined) this.buildingMs += Date.now() - this.buildingSince;
      this.build += 1;
      this.edges = undefined;
    }
    this.buildingSince = isOn ? Date.now() : undefined;
    this.showBar();
  }

  /** Returns the seconds that the round has used up. */
  finish({ executions, seconds, crash, failure, coverage }: Fuzzing): number {
    this.executions = executions;
    this.spent = crash || failure ? Math.min(this.round.seconds, seconds) : this.round.seconds;
    const end = rounded(this.now());
    this.chart = {
      samples: this.chart.samples.map((sample) => ({ ...sample, seconds: Math.min(sample.seconds, end) })),
      percent: coverage ? Math.floor(percentOf(coverage.lines)) : this.chart.percent,
    };
    this.sample();
    return this.spent;
  }

  /** To be called however the round ends. */
  close(): void {
    clearInterval(this.timer);
    this.showBar();
    this.showChart();
  }

  private now(): number {
    const until = this.buildingSince ?? Date.now();
    const elapsed = Math.max(0, until - (this.startedAt ?? until) - this.buildingMs) / 1000;
    return this.round.spentSeconds + (this.spent ?? Math.min(this.round.seconds, elapsed));
  }

  private sample(): void {
    const sample: Sample = {
      seconds: rounded(this.now()),
      inputs: this.round.executions + this.executions,
      ...(this.edges !== undefined && { edges: this.edges }),
      ...(this.build > 0 && { build: this.build }),
    };
    this.chart = { ...this.chart, samples: withSample(this.chart.samples, sample) };
  }

  private tick(): void {
    if (this.now() > this.due.bar) this.showBar();
    if (this.now() > this.due.chart) this.showChart();
  }

  private showBar(): void {
    const now = this.now();
    this.due.bar = now + Math.min(LONGEST_BAR_STEP_SECONDS, now * BAR_STEP);
    const fuzzing = `Fuzzing: ${counted(this.round.executions + this.executions, "input")}`;
    const activity = this.startedAt === undefined ? "Starting the fuzzer" : fuzzing;
    this.stream.put("progress", {
      type: "progress",
      message: this.buildingSince === undefined ? activity : "Building an optimised fuzzer",
      current: Math.round(now),
      total: Math.round(this.round.runSeconds),
    });
  }

  private showChart(): void {
    if (!this.chart.samples.at(-1)?.inputs) return;
    this.due.chart = this.now() * (1 + CHART_STEP);
    this.stream.put("chart", { type: "text", text: describeChart(this.chart), view: { kind: "chart", ...this.chart } });
  }
}

function rounded(seconds: number): number {
  return Number(seconds.toFixed(3));
}
