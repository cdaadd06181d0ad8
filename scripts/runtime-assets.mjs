// Copies what the bundles load at run time but cannot contain: grammars, the ONNX runtime and ripgrep.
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

/**
 * Fills `distDir/grammars`, `distDir/onnx` and `distDir/ripgrep`, leaving files that are already current.
 * @param {string} distDir
 */
export async function copyRuntimeAssets(distDir) {
  for (const file of GRAMMAR_FILES) {
    await copyIfChanged(resolve(file), path.join(distDir, "grammars", path.basename(file)));
  }
  // The runtime must be the very version that Transformers.js was bundled with.
  const besideTransformers = createRequire(resolve("@huggingface/transformers"));
  for (const file of ONNX_FILES) {
    await copyIfChanged(besideTransformers.resolve(file), path.join(distDir, "onnx", path.basename(file)));
  }
  // The folder names the platform, so that a package built elsewhere never runs a foreign binary.
  const platform = `${process.platform}-${process.arch}`;
  await copyIfChanged(rgPath, path.join(distDir, "ripgrep", platform, path.basename(rgPath)));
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
