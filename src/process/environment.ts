import { isSecretVariable } from "../session/secrets";

/** This process's variables without its secrets, and then `added`, in which `undefined` unsets one. */
export function environmentFor(added: Readonly<Record<string, string | undefined>> = {}): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name, value]) => !isSecretVariable(name, value));
  const merged = Object.entries({ ...Object.fromEntries(inherited), ...added });
  return Object.fromEntries(merged.filter((entry): entry is [string, string] => entry[1] !== undefined));
}
