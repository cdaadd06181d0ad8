// Finds what an import means to TypeScript and to bundlers, where Node alone would not.
const { realpathSync, statSync } = require("node:fs");
const path = require("node:path");

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

function isFile(file) {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function sourceFor(place, isTyped) {
  const typed = [place.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), place.replace(/\.js$/, ".tsx")];
  const named = isTyped ? [...typed, place] : [place, ...typed];
  const completed = [place, path.join(place, "index")].flatMap((base) => EXTENSIONS.map((ending) => base + ending));
  return [...named, ...completed].find(isFile);
}

/** Where `paths` in tsconfig.json sends a name. */
function aliasesOf(specifier, { paths = {}, baseUrl, pathsBasePath }) {
  return Object.entries(paths).flatMap(([pattern, places]) => {
    const [start, end] = pattern.split("*");
    const fits = end === undefined ? specifier === start : specifier.startsWith(start) && specifier.endsWith(end);
    const middle = specifier.slice(start.length, specifier.length - (end?.length ?? 0));
    return fits ? places.map((place) => path.resolve(baseUrl ?? pathsBasePath, place.split("*").join(middle))) : [];
  });
}

/** A package.json may point at what a build would make: `imports` does, and so do the packages of a monorepo. */
function sourceOfUnbuilt(error) {
  const missing = /^Cannot find (?:module|package) '(\/.*?)'(?:$|[\s.])/.exec(error?.message)?.[1];
  if (!missing) return undefined;
  const places = [missing, missing.replace(/^(.*)\/(?:dist|build|lib|out)\/(?:(?:esm?|[cm]js)\/)?/, "$1/src/")];
  const sources = places.flatMap(
    (place) => sourceFor(place.replace(/\.[cm]js$/, ""), true) ?? sourceFor(place, true) ?? [],
  );
  return sources.map((file) => realpathSync(file)).find((file) => !file.includes("/node_modules/"));
}

/** The file to take before Node is asked, and the one to take after Node's error. */
function resolveSource(specifier, parent, settings) {
  if (specifier === "./faultline.cjs" && parent.includes(settings.harnessStem)) return { first: settings.support };
  // Its own entry would load the engine a second time.
  if (specifier === "@jazzer.js/core") {
    const provider = "@jazzer.js/core/dist/FuzzedDataProvider.js";
    return { first: require.resolve(provider, { paths: [settings.packages, settings.root] }) };
  }
  const isTyped = /\.[cm]?tsx?$/.test(parent);
  if (/^\.\.?(?:\/|$)/.test(specifier)) {
    const find = () => sourceFor(path.resolve(path.dirname(parent), specifier), isTyped);
    return isTyped ? { first: find() } : { fallback: find };
  }
  if (specifier.startsWith("node:") || parent.includes("/node_modules/")) return {};
  const { baseUrl } = settings.compilerOptions;
  const aliased = aliasesOf(specifier, settings.compilerOptions).map((place) => sourceFor(place, true));
  return {
    first: aliased.find((file) => file && !file.endsWith(".d.ts")),
    fallback: (error) => (baseUrl && sourceFor(path.resolve(baseUrl, specifier), true)) || sourceOfUnbuilt(error),
  };
}

module.exports = { EXTENSIONS, resolveSource };
