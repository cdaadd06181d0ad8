import { readdirSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CancelledError } from "../../src/protocol/errors";
import { Claims } from "../../src/run/claims";
import { tempFolder } from "../support/temp-workspace";

test("a name has one holder at a time, and other names are free", async () => {
  const claims = new Claims(tempFolder());
  const release = await claims.take("a");
  expect(await claims.take("a")).toBeUndefined();
  (await claims.take("b"))?.();
  const next = await claims.waitFor("a", new AbortController().signal, () => release?.());
  expect(claims.anyHeld()).toBe(true);
  next();
  expect(claims.anyHeld()).toBe(false);
});

test("the claim of a process that died holds nothing, and is removed", async () => {
  const folder = tempFolder();
  const claims = new Claims(folder);
  await claims.take("a");
  const [name = ""] = readdirSync(folder);
  renameSync(path.join(folder, name), path.join(folder, name.replace(`.${process.pid}.`, `.${2 ** 30}.`)));
  expect(await claims.take("a")).toBeDefined();
  expect(readdirSync(folder)).toHaveLength(1);
});

test("waiting can be cancelled", async () => {
  const claims = new Claims(tempFolder());
  await claims.take("a");
  const controller = new AbortController();
  const waiting = claims.waitFor("a", controller.signal, () => controller.abort(new CancelledError()));
  await expect(waiting).rejects.toThrow(CancelledError);
});
