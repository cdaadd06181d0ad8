// What a streamed token costs the real sidebar in VS Code, in an empty session and in one of 10,000 Parts.
/// <reference lib="dom" />
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SessionStore } from "../../src/session/store";
import { Stream } from "../../src/session/stream";
import { PATIENCE_MS, startCodeServer } from "../../test/editor/support/code-server";
import { Workbench } from "../../test/editor/support/workbench";
import { scriptedModel } from "../../test/support/scripted-model";
import type { Benchmark, Figure } from "../figures";
import { timed } from "../statistics";

const PARTS = 10_000;
const TOKENS = 20_000;
const CHARACTERS_PER_TOKEN = 4;
const KEY_EVERY_MS = 150;
const LAST_WORDS = "That is the whole reply.";

const codeLines = (count: number) =>
  Array.from({ length: count }, (_, at) => `  if (size > ${at}) sum += data[${at}]; /* byte ${at} */`).join("\n");
const section = (at: number) =>
  `## Step ${at}\n\nThe **decoder** in src/decode.c:${at + 1} reads \`size\` bytes, and checks each before it is used.\n\n- one check\n- another\n\n\`\`\`c\n${codeLines(4)}\n\`\`\`\n\n`;

/** Headings, prose, lists and code, with a fifth of it in one block of code. */
function replyChunks(): unknown[] {
  let text = `\`\`\`c\n${codeLines(330)}\n\`\`\`\n\n`;
  for (let at = 0; text.length < TOKENS * CHARACTERS_PER_TOKEN; at++) text += section(at);
  const tokens = `${text}${LAST_WORDS}`.match(/[\s\S]{1,4}/g) ?? [];
  const choices = [...tokens.map((content) => ({ delta: { content } })), { delta: {}, finish_reason: "stop" }];
  return choices.map((choice) => ({ choices: [{ index: 0, ...choice }] }));
}

/** Turns of ten Parts: a question, reasoning, seven calls and an answer. */
function writeLongSession(home: string, root: string): void {
  const session = new SessionStore(path.join(home, "sessions"), root, () => undefined).create("A long session");
  for (let turn = 0; session.state.parts.size < PARTS; turn++) {
    const [user, reply] = (["user", "assistant"] as const).map((role) => {
      const messageId = `${turn}.${role}`;
      session.emit({ type: "message", message: { id: messageId, role, createdAt: turn } });
      return new Stream(session, { runId: `${turn}`, messageId });
    });
    user?.say(`Question ${turn}`);
    reply?.put("reasoning", { type: "reasoning", text: "The decoder comes first." });
    for (let call = 0; call < 7; call++) {
      const result = { success: true, summary: codeLines(5) };
      const parameters = { path: `src/file${call}.c` };
      reply?.put(`call${call}`, { type: "tool", toolName: "read_file", parameters, state: "completed", result });
    }
    reply?.say(section(turn));
  }
  session.flush();
}

/** Streams one reply while typing. The time is that of the window's main thread, which the sidebar shares. */
async function streamReply(editor: Workbench): Promise<{ microsPerToken: number; keyMs: number }> {
  const devtools = await editor.page.context().newCDPSession(editor.page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ??
    Number.NaN;
  // Handles, since a search by role or text would itself walk the whole page.
  const input = await editor.chat.locator("textarea").elementHandle();
  const page = await input.evaluateHandle((element) => {
    const keys: number[] = [];
    element.addEventListener("keydown", ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => keys.push(performance.now() - timeStamp))),
    );
    const footer = element.closest("footer");
    return { keys, isBusy: () => Boolean(footer?.querySelector('[aria-label="Stop"]')) };
  });
  const isBusy = () => page.evaluate((state) => state.isBusy());

  await input.fill("Explain it all");
  const before = await busySeconds();
  await input.press("Enter");
  for (let waited = 0; !(await isBusy()); waited += KEY_EVERY_MS) {
    if (waited > PATIENCE_MS) throw new Error(`No reply began: ${await editor.chat.locator("main").textContent()}`);
    await sleep(KEY_EVERY_MS);
  }
  for (let key = 0; await isBusy(); key++) {
    await editor.page.keyboard.press(key % 2 ? "Backspace" : "a");
    await sleep(KEY_EVERY_MS);
  }
  const seconds = (await busySeconds()) - before;
  await editor.chat.locator(".reply").last().getByText(LAST_WORDS).waitFor();
  const keys = (await page.evaluate((state) => state.keys)).sort((a, b) => a - b);
  return { microsPerToken: (seconds * 1e6) / TOKENS, keyMs: keys[Math.floor(keys.length * 0.95)] ?? Number.NaN };
}

const webview: Benchmark = async () => {
  const chunks = replyChunks();
  const model = await scriptedModel(() => ({ chunks, delayMs: 1 }));
  const server = await startCodeServer();
  try {
    await server.configure({
      "faultline.model": "openai/scripted",
      "faultline.baseUrl": model.baseUrl,
      // A compaction would be answered with the whole reply too.
      "faultline.contextTokens": 1_000_000,
    });
    const root = await server.copyExamples();
    writeLongSession(path.join(server.folder, "home"), root);
    const editor = await Workbench.open(server, root);
    await editor.page.getByRole("tab", { name: "Faultline" }).click();
    await editor.chat.getByRole("button", { name: "scripted" }).waitFor();
    // The first reply also loads and compiles the page's code, which would flatter the later ones.
    await streamReply(editor);
    await editor.chat.getByRole("button", { name: "New Chat" }).click();
    await editor.chat.getByRole("heading", { name: "New chat" }).waitFor();
    const empty = await streamReply(editor);

    await editor.chat.locator('[aria-label="History"]').click();
    await editor.page.locator(".quick-input-list", { hasText: "A long session" }).waitFor();
    const earlier = editor.chat.locator(".earlier");
    const opening = await timed(() => editor.pick("A long session").then(() => earlier.waitFor()));
    const long = await streamReply(editor);
    await earlier.evaluate(async (button: HTMLElement) => {
      while (button.isConnected) {
        button.click();
        await new Promise(requestAnimationFrame);
      }
    });
    const shown = await editor.chat.locator(".part").count();
    if (shown < PARTS) throw new Error(`Only ${shown} Parts are on the page.`);
    const unfolded = await streamReply(editor);

    const figures = (name: string, run: typeof long): Figure[] => [
      {
        measure: `Cost of a token ${name}, beside an empty session`,
        value: run.microsPerToken / empty.microsPerToken,
        unit: "×",
        target: { atMost: 1.25 },
        detail: `${run.microsPerToken.toFixed(0)} µs and ${empty.microsPerToken.toFixed(0)} µs`,
      },
      {
        measure: `Key to frame while it streams ${name}, 95th percentile`,
        value: run.keyMs,
        unit: "ms",
        target: { atMost: 100 },
        detail: `${empty.keyMs.toFixed(0)} ms in an empty session`,
      },
    ];
    return [
      { measure: "Opening 10,000 Parts", value: opening.ms / 1000, unit: "s", detail: "from the click in History" },
      ...figures("after 10,000 Parts", long),
      ...figures("after all of them were unfolded", unfolded),
    ];
  } finally {
    await server.close();
    await model.close();
  }
};

export default webview;
