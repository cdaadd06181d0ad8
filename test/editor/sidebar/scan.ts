/// <reference lib="dom" />
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type axe from "axe-core";
import type { Frame } from "playwright-core";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** All that a change of theme can break. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** What axe finds serious or critical in the sidebar, and whatever sticks out of it sideways. */
export async function faultsIn(frame: Frame, rules: "all" | "colours" = "all"): Promise<string[]> {
  if (!(await frame.evaluate(() => "axe" in window))) await frame.evaluate(AXE);
  return frame.evaluate(
    async (only) => {
      // The page is transparent, and axe cannot see the sidebar behind it.
      document.documentElement.style.background = "var(--vscode-sideBar-background)";
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        resultTypes: ["violations"],
        ...(only && { runOnly: only }),
      });
      const scrollers = [...document.querySelectorAll("main, footer, .card, .exhibit, .tile, .graph li .brief")];
      return [
        ...violations
          .filter(({ impact }) => impact === "serious" || impact === "critical")
          .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`)),
        ...scrollers
          .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth + 1)
          .map(({ outerHTML }) => `too wide: ${outerHTML.slice(0, 200)}`),
      ];
    },
    rules === "colours" ? COLOUR_RULES : undefined,
  );
}
