import { expect, test } from "vitest";
import { testApp } from "../app/test-app";
import { OVERFLOW } from "../safety/projects";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

test("a fuzz run whose budget is spent inside its first question goes on by rule", async () => {
  const { baseUrl, requests } = await testModel([{ calls: [{ name: "read_file", args: { path: "name.c" } }] }]);
  const settings = () => ({ model: "openai/scripted", baseUrl, budget: { requests: 1 } });
  const { app } = testApp(tempFolder(OVERFLOW), { host: { settings } });
  const { findings } = await app.fuzz({ file: "name.c", function: "name_length", seed: 1 });
  expect([findings, requests.length]).toMatchObject([[{ verdict: "confirmed", line: 7 }], 1]);
});
