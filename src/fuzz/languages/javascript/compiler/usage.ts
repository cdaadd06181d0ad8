/** What a function's body shows of an argument that has no declared type. */
import ts from "typescript";
import { hasBody, outermost, walk } from "./names";
import { isUntyped } from "./types";

const { SyntaxKind: Kind } = ts;
const DEEPEST = 3;

/** `checked-text` is only a test for a string, which code that wants bytes makes too. */
export type Use =
  "text" | "bytes" | "checked-text" | "callback" | "number" | "boolean" | "list" | "object" | "optional";

const MEMBERS: [RegExp, Use][] = [
  [
    /^(?:char(?:Code)?At|codePointAt|split|trim\w*|to(?:Locale)?(?:Lower|Upper)Case|replace(?:All)?|match(?:All)?)$/,
    "text",
  ],
  [/^(?:search|substr(?:ing)?|startsWith|endsWith|pad(?:Start|End)|normalize|localeCompare|repeat)$/, "text"],
  [
    /^(?:read(?:Big)?(?:U?[Ii]nt|Float|Double)\w*|subarray|byteLength|byteOffset|(?:utf8|ascii|latin1|hex)Slice)$/,
    "bytes",
  ],
  [/^(?:map|forEach|filter|reduce|join|some|every|push|pop|shift|sort)$/, "list"],
  [/^(?:call|apply)$/, "callback"],
  [/^(?:toFixed|toPrecision)$/, "number"],
];
const SHARED_MEMBERS = /^(?:length|slice|indexOf|lastIndexOf|includes|concat|at|toString)$/;
const TAKERS: [RegExp, Use][] = [
  [
    /^(?:JSON\.parse|(?:Number\.)?parse(?:Int|Float)|String|(?:de|en)codeURI(?:Component)?|unescape|atob|URL|URLSearchParams|RegExp|Date\.parse)$/,
    "text",
  ],
  [/\.(?:exec|test)$|^Buffer\.from$/, "checked-text"],
  [/^(?:Buffer\.isBuffer|ArrayBuffer\.isView)$|[dD]ecoder(?:\(.*\))?\.decode$/, "bytes"],
  [/^Array\.isArray$/, "list"],
  [/^Object\.(?:keys|entries|values)$/, "object"],
  [/^Math\.|^Number\.is/, "number"],
];
const TYPE_NAMES: Record<string, Use> = {
  string: "checked-text",
  number: "number",
  boolean: "boolean",
  function: "callback",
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

/** What `value[index]` is then used as. */
function usesOfElement(element: ts.Node, scope: ts.Node): Use[] {
  const { parent } = element;
  const held = ts.isVariableDeclaration(parent) ? mentionsOf(parent.name.getText(), scope) : [];
  return [element, ...held].map(outermost).flatMap((node): Use[] => {
    const other = otherSide(node);
    if (ts.isSwitchStatement(node.parent)) return /case\s*["']/.test(node.parent.caseBlock.getText()) ? ["text"] : [];
    if (!other || !ts.isBinaryExpression(node.parent)) return [];
    if (ts.isStringLiteral(other)) return other.text.length === 1 ? ["text"] : [];
    const isBitwise = /^(?:[&|^]|<<|>>>?)$/.test(node.parent.operatorToken.getText());
    return isBitwise || /^0x/i.test(other.getText()) ? ["bytes"] : [];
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
    if (call.expression === node) return ["callback"];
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

  const usesAt = (mention: ts.Node, scope: ts.Node): Use[] => {
    const node = outermost(mention);
    const { parent } = node;
    if (ts.isPropertyAccessExpression(parent)) {
      const member = parent.name.text;
      const isOptional: Use[] = parent.questionDotToken ? ["optional"] : [];
      const call = ts.isCallExpression(parent.parent) ? parent.parent.arguments[0] : undefined;
      if (member === "toString" && ts.isCallExpression(parent.parent)) {
        return !call ? ["checked-text"] : ts.isStringLiteral(call) ? ["bytes"] : [];
      }
      if (member === "indexOf" && call && ts.isStringLiteral(call)) return ["checked-text"];
      const use =
        MEMBERS.find(([pattern]) => pattern.test(member))?.[1] ?? (SHARED_MEMBERS.test(member) ? [] : "object");
      return [use, ...isOptional].flat() as Use[];
    }
    if (ts.isElementAccessExpression(parent)) return parent.expression === node ? usesOfElement(parent, scope) : [];
    if (ts.isTypeOfExpression(parent)) {
      const other = otherSide(outermost(parent));
      return other && ts.isStringLiteral(other) && Object.hasOwn(TYPE_NAMES, other.text)
        ? [TYPE_NAMES[other.text] ?? "optional"]
        : [];
    }
    if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) return usesInCall(node, parent);
    if (ts.isTemplateSpan(parent)) return [];
    const isTested =
      (ts.isPrefixUnaryExpression(parent) && parent.operator === Kind.ExclamationToken) ||
      ts.isIfStatement(parent) ||
      (ts.isConditionalExpression(parent) && parent.condition === node);
    if (isTested || ts.isSpreadAssignment(parent)) return ["optional"];
    if (ts.isVariableDeclaration(parent)) {
      return ts.isIdentifier(parent.name)
        ? follow(parent.name.text, scope)
        : ts.isObjectBindingPattern(parent.name)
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

/** Whether a function hands its parameter to the file system. */
export function isUsedAsPath(parameter: ts.ParameterDeclaration): boolean {
  const name = parameter.name.getText();
  let isPath =
    /^(?:file|path|dir|folder)\w*$|(?:File|Path|Dir)(?:name)?$/.test(name) &&
    /["'](?:node:)?(?:graceful-)?fs\b/.test(parameter.getSourceFile().text);
  walk(parameter.parent, (node) => {
    const isFileCall =
      ts.isCallExpression(node) &&
      /\bfs\w*\.|(?:read|write|append)File|create\w+Stream/.test(node.expression.getText());
    isPath ||= isFileCall && node.arguments[0]?.getText() === name;
  });
  return isPath;
}
