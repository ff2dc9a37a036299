/* Messages: one datum in a field, or framed ones back to back in a file. Where a message has one of
 * the recent schemas, nothing is allocated, hashed or formatted for it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-codec.h"
#include "mill-avro-input-private.h"
#include "mill-avro-wire.h"

static void
clear_recent (MillAvroRecent *recent)
{
  g_clear_pointer (&recent->writer, mill_avro_schema_unref);
  g_clear_pointer (&recent->program, mill_avro_program_unref);
}

void
mill_avro_input_clear_messages (MillAvroInput *self)
{
  for (; self->n_recents > 0; self->n_recents--)
    clear_recent (&self->recents[self->n_recents - 1]);
  g_clear_pointer (&self->writers, mill_avro_schema_by_id_free);
}

/* @name is that of the file or field. */
static G_GNUC_NO_INLINE const MillAvroRecent *
add_recent (const MillAvroVisit *visit, const MillAvroId *id, const char *name, GError **error)
{
  MillAvroInput *self = visit->self;
  MillAvroSchema *writer
      = self->writers ? mill_avro_schema_by_id_get (self->writers, id, error) : visit->schema;
  MillAvroProgram *program = writer ? mill_avro_input_get_program (
                                 self, writer, self->writers ? visit->schema : NULL, name, error)
                                    : NULL;

  if (!program && writer && self->writers)
    {
      g_autofree char *text = mill_avro_id_to_string (id);

      g_prefix_error (error, _ ("schema id %s: "), text);
    }
  if (!program)
    return NULL;

  MillAvroRecent *recent = &self->recents[self->n_recents < MILL_AVRO_N_RECENTS
                                              ? self->n_recents++
                                              : self->n_replaced++ % MILL_AVRO_N_RECENTS];
  clear_recent (recent);
  *recent = (MillAvroRecent){
    *id,
    visit->schema ? visit->schema->serial : 0,
    mill_avro_schema_ref (writer),
    mill_avro_program_ref (program),
    self->settings.framing == MILL_AVRO_FRAMING_CONFLUENT && writer->root->kind == MILL_AVRO_BYTES,
  };
  return recent;
}

static inline const MillAvroRecent *
find_recent (const MillAvroVisit *visit, const MillAvroId *id)
{
  const MillAvroInput *self = visit->self;
  const guint64 serial = visit->schema ? visit->schema->serial : 0;

  for (const MillAvroRecent *each = self->recents; each < self->recents + self->n_recents; each++)
    if (mill_avro_id_equal (&each->id, id) && each->row_schema == serial)
      return each;
  return NULL;
}

static inline const MillAvroRecent *
get_recent (const MillAvroVisit *visit, const MillAvroId *id, const char *name, GError **error)
{
  return find_recent (visit, id) ?: add_recent (visit, id, name, error);
}

static gboolean
add_known (const MillAvroVisit *visit, const MillAvroId *id, const char *name, GError **error)
{
  MillAvroSchema *writer = mill_avro_schema_by_id_get (visit->self->writers, id, error);

  if (writer)
    mill_avro_known_add (visit->known, writer, name);
  return writer != NULL;
}

/* Finds the id of a row's message, in the id's own field or else in front of the datum, and moves
 * *@data to the datum. */
static inline gboolean
read_id (const MillAvroVisit *visit,
         const guint8 **data,
         gsize *size_bytes,
         MillAvroId *id,
         GError **error)
{
  const MillAvroInput *self = visit->self;
  const MillAvroFraming framing = self->settings.framing;
  const MillColumn *column = self->id_column >= 0 ? visit->batch->columns[self->id_column] : NULL;
  gsize n;

  if (column && !mill_column_is_null (column, visit->row))
    {
      const guint8 *header = mill_column_get_bytes (column, visit->row, &n);

      if (n > 0 && mill_avro_frame_read (framing, header, n, id) == n)
        return TRUE;
      mill_avro_frame_explain (framing, header, n, error);
      g_prefix_error (error, _ ("its id in the field %s: "), self->settings.schema_id_field);
      return FALSE;
    }
  if (G_UNLIKELY ((n = mill_avro_frame_read (framing, *data, *size_bytes, id)) == 0))
    mill_avro_frame_explain (framing, *data, *size_bytes, error);
  *data += n;
  *size_bytes -= n;
  return n > 0;
}

static inline gboolean
append_datum (MillAvroInput *self,
              const MillAvroRecent *recent,
              const guint8 *data,
              gsize size_bytes,
              MillBuffer *out,
              GError **error)
{
  if (G_UNLIKELY (size_bytes > (gsize) self->settings.max_block_size))
    return mill_avro_fail_block_limit ((gsize) self->settings.max_block_size, error);
  if (self->settings.format == MILL_AVRO_FORMAT_JSON_DATUM)
    return mill_avro_json_encode_text (&self->json, recent->writer->root, (const char *) data,
                                       size_bytes, out, error);
  if (recent->lacks_length)
    mill_avro_append_long (out, (gint64) size_bytes);
  mill_buffer_append (out, data, size_bytes);
  return TRUE;
}

gboolean
mill_avro_visit_message (const MillAvroVisit *visit,
                         const guint8 *data,
                         gsize size_bytes,
                         GError **error)
{
  MillAvroInput *self = visit->self;
  const char *name = self->settings.source_field;
  MillAvroPiece piece = { { .input_row = visit->row },
                          data ? MILL_AVRO_PIECE_MESSAGE : MILL_AVRO_PIECE_NULL,
                          .number = self->n_rows_before + visit->row + 1,
                          .position = self->writers != NULL };
  const MillAvroRecent *recent = NULL;
  MillAvroId id = { 0 };
  GError *failure = NULL;
  MillBuffer *out;

  if (data && self->writers && !read_id (visit, &data, &size_bytes, &id, &failure))
    return mill_avro_visit_settle_cell (visit, name, failure, error);
  if (visit->known)
    return !data || !self->writers || add_known (visit, &id, NULL, &failure)
           || mill_avro_visit_settle_cell (visit, name, failure, error);
  if (data && !(recent = get_recent (visit, &id, name, &failure)))
    return mill_avro_visit_settle_cell (visit, name, failure, error);
  if (!(out = mill_avro_scheduler_begin_record (self->feed, name, error)))
    return FALSE;
  if (data && !append_datum (self, recent, data, size_bytes, out, &failure))
    return mill_avro_visit_settle_cell (visit, name, failure, error);
  piece.program = recent ? recent->program : NULL;
  return mill_avro_scheduler_end_record (self->feed, &piece, error);
}

/* The end of the rows from the visit's on whose messages have the frame of @id. */
static gsize
find_unlike (const MillAvroVisit *visit, const MillColumn *column, const MillAvroId *id)
{
  const MillAvroSettings *settings = &visit->self->settings;
  gsize row = visit->row, size_bytes;

  for (MillAvroId own; row < visit->batch->n_rows && !mill_column_is_null (column, row); row++)
    {
      const guint8 *data = mill_column_get_bytes (column, row, &size_bytes);

      if (size_bytes > (gsize) settings->max_block_size
          || (settings->framing
              && !(mill_avro_frame_read (settings->framing, data, size_bytes, &own)
                   && mill_avro_id_equal (&own, id))))
        break;
    }
  return row;
}

gssize
mill_avro_visit_like_messages (const MillAvroVisit *visit, GError **error)
{
  MillAvroInput *self = visit->self;
  const MillColumn *column = visit->batch->columns[self->source_column];
  const MillAvroFraming framing = self->settings.framing;
  MillAvroId id = { 0 };
  gsize size_bytes;
  const guint8 *data = mill_column_get_bytes (column, visit->row, &size_bytes);
  const gsize frame_bytes = framing ? mill_avro_frame_read (framing, data, size_bytes, &id) : 0;
  const MillAvroRecent *recent = find_recent (visit, &id);

  if (!recent || recent->lacks_length)
    return 0;

  const guint n_rows = (guint) (find_unlike (visit, column, &id) - visit->row);
  const MillAvroPiece first = { { .input_row = visit->row },
                                .program = recent->program,
                                .number = self->n_rows_before + visit->row + 1,
                                .position = framing != MILL_AVRO_FRAMING_NONE };

  return mill_avro_scheduler_add_messages (self->feed, self->settings.source_field, column, &first,
                                           n_rows, frame_bytes, error)
             ? (gssize) n_rows
             : -1;
}

/* Reads the frame at the offset of @datums. At the end of the file, it returns FALSE and no error.
 */
static gboolean
peek_id (const MillAvroInput *self, MillAvroDatums *datums, MillAvroId *id, GError **error)
{
  gsize n = 0;
  const guint8 *bytes = mill_avro_window_peek (&datums->window, datums->offset,
                                               MILL_AVRO_MAX_FRAME_BYTES, &n, error);

  if (!bytes || n == 0)
    return FALSE;
  if ((datums->frame_bytes = mill_avro_frame_read (self->settings.framing, bytes, n, id)) == 0)
    mill_avro_frame_explain (self->settings.framing, bytes, n, error);
  return datums->frame_bytes > 0;
}

/* Takes @failure, which ends the file. */
static gboolean
settle_rest (const MillAvroVisit *visit,
             const MillAvroPiece *piece,
             const char *name,
             GError *failure,
             GError **error)
{
  g_autofree char *place = mill_avro_piece_describe (piece, name, -1), *reason = failure->message;
  const gboolean is_skipped = mill_avro_input_skips_damage (visit->self)
                              && g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA);

  failure->message = g_strconcat (
      place, ": ", reason,
      is_skipped
          ? _ ("; nothing tells where the next datum starts, so the rest of the file is skipped")
          : "",
      NULL);
  return mill_avro_visit_settle (visit, failure, error);
}

static gboolean
feed_file (const MillAvroVisit *visit, MillAvroDatums *datums, const char *name, GError **error)
{
  MillAvroInput *self = visit->self;

  for (MillBuffer *out; (out = mill_avro_scheduler_begin_record (self->feed, name, error));)
    {
      MillAvroPiece piece = { { .input_row = visit->row },
                              MILL_AVRO_PIECE_DATUM,
                              .number = datums->number + 1,
                              .position = datums->offset };
      GError *failure = NULL;
      MillAvroId id;
      const MillAvroRecent *recent
          = peek_id (self, datums, &id, &failure) ? get_recent (visit, &id, name, &failure) : NULL;

      if (recent && recent->lacks_length)
        g_set_error_literal (
            &failure, MILL_ERROR, MILL_ERROR_DATA,
            _ ("Confluent's messages of the schema “bytes” have no length, so they cannot be read from a file"));
      if (!recent || failure
          || !mill_avro_datums_read_binary (datums, recent->writer->root, out, &failure))
        return !failure || settle_rest (visit, &piece, name, failure, error);
      piece.program = recent->program;
      if (!mill_avro_scheduler_end_record (self->feed, &piece, error))
        break;
    }
  return FALSE;
}

void
mill_avro_message_file_free (MillAvroDatums *datums)
{
  mill_avro_datums_clear (datums);
  g_free (datums);
}

gboolean
mill_avro_visit_message_file (const MillAvroVisit *visit,
                              const MillAvroListedFile *file,
                              GError **error)
{
  MillAvroInput *self = visit->self;
  const char *location = file->location;
  MillAvroDatums *datums = NULL;
  g_autofree char *key = NULL;
  GError *failure = NULL;
  MillAvroId id;
  gboolean ok = TRUE;

  if (!g_hash_table_steal_extended (self->opened, location, (gpointer *) &key,
                                    (gpointer *) &datums))
    {
      g_autoptr (MillSource) source
          = mill_avro_listed_file_open (file, self->cancellable, &failure);

      if (!source)
        return mill_avro_visit_settle (visit, failure, error);
      datums = g_new (MillAvroDatums, 1);
      mill_avro_datums_init (datums, source, (gsize) self->settings.max_block_size,
                             self->cancellable);
    }

  const char *name = mill_source_get_name (datums->window.source);

  mill_avro_schema_by_id_forget_unknown (self->writers);
  if (!visit->known)
    ok = feed_file (visit, datums, name, error);
  else if (!(peek_id (self, datums, &id, &failure) && add_known (visit, &id, name, &failure))
           && failure)
    ok = settle_rest (visit, &(MillAvroPiece){ .kind = MILL_AVRO_PIECE_DATUM, .number = 1 }, name,
                      failure, error);

  if (visit->known && !mill_source_can_reopen (datums->window.source))
    g_hash_table_insert (self->opened, g_strdup (location), datums);
  else
    mill_avro_message_file_free (datums);
  return ok;
}
