// Finds tests by reading them. Asking pytest would run the workspace's code, and take a second for each folder.
import { posix } from "node:path";
import { z } from "zod";
import type { SourcePlace } from "../../protocol/overview";
import { readForShow } from "../../run/results";
import type { Workspace } from "../../workspace/workspace";
import { findFiles, readIfPresent } from "../files/find";
import { escapeGlob } from "../stages/placeholders";

const STRINGS_AND_COMMENTS = /("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2|#.*/g;
const DEFINITION = /^([ \t]*)(?:(?:async[ \t]+)?def|(class))[ \t]+([\p{L}\d_]+)/u;
const COCOTB_DECORATOR = /^[ \t]*@(?:cocotb\.)?(?:test|parametrize)\b/;
const PORT_MAP = { version: Number.MAX_SAFE_INTEGER, schema: z.object({ sources: z.object({ top: z.string() }) }) };

/** The tests of a Python file under the names that pytest gives them: `name` or `Class::name`. */
export function testsIn(source: string): { name: string; line: number }[] {
  const code = source.replace(STRINGS_AND_COMMENTS, (text) => text.replace(/[^\n]/g, ""));
  const tests = new Map<string, number>();
  const enclosing: { indent: number; testClass: string | undefined }[] = [];
  let isCocotb = false;
  for (const [index, text] of code.split("\n").entries()) {
    isCocotb ||= COCOTB_DECORATOR.test(text);
    const [, indent, isClass, name] = DEFINITION.exec(text) ?? [];
    if (indent === undefined || name === undefined) continue;
    while ((enclosing.at(-1)?.indent ?? -1) >= indent.length) enclosing.pop();
    const classes = enclosing.map(({ testClass }) => testClass);
    const isTest = !isClass && (isCocotb || name.startsWith("test")) && !classes.includes(undefined);
    if (isTest) tests.set([...classes, name].join("::"), index + 1);
    enclosing.push({ indent: indent.length, testClass: isClass && name.startsWith("Test") ? name : undefined });
    isCocotb = false;
  }
  return [...tests].map(([name, line]) => ({ name, line }));
}

/** The module that a folder's testbench was built for. Undefined if it has no testbench. */
export async function builtTop(workspace: Workspace, out: string): Promise<string | undefined> {
  return (await readForShow(workspace.absolute(posix.join(out, "bench/design.json")), PORT_MAP))?.sources.top;
}

/** The folders in the usual places that have a testbench. */
export async function testFolders(workspace: Workspace): Promise<string[]> {
  const maps = await findFiles(workspace, ["verification/*/bench/design.json", "unity_test/bench/design.json"]);
  return maps.map((file) => posix.dirname(posix.dirname(file)));
}

export async function findTests(workspace: Workspace, out: string): Promise<(SourcePlace & { id: string })[]> {
  const tests = [];
  for (const file of await findFiles(workspace, [`${escapeGlob(out)}/**/{test_*,*_test}.py`])) {
    const source = (await readIfPresent(workspace, file).catch(() => undefined)) ?? "";
    for (const { name, line } of testsIn(source))
      tests.push({ id: `${posix.relative(out, file)}::${name}`, file, line });
  }
  return tests;
}
