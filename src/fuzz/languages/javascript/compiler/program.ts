/** TypeScript's view of a file: its project's options, its types, and the declaration files that describe it. */
import path from "node:path";
import ts from "typescript";

const KEPT_OPTIONS = /^(?:experimentalDecorators|useDefineForClassFields|jsx\w*|paths|baseUrl|pathsBasePath)$/;
/** Node's own declarations take seconds to load, and few projects in JavaScript have them. */
const GLOBALS = {
  name: "/faultline-globals.d.ts",
  text: "interface Buffer extends Uint8Array {} interface URL {} declare namespace NodeJS { interface ReadableStream {} }",
};

/** What the nearest tsconfig.json or jsconfig.json says about how code is found and compiled. */
export function compilerOptionsFor(file: string): Record<string, unknown> {
  const [config] = ["tsconfig.json", "jsconfig.json"]
    .flatMap((name) => ts.findConfigFile(path.dirname(file), ts.sys.fileExists, name) ?? [])
    .sort((a, b) => b.length - a.length);
  if (!config) return {};
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => undefined };
  const parse = (name: string) => ts.getParsedCommandLineOfConfigFile(name, undefined, host);
  const parsed = parse(config);
  // A configuration that only lists others, as Vite's does, leaves the options to the first.
  const [reference] = parsed?.projectReferences ?? [];
  const options = { ...(reference && parse(ts.resolveProjectReferencePath(reference))?.options), ...parsed?.options };
  const isOld = options.target !== undefined && options.target < ts.ScriptTarget.ES2022;
  const kept = Object.entries(options).filter(([name]) => KEPT_OPTIONS.test(name));
  return { ...(isOld && { useDefineForClassFields: false }), ...Object.fromEntries(kept) };
}

export interface Project {
  checker: ts.TypeChecker;
  tree: ts.SourceFile;
  packageName: string | undefined;
  /** `isExact` if it describes this very file, and not only the package that the file is in. */
  declarations: { tree: ts.SourceFile; isExact: boolean }[];
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function packageOf(file: string) {
  const manifest = ts.findConfigFile(path.dirname(file), ts.sys.fileExists, "package.json");
  const { name, types, typings, main, module, exports } =
    (manifest && ts.readConfigFile(manifest, ts.sys.readFile).config) || {};
  const folder = path.dirname(manifest ?? file);
  const named = stringsIn([types, typings, main ?? "index.js", module, exports?.["."] ?? exports]);
  return {
    name: typeof name === "string" ? name : undefined,
    folder,
    named: named.map((each) => path.resolve(folder, each)),
  };
}

function declarationsBeside(file: string): string[] {
  const stem = file.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, "");
  return [".d.ts", ".d.mts", ".d.cts"].map((ending) => stem + ending).filter(ts.sys.fileExists);
}

export function openProject(file: string, compilerOptions: Record<string, unknown>): Project {
  const { name, folder, named } = packageOf(file);
  const isEntry = named.some((entry) => [entry, `${entry}.js`, path.join(entry, "index.js")].includes(file));
  const definitelyTyped = path.join(folder, "node_modules/@types", name?.replace(/^@(.*)\//, "$1__") ?? "", "index.js");
  const [sibling] = declarationsBeside(file);
  const [ofPackage] = [...named, definitelyTyped].flatMap(declarationsBeside);
  const described = /\.[cm]?tsx?$/.test(file) ? [] : [...new Set([sibling, ofPackage])].flatMap((each) => each ?? []);

  const options: ts.CompilerOptions = {
    ...(compilerOptions as ts.CompilerOptions),
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    lib: ["lib.es2020.d.ts"],
    types: [],
    allowJs: true,
    strict: false,
    noEmit: true,
  };
  const host = ts.createCompilerHost(options, true);
  const { readFile } = host;
  host.readFile = (each) => (each === GLOBALS.name ? GLOBALS.text : readFile(each));
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseAll;
  const program = ts.createProgram([file, ...described, GLOBALS.name], options, host);
  const tree = program.getSourceFile(file);
  if (!tree) throw new Error(`${file} could not be read.`);
  const declarations = described.flatMap((each) => {
    const declared = program.getSourceFile(each);
    return declared ? { tree: declared, isExact: each === sibling || isEntry } : [];
  });
  return { checker: program.getTypeChecker(), tree, packageName: name, declarations };
}

/** The type that a declaration file gives to what lies at `members` among its exports. */
export function declaredType(
  { checker }: Project,
  tree: ts.SourceFile,
  members: readonly string[],
): ts.Type | undefined {
  const ambient = tree.statements.find(ts.isModuleDeclaration);
  const module = checker.getSymbolAtLocation(tree) ?? (ambient && checker.getSymbolAtLocation(ambient.name));
  if (!module) return undefined;
  const typeOf = (symbol: ts.Symbol | undefined) => symbol && checker.getTypeOfSymbol(symbol);
  const whole = typeOf(module.exports?.get(ts.InternalSymbolName.ExportEquals));
  const byDefault = typeOf(module.exports?.get(ts.InternalSymbolName.Default));
  // Declarations often take `module.exports` and a default export for one another.
  const rest = members[0] === "default" ? members.slice(1) : members;
  return [whole, rest.length > 0 && rest === members ? typeOf(module) : undefined, byDefault]
    .map((start) => rest.reduce<ts.Type | undefined>((type, member) => typeOf(type?.getProperty(member)), start))
    .find((type) => type !== undefined);
}
