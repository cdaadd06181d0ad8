import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import picomatch from "picomatch";
import { globSync } from "tinyglobby";
import { beforeAll, describe, expect, it, vi } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import manifest from "../../package.json";
import { ensureCodeServer } from "../../scripts/editor-tools.mjs";
import { assetPath } from "../../src/workspace/locations";
import { faultline } from "../support/cli";
import { tempCopy } from "../support/temp-workspace";

const { grammars, languages } = manifest.contributes;
const MARKDOWN = "text.html.markdown";
const REPORT = "text.sanitizer-report";
const DICTIONARY = "source.fuzz-dictionary";

let registry: textmate.Registry;

beforeAll(async () => {
  const editor = path.resolve(await ensureCodeServer(), "../../share/code-server/lib/vscode");
  const files = new Map(grammars.map((grammar) => [grammar.scopeName, assetPath(grammar.path)]));
  files.set(MARKDOWN, path.join(editor, "extensions/markdown-basics/syntaxes/markdown.tmLanguage.json"));
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
  registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    async loadGrammar(scope) {
      const file = files.get(scope);
      return file ? textmate.parseRawGrammar(readFileSync(file, "utf8"), file) : null;
    },
    getInjections: (scope) =>
      grammars.flatMap(({ injectTo, scopeName }) => (injectTo?.includes(scope) ? scopeName : [])),
  });
});

/** Tokenises as the editor does. The result gives the pieces whose innermost scope starts with a prefix. */
async function tokenise(scope: string, text: string): Promise<(prefix: string) => string[]> {
  const grammar = await registry.loadGrammar(scope);
  if (!grammar) throw new Error(`There is no grammar for ${scope}.`);
  let state = textmate.INITIAL;
  const pieces = text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
  });
  return (prefix) => pieces.flatMap(({ text, scopes }) => (scopes.at(-1)?.startsWith(prefix) ? text : []));
}

/** Every file under a folder that the manifest gives to a grammar, tokenised. */
function tokeniseBound(scope: string, folder: string) {
  const language = languages.find(({ id }) => id === grammars.find(({ scopeName }) => scopeName === scope)?.language);
  const patterns = [...(language?.filenamePatterns ?? []), ...(language?.extensions ?? []).map((end) => `**/*${end}`)];
  const files = globSync("**", { cwd: folder, dot: true }).filter((file) => picomatch(patterns, { dot: true })(file));
  return tokenise(scope, files.map((file) => readFileSync(path.join(folder, file), "utf8")).join("\n"));
}

it("colours the report and the dictionary that a real run writes", async () => {
  const folder = tempCopy(assetPath("examples/sensor-log"));
  const running = faultline(folder, ["fuzz", "sensor_log.c", "sensor_log_decode", "--keep-going", "--time", "4"]);
  // The dictionary lasts only as long as the run.
  const dictionary = await vi.waitFor(
    async () => {
      const pieces = await tokeniseBound(DICTIONARY, folder);
      expect(pieces("constant.character.escape").join("")).toContain(String.raw`\x53\x4c\x47\x31`);
      return pieces;
    },
    { timeout: 60_000, interval: 200 },
  );
  expect(dictionary("invalid")).toEqual([]);
  expect((await running).exitCode).toBe(1);

  const report = await tokeniseBound(REPORT, folder);
  expect(report("keyword.control.kind")).toContain("stack-buffer-overflow");
  expect(report("entity.name.function")).toEqual(expect.arrayContaining(["extend_label", "sensor_log_decode"]));
  expect(report("string.other.path")).toContainEqual(expect.stringMatching(/sensor_log\.c$/));
  expect(report("constant.numeric.line-number")).toContainEqual(expect.stringMatching(/^28:/));
  expect(report("variable.other")).toContain("'state'");
});

describe("a report", () => {
  it.each([
    ["    #1 0x4e in scan /my code/a b.c:12:9", "scan", "/my code/a b.c", "12:9"],
    [
      "    #2 0x3 in ns::read<int>(char const*) const /a (1).cc:8",
      "ns::read<int>(char const*) const",
      "/a (1).cc",
      "8",
    ],
    ["    #0 0x1 in raise signal/../posix/raise.c:26:13\r", "raise", "signal/../posix/raise.c", "26:13"],
    ["    #1 0x2 in std::terminate() (/lib/libstdc++.so.6+0xa8e84) (BuildId: 289e)", "std::terminate()", "", ""],
    ["    #2 0x4f  (/lib/libc.so.6+0x27249)", "", "", ""],
    ["src/my sum.c:3:12: runtime error: signed integer overflow", "", "src/my sum.c", "3:12"],
    ['  File "/my code/parse.py", line 7, in header', "header", "/my code/parse.py", "7"],
    ["    at Parser.next (/my code/parse.js:7:21)", "Parser.next", "/my code/parse.js", "7:21"],
  ])("finds the place in %j", async (line, ...expected) => {
    const pieces = await tokenise(REPORT, line);
    const scopes = ["entity.name.function", "string.other.path", "constant.numeric.line-number"];
    expect(scopes.map((scope) => pieces(scope).join(""))).toEqual(expected);
  });
});

it("takes a dictionary as libFuzzer does, and marks what it would refuse", async () => {
  const lines = ["# words", String.raw`quote@2="a\"#b"`, '"x"y"', String.raw`bad="\n"`, "unquoted"];
  const pieces = await tokenise(DICTIONARY, lines.join("\n"));
  expect(pieces("comment")).toEqual(["# words"]);
  expect(pieces("variable")).toEqual(["quote", "bad"]);
  expect(pieces("invalid")).toEqual([String.raw`\n`, "unquoted"]);
});

describe("tags in Markdown", () => {
  const exampleIn = (guide: string) =>
    /```markdown\n([\s\S]*?)```/.exec(readFileSync(assetPath("stages/guides", guide), "utf8"))?.[1] ?? "";

  it("are found in headings and lists, which stay headings and lists", async () => {
    const pieces = await tokenise(MARKDOWN, exampleIn("checkpoints.md"));
    expect([pieces("entity.name.type.group"), pieces("entity.name.function")]).toEqual([["WRITE"], ["PUSH"]]);
    expect(pieces("variable.other.constant.checkpoint")).toEqual(["EMPTY", "FULL-WITH-POP"]);
    expect(pieces("punctuation.definition.heading")).toEqual(["##", "###"]);
  });

  it("are found at the start of a line, where Markdown would see HTML", async () => {
    const pieces = await tokenise(MARKDOWN, `${exampleIn("bugs.md")}\n<FGX-other> <div>`);
    expect(pieces("entity.name.tag.verification-tag")).toEqual(["FG-", "FC-", "CK-", "BG-", "TC-", "TC-"]);
    expect([pieces("invalid.bug"), pieces("constant.numeric")]).toEqual([["word-lost-when-full"], ["-90"]]);
    expect(pieces("string.other.test")[1]).toBe("test_random.py::test_traffic");
  });
});
