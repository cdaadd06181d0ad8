/* What faultline.h does, for the types and exceptions of C++. */
#ifndef FAULTLINE_HPP
#define FAULTLINE_HPP

#include <exception>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "faultline.h"

/* A string, vector or set of numbers, made of the input. */
template <class T> FAULTLINE_HELPER std::unique_ptr<T> faultline_sequence(faultline_input input) {
  typedef typename T::value_type element;
  const element *first = (const element *)(sizeof(element) == 1 ? input.data : faultline_bytes(input));
  return std::unique_ptr<T>(new T(first, first + input.size / sizeof(element)));
}

/* A container of strings, made of the input's lines. */
template <class T> FAULTLINE_HELPER std::unique_ptr<T> faultline_lines(faultline_input input) {
  size_t count;
  const char **lines = (const char **)faultline_strings(input, &count);
  return std::unique_ptr<T>(new T(lines, lines + (input.size ? count : 0)));
}

/* A std::array that starts with as much of the input as fits. */
template <class T> FAULTLINE_HELPER std::unique_ptr<T> faultline_array(faultline_input input) {
  return std::unique_ptr<T>(new T(*(const T *)faultline_filled(input, sizeof(T))));
}

/* A string_view or span of a copy of the input, with nothing after it. */
template <class T> FAULTLINE_HELPER T faultline_view(faultline_input input) {
  typedef typename T::value_type element;
  input.size -= input.size % sizeof(element);
  return T((element *)faultline_bytes(input), input.size / sizeof(element));
}

/* A function object that takes any arguments and does nothing. */
template <class Result> struct faultline_nothing {
  template <class... Arguments> Result operator()(Arguments &&...) const { return Result(); }
};

template <class Action> struct faultline_guard {
  Action action;
  ~faultline_guard() { action(); }
};
template <class Action> faultline_guard<Action> faultline_guard_of(Action action) { return {action}; }
#define FAULTLINE_JOIN(a, b) a##b
#define FAULTLINE_GUARD(line) FAULTLINE_JOIN(faultline_guard_, line)
/* Runs statements when the block ends, even by an exception. */
#define FAULTLINE_DEFER(...) auto &&FAULTLINE_GUARD(__LINE__) = faultline_guard_of([&] { __VA_ARGS__ });

/* True if the standard library threw this, as `at`, `substr` and `stoi` do, and not the code under test.
 * Both may throw the same types, but libstdc++ and libc++ start their messages with the thrower's name. */
FAULTLINE_HELPER bool faultline_is_accident(const std::exception &error) {
  static const char *const throwers[] = {
      "stoi",  "stol",  "stoul", "stof",   "stod",     "basic_string", "string_view::", "__sv_", "vector::",
      "deque::", "array::", "bitset", "map::at", "_Map_base", "unordered_map::", "cannot create std::"};
  const char *type = typeid(error).name();
  const char *message = error.what();
  if (strncmp(type, "St", 2) != 0 && strncmp(type, "NSt", 3) != 0) return false;
  if (strstr(type, "bad_")) return !strstr(type, "bad_alloc");
  if (strcmp(message, "vector") == 0 || strcmp(message, "deque") == 0) return true;
  for (const char *thrower : throwers) {
    if (strncmp(message, thrower, strlen(thrower)) == 0) return true;
  }
  return false;
}

/* Which exceptions are the code's way of refusing an input. */
enum faultline_expected { FAULTLINE_OWN_EXCEPTIONS, FAULTLINE_ANY_EXCEPTION };

/* Runs one input, and then frees every buffer that faultline.h made. Returns 0, as a harness must. */
FAULTLINE_HELPER int faultline_run(void (*harness)(faultline_input), const uint8_t *data, size_t size,
                                   faultline_expected expected = FAULTLINE_OWN_EXCEPTIONS) {
  const faultline_input input = {data, size};
  bool is_accident = false;
  try {
    harness(input);
  } catch (const std::exception &error) {
    is_accident = expected == FAULTLINE_OWN_EXCEPTIONS && faultline_is_accident(error);
  } catch (...) {
  }
  /* With no handler the stack is not unwound, so the report shows where it was thrown. */
  if (is_accident) harness(input);
  return faultline_release();
}

#endif
