#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define MILL_SHORTEST_BYTES 24

/* Writes the fewest digits that read back as a finite @value, or as the float that it holds, in the
 * form `1.25e+03`. Returns their end. */
char *mill_shortest_write (char *out, double value, gboolean is_float);

G_END_DECLS
