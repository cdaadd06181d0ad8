/** A Debian source package, and the headers that it installs for its users. */
export interface Library {
  name: string;
  language: "C" | "C++";
  headers: string[];
  /** Taken as its authors released it, without Debian's patches. */
  unpatched?: true;
}

/** Small libraries that read a format. docs/benchmarks/fuzz-harnesses.md says how far the rules have seen them. */
export const LIBRARIES: readonly Library[] = [
  { name: "bzip2", language: "C", headers: ["bzlib.h"] },
  { name: "cmark", language: "C", headers: ["src/cmark.h"] },
  { name: "giflib", language: "C", headers: ["gif_lib.h"] },
  { name: "libconfuse", language: "C", headers: ["src/confuse.h"], unpatched: true },
  { name: "libcsv", language: "C", headers: ["csv.h"] },
  { name: "libdeflate", language: "C", headers: ["libdeflate.h"] },
  { name: "libmpack", language: "C", headers: ["src/core.h", "src/object.h", "src/rpc.h"], unpatched: true },
  { name: "mxml", language: "C", headers: ["mxml.h"] },
  { name: "yajl", language: "C", headers: ["src/api/yajl_gen.h", "src/api/yajl_parse.h", "src/api/yajl_tree.h"] },
  { name: "libjsoncpp", language: "C++", headers: ["include/json/reader.h", "include/json/writer.h"] },
  { name: "picojson", language: "C++", headers: ["picojson.h"], unpatched: true },
  { name: "snappy", language: "C++", headers: ["snappy.h", "snappy-c.h"] },
  { name: "tinyobjloader", language: "C++", headers: ["tiny_obj_loader.h"] },
  { name: "tinyxml", language: "C++", headers: ["tinyxml.h"] },
  { name: "tinyxml2", language: "C++", headers: ["tinyxml2.h"] },
];
