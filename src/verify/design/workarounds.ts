import type { CompileError } from "../simulators/simulator";
import type { Sources } from "./design";
import type { RtlLibrary } from "./rtl-library";
import { macrosGuarding } from "./rtl-text";

/** How many ways of one kind to try, since each costs an elaboration. */
const MAX_TRIES = 4;

/** Another way to read a design, with the note that tells the user. It `replaces` the notes that hold those words. */
export type Workaround = { change: Partial<Sources>; note: string; replaces?: string };

/** What to try for a design that does not compile. `given` are the files that the user named. */
export async function workarounds(
  [error]: CompileError[],
  sources: Sources,
  given: string[],
  library: RtlLibrary,
): Promise<Workaround[]> {
  if (error?.file === undefined) return [];
  const ways: Workaround[] = [];
  const place = `${error.file}:${error.line}`;
  if (error.cause === "syntax" && error.file.endsWith(".v")) {
    const note = `The .v files were read as Verilog-2005, since ${place} is not SystemVerilog.`;
    ways.push({ change: { language: "verilog" }, note });
  }
  const texts = await Promise.all([...sources.files, ...sources.includes].map((file) => library.text(file)));
  const define = (macro: string, note: string) => {
    if (!(macro in sources.defines)) ways.push({ change: { defines: { ...sources.defines, [macro]: "1" } }, note });
  };
  if (texts.some((text) => /`(ifn?def|elsif)\s+SYNTHESIS\b/.test(text))) {
    const risk = "That may switch off assertions.";
    define("SYNTHESIS", `SYNTHESIS was defined, since simulation-only code at ${place} does not compile. ${risk}`);
  }
  const port = error.cause === "unknown-port" && /'([\w$]+)'/.exec(error.message)?.[1];
  for (const macro of port
    ? [...new Set(texts.flatMap((text) => macrosGuarding(text, port)))].slice(0, MAX_TRIES)
    : []) {
    define(macro, `${macro} was defined, since ${place} connects the port ${port}, which exists only then.`);
  }
  if (error.cause !== "syntax")
    ways.push(...(await otherFiles(error.file, sources, given, library)).slice(0, MAX_TRIES));
  return ways;
}

/** Another file in place of one that was found for the design, where several declare a name that `failing` uses. */
async function otherFiles(failing: string, sources: Sources, given: string[], library: RtlLibrary) {
  const used = await library.text(failing).catch(() => "");
  const ways: Workaround[] = [];
  for (const chosen of sources.files.filter((file) => !given.includes(file))) {
    const declaration = (await library.outline(chosen)).declarations.find(({ name }) => used.includes(name));
    // A fault in a file itself is to be reported, not hidden by taking an old copy of it.
    if (!declaration || chosen === failing) continue;
    for (const file of await library.everyProvider(declaration, failing)) {
      if (sources.files.includes(file)) continue;
      ways.push({
        change: { files: sources.files.map((each) => (each === chosen ? file : each)) },
        note: `Several files declare ${declaration.name}; ${file} was used, since ${chosen} does not fit ${failing}.`,
        replaces: ` declare ${declaration.name};`,
      });
    }
  }
  return ways;
}
