import { type Library, libraryNamed } from "./libraries";
import { benchFile } from "./trees";

/** A model's reading of one confirmed finding. */
export interface Review {
  kind: string;
  function: string;
  /** What the library's documentation promises, and what the code does. */
  reading: string;
  /** A program in `reproducers/` that shows it through the public interface. A false alarm has none. */
  reproducer?: string;
}

export interface ReviewedPackage extends Pick<Library, "name" | "unpatched" | "sources" | "flags"> {
  /** The functions, each with its file, that the `precision` part fuzzes for longer than other parts do. */
  entries?: string[][];
  /** Flex's arguments for a lexer that the package's own build generates. */
  flex?: string[];
  reviews: Review[];
}

/** The functions of unchanged libraries for which the other benchmarks, `harnesses` included, have confirmed a finding. */
export const REVIEWED: readonly ReviewedPackage[] = [
  {
    ...libraryNamed("md4c"),
    entries: [["src/md4c-html.c", "md_html"]],
    reviews: [
      {
        kind: "heap-buffer-overflow",
        function: "md_is_container_mark",
        reading:
          "md_html takes a size and asks for no terminator. After digits at the very end, it reads one more byte.",
        reproducer: "md4c-list-mark.c",
      },
      {
        kind: "heap-buffer-overflow",
        function: "md_is_inline_link_spec",
        reading: "The same contract. When a link's destination ends the text, it looks for a line end after it.",
        reproducer: "md4c-open-link.c",
      },
      {
        kind: "heap-buffer-overflow",
        function: "md_is_html_block_end_condition",
        reading: "The same contract. When only spaces follow a line of HTML, it looks for a line end after them.",
        reproducer: "md4c-html-block.c",
      },
      {
        kind: "heap-buffer-overflow",
        function: "md_ascii_case_eq",
        reading: "The same contract. It compares a whole end tag with text that stops after the bracket.",
        reproducer: "md4c-end-tag.c",
      },
    ],
  },
  {
    ...libraryNamed("cjson"),
    unpatched: true,
    entries: [["cJSON.c", "cJSON_ParseWithLength"]],
    reviews: [
      {
        kind: "heap-buffer-overflow",
        function: "parse_string",
        reading:
          "The function exists for text with no terminator. After a last comma, it looks for a name past the end.",
        reproducer: "cjson-last-comma.c",
      },
    ],
  },
  {
    ...libraryNamed("utf8proc"),
    entries: [["utf8proc.c", "utf8proc_map"]],
    reviews: ["out-of-bounds-index", "global-buffer-overflow"].map((kind) => ({
      kind,
      function: "unsafe_get_property",
      reading:
        "The header forbids no mix of CHARBOUND with DECOMPOSE. The boundary mark, -1, is then looked up as a code point.",
      reproducer: "utf8proc-boundary.c",
    })),
  },
  {
    name: "tinyxml",
    sources: ["tinyxml.cpp", "tinyxmlparser.cpp", "tinyxmlerror.cpp", "tinystr.cpp"],
    flags: ["-I."],
    entries: ["TiXmlAttribute::Parse", "TiXmlDeclaration::Parse"].map((name) => ["tinyxmlparser.cpp", name]),
    reviews: [
      {
        kind: "heap-buffer-overflow",
        function: "TiXmlBase::ReadText",
        reading: "Parse takes any C string. A UTF-8 lead byte at its end makes GetChar step over the NUL.",
        reproducer: "tinyxml-cut-character.cpp",
      },
    ],
  },
  {
    name: "mxml",
    sources: ["mxml-*.c"],
    flags: ["-I.", `-I${benchFile("reproducers/mxml")}`],
    entries: [["mxml-file.c", "mxmlLoadString"]],
    reviews: [
      {
        kind: "heap-buffer-overflow",
        function: "mxml_string_getc",
        reading:
          "It takes a string and no length. A byte order mark in the data makes it read pairs, and so past the NUL.",
        reproducer: "mxml/order-mark.c",
      },
    ],
  },
  {
    name: "double-conversion",
    sources: ["double-conversion/string-to-double.cc"],
    flags: [],
    reviews: [
      {
        kind: "heap-buffer-overflow",
        function: "double_conversion::ConsumeSubStringImpl",
        reading:
          "It needs an empty infinity symbol. The header speaks of a symbol's first character, and offers null for none.",
      },
    ],
  },
  {
    name: "yajl",
    sources: ["src/*.c", "!src/yajl_version.c"],
    flags: ["-Isrc", `-I${benchFile("reproducers/yajl")}`],
    reviews: [
      {
        kind: "signed-integer-overflow",
        function: "yajl_parse_integer",
        reading: "It is to report a number that is out of range. Its limit is seven too high, so it multiplies first.",
        reproducer: "yajl/long-number.c",
      },
    ],
  },
  {
    name: "libconfuse",
    unpatched: true,
    sources: ["src/confuse.c"],
    flex: ["-Pcfg_yy", "src/lexer.l"],
    flags: [
      ...["-Isrc", "-D_GNU_SOURCE", '-DPACKAGE_VERSION=""', '-DPACKAGE_STRING=""'],
      ..."UNISTD_H STRING_H STRINGS_H SYS_STAT_H FMEMOPEN REALLOCARRAY STRDUP STRNDUP STRCASECMP"
        .split(" ")
        .map((feature) => `-DHAVE_${feature}`),
    ],
    reviews: [
      {
        kind: "null-dereference",
        function: "cfg_parse_internal",
        reading: "CFGF_COMMENTS is a documented flag. An empty first comment has no text, which is passed to strdup.",
        reproducer: "libconfuse-empty-comment.c",
      },
    ],
  },
  {
    name: "libconfig",
    sources: ["lib/*.c"],
    flags: ["-Ilib", "-D_GNU_SOURCE", "-DHAVE_USELOCALE", "-DHAVE_NEWLOCALE", "-DHAVE_FREELOCALE"],
    reviews: ["strbuf_append", "scanctx_take_string"].map((name) => ({
      kind: "leak",
      function: name,
      reading:
        "config_destroy is to free all of a configuration. On a syntax error the parser drops a string token, which no caller can reach.",
      reproducer: "libconfig-stray-string.c",
    })),
  },
  {
    name: "yaml-cpp",
    sources: ["src/*.cpp"],
    flags: ["-Iinclude"],
    reviews: [
      {
        kind: "SEGV",
        function: "YAML::DecodeBase64",
        reading:
          "It returns nothing for text that is not base64. A byte over 127 is sign-extended, and indexes its table.",
        reproducer: "yaml-cpp-high-byte.cpp",
      },
      {
        kind: "timeout",
        function: "YAML::LoadAll",
        reading:
          "It is to throw on a malformed document. A leading comma is never consumed, and gives documents for ever.",
        reproducer: "yaml-cpp-lone-comma.cpp",
      },
    ],
  },
];
