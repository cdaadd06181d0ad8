import { expect, test } from "vitest";
import { maskCode } from "../../../../src/fuzz/languages/c/outline";
import { usagesIn } from "../../../../src/fuzz/languages/c/usage";

const usageOf = (body: string) => usagesIn(maskCode(`{ ${body} }`), `{ ${body} }`, "f")[0];

test.each([
  ["while (f(p)) n++;", "!= 0"],
  ["while ((n = f(p)) > 0) use(n);", "> 0"],
  ["if (!f(p)) return 1;", "!= 0"],
  ["if (f(p) != OK) { log(); goto fail; }", "== OK"],
  ["if (f(p) < 0) break;", ">= 0"],
  ["if (f(p)) use(p);", undefined],
  ["if (f(p) && g(p)) return 1;", undefined],
  ["n = f(p);", undefined],
])("after %s the caller goes on if the result is %s", (body, condition) => {
  const test = usageOf(body)?.call.goesOnIf;
  expect(test && `${test.operator} ${test.value}`).toBe(condition);
});

test.each([
  ["while (more) { g(); f(p); }", true],
  ["for (i = 0; i < n; i++) f(p);", true],
  ["do { f(p); } while (more);", true],
  ["while (more) { g(); } f(p);", false],
])("%s calls in a loop: %s", (body, isLooped) => {
  expect(usageOf(body)?.isLooped).toBe(isLooped);
});

test("a usage has the calls around it, with their literals", () => {
  expect(usageOf('init(&p, "a,b", 4); reader.open(); f(&p); done(&p);')).toMatchObject({
    before: [
      { name: "init", subject: "p", args: ["&p", '"a,b"', "4"] },
      { name: "open", subject: "reader" },
    ],
    after: [{ name: "done" }],
  });
});
