// A run that does nothing but store its progress, so that almost any kill lands inside a write. It counts on from its
// checkpoint, and prints each number once that is stored.

import path from "node:path";
import { emptyCheckpoint } from "@langchain/langgraph-checkpoint";
import { FileCheckpointer } from "../../src/agent/checkpointer";
import { withRunEvents } from "../../src/run/lifecycle";
import { SavedRuns } from "../../src/run/saved-runs";
import { SessionStore } from "../../src/session/store";
import { homeFolder } from "../../src/workspace/locations";
import { Workspace } from "../../src/workspace/workspace";

const workspace = new Workspace({ roots: [process.cwd()] });
const runs = new SavedRuns(workspace);
const store = new SessionStore(path.join(homeFolder(), "sessions"), workspace.root, () => {});
const [earlier] = await runs.resumable();
const session = earlier ? await store.open(earlier.sessionId) : store.create("Count");
const job = { mode: "fuzz", request: { file: "count.c" } } as const;
const saved = earlier ?? { id: "count", job, title: "Count", sessionId: session.id, model: "none", startedAt: 0 };
const { signal } = new AbortController();
const facts = { model: "none", usage: { requests: 0, inputTokens: 0, outputTokens: 0, tokens: 0 } };

await withRunEvents(session, { runId: saved.id, mode: "fuzz", title: "", userText: "", signal, facts }, (stream) =>
  runs.exclusively(job, { signal, stream }, async () => {
    await runs.begin(saved);
    const checkpointer = new FileCheckpointer(runs.checkpointFile(saved.id));
    const config = { configurable: { thread_id: saved.id } };
    const last = Number((await checkpointer.getTuple(config))?.checkpoint.channel_values.count ?? 0);
    for (let count = last + 1; ; count++) {
      stream.put(`count.${count}`, { type: "text", text: String(count) });
      session.flush();
      const checkpoint = { ...emptyCheckpoint(), channel_values: { count, padding: "x".repeat(200_000) } };
      await checkpointer.put(config, checkpoint, { source: "loop", step: count, parents: {} });
      console.log(count);
    }
  }),
);
