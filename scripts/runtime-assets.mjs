// Copies what the bundles load at run time but cannot contain: icons, grammars, the ONNX runtime and ripgrep.
import { copyFile, mkdir, rename, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { rgPath } from "@vscode/ripgrep";

const { resolve } = createRequire(import.meta.url);

const GRAMMAR_FILES = [
  "@vscode/tree-sitter-wasm/wasm/tree-sitter.wasm",
  ...["cpp", "go", "java", "python", "rust", "tsx", "typescript"].map(
    (grammar) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`,
  ),
  "tree-sitter-systemverilog/tree-sitter-systemverilog.wasm",
];

const ONNX_FILES = ["mjs", "wasm"].map((extension) => `onnxruntime-web/ort-wasm-simd-threaded.${extension}`);

const ICON_FILES = ["css", "ttf"].map((extension) => `@vscode/codicons/dist/codicon.${extension}`);

/** Each file to copy, and its place in `dist/`. The third-party notices cover whatever is listed here. */
function runtimeAssets() {
  /** @param {string} folder */
  const into = (folder) => (/** @type {string} */ from) => ({ from, to: path.posix.join(folder, path.basename(from)) });
  // The runtime must be the very version that Transformers.js was bundled with.
  const besideTransformers = createRequire(resolve("@huggingface/transformers"));
  return [
    ...ICON_FILES.map((file) => resolve(file)).map(into(".")),
    ...GRAMMAR_FILES.map((file) => resolve(file)).map(into("grammars")),
    ...ONNX_FILES.map((file) => besideTransformers.resolve(file)).map(into("onnx")),
    // The folder names the platform, so that a package built elsewhere never runs a foreign binary.
    into(`ripgrep/${process.platform}-${process.arch}`)(rgPath),
  ];
}

/**
 * Copies the assets, leaving those that are already current, and returns them all.
 * @param {string} distDir
 */
export async function copyRuntimeAssets(distDir) {
  const assets = runtimeAssets();
  for (const { from, to } of assets) await copyIfChanged(from, path.join(distDir, to));
  return assets;
}

/**
 * @param {string} from
 * @param {string} to
 */
async function copyIfChanged(from, to) {
  const source = await stat(from);
  const copy = await stat(to).catch(() => undefined);
  if (copy?.size === source.size && copy.mtimeMs >= source.mtimeMs) return;

  // Renaming into place is safe while another process is loading or running the old copy.
  const partial = `${to}.${process.pid}.partial`;
  await mkdir(path.dirname(to), { recursive: true });
  await copyFile(from, partial);
  await rename(partial, to);
}
