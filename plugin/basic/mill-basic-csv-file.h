#pragma once

#include "mill-basic-csv-header.h"
#include "mill-basic-recast.h"

G_BEGIN_DECLS

/* One open file of CSV input: turns its records into rows of text, and says what is wrong with a
 * line. */
typedef struct _MillCsvFile MillCsvFile;

typedef struct
{
  MillCsvDialect dialect;
  gboolean has_header;
  /* The fields that the step lists. With none, they are the columns of its first file. */
  guint n_fields;
  /* Fields that the header lacks take the columns that are left, in order. */
  gboolean falls_back_to_position;
  /* Even in a file of one column, a blank line is no row. */
  gboolean skips_blank_lines;
  gboolean keeps_empty_rows;
  gboolean allows_short_rows;
} MillCsvOptions;

/* How to take one field from a record. */
typedef struct
{
  gboolean trims_left;
  gboolean trims_right;
  gboolean keeps_empty;
} MillCsvCut;

/* Stops at the first record. @options must outlive the file. */
MillCsvFile *mill_csv_file_open (const char *location,
                                 const MillCsvOptions *options,
                                 GCancellable *cancellable,
                                 GError **error);
void mill_csv_file_free (MillCsvFile *self);

const char *mill_csv_file_get_name (const MillCsvFile *self);
gboolean mill_csv_file_is_at_end (const MillCsvFile *self);

/* The lines with separators but no values that were passed over so far. */
gint64 mill_csv_file_get_n_empty_rows (const MillCsvFile *self);

/* These two look at the first record, so the file must have one. The second ties @fields to its
 * cells, and moves past a header. */
MillTable *mill_csv_file_list_fields (const MillCsvFile *self, GError **error);
gboolean mill_csv_file_match (MillCsvFile *self,
                              const MillTable *fields,
                              GCancellable *cancellable,
                              GError **error);

/* Fills the first columns of the empty batch @text, one for each field and each of @cuts. A
 * malformed line is a row too, with a MillBasicFault in @faults. */
gboolean mill_csv_file_fill (MillCsvFile *self,
                             const MillCsvCut *cuts,
                             MillBatch *text,
                             GArray *faults,
                             GCancellable *cancellable,
                             GError **error);

/* A fault of the batch that was filled last, with its file and line. */
char *mill_csv_file_explain (const MillCsvFile *self, const MillBasicFault *fault);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillCsvFile, mill_csv_file_free)

G_END_DECLS
