import path from "node:path";
import treeSitter, { type Parser, type Query } from "@vscode/tree-sitter-wasm";
import { buildOutline } from "./build-outline";
import { addMatch, addMissedCalls, type Facts } from "./captures";
import { languageOf } from "./languages/index";
import type { Language } from "./languages/language";
import type { Outline } from "./outline";

interface Grammar {
  parser: Parser;
  query: Query;
}

/** Returns a function that outlines source text (with `\n` line ends) on this thread, loading grammars as it needs them. */
export async function createOutliner(grammarDir: string): Promise<(file: string, text: string) => Promise<Outline>> {
  await treeSitter.Parser.init({ locateFile: (name: string) => path.join(grammarDir, name) });
  const grammars = new Map<string, Promise<Grammar>>();

  return async (file, text) => {
    const language = languageOf(file);
    if (!language) return { symbols: [], calls: [], imports: [] };
    const grammar = grammars.get(language.grammar) ?? loadGrammar(grammarDir, language);
    grammars.set(language.grammar, grammar);
    return outline(text, language, await grammar);
  };
}

async function loadGrammar(grammarDir: string, language: Language): Promise<Grammar> {
  const grammar = await treeSitter.Language.load(path.join(grammarDir, `tree-sitter-${language.grammar}.wasm`));
  return { parser: new treeSitter.Parser().setLanguage(grammar), query: new treeSitter.Query(grammar, language.query) };
}

function outline(text: string, language: Language, { parser, query }: Grammar): Outline {
  const scan = language.scan?.(text) ?? { definitions: [], imports: [], fragments: [{ code: text, offset: 0 }] };
  const facts: Facts = { definitions: scan.definitions, imports: scan.imports, calls: [], variables: [] };
  for (const fragment of scan.fragments) {
    const tree = parser.parse(fragment.code);
    if (!tree) continue;
    try {
      for (const match of query.matches(tree.rootNode)) addMatch(facts, match, fragment.offset);
      if (language.callPattern) addMissedCalls(facts, fragment, language.callPattern);
    } finally {
      // Trees live in WebAssembly memory, which no garbage collector frees.
      tree.delete();
    }
  }
  for (const call of scan.bareCalls ?? []) facts.calls.push({ ...call, form: "plain" });
  return buildOutline(text, facts, language);
}
