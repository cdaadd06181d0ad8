#ifndef VARINT_H
#define VARINT_H

#include <stddef.h>
#include <stdint.h>

/* Reads a base-128 number. Returns the bytes used, or 0 if the number is cut short or too long. */
size_t varint_read(const uint8_t *bytes, size_t length, uint32_t *value);

/* Undoes zigzag coding: 0, 1, 2, 3 become 0, -1, 1, -2. */
int32_t varint_signed(uint32_t value);

#endif
