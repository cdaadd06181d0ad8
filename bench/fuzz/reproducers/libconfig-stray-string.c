#include "libconfig.h"

int main(void) {
  const char *texts[] = {"\"stray\"", "\"\""};
  for (int i = 0; i < 2; i++) {
    config_t config;
    config_init(&config);
    config_read_string(&config, texts[i]);
    config_destroy(&config);
  }
}
