import type { LikelyTarget } from "../../app/likely-targets";
import type { OverviewReader } from "../../app/overview-reader";
import type { LastResult } from "../../protocol/overview";
import { when } from "../chat/pick-session";
import { modeOf, SOURCE_KINDS, type TargetMode } from "../source-kinds";
import * as vscode from "../vscode";
import { describeFinding, describeLines, describeOpen, findingsOf, type Standing, standingOf } from "./result-wording";
import type { SavedResults } from "./saved-results";

const SETTING = "faultline.codeLens";
const MOST_CHARACTERS = 2_000_000;
const NOT_THE_USERS = /(^|\/)(\.faultline|node_modules|site-packages)\//;
const STARTS = {
  fuzz: { title: "Fuzz", command: "faultline.fuzzFunction" },
  verify: { title: "Verify", command: "faultline.verifyModule" },
};

/** With a space that does not break, since a CodeLens drops an ordinary one after an icon. */
function titleOf({ icon, text }: Standing): string {
  return `$(${icon})\u00a0${text}`;
}

/** The target that a result is about. Of overloads, and after a change of name, the line decides. */
function targetOf(result: LastResult, targets: readonly LikelyTarget[]): LikelyTarget | undefined {
  const simple = (name: string) => name.split(/::|\./).at(-1);
  const named = targets.filter(({ name }) => simple(name) === simple(result.name));
  const { line } = result.place;
  return named.length === 1 ? named[0] : named.find((target) => target.line <= line && line <= target.endLine);
}

function commandsFor(
  results: SavedResults,
  { uri, mode }: { uri: vscode.Uri; mode: TargetMode },
  target: LikelyTarget,
  result: LastResult | undefined,
): vscode.Command[] {
  const { findings } = results.overview;
  const own = findingsOf(result, findings);
  const open = findings.filter((finding) => {
    const { file, line } = finding.place;
    const isInside = target.line <= line && line <= target.endLine && results.isFile(file, uri);
    return finding.state === "open" && (isInside || own.includes(finding));
  });
  const [first] = open;
  if (!target.isLikely && !result && !first) return [];

  const { title, command } = STARTS[mode];
  const commands: vscode.Command[] = [
    { title, command, tooltip: `${title} ${target.name} with Faultline`, arguments: [uri, { line: target.nameLine }] },
  ];
  if (first) {
    const { uri: file, range } = results.locationOf(first.place);
    const tooltip = open.map(describeFinding).join("\n");
    const selection = new vscode.Range(range.start, range.start);
    commands.push({
      title: titleOf(describeOpen(open)),
      tooltip,
      command: "vscode.open",
      arguments: [file, { selection }],
    });
  } else if (result) {
    const tooltip = [`Last run: ${when(result.at)}`, result.explanation].filter(Boolean).join("\n");
    commands.push({
      title: titleOf(standingOf(result, findings)),
      tooltip,
      command: "faultline.showResult",
      arguments: [result.id],
    });
  }
  if (result?.lines?.total && result.hasLines) {
    const tooltip = "Show the last run's coverage in the gutter";
    commands.push({
      title: describeLines(result.lines),
      tooltip,
      command: "faultline.showCoverage",
      arguments: [result.id],
    });
  }
  return commands;
}

/** Fuzz or Verify above each function or module, with how its last run ended. */
export function registerCodeLens(reader: OverviewReader, results: SavedResults): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const parsed = new WeakMap<vscode.TextDocument, { version: number; targets: Promise<LikelyTarget[]> }>();

  function targetsIn(document: vscode.TextDocument, file: string): Promise<LikelyTarget[]> {
    const known = parsed.get(document);
    if (known?.version === document.version) return known.targets;
    const isHuge = document.offsetAt(new vscode.Position(document.lineCount, 0)) > MOST_CHARACTERS;
    const targets = isHuge ? Promise.resolve([]) : reader.targets(file, document.getText().replaceAll("\r\n", "\n"));
    parsed.set(document, { version: document.version, targets });
    return targets;
  }

  const provider: vscode.CodeLensProvider = {
    onDidChangeCodeLenses: changed.event,
    async provideCodeLenses(document) {
      const { uri } = document;
      const file = vscode.workspace.asRelativePath(uri, false);
      const mode = modeOf(file);
      const isOn = vscode.workspace.getConfiguration().get(SETTING);
      if (!mode || !isOn || !vscode.workspace.getWorkspaceFolder(uri) || NOT_THE_USERS.test(file)) return [];
      const targets = await targetsIn(document, file);
      const latest = new Map(
        results.overview.results
          .filter(({ place }) => results.isFile(place.file, uri))
          .reverse()
          .map((result) => [targetOf(result, targets), result]),
      );
      return targets.flatMap((target) => {
        const range = new vscode.Range(target.line - 1, 0, target.line - 1, 0);
        const commands = commandsFor(results, { uri, mode }, target, latest.get(target));
        return commands.map((command) => new vscode.CodeLens(range, command));
      });
    },
  };

  const extensions = Object.values(SOURCE_KINDS).flatMap((kind) => kind.extensions);
  const pattern = `**/*.{${extensions.flatMap((extension) => [extension, extension.toUpperCase()]).join(",")}}`;
  return vscode.Disposable.from(
    changed,
    results.changed.listen(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && changed.fire()),
    vscode.languages.registerCodeLensProvider({ scheme: "file", pattern }, provider),
  );
}
