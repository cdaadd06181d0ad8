import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../protocol/findings";
import { saveFinding } from "../../run/findings";
import { suspectLines } from "../design/suspects";
import type { Job } from "../job";
import type { TestResult } from "../simulators/results";
import type { Bug } from "./bugs";

/** Below this, the record's own author doubts that the specification forbids the behaviour. */
const MIN_CONFIDENCE = 50;

/** Saves a bug with what it takes to see it again: the test, the seed, the values, the time and a waveform. */
export async function saveBug(
  { run, design, specification }: Job,
  { record, location, failures }: Bug,
): Promise<Finding> {
  const test = failures[0] as TestResult;
  const { signal, expected, actual, timeNs, message, recentCycles, waveform } = test.failure ?? {};
  const doubt =
    (record.quote === undefined && "no statement of a specification forbids it") ||
    (record.confidence < MIN_CONFIDENCE &&
      `the model is only ${record.confidence}% sure that the specification forbids it`);
  const repeated = `${test.id} fails again on a fresh run`;

  return saveFinding(run, {
    mode: "verify",
    identity: `${design.top} ${location.file} ${record.name}`,
    finding: {
      kind: "specification-mismatch",
      verdict: doubt ? "unconfirmed" : "confirmed",
      message: record.summary,
      ...location,
      function: design.top,
      reason: doubt
        ? `${repeated}, but ${doubt}.`
        : `${repeated}, against "${record.quote}" in ${specification.label}.`,
    },
    evidence: {
      top: design.top,
      out: design.outDir,
      test: test.id,
      seed: test.seed,
      failure: { message, signal, expected, actual, timeNs, recentCycles },
      tests: failures.map(({ id, seed }) => ({ id, seed })),
      checkpoint: record.checkpoint,
      statement: record.quote,
      cause: record.cause,
      suspects: [location, ...(signal ? await suspectLines(run, design, signal) : [])],
    },
    files: {
      "reproduce.sh": `#!/bin/sh\ncd "$(dirname "$0")/../../.." || exit 2\n${test.reproduce}\n`,
      ...(waveform && { "waveform.vcd": await readFile(path.resolve(run.workspace.root, waveform)) }),
    },
  });
}
