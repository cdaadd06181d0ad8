// The notices for other people's work in `dist/`, made from the files that went into it.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

const LICENCE_FILE = /^(licen[cs]e|copying|notice|third-?party-?notices)(?!.*\.([cm]?[jt]s|json|map)$)/i;
const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const RULE = "=".repeat(80);

/**
 * What is compiled into a package's binaries, where its own licence file is silent about that.
 * @type {[RegExp, string][]}
 */
const COMPILED_IN = [
  [
    /^@vscode\/ripgrep/,
    "The binary is ripgrep, copyright Andrew Gallant, under the MIT licence or the Unlicense (https://github.com/BurntSushi/ripgrep), with PCRE2 under the BSD licence (https://github.com/PCRE2Project/pcre2).",
  ],
  [
    /^@vscode\/tree-sitter-wasm$/,
    "The WebAssembly files are tree-sitter and its grammars, copyright Max Brunsfeld and the other tree-sitter authors, under the MIT licence (https://github.com/tree-sitter).",
  ],
  [
    /^onnxruntime-web$/,
    "Copyright Microsoft Corporation. The libraries in its WebAssembly file are listed in https://github.com/microsoft/onnxruntime/blob/main/ThirdPartyNotices.txt.",
  ],
];

/** @param {string} file */
const read = (file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n").trim();

/**
 * The terms of a package that names its licence and ships no text of it.
 * @param {{ name: string, license?: string, author?: string | { name: string } }} manifest
 */
function standardTerms({ name, license, author }) {
  if (license !== "MIT") {
    throw new Error(
      `${name} is bundled but ships no licence file (it declares ${license}). Add its terms in notices.mjs.`,
    );
  }
  const own = read(path.join(import.meta.dirname, "../LICENSE"));
  const holder = (typeof author === "object" ? author.name : author) || `the authors of ${name}`;
  return `Copyright ${holder}\n\n${own.slice(own.indexOf("Permission is hereby granted"))}`;
}

/**
 * @param {string} root
 * @param {Set<string>} folders The package's own, and any inside it where code of yet other authors may lie.
 */
function noticeOf(root, folders) {
  const manifest = JSON.parse(read(path.join(root, "package.json")));
  const texts = [...folders].sort().flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
      .map(({ name }) => read(path.join(folder, name))),
  );
  const source = manifest.repository?.url ?? manifest.repository ?? manifest.homepage;
  const heading = [RULE, `${manifest.name} ${manifest.version} (${manifest.license ?? "see below"})`, source, RULE];
  const inside = COMPILED_IN.flatMap(([name, text]) => (name.test(manifest.name) ? text : []));
  const terms = texts.length > 0 ? new Set(texts) : [standardTerms(manifest)];
  return [heading.filter(Boolean).join("\n"), ...inside, ...terms].join("\n\n");
}

/**
 * One notice for each npm package that any of the files is from.
 * @param {string[]} files Absolute paths.
 */
export function thirdPartyNotices(files) {
  /** @type {Map<string, Set<string>>} */
  const packages = new Map();
  for (const file of files) {
    const root = PACKAGE_FOLDER.exec(file)?.[0];
    if (!root) continue;
    const folders = packages.get(root) ?? new Set();
    for (let folder = path.dirname(file); folder.length >= root.length; folder = path.dirname(folder)) {
      folders.add(folder);
    }
    packages.set(root, folders);
  }
  const notices = new Set([...packages].map(([root, folders]) => noticeOf(root, folders)));
  return `${["Faultline includes the following software, each under its own terms.", ...[...notices].sort()].join("\n\n")}\n`;
}
