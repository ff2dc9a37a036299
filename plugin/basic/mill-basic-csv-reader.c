/* libcsv is fed one line at a time, which gives line numbers and lets reading go on after a
 * malformed line. */

#include "config.h"

#include <csv.h>
#include <glib/gi18n-lib.h>

#include "mill-basic-csv-reader.h"
#include "mill-error.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-utf8.h"

#define CHUNK_BYTES (64 * 1024)
#define STRICT_OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL)

/* No byte of UTF-8, so it stands for no enclosure. */
#define NO_ENCLOSURE 0xff

struct _MillCsvReader
{
  MillSource *source;
  MillCsvDialect dialect;
  GConverter *decoder;
  gint64 offset;
  gboolean has_ended;

  MillBuffer undecoded;
  MillBuffer text;
  gsize position;
  gint64 n_lines;
  gboolean has_first_line;

  struct csv_parser parser;
  gboolean has_record;
  MillBuffer cell_text;
  MillBuffer cells;
  char *fault;
  MillCsvRecord record;
};

typedef struct
{
  const char *text;
  /* Without the line end. */
  gsize size_bytes;
  gsize end_bytes;
} Line;

static int
is_never_space (unsigned char byte)
{
  return 0;
}

static void
reset_parser (MillCsvReader *reader)
{
  struct csv_parser *parser = &reader->parser;

  csv_free (parser);
  csv_init (parser, STRICT_OPTIONS);
  csv_set_blk_size (parser, CHUNK_BYTES);
  csv_set_realloc_func (parser, g_realloc);
  csv_set_free_func (parser, g_free);
  csv_set_delim (parser, reader->dialect.separator);
  csv_set_quote (parser, reader->dialect.enclosure != 0 ? reader->dialect.enclosure : NO_ENCLOSURE);
  if (reader->dialect.spaces != MILL_CSV_DROP_SPACES)
    csv_set_space_func (parser, is_never_space);
}

MillCsvReader *
mill_csv_reader_new (MillSource *source, const MillCsvDialect *dialect, GError **error)
{
  g_autoptr (MillCsvReader) reader = g_new0 (MillCsvReader, 1);
  const char *encoding = dialect->encoding;

  reader->source = mill_source_ref (source);
  reader->dialect = *dialect;
  reset_parser (reader);
  if (encoding == NULL || *encoding == '\0' || g_ascii_strcasecmp (encoding, "UTF-8") == 0)
    return g_steal_pointer (&reader);

  reader->decoder = (GConverter *) g_charset_converter_new ("UTF-8", encoding, NULL);
  if (reader->decoder == NULL)
    {
      mill_fail_quoting (error, _ ("encoding: %s is not a known encoding"), encoding);
      return NULL;
    }
  return g_steal_pointer (&reader);
}

void
mill_csv_reader_free (MillCsvReader *reader)
{
  csv_free (&reader->parser);
  mill_buffer_clear (&reader->undecoded);
  mill_buffer_clear (&reader->text);
  mill_buffer_clear (&reader->cell_text);
  mill_buffer_clear (&reader->cells);
  g_clear_object (&reader->decoder);
  mill_source_unref (reader->source);
  g_free (reader->fault);
  g_free (reader);
}

const char *
mill_csv_reader_get_name (const MillCsvReader *reader)
{
  return mill_source_get_name (reader->source);
}

static void
drop_start (MillBuffer *buffer, gsize n_bytes)
{
  if (n_bytes == 0)
    return;
  buffer->size_bytes -= n_bytes;
  memmove (buffer->data, buffer->data + n_bytes, buffer->size_bytes);
}

/* A character that the end of a chunk has cut stays in @undecoded. */
static gboolean
decode (MillCsvReader *reader, GError **error)
{
  g_autoptr (GError) failure = NULL;
  const gsize room_bytes = reader->undecoded.size_bytes * 4 + 16;
  gsize n_read = 0;
  gsize n_written = 0;

  if (reader->undecoded.size_bytes == 0)
    return TRUE;
  g_converter_convert (reader->decoder, reader->undecoded.data, reader->undecoded.size_bytes,
                       mill_buffer_reserve (&reader->text, room_bytes), room_bytes,
                       G_CONVERTER_NO_FLAGS, &n_read, &n_written, &failure);
  if (failure == NULL)
    {
      reader->text.size_bytes += n_written;
      drop_start (&reader->undecoded, n_read);
      reader->has_ended &= reader->undecoded.size_bytes == 0;
      return TRUE;
    }
  if (!reader->has_ended && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    return TRUE;
  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("%s: line %lld is not %s text; check the setting `encoding`"),
               mill_csv_reader_get_name (reader), (long long) reader->n_lines + 1,
               reader->dialect.encoding);
  return FALSE;
}

static gboolean
refill (MillCsvReader *reader, GCancellable *cancellable, GError **error)
{
  MillBuffer *target = reader->decoder != NULL ? &reader->undecoded : &reader->text;
  gssize n_bytes;

  drop_start (&reader->text, reader->position);
  reader->position = 0;
  if (reader->text.size_bytes + reader->cell_text.size_bytes + reader->cells.size_bytes
          + reader->parser.entry_pos
      > MILL_LIMIT_CSV_RECORD_BYTES)
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_DATA,
          _ ("%s: line %lld: the record is longer than the limit of %lld bytes; a closing quote may be missing"),
          mill_csv_reader_get_name (reader), (long long) reader->record.line,
          MILL_LIMIT_CSV_RECORD_BYTES);
      return FALSE;
    }

  n_bytes
      = mill_source_read (reader->source, reader->offset, mill_buffer_reserve (target, CHUNK_BYTES),
                          1, CHUNK_BYTES, cancellable, error);
  if (n_bytes < 0)
    return FALSE;
  target->size_bytes += n_bytes;
  reader->offset += n_bytes;
  reader->has_ended = n_bytes == 0;
  return reader->decoder == NULL || decode (reader, error);
}

/* A line ends in LF, CRLF or CR. At the end of the source, the line has no text. */
static gboolean
read_line (MillCsvReader *reader, Line *line, GCancellable *cancellable, GError **error)
{
  const char *text;
  gsize n_left;
  gsize size = 0;

  for (;;)
    {
      n_left = reader->text.size_bytes - reader->position;
      text = (const char *) mill_buffer_reserve (&reader->text, 0) - n_left;
      while (size < n_left && text[size] != '\n' && text[size] != '\r')
        size++;
      if (reader->has_ended || size + 1 < n_left || (size < n_left && text[size] == '\n'))
        break;
      if (!refill (reader, cancellable, error))
        return FALSE;
    }

  *line = (Line){ n_left > 0 ? text : NULL, size, size < n_left };
  if (size + 1 < n_left && text[size] == '\r' && text[size + 1] == '\n')
    line->end_bytes = 2;
  reader->position += size + line->end_bytes;
  if (reader->n_lines++ == 0 && size >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0)
    {
      line->text += 3;
      line->size_bytes -= 3;
    }
  return TRUE;
}

static void
on_cell (void *text, size_t size_bytes, void *user_data)
{
  MillCsvReader *reader = user_data;
  const MillCsvCell cell = { reader->cell_text.size_bytes, size_bytes, text == NULL };

  /* One more than the limit is what a separator at the end of a line gives. */
  if (reader->cells.size_bytes / sizeof cell > MILL_LIMIT_COLUMNS)
    {
      if (reader->fault == NULL)
        reader->fault = g_strdup_printf (_ ("there are more columns than the limit of %d"),
                                         MILL_LIMIT_COLUMNS);
      return;
    }
  if (text != NULL)
    mill_buffer_append (&reader->cell_text, text, size_bytes);
  mill_buffer_append (&reader->cells, &cell, sizeof cell);
}

static void
on_record (int terminator, void *user_data)
{
  ((MillCsvReader *) user_data)->has_record = TRUE;
}

/* Takes @fault. */
static void
give_up_record (MillCsvReader *reader, char *fault)
{
  g_free (reader->fault);
  reader->fault = fault;
  reader->has_record = TRUE;
  reset_parser (reader);
}

/* libcsv's lenient mode would take text after a closing quote as part of the value, and swallow
 * lines up to the next quote. So it is lenient only for a quote inside an unenclosed value. */
static void
parse_line (MillCsvReader *reader, const Line *line)
{
  struct csv_parser *parser = &reader->parser;
  const gsize size = line->size_bytes + line->end_bytes;
  gsize done = 0;

  while ((done += csv_parse (parser, line->text + done, size - done, on_cell, on_record, reader))
         < size)
    {
      if (parser->quoted)
        {
          g_autofree char *quoted = mill_message_quote (line->text, line->size_bytes);

          give_up_record (
              reader,
              g_strdup_printf (
                  _ ("text follows a closing quote in %s; a quote inside an enclosed value must be doubled"),
                  quoted));
          return;
        }
      csv_set_opts (parser, STRICT_OPTIONS & ~CSV_STRICT);
      done += csv_parse (parser, line->text + done, 1, on_cell, on_record, reader);
      csv_set_opts (parser, STRICT_OPTIONS);
    }
}

/* Takes the usual separator that occurs most often outside quotes. */
static gboolean
choose_separator (MillCsvReader *reader, const Line *line, GError **error)
{
  gsize counts[256] = { 0 };
  gboolean is_enclosed = FALSE;
  guint8 best = ',';
  guint8 rival = 0;

  for (gsize i = 0; i < line->size_bytes; i++)
    {
      is_enclosed ^= line->text[i] == reader->dialect.enclosure;
      counts[(guint8) line->text[i]] += !is_enclosed;
    }
  for (const guint8 *other = (const guint8 *) ";\t|"; *other != '\0'; other++)
    {
      if (counts[*other] > counts[best])
        {
          best = *other;
          rival = 0;
        }
      else if (counts[*other] > 0 && counts[*other] == counts[best])
        rival = *other;
    }
  if (rival != 0)
    {
      g_autofree char *first = mill_message_quote ((const char *) &best, 1);
      g_autofree char *second = mill_message_quote ((const char *) &rival, 1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("%s: line %lld could be separated by %s or by %s; set `separator`"),
                   mill_csv_reader_get_name (reader), (long long) reader->n_lines, first, second);
      return FALSE;
    }
  reader->dialect.separator = (char) best;
  return TRUE;
}

/* Whether there is a space after each separator, as people type it. */
static gboolean
is_spaced (const MillCsvReader *reader, const Line *line)
{
  gboolean is_enclosed = FALSE;
  gboolean has_separator = FALSE;

  for (gsize i = 0; i + 1 < line->size_bytes; i++)
    {
      is_enclosed ^= line->text[i] == reader->dialect.enclosure;
      if (is_enclosed || line->text[i] != reader->dialect.separator)
        continue;
      if (line->text[i + 1] != ' ')
        return FALSE;
      has_separator = TRUE;
    }
  return has_separator;
}

static gboolean
learn_dialect (MillCsvReader *reader, const Line *line, GError **error)
{
  if (reader->dialect.separator == 0 && !choose_separator (reader, line, error))
    return FALSE;
  reader->has_first_line = TRUE;
  if (reader->dialect.spaces == MILL_CSV_GUESS_SPACES && is_spaced (reader, line))
    reader->dialect.spaces = MILL_CSV_DROP_SPACES;
  reset_parser (reader);
  return TRUE;
}

static gboolean
take_line (MillCsvReader *reader, const Line *line, GError **error)
{
  /* Excel's way to state the separator. */
  if (reader->n_lines == 1 && line->size_bytes == 5 && memcmp (line->text, "sep=", 4) == 0
      && (guint8) line->text[4] < 0x80)
    {
      if (reader->dialect.separator == 0)
        reader->dialect.separator = line->text[4];
      reset_parser (reader);
      return TRUE;
    }
  if (line->size_bytes == 0 && !reader->parser.quoted)
    {
      reader->has_record = line->end_bytes > 0;
      return TRUE;
    }
  if (!reader->has_first_line && !learn_dialect (reader, line, error))
    return FALSE;

  if (mill_utf8_is_valid ((const guint8 *) line->text, line->size_bytes))
    parse_line (reader, line);
  else
    {
      g_autofree char *quoted = mill_message_quote (line->text, line->size_bytes);

      give_up_record (
          reader, g_strdup_printf (
                      _ ("%s is not UTF-8; set `encoding`, for example to windows-1252 or UTF-16"),
                      quoted));
    }
  return TRUE;
}

gboolean
mill_csv_reader_next (MillCsvReader *reader,
                      const MillCsvRecord **record,
                      GCancellable *cancellable,
                      GError **error)
{
  *record = NULL;
  reader->has_record = FALSE;
  reader->cell_text.size_bytes = 0;
  reader->cells.size_bytes = 0;
  g_clear_pointer (&reader->fault, g_free);

  while (!reader->has_record)
    {
      Line line;

      /* Only an enclosed value carries a record over the end of a line. */
      if (!reader->parser.quoted)
        reader->record.line = reader->n_lines + 1;
      if (!read_line (reader, &line, cancellable, error))
        return FALSE;
      if (line.text != NULL && reader->n_lines > reader->dialect.skip_lines
          && !take_line (reader, &line, error))
        return FALSE;
      if (line.end_bytes > 0 || reader->has_record)
        continue;

      if (csv_fini (&reader->parser, on_cell, on_record, reader) != 0)
        give_up_record (reader, g_strdup (_ ("a quote opens here and is never closed")));
      if (!reader->has_record)
        return TRUE;
    }

  reader->record.text
      = (const char *) mill_buffer_reserve (&reader->cell_text, 0) - reader->cell_text.size_bytes;
  reader->record.size_bytes = reader->cell_text.size_bytes;
  reader->record.cells = (gconstpointer) reader->cells.data;
  reader->record.n_cells = reader->cells.size_bytes / sizeof (MillCsvCell);
  reader->record.fault = reader->fault;
  *record = &reader->record;
  return TRUE;
}
