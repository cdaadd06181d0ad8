/* Stand-ins for functions that are defined neither in the workspace nor in a system library.
 * An input that reaches one ends there. It is never a finding. */
#include <stdlib.h>

#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)
#define STUB(name)                                                                     \
  void faultline_stub_##name(void) __asm__(EXPANDED_TEXT(__USER_LABEL_PREFIX__) #name); \
  void faultline_stub_##name(void) {                                                   \
    exit(0);                                                                           \
  }

{{stubs}}
