// `npm start` sets the machine up, builds Faultline and opens the examples with it loaded.
import path from "node:path";
import { openInBrowserEditor } from "./browser-editor.mjs";
import { heading, printError, ROOT, run } from "./commands.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { openInDesktopEditor } from "./desktop-editor.mjs";
import { ensureToolchain } from "./toolchain.mjs";

const options = process.argv.slice(2);
if (options.some((option) => option !== "--browser")) {
  console.error("The only option is --browser, which opens code-server even if VS Code is installed.");
  process.exit(2);
}

try {
  await ensureDependencies();

  heading("Building");
  if (!(await run(process.execPath, ["esbuild.mjs"]))) throw new Error("The build failed.");

  heading("Checking the toolchains");
  if (!(await ensureToolchain())) {
    console.log("Opening the editor all the same. Check Toolchain there shows these again.");
  }

  const examples = path.join(ROOT, "examples");
  const opened = options.length === 0 && (await openInDesktopEditor(examples));
  if (!opened) await openInBrowserEditor(examples);
} catch (error) {
  printError(error);
  process.exitCode = 1;
}
