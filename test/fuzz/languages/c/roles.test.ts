import { expect, test } from "vitest";
import { findExtents } from "../../../../src/fuzz/languages/c/roles";
import { functionWith } from "./signature";

test.each([
  ["const uint8_t *data, size_t size", ["data:size"]],
  ["int n, const void *p", ["p:n"]],
  ["char *buf, unsigned len", ["buf:len"]],
  ["const char *begin, const char *end", ["begin:end"]],
  ["const uint8_t **cursor, const uint8_t *end", ["cursor:end"]],
  ["const int *values, size_t count", ["values:count"]],
  ["const char *src, char *dst, int compressedSize, int dstCapacity", ["dst:dstCapacity", "src:compressedSize"]],
  ["uint8_t *dest, size_t *destLen, const uint8_t *source, size_t sourceLen", ["dest:destLen", "source:sourceLen"]],
  ["const char *a, char *b, int packedSize, int maxSize", ["a:packedSize", "b:maxSize"]],
  ["const uint8_t *in, char *out, size_t len", ["in:len"]],
  ["char *dst, const char *src, size_t n", ["src:n"]],
  ["const char *text, char *out, size_t size", ["out:size"]],
  ["const char *text, size_t len, char *out, size_t cap", ["out:cap", "text:len"]],
  ["const char *text, size_t len, size_t *out_len", ["text:len"]],
  ["const char *text, size_t max", []],
  ["const uint8_t *data, size_t offset", []],
  ["const uint8_t *data, int bit_count", []],
  ["const char *text, int *count", []],
  ["const char *text, char *out, size_t *length", ["out:length"]],
  ["void *user, size_t size", []],
])("(%s) pairs as %j", (parameters, pairs) => {
  const extents = findExtents(functionWith(parameters));
  expect(extents.map(({ buffer, bound }) => `${buffer.name}:${bound.name}`).sort()).toEqual(pairs);
});
