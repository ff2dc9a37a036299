#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-csv-file.h"
#include "mill-basic-guess.h"
#include "mill-fail.h"
#include "mill-location.h"

G_DECLARE_FINAL_TYPE (MillCsvInput, mill_csv_input, MILL, CSV_INPUT, MillStep)

struct _MillCsvInput
{
  MillStep parent_instance;

  GStrv source;
  char *source_field;
  char *separator;
  char *enclosure;
  char *encoding;
  gint64 skip_lines;
  gboolean header;
  MillTable *fields;
  gboolean keep_spaces;
  gboolean keep_empty_text;
  gboolean keep_empty_rows;
  gboolean allow_short_rows;
  char *file_name_column;
  char *row_number_column;
  MillBasicFieldError field_error;
  gboolean pdi;

  MillCsvOptions options;
  GPtrArray *files;
  MillMember *source_member;

  /* `fields`, or else what the first file has. */
  MillTable *columns;
  guint n_columns;
  MillCsvCut *cuts;
  MillLayout *text_layout;
  MillBasicRecast *recast;
  /* The columns come from a file that a row names: too late for the error hop to have them. */
  gboolean has_late_layout;

  /* The first of @files, once it is open, and the rows that it has given. */
  MillCsvFile *file;
  gint64 n_rows;
};

G_DEFINE_FINAL_TYPE (MillCsvInput, mill_csv_input, MILL_TYPE_STEP)

#define AT(member) G_STRUCT_OFFSET (MillCsvInput, member)

static const MillSetting field_columns[] = {
  { "name", N_ ("Name"), N_ ("The name of the field, and of its column in the header.") },
  { "column", N_ ("Column"),
    N_ ("Its name in the header, if that differs; with no header, its place from 1.") },
  MILL_BASIC_TYPE_COLUMNS,
  MILL_BASIC_TRIM_COLUMN,
  { NULL },
};

static const MillSetting settings[] = {
  { "source", N_ ("Source"), N_ ("The files, folders, globs or URLs to read."), MILL_SETTING_LIST,
    AT (source), MILL_SETTING_INPUT_LOCATION },
  { "source-field", N_ ("Source field"),
    N_ ("The incoming field that holds the locations to read."), MILL_SETTING_TEXT,
    AT (source_field), MILL_SETTING_FIELD_NAME },
  { "separator", N_ ("Separator"),
    N_ ("One character, or “tab”; if empty, the first line decides."), MILL_SETTING_TEXT,
    AT (separator) },
  { "enclosure", N_ ("Enclosure"), N_ ("The quote around values, or empty for none."),
    MILL_SETTING_TEXT, AT (enclosure), .initial = "\"" },
  { "encoding", N_ ("Encoding"), N_ ("The encoding of the text, such as windows-1252."),
    MILL_SETTING_TEXT, AT (encoding), .initial = "UTF-8" },
  { "skip-lines", N_ ("Lines to skip"), N_ ("The number of lines above the header."),
    MILL_SETTING_INTEGER, AT (skip_lines) },
  { "header", N_ ("Header"), N_ ("The first line names the columns."), MILL_SETTING_BOOLEAN,
    AT (header), .initial = "true" },
  { "fields", N_ ("Fields"), N_ ("The columns to read; none reads them all as text."),
    MILL_SETTING_TABLE, AT (fields), MILL_SETTING_SUGGESTED, .columns = field_columns },
  { "keep-spaces", N_ ("Keep spaces"),
    N_ ("Spaces next to a separator belong to the value, even if the first line is spaced out."),
    MILL_SETTING_BOOLEAN, AT (keep_spaces) },
  { "keep-empty-text", N_ ("Keep empty text"),
    N_ ("Two quotes alone are empty text, and not null."), MILL_SETTING_BOOLEAN,
    AT (keep_empty_text), .initial = "true" },
  { "keep-empty-rows", N_ ("Keep empty rows"), N_ ("A line of separators alone is a row of nulls."),
    MILL_SETTING_BOOLEAN, AT (keep_empty_rows) },
  { "allow-short-rows", N_ ("Allow short rows"),
    N_ ("Values that are missing at the end of a line are null."), MILL_SETTING_BOOLEAN,
    AT (allow_short_rows) },
  { "file-name-column", N_ ("File name column"),
    N_ ("Adds a column of this name with the file’s location."), MILL_SETTING_TEXT,
    AT (file_name_column) },
  { "row-number-column", N_ ("Row number column"),
    N_ ("Adds a column of this name that counts each file’s rows from 1."), MILL_SETTING_TEXT,
    AT (row_number_column) },
  MILL_BASIC_FIELD_ERROR_SETTING (AT (field_error)),
  { "pdi", N_ ("As in PDI"),
    N_ ("Fields that the header lacks go by position, empty text is null, and rejected rows keep their types."),
    MILL_SETTING_BOOLEAN, AT (pdi), MILL_SETTING_HIDDEN },
  { NULL },
};

static const MillStepInfo info = {
  .id = "csv-input",
  .title = N_ ("CSV input"),
  .summary = N_ ("Reads typed rows from CSV files."),
  .category = N_ ("Input"),
  .icon_name = "rowmill-table-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

static gboolean
read_symbol (const char *setting, const char *text, char *symbol, GError **error)
{
  text = mill_basic_read_tab (text);
  *symbol = text[0];
  if (strlen (text) <= 1 && *symbol != '\n' && *symbol != '\r')
    return TRUE;
  return mill_fail (error, _ ("%s: it must be one ASCII character, and no line break"), setting);
}

static gboolean
check (MillStep *step, GError **error)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);
  const gboolean has_field = *self->source_field != '\0';
  MillCsvDialect *dialect = &self->options.dialect;
  const char *fault = NULL;

  self->options = (MillCsvOptions){
    .dialect = { 0, 0, self->encoding, self->skip_lines,
                 self->keep_spaces ? MILL_CSV_KEEP_SPACES : MILL_CSV_GUESS_SPACES },
    .has_header = self->header,
    .n_fields = mill_table_get_n_lines (self->fields),
    .falls_back_to_position = self->pdi,
    .skips_blank_lines = self->pdi,
    .keeps_empty_rows = self->keep_empty_rows,
    .allows_short_rows = self->allow_short_rows,
  };
  if (!read_symbol ("separator", self->separator, &dialect->separator, error)
      || !read_symbol ("enclosure", self->enclosure, &dialect->enclosure, error))
    return FALSE;

  if (dialect->separator != 0 && dialect->separator == dialect->enclosure)
    fault = _ ("`separator` and `enclosure` must differ");
  else if (has_field == (self->source[0] != NULL))
    fault = _ ("set either `source` or source-field");
  else if (has_field && !mill_step_has_input (step))
    fault = _ ("source-field needs a hop that leads to this step");
  else if (!has_field && mill_step_has_input (step))
    fault = _ ("a hop leads to this step, so it needs source-field in the place of `source`");
  return fault == NULL || mill_fail (error, "%s", fault);
}

/* Fixes the columns, and returns the layout of the output. */
static MillLayout *
prepare_columns (MillCsvInput *self, MillTable *columns, GError **error)
{
  g_autoptr (MillLayout) layout = mill_layout_new ();

  self->columns = mill_table_ref (columns);
  self->n_columns = mill_table_get_n_lines (columns);
  self->cuts = g_new0 (MillCsvCut, self->n_columns);
  self->text_layout = mill_layout_new ();
  if (!mill_basic_add_text_fields (columns, self->text_layout, layout, error))
    return NULL;

  for (guint i = 0; i < self->n_columns; i++)
    {
      const gboolean is_text = mill_layout_get_field (layout, i)->type == MILL_ROW_STRING;
      const char *trim = is_text ? mill_table_get (columns, i, "trim") : "both";

      mill_basic_read_trim (trim, &self->cuts[i].trims_left, &self->cuts[i].trims_right);
      self->cuts[i].keeps_empty = is_text && self->keep_empty_text && !self->pdi;
    }
  if (*self->file_name_column != '\0')
    {
      mill_layout_add (layout, mill_field_new (self->file_name_column, MILL_STORAGE_UTF8));
      mill_layout_add (self->text_layout,
                       mill_field_new (self->file_name_column, MILL_STORAGE_UTF8));
    }
  if (*self->row_number_column != '\0')
    {
      mill_layout_add (layout, mill_field_new (self->row_number_column, MILL_STORAGE_INT64));
      mill_layout_add (self->text_layout,
                       mill_field_new (self->row_number_column, MILL_STORAGE_INT64));
    }
  return g_steal_pointer (&layout);
}

static gboolean
set_layout (MillCsvInput *self, MillTable *columns, GError **error)
{
  MillStep *step = MILL_STEP (self);
  g_autoptr (MillLayout) layout = prepare_columns (self, columns, error);

  if (layout == NULL)
    return FALSE;
  self->recast = mill_basic_recast_new (self->text_layout, layout, NULL,
                                        mill_step_get_timezone (step), error);
  if (self->recast == NULL)
    return FALSE;
  if (!self->has_late_layout)
    mill_step_set_reject_layout (step, self->pdi ? layout : self->text_layout);
  return mill_step_set_layout (step, layout, error);
}

/* Opens the first file that has a record. Those before it are taken off the list. */
static gboolean
open_first_file (MillCsvInput *self, GCancellable *cancellable, GError **error)
{
  while (self->files->len > 0)
    {
      self->file = mill_csv_file_open (self->files->pdata[0], &self->options, cancellable, error);
      self->n_rows = 0;
      if (self->file == NULL)
        return FALSE;
      if (!mill_csv_file_is_at_end (self->file))
        break;
      mill_step_warn (MILL_STEP (self), _ ("%s is empty"), mill_csv_file_get_name (self->file));
      g_clear_pointer (&self->file, mill_csv_file_free);
      g_ptr_array_remove_index (self->files, 0);
    }
  return TRUE;
}

static MillTable *
list_columns (MillCsvInput *self, GError **error)
{
  return self->file != NULL ? mill_csv_file_list_fields (self->file, error) : mill_table_new ();
}

static gboolean
set_layout_from_file (MillCsvInput *self, GError **error)
{
  g_autoptr (MillTable) columns = list_columns (self, error);

  return columns != NULL && set_layout (self, columns, error);
}

/* The next rows of the open file, as text. */
static MillBatch *
read_batch (MillCsvInput *self, GArray *faults, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillBatch) text = mill_batch_new (self->text_layout);
  const char *name = mill_csv_file_get_name (self->file);

  if (!mill_csv_file_fill (self->file, self->cuts, text, faults, cancellable, error))
    return NULL;
  for (gsize row = 0; row < text->n_rows; row++)
    {
      MillColumn **column = text->columns + self->n_columns;

      if (*self->file_name_column != '\0')
        mill_column_append_bytes (*column++, name, strlen (name));
      if (*self->row_number_column != '\0')
        mill_column_append_integer (*column, ++self->n_rows);
    }
  return g_steal_pointer (&text);
}

static gboolean
emit_batch (MillCsvInput *self, GCancellable *cancellable, GError **error)
{
  MillStep *step = MILL_STEP (self);
  g_autoptr (GArray) faults = mill_basic_faults_new ();
  g_autoptr (MillBatch) text = read_batch (self, faults, cancellable, error);
  g_autoptr (MillBatch) all = NULL;
  g_autoptr (MillBatch) good = NULL;

  if (text == NULL)
    return FALSE;
  if (self->field_error == MILL_BASIC_FIELD_ERROR_NULL)
    mill_basic_recast_allow_nulls (self->recast, step);
  all = mill_basic_recast_apply (self->recast, text, faults);
  good = mill_basic_drop_faults (all, faults);
  for (guint i = 0; i < faults->len; i++)
    {
      const MillBasicFault *fault = &g_array_index (faults, MillBasicFault, i);
      g_autofree char *reason = mill_csv_file_explain (self->file, fault);

      if (!mill_step_has_error_hop (step) && fault->column != NULL
          && self->field_error == MILL_BASIC_FIELD_ERROR_SKIP)
        {
          mill_step_count_faults (step, fault->column, MILL_FAULT_ROW_SKIPPED, 1, reason);
          continue;
        }
      if (!mill_step_has_error_hop (step))
        {
          g_set_error (
              error, MILL_ERROR, MILL_ERROR_DATA,
              fault->column == NULL
                  ? "%s"
                  : _ (
                      "%s; for another spelling set the field’s `format`, `decimal` or `grouping`; for bad rows add an error hop, or set field-error to `null`"),
              reason);
          return FALSE;
        }
      if (!mill_step_reject (step,
                             self->has_late_layout ? NULL
                             : self->pdi           ? all
                                                   : text,
                             fault->row, fault->column, reason, error))
        return FALSE;
    }
  return mill_step_emit (step, good, error);
}

/* Reads the files on the list, the first of which may be open, and empties it. */
static gboolean
read_files (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);

  while (self->files->len > 0)
    {
      long long n_empty_rows;

      if (self->file == NULL && !open_first_file (self, cancellable, error))
        return FALSE;
      if (self->file == NULL)
        break;
      if ((self->columns == NULL && !set_layout_from_file (self, error))
          || !mill_csv_file_match (self->file, self->columns, cancellable, error))
        return FALSE;
      while (!mill_csv_file_is_at_end (self->file))
        if (!emit_batch (self, cancellable, error))
          return FALSE;

      n_empty_rows = mill_csv_file_get_n_empty_rows (self->file);
      if (n_empty_rows > 0)
        mill_step_warn (step,
                        g_dngettext (GETTEXT_PACKAGE, "%s: %lld row with no values was passed over",
                                     "%s: %lld rows with no values were passed over", n_empty_rows),
                        mill_csv_file_get_name (self->file), n_empty_rows);
      g_clear_pointer (&self->file, mill_csv_file_free);
      g_ptr_array_remove_index (self->files, 0);
    }
  return TRUE;
}

/* Lists the files of `source`, or finds the column of `source-field`. */
static gboolean
find_sources (MillCsvInput *self, MillLayout *input, GCancellable *cancellable, GError **error)
{
  self->files = g_ptr_array_new_with_free_func (g_free);
  if (input != NULL)
    {
      self->source_member
          = mill_basic_find_text_field (input, "source-field", self->source_field, error);
      return self->source_member != NULL;
    }
  for (char **location = self->source; *location != NULL; location++)
    if (!mill_location_expand (*location, self->files, cancellable, error))
      return FALSE;
  return TRUE;
}

static gboolean
add_source_row (MillCsvInput *self,
                MillBatch *batch,
                gsize row,
                GCancellable *cancellable,
                GError **error)
{
  g_autofree char *text = mill_basic_dup_text (batch, self->source_member, row);
  g_autofree char *location = NULL;

  if (*text == '\0')
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                           _ ("source-field: a row holds no location"));
      return FALSE;
    }
  location = mill_step_resolve_location (MILL_STEP (self), text);
  return mill_location_expand (location, self->files, cancellable, error);
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);
  g_autoptr (MillLayout) none = mill_layout_new ();

  if (!find_sources (self, input, cancellable, error))
    return FALSE;
  if (mill_table_get_n_lines (self->fields) > 0)
    return set_layout (self, self->fields, error);
  if (input == NULL)
    return open_first_file (self, cancellable, error) && set_layout_from_file (self, error);

  self->has_late_layout = TRUE;
  mill_step_set_reject_layout (step, none);
  return TRUE;
}

static gboolean
process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  for (gsize row = 0; row < batch->n_rows; row++)
    if (!add_source_row (MILL_CSV_INPUT (step), batch, row, cancellable, error)
        || !read_files (step, cancellable, error))
      return FALSE;
  return TRUE;
}

static gboolean
flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);

  return !last || self->columns != NULL || set_layout_from_file (self, error);
}

static void
stop (MillStep *step)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);

  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_clear_pointer (&self->columns, mill_table_unref);
  g_clear_pointer (&self->cuts, g_free);
  g_clear_pointer (&self->source_member, g_free);
  g_clear_pointer (&self->text_layout, mill_layout_unref);
  g_clear_pointer (&self->recast, mill_basic_recast_free);
  g_clear_pointer (&self->file, mill_csv_file_free);
}

/* Get fields: the columns of the first file, with the types that its first batch suggests. */
static MillTable *
query (MillStep *step,
       const char *name,
       const char *argument,
       MillBatch *sample,
       GCancellable *cancellable,
       GError **error)
{
  MillCsvInput *self = MILL_CSV_INPUT (step);
  g_autoptr (MillTable) columns = NULL;
  g_autoptr (MillLayout) layout = NULL;
  g_autoptr (GArray) faults = mill_basic_faults_new ();
  g_autoptr (MillBatch) text = NULL;
  g_autofree char *reason = NULL;

  if (!check (step, error))
    return NULL;
  self->options.n_fields = 0;
  if (!find_sources (self, sample != NULL ? sample->layout : NULL, cancellable, error)
      || (sample != NULL && sample->n_rows > 0
          && !add_source_row (self, sample, 0, cancellable, error))
      || !open_first_file (self, cancellable, error))
    return NULL;
  columns = list_columns (self, error);
  if (columns == NULL || self->file == NULL)
    return g_steal_pointer (&columns);

  layout = prepare_columns (self, columns, error);
  for (guint i = 0; i < self->n_columns; i++)
    self->cuts[i] = (MillCsvCut){ .trims_left = TRUE, .trims_right = TRUE };
  if (layout == NULL || !mill_csv_file_match (self->file, columns, cancellable, error)
      || !(text = read_batch (self, faults, cancellable, error)))
    return NULL;
  if (faults->len == 0 || faults->len < text->n_rows)
    return mill_basic_guess_types (step, text, faults, columns);

  reason = mill_csv_file_explain (self->file, &g_array_index (faults, MillBasicFault, 0));
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, reason);
  return NULL;
}

static void
mill_csv_input_class_init (MillCsvInputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->check = check;
  step_class->describe = describe;
  step_class->produce = read_files;
  step_class->process = process;
  step_class->flush = flush;
  step_class->stop = stop;
  step_class->query = query;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_csv_input_init (MillCsvInput *self)
{
}
