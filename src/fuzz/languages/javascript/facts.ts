/** What the driver learns of a file by loading it and reading it, and what it is told. Both sides import this. */
import { z } from "zod";

/** What an argument must be. */
export type Shape =
  /** `json` is any value, `object` any plain object, and `path` a file's. `absent` is left out. */
  | { is: "text" | "number" | "bigint" | "boolean" | "json" | "object" | "path" | "stream" | "absent" }
  | { is: "bytes"; as: "Buffer" | "Uint8Array" | "ArrayBuffer" | "DataView" }
  /** One value, as source text. */
  | { is: "fixed"; code: string }
  | { is: "choice"; of: Shape[] }
  | { is: "list"; of: Shape }
  | { is: "tuple"; of: Shape[] }
  | { is: "record"; fields: Field[] }
  /** `done` takes an error first, and ends the call. */
  | { is: "callback"; returns: Shape; isDone: boolean }
  /** Made by the constructor at `path` among the exports of `file`, which is absolute. */
  | { is: "instance"; file: string; path: string[]; parameters: Field[] }
  /** A declared type that the rules cannot make. */
  | { is: "unmade"; type: string };

export interface Field {
  name: string;
  shape: Shape;
  isOptional: boolean;
}

const shape: z.ZodType<Shape> = z.lazy(() =>
  z.union([
    z.object({ is: z.enum(["text", "number", "bigint", "boolean", "json", "object", "path", "stream", "absent"]) }),
    z.object({ is: z.literal("bytes"), as: z.enum(["Buffer", "Uint8Array", "ArrayBuffer", "DataView"]) }),
    z.object({ is: z.literal("fixed"), code: z.string() }),
    z.object({ is: z.enum(["choice", "tuple"]), of: z.array(shape) }),
    z.object({ is: z.literal("list"), of: shape }),
    z.object({ is: z.literal("record"), fields: z.array(field) }),
    z.object({ is: z.literal("callback"), returns: shape, isDone: z.boolean() }),
    z.object({ is: z.literal("instance"), file: z.string(), path: z.array(z.string()), parameters: z.array(field) }),
    z.object({ is: z.literal("unmade"), type: z.string() }),
  ]),
);
const field = z.object({ name: z.string(), shape, isOptional: z.boolean() });

const parameter = field.extend({
  /** `declared` by a type or JSDoc; `shown` by a default, by its use or by a call; or else `guessed`. */
  evidence: z.enum(["declared", "shown", "guessed"]),
});
export type Parameter = z.infer<typeof parameter>;

const access = z.object({
  /** The unexported declaration that `path` starts from. Without one it starts from the module's exports. */
  hidden: z.string().optional(),
  /** To the function, or for a method to its class. */
  path: z.array(z.string()),
  method: z.string().optional(),
  isConstructor: z.boolean(),
});
export type Access = z.infer<typeof access>;

const site = z.object({ line: z.number(), function: z.string() });

const definition = site.extend({
  /** Where it starts in its file, which tells it from every other. */
  start: z.number(),
  signature: z.string(),
  source: z.string(),
  isPublic: z.boolean(),
  access,
  parameters: z.array(parameter),
  /** Those of a method's class. */
  constructorParameters: z.array(parameter),
  result: z.enum(["plain", "promise", "iterator", "async-iterator"]),
  callers: z.array(site),
});
export type Definition = z.infer<typeof definition>;

export const factsSchema = z.union([
  z.object({ refusal: z.string() }),
  z.object({
    target: definition,
    /** The file's public functions that lead to the target, nearest first. */
    entries: z.array(definition),
    /** The classes of error that each function of the file documents, and each that the target can reach in others. */
    documented: z.array(z.object({ function: z.string(), classes: z.array(z.string()) })),
    /** The declarations of the types that the target takes. */
    types: z.array(z.string()),
    /** Both in base64. */
    samples: z.array(z.string()),
    words: z.array(z.string()),
    compilerOptions: z.record(z.string(), z.unknown()),
  }),
]);
export type Reading = z.infer<typeof factsSchema>;
export type Facts = Exclude<Reading, { refusal: string }>;

/** The driver's first argument, in JSON. Paths are absolute. */
export interface Settings {
  root: string;
  /** Holds the user's code, but for any `node_modules` in it. */
  ownFolder: string;
  /** Where a harness's imports start from. */
  home: string;
  file: string;
  /** The target's `start`. */
  start: number;
  compilerOptions: Record<string, unknown>;
  packages: string;
  addon: string;
  node: string;
  templates: string;
  /** Holds compiled files, by content. */
  cache: string;
}

/** Asks the driver for a `Reading`, which it writes to `answer`. */
export interface ReadJob {
  mode: "read";
  wanted: string | undefined;
  /** Tests and documents that may call the function. */
  examples: string[];
  answer: string;
}

/** What loading a file shows of its exports. */
export interface Survey {
  /** The way from the exports to each function, by its `start`. A method's goes through `prototype`. */
  functions: Map<number, string[]>;
  /** The same for each class, by its name. */
  classes: Map<string, string[]>;
  /** Whether an unexported name can be loaded. Undefined if the file did not load, so that nothing is known. */
  declares: ((name: string) => boolean) | undefined;
}
