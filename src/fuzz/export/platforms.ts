import type { ExportLanguage } from "../../protocol/fuzz-export";

/** How ClusterFuzzLite and OSS-Fuzz know a language. */
interface Platform {
  /** Of its harnesses. */
  extensions: readonly string[];
  image: string;
  /** The name to look a function up by, given that of its harness. */
  functionOf(slug: string): string;
}

export const PLATFORMS: Record<ExportLanguage, Platform> = {
  "c++": {
    extensions: [".c", ".cpp"],
    image: "base-builder",
    // Overloads are numbered. A harness is built from its own text, so any of them will do.
    functionOf: (slug) =>
      slug
        .replace(/\.\d+$/, "")
        .replaceAll(".", "::")
        .replace(/%([\da-f]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16))),
  },
  python: { extensions: [".py"], image: "base-builder-python", functionOf: (slug) => slug },
};
