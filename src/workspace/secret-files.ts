import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import ignore from "ignore";
import { holdsPrivateKey } from "../session/secrets";
import { decodeText } from "./text";

/** Files and folders that hold secrets wherever they lie, in the syntax of `.gitignore`. */
export const SECRET_FILES = [
  ".env",
  ".env.*",
  "!.env.example",
  "!.env.sample",
  "!.env.template",
  ".envrc",
  "*.pem",
  "*.key",
  "*.p12",
  "*.pfx",
  "*.ppk",
  "*.jks",
  "*.keystore",
  "id_rsa",
  "id_dsa",
  "id_ecdsa",
  "id_ecdsa_sk",
  "id_ed25519",
  "id_ed25519_sk",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".git",
  ".git-credentials",
  ".ssh",
  ".aws",
  ".gnupg",
];

const rules = ignore({ ignorecase: true, allowRelativePaths: true }).add(SECRET_FILES);

/** Whether a file or folder of this name is a secret, whatever `.faultlineignore` says. */
export function isSecretName(name: string): boolean {
  return rules.ignores(name);
}

const MAX_KEY_BYTES = 16 * 1024;
const KEY_NAME = /key|secret|priv|cred|account|deploy|ssh|rsa|dsa|25519|ident|^id_/i;
const KEY_EXTENSIONS = ["", ".txt", ".json", ".yaml", ".yml", ".asc", ".p8", ".pk8", ".priv", ".bak", ".old", ".orig"];

/** Whether a file is a private key under a name of its owner's choosing. Only files with likely names are opened. */
export function isKeyFile(file: string): boolean {
  const name = path.basename(file);
  if (!KEY_NAME.test(name) || !KEY_EXTENSIONS.includes(path.extname(name).toLowerCase())) return false;
  try {
    const info = statSync(file);
    return info.isFile() && info.size <= MAX_KEY_BYTES && holdsPrivateKey(decodeText(readFileSync(file)) ?? "");
  } catch {
    return false;
  }
}
