import { loadPrompt } from "../../../agent/prompts";
import { codeBlock } from "../../../protocol/markdown";
import { cutText } from "../../../session/stream";
import { readText } from "../../../workspace/text";
import type { Workspace } from "../../../workspace/workspace";
import { describeSamples } from "../common/samples";
import { findSamples } from "../interpreted/fuzzer";
import type { Script } from "../interpreted/script";
import type { FunctionAnalysis } from "../language";
import type { Facts } from "./reading";

const SECTION_LIMIT = 6000;
const MOST_USES = 3;
const LINES_AROUND_USE = 8;

async function linesOf(workspace: Workspace, file: string, first: number, last: number): Promise<string> {
  if (workspace.isWithheld(file)) return "It is withheld.";
  return (await readText(file))
    .split("\n")
    .slice(Math.max(0, first - 1), last)
    .join("\n");
}

export async function describeFunction(workspace: Workspace, facts: Facts): Promise<FunctionAnalysis> {
  const expected = facts.promises.filter(({ within }) => !within);
  return {
    signature: facts.signature,
    source: await linesOf(workspace, facts.file, facts.firstLine, facts.lastLine),
    visibility: facts.isPublic ? "public" : "internal",
    preconditions: [
      ...facts.demands,
      ...expected.map(({ classes, reason }) => `It may raise ${classes.join(", ")}: ${reason}`),
    ],
    ownership: [],
    setup: facts.unprepared.map((field) => `Only other methods fill self.${field}.`),
    callers: facts.uses.map((use) => ({ ...use, file: workspace.relative(use.file) })),
  };
}

/** What a model needs beside the function's own source to write a harness: signatures, calls and inputs. */
export async function describeReference(script: Script, facts: Facts): Promise<string> {
  const { workspace } = script.run;
  const shown = facts.uses.filter(({ file }, index, all) => all.findIndex((use) => use.file === file) === index);
  const uses = shown.slice(0, MOST_USES).map(async ({ file, line, function: name }) => {
    const excerpt = await linesOf(workspace, file, line - LINES_AROUND_USE, line + LINES_AROUND_USE);
    return `In ${name} (${workspace.relative(file)}:${line}):\n\n${codeBlock(cutText(excerpt, SECTION_LIMIT / MOST_USES))}`;
  });
  // The samples include literals from all the code that the function reaches.
  const isWithheld = [facts.file, ...Object.keys(facts.reachable)].some((file) => workspace.isWithheld(file));
  const signatures = isWithheld ? facts.signature : cutText(facts.neighbours.join("\n"), SECTION_LIMIT);
  return loadPrompt("fuzz/reference", {
    interface: `From the module ${facts.module}:\n\n${codeBlock(signatures)}`,
    uses: (await Promise.all(uses)).join("\n\n") || "Nothing in the workspace calls it.",
    samples: isWithheld ? "They are withheld." : describeSamples(await findSamples(script)),
  });
}
