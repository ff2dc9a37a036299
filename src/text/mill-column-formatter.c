#include "config.h"

#include "mill-column-formatter.h"

#include "mill-text-write.h"

#define MOST_DECIMAL128_DIGITS 39

/* What a loop needs, in locals: the compiler must assume that a store of bytes changes all else. */
typedef struct
{
  const guint8 *values;
  gsize first;
  const guint8 *text;
  const gsize *offsets;
  guint scale;
  /* The last timestamp's day, which the next mostly shares, and its text. */
  gint64 day;
  guint8 date[24];
  gsize date_bytes;
} Loop;

/* Returns NULL to leave value @i of the chunk to the printer. */
typedef guint8 *(*WriteFunc) (guint8 *out, Loop *loop, gsize i);

#define VALUE(type, index) (((const type *) (gconstpointer) loop->values)[index])

G_GNUC_NO_INLINE static guint8 *
write_rare (guint8 *out,
            const MillColumnFormatter *formatter,
            const MillColumn *column,
            MillRowChunk *chunk,
            gsize i)
{
  const gsize row = chunk->first + i;
  const gsize n_quotes = formatter->is_json && formatter->spec->field->type == MILL_ROW_NUMBER
                         && !isfinite (mill_column_get_number (column, row));

  chunk->scratch.size_bytes = 0;
  mill_buffer_append (&chunk->scratch, "\"", n_quotes);
  mill_printer_append (formatter->printer, column, row, &chunk->scratch);
  mill_buffer_append (&chunk->scratch, "\"", n_quotes);
  return mempcpy (out, chunk->scratch.data, chunk->scratch.size_bytes);
}

/* Each use becomes a loop of its own, with @write inside it. Walking the bits of @rows passes over
 * the nulls with no branch to mispredict, and no line waits for the one before. */
MILL_TEXT_INLINE void
run (const MillColumnFormatter *formatter,
     const MillColumn *column,
     MillRowChunk *chunk,
     guint64 rows,
     WriteFunc write,
     gboolean may_be_quoted)
{
  const gsize lead_bytes = formatter->lead_bytes;
  const gsize n_quotes = formatter->is_quoted != FALSE;
  guint8 lead[sizeof formatter->lead];
  Loop loop = {
    column->values.data,
    chunk->first,
    formatter->text,
    formatter->offsets,
    (guint) formatter->spec->field->scale,
    G_MININT64,
  };

  memcpy (lead, formatter->lead, sizeof lead);
  for (; rows != 0; rows &= rows - 1)
    {
      const gsize i = (gsize) __builtin_ctzll (rows);
      guint8 *const start = chunk->ends[i] + lead_bytes;

      memcpy (start - lead_bytes, lead, sizeof lead);

      guint8 *end = write (start, &loop, i);

      if (G_UNLIKELY (end == NULL))
        end = write_rare (start, formatter, column, chunk, i);
      if (may_be_quoted)
        {
          *end = '"';
          end += n_quotes;
        }
      chunk->ends[i] = end;
    }
}

#define DEFINE_LOOP(name, may_be_quoted)                                                           \
  static void add_##name (const MillColumnFormatter *formatter, const MillColumn *column,          \
                          MillRowChunk *chunk, guint64 rows)                                       \
  {                                                                                                \
    run (formatter, column, chunk, rows, write_##name, may_be_quoted);                             \
  }

MILL_TEXT_INLINE guint8 *
write_int32 (guint8 *out, Loop *loop, gsize i)
{
  return mill_text_write_integer (out, VALUE (gint32, loop->first + i));
}

MILL_TEXT_INLINE guint8 *
write_int64 (guint8 *out, Loop *loop, gsize i)
{
  return mill_text_write_integer (out, VALUE (gint64, loop->first + i));
}

MILL_TEXT_INLINE guint8 *
write_float (guint8 *out, Loop *loop, gsize i)
{
  return mill_text_write_float (out, VALUE (float, loop->first + i));
}

MILL_TEXT_INLINE guint8 *
write_double (guint8 *out, Loop *loop, gsize i)
{
  return mill_text_write_double (out, VALUE (double, loop->first + i));
}

MILL_TEXT_INLINE guint8 *
write_decimal (guint8 *out, Loop *loop, gsize i)
{
  const gint64 low = VALUE (gint64, 2 * (loop->first + i));

  if (VALUE (gint64, 2 * (loop->first + i) + 1) != low >> 63 || loop->scale < 1 || loop->scale > 7)
    return NULL;
  return mill_text_write_scaled (out, low, loop->scale);
}

MILL_TEXT_INLINE guint8 *
write_boolean (guint8 *out, Loop *loop, gsize i)
{
  static const char words[2][8] = { "false", "true" };
  const gsize row = loop->first + i;
  const gsize value = loop->values[row / 8] >> (row % 8) & 1;

  memcpy (out, words[value], sizeof *words);
  return out + 5 - value;
}

MILL_TEXT_INLINE guint8 *
write_date (guint8 *out, Loop *loop, gsize i)
{
  return mill_text_write_date (out, VALUE (gint32, loop->first + i));
}

MILL_TEXT_INLINE guint8 *
write_timestamp (guint8 *out, Loop *loop, gsize i, int n_places)
{
  gint64 fraction;
  gint64 second;
  const gint64 seconds = mill_split_ticks (VALUE (gint64, loop->first + i), n_places, &fraction);
  const gint64 day = mill_divide_down (seconds, MILL_SECONDS_PER_DAY, &second);

  if (day != loop->day)
    {
      loop->day = day;
      loop->date_bytes = (gsize) (mill_text_write_date (loop->date, day) - loop->date);
      mill_text_write_date (out, day);
    }
  else
    memcpy (out, loop->date, 16);
  out += loop->date_bytes;
  *out++ = ' ';
  return mill_text_write_time (out, (guint32) second, (guint32) fraction, n_places);
}

MILL_TEXT_INLINE guint8 *
write_millis (guint8 *out, Loop *loop, gsize i)
{
  return write_timestamp (out, loop, i, 3);
}

MILL_TEXT_INLINE guint8 *
write_micros (guint8 *out, Loop *loop, gsize i)
{
  return write_timestamp (out, loop, i, 6);
}

MILL_TEXT_INLINE guint8 *
write_nanos (guint8 *out, Loop *loop, gsize i)
{
  return write_timestamp (out, loop, i, 9);
}

MILL_TEXT_INLINE guint8 *
write_by_printer (guint8 *out, Loop *loop, gsize i)
{
  return NULL;
}

MILL_TEXT_INLINE guint8 *
write_short_text (guint8 *out, Loop *loop, gsize i)
{
  const gsize start = loop->offsets[i];
  const gsize size_bytes = loop->offsets[i + 1] - start;

  memcpy (out, loop->text + start, 32);
  return out + size_bytes;
}

MILL_TEXT_INLINE guint8 *
write_any_text (guint8 *out, Loop *loop, gsize i)
{
  const gsize start = loop->offsets[i];
  const gsize size_bytes = loop->offsets[i + 1] - start;

  if (size_bytes <= MILL_BUFFER_SLACK_BYTES)
    memcpy (out, loop->text + start, MILL_BUFFER_SLACK_BYTES);
  else
    memcpy (out, loop->text + start, size_bytes);
  return out + size_bytes;
}

DEFINE_LOOP (int32, FALSE)
DEFINE_LOOP (int64, FALSE)
DEFINE_LOOP (float, FALSE)
DEFINE_LOOP (double, FALSE)
DEFINE_LOOP (boolean, FALSE)
DEFINE_LOOP (decimal, TRUE)
DEFINE_LOOP (date, TRUE)
DEFINE_LOOP (millis, TRUE)
DEFINE_LOOP (micros, TRUE)
DEFINE_LOOP (nanos, TRUE)
DEFINE_LOOP (by_printer, TRUE)
DEFINE_LOOP (short_text, TRUE)
DEFINE_LOOP (any_text, TRUE)

MillColumnFormatterFunc
mill_column_formatter_find (const MillField *field, gsize *width_bytes)
{
  static const struct
  {
    MillColumnFormatterFunc add;
    gsize width_bytes;
  } loops[] = {
    [MILL_STORAGE_INT32] = { add_int32, 11 },
    [MILL_STORAGE_INT64] = { add_int64, 20 },
    [MILL_STORAGE_FLOAT32] = { add_float, 24 },
    [MILL_STORAGE_FLOAT64] = { add_double, 24 },
    [MILL_STORAGE_DECIMAL128] = { add_decimal, MOST_DECIMAL128_DIGITS + 2 },
    [MILL_STORAGE_BOOLEAN] = { add_boolean, 5 },
    [MILL_STORAGE_DATE32] = { add_date, 16 },
    [MILL_STORAGE_TIME32_MILLIS] = { add_by_printer, 16 },
    [MILL_STORAGE_TIME64_MICROS] = { add_by_printer, 32 },
    [MILL_STORAGE_TIMESTAMP_MILLIS] = { add_millis, 32 },
    [MILL_STORAGE_TIMESTAMP_MICROS] = { add_micros, 32 },
    [MILL_STORAGE_TIMESTAMP_NANOS] = { add_nanos, 32 },
    [MILL_STORAGE_TIME64_NANOS] = { add_by_printer, 32 },
  };

  if (field->storage >= G_N_ELEMENTS (loops))
    return NULL;
  if (field->storage == MILL_STORAGE_DECIMAL128
      && (field->scale < 0 || field->scale >= MOST_DECIMAL128_DIGITS))
    return NULL;
  *width_bytes = loops[field->storage].width_bytes;
  return loops[field->storage].add;
}

void
mill_column_formatter_add_text (const MillColumnFormatter *formatter,
                                const MillColumn *column,
                                MillRowChunk *chunk,
                                guint64 rows)
{
  if (formatter->length_bits < 32)
    add_short_text (formatter, column, chunk, rows);
  else
    add_any_text (formatter, column, chunk, rows);
}

void
mill_column_formatter_add_constant (const MillBuffer *text, MillRowChunk *chunk, guint64 rows)
{
  const guint8 *const data = text->data;
  const gsize size_bytes = text->size_bytes;

  for (; size_bytes > 0 && rows != 0; rows &= rows - 1)
    {
      guint8 **end = &chunk->ends[__builtin_ctzll (rows)];

      if (size_bytes <= 32)
        memcpy (*end, data, 32);
      else
        memcpy (*end, data, size_bytes);
      *end += size_bytes;
    }
}
