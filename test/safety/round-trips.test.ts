import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { readCacheFile, writeCacheFile } from "../../src/code/store/cache-file";
import { readConfig } from "../../src/fuzz/languages/c/config";
import { plainName } from "../../src/fuzz/languages/c/cpp/names";
import { byteListsIn, stringsIn } from "../../src/fuzz/languages/c/engine/literals";
import { callsInText } from "../../src/model/calls";
import { ReplyText } from "../../src/model/reply-text";
import { isUserError } from "../../src/protocol/errors";
import { formatMention, MENTION, splitPlace } from "../../src/protocol/mentions";
import { parseSlashCommand, SLASH_COMMANDS } from "../../src/protocol/slash-commands";
import { readDutFile } from "../../src/verify/design/dut-file";
import { addWaivers, readWaivers } from "../../src/verify/waivers/waiver-file";
import { readVcd } from "../../src/verify/waveform/vcd";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";
import { holds, line, name, pathTo, RUNS, soup, words } from "./texts";

const ON_DISK = { ...RUNS, numRuns: 60 };

describe("a model's reply", () => {
  test("gives the same answer wherever its chunks end", () => {
    const answer = (chunks: string[]) => {
      const reply = new ReplyText(() => {});
      for (const chunk of chunks) reply.add(chunk);
      return reply.finish(true);
    };
    holds(soup("<think>|</think>|<|think|>|a"), (text) => expect(answer(text.split(""))).toBe(answer([text])));
  });

  test("gives the calls that it ends with, in each form", () => {
    const tools = [{ name: "f", description: "", parameters: { properties: { a: { type: "string" } } } }];
    const form = fc.constantFrom<(a: string, b: number) => string>(
      (a, b) => JSON.stringify({ name: "f", arguments: { a, b } }),
      (a, b) => `<function=f>\n<parameter=a>\n${a}\n</parameter>\n<parameter=b>${b}</parameter>\n</function>`,
      (a, b) => `f\n<arg_key>a</arg_key><arg_value>${a}</arg_value><arg_key>b</arg_key><arg_value>${b}</arg_value>`,
    );
    const calls = fc.array(fc.record({ a: soup('1|"|<|>|{|\\'), b: line }), { minLength: 1, maxLength: 3 });
    holds(fc.tuple(words, form, calls), ([text, write, given]) => {
      const blocks = given.map(({ a, b }) => `\n<tool_call>${write(a, b)}</tool_call>`);
      const read = callsInText(text + blocks.join(""), tools);
      expect([read?.text, read?.calls.map((call) => JSON.parse(call.arguments))]).toEqual([text, given]);
    });
  });
});

describe("a user's message", () => {
  test("gives the places that it mentions", () => {
    holds(fc.array(fc.record({ file: pathTo(".c"), startLine: line, endLine: line })), (places) => {
      const text = places.map((at) => `me@host ${formatMention(`${at.file}:${at.startLine}-${at.endLine}`)} `).join("");
      expect([...text.matchAll(MENTION)].map(([, quoted, bare = ""]) => splitPlace(quoted ?? bare))).toEqual(places);
    });
  });

  test("gives its command, and none if it starts with a path", () => {
    holds(
      fc.tuple(fc.constantFrom(...Object.keys(SLASH_COMMANDS)), soup("/|a|@"), pathTo(".c")),
      ([verb, args, file]) => {
        expect(parseSlashCommand(` /${verb} ${args}`)).toEqual({ name: verb, args: args.trim() });
        expect(parseSlashCommand(`/${verb}${file} ${args}`)).toBeUndefined();
      },
    );
  });
});

describe("C and C++", () => {
  test("a function's name is found in what a demangler prints", () => {
    const part = fc.tuple(
      name,
      fc.constantFrom("", "<int>", "<std::pair<char const*, void (*)(int)> >", "[abi:cxx11]"),
    );
    const lead = fc.constantFrom("", "bool ", "std::vector<int> ", "(anonymous namespace)::");
    holds(
      fc.tuple(lead, fc.array(part, { minLength: 1 }), fc.constantFrom("", "()", "(a::b<c>&) const")),
      ([before, parts, after]) => {
        const printed = before + parts.map((each) => each.join("")).join("::") + after;
        expect(plainName(printed)).toBe(parts.map(([plain]) => plain).join("::"));
      },
    );
  });

  test("bytes are read from a string and from a list", () => {
    holds(fc.uint8Array({ minLength: 2 }), (bytes) => {
      const escaped = [...bytes].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
      const source = `/* " */ char s[] = "${escaped}", t[] = {${bytes.join(", ")}};`;
      expect([stringsIn(source), byteListsIn(source)]).toEqual([[Buffer.from(bytes)], [Buffer.from(bytes)]]);
    });
  });
});

describe("files", () => {
  test("a VCD file gives each change of a signal, whatever its code and layout", async () => {
    const file = path.join(tempFolder(), "a.vcd");
    const codes = fc.constantFrom("!", "#", "$", "b", "1", "$e", "#5");
    const values = fc.uniqueArray(fc.nat(255));
    const property = fc.asyncProperty(codes, values, fc.constantFrom(" ", "\n", "\r\n"), async (code, all, gap) => {
      const head = `$timescale 1 ns $end $scope module m $end $var wire 8 ${code} q [7:0] $end $enddefinitions $end`;
      const changes = all.map((value, time) => `#${time} b${value.toString(2)} ${code}`);
      writeFileSync(file, [head, ...changes].join(" ").replaceAll(" ", gap));
      expect(await readVcd(file, { names: ["q"], startNs: 0, endNs: 999 })).toEqual([
        { name: "q", width: 8, changes: all.map((value, timeNs) => ({ timeNs, value: String(value) })) },
      ]);
    });
    await fc.assert(property, ON_DISK);
  });

  test("waivers come back as they were added, whatever their reasons hold", async () => {
    const workspace = new Workspace({ roots: [tempFolder()] });
    const target = fc.oneof(name, fc.constantFrom("0123456789", "12e4567890", "0x1f", "null"));
    const reason = soup("#|: |- |'|\"|*a|true|1").map((text) => `${text.replaceAll("\r", "")}x`.trim());
    const waivers = fc.array(fc.record({ kind: fc.constant("survivor" as const), target, reason }), { maxLength: 3 });
    const property = fc.asyncProperty(waivers, async (added) => {
      rmSync(workspace.absolute("out"), { recursive: true, force: true });
      for (const waiver of added) await addWaivers(workspace, "out", [waiver]);
      expect(await readWaivers(workspace, "out")).toEqual(added);
    });
    await fc.assert(property, ON_DISK);
  });

  test.each<[string, (workspace: Workspace) => Promise<unknown>]>([
    ["out/waivers.yaml", (workspace) => readWaivers(workspace, "out")],
    ["out/dut.yaml", (workspace) => readDutFile(workspace, "out", "m")],
    [".faultline/config.yaml", readConfig],
  ])("%s is read or refused with a reason, whatever it holds", async (file, read) => {
    const workspace = new Workspace({ roots: [tempFolder({ [file]: "" })] });
    const texts = soup("waivers: |includes: |clocks: |version: |- |1|[|]|{|}|&x |*x|#|---\n");
    const property = fc.asyncProperty(fc.oneof(texts, fc.json(), fc.constant("top: *x")), async (text) => {
      writeFileSync(workspace.absolute(file), text);
      await read(workspace).catch((error: unknown) => expect(error).toSatisfy(isUserError));
    });
    await fc.assert(property, ON_DISK);
  });

  test("a file of the index is read whole, or not at all once it is cut or changed", async () => {
    const file = path.join(tempFolder(), "a.bin");
    const format = { version: "1", schema: z.array(z.string()) };
    const property = fc.asyncProperty(fc.array(fc.string()), fc.nat(), async (content, place) => {
      await writeCacheFile(file, format, content);
      expect(await readCacheFile(file, format)).toEqual(content);
      const bytes = readFileSync(file);
      const at = place % bytes.length;
      for (const damaged of [bytes.subarray(0, at), bytes.map((byte, index) => (index === at ? ~byte : byte))]) {
        writeFileSync(file, damaged);
        expect(await readCacheFile(file, format)).toBeUndefined();
      }
    });
    await fc.assert(property, ON_DISK);
  });
});
