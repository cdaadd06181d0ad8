import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, it } from "vitest";
import { todoProgress } from "../../../src/protocol/todos";
import { flattenStages } from "../../../src/verify/stages/flatten";
import { closeStage, NO_PROGRESS, stageIndex } from "../../../src/verify/stages/progress";
import type { Stage, StageNode } from "../../../src/verify/stages/stage";
import { stageTodos } from "../../../src/verify/stages/statuses";

const node = (name: string, more: Partial<StageNode> = {}): StageNode => ({
  name,
  desc: name,
  task: [],
  guides: [],
  templates: [],
  attach: [],
  referenceFiles: [],
  outputFiles: [],
  checkers: [],
  checkFirst: false,
  hideRtl: false,
  skip: false,
  children: [],
  ...more,
});

const forest = (depth: number): fc.Arbitrary<StageNode[]> =>
  fc
    .array(fc.tuple(fc.boolean(), fc.boolean(), depth > 0 ? forest(depth - 1) : fc.constant([])), { maxLength: 3 })
    .map((all) =>
      all.map(([gated, skip, children], i) => node(`s${i}`, { outputFiles: gated ? ["x"] : [], skip, children })),
    );

describe("flattenStages", () => {
  const children = [node("b"), node("c")];
  it.each([
    ["a group", {}, ["a/b", "a/c"]],
    ["a parent with only a task", { task: ["x"] }, ["a/b", "a/c"]],
    ["a parent with outputs", { outputFiles: ["x"] }, ["a/b", "a/c", "a"]],
    ["a parent with references", { referenceFiles: ["x"] }, ["a/b", "a/c", "a"]],
    ["a parent with a checker", { checkers: [{ name: "x", clss: "x", args: {} }] }, ["a/b", "a/c", "a"]],
  ])("orders %s", (_, more, ids) => {
    expect(flattenStages([node("a", { ...more, children })], {}).stages.map((stage) => stage.id)).toEqual(ids);
  });

  it("fills in placeholders once, and keeps their values literal in globs", () => {
    const variables = { DUT: "{OUT}", OUT: "out [v2] (new)", WORKSPACE: "/my work", SPEC: "" };
    const declared = node("{DUT}", {
      task: ["{OUT} {other}"],
      attach: ["{SPEC}"],
      outputFiles: ["{WORKSPACE}/{OUT}/*.{md,txt}"],
    });
    const [stage] = flattenStages([declared], variables).stages;
    expect(stage).toMatchObject({ name: "{OUT}", task: ["out [v2] (new) {other}"], attach: [] });
    const matches = picomatch(stage?.outputFiles ?? []);
    expect([matches("out [v2] (new)/a.txt"), matches("out v new/a.txt")]).toEqual([true, false]);
  });

  it("runs each stage that is not skipped once, children first, with a todo list that keeps count", () => {
    fc.assert(
      fc.property(forest(2), (nodes) => {
        const flat = flattenStages(nodes, {});
        const visited: string[] = [];
        let progress = NO_PROGRESS;
        for (let stage: Stage | undefined; ; ) {
          stage = flat.stages[stageIndex(flat.stages, progress)];
          const shown = todoProgress(stageTodos(flat, progress, "in_progress"));
          expect([shown.total, shown.current?.id.replace(/\/$/, "")]).toEqual([flat.stages.length, stage?.id]);
          if (!stage) break;
          expect(visited.filter((id) => stage?.id.startsWith(`${id}/`))).toEqual([]);
          visited.push(stage.id);
          progress = closeStage(progress, stage, {});
        }
        expect(visited).toEqual(flat.stages.filter((stage) => !stage.skip).map((stage) => stage.id));
      }),
      { seed: 1 },
    );
  });

  it("goes back for a stage that was added before the ones already closed", () => {
    const { stages } = flattenStages([node("new"), node("old")], {});
    expect(stageIndex(stages, closeStage(NO_PROGRESS, stages[1] as Stage, {}))).toBe(0);
  });
});
