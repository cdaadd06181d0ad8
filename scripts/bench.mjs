// `npm run bench -- [SUITE [PART]...]` sets the machine up, builds Faultline and runs benchmarks.
import path from "node:path";
import { ROOT, run } from "./commands.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { ensureToolchain } from "./toolchain.mjs";

await ensureDependencies();
const succeeded =
  (await ensureToolchain()) &&
  (await run(process.execPath, ["esbuild.mjs"])) &&
  (await run(path.join(ROOT, "node_modules/.bin/jiti"), ["bench/run.ts", ...process.argv.slice(2)]));
process.exitCode = succeeded ? 0 : 1;
