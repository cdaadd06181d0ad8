#include <stddef.h>

#include "api/yajl_tree.h"

int main(void) {
  yajl_tree_free(yajl_tree_parse("92233720368547758370", NULL, 0));
}
