#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-csv-reader.h"
#include "mill-basic-recast.h"
#include "mill-fail.h"
#include "mill-message.h"

G_DECLARE_FINAL_TYPE (MillDataGrid, mill_data_grid, MILL, DATA_GRID, MillStep)

struct _MillDataGrid
{
  MillStep parent_instance;

  MillTable *fields;
  GStrv rows;

  MillBatch *batch;
};

G_DEFINE_FINAL_TYPE (MillDataGrid, mill_data_grid, MILL_TYPE_STEP)

static const MillSetting field_columns[] = {
  { "name", N_ ("Name"), N_ ("The name of the column.") },
  MILL_BASIC_TYPE_COLUMNS,
  { NULL },
};

static const MillSetting settings[] = {
  { "fields", N_ ("Fields"), N_ ("The columns, and how their text is read."), MILL_SETTING_TABLE,
    G_STRUCT_OFFSET (MillDataGrid, fields), MILL_SETTING_REQUIRED, .columns = field_columns },
  { "rows", N_ ("Rows"), N_ ("Each row as a line of CSV: nothing is null, and \"\" is empty text."),
    MILL_SETTING_LIST, G_STRUCT_OFFSET (MillDataGrid, rows) },
  { NULL },
};

static const MillStepInfo info = {
  .id = "data-grid",
  .title = N_ ("Data grid"),
  .summary = N_ ("Gives rows that are written in the transformation itself."),
  .category = N_ ("Input"),
  .icon_name = "view-grid-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

/* Passes over blank lines. */
static gboolean
read_record (MillCsvReader *reader, const MillCsvRecord **record, GError **error)
{
  while (mill_csv_reader_next (reader, record, NULL, error))
    if (*record == NULL || (*record)->n_cells > 0 || (*record)->fault != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
append_row (MillBatch *text, const MillLayout *typed, const char *row, GError **error)
{
  static const MillCsvDialect dialect
      = { .separator = ',', .enclosure = '"', .spaces = MILL_CSV_DROP_SPACES };
  g_autoptr (GBytes) bytes = g_bytes_new_static (row, strlen (row));
  g_autoptr (MillSource) source = mill_source_new_for_bytes ("rows", bytes);
  g_autoptr (MillCsvReader) reader = mill_csv_reader_new (source, &dialect, NULL);
  const MillCsvRecord *record;
  const char *fault = NULL;

  if (!read_record (reader, &record, error))
    return FALSE;
  if (record != NULL)
    fault = record->n_cells > text->n_columns
                ? _ ("there are more values than fields; put a value with a comma in quotes")
                : record->fault;

  for (guint i = 0; fault == NULL && i < text->n_columns; i++)
    {
      const MillCsvCell *cell = record != NULL && i < record->n_cells ? &record->cells[i] : NULL;

      if (cell == NULL || cell->is_bare
          || (cell->size_bytes == 0 && mill_layout_get_field (typed, i)->type != MILL_ROW_STRING))
        mill_column_append_nulls (text->columns[i], 1);
      else
        mill_column_append_bytes (text->columns[i], record->text + cell->offset, cell->size_bytes);
    }

  if (fault == NULL && !read_record (reader, &record, error))
    return FALSE;
  if (fault == NULL && record != NULL)
    fault = _ ("a value with a line break must be in quotes");
  return fault == NULL || mill_fail (error, "%s", fault);
}

/* The rows are settings, so they are converted here: a bad one stops the run before it starts. */
static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillDataGrid *self = MILL_DATA_GRID (step);
  g_autoptr (MillLayout) text_layout = mill_layout_new ();
  g_autoptr (MillLayout) layout = mill_layout_new ();
  g_autoptr (GArray) faults = mill_basic_faults_new ();
  g_autoptr (MillBasicRecast) recast = NULL;
  g_autoptr (MillBatch) text = NULL;

  if (!mill_basic_add_text_fields (self->fields, text_layout, layout, error))
    return FALSE;
  recast = mill_basic_recast_new (text_layout, layout, NULL, mill_step_get_timezone (step), error);
  if (recast == NULL)
    return FALSE;

  text = mill_batch_new (text_layout);
  for (; self->rows[text->n_rows] != NULL; text->n_rows++)
    if (!append_row (text, layout, self->rows[text->n_rows], error))
      {
        g_prefix_error (error, _ ("rows: row %zu: "), text->n_rows + 1);
        return FALSE;
      }

  self->batch = mill_basic_recast_apply (recast, text, faults);
  if (faults->len > 0)
    {
      const MillBasicFault *fault = &g_array_index (faults, MillBasicFault, 0);
      g_autofree char *column = mill_message_quote (fault->column, -1);

      return mill_fail (error, _ ("rows: row %u, column %s: %s"), fault->row + 1, column,
                        fault->reason);
    }
  return mill_step_set_layout (step, layout, error);
}

static gboolean
produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  return mill_step_emit (step, MILL_DATA_GRID (step)->batch, error);
}

static void
stop (MillStep *step)
{
  g_clear_pointer (&MILL_DATA_GRID (step)->batch, mill_batch_unref);
}

static void
mill_data_grid_class_init (MillDataGridClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->describe = describe;
  step_class->produce = produce;
  step_class->stop = stop;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_data_grid_init (MillDataGrid *self)
{
}
