/** A module, interface or package, found without running the preprocessor. */
type Declaration = {
  kind: "module" | "package";
  name: string;
  /** False for a testbench. */
  hasPorts: boolean;
  /** The text up to its end keyword, without comments and with its strings emptied. */
  body: string;
};

/** What a quick look at one file shows: enough to choose a top and to know where things are. */
export type Outline = {
  declarations: Declaration[];
  macros: string[];
  /** Names that come before `::`. */
  packagesUsed: string[];
};

const COMMENT_OR_STRING = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"/g;
const DECLARATION =
  /(?<![\w$`])(?:macro)?(module|interface|primitive|package)\s+(?:(?:automatic|static)\s+)?([A-Za-z_][\w$]*)(?=\s*(?:[#(;`]|import\b))/g;

export function outline(text: string): Outline {
  const code = text.replace(COMMENT_OR_STRING, (match) => (match.startsWith('"') ? '""' : " "));
  const declarations = [...code.matchAll(DECLARATION)].flatMap((match): Declaration[] => {
    const [heading, keyword, name = ""] = match;
    const start = match.index + heading.length;
    const end = code.indexOf(`end${keyword}`, start);
    // With no end, `interface bus` is a port. An unfinished module is left for the compiler.
    if (end < 0 && keyword === "interface") return [];
    const body = code.slice(start, end < 0 ? undefined : end);
    const kind = keyword === "package" ? "package" : "module";
    const hasPorts = keyword === "module" && /^(\s*import[^;]*;)*[^;]*\(\s*[^\s)]/.test(body);
    return [{ kind, name, hasPorts, body }];
  });
  return {
    declarations,
    macros: namesIn(code, /`define\s+(\w+)/g),
    packagesUsed: namesIn(code, /\b([A-Za-z_]\w*)\s*::/g),
  };
}

/** The names in a module's body that stand where the type of an instance would. */
export function instantiatedNames(body: string): string[] {
  return namesIn(body, /(?<![\w$.])([A-Za-z_][\w$]*)(?=\s*#|\s+[\w$\\]+\s*(?:\[[^\]]*\]\s*)?\()/g);
}

/** A port declared with a type and no direction, as in `axi_if.slave bus`. */
export type TypedPort = { type: string; modport: string | undefined; name: string; range: string | undefined };

export function typedPorts(body: string): TypedPort[] {
  const header = /^(?:\s*import[^;]*;)*[^;]*/.exec(body)?.[0] ?? "";
  const port =
    /[(,]\s*(?!(?:input|output|inout|parameter)\b)(\w+)(?:\s*\.\s*(\w+))?\s+(\w+)\s*(\[[^\]]*\])?\s*(?=[,)])/g;
  return [...header.matchAll(port)].map(([, type = "", modport, name = "", range]) => ({ type, modport, name, range }));
}

/** What comes between a module's name and its ports: the imports and the parameters. */
export function headingOf(body: string): string {
  const imports = /^(?:\s*import[^;]*;)*\s*/.exec(body)?.[0] ?? "";
  if (body[imports.length] !== "#") return imports.trim();
  let depth = 0;
  for (const { 0: bracket, index } of body.slice(imports.length).matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0) return body.slice(0, imports.length + index + 1).trim();
  }
  return "";
}

/** The names of a module's parameters that are types. */
export function typeParameters(body: string): string[] {
  return namesIn(headingOf(body), /(?<!localparam\s+)\btype\s+(\w+)/g);
}

/** The names that a file assigns to or connects to a port, in live code or not. */
export function assignedNames(text: string): string[] {
  const code = text.replace(COMMENT_OR_STRING, " ");
  return [...namesIn(code, /\b(\w+)\s*(?:\[[^\]]*\]\s*)*<?=(?!=)/g), ...namesIn(code, /\.\w+\s*\(\s*(\w+)/g)];
}

/** The names that open the condition of an `if`, in live code or not. */
export function testedNames(text: string): string[] {
  return namesIn(text.replace(COMMENT_OR_STRING, " "), /\bif\s*\(\s*[!~]?\s*(\w+)/g);
}

/** The macros of each innermost `ifdef in which a port of this name is declared. */
export function macrosGuarding(text: string, port: string): string[] {
  const declares = (code: string) =>
    namesIn(code, /\b(?:input|output|inout)\b[^,;]*?([\w$]+)\s*(?=[,;)]|$)/gm).includes(port);
  const regions = text.replace(COMMENT_OR_STRING, " ").matchAll(/`ifdef\s+(\w+)([\s\S]*?)(?=`(?:ifn?def|els|endif))/g);
  return [...regions].flatMap(([, macro = "", code = ""]) => (declares(code) ? [macro] : []));
}

/**
 * A name for the statement that begins on a line, which stays the same when it moves or is laid out anew: its words,
 * and how many before it read the same.
 */
export function statementName(text: string, line: number): string {
  const blanked = text.replace(COMMENT_OR_STRING, (match) =>
    match.replace(match.startsWith('"') ? /;/g : /[^\n]/g, " "),
  );
  const lines = blanked.split("\n").map((each) => each.replace(/\s/g, ""));
  const [before, rest] = [lines.slice(0, line - 1).join(""), lines.slice(line - 1).join("")];
  // A macro's call may have no semicolon, and what follows it is no part of it.
  const words = (/^`.*\);?$/.exec(lines[line - 1] ?? "") ?? /^[^;]*/.exec(rest))?.[0] ?? "";
  return `${words}#${before.split(words).length}`;
}

function namesIn(code: string, pattern: RegExp): string[] {
  return [...new Set([...code.matchAll(pattern)].map((match) => match[1] ?? ""))];
}
