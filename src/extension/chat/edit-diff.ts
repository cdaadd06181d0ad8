import path from "node:path";
import type { App } from "../../app/api";
import type { Engine } from "../engine";
import * as vscode from "../vscode";

const SCHEME = "faultline-edit";

/** Serves the two sides of an edit from its session, so that a diff opens again after a reload. */
export function registerEditDiffs(engine: Engine): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const query = new URLSearchParams(uri.query);
      const texts = await (await engine.app()).editTexts(query.get("session") ?? "", query.get("part") ?? "");
      return query.get("side") === "before" ? texts.before : texts.after;
    },
  });
}

/** Opens an edit in the diff editor. */
export async function openEditDiff(app: App, session: string, part: string): Promise<void> {
  const { file } = await app.editTexts(session, part);
  const [before, after] = ["before", "after"].map((side) =>
    vscode.Uri.from({ scheme: SCHEME, path: `/${file}`, query: String(new URLSearchParams({ session, part, side })) }),
  );
  await vscode.commands.executeCommand("vscode.diff", before, after, `${path.posix.basename(file)} (Faultline's edit)`);
}
