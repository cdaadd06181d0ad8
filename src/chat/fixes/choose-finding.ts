import { UserError } from "../../protocol/errors";
import { fixCommand } from "../../protocol/slash-commands";
import type { RunContext } from "../../run/context";
import { findingFolders } from "../../run/findings";
import { openFindings } from "./saved-findings";

/** What `/fix` means: the finding that its first word names, or else the only likely one. The rest is the user's wish. */
export async function chooseFinding(
  { workspace, stream }: RunContext,
  args: string,
): Promise<{ dir: string; wish: string }> {
  const [first = ""] = args.split(/\s/, 1);
  const folders = await findingFolders(workspace);
  // A finding that is named and gone is an error, not a wish about another one.
  if (/\/findings\/|-[\da-f]{8}$/.test(first) || folders.some((dir) => dir.endsWith(`/${first}`))) {
    return { dir: first, wish: args.slice(first.length).trim() };
  }
  const dir = openFindings(stream.session).at(-1)?.dir ?? (folders.length === 1 ? folders[0] : undefined);
  if (dir) return { dir, wish: args };
  if (folders.length === 0) throw new UserError("There is no finding to fix. Find one first, with /fuzz or /verify.");
  throw new UserError(`Say which finding to fix:\n${folders.map(fixCommand).join("\n")}`);
}
