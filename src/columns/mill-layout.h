#pragma once

#include "mill-field.h"

G_BEGIN_DECLS

/* The columns of a stream of rows, with distinct names. It does not change once it is shared. */
typedef struct _MillLayout MillLayout;

MILL_API MillLayout *mill_layout_new (void);

/* A new layout with the same fields, to add more to. */
MILL_API MillLayout *mill_layout_copy (const MillLayout *layout);
MILL_API MillLayout *mill_layout_ref (MillLayout *layout);
MILL_API void mill_layout_unref (MillLayout *layout);

/* Takes @field. If its name is in use, it gets the first free suffix of `_1`, `_2` and so on. */
MILL_API void mill_layout_add (MillLayout *layout, MillField *field);

MILL_API guint mill_layout_get_n_fields (const MillLayout *layout);
MILL_API const MillField *mill_layout_get_field (const MillLayout *layout, guint index);

/* The bytes at which a source ends a batch. Very many columns get more, so that each has enough
 * rows to pay for the calls on it. */
MILL_API gsize mill_layout_get_batch_bytes (const MillLayout *layout);

/* The index of the field of that name, or else of the only one that differs in letter case alone.
 * Otherwise -1, with a MILL_ERROR_SETTINGS that suggests the nearest name. */
MILL_API int mill_layout_find (const MillLayout *layout, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillLayout, mill_layout_unref)

G_END_DECLS
