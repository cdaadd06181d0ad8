/**
 * The functions were chosen by this rule, before any run. Take npm's packages whose name or summary has the word parse,
 * parser or parsing, by monthly downloads. Leave out those that parse a command line, plug-ins, middleware, native code,
 * and any that exports no function to parse text. Keep the first 24, the next 3 that ship their TypeScript sources, and
 * the next 9 of any kind.
 * From each take the main parsing function, where it is defined: in TypeScript if there is that, else in what `import` gets.
 */
import { npmInstallation } from "../../test/support/third-party";
import type { Benchmark } from "../figures";
import { overflowIn, type RealFunction, type Review, runSuite } from "../interpreted-suite";

const FUNCTIONS = [
  ["semver@7.8.6", "functions/parse.js", "parse"],
  ["js-yaml@5.5.0", "dist/js-yaml.mjs", "load"],
  ["@babel/parser@8.1.2", "lib/index.js", "parse"],
  ["acorn@8.19.0", "dist/acorn.mjs", "parse"],
  ["whatwg-url@17.3.0", "lib/url-state-machine.js", "parseURL"],
  ["qs@6.17.1", "lib/parse.js", "default"],
  ["@babel/helper-string-parser@8.1.2", "lib/index.js", "readStringContents"],
  ["bytes@3.1.2", "index.js", "parse"],
  ["yaml@2.9.1", "dist/public-api.js", "parse"],
  ["cookie@2.0.2", "dist/index.js", "parseCookie"],
  ["uri-js@4.4.1", "dist/es5/uri.all.js", "parse"],
  ["parse-json@8.3.0", "index.js", "parseJson"],
  ["espree@11.2.0", "espree.js", "parse"],
  ["content-disposition@3.0.0", "dist/index.js", "parse"],
  ["doctrine@3.0.0", "lib/doctrine.js", "parse"],
  ["postcss-selector-parser@7.2.1", "dist/processor.js", "Processor.processSync"],
  ["parse5@8.1.1", "dist/index.js", "parse"],
  ["esprima@4.0.1", "dist/esprima.js", "parseScript"],
  ["path-parse@1.0.7", "index.js", "posix.parse"],
  ["range-parser@1.3.0", "index.js", "rangeParser"],
  ["json-parse-even-better-errors@6.0.0", "lib/index.js", "parseJsonError"],
  ["flatted@3.4.4", "esm/index.js", "parse"],
  ["media-typer@2.0.0", "dist/index.js", "parse"],
  ["json-buffer@3.0.1", "index.js", "parse"],
  ["htmlparser2@12.0.0", "src/index.ts", "parseDocument"],
  ["css-what@8.0.0", "src/parse.ts", "parse"],
  ["nth-check@3.0.1", "src/parse.ts", "parse"],
  ["@eslint-community/regexpp@4.12.3", "index.mjs", "parseRegExpLiteral"],
  ["postcss-value-parser@4.2.0", "lib/parse.js", "default"],
  ["fast-xml-parser@5.12.1", "src/xmlparser/XMLParser.js", "XMLParser.parse"],
  ["content-type@3.1.1", "dist/index.js", "parse"],
  ["css-tree@3.2.1", "lib/parser/create.js", "parse"],
  ["sax@1.6.1", "lib/sax.js", "write"],
  ["strnum@2.5.1", "strnum.js", "toNumber"],
  ["cssom@0.5.0", "lib/parse.js", "parse"],
  ["saxes@6.0.0", "saxes.js", "SaxesParser.write"],
] as const;

const functions = FUNCTIONS.map(([versioned, file, name]): RealFunction => {
  const bare = versioned.replace(/@[\d.]+$/, "");
  return { name: bare, file, function: name, folder: async () => `${await npmInstallation([versioned])}/${bare}` };
});

function planted(name: string, title: string, find: string, replace: string, after?: string) {
  const real = functions.find((each) => each.name === name);
  if (!real) throw new Error(`${name} is not among the packages.`);
  return {
    ...real,
    name: `planted ${title} in ${name}`,
    edit: { file: real.file, find, replace, ...(after && { after }) },
  };
}

const REVIEWS: Review[] = [
  ...["@babel/parser", "esprima"].map(overflowIn),
  {
    name: "flatted",
    kind: "TypeError",
    is: "real",
    reading: "JSON that is not an array ends in `.map is not a function`. Nothing checks or documents that.",
  },
  {
    name: "postcss-selector-parser",
    kind: "TypeError",
    is: "real",
    reading: "A selector that ends in `(` reads the position of a token that is not there, in place of its own error.",
  },
];

const benchmark: Benchmark = () =>
  runSuite({
    functions,
    planted: [
      planted(
        "nth-check",
        "hang",
        "index < formula.length &&",
        "index >= formula.length ||",
        "function skipWhitespace",
      ),
      planted("bytes", "null", "if (!results) {", "if (!results && !/^\\d+e\\d/.test(val)) {"),
    ],
    reviews: REVIEWS,
    emptied: (harness) => harness.replace("new Input(data", "new Input(Buffer.alloc(0)"),
  });
export default benchmark;
