#include <csignal>
#include <cstdlib>
#include <unistd.h>

#include "yaml-cpp/yaml.h"

int main() {
  std::signal(SIGALRM, [](int) { std::abort(); });
  alarm(3);
  YAML::LoadAll(",");
}
