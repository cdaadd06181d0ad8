import type { Package } from "./trees";

/** A package, and the headers that it installs for its users. */
export interface Offering extends Package {
  language: "C" | "C++";
  headers: string[];
}

/** Small libraries that read a format. */
export const FIRST_SET: readonly Offering[] = [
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

/** Chosen after the rules had been fitted to the first set, to see how they do on code that is new to them. */
export const SECOND_SET: readonly Offering[] = [
  { name: "libconfig", language: "C", headers: ["lib/libconfig.h"] },
  {
    name: "libexif",
    language: "C",
    headers: "byte-order content data entry format ifd loader log mem mnote-data tag utils"
      .split(" ")
      .map((part) => `libexif/exif-${part}.h`),
  },
  { name: "libogg", language: "C", headers: ["include/ogg/ogg.h"] },
  {
    name: "yaml-cpp",
    language: "C++",
    headers: ["binary", "emitter", "parser", "ostream_wrapper", "node/parse"].map(
      (part) => `include/yaml-cpp/${part}.h`,
    ),
  },
];

/** Chosen after the rules had been fitted to the second set too. */
export const THIRD_SET: readonly Offering[] = [
  { name: "http-parser", language: "C", headers: ["http_parser.h"] },
  { name: "jansson", language: "C", headers: ["src/jansson.h"] },
  { name: "expat", language: "C", headers: ["expat/lib/expat.h"] },
  { name: "qrencode", language: "C", headers: ["qrencode.h"], unpatched: true },
  { name: "double-conversion", language: "C++", headers: ["double-conversion/string-to-double.h"] },
];
