#include "config.h"

#include "mill-writer-cell.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-json-printer.h"
#include "mill-message.h"
#include "mill-notation.h"
#include "mill-text.h"

/* A long value is escaped so many bytes at a time. Base64 needs a multiple of three. */
#define SLICE_BYTES ((gsize) 3 * 32 * 1024)

#define END_OF_DATA "\\."

/* The compiler makes this SSE2 or NEON, which every x86-64 or AArch64 processor has. */
typedef guint8 Bytes __attribute__ ((vector_size (16)));
typedef gint8 Marks __attribute__ ((vector_size (16)));

MillPrinter *
mill_cell_new_printer (const MillWriterStyle *style, const MillWriterColumn *spec, GError **error)
{
  MillPrinter *printer = mill_printer_new (spec->field, style->zone, error);

  if (printer == NULL)
    {
      g_autofree char *name = mill_message_quote (spec->field->name, -1);

      g_prefix_error (error, _ ("field %s: "), name);
    }
  return printer;
}

static MillCell
fit (MillCell cell, gsize n_characters, MillBuffer *scratch)
{
  gsize size_bytes = 0;

  for (; n_characters > 0 && size_bytes < cell.size_bytes; n_characters--)
    size_bytes += (gsize) g_utf8_skip[cell.data[size_bytes]];
  if (n_characters == 0)
    return (MillCell){ cell.data, size_bytes };

  mill_buffer_append (scratch, cell.data, size_bytes);
  memset (mill_buffer_reserve (scratch, n_characters), ' ', n_characters);
  return (MillCell){ scratch->data, size_bytes + n_characters };
}

MillCell
mill_cell_print (const MillWriterStyle *style,
                 const MillWriterColumn *spec,
                 MillPrinter *printer,
                 const MillColumn *column,
                 gsize row,
                 MillBuffer *scratch)
{
  const MillRowType type = spec->field->type;
  MillCell cell;

  scratch->size_bytes = 0;
  if (type != MILL_ROW_STRING && !(type == MILL_ROW_BINARY && style->has_raw_binary))
    {
      mill_buffer_reserve (scratch, 0);
      mill_printer_append (printer, column, row, scratch);
      return (MillCell){ scratch->data, scratch->size_bytes };
    }

  cell.data = mill_column_get_bytes (column, row, &cell.size_bytes);
  while (spec->trims_left && cell.size_bytes > 0 && g_ascii_isspace (*cell.data))
    cell = (MillCell){ cell.data + 1, cell.size_bytes - 1 };
  while (spec->trims_right && cell.size_bytes > 0
         && g_ascii_isspace (cell.data[cell.size_bytes - 1]))
    cell.size_bytes--;
  return spec->length >= 0 ? fit (cell, (gsize) spec->length, scratch) : cell;
}

static inline Bytes
load (const guint8 *text)
{
  Bytes bytes;

  memcpy (&bytes, text, sizeof bytes);
  return bytes;
}

static inline Marks
mark (const guint8 *text, guint8 one, guint8 other)
{
  const Bytes bytes = load (text);

  return (bytes < ' ') | (bytes == one) | (bytes == other);
}

static inline Marks
mark_first (gint8 n_bytes)
{
  return (Marks){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 } < n_bytes;
}

/* Whether there is a control character, @one or @other. */
static inline gboolean
holds_any (MillCell cell, guint8 one, guint8 other)
{
  const gint8 n_in_tail = (gint8) (cell.size_bytes % sizeof (Bytes));
  const guint8 *const tail = cell.data + cell.size_bytes - n_in_tail;
  Marks found = mark (tail, one, other) & mark_first (n_in_tail);
  guint64 halves[2];

  for (const guint8 *next = cell.data; next < tail; next += sizeof (Bytes))
    found |= mark (next, one, other);
  memcpy (halves, &found, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

gboolean
mill_cell_may_need_care (const MillWriterStyle *style, MillCell cell)
{
  if (style->format == MILL_WRITER_CSV)
    return *style->enclosure != '\0'
           && holds_any (cell, (guint8) *style->separator, (guint8) *style->enclosure);
  return style->format != MILL_WRITER_LINES
         && holds_any (cell, '\\', style->format == MILL_WRITER_JSONL ? '"' : '\\');
}

static gboolean
holds (MillCell cell, const char *part, gsize part_bytes)
{
  return part_bytes > 0 && memmem (cell.data, cell.size_bytes, part, part_bytes) != NULL;
}

gboolean
mill_cell_may_end_data (const MillWriterStyle *style, MillCell cell)
{
  return style->n_columns == 1 && style->format == MILL_WRITER_CSV
         && holds (cell, END_OF_DATA, strlen (END_OF_DATA));
}

static gboolean
needs_enclosure (const MillWriterStyle *style, MillCell cell)
{
  const char *const separator = style->separator;

  /* A spreadsheet may split at these too, and take what follows for a formula. */
  if (style->for_spreadsheet && (holds (cell, ";", 1) || holds_any (cell, ',', ',')))
    return TRUE;
  if (!mill_cell_may_need_care (style, cell))
    return FALSE;
  if (holds (cell, style->enclosure, strlen (style->enclosure)))
    return TRUE;
  if (style->encloses_only_strings)
    return holds (cell, separator, strlen (separator));
  /* Part of a long separator could join the real one after it. */
  return holds (cell, separator, *separator != '\0' ? (gsize) g_utf8_skip[(guint8) *separator] : 0)
         || holds (cell, "\n", 1) || holds (cell, "\r", 1);
}

static gboolean
is_enclosed (const MillWriterStyle *style,
             const MillWriterColumn *spec,
             MillCell cell,
             gboolean is_name)
{
  const gboolean is_string
      = spec->field->type == MILL_ROW_STRING || mill_storage_is_nested (spec->field->storage);

  if (style->format != MILL_WRITER_CSV || *style->enclosure == '\0')
    return FALSE;
  if (style->encloses_only_strings)
    return cell.size_bytes > 0
           && ((is_string && style->enclose != MILL_ENCLOSE_NEEDED)
               || ((is_string || is_name) && needs_enclosure (style, cell)));
  if (style->enclose == MILL_ENCLOSE_ALL
      || (style->enclose == MILL_ENCLOSE_STRINGS && (is_string || is_name)))
    return TRUE;
  /* No value may look like a null. */
  return cell.size_bytes == 0 || needs_enclosure (style, cell)
         || (cell.size_bytes == strlen (END_OF_DATA) && mill_cell_may_end_data (style, cell))
         || (spec->null_text != NULL && strlen (spec->null_text) == cell.size_bytes
             && memcmp (spec->null_text, cell.data, cell.size_bytes) == 0);
}

/* A bit for each of the first @n_bytes of 16, set where it is @one or @other. The others may be a
 * buffer's uninitialised slack, so they are masked before the sum mixes them in. */
static inline guint32
find_bytes (const guint8 *text, gint8 n_bytes, guint8 one, guint8 other)
{
  const Bytes weights = { 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128 };
  const Bytes found
      = (Bytes) (((load (text) == one) | (load (text) == other)) & mark_first (n_bytes)) & weights;
  /* Multiplying by this sums a word's bytes in its highest. */
  const guint64 ones = G_GUINT64_CONSTANT (0x0101010101010101);
  guint64 halves[2];

  memcpy (halves, &found, sizeof halves);
  return (guint32) (halves[0] * ones >> 56 | halves[1] * ones >> 56 << 8);
}

/* Puts @escape before each @escape and each @other. JSON text has one every few bytes, so this
 * moves whole runs with copies of a fixed size, in a fifth of the instructions of a loop over
 * bytes. */
static inline void
append_escaping (MillCell cell, guint8 escape, guint8 other, MillBuffer *out)
{
  guint8 *end = mill_buffer_reserve (out, 2 * cell.size_bytes);

  for (gsize done = 0; done < cell.size_bytes; done += 32)
    {
      const guint8 *const window = cell.data + done;
      const gsize n_bytes = MIN (cell.size_bytes - done, 32);
      guint32 found = find_bytes (window, (gint8) n_bytes, escape, other)
                      | find_bytes (window + 16, (gint8) ((gint8) n_bytes - 16), escape, other)
                            << 16;

      memcpy (end, window, 32);
      for (; found != 0; found &= found - 1)
        {
          const gsize place = (gsize) __builtin_ctz (found);

          end[place] = escape;
          memcpy (++end + place, window + place, 32);
        }
      end += n_bytes;
    }
  mill_buffer_set_end (out, end);
}

static void
append_json_escaped (MillCell cell, MillBuffer *out)
{
  const gsize start = out->size_bytes;

  if (!holds_any (cell, '\0', '\0'))
    {
      append_escaping (cell, '\\', '"', out);
      return;
    }
  /* The caller adds the quotes. */
  mill_text_append_json_string (out, cell.data, cell.size_bytes);
  out->size_bytes -= strlen ("\"\"");
  memmove (out->data + start, out->data + start + 1, out->size_bytes - start);
}

static void
append_doubling (MillCell cell, const char *enclosure, MillBuffer *out)
{
  const gsize n_bytes = strlen (enclosure);
  const guint8 *const stop = cell.data + cell.size_bytes;
  const guint8 *next = cell.data;

  if (n_bytes == 1)
    {
      append_escaping (cell, (guint8) *enclosure, (guint8) *enclosure, out);
      return;
    }
  for (const guint8 *found; (found = memmem (next, (gsize) (stop - next), enclosure, n_bytes));
       next = found + n_bytes)
    {
      mill_buffer_append (out, next, (gsize) (found - next) + n_bytes);
      mill_buffer_append (out, enclosure, n_bytes);
    }
  mill_buffer_append (out, next, (gsize) (stop - next));
}

static void
append_backslashed (MillCell cell, MillBuffer *out)
{
  static const guint8 letters[256] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\' };
  guint8 *end = mill_buffer_reserve (out, 2 * cell.size_bytes);

  for (gsize i = 0; i < cell.size_bytes; i++)
    {
      const guint8 letter = letters[cell.data[i]];

      end[0] = letter != 0 ? '\\' : cell.data[i];
      end[1] = letter;
      end += 1 + (letter != 0);
    }
  mill_buffer_set_end (out, end);
}

/* A spreadsheet takes the quotes off a value that starts with one of its own. */
static gboolean
may_be_formula (MillCell cell, gboolean is_quoted)
{
  return cell.size_bytes > 0 && *cell.data != '\0'
         && strchr (is_quoted ? "=+-@\t\r" : "=+-@\t\r\"", *cell.data) != NULL;
}

/* A value is its opening, its escaped text, and its closing. */

static inline void
append_closing (const MillWriterStyle *style, gboolean is_quoted, MillBuffer *out)
{
  if (is_quoted)
    mill_buffer_append_text (out, style->enclosure);
  else if (style->format == MILL_WRITER_JSONL)
    mill_buffer_append_byte (out, '"');
}

static inline void
append_opening (const MillWriterStyle *style,
                const MillWriterColumn *spec,
                MillCell cell,
                gboolean is_name,
                gboolean is_quoted,
                MillBuffer *out)
{
  append_closing (style, is_quoted, out);
  if (style->for_spreadsheet && (is_name || !mill_row_type_is_numeric (spec->field->type))
      && may_be_formula (cell, is_quoted))
    mill_buffer_append_byte (out, '\'');
}

static inline void
append_escaped (const MillWriterStyle *style, MillCell cell, gboolean is_quoted, MillBuffer *out)
{
  if (is_quoted)
    append_doubling (cell, style->enclosure, out);
  else if (style->format == MILL_WRITER_JSONL)
    append_json_escaped (cell, out);
  else if (style->format == MILL_WRITER_TSV && mill_cell_may_need_care (style, cell))
    append_backslashed (cell, out);
  else
    mill_buffer_append (out, cell.data, cell.size_bytes);
}

static void
append (const MillWriterStyle *style,
        const MillWriterColumn *spec,
        MillCell cell,
        gboolean is_name,
        MillBuffer *out)
{
  const gboolean is_quoted = is_enclosed (style, spec, cell, is_name);

  append_opening (style, spec, cell, is_name, is_quoted, out);
  append_escaped (style, cell, is_quoted, out);
  append_closing (style, is_quoted, out);
}

/* Takes the next slice off @rest. It ends inside neither a character nor an enclosure. */
static MillCell
take_text_slice (const MillWriterStyle *style, MillCell *rest)
{
  const gsize enclosure_bytes = strlen (style->enclosure);
  const guint8 *const start = rest->data;
  gsize size_bytes = MIN (rest->size_bytes, SLICE_BYTES);

  for (int i = 0; i < 3 && size_bytes < rest->size_bytes && (start[size_bytes] & 0xc0) == 0x80; i++)
    size_bytes++;
  if (enclosure_bytes > 1)
    {
      const gsize reach = MIN (rest->size_bytes, size_bytes + enclosure_bytes - 1);
      const guint8 *found;
      gsize done = 0;

      while ((found = memmem (start + done, reach - done, style->enclosure, enclosure_bytes)))
        done = (gsize) (found - start) + enclosure_bytes;
      size_bytes = MAX (size_bytes, done);
    }
  *rest = (MillCell){ start + size_bytes, rest->size_bytes - size_bytes };
  return (MillCell){ start, size_bytes };
}

static MillCell
take_base64_slice (MillCell *rest, MillBuffer *scratch)
{
  const gsize size_bytes = MIN (rest->size_bytes, SLICE_BYTES);

  scratch->size_bytes = 0;
  mill_buffer_reserve (scratch, 0);
  mill_text_append_base64 (scratch, rest->data, size_bytes);
  *rest = (MillCell){ rest->data + size_bytes, rest->size_bytes - size_bytes };
  return (MillCell){ scratch->data, scratch->size_bytes };
}

static gboolean
is_base64_enclosed (const MillWriterStyle *style,
                    const MillWriterColumn *spec,
                    MillCell bytes,
                    MillBuffer *scratch)
{
  do
    if (is_enclosed (style, spec, take_base64_slice (&bytes, scratch), FALSE))
      return TRUE;
  while (bytes.size_bytes > 0 && style->format == MILL_WRITER_CSV);
  return FALSE;
}

gboolean
mill_cell_check_whole (const MillWriterColumn *spec, gsize size_bytes, GError **error)
{
  if (size_bytes <= MILL_JSON_PRINTER_MOST_BYTES)
    return TRUE;

  g_autofree char *name = mill_message_quote (spec->field->name, -1);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("field %s: the text of one value is longer than the limit of %d bytes"), name,
               MILL_JSON_PRINTER_MOST_BYTES);
  return FALSE;
}

gboolean
mill_cell_stream (const MillWriterStyle *style,
                  const MillWriterColumn *spec,
                  MillPrinter *printer,
                  const MillColumn *column,
                  gsize row,
                  MillBuffer *scratch,
                  MillTextSink *sink,
                  GError **error)
{
  const gboolean is_base64 = spec->field->type == MILL_ROW_BINARY && !style->has_raw_binary;
  MillCell rest;

  if (is_base64)
    rest.data = mill_column_get_bytes (column, row, &rest.size_bytes);
  else
    rest = mill_cell_print (style, spec, printer, column, row, scratch);
  if (!mill_cell_check_whole (spec, rest.size_bytes, error))
    return FALSE;

  const gboolean is_quoted = is_base64 ? is_base64_enclosed (style, spec, rest, scratch)
                                       : is_enclosed (style, spec, rest, FALSE);

  for (gboolean is_first = TRUE; is_first || rest.size_bytes > 0; is_first = FALSE)
    {
      const MillCell slice
          = is_base64 ? take_base64_slice (&rest, scratch) : take_text_slice (style, &rest);

      if (is_first)
        append_opening (style, spec, slice, FALSE, is_quoted, sink->text);
      append_escaped (style, slice, is_quoted, sink->text);
      if (!mill_text_sink_drain_if_full (sink, error))
        return FALSE;
    }
  append_closing (style, is_quoted, sink->text);
  return TRUE;
}

void
mill_cell_append (const MillWriterStyle *style,
                  const MillWriterColumn *spec,
                  MillCell cell,
                  MillBuffer *out)
{
  append (style, spec, cell, FALSE, out);
}

static void
append_setting (const MillWriterStyle *style,
                const MillWriterColumn *spec,
                const char *text,
                gboolean is_name,
                MillBuffer *out)
{
  g_auto (MillBuffer) copy = { 0 };

  mill_buffer_append (&copy, text, strlen (text) + 1);
  append (style, spec, (MillCell){ copy.data, copy.size_bytes - 1 }, is_name, out);
}

void
mill_cell_append_name (const MillWriterStyle *style, const MillWriterColumn *spec, MillBuffer *out)
{
  append_setting (style, spec, spec->field->name, TRUE, out);
}

void
mill_cell_append_null (const MillWriterStyle *style, const MillWriterColumn *spec, MillBuffer *out)
{
  if (style->format == MILL_WRITER_JSONL)
    mill_buffer_append_text (out, "null");
  else if (spec->null_text != NULL && style->encloses_null_text)
    append_setting (style, spec, spec->null_text, FALSE, out);
  else if (spec->null_text != NULL)
    mill_buffer_append_text (out, spec->null_text);
}
