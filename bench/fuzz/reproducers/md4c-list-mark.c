#include "md4c-html.h"

static void ignore(const MD_CHAR *text, MD_SIZE size, void *user) {}

int main(void) {
  const char text[] = {'1', '2'};
  return md_html(text, sizeof text, ignore, 0, 0, 0);
}
