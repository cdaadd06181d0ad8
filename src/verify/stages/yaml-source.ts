import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { messageOf, UserError } from "../../protocol/errors";

export type KeyPath = readonly PropertyKey[];

/** A parsed YAML file that remembers where each value was written. */
export type YamlSource = {
  value: unknown;
  lineOf(path: KeyPath): number;
  /** An error that starts with the file and the line of `path`. */
  errorAt(path: KeyPath, message: string): UserError;
  /** Checks a value that lies at `path`, and throws for its first problem. */
  parse<Schema extends z.ZodType>(schema: Schema, value: unknown, path: KeyPath): z.output<Schema>;
};

export function parseYaml(text: string, file: string): YamlSource {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;

  const [syntax] = document.errors;
  if (syntax) {
    const line = lineAt(syntax.pos[0]);
    throw new UserError(
      `${file}:${line}: this is not valid YAML: ${syntax.message}. Mend line ${line} or the one before it.`,
    );
  }

  /** The line of the deepest part of the path that is written down. */
  function lineOf(path: KeyPath): number {
    let node: unknown = document.contents;
    let offset = document.contents?.range[0] ?? 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      const item = isSeq(node) && typeof key === "number" ? node.items[key] : undefined;
      const start = pair?.key ?? item;
      if (isNode(start)) offset = start.range?.[0] ?? offset;
      // A list may be written as its only item.
      else if (key === 0) continue;
      node = pair?.value ?? item;
    }
    return lineAt(offset);
  }

  const errorAt = (path: KeyPath, message: string) => new UserError(`${file}:${lineOf(path)}: ${message}`);

  function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, path: KeyPath): z.output<Schema> {
    const result = schema.safeParse(value, { reportInput: true });
    if (result.success) return result.data;
    // A misspelt key also shows as a missing one, and is the better thing to be told.
    const { issues } = result.error;
    const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
    const at = [...path, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const [key = ""] = issue.keys;
      const known = issue.path.length === 0 && "shape" in schema ? Object.keys(schema.shape as object) : [];
      const fix = known.length > 0 ? `Use one of: ${known.join(", ")}.` : "Check its spelling, or remove it.";
      throw errorAt([...at, key], `"${key}" is not a key here. ${fix}`);
    }
    const subject = String(at.findLast((key) => typeof key === "string") ?? "the file");
    if (issue.code === "invalid_type" && issue.input == null)
      throw errorAt(at, `"${subject}" has no value. Give it one.`);
    const what = typeof at.at(-1) === "number" ? `an item of "${subject}"` : at.length > 0 ? `"${subject}"` : subject;
    throw errorAt(at, `${what} is wrong: ${inYamlTerms(issue.message)}. Correct it.`);
  }

  try {
    return { value: document.toJS(), lineOf, errorAt, parse };
  } catch (error) {
    // An alias with no anchor only fails here, and says nothing of where it is.
    const alias = /: (\S+)$/.exec(messageOf(error))?.[1];
    const line = lineAt(Math.max(0, text.indexOf(`*${alias}`)));
    throw new UserError(`${file}:${line}: this is not valid YAML: ${messageOf(error)}. Quote text that starts with *.`);
  }
}

function inYamlTerms(message: string): string {
  return message
    .replace(/^Invalid (input|option): /, "")
    .replace(/\b(object|record)\b/g, "a map of keys")
    .replace(/\barray\b/g, "a list")
    .replace(/\bstring\b/g, "text");
}
