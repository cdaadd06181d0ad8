import { expect, test } from "vitest";
import { appendsTo, countsGroups, findExtents } from "../../../../src/fuzz/languages/c/roles";
import { functionWith } from "./signature";

test.each([
  ["const uint8_t *data, size_t size", ["data:size"]],
  ["int n, const void *p", ["p:n"]],
  ["char *buf, unsigned len", ["buf:len"]],
  ["const char *begin, const char *end", ["begin:end"]],
  ["char *text, const char *endTag", []],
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
  ["const char *text, size_t prefix_len", []],
  ["const char *prefix, size_t prefix_len", ["prefix:prefix_len"]],
  ["void *user, size_t size", []],
  ["const uint8_t *d, unsigned ds, unsigned offset", ["d:ds"]],
  ["const char *key, int kl, const char *value, int nv", ["key:kl", "value:nv"]],
  ["const uint8_t *data, unsigned fs", []],
  ["const char *text, char ts", []],
])("(%s) pairs as %j", (parameters, pairs) => {
  const extents = findExtents(functionWith(parameters));
  expect(extents.map(({ buffer, bound }) => `${buffer.name}:${bound.name}`).sort()).toEqual(pairs);
});

test.each([
  ["const uint8_t *rgb, size_t pixel_count", "", true],
  ["const uint8_t *data, size_t nblocks", "", true],
  ["const uint8_t *data, size_t num_samples", "", true],
  ["const float *m, size_t n", "for (i = 0; i < n; i++) sum += m[i * n + i];", true],
  ["const char *hex, size_t n", "for (i = 0; i < n; i++) digit(hex + 2 * i);", true],
  ["const short *pcm, size_t num_samples", "", false],
  ["const uint8_t *data, size_t frame_len", "", false],
  ["const uint8_t *data, size_t n", "for (i = 0; i < data[0]; i++) sum += data[1 + i * 4];", false],
  ["const uint8_t *data, size_t n", "for (i = 0; i < n; i++) out[2 * i] = data[i + 1] * i;", false],
])("the length in (%s) { %s } counts groups: %s", (parameters, body, expected) => {
  const fn = functionWith(parameters, body);
  expect(findExtents(fn).map((extent) => countsGroups(fn, extent))).toEqual([expected]);
});

test.each([
  ["uint8_t *frame, size_t len", "frame[len + 1] = crc;", true],
  ["uint8_t *frame, size_t len", "memcpy(frame + len, &crc, 2);", true],
  ["char *buf, size_t size", "buf[size] = 0;", false],
  ["char *buf, size_t len", "buf[len - 1] = buf[len] == 0;", false],
  ["char *buf, size_t len", "for (i = 0; i <= len; i++) buf[i] = 0;", false],
])("(%s) { %s } appends: %s", (parameters, body, expected) => {
  const fn = functionWith(parameters, body);
  expect(findExtents(fn).map((extent) => appendsTo(fn, extent))).toEqual([expected]);
});
