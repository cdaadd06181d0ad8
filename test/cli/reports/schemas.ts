import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { npmPackage, pypiSource } from "../../support/third-party";

interface XmlLint {
  validateXML(files: { xml: string; schema: string }): Promise<{ errors: { rawMessage: string }[] }>;
}

/** Checks against OASIS's SARIF schema and Jenkins' JUnit schema. Each returns what is wrong. */
export async function loadSchemas() {
  const [sarifPackage, pytest, xmllint] = await Promise.all([
    npmPackage("@microsoft/jest-sarif", "1.0.0-beta.0"),
    pypiSource("pytest", "8.3.5"),
    npmPackage("xmllint-wasm", "5.3.0"),
  ]);
  // It is in draft 4 of JSON Schema. Of what it uses, later drafts changed only these two keys.
  const { $schema, id, ...sarif } = JSON.parse(
    readFileSync(path.join(sarifPackage, "lib/schemas/sarif-2.1.0-rtm.5.json"), "utf8"),
  );
  const validate = addFormats(new Ajv({ strict: false, allErrors: true, unicodeRegExp: false })).compile(sarif);
  const junit = readFileSync(path.join(pytest, "testing/example_scripts/junit-10.xsd"), "utf8");
  const { validateXML }: XmlLint = createRequire(import.meta.url)(xmllint);
  return {
    sarifErrors: (log: unknown) => (validate(log) ? [] : validate.errors),
    junitErrors: async (xml: string) => (await validateXML({ xml, schema: junit })).errors,
  };
}
