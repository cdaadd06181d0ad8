import { rmSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { changesSince } from "../../../src/run/campaign/changes";
import { Workspace } from "../../../src/workspace/workspace";
import { commit, git, tempRepository, writeFiles } from "../../support/git";
import { tempFolder } from "../../support/temp-workspace";

const TEXT = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const WHOLE = [{ first: 1, last: Number.MAX_SAFE_INTEGER }];
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

async function changes(root: string, ref: string) {
  const run = { workspace: new Workspace({ roots: [root] }), signal: new AbortController().signal };
  return Object.fromEntries(await changesSince(run, ref, ".", (file) => file.endsWith(".c")));
}

test("committed, staged, unstaged and untracked work all count, and what main has gained since does not", async () => {
  const names = ["committed.c", "staged.c", "é [a] b.c", "cut.c", "theirs.c", "gone.c", "crlf.c"];
  const root = tempRepository({
    ...Object.fromEntries(names.map((name) => [name, TEXT + name])),
    "moved.c": "a\nb\nc\nd\ne\nf\n",
    "renamed.c": "only its name changes\n",
    "wide.c": utf16(TEXT),
    ".gitignore": "ignored.c\n",
  });
  git(root, "branch", "work");
  commit(root, { "theirs.c": "0\n" });
  git(root, "switch", "work");
  git(root, "config", "diff.context", "9");
  git(root, "config", "diff.interHunkContext", "9");
  git(root, "config", "color.ui", "always");
  commit(root, { "committed.c": `${TEXT.replace("2", "two").replace("5\n", "five\nmore\n")}committed.c` });
  git(root, "mv", "moved.c", "there.c");
  git(root, "mv", "renamed.c", "named.c");
  writeFiles(root, { "staged.c": `${TEXT.replace("9", "@@ -1 +1 @@")}staged.c` });
  git(root, "add", "staged.c");
  rmSync(path.join(root, "gone.c"));
  writeFiles(root, {
    "é [a] b.c": `${TEXT.replace("1", "one")}é [a] b.c`,
    "cut.c": `${TEXT.replace("4\n", "")}cut.c`,
    "crlf.c": `${TEXT.replaceAll("\n", "\r\n")}crlf.c`,
    "there.c": "a\nb\nc\nd\ne\nF\n",
    "wide.c": utf16(`${TEXT}more`),
    "new/file.c": TEXT,
    "ignored.c": TEXT,
    "notes.txt": TEXT,
  });
  expect(await changes(root, "main")).toEqual({
    "committed.c": [
      { first: 2, last: 2 },
      { first: 5, last: 6 },
    ],
    "staged.c": [{ first: 9, last: 9 }],
    "é [a] b.c": [{ first: 1, last: 1 }],
    "cut.c": [{ first: 4, last: 3 }],
    "there.c": [{ first: 6, last: 6 }],
    "wide.c": WHOLE,
    "new/file.c": WHOLE,
  });
});

test("a workspace inside a repository sees only its own changes, by its own paths", async () => {
  const root = tempRepository({ "lib/a.c": TEXT, "app/b.c": TEXT });
  writeFiles(root, { "lib/a.c": `${TEXT}10\n`, "app/b.c": "", "lib/new.c": TEXT });
  expect(await changes(path.join(root, "lib"), "HEAD")).toEqual({ "a.c": [{ first: 10, last: 10 }], "new.c": WHOLE });
});

describe("what git cannot tell is an error that names the fix", () => {
  const refusal = (message: RegExp) => ({ name: "UserError", message: expect.stringMatching(message) });

  test.each(["nope", "", "--output=x", "main..HEAD", "HEAD:a.c", "HEAD~5", "^HEAD"])("the ref %j", async (ref) => {
    await expect(changes(tempRepository({ "a.c": TEXT }), ref)).rejects.toMatchObject(
      refusal(/knows no commit.*Name one/),
    );
  });

  test("no repository, no commit, and unrelated histories", async () => {
    const root = tempFolder({ "a.c": TEXT });
    await expect(changes(root, "HEAD")).rejects.toMatchObject(refusal(/not in a git repository/));
    git(root, "init", "--initial-branch=main");
    await expect(changes(root, "HEAD")).rejects.toMatchObject(refusal(/no commit to compare with/));
    commit(root, {});
    git(root, "switch", "--orphan", "other");
    commit(root, { "b.c": TEXT });
    await expect(changes(root, "main")).rejects.toMatchObject(refusal(/shares no history/));
  });

  test("a shallow clone, which still serves for what it holds", async () => {
    const origin = tempRepository({ "a.c": TEXT });
    git(origin, "switch", "--create", "work");
    commit(origin, { "b.c": TEXT });
    const clone = tempFolder();
    git(clone, "clone", "--depth=1", "--no-single-branch", pathToFileURL(origin).href, ".");
    await expect(changes(clone, "HEAD~1")).rejects.toMatchObject(refusal(/is shallow.*fetch-depth: 0/));
    await expect(changes(clone, "origin/main")).rejects.toMatchObject(refusal(/too shallow.*--unshallow/));
    expect(await changes(clone, "HEAD")).toEqual({});
  });
});
