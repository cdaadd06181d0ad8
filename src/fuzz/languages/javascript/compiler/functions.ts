/** The functions of a file, how a harness gets at each, and which one the user means. */
import ts from "typescript";
import type { Access, Survey } from "../facts";
import { commentsOf, isMarkedPrivate } from "./comments";
import { type FunctionNode, hasBody, keyOf, lineOf, nameOf, plainName, walk } from "./names";

export interface Declared {
  node: FunctionNode;
  name: string;
  /** Undefined if nothing outside its own scope can call it. */
  access: Access | undefined;
  isPublic: boolean;
}

function accessAlong(path: string[], node: FunctionNode, name: string, hidden?: string): Access {
  const at = path.indexOf("prototype");
  const isOldClass =
    /^[A-Z]/.test(keyOf(name)) && ts.isFunctionLike(node) && /\bthis\.\w+\s*=/.test(node.body.getText());
  const isConstructor = at < 0 && (ts.isConstructorDeclaration(node) || isOldClass);
  return at < 0
    ? { hidden, path, isConstructor }
    : { hidden, path: path.slice(0, at), method: path[at + 1], isConstructor };
}

/** For a function that loading the file did not turn up: one that is not exported, or is set on each instance. */
function accessByName(node: FunctionNode, name: string, { classes, declares }: Survey): Access | undefined {
  const [first = name, ...members] = name.replace(/\.constructor$/, "").split(".");
  const member = ts.isClassElement(node) ? node : ts.isPropertyDeclaration(node.parent) ? node.parent : undefined;
  const isOnInstance = member
    ? ts.isClassLike(member.parent) && !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static)
    : ts.isBinaryExpression(node.parent) && node.parent.left.getText().includes(".prototype.");
  const path = isOnInstance && members.length > 0 ? ["prototype", ...members] : members;
  if (name.includes("#") || ts.isAccessor(node)) return undefined;
  const exported = members.length > 0 ? classes.get(first) : undefined;
  if (exported) return accessAlong([...exported, ...path], node, name);
  const outer = ts.findAncestor(node.parent, hasBody);
  if (declares && (!declares(first) || (outer && nameOf(outer)))) return undefined;
  return accessAlong(path, node, name, first);
}

function isPrivate(node: FunctionNode, access: Access): boolean {
  const holder = ts.isPropertyDeclaration(node.parent) ? node.parent : node;
  const isModified = ts.getCombinedModifierFlags(holder) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  const isUnderscored = [...access.path, access.method].some((name) => name?.startsWith("_"));
  // A function that a module exports by itself is public, though its comment may be older than that.
  const isMarked = isMarkedPrivate(commentsOf(node)) && access.path.length + Number(Boolean(access.method)) > 0;
  return access.hidden !== undefined || Boolean(isModified) || isUnderscored || isMarked;
}

export function functionsIn(tree: ts.SourceFile, survey: Survey): Declared[] {
  const found: Declared[] = [];
  walk(tree, (node) => {
    if (!hasBody(node)) return;
    const exported = survey.functions.get(node.getStart());
    const name = nameOf(node) ?? (exported && (plainName(exported.join(".")) || "default"));
    if (name === undefined) return;
    const access = exported ? accessAlong(exported, node, name) : accessByName(node, name, survey);
    found.push({ node, name, access, isPublic: access !== undefined && !isPrivate(node, access) });
  });
  return found;
}

/** Every name that a function answers to. */
export function namesOf({ node, name, access }: Declared): string[] {
  const exported = access && !access.hidden ? [...access.path, access.method ?? []].flat().join(".") || "default" : [];
  const own = ts.isFunctionExpression(node) ? (node.name?.text ?? []) : [];
  return [name, name.replace(/\.constructor$/, ""), exported, own].flat();
}

/** The functions that a name or `:LINE` may mean, likeliest first. */
export function matching(functions: readonly Declared[], wanted: string): Declared[] {
  const line = Number(/^:(\d+)$/.exec(wanted)?.[1]);
  if (line) {
    const holds = ({ node }: Declared) => {
      const start = ts.findAncestor(
        node,
        (each) => ts.isStatement(each) || ts.isClassElement(each) || ts.isObjectLiteralElement(each),
      );
      return Math.max(lineOf(start ?? node), lineOf(node) - 1) <= line && line <= lineOf(node, node.end);
    };
    const around = functions.filter(holds).reverse();
    return [...around.filter(({ access }) => access), ...around];
  }
  const name = plainName(wanted) || "default";
  const rank = (declared: Declared): number => {
    const names = namesOf(declared);
    const isPart = names.some((each) => each.endsWith(`.${name}`) || name.endsWith(`.${each}`));
    const fit = declared.name === name ? 3 : names.includes(name) ? 2 : Number(isPart);
    return fit && fit + 4 * Number(declared.access !== undefined) + 2 * Number(declared.isPublic);
  };
  return functions.filter(rank).sort((a, b) => rank(b) - rank(a));
}

/** Where the file's functions mention `callee`, by its name. */
export function callersOf(functions: readonly Declared[], callee: Declared): { caller: Declared; line: number }[] {
  const key = keyOf(callee.name);
  const byNode = new Map<ts.Node, Declared>(functions.map((declared) => [declared.node, declared]));
  const found: { caller: Declared; line: number }[] = [];
  walk(callee.node.getSourceFile(), (node) => {
    if (!ts.isMemberName(node) || node.text !== key) return;
    const isProperty = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node;
    if (
      isProperty
        ? /^(?:JSON|Date|Math)$/.test(node.parent.expression.getText())
        : (node.parent as ts.NamedDeclaration).name === node
    )
      return;
    const caller = byNode.get(ts.findAncestor(node, (each) => byNode.has(each)) ?? node);
    if (caller && caller !== callee) found.push({ caller, line: lineOf(node) });
  });
  return found;
}
