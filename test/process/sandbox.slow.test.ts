import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runProcess } from "../../src/process/run";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

test.each([
  { sandbox: true, outside: [], network: "no network" },
  { sandbox: false, outside: ["made"], network: "reached" },
])("with sandbox $sandbox, a program writes $outside beyond what it declared, and has $network", async (row) => {
  const [declared, other] = [tempFolder(), tempFolder()];
  const server = await testModel([]);
  const script = `
    const [url, ...folders] = process.argv.slice(1);
    for (const folder of folders) try { require("node:fs").writeFileSync(folder + "/made", ""); } catch {}
    fetch(url).then(() => console.log("reached"), () => console.log("no network"));`;
  const { stdout } = await runProcess({
    command: process.execPath,
    args: ["-e", script, `${server.baseUrl}/models`, declared, other],
    cwd: declared,
    timeoutMs: 60_000,
    reads: [],
    writes: [declared],
    sandbox: row.sandbox,
  });
  expect([readdirSync(declared), readdirSync(other), stdout.trim()]).toEqual([["made"], row.outside, row.network]);
});
