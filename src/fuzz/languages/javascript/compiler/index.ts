/** The part of the driver that uses TypeScript. It is a bundle of its own, loaded only when there is a file to read. */
import path from "node:path";
import ts from "typescript";
import type { Access, Definition, Facts, ReadJob, Settings, Survey } from "../facts";
import { commentsOf, errorsDocumentedFor } from "./comments";
import { findExamples } from "./examples";
import { callersOf, type Declared, functionsIn, matching, namesOf } from "./functions";
import { type FunctionNode, keyOf, lineOf } from "./names";
import { parametersOf } from "./parameters";
import { declaredType, type Project } from "./program";
import type { TypeReader } from "./types";

export { instrument } from "./instrument";
export { compilerOptionsFor, openProject } from "./program";

const MOST_ENTRIES = 3;
const MOST_CANDIDATES = 40;
const MOST_LISTED = 12;
const MOST_TYPES = 12;
const LONGEST_SOURCE = 12_000;
const READS_INPUT = /pars|decod|read|load|lex|token|deserial|unpack|from|scan|default/i;

type Request = Pick<Settings, "root" | "file"> & Pick<ReadJob, "wanted" | "examples">;
type Callable = Declared & { access: Access };
interface Reading {
  project: Project;
  reader: TypeReader;
  functions: Declared[];
  survey: Survey;
}

/** The signatures that a declaration file gives to what is exported at `members`, or in the package by that name. */
function declaredSignatures({ project }: Reading, members: string[], name: string, isConstructor: boolean) {
  return project.declarations.flatMap(({ tree, isExact }) => {
    const named = members.length === 0 || members[0] === "default" ? [name, ...members.slice(1)] : members;
    const type = (isExact ? declaredType(project, tree, members) : undefined) ?? declaredType(project, tree, named);
    return (isConstructor ? type?.getConstructSignatures() : type?.getCallSignatures()) ?? [];
  });
}

function signaturesOf(reading: Reading, { node, name, access }: Callable): readonly ts.Signature[] {
  const { checker } = reading.project;
  const members = access.method ? [...access.path, "prototype", access.method] : access.path;
  const declared = access.hidden
    ? []
    : declaredSignatures(reading, members, name.split(".")[0] ?? name, access.isConstructor);
  if (declared.length > 0) return declared;
  const overloads = ts.isConstructorDeclaration(node) ? [] : checker.getTypeAtLocation(node).getCallSignatures();
  // `const parse: Parser = (text) => …` has its types from the variable.
  return overloads.length > 0 ? overloads : [checker.getSignatureFromDeclaration(node) ?? []].flat();
}

function constructorParametersOf(reading: Reading, { node, name, access }: Callable): Definition["parameters"] {
  if (!access.method) return [];
  const { checker } = reading.project;
  const className = name.split(".")[0] ?? name;
  const owner = ts.findAncestor(node, ts.isClassLike);
  const inherited = owner && checker.getTypeOfSymbol(checker.getTypeAtLocation(owner).symbol).getConstructSignatures();
  const maker = reading.functions.find(
    (each) =>
      each.access &&
      !each.access.method &&
      each.access.hidden === access.hidden &&
      String(each.access.path) === String(access.path),
  );
  const declared = access.hidden ? [] : declaredSignatures(reading, access.path, className, true);
  const written = inherited ?? [(maker && checker.getSignatureFromDeclaration(maker.node)) ?? []].flat();
  const own =
    maker?.node.parameters ?? (written[0]?.declaration as ts.SignatureDeclaration | undefined)?.parameters ?? [];
  return parametersOf(reading.reader, { own, signatures: declared.length > 0 ? declared : written, calls: [] });
}

function resultOf({ project }: Reading, node: FunctionNode, signature: ts.Signature | undefined): Definition["result"] {
  const isAsync = Boolean(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Async);
  if (node.asteriskToken) return isAsync ? "async-iterator" : "iterator";
  const type = signature ? project.checker.typeToString(signature.getReturnType()) : "";
  if (/^Async(?:Generator|Iterable)/.test(type)) return "async-iterator";
  if (/^(?:Generator|Iterable)/.test(type)) return "iterator";
  return isAsync || /^Promise/.test(type) ? "promise" : "plain";
}

function examplesOf({ project }: Reading, declared: Callable, files: readonly string[]) {
  const names = [...new Set(namesOf(declared).map(keyOf))].filter((name) => name !== "default");
  const { hidden, path: members, method } = declared.access;
  return findExamples(
    project,
    hidden ? [] : files,
    names,
    !hidden && !method && members.every((each) => each === "default"),
  );
}

function define(reading: Reading, declared: Callable, calls: (readonly ts.Expression[])[]): Definition {
  const { node, name, access, isPublic } = declared;
  const signatures = signaturesOf(reading, declared);
  const own = node.parameters.filter((parameter) => parameter.name.getText() !== "this");
  const head = node
    .getText()
    .slice(0, node.body.getStart() - node.getStart())
    .replace(/\s+/g, " ")
    .trim();
  return {
    ...{ function: name, line: lineOf(node), start: node.getStart(), isPublic, access },
    signature: head.includes(keyOf(name)) ? head : `${name}: ${head}`,
    source: `${commentsOf(node)}\n${node.getText()}`.trim().slice(0, LONGEST_SOURCE),
    parameters: parametersOf(reading.reader, { own, signatures, calls }),
    constructorParameters: constructorParametersOf(reading, declared),
    result: resultOf(reading, node, signatures[0]),
    callers: callersOf(reading.functions, declared).map(({ caller, line }) => ({ function: caller.name, line })),
  };
}

const isCallable = (declared: Declared): declared is Callable => declared.access !== undefined;

/** With no name given: a public function that takes text or bytes, and does the most with them. */
function bestOf(reading: Reading): Callable | undefined {
  const promise = ({ name, isPublic, node }: Declared) =>
    8 * Number(isPublic) + 2 * Number(READS_INPUT.test(name)) + Math.min(1, node.getWidth() / 5000);
  const candidates = reading.functions.filter(isCallable).sort((a, b) => promise(b) - promise(a));
  const scored = candidates.slice(0, MOST_CANDIDATES).map((declared) => {
    const { parameters, constructorParameters } = define(reading, declared, []);
    const data = [...parameters, ...constructorParameters].find(({ shape }) =>
      /"(?:text|bytes)"/.test(JSON.stringify(shape)),
    );
    return { declared, score: promise(declared) + (!data ? -8 : data.evidence === "guessed" ? 0 : 3) };
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.declared;
}

function choose(reading: Reading, { root, file, wanted }: Request): Callable | string {
  const shown = path.relative(root, file);
  const names = reading.functions.filter(isCallable).map(({ name }) => name);
  const listed = `${names.slice(0, MOST_LISTED).join(", ")}${names.length > MOST_LISTED ? ", …" : ""}`;
  const advice = names.length > 0 ? `Name one of: ${listed}.` : "Name a file that defines one.";
  const chosen = wanted === undefined ? bestOf(reading) : matching(reading.functions, wanted)[0];
  if (chosen && isCallable(chosen)) return chosen;
  if (chosen)
    return `${chosen.name} is private to a function or class, so no harness can call it. Fuzz a function that does. ${advice}`;
  const what = wanted === undefined ? "" : wanted.startsWith(":") ? ` at line ${wanted.slice(1)}` : ` named ${wanted}`;
  return `${shown} has no function${what}. ${advice}`;
}

/** The public functions that lead to `target`, nearest first. */
function entriesTo({ functions }: Reading, target: Declared): Callable[] {
  const reached = new Set([target]);
  for (const callee of reached) {
    if (callee !== target && callee.isPublic) continue;
    for (const { caller } of callersOf(functions, callee)) reached.add(caller);
    const outer = functions.findLast(({ node }) => node.pos < callee.node.pos && callee.node.end < node.end);
    if (outer) reached.add(outer);
  }
  const entries = [...reached].slice(1).filter(({ isPublic }) => isPublic);
  // A table may stand between the two, and no name shows that.
  const others = target.isPublic || entries.length > 0 ? [] : functions.filter(({ isPublic }) => isPublic);
  return [...entries, ...others].filter(isCallable).slice(0, MOST_ENTRIES);
}

function placeOfClass(project: Project, survey: Survey, node: ts.ClassLikeDeclaration) {
  const name = node.name?.text ?? "";
  const { fileName, isDeclarationFile } = node.getSourceFile();
  const surveyed = isDeclarationFile || fileName === project.tree.fileName ? survey.classes.get(name) : undefined;
  if (surveyed) return { file: project.tree.fileName, path: surveyed };
  const flags = ts.getCombinedModifierFlags(node);
  const isExported = flags & ts.ModifierFlags.Export && !isDeclarationFile;
  return isExported ? { file: fileName, path: [flags & ts.ModifierFlags.Default ? "default" : name] } : undefined;
}

/** Reads what a harness needs to know. `survey` is what loading the file showed. */
export function readFacts(
  project: Project,
  request: Request,
  survey: Survey,
): Omit<Facts, "words" | "compilerOptions"> | { refusal: string } {
  const reader: TypeReader = {
    checker: project.checker,
    placeOfClass: (node) => placeOfClass(project, survey, node),
    isLoose: false,
    mentioned: new Set(),
  };
  const reading = { project, reader, survey, functions: functionsIn(project.tree, survey) };
  const chosen = choose(reading, request);
  if (typeof chosen === "string") return { refusal: chosen };

  reader.mentioned.clear();
  const { calls, samples } = examplesOf(reading, chosen, request.examples);
  const target = define(reading, chosen, calls);
  const types = [...reader.mentioned].slice(0, MOST_TYPES).map((node) => node.getText().slice(0, LONGEST_SOURCE / 4));
  const entries = entriesTo(reading, chosen).map((entry) => {
    const examples = examplesOf(reading, entry, request.examples);
    samples.push(...examples.samples);
    return define(reading, entry, examples.calls);
  });
  const documented = reading.functions.map((declared) => {
    const isOpen = declared === chosen || entries.some(({ start }) => start === declared.node.getStart());
    const described =
      isOpen && isCallable(declared)
        ? signaturesOf(reading, declared).flatMap(({ declaration }) => declaration ?? [])
        : [];
    const classes = [declared.node, ...described].flatMap(errorsDocumentedFor);
    return { function: declared.name, classes: [...new Set(classes)] };
  });
  return {
    ...{ target, entries, types },
    documented: documented.filter(({ classes }) => classes.length > 0),
    samples: samples.map((sample) => sample.toString("base64")),
  };
}
