#include "config.h"

#include "embed-support.h"

#include "mill-arrow-import.h"
#include "mill-printer.h"

void
test_keep_schema (struct ArrowSchema *schema)
{
  g_assert_not_reached ();
}

void
test_keep_array (struct ArrowArray *array)
{
  g_assert_not_reached ();
}

MillEmbed *
test_open (MillEmbedOptions options)
{
  g_autofree char *settings = g_strdelimit (g_strdup (options.settings ?: "{}"), "'", '"');

  options.settings = settings;
  return mill_embed_open (&options);
}

static void
print_batch (const MillBatch *batch, const char *mark, MillBuffer *text)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();

  for (gsize row = 0; row < batch->n_rows; row++)
    for (guint i = 0; i < batch->n_columns; i++)
      {
        g_autoptr (MillPrinter) printer
            = mill_printer_new (mill_layout_get_field (batch->layout, i), utc, NULL);

        mill_buffer_append_text (text, i == 0 ? mark : "");
        if (mill_column_is_null (batch->columns[i], row))
          mill_buffer_append_byte (text, '-');
        else
          mill_printer_append (printer, batch->columns[i], row, text);
        mill_buffer_append_byte (text, i + 1 < batch->n_columns ? ',' : ' ');
      }
}

static void
print_array (MillEmbed *embed, gboolean is_rejects, struct ArrowArray *array, MillBuffer *text)
{
  g_autoptr (GPtrArray) batches = g_ptr_array_new_with_free_func ((gpointer) mill_batch_unref);
  struct ArrowSchema schema;

  g_assert_cmpint (
      mill_embed_describe (embed, 0, is_rejects ? NULL : &schema, is_rejects ? &schema : NULL), ==,
      MILL_EMBED_OK);

  g_autoptr (MillArrowImporter) importer = mill_arrow_importer_new (&schema, NULL);

  g_assert_cmpint (array->length, >, 0);
  g_assert_true (mill_arrow_importer_copy (importer, array, batches, NULL));
  for (guint i = 0; i < batches->len; i++)
    print_batch (batches->pdata[i], is_rejects ? "!" : "", text);
  schema.release (&schema);
  array->release (array);
}

char *
test_pull_until (MillEmbed *embed, MillEmbedStatus status)
{
  MillBuffer text = { 0 };
  struct ArrowArray array;
  MillEmbedStatus got;
  const char *message;

  while ((got = mill_embed_pull (embed, MILL_EMBED_FOREVER, &array)), array.release)
    print_array (embed, got == MILL_EMBED_REJECTS, &array, &text);
  mill_embed_get_error (embed, &message);
  if (got != status)
    g_error ("the status is %d, not %d: %s", got, status, message ?: "no error");
  mill_buffer_append_byte (&text, '\0');
  return g_strdelimit ((char *) text.data, "\"", '\'');
}

void
test_assert_fails (MillEmbed *embed, MillEmbedError kind, const char *part_of_message)
{
  const char *message;

  g_free (test_pull_until (embed, MILL_EMBED_FAILED));
  if (mill_embed_get_error (embed, &message) != kind || !strstr (message, part_of_message))
    g_error ("“%s” is not an error of kind %d with “%s”", message, kind, part_of_message);
}
