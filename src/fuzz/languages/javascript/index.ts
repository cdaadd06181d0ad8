import { readFileSync } from "node:fs";
import path from "node:path";
import { loadPrompt } from "../../../agent/prompts";
import { type JavaScriptTools, searchJavaScript } from "../../../process/toolchain/javascript";
import { thisMachine } from "../../../process/toolchain/machine";
import { ensureInstalled } from "../../../process/toolchain/on-demand";
import { UserError } from "../../../protocol/errors";
import { codeBlock } from "../../../protocol/markdown";
import type { RunContext } from "../../../run/context";
import { realPath } from "../../../workspace/workspace";
import { describeSamples } from "../common/samples";
import { findSamples } from "../interpreted/fuzzer";
import type { Thrown } from "../interpreted/protocol";
import type { Script } from "../interpreted/script";
import { subjectOf } from "../interpreted/subject";
import type { FunctionAnalysis, Language } from "../language";
import { doubtOf } from "./doubt";
import { exceptionRules } from "./exceptions";
import type { Definition, Facts, Settings } from "./facts";
import { dataParameter, OTHER_GUESSES, TEMPLATES, tailOf, writeHarness } from "./harness";
import { driverFor, readFunction, settingsFor } from "./reading";
import { reproducerOf } from "./reproducer";
import { isOwnFile } from "./units";

const JSON_SAMPLE = Buffer.from('{"a":[1,"b",null],"c":{"d":true}}');

/** One file, read for one of its functions. */
interface Opened {
  run: RunContext;
  tools: JavaScriptTools;
  settings: Settings;
  facts: Facts;
}

function loadFailure({ kind, message, facts, stack }: Thrown): string {
  const [cause = kind] = message.split("\n");
  if (/MODULE_NOT_FOUND/.test(String(facts?.code)) || /^Cannot find (?:module|package)/.test(cause)) {
    return `${cause.replace(/ imported from .*__faultline_harness__.*/, "")}. Install the project's packages (npm install) or build it, and try again.`;
  }
  const place = stack[0] ? ` at ${path.basename(stack[0].file)}:${stack[0].line}` : "";
  return `The code does not load in Node${place}: ${kind}: ${cause}. Mend that, or set up what it needs at the top of the harness.`;
}

function analysisOf(definition: Definition, file: string, documented: readonly string[]): FunctionAnalysis {
  const { signature, source, isPublic, access, parameters, callers } = definition;
  const kinds = parameters.map(
    ({ name, shape, isOptional, evidence }) =>
      `${name} is ${isOptional ? "an optional " : ""}${shape.is} (${evidence}).`,
  );
  return {
    ...{ signature, source },
    visibility: isPublic ? "public" : "internal",
    preconditions: [...kinds, ...documented.map((name) => `It documents that it throws ${name}.`)],
    ownership: [],
    setup: access.method ? ["It is a method, so each input needs a new instance."] : [],
    callers: callers.map((caller) => ({ ...caller, file })),
  };
}

function scriptOf(opened: Opened, definition: Definition): Script {
  const { run, tools, facts } = opened;
  const settings = { ...opened.settings, start: definition.start, compilerOptions: facts.compilerOptions };
  const file = run.workspace.relative(settings.file);
  const documented = facts.documented.find((each) => each.function === definition.function)?.classes ?? [];
  const isUserCode = (each: string) => isOwnFile(settings.ownFolder, each);
  const byRule = (repairs: readonly string[]) =>
    writeHarness(definition, file, repairs, (each) => run.workspace.relative(each));
  const data = dataParameter(definition);
  const decoded = (texts: readonly string[]) => texts.map((text) => Buffer.from(text, "base64"));

  const script: Script = {
    ...{ run, isUserCode, loadFailure },
    target: { file, line: definition.line, function: definition.function },
    slug: definition.function.replace(/[^\w.$]/g, (character) => `%${character.charCodeAt(0).toString(16)}`),
    extension: ".mjs",
    guide: loadPrompt("fuzz/javascript-guide"),
    supportFiles: { "faultline.cjs": readFileSync(path.join(TEMPLATES, "faultline.cjs"), "utf8") },
    overflowDepth: 30_000,
    exceptions: exceptionRules(facts.documented, isUserCode),
    driver: () => driverFor(tools, settings),
    analyze: async () => analysisOf(definition, file, documented),
    async reference() {
      const types = facts.types.length > 0 ? codeBlock(facts.types.join("\n\n")) : "None.";
      return `## Types\n\n${types}\n\n## Sample inputs\n\n${describeSamples(await findSamples(script))}`;
    },
    prototype: async () => byRule([]),

    async repair(harness, problem) {
      if (harness.obstacle || harness.origin === "user") return undefined;
      // Where a model's harness is broken, the one by rule is the way back.
      if (harness.origin === "model")
        return problem === "coverage" ? undefined : [byRule([])].find(({ obstacle }) => !obstacle);
      const mayBeOther = data?.evidence === "guessed" || (data?.evidence === "shown" && problem !== "coverage");
      const tried = [[], ...harness.repairs.map((repair) => [repair])].map((repairs) => byRule(repairs).source);
      const others = mayBeOther && problem !== "build" ? Object.keys(OTHER_GUESSES) : [];
      return others.map((repair) => byRule([...harness.repairs, repair])).find(({ source }) => !tried.includes(source));
    },

    samples: async () => [...decoded(facts.samples), JSON_SAMPLE],
    words: async () => decoded(facts.words),
    tail: tailOf,
    doubt(found, thrown) {
      const guessed = found.harness.repairs.length > 0 && data ? { ...data, evidence: "guessed" as const } : data;
      const replaced = (list: Definition["parameters"]) => list.map((each) => (each === data && guessed) || each);
      const called = {
        ...definition,
        parameters: replaced(definition.parameters),
        constructorParameters: replaced(definition.constructorParameters),
      };
      return doubtOf(script, called, found, thrown);
    },

    async publicCallers(through) {
      const named: Script[] = [];
      for (const caller of through) {
        const other = await openScript(run, run.workspace.confine(caller.file), caller.function).catch((error) => {
          if (!(error instanceof UserError)) throw error;
        });
        if (other && (await other.analyze()).visibility === "public") named.push(other);
      }
      return [
        ...named,
        ...facts.entries.filter((entry) => entry !== definition).map((entry) => scriptOf(opened, entry)),
      ];
    },
    reproducer: async (found) => reproducerOf(settings, found, documented),
  };
  return script;
}

/** `named` is absolute. Throws a UserError if the file has no such function. */
export async function openScript(
  run: RunContext,
  named: string,
  wanted: string | undefined,
  harnessFolder?: string,
): Promise<Script> {
  const file = realPath(named);
  if (/\.d\.[cm]?ts$/.test(file)) {
    throw new UserError(`${run.workspace.relative(file)} only declares types. Name the file that holds the code.`);
  }
  const onInstall = (text: string) =>
    run.stream.put("install", { type: "text", text: `${text}.`, view: { kind: "notice" } });
  const tools = await ensureInstalled(() => searchJavaScript(thisMachine(), path.dirname(file)), { ...run, onInstall });
  const settings = settingsFor(run, tools, file, harnessFolder);
  const facts = await readFunction(run, tools, settings, wanted);
  return scriptOf({ run, tools, settings, facts }, facts.target);
}

/** JavaScript and TypeScript, under Node and Jazzer.js. */
export const javascript: Language = {
  name: "JavaScript and TypeScript",
  extensions: [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"],
  open: async (...request) => subjectOf(await openScript(...request)),
};
