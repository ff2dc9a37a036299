/* Every function here takes the offset of a value and returns the offset after it. A failure is an
 * offset past the end, so no operation on a single value needs an exit: the scan runs on through
 * the padding until the next check. */

#include "config.h"

#include "mill-avro-scan-private.h"
#include "mill-avro-value.h"
#include "mill-avro-walk.h"
#include "mill-cpu.h"
#include "mill-limits.h"

/* Rows are made for this many items at a time, so that a false count allocates little. */
#define ITEMS_AT_ONCE 1024

static gsize run (MillAvroScan *scan,
                  const MillAvroRoutine *routine,
                  gsize at,
                  guint32 *row,
                  gsize count,
                  guint depth);

static inline gsize
read_long (const MillAvroScan *scan, gsize at, gint64 *value)
{
  const guint8 *cursor = scan->base + at;

  if (G_LIKELY (at < scan->cursor->end && *cursor < 0x80))
    {
      *value = mill_avro_unzigzag (*cursor);
      return at + 1;
    }
  *value = 0;
  if (at > scan->cursor->end
      || mill_avro_read_long (&cursor, scan->base + scan->cursor->end, value) != MILL_AVRO_WIRE_OK)
    return scan->failed_at;
  return (gsize) (cursor - scan->base);
}

static inline gsize
skip_bytes (const MillAvroScan *scan, gsize at, gint64 size_bytes)
{
  return at <= scan->cursor->end && (guint64) size_bytes <= scan->cursor->end - at
             ? at + (gsize) size_bytes
             : scan->failed_at;
}

/* Does what pass_value() does, in any case and with a check at each step. */
G_GNUC_NO_INLINE static gsize
pass_unusual_value (MillAvroScan *scan,
                    MillAvroScanCursor *cursor,
                    const MillAvroOp *op,
                    gsize at,
                    guint32 *row)
{
  const gboolean is_optional = op->code & 2, is_marked = op->code & 1;
  gint64 number = op->present_byte / 2;

  scan->cursor = cursor;
  if (is_optional)
    at = read_long (scan, at, &number);
  if (is_marked)
    row[op->slot] = number == op->present_byte / 2 ? (guint32) at : 0;
  if (number != op->present_byte / 2)
    return (guint64) number > 1 ? scan->failed_at : at;

  if (op->code / 4 == MILL_AVRO_SHAPE_FIXED)
    return skip_bytes (scan, at, op->size);
  if (op->type->wire == MILL_AVRO_BOOLEAN)
    return at < cursor->end && scan->base[at] <= 1 ? at + 1 : scan->failed_at;

  at = read_long (scan, at, &number);
  switch (op->code / 4)
    {
    case MILL_AVRO_SHAPE_INT:
      return number == (gint32) number ? at : scan->failed_at;
    case MILL_AVRO_SHAPE_SMALL:
      return (guint64) number < op->type->n_members && op->type->symbols[number] ? at
                                                                                 : scan->failed_at;
    case MILL_AVRO_SHAPE_BYTES:
      at = skip_bytes (scan, at, number);
      if (is_marked && at <= cursor->end)
        scan->longest_bytes = MAX (scan->longest_bytes, (gsize) number);
      return at;
    default:
      return at;
    }
}

ALWAYS_INLINE gsize
pass_value (MillAvroScan *scan,
            const guint8 *base,
            const MillAvroOp *op,
            gsize at,
            guint32 *row,
            const guint code)
{
  DeferredChecks checks = { 0 };
  const gsize next = pass_usual_value (base, op, at, row, &checks, code);

  return G_LIKELY (!needs_slow_path (checks, op, code))
             ? next
             : pass_unusual_value (scan, scan->cursor, op, at, row);
}

/* Reads the number of items in a collection's next block. It is 0 at the end, and on failure. */
static inline gsize
read_count (const MillAvroScan *scan, gsize at, gsize *count)
{
  const MillAvroScanCursor *cursor = scan->cursor;
  gint64 number, size_bytes = 0;

  at = read_long (scan, at, &number);
  if (G_UNLIKELY (number < 0))
    at = read_long (scan, at, &size_bytes);
  *count = number < 0 ? -(gsize) number : (gsize) number;
  if (G_LIKELY (at <= cursor->end && size_bytes >= 0
                && *count <= cursor->end - at + (gsize) (MILL_LIMIT_EMPTY_ITEMS - cursor->n_empty)))
    return at;
  *count = 0;
  return scan->failed_at;
}

/* Counts what took no bytes since @start against its limit. */
static inline gsize
count_empty (const MillAvroScan *scan, gsize start, gsize at, gsize count)
{
  if (G_LIKELY (at != start))
    return at;
  if (count > (gsize) (MILL_LIMIT_EMPTY_ITEMS - scan->cursor->n_empty))
    return scan->failed_at;
  scan->cursor->n_empty += (gint64) count;
  return at;
}

static gsize
get_marks_bytes (const MillAvroScan *scan)
{
  gsize size_bytes = 0;

  for (guint i = 0; i < scan->n_tables; i++)
    size_bytes += scan->tables[i].size_bytes;
  return size_bytes;
}

static inline gsize
pass_items (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  gsize count;

  while (at = read_count (scan, at, &count), count > 0)
    at = count_empty (scan, at, run (scan, op->routine, at, row, count, depth), count);
  return at;
}

static inline gsize
expand_items (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  const MillAvroTable *table = op->routine->table;
  const MillBuffer *marks = &scan->tables[op->size];
  gsize count, total = 0;

  row[table->link_slot] = (guint32) (marks->size_bytes / sizeof (guint32));
  while (at = read_count (scan, at, &count), count > 0)
    for (gsize n; count > 0 && at <= scan->cursor->end; count -= n, total += n)
      {
        n = MIN (count, ITEMS_AT_ONCE);
        if (G_UNLIKELY (marks->size_bytes / sizeof (guint32) + n * table->n_slots
                        > MILL_LIMIT_EXPANDED_CELLS))
          {
            scan->is_overfull = TRUE;
            return scan->failed_at;
          }

        guint32 *rows = mill_avro_scan_add_rows (scan, op->size, n);
        for (gsize i = 0; table->index_slot != MILL_AVRO_NO_SLOT && i < n; i++)
          rows[i * table->n_slots + table->index_slot] = (guint32) (total + i + 1);
        at = count_empty (scan, at, run (scan, op->routine, at, rows, n, depth), n);
      }
  row[table->link_slot + 1] = (guint32) total;
  return at;
}

/* Sets the key of @match to the row's value of the operand. A null matches nothing. */
static inline gboolean
get_operand (const MillAvroScan *scan, const MillAvroOp *op, MillAvroCase *match)
{
  const MillColumn *column = scan->operands[op->operand - 1];
  const guint32 row = scan->cursor->segment->input_row;

  match->key = (const char *) mill_column_get_bytes (column, row, &match->key_bytes);
  return !mill_column_is_null (column, row);
}

static inline const MillAvroCase *
find_case (const MillAvroCase *cases,
           gsize n_cases,
           gint64 index,
           const guint8 *key,
           gsize key_bytes)
{
  while (n_cases > 0)
    {
      const MillAvroCase *middle = &cases[n_cases / 2];
      const int order
          = index != middle->index ? (index < middle->index ? -1 : 1)
            : key ? mill_avro_compare_keys (key, key_bytes, middle->key, middle->key_bytes)
                  : 0;
      if (order == 0)
        return middle;
      n_cases = order < 0 ? n_cases / 2 : (n_cases - 1) / 2;
      cases = order < 0 ? cases : middle + 1;
    }
  return NULL;
}

/* For an array that stands for a map, whose keys go by their text. */
static G_GNUC_NO_INLINE gsize
pick_entries (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  const MillAvroType *key_type = op->type->item->fields[0].type;
  MillAvroCase looked_up = op->cases[0];
  const gboolean has_cases = !op->operand || get_operand (scan, op, &looked_up);
  g_auto (MillBuffer) key = { 0 };
  gsize count;

  mill_buffer_reserve (&key, 1);
  while (at = read_count (scan, at, &count), count > 0)
    for (; count > 0; count--)
      {
        const gsize start = at;
        const guint8 *cursor = scan->base + MIN (at, scan->cursor->end);
        MillAvroWalk walk = { .at = cursor, .end = scan->base + scan->cursor->end };

        if (at > scan->cursor->end || !mill_avro_walk (&walk, key_type, NULL))
          return scan->failed_at;
        key.size_bytes = 0;

        const MillAvroCase *match
            = has_cases && !mill_avro_value_append_key (key_type, &cursor, NULL, &key) ? find_case (
                  op->operand ? &looked_up : op->cases, op->size, 0, key.data, key.size_bytes)
                                                                                       : NULL;
        for (guint i = 0; match && i < match->n_slots; i++)
          row[match->slots[i]] = 0;
        at = count_empty (scan, start,
                          run (scan, match ? match->routine : op->routine,
                               (gsize) (walk.at - scan->base), row, 1, depth + 1),
                          1);
      }
  return at;
}

static gsize
pick_items (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  const gboolean is_map = op->type->kind == MILL_AVRO_MAP;
  MillAvroCase looked_up = op->cases[0];
  const MillAvroCase *cases = op->operand ? &looked_up : op->cases;
  gint64 index = 0, key_bytes = 0;
  gsize count;

  if (G_UNLIKELY (mill_avro_type_is_entry_array (op->type)))
    return pick_entries (scan, op, at, row, depth);
  if (op->operand
      && !(get_operand (scan, op, &looked_up)
           && (is_map
               || mill_avro_key_to_index (looked_up.key, looked_up.key_bytes, &looked_up.index))))
    looked_up.index = -1;

  while (at = read_count (scan, at, &count), count > 0)
    for (; count > 0; count--, index += !is_map)
      {
        const gsize start = at;

        if (is_map)
          {
            at = read_long (scan, at, &key_bytes);
            at = skip_bytes (scan, at, key_bytes);
          }
        if (at > scan->cursor->end)
          return scan->failed_at;

        const MillAvroCase *match = find_case (
            cases, op->size, index, is_map ? scan->base + at - key_bytes : NULL, (gsize) key_bytes);
        for (guint i = 0; match && i < match->n_slots; i++)
          row[match->slots[i]] = 0;
        at = count_empty (scan, start,
                          run (scan, match ? match->routine : op->routine, at, row, 1, depth), 1);
      }
  return at;
}

static gsize
peek (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  const gint64 n_empty = scan->cursor->n_empty;
  MillAvroCase operand;

  if (op->operand
      && !(get_operand (scan, op, &operand)
           && mill_avro_compare_keys (operand.key, operand.key_bytes, op->cases->key,
                                      op->cases->key_bytes)
                  == 0))
    return at;
  if (run (scan, op->routine, at, row, 1, depth) > scan->cursor->end)
    return scan->failed_at;
  scan->cursor->n_empty = n_empty;
  return at;
}

static gsize
pass_constant (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  MillAvroScanCursor *cursor = scan->cursor;
  const gsize end = cursor->end;

  cursor->end = scan->constants_at + scan->plan->constants.size_bytes;
  const gboolean ok
      = run (scan, op->routine, scan->constants_at + op->size, row, 1, depth) <= cursor->end;
  cursor->end = end;
  return ok ? at : scan->failed_at;
}

/* Any operation but those on single values, END and CHECK. It returns no offset past the end other
 * than the one for failure. */
ALWAYS_INLINE gsize
run_compound (MillAvroScan *scan, const MillAvroOp *op, gsize at, guint32 *row, guint depth)
{
  gint64 branch;

  if (G_UNLIKELY (at > scan->cursor->end))
    return scan->failed_at;
  depth += op->depth;

  switch (op->code)
    {
    case MILL_AVRO_OP_MARK:
      row[op->slot] = (guint32) at;
      return at;
    case MILL_AVRO_OP_SPAN:
      scan->longest_bytes = MAX (scan->longest_bytes, at - row[op->slot]);
      if (op->size)
        row[op->slot + 1] = (guint32) at;
      return at;
    case MILL_AVRO_OP_UNION:
      at = read_long (scan, at, &branch);
      if ((guint64) branch >= op->size)
        return scan->failed_at;
      return op->cases[branch].routine ? run (scan, op->cases[branch].routine, at, row, 1, depth)
                                       : at;
    case MILL_AVRO_OP_CALL:
      return count_empty (scan, at, run (scan, op->routine, at, row, 1, depth), 1);
    case MILL_AVRO_OP_EACH:
      return pass_items (scan, op, at, row, depth);
    case MILL_AVRO_OP_EXPAND:
      return expand_items (scan, op, at, row, depth);
    case MILL_AVRO_OP_PICK:
      return pick_items (scan, op, at, row, depth);
    case MILL_AVRO_OP_PEEK:
      return peek (scan, op, at, row, depth);
    case MILL_AVRO_OP_CONSTANT:
      return pass_constant (scan, op, at, row, depth);
    case MILL_AVRO_OP_JSON:
      return mill_avro_scan_json (scan, op->json, at, row) ? at : scan->failed_at;
    default:
      return scan->failed_at;
    }
}

/* Runs @routine @count times, at least once, on the scan's cursor. */
static gsize
run (MillAvroScan *scan,
     const MillAvroRoutine *routine,
     gsize at,
     guint32 *row,
     gsize count,
     guint depth)
{
  MillAvroScanCursor *const cursor = scan->cursor;
  const guint8 *const base = scan->base;
  const gsize stride = routine->table ? routine->table->n_slots : 0;

  if (G_UNLIKELY (at > cursor->end || depth + routine->depth > MILL_LIMIT_VALUE_DEPTH))
    return scan->failed_at;

  for (const MillAvroOp *op = routine->ops;; op++)
    switch (op->code)
      {
#define CASE(code)                                                                                 \
  case code:                                                                                       \
    at = pass_value (scan, base, op, at, row, code);                                               \
    break;
        VALUE_CASES (CASE)
#undef CASE

      case MILL_AVRO_OP_END:
        if (G_UNLIKELY (at > cursor->end))
          return scan->failed_at;
        if (--count == 0)
          return at;
        row += stride;
        op = routine->ops - 1;
        break;
      case MILL_AVRO_OP_CHECK:
        if (G_UNLIKELY (at > cursor->end))
          return scan->failed_at;
        break;
      default:
        if ((at = run_compound (scan, op, at, row, depth)) > cursor->end)
          return scan->failed_at;
      }
}

gsize
mill_avro_scan_step (MillAvroScan *scan,
                     MillAvroScanCursor *cursor,
                     const MillAvroOp *op,
                     gsize at,
                     guint32 *row)
{
  scan->cursor = cursor;
  return op->code < MILL_AVRO_OP_END ? pass_unusual_value (scan, cursor, op, at, row)
                                     : run_compound (scan, op, at, row, 0);
}

void
mill_avro_scan_grow_table (MillBuffer *table, gsize n_bytes)
{
  const gsize old_bytes = table->capacity_bytes;

  mill_buffer_grow (table, n_bytes);
  memset (table->data + old_bytes, 0, table->capacity_bytes - old_bytes);
}

MillAvroScanCursor
mill_avro_scan_cursor_new (MillAvroSegment *segment)
{
  return (MillAvroScanCursor){
    .segment = segment, .at = segment->start, .end = segment->end, .n_left = segment->n_records
  };
}

/* Scans up to @count more records of one cursor. */
static void
advance_cursor (MillAvroScan *scan,
                MillAvroScanCursor *cursor,
                const MillAvroRoutine *routine,
                gint64 count)
{
  scan->cursor = cursor;
  if (count > 0)
    cursor->at = run (scan, routine, cursor->at, cursor->row, (gsize) count, 0);
  cursor->n_left -= count;
  cursor->segment->is_damaged
      = cursor->n_left > 0 ? cursor->at > cursor->end : cursor->at != cursor->end;
}

static MillAvroScanCursor
open_cursor (const MillAvroScan *scan, MillAvroSegment *segment)
{
  MillAvroScanCursor cursor = mill_avro_scan_cursor_new (segment);

  cursor.row = (guint32 *) (gpointer) scan->tables[0].data + segment->first_row;
  return cursor;
}

/* Scans the first of @segments for as long as they are sound and have one record each, as messages
 * do. Then all cursors end together, and need no other care. Returns how many that was. */
static guint
scan_single_records (MillAvroScan *scan, MillAvroSegment *const *segments, guint n_segments)
{
  guint32 *const marks = (gpointer) scan->tables[0].data;
  MillAvroScanCursor cursors[N_LANES];
  guint n_done = 0;

  for (; n_segments - n_done >= N_LANES; n_done += N_LANES, segments += N_LANES)
    {
      EACH_LANE (i)
      {
        if (segments[i]->n_records != 1)
          return n_done;
        cursors[i].segment = segments[i];
        cursors[i].at = segments[i]->start;
        cursors[i].end = segments[i]->end;
        cursors[i].row = marks + segments[i]->first_row;
        cursors[i].n_empty = 0;
      }
      if (!scan->run_in_lockstep (scan, cursors, 1))
        break;
      EACH_LANE (i) segments[i]->is_damaged = cursors[i].at != cursors[i].end;
    }
  return n_done;
}

void
mill_avro_scan_segments (MillAvroScan *scan, MillAvroSegment *const *segments, guint n_segments)
{
  const gsize stride = scan->plan->tables[0].n_slots,
              first_row = scan->tables[0].size_bytes / sizeof (guint32);
  MillAvroScanCursor cursors[N_LANES];
  gsize n_rows = 0;
  guint n_cursors = 0, next = 0;

  for (guint i = 0; i < n_segments; i++)
    {
      segments[i]->first_row = (guint32) (first_row + n_rows * stride);
      n_rows += (gsize) MAX (segments[i]->n_records, 1);
    }
  mill_avro_scan_add_rows (scan, 0, n_rows);
  if (scan->plan->root->depth <= MILL_LIMIT_VALUE_DEPTH)
    next = scan_single_records (scan, segments, n_segments);

  while (TRUE)
    {
      gint64 count = G_MAXINT64;
      guint n_going_on = 0;

      while (n_cursors < N_LANES && next < n_segments)
        cursors[n_cursors++] = open_cursor (scan, segments[next++]);
      if (n_cursors < N_LANES)
        break;

      EACH_LANE (i) count = MIN (count, cursors[i].n_left);
      if (count > 0
          && (scan->plan->root->depth > MILL_LIMIT_VALUE_DEPTH
              || !scan->run_in_lockstep (scan, cursors, count)))
        /* Each on its own, from its start, to find out which is damaged. */
        for (guint i = 0; i < N_LANES; i++)
          {
            cursors[i] = open_cursor (scan, cursors[i].segment);
            advance_cursor (scan, &cursors[i], scan->plan->root, cursors[i].n_left);
          }
      else
        for (guint i = 0; i < N_LANES; i++)
          if ((cursors[i].n_left -= count) > 0)
            cursors[n_going_on++] = cursors[i];
          else
            cursors[i].segment->is_damaged = cursors[i].at != cursors[i].end;
      n_cursors = n_going_on;
    }

  for (guint i = 0; i < n_cursors; i++)
    advance_cursor (scan, &cursors[i], scan->plan->root, cursors[i].n_left);
}

gint64
mill_avro_scan_part (MillAvroScan *scan, MillAvroScanCursor *cursor, gsize max_bytes)
{
  const gint64 n_before = cursor->n_left;

  cursor->segment->first_row = (guint32) (scan->tables[0].size_bytes / sizeof (guint32));
  do
    {
      const gint64 count = MIN (cursor->n_left, 32);

      cursor->row = mill_avro_scan_add_rows (scan, 0, (gsize) count);
      advance_cursor (scan, cursor, scan->plan->root, count);
    }
  while (cursor->n_left > 0 && !cursor->segment->is_damaged && get_marks_bytes (scan) < max_bytes);
  return n_before - cursor->n_left;
}

void
mill_avro_scan_check (MillAvroScan *scan, MillAvroSegment *segment)
{
  MillAvroScanCursor cursor = open_cursor (scan, segment);

  advance_cursor (scan, &cursor, scan->plan->skip, cursor.n_left);
}

void
mill_avro_scan_reset (MillAvroScan *scan)
{
  for (guint i = 0; i < scan->n_tables; i++)
    {
      if (scan->tables[i].data)
        memset (scan->tables[i].data, 0, scan->tables[i].size_bytes);
      scan->tables[i].size_bytes = 0;
      mill_avro_scan_add_rows (scan, i, 1);
    }
  scan->longest_bytes = 0;
  scan->is_overfull = FALSE;
}

void
mill_avro_scan_start (MillAvroScan *scan, const MillAvroPlan *plan, MillBuffer *bytes)
{
  const gsize constants_bytes = plan->constants.size_bytes;
  guint8 *spare = mill_buffer_reserve (bytes, constants_bytes + 1 + MILL_AVRO_PADDING_BYTES);

  if (constants_bytes > 0)
    memcpy (spare, plan->constants.data, constants_bytes);
  memset (spare + constants_bytes, 0, 1 + MILL_AVRO_PADDING_BYTES);
  scan->plan = plan;
  scan->base = bytes->data;
  scan->constants_at = bytes->size_bytes;
  scan->failed_at = bytes->size_bytes + constants_bytes + 1;
  mill_avro_scan_reset (scan);
}

void
mill_avro_scan_init (MillAvroScan *scan, guint n_levels)
{
  *scan = (MillAvroScan){ .tables = g_new0 (MillBuffer, n_levels), .n_tables = n_levels };
  scan->run_in_lockstep = mill_avro_portable_lockstep;
#ifdef __x86_64__
  if (mill_cpu_has_avx2 ())
    scan->run_in_lockstep = mill_avro_avx2_lockstep;
#endif
}

void
mill_avro_scan_clear (MillAvroScan *scan)
{
  for (guint i = 0; i < scan->n_tables; i++)
    mill_buffer_clear (&scan->tables[i]);
  g_free (scan->tables);
  mill_json_reader_clear (&scan->json);
}
