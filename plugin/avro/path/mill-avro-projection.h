#pragma once

#include "mill-avro-column-tree.h"
#include "mill-avro-path.h"

G_BEGIN_DECLS

/* What is wanted of each record, whatever its schema: the columns' paths, and the tree of their
 * expansions. Threads share it once it is finished. */

typedef enum
{
  MILL_AVRO_SIBLINGS_REFUSE,
  MILL_AVRO_SIBLINGS_CROSS,
  MILL_AVRO_SIBLINGS_ZIP,
} MillAvroSiblings;

typedef enum
{
  /* A default column: its steps are fields, never a map's keys. */
  MILL_AVRO_ONLY_FIELDS = 1 << 0,
  /* It is null where it ends on a record, whose fields have columns of their own. */
  MILL_AVRO_NO_RECORDS = 1 << 1,
  /* The JSON text of the whole root, even of a string or null. */
  MILL_AVRO_WHOLE = 1 << 2,
  /* With WHOLE: its bytes as they are, and not its text. */
  MILL_AVRO_ENCODED = 1 << 3,
} MillAvroWantFlags;

typedef struct
{
  const MillAvroPath *path;
  MillAvroWantFlags flags;
  /* The innermost expansion, and the innermost list below that. Without one they are the same. */
  guint row_level;
  guint value_level;
  /* The structure of each value that the path finds, or NULL where those go in a flat column. */
  MillAvroNode *tree;
} MillAvroColumn;

/* Level 0 is the records. Each other is the elements under one `[*]` or `[:]`, or those of a
 * collection in a column's tree, and comes after its parent. */
typedef struct
{
  guint parent;
  gboolean is_list;
  /* The path that leads to it, for messages. */
  char *text;
  /* A filter, and the column of its probe. */
  const MillAvroPathSegment *filter;
  guint probe;
} MillAvroLevel;

typedef struct
{
  /* The columns that go out, then those that are only tested, then the probes of filters. */
  GArray *columns;
  guint n_outputs;
  guint n_tested;
  /* The nodes of all trees, which are numbered after the columns. */
  guint n_nodes;
  GArray *levels;
  /* The parts of each distinct key that lookup fields fill in. */
  GPtrArray *operands;

  /*< private >*/
  GPtrArray *paths;
  GHashTable *numbers;
} MillAvroProjection;

MillAvroProjection *mill_avro_projection_new (void);
void mill_avro_projection_free (MillAvroProjection *projection);

/* Takes @path. Errors here and below are MILL_ERROR_SETTINGS. */
gboolean mill_avro_projection_add (MillAvroProjection *projection,
                                   MillAvroPath *path,
                                   MillAvroWantFlags flags,
                                   GError **error);
/* The same after the last output, for a column that is only tested. It must add no rows. */
gboolean mill_avro_projection_add_tested (MillAvroProjection *projection,
                                          MillAvroPath *path,
                                          GError **error);
gboolean mill_avro_projection_finish (MillAvroProjection *projection,
                                      MillAvroSiblings siblings,
                                      GError **error);

/* After that, and before the projection is shared: makes a column nested. Takes @tree. */
void mill_avro_projection_nest (MillAvroProjection *projection, guint index, MillAvroNode *tree);

/* Whether @column is null where its path ends on @type. */
static inline gboolean
mill_avro_column_leaves_out (const MillAvroColumn *column, const MillAvroType *type)
{
  return (column->flags & MILL_AVRO_NO_RECORDS) && type->kind == MILL_AVRO_RECORD
         && mill_avro_type_is_container (type);
}

static inline const MillAvroColumn *
mill_avro_projection_get_column (const MillAvroProjection *projection, guint index)
{
  return &g_array_index (projection->columns, MillAvroColumn, index);
}

static inline const MillAvroLevel *
mill_avro_projection_get_level (const MillAvroProjection *projection, guint index)
{
  return &g_array_index (projection->levels, MillAvroLevel, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroProjection, mill_avro_projection_free)

G_END_DECLS
