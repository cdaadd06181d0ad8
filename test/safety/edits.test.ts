import { expect, test } from "vitest";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";
import { filesIn } from "./projects";

test("an edit made from text in which a key was struck out does not write the mark, and is told why", async () => {
  const before = `init("sk-ant-${"a".repeat(30)}");\nrun();\n`;
  const root = tempFolder({ "a.c": before });
  const { app } = testApp(root, { host: { approve: async () => ({ answer: "approved" }) } });
  const edit = (oldText: string, newText: string) =>
    app.tool("edit_file", JSON.stringify({ path: "a.c", edits: [{ oldText, newText }] }));
  const refused = { success: false, summary: expect.stringContaining("stands for a secret") };

  expect((await app.tool("read_file", '{"path": "a.c"}')).summary).toContain('init("[redacted]")');
  expect(await edit('init("[redacted]");', "")).toMatchObject(refused);
  expect(await edit("run();", 'run("[redacted]");')).toMatchObject(refused);
  expect((await edit("run();", "run(1);")).success).toBe(true);
  expect(filesIn(root)["a.c"]).toBe(before.replace("run()", "run(1)"));
});
