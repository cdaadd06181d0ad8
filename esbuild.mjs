import { copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { copyRuntimeAssets } from "./scripts/runtime-assets.mjs";

const root = path.dirname(fileURLToPath(import.meta.url));
const dist = path.join(root, "dist");

const common = { absWorkingDir: root, bundle: true, write: false, minify: true, keepNames: true, logLevel: "warning" };
const node = {
  ...common,
  platform: "node",
  format: "cjs",
  target: "node20.19",
  external: ["vscode"],
  // Its main file is UMD, whose `require` calls no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  define: { "import.meta.url": "__moduleUrl" },
};
const MODULE_URL = 'const __moduleUrl = require("node:url").pathToFileURL(__filename).href;';

/** Under Node, Transformers.js wants two native packages: the ONNX runtime, and sharp for images. */
const STAND_INS = {
  "./onnx-node.js": 'export * as default from "onnxruntime-web";',
  sharp: "export default {};",
};

/**
 * Bundles Transformers.js from its source, with the WebAssembly runtime in the native one's place.
 * @type {import("esbuild").Plugin}
 */
const webOnnx = {
  name: "web-onnx",
  setup(build) {
    const entry = createRequire(import.meta.url).resolve("@huggingface/transformers");
    const source = path.resolve(entry, "../../src/transformers.js");
    const runtime = createRequire(source).resolve("onnxruntime-web");
    build.onResolve({ filter: /^@huggingface\/transformers$/ }, () => ({ path: source }));
    build.onResolve({ filter: /^onnxruntime-(web|web\/webgpu|common)$/ }, ({ importer }) =>
      importer === runtime ? undefined : { path: runtime },
    );
    for (const [name, contents] of Object.entries(STAND_INS)) {
      build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: name, namespace: name }));
      build.onLoad({ filter: /./, namespace: name }, () => ({ contents }));
    }
  },
};

const bundles = {
  "extension.js": { ...node, entryPoints: ["src/extension/activate.ts"], banner: { js: MODULE_URL } },
  "engine.js": { ...node, entryPoints: ["src/app/index.ts"], banner: { js: MODULE_URL } },
  "parse-worker.js": { ...node, entryPoints: ["src/code/parse-worker.ts"], banner: { js: MODULE_URL } },
  "index-worker.js": { ...node, entryPoints: ["src/code/index-worker.ts"], banner: { js: MODULE_URL } },
  "embed-worker.js": {
    ...node,
    entryPoints: ["src/code/embedding/embed-worker.ts"],
    banner: { js: MODULE_URL },
    plugins: [webOnnx],
  },
  "cli.js": { ...node, entryPoints: ["src/cli/main.ts"], banner: { js: `#!/usr/bin/env node\n${MODULE_URL}` } },
  "webview.js": {
    ...common,
    entryPoints: ["src/webview/main.tsx"],
    format: "iife",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
  },
};

async function bundle(name) {
  const outfile = path.join(dist, name);
  const { outputFiles } = await build({ ...bundles[name], outfile });
  // Renamed into place, so that an editor or a test that is running never loads half a bundle.
  const draft = `${outfile}.${process.pid}`;
  await writeFile(draft, outputFiles[0].contents, { mode: name === "cli.js" ? 0o755 : 0o644 });
  await rename(draft, outfile);
}

// `node esbuild.mjs cli.js` rebuilds one bundle.
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(bundles);
await mkdir(dist, { recursive: true });
for (const name of ["codicon.css", "codicon.ttf"]) {
  await copyFile(path.join(root, "node_modules/@vscode/codicons/dist", name), path.join(dist, name));
}
await copyRuntimeAssets(dist);
const outcomes = await Promise.allSettled(wanted.map(bundle));
for (const outcome of outcomes) {
  if (outcome.status === "fulfilled") continue;
  // esbuild has already printed its own errors.
  if (!outcome.reason.errors) console.error(outcome.reason);
  process.exitCode = 1;
}
