import { expect, test } from "vitest";
import { commentAt, readContract } from "../../../../src/fuzz/languages/c/contract";
import { findExtents } from "../../../../src/fuzz/languages/c/roles";
import { functionWith } from "./signature";

function contractOf(comment: string) {
  const fn = functionWith("const char *text, size_t len, char *out");
  const { conditions, ...kept } = readContract(fn, comment, findExtents(fn));
  return { ...kept, conditions: conditions.map(({ explains }) => explains) };
}

test.each([
  ["Parses some text.", {}],
  ["`text` must be NUL-terminated.", { terminated: true }],
  ["The input is a null terminated string.", { terminated: true }],
  ["text need not be NUL-terminated.", {}],
  ["The result in out is NUL-terminated.", {}],
  ["len must be at least 4.", { leastLength: 4 }],
  ["Requires len >= 12", { leastLength: 12 }],
  ["text must point to len bytes.", {}],
  ["text must not be NULL.", {}],
  ["The caller must free the result.", {}],
  ["Returns -1 if len is less than 4.", {}],
  ["The caller must write the page's header first.", {}],
  ["len must be a multiple of 4.", { conditions: ["memory"] }],
  ["Writes at most len bytes to out, which must be already allocated.", {}],
  ["The count will be stored in out (always <= len).", {}],
  ["The entries of the array have to be in the range 0 to 9.", { conditions: ["all"] }],
  ["The caller's buffer has 8 readable bytes after the end.", { conditions: ["all"] }],
  ["text is padded with zeros.", { conditions: ["memory"] }],
  ["len <= 64", { conditions: ["all"] }],
  ["The input is trusted, and must be valid UTF-8.", { conditions: ["all"] }],
  ["out must have room for 2 * len + 1 bytes.", { conditions: ["output"] }],
  ["Call tlv_validate() first.", { conditions: ["all"] }],
  ["Only for text that has passed check_syntax().", { conditions: ["all"] }],
  ["Never use it on untrusted input.", { conditions: ["all"] }],
  ["It is not protected against malformed data.", { conditions: ["all"] }],
  ["It is protected against malicious data, and never writes outside its buffer.", {}],
  ["@param len 16, 24 or 32", { conditions: ["all"] }],
  ["len is a power of two.", { conditions: ["all"] }],
  ["Reads 1 or 2 numbers from text.", {}],
  ["Scans up to the sentinel.", { conditions: ["memory"] }],
  ["The list ends with an empty string.", { conditions: ["memory"] }],
  ["@param text a non-empty name", { leastLength: 1 }],
  ["text points to the opening quote.", { leastLength: 1 }],
  ["Finds the first non-empty line.", {}],
])("reads %j", (comment, expected) => {
  expect(contractOf(comment)).toEqual({ terminated: false, leastLength: 0, conditions: [], ...expected });
});

test.each([
  ["above", "/* Mine. */\nint f(void);", 2, "Mine."],
  ["in lines", "// One.\n// Two.\nint f(void);", 3, "One.\n Two."],
  ["above the return type", "/** Mine. */\nstatic int\nf(void) {", 3, "Mine."],
  ["after it", "int f(void); /* Mine. */\nint g(void);", 1, "Mine."],
  ["hanging below", "int f(void);\n/* Mine. */\n\nint g(void);", 1, "Mine."],
  ["of the next function", "int f(void);\n/* Theirs. */\nint g(void);", 1, ""],
  ["of the function before", "int g(void); /* Theirs. */\nint f(void);", 2, ""],
  ["hanging from the function before", "int g(void);\n/* Theirs. */\n\nint f(void);", 4, ""],
])("a comment %s", (_name, source, line, comment) => {
  expect(commentAt(source, line)).toBe(comment);
});

test("a width in the comment of a function that is told no length is a condition", () => {
  const { conditions } = readContract(functionWith("const char *uuid"), "Reads a 36-character UUID.", []);
  expect(conditions).toMatchObject([{ explains: "memory" }]);
});
