/* Single values, in either style. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-from-json-private.h"
#include "mill-avro-wire.h"
#include "mill-decimal.h"
#include "mill-limits.h"
#include "mill-text.h"
#include "mill-utf8.h"

typedef MillAvroJsonWalk Walk;
typedef const MillJsonNode Node;

/* Whether the plain style has text where the specification's has a number or bytes. */
static gboolean
is_logical (const MillAvroType *type)
{
  return type->logical != MILL_AVRO_PLAIN && type->logical != MILL_AVRO_TEXT
         && (type->kind != MILL_AVRO_STRING || type->is_marked);
}

static gboolean
is_number (Node *node)
{
  return node->kind == MILL_JSON_INTEGER || node->kind == MILL_JSON_REAL;
}

gboolean
mill_avro_json_walk_has_shape (const Walk *walk, const MillAvroType *type, Node *node)
{
  double real;

  if (is_logical (type) && mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_PLAIN)
    return node->kind == MILL_JSON_STRING
           || (is_number (node)
               && (type->logical == MILL_AVRO_DECIMAL || type->logical == MILL_AVRO_BIG_DECIMAL));

  switch (type->kind)
    {
    case MILL_AVRO_NULL:
      return node->kind == MILL_JSON_NULL;
    case MILL_AVRO_BOOLEAN:
      return node->kind == MILL_JSON_TRUE || node->kind == MILL_JSON_FALSE;
    case MILL_AVRO_FLOAT:
    case MILL_AVRO_DOUBLE:
      /* Java takes a default in quotes. */
      if (node->kind == MILL_JSON_STRING && walk->is_default)
        return mill_json_parse_double (node->text, node->length, &real);
      if (node->kind == MILL_JSON_STRING)
        return mill_json_node_equals (node, "NaN") || mill_json_node_equals (node, "Infinity")
               || mill_json_node_equals (node, "-Infinity");
      G_GNUC_FALLTHROUGH;
    case MILL_AVRO_INT:
    case MILL_AVRO_LONG:
      return is_number (node);
    case MILL_AVRO_ARRAY:
      return node->kind == MILL_JSON_ARRAY
             || (type->is_marked && node->kind == MILL_JSON_OBJECT
                 && mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_PLAIN);
    case MILL_AVRO_RECORD:
    case MILL_AVRO_MAP:
      return node->kind == MILL_JSON_OBJECT;
    default:
      return node->kind == MILL_JSON_STRING;
    }
}

/* A surrogate with no partner leaves a byte that is not UTF-8. */
static gboolean
encode_string (Walk *walk, Node *node)
{
  MillBuffer *out = walk->out;

  if (!node->has_escapes)
    mill_avro_append_long (out, node->length);

  const gsize start = out->size_bytes;

  mill_json_node_append_string (node, out);
  if (!walk->is_default && walk->encoder->options.checks_utf8
      && !mill_utf8_is_valid (out->data + start, out->size_bytes - start))
    {
      g_autofree char *found = mill_json_node_describe (node);

      return mill_avro_json_walk_fail (walk, node, _ ("%s is not UTF-8"), found);
    }
  if (node->has_escapes)
    mill_avro_insert_long (out, start, (gint64) (out->size_bytes - start));
  return TRUE;
}

static gboolean
is_numeral (const guint8 *text, gsize size_bytes, gsize n_places)
{
  const gsize first = size_bytes > 0 && text[0] == '-';
  const gsize point = n_places > 0 ? size_bytes - n_places - 1 : size_bytes;

  if (size_bytes < first + 1 + (n_places > 0) + n_places)
    return FALSE;
  for (gsize i = first; i < size_bytes; i++)
    if (i == point ? text[i] != '.' : !g_ascii_isdigit (text[i]))
      return FALSE;
  return TRUE;
}

static gboolean
exceeds_precision (const MillAvroType *type, const guint8 *bytes, gsize size_bytes)
{
  g_auto (MillDecimal) value = { 0 };

  mill_decimal_set_bytes (&value, bytes, size_bytes, 0);
  return type->precision > 0 && !mill_decimal_fits (&value, type->precision);
}

gboolean
mill_avro_decimal_looks_plain (const MillAvroType *type, const guint8 *bytes, gsize size_bytes)
{
  return is_numeral (bytes, size_bytes, (gsize) type->scale)
         || exceeds_precision (type, bytes, size_bytes);
}

/* Each character stands for the byte of its code point. */
static gboolean
decode_latin1 (Walk *walk, Node *node)
{
  MillBuffer *out = walk->out;
  const gsize start = out->size_bytes;
  gsize to = start;

  mill_json_node_append_string (node, out);
  for (gsize at = start; at < out->size_bytes; at++)
    {
      guint8 byte = out->data[at];

      if (byte >= 0x80)
        {
          if ((byte & 0xfe) != 0xc2 || ++at == out->size_bytes || (out->data[at] & 0xc0) != 0x80)
            return mill_avro_json_walk_fail (
                walk, node, _ ("the text of bytes may only hold the characters U+0000 to U+00FF"));
          byte = (guint8) (byte << 6 | (out->data[at] & 0x3f));
        }
      out->data[to++] = byte;
    }
  out->size_bytes = to;
  return TRUE;
}

/* GLib passes over what is not base64, so the bytes must give the same text again. */
static gboolean
decode_base64 (Walk *walk, Node *node)
{
  MillBuffer *text = &walk->encoder->text;
  int state = 0;
  guint save = 0;

  text->size_bytes = 0;
  mill_buffer_reserve (text, 1);
  mill_json_node_append_string (node, text);

  const gsize n = text->size_bytes;
  guint8 *bytes = mill_buffer_reserve (walk->out, n / 4 * 3 + 3);
  const gsize size_bytes
      = g_base64_decode_step ((const char *) text->data, n, bytes, &state, &save);

  walk->out->size_bytes += size_bytes;
  mill_text_append_base64 (text, bytes, size_bytes);
  if (text->size_bytes == 2 * n && memcmp (text->data, text->data + n, n) == 0)
    return TRUE;

  g_autofree char *found = mill_json_node_describe (node);

  return mill_avro_json_walk_fail (walk, node, _ ("%s is not base64"), found);
}

static gboolean
fail_plain_decimal (Walk *walk, const MillAvroType *type, Node *node)
{
  g_autofree char *found = mill_json_node_describe (node), *name = mill_avro_type_describe (type);

  return mill_avro_json_walk_fail (
      walk, node,
      _ ("%s is unlikely to be the bytes of a %s, which is what Avro’s JSON encoding has; set datum-style to `plain` if it is the number’s text, or else to `avro`"),
      found, name);
}

static gboolean
encode_binary (Walk *walk, const MillAvroType *type, Node *node)
{
  const MillAvroDatumStyle style = mill_avro_json_walk_get_style (walk);
  MillBuffer *out = walk->out;
  const gsize start = out->size_bytes;

  mill_buffer_reserve (out, 1);
  if (!(style == MILL_AVRO_DATUM_STYLE_PLAIN ? decode_base64 : decode_latin1) (walk, node))
    return FALSE;

  const gsize size_bytes = out->size_bytes - start;

  if (style == MILL_AVRO_DATUM_STYLE_NONE && type->logical == MILL_AVRO_DECIMAL
      && mill_avro_decimal_looks_plain (type, out->data + start, size_bytes))
    return fail_plain_decimal (walk, type, node);
  if (type->kind == MILL_AVRO_BYTES)
    mill_avro_insert_long (out, start, (gint64) size_bytes);
  if (type->kind == MILL_AVRO_BYTES || size_bytes == type->size_bytes)
    return TRUE;
  if (style == MILL_AVRO_DATUM_STYLE_NONE && is_logical (type))
    return mill_avro_json_walk_fail_type (walk, type, node);
  return mill_avro_json_walk_fail (walk, node,
                                   _ ("the fixed has a size of %zu, and this value of %zu"),
                                   type->size_bytes, size_bytes);
}

static gboolean
encode_number (MillBuffer *out, const MillAvroType *type, Node *node)
{
  gint64 integer;
  double wide;
  float narrow;

  if (type->kind == MILL_AVRO_DOUBLE && mill_json_parse_double (node->text, node->length, &wide))
    mill_buffer_append (out, &wide, sizeof wide);
  else if (type->kind == MILL_AVRO_FLOAT
           && mill_json_parse_float (node->text, node->length, &narrow))
    mill_buffer_append (out, &narrow, sizeof narrow);
  else if (type->kind <= MILL_AVRO_LONG && mill_json_node_get_integer (node, &integer)
           && (type->kind == MILL_AVRO_LONG || integer == (gint32) integer))
    mill_avro_append_long (out, integer);
  else
    return FALSE;
  return TRUE;
}

/* Schemas may come and go, so the encoders are kept by what decides them and not by type. */
static MillAvroScalarEncoder *
get_scalar_encoder (MillAvroJsonEncoder *encoder, const MillAvroType *type)
{
  const guint unit = type->logical == MILL_AVRO_DECIMAL ? 0 : (guint) type->scale;
  const gpointer key = GUINT_TO_POINTER (unit << 16 | type->logical << 8 | type->kind);

  if (!encoder->scalar_encoders)
    {
      encoder->scalar_encoders = g_hash_table_new_full (
          NULL, NULL, NULL, (GDestroyNotify) mill_avro_scalar_encoder_free);
      encoder->cell = mill_column_new (MILL_STORAGE_UTF8);
    }

  MillAvroScalarEncoder *found = g_hash_table_lookup (encoder->scalar_encoders, key);

  if (!found)
    {
      g_autoptr (MillField) field = mill_field_new ("", MILL_STORAGE_UTF8);

      /* With no mask, and no zone of its own, this cannot fail. */
      found = mill_avro_scalar_encoder_new (type, field, &encoder->options, NULL);
      g_hash_table_insert (encoder->scalar_encoders, key, found);
    }
  return found;
}

static gboolean
encode_logical_text (Walk *walk, const MillAvroType *type, Node *node)
{
  MillAvroJsonEncoder *encoder = walk->encoder;
  MillAvroScalarEncoder *scalar_encoder = get_scalar_encoder (encoder, type);
  g_autoptr (GError) error = NULL;
  MillAvroScalar value;

  encoder->text.size_bytes = 0;
  mill_buffer_reserve (&encoder->text, 1);
  mill_json_node_append_string (node, &encoder->text);
  if (!mill_utf8_is_valid (encoder->text.data, encoder->text.size_bytes))
    return mill_avro_json_walk_fail_type (walk, type, node);

  mill_column_truncate (encoder->cell, 0);
  mill_column_append_bytes (encoder->cell, encoder->text.data, encoder->text.size_bytes);
  if (!mill_avro_scalar_encoder_get (scalar_encoder, type, encoder->cell, NULL, 0, &value,
                                     walk->n_trials > 0 ? NULL : &error))
    return error && mill_avro_json_walk_fail (walk, node, "%s", error->message);
  mill_avro_scalar_append (&value, type, walk->out);
  return TRUE;
}

gboolean
mill_avro_json_walk_key (Walk *walk, const MillAvroType *type, Node *name)
{
  return type->kind < MILL_AVRO_BYTES ? encode_logical_text (walk, type, name)
                                      : mill_avro_json_walk_scalar (walk, type, name);
}

gboolean
mill_avro_json_walk_scalar (Walk *walk, const MillAvroType *type, Node *node)
{
  int index;

  if (is_logical (type) && mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_PLAIN)
    return encode_logical_text (walk, type, node);

  switch (type->kind)
    {
    case MILL_AVRO_NULL:
      return TRUE;
    case MILL_AVRO_BOOLEAN:
      mill_buffer_append_byte (walk->out, node->kind == MILL_JSON_TRUE);
      return TRUE;
    case MILL_AVRO_STRING:
      return encode_string (walk, node);
    case MILL_AVRO_BYTES:
    case MILL_AVRO_FIXED:
      return encode_binary (walk, type, node);
    case MILL_AVRO_ENUM:
      if ((index = mill_avro_type_find_json_member (type, node)) < 0)
        return mill_avro_json_walk_fail_type (walk, type, node);
      mill_avro_append_long (walk->out, index);
      return TRUE;
    default:
      return encode_number (walk->out, type, node)
             || mill_avro_json_walk_fail_type (walk, type, node);
    }
}
