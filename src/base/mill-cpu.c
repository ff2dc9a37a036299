#include "config.h"

#include "mill-cpu.h"

enum
{
  DETECTED = 1 << 0,
  HAS_AVX2 = 1 << 1,
  HAS_FAST_PEXT = 1 << 2,
};

static gsize
detect_features (void)
{
  gsize features = DETECTED;

#ifdef __x86_64__
  if (g_strcmp0 (g_getenv ("ROWMILL_PORTABLE"), "1") == 0 || !__builtin_cpu_supports ("avx2"))
    return features;
  features |= HAS_AVX2;
  if (__builtin_cpu_supports ("bmi2") && !__builtin_cpu_is ("amdfam15h")
      && !__builtin_cpu_is ("amdfam17h"))
    features |= HAS_FAST_PEXT;
#endif
  return features;
}

static gsize
get_features (void)
{
  static gsize features;

  if (g_once_init_enter (&features))
    g_once_init_leave (&features, detect_features ());
  return features;
}

gboolean
mill_cpu_has_avx2 (void)
{
  return (get_features () & HAS_AVX2) != 0;
}

gboolean
mill_cpu_has_fast_pext (void)
{
  return (get_features () & HAS_FAST_PEXT) != 0;
}
