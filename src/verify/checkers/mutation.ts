import { z } from "zod";
import { loadPrompt } from "../../agent/prompts";
import { reachesGate, type Survivor } from "../../protocol/grade";
import type { MutationScore } from "../../protocol/verify";
import { counted } from "../../protocol/wording";
import { describeScore, scoreMutation, shortfallOf, waitsForFix } from "../evidence/mutation";
import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import { describeSurvivor } from "../mutation/describe";
import { defineChecker, pass, refuse, type Verdict } from "./checker";
import { checkTestRules } from "./test-rules";
import { allTestFiles } from "./unity-test";

const MAX_SHOWN = 12;

/** The tests notice enough of the faults that are planted in the design. Only the user can excuse one that they miss. */
export const mutationChecker = defineChecker({
  name: "MutationChecker",
  args: z.strictObject({}),
  async check(_, { job, evidence }) {
    if (job.run.settings.verify.mutationGate === 0) return pass("The mutation gate is turned off.");
    if (job.design.simulator === "icarus") return pass("Mutants are not run on Icarus.");
    // A score means nothing from tests that may look at more than the ports.
    const rules = await checkTestRules(job);
    if (!rules.passed) return rules;
    const run = await evidence.tests(await allTestFiles(job));
    if (run.errors.length > 0) return refuse("The tests do not run:", run.errors);
    if (waitsForFix(job, (await evidence.bugs()).bugs)) {
      return pass("The mutation gate waits until the recorded bugs are fixed.");
    }

    const score = await scoreMutation(job, run);
    const shortfall = shortfallOf(score);
    if (!shortfall) return pass(`The tests kill ${describeScore(score)}.`);
    const reasons = await readClaims(job, score.survivors);
    const claimed = score.survivors.filter(({ id }) => reasons.has(id));
    const needed = Math.ceil((score.gate * score.total) / 100) - score.killed;
    if (score.killed > 0 && reachesGate({ ...score, total: score.total - claimed.length }, score.gate)) {
      return askToWaive(score, claimed, reasons);
    }

    const { workspace } = job.run;
    const open = score.survivors.filter(
      ({ id, file }) => !reasons.has(id) && !workspace.isWithheld(workspace.absolute(file)),
    );
    const shown = oneOfEachLineFirst(open).slice(0, MAX_SHOWN);
    const details = [
      loadPrompt("verify/survivors", { out: job.design.outDir }),
      ...shown.map(describeSurvivor),
      open.length > shown.length && `${open.length - shown.length} more survive. The next check shows them.`,
      ...score.notes.filter((note) => run.tests.some(({ id }) => note.startsWith(id))),
    ];
    return {
      ...refuse(
        `${shortfall} Add or strengthen tests to kill ${needed} more.`,
        [],
        shown.map(({ id }) => id),
      ),
      details: details.filter(Boolean).join("\n\n"),
    };
  },
});

/** Why the agent holds that no test can kill a survivor, by its id, from {OUT}/equivalent.md. It proves nothing. */
export async function readClaims({ run, design }: Job, survivors: Survivor[]): Promise<Map<string, string>> {
  const markdown = (await readIfPresent(run.workspace, `${design.outDir}/equivalent.md`)) ?? "";
  const entries = [...markdown.matchAll(/^[ \t]*[-*][ \t]+`?([^\s`:]+)`?:[ \t]+(\S.*)$/gm)];
  const known = entries.filter(([, id]) => survivors.some((survivor) => survivor.id === id));
  return new Map(known.map(([, id = "", reason = ""]) => [id, reason.trim()]));
}

function askToWaive(score: MutationScore, claimed: Survivor[], reasons: Map<string, string>): Verdict {
  const detail = claimed.map(({ id, file, line, diff, changedOutputs }) => {
    const warning = changedOutputs.length > 0 ? `\nIt does change ${changedOutputs.join(", ")} under the tests.` : "";
    return `${id} at ${file}:${line}\n${diff}\nThe model says: ${reasons.get(id)}${warning}`;
  });
  return {
    passed: true,
    message: `${shortfallOf(score)} Complete will ask the user to waive the survivors that you have explained.`,
    question: `Waive ${counted(claimed.length, "surviving mutant")} that the model says no test can kill?`,
    proposal: {
      detail: detail.join("\n\n"),
      waivers: claimed.map(({ id }) => ({
        kind: "survivor",
        target: id,
        reason: `Proposed by the model and approved by the user: ${reasons.get(id)}`,
      })),
    },
  };
}

/** One test often kills every mutant of a line, and those that already reach an output need only a check. */
function oneOfEachLineFirst(survivors: Survivor[]): Survivor[] {
  const sorted = survivors.toSorted((a, b) => Math.sign(b.changedOutputs.length) - Math.sign(a.changedOutputs.length));
  const firsts = sorted.filter(
    (each) => each === sorted.find(({ file, line }) => file === each.file && line === each.line),
  );
  return [...new Set([...firsts, ...sorted])];
}
