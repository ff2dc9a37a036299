#pragma once

#include "mill-avro-kernels.h"
#include "mill-avro-plan.h"
#include "mill-avro-print.h"

G_BEGIN_DECLS

/* Reads the values at some marks into a column of their origin's own storage. */

/* The choices of the setting `field-error`. */
typedef enum
{
  /* As FAIL, but an UNMATCHED_DATE becomes null. */
  MILL_AVRO_FIELD_ERROR_AUTO,
  MILL_AVRO_FIELD_ERROR_NULL,
  MILL_AVRO_FIELD_ERROR_SKIP,
  MILL_AVRO_FIELD_ERROR_FAIL,
} MillAvroFieldError;

/* From the gravest to the mildest. */
typedef enum
{
  /* The value does not convert, and its column has a null. */
  MILL_AVRO_FAULT_UNCONVERTED,
  /* The same for text that does not match the mask of a Date or Timestamp. */
  MILL_AVRO_FAULT_UNMATCHED_DATE,
  /* Bytes that are not UTF-8 were replaced, on request. */
  MILL_AVRO_FAULT_REPAIRED,
} MillAvroFaultKind;

typedef struct
{
  guint32 row;
  guint32 column;
  /* The part of a nested column, or NULL. */
  const MillAvroNode *node;
  MillAvroFaultKind kind;
  /* May be NULL after the first of a selection's column, unless it costs its row. */
  char *reason;
} MillAvroFault;

/* What one thread's readers share. */
typedef struct
{
  const MillAvroKernels *kernels;
  const guint8 *base;
  MillAvroPrinter printer;
  MillAvroFieldError field_error;
  /* MillAvroFault, whose @row counts the marks. */
  GArray *faults;
  /* What is being read. */
  guint column;
  const MillAvroNode *node;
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
void mill_avro_reading_add_fault (MillAvroReading *reading,
                                  guint row,
                                  MillAvroFaultKind kind,
                                  char *reason);

/* Whether such a fault costs its row, or the run. */
gboolean mill_avro_reading_loses_row (const MillAvroReading *reading, MillAvroFaultKind kind);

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
