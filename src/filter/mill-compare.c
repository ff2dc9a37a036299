#include "config.h"

#include "mill-compare.h"

#include <math.h>

#include "mill-decimal.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

__extension__ typedef __int128 Int128 __attribute__ ((aligned (8), may_alias));

typedef struct
{
  const char *bytes;
  gsize size_bytes;
} Text;

static inline Text
get_text (const MillColumn *column, gsize row)
{
  Text text;

  text.bytes = (const char *) mill_column_get_bytes (column, row, &text.size_bytes);
  return text;
}

static inline int
compare_texts (Text a, Text b)
{
  /* Most texts differ at once, which saves the call. */
  if (a.size_bytes > 0 && b.size_bytes > 0 && a.bytes[0] != b.bytes[0])
    return COMPARE ((guint8) a.bytes[0], (guint8) b.bytes[0]);

  const int order = memcmp (a.bytes, b.bytes, MIN (a.size_bytes, b.size_bytes));

  return order != 0 ? COMPARE (order, 0) : COMPARE (a.size_bytes, b.size_bytes);
}

/* Cuts the sign and the zeros that mean nothing off a decimal's text. Returns its sign. */
static int
trim_decimal (Text *text)
{
  const char *start = text->bytes + (text->size_bytes > 0 && text->bytes[0] == '-');
  const char *end = text->bytes + text->size_bytes;
  const char *point = memchr (start, '.', end - start);
  const int sign = start > text->bytes ? -1 : 1;

  while (point != NULL && end > point && (end[-1] == '0' || end[-1] == '.'))
    end--;
  while (start < end && *start == '0')
    start++;
  *text = (Text){ start, end - start };
  return start < end ? sign : 0;
}

static inline int
compare_numbers (double a, double b)
{
  return isnan (a) || isnan (b) ? COMPARE (isnan (a) != 0, isnan (b) != 0) : COMPARE (a, b);
}

/* Two's complement, lowest word first. */
static inline int
compare_words (const guint64 *a, const guint64 *b, gsize n_words)
{
  gsize i = n_words - 1;

  if (a[i] != b[i])
    return COMPARE ((gint64) a[i], (gint64) b[i]);
  while (i > 0 && a[i] == b[i])
    i--;
  return COMPARE (a[i], b[i]);
}

#define VALUES(type, column) ((const type *) (gconstpointer) (column)->values.data)

/* A loop for each storage, so that none has a switch inside. */
#define FOR_EACH_ROW(order)                                                                        \
  for (gsize i = 0, j = 0; i < n_rows; i++, j += !is_constant)                                     \
  results[i] = outcomes[1 + (order)]

/* The fast path, with no branch. It puts NaN after a constant that is a number. */
#define COMPARE_WITH_CONSTANT(type)                                                                \
  for (const type *value = VALUES (type, a), *end = value + n_rows,                                \
                  constant = VALUES (type, b)[0];                                                  \
       value < end; value++)                                                                       \
  *results++ = outcomes[1 + !(*value <= constant) - (*value < constant)]

/* Returns FALSE, and does nothing, unless the values are numbers that the processor compares. */
static gboolean
compare_with_constant (const MillColumn *a,
                       const MillColumn *b,
                       gsize n_rows,
                       const guint8 outcomes[3],
                       guint8 *restrict results)
{
  const gboolean is_float
      = a->storage == MILL_STORAGE_FLOAT32 || a->storage == MILL_STORAGE_FLOAT64;
  const gsize width_bytes = mill_storage_get_width_bytes (a->storage);

  if (is_float && isnan (mill_column_get_number (b, 0)))
    return FALSE;
  if (a->storage == MILL_STORAGE_FLOAT32)
    COMPARE_WITH_CONSTANT (float);
  else if (a->storage == MILL_STORAGE_FLOAT64)
    COMPARE_WITH_CONSTANT (double);
  else if (width_bytes == sizeof (gint32))
    COMPARE_WITH_CONSTANT (gint32);
  else if (width_bytes == sizeof (gint64))
    COMPARE_WITH_CONSTANT (gint64);
  else if (a->storage == MILL_STORAGE_DECIMAL128)
    COMPARE_WITH_CONSTANT (Int128);
  else
    return FALSE;
  return TRUE;
}

static void
compare_integers (const MillColumn *a,
                  const MillColumn *b,
                  gboolean is_constant,
                  gsize n_rows,
                  const guint8 outcomes[3],
                  guint8 *restrict results)
{
  const gsize width_bytes = mill_storage_get_width_bytes (a->storage);
  const gsize n_words = width_bytes / sizeof (guint64);

  if (width_bytes == sizeof (gint32))
    FOR_EACH_ROW (COMPARE (VALUES (gint32, a)[i], VALUES (gint32, b)[j]));
  else if (width_bytes == sizeof (gint64))
    FOR_EACH_ROW (COMPARE (VALUES (gint64, a)[i], VALUES (gint64, b)[j]));
  else
    FOR_EACH_ROW (compare_words (VALUES (guint64, a) + i * n_words,
                                 VALUES (guint64, b) + j * n_words, n_words));
}

static void
compare_decimal_texts (const MillColumn *a,
                       const MillColumn *b,
                       gboolean is_constant,
                       gsize n_rows,
                       const guint8 outcomes[3],
                       guint8 *restrict results)
{
  g_auto (MillDecimal) left = { 0 }, right = { 0 };

  for (gsize i = 0; i < n_rows; i++)
    {
      mill_decimal_load (&left, a, i, 0);
      mill_decimal_load (&right, b, is_constant ? 0 : i, 0);
      results[i] = outcomes[1 + mill_decimal_compare (&left, &right)];
    }
}

/* A long double holds every long and every double. */
static inline int
compare_long_with_double (gint64 a, double b)
{
  return isnan (b) ? -1 : COMPARE ((long double) a, (long double) b);
}

void
mill_compare_columns (const MillColumn *a,
                      const MillColumn *b,
                      gboolean is_constant,
                      gsize n_rows,
                      const guint8 outcomes[3],
                      guint8 *restrict results)
{
  if (a->storage != b->storage)
    {
      FOR_EACH_ROW (a->storage == MILL_STORAGE_INT64
                        ? compare_long_with_double (VALUES (gint64, a)[i], VALUES (double, b)[j])
                        : -compare_long_with_double (VALUES (gint64, b)[j], VALUES (double, a)[i]));
      return;
    }
  if (is_constant && compare_with_constant (a, b, n_rows, outcomes, results))
    return;
  switch (a->storage)
    {
    case MILL_STORAGE_UTF8:
    case MILL_STORAGE_BINARY:
      FOR_EACH_ROW (compare_texts (get_text (a, i), get_text (b, j)));
      break;
    case MILL_STORAGE_DECIMAL_TEXT:
      compare_decimal_texts (a, b, is_constant, n_rows, outcomes, results);
      break;
    case MILL_STORAGE_FLOAT32:
      FOR_EACH_ROW (compare_numbers (VALUES (float, a)[i], VALUES (float, b)[j]));
      break;
    case MILL_STORAGE_FLOAT64:
      FOR_EACH_ROW (compare_numbers (VALUES (double, a)[i], VALUES (double, b)[j]));
      break;
    case MILL_STORAGE_BOOLEAN:
      FOR_EACH_ROW (mill_column_get_boolean (a, i) - mill_column_get_boolean (b, j));
      break;
    default:
      compare_integers (a, b, is_constant, n_rows, outcomes, results);
    }
}

/* Sets. */

/* The same for all values that are equal. */
typedef struct
{
  guint64 word;
  Text text;
} Key;

struct _MillValueSet
{
  gsize width_bytes;
  Key *keys;
  GHashTable *table;
};

static Key
get_key (const MillValueSet *set, const MillColumn *column, gsize row)
{
  Key key = { 0, { "" } };
  double number;

  switch (column->storage)
    {
    case MILL_STORAGE_UTF8:
    case MILL_STORAGE_BINARY:
      key.text = get_text (column, row);
      break;
    case MILL_STORAGE_DECIMAL_TEXT:
      key.text = get_text (column, row);
      key.word = (guint64) trim_decimal (&key.text);
      break;
    case MILL_STORAGE_DECIMAL128:
    case MILL_STORAGE_DECIMAL256:
      key.text = (Text){ VALUES (char, column) + row * set->width_bytes, set->width_bytes };
      break;
    case MILL_STORAGE_FLOAT32:
    case MILL_STORAGE_FLOAT64:
      /* The sum makes -0 into 0. */
      number = mill_column_get_number (column, row) + 0.0;
      number = isnan (number) ? NAN : number;
      memcpy (&key.word, &number, sizeof number);
      break;
    case MILL_STORAGE_BOOLEAN:
      key.word = (guint64) mill_column_get_boolean (column, row);
      break;
    default:
      key.word = (guint64) mill_column_get_integer (column, row);
    }
  return key;
}

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;
  guint hash = (guint) (key->word ^ key->word >> 32);

  for (gsize i = 0; i < key->text.size_bytes; i++)
    hash = hash * 33 + (guint8) key->text.bytes[i];
  return hash;
}

static gboolean
is_same_key (gconstpointer a, gconstpointer b)
{
  const Key *one = a, *other = b;

  return one->word == other->word && compare_texts (one->text, other->text) == 0;
}

MillValueSet *
mill_value_set_new (const MillColumn *values)
{
  MillValueSet *set = g_new (MillValueSet, 1);

  set->width_bytes = mill_storage_get_width_bytes (values->storage);
  set->keys = g_new (Key, values->n_rows);
  set->table = g_hash_table_new (hash_key, is_same_key);
  for (gsize row = 0; row < values->n_rows; row++)
    if (!mill_column_is_null (values, row))
      {
        set->keys[row] = get_key (set, values, row);
        g_hash_table_add (set->table, &set->keys[row]);
      }
  return set;
}

void
mill_value_set_free (MillValueSet *set)
{
  g_hash_table_unref (set->table);
  g_free (set->keys);
  g_free (set);
}

gboolean
mill_value_set_contains (const MillValueSet *set, const MillColumn *column, gsize row)
{
  const Key key = get_key (set, column, row);

  return g_hash_table_contains (set->table, &key);
}
