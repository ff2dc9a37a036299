/* The step behind `rowmill info`: a row of facts for each Avro file. It follows the blocks' headers
 * and sync markers, and decodes no record. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-container.h"
#include "mill-avro-file-list.h"
#include "mill-avro-piece.h"
#include "mill-avro-steps.h"
#include "mill-json-document.h"
#include "mill-limits.h"
#include "mill-text.h"
#include "mill-utf8.h"

struct _MillAvroInfo
{
  MillStep parent_instance;
  GStrv source;
  MillLayout *layout;
};

G_DEFINE_FINAL_TYPE (MillAvroInfo, mill_avro_info, MILL_TYPE_STEP)

enum
{
  SOURCE,
  CODEC,
  BLOCKS,
  RECORDS,
  SIZE_BYTES,
  SYNC,
  METADATA,
  SCHEMA,
};

static gboolean
mill_avro_info_describe (MillStep *step,
                         MillLayout *input,
                         GCancellable *cancellable,
                         GError **error)
{
  static const char *const names[]
      = { "source", "codec", "blocks", "records", "size_bytes", "sync", "metadata", "schema" };
  MillAvroInfo *self = MILL_AVRO_INFO (step);

  self->layout = mill_layout_new ();
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    mill_layout_add (self->layout,
                     mill_field_new (names[i], i >= BLOCKS && i <= SIZE_BYTES ? MILL_STORAGE_INT64
                                                                              : MILL_STORAGE_UTF8));
  return mill_step_set_layout (step, self->layout, error);
}

/* Metadata is bytes. What is not UTF-8 is shown as base64. */
static void
append_json_bytes (MillBuffer *out, GBytes *bytes)
{
  gsize size_bytes;
  const guint8 *data = g_bytes_get_data (bytes, &size_bytes);

  if (size_bytes > 0 && mill_utf8_is_valid (data, size_bytes))
    {
      mill_text_append_json_string (out, data, size_bytes);
      return;
    }
  mill_buffer_append_byte (out, '"');
  if (size_bytes > 0)
    mill_text_append_base64 (out, data, size_bytes);
  mill_buffer_append_byte (out, '"');
}

static void
take_text (MillColumn *column, MillBuffer *text)
{
  mill_column_append_bytes (column, text->data, text->size_bytes);
  text->size_bytes = 0;
}

static gboolean
append_header (MillBatch *batch,
               const MillAvroContainer *container,
               const char *name,
               GError **error)
{
  g_auto (MillJsonReader) json = { 0 };
  g_auto (MillBuffer) text = { 0 };
  const char *schema
      = g_bytes_get_size (container->schema) ? g_bytes_get_data (container->schema, NULL) : "";
  const MillJsonNode *root
      = mill_json_read_whole (&json, schema, g_bytes_get_size (container->schema), error);

  if (!root)
    {
      mill_json_prefix_error (error, schema, 1, json.fault);
      g_prefix_error (error, "%s: %s: ", name, _ ("the header’s schema"));
      return FALSE;
    }
  mill_json_write (root, 0, &text);
  take_text (batch->columns[SCHEMA], &text);

  mill_buffer_append_byte (&text, '{');
  for (guint i = 0; i < container->metadata->len; i++)
    {
      mill_buffer_append_text (&text, i == 0 ? "" : i % 2 ? ":" : ",");
      append_json_bytes (&text, container->metadata->pdata[i]);
    }
  mill_buffer_append_byte (&text, '}');
  take_text (batch->columns[METADATA], &text);

  for (guint i = 0; i < MILL_AVRO_SYNC_BYTES; i++)
    text.size_bytes += (gsize) g_snprintf ((char *) mill_buffer_reserve (&text, 3), 3, "%02x",
                                           container->sync[i]);
  take_text (batch->columns[SYNC], &text);

  mill_column_append_bytes (batch->columns[SOURCE], name, strlen (name));
  mill_column_append_bytes (batch->columns[CODEC], mill_avro_codec_names[container->codec],
                            strlen (mill_avro_codec_names[container->codec]));
  return TRUE;
}

/* Counts up to the end of the container, or up to the damage. */
static void
append_counts (MillBatch *batch, MillAvroContainer *container, const char *name, GError **error)
{
  MillAvroBlock block = { 0 };
  gint64 n_blocks = 0, n_records = 0;

  for (; mill_avro_container_next (container, &block, error) == MILL_AVRO_FOUND_BLOCK; n_blocks++)
    {
      container->window.keep_from = container->offset;
      n_records += MIN (block.n_records, G_MAXINT64 - n_records);
    }
  if (g_error_matches (*error, MILL_ERROR, MILL_ERROR_DATA))
    {
      g_autofree char *place = mill_avro_piece_describe (
          &(MillAvroPiece){ .number = block.number, .position = block.offset }, name, -1);
      g_prefix_error (error, "%s: ", place);
    }
  mill_column_append_integer (batch->columns[BLOCKS], n_blocks);
  mill_column_append_integer (batch->columns[RECORDS], n_records);
  mill_column_append_integer (batch->columns[SIZE_BYTES], container->offset - container->start);
}

/* Emits a row for each container of the file. A fault of the file itself goes in @damage. */
static gboolean
emit_containers (MillAvroInfo *self, MillAvroContainer *container, GError **damage, GError **error)
{
  const char *name = mill_source_get_name (container->window.source);

  do
    {
      g_autoptr (MillBatch) batch = mill_batch_new (self->layout);

      batch->n_rows = 1;
      if (!append_header (batch, container, name, damage))
        break;
      append_counts (batch, container, name, damage);
      if (!mill_step_emit (MILL_STEP (self), batch, error))
        return FALSE;
    }
  while (!*damage && container->has_next && mill_avro_container_open_next (container, damage));
  return TRUE;
}

/* A damaged file fails the run, but only after the others have been shown. */
static gboolean
mill_avro_info_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillAvroInfo *self = MILL_AVRO_INFO (step);
  g_autoptr (GArray) files
      = mill_avro_file_list_new (self->source, (char *[]){ NULL }, step, cancellable, error);
  g_autoptr (GError) last = NULL;
  MillAvroStrays strays = { 0 };

  if (!files)
    return FALSE;
  for (guint i = 0;
       i < files->len && (!last || g_error_matches (last, MILL_ERROR, MILL_ERROR_DATA)); i++)
    {
      const MillAvroFile *file = &g_array_index (files, MillAvroFile, i);
      g_autoptr (GError) damage = NULL;
      g_autoptr (MillSource) bytes = mill_avro_file_open (file, cancellable, &damage);
      g_autoptr (MillAvroContainer) container
          = bytes ? mill_avro_container_open (bytes, MILL_LIMIT_BLOCK_BYTES_CEILING, cancellable,
                                              &damage)
                  : NULL;

      if (container && !emit_containers (self, container, &damage, error))
        return FALSE;
      if (!damage || (!container && mill_avro_strays_add (&strays, file, bytes, cancellable)))
        continue;
      if (last)
        mill_step_warn (step, "%s", last->message);
      g_clear_error (&last);
      last = g_steal_pointer (&damage);
    }
  if (!mill_avro_strays_report (&strays, files->len, step, error))
    return FALSE;
  if (!last)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&last));
  return FALSE;
}

static void
mill_avro_info_stop (MillStep *step)
{
  g_clear_pointer (&MILL_AVRO_INFO (step)->layout, mill_layout_unref);
}

static void
mill_avro_info_class_init (MillAvroInfoClass *klass)
{
  static const MillSetting settings[] = {
    { "source", N_ ("Source"), N_ ("The files, folders, globs or URLs to read."), MILL_SETTING_LIST,
      G_STRUCT_OFFSET (MillAvroInfo, source), MILL_SETTING_INPUT_LOCATION | MILL_SETTING_REQUIRED },
    { 0 },
  };
  static const MillStepInfo info = {
    .id = "avro-info",
    .title = N_ ("Avro file info"),
    .summary
    = N_ ("Gives each Avro file’s schema, codec, metadata and numbers of blocks and records."),
    .category = N_ ("Input"),
    .icon_name = "dialog-information-symbolic",
    .gettext_domain = GETTEXT_PACKAGE,
    .settings = settings,
  };
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->describe = mill_avro_info_describe;
  step_class->produce = mill_avro_info_produce;
  step_class->stop = mill_avro_info_stop;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_avro_info_init (MillAvroInfo *self)
{
}
