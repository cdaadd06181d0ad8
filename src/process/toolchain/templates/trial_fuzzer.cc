// Overflows on any input but the empty one, to show that a fuzzer runs, and is caught, here.
#include <cstddef>
#include <cstdint>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *, size_t size) {
  std::vector<char> buffer(1);
  volatile char *bytes = buffer.data();
  return bytes[size];
}
