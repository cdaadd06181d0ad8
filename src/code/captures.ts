// Turns the matches of a language's query into plain facts. See `Language.query` for the names.
import type { Node, QueryMatch } from "@vscode/tree-sitter-wasm";
import type { Declaration, Definition, Fragment } from "./languages/language";
import type { Call, Import } from "./outline";
import {
  lastName,
  nameBeforeLast,
  resultAtEnd,
  resultOf,
  returnedTypeName,
  typeName,
  withoutTypeArguments,
} from "./type-names";
import { remembering } from "./words";

type CallAt = Pick<Call, "name" | "form" | "qualifier" | "receiverType"> & {
  position: number;
  /** The name before the qualifier. */
  holder?: string;
};

export interface Facts {
  definitions: Definition[];
  calls: CallAt[];
  declarations: Declaration[];
  imports: Import[];
}

const partsOf = remembering((captureName) => captureName.split("."));

/** Adds what one match says to `facts`. `offset` is where the parsed fragment lies in its file. */
export function addMatch(facts: Facts, { captures }: QueryMatch, offset: number): void {
  const captured = (name: string) => captures.find((capture) => capture.name === name)?.node;
  for (const { name, node } of captures) {
    const [role, detail = ""] = partsOf(name);
    const position = node.startIndex + offset;
    if (role === "definition") {
      const span = { start: position, end: node.endIndex + offset };
      const nameNode = captured("name") ?? node;
      const owner = ownerName(captured("owner")?.text ?? "");
      facts.definitions.push({
        ...span,
        name: detail === "scope" ? typeName(nameNode.text) : nameNode.text,
        nameStart: nameNode.startIndex + offset,
        kind: detail as Definition["kind"],
        owners: owner ? [owner] : [],
      });
    } else if (role === "call") {
      facts.calls.push({ ...readCall(detail, node, captured("qualifier")), position });
    } else if (role === "variable") {
      const maker = captured("maker");
      const type = maker ? resultOf(maker.text) : typeName(captured("type")?.text ?? "");
      const holder = nameBeforeLast(node.text);
      const onSelf = holder === "self" || holder === "this";
      const isKnown = type !== "auto" && type !== "var" && (onSelf || holder === undefined);
      if (isKnown) facts.declarations.push({ name: lastName(node.text), type, position, onSelf });
    } else if (role === "base" || role === "returns") {
      facts.declarations.push({ type: (role === "base" ? typeName : returnedTypeName)(node.text), position });
    } else if (name === "import.from") {
      const imported = captured("import.name")?.text;
      const alias = captured("import.alias")?.text ?? imported;
      facts.imports.push({ from: node.text, name: imported, alias: alias?.split(/[./]/).at(-1) || "*" });
    }
  }
}

/** Adds the calls that `pattern` finds in the latest fragment and the grammar did not. */
export function addMissedCalls(facts: Facts, { code, offset, skip = 0 }: Fragment, pattern: RegExp): void {
  const earlier = facts.calls.findLastIndex(({ position }) => position < offset || position > offset + code.length);
  const known = facts.calls.slice(earlier + 1);
  const places = new Set(known.map(({ position }) => position));
  const names = new Set(known.filter(({ form }) => form === "scoped").map(({ name }) => name));
  for (const { 0: text, index, groups: { name = "", joint } = {} } of code.matchAll(pattern)) {
    const position = offset + index + text.length - name.length;
    // The grammar places `a::f` at `a`, so those are told apart by name.
    if (index < skip || places.has(position) || (joint === "::" && names.has(name))) continue;
    const qualifier = joint && lastName(code.slice(0, index));
    facts.calls.push({ name, form: !joint ? "plain" : joint === "::" ? "scoped" : "member", qualifier, position });
  }
}

function readCall(form: string, node: Node, qualifier: Node | undefined): Omit<CallAt, "position"> {
  if (form === "token") return readTokenCall(node);
  if (!qualifier && (form === "scoped" || form === "path")) {
    const [name = "", scope] = withoutTypeArguments(node.text)
      .split(/\s*(?:::|\.)\s*/)
      .filter(Boolean)
      .reverse();
    if (!scope) return { name, form: "plain" };
    return { name, form: form === "scoped" ? "scoped" : "member", qualifier: scope };
  }
  const call = { name: node.text, form: form as Call["form"] };
  if (!qualifier) return call;
  const { text } = qualifier;
  return { ...call, qualifier: lastName(text), holder: nameBeforeLast(text), receiverType: resultAtEnd(text) };
}

/** A call among unparsed tokens: the token before the name tells its form. */
function readTokenCall(node: Node): Omit<CallAt, "position"> {
  const joint = node.previousSibling;
  if (joint?.text !== "." && joint?.text !== "::") return { name: node.text, form: "plain" };
  const qualifier = lastName(joint.previousSibling?.text ?? "");
  return { name: node.text, form: joint.text === "." ? "member" : "scoped", qualifier };
}

/** JavaScript's `Class.prototype.f` belongs to `Class`, and `exports.f` to no one. */
function ownerName(text: string): string {
  const name = typeName(text.replace(/\.prototype$/, ""));
  return name === "exports" || name === "this" ? "" : name;
}
