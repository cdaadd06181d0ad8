/* Stands between the fuzzing engine and a harness, so that it runs here as it does under Faultline. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* This file is compiled with the same renaming as the harness, and needs the real name. */
#undef LLVMFuzzerTestOneInput

int faultline_harness(const uint8_t *data, size_t size);
void __real_exit(int status);

static jmp_buf after_input;
static _Thread_local pid_t running_process;
static int has_exited;

/* The linker sends every call of exit here. Giving up on an input is no crash. */
void __wrap_exit(int status) {
  if (running_process != getpid()) __real_exit(status);
  has_exited = 1;
  longjmp(after_input, 1);
}

/* What an exit leaves behind is no leak, and cannot be told from one. */
__attribute__((weak, used)) int __lsan_is_turned_off(void) {
#ifdef FAULTLINE_IGNORE_LEAKS
  return 1;
#else
  return has_exited;
#endif
}

/* A path for a harness's input file. A fuzzer may write only in the temporary folder, and several run at once. */
const char *faultline_temporary(const char *name) {
  static char folder[2048], file[4096];
  if (!folder[0]) {
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/faultline-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder)) abort();
  }
  snprintf(file, sizeof file, "%s/%s", folder, name);
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static pid_t process;
  volatile int result = 0;
  if (!process) process = getpid();
  running_process = process;
  if (setjmp(after_input) == 0) result = faultline_harness(data, size);
  running_process = 0;
  return result;
}
