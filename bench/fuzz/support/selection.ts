// Chooses the functions to harness. It reads the code with Universal Ctags, and uses nothing of Faultline's.
import { createHash } from "node:crypto";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { z } from "zod";
import { findCtags } from "./ctags";
import type { Offering } from "./harness-sets";

const MOST_PER_LIBRARY = 10;
const SIDE_CODE = /(?:^|[/_.-])(?:\w*tests?\w*|examples?|\w*fuzz\w*|\w*bench\w*|experimental|python|deps|third_party)/i;
/** Words of a name which say that the function reads or transforms data. */
const VERB =
  /pars|decod|compress|inflate|load|read|pack|scan|lex|token|valid|escape|quote|encod|feed|receive|markdown|open|stream|crc|adler|write|to(?:int|unsigned|bool|float|double)/i;
/** Parameters that can carry bytes from outside. */
const CARRIER =
  /\b(?:char|uint8_t|GifByteType|Bytef?)\b[\w ]*\*|\bconst void ?\*|\bvoid ?\* ?(?:buf|data)|\bFILE ?\*|\b(?:string|string_view|String|istream|IStream)\b|\bint (?:fd|FileHandle)\b/;

const tagSchema = z.object({
  name: z.string(),
  path: z.string(),
  line: z.number(),
  kind: z.string(),
  signature: z.string().default(""),
  scope: z.string().optional(),
  access: z.string().optional(),
});
type Tag = z.infer<typeof tagSchema>;

/** A function, by the place of its definition. */
export interface Chosen {
  name: string;
  file: string;
  line: number;
}

async function readTags(root: string): Promise<Tag[]> {
  const files = globSync("**/*.{c,cc,cpp,h}", { cwd: root }).filter((file) => !SIDE_CODE.test(file));
  // The two macros wrap bzip2's function names.
  const macros = ["-D", "BZ_API(name)=name", "-D", "BZ_EXTERN="];
  const options = ["--output-format=json", "--language-force=C++", "--kinds-C++=fp", "--fields=+nSaK", "--sort=no"];
  const { stdout } = await execa(await findCtags(), [...options, ...macros, "-o", "-", ...files.sort()], { cwd: root });
  return stdout.split("\n").map((line) => tagSchema.parse(JSON.parse(line)));
}

/**
 * The functions that a library's installed headers offer, whose name has a verb of `VERB` and whose parameters match
 * `CARRIER`. Each overload counts. Where there are too many, the SHA-256 of name and parameters decides.
 */
export async function chooseFunctions(library: Offering, root: string): Promise<Chosen[]> {
  const tags = await readTags(root);
  const key = ({ scope, name }: Tag) => [scope?.split("::").at(-1), name].filter(Boolean).join("::");
  const inHeaders = tags.filter(({ path }) => library.headers.includes(path));
  const isHidden = (tag: Tag) =>
    /private|protected/.test(tag.access ?? "") || /(?:^|::)_|detail|internal/.test(key(tag));
  const hidden = new Set(inHeaders.filter(isHidden).map(key));
  // A header that holds its own implementation offers only what it declares ahead, unless that is next to nothing.
  const declaresAhead =
    inHeaders.filter(({ kind, scope, access }) => kind === "prototype" && !(scope && access)).length > 3;
  const isOffered = (tag: Tag) => tag.kind === "prototype" || tag.access === "public" || !declaresAhead;
  const offered = new Set(inHeaders.filter(isOffered).map(key));
  const rank = (tag: Tag) =>
    createHash("sha256")
      .update(key(tag) + tag.signature)
      .digest("hex");
  return tags
    .filter((tag) => tag.kind === "function" && offered.has(key(tag)) && !hidden.has(key(tag)))
    .filter(({ name, signature }) => VERB.test(name) && CARRIER.test(signature))
    .filter((tag, index, all) => all.findIndex((other) => rank(other) === rank(tag)) === index)
    .sort((a, b) => rank(a).localeCompare(rank(b)))
    .slice(0, MOST_PER_LIBRARY)
    .map((tag) => ({ name: key(tag), file: tag.path, line: tag.line }));
}
