// Loads a harness and the project's code from their sources: CommonJS, ES modules and TypeScript alike.
const { existsSync, readFileSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { MessageChannel } = require("node:worker_threads");
const { compile, isModule } = require("./compile.cjs");
const { EXTENSIONS, resolveSource } = require("./resolve.cjs");

/** A harness runs under this name in the folder that its imports start from, wherever its file is. */
const HARNESS_STEM = "__faultline_harness__";

function readSource(file) {
  const bytes = readFileSync(file);
  const mark = bytes.toString("hex", 0, 2);
  const text =
    mark === "fffe" ? bytes.toString("utf16le") : mark === "feff" ? bytes.swap16().toString("utf16le") : bytes;
  return String(text).replace(/^\uFEFF/, "");
}

function isInModulePackage(folder) {
  const manifest = path.join(folder, "package.json");
  if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readSource(manifest));
  return folder !== path.dirname(folder) && isInModulePackage(path.dirname(folder));
}

/** The result of the first way that works, or else the first one's error. */
async function firstOf(ways) {
  const errors = [];
  for (const way of ways) {
    try {
      return await way();
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors.find((error) => !(error instanceof SyntaxError)) ?? errors[0];
}

/**
 * Takes over `require` and `import` for the project's files. `prepare` stands in for `compile`.
 * Settings: `root`; `harness`, its file; `home`, where its imports start; `ownFolder`, which holds the project's code;
 * `packages`, which holds TypeScript; `compilerOptions`; `exposed`, the file whose unexported names can be loaded.
 */
function createLoader(given, prepare = compile) {
  const beside = path.join(path.dirname(given.harness), "faultline.cjs");
  const support = existsSync(beside) ? beside : path.join(__dirname, "faultline.cjs");
  const settings = { ...given, support, harnessStem: HARNESS_STEM };
  const maps = new Map();
  const hidden = new Map();
  const originalOf = (file) => (file.includes(HARNESS_STEM) ? settings.harness : file);
  const isOwn = (file) =>
    file.startsWith(settings.ownFolder) && !file.includes("/node_modules/", settings.ownFolder.length);

  const codeOf = (file, format, source = readSource(originalOf(file))) => {
    const { code, map } = prepare(file, source, format, settings);
    maps.set(file, map && { text: map });
    return code;
  };

  for (const extension of EXTENSIONS) {
    const native = Module._extensions[extension] ?? Module._extensions[".js"];
    Module._extensions[extension] = (module, file) => {
      if (!isOwn(file) && !file.includes(HARNESS_STEM) && /\.[cm]?js$/.test(file)) return native(module, file);
      module.meta = { url: pathToFileURL(file).href, filename: file, dirname: path.dirname(file) };
      return module._compile(codeOf(file, "commonjs"), file, "commonjs");
    };
  }
  const resolveNatively = Module._resolveFilename;
  Module._resolveFilename = (request, parent, ...rest) => {
    if (request.includes(HARNESS_STEM)) return request;
    const { first, fallback } = parent?.filename ? resolveSource(request, parent.filename, settings) : {};
    try {
      return first ?? resolveNatively.call(Module, request, parent, ...rest);
    } catch (error) {
      const file = fallback?.(error);
      if (file) return file;
      throw error;
    }
  };

  const { port1, port2 } = new MessageChannel();
  port1.on("message", (url) => {
    try {
      const file = fileURLToPath(url);
      const source = readSource(originalOf(file));
      port1.postMessage({ url, source: isModule(file, source) ? codeOf(file, "module", source) : undefined });
    } catch (error) {
      port1.postMessage({ url, error });
    }
  });
  Module.register("./import-hooks.mjs", pathToFileURL(__filename), {
    data: { settings, port: port2 },
    transferList: [port2],
  });

  /** Boxed, since a module may export `then`. Code written for a bundler often loads one way only, so both are tried. */
  const waysTo = (file) => {
    const required = () => ({ exports: require(file) });
    const imported = async () => ({ exports: await import(pathToFileURL(file).href) });
    if (!isModule(file, readSource(originalOf(file)))) return [required];
    const isCompiledToRequire = /\.tsx?$/.test(file) && !isInModulePackage(path.dirname(file));
    return isCompiledToRequire ? [required, imported] : [imported, required];
  };

  const loadModule = (file) => firstOf(waysTo(path.resolve(settings.root, file)));
  globalThis.__faultlineExpose = (getters) => {
    for (const [name, getter] of getters) hidden.set(name, getter);
  };
  globalThis[Symbol.for("faultline.load")] = async (file, name) => {
    const { exports } = await loadModule(file);
    if (name === undefined) return exports;
    if (!hidden.has(name))
      throw new ReferenceError(`${file} declares no ${name} at its top level, or is not the target's file.`);
    return hidden.get(name)();
  };

  return {
    loadModule,
    declares: (name) => hidden.has(name),

    /** The harness's `fuzz` function. Its file's name does not say which dialect it is in. */
    async loadHarness() {
      const named = (ending) => path.join(settings.home, HARNESS_STEM + ending);
      const [plain, ...others] = [".js", ".ts"].flatMap((ending) => waysTo(named(ending)));
      const loadAny = async () => {
        try {
          return await plain();
        } catch (error) {
          return firstOf([() => Promise.reject(error), ...others]);
        }
      };
      const { exports } = await loadAny();
      const fuzz = exports.fuzz ?? exports.default?.fuzz ?? exports.default ?? exports;
      if (typeof fuzz !== "function") throw new Error("The harness must export a function `fuzz(data)`.");
      return fuzz.length === 2
        ? async (data) => new Promise((done, fail) => fuzz(data, (error) => (error ? fail(error) : done())))
        : fuzz;
    },

    /** The file and the line that a frame of V8's stands for. */
    placeOf(site) {
      const name = site.getFileName() ?? "";
      const file = name.startsWith("file:") ? fileURLToPath(name) : name;
      const line = site.getLineNumber() ?? 0;
      const map = maps.get(file);
      if (map) map.parsed ??= new Module.SourceMap(JSON.parse(map.text));
      const original = map?.parsed.findEntry(line - 1, site.getColumnNumber() - 1).originalLine;
      return { file: originalOf(file), line: original === undefined ? line : original + 1 };
    },
  };
}

module.exports = { createLoader, readSource };
