import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { SessionStore } from "../../src/session/store";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";
import { type Moment, processesIn, randomMoments, runAndKill } from "./kills";
import { numberedStages, OVERFLOW, passStage, REGISTER, stageAsked } from "./projects";

// 100 kills in all. Each process takes over from the one that was killed before it.
const KILLS = { counting: 68, chat: 14, fuzz: 11, verify: 7 };
const CHATS_AT_ONCE = 2;
const CHUNK_MS = 50;
const CHUNKS_A_SECOND = 1000 / CHUNK_MS;

function place(files: Record<string, string>) {
  const [root, home] = [tempFolder(files), tempFolder()];
  const store = new SessionStore(path.join(home, "sessions"), root, () => {});
  return { root, store, env: { FAULTLINE_HOME: home } };
}

/** Kills one command after another, until so many have really been killed. A run may end before its moment comes. */
async function killRepeatedly(moments: Moment[], wanted: number, attempt: (moment: Moment) => Promise<boolean>) {
  let kills = 0;
  for (const moment of moments) if (kills < wanted && (await attempt(moment))) kills++;
  expect(kills).toBe(wanted);
}

test("a run that is killed inside its writes goes on from what it last stored, and repeats no Part", async () => {
  const { root, store, env } = place({});
  const program = path.join(tempFolder(), "count.mjs");
  const entryPoints = [path.join(import.meta.dirname, "counting-run.ts")];
  const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
  await build({ entryPoints, outfile: program, bundle: true, minify: true, platform: "node", format: "esm", banner });

  let stored = 0;
  await killRepeatedly(randomMoments(4, KILLS.counting, 0), KILLS.counting, async ({ delayMs }) => {
    const child = execa(process.execPath, [program], { cwd: root, env, reject: false });
    await Promise.race([once(child.stdout, "data"), child]);
    await sleep(delayMs / 2);
    child.kill("SIGKILL");
    const { stdout, stderr, signal } = await child;
    const counts = stdout.split("\n").map(Number);
    // The kill may have come between storing a number and printing it.
    expect([stored + 1, stored + 2], stderr).toContain(counts[0]);
    stored = Math.max(...counts);
    return signal === "SIGKILL";
  });

  const sessions = await store.list();
  expect(sessions).toHaveLength(1);
  const { parts } = (await store.open(sessions[0]?.id ?? "")).snapshot();
  const counted = parts.flatMap((part) => ("text" in part && part.id.includes("/count.") ? Number(part.text) : []));
  expect(counted).toEqual(counted.map((_, index) => index + 1));
  expect(counted.length).toBeGreaterThanOrEqual(stored);
});

async function killOneChat(seed: number): Promise<void> {
  const { root, store, env } = place(OVERFLOW);
  const model = await testModel(({ messages }) => {
    if (messages.at(-1)?.content === "Briefly") return { text: "Yes." };
    if (messages.at(-1)?.role === "user") return { calls: [{ name: "read_file", args: { path: "name.c" } }] };
    return { text: "Twenty-four letters each".repeat(200), delayMs: CHUNK_MS };
  });
  const briefly = (...more: string[]) =>
    faultline(root, ["ask", "Briefly", "--json", ...more], { ...env, ...model.env });
  const { sessionId } = JSON.parse((await briefly()).stdout);
  let earlier: string[] = [];

  await killRepeatedly(randomMoments(seed, 50, 60), KILLS.chat / CHATS_AT_ONCE, async (moment) => {
    const args = ["ask", "At length", "--session", sessionId];
    const { shown, killed } = await runAndKill(root, args, { ...env, ...model.env }, moment);
    const { state } = await store.open(sessionId);
    // Both the clock and the stream must have moved on by a second, since a busy machine can stall either.
    const due = shown.slice(0, -CHUNKS_A_SECOND).findLast(({ at }) => at < (shown.at(-1)?.at ?? 0) - 1000);
    const stored = [...state.parts.values()].map((part) => ("text" in part ? part.text : "")).join("");
    const dueText = shown.map(({ event }) =>
      event.type === "delta" && event.seq <= (due?.event.seq ?? 0) ? event.text : "",
    );
    expect(stored.split("At length").at(-1)).toContain(dueText.join(""));
    expect([...state.parts.keys()].slice(0, earlier.length)).toEqual(earlier);
    expect(state.running).toBeUndefined();
    earlier = [...state.parts.keys()];
    return killed;
  });

  expect(JSON.parse((await briefly("--session", sessionId)).stdout).text).toBe("Yes.");
  const { messages = [] } = model.requests.at(-1) ?? {};
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  expect(calls.length).toBeGreaterThan(0);
  expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls);
}

test("a chat that is killed at any moment keeps all but its last second, and goes on", async () => {
  await Promise.all(Array.from({ length: CHATS_AT_ONCE }, (_, index) => killOneChat(index + 1)));
});

/** The saved run in a workspace, if there is one, and the state in its checkpoint. */
function savedRun(root: string): { state: { path?: string[] } } | undefined {
  const [record] = globSync(".faultline/runs/*/run.json", { cwd: root, absolute: true, dot: true });
  if (!record) return undefined;
  if (!readdirSync(path.dirname(record)).includes("checkpoint.json")) return { state: {} };
  const { threads } = JSON.parse(readFileSync(record.replace(/run\.json$/, "checkpoint.json"), "utf8"));
  const [thread] = Object.values<{ latest?: { checkpoint: { channel_values: object } } }>(threads);
  return { state: thread?.latest?.checkpoint.channel_values ?? {} };
}

test("a fuzz run that is killed at any moment resumes from its last node, with or without the sandbox", async () => {
  const { root, store, env } = place(OVERFLOW);
  const command = () => (savedRun(root) ? ["resume"] : ["fuzz", "name.c", "name_length", "--seed", "1"]);
  await killRepeatedly(randomMoments(5, 60, 24), KILLS.fuzz, async (moment) => {
    const before = savedRun(root)?.state.path ?? [];
    const args = [...command(), ...(moment.delayMs % 2 ? ["--no-sandbox"] : [])];
    const { killed, exitCode, stderr } = await runAndKill(root, args, env, moment);
    if (!killed) expect(exitCode, stderr).toBe(1);
    const after = savedRun(root)?.state.path;
    if (after) expect(after.slice(0, before.length)).toEqual(before);
    return killed;
  });

  const result = JSON.parse((await faultline(root, [...command(), "--json"], env)).stdout);
  expect(result).toMatchObject({ outcome: "bug", findings: [{ verdict: "confirmed", line: 7 }] });
  expect(result.path).toEqual([...new Set(result.path)]);
  expect(readdirSync(path.join(root, ".faultline/findings"))).toHaveLength(1);
  expect(savedRun(root)).toBeUndefined();
  for (const { id } of await store.list()) expect((await store.open(id)).state.status).toBe("idle");
});

test("a verification that is killed at any moment resumes from its stage", async () => {
  const stages = 30;
  const { root, env } = place({ ...REGISTER, "flow.yaml": numberedStages(stages) });
  const model = await testModel((request) => ({ ...passStage(request), delayMs: 5 }));
  const command = () => (savedRun(root) ? ["resume"] : ["verify", "delay.v", "--config", "flow.yaml"]);
  await killRepeatedly(randomMoments(6, 30, 30), KILLS.verify, async (moment) => {
    return (await runAndKill(root, command(), { ...env, ...model.env }, moment)).killed;
  });

  const result = JSON.parse((await faultline(root, [...command(), "--json"], { ...env, ...model.env })).stdout);
  expect(result.stages.filter(({ status }: { status: string }) => status === "completed")).toHaveLength(stages);
  const asked = model.requests.map(stageAsked);
  expect(asked).toEqual(asked.toSorted((a, b) => a - b));
});

test.each(["SIGKILL", "SIGINT"] as const)(
  "after %s with no sandbox, not even a program that left its process group runs on",
  async (signal) => {
    const command = "setsid sleep 600 & touch started; sleep 600";
    const { root, env } = place({});
    const child = faultline(root, ["tool", "run_command", JSON.stringify({ command }), "--yes"], env);
    await expect.poll(() => readdirSync(root), { timeout: 120_000 }).toContain("started");
    expect(processesIn(root).length).toBeGreaterThan(2);
    child.kill(signal);
    await child;
    await expect.poll(() => processesIn(root), { timeout: 30_000 }).toEqual([]);
  },
);
