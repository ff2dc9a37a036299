#pragma once

#include "mill-avro-schema.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* What a column remembers, in its metadata, of the Avro that it came from, so that Avro Output can
 * write the same again. Each part comes with a checksum of the types that it was made for, and is
 * forgotten once a step has changed them. */

/* Text that stands alone repeats the types that columns share. This is how many bytes the columns
 * of one layout may take for it, so that the cost stays linear. */
static inline gsize
mill_avro_get_remembering_budget (const MillAvroSchema *schema)
{
  return 4 * 1024 * 1024 + 8 * schema->text_bytes;
}

/* @column holds the values of @field, and with @may_be_null also nulls that its type lacks. @record
 * is the root, or NULL. The text is taken from *@budget_bytes. */
void mill_avro_remember_field (MillField *column,
                               const MillAvroField *field,
                               gboolean may_be_null,
                               const MillAvroType *record,
                               gsize *budget_bytes);

/* The JSON object of a field with no name, or NULL. */
const char *mill_avro_recall_field (const MillField *column);

/* The full name of the record that the column was part of, or NULL. */
const char *mill_avro_recall_record_name (const MillField *column);

/* Each row of these columns is one whole value of @schema. The first of them has the text. */
void
mill_avro_remember_root (MillField *const *columns, guint n_columns, const MillAvroSchema *schema);

/* The text of that schema, if @layout still has exactly those columns; or NULL. */
const char *mill_avro_recall_root (const MillLayout *layout);

/* A Binary column of whole records in their encoding. @header, which may be NULL, has the GBytes of
 * a container's metadata: each key, and then its value. Returns NULL if @schema has no text. */
MillField *mill_avro_remember_datums (const MillAvroSchema *schema, const GPtrArray *header);

/* The schema's text, if @layout is just such a column; or NULL. Adds the metadata to @header. */
const char *mill_avro_recall_datums (const MillLayout *layout, GPtrArray *header);

G_END_DECLS
