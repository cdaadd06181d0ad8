import { existsSync } from "node:fs";
import { Document, isNode, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import { SIMULATOR_CHOICES } from "../../protocol/verify";
import { hashOf } from "../../workspace/hash";
import { writeAtomic } from "../../workspace/stored-files";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import type { Protocols } from "./design";

const VERSION = 1;

const HEADING = ` How Faultline drives this design. Correct what is wrong: a section that you edit is kept as it is,
 and the others are worked out again on every run. Delete a section to have it worked out again.`;

const name = z.string().min(1);
const basis = z.enum(["declared", "recognised", "guessed"]).default("declared");
const literals = z.record(z.string().regex(/^[A-Za-z_][\w$]*$/), z.coerce.string());

const sectionsSchema = z.object({
  simulator: z.enum(SIMULATOR_CHOICES),
  parameters: literals,
  defines: literals,
  clocks: z.array(
    z.strictObject({
      port: name,
      period_ns: z.number().min(0.01).max(1e6).default(10),
      edge: z.enum(["rising", "falling"]).default("rising"),
    }),
  ),
  resets: z.array(
    z.strictObject({ port: name, active: z.enum(["high", "low"]), async: z.boolean().default(false), basis }),
  ),
  handshakes: z.array(z.strictObject({ valid: name, ready: name, data: z.array(name).default([]), basis })),
  interlocks: z.array(z.strictObject({ input: name, blocked_by: name })),
  tie_offs: z.record(name, z.number().int().nonnegative()),
  free_inputs: z.array(name),
});

/** The settings in dut.yaml, under the names that they have there. */
export type Sections = z.infer<typeof sectionsSchema>;
type Section = keyof Sections;

const COMMENTS: Record<Section, string> = {
  simulator: "auto, verilator or icarus. Icarus has four states, but measures no coverage.",
  parameters: "Values for the top module's parameters, such as WIDTH: 16. --param goes before these.",
  defines: "Macros, such as SIMULATION: 1.",
  clocks: "The first is the one that tick() follows.",
  resets: "A failure is confirmed only under a reset whose basis is recognised or declared.",
  handshakes: "Valid/ready channels: valid and data hold until ready. The basis counts as for resets.",
  interlocks: "Inputs that stay low while an output is high, such as { input: push, blocked_by: full }.",
  tie_offs: "Inputs held at one value, such as test_mode: 0.",
  free_inputs: "Inputs that may take any value in any cycle, so that an assertion which they break is a bug.",
};
const SECTIONS = Object.keys(COMMENTS) as Section[];

const fileSchema = z.strictObject({
  version: z.literal(VERSION).default(VERSION),
  top: name.optional(),
  ...sectionsSchema.partial().shape,
  checksums: z.record(z.string(), z.coerce.string()).default({}),
});

export type DutFile = {
  path: string;
  document: Document;
  /** The sections that the user wrote or changed. */
  edited: Partial<Sections>;
  /** "file:line" of a value, for an error. */
  placeOf(keys: readonly PropertyKey[]): string;
};

export async function readDutFile(workspace: Workspace, outDir: string, top: string): Promise<DutFile> {
  const path = `${outDir}/dut.yaml`;
  const absolute = workspace.absolute(path);
  const text = existsSync(absolute) ? await readText(absolute, path) : "";
  const lineCounter = new LineCounter();
  const parsed = parseDocument(text, { lineCounter, prettyErrors: false });
  const placeAt = (offset = 0) => `${path}:${lineCounter.linePos(offset).line}`;
  const placeOf = (keys: readonly PropertyKey[]): string => {
    const node = parsed.getIn(keys, true);
    return isNode(node) || keys.length === 0 ? placeAt(isNode(node) ? node.range?.[0] : 0) : placeOf(keys.slice(0, -1));
  };
  const fix = "Correct it, or delete the file to have it written again.";
  const [syntaxError] = parsed.errors;
  if (syntaxError) throw new UserError(`${placeAt(syntaxError.pos[0])}: ${syntaxError.message}. ${fix}`);
  visit(parsed, {
    Alias(_key, alias) {
      if (alias.resolve(parsed)) return;
      throw new UserError(`${placeAt(alias.range?.[0])}: *${alias.source} must be in quotes. ${fix}`);
    },
  });
  if (parsed.toJS() === null) return { path, document: newDocument(top), edited: {}, placeOf };
  if (Number(parsed.get("version")) > VERSION) {
    throw new UserError(`${path} was written by a newer Faultline. Update Faultline to use it.`);
  }

  const result = fileSchema.safeParse(withEmptySections(parsed.toJS()));
  if (!result.success) {
    const [issue] = result.error.issues;
    const keys = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
    throw new UserError(`${placeOf(keys)}: ${keys.join(".")}: ${issue?.message}. ${fix}`);
  }
  const { data } = result;
  if (data.top !== undefined && data.top !== top) {
    throw new UserError(`${outDir} holds the verification of ${data.top}, not ${top}. Choose another with --out.`);
  }
  const changed = SECTIONS.filter((key) => data[key] && checksum(data[key]) !== data.checksums[key]);
  return { path, document: parsed, edited: Object.fromEntries(changed.map((key) => [key, data[key]])), placeOf };
}

/** Writes what was inferred into every section that the user has not edited. */
export async function writeDutFile(workspace: Workspace, file: DutFile, inferred: Sections): Promise<void> {
  const { document } = file;
  const checksums: Record<string, string> = {};
  for (const section of SECTIONS.filter((key) => !file.edited[key])) {
    const key = document.createNode(section);
    key.commentBefore = ` ${COMMENTS[section]}`;
    key.spaceBefore = true;
    document.set(document.has(section) ? section : key, document.createNode(inferred[section]));
    checksums[section] = checksum(sectionsSchema.shape[section].parse(inferred[section]));
  }
  const key = document.createNode("checksums");
  key.commentBefore = " How Faultline tells which sections you have edited.";
  key.spaceBefore = true;
  document.set(document.has("checksums") ? "checksums" : key, document.createNode(checksums, { flow: true }));
  await writeAtomic(workspace.absolute(file.path), document.toString({ lineWidth: 0 }));
}

/** The protocols under dut.yaml's names. */
export function toSections(protocols: Protocols): Omit<Sections, "simulator" | "parameters" | "defines"> {
  return {
    clocks: protocols.clocks.map(({ port, periodNs, edge }) => ({ port, period_ns: periodNs, edge })),
    resets: protocols.resets,
    handshakes: protocols.handshakes.map(({ valid, ready, data, basis }) => ({ valid, ready, data, basis })),
    interlocks: protocols.interlocks.map(({ input, blockedBy }) => ({ input, blocked_by: blockedBy })),
    tie_offs: protocols.tieOffs,
    free_inputs: protocols.freeInputs,
  };
}

function newDocument(top: string): Document {
  const document = new Document({ version: VERSION, top });
  document.commentBefore = HEADING;
  return document;
}

/** Someone who deletes the last entry of a section leaves a key with no value, and means "none". */
function withEmptySections(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const isMap = (key: string) => ["parameters", "defines", "tie_offs", "checksums"].includes(key);
  const empty = (key: string) => (key === "simulator" ? "auto" : isMap(key) ? {} : []);
  return Object.fromEntries(Object.entries(value).map(([key, section]) => [key, section ?? empty(key)]));
}

function checksum(value: unknown): string {
  return hashOf(JSON.stringify(value)).slice(0, 6);
}
