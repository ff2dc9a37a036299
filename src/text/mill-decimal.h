#pragma once

#include "mill-numeral.h"

G_BEGIN_DECLS

typedef struct _MillBigInteger MillBigInteger;

/* An exact decimal number: a whole number, divided by ten to the @scale, which may be negative.
 * All zeros is 0, and it can be used again. Values that fit 128 bits take no memory of their own,
 * and GMP computes the others. */
typedef struct
{
  int scale;

  /*< private >*/
  gboolean is_big;
  __int128 small;
  MillBigInteger *big;
} MillDecimal;

typedef enum
{
  MILL_ROUND_TOWARD_ZERO,
  MILL_ROUND_HALF_AWAY_FROM_ZERO,
} MillRounding;

/* The slow half of mill_decimal_clear(). */
MILL_INTERNAL void mill_big_integer_free (MillBigInteger *big);

static inline void
mill_decimal_clear (MillDecimal *decimal)
{
  if (G_UNLIKELY (decimal->big != NULL))
    mill_big_integer_free (decimal->big);
  *decimal = (MillDecimal){ 0 };
}

static inline void
mill_decimal_set_integer (MillDecimal *decimal, gint64 value)
{
  decimal->scale = 0;
  decimal->is_big = FALSE;
  decimal->small = value;
}

/* From big-endian two's complement, where no bytes is 0. The caller keeps the value and @scale
 * within MILL_LIMIT_DECIMAL_DIGITS. */
MILL_INTERNAL void
mill_decimal_set_bytes (MillDecimal *decimal, const guint8 *bytes, gsize size_bytes, int scale);

/* Fails beyond MILL_LIMIT_DECIMAL_DIGITS. */
gboolean mill_decimal_set_numeral (MillDecimal *decimal, const MillNumeral *numeral);

/* From a number's default text. Fails for other text, and beyond MILL_LIMIT_DECIMAL_DIGITS. */
MILL_INTERNAL gboolean mill_decimal_parse (MillDecimal *decimal,
                                           const char *text,
                                           gsize size_bytes);

/* From a row of an Integer or BigNumber column. @scale is its field's. */
MILL_INTERNAL void
mill_decimal_load (MillDecimal *decimal, const MillColumn *column, gsize row, int scale);

/* Gives it another scale, and returns whether the value is still the same. */
MILL_INTERNAL gboolean mill_decimal_rescale (MillDecimal *decimal,
                                             int scale,
                                             MillRounding rounding);

/* These two keep the value of both operands, but may raise the scale of either to the other's. */
MILL_INTERNAL int mill_decimal_compare (MillDecimal *a, MillDecimal *b);
MILL_INTERNAL void mill_decimal_add (MillDecimal *sum, MillDecimal *addend);

MILL_INTERNAL gboolean mill_decimal_is_zero (const MillDecimal *decimal);

/* Whether the unscaled value has at most @n_digits. */
MILL_INTERNAL gboolean mill_decimal_fits (const MillDecimal *decimal, int n_digits);

/* Fails if the unscaled value has more than 64 bits. */
MILL_INTERNAL gboolean mill_decimal_get_unscaled (const MillDecimal *decimal, gint64 *value);

/* The nearest value of a Number's @storage, which is infinite if there is none. */
MILL_INTERNAL double mill_decimal_get_number (const MillDecimal *decimal, MillStorage storage);

/* Appends it to an Integer, Number or BigNumber column, if it fits. Only a Number is rounded.
 * Afterwards @decimal is spent. */
MILL_INTERNAL MillOutcome mill_decimal_store (MillDecimal *decimal,
                                              const MillField *field,
                                              MillColumn *column);

/* The unscaled value as big-endian two's complement, in as few bytes as hold it but at least
 * @min_bytes. */
MILL_INTERNAL void
mill_decimal_append_bytes (const MillDecimal *decimal, gsize min_bytes, MillBuffer *out);

/* Its default text, such as `-12.50`. */
MILL_INTERNAL void mill_decimal_append_text (const MillDecimal *decimal, MillBuffer *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillDecimal, mill_decimal_clear)

G_END_DECLS
