#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Which vector paths to take. ROWMILL_PORTABLE=1 in the environment turns them all off. */

MILL_INTERNAL gboolean mill_cpu_has_avx2 (void);

/* AVX2 and BMI2, on a processor whose `pext` takes a few cycles: not AMD's before Zen 3. */
MILL_INTERNAL gboolean mill_cpu_has_fast_pext (void);

G_END_DECLS
