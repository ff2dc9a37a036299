#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-csv-file.h"
#include "mill-limits.h"
#include "mill-message.h"

struct _MillCsvFile
{
  const MillCsvOptions *options;
  MillCsvReader *reader;
  /* Read but not yet taken, or NULL at the end. */
  const MillCsvRecord *record;
  /* The cell of each field, and the number of cells that a line should have. */
  guint *cells;
  guint n_fields;
  guint width;
  gint64 n_empty_rows;
  /* The blank lines just before @record, which are rows in a file of one column. */
  gint64 n_blank_lines;
  gint64 first_blank_line;
  gboolean has_sound_row;
  /* The line on which each row of the last batch starts. */
  GArray *lines;
};

static guint
count_filled_cells (const MillCsvRecord *record)
{
  guint n_cells = record->n_cells;

  while (n_cells > 0 && record->cells[n_cells - 1].size_bytes == 0)
    n_cells--;
  return n_cells;
}

/* A line with no separator and no text. Spaces are text in a file of one column. */
static gboolean
is_blank (const MillCsvFile *self, const MillCsvRecord *record)
{
  gsize n_spaces = 0;

  if (record->n_cells != 1)
    return record->n_cells == 0;
  if (self->width == 1 || (self->width == 0 && !self->options->has_header))
    return FALSE;
  while (n_spaces < record->size_bytes && g_ascii_isspace (record->text[n_spaces]))
    n_spaces++;
  return n_spaces == record->size_bytes;
}

/* A line of separators alone, as a spreadsheet saves an empty row. */
static gboolean
is_empty_row (const MillCsvRecord *record)
{
  for (guint i = 0; i < record->n_cells; i++)
    if (!record->cells[i].is_bare)
      return FALSE;
  return TRUE;
}

static gboolean
advance (MillCsvFile *self, GCancellable *cancellable, GError **error)
{
  self->n_blank_lines = 0;
  while (mill_csv_reader_next (self->reader, &self->record, cancellable, error))
    {
      if (self->record == NULL || self->record->fault != NULL)
        return TRUE;
      if (is_blank (self, self->record))
        {
          if (self->n_blank_lines++ == 0)
            self->first_blank_line = self->record->line;
        }
      else if (self->options->keeps_empty_rows || !is_empty_row (self->record))
        return TRUE;
      else
        self->n_empty_rows++;
    }
  return FALSE;
}

static gboolean
has_blank_row (const MillCsvFile *self)
{
  const MillCsvOptions *options = self->options;
  /* A file of blank lines alone has no record to tell its width. */
  const gboolean has_one_column
      = self->width > 0 ? self->width == 1 : !options->has_header && options->n_fields == 1;

  return self->n_blank_lines > 0 && has_one_column && !options->skips_blank_lines;
}

static gboolean
fail_at_line (const MillCsvFile *self, GError **error)
{
  g_prefix_error (error, _ ("%s: line %lld: "), mill_csv_reader_get_name (self->reader),
                  (long long) self->record->line);
  return FALSE;
}

MillCsvFile *
mill_csv_file_open (const char *location,
                    const MillCsvOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (MillSource) source = mill_source_open (location, cancellable, error);
  g_autoptr (MillCsvFile) self = g_new0 (MillCsvFile, 1);

  self->options = options;
  self->lines = g_array_new (FALSE, FALSE, sizeof (gint64));
  self->reader = source != NULL ? mill_csv_reader_new (source, &options->dialect, error) : NULL;
  if (self->reader == NULL || !advance (self, cancellable, error))
    return NULL;

  /* A first line that gives the columns cannot be rejected as a row. */
  if (self->record == NULL || self->record->fault == NULL
      || (!options->has_header && options->n_fields > 0))
    return g_steal_pointer (&self);
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, self->record->fault);
  fail_at_line (self, error);
  return NULL;
}

void
mill_csv_file_free (MillCsvFile *self)
{
  g_clear_pointer (&self->reader, mill_csv_reader_free);
  g_array_unref (self->lines);
  g_free (self->cells);
  g_free (self);
}

const char *
mill_csv_file_get_name (const MillCsvFile *self)
{
  return mill_csv_reader_get_name (self->reader);
}

gboolean
mill_csv_file_is_at_end (const MillCsvFile *self)
{
  return self->record == NULL && !has_blank_row (self);
}

gint64
mill_csv_file_get_n_empty_rows (const MillCsvFile *self)
{
  return self->n_empty_rows;
}

MillTable *
mill_csv_file_list_fields (const MillCsvFile *self, GError **error)
{
  MillTable *fields = mill_csv_header_list_fields (self->record, self->options->has_header, error);

  if (fields == NULL)
    fail_at_line (self, error);
  return fields;
}

gboolean
mill_csv_file_match (MillCsvFile *self,
                     const MillTable *fields,
                     GCancellable *cancellable,
                     GError **error)
{
  const MillCsvOptions *options = self->options;
  MillCsvMatch match = MILL_CSV_BY_NAME;

  if (!options->has_header)
    match = MILL_CSV_BY_POSITION;
  else if (options->n_fields == 0)
    match = MILL_CSV_BY_NAME_ALL;
  else if (options->falls_back_to_position)
    match = MILL_CSV_BY_NAME_THEN_POSITION;
  self->n_fields = mill_table_get_n_lines (fields);
  self->cells = g_new0 (guint, self->n_fields);
  if (self->record == NULL)
    return TRUE;
  if (!mill_csv_header_match (self->record, fields, match, self->cells, error))
    return fail_at_line (self, error);

  if (options->has_header)
    self->width = count_filled_cells (self->record);
  else
    self->width = options->n_fields > 0 ? self->record->n_cells : self->n_fields;
  for (guint i = 0; i < self->n_fields; i++)
    if (self->cells[i] != G_MAXUINT)
      self->width = MAX (self->width, self->cells[i] + 1);
  return !options->has_header || advance (self, cancellable, error);
}

static char *
find_fault (MillCsvFile *self, const MillCsvRecord *record)
{
  const guint n_filled = count_filled_cells (record);

  if (record->fault != NULL)
    return g_strdup (record->fault);
  if (n_filled > self->width)
    {
      const MillCsvCell *cell = &record->cells[n_filled - 1];
      g_autofree char *quoted = mill_message_quote (record->text + cell->offset, cell->size_bytes);

      return g_strdup_printf (
          !self->has_sound_row
              ? _ (
                  "value %u, %s, lies beyond the last column, %u; check `separator`, and set skip-lines if a title comes first")
              : _ (
                  "value %u, %s, lies beyond the last column, %u; a value that holds the separator needs quotes"),
          n_filled, quoted, self->width);
    }
  if (record->n_cells < self->width && n_filled > 0 && !self->options->allows_short_rows)
    return g_strdup_printf (
        _ ("the line ends after column %u of %u; set allow-short-rows to read the rest as null"),
        record->n_cells, self->width);
  return NULL;
}

/* Like the next, it returns the bytes that it has added. */
static gsize
append_cell (MillColumn *column, const MillCsvCut *cut, const char *text, const MillCsvCell *cell)
{
  const char *start = text + cell->offset;
  const char *end = start + cell->size_bytes;

  while (cut->trims_left && start < end && g_ascii_isspace (*start))
    start++;
  while (cut->trims_right && start < end && g_ascii_isspace (end[-1]))
    end--;
  if (start == end && (cell->is_bare || !cut->keeps_empty))
    mill_column_append_nulls (column, 1);
  else
    mill_column_append_bytes (column, start, end - start);
  return end - start;
}

static gsize
append_record (MillCsvFile *self, const MillCsvCut *cuts, MillBatch *text, GArray *faults)
{
  const MillCsvRecord *record = self->record;
  MillColumn **column = text->columns;
  MillBasicFault fault = { .row = text->n_rows++ };
  gsize n_bytes = 0;

  g_array_append_val (self->lines, record->line);
  fault.reason = find_fault (self, record);
  if (fault.reason != NULL)
    g_array_append_val (faults, fault);
  /* Lines of a title have one value each, and say nothing about the header. */
  self->has_sound_row |= fault.reason == NULL && record->n_cells > 1;

  for (guint i = 0; i < self->n_fields; i++, column++)
    {
      if (self->cells[i] < record->n_cells)
        n_bytes += append_cell (*column, &cuts[i], record->text, &record->cells[self->cells[i]]);
      else
        mill_column_append_nulls (*column, 1);
    }
  return n_bytes;
}

static void
append_blank_row (MillCsvFile *self, MillBatch *text)
{
  g_array_append_val (self->lines, self->first_blank_line);
  self->first_blank_line++;
  self->n_blank_lines--;
  for (guint i = 0; i < self->n_fields; i++)
    mill_column_append_nulls (text->columns[i], 1);
  text->n_rows++;
}

gboolean
mill_csv_file_fill (MillCsvFile *self,
                    const MillCsvCut *cuts,
                    MillBatch *text,
                    GArray *faults,
                    GCancellable *cancellable,
                    GError **error)
{
  g_array_set_size (self->lines, 0);
  for (gsize n_bytes = 0; !mill_csv_file_is_at_end (self) && text->n_rows < MILL_BATCH_ROWS
                          && n_bytes < MILL_BATCH_BYTES;
       n_bytes += self->n_fields * sizeof (gint32))
    {
      if (has_blank_row (self))
        {
          append_blank_row (self, text);
          continue;
        }
      n_bytes += append_record (self, cuts, text, faults);
      if (!advance (self, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

char *
mill_csv_file_explain (const MillCsvFile *self, const MillBasicFault *fault)
{
  const char *name = mill_csv_reader_get_name (self->reader);
  const long long line = g_array_index (self->lines, gint64, fault->row);
  g_autofree char *column = NULL;

  if (fault->column == NULL)
    return g_strdup_printf (_ ("%s: line %lld: %s"), name, line, fault->reason);
  column = mill_message_quote (fault->column, -1);
  return g_strdup_printf (_ ("%s: line %lld, column %s: %s"), name, line, column, fault->reason);
}
