#include "confuse.h"

int main(void) {
  cfg_opt_t options[] = {CFG_INT("size", 0, CFGF_NONE), CFG_END()};
  cfg_t *cfg = cfg_init(options, CFGF_COMMENTS);
  cfg_parse_buf(cfg, "#\nsize = 1\n");
  cfg_free(cfg);
}
