#include <stdlib.h>
#include <string.h>

#include "utf8proc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = memcpy(calloc(size + 1, 1), data, size);
  free(utf8proc_NFC((const utf8proc_uint8_t *)text));
  free(text);
  return 0;
}
