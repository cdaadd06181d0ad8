/** Macros that a `CMakeLists.txt` defines whatever its options are. */
export interface CMakeDefinitions {
  flags: string[];
  /** The names of the files that they are for. Undefined if that is every file under the folder, or cannot be read off. */
  sources: string[] | undefined;
}

const COMMAND = /^[ \t]*(\w+)[ \t]*\(((?:"[^"]*"|[^()"]|\([^()]*\))*)\)/gm;
const OPENS_BLOCK = /^(?:if|foreach|while|function|macro)$/;
const CLOSES_BLOCK = /^end(?:if|foreach|while|function|macro)$/;

function flagsOf(words: readonly string[]): string[] {
  const macros = words
    .filter((word) => !/^(?:PRIVATE|PUBLIC|INTERFACE)$/.test(word))
    .map((word) => word.replace(/^-D/, ""));
  return macros.filter((macro) => /^[A-Za-z_]\w*(?:=[\w.+-]*)?$/.test(macro)).map((macro) => `-D${macro}`);
}

/**
 * Reads the definitions that stand outside every condition and need no variable. They decide which code is in the
 * user's build, and running CMake for them would take seconds.
 */
export function readCMakeDefinitions(text: string): CMakeDefinitions[] {
  const definitions: CMakeDefinitions[] = [];
  const targets = new Map<string, string[]>();
  let depth = 0;
  for (const [, written = "", list = ""] of text.replace(/#.*/g, "").matchAll(COMMAND)) {
    const command = written.toLowerCase();
    const words = list.match(/"[^"]*"|\S+/g)?.map((word) => word.replace(/^"|"$/g, "")) ?? [];
    const [target = "", ...rest] = words;
    if (OPENS_BLOCK.test(command)) depth++;
    else if (CLOSES_BLOCK.test(command)) depth--;
    else if (/^(?:add_library|add_executable|target_sources)$/.test(command))
      targets.set(target, [...(targets.get(target) ?? []), ...rest]);
    else if (depth > 0) continue;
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
