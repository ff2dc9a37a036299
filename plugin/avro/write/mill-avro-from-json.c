#include "config.h"

#include "mill-avro-from-json.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-encode.h"
#include "mill-avro-error-path.h"
#include "mill-avro-writable.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-text.h"
#include "mill-utf8.h"

typedef const MillAvroJsonNode Json;

struct _MillAvroPlain
{
  const MillAvroWriteOptions *options;
  /* From each type that was met to its MillAvroScalarEncoder, and each field to its default's
   * GBytes. */
  GHashTable *leaves, *defaults;
  MillAvroJson json;
  MillBuffer text;
  /* One row each, to hand a value to a leaf. */
  MillColumn *strings, *binaries;
  /* Trying the branches of nested unions can take exponential time. */
  gint64 effort_left;
  MillAvroDatum *datum;
  GString *error_path;
};

/* In these functions, @error is NULL while a union's branch is only being tried. */
static gboolean
put (MillAvroPlain *plain, const MillAvroType *type, Json *json, gsize node, GError **error);

MillAvroPlain *
mill_avro_plain_new (const MillAvroWriteOptions *options)
{
  MillAvroPlain *plain = g_new0 (MillAvroPlain, 1);

  plain->options = options;
  plain->leaves
      = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) mill_avro_scalar_encoder_free);
  plain->defaults = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  plain->strings = mill_column_new (MILL_STORAGE_UTF8);
  plain->binaries = mill_column_new (MILL_STORAGE_BINARY);
  return plain;
}

void
mill_avro_plain_free (MillAvroPlain *plain)
{
  g_hash_table_unref (plain->leaves);
  g_hash_table_unref (plain->defaults);
  mill_avro_json_clear (&plain->json);
  mill_buffer_clear (&plain->text);
  mill_column_unref (plain->strings);
  mill_column_unref (plain->binaries);
  g_free (plain);
}

static gboolean
fail_type (const MillAvroType *type, Json *json, GError **error)
{
  if (!error)
    return FALSE;

  g_autofree char *description = mill_avro_type_describe (type);
  g_autofree char *expected = mill_message_escape (description, -1);
  g_autofree char *found = json->kind == MILL_AVRO_JSON_OBJECT ? g_strdup (_ ("an object"))
                           : json->kind == MILL_AVRO_JSON_ARRAY
                               ? g_strdup (_ ("a list"))
                               : mill_message_quote (json->text, json->length);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("%s is not a value of type %s"), found,
               expected);
  return FALSE;
}

/* 0 for the type that JSON of this kind most likely came from, higher for others that can have
 * given it, and -1 if @type gives no such JSON. */
static int
rank_shape (const MillAvroType *type, Json *json)
{
  const gboolean is_plain = type->logical == MILL_AVRO_PLAIN;
  const gboolean is_whole
      = is_plain && (type->kind == MILL_AVRO_INT || type->kind == MILL_AVRO_LONG);
  const gboolean is_real = type->kind == MILL_AVRO_FLOAT || type->kind == MILL_AVRO_DOUBLE;

  switch (json->kind)
    {
    case MILL_AVRO_JSON_NULL:
      return type->kind == MILL_AVRO_NULL ? 0 : -1;
    case MILL_AVRO_JSON_FALSE:
    case MILL_AVRO_JSON_TRUE:
      return type->kind == MILL_AVRO_BOOLEAN ? 0 : -1;
    case MILL_AVRO_JSON_ARRAY:
      return type->kind == MILL_AVRO_ARRAY ? 0 : -1;
    case MILL_AVRO_JSON_OBJECT:
      return type->kind == MILL_AVRO_MAP ? 1 : type->kind == MILL_AVRO_RECORD ? 0 : -1;
    case MILL_AVRO_JSON_STRING:
      if (mill_avro_type_is_container (type) || is_whole || type->kind <= MILL_AVRO_BOOLEAN)
        return -1;
      return is_plain && type->kind == MILL_AVRO_STRING ? 0 : 1;
    default:
      if (is_whole || type->kind == MILL_AVRO_DOUBLE)
        return is_whole == (json->kind == MILL_AVRO_JSON_INTEGER) ? 0 : is_whole ? 3 : 1;
      return is_real || type->logical == MILL_AVRO_DECIMAL || type->logical == MILL_AVRO_BIG_DECIMAL
                 ? 2
                 : -1;
    }
}

#define N_RANKS 4

/* Leaves the text of a scalar in plain->text. A lone surrogate makes it fail. */
static gboolean
load_text (MillAvroPlain *plain, Json *json)
{
  plain->text.size_bytes = 0;
  mill_buffer_reserve (&plain->text, 1);
  if (json->kind == MILL_AVRO_JSON_STRING)
    mill_avro_json_append_string (json, &plain->text);
  else
    mill_buffer_append (&plain->text, json->text, json->length);
  return !json->has_escapes || mill_utf8_is_valid (plain->text.data, plain->text.size_bytes);
}

/* GLib passes over what is not base64, so the bytes must give the same text again. */
static gboolean
decode_base64 (const MillBuffer *text, MillColumn *binaries)
{
  g_autofree guint8 *bytes = g_malloc (text->size_bytes / 4 * 3 + 3);
  g_auto (MillBuffer) again = { 0 };
  int state = 0;
  guint save = 0;
  const gsize size_bytes
      = g_base64_decode_step ((const char *) text->data, text->size_bytes, bytes, &state, &save);

  mill_column_append_bytes (binaries, bytes, size_bytes);
  mill_buffer_reserve (&again, 1);
  mill_text_append_base64 (&again, bytes, size_bytes);
  return again.size_bytes == text->size_bytes
         && memcmp (again.data, text->data, text->size_bytes) == 0;
}

static gboolean
put_scalar (MillAvroPlain *plain, const MillAvroType *type, Json *json, gsize node, GError **error)
{
  const gboolean is_binary = type->logical == MILL_AVRO_PLAIN
                             && (type->kind == MILL_AVRO_BYTES || type->kind == MILL_AVRO_FIXED);
  MillColumn *column = is_binary ? plain->binaries : plain->strings;
  MillAvroScalarEncoder *leaf = g_hash_table_lookup (plain->leaves, type);

  if (!leaf)
    {
      g_autoptr (MillField) field = mill_field_new ("", column->storage);

      if (!(leaf = mill_avro_scalar_encoder_new (type, field, plain->options, error)))
        return FALSE;
      g_hash_table_insert (plain->leaves, (gpointer) type, leaf);
    }

  mill_column_truncate (column, 0);
  if (!load_text (plain, json) || (is_binary && !decode_base64 (&plain->text, column)))
    return fail_type (type, json, error);
  if (!is_binary)
    mill_column_append_bytes (column, plain->text.data, plain->text.size_bytes);
  return mill_avro_scalar_encoder_put (leaf, column, NULL, 0, plain->datum, node, error);
}

gboolean
mill_avro_plain_put_absent (MillAvroPlain *plain,
                            const MillAvroField *field,
                            MillAvroDatum *datum,
                            gsize node,
                            GError **error)
{
  GBytes *encoded = g_hash_table_lookup (plain->defaults, field);
  const int null_branch = mill_avro_type_find_null_branch (field->type);

  if (field->default_value && !encoded)
    {
      g_auto (MillBuffer) bytes = { 0 };

      if (!mill_avro_encode_default (field, &bytes, error))
        {
          g_prefix_error (error, _ ("this field is missing, and its default is wrong: "));
          return FALSE;
        }
      encoded = g_bytes_new (bytes.data, bytes.size_bytes);
      g_hash_table_insert (plain->defaults, (gpointer) field, encoded);
    }

  /* A fixed is written as it is. */
  if (encoded)
    mill_avro_datum_set_bytes (datum, node, AVRO_FIXED, g_bytes_get_data (encoded, NULL),
                               g_bytes_get_size (encoded));
  else if (null_branch >= 0)
    mill_avro_datum_set_null_branch (datum, node, (guint) null_branch);
  else if (field->type->kind == MILL_AVRO_NULL)
    mill_avro_datum_set_integer (datum, node, AVRO_NULL, 0);
  else
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                           _ ("this field is missing, and has no default"));
      return FALSE;
    }
  return TRUE;
}

/* Finds the value of each field. */
static gboolean
match_members (const MillAvroType *type, Json *object, Json **values, GError **error)
{
  Json *key = object + 1;

  for (guint32 i = 0; i < object->length; i++, key = mill_avro_json_next (key + 1))
    {
      g_autofree char *name = mill_avro_json_dup_string (key);
      const int index = mill_avro_type_find_member (type, name);

      if (index < 0 || values[index])
        {
          g_autofree char *quoted = mill_message_quote (name, -1);
          g_autofree char *escaped = mill_message_escape (name, -1);

          if (index < 0)
            g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("the schema has no field %s"),
                         quoted);
          else
            g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("the field “%s” is given twice"),
                         escaped);
          return FALSE;
        }
      values[index] = key + 1;
    }
  return TRUE;
}

static gboolean
put_record (MillAvroPlain *plain,
            const MillAvroType *type,
            Json *object,
            gsize node,
            GError **error)
{
  const gsize first
      = mill_avro_datum_set_children (plain->datum, node, AVRO_RECORD, type->n_members);
  g_autofree Json **values = g_new0 (Json *, type->n_members + 1);

  plain->effort_left -= type->n_members;
  if (!match_members (type, object, values, error))
    return FALSE;
  for (guint i = 0; i < type->n_members; i++)
    if (values[i]
            ? !put (plain, type->fields[i].type, values[i], first + i, error)
            : !mill_avro_plain_put_absent (plain, &type->fields[i], plain->datum, first + i, error))
      {
        if (error)
          mill_avro_error_path_prepend_field (&plain->error_path, type->fields[i].name);
        return FALSE;
      }
  return TRUE;
}

static gboolean
put_entry (MillAvroPlain *plain, const MillAvroType *type, Json *key, gsize node, GError **error)
{
  const gsize first = mill_avro_datum_set_children (plain->datum, node, AVRO_RECORD, 2);

  if (!load_text (plain, key))
    return fail_type (&(MillAvroType){ MILL_AVRO_STRING, MILL_AVRO_STRING }, key, error);
  mill_avro_datum_set_bytes (plain->datum, first, AVRO_STRING, plain->text.data,
                             plain->text.size_bytes);
  return put (plain, type, key + 1, first + 1, error);
}

static gboolean
put_collection (MillAvroPlain *plain,
                const MillAvroType *type,
                Json *all,
                gsize node,
                GError **error)
{
  const gboolean is_map = type->kind == MILL_AVRO_MAP;
  const gsize first = mill_avro_datum_set_children (plain->datum, node, AVRO_ARRAY, all->length);
  Json *json = all + 1;

  for (guint32 i = 0; i < all->length; i++, json = mill_avro_json_next (json + is_map))
    if (!(is_map ? put_entry : put) (plain, type->item, json, first + i, error))
      {
        if (error && is_map)
          mill_avro_error_path_prepend_key (&plain->error_path, json->text, json->length);
        else if (error)
          mill_avro_error_path_prepend_index (&plain->error_path, i);
        return FALSE;
      }
  return TRUE;
}

/* Takes the first branch, by rank, that the value fits. */
static gboolean
put_union (MillAvroPlain *plain, const MillAvroType *type, Json *json, gsize node, GError **error)
{
  const MillAvroDatumMark mark = mill_avro_datum_get_mark (plain->datum);
  guint n_shapes = 0;

  for (guint i = 0; i < type->n_members; i++)
    n_shapes += rank_shape (type->branches[i], json) >= 0;
  for (int rank = 0; rank < N_RANKS; rank++)
    for (guint i = 0; i < type->n_members; i++)
      if (rank_shape (type->branches[i], json) == rank)
        {
          const gsize value = mill_avro_datum_set_branch (plain->datum, node, i);

          /* With one reading only, its own complaint says the most. */
          if (n_shapes == 1)
            return put (plain, type->branches[i], json, value, error);
          if (put (plain, type->branches[i], json, value, NULL))
            return TRUE;
          mill_avro_datum_rewind (plain->datum, mark);
        }
  return fail_type (type, json, error);
}

static gboolean
put (MillAvroPlain *plain, const MillAvroType *type, Json *json, gsize node, GError **error)
{
  if (--plain->effort_left < 0)
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_DATA,
          _ ("its defaults and unwrapped unions take more than the limit of %d steps to work out"),
          MILL_LIMIT_EMPTY_ITEMS);
      return FALSE;
    }
  if (type->kind == MILL_AVRO_UNION)
    return put_union (plain, type, json, node, error);
  if (rank_shape (type, json) < 0)
    return fail_type (type, json, error);

  if (json->kind == MILL_AVRO_JSON_OBJECT && type->kind == MILL_AVRO_RECORD)
    return put_record (plain, type, json, node, error);
  if (json->kind == MILL_AVRO_JSON_OBJECT || json->kind == MILL_AVRO_JSON_ARRAY)
    return put_collection (plain, type, json, node, error);
  if (json->kind > MILL_AVRO_JSON_TRUE)
    return put_scalar (plain, type, json, node, error);
  mill_avro_datum_set_integer (plain->datum, node,
                               json->kind == MILL_AVRO_JSON_NULL ? AVRO_NULL : AVRO_BOOLEAN,
                               json->kind == MILL_AVRO_JSON_TRUE);
  return TRUE;
}

gboolean
mill_avro_plain_put (MillAvroPlain *plain,
                     const MillAvroType *type,
                     const char *text,
                     gsize size_bytes,
                     MillAvroDatum *datum,
                     gsize node,
                     GError **error)
{
  Json *json = mill_avro_json_parse_whole (&plain->json, text, size_bytes, error);

  if (!json)
    return FALSE;
  plain->datum = datum;
  plain->effort_left = MILL_LIMIT_EMPTY_ITEMS + 16 * (gint64) json->n_nodes;
  if (put (plain, type, json, node, error))
    return TRUE;
  mill_avro_error_path_finish (&plain->error_path, error);
  return FALSE;
}
