// The build only preprocesses this, to learn which features some flags allow: each of those is followed by "=1;".
#include "cpu-features.h"

#define ITEM(macro, name, ...) name=macro;
GGML_HIP_EACH_CPU_FEATURE(ITEM)
