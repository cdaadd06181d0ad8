import { writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { semanticSearch } from "../../../src/agent/tools/semantic-search";
import { providerEmbedder } from "../../../src/code/embedding/provider-embedder";
import { parseSettings } from "../../../src/protocol/settings";
import { tempFolder } from "../../support/temp-workspace";
import { testHost, testRun } from "../../support/test-run";
import { openIndex } from "../open-index";
import { type Answer, loopback } from "./loopback";

const FILES = {
  "a.py": "def delete_tree(): pass\ndef print_tree(): pass\ndef parse_text(): pass",
  "secret.py": "def password(): pass",
  ".faultlineignore": "secret.py",
};
const KEY = "sk-0123456789";

/** An embeddings endpoint whose one idea is that to free is to delete. It answers out of order, as it may. */
async function endpoint(hold: (texts: string[]) => Promise<void> | undefined = () => undefined) {
  const seen = { texts: [] as string[], requests: new Set<string>() };
  const url = await loopback(async (request, body) => {
    const { input, model }: { input: string[]; model: string } = JSON.parse(body);
    seen.texts.push(...input);
    seen.requests.add(`${request.url} ${model} ${request.headers.authorization}`);
    await hold(input);
    const data = input.map((text, index) => ({ index, embedding: /free|delete/.test(text) ? [1, 0] : [0, 1] }));
    return { body: JSON.stringify({ data: data.reverse() }) };
  });
  return { url: `${url}/v1`, seen };
}

function hostFor(baseUrl: string, search: object = {}) {
  const settings = { baseUrl, search: { embeddings: "provider", waitSeconds: 50, ...search } };
  return testHost("", { settings: () => settings, apiKey: async () => KEY });
}

describe("embeddings from a provider", () => {
  it("find what no word matches, and are asked for once for each text and never for a withheld file", async () => {
    const { url, seen } = await endpoint();
    const [root, home, host] = [tempFolder(FILES), tempFolder(), hostFor(url)];
    const code = openIndex(root, home);
    expect((await code.search("free", 5)).hits).toEqual([]);
    expect(await code.search("free", 5, undefined, host)).toMatchObject({
      hits: [{ name: "delete_tree" }],
      embedded: { done: 3, total: 3 },
    });
    await code.dispose();

    writeFileSync(path.join(root, "a.py"), `def added(): pass\n${FILES["a.py"]}`);
    await openIndex(root, home).search("free", 5, undefined, host);
    expect(seen.texts).toEqual(["free", "a delete tree: ", "a print tree: ", "a parse text: ", "free", "a added: "]);
    expect([...seen.requests]).toEqual([`/v1/embeddings text-embedding-3-small Bearer ${KEY}`]);
  });

  it("are not asked for a file that is withheld while they are under way", async () => {
    const many = Array.from({ length: 300 }, (_, index) => `def step${index}(): pass`).join("\n");
    const root = tempFolder({ "a.py": many, "z.py": "def password(): pass" });
    const { url, seen } = await endpoint(() => void writeFileSync(path.join(root, ".faultlineignore"), "z.py"));
    expect(await openIndex(root).build({ host: hostFor(url) })).toMatchObject({ files: 2, embedded: 300 });
    expect(seen.texts.join()).not.toContain("password");
  });

  it("answer by words while they are under way, and say so", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { url } = await endpoint((texts) => (texts.length > 1 ? held : undefined));
    const { settings, apiKey } = hostFor(url, { waitSeconds: 0.2 });
    const run = testRun(tempFolder(FILES), { host: { settings, apiKey } });
    const search = async (query: string) => (await semanticSearch.run({ query, topK: 1 }, run, run)).summary;
    await expect.poll(() => search("parse"), { timeout: 20_000 }).toMatch(/parse_text.*Still embedding: 0 of 3/s);
    release();
    await expect.poll(() => search("free"), { timeout: 20_000 }).toMatch(/^a.py:1-1 function delete_tree\n.*$/);
  });

  it("leave the answer by words standing when they fail", async () => {
    const url = await loopback(async () => ({ status: 401, body: `Bad key ${KEY}` }));
    expect(await openIndex(tempFolder(FILES)).search("parse", 5, undefined, hostFor(url))).toMatchObject({
      hits: [{ name: "parse_text" }],
      whyByWords: expect.stringContaining("answered 401 (Bad key [key])"),
    });
  });
});

describe("providerEmbedder", () => {
  async function embed(host: ReturnType<typeof hostFor>) {
    const embedder = await providerEmbedder(host, parseSettings(host.settings()), new AbortController().signal);
    return embedder.embed(["a", "b"]);
  }

  it("sends the chat model's key to no other server", async () => {
    const [chat, other] = [await endpoint(), await endpoint()];
    await embed(hostFor(chat.url, { providerUrl: other.url, providerModel: "small" }));
    expect([...chat.seen.requests, ...other.seen.requests]).toEqual(["/v1/embeddings small undefined"]);
  });

  it("tries again after a rate limit", async () => {
    const answers: Answer[] = [{ status: 429, body: "" }, { body: '{"data":[{"embedding":[1]},{"embedding":[2]}]}' }];
    const url = await loopback(async () => answers.shift() ?? { status: 400, body: "" });
    expect(await embed(hostFor(url))).toEqual([Float32Array.of(1), Float32Array.of(2)]);
  });

  it.each(["<html>", '{"data":[{"embedding":[1]}]}', '{"data":[{"embedding":[1]},{"embedding":[1,2]}]}'])(
    "refuses the reply %s",
    async (body) => {
      await expect(embed(hostFor(await loopback(async () => ({ body }))))).rejects.toThrow("one vector for each text");
    },
  );
});
