#pragma once

#include "mill-batch.h"

G_BEGIN_DECLS

/* Dissolves Records into their members, under dotted names, for outputs whose rows are flat. No
 * value is copied.
 *
 * The Record branches of a Union stand side by side, after a column `@type` if there are several.
 * Their members of one name share a column, which is a Union of them. So the result has no Record
 * with members, but may have Lists, Maps and Unions, each of which prints as one cell. */
typedef struct _MillFlattener MillFlattener;

/* The member that names a union's live branch. */
#define MILL_BRANCH_MEMBER "@type"

/* Whether the values of a Union need MILL_BRANCH_MEMBER to tell them apart. */
MILL_INTERNAL gboolean mill_field_has_several_records (const MillField *field);

MILL_INTERNAL MillFlattener *mill_flattener_new (const MillLayout *layout);
MILL_INTERNAL void mill_flattener_free (MillFlattener *flattener);

MILL_INTERNAL MillLayout *mill_flattener_get_layout (const MillFlattener *flattener);
MILL_INTERNAL MillBatch *mill_flattener_apply (const MillFlattener *flattener,
                                               const MillBatch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillFlattener, mill_flattener_free)

G_END_DECLS
