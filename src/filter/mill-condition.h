#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* One test of a column against values or another column. One thread uses it at a time. */
typedef struct _MillCondition MillCondition;

typedef enum
{
  MILL_TEST_EQUAL,
  MILL_TEST_NOT_EQUAL,
  MILL_TEST_LESS,
  MILL_TEST_LESS_OR_EQUAL,
  MILL_TEST_GREATER,
  MILL_TEST_GREATER_OR_EQUAL,
  MILL_TEST_IN,
  /* These look at the text of a value. */
  MILL_TEST_CONTAINS,
  MILL_TEST_STARTS_WITH,
  MILL_TEST_ENDS_WITH,
  MILL_TEST_MATCHES,
  /* Its value is a pattern for mill_like_matches(). */
  MILL_TEST_LIKE,
  /* These have no second operand. */
  MILL_TEST_IS_NULL,
  MILL_TEST_IS_NOT_NULL,
  /* These have no operand. */
  MILL_TEST_ALWAYS,
  MILL_TEST_UNDECIDED,
} MillTest;

typedef enum
{
  /* Null equals only null, and any other test of it is false. */
  MILL_NULLS_EQUAL,
  /* The same, but empty text is null too, and every value is greater than null. */
  MILL_NULLS_FIRST,
  /* A test of null is null, as in SQL. */
  MILL_NULLS_UNKNOWN,
} MillNullRule;

/* A row's result has a bit for "may be true" and one for "may be false". SQL's null is neither. */
enum
{
  MILL_TRUTH_NULL,
  MILL_TRUTH_TRUE,
  MILL_TRUTH_FALSE,
  MILL_TRUTH_UNDECIDED,
};

/**
 * MillConditionSpec:
 * @left, @right: The operands' places among the columns. @right is -1 where there are values.
 * @values: Texts, which are read by the left operand's type; NULL for null. MILL_TEST_IN has any
 *   number, and another test that needs one has one.
 * @mask: Reads the values, or prints the operand for a test of text. May be NULL.
 */
typedef struct
{
  MillTest test;
  MillNullRule nulls;
  int left, right;
  const char *const *values;
  guint n_values;
  const char *mask;
} MillConditionSpec;

/* @fields describes the columns. Fails with MILL_ERROR_SETTINGS. */
MILL_INTERNAL MillCondition *mill_condition_new (const MillConditionSpec *spec,
                                                 const MillField *const *fields,
                                                 GTimeZone *zone,
                                                 GError **error);
void mill_condition_free (MillCondition *condition);

/* Sets a byte of @truths for each row. Fails with MILL_ERROR_DATA if a value does not convert to
 * the type in which the operands are compared. */
gboolean mill_condition_run (MillCondition *condition,
                             MillColumn *const *columns,
                             gsize n_rows,
                             guint8 *truths,
                             GError **error);

G_END_DECLS
