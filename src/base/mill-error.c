#include "config.h"

#include "mill-error.h"

/* Looking it up takes a lock, and G_DEFINE_QUARK would keep it by a data race. */
GQuark
mill_error_quark (void)
{
  static gsize quark;

  if (g_once_init_enter (&quark))
    g_once_init_leave (&quark, g_quark_from_static_string ("mill-error-quark"));
  return (GQuark) quark;
}
