import { isSecretVariable } from "../../session/secrets";

/** The colon tells it from the shell's `$(command)`. */
const REFERENCE = /\$\(([A-Za-z_]\w*)[ \t]*:([^)\n]*)\)/g;
const WITHHELD = "withheld-variable-";

/**
 * Replaces `$(NAME: default)` as text. A secret becomes a stand-in that names it, so that a repository's file cannot
 * put it into a prompt, a command or an address.
 */
export function expandEnvironment(text: string): string {
  return text.replace(REFERENCE, (_, name: string, fallback: string) => {
    const value = process.env[name];
    return value && isSecretVariable(name, value) ? WITHHELD + name : (value ?? fallback.trim());
  });
}

/** The value of a model's key, which is the one place where a stage file may use a secret. */
export function revealKey(key: string | undefined): string | undefined {
  return key?.replace(new RegExp(`${WITHHELD}(\\w+)`, "g"), (_, name: string) => process.env[name] ?? "");
}
