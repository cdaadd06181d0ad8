import { UserError } from "../protocol/errors";
import type { GradeReport, GradeRequest } from "../protocol/grade";
import type { RunFacts } from "../protocol/results";
import { parseSettings } from "../protocol/settings";
import { NO_MODEL } from "./model-choice";
import { type RunOptions, type Services, startRun } from "./runner";

export interface GradeApi {
  /** Measures existing cocotb tests by the mutants that they kill. It calls no model. */
  grade(request: GradeRequest, options?: RunOptions): Promise<GradeReport & RunFacts>;
}

export function gradeApi(services: Services): GradeApi {
  const { host, workspace } = services;
  // A model that is set up wrongly must not stop a run that needs none.
  const settings = () => ({ ...parseSettings(host.settings()), model: NO_MODEL });
  const withoutModel = { ...services, host: { ...host, settings } };
  return {
    grade(request, { sessionId } = {}) {
      const title = `Grade ${workspace.relative(workspace.absolute(request.tests?.[0] ?? request.source ?? "Makefile"))}`;
      return startRun(withoutModel, {
        mode: "verify",
        title,
        userText: title,
        sessionId,
        async prepare() {
          if (!host.trusted()) throw new UserError("This runs the workspace's tests. Trust the workspace first.");
          if (process.platform === "win32")
            throw new UserError("On Windows, grading needs WSL. Open the folder there.");
          return undefined;
        },
        work: async (run) => (await import("../verify/grade/run")).runGrade(run, request),
      });
    },
  };
}
