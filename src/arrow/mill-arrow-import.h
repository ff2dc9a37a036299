#pragma once

#include "mill-arrow-abi.h"
#include "mill-batch.h"

G_BEGIN_DECLS

/* Copies Arrow's arrays of one schema into batches. They are copies because the kernels rely on
 * slack behind each buffer. The interface does not tell a buffer's size; all else is checked. */
typedef struct _MillArrowImporter MillArrowImporter;

/* @schema is a struct, and stays the caller's. Errors are MILL_ERROR_SETTINGS. */
MILL_INTERNAL MillArrowImporter *mill_arrow_importer_new (const struct ArrowSchema *schema,
                                                          GError **error);
MILL_INTERNAL void mill_arrow_importer_free (MillArrowImporter *importer);

MILL_INTERNAL MillLayout *mill_arrow_importer_get_layout (const MillArrowImporter *importer);

/* Appends the rows of @array to @batches, in batches of the usual size. Errors are
 * MILL_ERROR_DATA. */
MILL_INTERNAL gboolean mill_arrow_importer_copy (const MillArrowImporter *importer,
                                                 const struct ArrowArray *array,
                                                 GPtrArray *batches,
                                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillArrowImporter, mill_arrow_importer_free)

G_END_DECLS
