import path from "node:path";
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { FileCheckpointer } from "../../src/agent/checkpointer";
import { graphConfig } from "../../src/run/context";
import { tempFolder } from "../support/temp-workspace";
import { testAgent } from "./test-agent";

const State = Annotation.Root({ first: Annotation<string>, second: Annotation<string> });
const config = graphConfig({ id: "run" });

/** Each call makes a new checkpointer on the same file, as a new process would. */
function twoSteps(file: string, first: () => Promise<string>, second: () => string) {
  return new StateGraph(State)
    .addNode("one", async () => ({ first: await first() }))
    .addNode("two", () => ({ second: second() }))
    .addEdge(START, "one")
    .addEdge("one", "two")
    .addEdge("two", END)
    .compile({ checkpointer: new FileCheckpointer(file) });
}

test("a graph resumes at the node that was cut off, without running its agent again", async () => {
  const file = path.join(tempFolder(), "checkpoint.json");
  const { start, requests } = await testAgent([{ calls: [{ name: "lines", args: { count: 1 } }] }, { text: "once" }]);
  const agent = async () => (await start()).text;
  const die = () => {
    throw new Error("cut off");
  };
  await expect(twoSteps(file, agent, die).invoke({}, config)).rejects.toThrow("cut off");
  expect(await twoSteps(file, agent, () => "later").invoke(null, config)).toEqual({ first: "once", second: "later" });
  expect(requests).toHaveLength(2);
});

test("an interrupt waits on disk for its answer", async () => {
  const file = path.join(tempFolder(), "checkpoint.json");
  const graph = () =>
    twoSteps(
      file,
      async () => "done",
      () => interrupt("Approve?"),
    );
  await graph().invoke({}, config);
  expect((await graph().getState(config)).tasks[0]?.interrupts).toMatchObject([{ value: "Approve?" }]);
  expect(await graph().invoke(new Command({ resume: "yes" }), config)).toEqual({ first: "done", second: "yes" });
});
