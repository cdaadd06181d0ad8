import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { digestOf } from "../../../src/code/store/digest";
import { indexFolder } from "../../../src/code/store/index-folder";
import { RecordStore } from "../../../src/code/store/record-store";
import { tempFolder } from "../../support/temp-workspace";
import { namesIn, openIndex } from "../open-index";

const FILES = { "a.py": "def alpha(): pass", "b.py": "def beta(): pass" };

function shardsIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.startsWith("files-") ? path.join(folder, name) : []));
}

describe("the stored index", () => {
  it("is built by two at once, and spares a third all but the changed file", async () => {
    const [root, home] = [tempFolder(FILES), tempFolder()];
    await Promise.all([openIndex(root, home).build(), openIndex(root, home).build()]);
    writeFileSync(path.join(root, "b.py"), "def gamma(): pass");
    const third = openIndex(root, home);
    expect(await third.build()).toMatchObject({ files: 2, parsed: 1 });
    expect(await namesIn(third)).toEqual(["alpha", "gamma"]);
  });

  it("forgets a file that becomes withheld, on disk too, and survives its folder's removal", async () => {
    const [root, home] = [tempFolder(FILES), tempFolder()];
    const folder = indexFolder(home, [root]);
    const stored = () => Buffer.concat(shardsIn(folder).map((file) => readFileSync(file)));
    const code = openIndex(root, home);
    await code.build();
    expect(stored().includes("b.py")).toBe(true);

    writeFileSync(path.join(root, ".faultlineignore"), "b.py");
    expect((await code.search("alpha beta", 5)).hits).toMatchObject([{ name: "alpha" }]);
    await code.build();
    expect(stored().includes("b.py")).toBe(false);
    rmSync(folder, { recursive: true });
    expect((await code.build()).files).toBe(1);
  });

  it("is not needed for an answer, though building it says why it cannot be written", async () => {
    const code = openIndex(tempFolder(FILES), path.join(tempFolder({ file: "" }), "file"));
    expect(await namesIn(code)).toEqual(["alpha", "beta"]);
    await expect(code.build()).rejects.toThrow("cannot be written");
  });
});

describe("RecordStore", () => {
  const record = { path: "a.md", hash: "h", unsaved: false, digest: digestOf("a.md", "# Some words", undefined) };

  async function saved(): Promise<string> {
    const folder = tempFolder();
    const store = new RecordStore(folder, "1");
    store.set(record);
    store.set({ ...record, path: "typed.md", unsaved: true });
    await store.save();
    return folder;
  }

  async function loaded(folder: string, version = "1"): Promise<RecordStore> {
    const store = new RecordStore(folder, version);
    await store.load();
    return store;
  }

  it("keeps what was read from disk and not what was only typed, for its own version alone", async () => {
    const folder = await saved();
    const store = await loaded(folder);
    expect([...store.paths()]).toEqual(["a.md"]);
    expect(store.get("a.md")).toEqual(record);
    expect([...(await loaded(folder, "2")).paths()]).toEqual([]);
  });

  it.each<[string, (bytes: Buffer) => Uint8Array]>([
    ["empty", () => Buffer.alloc(0)],
    ["cut short", (bytes) => bytes.subarray(0, -20)],
    ["changed in one bit", (bytes) => bytes.map((byte, at) => (at === bytes.length - 20 ? byte ^ 1 : byte))],
  ])("takes nothing from a file that is %s, and replaces it", async (_, damage) => {
    const folder = await saved();
    for (const file of shardsIn(folder)) writeFileSync(file, damage(readFileSync(file)));
    const store = await loaded(folder);
    expect([...store.paths()]).toEqual([]);
    store.set(record);
    await store.save();
    expect((await loaded(folder)).get("a.md")).toEqual(record);
  });
});
