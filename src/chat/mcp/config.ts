import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import { deservesStriking, rememberSecret } from "../../session/secrets";
import { homeFolder } from "../../workspace/locations";
import { readText } from "../../workspace/text";

const textsSchema = z.record(z.string(), z.coerce.string()).default({});
const disabledSchema = z.object({ disabled: z.literal(true) });
const serverSchema = z.union(
  [
    z.object({
      command: z.string().min(1),
      args: z.array(z.coerce.string()).default([]),
      env: textsSchema,
      cwd: z.string().optional(),
    }),
    z.object({ url: z.url({ protocol: /^https?$/ }), headers: textsSchema }),
  ],
  { error: "needs a command (with a list of args), or an http(s) url" },
);
export type ServerConfig = z.infer<typeof serverSchema>;

/** VS Code's file says `servers`, and most other tools' `mcpServers`. */
const serversSchema = z.record(z.string(), z.unknown()).optional();
const fileSchema = z.object({ servers: serversSchema, mcpServers: serversSchema });

function configPath(setting: string): string {
  const file = setting.trim().replace(/^~(?=[\\/])/, homedir()) || path.join(homeFolder(), "mcp.json");
  if (path.isAbsolute(file)) return file;
  // A relative path would let each repository choose the programs that start.
  throw new UserError(`faultline.mcpConfig is "${setting}". Give an absolute path, or one that starts with ~/.`);
}

async function parseFile(file: string): Promise<z.infer<typeof fileSchema>> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const text = await readText(file);
  const errors: Parameters<typeof parse>[1] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    throw new UserError(`${file}:${line} is not valid JSON (${printParseErrorCode(error.error)}). Correct it.`);
  }
  const parsed = fileSchema.safeParse(value ?? {});
  if (!parsed.success) throw new UserError(`${file} should hold {"mcpServers": {"NAME": {"command": …}}}. Correct it.`);
  return parsed.data;
}

/** The user's servers that are not disabled, by name, each still to be checked by `readServer`. */
export async function listedServers(setting: string): Promise<Record<string, unknown>> {
  const file = configPath(setting);
  if (!setting.trim() && !existsSync(file)) return {};
  const { servers, mcpServers } = await parseFile(file);
  const entries = Object.entries({ ...servers, ...mcpServers });
  return Object.fromEntries(entries.filter(([, entry]) => !disabledSchema.safeParse(entry).success));
}

/** Checks one entry, and fills in `${workspaceFolder}`, `${userHome}`, and `${env:NAME}`, `${NAME}` or `${NAME:-default}`. */
export function readServer(entry: unknown, root: string): ServerConfig {
  const known: Record<string, string | undefined> = { ...process.env, workspaceFolder: root, userHome: homedir() };
  const fill = (text: string): string =>
    text.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (written, name: string, fallback?: string) => {
      const value = Object.hasOwn(known, name) ? known[name] : fallback;
      if (value === undefined)
        throw new UserError(`${written} has no value. Set the variable, or write the value itself.`);
      return value;
    });
  const parsed = serverSchema.safeParse(
    JSON.parse(JSON.stringify(entry), (_key, value) => (typeof value === "string" ? fill(value) : value)),
  );
  if (!parsed.success) throw new UserError(`Its entry ${parsed.error.issues[0]?.message}.`);
  // A server may quote its key in a result or a complaint.
  for (const [name, value] of Object.entries("env" in parsed.data ? parsed.data.env : parsed.data.headers)) {
    const key = value.replace(/^(Bearer|Basic|Token) +/i, "");
    if (/^authorization$/i.test(name) || deservesStriking(name.replaceAll("-", "_"), key)) rememberSecret(key);
  }
  return parsed.data;
}
