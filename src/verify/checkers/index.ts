import { pythonClassChecker } from "../ucagent/checker";
import { bashScriptChecker } from "./bash-script";
import { bugRecordChecker } from "./bug-record";
import type { Checker } from "./checker";
import { checkpointHitChecker } from "./checkpoint-hit";
import { checkpointListChecker } from "./checkpoint-list";
import { coverageModelChecker } from "./coverage-model";
import { documentChecker } from "./document";
import { humanChecker } from "./human";
import { lineCoverageChecker } from "./line-coverage";
import { mutationChecker } from "./mutation";
import { referenceModelChecker } from "./reference-model";
import { scriptChecker } from "./script";
import { testRulesChecker } from "./test-rules";
import { toffeeReportChecker } from "./toffee-report";
import { unityTestChecker } from "./unity-test";

/** Every checker that a stage file can name, by that name. */
export const CHECKERS: ReadonlyMap<string, Checker> = new Map(
  [
    unityTestChecker,
    bashScriptChecker,
    toffeeReportChecker,
    humanChecker,
    scriptChecker,
    pythonClassChecker,
    documentChecker,
    checkpointListChecker,
    referenceModelChecker,
    coverageModelChecker,
    testRulesChecker,
    checkpointHitChecker,
    lineCoverageChecker,
    mutationChecker,
    bugRecordChecker,
  ].map((checker) => [checker.name, checker]),
);
