const SECRET_WORD =
  /(^|_)(KEYS?|PASSPHRASE|AUTH|AUTHORIZATION|CREDENTIALS?|COOKIE|JWT|DSN|WEBHOOK)(_|$)|(API_?KEY|TOKEN|SECRETS?|PASSWORD|PASSWD|_PWD)(_|$)|_(PASS|PAT)$/i;
/** `KEY_WIDTH=128` and `USE_AUTH=true` are settings. */
const SETTING = /^(\d{1,4}|true|false)$/i;
const PASSWORD_IN_URL = /:\/\/[^/\s:@]*:[^/\s@]+@/;
/** The forms in which well-known services issue their keys. */
const KEY_FORM =
  /\b(?:sk-(?:ant|proj|or|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9]{22}_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|hf_[A-Za-z0-9]{34}\b|AKIA[A-Z0-9]{16}\b(?<!EXAMPLE)|AIza[\w-]{35})/;

/** Whether an environment variable holds a secret, going by its name or by the form of its value. */
export function isSecretVariable(name: string, value = ""): boolean {
  return (SECRET_WORD.test(name) && !SETTING.test(value)) || PASSWORD_IN_URL.test(value) || KEY_FORM.test(value);
}

export const REDACTED = "[redacted]";
const MIN_SECRET_LENGTH = 8;
const MIN_PLAIN_LENGTH = 16;
/** Placeholders and passwords such as `lm-studio` and `test1234` are ordinary text too. */
const PLAIN = /^(?:[A-Za-z]+|[a-z_.-]+\d*)$/;
const HOLDS_A_MODEL_KEY = /API_?KEY$/i;
const HOLDS_A_SECRET = /((API|ACCESS|SECRET|PRIVATE)_?KEY|TOKEN|SECRET|PASSWORD)$/i;
/** `SONAR_PROJECT_KEY` and `CACHE_KEY` hold names, so any other `…_KEY` counts only if it looks random. */
const MAY_HOLD_A_KEY = /_KEY$/i;
const RANDOM = /(?=[a-z]*\d+[a-z]+\d)[a-z\d]{12}/i;
const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/;
const KEY_BLOCK = new RegExp(`${KEY_BEGINS.source}[\\s\\S]{0,16000}?(?:-----END |$)`, "g");

const remembered = new Set<string>();

function isDistinctive(value: string): boolean {
  if (value.length < MIN_SECRET_LENGTH || /^(?:[~.]?\/|\d+$)/.test(value)) return false;
  return value.length >= MIN_PLAIN_LENGTH || !PLAIN.test(value);
}

/** Has a key that did not come from the environment struck out too. */
export function rememberSecret(value: string | undefined): void {
  if (value && isDistinctive(value.trim())) remembered.add(value.trim());
}

/** The remembered keys and the values of some variables, longest first. */
function held(counts: (name: string, value: string) => boolean): string[] {
  const values = Object.entries(process.env).flatMap(([name, value = ""]) => (counts(name, value) ? value.trim() : []));
  return [...new Set([...remembered, ...values.filter(isDistinctive)])].sort((a, b) => b.length - a.length);
}

/** Stricter than `isSecretVariable`: to keep a variable from a program costs little, and to strike out its text much. */
export function deservesStriking(name: string, value: string): boolean {
  return HOLDS_A_SECRET.test(name) || (MAY_HOLD_A_KEY.test(name) && RANDOM.test(value));
}

/** The keys, tokens and passwords that this process holds. */
export function knownSecrets(): string[] {
  return held(deservesStriking);
}

/** Whether the text holds the value of one of the environment's secret variables. */
export function holdsEnvironmentSecret(text: string): boolean {
  return Object.entries(process.env).some(
    ([name, value = ""]) => isSecretVariable(name, value) && value.trim().length > 3 && text.includes(value.trim()),
  );
}

/** Whether the text holds a private key itself, and not just the line that one starts with. */
export function holdsPrivateKey(text: string): boolean {
  const [, after = ""] = text.split(KEY_BEGINS, 2);
  return /^(?:\s|\\[rn]|[\w-]+: .*\r?\n)*[A-Za-z0-9+/]{16}/.test(after);
}

/** The keys that Faultline itself uses. */
export function ownKeys(): string[] {
  return held((name) => HOLDS_A_MODEL_KEY.test(name));
}

/** Checkpoints and findings must still build and replay, so they lose only these. No program is given other secrets. */
export function redactKnown(text: string, secrets = ownKeys()): string {
  return secrets.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
}

/** Code that parses keys names their first line, and may go on with a long name, a ruler or the alphabet. */
function strikeKeyLine(line: string): string {
  return /\d/.test(line) && /[a-z]/.test(line) && /[A-Z]/.test(line) && !line.includes("abcdefgh") ? REDACTED : line;
}

/** Strikes out known secrets, private keys, and whatever has the form of a service's key. Lines keep their numbers. */
export function redact(text: string, secrets = knownSecrets()): string {
  return redactKnown(text, secrets)
    .replace(new RegExp(KEY_FORM, "g"), REDACTED)
    .replace(KEY_BLOCK, (block) => block.replace(/[A-Za-z0-9+/]{40,}={0,2}/g, strikeKeyLine));
}

/** Whether a model, which was shown `before` with its secrets struck out, has copied that mark into `after`. */
export function copiesRedaction(before: string, after: string): boolean {
  return after.split(REDACTED).length > before.split(REDACTED).length && redact(before) !== before;
}

/** `JSON.stringify` with every string passed through `change`. */
export function stringifyWith(value: unknown, change: (text: string) => string, indent?: number): string {
  return JSON.stringify(value, (_key, each) => (typeof each === "string" ? change(each) : each), indent);
}

export function redactedJson(value: unknown): string {
  const secrets = knownSecrets();
  return stringifyWith(value, (text) => redact(text, secrets));
}

/** A copy of some JSON data, such as a tool's result, with `redact` applied to every string. */
export function redactData<T extends object>(value: T): T {
  return JSON.parse(redactedJson(value));
}
