import path from "node:path";
import { expect, test } from "vitest";
import { readCompileDatabase } from "../../../../src/fuzz/languages/c/compile-database";
import { Workspace } from "../../../../src/workspace/workspace";
import { tempFolder } from "../../../support/temp-workspace";

function read(content: string | Uint8Array) {
  const root = tempFolder({ "build/compile_commands.json": content, "a.c": "" });
  return {
    root,
    entries: readCompileDatabase(new Workspace({ roots: [root] }), [path.join(root, "build/compile_commands.json")]),
  };
}

const command = String.raw`arm-none-eabi-gcc -mcpu=cortex-m4 -I ../inc "-I../my inc" -isystem /opt/arm-none-eabi/include -DNAME=\"x\" -D 'TWO=1 + 1' -D_FORTIFY_SOURCE=2 -std=gnu99 -fplugin=x.so -Werror -O2 -c ../a.c -o a.o`;
const database = JSON.stringify(
  [
    { directory: ".", file: "../a.c", command },
    { directory: ".", file: "gone.c", command },
  ],
  null,
  2,
);

test.each([
  ["UTF-8", database],
  ["a BOM and CRLF", `\ufeff${database.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${database}`, "utf16le")],
])("keeps includes, macros and dialect from a database in %s", async (_name, content) => {
  const { root, entries } = read(content);
  const flags = ["-I", `${root}/inc`, "-I", `${root}/my inc`, '-DNAME="x"', "-DTWO=1 + 1", "-std=gnu99"];
  expect(await entries).toEqual([{ file: `${root}/a.c`, flags }]);
});

test("a damaged database is named, with the fix", async () => {
  await expect(read("[{").entries).rejects.toThrow(
    /build\/compile_commands\.json is not a compilation database\. Generate/,
  );
});
