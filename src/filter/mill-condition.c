#include "config.h"

#include "mill-condition.h"

#include <glib/gi18n-lib.h>

#include "mill-calendar.h"
#include "mill-compare.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-pattern.h"
#include "mill-storage.h"

#define MICROS_PER_DAY G_TIME_SPAN_DAY

typedef struct
{
  /* The incoming column, or -1 for constants. */
  int index;
  /* To the field in which the operands are compared. NULL if it is stored so already. */
  MillConverter *converter;
  /* A Timestamp that is compared as a DECIMAL128 of nanoseconds. */
  gboolean is_widened;
  MillColumn *constants;
} Operand;

struct _MillCondition
{
  MillTest test;
  MillNullRule nulls;
  MillStorage storage;
  Operand left;
  Operand right;
  MillValueSet *set;
  gboolean has_null_constant;
  char *pattern;
  GRegex *regex;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillCondition, mill_condition_free)

/* Setting up. */

static gboolean
is_numeric (const MillField *field)
{
  return field->type == MILL_ROW_INTEGER || field->type == MILL_ROW_NUMBER
         || field->type == MILL_ROW_BIG_NUMBER;
}

/* The field in which two columns are compared. */
static MillField *
new_common_field (const MillField *left, const MillField *right, MillNullRule nulls)
{
  /* In SQL the sides are alike. Otherwise the left one has the say. */
  if (nulls == MILL_NULLS_UNKNOWN && left->type == MILL_ROW_STRING
      && right->type != MILL_ROW_STRING)
    return new_common_field (right, left, nulls);
  if (is_numeric (left) && is_numeric (right) && !mill_field_is_stored_like (left, right))
    return mill_field_new (left->name,
                           left->type == MILL_ROW_NUMBER || right->type == MILL_ROW_NUMBER
                               ? MILL_STORAGE_FLOAT64
                               : MILL_STORAGE_DECIMAL_TEXT);
  if (left->type == MILL_ROW_BIG_NUMBER && !is_numeric (right))
    return mill_field_new (left->name, MILL_STORAGE_DECIMAL_TEXT);
  if ((right->type == MILL_ROW_TIMESTAMP && left->type == MILL_ROW_DATE)
      || (right->type == left->type && right->storage > left->storage))
    return mill_field_copy (right);
  return mill_field_copy (left);
}

/* A value is written in the default way, whichever way the field's file had it. */
static MillField *
new_plain_field (const MillField *field)
{
  MillField *plain = mill_field_copy (field);

  g_clear_pointer (&plain->mask, g_free);
  g_clear_pointer (&plain->decimal_symbol, g_free);
  g_clear_pointer (&plain->grouping_symbol, g_free);
  return plain;
}

/* A field for constants that @field cannot hold, as an Integer cannot 2.5. NULL if there is none.
 */
static MillField *
new_wider_field (const MillField *field)
{
  MillField *wider;

  switch (field->storage)
    {
    case MILL_STORAGE_INT32:
    case MILL_STORAGE_INT64:
    case MILL_STORAGE_DECIMAL128:
    case MILL_STORAGE_DECIMAL256:
      return mill_field_new_typed (field->name, MILL_ROW_BIG_NUMBER, field->mask, NULL);
    case MILL_STORAGE_FLOAT32:
    case MILL_STORAGE_TIME32_MILLIS:
      wider = mill_field_copy (field);
      wider->storage++;
      return wider;
    default:
      return NULL;
    }
}

static gboolean
prepare_operand (Operand *operand,
                 const MillField *from,
                 const MillField *common,
                 GTimeZone *zone,
                 GError **error)
{
  if (from->type == common->type && mill_field_is_stored_like (from, common))
    return TRUE;
  /* Not every long is a double, so the two are compared as they are. */
  if (from->storage == MILL_STORAGE_INT64 && common->storage == MILL_STORAGE_FLOAT64)
    return TRUE;
  if (!mill_row_type_converts (from->type, common->type))
    return mill_fail (error, _ ("the types %s and %s cannot be compared"),
                      mill_row_type_names[common->type], mill_row_type_names[from->type]);
  operand->converter = mill_converter_new (from, common, zone, error);
  return operand->converter != NULL;
}

/* Appends the timestamps of @from to a DECIMAL128 column, as nanoseconds. */
static void
append_nanos (MillColumn *to, const MillColumn *from)
{
  const gint64 per_tick = mill_get_ticks_per_second (9)
                          / mill_get_ticks_per_second (mill_storages[from->storage].n_places);
  guint8 *values = mill_column_reserve (to, from->n_rows);

  for (gsize row = 0; row < from->n_rows; row++)
    {
      __extension__ const __int128 nanos
          = (__int128) mill_column_get_integer (from, row) * per_tick;

      memcpy (values + row * sizeof nanos, &nanos, sizeof nanos);
    }
  mill_column_commit (to, from->n_rows, from->validity.data);
}

static MillColumn *
convert (const Operand *operand,
         MillColumn *from,
         MillStorage storage,
         MillError code,
         GError **error)
{
  g_autoptr (GArray) failed = NULL;
  g_autoptr (MillColumn) to = NULL;
  g_autofree char *reason = NULL;

  if (operand->is_widened)
    {
      append_nanos (to = mill_column_new (storage), from);
      return g_steal_pointer (&to);
    }
  if (operand->converter == NULL)
    return mill_column_ref (from);

  failed = g_array_new (FALSE, FALSE, sizeof (guint32));
  to = mill_column_new (storage);
  mill_converter_append (operand->converter, from, to, failed);
  if (failed->len == 0)
    return g_steal_pointer (&to);
  reason = mill_converter_explain (operand->converter, from, g_array_index (failed, guint32, 0));
  g_set_error_literal (error, MILL_ERROR, code, reason);
  return NULL;
}

static MillColumn *
read_constants (const MillConditionSpec *spec,
                const MillField *common,
                GTimeZone *zone,
                GError **error)
{
  g_autoptr (MillField) field = mill_field_new ("value", MILL_STORAGE_UTF8);
  g_autoptr (MillColumn) texts = mill_column_new (MILL_STORAGE_UTF8);
  Operand operand = { -1 };

  for (guint i = 0; i < spec->n_values; i++)
    if (spec->values[i] == NULL)
      mill_column_append_nulls (texts, 1);
    else
      mill_column_append_bytes (texts, spec->values[i], strlen (spec->values[i]));
  if (!prepare_operand (&operand, field, common, zone, error))
    return NULL;

  MillColumn *constants = convert (&operand, texts, common->storage, MILL_ERROR_SETTINGS, error);

  g_clear_pointer (&operand.converter, mill_converter_free);
  return constants;
}

/* As a Date, noon would be cut to the midnight before it, and then equal its day. */
static MillField *
new_field_for_times_of_day (const MillConditionSpec *spec, GTimeZone *zone)
{
  g_autoptr (MillField) field = mill_field_new ("value", MILL_STORAGE_TIMESTAMP_MICROS);

  field->is_local = TRUE;

  g_autoptr (MillColumn) times = read_constants (spec, field, zone, NULL);

  for (gsize row = 0; times != NULL && row < times->n_rows; row++)
    if (!mill_column_is_null (times, row)
        && mill_column_get_integer (times, row) % MICROS_PER_DAY != 0)
      return g_steal_pointer (&field);
  return NULL;
}

/* No unit of a Timestamp holds both the year 9999 and a nanosecond, so each constant is read in one
 * that holds it. NULL if there is none. */
static MillColumn *
read_constants_as_nanos (const MillConditionSpec *spec, const MillField *own, GTimeZone *zone)
{
  g_autoptr (MillColumn) nanos = mill_column_new (MILL_STORAGE_DECIMAL128);
  g_autoptr (MillField) field = mill_field_copy (own);

  for (guint i = 0; i < spec->n_values; i++)
    {
      const MillConditionSpec one = { .values = spec->values + i, .n_values = 1 };
      g_autoptr (MillColumn) value = NULL;

      for (field->storage = MILL_STORAGE_TIMESTAMP_NANOS;
           value == NULL && field->storage >= MILL_STORAGE_TIMESTAMP_MILLIS; field->storage--)
        value = read_constants (&one, field, zone, NULL);
      if (value == NULL)
        return NULL;
      append_nanos (nanos, value);
    }
  return g_steal_pointer (&nanos);
}

/* Reads the constants, and returns the field nearest to @own that holds them all. */
static MillField *
fit_constants (MillCondition *self,
               const MillConditionSpec *spec,
               const MillField *own,
               GTimeZone *zone,
               GError **error)
{
  g_autoptr (MillField) field = NULL;

  if (own->type == MILL_ROW_DATE && self->nulls == MILL_NULLS_UNKNOWN)
    field = new_field_for_times_of_day (spec, zone);
  if (field == NULL)
    field = mill_field_copy (own);
  while (field != NULL)
    {
      if ((self->right.constants = read_constants (spec, field, zone, NULL)) != NULL)
        return g_steal_pointer (&field);

      g_autoptr (MillField) narrower = g_steal_pointer (&field);

      field = new_wider_field (narrower);
    }
  if (own->type == MILL_ROW_TIMESTAMP
      && (self->right.constants = read_constants_as_nanos (spec, own, zone)) != NULL)
    {
      self->left.is_widened = TRUE;
      return mill_field_new (own->name, MILL_STORAGE_DECIMAL128);
    }
  self->right.constants = read_constants (spec, own, zone, error);
  return NULL;
}

static gboolean
use_pattern (MillCondition *self, const char *pattern, gsize size_bytes, GError **error)
{
  if (self->regex != NULL && strlen (self->pattern) == size_bytes
      && memcmp (self->pattern, pattern, size_bytes) == 0)
    return TRUE;
  g_free (self->pattern);
  g_clear_pointer (&self->regex, g_regex_unref);
  self->pattern = g_strndup (pattern, size_bytes);
  self->regex = mill_regex_new (self->pattern, error);
  return self->regex != NULL;
}

static gboolean
prepare_constants (MillCondition *self, const MillConditionSpec *spec, GError **error)
{
  const MillColumn *constants = self->right.constants;

  for (guint i = 0; i < spec->n_values; i++)
    {
      if (!mill_column_is_null (constants, i))
        continue;
      self->has_null_constant = TRUE;
      /* Empty text converts to null, which would quietly match nothing. */
      if (self->nulls == MILL_NULLS_UNKNOWN && spec->values[i] != NULL)
        return mill_fail (error, _ ("the value is empty; to look for null, write “is null”"));
      if (self->nulls == MILL_NULLS_EQUAL && i == 0)
        return mill_fail (error,
                          _ ("the value is empty; to look for null, use the test “is-null”"));
    }
  if (self->test == MILL_TEST_IN)
    self->set = mill_value_set_new (constants);
  return self->test != MILL_TEST_MATCHES || self->has_null_constant
         || use_pattern (self, spec->values[0], strlen (spec->values[0]), error);
}

static gboolean
prepare_operands (MillCondition *self,
                  const MillConditionSpec *spec,
                  const MillField *left,
                  const MillField *right,
                  GTimeZone *zone,
                  GError **error)
{
  const MillField *nested = right != NULL && mill_storage_is_nested (right->storage) ? right : left;
  /* As for `=`, it is the bytes that count, and not their base64. */
  const gboolean matches_bytes = self->test == MILL_TEST_LIKE && left->type == MILL_ROW_BINARY;
  g_autoptr (MillField) own = self->test >= MILL_TEST_CONTAINS && !matches_bytes
                                  ? mill_field_new (left->name, MILL_STORAGE_UTF8)
                              : right != NULL ? new_common_field (left, right, self->nulls)
                                              : new_plain_field (left);

  if (mill_storage_is_nested (nested->storage))
    return mill_fail (error, _ ("a %s cannot be compared as a whole; name a value in it"),
                      mill_row_type_names[nested->type]);
  if (spec->mask != NULL && *spec->mask != '\0')
    {
      g_free (own->mask);
      own->mask = g_strdup (spec->mask);
    }

  g_autoptr (MillField) common
      = right != NULL ? g_steal_pointer (&own) : fit_constants (self, spec, own, zone, error);

  if (common == NULL)
    return FALSE;
  self->storage = common->storage;
  return (right != NULL ? prepare_operand (&self->right, right, common, zone, error)
                        : prepare_constants (self, spec, error))
         && (self->left.is_widened || prepare_operand (&self->left, left, common, zone, error));
}

MillCondition *
mill_condition_new (const MillConditionSpec *spec,
                    const MillField *const *fields,
                    GTimeZone *zone,
                    GError **error)
{
  g_autoptr (MillCondition) self = g_new0 (MillCondition, 1);

  self->test = spec->test;
  self->nulls = spec->nulls;
  self->left.index = spec->left;
  self->right.index = spec->right;
  if (self->test < MILL_TEST_IS_NULL
      && !prepare_operands (self, spec, fields[spec->left],
                            spec->right >= 0 ? fields[spec->right] : NULL, zone, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
mill_condition_free (MillCondition *self)
{
  g_clear_pointer (&self->set, mill_value_set_free);
  g_clear_pointer (&self->left.converter, mill_converter_free);
  g_clear_pointer (&self->right.converter, mill_converter_free);
  g_clear_pointer (&self->right.constants, mill_column_unref);
  g_clear_pointer (&self->regex, g_regex_unref);
  g_free (self->pattern);
  g_free (self);
}

/* Running. */

#define T MILL_TRUTH_TRUE
#define F MILL_TRUTH_FALSE

/* The truth of each comparison for a left side that is less, equal and greater. */
static const guint8 outcomes[][3] = {
  [MILL_TEST_EQUAL] = { F, T, F },   [MILL_TEST_NOT_EQUAL] = { T, F, T },
  [MILL_TEST_LESS] = { T, F, F },    [MILL_TEST_LESS_OR_EQUAL] = { T, T, F },
  [MILL_TEST_GREATER] = { F, F, T }, [MILL_TEST_GREATER_OR_EQUAL] = { F, T, T },
};

#undef T
#undef F

static inline guint8
to_truth (gboolean value)
{
  return value ? MILL_TRUTH_TRUE : MILL_TRUTH_FALSE;
}

static inline gboolean
is_null (const MillCondition *self, const MillColumn *column, gsize row)
{
  gsize size_bytes = 1;

  if (self->nulls == MILL_NULLS_FIRST && column->storage == MILL_STORAGE_UTF8)
    mill_column_get_bytes (column, row, &size_bytes);
  return size_bytes == 0 || mill_column_is_null (column, row);
}

/* At least one side is null. */
static guint8
compare_null (const MillCondition *self, gboolean left_is_null, gboolean right_is_null)
{
  const MillTest test = self->test;

  if (self->nulls == MILL_NULLS_UNKNOWN)
    return MILL_TRUTH_NULL;
  if (test <= MILL_TEST_NOT_EQUAL || (self->nulls == MILL_NULLS_FIRST && test >= MILL_TEST_GREATER))
    return outcomes[test][1 + right_is_null - left_is_null];
  return MILL_TRUTH_FALSE;
}

static void
run_comparison (const MillCondition *self,
                const MillColumn *left,
                const MillColumn *right,
                gsize n_rows,
                guint8 *truths)
{
  const gboolean is_constant = self->right.index < 0;
  const gboolean is_plain
      = is_constant && !self->has_null_constant && self->nulls != MILL_NULLS_FIRST;

  mill_compare_columns (left, right, is_constant, n_rows, outcomes[self->test], truths);
  for (gsize first = 0; first < n_rows; first += 8)
    {
      if (is_plain && left->validity.data[first / 8] == 0xff)
        continue;
      for (gsize row = first; row < MIN (first + 8, n_rows); row++)
        {
          const gboolean left_is_null = is_null (self, left, row);
          const gboolean right_is_null = is_null (self, right, is_constant ? 0 : row);

          if (left_is_null || right_is_null)
            truths[row] = compare_null (self, left_is_null, right_is_null);
        }
    }
}

static void
run_in (const MillCondition *self, const MillColumn *left, gsize n_rows, guint8 *truths)
{
  /* An empty list has no value that null might be. */
  const gboolean is_unknown
      = self->nulls == MILL_NULLS_UNKNOWN && self->right.constants->n_rows > 0;
  const guint8 for_null = is_unknown ? MILL_TRUTH_NULL : MILL_TRUTH_FALSE;
  const guint8 for_absent = self->has_null_constant ? for_null : MILL_TRUTH_FALSE;

  for (gsize row = 0; row < n_rows; row++)
    truths[row] = mill_column_is_null (left, row)                  ? for_null
                  : mill_value_set_contains (self->set, left, row) ? MILL_TRUTH_TRUE
                                                                   : for_absent;
}

/* Returns -1 on a fault. */
static int
test_text (MillCondition *self,
           const char *text,
           gsize text_bytes,
           const char *part,
           gsize part_bytes,
           GError **error)
{
  const MillTest test = self->test;

  if (test == MILL_TEST_LIKE)
    return mill_like_matches (part, part_bytes, text, text_bytes,
                              self->storage == MILL_STORAGE_BINARY);
  if (test == MILL_TEST_CONTAINS)
    return memmem (text, text_bytes, part, part_bytes) != NULL;
  if (test != MILL_TEST_MATCHES)
    return part_bytes <= text_bytes
           && memcmp (text + (test == MILL_TEST_ENDS_WITH ? text_bytes - part_bytes : 0), part,
                      part_bytes)
                  == 0;
  if (!use_pattern (self, part, part_bytes, error))
    return -1;

  GError *failure = NULL;
  const gboolean matches
      = g_regex_match_full (self->regex, text, (gssize) text_bytes, 0, 0, NULL, &failure);

  if (failure == NULL)
    return matches;
  g_propagate_error (error, failure);
  return -1;
}

static gboolean
run_text_test (MillCondition *self,
               const MillColumn *left,
               const MillColumn *right,
               gsize n_rows,
               guint8 *truths,
               GError **error)
{
  for (gsize row = 0; row < n_rows; row++)
    {
      const gsize right_row = self->right.index >= 0 ? row : 0;
      gsize text_bytes, part_bytes;
      const char *text = (const char *) mill_column_get_bytes (left, row, &text_bytes);
      const char *part = (const char *) mill_column_get_bytes (right, right_row, &part_bytes);

      truths[row] = self->nulls == MILL_NULLS_UNKNOWN ? MILL_TRUTH_NULL : MILL_TRUTH_FALSE;
      if (mill_column_is_null (left, row) || mill_column_is_null (right, right_row))
        continue;

      const int result = test_text (self, text, text_bytes, part, part_bytes, error);

      if (result < 0)
        return FALSE;
      truths[row] = to_truth (result);
    }
  return TRUE;
}

static MillColumn *
get_values (const MillCondition *self,
            const Operand *operand,
            MillColumn *const *columns,
            GError **error)
{
  if (operand->index < 0)
    return mill_column_ref (operand->constants);
  return convert (operand, columns[operand->index], self->storage, MILL_ERROR_DATA, error);
}

gboolean
mill_condition_run (MillCondition *self,
                    MillColumn *const *columns,
                    gsize n_rows,
                    guint8 *truths,
                    GError **error)
{
  const MillTest test = self->test;

  if (test >= MILL_TEST_ALWAYS)
    {
      memset (truths, test == MILL_TEST_ALWAYS ? MILL_TRUTH_TRUE : MILL_TRUTH_UNDECIDED, n_rows);
      return TRUE;
    }
  if (test >= MILL_TEST_IS_NULL)
    {
      for (gsize row = 0; row < n_rows; row++)
        truths[row] = to_truth (is_null (self, columns[self->left.index], row)
                                == (test == MILL_TEST_IS_NULL));
      return TRUE;
    }

  g_autoptr (MillColumn) left = get_values (self, &self->left, columns, error);
  g_autoptr (MillColumn) right
      = left != NULL ? get_values (self, &self->right, columns, error) : NULL;

  if (right == NULL)
    return FALSE;
  if (test > MILL_TEST_IN)
    return run_text_test (self, left, right, n_rows, truths, error);
  if (test == MILL_TEST_IN)
    run_in (self, left, n_rows, truths);
  else
    run_comparison (self, left, right, n_rows, truths);
  return TRUE;
}
