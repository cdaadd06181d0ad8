import { ParserThread } from "../code/parser-thread";
import { Thread } from "../code/thread";
import { CancelledError } from "../protocol/errors";
import type { Overview, StoredCoverage } from "../protocol/overview";
import { type LikelyTarget, likelyTargets } from "./likely-targets";
import type { OverviewMethods } from "./overview-worker";

/**
 * What an editor shows before anything runs. It needs no engine: the work is done on two small threads, which start
 * when asked and end when idle, so this file must stay cheap to import.
 */
export class OverviewReader {
  private readonly reader = new Thread<OverviewMethods>("overview-worker.js", undefined, { transient: true });
  private readonly parser = new ParserThread();

  overview(roots: string[]): Promise<Overview> {
    return this.reader.call("overview", roots);
  }

  /** What these results covered between them. */
  coverage(roots: string[], resultIds: string[]): Promise<StoredCoverage> {
    return this.reader.call("coverage", roots, resultIds);
  }

  /** The functions or modules of a text, which is to be in a language that Faultline parses. */
  async targets(file: string, text: string): Promise<LikelyTarget[]> {
    return likelyTargets(file, text, (await this.parser.outline(file, text))?.symbols ?? []);
  }

  async dispose(): Promise<void> {
    await Promise.all([this.reader.stop(new CancelledError()), this.parser.dispose()]);
  }
}
