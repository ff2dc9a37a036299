#pragma once

#include "mill-error.h"

G_BEGIN_DECLS

/* Ways to say that a setting, a transformation or a command is wrong. Each sets a
 * MILL_ERROR_SETTINGS and returns FALSE. */

MILL_INTERNAL gboolean mill_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* @format has one `%s`, for @text, which gets quoted and escaped. */
MILL_INTERNAL gboolean mill_fail_quoting (GError **error, const char *format, const char *text);

/* The same, and suggests the nearest of @known, which is ended by NULL. */
MILL_INTERNAL gboolean mill_fail_unknown (GError **error,
                                          const char *format,
                                          const char *name,
                                          const char *const *known);

/* Puts `@place: ` before an error of any kind. */
MILL_INTERNAL gboolean mill_fail_at (GError **error, const char *place);

G_END_DECLS
