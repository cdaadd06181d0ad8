/* The build copies this header to where its users include it from. */
#include "api/yajl_common.h"
