#pragma once

#include "mill-field.h"

G_BEGIN_DECLS

/* Merges any number of fields as mill_field_new_merged() merges two, in time that grows in step
 * with their domains. */
typedef struct _MillFieldMerger MillFieldMerger;

MILL_INTERNAL MillFieldMerger *mill_field_merger_new (void);
MILL_INTERNAL void mill_field_merger_free (MillFieldMerger *merger);

/* Takes @field. @source is a number that says where it comes from. */
MILL_INTERNAL void mill_field_merger_add (MillFieldMerger *merger, MillField *field, guint source);

/* Call once. The result is NULL if nothing was added. @clashing gets the first two sources whose
 * types meet only as String, or else the same number twice. */
MILL_INTERNAL MillField *mill_field_merger_finish (MillFieldMerger *merger, guint clashing[2]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillFieldMerger, mill_field_merger_free)

G_END_DECLS
