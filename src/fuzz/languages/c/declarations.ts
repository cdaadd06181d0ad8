import { type AstNode, children } from "./ast";
import type { Dialect } from "./dialect";
import type { Preprocessed } from "./preprocessed";
import { type CType, parseType } from "./types";

export interface Variable {
  name: string;
  type: CType;
  /** Its name in the header, which is the one that the header's comments use. */
  declaredName?: string | undefined;
  /** The `16` of `key[16]`, which the type alone has lost. */
  arrayLength?: string | undefined;
  /** A default argument, written so that it means the same outside the function's scope. */
  defaultValue?: string | undefined;
}

/** How a C++ function belongs to its class. */
export interface Membership {
  /** The class's tag. */
  of: string;
  kind: "constructor" | "method" | "static";
  isConst: boolean;
  isPublic: boolean;
  isPure: boolean;
}

export interface CFunction {
  /** In C++, with its namespaces and classes. Overloads share it. */
  name: string;
  member?: Membership | undefined;
  isTemplate?: boolean;
  /** What a call of a template must give after the name, such as `<0>`. */
  templateArguments?: string | undefined;
  returns: CType;
  parameters: Variable[];
  variadic: boolean;
  isStatic: boolean;
  /** Each declaration and the definition, with absolute paths. */
  places: { file: string; line: number; defines: boolean }[];
  /** With macros expanded. Empty when the function is defined in another file. */
  body: string;
}

/** What it takes to make an object of a C++ class. */
export interface CppClass {
  /** With arguments, if it is a template. */
  spelling: string;
  file: string;
  /** The tags of its public bases. */
  bases: string[];
  isAbstract: boolean;
  /** False for a struct that C could have declared. */
  hasBehaviour: boolean;
  hasImplicitConstructor: boolean;
  hasPublicDestructor: boolean;
  isPublic: boolean;
}

/** What the compiler knows of one source file and the user's headers that it includes. */
export interface Declarations {
  dialect: Dialect;
  /** By name. A second overload is under `name.2`. */
  functions: Map<string, CFunction>;
  /** By tag. */
  classes: Map<string, CppClass>;
  /** The fields of each complete struct, by tag. */
  records: Map<string, Variable[]>;
  /** The tags of those that are defined in a source file, where no caller can set their fields. */
  opaque: Set<string>;
  /** The enumerators of each enum, by tag. */
  enums: Map<string, string[]>;
}

export function emptyDeclarations(dialect: Dialect): Declarations {
  return { dialect, functions: new Map(), classes: new Map(), records: new Map(), opaque: new Set(), enums: new Map() };
}

/** The `16` of a parameter written `key[16]`. */
export function arrayLengthOf(node: AstNode, { skeleton }: Preprocessed): string | undefined {
  const afterName = (node.loc?.offset ?? 0) + (node.name?.length ?? 0);
  return (
    /^\s*\[\s*(?:static\s+)?([\d\s()+*uU]+)\]/.exec(skeleton.slice(afterName, afterName + 80))?.[1]?.trim() || undefined
  );
}

/**
 * A library may hide its objects behind a name for `void *`, or for a `char *` that has a header before its text.
 * Such a name is read as that of a struct with no known fields.
 */
export function revealHandles(typedefs: Map<string, string>, functions: readonly AstNode[]): void {
  const has = (verb: RegExp, type: string) =>
    functions.some((fn) => verb.test(fn.name ?? "") && fn.type?.qualType.startsWith(type));
  for (const [name, type] of typedefs) {
    if (type === "char *" && has(/create|new/i, `${name} (`) && has(/free|destroy|delete/i, `void (${name})`))
      typedefs.set(name, `struct ${name} *`);
    if (!/^void(?: \*)?$/.test(type) || /void|ptr$|pointer$|data/i.test(name)) continue;
    const isMade = functions.some(
      (fn) => /create|new|open|init/i.test(fn.name ?? "") && fn.type?.qualType.includes(name),
    );
    if (isMade) typedefs.set(name, type.replace("void", `struct ${name}`));
  }
}

/** Reads the syntax tree of a C file's skeleton. */
export function readDeclarations(nodes: readonly AstNode[], source: Preprocessed): Declarations {
  const typedefs = new Map<string, string>();
  const anonymousTags = new Map<string, string>();
  for (const node of nodes) {
    if (node.kind !== "TypedefDecl" || !node.name || !node.type) continue;
    typedefs.set(node.name, node.type.qualType);
    const owned = node.inner?.[0]?.ownedTagDecl;
    if (owned) anonymousTags.set(owned.id, node.type.qualType);
  }

  revealHandles(
    typedefs,
    nodes.filter(({ kind }) => kind === "FunctionDecl"),
  );

  const variable = (node: AstNode, index: number): Variable => ({
    name: node.name ?? `argument${index + 1}`,
    type: parseType(node.type?.qualType ?? "", typedefs),
    arrayLength: arrayLengthOf(node, source),
  });

  const declarations = emptyDeclarations("c");
  for (const node of nodes) {
    const tag = node.name ? `${node.tagUsed ?? "enum"} ${node.name}` : anonymousTags.get(node.id ?? "");
    if (node.kind === "RecordDecl" && node.completeDefinition && tag) {
      declarations.records.set(tag, children(node, "FieldDecl").map(variable));
      if (source.locate(node.loc?.offset ?? 0).file.endsWith(".c")) declarations.opaque.add(tag);
    } else if (node.kind === "EnumDecl") {
      declarations.enums.set(
        tag ?? `enum ${node.id}`,
        children(node, "EnumConstantDecl").flatMap((constant) => constant.name ?? []),
      );
    } else if (node.kind === "FunctionDecl" && node.name && !node.isImplicit) {
      const place = source.locate(node.loc?.offset ?? 0);
      if (place.system) continue;
      const type = parseType(node.type?.qualType ?? "", typedefs);
      const defines = children(node, "CompoundStmt").length > 0;
      const earlier = declarations.functions.get(node.name);
      const parameters = children(node, "ParmVarDecl").map(variable);
      declarations.functions.set(node.name, {
        name: node.name,
        returns: type.kind === "function" ? type.returns : type,
        parameters: earlier?.places.some((seen) => seen.defines)
          ? earlier.parameters
          : withPrototype(parameters, earlier),
        variadic: node.variadic ?? false,
        isStatic: node.storageClass === "static" || (earlier?.isStatic ?? false),
        places: [...(earlier?.places ?? []), { file: place.file, line: place.line, defines }],
        body: source.definitions.find((definition) => definition.name === node.name)?.body ?? "",
      });
    }
  }
  return declarations;
}

/** A prototype may have other names than the definition, and an array's length where that has a plain pointer. */
function withPrototype(parameters: Variable[], earlier: CFunction | undefined): Variable[] {
  return parameters.map((parameter, index) => {
    const arrayLength = parameter.arrayLength ?? earlier?.parameters[index]?.arrayLength;
    return { ...parameter, declaredName: earlier?.parameters[index]?.name, arrayLength };
  });
}
