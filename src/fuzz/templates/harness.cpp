/* Fuzzes {{function}}. You may edit this file: Faultline then uses it as it is and never overwrites it.
 * Delete it to get a new one. */
{{includes}}
#include "faultline.hpp"
{{callbacks}}
static void fuzz_one(faultline_input fuzz) {
{{body}}
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return faultline_run(fuzz_one, data, size, {{expected}});
}
