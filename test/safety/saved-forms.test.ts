import { writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readCompileDatabase } from "../../src/fuzz/languages/c/compile-database";
import { readFilelist } from "../../src/verify/design/filelist";
import { quoteForShell } from "../../src/verify/stages/placeholders";
import { loadStageFile } from "../../src/verify/stages/stage-file";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

const RUNS = { seed: 1, numRuns: 60 };

/** One of the ways in which editors save a text. */
const forms = fc.record({
  encoding: fc.constantFrom("utf-8", "utf-16le", "utf-16be", "utf-32le", "windows-1252"),
  marked: fc.boolean(),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  trailing: fc.constantFrom("", " ", " \t"),
  ending: fc.constantFrom("", "\n", "\n\n\n"),
});
type Form = typeof forms extends fc.Arbitrary<infer T> ? T : never;

function saved(text: string, { encoding, marked, lineEnd, trailing, ending }: Form): Buffer {
  const lines = (text.trimEnd() + ending).replaceAll("\n", trailing + lineEnd);
  return iconv.encode(lines, encoding, { addBOM: marked || encoding === "utf-32le" });
}

function project() {
  const root = tempFolder({ "my rtl/café.sv": "", "b.v": "", "inc/defs.vh": "", "a b.c": "" });
  const put = (name: string, content: string | Buffer) => writeFileSync(path.join(root, name), content);
  return { root, put, workspace: new Workspace({ roots: [root] }) };
}

test.each<{ file: string; text: string; read(workspace: Workspace, file: string): Promise<unknown>; is: object }>([
  {
    file: "flow.yaml",
    text: "# Café\nstage:\n  - name: plan\n    task:\n      - Décris le café\n    output_files: [a.md]\n",
    read: (workspace, file) => loadStageFile(workspace, file),
    is: { stages: [{ name: "plan", task: ["Décris le café"], outputFiles: ["a.md"] }] },
  },
  {
    file: "files.f",
    text: '// Sources\n+incdir+inc\n+define+WIDTH=8 \\\n  +define+FAST\n"my rtl/café.sv"\nb.v # last\n',
    read: readFilelist,
    is: { files: ["my rtl/café.sv", "b.v"], includeDirs: ["inc"], defines: { WIDTH: "8", FAST: "1" } },
  },
  {
    file: "compile_commands.json",
    text: JSON.stringify([{ directory: ".", file: "a b.c", command: "cc -DNAME=café -c 'a b.c'" }], null, 2),
    read: (workspace, file) => readCompileDatabase(workspace, [workspace.absolute(file)]),
    is: [{ flags: ["-DNAME=café"] }],
  },
  {
    file: "source.c",
    text: "/* Café */\nint one(void) {\n  return 1;\n}\n",
    read: async (workspace, file) => (await workspace.readText(file)).trimEnd().split(/[ \t]*\n/),
    is: ["/* Café */", "int one(void) {", "  return 1;", "}"],
  },
])("$file reads the same however it is saved", async ({ file, text, read, is }) => {
  const { put, workspace } = project();
  const property = fc.asyncProperty(forms, async (form) => {
    put(file, saved(text, form));
    expect(await read(workspace, file)).toMatchObject(is);
  });
  await fc.assert(property, RUNS);
});

test("a compile command gives the same macros as its list of arguments, however they are quoted", async () => {
  const { root, put, workspace } = project();
  const escaped = (word: string) => word.replace(/[^\w=-]/g, "\\$&");
  const doubleQuoted = (word: string) => `"${word.replace(/["\\$`]/g, "\\$&")}"`;
  const macro = fc.tuple(
    fc.string().map((value) => `-DVALUE=${value}`),
    fc.constantFrom(quoteForShell, escaped, doubleQuoted),
  );
  const property = fc.asyncProperty(fc.array(macro), async (macros) => {
    const command = ["cc", ...macros.map(([word, quote]) => quote(word))].join(" ");
    put("db.json", JSON.stringify([{ directory: root, file: "a b.c", command }]));
    const [entry] = await readCompileDatabase(workspace, [path.join(root, "db.json")]);
    expect(entry?.flags).toEqual(macros.map(([word]) => word));
  });
  await fc.assert(property, RUNS);
});

test("a filelist gives its files in order, whatever comments and options lie between them", async () => {
  const { put, workspace } = project();
  const noise = fc.constantFrom(
    "",
    "// b.v",
    "# missing.v",
    "/* a.v\nb.v */",
    "-sv",
    "+libext+.v",
    "-timescale=1ns/1ps",
    "\t",
  );
  const files = fc.shuffledSubarray(["my rtl/café.sv", "b.v", "inc/defs.vh"]);
  const property = fc.asyncProperty(files, fc.infiniteStream(noise), fc.boolean(), async (names, between, quoted) => {
    put("files.f", names.flatMap((name) => [between.next().value, quoted ? `"${name}"` : name]).join("\n"));
    expect((await readFilelist(workspace, "files.f")).files).toEqual(names);
  });
  await fc.assert(property, RUNS);
});
