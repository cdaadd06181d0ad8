/**
 * Counts each statement and branch of a source file as it was written, before TypeScript is compiled. Text is only
 * inserted, and never a line break, so the same counters guide the fuzzer and give coverage on the original lines.
 */
import ts from "typescript";
import { BASE, COMPARE, COUNTS, type Unit } from "../units";
import { errorsDocumentedFor } from "./comments";
import { type FunctionNode, hasBody, keyOf, lineOf, nameOf } from "./names";
import { wordsOf } from "./words";

const { SyntaxKind: Kind } = ts;
const EQUALITY = [
  Kind.EqualsEqualsToken,
  Kind.EqualsEqualsEqualsToken,
  Kind.ExclamationEqualsToken,
  Kind.ExclamationEqualsEqualsToken,
];
const SHORT_CIRCUIT = [Kind.AmpersandAmpersandToken, Kind.BarBarToken, Kind.QuestionQuestionToken];

export interface Instrumented {
  code: string;
  units: Unit[];
  counters: number;
}

function isDirective(node: ts.Node): boolean {
  return ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);
}

/** Whether a statement does something where it stands. */
function runs(node: ts.Node): boolean {
  const isDeclaration =
    ts.isFunctionDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
  return !isDeclaration && !isDirective(node) && !ts.isBlock(node) && !ts.isEmptyStatement(node);
}

/** A constant that the fuzzer would be slow to hit a byte at a time. */
function isHardToHit(node: ts.Node): node is ts.StringLiteral | ts.NumericLiteral {
  return ts.isStringLiteral(node)
    ? node.text.length > 1 && !node.getText().includes("\n")
    : ts.isNumericLiteral(node) && Number(node.text) > 255;
}

export function instrument(file: string, source: string): Instrumented {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const units: Unit[] = [];
  // The walk makes them in the order in which they must stand where several share a place.
  const edits: [at: number, text: string][] = [];
  let counters = 0;
  const count = (list: Unit["lines"], node: ts.Node): string => {
    list.push([lineOf(node), counters]);
    return `${COUNTS}[${BASE}+${counters++}]++`;
  };
  const around = (node: ts.Node, before: string, after: string, inside: () => void): void => {
    edits.push([node.getStart(), before]);
    inside();
    edits.push([node.end, after]);
  };

  const open = (node: ts.Node, name: string | undefined, outer: Unit | undefined): Unit => {
    const unit: Unit = {
      name: name ?? outer?.name ?? "(anonymous)",
      key: name === undefined ? "" : keyOf(name),
      parent: outer && units.lastIndexOf(outer),
      start: node.getStart(),
      line: lineOf(node),
      endLine: lineOf(node, node.end),
      entry: undefined,
      lines: [],
      branches: [],
      mentions: [],
      words: [],
      documented: name === undefined ? [] : errorsDocumentedFor(node),
    };
    units.push(unit);
    return unit;
  };

  const visitFunction = (node: FunctionNode, outer: Unit | undefined): void => {
    const unit = open(node, nameOf(node), outer);
    for (const parameter of node.parameters) visit(parameter, unit);
    const { body } = node;
    unit.entry = counters;
    if (!ts.isBlock(body)) {
      around(body, `(${count(unit.lines, body)}, `, ")", () => visit(body, unit));
      return;
    }
    const first = body.statements.find((statement) => !isDirective(statement));
    edits.push([first?.getStart() ?? body.end - 1, `;${count(unit.lines, node)};`]);
    visit(body, unit);
  };

  /** The body of an `if` or a loop, which may have no braces of its own. */
  const visitBody = (body: ts.Statement, unit: Unit, branch: ts.Node | undefined): void => {
    const added = [branch && count(unit.branches, branch), runs(body) && count(unit.lines, body)];
    around(body, `{${added.filter(Boolean).join(";")};`, "}", () => visit(body, unit));
  };
  const visitValue = (value: ts.Expression, unit: Unit, branch: ts.Node): void =>
    around(value, `(${count(unit.branches, branch)}, `, ")", () => visit(value, unit));
  const visitCompared = (value: ts.Expression, constants: ts.Node[], unit: Unit): void => {
    const texts = constants.map((constant) => constant.getText());
    const constant = texts.length > 1 ? `[${texts.join(",")}]` : texts[0];
    if (texts.length === 0 || ts.isTypeOfExpression(value)) visit(value, unit);
    else around(value, `${COMPARE}((`, `), ${constant}, ${value.pos})`, () => visit(value, unit));
  };

  /** Visits a node that steers the code, and says whether it was one. */
  const visitFlow = (node: ts.Node, unit: Unit): boolean => {
    if (ts.isBlock(node) || ts.isCaseOrDefaultClause(node)) {
      if (ts.isCaseClause(node)) visit(node.expression, unit);
      if (!ts.isBlock(node)) edits.push([node.statements.pos, `${count(unit.branches, node)};`]);
      for (const statement of node.statements) {
        if (runs(statement)) edits.push([statement.getStart(), `${count(unit.lines, statement)};`]);
        visit(statement, unit);
      }
    } else if (ts.isIfStatement(node)) {
      visit(node.expression, unit);
      visitBody(node.thenStatement, unit, node);
      if (node.elseStatement) visitBody(node.elseStatement, unit, node);
      else edits.push([node.end, `else{${count(unit.branches, node)}}`]);
    } else if (ts.isIterationStatement(node, false)) {
      ts.forEachChild(node, (child) =>
        child === node.statement ? visitBody(node.statement, unit, undefined) : visit(child, unit),
      );
    } else if (ts.isSwitchStatement(node)) {
      const cases = node.caseBlock.clauses.filter(ts.isCaseClause).map(({ expression }) => expression);
      visitCompared(node.expression, cases.filter(isHardToHit), unit);
      visit(node.caseBlock, unit);
    } else if (ts.isConditionalExpression(node)) {
      visit(node.condition, unit);
      for (const value of [node.whenTrue, node.whenFalse]) visitValue(value, unit, node);
    } else if (ts.isBinaryExpression(node) && SHORT_CIRCUIT.includes(node.operatorToken.kind)) {
      visit(node.left, unit);
      visitValue(node.right, unit, node.right);
    } else if (ts.isBinaryExpression(node) && EQUALITY.includes(node.operatorToken.kind)) {
      visitCompared(node.left, [node.right].filter(isHardToHit), unit);
      visitCompared(node.right, [node.left].filter(isHardToHit), unit);
    } else return false;
    return true;
  };

  function visit(node: ts.Node, unit: Unit | undefined): void {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    if (hasBody(node)) {
      visitFunction(node, unit);
      return;
    }
    // A function with no name and none around it wraps a module, so its declarations stand alone too.
    const isOuter = !unit || (!unit.key && unit.parent === undefined);
    const isDeclared =
      (ts.isVariableDeclaration(node) && node.initializer && !hasBody(node.initializer)) || ts.isEnumDeclaration(node);
    const owner = isOuter && isDeclared && ts.isIdentifier(node.name) ? open(node, node.name.text, undefined) : unit;
    if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) {
      const isProperty = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node;
      owner?.mentions.push(isProperty ? `.${node.text}` : node.text);
    }
    for (const word of wordsOf(node)) owner?.words.push(word.toString("base64"));
    if (owner?.entry !== undefined && visitFlow(node, owner)) return;
    ts.forEachChild(node, (child) => visit(child, owner));
  }

  visit(tree, undefined);
  for (const unit of units)
    Object.assign(unit, { mentions: [...new Set(unit.mentions)], words: [...new Set(unit.words)] });
  edits.sort((a, b) => a[0] - b[0]);
  // The space keeps a keyword from running into what is added, as in `return"a"==b`.
  const pieces = edits.map(([at, text], index) => `${source.slice(edits[index - 1]?.[0] ?? 0, at)} ${text}`);
  return { code: pieces.join("") + source.slice(edits.at(-1)?.[0] ?? 0), units, counters };
}
