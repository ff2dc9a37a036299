#pragma once

#include "mill-filter.h"

G_BEGIN_DECLS

/* An expression such as `ship.city = 'Oslo' and total > 100`, with SQL's rules for null. Its
 * operands are paths, whose meaning is the caller's business. It does not change once it is parsed.
 *
 * Errors are MILL_ERROR_SETTINGS, and start with their place in the text. */
typedef struct _MillWhere MillWhere;

/* The value of `${name}`, or NULL. */
typedef const char *(*MillVariableFunc) (gpointer user_data, const char *name);

/* @text still has its variables, since the value of one must never be read as syntax. Those inside
 * a path are left there. */
MILL_INTERNAL MillWhere *mill_where_parse (const char *text,
                                           MillVariableFunc get_variable,
                                           gpointer user_data,
                                           GError **error);
MILL_INTERNAL void mill_where_free (MillWhere *where);

/* The distinct paths, in the order in which they first appear. There may be none. */
MILL_INTERNAL guint mill_where_get_n_paths (const MillWhere *where);
MILL_INTERNAL const char *mill_where_get_path (const MillWhere *where, guint index);

typedef enum
{
  /* A numeral with no quotes, or a variable that holds one. */
  MILL_WHERE_MEETS_NUMBER = 1 << 0,
  MILL_WHERE_MEETS_TEXT = 1 << 1,
} MillWhereUses;

/* What a path is compared with, for a caller that has no better way to tell its type. */
MILL_INTERNAL MillWhereUses mill_where_get_uses (const MillWhere *where, guint index);

/* Puts a path's place before the caller's error about it, and returns FALSE. */
MILL_INTERNAL gboolean mill_where_fail_at_path (const MillWhere *where,
                                                guint index,
                                                GError **error);

/* A filter for columns that have the values of the paths, in their order, and are described by
 * @fields. Make one for each thread.
 *
 * A field may be NULL, and its column then too, where the values are not known yet. The filter then
 * passes every row that some values might let pass. */
MILL_INTERNAL MillFilter *mill_where_compile (const MillWhere *where,
                                              const MillField *const *fields,
                                              GTimeZone *zone,
                                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillWhere, mill_where_free)

G_END_DECLS
