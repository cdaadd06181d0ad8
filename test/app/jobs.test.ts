import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { tempFolder } from "../support/temp-workspace";
import { testApp } from "./test-app";

test("in a workspace that is not trusted, Fuzz and Verify refuse before they write anything", async () => {
  const root = tempFolder({ "a.c": "void f(const char *text) {}\n", "a.v": "module a; endmodule\n" });
  const { app } = testApp(root, { host: { trusted: () => false } });
  await expect(app.fuzz({ file: "a.c" })).rejects.toThrow(/Trust the workspace/);
  await expect(app.verify({ source: "a.v" })).rejects.toThrow(/Trust the workspace/);
  expect(readdirSync(root).sort()).toEqual(["a.c", "a.v"]);
});
