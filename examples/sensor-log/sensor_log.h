#ifndef SENSOR_LOG_H
#define SENSOR_LOG_H

#include <stddef.h>
#include <stdint.h>

#define SENSOR_LABEL_SIZE 24

typedef enum {
  SENSOR_OK = 0,
  SENSOR_BAD_HEADER,
  SENSOR_TRUNCATED,
  SENSOR_BAD_RECORD,
} sensor_status;

typedef struct {
  const char *label;
  uint32_t time;
  int32_t value;
} sensor_reading;

typedef void (*sensor_callback)(const sensor_reading *reading, void *user);

/* Decodes a log as received from a device, and calls `on_reading` for each reading in it. */
sensor_status sensor_log_decode(const uint8_t *log, size_t length, sensor_callback on_reading, void *user);

/* Describes a status in words. */
const char *sensor_status_text(sensor_status status);

#endif
