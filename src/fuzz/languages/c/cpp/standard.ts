import type { Variable } from "../declarations";
import { attempt, type Draft, freshName, Obstacle, takeInput } from "../draft";
import type { Planner } from "../planner";
import { soundsLikeOutput, verbs, words } from "../roles";
import { type Call, capacity, isPath, scratchPath } from "../rules/buffers";
import { takesData } from "../rules/lifecycle";
import { isWritable, unqualified } from "../types";
import { carrierKind, isStandardInput, type Standard } from "./containers";
import { instanceOf } from "./instances";

/** Declares an object by `declaration`, and returns the argument: the object, or its address. */
function pass(draft: Draft, { name: wanted, type }: Variable, declaration: (name: string) => string): string {
  const name = freshName(draft, wanted);
  draft.statements.push(declaration(name));
  return type.kind === "pointer" ? `&${name}` : name;
}

function inputObject(draft: Draft, call: Call, parameter: Variable, type: Standard): string {
  const spelling = unqualified(type);
  const kind = carrierKind(type);
  if (
    kind === "path" ||
    (type.name.startsWith("string") && kind !== "stream" && kind !== "iterator" && isPath(call, parameter))
  ) {
    return pass(draft, parameter, (name) => `${spelling} ${name} = ${scratchPath(draft, parameter)};`);
  }
  const input = takeInput(draft, parameter.name);
  if (kind === "file") {
    draft.headers.push("<fstream>");
    return pass(
      draft,
      parameter,
      (name) => `${spelling} ${name}(faultline_file("${name}", ${input}), std::ios::in | std::ios::binary);`,
    );
  }
  if (kind === "stream") {
    draft.headers.push("<sstream>");
    const stream = type.name.endsWith("buf")
      ? "stringbuf"
      : type.name.startsWith("is")
        ? "istringstream"
        : "stringstream";
    return pass(
      draft,
      parameter,
      (name) => `std::${stream} ${name}(std::string((const char *)${input}.data, ${input}.size));`,
    );
  }
  if (kind === "view") return pass(draft, parameter, (name) => `auto ${name} = faultline_view<${spelling}>(${input});`);

  // On the heap, so that a report of an overrun says who made the object.
  const holder = kind === "iterator" ? spelling.replace(/::\w+$/, "") : spelling;
  const name = freshName(draft, parameter.name);
  draft.statements.push(`auto ${name} = faultline_${kind === "iterator" ? "sequence" : kind}<${holder}>(${input});`);
  if (kind !== "iterator") return parameter.type.kind === "pointer" ? `${name}.get()` : `*${name}`;
  const end = call.fn.parameters[call.fn.parameters.indexOf(parameter) + 1];
  if (end?.type.kind !== "standard" || end.type.name !== type.name)
    throw new Obstacle(`Nothing shows where ${parameter.name} of ${call.fn.name} ends.`);
  call.values.set(
    end,
    pass(draft, end, (last) => `${spelling} ${last} = ${name}->end();`),
  );
  return pass(draft, parameter, (first) => `${spelling} ${first} = ${name}->begin();`);
}

function smartPointer(
  draft: Draft,
  planner: Planner,
  { fn }: Call,
  parameter: Variable,
  type: Standard,
): string | undefined {
  const [held] = type.of;
  if (held?.kind !== "record" || (isWritable(parameter.type) && soundsLikeOutput(parameter))) return undefined;
  return attempt(draft, (trial) => {
    const { name } = instanceOf(trial, planner, fn, held.tag, parameter);
    const isOwned = trial.statements.some((line) =>
      new RegExp(String.raw`^std::unique_ptr<.*> ${name}\(|^auto ${name} =`).test(line),
    );
    if (!isOwned) return undefined;
    const passed = pass(trial, parameter, (owner) => `${unqualified(type)} ${owner} = std::move(${name});`);
    trial.objects = trial.objects.filter((object) => object.name !== name);
    return parameter.type.kind === "pointer" || parameter.type.reference ? passed : `std::move(${passed})`;
  });
}

/** Passes an object of a class of the C++ library. */
export function standardArgument(
  draft: Draft,
  planner: Planner,
  call: Call,
  parameter: Variable,
  type: Standard,
): string {
  const { fn, withData } = call;
  const spelling = unqualified(type);
  const isResult =
    soundsLikeOutput(parameter) ||
    /\b(?:err\w*|warn\w*|scratch)\b/.test(words(parameter.name)) ||
    /\b(?:write|print|dump|save)\b/.test(verbs(fn));
  const isEditedInPlace = carrierKind(type) && !isResult && !takesData(fn) && !draft.hasInput;
  if (withData && (isStandardInput(parameter) || isEditedInPlace)) return inputObject(draft, call, parameter, type);

  if (/^(?:o|io)?(?:string)?stream$/.test(type.name) || carrierKind(type) === "stream") {
    draft.headers.push("<sstream>");
    return pass(
      draft,
      parameter,
      (name) => `std::${/^[io]stringstream/.test(type.name) ? type.name : "stringstream"} ${name};`,
    );
  }
  if (type.name === "ofstream") {
    draft.headers.push("<fstream>");
    return pass(draft, parameter, (name) => `std::ofstream ${name}("/dev/null");`);
  }
  if (type.name === "span" && carrierKind(type) && !type.of[0]?.isConst) {
    const count = capacity(draft, parameter);
    const element = type.of[0]?.spelling;
    const size = type.of[1]?.spelling ?? count;
    return pass(
      draft,
      parameter,
      (name) => `${spelling} ${name}((${element} *)faultline_output(${size} * sizeof(${element})), ${size});`,
    );
  }
  if (type.name === "function") {
    return pass(draft, parameter, (name) => `${spelling} ${name} = faultline_nothing<${spelling}::result_type>();`);
  }
  const pointer = /^(?:unique|shared)_ptr$/.test(type.name)
    ? smartPointer(draft, planner, call, parameter, type)
    : undefined;
  if (pointer) return pointer;

  if (!isWritable(parameter.type) && type.name !== "optional") {
    draft.guesses.push({
      explains: "state",
      text: `The harness passes an empty ${spelling} for ${parameter.name} of ${fn.name}.`,
    });
  } else if (carrierKind(type) && type.name !== "string" && !isResult) {
    draft.guesses.push({
      explains: "null",
      text: `${parameter.name} of ${fn.name} was taken for a result, and is empty.`,
    });
  }
  const value = pass(draft, parameter, (name) => `${spelling} ${name}{};`);
  return parameter.type.kind === "pointer" || parameter.type.reference ? value : `std::move(${value})`;
}
