// A process that uses the index as the editor does, and prints what that cost. Arguments: ROOT HOME MODEL_FOLDER.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import type { ToolCallScope } from "../../../src/agent/tool";
import { wordSearch } from "../../../src/agent/tools/semantic-search";
import { CodeIndex } from "../../../src/code/code-index";
import { findRipgrep } from "../../../src/code/ripgrep";
import { Workspace } from "../../../src/workspace/workspace";
import { median, timed } from "../../statistics";

/** Each with the word that ripgrep is given, as a plain string, which is its fastest case. */
const QUERIES = {
  "resize a hash table": "resize",
  "parse an email address header": "address",
  "acquire a lock with a timeout": "acquire",
  "where are reference cycles collected": "cycles",
  "decode utf-8 with an error handler": "surrogateescape",
  PyUnicode_FromString: "PyUnicode_FromString",
  "return the value of the first item in the list": "first",
};
const ROUNDS = 5;

const peakMb = () => process.resourceUsage().maxRSS / 1024;
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

async function session([root = "", home = "", modelFolder = ""]: string[]) {
  const workspace = new Workspace({ roots: [root] });
  const code = new CodeIndex(workspace, home);
  const scope = { signal: new AbortController().signal } as ToolCallScope;
  const search = (query: string) =>
    timed(() => wordSearch.run({ query, topK: 8 }, { workspace, code, host: {} }, scope));
  const delays = monitorEventLoopDelay();
  delays.enable();

  const cpuBefore = cpuMs();
  const firstMs = (await search("resize a hash table")).ms;
  const built = await timed(() => code.build());
  const indexing = {
    firstMs,
    wallMs: firstMs + built.ms,
    cpuMs: cpuMs() - cpuBefore,
    longestPauseMs: delays.max / 1e6,
  };

  const ripgrep = await findRipgrep(undefined);
  const times = { query: [] as number[], ripgrep: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [query, word] of Object.entries(QUERIES)) {
      times.query.push((await search(query)).ms);
      times.ripgrep.push((await timed(async () => execFileSync(ripgrep, ["--no-config", "-cF", word, root]))).ms);
    }
  }

  const changed = (await workspace.listFiles()).find((file) => file.endsWith(".py")) ?? "";
  appendFileSync(path.join(root, changed), "\ndef newly_written(): pass\n");
  const again = await search("newly_written");
  if (!again.result.summary.startsWith(changed)) throw new Error(`The change was not found: ${again.result.summary}`);
  const change = { ms: again.ms, parsed: (await code.build()).parsed - built.result.parsed };

  const chainMs = (await timed(() => code.callChain({ methodName: "PyErr_SetString", depth: 3 }))).ms;
  const memoryMb = peakMb();
  const settings = () => ({ search: { modelFolder, waitSeconds: 60 } });
  const host = { settings, apiKey: async () => undefined, approve: async () => ({ answer: "rejected" as const }) };
  const { whyByWords } = await code.search("resize a hash table", 8, undefined, host);
  if (whyByWords) throw new Error(whyByWords);
  await code.dispose();

  const warm = { queryMs: median(times.query), ripgrepMs: median(times.ripgrep) };
  return { indexing, warm, change, chainMs, memoryMb, withModelMb: peakMb(), skipped: built.result.skipped };
}

export type Session = Awaited<ReturnType<typeof session>>;

void session(process.argv.slice(2)).then((costs) => console.log(JSON.stringify(costs)));
