#pragma once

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
  /* The user has a setting for that, which messages may suggest. */
  gboolean can_round;
  /* A string from JSON that is not UTF-8 is an error at once, as no reader will look at it. */
  gboolean checks_utf8;
} MillAvroEncodeOptions;

/* A value as its Avro type has it. */
typedef struct
{
  /* Of a boolean, int, long or enum. */
  gint64 integer;
  double number;
  /* Of a string, bytes or fixed; for a record with a logical type, its whole encoding. They last
   * until the encoder's next use, or while the column does. */
  const guint8 *bytes;
  gsize size_bytes;
} MillAvroScalar;

/* Fails on a bad mask or zone. */
MillAvroScalarEncoder *mill_avro_scalar_encoder_new (const MillAvroType *type,
                                                     const MillField *field,
                                                     const MillAvroEncodeOptions *options,
                                                     GError **error);
void mill_avro_scalar_encoder_free (MillAvroScalarEncoder *encoder);

/* Gives a row that is not null. @type is the one that the encoder was made for, or another of the
 * same kind, logical type and unit. @offsets, which may be NULL, is the column with the
 * `offsetSecs` of a DataRush timestamp. A value that does not fit is a MILL_ERROR_DATA. */
gboolean mill_avro_scalar_encoder_get (MillAvroScalarEncoder *encoder,
                                       const MillAvroType *type,
                                       const MillColumn *column,
                                       const MillColumn *offsets,
                                       gsize row,
                                       MillAvroScalar *value,
                                       GError **error);

/* Appends the binary encoding of @value. */
void
mill_avro_scalar_append (const MillAvroScalar *value, const MillAvroType *type, MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroScalarEncoder, mill_avro_scalar_encoder_free)

G_END_DECLS
