/* Lines are built a chunk at a time, and a column at a time within it, so that each loop knows its
 * type. Every line of the chunk has room of its own for the longest that it could be; the finished
 * lines are then moved together. Values of no bounded width (text, and whatever a mask or an
 * enclosure applies to) are made ready first, to learn their lengths. That holds
 * the text three times, so a chunk with very much of it is streamed a value at a time instead. */

#include "config.h"

#include "mill-writer.h"

#include "mill-column-formatter.h"

/* Lines that need this much room make smaller chunks, which still start at a byte of a bitmap. */
#define WIDE_LINE_BYTES 8192
#define WIDE_CHUNK_ROWS 8

/* A chunk whose text may pass this size is streamed. */
#define LARGE_CHUNK_BYTES ((gsize) 4 * 1024 * 1024)

/* More than a lead and any value of bounded width take. */
#define BOUNDED_VALUE_BYTES (128 + MILL_COLUMN_FORMATTER_OVERSHOOT_BYTES)

struct _MillWriter
{
  const MillWriterStyle *style;
  MillColumnFormatter *formatters;
  gsize chunk_rows;
  /* The room that a line needs apart from its values of no bounded width. */
  gsize line_bytes;
  MillBuffer line_end;

  MillRowChunk chunk;
  /* Values that could not be taken from their column as they are. */
  MillBuffer ready;
  MillBuffer lines;
};

static const char *
get_separator (const MillWriterStyle *style)
{
  return style->format == MILL_WRITER_CSV ? style->separator : "\t";
}

/* Whether numbers, dates and the like never need an enclosure or an apostrophe. */
static gboolean
leaves_plain_text (const MillWriterStyle *style, const MillWriterColumn *spec)
{
  const MillRowType type = spec->field->type;
  const char marks[] = { *style->separator, *style->enclosure };

  if (style->for_spreadsheet
      && (type == MILL_ROW_DATE || type == MILL_ROW_TIME || type == MILL_ROW_TIMESTAMP))
    return FALSE;
  if (style->format != MILL_WRITER_CSV || style->encloses_only_strings || *style->enclosure == '\0')
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (marks[i] != '\0' && (g_ascii_isalnum (marks[i]) || strchr ("+-.: ", marks[i]) != NULL))
      return FALSE;
  return style->enclose != MILL_ENCLOSE_ALL && spec->null_text == NULL;
}

static gboolean
is_json_value (const MillWriterStyle *style, const MillWriterColumn *spec)
{
  return style->format == MILL_WRITER_JSONL
         && (spec->field->is_json || mill_storage_is_nested (spec->field->storage));
}

static gboolean
takes_strings (const MillWriterStyle *style, const MillWriterColumn *spec)
{
  return spec->field->type == MILL_ROW_STRING && !is_json_value (style, spec) && !spec->trims_left
         && !spec->trims_right && spec->length < 0 && !style->for_spreadsheet
         && (style->format != MILL_WRITER_CSV
             || (style->enclose == MILL_ENCLOSE_NEEDED && spec->null_text == NULL));
}

/* A quote is stored after every lead, and counts where it is wanted. */
static void
set_quoted (MillColumnFormatter *formatter, gboolean is_quoted)
{
  formatter->lead_bytes += (gsize) is_quoted - (gsize) formatter->is_quoted;
  formatter->is_quoted = is_quoted;
}

static void
init_lead (MillColumnFormatter *formatter, const MillWriterStyle *style, gboolean is_first)
{
  MillBuffer *lead = &formatter->long_lead;

  if (formatter->is_json)
    {
      mill_buffer_append_byte (lead, is_first ? '{' : ',');
      mill_cell_append_name (style, formatter->spec, lead);
      mill_buffer_append_byte (lead, ':');
    }
  else if (!is_first)
    mill_buffer_append_text (lead, get_separator (style));

  mill_buffer_reserve (lead, 0);
  formatter->lead_bytes = MIN (lead->size_bytes, sizeof formatter->lead - 1);
  lead->size_bytes -= formatter->lead_bytes;
  memcpy (formatter->lead, lead->data + lead->size_bytes, formatter->lead_bytes);
  formatter->lead[formatter->lead_bytes] = '"';
  mill_buffer_append (&formatter->null_text, formatter->lead, formatter->lead_bytes);
  mill_cell_append_null (style, formatter->spec, &formatter->null_text);
}

/* Returns the room that the formatter needs in each line. */
static gsize
init_formatter (MillColumnFormatter *formatter, const MillWriterStyle *style, gboolean is_first)
{
  const MillRowType type = formatter->spec->field->type;
  gsize width_bytes = 0;

  formatter->is_json = style->format == MILL_WRITER_JSONL;
  formatter->takes_strings = takes_strings (style, formatter->spec);
  init_lead (formatter, style, is_first);
  if (mill_printer_is_plain (formatter->printer) && leaves_plain_text (style, formatter->spec))
    formatter->add = mill_column_formatter_find (formatter->spec->field, &width_bytes);
  if (formatter->add == NULL)
    formatter->add = mill_column_formatter_add_text;
  else
    set_quoted (formatter, formatter->is_json && type != MILL_ROW_INTEGER && type != MILL_ROW_NUMBER
                               && type != MILL_ROW_BOOLEAN);
  return formatter->long_lead.size_bytes + formatter->null_text.size_bytes + width_bytes
         + strlen ("\"\"");
}

MillWriter *
mill_writer_new (const MillWriterStyle *style, GError **error)
{
  g_autoptr (MillWriter) self = g_new0 (MillWriter, 1);

  self->style = style;
  self->formatters = g_new0 (MillColumnFormatter, style->n_columns);
  if (style->format == MILL_WRITER_JSONL)
    mill_buffer_append_text (&self->line_end, style->n_columns > 0 ? "}" : "{}");
  mill_buffer_reserve (&self->line_end, 0);
  mill_buffer_append_text (&self->line_end, style->line_end);
  self->line_bytes = MILL_COLUMN_FORMATTER_OVERSHOOT_BYTES;

  for (guint i = 0; i < style->n_columns; i++)
    {
      MillColumnFormatter *formatter = &self->formatters[i];

      formatter->spec = &style->columns[i];
      if ((formatter->printer = mill_cell_new_printer (style, formatter->spec, error)) == NULL)
        return NULL;
      if (is_json_value (style, formatter->spec)
          && !(formatter->json_printer
               = mill_json_printer_new (formatter->spec->field, style->zone, error)))
        return NULL;
      self->line_bytes += init_formatter (formatter, style, i == 0);
    }

  self->chunk_rows = self->line_bytes < WIDE_LINE_BYTES ? MILL_CHUNK_ROWS : WIDE_CHUNK_ROWS;
  for (guint i = 0; i < style->n_columns; i++)
    if (self->formatters[i].add == mill_column_formatter_add_text)
      self->formatters[i].offsets = g_new (gsize, self->chunk_rows + 1);
  return g_steal_pointer (&self);
}

void
mill_writer_free (MillWriter *self)
{
  for (guint i = 0; i < self->style->n_columns; i++)
    {
      mill_printer_free (self->formatters[i].printer);
      mill_json_printer_free (self->formatters[i].json_printer);
      mill_buffer_clear (&self->formatters[i].long_lead);
      mill_buffer_clear (&self->formatters[i].null_text);
      g_free (self->formatters[i].offsets);
    }
  mill_buffer_clear (&self->line_end);
  mill_buffer_clear (&self->chunk.scratch);
  mill_buffer_clear (&self->ready);
  mill_buffer_clear (&self->lines);
  g_free (self->formatters);
  g_free (self);
}

void
mill_writer_append_header (MillWriter *self, MillBuffer *out)
{
  const MillWriterStyle *style = self->style;

  if (style->format != MILL_WRITER_CSV && style->format != MILL_WRITER_TSV)
    return;
  for (guint i = 0; i < style->n_columns; i++)
    {
      mill_buffer_append_text (out, i > 0 ? get_separator (style) : "");
      mill_cell_append_name (style, &style->columns[i], out);
    }
  mill_buffer_append_text (out, style->line_end);
}

static guint64
get_values (const MillColumn *column, gsize first, guint64 rows)
{
  guint64 validity;

  memcpy (&validity, column->validity.data + first / 8, sizeof validity);
  return validity & rows;
}

/* Takes the Strings of a chunk straight from their column, if none needs any change. */
static gboolean
borrow_strings (MillWriter *self,
                MillColumnFormatter *formatter,
                const MillColumn *column,
                gsize n_rows)
{
  const MillWriterStyle *style = self->style;
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data + self->chunk.first;
  const MillCell all = { column->data.data + offsets[0], (gsize) (offsets[n_rows] - offsets[0]) };
  const guint64 values = get_values (column, self->chunk.first, G_MAXUINT64);
  gsize *const starts = formatter->offsets;
  gsize length_bits = 0;
  gsize n_empty = 0;

  if (mill_cell_may_need_care (style, all) || mill_cell_may_end_data (style, all))
    return FALSE;
  starts[0] = (gsize) offsets[0];
  for (gsize i = 0; i < n_rows; i++)
    {
      starts[i + 1] = (gsize) offsets[i + 1];
      length_bits |= (gsize) (offsets[i + 1] - offsets[i]);
      n_empty += offsets[i + 1] == offsets[i];
    }
  /* In CSV, one that is empty and no null is enclosed. */
  if (style->format == MILL_WRITER_CSV
      && n_empty > (gsize) __builtin_popcountll (~values << (MILL_CHUNK_ROWS - n_rows)))
    return FALSE;
  formatter->text = column->data.data;
  formatter->length_bits = length_bits;
  return TRUE;
}

/* Whether a row that is not null is written as one all the same. */
static gboolean
counts_as_null (const MillWriterStyle *style,
                const MillWriterColumn *spec,
                const MillColumn *column,
                gsize row)
{
  gsize size_bytes = 1;

  if (style->takes_empty_as_null && spec->field->type == MILL_ROW_STRING && spec->null_text != NULL)
    mill_column_get_bytes (column, row, &size_bytes);
  return size_bytes == 0;
}

/* Like the next two, it returns FALSE once the chunk turns out to be large. */
static inline gboolean
print_value (MillWriter *self, MillColumnFormatter *formatter, const MillColumn *column, gsize row)
{
  const MillWriterStyle *style = self->style;
  const MillWriterColumn *spec = formatter->spec;

  if (formatter->json_printer != NULL)
    mill_json_printer_append (formatter->json_printer, column, row, &self->ready);
  else if (counts_as_null (style, spec, column, row))
    mill_cell_append_null (style, spec, &self->ready);
  else
    {
      const MillCell cell
          = mill_cell_print (style, spec, formatter->printer, column, row, &self->chunk.scratch);

      if (cell.size_bytes > LARGE_CHUNK_BYTES)
        return FALSE;
      mill_cell_append (style, spec, cell, &self->ready);
    }
  return self->ready.size_bytes <= LARGE_CHUNK_BYTES;
}

static gboolean
print_values (MillWriter *self,
              MillColumnFormatter *formatter,
              const MillColumn *column,
              gsize n_rows)
{
  formatter->text = NULL;
  formatter->length_bits = 0;
  formatter->offsets[0] = self->ready.size_bytes;
  for (gsize i = 0, row = self->chunk.first; i < n_rows; i++, row++)
    {
      if (!mill_column_is_null (column, row) && !print_value (self, formatter, column, row))
        return FALSE;
      formatter->offsets[i + 1] = self->ready.size_bytes;
      formatter->length_bits |= formatter->offsets[i + 1] - formatter->offsets[i];
    }
  return TRUE;
}

/* Sets @starts to where each line goes, and one more to the end of their room. */
static gboolean
prepare_chunk (MillWriter *self, const MillBatch *batch, gsize n_rows, gsize *restrict starts)
{
  const gsize line_bytes = self->line_bytes;

  for (gsize i = 0; i <= n_rows; i++)
    starts[i] = i * line_bytes;
  self->ready.size_bytes = 0;
  for (MillColumnFormatter *formatter = self->formatters;
       formatter < self->formatters + self->style->n_columns; formatter++)
    {
      const MillColumn *column = batch->columns[formatter->spec->source];

      if (formatter->offsets == NULL)
        continue;
      if ((!formatter->takes_strings || !borrow_strings (self, formatter, column, n_rows))
          && !print_values (self, formatter, column, n_rows))
        return FALSE;
      set_quoted (formatter, formatter->is_json && formatter->text != NULL);

      const gsize *const offsets = formatter->offsets;
      const gsize base = offsets[0];

      for (gsize i = 1; i <= n_rows; i++)
        starts[i] += offsets[i] - base;
    }
  mill_buffer_reserve (&self->ready, 0);
  return TRUE;
}

/* Appends nothing, and returns FALSE, if the chunk turns out to be large. */
static gboolean
append_chunk (MillWriter *self, const MillBatch *batch, gsize n_rows, MillBuffer *out)
{
  const guint64 rows = G_MAXUINT64 >> (MILL_CHUNK_ROWS - n_rows);
  MillRowChunk *chunk = &self->chunk;
  const gsize first = chunk->first;
  gsize starts[MILL_CHUNK_ROWS + 1];

  if (!prepare_chunk (self, batch, n_rows, starts))
    {
      mill_buffer_clear (&self->ready);
      return FALSE;
    }

  guint8 *const lines = mill_buffer_reserve (&self->lines, starts[n_rows]);

  for (gsize i = 0; i < n_rows; i++)
    chunk->ends[i] = lines + starts[i];
  for (MillColumnFormatter *formatter = self->formatters;
       formatter < self->formatters + self->style->n_columns; formatter++)
    {
      const MillColumn *column = batch->columns[formatter->spec->source];
      const guint64 values = get_values (column, first, rows);

      formatter->text = formatter->text != NULL ? formatter->text : self->ready.data;
      mill_column_formatter_add_constant (&formatter->long_lead, chunk, rows);
      formatter->add (formatter, column, chunk, values);
      mill_column_formatter_add_constant (&formatter->null_text, chunk, rows & ~values);
    }

  const gsize line_end_bytes = self->line_end.size_bytes;
  guint8 *end = mill_buffer_reserve (out, starts[n_rows]);
  guint8 line_end[4];

  memcpy (line_end, self->line_end.data, sizeof line_end);
  for (gsize i = 0; i < n_rows; i++)
    {
      end = mempcpy (end, lines + starts[i], (gsize) (chunk->ends[i] - lines) - starts[i]);
      memcpy (end, line_end, sizeof line_end);
      end += line_end_bytes;
    }
  mill_buffer_set_end (out, end);
  return TRUE;
}

/* As far as the bytes in the columns tell. */
static gboolean
is_large_chunk (const MillWriter *self, const MillBatch *batch, gsize n_rows)
{
  gsize size_bytes = n_rows * self->line_bytes;

  for (guint i = 0; i < self->style->n_columns; i++)
    {
      const MillColumn *column = batch->columns[self->style->columns[i].source];
      const gint32 *offsets = (gconstpointer) column->values.data;

      if (column->data.size_bytes > 0)
        size_bytes += (gsize) (offsets[self->chunk.first + n_rows] - offsets[self->chunk.first]);
    }
  return size_bytes > LARGE_CHUNK_BYTES;
}

/* Appends what @formatter adds to line @i of the chunk. */
static gboolean
stream_value (MillWriter *self,
              MillColumnFormatter *formatter,
              const MillColumn *column,
              gsize i,
              MillTextSink *sink,
              GError **error)
{
  const gsize row = self->chunk.first + i;
  MillBuffer *out = sink->text;

  mill_buffer_append (out, formatter->long_lead.data, formatter->long_lead.size_bytes);
  if (mill_column_is_null (column, row)
      || counts_as_null (self->style, formatter->spec, column, row))
    mill_buffer_append (out, formatter->null_text.data, formatter->null_text.size_bytes);
  else if (formatter->offsets == NULL)
    {
      self->chunk.ends[i] = mill_buffer_reserve (out, BOUNDED_VALUE_BYTES);
      formatter->add (formatter, column, &self->chunk, G_GUINT64_CONSTANT (1) << i);
      mill_buffer_set_end (out, self->chunk.ends[i]);
    }
  else
    {
      set_quoted (formatter, FALSE);
      mill_buffer_append (out, formatter->lead, formatter->lead_bytes);
      if (formatter->json_printer != NULL)
        mill_json_printer_append (formatter->json_printer, column, row, out);
      else if (!mill_cell_stream (self->style, formatter->spec, formatter->printer, column, row,
                                  &self->chunk.scratch, sink, error))
        return FALSE;
      if (!mill_cell_check_whole (formatter->spec, sink->text->size_bytes, error))
        return FALSE;
    }
  return mill_text_sink_drain_if_full (sink, error);
}

static gboolean
stream_chunk (MillWriter *self,
              const MillBatch *batch,
              gsize n_rows,
              MillTextSink *sink,
              GError **error)
{
  for (gsize i = 0; i < n_rows; i++)
    {
      for (MillColumnFormatter *formatter = self->formatters;
           formatter < self->formatters + self->style->n_columns; formatter++)
        if (!stream_value (self, formatter, batch->columns[formatter->spec->source], i, sink,
                           error))
          return FALSE;
      mill_buffer_append (sink->text, self->line_end.data, self->line_end.size_bytes);
    }
  return TRUE;
}

gboolean
mill_writer_append_rows (MillWriter *self,
                         const MillBatch *batch,
                         MillTextSink *sink,
                         GError **error)
{
  for (gsize first = 0; first < batch->n_rows; first += self->chunk_rows)
    {
      const gsize n_rows = MIN (self->chunk_rows, batch->n_rows - first);

      self->chunk.first = first;
      if (!mill_text_sink_drain_if_full (sink, error))
        return FALSE;
      if ((is_large_chunk (self, batch, n_rows) || !append_chunk (self, batch, n_rows, sink->text))
          && !stream_chunk (self, batch, n_rows, sink, error))
        return FALSE;
    }
  return TRUE;
}
