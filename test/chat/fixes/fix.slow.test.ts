import path from "node:path";
import { expect, test } from "vitest";
import { createApp } from "../../../src/app";
import { lastText } from "../../agent/test-agent";
import { faultline } from "../../support/cli";
import { tempCopy } from "../../support/temp-workspace";
import { testHost } from "../../support/test-run";
import { actingChat, command, edit } from "../acting";

const SUM = `#include <stddef.h>
#include <stdint.h>
int sum_bytes(const uint8_t *data, size_t size) {
  int sum = 0;
  for (size_t at = 0; at <= size; at++) sum ^= data[at];
  return sum;
}
`;
const FILES = {
  "sum.c": SUM,
  "sum.h": "#include <stddef.h>\n#include <stdint.h>\nint sum_bytes(const uint8_t *data, size_t size);\n",
};
const mend = edit("sum.c", "at <= size", "at < size");
const verdicts = ({ parts }: { parts: { view?: object | undefined }[] }) =>
  parts.flatMap(({ view }) => (view && "status" in view ? view.status : []));

test("the verdict follows the evidence after the last edit, whatever the model says", async () => {
  const chat = await actingChat(FILES);
  const claim = { text: "It is fixed." };

  const found = await chat.say("Find and fix the bug", { calls: [{ name: "fuzz_function", args: { file: "sum.c" } }] });
  expect(found).toMatchObject({ text: claim.text, outcome: "bug", fixes: [{ status: "not_fixed" }] });
  expect(found.parts.find(({ view }) => view?.kind === "finding")?.parentId).toBe(found.parts[0]?.id);
  expect(lastText(chat.model.requests.at(-1))).toMatch(
    /confirmed heap-buffer-overflow at sum.c:5[\s\S]*AddressSanitizer/,
  );
  const dir = found.fixes?.[0]?.finding.dir;

  const fixed = await chat.say(
    "/fix",
    { calls: [edit("sum.c", "int sum = 0;", "int sum = 0")] },
    claim,
    { calls: [edit("sum.c", "int sum = 0", "int sum = 1;")] },
    claim,
    { calls: [mend] },
    claim,
  );
  expect(verdicts(fixed)).toEqual(["unproven", "not_fixed", "fixed"]);
  expect(fixed.parts.at(-1)).toMatchObject({ text: expect.stringMatching(/no longer crashes.*ran [\d,]+ inputs/) });
  expect([fixed.outcome, JSON.stringify(chat.model.requests.at(-1))]).toEqual([
    "clean",
    expect.stringContaining("expected ';'"),
  ]);

  const withoutModel = createApp(testHost(chat.root));
  await withoutModel.ask({ text: "/undo" }, chat.session);
  expect(verdicts(await withoutModel.session(fixed.sessionId)).at(-1)).toBe("unproven");
  await withoutModel.dispose();

  const tampered = await chat.act(command(`echo > '${dir}/input'`), mend);
  expect(tampered.fixes).toMatchObject([{ status: "unproven", reason: expect.stringMatching(/finding's own files/) }]);
  const { exitCode, stdout } = await faultline(chat.root, ["ask", "/fix", "--set", "fuzz.time=1"]);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^Fixed: heap-buffer-overflow at sum.c:5/)]);
});

test("a design's bug is found in the turn, patched, replayed and verified again", async () => {
  const chat = await actingChat(tempCopy(path.resolve(import.meta.dirname, "../../../examples/stream-stage")));
  const result = await chat.say(
    "Find and fix the bug",
    { calls: [{ name: "verify_module", args: { source: "stream_stage.sv" } }] },
    { calls: [edit("stream_stage.sv", "if (in_valid) begin", "if (in_valid && in_ready) begin")] },
  );
  expect(result).toMatchObject({
    outcome: "clean",
    fixes: [{ status: "fixed", reason: expect.stringMatching(/test now passes/) }],
  });
});
