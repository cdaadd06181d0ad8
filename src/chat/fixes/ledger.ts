import { statSync } from "node:fs";
import { isUserError } from "../../protocol/errors";
import type { Finding, Outcome, ReplayReport } from "../../protocol/findings";
import type { FuzzReport } from "../../protocol/fuzz";
import { codeBlock, escapeMarkdown } from "../../protocol/markdown";
import { FIX_TITLES } from "../../protocol/presentation";
import type { ChatReport, FixVerdict } from "../../protocol/results";
import type { VerifyReport } from "../../protocol/verify";
import type { RunContext } from "../../run/context";
import { findingFolders } from "../../run/findings";
import { newId } from "../../session/session";
import { cutText, type Stream } from "../../session/stream";
import { isEditPart } from "../edits/versions";
import type { Modes } from "../modes";
import { howEditsHide } from "./hiding";
import { jobThatFound } from "./rerun";
import { editsSince, fingerprints, openFindings, verdictsShown } from "./saved-findings";
import { judgeRerun } from "./verdict";

const ERROR_LENGTH = 2000;

type Report = FuzzReport | VerifyReport;

/** What has been seen of one finding. A revision counts the turn's edits and commands. */
interface Entry {
  finding: Finding;
  /** The revision at which it last failed. */
  failedAt?: number | undefined;
  judged?: { revision: number; verdict: FixVerdict };
}

/** Follows the findings and the changes of one turn, and says of each finding whether it is fixed. It asks no model. */
export class FixLedger {
  private readonly entries = new Map<string, Entry>();
  /** By folder, where this turn knows better than the last verdict. */
  private readonly tampered = new Map<string, boolean>();
  private readonly startedAt = Date.now();
  private revision = 0;
  /** Fresh runs of the code at this revision, which findings of one target share. */
  private reruns = new Map<string, Report>();
  private lastOutcome: Outcome | undefined;

  private constructor(
    private readonly run: RunContext,
    private readonly modes: Modes,
    /** The folders of the findings from before the turn's first edit. */
    private readonly known: Set<string>,
  ) {}

  static async open(run: RunContext, modes: Modes): Promise<FixLedger> {
    return new FixLedger(run, modes, new Set(await findingFolders(run.workspace)));
  }

  ran({ findings, outcome }: Report): void {
    this.lastOutcome = outcome;
    for (const finding of findings) {
      if (this.editsMade() === 0) this.known.add(finding.dir);
      if (finding.verdict === "confirmed") this.failed(finding);
    }
  }

  replayed({ finding, status }: ReplayReport): void {
    // A pass does not outweigh a failure of the same code: some bugs show only now and then.
    if (status === "present") this.failed(finding);
    else this.follow(finding);
  }

  codeChanged(): void {
    this.revision += 1;
    this.reruns = new Map();
  }

  /** Does something that may change any file, the findings' own included. */
  async watching<T>(work: () => Promise<T>): Promise<T> {
    const before = await fingerprints(this.run.workspace);
    try {
      return await work();
    } finally {
      this.codeChanged();
      const after = await fingerprints(this.run.workspace);
      for (const [dir, print] of before) if (after.get(dir) !== print) this.tampered.set(dir, true);
    }
  }

  editsMade(): number {
    return this.edits().filter(({ runId, view }) => runId === this.run.id && view.decision === "approved").length;
  }

  /** Shows a verdict on each finding that has none for the code as it is now, and returns those verdicts. */
  async judge(): Promise<FixVerdict[]> {
    for (const finding of this.earlierFindings()) this.follow(finding);
    const due = [...this.entries.values()].filter(({ judged }) => judged?.revision !== this.revision);
    for (const entry of due) entry.judged = { revision: this.revision, verdict: await this.verdictOn(entry) };
    const verdicts = due.flatMap(({ judged }) => judged?.verdict ?? []);
    for (const { status, finding, reason, fresh } of verdicts) {
      const remembered = { fresh: fresh?.map(({ dir }) => dir), tampered: this.isTampered(finding) };
      this.run.stream.say(`**${FIX_TITLES[status]}:** ${reason}`, { kind: "fix", status, finding, ...remembered });
    }
    return verdicts;
  }

  /** How the code stands by the latest evidence. */
  report(): Pick<ChatReport, "outcome" | "fixes"> {
    const fixes = [...this.entries.values()].flatMap(({ judged }) => judged?.verdict ?? []);
    if (fixes.length === 0) return this.lastOutcome ? { outcome: this.lastOutcome } : {};
    const has = (wanted: FixVerdict["status"]) => fixes.some(({ status }) => status === wanted);
    if (has("not_fixed") || [...this.reruns.values()].some(({ outcome }) => outcome === "bug")) {
      return { outcome: "bug", fixes };
    }
    return { outcome: has("unproven") ? "inconclusive" : "clean", fixes };
  }

  private follow(finding: Finding): void {
    if (!this.entries.has(finding.dir)) this.entries.set(finding.dir, { finding });
  }

  /** Evidence that still fails is sound, whatever was done to it. */
  private failed(finding: Finding): void {
    this.entries.set(finding.dir, { finding, failedAt: this.revision });
    this.tampered.set(finding.dir, false);
  }

  private isTampered({ dir }: Finding): boolean {
    return this.tampered.get(dir) ?? verdictsShown(this.run.stream.session, dir).at(-1)?.tampered ?? false;
  }

  private edits() {
    return [...this.run.stream.session.state.parts.values()].filter(isEditPart);
  }

  /** Findings from earlier in the session, which an edit or a command of this turn may have been meant to fix. */
  private earlierFindings(): Finding[] {
    const { workspace, stream, id } = this.run;
    const proposedEdit = this.edits().some(({ runId }) => runId === id);
    const wasWritten = (file: string) =>
      (statSync(workspace.absolute(file), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= this.startedAt;
    return openFindings(stream.session).filter(({ file }) => proposedEdit || (this.revision > 0 && wasWritten(file)));
  }

  private async verdictOn({ finding, failedAt }: Entry): Promise<FixVerdict> {
    if (failedAt === this.revision) {
      const reason = this.editsMade() === 0 ? "No file was edited in this turn." : "It failed after the last edit.";
      return { status: "not_fixed", finding, reason };
    }
    const unproven = (reason: string): FixVerdict => ({ status: "unproven", finding, reason });
    if (this.isTampered(finding)) {
      return unproven("A command changed the finding's own files, or hid its code from the checks.");
    }
    const key = `check.${newId()}`;
    const { stream } = this.run;
    try {
      return await stream.step(
        key,
        "check_fix",
        { finding: finding.dir },
        () => this.check(finding, stream.under(key)),
        ({ status }) => ({ success: status === "fixed", summary: FIX_TITLES[status] }),
      );
    } catch (error) {
      if (!isUserError(error)) throw error;
      return unproven(`It could not be checked.\n\n${codeBlock(cutText(error.message, ERROR_LENGTH))}`);
    }
  }

  private async check(finding: Finding, stream: Stream): Promise<FixVerdict> {
    const byRule = { ...this.run, stream, model: undefined };
    const replay = await this.modes.replay(byRule, finding.dir);
    if (replay.status === "present") return { status: "not_fixed", finding, reason: escapeMarkdown(replay.message) };
    const hidden = howEditsHide(editsSince(stream.session, finding.dir));
    if (hidden) return { status: "unproven", finding, reason: hidden };

    const { mode, request } = await jobThatFound(byRule.workspace, finding);
    // Another known crash would otherwise end the run before it had looked for this one.
    const keepGoing = [...this.known].some((dir) => dir !== finding.dir);
    const key = JSON.stringify([request, keepGoing]);
    const rerun =
      this.reruns.get(key) ??
      (await (mode === "fuzz"
        ? this.modes.fuzz(byRule, { ...request, keepGoing })
        : this.modes.verify(byRule, request)));
    this.reruns.set(key, rerun);
    // What an earlier attempt at this fix brought in does not become old by lasting into another turn.
    const brought = verdictsShown(stream.session, finding.dir).flatMap(({ fresh = [] }) => fresh);
    return judgeRerun(finding, rerun, new Set([...this.known].filter((dir) => !brought.includes(dir))));
  }
}
