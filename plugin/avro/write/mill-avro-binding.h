#pragma once

#include "mill-avro-scalar-encoder.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* Says which column goes to which place of a schema, and so turns rows into datums. */
typedef struct _MillAvroBinding MillAvroBinding;

typedef enum
{
  MILL_AVRO_SCHEMA_SUPPLIED,
  /* These two were made for the columns, so a place takes any that the host can convert for it. */
  MILL_AVRO_SCHEMA_GENERATED,
  MILL_AVRO_SCHEMA_REMEMBERED,
} MillAvroSchemaOrigin;

/* Every column and member must have a place that it can be written to, and every field a column, a
 * default or a null branch; else it is a MILL_ERROR_SETTINGS. @root and @layout must outlive the
 * result. */
MillAvroBinding *mill_avro_binding_new (const MillAvroType *root,
                                        const MillLayout *layout,
                                        MillAvroSchemaOrigin origin,
                                        const MillAvroEncodeOptions *options,
                                        GError **error);
void mill_avro_binding_free (MillAvroBinding *binding);

/* @columns are those of the layout, and must last while their rows are encoded. */
void mill_avro_binding_set_columns (MillAvroBinding *binding, MillColumn *const *columns);

/* Appends one row to @out. A row that does not fit is a MILL_ERROR_DATA, with the index of the
 * column at fault in @fault. */
gboolean mill_avro_binding_encode (MillAvroBinding *binding,
                                   gsize row,
                                   MillBuffer *out,
                                   guint *fault,
                                   GError **error);

/* The fast path, for several rows. If it fails it appends nothing, and they are to go one by one.
 */
gboolean mill_avro_binding_encode_rows (MillAvroBinding *binding,
                                        gsize first_row,
                                        gsize n_rows,
                                        MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroBinding, mill_avro_binding_free)

G_END_DECLS
