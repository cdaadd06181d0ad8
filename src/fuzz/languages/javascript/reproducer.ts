import { readFileSync } from "node:fs";
import path from "node:path";
import { shellWords } from "../../../process/toolchain/shell-words";
import { fillTemplate } from "../common/template";
import type { Script } from "../interpreted/script";
import type { Reproduction } from "../language";
import type { Settings } from "./facts";
import { TEMPLATES } from "./harness";

const RUNNER = ["reproduce.cjs", "loader.cjs", "import-hooks.mjs", "resolve.cjs", "compile.cjs", "exceptions.cjs"];

/** Node alone runs it. TypeScript is needed only for its own files, and to get at a function that is not exported. */
export function reproducerOf(
  settings: Settings,
  { harness, crash }: Reproduction,
  documented: string[],
): Awaited<ReturnType<Script["reproducer"]>> {
  const relative = (file: unknown) =>
    typeof file === "string" ? path.relative(settings.root, file) || "." : undefined;
  const { compilerOptions } = settings;
  const saved = {
    kind: crash.kind,
    documented,
    harness: "harness.mjs",
    home: relative(settings.home),
    ownFolder: relative(settings.ownFolder),
    exposed: /\bload\(\s*(["'`]).*?\1\s*,/.test(harness.source) ? relative(settings.file) : undefined,
    packages: settings.packages,
    compilerOptions: {
      ...compilerOptions,
      baseUrl: relative(compilerOptions.baseUrl),
      pathsBasePath: relative(compilerOptions.pathsBasePath),
    },
  };
  const runner = RUNNER.map((name) => [`runner/${name}`, readFileSync(path.join(TEMPLATES, name), "utf8")]);
  return {
    files: { ...Object.fromEntries(runner), "runner/settings.json": `${JSON.stringify(saved, null, 2)}\n` },
    command: fillTemplate(path.join(TEMPLATES, "reproduce.sh"), { node: shellWords([settings.node]) }),
  };
}
