/* Stands between libFuzzer and the harness. A shallow crash that is already recorded would end every run at once,
 * so Faultline can ask, through the environment, for the inputs that lead straight to it to be passed over. */
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

/* This file is compiled with the same renaming as the code under test, and needs the real names. */
#undef exit
#undef LLVMFuzzerTestOneInput
#include <stdlib.h>

int faultline_harness(const uint8_t *data, size_t size);

static size_t least_size;
static size_t zero_tail;
static jmp_buf after_input;
static _Thread_local int is_running_input;

static size_t setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtoul(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void) {
  least_size = setting("FAULTLINE_LEAST_SIZE");
  zero_tail = setting("FAULTLINE_ZERO_TAIL");
}

/* The code under test is compiled to call this in place of exit. Giving up on an input is no crash. */
void faultline_exit(int status) {
  if (is_running_input) longjmp(after_input, 1);
  exit(status);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < least_size) return 0;
  for (size_t i = 1; i <= zero_tail && i <= size; i++) {
    if (data[size - i] != 0) return 0;
  }
  is_running_input = 1;
  if (setjmp(after_input) == 0) faultline_harness(data, size);
  is_running_input = 0;
  return 0;
}
