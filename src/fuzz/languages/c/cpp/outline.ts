import { ATTRIBUTE, blank, closingBrace, type Definition, maskCode } from "../outline";
import { qualify } from "./names";

const LABEL = /\b(?:public|private|protected)(?:\s+\w+)?\s*:(?!:)|\[\[.*?\]\]/g;
const NAMESPACE = /\bnamespace\b\s*([\w:]*)[\w\s]*$/;
const CLASS = /\b(?:class|struct|union)\b(?:[\w\s]*?\s)??\s*([\w:]*?)(?:\s+final)?\s*(?::(?!:)[^=]*)?$/;
const NAME_AND_PARAMETERS = /((?:\w+\s*::\s*)*)(operator\b\s*(?:\(\s*\)|\[\s*\]|[^\s\w(]+|[\w\s:*&]+?)|~?\w+)\s*\(/g;
const NOT_A_NAME = /^(?:decltype|noexcept|throw|requires|sizeof|void|__typeof__)$/;

/** Blanks what is between `<` and `>`, and then what is between round brackets, so that only the outermost shape is left. */
function flatten(header: string): string {
  let text = header.replace(ATTRIBUTE, blank).replace(LABEL, blank);
  for (let previous = ""; previous !== text; ) {
    previous = text;
    text = text.replace(/(?<!\boperator\s*<?)<[^<>]*>/g, blank);
  }
  let depth = 0;
  return text.replace(/[^()]+|[()]/g, (piece) => {
    if (piece === "(") return depth++ === 0 ? piece : " ";
    if (piece === ")") return --depth === 0 ? piece : " ";
    return depth > 0 ? blank(piece) : piece;
  });
}

type Named = Pick<Definition, "name" | "qualified" | "kind" | "at">;

function nameIn(flat: string): Named | undefined {
  const signature = flat.slice(0, /\)[\w\s&]*(?::(?!:)|->)/.exec(flat)?.index);
  if (!/(?<!\boperator\s*[^\s\w(]*)=/.test(signature)) {
    const calls = [...signature.matchAll(NAME_AND_PARAMETERS)].filter(([, , name = ""]) => !NOT_A_NAME.test(name));
    // Macros may stand before and after the name, and are written in capitals.
    const call = calls.findLast(([, , name = ""]) => /[a-z]/.test(name)) ?? calls.at(-1);
    if (call) {
      const [, scope = "", written = ""] = call;
      const name = written.replace(/\s+(?=\W)/g, "").trim();
      const qualified = scope.replace(/\s/g, "") + name;
      return { name: name.replace(/^~/, ""), qualified, kind: "function", at: call.index + scope.length };
    }
  }
  const variable = /((?:\w+::)*)(\w+)\s*(?:\[[^=]*\]\s*)?(?:=.*)?$/s.exec(flat);
  if (!variable || /\benum\b/.test(flat)) return undefined;
  const [, scope = "", name = ""] = variable;
  return { name, qualified: scope + name, kind: "data", at: variable.index + scope.length };
}

/** As `outline`, for C++: it looks inside namespaces and classes too. */
export function outlineCpp(text: string): Definition[] {
  const code = maskCode(text);
  // The arms of an #if can each open a brace; then only the layout tells where a function ends.
  const trustLayout = code.split("{").length !== code.split("}").length;
  const definitions: Definition[] = [];
  const scopes: string[] = [];
  const punctuation = /[(){};]/g;
  let [start, depth] = [0, 0];
  for (let found = punctuation.exec(code); found; found = punctuation.exec(code)) {
    const open = found.index;
    if (found[0] === "(") depth++;
    else if (found[0] === ")") depth = Math.max(0, depth - 1);
    else if (found[0] !== "{") {
      if (found[0] === "}") scopes.pop();
      [start, depth] = [open + 1, 0];
    } else {
      const header = code.slice(start, open).trimStart();
      const flat = depth > 0 ? "" : flatten(header);
      // Braces in a default argument, or those of a member in a constructor's initialisers.
      if (depth > 0 || (/\)[\w\s]*:(?!:)/.test(flat) && /[\w>]\s*$/.test(header))) {
        punctuation.lastIndex = closingBrace(code, open);
        continue;
      }
      const isType = !/\benum\b|\)[\w\s&]*$(?<!\b(?:class|struct|union)\b[\w\s]*)/.test(flat);
      const scope = /\bextern\s*"\s*"\s*$/.test(flat)
        ? ""
        : (NAMESPACE.exec(flat) ?? (isType ? CLASS.exec(flat) : null))?.[1];
      if (scope !== undefined) {
        scopes.push(scope);
        start = open + 1;
        continue;
      }
      const close = closingBrace(code, open, trustLayout);
      const named = nameIn(flat);
      if (named) {
        definitions.push({
          ...named,
          qualified: [...scopes, named.qualified].reduce(qualify),
          at: open - header.length + named.at,
          open,
          close,
          header: header.replace(LABEL, "").trim(),
          body: code.slice(open, close),
        });
      }
      start = punctuation.lastIndex = close;
    }
  }
  return definitions;
}

/** Blanks each `namespace std { … }`, in which code adds to the standard library. */
export function withoutStandardNamespace(text: string): string {
  const code = maskCode(text);
  return [...code.matchAll(/\bnamespace\s+std\s*\{/g)].reduce((result, { index }) => {
    const close = closingBrace(code, code.indexOf("{", index));
    return result.slice(0, index) + blank(result.slice(index, close)) + result.slice(close);
  }, text);
}
