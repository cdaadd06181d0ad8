import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { SessionStore } from "../../src/session/store";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";
import { filesIn, OVERFLOW } from "./projects";

const FUZZ = ["fuzz", "name.c", "name_length", "--seed", "1", "--json"];
const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");

test("two windows that fuzz one function both find its bug, and Clean then keeps all but the builds", async () => {
  const root = tempFolder(OVERFLOW);
  const env = { FAULTLINE_HOME: tempFolder() };
  const results = await Promise.all([faultline(root, FUZZ, env), faultline(root, FUZZ, env)]);
  const [first, second] = results.map(({ stdout }) => JSON.parse(stdout).findings);
  expect(first).toMatchObject([{ verdict: "confirmed", line: 7 }]);
  expect(second).toEqual(first);
  expect(readdirSync(path.join(root, ".faultline/runs"))).toEqual([]);

  const kept = () => Object.entries(filesIn(root)).filter(([name]) => !name.startsWith(".faultline/build/"));
  const before = [kept(), filesIn(path.join(env.FAULTLINE_HOME, "sessions"))];
  const { stdout } = await faultline(root, ["clean", "--json"], { ...env, XDG_CACHE_HOME: tempFolder() });
  expect(JSON.parse(stdout).freedBytes).toBeGreaterThan(1000);
  expect(Object.values(filesIn(path.join(root, ".faultline/build"))).join("")).toBe("");
  expect([kept(), filesIn(path.join(env.FAULTLINE_HOME, "sessions"))]).toEqual(before);

  // The same bug again must not replace a later version's account of it.
  const record = path.join(root, first[0].dir, "finding.json");
  writeFileSync(record, '{ "future": true, "version": 99 }');
  const folder = filesIn(path.dirname(record));
  expect((await faultline(root, FUZZ, env)).stderr).toContain("newer Faultline");
  expect(filesIn(path.dirname(record))).toEqual(folder);
});

test("of several terminals that ask in one session at once, each is answered whole or told that it is busy", async () => {
  const root = tempFolder();
  const model = await testModel(({ messages }) => ({
    text: `Re ${messages.at(-1)?.content}. `.repeat(30),
    delayMs: 40,
  }));
  const env = { FAULTLINE_HOME: tempFolder(), ...model.env };
  const { sessionId } = JSON.parse((await faultline(root, ["ask", "first", "--json"], env)).stdout);
  const questions = ["one", "two", "three"];
  const results = await Promise.all(
    questions.map((text) => faultline(root, ["ask", text, "--session", sessionId], env)),
  );
  for (const { exitCode, stderr } of results) if (exitCode !== 0) expect(stderr).toContain("busy in another window");

  const { transcript } = await new SessionStore(path.join(env.FAULTLINE_HOME, "sessions"), root, () => {}).open(
    sessionId,
  );
  const answered = questions.filter((_, index) => results[index]?.exitCode === 0);
  const asked = transcript.filter(({ role }) => role === "user").map(({ text }) => text);
  expect(answered.length).toBeGreaterThan(0);
  expect(asked.toSorted()).toEqual(["first", ...answered].sort());
  expect(transcript.map(({ text }) => text)).toEqual(asked.flatMap((text) => [text, `Re ${text}. `.repeat(30)]));
});

/** Runs a shell script in which `$DISK` is a real file system of so many bytes, and `faultline` is the command. */
async function onSmallDisk(bytes: number, script: string, cwd: string, env: Record<string, string> = {}) {
  const disk = tempFolder();
  const mount = ["--dev-bind", "/", "/", "--die-with-parent", "--size", String(bytes), "--tmpfs", disk];
  const prelude = `faultline() { "$NODE" "$CLI" "$@"; }; fill() { cat /dev/zero >"$DISK/filler" 2>/dev/null; }`;
  const variables = { FAULTLINE_MODEL: "", ...env, DISK: disk, NODE: process.execPath, CLI };
  return execa("bwrap", [...mount, "sh", "-c", `${prelude}\n${script}`], { cwd, env: variables, reject: false });
}

test("a chat on a full disk says so, and all that it had stored is there once there is room", async () => {
  const model = await testModel([{ text: "The first answer." }, { text: "long ".repeat(4000) }, { text: "Back." }]);
  const script = `export FAULTLINE_HOME="$DISK/home"
    faultline ask First; id=$(basename "$DISK"/home/sessions/*.jsonl .jsonl)
    fill; truncate -s -4096 "$DISK/filler"; faultline ask Second --session $id >/dev/null; echo "exit $?"
    rm "$DISK/filler"; faultline ask Third --session $id`;
  const { stdout, stderr } = await onSmallDisk(1024 * 1024, script, tempFolder(), model.env);
  expect(stdout.split("\n")).toEqual(["The first answer.", "exit 2", "Back."]);
  expect(stderr).toMatch(/could not be saved.*no space left.*Free some space/);
  expect(JSON.stringify(model.requests.at(-1))).toContain("The first answer.");
});

test("a fuzz run on a full disk says so instead of blaming the code, and resumes once there is room", async () => {
  const script = `cp name.c "$DISK"; cd "$DISK"; fill; truncate -s -400K filler
    faultline fuzz name.c name_length --no-sandbox >/dev/null; echo "exit $?"
    rm filler; faultline resume --no-sandbox >/dev/null; echo "exit $?"`;
  const { stdout, stderr } = await onSmallDisk(64 * 1024 * 1024, script, tempFolder(OVERFLOW));
  expect(stdout.split("\n"), stderr).toEqual(["exit 2", "exit 1"]);
  expect(stderr).toContain("The disk is full");
});

/** What the first release stored in a workspace and in its home folder, with `{ROOT}` for the workspace's path. */
function firstRelease() {
  const base = tempFolder();
  const root = path.join(base, "project");
  const files: Record<string, string> = JSON.parse(
    readFileSync(path.join(import.meta.dirname, "fixtures/first-release.json"), "utf8"),
  );
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(base, name)), { recursive: true });
    writeFileSync(path.join(base, name), content.replaceAll("{ROOT}", root), "latin1");
  }
  return { root, files, env: { FAULTLINE_HOME: path.join(base, "home") } };
}

test("the first release's sessions open with every record", async () => {
  const { root, files, env } = firstRelease();
  const store = new SessionStore(path.join(env.FAULTLINE_HOME, "sessions"), root, () => {});
  const sessions = await store.list();
  expect(sessions).toHaveLength(4);
  for (const { id } of sessions) {
    const records = String(files[`home/sessions/${id}.jsonl`])
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const of = (type: string) => records.filter((record) => record.type === type);
    const session = await store.open(id);
    expect([...session.state.parts.keys()]).toEqual([...new Set(of("part").map(({ part }) => part.id))]);
    expect(session.transcript).toHaveLength(of("transcript").flatMap(({ messages }) => messages).length);
    for (const part of session.state.parts.values()) {
      const child = "childSessionId" in part && part.childSessionId;
      if (child) expect((await session.openChild(child))?.state.parts.get("output")).toHaveProperty("result.details");
    }
  }
});

test("the first release's finding replays, and its fuzz run and verification resume where they stopped", async () => {
  const { root, env } = firstRelease();
  const model = await testModel([
    {
      calls: [
        { name: "WriteTextFile", args: { path: "verification/wire_through/b.md", content: "b" } },
        { name: "Complete" },
      ],
    },
  ]);
  const run = async (args: string[], more = {}) =>
    JSON.parse((await faultline(root, [...args, "--json"], { ...env, ...more })).stdout);
  const [finding = ""] = readdirSync(path.join(root, ".faultline/findings"));
  expect((await faultline(root, ["replay", `.faultline/findings/${finding}`], env)).exitCode).toBe(1);

  const [verification, fuzzRun] = (await run(["resume", "--list"])).runs;
  const fuzzed = await run(["resume", fuzzRun.id]);
  expect(fuzzed).toMatchObject({ sessionId: fuzzRun.sessionId, findings: [{ verdict: "confirmed", line: 7 }] });
  expect(fuzzed.path.slice(0, 4)).toEqual(["function_analyzer", "prototyper", "build", "execution"]);
  expect(await run(["resume", verification.id], model.env)).toMatchObject({
    sessionId: verification.sessionId,
    stages: [{ status: "completed" }, { status: "completed" }],
  });
});
