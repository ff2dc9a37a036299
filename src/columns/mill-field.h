#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* What a column's values mean to a user. */
typedef enum
{
  MILL_ROW_STRING,
  MILL_ROW_INTEGER,
  MILL_ROW_NUMBER,
  MILL_ROW_BIG_NUMBER,
  MILL_ROW_BOOLEAN,
  MILL_ROW_BINARY,
  MILL_ROW_DATE,
  MILL_ROW_TIME,
  MILL_ROW_TIMESTAMP,
  /* The nested types. Nothing converts to them, so mill_row_type_names ends its list before them.
   */
  MILL_ROW_RECORD = MILL_ROW_TIMESTAMP + 2,
  MILL_ROW_LIST,
  MILL_ROW_MAP,
  MILL_ROW_UNION,
} MillRowType;

/* How a column's values lie in memory. Each is the Arrow type of that name and belongs to one row
 * type. DECIMAL_TEXT is UTF-8 such as `-12.50`, with no exponent, for a BigNumber that has no fixed
 * scale or more than 76 digits. A UNION is stored as a STRUCT, of whose members a row that is not
 * null has exactly one. */
typedef enum
{
  MILL_STORAGE_UTF8,
  MILL_STORAGE_INT32,
  MILL_STORAGE_INT64,
  MILL_STORAGE_FLOAT32,
  MILL_STORAGE_FLOAT64,
  MILL_STORAGE_DECIMAL128,
  MILL_STORAGE_DECIMAL256,
  MILL_STORAGE_DECIMAL_TEXT,
  MILL_STORAGE_BOOLEAN,
  MILL_STORAGE_BINARY,
  MILL_STORAGE_DATE32,
  MILL_STORAGE_TIME32_MILLIS,
  MILL_STORAGE_TIME64_MICROS,
  MILL_STORAGE_TIMESTAMP_MILLIS,
  MILL_STORAGE_TIMESTAMP_MICROS,
  MILL_STORAGE_TIMESTAMP_NANOS,
  MILL_STORAGE_TIME64_NANOS,
  MILL_STORAGE_STRUCT,
  MILL_STORAGE_LIST,
  MILL_STORAGE_MAP,
  MILL_STORAGE_UNION,
} MillStorage;

/**
 * MillField:
 * @mask: A Java pattern for parsing and printing, or NULL. For a Boolean, the two words with a
 *   slash between them, such as `Y/N`.
 * @length: The declared length, or -1. For a decimal storage, its number of digits.
 * @precision: The declared places after the point, or -1. It changes no value.
 * @scale: The power of ten that divides a DECIMAL128 or DECIMAL256 value. For a Time or Timestamp,
 *   the places that its default text has at least: a value that needs them gets 6 or 9.
 * @is_local: A Timestamp that is a wall-clock reading and no instant, so no zone applies.
 * @domain: The values that a String can take, or NULL.
 * @decimal_symbol: Replaces `.` in the text of numbers, or NULL.
 * @grouping_symbol: Replaces `,` in the text of numbers, or NULL.
 * @currency_symbol: Stands for `¤` in the mask, or NULL.
 * @timezone: The zone of this column's text where it is not the run's, or NULL.
 * @children: The members of a Record or Union, with distinct names; the item of a List; or the key,
 *   which is a String, and the value of a Map.
 * @is_json: A String whose values are JSON text, and stand for themselves in JSON.
 * @tags: Where values of several kinds share this column's type: the names of those kinds, in the
 *   order of mill_column_get_tag(). Or NULL.
 * @metadata: From text to text, or NULL. The host carries it and does not read it. Copies of a
 *   field share the table, so change it only through mill_field_set_metadata().
 *
 * Describes one column and owns its strings. Only the library allocates one, so members may be
 * added at the end.
 */
typedef struct _MillField
{
  char *name;
  MillRowType type;
  MillStorage storage;
  char *mask;
  int length;
  int precision;
  int scale;
  gboolean is_local;
  char **domain;
  char *decimal_symbol;
  char *grouping_symbol;
  char *currency_symbol;
  char *timezone;
  guint n_children;
  struct _MillField **children;
  gboolean is_json;
  char **tags;
  GHashTable *metadata;
} MillField;

/* The names that users see and save, such as "BigNumber", indexed by MillRowType. A NULL ends
 * those that a user can choose. */
MILL_API extern const char *const mill_row_type_names[];

/* Takes a name in any letter case, or `LocalTimestamp` for a Timestamp. The error lists them. */
MILL_API gboolean mill_row_type_parse (const char *name, MillRowType *type, GError **error);

/* The bytes of one value, or 0 for BOOLEAN, nested storages and those of varying length. */
MILL_API gsize mill_storage_get_width_bytes (MillStorage storage);

/* Whether its values are bytes of varying length. */
MILL_API gboolean mill_storage_has_offsets (MillStorage storage);

static inline gboolean
mill_storage_is_nested (MillStorage storage)
{
  return storage >= MILL_STORAGE_STRUCT;
}

static inline gboolean
mill_storage_is_collection (MillStorage storage)
{
  return storage == MILL_STORAGE_LIST || storage == MILL_STORAGE_MAP;
}

MILL_API MillField *mill_field_new (const char *name, MillStorage storage);

/* A BigNumber in the narrowest storage that holds @n_digits. */
MILL_API MillField *mill_field_new_decimal (const char *name, int n_digits, int scale);

/* A column of @type for values that come from @from, which is NULL where that is not known yet.
 * It keeps the storage of @from if the type is the same, and else has the widest of @type. For a
 * Timestamp that is microseconds, which reach the year 9999 as nanoseconds do not, unless @mask has
 * more than six places or is `epoch-nanos`. An empty @mask is none. */
MILL_API MillField *
mill_field_new_typed (const char *name, MillRowType type, const char *mask, const MillField *from);

/* A column, named as @a, that holds the values of both without loss: a String if nothing else
 * does. A few may not convert to it: a long that no double holds, or a year that nanoseconds do
 * not reach. */
MILL_API MillField *mill_field_new_merged (const MillField *a, const MillField *b);

/* Takes @child. */
MILL_API void mill_field_add_child (MillField *field, MillField *child);

MILL_API void mill_field_set_metadata (MillField *field, const char *key, const char *value);

/* NULL if there is none. */
MILL_API const char *mill_field_get_metadata (const MillField *field, const char *key);

MILL_API MillField *mill_field_copy (const MillField *field);
MILL_API void mill_field_set_name (MillField *field, const char *name);
MILL_API void mill_field_free (MillField *field);

/* Whether the same bytes mean the same value in both. Masks do not count, nor do names, apart from
 * those of members. */
MILL_API gboolean mill_field_is_stored_like (const MillField *a, const MillField *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillField, mill_field_free)

G_END_DECLS
