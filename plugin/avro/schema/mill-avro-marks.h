#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* The marks by which some writers give a type a meaning, in the schema or in the header. Only here
 * are those writers known: what comes out are logical types and a calendar. */

/* Sets the logical type that a mark on @type's JSON stands for. The type's parts are parsed, and it
 * has the specification's logical type, if any. */
void mill_avro_marks_read (MillAvroType *type);

/* Whether a resolved record or array still has the parts that its mark needs. */
gboolean mill_avro_marks_fit (const MillAvroType *type);

/* @metadata has the GBytes of a header's keys and values in turn. Returns NULL if its dates and
 * timestamps are the specification's. The result has no @zone yet; a copy has. */
MillAvroCalendar *mill_avro_marks_read_header (const GPtrArray *metadata);

G_END_DECLS
