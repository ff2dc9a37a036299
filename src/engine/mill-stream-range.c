/* A column may hold a decimal with more digits than it declares, or a time outside the day. Arrow's
 * types forbid both, and its consumers would cut such a value short without a word. So here it is a
 * value that does not convert. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-calendar.h"
#include "mill-printer.h"
#include "mill-run-private.h"
#include "mill-stream-private.h"

#define MAX_WORDS 4

/* Sets @words, lowest first, to 10 to the power of @n_digits. */
static void
get_power_of_ten (int n_digits, guint64 words[MAX_WORDS])
{
  guint32 halves[2 * MAX_WORDS] = { 1 };

  for (int digit = 0; digit < n_digits; digit++)
    for (guint64 i = 0, carry = 0; i < G_N_ELEMENTS (halves); i++, carry >>= 32)
      halves[i] = (guint32) (carry += 10 * (guint64) halves[i]);
  memcpy (words, halves, sizeof halves);
}

static inline gboolean
is_smaller (const guint64 *value, const guint64 *limit, gsize n_words)
{
  const guint64 sign = (gint64) value[n_words - 1] < 0 ? G_MAXUINT64 : 0;
  guint64 carry = sign & 1, is_less = 0;

  for (gsize i = 0; i < n_words; i++)
    {
      const guint64 magnitude = (value[i] ^ sign) + carry;

      carry &= magnitude == 0;
      is_less = (magnitude < limit[i]) | ((magnitude == limit[i]) & is_less);
    }
  return (gboolean) is_less;
}

static void
note_misfit (const MillColumn *column, guint32 row, GArray *rows)
{
  if (!mill_column_is_null (column, row))
    g_array_append_val (rows, row);
}

static inline void
find_long_decimals (const MillColumn *column, int n_digits, gsize n_words, GArray *rows)
{
  const guint64 *values = (gconstpointer) column->values.data;
  guint64 limit[MAX_WORDS];

  get_power_of_ten (n_digits, limit);
  for (guint32 row = 0; row < column->n_rows; row++)
    if (G_UNLIKELY (!is_smaller (values + row * n_words, limit, n_words)))
      note_misfit (column, row, rows);
}

static void
find_misfits (const MillField *field, const MillColumn *column, GArray *rows)
{
  const guint64 day = (guint64) MILL_SECONDS_PER_DAY
                      * (field->storage == MILL_STORAGE_TIME32_MILLIS ? 1000 : 1000000);

  if (field->storage == MILL_STORAGE_DECIMAL128)
    find_long_decimals (column, field->length, 2, rows);
  else if (field->storage == MILL_STORAGE_DECIMAL256)
    find_long_decimals (column, field->length, MAX_WORDS, rows);
  else if (field->type == MILL_ROW_TIME)
    for (guint32 row = 0; row < column->n_rows; row++)
      if (G_UNLIKELY ((guint64) mill_column_get_integer (column, row) >= day))
        note_misfit (column, row, rows);
}

static char *
describe_misfit (const MillField *field, const MillColumn *column, guint32 row)
{
  g_autoptr (MillField) plain = mill_field_copy (field);
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_auto (MillBuffer) text = { 0 };

  g_clear_pointer (&plain->mask, g_free);

  g_autoptr (MillPrinter) printer = mill_printer_new (plain, utc, NULL);

  if (printer)
    mill_printer_append (printer, column, row, &text);
  mill_buffer_append_byte (&text, '\0');
  return g_strdup_printf (
      _ ("%s is out of the range of the column’s Arrow type; the type String would keep it"),
      (const char *) text.data);
}

static MillColumn *
new_column_with_nulls (const MillColumn *from, const GArray *rows)
{
  MillColumn *column = mill_column_new (from->storage);

  mill_column_append_range (column, from, 0, from->n_rows);
  for (guint i = 0; i < rows->len; i++)
    {
      const guint32 row = g_array_index (rows, guint32, i);

      column->validity.data[row / 8] &= ~(1U << (row % 8));
    }
  return column;
}

static MillBatch *
new_batch_without (const MillBatch *from, const GArray *rows)
{
  g_autofree guint32 *kept = g_new0 (guint32, from->n_rows);
  gsize n_kept = 0;

  for (guint i = 0; i < rows->len; i++)
    kept[g_array_index (rows, guint32, i)] = TRUE;
  for (guint32 row = 0; row < from->n_rows; row++)
    if (!kept[row])
      kept[n_kept++] = row;
  return mill_batch_new_rows (from, kept, n_kept);
}

static MillBatch *
new_batch_with_nulls (const MillBatch *from, guint index, const GArray *rows)
{
  MillBatch *batch = mill_batch_new (from->layout);
  g_autoptr (MillColumn) column = new_column_with_nulls (from->columns[index], rows);

  batch->n_rows = from->n_rows;
  for (guint i = 0; i < from->n_columns; i++)
    mill_batch_share_column (batch, i, i == index ? column : from->columns[i]);
  return batch;
}

static const MillSetting *
find_field_error (const MillStage *stage)
{
  const MillSetting *setting
      = mill_setting_find (mill_step_get_info (stage->step)->settings, "field-error", NULL);

  return setting && setting->kind == MILL_SETTING_CHOICE ? setting : NULL;
}

static gboolean
has_field_error (const MillStage *stage, const char *word)
{
  const MillSetting *setting = find_field_error (stage);

  return setting
         && g_str_equal (setting->choices[MILL_SETTING_VALUE (int, stage->step, setting)], word);
}

static MillBatch *
settle (const MillStage *stage,
        const MillBatch *batch,
        guint index,
        const GArray *rows,
        GError **error)
{
  const MillField *field = mill_layout_get_field (batch->layout, index);
  g_autofree char *example
      = describe_misfit (field, batch->columns[index], g_array_index (rows, guint32, 0));

  /* Rows go around a step that writes. */
  while (stage->is_bypassed)
    stage = ((const MillLink *) stage->inputs->pdata[0])->from;

  const gboolean skips = has_field_error (stage, "skip");

  if (!skips && !has_field_error (stage, "null"))
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, "%s: %s: %s%s", stage->node->name,
                   field->name, example,
                   find_field_error (stage) ? _ ("; to get null, set field-error to null") : "");
      return NULL;
    }
  mill_step_count_faults (stage->step, field->name,
                          skips ? MILL_FAULT_ROW_SKIPPED : MILL_FAULT_MADE_NULL, rows->len,
                          example);
  return skips ? new_batch_without (batch, rows) : new_batch_with_nulls (batch, index, rows);
}

MillBatch *
mill_stream_fit_batch (MillRun *run, MillBatch *batch, GError **error)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  mill_batch_ref (batch);
  for (guint i = 0; batch && i < batch->n_columns; i++)
    {
      find_misfits (mill_layout_get_field (batch->layout, i), batch->columns[i], rows);
      if (rows->len > 0)
        {
          g_autoptr (MillBatch) before = batch;

          batch = settle (run->target, before, i, rows, error);
          g_array_set_size (rows, 0);
        }
    }
  return batch;
}
