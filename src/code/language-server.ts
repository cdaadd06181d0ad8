import type { CodeLocation, Host } from "../protocol/host";
import type { Workspace } from "../workspace/workspace";
import type { Chain, ServerAnswers, ServerQuestion } from "./call-chain";

/** A language server takes its time over each symbol, so it is asked about those nearest the root. */
const MOST_QUESTIONS_A_DIRECTION = 25;
const QUESTIONS_AT_ONCE = 5;

export type HierarchyHost = Pick<Host, "callHierarchy">;

/** Makes a chain again with each round of the language server's answers, until they leave nothing to ask. */
export async function withLanguageServer<Result extends Chain>(
  makeChain: (answers: ServerAnswers) => Promise<Result>,
  host: HierarchyHost,
  workspace: Workspace,
): Promise<Result> {
  const ask = async ({ symbol, direction }: ServerQuestion): Promise<CodeLocation[] | undefined> => {
    const place = { ...symbol, file: workspace.absolute(symbol.file) };
    const answer = await host.callHierarchy?.(place, direction).catch(() => undefined);
    return answer?.flatMap((found) => {
      const file = workspace.absolute(found.file);
      return workspace.contains(file) ? { ...found, file: workspace.relative(file) } : [];
    });
  };

  const answers: ServerAnswers = new Map();
  for (let asked = 0; ; asked += QUESTIONS_AT_ONCE) {
    const chain = await makeChain(answers);
    if (!host.callHierarchy || asked >= MOST_QUESTIONS_A_DIRECTION) return chain;
    const round = (["callers", "callees"] as const).flatMap((way) =>
      chain.questions.filter(({ direction }) => direction === way).slice(0, QUESTIONS_AT_ONCE),
    );
    await Promise.all(round.map(async (question) => answers.set(question.key, await ask(question))));
    // No server is there, or it is still starting.
    if (round.every(({ key }) => answers.get(key) === undefined)) return chain;
  }
}
