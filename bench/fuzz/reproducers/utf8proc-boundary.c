#include <stdlib.h>

#include "utf8proc.h"

int main(void) {
  utf8proc_uint8_t *result;
  if (utf8proc_map((const utf8proc_uint8_t *)"ab", 2, &result, UTF8PROC_CHARBOUND | UTF8PROC_DECOMPOSE) >= 0) free(result);
  return 0;
}
