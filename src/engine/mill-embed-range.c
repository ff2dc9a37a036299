/* A column may hold a decimal with more digits than it declares, or a time outside the day. Arrow's
 * types forbid both, and its consumers would cut such a value short without a word. So here it is a
 * value that does not convert. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-calendar.h"
#include "mill-embed-private.h"
#include "mill-printer.h"
#include "mill-storage.h"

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
  guint64 day = MILL_SECONDS_PER_DAY;

  for (int i = 0; i < mill_storages[field->storage].n_places; i++)
    day *= 10;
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

/* One batch on its way out. */
typedef struct
{
  const MillStage *stage;
  gboolean may_reject;
  const MillBatch *batch;
  /* For each row, whether it is left out; or NULL while none is. */
  guint8 *is_dropped;
  GError **error;
} Fitting;

/* The way from a batch down to one of its columns. */
typedef struct _Place
{
  const struct _Place *parent;
  const MillField *field;
  const MillColumn *column;
} Place;

static char *
dup_name (const Place *place)
{
  if (!place->parent)
    return g_strdup (place->field->name);

  g_autofree char *outer = dup_name (place->parent);

  return mill_storage_is_collection (place->parent->field->storage)
             ? g_strconcat (outer, "[*]", NULL)
             : g_strconcat (outer, ".", place->field->name, NULL);
}

/* The row of the batch that holds the value at @row of @place. */
static gsize
find_batch_row (const Place *place, gsize row)
{
  for (place = place->parent; place; place = place->parent)
    if (mill_storage_is_collection (place->column->storage))
      {
        const gint32 *offsets = (gconstpointer) place->column->values.data;
        gsize low = 0;

        for (gsize high = place->column->n_rows; high - low > 1;)
          if ((gsize) offsets[(low + high) / 2] <= row)
            low = (low + high) / 2;
          else
            high = (low + high) / 2;
        row = low;
      }
  return row;
}

/* The incoming row is gone, so the reject has those of its columns that were passed through. */
static gboolean
reject (const Fitting *fitting, gsize row, const char *name, const char *reason)
{
  const MillLayout *layout = fitting->batch->layout;
  g_autoptr (MillBatch) input = mill_batch_new (fitting->stage->reject_layout);

  for (guint i = 0; i < input->n_columns; i++)
    {
      const MillField *field = mill_layout_get_field (input->layout, i);
      const int index = mill_layout_find (layout, field->name, NULL);

      if (index >= 0 && mill_field_is_stored_like (field, mill_layout_get_field (layout, index)))
        mill_column_append_range (input->columns[i], fitting->batch->columns[index], row, 1);
      else
        mill_column_append_nulls (input->columns[i], 1);
    }
  input->n_rows = 1;
  return mill_step_reject (fitting->stage->step, input, 0, name, reason, fitting->error);
}

static gboolean
drop_rows (Fitting *fitting, const Place *place, const GArray *rows, const char *rejected_name)
{
  if (!fitting->is_dropped)
    fitting->is_dropped = g_new0 (guint8, fitting->batch->n_rows);
  for (guint i = 0; i < rows->len; i++)
    {
      const guint32 own_row = g_array_index (rows, guint32, i);
      const gsize row = find_batch_row (place, own_row);
      g_autofree char *reason = rejected_name && !fitting->is_dropped[row]
                                    ? describe_misfit (place->field, place->column, own_row)
                                    : NULL;

      if (reason && !reject (fitting, row, rejected_name, reason))
        return FALSE;
      fitting->is_dropped[row] = TRUE;
    }
  return TRUE;
}

/* Sets *@makes_nulls if the values at @rows are to become null. */
static gboolean
settle (Fitting *fitting, const Place *place, const GArray *rows, gboolean *makes_nulls)
{
  const MillStage *stage = fitting->stage;
  const gboolean skips = has_field_error (stage, "skip");
  g_autofree char *name = dup_name (place);
  g_autofree char *reason
      = describe_misfit (place->field, place->column, g_array_index (rows, guint32, 0));

  if (skips || has_field_error (stage, "null"))
    {
      mill_step_count_faults (stage->step, name,
                              skips ? MILL_FAULT_ROW_SKIPPED : MILL_FAULT_MADE_NULL, rows->len,
                              reason);
      *makes_nulls |= !skips;
      return !skips || drop_rows (fitting, place, rows, NULL);
    }
  if (fitting->may_reject)
    return drop_rows (fitting, place, rows, name);

  g_autofree char *advice = find_field_error (stage) ? mill_converter_advise_null (reason) : NULL;

  g_set_error (fitting->error, MILL_ERROR, MILL_ERROR_DATA, "%s: %s", name, advice ?: reason);
  mill_run_fail (stage->run, (MillStage *) stage, g_error_copy (*fitting->error));
  return FALSE;
}

static gboolean
settle_column (Fitting *fitting, const Place *place, GArray *rows, gboolean *makes_nulls)
{
  g_array_set_size (rows, 0);
  find_misfits (place->field, place->column, rows);
  if (rows->len > 0 && !settle (fitting, place, rows, makes_nulls))
    return FALSE;
  for (guint i = 0; i < place->column->n_children; i++)
    if (!settle_column (fitting,
                        &(Place){ place, place->field->children[i], place->column->children[i] },
                        rows, makes_nulls))
      return FALSE;
  return TRUE;
}

static void
make_nulls (const MillField *field, MillColumn *column)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < column->n_children; i++)
    make_nulls (field->children[i], column->children[i]);
  find_misfits (field, column, rows);
  /* A union whose value is gone is null itself. */
  for (guint32 row = 0; column->storage == MILL_STORAGE_UNION && row < column->n_rows; row++)
    if (mill_column_is_null (column->children[mill_column_get_branch (column, row)], row))
      note_misfit (column, row, rows);
  mill_column_set_nulls (column, (gconstpointer) rows->data, rows->len);
}

MillBatch *
mill_embed_fit_batch (MillStage *stage, MillBatch *batch, gboolean may_reject, GError **error)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean makes_nulls = FALSE, ok = TRUE;

  /* Rows go around a step that writes. */
  while (stage->role == MILL_STAGE_BYPASSED)
    stage = ((const MillLink *) stage->inputs->pdata[0])->from;

  Fitting fitting = { stage, may_reject, batch, NULL, error };

  for (guint i = 0; ok && i < batch->n_columns; i++)
    ok = settle_column (
        &fitting, &(Place){ NULL, mill_layout_get_field (batch->layout, i), batch->columns[i] },
        rows, &makes_nulls);

  g_autofree guint8 *is_dropped = fitting.is_dropped;

  if (!ok || (!is_dropped && !makes_nulls))
    return ok ? mill_batch_ref (batch) : NULL;

  g_array_set_size (rows, 0);
  for (guint32 row = 0; row < batch->n_rows; row++)
    if (!is_dropped || !is_dropped[row])
      g_array_append_val (rows, row);

  MillBatch *copy = mill_batch_new_rows (batch, (gconstpointer) rows->data, rows->len);

  for (guint i = 0; makes_nulls && i < copy->n_columns; i++)
    make_nulls (mill_layout_get_field (copy->layout, i), copy->columns[i]);
  return copy;
}
