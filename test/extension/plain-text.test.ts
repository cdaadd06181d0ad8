import { expect, it } from "vitest";
import { plainLabel, plainMessage } from "../../src/extension/plain-text";

it("keeps a server's message from becoming a command link in a notification", () => {
  expect(plainMessage("[Fix it](command:workbench.action.quit)")).toBe("[Fix it] (command:workbench.action.quit)");
});

it("keeps a title on one line and free of icons", () => {
  expect(plainLabel("Why is\n$(CC) unset?")).toBe("Why is \\$(CC) unset?");
});
