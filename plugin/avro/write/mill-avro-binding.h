#pragma once

#include "mill-avro-scalar-encoder.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* Says which column goes to which place of a schema, and so turns rows into datums. */
typedef struct _MillAvroBinding MillAvroBinding;

/* Every column must have a place that it can be written to, and every field a column, a default or
 * a null branch; else it is a MILL_ERROR_SETTINGS. With @converts, a place takes any column that
 * the host can convert for it. @root, @layout and @options must outlive the result. */
MillAvroBinding *mill_avro_binding_new (const MillAvroType *root,
                                        const MillLayout *layout,
                                        gboolean converts,
                                        const MillAvroEncodeOptions *options,
                                        GError **error);
void mill_avro_binding_free (MillAvroBinding *binding);

/* Appends one row of @columns, which are those of the layout, to @out. A row that does not fit is
 * a MILL_ERROR_DATA, with the index of the column at fault in @fault. */
gboolean mill_avro_binding_encode (MillAvroBinding *binding,
                                   MillColumn *const *columns,
                                   gsize row,
                                   MillBuffer *out,
                                   guint *fault,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroBinding, mill_avro_binding_free)

G_END_DECLS
