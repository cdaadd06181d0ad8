import { stat } from "node:fs/promises";
import path from "node:path";
import type { OverviewReader } from "../../app/overview-reader";
import { isCancelled } from "../../protocol/errors";
import type { Overview, Place, SourcePlace, StoredCoverage } from "../../protocol/overview";
import type { Engine } from "../engine";
import { Signal } from "../signal";
import * as vscode from "../vscode";

const SETTLE_MS = 250;
const NOTHING: Overview = { root: "", findings: [], results: [], survivors: [], suites: [], sources: [] };
/** A workspace with none of these has nothing to show, and no thread is started for it. */
const TRACES = [".faultline", "verification", "unity_test"];
const SHOWN_FILES = /^\.faultline($|\/(findings|results)($|\/))|^(verification|unity_test)($|\/[^/]+$|\/.*\.py$)/;

function roots(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** What runs have left on disk, in this window or elsewhere, kept up to date for the views that show it. */
export class SavedResults implements vscode.Disposable {
  readonly changed = new Signal();
  overview = NOTHING;

  private reading: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly reader: OverviewReader,
    engine: Pick<Engine, "events">,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher("**");
    const onFile = (uri: vscode.Uri) => this.concerns(uri) && this.refreshSoon();
    this.subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(onFile),
      watcher.onDidChange(onFile),
      watcher.onDidDelete(onFile),
      // A watcher misses what the user's settings exclude, and all that happens on some network drives.
      vscode.workspace.onDidSaveTextDocument(({ uri }) => onFile(uri)),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.refreshSoon()),
      engine.events.listen(({ type }) => (type === "complete" || type === "error") && this.refreshSoon()),
    );
    this.refreshSoon();
  }

  /** Resolves once the overview holds what is on disk now. */
  refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.reading = this.reading
      .then(() => this.read())
      .catch((error) => void (isCancelled(error) || console.error(error)));
    return this.reading;
  }

  coverage(resultIds: string[]): Promise<StoredCoverage> {
    return this.reader.coverage(roots(), resultIds);
  }

  /** Under the name by which the editor knows the folder, which may be a link to it. */
  uriOf(file: string): vscode.Uri {
    const root = file.startsWith("../") ? this.overview.root : (roots()[0] ?? "");
    return vscode.Uri.file(path.resolve(root, file));
  }

  locationOf(place: Place | SourcePlace): vscode.Location {
    const [start, end] = "columns" in place ? place.columns : [0, 0];
    const line = Math.max(0, place.line - 1);
    return new vscode.Location(this.uriOf(place.file), new vscode.Range(line, start, line, end));
  }

  /** Whether a path of the overview is this file. */
  isFile(file: string, uri: vscode.Uri): boolean {
    return this.uriOf(file).fsPath === uri.fsPath;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private concerns(uri: vscode.Uri): boolean {
    if (this.timer) return false;
    const file = path.relative(roots()[0] ?? "", uri.fsPath).replaceAll(path.sep, "/");
    const { sources, suites } = this.overview;
    const isOfSuite = /\.(py|yaml)$/.test(file) && suites.some(({ out }) => file.startsWith(`${out}/`));
    return SHOWN_FILES.test(file) || isOfSuite || sources.includes(file);
  }

  private refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh(), SETTLE_MS);
  }

  private async read(): Promise<void> {
    const [root] = roots();
    const traces = root === undefined ? [] : TRACES.map((name) => stat(path.join(root, name)).catch(() => undefined));
    const overview = (await Promise.all(traces)).some(Boolean) ? await this.reader.overview(roots()) : NOTHING;
    if (JSON.stringify(overview) === JSON.stringify(this.overview)) return;
    this.overview = overview;
    this.changed.fire();
  }
}
