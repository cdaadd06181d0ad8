import type { ReplayReport } from "../protocol/findings";
import type { FuzzReport, FuzzRequest } from "../protocol/fuzz";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";

/** Fuzz and Verify, as the app hands them to the chat. Each works inside `run`, with its stream and its model. */
export interface Modes {
  fuzz(run: RunContext, request: FuzzRequest): Promise<FuzzReport>;
  verify(run: RunContext, request: VerifyRequest): Promise<VerifyReport>;
  /** Throws a `UserError` when it cannot tell, as when the code does not build. */
  replay(run: RunContext, dir: string): Promise<ReplayReport>;
}
