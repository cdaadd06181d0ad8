#include <stdint.h>

#include "lz4.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static char output[1 << 16];
  LZ4_decompress_safe((const char *)data, output, (int)size, sizeof output);
  return 0;
}
