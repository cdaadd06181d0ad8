import { z } from "zod";
import { defineTool, type Tool } from "../agent/tool";
import { UserError } from "../protocol/errors";
import type { VerifyResult } from "../protocol/results";
import type { VerifyRequest } from "../protocol/verify";
import type { OpenVerification } from "../verify/open";
import { STAGE_TOOLS } from "../verify/tools";
import { type JobOptions, resumeVerify, startVerify } from "./jobs";
import type { Services } from "./runner";

const startSchema = z.object({
  source: z.string().min(1).describe("A Verilog file, filelist or folder"),
  top: z.string().optional(),
  spec: z.string().optional().describe("The specification. By default, a README beside the module."),
  config: z.string().optional().describe("The user's own stage file"),
  params: z.record(z.string(), z.string()).optional(),
  resume: z.boolean().optional().describe("Carry on the last unfinished run on this design"),
});

function describeResult(result: VerifyResult): string {
  const { sessionId: _session, model: _model, usage: _usage, ...report } = result;
  return JSON.stringify(report);
}

/** The verification that an outside agent is working through, and the tools with which it does so. */
export class OutsideVerification {
  private current: { open: OpenVerification; ended: Promise<VerifyResult> } | undefined;
  private isBusy = false;

  constructor(private readonly services: Services) {}

  /** The stage tools are listed from the start, since many clients read the list only once. */
  tools(): Tool[] {
    const unopened = STAGE_TOOLS.map((tool) => ({ ...tool, run: async () => this.refuse() }));
    return [
      defineTool({
        name: "start_verification",
        description:
          "Verify a Verilog module against its specification, with you writing the tests. It returns the first stage. Work through the stages with CurrentTips, ReadTextFile, WriteTextFile, RunTestCases and Complete; checkers decide when each is done.",
        parameters: startSchema,
        run: (args, _context, { signal }) => this.start(args, signal),
      }),
      defineTool({
        name: "finish_verification",
        description: "Get the verification's result and report. One that is unfinished ends here, and can be resumed.",
        parameters: z.object({}),
        run: () => this.finish(),
      }),
      ...(this.current?.open.tools ?? unopened),
    ];
  }

  private refuse(): never {
    throw new UserError("No verification is open. Call start_verification first.");
  }

  private async start({ resume, ...given }: z.infer<typeof startSchema>, cancelled: AbortSignal) {
    if (this.isBusy) throw new UserError("A verification is open. Go on with it, or call finish_verification first.");
    const { services } = this;
    const inside = (file: string | undefined): string | undefined =>
      file ? services.workspace.confine(file) : undefined;
    const request: VerifyRequest = {
      ...given,
      source: services.workspace.confine(given.source),
      spec: inside(given.spec),
      config: inside(given.config),
    };

    // The run outlives this call, so a cancel of the call stops it only while it is starting.
    const starting = new AbortController();
    const stop = (): void => starting.abort(cancelled.reason);
    cancelled.addEventListener("abort", stop);
    this.isBusy = true;
    try {
      this.current = await new Promise((resolve, reject) => {
        const perform: JobOptions["perform"] = async (run, resolved) => {
          const open = await (await import("../verify/open")).openVerification(run, resolved);
          resolve({ open, ended });
          return open.result;
        };
        const options = { signal: starting.signal, outside: true, byRule: true, perform };
        const ended = (async () => (resume ? resumeVerify : startVerify)(services, request, options))();
        ended.catch(reject).finally(() => {
          this.isBusy = false;
        });
      });
    } finally {
      cancelled.removeEventListener("abort", stop);
    }
    const briefing = this.current?.open.briefing;
    return briefing ? { success: true, summary: briefing } : this.finish();
  }

  private async finish() {
    const { open, ended } = this.current ?? this.refuse();
    await open.finish();
    const result = await ended;
    return { success: true, summary: describeResult(result), data: result };
  }
}
