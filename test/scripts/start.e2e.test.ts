import path from "node:path";
import { execa } from "execa";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { ensureBrowser } from "../../scripts/editor-tools.mjs";
import { tempFolder } from "../support/temp-workspace";

/** Keeps the script from opening the developer's own browser. */
const NO_DESKTOP = { DISPLAY: "", WAYLAND_DISPLAY: "", WSL_DISTRO_NAME: "", SSH_CONNECTION: "set" };

test("npm start serves the examples with Faultline behind a password, even with no clang", async () => {
  const start = execa(process.execPath, ["scripts/start.mjs", "--browser"], {
    cwd: path.resolve(import.meta.dirname, "../.."),
    env: {
      ...NO_DESKTOP,
      PORT: "",
      FAULTLINE_CLANG: "/no/such/clang",
      FAULTLINE_HOME: tempFolder(),
      FAULTLINE_MODEL: "none",
    },
    all: true,
    reject: false,
  });
  onTestFinished(() => void start.kill());

  let output = "";
  const ready = new Promise<void>((resolve) => {
    start.all.on("data", (chunk) => {
      output += chunk;
      if (output.includes("Ctrl-C")) resolve();
    });
  });
  await Promise.race([ready, start]);
  expect(output).toMatch(/MISSING Fuzzing[\s\S]*Open http:\/\/127\.0\.0\.1:\d+/);
  const [, url = "", password = ""] = /Open (\S+)\nPassword: (\S+)/.exec(output) ?? [];

  const browser = await chromium.launch({ executablePath: await ensureBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  expect(page.url()).toBe(`${url}login`);
  await page.locator("input[type=password]").fill(password);
  await page.keyboard.press("Enter");

  await page.getByRole("treeitem", { name: "sensor-log" }).waitFor();
  await page.locator('.activitybar a[aria-label^="Faultline"]').click();
  const sidebar = page.frameLocator('iframe.webview[src*="extensionId=faultline"]').frameLocator("#active-frame");
  await sidebar.getByRole("button", { name: /Fuzz/ }).first().waitFor();

  start.kill("SIGINT");
  expect((await start).exitCode).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
}, 900_000);
