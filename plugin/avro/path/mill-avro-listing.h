#pragma once

#include <gio/gio.h>

#include "mill-avro-projection.h"
#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* The paths that a schema offers. */

typedef enum
{
  /* The default columns: the root's fields. */
  MILL_AVRO_LIST_ROOT_FIELDS,
  /* The flat ones: records flatten, and a collection is one column. */
  MILL_AVRO_LIST_COLUMNS,
  /* Get fields: every leaf, also inside collections. */
  MILL_AVRO_LIST_LEAVES,
  /* The leaves and every value that holds them. */
  MILL_AVRO_LIST_TREE,
} MillAvroListMode;

typedef struct
{
  char *path;
  /* The same as a value, until somebody takes it. */
  MillAvroPath *steps;
  char *name;
  char *indexed_values;
  /* The last step, for a tree. */
  char *label;
  guint depth;
  const char *doc;
  /* Each type that stands at this path, as it is declared. One may stand more than once. */
  GPtrArray *types;
  MillAvroWantFlags flags;
  gboolean has_children;
} MillAvroEntry;

typedef struct
{
  /* MillAvroEntry, in the order of the schemas. A path stands once. */
  GPtrArray *entries;
  /* The depth below which all is JSON text, so that the entries stay within the limit on columns;
   * or 0 if there was no need. */
  guint cut_depth;
} MillAvroListing;

/* Lists what any of the @roots has. The entries point into their schemas. */
MillAvroListing *mill_avro_listing_new (const MillAvroType *const *roots,
                                        guint n_roots,
                                        MillAvroListMode mode,
                                        gboolean unions_by_type,
                                        GCancellable *cancellable,
                                        GError **error);

/* One level of the tree, below @path as an entry spells it, or below the root if it is empty. It
 * goes on into recursive types. */
MillAvroListing *mill_avro_listing_new_children (const MillAvroType *const *roots,
                                                 guint n_roots,
                                                 const char *path,
                                                 gboolean unions_by_type);

void mill_avro_listing_free (MillAvroListing *listing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroListing, mill_avro_listing_free)

G_END_DECLS
