#pragma once

#include "mill-avro-datum.h"
#include "mill-avro-schema.h"
#include "mill-column.h"

G_BEGIN_DECLS

/* Turns values of one column into values of one Avro type that is neither a container nor a union.
 */
typedef struct _MillAvroScalarEncoder MillAvroScalarEncoder;

typedef struct
{
  GTimeZone *zone;
  /* A value may lose places or its time of day. Otherwise it then does not fit. */
  gboolean may_round;
} MillAvroWriteOptions;

/* @type and @options must outlive it. Fails on a bad mask or zone. */
MillAvroScalarEncoder *mill_avro_scalar_encoder_new (const MillAvroType *type,
                                                     const MillField *field,
                                                     const MillAvroWriteOptions *options,
                                                     GError **error);
void mill_avro_scalar_encoder_free (MillAvroScalarEncoder *leaf);

/* Sets @node to a row that is not null. @offsets, which may be NULL, is the column with the
 * `offsetSecs` of a DataRush timestamp. A value that does not fit is a MILL_ERROR_DATA. */
gboolean mill_avro_scalar_encoder_put (MillAvroScalarEncoder *leaf,
                                       const MillColumn *column,
                                       const MillColumn *offsets,
                                       gsize row,
                                       MillAvroDatum *datum,
                                       gsize node,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroScalarEncoder, mill_avro_scalar_encoder_free)

G_END_DECLS
