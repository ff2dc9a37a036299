#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Whether to take the paths for AVX2 and BMI1. ROWMILL_PORTABLE=1 in the environment turns them
 * off.
 */
MILL_INTERNAL gboolean mill_cpu_has_avx2 (void);

G_END_DECLS
