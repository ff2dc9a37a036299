#include "config.h"

#include "mill-arrow.h"

#include "mill-zone.h"

/* Those of decimals and timestamps go on with their parameters. */
static const char *const formats[] = {
  [MILL_STORAGE_UTF8] = "u",
  [MILL_STORAGE_INT32] = "i",
  [MILL_STORAGE_INT64] = "l",
  [MILL_STORAGE_FLOAT32] = "f",
  [MILL_STORAGE_FLOAT64] = "g",
  [MILL_STORAGE_DECIMAL128] = "d:",
  [MILL_STORAGE_DECIMAL256] = "d:",
  [MILL_STORAGE_DECIMAL_TEXT] = "u",
  [MILL_STORAGE_BOOLEAN] = "b",
  [MILL_STORAGE_BINARY] = "z",
  [MILL_STORAGE_DATE32] = "tdD",
  [MILL_STORAGE_TIME32_MILLIS] = "ttm",
  [MILL_STORAGE_TIME64_MICROS] = "ttu",
  [MILL_STORAGE_TIME64_NANOS] = "ttn",
  [MILL_STORAGE_TIMESTAMP_MILLIS] = "tsm:",
  [MILL_STORAGE_TIMESTAMP_MICROS] = "tsu:",
  [MILL_STORAGE_TIMESTAMP_NANOS] = "tsn:",
  [MILL_STORAGE_STRUCT] = "+s",
  [MILL_STORAGE_LIST] = "+l",
  [MILL_STORAGE_MAP] = "+m",
  [MILL_STORAGE_UNION] = "+s",
};

const char *
mill_arrow_get_format (MillStorage storage)
{
  return formats[storage];
}

static void
append_zone (GString *format, const MillField *field, GTimeZone *zone)
{
  g_autoptr (GTimeZone) own
      = field->timezone && *field->timezone ? mill_zone_new (field->timezone, NULL) : NULL;
  const char *name = g_time_zone_get_identifier (own ? own : zone);

  /* GLib names an offset with its seconds, which Arrow does not take. */
  g_string_append_len (format, name,
                       *name == '+' || *name == '-' ? (gssize) strlen ("+00:00") : -1);
}

static char *
dup_format (const MillField *field, GTimeZone *zone)
{
  GString *format = g_string_new (formats[field->storage]);

  if (field->storage == MILL_STORAGE_DECIMAL128)
    g_string_append_printf (format, "%d,%d", field->length, field->scale);
  else if (field->storage == MILL_STORAGE_DECIMAL256)
    g_string_append_printf (format, "%d,%d,256", field->length, field->scale);
  else if (field->type == MILL_ROW_TIMESTAMP && !field->is_local)
    append_zone (format, field, zone);
  return g_string_free (format, FALSE);
}

static void
release_schema (struct ArrowSchema *schema)
{
  for (gint64 i = 0; i < schema->n_children; i++)
    if (schema->children[i]->release)
      schema->children[i]->release (schema->children[i]);
  g_free (schema->children);
  g_free (schema->private_data);
  g_free ((char *) schema->format);
  g_free ((char *) schema->name);
  g_free ((char *) schema->metadata);
  schema->release = NULL;
}

/* Takes @format. The caller fills in the children. */
static void
init_schema (struct ArrowSchema *out, char *format, const char *name, guint n_children)
{
  struct ArrowSchema *children = g_new (struct ArrowSchema, n_children + 1);

  *out = (struct ArrowSchema){
    .format = format,
    .name = g_strdup (name),
    .n_children = n_children,
    .children = g_new (struct ArrowSchema *, n_children + 1),
    .release = release_schema,
    .private_data = children,
  };
  for (guint i = 0; i < n_children; i++)
    out->children[i] = &children[i];
}

/* Arrow's metadata is a count, and then each key and value after its size. */
static void
add_metadata (gpointer key, gpointer value, gpointer user_data)
{
  MillBuffer *metadata = user_data;

  if (metadata->size_bytes == 0)
    mill_buffer_append (metadata, &(gint32){ 0 }, sizeof (gint32));
  ++*(gint32 *) (gpointer) metadata->data;
  mill_buffer_append (metadata, &(gint32){ (gint32) strlen (key) }, sizeof (gint32));
  mill_buffer_append_text (metadata, key);
  mill_buffer_append (metadata, &(gint32){ (gint32) strlen (value) }, sizeof (gint32));
  mill_buffer_append_text (metadata, value);
}

static char *
dup_metadata (const MillField *field)
{
  MillBuffer metadata = { 0 };

  if (field->metadata != NULL)
    g_hash_table_foreach (field->metadata, add_metadata, &metadata);
  if (field->is_json)
    {
      add_metadata (MILL_ARROW_EXTENSION_KEY, MILL_ARROW_JSON_EXTENSION, &metadata);
      add_metadata ("ARROW:extension:metadata", "", &metadata);
    }
  if (field->storage == MILL_STORAGE_UNION)
    add_metadata (MILL_ARROW_UNION_KEY, "true", &metadata);
  return (char *) metadata.data;
}

static void
export_field (const MillField *field, GTimeZone *zone, struct ArrowSchema *out)
{
  const gboolean is_map = field->storage == MILL_STORAGE_MAP;

  init_schema (out, dup_format (field, zone), field->name, is_map ? 1 : field->n_children);
  out->flags = ARROW_FLAG_NULLABLE;
  out->metadata = dup_metadata (field);
  if (is_map)
    init_schema (out = out->children[0], g_strdup ("+s"), "entries", 2);
  for (guint i = 0; i < field->n_children; i++)
    export_field (field->children[i], zone, out->children[i]);
  if (is_map)
    out->children[0]->flags = 0;
}

void
mill_arrow_export_layout (const MillLayout *layout, GTimeZone *zone, struct ArrowSchema *out)
{
  init_schema (out, g_strdup ("+s"), "", mill_layout_get_n_fields (layout));
  for (guint i = 0; i < out->n_children; i++)
    export_field (mill_layout_get_field (layout, i), zone, out->children[i]);
}

/* What one array owns. A child has its own, since it may outlive its parent. */
typedef struct
{
  const void *buffers[3];
  MillColumn *column;
  struct ArrowArray children[];
} Holder;

static void
release_array (struct ArrowArray *array)
{
  Holder *holder = array->private_data;

  for (gint64 i = 0; i < array->n_children; i++)
    if (array->children[i]->release)
      array->children[i]->release (array->children[i]);
  g_free (array->children);
  g_clear_pointer (&holder->column, mill_column_unref);
  g_free (holder);
  array->release = NULL;
}

/* The bits after the last row are clear. */
static gint64
count_nulls (const MillColumn *column)
{
  const MillBuffer *bitmap = &column->validity;
  gint64 n_nulls = (gint64) column->n_rows;
  gsize at = 0;

  for (guint64 word; at + sizeof word <= bitmap->size_bytes; at += sizeof word)
    {
      memcpy (&word, bitmap->data + at, sizeof word);
      n_nulls -= word == G_MAXUINT64 ? 64 : __builtin_popcountll (word);
    }
  for (; at < bitmap->size_bytes; at++)
    n_nulls -= __builtin_popcount (bitmap->data[at]);
  return n_nulls;
}

/* A struct with no nulls. The caller fills in the children. */
static Holder *
init_array (struct ArrowArray *out, gsize n_rows, guint n_children)
{
  Holder *holder = g_malloc0 (sizeof (Holder) + n_children * sizeof (struct ArrowArray));

  *out = (struct ArrowArray){
    .length = (gint64) n_rows,
    .n_buffers = 1,
    .n_children = n_children,
    .buffers = holder->buffers,
    .children = g_new (struct ArrowArray *, n_children),
    .release = release_array,
    .private_data = holder,
  };
  for (guint i = 0; i < n_children; i++)
    out->children[i] = &holder->children[i];
  return holder;
}

static void
export_column (MillColumn *column, struct ArrowArray *out)
{
  const gboolean is_map = column->storage == MILL_STORAGE_MAP;
  Holder *holder = init_array (out, column->n_rows, is_map ? 1 : column->n_children);

  out->null_count = count_nulls (column);
  if (mill_storage_has_offsets (column->storage))
    out->n_buffers = 3;
  else if (!mill_storage_is_nested (column->storage)
           || mill_storage_is_collection (column->storage))
    out->n_buffers = 2;
  holder->buffers[0] = out->null_count > 0 ? column->validity.data : NULL;
  holder->buffers[1] = column->values.data;
  holder->buffers[2] = column->data.data;
  holder->column = mill_column_ref (column);
  if (is_map)
    init_array (out = out->children[0], column->children[0]->n_rows, 2);
  for (guint i = 0; i < column->n_children; i++)
    export_column (column->children[i], out->children[i]);
}

void
mill_arrow_export_batch (const MillBatch *batch, struct ArrowArray *out)
{
  init_array (out, batch->n_rows, batch->n_columns);
  for (guint i = 0; i < batch->n_columns; i++)
    export_column (batch->columns[i], out->children[i]);
}
