#pragma once

#include "mill-batch.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_WRITER_CSV,
  MILL_WRITER_TSV,
  MILL_WRITER_JSONL,
  /* For mill-writer-table.h. */
  MILL_WRITER_TABLE,
  /* The values as they are. */
  MILL_WRITER_LINES,
} MillWriterFormat;

/* Which values of a CSV file are enclosed even where nothing in them calls for it. */
typedef enum
{
  MILL_ENCLOSE_NEEDED,
  MILL_ENCLOSE_STRINGS,
  MILL_ENCLOSE_ALL,
} MillEnclose;

/* One column of the text. */
typedef struct
{
  /* Its index in a batch. */
  guint source;
  MillField *field;
  /* NULL where a null is nothing. JSON has its own. */
  const char *null_text;
  /* For a String: it loses its spaces, and is then cut or filled to @length characters, unless that
   * is -1. */
  gboolean trims_left;
  gboolean trims_right;
  int length;
} MillWriterColumn;

/**
 * MillWriterStyle:
 * @separator: For CSV, as is @enclosure. Either may be empty.
 * @encloses_only_strings: In CSV, no other type is enclosed, and no String for a line break or for
 *   being empty.
 * @encloses_null_text: The text of a null is enclosed as a value would be.
 * @takes_empty_as_null: An empty String gets the text of a null.
 * @has_raw_binary: A Binary is its own bytes, and not base64.
 * @line_end: At most two bytes.
 */
typedef struct
{
  MillWriterFormat format;
  const char *separator;
  const char *enclosure;
  MillEnclose enclose;
  gboolean encloses_only_strings;
  gboolean encloses_null_text;
  gboolean takes_empty_as_null;
  gboolean has_raw_binary;
  gboolean for_spreadsheet;
  const char *line_end;
  GTimeZone *zone;
  MillWriterColumn *columns;
  guint n_columns;
} MillWriterStyle;

/* Text is handed on in pieces of about this size. */
#define MILL_TEXT_PIECE_BYTES ((gsize) 256 * 1024)

/* Where text goes. @drain takes what is in @text, which ends on a whole character but perhaps
 * inside a line, and leaves an empty buffer there. */
typedef struct _MillTextSink MillTextSink;

struct _MillTextSink
{
  MillBuffer *text;
  gboolean (*drain) (MillTextSink *sink, GError **error);
};

static inline gboolean
mill_text_sink_drain_if_full (MillTextSink *sink, GError **error)
{
  return sink->text->size_bytes < MILL_TEXT_PIECE_BYTES || sink->drain (sink, error);
}

/* Turns rows into lines of text, each on its own. One thread uses it at a time. */
typedef struct _MillWriter MillWriter;

/* Borrows @style. Fails with MILL_ERROR_SETTINGS on a bad mask or zone. */
MILL_INTERNAL MillWriter *mill_writer_new (const MillWriterStyle *style, GError **error);
MILL_INTERNAL void mill_writer_free (MillWriter *writer);

/* Appends the line of names, if the format has one. */
MILL_INTERNAL void mill_writer_append_header (MillWriter *writer, MillBuffer *out);

/* Appends a line for each row, in a few MB of memory however long the lines are. The last piece
 * stays in @sink. It fails if the sink does, or if one nested value has over 2 GiB of text. */
MILL_INTERNAL gboolean mill_writer_append_rows (MillWriter *writer,
                                                const MillBatch *batch,
                                                MillTextSink *sink,
                                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillWriter, mill_writer_free)

G_END_DECLS
