/** Macros that a `CMakeLists.txt` defines when its options have their defaults. */
export interface CMakeDefinitions {
  flags: string[];
  /** The names of the files that they are for. Undefined if that is every file under the folder, or cannot be read off. */
  sources: string[] | undefined;
}

/** Undefined where only CMake itself could tell. */
type Truth = boolean | undefined;

const COMMAND = /^[ \t]*(\w+)[ \t]*\(((?:"[^"]*"|[^()"]|\([^()]*\))*)\)/gm;
const OPENS_BLOCK = /^(?:foreach|while|function|macro)$/;
const CLOSES_BLOCK = /^end(?:if|foreach|while|function|macro)$/;

function flagsOf(words: readonly string[]): string[] {
  const macros = words
    .filter((word) => !/^(?:PRIVATE|PUBLIC|INTERFACE)$/.test(word))
    .map((word) => word.replace(/^-D/, ""));
  return macros.filter((macro) => /^[A-Za-z_]\w*(?:=[\w.+-]*)?$/.test(macro)).map((macro) => `-D${macro}`);
}

const not = (value: Truth): Truth => (value === undefined ? undefined : !value);
const all = (values: readonly Truth[]): Truth =>
  values.includes(false) ? false : values.includes(undefined) ? undefined : true;

function constant(word = ""): Truth {
  if (/^(?:ON|YES|TRUE|Y|1)$/i.test(word)) return true;
  return /^(?:OFF|NO|FALSE|N|0)$/i.test(word) ? false : undefined;
}

/** Evaluates switches joined by `NOT` and by either `AND` or `OR`. */
function evaluate(words: readonly string[], switches: ReadonlyMap<string, Truth>): Truth {
  const text = words.join(" ");
  if (/[()]/.test(text) || (words.includes("AND") && words.includes("OR"))) return undefined;
  const terms = text.split(/ (?:AND|OR) /).map((term) => {
    const name = term.replace(/^NOT /, "").replace(/^\$\{(\w+)\}$/, "$1");
    const value = constant(name) ?? switches.get(name);
    return term.startsWith("NOT ") ? not(value) : value;
  });
  return words.includes("OR") ? not(all(terms.map(not))) : all(terms);
}

function platformSwitches(): Map<string, Truth> {
  const others = ["WIN32", "MSVC", "MINGW", "CYGWIN", "ANDROID", "EMSCRIPTEN"];
  return new Map([
    ["UNIX", true],
    ["APPLE", process.platform === "darwin"],
    ...others.map((name): [string, Truth] => [name, false]),
  ]);
}

/**
 * Reads the definitions that need no variable, and whose conditions the platform and the options' defaults settle.
 * They decide which code is in the user's build, and running CMake for them would take seconds.
 */
export function readCMakeDefinitions(text: string): CMakeDefinitions[] {
  const definitions: CMakeDefinitions[] = [];
  const targets = new Map<string, string[]>();
  const switches = platformSwitches();
  /** For each open block, the conditions of its branches so far. */
  const blocks: Truth[][] = [];
  for (const [, written = "", list = ""] of text.replace(/#.*/g, "").matchAll(COMMAND)) {
    const command = written.toLowerCase();
    const words = list.match(/"[^"]*"|\S+/g)?.map((word) => word.replace(/^"|"$/g, "")) ?? [];
    const [target = "", ...rest] = words;
    const runs = all(blocks.flatMap((branches) => [...branches.slice(0, -1).map(not), branches.at(-1)]));
    if (command === "if") blocks.push([evaluate(words, switches)]);
    else if (command === "elseif") blocks.at(-1)?.push(evaluate(words, switches));
    else if (command === "else") blocks.at(-1)?.push(true);
    else if (OPENS_BLOCK.test(command)) blocks.push([undefined]);
    else if (CLOSES_BLOCK.test(command)) blocks.pop();
    else if (runs === false) continue;
    else if (/^(?:add_library|add_executable|target_sources)$/.test(command))
      targets.set(target, [...(targets.get(target) ?? []), ...rest]);
    else if (command === "set") switches.set(target, runs && constant(rest[0]));
    else if (command === "option" && !switches.has(target)) switches.set(target, runs && constant(rest[1] ?? "OFF"));
    else if (!runs) continue;
    else if (/^add_(?:compile_)?definitions$/.test(command))
      definitions.push({ flags: flagsOf(words), sources: undefined });
    else if (command === "target_compile_definitions") {
      const listed = targets.get(target) ?? [];
      const isOpenEnded =
        targets.size === 1 && (listed.includes("INTERFACE") || listed.some((word) => /^\$\{\w+\}$/.test(word)));
      definitions.push({
        flags: flagsOf(rest),
        sources: isOpenEnded ? undefined : listed.map((word) => word.replace(/.*\//, "")),
      });
    }
  }
  return definitions;
}
