/* Stands between libFuzzer and the harness. Faultline steers it through the environment:
 *
 *   FAULTLINE_LEAST_SIZE, FAULTLINE_ZERO_TAIL  Pass over inputs that lead straight to a crash that is already recorded.
 *   FAULTLINE_KNOWN_READS                      Places, one a line, where a read out of bounds need not end the run.
 *   FAULTLINE_TAIL                             How many bytes at the end of an input are arguments.
 *   FAULTLINE_MILLISECONDS                     Stop after this long. libFuzzer itself counts only whole seconds.
 *   FAULTLINE_UNDEFINED                        A folder for one input for each place with undefined behaviour.
 *   FAULTLINE_LEAKS                            Leaks are being looked for. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <pthread.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* This file is compiled with the same renaming as the harness, and needs the real name. */
#undef LLVMFuzzerTestOneInput

int faultline_harness(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file, unsigned *line,
                                     unsigned *column, char **address);

static size_t least_size;
static size_t zero_tail;
static size_t tail;
static pid_t fuzzer_process;
static const uint8_t *input;
static size_t input_size;
static volatile int has_new_fault;
static jmp_buf after_input;
static _Thread_local int is_running_input;

/* The blocks that this input has allocated. Their bits are flipped, or the list would keep each from being a leak. */
enum { MOST_BLOCKS = 1 << 16 };
static uintptr_t blocks[MOST_BLOCKS];
static size_t block_count;

static size_t setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtoul(text, NULL, 10) : 0;
}

static void note_block(const volatile void *block, size_t size) {
  if (is_running_input && block_count < MOST_BLOCKS) blocks[block_count++] = ~(uintptr_t)block;
}

static void note_nothing(const volatile void *block) {}

/* On this signal libFuzzer finishes its input, prints its counts and ends. */
static void *stop_in_time(void *unused) {
  size_t milliseconds = setting("FAULTLINE_MILLISECONDS");
  struct timespec left = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
  while (nanosleep(&left, &left) != 0) continue;
  raise(SIGUSR1);
  return NULL;
}

/* Called after each report that the sanitizer goes on from. Aborting in here would lose the input. */
static void judge_report(const char *report) {
  const char *stack = strstr(report, "READ of size");
  const char *stack_end = stack ? strstr(stack, "\n\n") : NULL;
  const char *place = getenv("FAULTLINE_KNOWN_READS");
  while (stack_end && *place) {
    size_t length = strcspn(place, "\n");
    if (memmem(stack, (size_t)(stack_end - stack), place, length)) {
      __sanitizer_report_error_summary("Faultline: passed over");
      return;
    }
    place += length + (place[length] != 0);
  }
  has_new_fault = 1;
}

static void start(void) {
  fuzzer_process = getpid();
  least_size = setting("FAULTLINE_LEAST_SIZE");
  zero_tail = setting("FAULTLINE_ZERO_TAIL");
  tail = setting("FAULTLINE_TAIL");
  if (getenv("FAULTLINE_KNOWN_READS")) __asan_set_error_report_callback(judge_report);
  if (setting("FAULTLINE_LEAKS")) __sanitizer_install_malloc_and_free_hooks(note_block, note_nothing);
  if (!setting("FAULTLINE_MILLISECONDS")) return;

  /* libFuzzer's alarm for a hang must reach the thread that hangs. */
  sigset_t alarm_only, before;
  pthread_t timer;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm_only, &before);
  if (pthread_create(&timer, NULL, stop_in_time, NULL) == 0) pthread_detach(timer);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Its count in the coverage says how many inputs ended so. */
static void faultline_leave_input(void) {
  while (block_count > 0) __lsan_ignore_object((const void *)~blocks[--block_count]);
  longjmp(after_input, 1);
}

/* Takes the place of the C library's. Giving up on an input is no crash, and what that leaves behind is no leak. */
__attribute__((weak)) void exit(int status) {
  if (is_running_input && getpid() == fuzzer_process) faultline_leave_input();
  ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
  _exit(status);
}

/* The sanitizer calls this once for each place, and then lets the input go on. */
void __ubsan_on_report(void) {
  const char *folder = getenv("FAULTLINE_UNDEFINED");
  if (!folder || !input) return;
  const char *kind, *message, *source;
  unsigned line, column;
  char *address;
  __ubsan_get_current_report_data(&kind, &message, &source, &line, &column, &address);

  unsigned source_hash = 0;
  while (*source) source_hash = source_hash * 31 + (unsigned char)*source++;
  char name[4096];
  snprintf(name, sizeof name, "%s/%s-%x-%u", folder, kind, source_hash, line);
  FILE *file = fopen(name, "wbx");
  if (!file) return;
  fwrite(input, 1, input_size, file);
  fclose(file);
}

/* In a long input, libFuzzer would seldom hit the few bytes that choose the arguments. A harness may have its own. */
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  if (tail <= zero_tail || size <= tail || seed % 8 != 0) return LLVMFuzzerMutate(data, size, most);
  uint8_t *byte = data + size - tail + (seed >> 13) % (tail - zero_tail);
  uint8_t value = (uint8_t)(seed >> 5);
  switch ((seed >> 3) % 4) {
  case 0: *byte ^= (uint8_t)(1 << value % 8); break;
  case 1: *byte = value % 8; break;
  case 2: *byte = 0xff; break;
  default: *byte = value;
  }
  return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!fuzzer_process) start();
  if (size < least_size) return 0;
  for (size_t i = 1; i <= zero_tail && i <= size; i++) {
    if (data[size - i] != 0) return 0;
  }

  volatile int is_rejected = 0;
  input = data;
  input_size = size;
  block_count = 0;
  is_running_input = 1;
  if (setjmp(after_input) == 0) is_rejected = faultline_harness(data, size) == -1;
  is_running_input = 0;
  input = NULL;
  if (has_new_fault) abort();
  /* libFuzzer 15 and later keep such an input out of the corpus. Earlier ones allow only 0. */
  return is_rejected && __clang_major__ >= 15 ? -1 : 0;
}
