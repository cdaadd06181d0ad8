import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { Settings } from "../../protocol/settings";
import { writeAtomic } from "../../workspace/stored-files";
import {
  DEFAULT_MODEL,
  defaultModelFolder,
  downloadDefaultModel,
  downloadQuestion,
  missingFiles,
} from "./default-model";
import type { Embedder, EmbeddingHost } from "./embedder";
import { localEmbedder } from "./local-embedder";
import { providerEmbedder } from "./provider-embedder";

const DECLINED = "You declined this download, so a search does not offer it again. `faultline index` still does.\n";

export interface EmbedderChoice {
  host: EmbeddingHost;
  settings: Settings;
  home: string;
  /** Ask even if the user has declined before. */
  askAgain: boolean;
  lifetime: AbortSignal;
}

/** Nobody was there to agree to the download, or they closed the question. */
export class NoConsent extends UserError {
  constructor() {
    super("To rank by meaning too, the user can run `faultline index` or set faultline.search.embeddings to local.");
  }
}

/** The embedder that the settings name, downloaded if the user agrees. Undefined where they want none. */
export async function chooseEmbedder(choice: EmbedderChoice): Promise<Embedder | undefined> {
  const { host, settings, home, askAgain, lifetime } = choice;
  const { embeddings, modelFolder } = settings.search;
  if (embeddings === "off") return undefined;
  if (embeddings === "provider") return providerEmbedder(host, settings, lifetime);
  if (modelFolder) return localEmbedder(path.resolve(modelFolder.replace(/^~(?=\/)/, homedir)), lifetime);

  const folder = defaultModelFolder(home);
  if (embeddings === "ask" && missingFiles(folder).length > 0) {
    const declined = `${folder}.declined`;
    if (existsSync(declined) && !askAgain) return undefined;
    const { answer } = await host.approve(downloadQuestion(), lifetime);
    if (answer === "unanswered") throw new NoConsent();
    if (answer === "rejected") return writeAtomic(declined, DECLINED).then(() => undefined);
  }
  await downloadDefaultModel(folder, lifetime);
  return localEmbedder(folder, lifetime, DEFAULT_MODEL);
}
