import { expect, test } from "vitest";
import type { ModelMessage } from "../../src/protocol/transcript";
import type { WireRequest } from "../support/scripted-model";
import { lastText, testAgent } from "./test-agent";

const tokens = (request: WireRequest) => JSON.stringify(request).length / 3;
const isSummaryRequest = (request: WireRequest) => !request.tools;
const window = (contextTokens: number) => ({ settings: { contextTokens } });
const longTalk: ModelMessage[] = [
  ...Array.from({ length: 20 }, (_, index): ModelMessage[] => [
    { role: "user", text: `Question ${index}` },
    { role: "assistant", text: "words ".repeat(200), calls: [] },
  ]).flat(),
  { role: "user", text: "And now?" },
];

test("200 rounds finish in a small window, with the goal kept and no call parted from its result", async () => {
  let round = 0;
  const { run, start, requests } = await testAgent((request) => {
    if (isSummaryRequest(request)) return { text: "So far, many sheep." };
    return ++round > 200
      ? { text: "Finished." }
      : { text: "Counting on. ".repeat(20), calls: [{ name: "lines", args: { count: 300, label: `r${round}` } }] };
  }, window(16_000));
  expect((await start({ pinned: () => "Goal: the whole flock" })).text).toBe("Finished.");

  expect(Math.max(...requests.map(tokens))).toBeLessThan(16_000);
  for (const { messages } of requests) {
    expect(messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(
      messages.flatMap((message) => message.tool_calls?.map(({ id }) => id) ?? []),
    );
    expect(lastText({ model: "", messages })).not.toMatch(/stopped before/);
  }
  expect(requests.at(-1)?.messages[1]?.content).toMatch(/many sheep[\s\S]*the whole flock[\s\S]*Count the sheep/);
  expect(run.parts().map((part) => part.view)).toContainEqual({ kind: "compaction", summary: "So far, many sheep." });
});

test("old tool output goes first, and says how to get it back", async () => {
  const { start, requests } = await testAgent(
    (_request, index) =>
      index < 8 ? { calls: [{ name: "lines", args: { count: 300, label: `r${index}` } }] } : { text: "Done." },
    window(8000),
  );
  await start();
  expect(requests.some(isSummaryRequest)).toBe(false);
  expect(requests.at(-1)?.messages[3]?.content).toMatch(/^\[Output dropped.*read_output/);
  expect(lastText(requests.at(-1))).toContain("r7 300");
});

test("one reply's many results are cut to fit", async () => {
  const calls = Array.from({ length: 12 }, (_, index) => ({ name: "lines", args: { count: 400, label: `c${index}` } }));
  const { start, requests } = await testAgent([{ calls }, { text: "Done." }], window(8000));
  expect((await start()).text).toBe("Done.");
  expect(tokens(requests[1] as WireRequest)).toBeLessThan(8000);
  expect(lastText(requests[1])).toContain("c11 1\n");
});

test("a message that can never fit is refused without a request", async () => {
  const { start, requests } = await testAgent([], window(4000));
  await expect(start({ history: [{ role: "user", text: "x".repeat(20_000) }] })).rejects.toThrow(
    /cannot be made to fit/,
  );
  expect(requests).toEqual([]);
});

const overflow = { error: { status: 400, message: "This model's maximum context length is 4096 tokens" } };

test("when the server says that a request is too long, it is compacted and sent again", async () => {
  const { start, requests } = await testAgent([overflow, { text: "A summary." }, { text: "Fits now." }]);
  expect((await start({ history: longTalk })).text).toBe("Fits now.");
  expect(lastText(requests[2])).toBe("And now?");
  expect(Math.max(...requests.slice(1).map(tokens))).toBeLessThan(4096);
});

test("a second overflow goes to the user", async () => {
  const { start, requests } = await testAgent((request) =>
    isSummaryRequest(request) ? { text: "A summary." } : overflow,
  );
  await expect(start({ history: longTalk })).rejects.toThrow(/too long for openai\/scripted/);
  expect(requests).toHaveLength(3);
});
