#pragma once

#include "mill-run.h"

G_BEGIN_DECLS

/* Says that the caller will write to @location, so that the run fails if that is an input. */
MILL_INTERNAL void mill_run_reserve_output (MillRun *run, const char *location);

G_END_DECLS
