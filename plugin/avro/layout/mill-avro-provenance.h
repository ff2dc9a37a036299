#pragma once

#include "mill-avro-output-layout.h"

G_BEGIN_DECLS

/* Lets the fixed columns of @output, which are nested and have the values of their types, remember
 * the fields that they come from. With @has_null_rows, a row may stand for no record. */
void mill_avro_note_provenance (const MillAvroOutputLayout *output, gboolean has_null_rows);

G_END_DECLS
