import { existsSync } from "node:fs";
import type { AskRequest } from "../../protocol/ask";
import { UserError } from "../../protocol/errors";
import { splitPlace } from "../../protocol/mentions";
import { SLASH_COMMANDS } from "../../protocol/slash-commands";
import type { Job } from "../../run/saved-runs";
import type { ReadingContext } from "../tools/reading-tools";

const KINDS = { fuzz: ["function", "method"], verify: ["module"] };
const CANDIDATES = 200;

async function fileDefining({ code }: ReadingContext, mode: Job["mode"], name: string): Promise<string> {
  const symbols = await code.findSymbols(name, CANDIDATES);
  const named = symbols.filter(
    (each) => [each.name, each.qualifiedName].includes(name) && KINDS[mode].includes(each.kind),
  );
  const [file, ...others] = new Set(named.map(({ path }) => path));
  if (!file)
    throw new UserError(`${name} is neither a file nor a ${KINDS[mode][0]} of this workspace. Check the name.`);
  if (others.length > 0)
    throw new UserError(`${name} is defined in ${[file, ...others].join(", ")}. Name the file too.`);
  return file;
}

/** What `/fuzz` or `/verify` asks for. It takes a file, a name, both, a mention or the selection. */
export async function parseJob(
  context: ReadingContext,
  mode: Job["mode"],
  args: string,
  selection: AskRequest["selection"],
): Promise<Job> {
  const words = [...args.matchAll(/@?"([^"]*)"|@?(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  const flag = mode === "fuzz" ? words.indexOf("--time") : -1;
  const time = flag < 0 ? undefined : Number(words.splice(flag, 2)[1]);
  const [first, second] = words;
  let place = first === undefined ? selection : splitPlace(first);
  if (!place || words.length > 2 || second?.startsWith("-") || (time !== undefined && !(time > 0 && time < Infinity))) {
    throw new UserError(`Say what to ${mode}: /${mode} ${SLASH_COMMANDS[mode].usage}`);
  }
  let name = second ?? (first && splitPlace(first).symbol);
  if (!name && /^[\w:$]+$/.test(place.file) && !existsSync(context.workspace.absolute(place.file))) {
    name = place.file;
    place = { file: await fileDefining(context, mode, name) };
  }
  if (mode === "verify") return { mode, request: { source: place.file, top: name } };
  return {
    mode,
    request: { file: place.file, function: name ?? (place.startLine ? `:${place.startLine}` : undefined), time },
  };
}
