/** The values of `{DUT}`, `{OUT}` and the other placeholders, by name. */
export type Variables = Readonly<Record<string, string>>;

// `${NAME}` belongs to the shell, so a brace after a dollar sign is left alone.
const PLACEHOLDER = /(?<!\$)\{([A-Za-z_]\w*)\}/g;

/** Fills in the known placeholders and leaves other braces as they are. */
export function fill(text: string, variables: Variables): string {
  return substitute(text, variables, (value) => value);
}

/** Fills in a glob. A value matches only itself, even if it holds `[` or `*`. */
export function fillGlob(pattern: string, variables: Variables): string {
  return substitute(pattern, variables, escapeGlob);
}

/** A glob that matches exactly this path. */
export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");
}

/** A glob as a person would write it, for messages and for looking up a plain path. */
export function unescapeGlob(pattern: string): string {
  return pattern.replace(/\\(.)/g, "$1");
}

/** Fills in a shell command. Each value stays one piece of text, inside or outside quotes. */
export function fillCommand(command: string, variables: Variables): string {
  return substitute(command, variables, (value, offset) => {
    const quote = openQuote(command.slice(0, offset));
    return `${quote}${quoteForShell(value)}${quote}`;
  });
}

/** One shell word that stands for `text`. */
export function quoteForShell(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The same for a command that a person will read. */
export function quoteIfNeeded(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : quoteForShell(text);
}

/** Fills in every string inside a YAML value. */
export function fillDeep(value: unknown, variables: Variables): unknown {
  if (typeof value === "string") return fill(value, variables);
  if (Array.isArray(value)) return value.map((item) => fillDeep(item, variables));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillDeep(item, variables)]));
}

function substitute(text: string, variables: Variables, render: (value: string, offset: number) => string): string {
  return text.replace(PLACEHOLDER, (whole, name: string, offset: number) => {
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    return value === undefined ? whole : render(value, offset);
  });
}

/** The quote character that is still open at the end of a piece of shell, or "". */
function openQuote(shell: string): string {
  let quote = "";
  for (let index = 0; index < shell.length; index++) {
    const character = shell.charAt(index);
    if (character === "\\" && quote !== "'") index++;
    else if (character === quote) quote = "";
    else if (quote === "" && (character === "'" || character === '"')) quote = character;
  }
  return quote;
}
