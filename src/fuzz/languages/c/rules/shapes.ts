// Groups of parameters that only make sense together: a picture with its size, a list of strings, a format with its values.
import type { CFunction, Declarations, Variable } from "../declarations";
import { choice, type Draft, freshName, local, takeInput } from "../draft";
import { isLength, isPassedOn, isUsedAsArray, soundsLikeOutput, soundsLikePath, verbs, words } from "../roles";
import { isBoolean, isByte, isCharacter, pointee } from "../types";
import { type Call, passExtent } from "./buffers";

const LONGEST_SIDE = 32;
const MOST_CHANNELS = 4;
const STRIDE = /\b(?:stride|pitch|bytes per (?:row|line))\b/;
const LIST = /\b(?:argv|args|envp|strings|strs|lines|names|list|items|tokens|fields|words|parts|values|keys)\b/;

function freeNumber({ fn, values }: Call, pattern: RegExp): Variable | undefined {
  return fn.parameters.find(
    (parameter) =>
      parameter.type.kind === "integer" &&
      !parameter.type.reference &&
      !values.has(parameter) &&
      pattern.test(words(parameter.name)),
  );
}

/** The elements that a pixel takes, if the names or the body settle it. */
function elementsPerPixel(fn: CFunction, buffer: Variable): number | undefined {
  const element = pointee(buffer.type);
  const named = /\b(?:(rgba|argb|bgra|abgr)|(rgb|bgr)|gr[ae]y\w*|luma|mask)\b/.exec(words(buffer.name));
  if (element && !isByte(element)) return element.kind === "float" && isPassedOn(fn, buffer) ? undefined : 1;
  if (named) return named[1] ? 4 : named[2] ? 3 : 1;
  const mayScale = /\*\s*[2-48]\b|\b[2-48]\s*\*|<<\s*[12]\b|\+=\s*[2-4]\b|\+\+\s*;[^}]*\*\w+\+\+/.test(fn.body);
  return fn.body === "" || mayScale || isPassedOn(fn, buffer) ? undefined : 1;
}

/** Passes `(pixels, width, height)`, with channels and a stride if it has them. */
export function passGrid(draft: Draft, call: Call): void {
  const { fn, values } = call;
  const [width, height] = [
    freeNumber(call, /\b(?:w|width|n?cols|columns)$/),
    freeNumber(call, /\b(?:h|height|n?rows)$/),
  ];
  const buffers = fn.parameters.filter((parameter) => {
    const element = pointee(parameter.type);
    const isData = element && /^(?:void|integer|float)$/.test(element.kind) && !soundsLikePath(parameter);
    return (
      isData && !values.has(parameter) && !/\b(?:user\w*|ctx|context|err\w*|len\w*|size)\b/.test(words(parameter.name))
    );
  });
  if (!width || !height || buffers.length === 0) return;
  const small = (parameter: Variable, most: number) => {
    values.set(
      parameter,
      choice(draft, parameter.name, 1, (name, number) => `size_t ${name} = ${most} - ${number} % ${most};`),
    );
    return values.get(parameter);
  };
  const [columns, rows] = [small(width, LONGEST_SIDE), small(height, LONGEST_SIDE)];
  const channels = freeNumber(call, /\b(?:n?channels|n?comps?|components|bytes per pixel)$/);
  const stated = channels && small(channels, MOST_CHANNELS);
  const input =
    buffers.find(({ type }) => pointee(type)?.isConst) ??
    (draft.hasInput ? undefined : buffers.find((buffer) => !soundsLikeOutput(buffer)));
  const perPixel = stated ?? (input && elementsPerPixel(fn, input));
  const row = perPixel === 1 ? `${columns}` : `${columns} * ${perPixel ?? MOST_CHANNELS}`;
  for (const stride of fn.parameters) {
    if (stride.type.kind === "integer" && STRIDE.test(words(stride.name))) values.set(stride, row);
  }

  for (const buffer of buffers) {
    const element = pointee(buffer.type);
    const size = `${row} * ${rows}${element && !isByte(element) ? ` * sizeof(${element.spelling})` : ""}`;
    const isInput = buffer === input || element?.isConst;
    const memory = isInput
      ? `faultline_filled(${takeInput(draft, buffer.name)}, ${size})`
      : `faultline_scratch(${size})`;
    values.set(buffer, local(draft, buffer.type, buffer.name, memory));
    if (isInput && (perPixel === undefined || buffer !== input))
      draft.guesses.push({ explains: "memory", text: `Nothing shows how many bytes a pixel of ${buffer.name} takes.` });
  }
}

/** Passes each array of structs that has a count, if the structs hold only numbers. */
export function passStructArrays(draft: Draft, call: Call, { records }: Declarations): void {
  const { fn, values } = call;
  for (const [index, buffer] of fn.parameters.entries()) {
    const [element, bound] = [pointee(buffer.type), fn.parameters[index + 1]];
    if (element?.kind !== "record" || bound?.type.kind !== "integer" || values.has(buffer) || values.has(bound))
      continue;
    const fields = records.get(element.tag) ?? [];
    const isPlain =
      fields.length > 0 && fields.every(({ type }) => /^(?:integer|float)$/.test(type.kind) && !isBoolean(type));
    if (!isPlain || !isLength(bound) || !isUsedAsArray(fn, buffer)) continue;
    passExtent(draft, call, { buffer, bound, by: "length" });
    if (element.isConst)
      draft.guesses.push({
        explains: "state",
        text: `Nothing shows which values the fields of ${buffer.name} may have.`,
      });
  }
}

/** Passes each list of C strings, with its count if it has one. */
export function passStringLists(draft: Draft, call: Call): void {
  const { fn, values } = call;
  for (const [index, list] of fn.parameters.entries()) {
    const item = pointee(list.type);
    const character = item && pointee(item);
    if (!item || !character || !isCharacter(character) || values.has(list) || soundsLikeOutput(list)) continue;
    const count = [fn.parameters[index + 1], fn.parameters[index - 1]].find(
      (other) =>
        other?.type.kind === "integer" &&
        !values.has(other) &&
        /\b(?:argc|n|n\w+s|num|count|cnt)\b/.test(words(other.name)),
    );
    const isFilled = new RegExp(
      String.raw`\b${list.name}\s*\[[^\]]*\]\s*=[^=]|\*\s*${list.name}\s*(?:\+\+\s*)?=[^=]`,
    ).test(fn.body);
    const isCommandLine = /\b(?:argv|args)\b/.test(words(list.name));
    if (isFilled && count && !isCommandLine) {
      values.set(count, "16");
      values.set(list, local(draft, list.type, list.name, "faultline_output(16 * sizeof(char *))"));
      draft.unreleased.push(`The harness does not free the strings that ${fn.name} puts in ${list.name}.`);
    } else if (isCommandLine || (!isFilled && (item.isConst || count || LIST.test(words(list.name))))) {
      const total = freshName(draft, `${list.name}_count`);
      draft.statements.push(`size_t ${total};`);
      const maker = isCommandLine ? "faultline_arguments" : "faultline_strings";
      values.set(list, local(draft, list.type, list.name, `${maker}(${takeInput(draft, list.name)}, &${total})`));
      if (count) values.set(count, total);
    }
  }
}

/** Passes the format of a function with `...`, and returns the arguments that follow the named ones. */
export function passVariadic(draft: Draft, { fn, values }: Call): string[] {
  const last = fn.parameters.at(-1);
  const text = () => `(const char *)faultline_string(${takeInput(draft, "text")})`;
  const character = last && pointee(last.type);
  if (last && character && isCharacter(character) && /\b(?:fmt|format|msg|message)\b/.test(words(last.name))) {
    const printsIt = /printf/.test(fn.body) || /print|log|error|warn|format|append/.test(verbs(fn));
    values.set(last, printsIt ? '"%s"' : '""');
    if (printsIt) return [text()];
  }
  draft.guesses.push({ explains: "all", text: `Only its callers know what ${fn.name} expects for its "...".` });
  const readsText = /va_arg\s*\([^,]*,\s*(?:const\s+)?char\s*\*/.test(fn.body);
  return [...(readsText ? [text()] : []), "(void *)0", "(void *)0"];
}
