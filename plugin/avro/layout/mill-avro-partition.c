#include "config.h"

#include "mill-avro-derive.h"
#include "mill-avro-partition.h"
#include "mill-text.h"

#define NULL_VALUE "__HIVE_DEFAULT_PARTITION__"

/* As in Hive, a `%` that starts no escape stands for itself. So does one that would give no text.
 */
static char *
unescape (const char *text)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  for (const char *at = text; *at; at++)
    if (at[0] == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2]))
      {
        g_string_append_c (
            plain, (char) (16 * g_ascii_xdigit_value (at[1]) + g_ascii_xdigit_value (at[2])));
        at += 2;
      }
    else
      g_string_append_c (plain, *at);
  if (g_utf8_validate_len (plain->str, plain->len, NULL))
    return g_strdup (plain->str);

  /* Bytes that are not UTF-8 stay apart from each other as escapes. */
  return g_uri_escape_string (text, "%" G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " ", TRUE);
}

GPtrArray *
mill_avro_partition_parse (const char *partition)
{
  g_auto (GStrv) folders = g_strsplit (partition, "/", -1);
  GPtrArray *pairs = g_ptr_array_new_with_free_func (g_free);

  for (char **folder = folders; *folder; folder++)
    {
      char *value = strchr (*folder, '=');

      *value++ = '\0';
      g_ptr_array_add (pairs, unescape (*folder));
      g_ptr_array_add (pairs, g_str_equal (value, NULL_VALUE) ? NULL : unescape (value));
    }
  return pairs;
}

static void
append_string (MillBuffer *out, const char *text)
{
  mill_text_append_json_string (out, (const guint8 *) text, strlen (text));
}

/* A record of the keys, each with a default if @has_values. */
static MillAvroSchema *
new_keys (const char *partition, gboolean has_values)
{
  g_autoptr (GPtrArray) pairs = mill_avro_partition_parse (partition);
  g_auto (MillBuffer) text = { 0 };

  mill_buffer_append_text (&text, "{\"type\":\"record\",\"name\":\"partition\",\"fields\":[");
  for (guint i = 0; i < pairs->len; i += 2)
    {
      const char *value = has_values ? pairs->pdata[i + 1] : NULL;

      mill_buffer_append_text (&text, i > 0 ? ",{\"name\":" : "{\"name\":");
      append_string (&text, pairs->pdata[i]);
      mill_buffer_append_text (&text, value ? ",\"type\":\"string\",\"default\":"
                                            : ",\"type\":[\"null\",\"string\"],\"default\":null");
      if (value)
        append_string (&text, value);
      mill_buffer_append_byte (&text, '}');
    }
  mill_buffer_append_text (&text, "]}");
  return mill_avro_schema_parse (
      &(MillAvroSchemaText){ partition, (const char *) text.data, text.size_bytes }, NULL, 0, 0,
      NULL);
}

static gboolean
is_record (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_RECORD && mill_avro_type_is_container (type);
}

/* Whether the root @type, or a branch of it, has a field that @field would be resolved from. */
static gboolean
gives (const MillAvroType *type, const MillAvroField *field)
{
  gboolean is_given = is_record (type) && mill_avro_type_find_member (type, field->name) >= 0;

  for (const char *const *alias = field->aliases; is_record (type) && *alias; alias++)
    is_given |= mill_avro_type_find_member (type, *alias) >= 0;
  for (guint i = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    is_given |= gives (type->branches[i], field);
  return is_given;
}

/* @written is the writer's root, or NULL if no field is to be replaced. */
static const MillAvroType *
extend (MillAvroSchema *schema,
        const MillAvroType *type,
        const MillAvroType *keys,
        const MillAvroType *written)
{
  if (type->kind == MILL_AVRO_UNION)
    {
      MillAvroType *copy = mill_avro_schema_copy_type (schema, type, NULL, 0);

      for (guint i = 0; i < type->n_members; i++)
        ((const MillAvroType **) copy->branches)[i]
            = extend (schema, type->branches[i], keys, written);
      return copy;
    }
  if (!is_record (type))
    return type;

  g_autofree MillAvroField *added = g_new (MillAvroField, keys->n_members);
  guint n_added = 0;

  for (guint i = 0; i < keys->n_members; i++)
    if (mill_avro_type_find_member (type, keys->fields[i].name) < 0)
      added[n_added++] = keys->fields[i];

  MillAvroType *copy = mill_avro_schema_copy_type (schema, type, added, n_added);

  for (guint i = 0; written && i < keys->n_members; i++)
    {
      const int own = mill_avro_type_find_member (type, keys->fields[i].name);

      if (own >= 0 && !gives (written, &type->fields[own]))
        ((MillAvroField *) copy->fields)[own] = keys->fields[i];
    }
  return copy;
}

MillAvroSchema *
mill_avro_partition_add_keys (MillAvroSchema *schema, const char *partition)
{
  MillAvroSchema *extended = mill_avro_schema_new_from (schema),
                 *keys = new_keys (partition, FALSE);
  GByteArray *text = g_bytes_unref_to_array (extended->text);

  g_byte_array_append (text, g_bytes_get_data (keys->text, NULL),
                       (guint) g_bytes_get_size (keys->text));
  extended->text = g_byte_array_free_to_bytes (text);
  extended->root = extend (extended, schema->root, keys->root, NULL);
  g_ptr_array_add (extended->parents, keys);
  return extended;
}

MillAvroSchema *
mill_avro_partition_add_values (MillAvroSchema *reader,
                                const MillAvroSchema *writer,
                                const char *partition)
{
  MillAvroSchema *extended = mill_avro_schema_new_from (reader), *keys = new_keys (partition, TRUE);

  extended->root = extend (extended, reader->root, keys->root, writer->root);
  g_ptr_array_add (extended->parents, keys);
  return extended;
}

gboolean
mill_avro_partition_fits (const MillAvroSchema *schema)
{
  return is_record (schema->root) || schema->root->n_record_branches > 0;
}
