import path from "node:path";
import treeSitter, { type Parser, type Query } from "@vscode/tree-sitter-wasm";
import { buildOutline } from "./build-outline";
import { addMatch, addMissedCalls, type Facts } from "./captures";
import { languageOf } from "./languages/index";
import type { Fragment, Language, Scan } from "./languages/language";
import type { Outline } from "./outline";

interface Grammar {
  parser: Parser;
  query: Query;
}

/** Search needs only `definitions`, which for some languages cost far less than the `whole` outline. */
export type Extent = "definitions" | "whole";

/** Outlines source text (with `\n` line ends). */
export type Outliner = (file: string, text: string, extent: Extent) => Promise<Outline>;

/** An outliner that works on this thread, and loads grammars as it needs them. */
export async function createOutliner(grammarDir: string): Promise<Outliner> {
  await treeSitter.Parser.init({ locateFile: (name: string) => path.join(grammarDir, name) });
  const grammars = new Map<string, Promise<Grammar>>();

  return async (file, text, extent) => {
    const language = languageOf(file);
    if (!language) return { symbols: [], calls: [], imports: [], members: [] };
    const scan: Scan = language.scan?.(text) ?? {
      definitions: [],
      imports: [],
      fragments: [{ code: text, offset: 0 }],
    };
    const { definitions, imports, declarations = [], defines } = scan;
    const facts: Facts = { definitions, imports, declarations, calls: [] };
    const fragments = scan.fragments.filter(({ definesNothing }) => extent === "whole" || !definesNothing);
    for (const fragment of fragments) {
      const grammar = grammars.get(language.grammar) ?? loadGrammar(grammarDir, language);
      grammars.set(language.grammar, grammar);
      addFragment(facts, fragment, language, await grammar);
    }
    const partial = fragments.length < scan.fragments.length;
    if (!partial) for (const call of scan.bareCalls?.() ?? []) facts.calls.push({ ...call, form: "plain" });
    return { ...buildOutline(text, facts, language), defines, partial };
  };
}

async function loadGrammar(grammarDir: string, language: Language): Promise<Grammar> {
  const grammar = await treeSitter.Language.load(path.join(grammarDir, `tree-sitter-${language.grammar}.wasm`));
  return { parser: new treeSitter.Parser().setLanguage(grammar), query: new treeSitter.Query(grammar, language.query) };
}

function addFragment(facts: Facts, fragment: Fragment, language: Language, { parser, query }: Grammar): void {
  const tree = parser.parse(fragment.code);
  if (!tree) return;
  try {
    for (const match of query.matches(tree.rootNode)) addMatch(facts, match, fragment.offset);
    if (language.callPattern) addMissedCalls(facts, fragment, language.callPattern);
  } finally {
    // Trees live in WebAssembly memory, which no garbage collector frees.
    tree.delete();
  }
}
