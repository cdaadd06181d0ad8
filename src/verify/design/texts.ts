import type { RunContext } from "../../run/context";
import { readText } from "../../workspace/text";
import type { Design } from "./design";

/** The text of each file that is compiled, by its path in the workspace. */
export type Texts = ReadonlyMap<string, string>;

export async function readTexts({ workspace }: RunContext, design: Design): Promise<Texts> {
  const read = async (file: string) => [file, await readText(workspace.absolute(file), file)] as const;
  return new Map(await Promise.all([...design.files, ...design.includes].map(read)));
}
