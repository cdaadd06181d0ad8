import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import makefile from "highlight.js/lib/languages/makefile";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import verilog from "highlight.js/lib/languages/verilog";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

const LANGUAGES = {
  bash,
  c,
  cpp,
  diff,
  go,
  java,
  javascript,
  json,
  makefile,
  python,
  rust,
  typescript,
  verilog,
  xml,
  yaml,
};

for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);
hljs.registerAliases("systemverilog", { languageName: "verilog" });
hljs.registerAliases("shell", { languageName: "bash" });

/** A block that is still streaming is highlighted on every frame, so long ones stay plain. */
const MAX_HIGHLIGHTED_CHARS = 20_000;

/** Highlighted HTML for a code block, or "" to have markdown-it escape the code itself. */
export function highlight(code: string, language: string): string {
  if (code.length > MAX_HIGHLIGHTED_CHARS || !hljs.getLanguage(language)) return "";
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
