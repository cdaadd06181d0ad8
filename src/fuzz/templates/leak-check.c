/* Added to this copy of the harness, to tell a leak in the code under test from one in the harness. It looks for leaks
 * while the harness still holds everything that it was given, so what shows could not have been freed by any caller. */
#ifdef __cplusplus
extern "C" {
#endif
int __lsan_do_recoverable_leak_check(void);
static int faultline_is_checking;
int __lsan_is_turned_off(void) {
  return !faultline_is_checking;
}
#ifdef __cplusplus
}
#endif

static const void *volatile faultline_held[256];
static unsigned faultline_held_count;
static unsigned faultline_calls;

static void faultline_hold(const void *block) {
  faultline_held[faultline_held_count++ % 256] = block;
}

/* Pointers that finished calls left on the stack would make lost blocks look held. */
__attribute__((noinline, no_sanitize_address)) static void faultline_wipe_stack(void) {
  char stale[1 << 16];
  __builtin_memset(stale, 0, sizeof stale);
}

/* Only after the first call: a second may overwrite the variable that held the first one's result. */
static void faultline_check_leaks(void *unused) {
  if (faultline_calls != 1) return;
  faultline_wipe_stack();
  faultline_is_checking = 1;
  __lsan_do_recoverable_leak_check();
  faultline_is_checking = 0;
}

