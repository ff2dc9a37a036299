#include "config.h"

#include "mill-avro-remember.h"

#include "mill-avro-schema-text.h"
#include "mill-json-document.h"
#include "mill-limits.h"

#define FIELD_KEY "avro.field"
#define FIELD_CHECK_KEY "avro.field.check"
#define RECORD_KEY "avro.record"
#define ROOT_KEY "avro.root"
#define ROOT_CHECK_KEY "avro.root.check"
#define DATUMS_KEY "avro.datums"
#define HEADER_KEY "avro.header"

static void
add_text (GChecksum *sum, const char *text)
{
  g_checksum_update (sum, (const guchar *) text, (gssize) strlen (text) + 1);
}

static void
add_type (GChecksum *sum, const MillField *field)
{
  const gboolean has_scale
      = field->storage == MILL_STORAGE_DECIMAL128 || field->storage == MILL_STORAGE_DECIMAL256;
  char text[64];

  g_snprintf (text, sizeof text, "%d %d %d %u", field->storage, has_scale ? field->scale : 0,
              field->is_local, field->n_children);
  add_text (sum, text);
  for (guint i = 0; i < field->n_children; i++)
    {
      if (!mill_storage_is_collection (field->storage))
        add_text (sum, field->children[i]->name);
      add_type (sum, field->children[i]);
    }
}

static char *
dup_field_check (const MillField *column)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  add_type (sum, column);
  return g_strndup (g_checksum_get_string (sum), 16);
}

void
mill_avro_remember_field (MillField *column,
                          const MillAvroField *field,
                          gboolean may_be_null,
                          const MillAvroType *record,
                          gsize *budget_bytes)
{
  g_autofree char *text
      = *budget_bytes ? mill_avro_field_to_text (field, may_be_null, *budget_bytes) : NULL;

  /* A failure may have taken all that was left. */
  *budget_bytes = text ? *budget_bytes - strlen (text) : *budget_bytes / 2;
  if (!text)
    return;

  g_autofree char *check = dup_field_check (column);

  mill_field_set_metadata (column, FIELD_KEY, text);
  mill_field_set_metadata (column, FIELD_CHECK_KEY, check);
  if (record && record->kind == MILL_AVRO_RECORD && strlen (record->full_name) < 1000)
    mill_field_set_metadata (column, RECORD_KEY, record->full_name);
}

const char *
mill_avro_recall_field (const MillField *column)
{
  const char *text = mill_field_get_metadata (column, FIELD_KEY);
  g_autofree char *check = text ? dup_field_check (column) : NULL;

  return text && g_str_has_prefix (text, "{\"type\":")
                 && g_strcmp0 (check, mill_field_get_metadata (column, FIELD_CHECK_KEY)) == 0
             ? text
             : NULL;
}

const char *
mill_avro_recall_record_name (const MillField *column)
{
  return mill_field_get_metadata (column, RECORD_KEY);
}

static void
add_column (GChecksum *sum, const MillField *column)
{
  add_text (sum, column->name);
  add_text (sum, mill_field_get_metadata (column, FIELD_KEY) ?: "");
  add_type (sum, column);
}

/* As it was written, unless it needs imports, or a header that gave its types their meaning. */
static char *
dup_root_text (const MillAvroSchema *schema)
{
  g_auto (MillBuffer) text = { 0 };

  if (!schema->json || schema->calendar || schema->text_bytes != schema->json_text_bytes)
    return mill_avro_type_to_text (schema->root, MILL_LIMIT_SCHEMA_BYTES);
  mill_json_write (schema->json, 0, &text);
  return g_strndup ((const char *) text.data, text.size_bytes);
}

void
mill_avro_remember_root (MillField *const *columns, guint n_columns, const MillAvroSchema *schema)
{
  g_autofree char *text = n_columns > 0 ? dup_root_text (schema) : NULL;
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  if (!text)
    return;
  for (guint i = 0; i < n_columns; i++)
    add_column (sum, columns[i]);
  mill_field_set_metadata (columns[0], ROOT_KEY, text);
  mill_field_set_metadata (columns[0], ROOT_CHECK_KEY, g_checksum_get_string (sum));
}

const char *
mill_avro_recall_root (const MillLayout *layout)
{
  const guint n_columns = mill_layout_get_n_fields (layout);
  const MillField *first = n_columns > 0 ? mill_layout_get_field (layout, 0) : NULL;
  const char *check = first ? mill_field_get_metadata (first, ROOT_CHECK_KEY) : NULL;
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  for (guint i = 0; check && i < n_columns; i++)
    add_column (sum, mill_layout_get_field (layout, i));
  return g_strcmp0 (check, g_checksum_get_string (sum)) == 0
             ? mill_field_get_metadata (first, ROOT_KEY)
             : NULL;
}

/* A header's own text stays as it is, unless other readers could not take it. */
static char *
dup_schema_text (const MillAvroSchema *schema, gboolean is_from_header)
{
  const char *text = schema->json_text;
  const gsize size_bytes = schema->json_text_bytes;

  return is_from_header && schema->text_bytes == size_bytes
                 && g_utf8_validate_len (text, size_bytes, NULL)
             ? g_strndup (text, size_bytes)
         : schema->calendar ? NULL
                            : mill_avro_type_to_text (schema->root, MILL_LIMIT_SCHEMA_BYTES);
}

MillField *
mill_avro_remember_datums (const MillAvroSchema *schema, const GPtrArray *header)
{
  g_autofree char *text = schema->json ? dup_schema_text (schema, header != NULL) : NULL;
  g_autoptr (GString) entries = g_string_new (NULL);

  if (!text)
    return NULL;
  for (guint i = 0; header && i < header->len; i++)
    {
      gsize size_bytes;
      const guint8 *bytes = g_bytes_get_data (header->pdata[i], &size_bytes);
      g_autofree char *base64 = g_base64_encode (bytes, size_bytes);

      g_string_append_printf (entries, "%s,", base64);
    }

  MillField *column = mill_field_new ("datum", MILL_STORAGE_BINARY);

  mill_field_set_metadata (column, DATUMS_KEY, text);
  mill_field_set_metadata (column, HEADER_KEY, entries->str);
  return column;
}

const char *
mill_avro_recall_datums (const MillLayout *layout, GPtrArray *header)
{
  const MillField *column
      = mill_layout_get_n_fields (layout) == 1 ? mill_layout_get_field (layout, 0) : NULL;
  const char *text = column && column->type == MILL_ROW_BINARY
                         ? mill_field_get_metadata (column, DATUMS_KEY)
                         : NULL;

  if (!text)
    return NULL;

  g_auto (GStrv) entries = g_strsplit (mill_field_get_metadata (column, HEADER_KEY) ?: "", ",", -1);

  for (guint i = 0, n = g_strv_length (entries); i + 1 < n; i++)
    {
      gsize size_bytes;
      guint8 *bytes = g_base64_decode (entries[i], &size_bytes);

      g_ptr_array_add (header, g_bytes_new_take (bytes, size_bytes));
    }
  return text;
}
