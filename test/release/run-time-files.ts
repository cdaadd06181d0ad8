import { existsSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { assetPath } from "../../src/workspace/locations";

/** All that is built, and all in the source that no bundle can hold: templates, Python, prompts, stages, styles. */
const NEEDED = ["LICENSE", "{dist,src,prompts,stages,media,syntaxes}/**", "examples/*/*.{c,h,sv}"];
const BUNDLED = ["src/**/*.{ts,tsx}", "src/**/compiler/*.cjs", "**/tsconfig.json", "**/__pycache__", "dist/*.js.*"];

/** The files that Faultline may read at run time, and that an installation lacks. */
export function missingFrom(installation: string): string[] {
  const needed = globSync(NEEDED, { cwd: assetPath(), ignore: BUNDLED });
  // vsce gives the licence an extension.
  return needed.filter((file) => ![file, `${file}.txt`].some((name) => existsSync(path.join(installation, name))));
}
