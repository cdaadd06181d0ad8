import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  type Checkpoint,
  type CheckpointMetadata,
  type CheckpointTuple,
  type PendingWrite,
  WRITES_IDX_MAP,
} from "@langchain/langgraph-checkpoint";
import { z } from "zod";
import { readStored, writeStored } from "../workspace/stored-files";

const savedSchema = z.object({
  id: z.string(),
  parentId: z.string().optional(),
  checkpoint: z.unknown(),
  metadata: z.unknown(),
});
const writeSchema = z.object({
  checkpointId: z.string(),
  taskId: z.string(),
  index: z.number(),
  channel: z.string(),
  value: z.unknown().optional(),
});
const threadSchema = z.object({ latest: savedSchema.optional(), writes: z.array(writeSchema) });
type Thread = z.infer<typeof threadSchema>;

const FORMAT = { version: 1, schema: z.object({ threads: z.record(z.string(), threadSchema) }) };

function threadKey({ configurable }: RunnableConfig): string {
  return `${configurable?.thread_id}/${configurable?.checkpoint_ns ?? ""}`;
}

function configAt({ configurable }: RunnableConfig, checkpointId: string): RunnableConfig {
  const { thread_id, checkpoint_ns = "" } = configurable ?? {};
  return { configurable: { thread_id, checkpoint_ns, checkpoint_id: checkpointId } };
}

/** Keeps each thread's latest checkpoint in one JSON file, which is all that a resume needs. State must be JSON. */
export class FileCheckpointer extends BaseCheckpointSaver {
  private threads: Promise<Record<string, Thread>> | undefined;
  private saving: Promise<unknown> = Promise.resolve();

  constructor(private readonly file: string) {
    super();
  }

  async getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const { latest, writes = [] } = (await this.load())[threadKey(config)] ?? {};
    if (!latest || (config.configurable?.checkpoint_id ?? latest.id) !== latest.id) return undefined;
    const pending = writes.filter((write) => write.checkpointId === latest.id);
    return {
      config: configAt(config, latest.id),
      checkpoint: await this.revive<Checkpoint>(latest.checkpoint),
      metadata: await this.revive<CheckpointMetadata>(latest.metadata),
      pendingWrites: await Promise.all(
        pending.map(async (write) => [write.taskId, write.channel, await this.revive(write.value)]),
      ),
      ...(latest.parentId && { parentConfig: configAt(config, latest.parentId) }),
    };
  }

  async *list(config: RunnableConfig): AsyncGenerator<CheckpointTuple> {
    const tuple = await this.getTuple(config);
    if (tuple) yield tuple;
  }

  async put(config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata): Promise<RunnableConfig> {
    const latest = {
      id: checkpoint.id,
      parentId: config.configurable?.checkpoint_id,
      checkpoint: await this.flatten(checkpoint),
      metadata: await this.flatten(metadata),
    };
    // Ids sort by time, and a task's writes can arrive before the checkpoint that they follow.
    await this.update(config, ({ writes }) => ({
      latest,
      writes: writes.filter((write) => write.checkpointId >= latest.id),
    }));
    return configAt(config, checkpoint.id);
  }

  async putWrites(config: RunnableConfig, writes: PendingWrite[], taskId: string): Promise<void> {
    const checkpointId = String(config.configurable?.checkpoint_id);
    const added = await Promise.all(
      writes.map(async ([channel, value], position) => {
        const index = WRITES_IDX_MAP[channel] ?? position;
        return { checkpointId, taskId, index, channel, value: await this.flatten(value) };
      }),
    );
    const replaced = (old: Thread["writes"][number]): boolean =>
      old.checkpointId === checkpointId && old.taskId === taskId && added.some(({ index }) => index === old.index);
    await this.update(config, (thread) => ({
      ...thread,
      writes: [...thread.writes.filter((old) => !replaced(old)), ...added],
    }));
  }

  async deleteThread(threadId: string): Promise<void> {
    await this.update({ configurable: { thread_id: threadId } }, () => ({ writes: [] }));
  }

  private load(): Promise<Record<string, Thread>> {
    this.threads ??= readStored(this.file, FORMAT).then((stored) => stored?.threads ?? {});
    return this.threads;
  }

  private async update(config: RunnableConfig, change: (thread: Thread) => Thread): Promise<void> {
    const threads = await this.load();
    const key = threadKey(config);
    threads[key] = change(threads[key] ?? { writes: [] });
    const saved = this.saving.then(() => writeStored(this.file, FORMAT, { threads }));
    this.saving = saved.catch(() => undefined);
    await saved;
  }

  private async flatten(value: unknown): Promise<unknown> {
    const [, bytes] = await this.serde.dumpsTyped(value);
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  private revive<T>(value: unknown): Promise<T> {
    return this.serde.loadsTyped("json", JSON.stringify(value));
  }
}
