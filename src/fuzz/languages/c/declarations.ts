import { z } from "zod";
import type { Preprocessed } from "./preprocessed";
import { type CType, parseType } from "./types";

export interface Variable {
  name: string;
  type: CType;
  /** Its name in the header, which is the one that the header's comments use. */
  declaredName?: string | undefined;
  /** The `16` of `key[16]`, which the type alone has lost. */
  arrayLength?: string | undefined;
}

export interface CFunction {
  name: string;
  returns: CType;
  parameters: Variable[];
  variadic: boolean;
  isStatic: boolean;
  /** Each declaration and the definition, with absolute paths. */
  places: { file: string; line: number; defines: boolean }[];
  /** With macros expanded. Empty when the function is defined in another file. */
  body: string;
}

/** What the compiler knows of one source file and the user's headers that it includes. */
export interface Declarations {
  functions: Map<string, CFunction>;
  /** The fields of each complete struct, by tag. */
  records: Map<string, Variable[]>;
  /** The tags of those that are defined in a source file, where no caller can set their fields. */
  opaque: Set<string>;
  /** The enumerators of each enum, by tag. */
  enums: Map<string, string[]>;
}

const position = z.object({ offset: z.number().optional() });
const astNode = z.object({
  id: z.string().optional(),
  kind: z.string().optional(),
  name: z.string().optional(),
  loc: position.optional(),
  type: z.object({ qualType: z.string() }).optional(),
  storageClass: z.string().optional(),
  tagUsed: z.string().optional(),
  variadic: z.boolean().optional(),
  isImplicit: z.boolean().optional(),
  completeDefinition: z.boolean().optional(),
  ownedTagDecl: z.object({ id: z.string() }).optional(),
  get inner() {
    return z.array(astNode).optional();
  },
});
type AstNode = z.infer<typeof astNode>;

/** Reads clang's JSON dump of `source.skeleton`. */
export function readDeclarations(json: string, source: Preprocessed): Declarations {
  const nodes = astNode.parse(JSON.parse(json)).inner ?? [];
  const typedefs = new Map<string, string>();
  const anonymousTags = new Map<string, string>();
  for (const node of nodes) {
    if (node.kind !== "TypedefDecl" || !node.name || !node.type) continue;
    typedefs.set(node.name, node.type.qualType);
    const owned = node.inner?.[0]?.ownedTagDecl;
    if (owned) anonymousTags.set(owned.id, node.type.qualType);
  }

  const variable = (node: AstNode, index: number): Variable => {
    const afterName = (node.loc?.offset ?? 0) + (node.name?.length ?? 0);
    const bound = /^\s*\[\s*(?:static\s+)?([\d\s()+*uU]+)\]/.exec(source.skeleton.slice(afterName, afterName + 80));
    return {
      name: node.name ?? `argument${index + 1}`,
      type: parseType(node.type?.qualType ?? "", typedefs),
      arrayLength: bound?.[1]?.trim() || undefined,
    };
  };

  const declarations: Declarations = { functions: new Map(), records: new Map(), opaque: new Set(), enums: new Map() };
  for (const node of nodes) {
    const tag = node.name ? `${node.tagUsed ?? "enum"} ${node.name}` : anonymousTags.get(node.id ?? "");
    if (node.kind === "RecordDecl" && node.completeDefinition && tag) {
      declarations.records.set(tag, children(node, "FieldDecl").map(variable));
      if (source.locate(node.loc?.offset ?? 0).file.endsWith(".c")) declarations.opaque.add(tag);
    } else if (node.kind === "EnumDecl" && tag) {
      declarations.enums.set(
        tag,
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

function children(node: AstNode, kind: string): AstNode[] {
  return node.inner?.filter((child) => child.kind === kind) ?? [];
}
