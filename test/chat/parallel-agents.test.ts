import { expect, onTestFinished, test, vi } from "vitest";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

test("many agents at once make Node print no warning", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const calls = Array.from({ length: 8 }, (_, index) => ({ name: "task", args: { question: `Part ${index}?` } }));
  const model = await testModel((_request, index) => (index === 0 ? { calls } : { text: "Done." }));
  await testApp(tempFolder(), { model }).app.ask({ text: "Look." });
  expect([model.requests.length, warn.mock.calls]).toEqual([10, []]);
});
