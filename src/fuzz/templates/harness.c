/* Fuzzes {{function}}. You may edit this file: Faultline then uses it as it is and never overwrites it.
 * Delete it to get a new one. */
{{includes}}
#include "faultline.h"
{{callbacks}}
int LLVMFuzzerTestOneInput(const uint8_t *fuzz_data, size_t fuzz_size) {
  faultline_input fuzz = {fuzz_data, fuzz_size};
{{body}}
}
