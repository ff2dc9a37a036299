#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-recast.h"
#include "mill-basic-text-columns.h"
#include "mill-basic-text-pump.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-output-step.h"
#include "mill-printer.h"

G_DECLARE_FINAL_TYPE (MillTextOutput, mill_text_output, MILL, TEXT_OUTPUT, MillOutputStep)

struct _MillTextOutput
{
  MillOutputStep parent_instance;

  char *date_suffix;
  gboolean header;
  char *separator;
  char *enclosure;
  char *null_text;
  guint line_end;
  char *encoding;
  gboolean bom;
  MillTable *fields;
  gboolean is_pdi;
  /* Holds the settings that the writer takes as they are. */
  MillWriterStyle style;

  MillTextColumns *columns;
  MillTextFile *file;
  MillTextPump *pump;
  /* The pump has rows that a stream is still owed. */
  gboolean owes_rows;
};

G_DEFINE_FINAL_TYPE (MillTextOutput, mill_text_output, MILL_TYPE_OUTPUT_STEP)

#define AT(member) G_STRUCT_OFFSET (MillTextOutput, member)
#define CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })
#define LABELS(...) .choice_labels = ((const char *const[]){ __VA_ARGS__, NULL })

static const MillSetting field_columns[] = {
  { "name", N_ ("Name"), N_ ("The incoming field."), .flags = MILL_SETTING_FIELD_NAME },
  MILL_BASIC_NOTATION_COLUMNS,
  { "null-text", N_ ("Null text"), N_ ("What is written for a null.") },
  MILL_BASIC_TRIM_COLUMN,
  { "length", N_ ("Length"), N_ ("Cuts a String, or fills it with spaces, to so many characters."),
    MILL_SETTING_INTEGER, .maximum = MILL_LIMIT_FILLED_LENGTH },
  { NULL },
};

static const MillSetting settings[] = {
  MILL_OUTPUT_STEP_FILE,
  { "format", N_ ("Format"), N_ ("The kind of text."), MILL_SETTING_CHOICE, AT (style.format),
    CHOICES ("csv", "tsv", "jsonl", "table", "lines"),
    LABELS ("CSV", "TSV", N_ ("JSON Lines"), N_ ("Aligned table"), N_ ("Bare lines")) },
  { "header", N_ ("Header"), N_ ("The first line names the columns."), MILL_SETTING_BOOLEAN,
    AT (header), .initial = "true" },
  { "separator", N_ ("Separator"), N_ ("The text between the values of CSV, or “tab”."),
    MILL_SETTING_TEXT, AT (separator), .initial = "," },
  { "enclosure", N_ ("Enclosure"), N_ ("The quote around values, or empty for none."),
    MILL_SETTING_TEXT, AT (enclosure), .initial = "\"" },
  { "enclose", N_ ("Enclose"), N_ ("Which values of CSV get the enclosure."), MILL_SETTING_CHOICE,
    AT (style.enclose), CHOICES ("needed", "strings", "all"),
    LABELS (N_ ("Where needed"), N_ ("All Strings"), N_ ("All values")) },
  { "null-text", N_ ("Null text"), N_ ("What is written for a null."), MILL_SETTING_TEXT,
    AT (null_text) },
  { "for-spreadsheet", N_ ("For a spreadsheet"),
    N_ ("Keep text that starts with =, +, - or @ from being taken for a formula."),
    MILL_SETTING_BOOLEAN, AT (style.for_spreadsheet) },
  { "line-end", N_ ("Line end"), N_ ("What ends each line."), MILL_SETTING_CHOICE, AT (line_end),
    CHOICES ("lf", "crlf", "cr", "none"),
    LABELS (N_ ("LF (Unix)"), N_ ("CR LF (Windows)"), "CR", N_ ("None")) },
  { "encoding", N_ ("Encoding"), N_ ("The encoding of the text, such as windows-1252."),
    MILL_SETTING_TEXT, AT (encoding), .initial = "UTF-8" },
  { "byte-order-mark", N_ ("Byte-order mark"),
    N_ ("Starts the file with the mark by which Excel knows UTF-8."), MILL_SETTING_BOOLEAN,
    AT (bom) },
  MILL_OUTPUT_STEP_APPEND,
  MILL_OUTPUT_STEP_MAKE_FOLDERS,
  MILL_OUTPUT_STEP_SKIP_EMPTY,
  { "date-suffix", N_ ("Date suffix"),
    N_ ("Adds the time of the run to the file’s name, by a mask such as _yyyyMMdd'.csv'."),
    MILL_SETTING_TEXT, AT (date_suffix) },
  { "fields", N_ ("Fields"), N_ ("The fields to write; none writes them all."), MILL_SETTING_TABLE,
    AT (fields), MILL_SETTING_SUGGESTED, .columns = field_columns },
  { "pdi", N_ ("Behave as PDI"), N_ ("Encloses values, and writes bytes, as Pentaho’s step does."),
    MILL_SETTING_BOOLEAN, AT (is_pdi), MILL_SETTING_HIDDEN },
  { NULL },
};

static const MillOutputFormat formats[] = {
  { "table", .is_flat = TRUE },
  { "csv", { ".csv" }, .is_flat = TRUE },
  { "tsv", { ".tsv", ".tab" }, .is_flat = TRUE },
  { "jsonl", { ".jsonl", ".ndjson" } },
  { NULL },
};

static const MillStepInfo info = {
  .id = "text-output",
  .title = N_ ("Text output"),
  .summary = N_ ("Writes rows as CSV, TSV, JSON Lines or a table."),
  .category = N_ ("Output"),
  .icon_name = "document-save-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .flags = MILL_STEP_WRITES,
  .settings = settings,
};

static const char *
find_clash (const MillTextOutput *self)
{
  const MillWriterStyle *style = &self->style;

  if (style->format != MILL_WRITER_CSV
      && (!g_str_equal (style->separator, ",") || !g_str_equal (style->enclosure, "\"")
          || style->enclose != MILL_ENCLOSE_NEEDED || self->is_pdi))
    return _ ("`separator`, `enclosure` and `enclose` go only with the format `csv`");
  if (style->format != MILL_WRITER_CSV && style->format != MILL_WRITER_TSV
      && style->for_spreadsheet)
    return _ ("for-spreadsheet goes only with the formats `csv` and `tsv`");
  if (*style->enclosure != '\0' && g_str_equal (style->separator, style->enclosure))
    return _ ("`separator` and `enclosure` must differ");
  return NULL;
}

/* The runner looks at `file` after the check, so it sees the whole name. */
static gboolean
add_date_suffix (MillTextOutput *self, GError **error)
{
  char **file = &self->parent_instance.file;
  g_autoptr (MillField) field = mill_field_new ("", MILL_STORAGE_TIMESTAMP_MICROS);
  g_autoptr (MillColumn) now = mill_column_new (field->storage);
  g_autoptr (MillPrinter) printer = NULL;
  g_auto (MillBuffer) name = { 0 };

  field->mask = g_strdup (self->date_suffix);
  if ((printer = mill_printer_new (field, self->style.zone, error)) == NULL)
    return mill_fail_at (error, "date-suffix");
  if (*self->date_suffix == '\0' || g_str_equal (*file, "-"))
    return TRUE;
  mill_column_append_integer (now, g_get_real_time ());
  mill_buffer_append_text (&name, *file);
  mill_printer_append (printer, now, 0, &name);
  g_free (*file);
  *file = g_strndup ((const char *) name.data, name.size_bytes);
  return TRUE;
}

static gboolean
check (MillStep *step, GError **error)
{
  static const char *const line_ends[] = { "\n", "\r\n", "\r", "" };
  MillTextOutput *self = MILL_TEXT_OUTPUT (step);
  const char *clash;

  self->style.encloses_only_strings = self->is_pdi;
  self->style.encloses_null_text = self->is_pdi;
  self->style.takes_empty_as_null = self->is_pdi;
  self->style.has_raw_binary = self->is_pdi;
  self->style.separator = self->is_pdi ? self->separator : mill_basic_read_tab (self->separator);
  self->style.enclosure = self->enclosure;
  self->style.zone = mill_step_get_timezone (step);
  self->style.line_end = line_ends[self->line_end];
  if ((clash = find_clash (self)) != NULL)
    return mill_fail (error, "%s", clash);
  return mill_text_check_symbol ("separator", self->separator, error)
         && mill_text_check_symbol ("enclosure", self->enclosure, error)
         && mill_text_check_symbol ("null-text", self->null_text, error)
         && mill_text_file_check_encoding (self->encoding, self->bom, error)
         && add_date_suffix (self, error);
}

/* TSV has no quotes to tell empty text from null. A spreadsheet has no null. */
static const char *
get_null_text (const MillTextOutput *self)
{
  if (*self->null_text != '\0')
    return self->null_text;
  return self->style.format == MILL_WRITER_TSV && !self->style.for_spreadsheet ? "\\N" : NULL;
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (step);
  g_autoptr (MillWriter) trial = NULL;

  self->columns
      = mill_text_columns_new (self->fields, input, get_null_text (self), &self->style, error);
  return self->columns != NULL && (trial = mill_writer_new (&self->style, error)) != NULL
         && mill_step_set_layout (step, input, error);
}

static gboolean
open_file (MillOutputStep *base, GCancellable *cancellable, GError **error)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (base);

  self->file = mill_text_file_new (base->output, self->encoding, self->bom, error);
  if (self->file != NULL)
    self->pump
        = mill_text_pump_new (&self->style, self->file, self->header,
                              mill_step_get_n_threads (MILL_STEP (self)), cancellable, error);
  return self->pump != NULL;
}

static MillBatch *
write_rows (MillOutputStep *base, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (base);
  g_autoptr (MillBatch) selected = mill_text_columns_select (self->columns, batch);

  self->owes_rows = !mill_output_is_file (base->output);
  return mill_text_pump_add (self->pump, selected, error) ? mill_batch_ref (batch) : NULL;
}

static gboolean
flush_file (MillOutputStep *base, gboolean is_end, GCancellable *cancellable, GError **error)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (base);

  self->owes_rows &= !is_end;
  return mill_text_pump_drain (self->pump, is_end, error)
         && mill_text_file_flush (self->file, cancellable, error);
}

static void
close_file (MillOutputStep *base)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (base);

  /* A stream gets every row before a fault elsewhere, however many threads were at work. */
  if (self->owes_rows && !base->is_broken)
    mill_text_pump_drain (self->pump, TRUE, NULL);
  g_clear_pointer (&self->pump, mill_text_pump_free);
  g_clear_pointer (&self->file, mill_text_file_free);
}

static void
stop (MillStep *step)
{
  MillTextOutput *self = MILL_TEXT_OUTPUT (step);

  MILL_STEP_CLASS (mill_text_output_parent_class)->stop (step);
  g_clear_pointer (&self->columns, mill_text_columns_free);
}

static void
mill_text_output_class_init (MillTextOutputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);
  MillOutputStepClass *output_class = MILL_OUTPUT_STEP_CLASS (klass);

  step_class->check = check;
  step_class->describe = describe;
  step_class->stop = stop;
  step_class->query = mill_basic_list_incoming;
  output_class->formats = formats;
  output_class->open_file = open_file;
  output_class->write_rows = write_rows;
  output_class->flush_file = flush_file;
  output_class->close_file = close_file;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_text_output_init (MillTextOutput *self)
{
}
