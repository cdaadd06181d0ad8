import type { ExportLanguage } from "../../protocol/fuzz-export";

/** How ClusterFuzzLite and OSS-Fuzz know a language. */
interface Platform {
  /** Of its harnesses. */
  extensions: readonly string[];
  image: string;
  sanitizers: readonly string[];
  /** The name to look a function up by, given that of its harness. */
  functionOf(slug: string): string;
}

const unescaped = (slug: string): string =>
  slug.replace(/%([\da-f]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

export const PLATFORMS: Record<ExportLanguage, Platform> = {
  "c++": {
    extensions: [".c", ".cpp"],
    image: "base-builder",
    sanitizers: ["address", "undefined"],
    // Overloads are numbered. A harness is built from its own text, so any of them will do.
    functionOf: (slug) => unescaped(slug.replace(/\.\d+$/, "").replaceAll(".", "::")),
  },
  python: {
    extensions: [".py"],
    image: "base-builder-python",
    sanitizers: ["address", "undefined"],
    functionOf: unescaped,
  },
  javascript: {
    extensions: [".js", ".cjs", ".mjs"],
    image: "base-builder-javascript",
    sanitizers: ["none"],
    functionOf: unescaped,
  },
};
