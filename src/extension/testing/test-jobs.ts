import type { App } from "../../app/api";
import type { TestJob, TestNode } from "./test-tree";

export interface JobEnd {
  /** The stored result that holds its coverage. */
  resultId?: string;
  /** Why a test may have no verdict. */
  errors?: string[];
  /** The sanitizer's report, or a test's log. */
  details?: string | undefined;
}

export function titleOf(batch: readonly TestNode[]): string {
  const [{ job, label }] = batch as [TestNode & { job: TestJob }];
  switch (job.kind) {
    case "replay":
      return `Replay the ${label}`;
    case "fuzz":
      return `Fuzz ${label}`;
    case "verify":
      return `Verify ${job.result.name}`;
    case "rtl":
      return `Run ${batch.length === 1 ? label : `${batch.length} tests`} in ${job.out}`;
  }
}

/** Does the work of one batch of tests. Their verdicts are then on disk. Only the short runs join `sessionId`. */
export async function runBatch(
  app: App,
  batch: readonly TestNode[],
  { signal, sessionId }: { signal: AbortSignal; sessionId: string | undefined },
): Promise<JobEnd> {
  const [{ job }] = batch as [TestNode & { job: TestJob }];
  switch (job.kind) {
    case "replay":
      return app.replay(job.finding.dir, { signal, sessionId, byRule: true });
    case "rtl": {
      const tests = batch.flatMap((node) => (node.job?.kind === "rtl" ? node.job.test : []));
      const { resultId, errors } = await app.runRtlTests({ out: job.out, tests }, { signal, sessionId });
      return { resultId, errors };
    }
    case "verify": {
      const { id, verify, place } = job.result;
      await app.verify(verify ?? { source: place.file }, { signal, byRule: true });
      return { resultId: id.replace(/^functional/, "structural") };
    }
    case "fuzz": {
      const { id, name, place, fuzz } = job.result;
      const isOverloaded = (await app.targets(place.file, "fuzz")).filter((each) => each.name === name).length > 1;
      await app.fuzz({ file: place.file, ...fuzz, function: isOverloaded ? `:${place.line}` : name }, { signal });
      return { resultId: id };
    }
  }
}
