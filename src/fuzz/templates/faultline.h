/* Turns a fuzzer's bytes into arguments. Every buffer is a heap block of its own with the exact size,
 * so AddressSanitizer sees a one-byte overrun, and its report names the function that made the block. */
#ifndef FAULTLINE_H
#define FAULTLINE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const uint8_t *data;
  size_t size;
} faultline_input;

enum { FAULTLINE_MAX_BLOCKS = 256 };
static void *faultline_blocks[FAULTLINE_MAX_BLOCKS];
static size_t faultline_block_count;

/* Takes a number of `width` bytes off the end of the input. Missing bytes count as zero. */
static inline uint64_t faultline_number(faultline_input *input, size_t width) {
  uint64_t value = 0;
  size_t i;
  for (i = 0; i < width && input->size > 0; i++) {
    value |= (uint64_t)input->data[--input->size] << (8 * i);
  }
  return value;
}

/* Takes up to 255 bytes off the end of the input, for a second buffer or string. */
static inline faultline_input faultline_piece(faultline_input *input) {
  size_t wanted = (size_t)faultline_number(input, 1);
  faultline_input piece;
  piece.size = wanted < input->size ? wanted : input->size;
  input->size -= piece.size;
  piece.data = input->data + input->size;
  return piece;
}

static inline void *faultline_allocate(size_t size) {
  /* The sanitizer lets one byte of an empty block be read, so an empty buffer lies past the end of a block,
   * far enough that the byte before it is out of bounds too. */
  char *block = (char *)calloc(size ? size : 1, 1);
  if (faultline_block_count < FAULTLINE_MAX_BLOCKS) faultline_blocks[faultline_block_count++] = block;
  return size ? block : block + 8;
}

/* A copy of the input, with no terminator. */
static inline void *faultline_bytes(faultline_input input) {
  return memcpy(faultline_allocate(input.size), input.data, input.size);
}

/* A copy of the whole input, followed by a NUL. */
static inline void *faultline_terminated(faultline_input input) {
  return memcpy(faultline_allocate(input.size + 1), input.data, input.size);
}

/* The input up to its first NUL, as a C string. */
static inline void *faultline_string(faultline_input input) {
  const uint8_t *end = (const uint8_t *)memchr(input.data, 0, input.size);
  if (end) input.size = (size_t)(end - input.data);
  return faultline_terminated(input);
}

/* Zeroed memory whose size the callee knows, from its type or from another argument. */
static inline void *faultline_output(size_t size) {
  return faultline_allocate(size);
}

/* Memory of a fixed size that starts with as much of the input as fits. */
static inline void *faultline_filled(faultline_input input, size_t size) {
  return memcpy(faultline_allocate(size), input.data, input.size < size ? input.size : size);
}

/* Ample zeroed memory for the results of an input of this size. The callee is not told how much there is,
 * so overrunning it proves nothing. */
static inline void *faultline_scratch(size_t input_size) {
  return faultline_allocate(input_size * 16 + 4096);
}

/* The input at the start of such memory, for data that comes without a length. */
static inline void *faultline_unsized(faultline_input input) {
  return memcpy(faultline_scratch(input.size), input.data, input.size);
}

/* Writes the input to a file in the current folder, which is a scratch folder, and returns its name. */
static inline char *faultline_file(const char *name, faultline_input input) {
  FILE *file = fopen(name, "wb");
  if (file) {
    fwrite(input.data, 1, input.size, file);
    fclose(file);
  }
  return strcpy((char *)faultline_allocate(strlen(name) + 1), name);
}

/* Moves up to `size` bytes from the start of the input to `buffer`, as read does. */
static inline size_t faultline_read(faultline_input *input, void *buffer, size_t size) {
  if (size > input->size) size = input->size;
  memcpy(buffer, input->data, size);
  input->data += size;
  input->size -= size;
  return size;
}

/* Frees every buffer made above. Returns 0, as a harness must. */
static inline int faultline_release(void) {
  while (faultline_block_count > 0) free(faultline_blocks[--faultline_block_count]);
  return 0;
}

#endif
