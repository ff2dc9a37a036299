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
 * @follows_pdi: In CSV, only a String is enclosed, and not for a line break or for being empty. An
 *   empty String is a null, and a Binary is its own bytes.
 * @line_end: At most two bytes.
 */
typedef struct
{
  MillWriterFormat format;
  const char *separator;
  const char *enclosure;
  MillEnclose enclose;
  gboolean follows_pdi;
  gboolean for_spreadsheet;
  const char *line_end;
  GTimeZone *zone;
  MillWriterColumn *columns;
  guint n_columns;
} MillWriterStyle;

/* Turns rows into lines of text, each on its own. One thread uses it at a time. */
typedef struct _MillWriter MillWriter;

/* Borrows @style. Fails with MILL_ERROR_SETTINGS on a bad mask or zone. */
MILL_INTERNAL MillWriter *mill_writer_new (const MillWriterStyle *style, GError **error);
MILL_INTERNAL void mill_writer_free (MillWriter *writer);

/* Appends the line of names, if the format has one. */
MILL_INTERNAL void mill_writer_append_header (MillWriter *writer, MillBuffer *out);

/* Appends some lines, from row @first on, and returns the row to pass next. The first is 0. */
MILL_INTERNAL gsize mill_writer_append_some (MillWriter *writer,
                                             const MillBatch *batch,
                                             gsize first,
                                             MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillWriter, mill_writer_free)

G_END_DECLS
