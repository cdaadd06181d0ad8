/* Added to a copy of a harness that the rules did not write, to check the arguments that it passes. */
#ifdef __cplusplus
extern "C" {
#endif
void *__asan_region_is_poisoned(void *start, __SIZE_TYPE__ size);
void __sanitizer_report_error_summary(const char *text);
#ifdef __cplusplus
}
#endif

static void faultline_require(int holds, const char *complaint) {
  if (holds) return;
  __sanitizer_report_error_summary(complaint);
  __builtin_trap();
}

static int faultline_is_readable(const void *start, __SIZE_TYPE__ size) {
  return !start || !__asan_region_is_poisoned((void *)start, size);
}

/* The size of a string with its NUL, or 0 if its memory ends first. */
static __SIZE_TYPE__ faultline_string_size(const void *text) {
  const char *end = (const char *)text;
  for (; faultline_is_readable(end, 1); end++) {
    if (!*end) return (__SIZE_TYPE__)(end - (const char *)text) + 1;
  }
  return 0;
}

/* A report that names this function is of a buffer whose true size the callee was told. */
static void *faultline_exact_copy(const void *start, __SIZE_TYPE__ size) {
  return size ? __builtin_memcpy(__builtin_malloc(size), start, size) : (char *)__builtin_malloc(1) + 8;
}

#define FAULTLINE_GUARDED({{parameters}}) ({ {{statements}} })
