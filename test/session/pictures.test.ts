// What the engine stores for the sidebar's pictures, and what the other views make of it.
import { statSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { progressPrinter } from "../../src/cli/progress";
import { crashExhibits } from "../../src/fuzz/exhibits";
import { RoundProgress } from "../../src/fuzz/round-progress";
import { sessionAsMarkdown } from "../../src/protocol/export";
import { partSchema, type ViewOf } from "../../src/protocol/parts";
import { SessionStore } from "../../src/session/store";
import { Stream } from "../../src/session/stream";
import { StageBoard } from "../../src/verify/stages/board";
import type { FlatStages } from "../../src/verify/stages/flatten";
import { NO_PROGRESS } from "../../src/verify/stages/progress";
import { excerptOf } from "../../src/verify/waveform/excerpt";
import { tempFolder } from "../support/temp-workspace";

function newSession() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const folder = tempFolder();
  const printed: string[] = [];
  const print = progressPrinter((line) => printed.push(line));
  const session = new SessionStore(folder, folder, print).create("test");
  const stream = new Stream(session, { runId: "r", messageId: "m" });
  const bytes = () => {
    session.flush();
    return statSync(path.join(folder, `${session.id}.jsonl`)).size;
  };
  const chart = () => stream.shown("chart")?.view as ViewOf<"chart">;
  return { stream, printed, bytes, chart, markdown: () => sessionAsMarkdown(session.snapshot()) };
}

const FIRST = { spentSeconds: 0, executions: 0, hasNewHarness: true };

describe("the chart of a fuzz run", () => {
  it("stays evenly spread over a day, in a session of under 2 MB", () => {
    const { stream, bytes, chart } = newSession();
    const day = 24 * 3600;
    const progress = new RoundProgress(stream, { ...FIRST, seconds: day, runSeconds: day });
    for (let second = 0; second < day; second += 10) {
      progress.count(second * 50_000, second);
      vi.advanceTimersByTime(10_000);
    }
    progress.finish({ executions: day * 50_000, seconds: day });
    progress.close();

    const times = chart().samples.map(({ seconds }) => seconds);
    expect([times.length, times[0], times.at(-1)]).toEqual([40, 0, day]);
    expect(Math.max(...times.map((time, index) => time - (times[index - 1] ?? 0)))).toBeLessThan(day / 15);
    expect(bytes()).toBeLessThan(2e6);
  });

  it("leaves out a build's time, counts the new build's edges afresh, and forgets a round that is repeated", () => {
    const { stream, chart, printed, markdown } = newSession();
    const first = new RoundProgress(stream, { ...FIRST, seconds: 2, runSeconds: 9 });
    first.count(1, 50);
    vi.advanceTimersByTime(500);
    first.building(true);
    vi.advanceTimersByTime(30_000);
    first.building(false);
    first.count(20, 8);
    first.count(30, 7);
    first.finish({ executions: 40, seconds: 2 });
    first.close();
    for (const executions of [900, 5]) {
      const second = new RoundProgress(stream, {
        seconds: 7,
        runSeconds: 9,
        spentSeconds: 2,
        executions: 40,
        hasNewHarness: false,
      });
      second.count(0);
      vi.advanceTimersByTime(1000);
      second.count(executions, 9);
      second.close();
    }

    const rows = chart().samples.map(
      ({ seconds, inputs, edges, build = 0 }) => `${seconds} ${inputs} ${edges} ${build}`,
    );
    expect([...new Set(rows)]).toEqual(["0 1 50 0", "0.5 20 8 1", "0.5 30 8 1", "2 40 8 1", "3 45 9 1"]);
    expect(markdown()).toContain("Ran 45 inputs in 3 s, reaching 9 edges.");
    expect(printed.filter((line) => !/^ {2}(Starting|Building|Fuzzing)/.test(line))).toEqual([]);
  });
});

describe("a finding's exhibits", () => {
  const site = { file: "a.c", line: 3, function: "parse" };
  const crash = (input: string) => ({
    ...{ kind: "", message: "", signature: "", report: "", site, callers: [] },
    input: Buffer.from(input).toString("base64"),
  });

  it("keep the start of an input, unless it holds a key", () => {
    expect(crashExhibits(crash("a".repeat(5000)), "d").input).toEqual({
      hex: "61".repeat(256),
      size: 5000,
      file: "d/input",
    });
    expect(crashExhibits(crash(`ghp_${"a1".repeat(20)}`), "d").input).toMatchObject({ hex: "", size: 44 });
  });

  it("keep the end of a busy waveform, with a value for each signal from its start", () => {
    const changes = Array.from({ length: 1000 }, (_, timeNs) => ({ timeNs, value: `0x${"f".repeat(500)}${timeNs}` }));
    const signals = Array.from({ length: 32 }, (_, index) => ({ name: `s${index}`, width: 2048, changes }));
    const excerpt = excerptOf({ startNs: 0, endNs: 1000, periodNs: 125, signals }, "w.vcd");
    expect(excerpt).toMatchObject({ startNs: 960, omitted: 16 });
    expect(excerpt.signals[0]?.changes[0]).toEqual({ timeNs: 960, value: `…${"f".repeat(30)}960` });
    expect(JSON.stringify(excerpt).length).toBeLessThan(40_000);
  });

  it("are exported as text", () => {
    const { stream, markdown } = newSession();
    const finding = { kind: "SEGV", verdict: "confirmed", message: "", ...site, dir: "d" } as const;
    stream.say("A crash", { kind: "finding", finding, exhibits: crashExhibits(crash("a"), "d") });
    expect(markdown()).toContain("A crash\n\n```\nparse (a.c:3)\n```\n\nInput: `d/input`");
  });
});

it("keeps each gate's latest verdict over a resume, and a group's beside its own gate", () => {
  const { stream, markdown } = newSession();
  const flow = {
    stages: [{ id: "g/a" }, { id: "g" }],
    outline: [{ id: "g", title: "Group", index: 1, children: [{ id: "g/a", title: "A", index: 0, children: [] }] }],
  } as FlatStages;
  const board = new StageBoard(stream, flow);
  board.record("g/a", false, "No.");
  board.record("g/a", true, "Yes.");
  const resumed = new StageBoard(stream, flow);
  resumed.show({ ...NO_PROGRESS, closed: ["g/a"] }, "in_progress");
  resumed.record("g", false, `Mend these:\n- <b>\n- ${"c".repeat(5000)}`);
  expect(markdown()).toMatch(
    /- \[ \] Group\n {2}- \[x\] A: Yes\.\n {2}- \[ \] Check: Group: Mend these: \\<b\\>, c{100,200}…\n/,
  );
});

it("reads a Part without its view, if only a later version knows that", () => {
  const part = { id: "p", messageId: "m", sessionId: "s", createdAt: 0, updatedAt: 0, type: "text", text: "Words" };
  expect(partSchema.parse({ ...part, view: { kind: "hologram" } })).toEqual(part);
});
