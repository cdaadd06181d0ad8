import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseTags, tagsAt } from "../../../src/verify/tags/tree";

const paths = (markdown: string) => tagsAt(parseTags(markdown, { leaf: "CK" }), "CK").map((tag) => tag.path);

describe("parseTags", () => {
  it("gives each tag the last tag one level up as its parent", () => {
    expect(paths("<FG-A> <FC-X> <CK-1> <CK-2>\n<FC-Y>\r\n`<CK-1>`\n# <FG-B>\n<FC-X><CK-溢出>")).toEqual([
      "FG-A/FC-X/CK-1",
      "FG-A/FC-X/CK-2",
      "FG-A/FC-Y/CK-1",
      "FG-B/FC-X/CK-溢出",
    ]);
  });

  it.each([
    ["a function before any group", "<FC-X>", 1, "<FC-X> is an orphan"],
    [
      "a checkpoint straight under a new group",
      "<FG-A><FC-X><CK-1>\n<FG-B>\n<CK-2><FC-Y><CK-3>",
      3,
      "<CK-2> is an orphan",
    ],
    ["a repeated checkpoint", "<FG-A><FC-X>\n<CK-1>\n<CK-1>", 3, "duplicate of the tag on line 2"],
    ["a repeated group", "<FG-A><FC-X><CK-1>\n<FG-A><FC-Y><CK-1>", 2, "duplicate of the tag on line 1"],
    ["a group with no function", "<FG-A>\n<FG-B><FC-X><CK-1>", 1, "<FG-A> is unfinished"],
    ["a function with no checkpoint", "<FG-A><FC-X><CK-1>\n\n<FC-Y>", 3, "<FC-Y> is unfinished"],
    ["a name with a space", "<FG-A><FC-X><CK-two words>", 1, "needs a name"],
    ["a name with a slash", "<FG-A><FC-X><CK-a/b>", 1, "needs a name"],
    ["a bug among the checkpoints", "<FG-A><FC-X><CK-1>\n<BG-x-90>", 2, "does not belong"],
  ])("reports %s", (_, markdown, line, message) => {
    expect(parseTags(markdown, { leaf: "CK" }).problems).toEqual([{ line, message: expect.stringContaining(message) }]);
  });

  it("reads back any well-formed tree, whatever prose surrounds the tags", () => {
    const names = fc.uniqueArray(fc.stringMatching(/^[A-Za-z0-9][\w-]{0,6}$/), { minLength: 1, maxLength: 3 });
    const prose = fc.string().filter((text) => !text.includes("<"));
    fc.assert(
      fc.property(names, names, names, prose, (groups, functions, points, gap) => {
        const section = functions.map((f) => `<FC-${f}>${gap}${points.map((p) => `<CK-${p}>`).join(gap)}`).join("\n");
        const markdown = groups.map((g) => `<FG-${g}>${gap}${section}`).join("\n");
        const all = groups.flatMap((g) => functions.flatMap((f) => points.map((p) => `FG-${g}/FC-${f}/CK-${p}`)));
        expect(paths(markdown)).toEqual(all);
        expect(parseTags(markdown, { leaf: "CK" }).problems).toEqual([]);
      }),
      { seed: 1 },
    );
  });
});
