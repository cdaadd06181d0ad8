// npm runs this before it packs Faultline, which includes installing it from a git URL.
import { run } from "./commands.mjs";
import { ensureDependencies } from "./dependencies.mjs";

await ensureDependencies();
process.exitCode = (await run(process.execPath, ["esbuild.mjs"])) ? 0 : 1;
