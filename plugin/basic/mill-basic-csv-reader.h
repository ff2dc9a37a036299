#pragma once

#include "mill-source.h"

G_BEGIN_DECLS

/* Cuts a source into records of cells. */
typedef struct _MillCsvReader MillCsvReader;

/* What becomes of spaces next to a separator. */
typedef enum
{
  /* They are dropped if the first line has one after every separator. */
  MILL_CSV_GUESS_SPACES,
  MILL_CSV_KEEP_SPACES,
  MILL_CSV_DROP_SPACES,
} MillCsvSpaces;

typedef struct
{
  /* 0 takes the separator from the first line. */
  char separator;
  /* 0 is none. */
  char enclosure;
  /* NULL or empty is UTF-8. */
  const char *encoding;
  gint64 skip_lines;
  MillCsvSpaces spaces;
} MillCsvDialect;

typedef struct
{
  gsize offset;
  gsize size_bytes;
  /* There is nothing, not even quotes. */
  gboolean is_bare;
} MillCsvCell;

/* Valid until the next record is read. The cells are UTF-8, at their offsets in @text. */
typedef struct
{
  /* Where it starts, from 1. */
  gint64 line;
  const char *text;
  gsize size_bytes;
  const MillCsvCell *cells;
  guint n_cells;
  /* Why the line is malformed, or NULL. The cells are then those before the fault. */
  const char *fault;
} MillCsvRecord;

MillCsvReader *
mill_csv_reader_new (MillSource *source, const MillCsvDialect *dialect, GError **error);
void mill_csv_reader_free (MillCsvReader *reader);

/* Gives the next record, or NULL at the end. A blank line is a record of no cells. */
gboolean mill_csv_reader_next (MillCsvReader *reader,
                               const MillCsvRecord **record,
                               GCancellable *cancellable,
                               GError **error);

const char *mill_csv_reader_get_name (const MillCsvReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillCsvReader, mill_csv_reader_free)

G_END_DECLS
