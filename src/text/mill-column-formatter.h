#pragma once

#include "mill-json-printer.h"
#include "mill-writer-cell.h"

G_BEGIN_DECLS

/* The loops that add one column to the lines of a chunk. */

/* One word has a bit for each row of a chunk. */
#define MILL_CHUNK_ROWS 64

/* How far a loop may write past the end of a line. */
#define MILL_COLUMN_FORMATTER_OVERSHOOT_BYTES 64

typedef struct _MillColumnFormatter MillColumnFormatter;

/* The lines that are being built. Bit i of a mask of rows stands for row @first + i. */
typedef struct
{
  gsize first;
  guint8 *ends[MILL_CHUNK_ROWS];
  MillBuffer scratch;
} MillRowChunk;

typedef void (*MillColumnFormatterFunc) (const MillColumnFormatter *formatter,
                                         const MillColumn *column,
                                         MillRowChunk *chunk,
                                         guint64 rows);

/**
 * MillColumnFormatter:
 * @add: Adds @lead and the value to the lines of @rows, which are not null.
 * @long_lead: What goes before @lead, which has room for only a few bytes. Every line gets it.
 * @lead: The separator or the member's name, and an opening quote after them.
 * @null_text: What a null gets in the place of @lead and a value.
 * @is_quoted: A quote follows the value.
 * @offsets: NULL unless @add is mill_column_formatter_add_text(), whose values for this chunk they
 * find in
 *   @text.
 */
struct _MillColumnFormatter
{
  const MillWriterColumn *spec;
  MillPrinter *printer;
  /* For a column that stands for itself in JSON, or NULL. */
  MillJsonPrinter *json_printer;
  MillColumnFormatterFunc add;
  MillBuffer long_lead;
  guint8 lead[16];
  gsize lead_bytes;
  MillBuffer null_text;
  gboolean is_quoted;
  gboolean is_json;

  gsize *offsets;
  const guint8 *text;
  /* All the lengths in the chunk, or-ed together. */
  gsize length_bits;
  /* Whether Strings that hold no special character are written as they are. */
  gboolean takes_strings;
};

/* The loop for the plain text of @field, with the most that a value takes; or NULL. */
MillColumnFormatterFunc mill_column_formatter_find (const MillField *field, gsize *width_bytes);

void mill_column_formatter_add_text (const MillColumnFormatter *formatter,
                                     const MillColumn *column,
                                     MillRowChunk *chunk,
                                     guint64 rows);

/* Adds @text to the lines of @rows. */
void mill_column_formatter_add_constant (const MillBuffer *text, MillRowChunk *chunk, guint64 rows);

G_END_DECLS
