import { afterEach, expect, test, vi } from "vitest";
import {
  copiesRedaction,
  holdsPrivateKey,
  isSecretVariable,
  redact,
  redactKnown,
  rememberSecret,
} from "../../src/session/secrets";

const BEGIN = ["-----BEGIN", "RSA PRIVATE KEY-----"].join(" ");
const BODY = "Ab3+".repeat(16);

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["OPENAI_API_KEY", "anything", true],
  ["AWS_SECRET_ACCESS_KEY", "anything", true],
  ["PGPASSWORD", "anything", true],
  ["SSH_AUTH_SOCK", "/tmp/agent", true],
  ["DATABASE_URL", "postgres://me:pw@db/x", true],
  ["MINE", `ghp_${"a".repeat(36)}`, true],
  ["KEY_WIDTH", "128", false],
  ["PASS_RATE", "ninety", false],
  ["MAX_TOKENS", "100000", false],
  ["PWD", "/home/me", false],
  ["LM_LICENSE_FILE", "27000@licences", false],
])("%s=%s is a secret: %s", (name, value, expected) => {
  expect(isSecretVariable(name, value)).toBe(expected);
});

test("keys are struck out, and placeholders and paths are not", () => {
  vi.stubEnv("ONE_API_KEY", "from-the-environment");
  vi.stubEnv("TWO_API_KEY", "anything");
  vi.stubEnv("SIGNING_KEY", "/home/me/project");
  rememberSecret(" from-the-editors-store\n");
  const text = `from-the-environment from-the-editors-store sk-ant-${"a".repeat(30)} anything /home/me/project task-list`;
  expect(redact(text)).toBe("[redacted] [redacted] [redacted] anything /home/me/project task-list");
});

test.each([
  ["SONAR_PROJECT_KEY", "sensor_log", false],
  ["CACHE_KEY", "linux-x86_64-release-build", false],
  ["MONKEY", "a1b2c3d4e5f6a7b8", false],
  ["OPENAI_API_KEY", "lm-studio", false],
  ["DB_PASSWORD", "test1234", false],
  ["DB_PASSWORD", "Summer-2024", true],
  ["DB_PASSWORD", "correct-horse-battery", true],
  ["AZURE_OPENAI_KEY", "9f86d081884c7d659a2feaa0c55ad015", true],
])("the value of %s=%s is struck out of text: %s", (name, value, expected) => {
  vi.stubEnv(name, value);
  expect(redact(`#include "${value}.h"`) !== `#include "${value}.h"`).toBe(expected);
});

test("stored evidence loses a model's key, and keeps a test vector that a variable also holds", () => {
  const vector = "000102030405060708090a0b0c0d0e0f";
  vi.stubEnv("AES_KEY", vector);
  vi.stubEnv("OPENAI_API_KEY", "from-the-environment");
  expect(redactKnown(`${vector} from-the-environment`)).toBe(`${vector} [redacted]`);
});

test.each([
  "int github_pat_is_valid_for_the_given_repository(void);",
  "static int hf_radioBearerSetupCompleteExtensionsList;",
  `const char *id = "${["AKIA", "IOSFODNN7EXAMPLE"].join("")}";`,
  `#define HEAD "${BEGIN}"\n${"/".repeat(60)}\n"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"`,
])("code that only resembles a key is left as it is: %s", (code) => {
  expect(redact(code)).toBe(code);
});

test("an edit may write the mark, but not where it may stand for a key", () => {
  const key = `key = "sk-ant-${"a".repeat(30)}";`;
  expect(copiesRedaction(key, redact(key))).toBe(true);
  expect(copiesRedaction(key, `${key} // mine`)).toBe(false);
  expect(copiesRedaction("log(key);", 'log("[redacted]");')).toBe(false);
});

test("a private key is struck out line by line, and what follows it is kept", () => {
  expect(redact(`1\t${BEGIN}\n2\t${BODY}\n3\t-----END RSA PRIVATE KEY-----\n4\t${BODY}`)).toBe(
    `1\t${BEGIN}\n2\t[redacted]\n3\t-----END RSA PRIVATE KEY-----\n4\t${BODY}`,
  );
});

test.each([
  [`${BEGIN}\r\n${BODY}`, true],
  [`${BEGIN}\nProc-Type: 4,ENCRYPTED\n\n${BODY}`, true],
  [`{"private_key": "${BEGIN}\\n${BODY}"}`, true],
  [`A key starts with "${BEGIN}", and goes on.`, false],
])("%j holds a private key: %s", (text, expected) => {
  expect(holdsPrivateKey(text)).toBe(expected);
});
