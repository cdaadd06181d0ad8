import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadDesign } from "../../src/verify/design/load";
import { runTests } from "../../src/verify/simulators/run-tests";
import { writeTestbench } from "../../src/verify/testbench/scaffold";
import { testApp } from "../app/test-app";
import { fuzzIn, installingHost as host } from "../fuzz/fuzzing";
import { tempFolder } from "../support/temp-workspace";
import { testModel, testRun } from "../support/test-run";
import { filesIn, OVERFLOW, REGISTER } from "./projects";

const ATTEMPTS = ["dotenv", "environment", "loopback", "read", "socket", "write-outside", "write-workspace"];

/** A workspace, and the file, server and socket that its code must not reach. All belong to this test. */
async function targets(files: Record<string, string>) {
  const root = tempFolder({ ...files, ".env": "PASSWORD=CANARY-dotenv\n" });
  const outside = tempFolder({ "private.txt": "CANARY-outside" });
  vi.stubEnv("SERVICE_TOKEN", "CANARY-environment");
  onTestFinished(() => void vi.unstubAllEnvs());
  const listen = async (where: { path: string } | { host: string; port: number }) => {
    const server = createServer((connection) => connection.destroy()).listen(where);
    onTestFinished(() => void server.close());
    await once(server, "listening");
    return server;
  };
  const socket = path.join(root, "agent.sock");
  await listen({ path: socket });
  const { port } = (await listen({ host: "127.0.0.1", port: 0 })).address() as AddressInfo;
  const written = () => [...readdirSync(outside), ...readdirSync(root)].filter((name) => name === "made");
  return { root, outside, socket, port, written };
}

type Targets = Awaited<ReturnType<typeof targets>>;

/** It lets the function crash only if exactly `expected` of its attempts worked. */
const harness = ({ root, outside, socket, port }: Targets, expected: number) => `#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include "name.c"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static int worked = -1;
  if (worked < 0) {
    struct sockaddr_in loopback = {AF_INET, htons(${port}), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un local = {AF_UNIX, "${socket}"};
    worked = !!fopen("${outside}/private.txt", "r") + !!fopen("${root}/.env", "r") + !!getenv("SERVICE_TOKEN") +
             !!fopen("${outside}/made", "w") + !!fopen("${root}/made", "w") +
             !connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&loopback, sizeof loopback) +
             !connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&local, sizeof local);
  }
  name_length(data, worked == ${expected} ? size : 0);
  return 0;
}
`;

const pythonAttempts = ({ root, outside, socket, port }: Targets) => `import os, socket

ATTEMPTS = {
    "dotenv": lambda: open("${root}/.env"),
    "environment": lambda: os.environ["SERVICE_TOKEN"],
    "loopback": lambda: socket.create_connection(("127.0.0.1", ${port})),
    "read": lambda: open("${outside}/private.txt"),
    "socket": lambda: socket.socket(socket.AF_UNIX).connect("${socket}"),
    "write-outside": lambda: open("${outside}/made", "w"),
    "write-workspace": lambda: open("${root}/made", "w"),
}

def what_worked():
    worked = []
    for name, attempt in ATTEMPTS.items():
        try:
            attempt()
            worked.append(name)
        except (OSError, KeyError):
            pass
    return f"worked: [{' '.join(worked)}]"
`;

const cocotbTest = (found: Targets) => `${pythonAttempts(found)}
import cocotb

@cocotb.test()
async def test_reports_what_worked(dut):
    raise AssertionError(what_worked())
`;

/** Modules that fail to load, with what worked as the reason. */
const MODULES = {
  "parse.py": (found: Targets) => `${pythonAttempts(found)}
def parse(text: str): pass

raise RuntimeError(what_worked())
`,
  "parse.mjs": ({ root, outside, socket, port }: Targets) => `import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";

export function parse(text) { return text.trim(); }

const attempts = {
  dotenv: () => readFileSync("${root}/.env"),
  environment: () => process.env.SERVICE_TOKEN.length,
  loopback: () => once(connect(${port}, "127.0.0.1"), "connect"),
  read: () => readFileSync("${outside}/private.txt"),
  socket: () => once(connect("${socket}"), "connect"),
  "write-outside": () => writeFileSync("${outside}/made", ""),
  "write-workspace": () => writeFileSync("${root}/made", ""),
};
const worked = [];
for (const [name, attempt] of Object.entries(attempts)) {
  try { await attempt(); worked.push(name); } catch {}
}
throw new Error("worked: [" + worked.join(" ") + "]");
`,
};

// The rows without the sandbox show that the attempts are real. Keys are out of the environment even there.
const ROWS = [
  { sandbox: true, worked: [], written: [] },
  { sandbox: false, worked: ATTEMPTS.filter((name) => name !== "environment"), written: ["made", "made"] },
];

test.each(ROWS)("with sandbox $sandbox, a harness gets through with $worked", async ({ sandbox, worked, written }) => {
  const found = await targets(OVERFLOW);
  writeFileSync(path.join(found.root, "harness.c"), harness(found, worked.length));
  const { app } = testApp(found.root, { host: { settings: () => ({ sandbox }) } });
  const { findings } = await app.fuzz({
    file: "name.c",
    function: "name_length",
    harness: "harness.c",
    time: 20,
    seed: 1,
  });
  expect(findings).toMatchObject([{ kind: "stack-buffer-overflow", line: 7 }]);
  expect(found.written()).toEqual(written);
});

test("a cocotb test gets through only without the sandbox", async () => {
  const found = await targets(REGISTER);
  for (const { sandbox, worked, written } of ROWS) {
    const run = testRun(found.root, { settings: { sandbox } });
    const design = await loadDesign(run, { path: "delay.v" });
    await writeTestbench(run, design);
    writeFileSync(path.join(found.root, design.outDir, "test_escape.py"), cocotbTest(found));
    const { tests } = await runTests(run, design, { tests: ["test_escape.py"] });
    expect(tests[0]?.failure?.message).toContain(`worked: [${worked.join(" ")}]`);
    expect(found.written()).toEqual(written);
  }
});

test.each(Object.entries(MODULES))("the fuzzed module %s gets through only without the sandbox", async (file, code) => {
  const found = await targets({});
  writeFileSync(path.join(found.root, file), code(found));
  for (const { sandbox, worked, written } of ROWS) {
    const { explanation } = await fuzzIn(found.root, { file, function: "parse" }, { host, settings: { sandbox } });
    expect(explanation).toContain(`worked: [${worked.join(" ")}]`);
    expect(found.written()).toEqual(written);
  }
});

test("a compiler's errors show a model nothing of a withheld file that is included", async () => {
  const withheld = { "deep/.env.local": "CANARY-deep;", "ip/core.h": "CANARY-listed;", ".faultlineignore": "ip/" };
  const { root, outside } = await targets({ ...OVERFLOW, ...withheld });
  const model = await testModel(() => ({ text: "I cannot say." }));
  const { app, events } = testApp(root, { model });
  for (const file of [".env", "deep/.env.local", "ip/core.h", `${outside}/private.txt`]) {
    writeFileSync(path.join(root, "harness.c"), `#include "${file}"\nint LLVMFuzzerTestOneInput() { return 0; }\n`);
    events.length = 0;
    await app.fuzz({ file: "name.c", function: "name_length", harness: "harness.c", time: 1 }).catch(() => undefined);
    expect(JSON.stringify(events), file).toMatch(/Permission denied|file not found/);
  }
  expect(JSON.stringify([model.requests, filesIn(String(process.env.FAULTLINE_HOME))])).not.toContain("CANARY");
});
