/** What a function's body shows of an argument that has no declared type. */
import ts from "typescript";
import { hasBody, outermost, walk } from "./names";
import { isUntyped } from "./types";

const { SyntaxKind: Kind } = ts;
const DEEPEST = 3;

/**
 * `checked-text` is only a test for a string, which code that wants bytes makes too. `asked` is a callback whose result
 * is used.
 */
export type Use =
  | "text"
  | "bytes"
  | "array-buffer"
  | "checked-text"
  | "callback"
  | "asked"
  | "number"
  | "boolean"
  | "list"
  | "object"
  | "optional";

const MEMBERS: [RegExp, Use][] = [
  [
    /^(?:char(?:Code)?At|codePointAt|split|trim\w*|to(?:Locale)?(?:Lower|Upper)Case|replace(?:All)?|match(?:All)?)$/,
    "text",
  ],
  [/^(?:search|substr(?:ing)?|startsWith|endsWith|pad(?:Start|End)|normalize|localeCompare|repeat)$/, "text"],
  [/^(?:read(?:Big)?(?:U?[Ii]nt|Float|Double)\w*|subarray|(?:utf8|ascii|latin1|hex)Slice)$/, "bytes"],
  [/^(?:map|forEach|filter|reduce|join|some|every|push|pop|shift|sort)$/, "list"],
  [/^(?:call|apply)$/, "asked"],
  [/^(?:toFixed|toPrecision)$/, "number"],
];
const SHARED_MEMBERS = /^(?:indexOf|lastIndexOf|includes|concat|at)$/;
const TAKERS: [RegExp, Use][] = [
  [
    /^(?:JSON\.parse|(?:Number\.)?parse(?:Int|Float)|String|(?:de|en)codeURI(?:Component)?|unescape|atob|URL|URLSearchParams|RegExp|Date\.parse)$/,
    "text",
  ],
  [/\.(?:exec|test)$|^Buffer\.from$/, "checked-text"],
  [/^(?:Buffer\.isBuffer|ArrayBuffer\.isView)$|[dD]ecoder(?:\(.*\))?\.decode$/, "bytes"],
  [/^DataView$/, "array-buffer"],
  [/^Array\.isArray$/, "list"],
  [/^Object\.(?:keys|entries|values)$/, "object"],
  [/^Math\.|^Number\.is/, "number"],
];
const TYPE_NAMES: Record<string, Use> = {
  string: "checked-text",
  number: "number",
  boolean: "boolean",
  function: "optional",
  undefined: "optional",
  object: "object",
};
const ARITHMETIC = /^(?:[-*/%&|^]|<<|>>>?|[<>]=?)=?$/;

function isNothing(node: ts.Node): boolean {
  return /^(?:undefined|null|void 0)$/.test(node.getText());
}

function otherSide(node: ts.Node): ts.Expression | undefined {
  const { parent } = node;
  return ts.isBinaryExpression(parent) ? (parent.left === node ? parent.right : parent.left) : undefined;
}

/** What an item of the value is used as, where it stands or under the name that it is given. */
function usesOfItem(item: ts.Node, scope: ts.Node): Use[] {
  const { parent } = item;
  const isAssigned =
    ts.isBinaryExpression(parent) && parent.right === item && parent.operatorToken.kind === Kind.EqualsToken;
  const holder = ts.isVariableDeclaration(parent) ? parent.name : isAssigned ? parent.left : undefined;
  return [item, ...(holder ? mentionsOf(holder.getText(), scope) : [])].map(outermost).flatMap((node): Use[] => {
    const cases = ts.isSwitchStatement(node.parent) ? node.parent.caseBlock.clauses.filter(ts.isCaseClause) : [];
    const other = otherSide(node) ?? cases[0]?.expression;
    if (other && ts.isStringLiteral(other)) return other.text.length === 1 ? ["text"] : [];
    const operator = ts.isBinaryExpression(node.parent) ? node.parent.operatorToken.getText() : "";
    return /^(?:[&|^]|<<|>>>?)$/.test(operator) || (other && ts.isNumericLiteral(other)) ? ["bytes"] : [];
  });
}

function usesInOperation(node: ts.Node, operation: ts.BinaryExpression): Use[] {
  const operator = operation.operatorToken.getText();
  const other = otherSide(node) ?? node;
  if (/^(?:\|\||\?\?|&&)=?$/.test(operator)) return operation.left === node ? ["optional"] : [];
  if (operator === "instanceof") return /^(?:Uint8Array|Buffer)$/.test(other.getText()) ? ["bytes"] : [];
  if (isNothing(other)) return ["optional"];
  if (ts.isStringLiteralLike(other) && operator !== "in") return ["checked-text"];
  if (other.kind === Kind.TrueKeyword || other.kind === Kind.FalseKeyword) return ["boolean"];
  return ARITHMETIC.test(operator) ? ["number"] : [];
}

/** Each place where `name`, or `this.name`, is read, until it is given another value for good. */
function mentionsOf(name: string, scope: ts.Node): ts.Node[] {
  const found: ts.Node[] = [];
  let end = Number.POSITIVE_INFINITY;
  const visit = (node: ts.Node): void => {
    if (node !== scope && ts.isFunctionLike(node) && node.parameters.some((each) => each.name.getText() === name))
      return;
    const isMention = (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) && node.getText() === name;
    if (!isMention) return void ts.forEachChild(node, visit);
    const { parent } = node;
    if ((parent as ts.NamedDeclaration).name === node || node.pos >= end) return;
    const isAssigned =
      ts.isBinaryExpression(parent) && parent.left === node && parent.operatorToken.kind === Kind.EqualsToken;
    if (!isAssigned) found.push(node);
    else if (parent.parent.parent?.parent === scope && !/\|\||\?/.test(parent.right.getText())) end = parent.end;
  };
  visit(scope);
  return found;
}

/** The uses of a parameter, in its function and in those that it is passed to. */
export function usesOf(checker: ts.TypeChecker, parameter: ts.ParameterDeclaration, depth = 0): Use[] {
  const followed = new Set<string>();

  const usesInCall = (node: ts.Node, call: ts.CallExpression | ts.NewExpression): Use[] => {
    if (call.expression === node) {
      const isIgnored =
        ts.isExpressionStatement(call.parent) || ts.isReturnStatement(call.parent) || ts.isArrowFunction(call.parent);
      return [isIgnored ? "callback" : "asked"];
    }
    const index = call.arguments?.indexOf(node as ts.Expression) ?? -1;
    const known = index === 0 && TAKERS.find(([pattern]) => pattern.test(call.expression.getText()));
    if (known) return [known[1]];
    const taker = checker.getResolvedSignature(call)?.declaration?.parameters[index];
    if (!taker || !ts.isParameter(taker) || taker.dotDotDotToken || depth >= DEEPEST) return [];
    const type = checker.getTypeAtLocation(taker);
    if (isUntyped(type)) return usesOf(checker, taker, depth + 1);
    const name = checker.typeToString(type);
    if (/^(?:Buffer|Uint8Array)/.test(name)) return ["bytes"];
    return name === "object" ? [] : [TYPE_NAMES[name] ?? []].flat();
  };

  const usesOfMember = (access: ts.PropertyAccessExpression, scope: ts.Node): Use[] => {
    const member = access.name.text;
    const call = ts.isCallExpression(access.parent) && access.parent.expression === access ? access.parent : undefined;
    if (!call) return member === "length" ? [] : /^byte(?:Length|Offset)$/.test(member) ? ["bytes"] : ["object"];
    const [first] = call.arguments;
    const takesText = first !== undefined && ts.isStringLiteral(first);
    if (member === "toString") return !first ? ["checked-text"] : takesText ? ["bytes"] : [];
    // A part of it is of its own kind.
    if (member === "slice") return usesAt(call, scope).filter((use) => /text|bytes/.test(use));
    if (SHARED_MEMBERS.test(member)) return takesText ? ["checked-text"] : [];
    return [MEMBERS.find(([pattern]) => pattern.test(member))?.[1] ?? "object"];
  };

  const usesAt = (mention: ts.Node, scope: ts.Node): Use[] => {
    const node = outermost(mention);
    const { parent } = node;
    if (ts.isPropertyAccessExpression(parent)) {
      return [...usesOfMember(parent, scope), ...(parent.questionDotToken ? (["optional"] as const) : [])];
    }
    if (ts.isElementAccessExpression(parent)) return parent.expression === node ? usesOfItem(parent, scope) : [];
    if (ts.isForOfStatement(parent) && ts.isVariableDeclarationList(parent.initializer)) {
      return parent.initializer.declarations.flatMap(({ name }) => usesOfItem(name, parent));
    }
    if (ts.isTypeOfExpression(parent)) {
      const other = otherSide(outermost(parent));
      return other && ts.isStringLiteral(other) && Object.hasOwn(TYPE_NAMES, other.text)
        ? [TYPE_NAMES[other.text] ?? "optional"]
        : [];
    }
    if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) return usesInCall(node, parent);

    const isTested =
      (ts.isPrefixUnaryExpression(parent) && parent.operator === Kind.ExclamationToken) ||
      ts.isIfStatement(parent) ||
      (ts.isConditionalExpression(parent) && parent.condition === node);
    if (isTested || ts.isSpreadAssignment(parent)) return ["optional"];
    if (ts.isVariableDeclaration(parent)) {
      if (ts.isIdentifier(parent.name)) return follow(parent.name.text, scope);
      return ts.isObjectBindingPattern(parent.name) && !/^\{\s*length\s*\}$/.test(parent.name.getText())
        ? ["object"]
        : [];
    }
    if (!ts.isBinaryExpression(parent)) return [];
    if (parent.operatorToken.kind !== Kind.EqualsToken) return usesInOperation(node, parent);
    const holder = parent.left.getText();
    return follow(
      holder,
      holder.startsWith("this.") ? (ts.findAncestor(node, ts.isClassLike) ?? node.getSourceFile()) : scope,
    );
  };

  function follow(name: string, scope: ts.Node): Use[] {
    if (followed.has(name)) return [];
    followed.add(name);
    return mentionsOf(name, scope).flatMap((mention) => usesAt(mention, scope));
  }

  if (ts.isObjectBindingPattern(parameter.name)) return ["object"];
  if (!ts.isIdentifier(parameter.name)) return ["list"];
  return hasBody(parameter.parent) ? follow(parameter.name.text, parameter.parent) : [];
}

/** Whether a parameter has the name of a path, in a file that uses the file system. */
export function isNamedAsPath(parameter: ts.ParameterDeclaration): boolean {
  return (
    /^(?:file|path|dir|folder)\w*$|(?:File|Path|Dir)(?:name)?$/.test(parameter.name.getText()) &&
    /["'](?:node:)?(?:graceful-)?fs\b/.test(parameter.getSourceFile().text)
  );
}

/** Whether a function hands its parameter to the file system. */
export function isUsedAsPath(parameter: ts.ParameterDeclaration): boolean {
  const name = parameter.name.getText();
  let isPath = false;
  walk(parameter.parent, (node) => {
    const isFileCall =
      ts.isCallExpression(node) &&
      /\bfs\w*\.|(?:read|write|append)File|create\w+Stream/.test(node.expression.getText());
    isPath ||= isFileCall && node.arguments[0]?.getText() === name;
  });
  return isPath;
}
