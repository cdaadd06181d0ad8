import { describe, expect, test } from "vitest";
import { faultline } from "../support/cli";
import { scriptedModel } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

const workspace = () => tempFolder({ "sum.c": "int sum(int a, int b) {\n  return a + b;\n}\n" });
const readSum = { calls: [{ name: "read_file", args: { path: "sum.c" } }] };

describe("ask", () => {
  test("stdout holds the answer alone, as plain text, and stderr the progress", async () => {
    const model = await testModel([{ text: "Looking.", ...readSum }, { text: "It \u001b[31madds." }]);
    const { exitCode, stdout, stderr } = await faultline(workspace(), ["ask", "What", "is sum?"], model.env);
    expect([exitCode, stdout]).toEqual([0, "It [31madds."]);
    expect(stderr).toContain("✓ read_file sum.c");
    expect(model.authorizations[0]).toBe("Bearer scripted-key");
  });

  test("--session carries a conversation into another process", async () => {
    const model = await testModel([readSum, { text: "It adds." }, { text: "Yes." }]);
    const [cwd, env] = [workspace(), { ...model.env, FAULTLINE_HOME: tempFolder() }];
    const first = JSON.parse((await faultline(cwd, ["ask", "What is sum?", "--json"], env)).stdout);
    expect(first).toMatchObject({
      text: "It adds.",
      model: "openai/scripted",
      usage: { requests: 2 },
      parts: [{ type: "tool" }, { type: "text" }],
    });
    await faultline(cwd, ["ask", "Sure?", "--session", first.sessionId], env);
    expect(model.requests[2]?.messages.slice(-2)).toMatchObject([{ content: "It adds." }, { content: "Sure?" }]);
  });

  test("--events prints one JSON line for each event, and --json one more for the result", async () => {
    const model = await testModel([{ text: "A reply that is long enough to arrive in pieces." }]);
    const { stdout } = await faultline(workspace(), ["ask", "Hi", "--events", "--json"], model.env);
    const lines = stdout.split("\n").map((line) => JSON.parse(line));
    expect(lines.pop().text).toMatch(/^A reply/);
    expect(new Set(lines.map(({ type }) => type))).toEqual(
      new Set(["start", "message", "part", "delta", "context", "complete"]),
    );
  });

  test("a turn that ends without an answer is inconclusive", async () => {
    const model = await testModel(() => readSum);
    const { exitCode, stderr } = await faultline(workspace(), ["ask", "Hi"], model.env);
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining("five times running")]);
  });

  test("a session that another process is using is refused", async () => {
    const model = await testModel([{ text: "One." }, async () => ({ text: (await again()).stderr })]);
    const [cwd, env] = [workspace(), { ...model.env, FAULTLINE_HOME: tempFolder(), LANGCHAIN_VERBOSE: "true" }];
    const { sessionId } = JSON.parse((await faultline(cwd, ["ask", "Hi", "--json"], env)).stdout);
    const again = () => faultline(cwd, ["ask", "More", "--session", sessionId], env);
    expect((await again()).stdout).toMatch(/busy in another window or terminal/);
  });

  test("Ctrl-C exits 130", async () => {
    const model = await testModel(() => {
      running.kill("SIGINT");
      return { text: "Thinking", ending: "hang" };
    });
    const running = faultline(workspace(), ["ask", "Hi"], model.env);
    expect((await running).exitCode).toBe(130);
  });
});

test("tool runs one tool with no model", async () => {
  const { exitCode, stdout } = await faultline(workspace(), ["tool", "grep_file", '{"pattern":"return"}', "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    { success: true, summary: expect.stringContaining("return a + b") },
  ]);
});

describe("what cannot start gives one message and exit 2", () => {
  test.each<[string[], Record<string, string>, RegExp]>([
    [["fuzz", "absent.c"], {}, /absent\.c does not exist/],
    [["verify", "absent.v"], {}, /absent\.v does not exist/],
    [["ask", "Hi"], {}, /Chat needs a model.*FAULTLINE_MODEL/],
    [["ask", "Hi", "--model", "gpt"], {}, /Use openai\/NAME/],
    [["ask", "Hi", "--model", "openai/x"], {}, /OPENAI_API_KEY/],
    [["ask", "Hi", "--session", "nope"], {}, /no session "nope"/],
    [["ask", "Hi"], { FAULTLINE_CONTEXT_TOKENS: "lots" }, /FAULTLINE_CONTEXT_TOKENS is "lots"/],
    [["fuzz", "sum.c", "--set", "fuzz.speed=1"], {}, /no setting "fuzz\.speed"/],
    [["fuzz", "sum.c", "--set", "fuzz.maxRetries=many"], {}, /faultline\.fuzz\.maxRetries/],
    [["tool", "write_file"], {}, /no tool "write_file".*read_file/],
    [["tool", "read_file", "{"], {}, /not a JSON object/],
  ])("%j", async (args, env, message) => {
    const { exitCode, stdout, stderr } = await faultline(workspace(), args, env);
    expect([exitCode, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringMatching(message)]]);
  });

  test.each([
    [["fuzz"]],
    [["fuzz", "sum.c", "--time", "soon"]],
    [["verify", "a.v", "--param", "WIDTH"]],
    [["frobnicate"]],
    [[]],
  ])("usage %j", async (args) => {
    const { exitCode, stderr } = await faultline(workspace(), args);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("--help")]);
  });

  test("a model that cannot be reached, with the same message in --json", async () => {
    const gone = await scriptedModel([]);
    await gone.close();
    const { exitCode, stdout, stderr } = await faultline(workspace(), ["ask", "Hi", "--json"], gone.env);
    const { error } = JSON.parse(stdout);
    expect(error).toMatch(/cannot be reached \(ECONNREFUSED\).*OPENAI_BASE_URL/);
    expect([exitCode, stderr]).toEqual([2, `faultline: ${error}`]);
  });
});
