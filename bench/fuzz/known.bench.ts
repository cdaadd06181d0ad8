// Two bugs that were released. Each must be found, and its replay must exit 1 until the bug is fixed and 0 after.
import type { Benchmark, Figure } from "../figures";
import { describe, fuzzCommand, isConfirmed, replayCommand } from "./support/command";
import { recordConfirmed } from "./support/confirmed";
import { chosen } from "./support/libraries";
import { applyEdit, type Edit, inScratch, workspaceOf } from "./support/trees";

const SECONDS = 60;
const KNOWN_BUGS: readonly { name: string; entry: string[]; fix: Edit }[] = [
  {
    name: "md4c",
    entry: ["src/md4c-html.c", "md_html"],
    fix: {
      file: "src/md4c.c",
      after: "max_end = off + 9",
      find: "off > beg  &&",
      replace: "off > beg && off < ctx->size &&",
    },
  },
  {
    name: "cjson",
    entry: ["cJSON.c", "cJSON_ParseWithLength"],
    fix: {
      file: "cJSON.c",
      find: "/* parse the name of the child */",
      replace: "if (cannot_access_at_index(input_buffer, 1)) goto fail;",
    },
  },
];

const benchmark: Benchmark = async () => {
  const figures: Figure[] = [];
  for (const { name, entry, fix } of chosen(KNOWN_BUGS)) {
    await inScratch(async (scratch) => {
      const workspace = await workspaceOf({ name, unpatched: true }, scratch);
      const { findings, ms } = await fuzzCommand(workspace, [...entry, `--time=${SECONDS}`, "--seed=1"]);
      await recordConfirmed(`known ${name}`, { name }, findings);
      const finding = findings.findLast(isConfirmed);
      const before = finding && (await replayCommand(workspace, finding));
      await applyEdit(workspace, fix);
      const after = finding && (await replayCommand(workspace, finding));
      figures.push({
        measure: `Known bug in ${name}: from the command's start to its end`,
        value: before === 1 && after === 0 ? ms / 1000 : Number.POSITIVE_INFINITY,
        unit: "s",
        target: { atMost: SECONDS },
        detail: finding ? `${describe(finding)}; replay exits ${before}, and ${after} once fixed` : "not found",
      });
    });
  }
  return figures;
};
export default benchmark;
