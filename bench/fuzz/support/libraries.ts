import type { Package } from "./trees";

/** A library whose maintainers wrote a harness. Paths are from the root of its Debian source package. */
export interface Library extends Package {
  /** The function that the maintainers' harness is built around, which is all that Faultline is told. */
  entry: { file: string; function: string };
  /** The files whose branches are counted. */
  sources: string[];
  /** The maintainers' harness, and the files that it needs. */
  harness: string[];
  flags: string[];
  /** What that harness wants before and after the data, in hexadecimal, for its most ordinary call. */
  framing: { before: string; after: string };
  /** The functions in which the package as it unpacks reads out of bounds. */
  faultyFunctions: string[];
}

export const LIBRARIES: readonly Library[] = [
  {
    name: "cjson",
    entry: { file: "cJSON.c", function: "cJSON_ParseWithOpts" },
    sources: ["cJSON.c"],
    harness: ["fuzzing/cjson_read_fuzzer.c"],
    flags: ["-I."],
    framing: { before: "30303030", after: "00" },
    faultyFunctions: [],
  },
  {
    name: "md4c",
    unpatched: true,
    entry: { file: "src/md4c-html.c", function: "md_html" },
    sources: ["src/md4c.c", "src/md4c-html.c", "src/entity.c"],
    harness: ["test/fuzzers/fuzz-mdhtml.c"],
    flags: ["-Isrc"],
    framing: { before: "0000000000000000", after: "" },
    faultyFunctions: [
      "md_is_container_mark",
      "md_is_inline_link_spec",
      "md_is_html_block_end_condition",
      "md_ascii_case_eq",
    ],
  },
  {
    name: "lz4",
    entry: { file: "lib/lz4frame.c", function: "LZ4F_decompress" },
    sources: ["lib/lz4.c", "lib/lz4frame.c", "lib/lz4hc.c", "lib/xxhash.c"],
    harness: ["ossfuzz/decompress_frame_fuzzer.c", "ossfuzz/fuzz_data_producer.c", "ossfuzz/lz4_helpers.c"],
    flags: ["-Ilib"],
    framing: { before: "", after: "0000000000000000" },
    faultyFunctions: [],
  },
  {
    name: "pugixml",
    entry: { file: "src/pugixml.cpp", function: "pugi::xml_document::load_buffer" },
    sources: ["src/pugixml.cpp"],
    harness: ["tests/fuzz_parse.cpp"],
    flags: ["-Isrc"],
    framing: { before: "", after: "" },
    faultyFunctions: [],
  },
  {
    name: "utf8proc",
    entry: { file: "utf8proc.c", function: "utf8proc_map" },
    sources: ["utf8proc.c"],
    harness: ["test/fuzzer.c"],
    flags: ["-I."],
    framing: { before: "", after: "00" },
    faultyFunctions: ["unsafe_get_property"],
  },
  {
    name: "libspng",
    entry: { file: "spng/spng.c", function: "spng_decode_image" },
    sources: ["spng/spng.c"],
    harness: ["tests/spng_read_fuzzer.c"],
    flags: ["-Ispng", "-DSPNGT_HAVE_FMEMOPEN", "-lz"],
    // The format is RGBA8, and the data comes from a buffer.
    framing: { before: "", after: "00010000" },
    faultyFunctions: [],
  },
];

export function libraryNamed(name: string): Library {
  const library = LIBRARIES.find((candidate) => candidate.name === name);
  if (!library) throw new Error(`No library is named ${name}.`);
  return library;
}

/** `BENCH_ONLY=a,b` narrows a benchmark to the items whose name holds one of those words. */
export function chosen<T extends { name: string }>(items: readonly T[]): T[] {
  const words = process.env.BENCH_ONLY?.split(",") ?? [""];
  return items.filter(({ name }) => words.some((word) => name.includes(word)));
}
