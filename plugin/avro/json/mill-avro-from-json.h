#pragma once

#include "mill-avro-scalar-encoder.h"

G_BEGIN_DECLS

/* Turns JSON into Avro's binary encoding, so that JSON datums, defaults and columns of JSON text
 * need no decoder of their own. Every function appends to @out, and appends nothing if it fails.
 * Errors are MILL_ERROR_DATA and name the path.
 *
 * Members may come in any order, and an absent one takes its default. */

typedef enum
{
  /* The specification's encoding, but a decimal that looks like plain style is an error. */
  MILL_AVRO_DATUM_STYLE_NONE,
  /* The specification's encoding. A union's value needs no wrapper where exactly one branch fits.
   */
  MILL_AVRO_DATUM_STYLE_AVRO,
  /* Base64 for bytes, text for logical types, and no wrappers. An absent member may be null. */
  MILL_AVRO_DATUM_STYLE_PLAIN,
} MillAvroDatumStyle;

/* All zeros is a new one. One thread uses it at a time. */
typedef struct
{
  MillAvroDatumStyle style;
  /* For the plain style. */
  MillAvroEncodeOptions options;
  /* Text that is a different value in two branches of a union is an error, and not a string. */
  gboolean never_guesses;
  MillJsonReader reader;

  /*< private >*/
  /* From a sort of logical type to the MillAvroScalarEncoder of its text. */
  GHashTable *scalar_encoders;
  MillColumn *cell;
  MillBuffer text;
} MillAvroJsonEncoder;

void mill_avro_json_encoder_clear (MillAvroJsonEncoder *encoder);

/* After a failure, @fault is where the faulty value stands in the text. */
gboolean mill_avro_json_encode_node (MillAvroJsonEncoder *encoder,
                                     const MillAvroType *type,
                                     const MillJsonNode *value,
                                     MillBuffer *out,
                                     const char **fault,
                                     GError **error);

/* The fast path, for a datum as programs write it, with every member there and in the schema's
 * order. It goes from text to bytes in one pass, with no nodes.
 *
 * Appends what mill_avro_json_encode_node() would, and returns the end of the datum's text. For any
 * other text, right or wrong, it returns NULL. MILL_BUFFER_SLACK_BYTES after @end must be readable.
 */
const char *mill_avro_json_encode_fast (MillAvroJsonEncoder *encoder,
                                        const MillAvroType *type,
                                        const char *text,
                                        const char *end,
                                        MillBuffer *out);

/* Either of the two, for a text that holds exactly one datum and lies in a MillBuffer. */
gboolean mill_avro_json_encode_text (MillAvroJsonEncoder *encoder,
                                     const MillAvroType *type,
                                     const char *text,
                                     gsize size_bytes,
                                     MillBuffer *out,
                                     GError **error);

/* A field's default. A union's is a value of the first branch that it fits. */
gboolean mill_avro_encode_default (const MillAvroField *field, MillBuffer *out, GError **error);

/* Null as a value of @type. Returns FALSE if it has none. */
gboolean mill_avro_encode_null (const MillAvroType *type, MillBuffer *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillAvroJsonEncoder, mill_avro_json_encoder_clear)

G_END_DECLS
