import { createApp } from "../app";
import type { App } from "../app/api";
import { CancelledError, isCancelled, isUserError, messageOf } from "../protocol/errors";
import type { Finding } from "../protocol/findings";
import { EXIT } from "./exit-codes";
import type { CommonOptions } from "./options";
import { plainText, printable } from "./printable";
import { progressPrinter } from "./progress";
import type { Account } from "./reports/account";
import { findingsAccount } from "./reports/checks";
import { type ReportOptions, writeReports, writeUnfinished } from "./reports/files";
import { describeFinding } from "./summaries";
import { terminalHost } from "./terminal-host";

export interface Conclusion {
  exitCode: number;
  /** What `--json` prints. */
  result: object;
  /** What a person reads. By default, the run's findings and its closing words. */
  text?: string;
  /** Why it failed, for stderr. */
  complaint?: string | undefined;
  /** What `--sarif` and `--junit` tell. By default, the run's findings. */
  account?: Account;
}

export type Action = (app: App, signal: AbortSignal) => Promise<Conclusion>;

export const toStderr = (text: string): void => void process.stderr.write(text);
export const toStdout = (text: string): void => void process.stdout.write(text);

/** What the stream has shown that must be reported even if the run then fails. */
class Evidence {
  readonly findings = new Map<string, Finding>();
  closing: string | undefined;
  sessionId: string | undefined;

  watch(app: App): void {
    app.subscribe((event) => {
      this.sessionId = event.sessionId;
      if (event.type !== "part" || event.part.type !== "text") return;
      const { view, text } = event.part;
      if (view?.kind === "finding") this.findings.set(view.finding.dir, view.finding);
      if (view?.kind === "outcome") this.closing = plainText(text);
    });
  }

  describe(): string {
    return [...[...this.findings.values()].map(describeFinding), this.closing].filter(Boolean).join("\n\n");
  }
}

function failure(error: unknown, evidence: Evidence): Conclusion {
  const findings = [...evidence.findings.values()];
  const result = { error: messageOf(error), findings, sessionId: evidence.sessionId };
  if (isCancelled(error)) return { exitCode: EXIT.cancelled, result, complaint: result.error };
  const unexpected = `failed unexpectedly: ${error instanceof Error ? error.stack : result.error}`;
  const exitCode = findings.some(({ verdict }) => verdict === "confirmed") ? EXIT.bug : EXIT.error;
  return { exitCode, result, complaint: isUserError(error) ? result.error : unexpected };
}

/** The first signal stops the work and waits for its processes. A second does not wait. */
export function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () =>
      controller.signal.aborted ? process.exit(EXIT.cancelled) : controller.abort(new CancelledError()),
    );
  }
  // A reader that has had enough, such as `head`, closes the pipe.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", () => controller.abort(new CancelledError()));
  return controller.signal;
}

/** A report that cannot be written fails the command, though a confirmed bug still outranks that. */
function withReports(options: ReportOptions, conclusion: Conclusion, evidence: Evidence): Conclusion {
  const { exitCode, complaint, account = findingsAccount([...evidence.findings.values()]) } = conclusion;
  try {
    writeReports(options, { ...account, exitCode, complaint, seconds: process.uptime() });
    return conclusion;
  } catch (error) {
    return {
      ...conclusion,
      exitCode: exitCode === EXIT.clean || exitCode === EXIT.inconclusive ? EXIT.error : exitCode,
      complaint: [...new Set([complaint, messageOf(error)])].filter(Boolean).join("\n"),
    };
  }
}

/** Runs one command: progress on stderr, the result on stdout, and the exit code. */
export async function invoke(options: CommonOptions & ReportOptions, action: Action): Promise<void> {
  const signal = cancelOnSignals();
  const evidence = new Evidence();
  let app: App | undefined;
  let conclusion: Conclusion;
  try {
    writeUnfinished(options, "Faultline was killed before it finished, or is still running.");
    app = createApp(terminalHost(options));
    signal.addEventListener("abort", () => void app?.stop());
    evidence.watch(app);
    if (options.events) app.subscribe((event) => toStdout(`${JSON.stringify(event)}\n`));
    app.subscribe(progressPrinter(toStderr, options.yes));
    conclusion = await action(app, signal);
  } catch (error) {
    conclusion = failure(error, evidence);
  }
  await app?.dispose();
  conclusion = withReports(options, conclusion, evidence);

  const { result, complaint, text = evidence.describe() } = conclusion;
  if (options.json) toStdout(`${JSON.stringify(result, null, options.events ? undefined : 2)}\n`);
  else if (text) (options.events ? toStderr : toStdout)(`${printable(text)}\n`);
  if (complaint) toStderr(`faultline: ${printable(complaint)}\n`);
  process.exitCode = conclusion.exitCode;
}
