/* Turns a fuzzer's bytes into arguments. Every buffer is a heap block of its own with the exact size,
 * so AddressSanitizer sees a one-byte overrun, and its report names the function that made the block. */
#ifndef FAULTLINE_H
#define FAULTLINE_H

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The fuzzer learns nothing from these functions, and watching them would slow it down. */
#define FAULTLINE_HELPER static inline __attribute__((no_sanitize("coverage", "undefined")))

typedef struct {
  const uint8_t *data;
  size_t size;
} faultline_input;

enum { FAULTLINE_MAX_BLOCKS = 256 };
static void *faultline_blocks[FAULTLINE_MAX_BLOCKS];
static size_t faultline_block_sizes[FAULTLINE_MAX_BLOCKS];
static size_t faultline_block_count;

#ifdef FAULTLINE_REUSES_BLOCKS
/* Under the sanitizer, malloc and free take longer than a quick function does. So the optimised fuzzer keeps a block for
 * the next input that needs one of that very size. A crash is always replayed without this. */
enum { FAULTLINE_SPARES = 1021, FAULTLINE_LARGEST_SPARE = 1 << 15 };
static struct {
  void *block;
  size_t size;
} faultline_spares[FAULTLINE_SPARES];

FAULTLINE_HELPER void *faultline_take_block(size_t size) {
  void *block = faultline_spares[size % FAULTLINE_SPARES].block;
  if (!block || faultline_spares[size % FAULTLINE_SPARES].size != size) return malloc(size);
  faultline_spares[size % FAULTLINE_SPARES].block = NULL;
  return block;
}

FAULTLINE_HELPER void faultline_drop_block(void *block, size_t size) {
  /* One that the callee has freed is freed again, so that the sanitizer says so. */
  if (size > FAULTLINE_LARGEST_SPARE || __asan_address_is_poisoned(block)) {
    free(block);
    return;
  }
  if (faultline_spares[size % FAULTLINE_SPARES].block) free(faultline_spares[size % FAULTLINE_SPARES].block);
  faultline_spares[size % FAULTLINE_SPARES].block = block;
  faultline_spares[size % FAULTLINE_SPARES].size = size;
}
#else
#define faultline_take_block(size) malloc(size)
#define faultline_drop_block(block, size) free(block)
#endif

/* Takes a number of `width` bytes off the end of the input. Missing bytes count as zero. */
FAULTLINE_HELPER uint64_t faultline_number(faultline_input *input, size_t width) {
  uint64_t value = 0;
  size_t i;
  for (i = 0; i < width && input->size > 0; i++) {
    value |= (uint64_t)input->data[--input->size] << (8 * i);
  }
  return value;
}

/* A size for an output buffer, from two bytes. Zero gives ample room, and the top few numbers give much more. */
FAULTLINE_HELPER size_t faultline_capacity(uint64_t number) {
  return (size_t)((number < 0xf800 ? 4096 : 32767) - number % 4096);
}

/* Takes up to 255 bytes off the end of the input, for a second buffer or string. */
FAULTLINE_HELPER faultline_input faultline_piece(faultline_input *input) {
  size_t wanted = (size_t)faultline_number(input, 1);
  faultline_input piece;
  piece.size = wanted < input->size ? wanted : input->size;
  input->size -= piece.size;
  piece.data = input->data + input->size;
  return piece;
}

/* Takes the next piece of about `size` bytes off the start of the input. A size of zero takes all of it. */
FAULTLINE_HELPER faultline_input faultline_next(faultline_input *input, size_t size) {
  faultline_input piece = *input;
  /* Each piece may take a block, so the later ones grow. */
  if (faultline_block_count > FAULTLINE_MAX_BLOCKS / 2) size = 0;
  if (size > 0 && size < piece.size) piece.size = size;
  input->data += piece.size;
  input->size -= piece.size;
  return piece;
}

FAULTLINE_HELPER void *faultline_allocate(size_t size) {
  /* The sanitizer lets one byte of an empty block be read, so an empty buffer lies past the end of a block,
   * far enough that the byte before it is out of bounds too. */
  char *block = (char *)faultline_take_block(size ? size : 1);
  if (faultline_block_count < FAULTLINE_MAX_BLOCKS) {
    faultline_block_sizes[faultline_block_count] = size ? size : 1;
    faultline_blocks[faultline_block_count++] = block;
  }
  return size ? block : block + 8;
}

/* A copy of the input, with no terminator. */
FAULTLINE_HELPER void *faultline_bytes(faultline_input input) {
  return memcpy(faultline_allocate(input.size), input.data, input.size);
}

/* A copy of the whole input, followed by a NUL. */
FAULTLINE_HELPER void *faultline_terminated(faultline_input input) {
  char *text = (char *)faultline_allocate(input.size + 1);
  text[input.size] = 0;
  return memcpy(text, input.data, input.size);
}

/* The input up to its first NUL, as a C string. */
FAULTLINE_HELPER void *faultline_string(faultline_input input) {
  const uint8_t *end = (const uint8_t *)memchr(input.data, 0, input.size);
  if (end) input.size = (size_t)(end - input.data);
  return faultline_terminated(input);
}

/* The same, but never empty: for a name or a symbol that a programmer would choose. */
FAULTLINE_HELPER void *faultline_word(faultline_input input) {
  faultline_input plain = {(const uint8_t *)"a", 1};
  return faultline_string(input.size > 0 && input.data[0] ? input : plain);
}

/* The input's lines as C strings, at least one, in a list that ends with NULL. */
FAULTLINE_HELPER void *faultline_strings(faultline_input input, size_t *count) {
  enum { MOST_STRINGS = 64 };
  void *strings[MOST_STRINGS + 1];
  const uint8_t *end;
  *count = 0;
  do {
    faultline_input line = input;
    end = (const uint8_t *)memchr(input.data, '\n', input.size);
    if (end) {
      line.size = (size_t)(end - input.data);
      input.data = end + 1;
      input.size -= line.size + 1;
    }
    strings[(*count)++] = faultline_string(line);
  } while (end && *count < MOST_STRINGS);
  strings[*count] = NULL;
  return memcpy(faultline_allocate((*count + 1) * sizeof *strings), strings, (*count + 1) * sizeof *strings);
}

/* The same as a command line. It has no slashes, so a path in it stays in the scratch folder. */
FAULTLINE_HELPER void *faultline_arguments(faultline_input input, size_t *count) {
  char **arguments = (char **)faultline_strings(input, count);
  char *slash;
  size_t i;
  for (i = 0; i < *count; i++) {
    while ((slash = strchr(arguments[i], '/'))) *slash = '_';
  }
  return arguments;
}

/* Zeroed memory whose size the callee knows, from its type or from another argument. */
FAULTLINE_HELPER void *faultline_output(size_t size) {
  return memset(faultline_allocate(size), 0, size);
}

/* Memory of a fixed size that starts with as much of the input as fits. */
FAULTLINE_HELPER void *faultline_filled(faultline_input input, size_t size) {
  return memcpy(memset(faultline_allocate(size), 0, size), input.data, input.size < size ? input.size : size);
}

/* Ample zeroed memory for the results of an input of this size. The callee is not told how much there is,
 * so overrunning it proves nothing. */
FAULTLINE_HELPER void *faultline_scratch(size_t input_size) {
  size_t size = input_size * 16 + 4096;
  return memset(faultline_allocate(size), 0, size);
}

/* The input at the start of such memory, for data that comes without a length. */
FAULTLINE_HELPER void *faultline_unsized(faultline_input input) {
  return memcpy(faultline_scratch(input.size), input.data, input.size);
}

/* Writes the input to a file in the current folder, which is a scratch folder, and returns its name. */
FAULTLINE_HELPER char *faultline_file(const char *name, faultline_input input) {
  FILE *file = fopen(name, "wb");
  if (file) {
    fwrite(input.data, 1, input.size, file);
    fclose(file);
  }
  return strcpy((char *)faultline_allocate(strlen(name) + 1), name);
}

/* Moves up to `size` bytes from the start of the input to `buffer`, as read does. */
FAULTLINE_HELPER size_t faultline_read(faultline_input *input, void *buffer, size_t size) {
  if (size > input->size) size = input->size;
  memcpy(buffer, input->data, size);
  input->data += size;
  input->size -= size;
  return size;
}

/* True if a struct is still, or again, all zeros. */
FAULTLINE_HELPER int faultline_is_zero(const void *memory, size_t size) {
  const char *bytes = (const char *)memory;
  return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Keeps an optimiser from dropping the call that gave a result. */
FAULTLINE_HELPER void faultline_use(const volatile void *result) {
  __asm__ volatile("" : : "r"(result) : "memory");
}

/* Frees a list of strings, and each string that is a block of its own. Others lie in the list's block, or in the input. */
FAULTLINE_HELPER void faultline_free_list(char **list) {
  size_t i, made;
  if (!__sanitizer_get_ownership(list)) return;
  for (i = 0; i < __sanitizer_get_allocated_size(list) / sizeof *list && list[i]; i++) {
    for (made = 0; made < faultline_block_count && faultline_blocks[made] != list[i]; made++) continue;
    if (made == faultline_block_count && __sanitizer_get_ownership(list[i])) free(list[i]);
  }
  free(list);
}

/* Frees every buffer made above. Returns 0, as a harness must. */
FAULTLINE_HELPER int faultline_release(void) {
  while (faultline_block_count > 0) {
    faultline_block_count--;
    faultline_drop_block(faultline_blocks[faultline_block_count], faultline_block_sizes[faultline_block_count]);
  }
  return 0;
}

#endif
