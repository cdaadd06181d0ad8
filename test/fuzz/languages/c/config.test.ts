import { expect, test } from "vitest";
import { readConfig } from "../../../../src/fuzz/languages/c/config";
import { Workspace } from "../../../../src/workspace/workspace";
import { tempFolder } from "../../../support/temp-workspace";

const read = (text: string) =>
  readConfig(new Workspace({ roots: [tempFolder({ ".faultline/config.yaml": text, "inc/a.h": "" })] }));

test("takes lists, single values and empty keys, however the file is saved", async () => {
  expect(await read("\ufeffincludes: [inc]\r\ndefines: DEBUG=1\r\nlibraries:\r\n")).toEqual({
    includes: [expect.stringMatching(/^\/.*\/inc$/)],
    defines: ["DEBUG=1"],
    sources: [],
    libraries: [],
    suppressions: [],
  });
});

test.each([
  ["defines: [A\nsources: x", /not valid YAML.*line 2/],
  ["include: [inc]", /"include".*It takes lists named includes/],
  ["defines: {A: 1}", /defines: /],
  ["sources: [gone.c]", /lists gone\.c under sources, but it does not exist/],
])("refuses %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
