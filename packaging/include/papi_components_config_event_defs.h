/* Upstream keeps components' presets in a header of this name. Here one header has them all. */
#include "papiStdEventDefs.h"
