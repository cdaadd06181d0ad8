// Runs the finding's input through its harness. Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
const { mkdtempSync, readFileSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { Worker } = require("node:worker_threads");
const { kindOf, watchErrors, watchStacks } = require("./exceptions.cjs");
const { createLoader } = require("./loader.cjs");

const PATIENCE_MS = 10_000;
const HANG = `setTimeout(() => {
  require("node:fs").writeSync(2, "The call did not return.\\n");
  process.kill(process.pid, "SIGKILL");
}, ${PATIENCE_MS})`;

const root = process.cwd();
const finding = path.dirname(__dirname);
const saved = JSON.parse(readFileSync(path.join(__dirname, "settings.json"), "utf8"));
const inRoot = (file) => file && path.resolve(root, file);
const { baseUrl, pathsBasePath } = saved.compilerOptions;
const harness = path.join(finding, saved.harness);
const loader = createLoader({
  root,
  harness,
  home: inRoot(saved.home),
  ownFolder: inRoot(saved.ownFolder),
  exposed: inRoot(saved.exposed),
  packages: saved.packages,
  compilerOptions: { ...saved.compilerOptions, baseUrl: inRoot(baseUrl), pathsBasePath: inRoot(pathsBasePath) },
});
const isDeliberate = watchErrors();
const sitesOf = watchStacks(loader.placeOf);
const exit = process.exit.bind(process);

function conclude(error) {
  const [top] = sitesOf(error);
  console.error(error?.stack ?? error);
  const isHarnessCheck = top && loader.placeOf(top).file === harness;
  const isSame = kindOf(error) === saved.kind;
  const isSlip = !isDeliberate(error) && (isSame || (!error.code && !saved.documented.includes(error.name)));
  exit(isSlip || (isHarnessCheck && isSame) ? 1 : 0);
}

async function main() {
  const scratch = mkdtempSync(path.join(tmpdir(), "finding-"));
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  process.chdir(scratch);
  const fuzz = await loader.loadHarness().catch((error) => {
    console.error(error);
    if (/'typescript'/.test(error?.message)) console.error("Install the compiler: npm install --no-save typescript@6");
    exit(2);
  });
  process.exit = () => exit(0);
  process.on("uncaughtException", conclude);
  await new Promise((resolve) => new Worker(HANG, { eval: true }).on("online", resolve));
  await fuzz(readFileSync(path.join(finding, "input")));
  setTimeout(exit, 50, 0);
}

main().catch(conclude);
