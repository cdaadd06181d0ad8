#include "cJSON.h"

int main(void) {
  const char text[] = {'{', '"', 'a', '"', ':', '1', ','};
  cJSON_Delete(cJSON_ParseWithLength(text, sizeof text));
  return 0;
}
