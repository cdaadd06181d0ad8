import ts from "typescript";

const LONGEST_WORD = 64;
const ESCAPES: Record<string, string> = { d: "1", w: "a", s: " ", n: "\n", r: "\r", t: "\t" };

const TOKEN = /\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<\w+>|<?[:=!])|\{[\d,]+\}|./gi;
const BREAK = "\uffff";

function unescaped(token: string): string {
  if (/^\\[ux][\da-f]+$/i.test(token)) return String.fromCharCode(Number.parseInt(token.slice(2), 16));
  return token.startsWith("\\") ? (ESCAPES[token.slice(1)] ?? token.slice(1).replace(/\w/, "")) : token;
}

/** The runs of plain characters in a regular expression, with a member standing for each class. */
function runsIn(pattern: string): string[] {
  const plain = (token: string): string => {
    if (token.startsWith("[^")) return "a";
    if (token.startsWith("[")) return unescaped(token.slice(1, -1).match(TOKEN)?.[0] ?? "");
    if (/^[(|)]/.test(token)) return BREAK;
    return /^(?:[*+?^$]|\{.+\})$/.test(token) ? "" : unescaped(token);
  };
  const text = (pattern.match(TOKEN) ?? []).map(plain).join("");
  return [...text.split(BREAK), ...(pattern.includes("|") ? [] : [text.replaceAll(BREAK, "")])];
}

/** A number as it may stand in binary data, either way round. */
function bytesOf(value: number): Buffer[] {
  if (!Number.isInteger(value) || value < 0 || value > 0xffffffff) return [];
  if (value < 256) return [Buffer.from([value])];
  const bytes = Buffer.from(value.toString(16).padStart(value > 0xffff ? 8 : 4, "0"), "hex");
  return [bytes, Buffer.from(bytes).reverse()];
}

function isForPeople(node: ts.Node): boolean {
  const { parent } = node;
  const isKind = ts.isBinaryExpression(parent) && [parent.left, parent.right].some(ts.isTypeOfExpression);
  return isKind || ts.isExpressionStatement(parent) || ts.findAncestor(node, ts.isThrowStatement) !== undefined;
}

/** What a literal adds to the fuzzer's dictionary. */
export function wordsOf(node: ts.Node): Buffer[] {
  if (ts.isNumericLiteral(node)) {
    const isCompared =
      ts.isBinaryExpression(node.parent) || ts.isCaseClause(node.parent) || ts.isVariableDeclaration(node.parent);
    return isCompared && Number(node.text) > 8 ? bytesOf(Number(node.text)) : [];
  }
  const isKey = ts.isIdentifier(node) && ts.isPropertyAssignment(node.parent) && node.parent.name === node;
  const isTable = isKey && !ts.findAncestor(node, ts.isReturnStatement);
  const texts = ts.isRegularExpressionLiteral(node)
    ? runsIn(node.text.slice(1, node.text.lastIndexOf("/")))
    : isTable || (ts.isStringLiteralLike(node) && !isForPeople(node))
      ? [(node as ts.Identifier).text]
      : [];
  return texts.filter(({ length }) => length > 0 && length <= LONGEST_WORD).map((text) => Buffer.from(text));
}
