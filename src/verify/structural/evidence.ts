import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../protocol/findings";
import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { RunContext } from "../../run/context";
import { saveFinding } from "../../run/findings";
import type { Design } from "../design/design";
import { hashTest } from "../evidence/stored-finding";
import type { TestResult } from "../simulators/results";
import { waveformAround } from "../waveform/around-failure";
import { excerptOf, shorten } from "../waveform/excerpt";
import type { Alarm } from "./verdicts";

const WAVEFORM = "waveform.vcd";
const MOST_SUSPECTS = 6;

/** Saves an alarm with all that is needed to understand it and to see it again. */
export async function saveAlarm(run: RunContext, design: Design, alarm: Alarm, test: TestResult): Promise<Finding> {
  const { verdict, kind, message, reason, suspects } = alarm;
  const { file, line } = suspects[0] ?? design;
  const { signal, expected, actual, timeNs, waveform } = test.failure ?? {};
  const files: Record<string, string | Uint8Array> = { "README.md": account(alarm, test) };
  if (waveform) files[WAVEFORM] = await readFile(path.join(run.workspace.root, waveform));
  return saveFinding(run, {
    mode: "verify",
    finding: { kind, verdict, message, reason, file, line, function: design.top },
    identity: `${design.file}\0${design.top}\0${alarm.identity}`,
    evidence: {
      top: design.top,
      out: design.outDir,
      test: test.id,
      seed: test.seed,
      signal,
      expected,
      actual,
      timeNs,
      suspects,
      waveform: waveform && WAVEFORM,
      reproduce: test.reproduce,
      request: design.request,
      testHashes: await hashTest(run.workspace, design, test.id),
    },
    files,
    async exhibits(dir) {
      const stored = { waveform: waveform && WAVEFORM, timeNs, signal };
      const around = await waveformAround(run.workspace, design, dir, stored);
      return {
        suspects: suspects.slice(1, MOST_SUSPECTS).map(({ file, line }) => ({ file, line })),
        ...(signal &&
          expected &&
          actual && { mismatch: { signal, expected: shorten(expected), actual: shorten(actual) } }),
        ...(around && { waveform: excerptOf(around, `${dir}/${WAVEFORM}`) }),
      };
    },
  });
}

function account(alarm: Alarm, test: TestResult): string {
  const { signal, expected, actual, timeNs, recentCycles, waveform } = test.failure ?? {};
  const facts = [
    `Test: ${inlineCode(test.id)}, seed ${test.seed}`,
    timeNs !== undefined && `Time: ${timeNs} ns${waveform ? ", in waveform.vcd" : ""}`,
    signal && `${inlineCode(signal)}: expected ${expected}, actual ${actual}`,
    `Suspect lines: ${alarm.suspects.map(({ file, line }) => inlineCode(`${file}:${line}`)).join(", ")}`,
  ];
  const blocks = [
    `# ${alarm.kind} (${alarm.verdict})`,
    escapeMarkdown(alarm.message),
    escapeMarkdown(alarm.reason),
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join("\n"),
    ...(recentCycles ? ["The ports in the last cycles:", codeBlock(recentCycles)] : []),
    "To see it again, run this in the workspace with cocotb, pytest and the simulator on PATH:",
    codeBlock(test.reproduce, "sh"),
  ];
  return `${blocks.join("\n\n")}\n`;
}
