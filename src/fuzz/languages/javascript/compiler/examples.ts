/** What a project's tests, documents and comments show of how a function is called. */
import path from "node:path";
import ts from "typescript";
import { walk } from "./names";
import type { Project } from "./program";

const MOST_SAMPLES = 400;
const LONGEST_SAMPLE = 4096;
const FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*(\w*).*\r?\n([\s\S]*?)^[ \t]*\1/gm;
const CODE = /^(?:|[cm]?[jt]sx?|javascript|typescript|node)$/i;
const NO_DATA = /^(?:sh|bash|shell|console|zsh|diff)$/i;
const TITLED = /^(?:describe|it|test|suite|require|import|console)\b/;

export interface Examples {
  /** The arguments of each call. */
  calls: (readonly ts.Expression[])[];
  samples: Buffer[];
}

/** The bytes that an expression spells out. */
function bytesIn(node: ts.Node): Buffer | undefined {
  if (ts.isStringLiteralLike(node)) {
    const encoding = ts.isCallExpression(node.parent) ? node.parent.arguments[1]?.getText().slice(1, -1) : undefined;
    return Buffer.from(node.text, encoding && Buffer.isEncoding(encoding) ? encoding : "utf8");
  }
  const isBytes =
    ts.isArrayLiteralExpression(node) && node.elements.length > 2 && node.elements.every(ts.isNumericLiteral);
  return isBytes ? Buffer.from(node.elements.map((element) => Number(element.getText()))) : undefined;
}

/** What a variable was first given, if the argument is one. */
function writtenOut(argument: ts.Expression): ts.Expression {
  let value: ts.Expression | undefined;
  if (!ts.isIdentifier(argument)) return argument;
  const scope = ts.findAncestor(argument, (node) => ts.isBlock(node) || ts.isSourceFile(node));
  scope?.forEachChild((statement) => {
    const declarations =
      ts.isVariableStatement(statement) && statement.pos < argument.pos ? statement.declarationList.declarations : [];
    value = declarations.find(({ name }) => name.getText() === argument.text)?.initializer ?? value;
  });
  return value ?? argument;
}

/** The names under which a file imports a module as a whole. */
function aliasesIn(code: string, modules: readonly string[]): string[] {
  const imports = code.matchAll(/\b([\w$]+)\s*(?:=\s*require\s*\(|from)\s*["']([^"']+)["']/g);
  const isOurs = (specifier: string) =>
    /^[./]+$/.test(specifier) || modules.includes(specifier) || modules.includes(path.parse(specifier).name);
  return [...imports].flatMap(([, name = "", specifier = ""]) => (isOurs(specifier) ? name : []));
}

/** `names` are what the function goes by. With `isWholeModule`, so is any name that its module is imported under. */
export function findExamples(
  project: Project,
  files: readonly string[],
  names: readonly string[],
  isWholeModule: boolean,
): Examples {
  const modules = [project.packageName ?? "", path.parse(project.tree.fileName).name];
  const calls: Examples["calls"] = [];
  const near: Buffer[] = [];
  const far: Buffer[] = [];

  const read = (tree: ts.SourceFile, called: readonly string[], takesAll: boolean): void =>
    walk(tree, (node) => {
      if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
        const callee = node.expression.getText();
        const isOurs = called.includes(callee.split(".").at(-1) ?? "") && !/^(?:JSON|Date|url|path)\./.test(callee);
        const values = isOurs ? (node.arguments ?? []).map(writtenOut) : [];
        if (isOurs) calls.push(values);
        for (const argument of values) walk(argument, (part) => near.push(...[bytesIn(part) ?? []].flat()));
      }
      const value = takesAll ? bytesIn(node) : undefined;
      const isTitle = value && ts.isCallExpression(node.parent) && TITLED.test(node.parent.expression.getText());
      if (value && !isTitle && !ts.isImportDeclaration(node.parent)) far.push(value);
    });
  const parse = (code: string) =>
    ts.createSourceFile("example.ts", code.replace(/^> /gm, ""), ts.ScriptTarget.Latest, true);

  read(project.tree, names, false);
  for (const tree of [project.tree, ...project.declarations.map((each) => each.tree)]) {
    for (const [comment] of tree.text.matchAll(/\/\*\*[\s\S]*?\*\//g)) {
      const lines = comment.split("\n").filter((line) => names.some((name) => line.includes(`${name}(`)));
      for (const line of lines) read(parse(line.replace(/^\s*\/?\*+/, "")), names, false);
    }
  }
  for (const file of files) {
    const text = ts.sys.readFile(file) ?? "";
    const called = [...names, ...(isWholeModule ? aliasesIn(text, modules) : [])];
    const isDocument = /\.(?:md|markdown)$/i.test(file);
    if (!isDocument && called.some((name) => text.includes(name))) read(parse(text), called, true);
    for (const [, , language = "", code = ""] of isDocument ? text.matchAll(FENCE) : []) {
      if (language && CODE.test(language)) read(parse(code), called, true);
      else if (!NO_DATA.test(language)) {
        far.push(Buffer.from(code));
        if (!language) read(parse(code), called, false);
      }
    }
  }
  const samples = [...near, ...far].filter(({ length }) => length > 0 && length <= LONGEST_SAMPLE);
  return {
    calls,
    samples: [...new Map(samples.map((each) => [each.toString("latin1"), each])).values()].slice(0, MOST_SAMPLES),
  };
}
