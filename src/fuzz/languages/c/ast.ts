import { z } from "zod";

const printedType = z.object({ qualType: z.string(), desugaredQualType: z.string().optional() });

/** The parts of clang's JSON syntax tree that are read. */
export const astNode = z.object({
  id: z.string().optional(),
  kind: z.string().optional(),
  name: z.string().optional(),
  loc: z.object({ offset: z.number().optional() }).optional(),
  type: printedType.optional(),
  storageClass: z.string().optional(),
  tagUsed: z.string().optional(),
  variadic: z.boolean().optional(),
  isImplicit: z.boolean().optional(),
  completeDefinition: z.boolean().optional(),
  ownedTagDecl: z.object({ id: z.string() }).optional(),
  previousDecl: z.string().optional(),
  parentDeclContextId: z.string().optional(),
  access: z.string().optional(),
  init: z.string().optional(),
  pure: z.boolean().optional(),
  explicitlyDeleted: z.boolean().optional(),
  explicitlyDefaulted: z.string().optional(),
  hasInClassInitializer: z.boolean().optional(),
  isParameterPack: z.boolean().optional(),
  defaultArg: z.object({ type: printedType.optional() }).optional(),
  bases: z.array(z.object({ access: z.string(), type: printedType })).optional(),
  definitionData: z
    .object({
      isAbstract: z.boolean().optional(),
      isPOD: z.boolean().optional(),
      hasUserDeclaredConstructor: z.boolean().optional(),
    })
    .optional(),
  get inner() {
    return z.array(astNode).optional();
  },
});
export type AstNode = z.infer<typeof astNode>;

export function children(node: AstNode, kind: string): AstNode[] {
  return node.inner?.filter((child) => child.kind === kind) ?? [];
}
