import { type AstNode, children } from "../ast";
import {
  arrayLengthOf,
  type CFunction,
  type Declarations,
  emptyDeclarations,
  type Membership,
  revealHandles,
  type Variable,
} from "../declarations";
import { isSource } from "../dialect";
import { splitList } from "../outline";
import type { Preprocessed } from "../preprocessed";
import { type CType, parseType } from "../types";
import { qualify, withoutTemplateArguments } from "./names";
import { createSpeller, flattenScopes, guessArgument, type Scoped, type Speller, tagOf, typeNames } from "./scopes";

const FUNCTION = /^(?:Function|CXXMethod|CXXConstructor)Decl$/;

/** What reading any one declaration needs. */
interface Reader {
  source: Preprocessed;
  all: readonly Scoped[];
  spell: Speller;
  types: Map<string, string>;
  into: Declarations;
}

function readType({ spell, types }: Reader, node: AstNode, scope: string, bindings?: Map<string, string>): CType {
  const { qualType = "", desugaredQualType } = node.type ?? {};
  // With `T` a pointer, the `const` of `const T &` is the pointer's own.
  const isPointer = bindings?.get(/^const (\w+)(?: &)?$/.exec(qualType)?.[1] ?? "")?.endsWith("*");
  const type = parseType(spell(isPointer ? qualType.replace("const ", "") : qualType, scope, bindings), types);
  // Only the compiler can see through such names as `std::string::size_type`.
  const isOpaque = type.kind === "unknown" || (type.kind === "standard" && /::\w*type$/.test(type.name));
  if (!isOpaque || !desugaredQualType) return type;
  return { ...parseType(spell(desugaredQualType, scope, bindings), types), spelling: type.spelling };
}

function readVariable(
  reader: Reader,
  node: AstNode,
  index: number,
  scope: string,
  bindings?: Map<string, string>,
): Variable {
  const offset = node.loc?.offset ?? 0;
  const written = node.kind === "ParmVarDecl" && node.init ? reader.source.skeleton.slice(offset, offset + 400) : "";
  const value = /=(.*)/s.exec(written)?.[1];
  const [first] = splitList(value?.replace(/^#.*/gm, "") ?? "");
  const isText = first?.includes('"') || first?.includes("'");
  return {
    name: node.name ?? `argument${index + 1}`,
    type: readType(reader, node, scope, bindings),
    arrayLength: arrayLengthOf(node, reader.source),
    defaultValue: first && (isText ? first : reader.spell(first.replace(/\s+/g, " "), scope, bindings)),
  };
}

function readClass(reader: Reader, { node, scope, isPublic }: Scoped, tag: string): void {
  const { into, source, spell, types } = reader;
  const inside = qualify(scope, node.name ?? "");
  const own = new Set(node.inner);
  const visible = reader.all.filter((member) => own.has(member.node) && (member.isPublic || !isPublic));
  const fields = visible.filter((member) => member.node.kind === "FieldDecl" && member.node.name);
  const { file } = source.locate(node.loc?.offset ?? 0);
  into.records.set(
    tag,
    fields.map((field, index) => readVariable(reader, field.node, index, inside)),
  );
  if (isSource(file)) into.opaque.add(tag);

  const destructor = children(node, "CXXDestructorDecl").find(({ isImplicit }) => !isImplicit);
  const bases = (node.bases ?? [])
    .filter(({ access }) => access === "public")
    .map(({ type }) => parseType(spell(type.qualType, inside), types));
  into.classes.set(tag, {
    spelling: spell(tag.replace("struct ", ""), scope),
    file,
    bases: bases.flatMap((base) => (base.kind === "record" ? base.tag : [])),
    isAbstract: node.definitionData?.isAbstract ?? false,
    hasBehaviour: !node.definitionData?.isPOD || visible.some((member) => FUNCTION.test(member.node.kind ?? "")),
    hasImplicitConstructor: !node.definitionData?.hasUserDeclaredConstructor,
    hasPublicDestructor: !destructor || visible.some((member) => member.node === destructor),
    isPublic,
  });
}

function membership({ node, scope, isPublic }: Scoped): Membership | undefined {
  if (node.kind === "FunctionDecl") return undefined;
  const isStatic = node.storageClass === "static";
  return {
    of: `struct ${scope}`,
    kind: node.kind === "CXXConstructorDecl" ? "constructor" : isStatic ? "static" : "method",
    isConst: /\) const\b[^)]*(?:\(.*\))?$/.test(node.type?.qualType ?? ""),
    isPublic,
    isPure: node.pure ?? false,
  };
}

/** Arguments for a function template, and the list that a call must give because they cannot be deduced. */
function instantiate({ spell, all }: Reader, { node, scope, templateParameters }: Scoped) {
  const bindings = new Map<string, string>();
  const signature = children(node, "ParmVarDecl")
    .map(({ type }) => type?.qualType)
    .join();
  let needed = 0;
  for (const [index, parameter] of templateParameters.entries()) {
    const isDeduced = parameter.name !== undefined && new RegExp(String.raw`\b${parameter.name}\b`).test(signature);
    const fallback = isDeduced ? undefined : parameter.defaultArg?.type?.qualType;
    bindings.set(
      parameter.name ?? `${index}`,
      fallback ? spell(fallback, scope, bindings) : guessArgument(parameter, all),
    );
    if (!isDeduced && !parameter.defaultArg && !parameter.isParameterPack) needed = index + 1;
  }
  return { bindings, list: needed > 0 ? `<${[...bindings.values()].slice(0, needed).join(", ")}>` : undefined };
}

function readFunction(reader: Reader, scoped: Scoped): CFunction {
  const { node, scope, isLocal } = scoped;
  const { bindings, list } = instantiate(reader, scoped);
  const type = readType(reader, node, scope, bindings);
  const member = membership(scoped);
  const name = member?.kind === "constructor" ? withoutTemplateArguments(node.name ?? "") : (node.name ?? "");
  return {
    name: qualify(scope, name),
    member,
    isTemplate: scoped.templateParameters.length > 0,
    templateArguments: list,
    returns: type.kind === "function" ? type.returns : type,
    parameters: children(node, "ParmVarDecl")
      .filter(({ isParameterPack }) => !isParameterPack)
      .map((parameter, index) => readVariable(reader, parameter, index, scope, bindings)),
    variadic: node.variadic ?? false,
    isStatic: isLocal || (!member && node.storageClass === "static"),
    places: [],
    body: "",
  };
}

/** Adds one more declaration of a function. Its definition names the parameters that the body uses. */
function addPlace(fn: CFunction, node: AstNode, source: Preprocessed): void {
  const offset = node.loc?.offset ?? 0;
  const definition = source.definitions.find(({ at }) => at === offset);
  const { file, line } = source.locate(offset);
  fn.places.push({ file, line, defines: definition !== undefined });
  if (!definition) return;
  // A constructor's initialisers use its parameters as its body does.
  fn.body = (/\)\s*:[^:].*/s.exec(definition.header)?.[0] ?? "") + definition.body;
  const names = children(node, "ParmVarDecl");
  fn.parameters = fn.parameters.map((parameter, index) => ({
    ...parameter,
    name: names[index]?.name ?? parameter.name,
    declaredName: parameter.name,
  }));
}

/** Reads the syntax tree of the user's part of a C++ file. */
export function readCppDeclarations(nodes: readonly AstNode[], source: Preprocessed): Declarations {
  const all = flattenScopes(nodes);
  const spell = createSpeller(all);
  const reader = {
    source,
    all,
    spell,
    types: typeNames(all, spell, source.systemText),
    into: emptyDeclarations("c++"),
  };
  revealHandles(
    reader.types,
    all.map(({ node }) => node).filter(({ kind }) => kind === "FunctionDecl"),
  );
  const { functions, enums } = reader.into;
  for (const [, name = ""] of source.systemText.matchAll(/^struct (\w+)\s*\{/gm)) {
    if (reader.types.has(name)) continue;
    reader.types.set(name, `struct ${name}`);
    reader.into.records.set(`struct ${name}`, []);
  }
  const byId = new Map<string | undefined, CFunction>();

  for (const scoped of all) {
    const { node, scope } = scoped;
    if (node.kind === "EnumDecl" || (node.kind === "CXXRecordDecl" && node.completeDefinition)) {
      const tag = tagOf(scoped, all);
      const inside = qualify(scope, node.name ?? "");
      const constants = children(node, "EnumConstantDecl").map(({ name = "" }) => spell(qualify(inside, name), ""));
      if (constants.length > 0) enums.set(tag ?? `enum ${node.id}`, constants);
      if (tag && node.kind === "CXXRecordDecl") readClass(reader, scoped, tag);
    } else if (FUNCTION.test(node.kind ?? "") && !node.explicitlyDeleted && node.explicitlyDefaulted !== "deleted") {
      const earlier = node.previousDecl ? byId.get(node.previousDecl) : undefined;
      const fn = earlier ?? readFunction(reader, scoped);
      byId.set(node.id, fn);
      addPlace(fn, node, source);
      if (earlier) continue;
      let key = fn.name;
      for (let overload = 2; functions.has(key); overload++) key = `${fn.name}.${overload}`;
      functions.set(key, fn);
    }
  }
  return reader.into;
}
