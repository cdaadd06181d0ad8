import { expect, test } from "vitest";
import { editorModel } from "../../src/model/editor";
import { ask } from "./wire";

test("a cancel ends a request to an editor's model that takes no notice of it", async () => {
  const controller = new AbortController();
  const deaf = {
    contextTokens: 8000,
    async *send() {
      yield { text: "Half" };
      controller.abort(new Error("Enough"));
      await new Promise(() => {});
    },
  };
  await expect(ask(editorModel("vscode/a/b", deaf, 8000), {}, controller.signal)).rejects.toThrow("Enough");
});
