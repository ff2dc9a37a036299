#include "config.h"

#include "mill-cpu.h"

static gboolean
detect_avx2 (void)
{
#ifdef __x86_64__
  return g_strcmp0 (g_getenv ("ROWMILL_PORTABLE"), "1") != 0 && __builtin_cpu_supports ("avx2")
         && __builtin_cpu_supports ("bmi");
#else
  return FALSE;
#endif
}

gboolean
mill_cpu_has_avx2 (void)
{
  /* One more than the answer. */
  static gsize known;

  if (g_once_init_enter (&known))
    g_once_init_leave (&known, 1 + (gsize) detect_avx2 ());
  return known > 1;
}
