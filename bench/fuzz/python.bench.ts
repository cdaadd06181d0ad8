/**
 * The functions were chosen by this rule, before any run. Take PyPI's packages whose summary has the word parse, parser or
 * parsing, by monthly downloads. Leave out native code, parsers of command lines, parser generators, clients of services
 * and general libraries. Keep the first 22. From each take the main parsing function, where it is defined.
 */
import { pypiProject } from "../../test/support/third-party";
import type { Benchmark } from "../figures";
import { overflowIn, type RealFunction, type Review, runSuite } from "../interpreted-suite";
import type { Edit } from "./support/trees";

const FUNCTIONS = [
  ["pyyaml", "6.0.3", "yaml/__init__.py", "safe_load"],
  ["pycparser", "3.12", "pycparser/c_parser.py", "CParser.parse"],
  ["iniconfig", "2.3.1", "iniconfig/__init__.py", "IniConfig.parse"],
  ["markdown-it-py", "4.3.0", "markdown_it/main.py", "MarkdownIt.parse"],
  ["python-multipart", "0.0.34", "python_multipart/multipart.py", "parse_form"],
  ["tomli", "2.5.0", "tomli/_parser.py", "loads"],
  ["docstring-parser", "0.18.0", "docstring_parser/parser.py", "parse"],
  ["isodate", "0.7.2", "isodate/isodatetime.py", "parse_datetime"],
  ["ruamel-yaml", "0.19.1", "ruamel/yaml/main.py", "YAML.load"],
  ["asn1crypto", "1.5.1", "asn1crypto/parser.py", "parse"],
  ["parso", "0.8.7", "parso/__init__.py", "parse"],
  ["sqlparse", "0.6.1", "sqlparse/__init__.py", "parse"],
  ["tinycss2", "1.5.1", "tinycss2/parser.py", "parse_stylesheet"],
  ["mistune", "3.4.0", "mistune/__init__.py", "markdown"],
  ["sqlglot", "30.30.0", "sqlglot/__init__.py", "parse_one"],
  ["iso8601", "2.1.0", "iso8601/iso8601.py", "parse_date"],
  ["pdfminer-six", "20260107", "pdfminer/high_level.py", "extract_text"],
  ["ijson", "3.6.0", "ijson/common.py", "_make_parse.parse"],
  ["unidiff", "1.0.1", "unidiff/patch.py", "PatchSet.from_string"],
  ["dateparser", "1.5.0", "dateparser/__init__.py", "parse"],
  ["html5lib", "1.1", "html5lib/html5parser.py", "parse"],
  ["strictyaml", "1.7.3", "strictyaml/parser.py", "load"],
] as const;

const functions = FUNCTIONS.map(
  ([name, version, file, wanted]): RealFunction => ({
    name,
    file,
    function: wanted,
    folder: () => pypiProject(name, version),
  }),
);

function planted(name: string, title: string, edit: Edit) {
  const real = functions.find((each) => each.name === name);
  if (!real) throw new Error(`${name} is not among the packages.`);
  return { ...real, name: `planted ${title} in ${name}`, edit };
}

const REVIEWS: Review[] = [
  ...["pyyaml", "pycparser", "ruamel-yaml", "sqlglot"].map(overflowIn),
  {
    name: "strictyaml",
    kind: "AttributeError",
    is: "real",
    reading:
      "A control character causes a ReaderError, whose handler reads a `context_mark` that only other errors have.",
  },
];

const benchmark: Benchmark = () =>
  runSuite({
    functions,
    planted: [
      planted("asn1crypto", "bound of a long tag", {
        file: "asn1crypto/parser.py",
        after: "while True:",
        find: "if data_len < pointer + 1:",
        replace: "if data_len < pointer:",
      }),
      planted("tinycss2", "bound of an at-keyword", {
        file: "tinycss2/tokenizer.py",
        after: "elif c == '@':",
        find: "if pos < length and",
        replace: "if pos <= length and",
      }),
    ],
    reviews: REVIEWS,
    emptied: (harness) => harness.replace("Input(data)", 'Input(b"")'),
  });
export default benchmark;
