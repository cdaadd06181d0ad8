import { describe, expect, it } from "vitest";
import { debianSource } from "../support/third-party";
import { compareCalls } from "./compiled-calls";
import { openIndex } from "./open-index";

describe("the call graph of a real library", () => {
  it.each([
    { name: "cjson", patched: true, files: ["cJSON.c", "cJSON_Utils.c"] },
    { name: "md4c", patched: false, files: ["src/md4c.c", "src/md4c-html.c", "src/entity.c"] },
  ])("is the one that clang compiles for $name", async ({ name, patched, files }) => {
    const root = await debianSource(name, { patched });
    const { compiled, reported } = await compareCalls(openIndex(root), { root, files });
    expect(compiled.size).toBeGreaterThan(200);
    expect(reported).toEqual(compiled);
  });
});
