import ts from "typescript";

export type FunctionNode = ts.FunctionLikeDeclaration & { body: ts.ConciseBody };

export function hasBody(node: ts.Node): node is FunctionNode {
  return ts.isFunctionLike(node) && "body" in node && node.body !== undefined;
}

export function walk(node: ts.Node, visit: (node: ts.Node) => void): void {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

/** The node with the brackets and casts around it. */
export function outermost(node: ts.Node): ts.Node {
  const { parent } = node;
  const isWrapping =
    ts.isParenthesizedExpression(parent) ||
    ts.isAsExpression(parent) ||
    ts.isSatisfiesExpression(parent) ||
    ts.isNonNullExpression(parent);
  return isWrapping ? outermost(parent) : node;
}

/** `exports.Parser.prototype.parse` as `Parser.parse`. */
export function plainName(name: string): string {
  return name
    .replace(/^(?:module\.exports|exports|this)(?:\.|$)/, "")
    .replace(/\.prototype\b/g, "")
    .replace(/::|(?<=\w)#/g, ".");
}

function textOf(name: ts.Node): string {
  return ts.isStringLiteralLike(name) ? name.text : name.getText();
}

/** The name that a value gets from where it stands. */
function givenName(value: ts.Node): string | undefined {
  const node = outermost(value);
  const { parent } = node;
  if (ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name)) return parent.name.text;
  if (ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent)) return memberName(parent);
  if (!ts.isBinaryExpression(parent) || parent.right !== node) return undefined;
  const isNamed = parent.operatorToken.kind === ts.SyntaxKind.EqualsToken && /^[\w$.]+$/.test(parent.left.getText());
  return isNamed ? plainName(parent.left.getText()) || givenName(parent) : undefined;
}

function memberName(member: ts.NamedDeclaration): string {
  const owner = member.parent;
  const ownerName = (ts.isClassLike(owner) ? owner.name?.text : undefined) ?? givenName(owner);
  return [ownerName, member.name ? textOf(member.name) : "constructor"].filter(Boolean).join(".");
}

/** As in `Parser.parse`. Undefined for a function that is only passed on, as a callback is. */
export function nameOf(node: FunctionNode): string | undefined {
  if (ts.isFunctionDeclaration(node)) return node.name?.text ?? "default";
  if (!ts.isFunctionExpression(node) && !ts.isArrowFunction(node)) return memberName(node);
  const { parent } = outermost(node);
  const isDefault =
    ts.isExportAssignment(parent) || (ts.isBinaryExpression(parent) && parent.left.getText() === "module.exports");
  return givenName(node) ?? node.name?.text ?? (isDefault ? "default" : undefined);
}

/** What other code calls a function of this name. A constructor goes by its class. */
export function keyOf(name: string): string {
  return (
    name
      .replace(/\.constructor$/, "")
      .split(".")
      .at(-1) ?? name
  );
}

export function lineOf(node: ts.Node, position = node.getStart()): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(position).line + 1;
}
