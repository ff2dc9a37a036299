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
  [MILL_STORAGE_TIMESTAMP_MILLIS] = "tsm:",
  [MILL_STORAGE_TIMESTAMP_MICROS] = "tsu:",
  [MILL_STORAGE_TIMESTAMP_NANOS] = "tsn:",
};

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
  schema->release = NULL;
}

void
mill_arrow_export_layout (const MillLayout *layout, GTimeZone *zone, struct ArrowSchema *out)
{
  const guint n_fields = mill_layout_get_n_fields (layout);
  struct ArrowSchema *children = g_new (struct ArrowSchema, n_fields + 1);

  *out = (struct ArrowSchema){
    .format = g_strdup ("+s"),
    .name = g_strdup (""),
    .n_children = n_fields,
    .children = g_new (struct ArrowSchema *, n_fields + 1),
    .release = release_schema,
    .private_data = children,
  };
  for (guint i = 0; i < n_fields; i++)
    {
      const MillField *field = mill_layout_get_field (layout, i);

      children[i] = (struct ArrowSchema){
        .format = dup_format (field, zone),
        .name = g_strdup (field->name),
        .flags = ARROW_FLAG_NULLABLE,
        .release = release_schema,
      };
      out->children[i] = &children[i];
    }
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

static void
export_column (MillColumn *column, struct ArrowArray *out)
{
  const gint64 n_nulls = count_nulls (column);
  Holder *holder = g_new (Holder, 1);

  holder->buffers[0] = n_nulls > 0 ? column->validity.data : NULL;
  holder->buffers[1] = column->values.data;
  holder->buffers[2] = column->data.data;
  holder->column = mill_column_ref (column);
  *out = (struct ArrowArray){
    .length = (gint64) column->n_rows,
    .null_count = n_nulls,
    .n_buffers = mill_storage_has_offsets (column->storage) ? 3 : 2,
    .buffers = holder->buffers,
    .release = release_array,
    .private_data = holder,
  };
}

void
mill_arrow_export_batch (const MillBatch *batch, struct ArrowArray *out)
{
  Holder *holder = g_malloc0 (sizeof (Holder) + batch->n_columns * sizeof (struct ArrowArray));

  *out = (struct ArrowArray){
    .length = (gint64) batch->n_rows,
    .n_buffers = 1,
    .n_children = batch->n_columns,
    .buffers = holder->buffers,
    .children = g_new (struct ArrowArray *, batch->n_columns + 1),
    .release = release_array,
    .private_data = holder,
  };
  for (guint i = 0; i < batch->n_columns; i++)
    {
      out->children[i] = &holder->children[i];
      export_column (batch->columns[i], out->children[i]);
    }
}
