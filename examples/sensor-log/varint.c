#include "varint.h"

size_t varint_read(const uint8_t *bytes, size_t length, uint32_t *value) {
  uint32_t result = 0;
  for (size_t i = 0; i < length && i < 5; i++) {
    result |= (uint32_t)(bytes[i] & 0x7f) << (7 * i);
    if ((bytes[i] & 0x80) == 0) {
      *value = result;
      return i + 1;
    }
  }
  return 0;
}

int32_t varint_signed(uint32_t value) {
  return (int32_t)((value >> 1) ^ (0u - (value & 1)));
}
