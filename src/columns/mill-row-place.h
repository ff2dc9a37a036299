#pragma once

#include "mill-batch.h"

G_BEGIN_DECLS

/* A source may mark the columns that tell where a row came from, so that a later step can name the
 * place of a fault. */

/* @field is a String or an Integer. @label is the word before its value. */
MILL_INTERNAL void mill_field_mark_as_place (MillField *field, const char *label);

/* @name, followed by any such values of @row: `value (topic t, partition 1, offset 2)`. @batch may
 * be NULL. */
MILL_INTERNAL char *mill_batch_add_place (const MillBatch *batch, gsize row, const char *name);

G_END_DECLS
