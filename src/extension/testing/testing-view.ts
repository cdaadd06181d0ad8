import { UserError } from "../../protocol/errors";
import { plainLabel } from "../plain-text";
import { reportError } from "../report-error";
import { canDebug } from "../results/finding-files";
import * as vscode from "../vscode";
import { prepareToRun } from "../workspace-guards";
import { addCoverage, loadDetailedCoverage } from "./test-coverage";
import { print, reportVerdict } from "./test-report";
import { runTests, type TestReporter, type TestServices } from "./test-runner";
import { chosenLeaves, leavesOf, type TestNode, testTree } from "./test-tree";

const COVERS = new vscode.TestTag("coverage");
const DEBUGS = new vscode.TestTag("debug");

const hasCoverage = ({ job }: TestNode) => job?.kind !== "replay";
const isDebuggable = ({ job }: TestNode) => job?.kind === "replay" && canDebug(job.finding);
const stampOf = ({ verdict }: TestNode) => verdict && `${verdict.state} ${verdict.at}`;

/** Findings, RTL tests and fuzz targets as tests. What ran elsewhere, or before a reload, shows as it ended. */
export class TestingView implements vscode.Disposable {
  private made: { controller: vscode.TestController; coverage: vscode.TestRunProfile } | undefined;
  private tree: TestNode[] = [];
  private items = new Map<string, vscode.TestItem>();
  /** The verdict that VS Code was last told of, for each test. */
  private readonly told = new Map<string, string | undefined>();
  private activeRuns = 0;
  private readonly subscription: vscode.Disposable;

  constructor(private readonly services: TestServices) {
    this.subscription = services.results.changed.listen(() => this.update());
  }

  /** Opens stored coverage in the gutter and the Test Coverage view. Resolves to the files that it covers. */
  async showCoverage(resultIds: string[]): Promise<string[]> {
    const { controller, coverage } = this.controls();
    const run = controller.createTestRun(new vscode.TestRunRequest([], [], coverage), "Last coverage", false);
    if (this.activeRuns === 0) this.tellAll(run);
    const { shown, stale } = await addCoverage(run, this.services.results, resultIds).finally(() => run.end());
    if (shown.length > 0) return shown;
    const why = stale.length > 0 ? `${stale.join(", ")} changed since the last run` : "No run has measured coverage";
    throw new UserError(`${why}. Fuzz a function or verify a module, and then show its coverage.`);
  }

  dispose(): void {
    this.subscription.dispose();
    this.made?.controller.dispose();
  }

  /** Made when there is something to list, since a controller puts the Testing view in every window. */
  private controls() {
    if (this.made) return this.made;
    const controller = vscode.tests.createTestController("faultline", "Faultline");
    controller.refreshHandler = () => this.services.results.refresh();
    const { Run, Coverage, Debug } = vscode.TestRunProfileKind;
    const run = (request: vscode.TestRunRequest) => this.run(request).catch(reportError);
    controller.createRunProfile("Run", Run, run, true);
    controller.createRunProfile("Debug", Debug, (request) => this.debug(request), true, DEBUGS);
    const coverage = controller.createRunProfile("Coverage", Coverage, run, true, COVERS);
    coverage.loadDetailedCoverage = loadDetailedCoverage;
    this.made = { controller, coverage };
    return this.made;
  }

  private update(): void {
    this.tree = testTree(this.services.results.overview);
    if (this.tree.length === 0 && !this.made) return;
    const { controller } = this.controls();
    const before = this.items;
    this.items = new Map();
    controller.items.replace(this.tree.map((node, index) => this.itemFor(node, index, before)));
    for (const id of this.told.keys()) if (!this.items.has(id)) this.told.delete(id);
    // A run that is going tells of these when it ends. One after it would close its coverage.
    if (this.activeRuns > 0 || this.untold().length === 0) return;
    const run = controller.createTestRun(new vscode.TestRunRequest([]), "Saved results", false);
    this.tellAll(run);
    run.end();
  }

  private itemFor(node: TestNode, index: number, before: Map<string, vscode.TestItem>): vscode.TestItem {
    const { id, label, place, children } = node;
    const location = place && this.services.results.locationOf(place);
    const known = before.get(id);
    const isSame = known && known.uri?.fsPath === location?.uri.fsPath;
    const item = isSame ? known : this.controls().controller.createTestItem(id, label, location?.uri);
    const leaves = leavesOf([node]);
    Object.assign(item, {
      label: plainLabel(label),
      sortText: String(index).padStart(6, "0"),
      range: place?.line ? location?.range : undefined,
      tags: [...(leaves.some(hasCoverage) ? [COVERS] : []), ...(isDebuggable(node) ? [DEBUGS] : [])],
    });
    item.children.replace(children.map((child, at) => this.itemFor(child, at, before)));
    this.items.set(id, item);
    return item;
  }

  private untold(): TestNode[] {
    return leavesOf(this.tree).filter((node) => node.verdict && this.told.get(node.id) !== stampOf(node));
  }

  /** For a run that runs nothing, since the count at the top of the view is that of the latest run. */
  private tellAll(run: vscode.TestRun): void {
    this.told.clear();
    this.tellRest(run);
  }

  private tellRest(run: vscode.TestRun): void {
    for (const node of this.untold()) {
      const item = this.items.get(node.id);
      const quiet = node.job?.kind !== "rtl";
      if (item && node.verdict) reportVerdict({ run, ...this.services }, item, node.verdict, { quiet });
      this.told.set(node.id, stampOf(node));
    }
  }

  private chosen({ include, exclude = [] }: vscode.TestRunRequest): TestNode[] {
    const ids = (items: readonly vscode.TestItem[]) => items.map(({ id }) => id);
    return chosenLeaves(this.tree, include && ids(include), ids(exclude));
  }

  private async debug(request: vscode.TestRunRequest): Promise<void> {
    const [only, another] = this.chosen(request).filter(isDebuggable);
    const dir = !another && only?.job?.kind === "replay" ? only.job.finding.dir : undefined;
    await vscode.commands.executeCommand("faultline.debugFinding", dir);
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    await prepareToRun();
    const { results } = this.services;
    await results.refresh();
    const measures = request.profile?.kind === vscode.TestRunProfileKind.Coverage;
    const leaves = this.chosen(request).filter((node) => !measures || hasCoverage(node));
    const run = this.controls().controller.createTestRun(request);
    const withItem = ({ id }: TestNode, act: (item: vscode.TestItem) => void) => {
      const item = this.items.get(id);
      if (item) act(item);
    };
    const reporter: TestReporter = {
      run,
      started: (node) => withItem(node, (item) => run.started(item)),
      ended: (node, verdict, duration) => {
        withItem(node, (item) => reportVerdict({ run, results }, item, verdict, { duration }));
        this.told.set(node.id, stampOf(leavesOf(this.tree).find(({ id }) => id === node.id) ?? node));
      },
    };
    this.activeRuns++;
    try {
      for (const node of leaves) withItem(node, (item) => run.enqueued(item));
      const resultIds = await runTests(this.services, reporter, leaves);
      if (measures && (await addCoverage(run, results, resultIds)).shown.length === 0) {
        print(run, "No coverage was measured. Icarus measures none, and nor does a run that could not start.");
      }
    } finally {
      if (--this.activeRuns === 0) this.tellRest(run);
      run.end();
    }
  }
}
