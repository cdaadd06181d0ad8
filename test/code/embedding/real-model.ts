import { defaultModelFolder, downloadDefaultModel } from "../../../src/code/embedding/default-model";
import { assetPath } from "../../../src/workspace/locations";

/** The folder of the default embedding model, which is downloaded into `.cache/` on first use. */
export async function realModel(): Promise<string> {
  const folder = defaultModelFolder(assetPath(".cache/third-party"));
  await downloadDefaultModel(folder, new AbortController().signal);
  return folder;
}
