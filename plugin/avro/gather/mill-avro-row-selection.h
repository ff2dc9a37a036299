#pragma once

#include "mill-avro-kernels.h"
#include "mill-avro-scan.h"

G_BEGIN_DECLS

/* Rows are written this many at once, wanted or not. */
#define MILL_AVRO_SELECTION_SLACK 8

/* At most MILL_AVRO_SELECTION_ROWS rows of one level's table, by their offsets. */
typedef struct
{
  const guint32 *offsets;
  guint n;
  /* Whether one may stand for no record or element. */
  gboolean has_gaps;
} MillAvroMarkRows;

/* Turns scanned records into output rows, a selection at a time. A row is a choice of one row of
 * marks in each level that is expanded. */
typedef struct _MillAvroRowSelection MillAvroRowSelection;

struct _MillAvroRowSelection
{
  guint n_rows;
  /* For each level, the offset of each row's marks in its table. */
  guint32 (*rows)[MILL_AVRO_SELECTION_ROWS + MILL_AVRO_SELECTION_SLACK];
  /* Whether a row may be absent in some level. */
  gboolean has_gaps;
  /* The first rows, which @take left in last time. While @may_leave, it may set this again. */
  guint n_left;
  gboolean may_leave;

  /* These are the owner's to set. @take gets each selection that has reached @max_rows. */
  const MillAvroScan *scan;
  guint max_rows;
  gboolean (*take) (MillAvroRowSelection *selection, gpointer user_data, GError **error);
  gpointer user_data;

  /*< private >*/
  const MillAvroProjection *projection;
  gboolean drops_empty;
  /* The expanded levels, parents first; and how many from each on move together. */
  guint *order;
  guint *n_together;
  guint n_expanded;
  /* For each level, the row that is chosen now. */
  guint32 *chosen;
};

void mill_avro_row_selection_init (MillAvroRowSelection *selection,
                                   const MillAvroProjection *projection,
                                   MillAvroSiblings siblings,
                                   gboolean drops_empty);
void mill_avro_row_selection_clear (MillAvroRowSelection *selection);

/* Adds the rows of @n_records whose marks start at @first_row. */
gboolean mill_avro_row_selection_add (MillAvroRowSelection *selection,
                                      guint32 first_row,
                                      gsize n_records,
                                      GError **error);

/* From @take: a view of the rows that it has not seen before. */
MillAvroRowSelection mill_avro_row_selection_get_new (const MillAvroRowSelection *selection);

/* From @take: of those, keeps only @rows, which are in order. */
void
mill_avro_row_selection_keep (MillAvroRowSelection *selection, const guint32 *rows, guint n_rows);

/* Passes on the rows that it has, if any. */
gboolean mill_avro_row_selection_flush (MillAvroRowSelection *selection, GError **error);

G_END_DECLS
