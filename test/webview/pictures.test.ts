import { describe, expect, it } from "vitest";
import type { Part, PartBody, View } from "../../src/protocol/parts";
import { duration } from "../../src/webview/numbers";
import { Outline, TOP } from "../../src/webview/outline";
import { edgeCurves, inputCurves } from "../../src/webview/pictures/curves";

const viewed = (view: View): PartBody => ({ type: "text", text: "", view });
const finding = (verdict: "confirmed" | "unconfirmed") =>
  viewed({ kind: "finding", finding: { kind: "", verdict, message: "", file: "", line: 1, dir: "" } });

/** A Part's id, without its digits, says what it is. */
const BODIES: Record<string, PartBody> = {
  goal: { type: "goal", title: "", description: "", status: "completed" },
  tool: { type: "tool", toolName: "", parameters: {}, state: "completed" },
  bar: { type: "progress", message: "", current: 0, total: 1 },
  chart: viewed({ kind: "chart", samples: [] }),
  graph: { type: "todo", items: [], view: { kind: "graph", nodes: [] } },
  bug: finding("confirmed"),
  doubt: finding("unconfirmed"),
  outcome: viewed({ kind: "outcome", outcome: "bug" }),
};

/** `|` starts another run, and `>` nests the rest under the Part before it. */
function outlineOf(script: string): string {
  const parts = new Map<string, Part>();
  const outline = new Outline(parts);
  let place: Pick<Part, "runId" | "parentId"> = { runId: "first" };
  for (const id of script.split(" ")) {
    const body = BODIES[id.replace(/\d/g, "")];
    if (!body) {
      place = id === "|" ? { runId: "second" } : { ...place, parentId: [...parts.keys()].at(-1) };
      continue;
    }
    const part = { id, messageId: "", sessionId: "", createdAt: 0, updatedAt: 0, ...place, ...body };
    outline[parts.has(id) ? "update" : "place"](part);
    parts.set(id, part);
  }
  const draw = (parent: string): string =>
    outline
      .childrenOf(parent)
      .map((id) => `${parts.has(id) ? id : "log"}${outline.childrenOf(id).length > 0 ? `(${draw(id)})` : ""}`)
      .join(" ");
  return draw(TOP);
}

describe("the order of Parts", () => {
  it.each([
    ["a run that goes on", "goal graph tool bug", "goal graph tool bug"],
    ["a second round", "goal tool1 bar chart tool2 bar", "goal tool1 tool2 bar chart"],
    ["a bar with no chart", "goal bar tool bar", "goal bar tool"],
    [
      "a finished run",
      "goal graph tool bar chart doubt bug outcome",
      "goal outcome bug doubt chart graph log(tool bar)",
    ],
    ["a resumed run", "goal tool1 outcome1 tool2 bug outcome2", "goal outcome2 bug log(tool1 outcome1 tool2)"],
    ["a run with no goal", "goal tool1 | tool2 outcome", "goal tool1 tool2 outcome"],
    ["a second run", "goal1 tool1 outcome1 | goal2 outcome2", "goal1 outcome1 log(tool1) goal2 outcome2"],
    ["a run in a tool call", "tool > goal graph chart bug outcome", "tool(goal outcome bug log(graph chart))"],
  ])("in %s", (_name, arrivals, shown) => expect(outlineOf(arrivals)).toBe(shown));
});

describe("the chart", () => {
  const samples = [
    { seconds: 1, inputs: 10, edges: 30 },
    { seconds: 2, inputs: 10, build: 1 },
    { seconds: 3, inputs: 20, edges: 10, build: 1 },
    { seconds: 4, inputs: 30, edges: 20, build: 1 },
  ];

  it("joins executions from zero, and steps edges in a line for each build", () => {
    expect(inputCurves(samples).map(({ line }) => line)).toEqual(["M0.0 30.0L25.0 20.0L50.0 20.0L75.0 10.0L100.0 0.0"]);
    expect(edgeCurves(samples).map(({ line }) => line)).toEqual([
      "M0.0 30.0H25.0V0.0H75.0V0.0",
      "M75.0 20.0H100.0V10.0",
    ]);
  });

  it("draws a run that took no time, and no edges where none were counted", () => {
    expect(inputCurves([{ seconds: 0, inputs: 0 }])[0]?.area).not.toContain("NaN");
    expect(edgeCurves([{ seconds: 1, inputs: 1 }])).toEqual([]);
  });

  it("words a time in the unit that suits it", () => {
    expect([0.042, 0.9999, 2.14, 60, 600, 9000].map(duration)).toEqual([
      "42 ms",
      "1 s",
      "2.1 s",
      "60 s",
      "10 min",
      "2.5 h",
    ]);
  });
});
