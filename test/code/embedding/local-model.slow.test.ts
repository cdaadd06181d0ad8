import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { defaultModelFolder, downloadDefaultModel } from "../../../src/code/embedding/default-model";
import type { Approval } from "../../../src/protocol/host";
import { tempFolder } from "../../support/temp-workspace";
import { testHost } from "../../support/test-run";
import { openIndex } from "../open-index";
import { loopback } from "./loopback";
import { realModel } from "./real-model";

const FILES = {
  "a.py": ["delete_tree", "print_number", "parse_text", "open_socket", "sort_names"]
    .map((name) => `def ${name}(): pass`)
    .join("\n"),
};

/** Stands in for the hub, with the real model's files but for those in `replaced`. Returns what it is asked for. */
async function mirror(replaced: Record<string, string> = {}): Promise<string[]> {
  const folder = await realModel();
  const asked: string[] = [];
  const url = await loopback(async (request) => {
    const file = request.url?.replace("/Xenova/all-MiniLM-L6-v2/resolve/main/", "") ?? "";
    asked.push(file);
    return { body: replaced[file] ?? readFileSync(path.join(folder, file)) };
  });
  vi.stubEnv("HF_ENDPOINT", url).stubEnv("HF_TOKEN", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  return asked;
}

function hostThat(answer: Approval["answer"], search: object = {}) {
  const approve = vi.fn(async () => ({ answer }));
  return { ...testHost("", { settings: () => ({ search: { waitSeconds: 300, ...search } }) }), approve };
}

describe("the local embedding model", () => {
  it("is downloaded once the user agrees, and finds code that shares no word with the query", async () => {
    const asked = await mirror();
    const host = hostThat("approved");
    const code = openIndex(tempFolder(FILES));
    const best = async (query: string) => (await code.search(query, 1, undefined, host)).hits[0]?.name;
    expect(await best("network connection")).toBe("open_socket");
    expect(await best("remove a hierarchy")).toBe("delete_tree");
    expect(await best("alphabetical order")).toBe("sort_names");
    expect(host.approve).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ kind: "download" }),
      expect.anything(),
    );
    expect(asked).toHaveLength(4);
  });

  it.each([
    { answer: "rejected", questions: 1, whyByWords: undefined },
    { answer: "unanswered", questions: 2, whyByWords: expect.stringContaining("faultline index") },
  ] as const)("is not downloaded when the question is $answer", async ({ answer, questions, whyByWords }) => {
    const asked = await mirror();
    const [root, home, host] = [tempFolder(FILES), tempFolder(), hostThat(answer)];
    const [first, second] = [openIndex(root, home), openIndex(root, home)];
    for (const code of [first, first, second]) {
      expect(await code.search("socket", 1, undefined, host)).toMatchObject({ hits: [{ line: 4 }], whyByWords });
    }
    expect(host.approve).toHaveBeenCalledTimes(questions);
    expect(asked).toEqual([]);
  });

  it.each(["config.json", "onnx/model_quantized.onnx"])("is not taken with a web page for %s", async (file) => {
    await mirror({ [file]: "<html>Please log in</html>" });
    const folder = defaultModelFolder(tempFolder());
    await expect(downloadDefaultModel(folder, new AbortController().signal)).rejects.toThrow(`${file} is not what`);
    expect(existsSync(path.join(folder, file))).toBe(false);
  });

  it("says what is wrong with a folder that the user chose, and answers by words", async () => {
    const code = openIndex(tempFolder(FILES));
    const search = (modelFolder: string) => code.search("socket", 1, undefined, hostThat("rejected", { modelFolder }));
    const json = { "config.json": "{}", "tokenizer.json": "{}", "tokenizer_config.json": "{}" };
    expect((await search(tempFolder(json))).whyByWords).toContain("has no onnx/model.onnx");
    expect(await search(tempFolder({ ...json, "onnx/model.onnx": "junk" }))).toMatchObject({
      hits: [{ name: "open_socket" }],
      whyByWords: expect.stringContaining("does not run"),
    });
  });
});
