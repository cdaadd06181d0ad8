import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { glob } from "tinyglobby";
import { NOTICES_FILE, thirdPartyNotices } from "./scripts/notices.mjs";
import { copyRuntimeAssets } from "./scripts/runtime-assets.mjs";

const root = path.dirname(fileURLToPath(import.meta.url));
const dist = path.join(root, "dist");

const common = {
  absWorkingDir: root,
  bundle: true,
  write: false,
  metafile: true,
  minify: true,
  keepNames: true,
  logLevel: "warning",
};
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
  "parse-worker.js": { ...node, entryPoints: ["src/code/parse-worker.ts"], banner: { js: MODULE_URL } },
  "index-worker.js": { ...node, entryPoints: ["src/code/index-worker.ts"], banner: { js: MODULE_URL } },
  "overview-worker.js": { ...node, entryPoints: ["src/app/overview-worker.ts"], banner: { js: MODULE_URL } },
  "embed-worker.js": {
    ...node,
    entryPoints: ["src/code/embedding/embed-worker.ts"],
    banner: { js: MODULE_URL },
    plugins: [webOnnx],
  },
  "cli.js": { ...node, entryPoints: ["src/main.ts"], banner: { js: `#!/usr/bin/env node\n${MODULE_URL}` } },
  // These two run in the sandbox, on the project's own Node, which may be older.
  "javascript-driver.js": {
    ...node,
    target: "node18.19",
    entryPoints: ["src/fuzz/languages/javascript/driver/main.ts"],
    banner: { js: MODULE_URL },
  },
  "javascript-compiler.js": {
    ...node,
    target: "node18.19",
    entryPoints: ["src/fuzz/languages/javascript/compiler/index.ts"],
    alias: { typescript: "./src/fuzz/languages/javascript/compiler/typescript.cjs" },
  },
  "webview.js": {
    ...common,
    entryPoints: ["src/webview/main.tsx"],
    format: "iife",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
  },
};

/** Renames into place, so that an editor or a test that is running never loads half a file. */
async function write(file, contents, mode = 0o644) {
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, contents, { mode });
  await rename(draft, file);
}

/** Returns the source files of which something is in the bundle. */
async function bundle(name) {
  const outfile = path.join(dist, name);
  const { outputFiles, metafile } = await build({ ...bundles[name], outfile });
  await write(outfile, outputFiles[0].contents, name === "cli.js" ? 0o755 : 0o644);
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return inputs.flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 ? path.resolve(root, file) : []));
}

// `node esbuild.mjs cli.js` rebuilds one bundle.
const whole = process.argv.length === 2;
await mkdir(dist, { recursive: true });
const assets = await copyRuntimeAssets(dist);
const outcomes = await Promise.allSettled((whole ? Object.keys(bundles) : process.argv.slice(2)).map(bundle));
for (const outcome of outcomes) {
  if (outcome.status === "fulfilled") continue;
  // esbuild has already printed its own errors.
  if (!outcome.reason.errors) console.error(outcome.reason);
  process.exitCode = 1;
}

if (whole && !process.exitCode) {
  const sources = [...assets.map(({ from }) => from), ...outcomes.flatMap(({ value }) => value)];
  await write(path.join(dist, NOTICES_FILE), thirdPartyNotices(sources));
  // What an older build left would ship, and with no notice.
  const current = [...Object.keys(bundles), ...assets.map(({ to }) => to), NOTICES_FILE];
  for (const file of await glob("**/*.{js,mjs,wasm}", { cwd: dist })) {
    if (!current.includes(file)) await rm(path.join(dist, file), { force: true });
  }
}
