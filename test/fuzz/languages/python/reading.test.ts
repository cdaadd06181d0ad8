import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { readFunction } from "../../../../src/fuzz/languages/python/reading";
import { thisMachine } from "../../../../src/process/toolchain/machine";
import { searchInterpreter } from "../../../../src/process/toolchain/python";
import { found } from "../../../process/toolchain/fake-machine";
import { tempFolder } from "../../../support/temp-workspace";
import { testRun } from "../../../support/test-run";

const tools = { ...found(await searchInterpreter(thisMachine(), { root: import.meta.dirname })), atheris: "" };

/** Reads a function of the first file. */
async function read(files: Record<string, string | Buffer>, wanted: string | undefined = "f") {
  const root = tempFolder(files);
  const all = Object.keys(files).map((name) => path.join(root, name));
  const run = testRun(root, { settings: { sandbox: false } });
  const facts = await readFunction(
    { run, tools, files: all, harnessFolder: undefined },
    all[0] ?? "",
    wanted || undefined,
  );
  return { ...facts, root, body: facts.variants[0]?.lines.join("; "), guesses: facts.variants[0]?.guesses };
}

describe("the harness", () => {
  test.each([
    [
      "def f(s: 'str | None', strict=True, *, mode: Literal['a', 'b'] = 'b'): pass",
      "strict = fuzz.flag(True); mode = fuzz.choice(['b', 'a']); s = fuzz.text(); finish(f(s, strict=strict, mode=mode))",
    ],
    [
      "Data = Union[bytes, bytearray]\ndef f(buf: Data, pos: int, end: int): pass",
      "buf = fuzz.binary(); if not buf:;     return; finish(f(buf, 0, len(buf)))",
    ],
    ["def f(encoding: str, fp: IO[bytes]): pass", 'fp = fuzz.binary_file(); finish(f("utf-8", fp))'],
    ["def f(name: str):\n return open(name).read()", "name = fuzz.path('name'); finish(f(name))"],
    ["def f(x: IOBase | PurePath | str): pass", "x = Path(fuzz.path('x')); finish(f(x))"],
    ["B = bytes\ndef f(x):\n if not isinstance(x, B): raise TypeError\n ord(x[0])", "x = fuzz.binary(); finish(f(x))"],
    ["def f(x):\n assert isinstance(x, (bytes, bytearray))", "x = fuzz.binary(); finish(f(x))"],
    ["def f(xs: list[int]): pass", "xs = [item.integer() for item in fuzz.chunks(4)]; finish(f(xs))"],
    ['def f(x):\n """\n Args:\n  x (bytes): the frame\n """', "x = fuzz.binary(); finish(f(x))"],
    ['def f(x):\n """\n >>> f(b"ab")\n """', "x = fuzz.binary(); finish(f(x))"],
  ])("follows what is declared in %j", async (source, body) => {
    expect(await read({ "a.py": source })).toMatchObject({ body, guesses: [] });
  });

  test.each([
    ["def f(x):\n return g(x[4:])\ndef g(y):\n return y[0] & 0x7F", "bytes", "inferred"],
    ["import re\nR = re.compile('a')\ndef f(x):\n return R.match(x.strip())", "text", "inferred"],
    ["import struct\ndef f(x):\n return struct.unpack('<I', x.read(4))", "binary file", "inferred"],
    ["def f(x: None | IO):\n return opened(x, 'rb')", "binary file", "inferred"],
    ["def f(x):\n x = lex(x.strip())\n assert isinstance(x, list)", "text", "inferred"],
    ["def f(x):\n log(x.__class__, x.__class__)\n return x.strip()", "text", "inferred"],
    ['def f(x):\n ":param x: a byte string"\n return ord(x[0]) + ord(x[1]) if OLD else x[0] & 1', "bytes", "inferred"],
    ["def f(x):\n for line in x:\n  line.split(',')", "list", "inferred"],
    ["def f(x):\n return x[3]", "text", "guessed"],
  ])("takes a type from how %j uses it", async (source, kind, basis) => {
    expect((await read({ "a.py": source })).guesses).toEqual([{ name: "x", kind, basis }]);
  });

  test("takes a type from the tests, but not from one that expects a failure", async () => {
    const tests = "from a import f\ndef test():\n f(b'ok')\n with pytest.raises(TypeError):\n  f('x'); f('y')";
    const facts = await read({ "a.py": "def f(x): pass", "tests/test_a.py": tests });
    expect(facts).toMatchObject({ body: "x = fuzz.binary(); finish(f(x))", guesses: [], promises: [] });
    expect(facts.samples).toContain(Buffer.from("ok").toString("hex"));
  });

  test.each([
    [
      "class A:\n def __init__(self, text: str): pass\nclass B(A):\n def f(self): pass",
      "text = fuzz.text(); finish(B(text).f())",
    ],
    [
      "@dataclass\nclass A:\n deep: bool\n def f(self, b: bytes): pass",
      "deep = fuzz.flag(); b = fuzz.binary(); finish(A(deep=deep).f(b))",
    ],
    [
      "class A(ABC):\n @abstractmethod\n def g(self): pass\n @classmethod\n def f(cls, s: str): pass\nclass B(A):\n def g(self): pass",
      "s = fuzz.text(); finish(B.f(s))",
    ],
    [
      "class A:\n def __init__(self, db: Session): pass\n @staticmethod\n def f(s: str): pass",
      "s = fuzz.text(); finish(A.f(s))",
    ],
  ])("calls the method of %j", async (source, body) => {
    expect((await read({ "a.py": source })).body).toBe(body);
  });

  test.each([
    ["def f(text: str, db: Session): pass", "The rules cannot make a value of the type that db has."],
    ["def g():\n def f(text): pass", "Only g, around it, can call it. Fuzz that."],
  ])("is not written for %j", async (source, obstacle) => {
    expect(await read({ "a.py": source })).toMatchObject({ variants: [], obstacle });
  });
});

test.each([
  [{ "lib/pkg/sub/a.py": "", "lib/pkg/__init__.py": "", "lib/pkg/sub/__init__.py": "" }, "pkg.sub.a", "lib"],
  [{ "src/space/pkg/a.py": "", "src/space/pkg/__init__.py": "" }, "space.pkg.a", "src"],
  [{ "space/pkg/a.py": "from space.pkg import b\n", "space/pkg/__init__.py": "" }, "space.pkg.a", ""],
  [{ "tools/a.py": "from . import b\n" }, "tools.a", ""],
  [{ "my scripts/a-b.py": "" }, "a-b", "my scripts"],
])("imports %j as its project does", async (files, module, top) => {
  const facts = await read(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `${text}def f(s: str): pass`])),
  );
  expect([facts.module, path.relative(facts.root, facts.roots[0] ?? "")]).toEqual([module, top]);
});

test.each([
  [{ "p/_a.py": "def f(s): pass", "p/__init__.py": "from ._a import f as load" }, true],
  [{ "p/_a.py": "def f(s): pass", "p/__init__.py": "" }, false],
  [{ "a.py": "__all__ = ['g']\ndef f(s): pass" }, false],
  [{ "a.py": "def f(s, pos): pass\ndef g(s): f(s, 0)" }, false],
])("in %j, that f is public is %s", async (files, isPublic) => {
  expect((await read(files)).isPublic).toBe(isPublic);
});

test("reads what is promised and what is asked", async () => {
  const doc =
    "The frame must be at least 4 bytes long.\n\n It never raises IndexError.\n\n :raises KeyError: if the tag is not known";
  const tests = "import a\nclass T:\n def test(self): self.assertRaises(ZeroDivisionError, a.f, '')";
  const facts = await read({ "a.py": `def f(s: str):\n """${doc}"""`, "test_a.py": tests });
  expect(facts.promises.flatMap(({ classes }) => classes)).toEqual(["KeyError", "ZeroDivisionError"]);
  expect(facts.demands).toEqual(["The frame must be at least 4 bytes long."]);
});

test("follows tables and imports for its words, and makes matches of patterns", async () => {
  const facts = await read({
    "p/a.py": "from .b import TABLE\ndef f(s: str): return TABLE[s](s)\ndef unused(): return 'never'",
    "p/b.py": "import re\ndef g(s): return re.match(r'v\\d{3}-(rc|b)', s)\nTABLE = {'go': g}",
    "p/__init__.py": "",
  });
  const words = facts.words.map((hex) => Buffer.from(hex, "hex").toString());
  expect(Object.values(facts.reachable)).toEqual([[2], [2]]);
  expect(words).toEqual(expect.arrayContaining(["go", expect.stringMatching(/^v\d{3}-(rc|b)$/)]));
  expect(words).not.toContain("never");
});

describe("choosing the function", () => {
  const source =
    "open('ran', 'w')\ndef add(a, b): return a + b\n@overload\ndef parse(s: str): ...\ndef parse(s):\n def inner():\n  return 'é'\n";

  test.each([
    ["", Buffer.from(source)],
    [":4", Buffer.from(`\uFEFF${source.replaceAll("\n", "\r\n")}`)],
    [":7", Buffer.from(source.replace("open", "# coding: latin-1 open"), "latin1")],
  ])("by %j, in any encoding, runs nothing", async (wanted, text) => {
    const facts = await read({ "a.py": text }, wanted);
    expect(facts).toMatchObject({ function: "parse", line: 5 });
    expect(existsSync(path.join(facts.root, "ran"))).toBe(false);
  });

  test.each([
    [source, "prse", "a.py defines no function prse. The nearest names in it: parse."],
    [source, ":1", "Line 1 of a.py is in no function. The nearest is add, at line 2."],
    ["x = 1\nprint 'old'", "f", /^a\.py:2 is not valid Python 3\.\d+: .* Correct it/],
  ])("says what is wrong", async (text, wanted, error) => {
    await expect(read({ "a.py": text }, wanted)).rejects.toThrow(error);
  });
});
