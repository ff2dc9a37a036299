#pragma once

#include "mill-avro-plan.h"
#include "mill-column.h"

G_BEGIN_DECLS

/* The first pass of decoding: checks bytes, and marks the wanted values in them. */

/* The zeros before the first segment. An absent value's mark points at them, and an idle cursor
 * reads them. */
#define MILL_AVRO_LEAD_BYTES MILL_AVRO_PADDING_BYTES

/* A block or a message. */
typedef struct
{
  gsize start;
  gsize end;
  gint64 n_records;
  /* The incoming row whose lookups apply. */
  guint32 input_row;
  /* Set by the scan: the offset of its first row in level 0's table. */
  guint32 first_row;
  gboolean is_damaged;
} MillAvroSegment;

/* A segment while it is scanned. */
typedef struct
{
  MillAvroSegment *segment;
  gsize at;
  gsize end;
  guint32 *row;
  gint64 n_left;
  gint64 n_empty;
} MillAvroScanCursor;

typedef struct _MillAvroScan
{
  const MillAvroPlan *plan;
  const guint8 *base;
  /* A String column for each operand, with a value for each incoming row. */
  MillColumn *const *operands;
  /* The marks of each level. Beyond its size, a table is all zeros. */
  MillBuffer *tables;
  guint n_tables;
  /* No marked value is longer than this, or than 64 bytes. */
  gsize longest_bytes;
  /* A segment counted as damaged because the tables passed MILL_LIMIT_EXPANDED_CELLS. */
  gboolean is_overfull;

  /*< private >*/
  gsize constants_at;
  gsize failed_at;
  MillJsonReader json;
  MillAvroScanCursor *cursor;
  gboolean (*run_in_lockstep) (struct _MillAvroScan *scan,
                               MillAvroScanCursor *cursors,
                               gint64 count);
} MillAvroScan;

void mill_avro_scan_init (MillAvroScan *scan, guint n_levels);
void mill_avro_scan_clear (MillAvroScan *scan);

/* Starts on @bytes, which hold MILL_AVRO_LEAD_BYTES zeros and then segments. The padding and the
 * plan's constants go in the spare room after them. */
void mill_avro_scan_start (MillAvroScan *scan, const MillAvroPlan *plan, MillBuffer *bytes);

/* Forgets all marks. */
void mill_avro_scan_reset (MillAvroScan *scan);

/* Scans whole segments, several at a time, and sets their results. The caller has made sure that
 * their rows fit in memory. One of no bytes and no records still gets a row, with no marks. */
void
mill_avro_scan_segments (MillAvroScan *scan, MillAvroSegment *const *segments, guint n_segments);

/* For a segment too large to mark at once. */
MillAvroScanCursor mill_avro_scan_cursor_new (MillAvroSegment *segment);

/* Scans more of @cursor's records, from the segment's first row on, until there are @max_bytes of
 * marks. Returns how many. If the segment is damaged, they do not count. */
gint64 mill_avro_scan_part (MillAvroScan *scan, MillAvroScanCursor *cursor, gsize max_bytes);

/* Only finds out whether @segment is damaged. */
void mill_avro_scan_check (MillAvroScan *scan, MillAvroSegment *segment);

static inline const guint32 *
mill_avro_scan_get_marks (const MillAvroScan *scan, guint level)
{
  return (gconstpointer) scan->tables[level].data;
}

G_END_DECLS
