#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-batch-builder.h"
#include "mill-avro-decoder.h"
#include "mill-avro-row-filter.h"
#include "mill-convert.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-row-place.h"

/* What is scanned before any of it is gathered. A piece that alone is larger goes in parts. */
#define MAX_MARKS_BYTES (4 * 1024 * 1024)
#define MAX_SCANNED_BYTES (4 * 1024 * 1024)
#define PART_MARKS_BYTES (128 * 1024)

struct _MillAvroDecoder
{
  const MillAvroDecoding *decoding;
  guint worker;
  MillAvroScan scan;
  MillAvroRowSelection selection;
  MillAvroReading reading;
  MillAvroBatchBuilder builder;
  MillAvroGather *gather;
  MillAvroRowFilter *filter;
  /* The pieces that have marks now, as their segments; and the records before those of a part. */
  GPtrArray *scanned;
  gint64 first_record;
  guint selection_rows;
};

/* The record that a row of the selection comes from. */
typedef struct
{
  guint index;
  const MillAvroPiece *piece;
  gint64 record;
} Place;

static const MillAvroPiece *
get_scanned (const MillAvroDecoder *decoder, guint index)
{
  return decoder->scanned->pdata[index];
}

static const MillColumn *
get_passed (const MillAvroDecoder *decoder, guint index)
{
  return decoder->builder.context->input->columns[decoder->decoding->first_passed + index];
}

/* Searches from @place on, so it is quick for the rows in order. */
static inline void
find_place (const MillAvroDecoder *decoder, guint row, Place *place)
{
  const guint32 offset = decoder->selection.rows[0][row];

  for (guint step = 1; step > 0;)
    if (place->index + step < decoder->scanned->len
        && get_scanned (decoder, place->index + step)->segment.first_row <= offset)
      place->index += step, step *= 2;
    else
      step /= 2;
  place->piece = get_scanned (decoder, place->index);
  place->record
      = decoder->first_record
        + (offset - place->piece->segment.first_row) / decoder->scan.plan->tables[0].n_slots;
}

static void
append_source_info (const MillAvroDecoder *decoder, const Place *place, MillColumn *const *columns)
{
  const MillAvroPiece *piece = place->piece;
  const char *name = decoder->builder.context->name;

  if (piece->kind >= MILL_AVRO_PIECE_MESSAGE)
    {
      for (guint i = 0; i < 3; i++)
        mill_column_append_nulls (columns[i], 1);
      return;
    }

  /* A file of datums is one block. */
  mill_column_append_bytes (columns[0], name, strlen (name));
  mill_column_append_integer (columns[1],
                              piece->kind == MILL_AVRO_PIECE_BLOCK ? piece->position : 0);
  mill_column_append_integer (columns[2], piece->kind == MILL_AVRO_PIECE_BLOCK
                                              ? place->record
                                              : (gint64) piece->number - 1);
}

/* The columns that do not come from the record's bytes. */
static void
append_context (MillAvroDecoder *decoder, MillBatch *batch)
{
  const MillAvroDecoding *decoding = decoder->decoding;
  guint32 input_rows[MILL_AVRO_SELECTION_ROWS];
  Place place = { 0 };

  for (guint i = 0; i < decoder->selection.n_rows; i++)
    {
      find_place (decoder, i, &place);
      input_rows[i] = place.piece->segment.input_row;
      if (decoding->has_source_info)
        append_source_info (decoder, &place, batch->columns + batch->n_columns - 3);
    }
  for (guint i = 0; i < decoding->n_passed; i++)
    mill_column_append_rows (batch->columns[i], get_passed (decoder, i), input_rows,
                             decoder->selection.n_rows);
}

/* Of the piece's file, or of its field with where the incoming row came from. */
static char *
dup_source_name (const MillAvroDecoder *decoder, const MillAvroPiece *piece)
{
  const MillAvroContext *context = decoder->builder.context;

  return mill_batch_add_place (piece->kind >= MILL_AVRO_PIECE_MESSAGE ? context->input : NULL,
                               piece->segment.input_row, context->name);
}

static char *
describe_fault (const MillAvroDecoder *decoder, const MillAvroFault *fault, gboolean names_column)
{
  const MillAvroDecoding *decoding = decoder->decoding;
  Place place = { 0 };

  find_place (decoder, fault->row, &place);

  g_autofree char *source = dup_source_name (decoder, place.piece);
  g_autofree char *where = mill_avro_piece_describe (place.piece, source, place.record);
  if (!fault->reason)
    return g_steal_pointer (&where);
  if (!names_column)
    return g_strconcat (where, ": ", fault->reason, NULL);

  const MillField *field
      = mill_layout_get_field (decoding->gathered, decoding->n_passed + fault->column);
  g_autofree char *member = fault->node ? mill_avro_node_dup_path (fault->node) : NULL;
  g_autofree char *whole = g_strconcat (field->name, member, NULL);
  g_autofree char *name = mill_message_quote (whole, -1);
  const char *other = decoding->type_sources && fault->column < decoding->projection->n_outputs
                          ? decoding->type_sources[fault->column]
                          : NULL;

  if (other && strcmp (other, decoder->builder.context->name) != 0)
    return g_strdup_printf (_ ("%s, column %s, which has its type from %s: %s"), where, name, other,
                            fault->reason);
  return g_strdup_printf (_ ("%s, column %s: %s"), where, name, fault->reason);
}

static int
compare_faults (gconstpointer a, gconstpointer b)
{
  const MillAvroFault *x = a, *y = b;

  return x->row != y->row ? (int) x->row - (int) y->row : (int) x->kind - (int) y->kind;
}

/* Ends the job, after the rows so far. Takes @message. */
static gboolean
fail_after_rows (MillAvroDecoder *decoder, MillError code, char *message, GError **error)
{
  if (mill_avro_batch_builder_flush (&decoder->builder, error))
    g_set_error_literal (error, MILL_ERROR, (int) code, message);
  g_free (message);
  return FALSE;
}

static void
reject_row (MillAvroDecoder *decoder, const MillAvroFault *fault)
{
  Place place = { 0 };

  find_place (decoder, fault->row, &place);
  mill_avro_batch_builder_reject (
      &decoder->builder, (MillAvroReject){ place.piece->segment.input_row,
                                           (int) (decoder->decoding->n_passed + fault->column), 1,
                                           describe_fault (decoder, fault, TRUE) });
}

static void
count_fault (MillAvroDecoder *decoder, const MillAvroFault *fault, gboolean loses_row)
{
  char **example = mill_avro_batch_builder_tally (
      &decoder->builder, decoder->decoding->n_passed + fault->column,
      loses_row                                 ? MILL_FAULT_ROW_SKIPPED
      : fault->kind == MILL_AVRO_FAULT_REPAIRED ? MILL_FAULT_NOT_UTF8
                                                : MILL_FAULT_MADE_NULL);

  if (example)
    *example = describe_fault (decoder, fault, FALSE);
}

/* The selection's rows are the last of @batch. */
static gboolean
settle_faults (MillAvroDecoder *decoder, MillBatch *batch, GError **error)
{
  const MillAvroDecoding *decoding = decoder->decoding;
  const gsize first_row = batch->n_rows - decoder->selection.n_rows;
  GArray *faults = decoder->reading.faults;
  guint32 skipped = G_MAXUINT32;

  g_array_sort (faults, compare_faults);
  for (guint i = 0; i < faults->len; i++)
    {
      const MillAvroFault *fault = &g_array_index (faults, MillAvroFault, i);
      const gboolean loses_row = mill_avro_reading_loses_row (&decoder->reading, fault->kind);

      if (fault->row == skipped)
        continue;
      if (loses_row && decoding->field_error != MILL_AVRO_FIELD_ERROR_SKIP
          && !decoding->rejects_rows)
        {
          g_autofree char *reason = describe_fault (decoder, fault, TRUE);

          for (guint row = fault->row; row < decoder->selection.n_rows; row++)
            mill_avro_batch_builder_skip_row (&decoder->builder, first_row + row);
          return fail_after_rows (decoder, MILL_ERROR_DATA, mill_converter_advise_null (reason),
                                  error);
        }
      if (loses_row)
        mill_avro_batch_builder_skip_row (&decoder->builder, first_row + (skipped = fault->row));
      if (loses_row && decoding->rejects_rows)
        reject_row (decoder, fault);
      else
        count_fault (decoder, fault, loses_row);
    }
  g_array_set_size (faults, 0);
  return TRUE;
}

/* With a filter, there is no telling how many rows it takes to reach the limit. */
static void
fit_selection_to_limit (MillAvroDecoder *decoder)
{
  const guint64 n_wanted = decoder->decoding->max_rows - decoder->builder.n_rows;

  decoder->selection.max_rows = decoder->filter
                                    ? decoder->selection_rows
                                    : (guint) CLAMP (n_wanted, 1, decoder->selection_rows);
}

/* After rows were added to the batch. */
static gboolean
pass_on (MillAvroDecoder *decoder, GError **error)
{
  if (decoder->builder.n_rows >= decoder->decoding->max_rows)
    return fail_after_rows (decoder, MILL_ERROR_ENOUGH, g_strdup (""), error);
  fit_selection_to_limit (decoder);
  return !mill_avro_batch_builder_is_full (&decoder->builder)
         || mill_avro_batch_builder_flush (&decoder->builder, error);
}

/* A row whose tested value does not convert stays, to be settled in its turn with the others. */
static gboolean
filter_selection (MillAvroDecoder *decoder, GError **error)
{
  GArray *faults = decoder->reading.faults;
  g_autoptr (GError) failure = NULL;

  mill_avro_row_filter_gather (decoder->filter, decoder->gather, &decoder->reading,
                               &decoder->selection);
  for (guint i = 0; i < faults->len;)
    {
      const MillAvroFault *fault = &g_array_index (faults, MillAvroFault, i);

      if (mill_avro_reading_loses_row (&decoder->reading, fault->kind))
        i++;
      else
        {
          count_fault (decoder, fault, FALSE);
          g_array_remove_index (faults, i);
        }
    }
  g_array_sort (faults, compare_faults);
  return mill_avro_row_filter_apply (decoder->filter, &decoder->selection, faults, &failure)
         || fail_after_rows (decoder, MILL_ERROR_FAILED, g_strdup (failure->message), error);
}

static gboolean
take_selection (MillAvroRowSelection *selection, gpointer user_data, GError **error)
{
  MillAvroDecoder *decoder = user_data;
  const MillAvroDecoding *decoding = decoder->decoding;
  MillBatch *batch = mill_avro_batch_builder_get_batch (&decoder->builder);

  if (decoder->filter && !filter_selection (decoder, error))
    return FALSE;
  /* Each column has a fixed cost, so a few rows that passed wait for more. */
  if (selection->may_leave && selection->n_rows < selection->max_rows / 4
      && decoder->reading.faults->len == 0)
    selection->n_left = selection->n_rows;
  if (selection->n_rows == selection->n_left)
    return TRUE;
  for (guint i = 0; i < decoding->projection->n_outputs; i++)
    mill_avro_gather_column (decoder->gather, &decoder->reading, selection, i,
                             batch->columns[decoding->n_passed + i]);
  if (decoding->n_passed > 0 || decoding->has_source_info)
    append_context (decoder, batch);
  batch->n_rows += selection->n_rows;
  decoder->builder.n_rows += selection->n_rows;
  return (decoder->reading.faults->len == 0 || settle_faults (decoder, batch, error))
         && pass_on (decoder, error);
}

/* A null that has no piece with a plan beside it. */
static gboolean
add_lone_null (MillAvroDecoder *decoder, const MillAvroPiece *piece, GError **error)
{
  MillBatch *batch = mill_avro_batch_builder_get_batch (&decoder->builder);

  if (decoder->filter && !mill_avro_row_filter_passes_null (decoder->filter))
    return TRUE;
  for (guint i = 0; i < batch->n_columns; i++)
    if (i < decoder->decoding->n_passed)
      mill_column_append_range (batch->columns[i], get_passed (decoder, i),
                                piece->segment.input_row, 1);
    else
      mill_column_append_nulls (batch->columns[i], 1);
  batch->n_rows++;
  decoder->builder.n_rows++;
  return pass_on (decoder, error);
}

static gboolean
lose_piece (MillAvroDecoder *decoder, MillAvroPiece *piece, GError **error)
{
  g_autofree char *source = piece->fault ? NULL : dup_source_name (decoder, piece);
  char *reason = piece->fault ? g_steal_pointer (&piece->fault)
                              : mill_avro_piece_explain (piece, source, &decoder->scan);

  if (decoder->decoding->skips_damage)
    {
      mill_avro_batch_builder_reject (
          &decoder->builder,
          (MillAvroReject){ piece->segment.input_row, -1, piece->segment.n_records, reason });
      return TRUE;
    }
  if (mill_avro_row_selection_flush (&decoder->selection, error))
    return fail_after_rows (decoder, MILL_ERROR_DATA, reason, error);
  g_free (reason);
  return FALSE;
}

/* About what a copy of @n_rows takes. */
static gsize
get_cell_bytes (const MillColumn *column, gsize first, gsize n_rows)
{
  const gint32 *offsets = (gconstpointer) column->values.data;
  gsize size_bytes = 16 * n_rows;

  if (mill_storage_has_offsets (column->storage) || mill_storage_is_collection (column->storage))
    {
      n_rows = (gsize) (offsets[first + n_rows] - offsets[first]);
      first = (gsize) offsets[first];
      size_bytes += n_rows;
    }
  for (guint i = 0; i < column->n_children; i++)
    size_bytes += get_cell_bytes (column->children[i], first, n_rows);
  return size_bytes;
}

static gsize
get_passed_bytes (const MillAvroDecoder *decoder)
{
  gsize total = decoder->decoding->has_source_info ? strlen (decoder->builder.context->name) : 0;

  for (guint i = 0; i < decoder->decoding->n_passed; i++)
    {
      const MillColumn *column = get_passed (decoder, i);
      gsize longest = 32;

      for (guint j = 0; (mill_storage_has_offsets (column->storage) || column->n_children > 0)
                        && j < decoder->scanned->len;
           j++)
        {
          const gsize size_bytes
              = get_cell_bytes (column, get_scanned (decoder, j)->segment.input_row, 1);

          longest = MAX (longest, size_bytes);
        }
      total += longest;
    }
  return total;
}

/* After a scan: a selection is cut short where long values, repeated on its rows, would swell a
 * batch.
 */
static void
size_selection (MillAvroDecoder *decoder)
{
  const gsize row_bytes
      = mill_avro_gather_measure (decoder->gather, &decoder->scan) + get_passed_bytes (decoder) + 1;

  decoder->selection_rows
      = (guint) CLAMP (mill_layout_get_batch_bytes (decoder->decoding->layout) / row_bytes, 1,
                       MILL_AVRO_SELECTION_ROWS);
  fit_selection_to_limit (decoder);
  decoder->selection.has_gaps = FALSE;
}

static gboolean
use_program (MillAvroDecoder *decoder, MillAvroProgram *program, MillBuffer *bytes, GError **error)
{
  const MillAvroDecoding *decoding = decoder->decoding;
  MillAvroGather **gather = &program->gathers[decoder->worker];
  const MillAvroGatherOptions options
      = { decoding->zone, decoding->rounds_integers, decoding->max_field_bytes };

  if (!*gather)
    *gather = mill_avro_gather_new (program->plan, decoding->gathered, decoding->n_passed, &options,
                                    error);
  decoder->gather = *gather;
  mill_avro_scan_start (&decoder->scan, program->plan, bytes);
  decoder->reading.base = bytes->data;
  decoder->reading.printer.end
      = bytes->data + bytes->size_bytes + program->plan->constants.size_bytes;
  g_ptr_array_set_size (decoder->scanned, 0);
  decoder->first_record = 0;
  return *gather != NULL;
}

/* Each piece has @program, or is null, or has a fault. */
static gboolean
decode_together (MillAvroDecoder *decoder, MillAvroPiece *pieces, guint n_pieces, GError **error)
{
  g_ptr_array_set_size (decoder->scanned, (gint) n_pieces);
  decoder->scanned->len = 0;
  for (guint i = 0; i < n_pieces; i++)
    if (!pieces[i].fault)
      decoder->scanned->pdata[decoder->scanned->len++] = &pieces[i];
  mill_avro_scan_segments (&decoder->scan, (MillAvroSegment *const *) decoder->scanned->pdata,
                           decoder->scanned->len);
  size_selection (decoder);

  /* Neighbours are added as one, which matters where each is a single record. */
  const gsize stride = decoder->scan.plan->tables[0].n_slots;
  gsize first_row = 0, n_records = 0;
  for (MillAvroPiece *piece = pieces; piece < pieces + n_pieces; piece++)
    {
      const gboolean is_lost = piece->fault || piece->segment.is_damaged;

      if (is_lost || piece->segment.first_row != first_row + n_records * stride)
        {
          if (!mill_avro_row_selection_add (&decoder->selection, (guint32) first_row, n_records,
                                            error)
              || (is_lost && !lose_piece (decoder, piece, error)))
            return FALSE;
          first_row = piece->segment.first_row;
          n_records = 0;
        }
      if (!is_lost)
        n_records += piece->kind == MILL_AVRO_PIECE_NULL ? 1 : (gsize) piece->segment.n_records;
      decoder->selection.has_gaps |= piece->kind == MILL_AVRO_PIECE_NULL;
    }
  return mill_avro_row_selection_add (&decoder->selection, (guint32) first_row, n_records, error)
         && mill_avro_row_selection_flush (&decoder->selection, error);
}

static gboolean
decode_in_parts (MillAvroDecoder *decoder, MillAvroPiece *piece, GError **error)
{
  MillAvroSegment *segment = &piece->segment;
  MillAvroScanCursor cursor = mill_avro_scan_cursor_new (segment);

  g_ptr_array_add (decoder->scanned, piece);
  if (segment->n_records - (gint64) (segment->end - segment->start) > MILL_LIMIT_EMPTY_ITEMS
      || (segment->start == segment->end && segment->n_records > MILL_LIMIT_EMPTY_ITEMS))
    segment->is_damaged = TRUE;
  else if (decoder->decoding->skips_damage)
    /* The run goes on, so no row of a damaged piece may leave. */
    mill_avro_scan_check (&decoder->scan, segment);

  while (!segment->is_damaged)
    {
      const gint64 n_records = mill_avro_scan_part (&decoder->scan, &cursor, PART_MARKS_BYTES);

      if (segment->is_damaged)
        break;
      size_selection (decoder);
      if (!mill_avro_row_selection_add (&decoder->selection, segment->first_row, (gsize) n_records,
                                        error)
          || !mill_avro_row_selection_flush (&decoder->selection, error))
        return FALSE;
      if (cursor.n_left == 0)
        return TRUE;
      decoder->first_record += n_records;
      mill_avro_scan_reset (&decoder->scan);
    }
  return lose_piece (decoder, piece, error);
}

/* How many pieces can be scanned together with the first, which has @program; 0 if that one is too
 * large by itself. */
static guint
count_together (const MillAvroPiece *pieces, guint n_pieces, const MillAvroProgram *program)
{
  gsize rows_left = MAX (MAX_MARKS_BYTES / sizeof (guint32) / program->plan->tables[0].n_slots, 1);
  gsize bytes_left = MAX_SCANNED_BYTES;

  for (guint i = 0; i < n_pieces; i++)
    {
      const MillAvroSegment *segment = &pieces[i].segment;
      const gsize n_rows = (gsize) MAX (segment->n_records, 1);

      if (pieces[i].fault)
        continue;
      if ((pieces[i].program && pieces[i].program != program) || n_rows > rows_left
          || segment->end - segment->start > bytes_left)
        return i;
      rows_left -= n_rows;
      bytes_left -= segment->end - segment->start;
    }
  return n_pieces;
}

gboolean
mill_avro_decoder_decode (MillAvroDecoder *decoder,
                          MillBuffer *bytes,
                          MillAvroPiece *pieces,
                          guint n_pieces,
                          GError **error)
{
  const MillAvroContext *context = decoder->builder.context;
  MillAvroPiece *const end = pieces + n_pieces;
  gboolean ok = TRUE;

  for (MillAvroPiece *piece = pieces; context->operands && piece < end; piece++)
    if (piece->program && !piece->fault)
      piece->fault = mill_avro_piece_check_lookups (piece, context->name, context->operands);

  for (guint n; ok && pieces < end; pieces += MAX (n, 1))
    {
      n = pieces->fault || !pieces->program
              ? 0
              : count_together (pieces, (guint) (end - pieces), pieces->program);
      if (pieces->fault)
        ok = lose_piece (decoder, pieces, error);
      else if (!pieces->program)
        ok = add_lone_null (decoder, pieces, error);
      else
        ok = use_program (decoder, pieces->program, bytes, error)
             && (n > 0 ? decode_together (decoder, pieces, n, error)
                       : decode_in_parts (decoder, pieces, error));
    }
  return ok;
}

void
mill_avro_decoder_begin (MillAvroDecoder *decoder, const MillAvroContext *context, MillTurn *turn)
{
  mill_avro_batch_builder_begin (&decoder->builder, context, turn);
  g_array_set_size (decoder->reading.faults, 0);
  decoder->scan.operands = context->operands;
  decoder->selection.n_rows = decoder->selection.n_left = 0;
}

gboolean
mill_avro_decoder_end (MillAvroDecoder *decoder, GError **error)
{
  return mill_avro_batch_builder_flush (&decoder->builder, error);
}

MillAvroDecoder *
mill_avro_decoder_new (const MillAvroDecoding *decoding, guint worker)
{
  MillAvroDecoder *decoder = g_new0 (MillAvroDecoder, 1);

  decoder->decoding = decoding;
  decoder->worker = worker;
  decoder->scanned = g_ptr_array_new ();
  mill_avro_scan_init (&decoder->scan, decoding->projection->levels->len);
  mill_avro_row_selection_init (&decoder->selection, decoding->projection, decoding->siblings,
                                decoding->drops_empty);
  decoder->selection.scan = &decoder->scan;
  decoder->selection.take = take_selection;
  decoder->selection.user_data = decoder;
  mill_avro_reading_init (&decoder->reading, decoding->style, decoding->zone);
  decoder->reading.field_error = decoding->field_error;
  decoder->reading.printer.replaces_invalid_utf8 = decoding->replaces_invalid_utf8;
  mill_avro_batch_builder_init (&decoder->builder, decoding);
  decoder->filter = decoding->where ? mill_avro_row_filter_new (decoding) : NULL;
  return decoder;
}

void
mill_avro_decoder_free (MillAvroDecoder *decoder)
{
  g_clear_pointer (&decoder->filter, mill_avro_row_filter_free);
  mill_avro_batch_builder_clear (&decoder->builder);
  mill_avro_reading_clear (&decoder->reading);
  mill_avro_row_selection_clear (&decoder->selection);
  mill_avro_scan_clear (&decoder->scan);
  g_ptr_array_unref (decoder->scanned);
  g_free (decoder);
}
