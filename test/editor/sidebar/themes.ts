import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { assetPath } from "../../../src/workspace/locations";

/** VS Code's four default themes, by the class that it gives a page's body. */
export const THEMES = {
  "vscode-light": "Default Light Modern",
  "vscode-dark": "Default Dark Modern",
  "vscode-high-contrast": "Default High Contrast",
  "vscode-high-contrast-light": "Default High Contrast Light",
} as const;
export type Theme = keyof typeof THEMES;

/** What real VS Code sets each variable to, as `npm run screenshots` recorded it. Empty where a theme has no value. */
export type ThemeValues = Record<Theme, Record<string, string>>;
export const THEME_FILE = assetPath("test/editor/sidebar/themes.json");

/** Those that the styles which VS Code itself gives a page depend on. */
const OF_DEFAULT_STYLES = [
  "--vscode-font-family",
  "--vscode-font-size",
  "--vscode-font-weight",
  "--vscode-scrollbarSlider-background",
  "--vscode-textPreformat-background",
  "--vscode-textPreformat-foreground",
];

/** The theme variables that the page's looks depend on. */
export function themeVariables(): string[] {
  const folder = assetPath("media");
  const styles = readdirSync(folder).filter((name) => name.endsWith(".css"));
  const text = styles.map((name) => readFileSync(path.join(folder, name), "utf8")).join("\n");
  return [...new Set([...OF_DEFAULT_STYLES, ...(text.match(/--(?:vscode|text-link)-[\w-]+/g) ?? [])])].sort();
}
