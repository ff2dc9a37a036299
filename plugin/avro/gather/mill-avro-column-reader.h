#pragma once

#include "mill-avro-kernels.h"
#include "mill-avro-plan.h"
#include "mill-avro-print.h"

G_BEGIN_DECLS

/* Reads the values at some marks into a column of their origin's own storage. */

/* A value that became null or, if @is_repair, had bytes replaced. */
typedef struct
{
  guint32 row;
  guint32 column;
  gboolean is_repair;
  /* May be NULL after the first of a selection's column. */
  char *reason;
} MillAvroFault;

/* What one thread's readers share. */
typedef struct
{
  const MillAvroKernels *kernels;
  const guint8 *base;
  MillAvroPrinter printer;
  /* MillAvroFault, whose @row counts the marks. */
  GArray *faults;
  guint column;
} MillAvroReading;

typedef struct _MillAvroColumnReader MillAvroColumnReader;

struct _MillAvroColumnReader
{
  const MillAvroOrigin *origin;

  /*< private >*/
  void (*read) (const MillAvroColumnReader *reader,
                MillAvroReading *reading,
                MillAvroMarks marks,
                guint n,
                const guint8 *validity,
                MillColumn *out);
  MillAvroSymbols symbols;
};

void mill_avro_reading_init (MillAvroReading *reading, MillAvroStyle style, GTimeZone *zone);
void mill_avro_reading_clear (MillAvroReading *reading);

/* Takes @reason. */
void
mill_avro_reading_add_fault (MillAvroReading *reading, guint row, gboolean is_repair, char *reason);

/* Ends the value of @row, which was printed at the end of @out's data: as null, if printing failed.
 */
void mill_avro_reading_end_printed (MillAvroReading *reading, guint row, MillColumn *out);

void mill_avro_column_reader_init (MillAvroColumnReader *reader, const MillAvroOrigin *origin);
void mill_avro_column_reader_clear (MillAvroColumnReader *reader);

/* Appends a row for each of at most MILL_AVRO_SELECTION_ROWS marks. */
void mill_avro_column_reader_read (const MillAvroColumnReader *reader,
                                   MillAvroReading *reading,
                                   MillAvroMarks marks,
                                   guint n,
                                   gboolean has_gaps,
                                   MillColumn *out);

G_END_DECLS
