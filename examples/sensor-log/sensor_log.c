#include "sensor_log.h"

#include <string.h>

#include "varint.h"

enum { RECORD_LABEL = 1, RECORD_SUFFIX = 2, RECORD_READING = 3 };

typedef struct {
  uint32_t time;
  size_t label_length;
  char label[SENSOR_LABEL_SIZE];
} decoder;

static sensor_status set_label(decoder *state, const uint8_t *text, size_t length) {
  if (length >= SENSOR_LABEL_SIZE) return SENSOR_BAD_RECORD;
  memcpy(state->label, text, length);
  state->label[length] = '\0';
  state->label_length = length;
  return SENSOR_OK;
}

static sensor_status extend_label(decoder *state, const uint8_t *text, size_t length) {
  if (state->label_length + length >= SENSOR_LABEL_SIZE) return SENSOR_BAD_RECORD;
  state->label[state->label_length++] = '.';
  memcpy(state->label + state->label_length, text, length);
  state->label_length += length;
  state->label[state->label_length] = '\0';
  return SENSOR_OK;
}

static sensor_status read_reading(decoder *state, const uint8_t *body, size_t length, sensor_reading *reading) {
  uint32_t elapsed, value;
  size_t used = varint_read(body, length, &elapsed);
  if (used == 0 || varint_read(body + used, length - used, &value) == 0) return SENSOR_BAD_RECORD;

  state->time += elapsed;
  reading->label = state->label;
  reading->time = state->time;
  reading->value = varint_signed(value);
  return SENSOR_OK;
}

sensor_status sensor_log_decode(const uint8_t *log, size_t length, sensor_callback on_reading, void *user) {
  if (length < 4 || memcmp(log, "SLG1", 4) != 0) return SENSOR_BAD_HEADER;

  decoder state = {0};
  size_t at = 4;
  while (at < length) {
    if (length - at < 2) return SENSOR_TRUNCATED;
    uint8_t type = log[at];
    size_t size = log[at + 1];
    const uint8_t *body = log + at + 2;
    if (size > length - at - 2) return SENSOR_TRUNCATED;

    sensor_status status = SENSOR_OK;
    sensor_reading reading;
    switch (type) {
      case RECORD_LABEL:
        status = set_label(&state, body, size);
        break;
      case RECORD_SUFFIX:
        status = extend_label(&state, body, size);
        break;
      case RECORD_READING:
        status = read_reading(&state, body, size, &reading);
        if (status == SENSOR_OK) on_reading(&reading, user);
        break;
      default:
        /* Newer firmware may add record types; skip them. */
        break;
    }
    if (status != SENSOR_OK) return status;
    at += 2 + size;
  }
  return SENSOR_OK;
}

const char *sensor_status_text(sensor_status status) {
  switch (status) {
    case SENSOR_OK:
      return "ok";
    case SENSOR_BAD_HEADER:
      return "not a sensor log";
    case SENSOR_TRUNCATED:
      return "the log is cut short";
    case SENSOR_BAD_RECORD:
      return "a record is malformed";
  }
  return "unknown status";
}
