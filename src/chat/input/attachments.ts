import { loadPrompt } from "../../agent/prompts";
import { type AskRequest, selectionLabel } from "../../protocol/ask";
import { UserError } from "../../protocol/errors";
import { codeBlock } from "../../protocol/markdown";
import { MENTION, splitPlace } from "../../protocol/mentions";
import type { RunContext } from "../../run/context";
import { cutText } from "../../session/stream";
import { isRegularFile } from "../../workspace/file-kinds";
import { describeProblems } from "../tools/get-diagnostics";

type Selection = NonNullable<AskRequest["selection"]>;

/** Characters of one attachment. All of them together take at most a sixth of the window. */
const ATTACHMENT_LIMIT = 12_000;
const MOST_MENTIONS = 20;

/** The code that a mention names. Undefined for any other `@`, such as Verilog's or a decorator's. */
async function placeOf({ workspace, code }: RunContext, name: string): Promise<Selection | undefined> {
  const { file, symbol, ...lines } = splitPlace(name);
  if (!isRegularFile(workspace.absolute(file))) return undefined;
  if (!symbol) return { file, ...lines };
  const found = (await code.symbolsIn(workspace.confine(file))).find((each) =>
    [each.qualifiedName, each.name].includes(symbol),
  );
  if (!found) throw new UserError(`${file} does not define ${symbol}. Check the name, or mention the file alone.`);
  return { file, startLine: found.line, endLine: found.endLine };
}

async function numberedLines({ workspace }: RunContext, selection: Selection): Promise<string> {
  const { startLine = 1, endLine = selection.startLine } = selection;
  const lines = (await workspace.readText(workspace.confine(selection.file))).split("\n").slice(startLine - 1, endLine);
  return lines.map((line, index) => `${startLine + index}\t${line}`).join("\n");
}

/** The question as the model is sent it: with its selection, and with the code and problems that it mentions. */
export async function withAttachments(run: RunContext, { text, selection }: AskRequest): Promise<string> {
  const attached = new Map<string, string>();
  if (selection) attached.set(selectionLabel(selection), await numberedLines(run, selection));
  for (const [, quoted, bare = ""] of text.matchAll(MENTION)) {
    // Punctuation after a mention belongs to the sentence.
    const name = quoted ?? bare.replace(/[.,;:!?)]+$/, "");
    const place = name === "problems" ? undefined : await placeOf(run, name);
    if (place) attached.set(selectionLabel(place), await numberedLines(run, place));
    else if (name === "problems") attached.set("the editor's problems", await describeProblems(run));
    if (attached.size > MOST_MENTIONS) throw new UserError(`A message takes at most ${MOST_MENTIONS} mentions.`);
  }
  const window = run.model?.contextTokens ?? run.settings.contextTokens;
  const limit = Math.min(ATTACHMENT_LIMIT, Math.floor(window / 2 / attached.size));
  const blocks = [...attached].map(([location, whole]) => {
    const shown = cutText(whole, limit);
    const code = codeBlock(shown.length < whole.length ? `${shown}\n[Cut here. Your tools have the rest.]` : shown);
    return loadPrompt("chat/selection", { location, code });
  });
  return [text, ...blocks].join("\n\n");
}
