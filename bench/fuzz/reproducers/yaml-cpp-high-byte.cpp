#include "yaml-cpp/binary.h"

int main() {
  YAML::DecodeBase64("\xff");
}
