/** Starts the driver, and has it read a file. Reading loads the file, so it too happens in the sandbox. */
import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { runProcess } from "../../../process/run";
import type { JavaScriptTools } from "../../../process/toolchain/javascript";
import { failureLine } from "../../../process/toolchain/probe";
import { UserError } from "../../../protocol/errors";
import type { RunContext } from "../../../run/context";
import { assetPath } from "../../../workspace/locations";
import { LOADING_MS } from "../interpreted/driver";
import type { Script } from "../interpreted/script";
import { type Facts, factsSchema, type ReadJob, type Settings } from "./facts";
import { TEMPLATES } from "./harness";

const MOST_EXAMPLES = 60;
const EXAMPLE =
  /(?:^|\/)(?:readme[^/]*\.(?:md|markdown)|(?:__)?(?:tests?|specs?|examples?|docs?)(?:__)?\/.*\.(?:md|[cm]?[jt]sx?)|(?:[^/]*[.-])?(?:test|spec)s?\.[cm]?[jt]sx?)$/i;
/** More than Node's own 984 kB, so that an overflow found with counters in the code happens without them too. */
const STACK_KB = 1400;

function nodeModulesAbove(folder: string): string[] {
  const parent = path.dirname(folder);
  return [
    path.join(folder, "node_modules"),
    path.join(folder, "package.json"),
    ...(parent === folder ? [] : nodeModulesAbove(parent)),
  ];
}

/** The folder of the user's code: the workspace, or the installed package that they have pointed into. */
function ownFolderOf({ workspace }: RunContext, file: string): string {
  const root = workspace.roots.find((each) => file.startsWith(`${each}/`));
  const installed = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0];
  return installed && installed.length > (root?.length ?? 0) ? installed : (root ?? path.dirname(file));
}

export function settingsFor(run: RunContext, tools: JavaScriptTools, file: string, home: string | undefined): Settings {
  const { root } = run.workspace;
  return {
    ...{ root, file, start: -1, compilerOptions: {} },
    ownFolder: ownFolderOf(run, file),
    home: home ?? root,
    packages: tools.packages,
    addon: tools.addon,
    node: tools.node.path,
    templates: TEMPLATES,
    cache: run.workspace.statePath("build", "javascript"),
  };
}

export async function driverFor(tools: JavaScriptTools, settings: Settings): ReturnType<Script["driver"]> {
  const [command = tools.node.path, ...start] = tools.fuzzingNode;
  const driver = assetPath("dist/javascript-driver.js");
  await mkdir(settings.cache, { recursive: true });
  return {
    command,
    args: [
      ...start,
      `--stack-size=${STACK_KB}`,
      "--max-old-space-size=4096",
      "--no-warnings",
      driver,
      JSON.stringify(settings),
    ],
    // An editor's debugger, or a loader of the user's, would come in through these.
    env: { NODE_OPTIONS: undefined, NODE_V8_COVERAGE: undefined, ELECTRON_RUN_AS_NODE: undefined },
    reads: [
      ...tools.folders,
      path.dirname(path.dirname(tools.node.path)),
      path.dirname(driver),
      settings.ownFolder,
      ...nodeModulesAbove(settings.ownFolder),
    ],
    writes: [settings.cache],
  };
}

/** The tests and documents nearest to a file. */
async function examplesNear({ workspace }: RunContext, file: string): Promise<string[]> {
  const { name } = path.parse(file);
  const distance = (other: string) =>
    path.basename(other).startsWith(name) ? 0 : path.relative(path.dirname(file), other).split(path.sep).length;
  return (await workspace.listFiles())
    .filter((other) => EXAMPLE.test(other))
    .map((other) => workspace.absolute(other))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_EXAMPLES);
}

/** Throws a UserError if the file has no such function. */
export async function readFunction(
  run: RunContext,
  tools: JavaScriptTools,
  settings: Settings,
  wanted: string | undefined,
): Promise<Facts> {
  const scratch = path.join(run.dir, `reading-${randomUUID()}`);
  const [jobFile, answer] = [path.join(scratch, "job.json"), path.join(scratch, "answer.json")];
  try {
    await mkdir(scratch, { recursive: true });
    const job: ReadJob = { mode: "read", wanted, examples: await examplesNear(run, settings.file), answer };
    await writeFile(jobFile, JSON.stringify(job));
    const driver = await driverFor(tools, settings);
    const result = await runProcess({
      ...driver,
      args: [...driver.args, jobFile],
      cwd: scratch,
      timeoutMs: LOADING_MS,
      signal: run.signal,
      reads: [...run.workspace.roots, ...driver.reads],
      writes: [scratch, settings.cache],
      sandbox: run.sandbox,
    });
    const reading = await readFile(answer, "utf8").then(
      (text) => factsSchema.parse(JSON.parse(text)),
      () => undefined,
    );
    if (!reading) {
      const cause = result.timedOut ? "it was still running after two minutes" : failureLine(result.stderr);
      const file = run.workspace.relative(settings.file);
      throw new UserError(
        `${file} could not be loaded: ${cause}. Move the function to a module that only defines things.`,
      );
    }
    if ("refusal" in reading) throw new UserError(reading.refusal);
    return reading;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
