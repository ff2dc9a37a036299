#pragma once

#include "mill-avro-from-json.h"

G_BEGIN_DECLS

/* The state of the walk over one datum. */
typedef struct
{
  /* NULL for a schema's default. */
  MillAvroJsonEncoder *encoder;
  MillBuffer *out;
  /* For each open record whose members are out of order, the value of each field. */
  MillBuffer values;
  /* A default has the specification's encoding in any style, but with no wrappers. */
  gboolean is_default;
  /* While branches are tried, a failure needs no message. */
  guint n_trials;
  guint depth;
  /* Trying branches and filling in defaults can both take exponential time. */
  gint64 effort_left;
  const char *fault;
  GString *error_path;
  GError *error;
} MillAvroJsonWalk;

static inline MillAvroDatumStyle
mill_avro_json_walk_get_style (const MillAvroJsonWalk *walk)
{
  return walk->is_default ? MILL_AVRO_DATUM_STYLE_AVRO : walk->encoder->style;
}

/* mill-avro-from-json.c */

gboolean mill_avro_json_walk_value (MillAvroJsonWalk *walk,
                                    const MillAvroType *type,
                                    const MillJsonNode *node);

/* These return FALSE. */
gboolean
mill_avro_json_walk_fail (MillAvroJsonWalk *walk, const MillJsonNode *node, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean mill_avro_json_walk_fail_type (MillAvroJsonWalk *walk,
                                        const MillAvroType *type,
                                        const MillJsonNode *node);

/* mill-avro-from-json-scalar.c */

/* Whether @node is the right sort of JSON value for @type. */
gboolean mill_avro_json_walk_has_shape (const MillAvroJsonWalk *walk,
                                        const MillAvroType *type,
                                        const MillJsonNode *node);

/* @node has the shape of @type, and is neither an array nor an object. */
gboolean mill_avro_json_walk_scalar (MillAvroJsonWalk *walk,
                                     const MillAvroType *type,
                                     const MillJsonNode *node);

/* Whether the bytes of a decimal are more likely its text, as the plain style has it. */
gboolean
mill_avro_decimal_looks_plain (const MillAvroType *type, const guint8 *bytes, gsize size_bytes);

/* mill-avro-from-json-union.c */

gboolean mill_avro_json_walk_union (MillAvroJsonWalk *walk,
                                    const MillAvroType *type,
                                    const MillJsonNode *node);

/* A member's name, as a single value of any @type. */
gboolean mill_avro_json_walk_key (MillAvroJsonWalk *walk,
                                  const MillAvroType *type,
                                  const MillJsonNode *name);

G_END_DECLS
