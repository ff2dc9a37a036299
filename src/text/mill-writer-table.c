#include "config.h"

#include "mill-writer-table.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-notation.h"
#include "mill-text.h"
#include "mill-writer-cell.h"

#define PAGE_ROWS 1000
#define PAGE_BYTES ((gsize) 4 * 1024 * 1024)

#define GAP_WIDTH 2
#define CUT_MARK "…"

/* Text is cut to make room for more columns, but to no less than this. */
#define LEAST_CUT_WIDTH 12

/* With no limit on lines nothing is cut, and a value wider than this sticks out of its column. */
#define MOST_FILLED_WIDTH 200

/* No terminal has room for this much of one value. */
#define MOST_SHOWN_BYTES 8192

typedef struct
{
  MillPrinter *printer;
  /* The widest value so far, and what the last header gave the column. */
  gsize value_width;
  gsize width;
} Column;

/* Escaped text in `text`. */
typedef struct
{
  gsize start;
  gsize size_bytes;
  gsize width;
} Entry;

struct _MillTableWriter
{
  const MillWriterStyle *style;
  gsize max_width;
  Column *columns;
  guint n_shown;
  gboolean has_header;

  /* The names, and then the values of the page row by row. */
  GArray *entries;
  MillBuffer text;
  gsize names_bytes;
  gsize n_rows;
  MillBuffer scratch;
};

static gsize
get_character_width (const guint8 *text)
{
  const gunichar c = *text < 0x80 ? *text : g_utf8_get_char ((const char *) text);

  return c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
}

/* The bytes at the start of @text that fit in @width, which becomes their own. */
static gsize
measure (const guint8 *text, gsize size_bytes, gsize *width)
{
  const gsize most = *width;
  gsize n_bytes = 0;

  for (*width = 0; n_bytes < size_bytes; n_bytes += (gsize) g_utf8_skip[text[n_bytes]])
    {
      const gsize wider = *width + get_character_width (text + n_bytes);

      if (wider > most)
        break;
      *width = wider;
    }
  return n_bytes;
}

/* What is taken of one value: more than a terminal shows, or than a row may have. */
static gsize
get_most_bytes (const MillTableWriter *self)
{
  return self->max_width > 0 ? MOST_SHOWN_BYTES : MILL_LIMIT_TABLE_ROW_BYTES + 1;
}

static gsize
add_entry (MillTableWriter *self, const void *text, gsize size_bytes)
{
  g_autofree char *escaped
      = mill_message_escape (text, (gssize) MIN (size_bytes, get_most_bytes (self)));
  Entry entry = { self->text.size_bytes, strlen (escaped), G_MAXSIZE };

  measure ((const guint8 *) escaped, entry.size_bytes, &entry.width);
  mill_buffer_append (&self->text, escaped, entry.size_bytes);
  g_array_append_val (self->entries, entry);
  return entry.width;
}

/* The text of a row that is not null. That of a long Binary is only its start. */
static MillCell
print_value (MillTableWriter *self, guint index, const MillColumn *column, gsize row)
{
  const MillWriterColumn *spec = &self->style->columns[index];
  MillCell bytes = { 0 };

  if (spec->field->type == MILL_ROW_BINARY)
    bytes.data = mill_column_get_bytes (column, row, &bytes.size_bytes);
  if (bytes.size_bytes <= get_most_bytes (self))
    return mill_cell_print (self->style, spec, self->columns[index].printer, column, row,
                            &self->scratch);
  self->scratch.size_bytes = 0;
  mill_text_append_base64 (&self->scratch, bytes.data, get_most_bytes (self));
  return (MillCell){ self->scratch.data, self->scratch.size_bytes };
}

static gsize
add_value (MillTableWriter *self, guint index, const MillBatch *batch, gsize row)
{
  const MillWriterColumn *spec = &self->style->columns[index];
  const MillColumn *column = batch->columns[spec->source];
  const char *null_text = spec->null_text != NULL ? spec->null_text : "null";

  if (mill_column_is_null (column, row))
    return add_entry (self, null_text, strlen (null_text));

  const MillCell cell = print_value (self, index, column, row);

  if (cell.size_bytes != strlen (null_text) || memcmp (cell.data, null_text, cell.size_bytes) != 0)
    return add_entry (self, cell.data, cell.size_bytes);

  g_autofree char *quoted = g_strdup_printf ("\"%s\"", null_text);

  return add_entry (self, quoted, strlen (quoted));
}

MillTableWriter *
mill_table_writer_new (const MillWriterStyle *style, guint max_width, GError **error)
{
  g_autoptr (MillTableWriter) self = g_new0 (MillTableWriter, 1);

  self->style = style;
  self->max_width = max_width;
  self->columns = g_new0 (Column, style->n_columns);
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  mill_buffer_reserve (&self->text, 0);
  for (guint i = 0; i < style->n_columns; i++)
    {
      const char *name = style->columns[i].field->name;

      if ((self->columns[i].printer = mill_cell_new_printer (style, &style->columns[i], error))
          == NULL)
        return NULL;
      add_entry (self, name, strlen (name));
    }
  self->names_bytes = self->text.size_bytes;
  return g_steal_pointer (&self);
}

void
mill_table_writer_free (MillTableWriter *self)
{
  for (guint i = 0; i < self->style->n_columns; i++)
    mill_printer_free (self->columns[i].printer);
  g_free (self->columns);
  g_array_unref (self->entries);
  mill_buffer_clear (&self->text);
  mill_buffer_clear (&self->scratch);
  g_free (self);
}

/* The width of a column if names and text are cut at @cap. Part of a number or date would mislead.
 */
static gsize
get_width (const MillTableWriter *self, guint index, gsize cap)
{
  const MillRowType type = self->style->columns[index].field->type;
  const gsize value_width = self->columns[index].value_width;
  const gsize name_width = g_array_index (self->entries, Entry, index).width;
  const gboolean may_cut = type == MILL_ROW_STRING || type == MILL_ROW_BINARY
                           || type >= MILL_ROW_RECORD || self->max_width == 0;

  return MAX (MAX (MIN (name_width, cap), 1), may_cut ? MIN (value_width, cap) : value_width);
}

/* The columns that fit in a line, with room for the mark if that is not all. */
static guint
count_fitting (const MillTableWriter *self, gsize cap)
{
  guint n_with_mark = 0;
  gsize used = 0;

  for (guint i = 0; i < self->style->n_columns; i++)
    {
      used += (i > 0 ? GAP_WIDTH : 0) + get_width (self, i, cap);
      if (used > self->max_width)
        return n_with_mark;
      n_with_mark += used + GAP_WIDTH + 1 <= self->max_width;
    }
  return self->style->n_columns;
}

/* Shows as many columns as it can, and then cuts them as little as it can. Returns whether anything
 * changed. */
static gboolean
choose_widths (MillTableWriter *self)
{
  guint n_shown = self->style->n_columns;
  gsize cap = MOST_FILLED_WIDTH;
  gboolean has_changed;

  if (self->max_width > 0)
    {
      cap = LEAST_CUT_WIDTH;
      n_shown = MAX (count_fitting (self, cap), MIN (n_shown, 1));
      while (cap < self->max_width && count_fitting (self, cap + 1) >= n_shown)
        cap++;
    }

  has_changed = n_shown != self->n_shown;
  self->n_shown = n_shown;
  for (guint i = 0; i < n_shown; i++)
    {
      const gsize mark_width = n_shown < self->style->n_columns ? GAP_WIDTH + 1 : 0;
      gsize width = get_width (self, i, cap);

      if (self->max_width > mark_width)
        width = MIN (width, self->max_width - mark_width);
      has_changed |= width != self->columns[i].width;
      self->columns[i].width = width;
    }
  return has_changed;
}

static void
append_repeated (MillBuffer *out, char byte, gsize n_bytes)
{
  memset (mill_buffer_reserve (out, n_bytes), byte, n_bytes);
  out->size_bytes += n_bytes;
}

/* A rule if @entries is NULL. Spaces are owed until text follows, so that none ends a line. */
static void
append_line (const MillTableWriter *self, const Entry *entries, MillBuffer *out)
{
  gsize n_owed = 0;

  for (guint i = 0; i < self->n_shown; i++, n_owed += GAP_WIDTH)
    {
      const gsize width = self->columns[i].width;
      const gboolean is_right = mill_row_type_is_numeric (self->style->columns[i].field->type);
      Entry entry = entries != NULL ? entries[i] : (Entry){ .width = width };
      const gboolean is_cut = entry.width > width && self->max_width > 0;

      if (is_cut)
        {
          entry.width = width - 1;
          entry.size_bytes
              = measure (self->text.data + entry.start, entry.size_bytes, &entry.width);
          entry.width++;
        }

      const gsize n_spare = width - MIN (entry.width, width);

      n_owed += is_right ? n_spare : 0;
      if (entry.width > 0 || entry.size_bytes > 0)
        {
          append_repeated (out, ' ', n_owed);
          n_owed = 0;
        }
      append_repeated (out, '-', entries == NULL ? width : 0);
      mill_buffer_append (out, self->text.data + entry.start, entry.size_bytes);
      mill_buffer_append_text (out, is_cut ? CUT_MARK : "");
      n_owed += is_right ? 0 : n_spare;
    }
  if (self->n_shown < self->style->n_columns)
    {
      append_repeated (out, ' ', n_owed);
      mill_buffer_append_text (out, CUT_MARK);
    }
  mill_buffer_append_text (out, self->style->line_end);
}

static void
append_page (MillTableWriter *self, MillBuffer *out)
{
  const guint n_columns = self->style->n_columns;

  if (n_columns > 0)
    {
      const Entry *entries = &g_array_index (self->entries, Entry, 0);

      if (choose_widths (self))
        {
          mill_buffer_append_text (out, self->has_header ? self->style->line_end : "");
          append_line (self, entries, out);
          append_line (self, NULL, out);
        }
      for (gsize row = 1; row <= self->n_rows; row++)
        append_line (self, entries + row * n_columns, out);
    }
  self->has_header = TRUE;
  self->n_rows = 0;
  self->text.size_bytes = self->names_bytes;
  g_array_set_size (self->entries, n_columns);
}

static gboolean
add_row (MillTableWriter *self, const MillBatch *batch, gsize row, GError **error)
{
  const gsize start = self->text.size_bytes;

  for (guint i = 0; i < self->style->n_columns; i++)
    {
      const gsize width = add_value (self, i, batch, row);

      self->columns[i].value_width = MAX (self->columns[i].value_width, width);
      if (self->text.size_bytes - start > MILL_LIMIT_TABLE_ROW_BYTES)
        {
          g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                       _ ("a row is longer than a table’s limit of %lld bytes; use csv or jsonl"),
                       MILL_LIMIT_TABLE_ROW_BYTES);
          return FALSE;
        }
    }
  self->n_rows++;
  return TRUE;
}

gboolean
mill_table_writer_append_rows (MillTableWriter *self,
                               const MillBatch *batch,
                               MillTextSink *sink,
                               GError **error)
{
  for (gsize row = 0; row < batch->n_rows; row++)
    {
      if (!mill_text_sink_drain_if_full (sink, error) || !add_row (self, batch, row, error))
        return FALSE;
      /* Once the widths are known, no row waits for a later batch. */
      if (self->n_rows == PAGE_ROWS || (self->has_header && row + 1 == batch->n_rows)
          || self->text.size_bytes + self->entries->len * sizeof (Entry) >= PAGE_BYTES)
        append_page (self, sink->text);
    }
  return TRUE;
}

void
mill_table_writer_flush (MillTableWriter *self, gboolean last, MillBuffer *out)
{
  if (self->n_rows > 0 || last)
    append_page (self, out);

  const guint n_hidden = self->style->n_columns - self->n_shown;

  if (last && n_hidden > 0)
    {
      g_autofree char *note = g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE,
                       "%u more column does not fit; csv and jsonl show everything.",
                       "%u more columns do not fit; csv and jsonl show everything.", n_hidden),
          n_hidden);

      mill_buffer_append_text (out, note);
      mill_buffer_append_text (out, self->style->line_end);
    }
}
