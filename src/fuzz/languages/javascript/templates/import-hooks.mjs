// Node runs this on a thread of its own, for each `import`. The main thread does the compiling.
import { fileURLToPath, pathToFileURL } from "node:url";
import { EXTENSIONS, resolveSource } from "./resolve.cjs";

let settings;
let port;
const waiting = new Map();

export function initialize(data) {
  ({ settings, port } = data);
  port.on("message", ({ url, ...answer }) => {
    for (const resume of waiting.get(url).splice(0)) resume(answer);
  });
}

const found = (file) => ({ url: pathToFileURL(file).href, shortCircuit: true });

export async function resolve(specifier, context, next) {
  if (specifier.includes(settings.harnessStem)) return { url: specifier, shortCircuit: true };
  if (!context.parentURL?.startsWith("file:")) return next(specifier, context);
  const { first, fallback } = resolveSource(specifier, fileURLToPath(context.parentURL), settings);
  if (first) return found(first);
  try {
    return await next(specifier, context);
  } catch (error) {
    const file = fallback?.(error);
    if (file) return found(file);
    throw error;
  }
}

export async function load(url, context, next) {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  // The main thread may be waiting for a package that it requires, and could not answer.
  const isPackage = file.includes("/node_modules/", settings.ownFolder.length) || !file.startsWith(settings.ownFolder);
  const isOurs = file.includes(settings.harnessStem) || /\.[cm]?tsx?$/.test(file) || !isPackage;
  if (!isOurs || !EXTENSIONS.some((ending) => file.endsWith(ending))) return next(url, context);
  const { source, error } = await new Promise((resume) => {
    waiting.set(url, [...(waiting.get(url) ?? []), resume]);
    port.postMessage(url);
  });
  if (error) throw error;
  return { format: source === undefined ? "commonjs" : "module", source, shortCircuit: true };
}
