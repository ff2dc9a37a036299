#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The syntax of paths. What a path finds in a schema is the plan's business. */

typedef struct _MillAvroPath MillAvroPath;

typedef enum
{
  /* A field, key or index. */
  MILL_AVRO_PATH_KEY,
  /* `[]`, which finds nothing. */
  MILL_AVRO_PATH_BLANK,
  /* `[*]` */
  MILL_AVRO_PATH_EXPAND,
  /* `[:]`, or a filter. */
  MILL_AVRO_PATH_LIST,
  /* `@index` and `@key` */
  MILL_AVRO_PATH_AT_INDEX,
  MILL_AVRO_PATH_AT_KEY,
  /* `json()`, after which the steps go into the JSON text that a string or bytes holds. */
  MILL_AVRO_PATH_JSON,
} MillAvroPathSegmentKind;

typedef enum
{
  MILL_AVRO_TEST_PRESENT,
  MILL_AVRO_TEST_EQUAL,
  MILL_AVRO_TEST_UNEQUAL,
} MillAvroTest;

typedef struct
{
  MillAvroPathSegmentKind kind;
  /* As it was written, with its dot or brackets. */
  char *text;
  /* A key that is the same for every row. */
  char *key;
  /* It is `.@type`, which names the live branch wherever it is no field or key. */
  gboolean names_branch;
  /* Or one that lookup fields fill in: literal text and variable names in turn, starting and ending
   * with literal text. */
  char **parts;
  /* A filter keeps the elements for which @probe, a path from the root, passes @test against the
   * JSON text @literal. */
  MillAvroPath *probe;
  MillAvroTest test;
  char *literal;
  /* Set by the projection: the level of an expansion or list, or the operand of @parts. */
  guint number;
} MillAvroPathSegment;

typedef enum
{
  MILL_AVRO_NO_FUNCTION,
  MILL_AVRO_LENGTH,
  MILL_AVRO_MIN,
  MILL_AVRO_MAX,
  MILL_AVRO_SUM,
  MILL_AVRO_AVG,
  MILL_AVRO_STDDEV,
} MillAvroFunction;

struct _MillAvroPath
{
  MillAvroPathSegment *steps;
  guint n_steps;
  /* Applies to the path's list. */
  MillAvroFunction function;
};

/* Looser rules for paths, as other tools have them. */
typedef enum
{
  /* Brackets hold their key verbatim, and there are no lists, filters or functions. */
  MILL_AVRO_LITERAL_KEYS = 1 << 0,
  /* Dots in a variable's name are underscores, and an unknown variable stays as text. */
  MILL_AVRO_LENIENT_VARIABLES = 1 << 1,
  /* A negative index gives null, and steps after a single value are ignored. */
  MILL_AVRO_LENIENT_STEPS = 1 << 2,
  /* A field NAME_delimiter_TYPE_delimiter_NULLABLE also answers to NAME. */
  MILL_AVRO_SHORT_FIELD_NAMES = 1 << 3,
} MillAvroPathFlags;

typedef struct
{
  /* The names of the variables that lookup fields set, ended by NULL. */
  const char *const *lookups;
  /* Any other variable's value, or NULL. */
  const char *(*get_variable) (gpointer user_data, const char *name);
  gpointer user_data;
  MillAvroPathFlags flags;
} MillAvroScope;

/* @indexed_values, which may be empty, fills the brackets. Errors are MILL_ERROR_SETTINGS. */
MillAvroPath *mill_avro_path_parse (const char *text,
                                    const char *indexed_values,
                                    const MillAvroScope *scope,
                                    GError **error);
void mill_avro_path_free (MillAvroPath *path);

/* The first @n_steps as text that is safe in a message; `$` for none. */
char *mill_avro_path_describe (const MillAvroPath *path, guint n_steps);

/* The column's name where none is given. */
char *mill_avro_path_dup_name (const MillAvroPath *path);

/* Appends a step to the field @name to the text of a path, in quotes if it needs them. */
void mill_avro_path_append_name (GString *text, const char *name);

/* Reads a key as an array's index, which may be negative. */
gboolean mill_avro_key_to_index (const char *key, gsize size_bytes, gint64 *index);

/* What Get fields puts in a map's brackets until the user names a key. */
#define MILL_AVRO_ANY_KEY "*key*"

/* The column of a root that is no record. */
#define MILL_AVRO_ROOT_NAME "field0"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroPath, mill_avro_path_free)

G_END_DECLS
