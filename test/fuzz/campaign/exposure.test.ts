import { expect, test } from "vitest";
import { EXPOSED, exposureOf, parametersIn, type Traits } from "../../../src/fuzz/campaign/exposure";

function exposure(head: string, more: Partial<Traits> = {}): number {
  const name = /^[\w~]+/.exec(head)?.[0] ?? "";
  return exposureOf({
    name,
    parameters: parametersIn(head),
    isMethod: false,
    calledBeside: [],
    calledBelow: [],
    ...more,
  });
}

test.each<[string, string[]]>([
  ["f(void) {", []],
  ["f(const char *s, /* a, b */\n  size_t n) // (c)\n{", ["const char *s", "size_t n"]],
  ["f(std::map<int, int> m, void (*done)(int, int))", ["std::map<int, int> m", "void (*done)(int, int)"]],
  ["f(self, text: str, *, pair=(1, 2)) -> dict[str, int]:", ["text: str", "pair=(1, 2)"]],
  ["f = async (input: Buffer, each: (a, b) => void) => {", ["input: Buffer", "each: (a, b) => void"]],
  ["f = text => g(1, 2)", ["text"]],
])("the parameters of %j", (head, parameters) => {
  expect(parametersIn(head)).toEqual(parameters);
});

test.each([
  "decode(const uint8_t *data, size_t size)",
  "to_html(const MY_CHAR *input, MY_SIZE input_size)",
  "Load(std::istream &in)",
  "frobnicate(std::string_view text)",
  "fromBytes(const std::vector<uint8_t> &bytes)",
  "loads(s, strict=True)",
  "unquote(value: str)",
  "parseHeader(header)",
  "tokenize(source: string, options?: Options)",
])("%s is exposed", (head) => {
  expect(exposure(head)).toBeGreaterThanOrEqual(EXPOSED);
});

test.each([
  "add(int a, int b)",
  "tree_free(struct tree *tree)",
  "get_item(const struct tree *tree, const char *name)",
  "log_line(const char *format, ...)",
  "on_event(void *user)",
  "ParserDeleteFromList(const char *text)",
  "my_strdup(const char *str)",
  "string_setn(value_t *value, const char *text, size_t len)",
  "my_realloc(void *ptr, size_t size)",
  "resize(width, height)",
])("%s is not, though it takes something", (head) => {
  expect(exposure(head)).toBeLessThan(EXPOSED);
  expect(exposure(head)).toBeGreaterThan(0);
});

test.each(["main(int argc, char **argv)", "version(void)", "__init__(self, text)", "~Reader()"])(
  "%s is no target",
  (head) => {
    expect(exposure(head)).toBe(0);
  },
);

test.each<[string, number, number]>([
  ["a length", exposure("parse(const char *s, size_t len)"), exposure("parse(const char *s)")],
  ["a reading name", exposure("parse(const char *s)"), exposure("convert(const char *s)")],
  ["a letter after load", exposure("json_loadb(const char *s)"), exposure("json_pack(const char *s)")],
  ["a buffer that is only read", exposure("f(const char *s)"), exposure("f(char *s)")],
  [
    "a caller that receives",
    exposure("f(const char *s)", { calledBeside: ["recv"] }),
    exposure("f(const char *s)", { calledBeside: ["puts"] }),
  ],
  [
    "a file that it reads",
    exposure("f(const char *path)", { calledBelow: ["fread"] }),
    exposure("f(const char *path)"),
  ],
  ["an object that may hold the data", exposure("parse(self)", { isMethod: true }), exposure("parse()")],
])("%s counts", (_, more, less) => {
  expect(more).toBeGreaterThan(less);
});
