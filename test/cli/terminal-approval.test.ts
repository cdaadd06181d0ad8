import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseReply } from "../../src/cli/terminal-approval";
import { edit } from "../chat/acting";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";

test.each([
  [" Yes ", true, { answer: "approved" }],
  ["always", true, { answer: "approved", remember: true }],
  ["never", true, { answer: "rejected", remember: true }],
  ["always", false, { answer: "rejected", comment: "always" }],
  ["yes, but smaller", false, { answer: "rejected", comment: "yes, but smaller" }],
  ["n: use tabs", false, { answer: "rejected", comment: "use tabs" }],
  ["no tabs, please", false, { answer: "rejected", comment: "no tabs, please" }],
  ["No", false, { answer: "rejected", comment: "" }],
  ["", true, { answer: "unanswered" }],
])("the reply %j, where it can be remembered: %s", (typed, canRemember, approval) => {
  expect(parseReply(typed, canRemember)).toEqual(approval);
});

test("with no terminal an edit is refused, and --yes makes and shows it", async () => {
  const root = tempFolder({ "a.c": "old\n" });
  const args = ["tool", "edit_file", JSON.stringify(edit("a.c", "old", "new").args)];
  const read = () => readFileSync(path.join(root, "a.c"), "utf8");
  expect(await faultline(root, args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("pass --yes") });
  expect(read()).toBe("old\n");
  expect(await faultline(root, [...args, "--yes"])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("-old\n+new"),
  });
  expect(read()).toBe("new\n");
});
