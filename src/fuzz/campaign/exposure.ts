// How likely a function is to be given data from outside, judged from its text in any language.

/** From here up a function is worth fuzzing for its own sake. */
export const EXPOSED = 0.7;
/** The same for an internal function, in code that has public ones. */
export const SURELY_EXPOSED = 2;
/** From here up it takes text or bytes of some kind. */
export const TAKES_DATA = 0.2;

const READING =
  /\b(?:parse|decode|decompress|uncompress|inflate|load[sbf]?|read|unpack|deseriali[sz]e|unmarshal|unescape|unquote|scan|tokeni[sz]e|lex|demux|dissect|recv|receive|feed|consume|from)\b/;
const TRANSFORMING =
  /\b(?:convert|render|escape|quote|valid\w*|verify|check|process|handle|split|normali[sz]e|compile|minify|match|encode|compress|deflate|eval\w*|expand|extract|strip|sanitize|to|import|parser|decoder|lexer)\b/;
const HOUSEKEEPING =
  /\b(?:free|delete|destroy|close|init\w*|create|new|set\w?|get|has|add|insert|remove|detach|replace|print\w*|log|write|save|error|usage|\w*alloc|\w*dup|append|swap)\b/;
/** Whoever calls one of these holds data from outside. */
const SOURCES =
  /^(?:f?read|pread|recv\w*|fgets|getline|getdelim|mmap|readlines?|read_(?:text|bytes)|readFile(?:Sync)?|urlopen|fetch)$/;

const BYTE_POINTER = /\b(?:\w*(?:char|byte)\w*|\w*int8\w*|u8|void)\b[^=]*[*[]/i;
const DATA_TYPE =
  /\b(?:w?string(?:_view)?|span|vector<[\w:\s]*(?:char|byte|int8_t)>|istream|FILE|bytes|bytearray|memoryview|str|\w*IO|\w*Buffer|Uint8Array)\b|\b\w*(?:String|Bytes)(?:View|Ref|Piece)\b/;
const DATA_NAME =
  /\b(?:data|buf|buffer|bytes|text|input|in|src|source|s|str|string|content|payload|packet|message|body|line|doc|document|stream|fp|url|uri|expr|expression|pattern|raw|json|xml|html)\b/;
const LABEL_NAME = /\b(?:name|key|path|filename|dir|label|prefix|suffix|tag|id|mode|encoding|out|output|dst|dest)\b/;
const FILE_NAME = /\b(?:path|file|filename)\b/;
const LENGTH_NAME = /\b(?:n|sz|end|last|count|\w*(?:len|length|size))\b/;

/** A name or a declaration as lower-case words. */
function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$3 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .toLowerCase();
}

/** The parameters, as they are written, in text that starts at a function's name. */
export function parametersIn(text: string): string[] {
  const code = text.replace(/\/\*[\s\S]*?\*\/|\/\/.*|(?<=\s)# .*/g, " ");
  const bare = /^[\w$#]+\s*[=:]\s*(?:async\s+)?([\w$]+)\s*=>/.exec(code)?.[1];
  if (bare) return [bare];
  const parameters = [""];
  let depth = 0;
  for (const [token] of code.slice(code.indexOf("(") + 1).matchAll(/=>|[\s\S]/g)) {
    if (")]}>".includes(token) && depth-- === 0) break;
    if ("([{<".includes(token)) depth++;
    if (token === "," && depth === 0) parameters.push("");
    else parameters[parameters.length - 1] += token;
  }
  return parameters.map((each) => each.trim()).filter((each) => !/^(?:|void|self|cls|\*|\/|this:.*)$/s.test(each));
}

/** The words of a parameter's name, whether its type stands before or after it. */
function nameOf(parameter: string): string {
  const declared = parameter.replace(/\s*=.*|\[.*|\??(?<!:):(?!:).*/s, "");
  return wordsOf(/[\w$]*$/.exec(declared.trim())?.[0] ?? "");
}

function dataIn(parameter: string, next = ""): number {
  const name = nameOf(parameter);
  const fit = LABEL_NAME.test(name) ? 0.3 : 1;
  if (/\)\s*\(|=>|\*\s*(?:const\s*)?\*/.test(parameter)) return 0.03;
  if (BYTE_POINTER.test(parameter)) {
    // A buffer of the exact size shows more than a C string does.
    const isSized = LENGTH_NAME.test(nameOf(next));
    const extent = isSized ? 1.5 : /\bvoid\b/.test(parameter) ? 0.1 : 1;
    return fit * extent * (/\bconst\b/.test(parameter) ? 1 : 0.5);
  }
  if (DATA_TYPE.test(parameter)) return fit;
  const isUntyped = /^[\w$]+\s*(?:=|$)/.test(parameter);
  if (isUntyped) return DATA_NAME.test(name) ? 1 : 0.3 * fit;
  return DATA_NAME.test(name) && !/\b(?:int|size_t|long|number)\b/.test(parameter) ? 0.15 : 0.03;
}

export interface Traits {
  name: string;
  parameters: readonly string[];
  isMethod: boolean;
  /** What its callers call that the workspace does not define. */
  calledBeside: readonly string[];
  /** The same for itself, and for the few levels of functions below it. */
  calledBelow: readonly string[];
}

/** About 1 for a function that takes a string, more for a parser, and 0 for one that no input can reach. */
export function exposureOf({ name, parameters, isMethod, calledBeside, calledBelow }: Traits): number {
  if (/^(?:main|~.*|operator\W.*|operator|__\w+__|constructor)$/.test(name)) return 0;
  const words = wordsOf(name);
  const isReading = READING.test(words) && !/\b(?:free|delete|destroy|detach|remove|get|set|error|throw)\b/.test(words);
  // The text of a format is the programmer's.
  const isFormatted = parameters.some((parameter) => /^\.\.\.$|\bva_list\b/.test(parameter));
  // An object may have been made from the data.
  const held = isMethod && isReading ? 0.1 : 0;
  const data = Math.max(held, ...parameters.map((parameter, at) => dataIn(parameter, parameters[at + 1])));
  const takesFile = parameters.some((parameter) => FILE_NAME.test(nameOf(parameter)));
  const readsFile = takesFile && calledBelow.some((called) => SOURCES.test(called));
  const factors = [
    isFormatted ? 0.01 : 1,
    isReading ? 4 : HOUSEKEEPING.test(words) ? 0.3 : TRANSFORMING.test(words) ? 1.5 : 1,
    readsFile ? 3 : calledBeside.some((called) => SOURCES.test(called)) ? 2 : 1,
    0.97 ** parameters.length,
  ];
  return factors.reduce((product, factor) => product * factor, data);
}
