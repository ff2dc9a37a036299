/* Messages: one datum in each row's field. Neighbours that have one schema go to the scheduler
 * together, and nothing is allocated, hashed or formatted for them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-datums.h"
#include "mill-avro-source.h"
#include "mill-avro-wire.h"

typedef struct
{
  /* All zeros where there is no framing. */
  MillAvroId id;
  /* The datum, and the bytes before it in its field. */
  const guint8 *data;
  gsize size_bytes;
  gsize frame_bytes;
} Message;

/* Finds a row's datum and its id, which stands in a field of its own or else before the datum. */
static inline gboolean
find_message (const MillAvroSource *source,
              const MillBatch *batch,
              guint32 row,
              Message *message,
              GError **error)
{
  const MillAvroFraming framing = source->options->framing;
  const MillColumn *ids
      = source->id_column ? mill_member_get_column (source->id_column, batch) : NULL;
  gsize n;
  const guint8 *bytes
      = mill_column_get_bytes (mill_member_get_column (source->data_column, batch), row, &n);

  *message = (Message){ .data = bytes, .size_bytes = n };
  if (!framing)
    return TRUE;
  if (ids && !mill_column_is_null (ids, row))
    {
      bytes = mill_column_get_bytes (ids, row, &n);
      if (n > 0 && mill_avro_frame_read (framing, bytes, n, &message->id) == n)
        return TRUE;
      mill_avro_frame_explain (framing, bytes, n, error);
      g_prefix_error (error, _ ("its id in the field %s: "), source->options->schema_id_field);
      return FALSE;
    }
  if (G_UNLIKELY ((message->frame_bytes = mill_avro_frame_read (framing, bytes, n, &message->id))
                  == 0))
    mill_avro_frame_explain (framing, bytes, n, error);
  message->data += message->frame_bytes;
  message->size_bytes -= message->frame_bytes;
  return message->frame_bytes > 0;
}

/* Bare datums always come with their schema, so these are framed. */
static gboolean
list_schemas (MillAvroSource *source,
              const MillAvroRows *rows,
              MillAvroSchemaSet *set,
              GError **error)
{
  for (guint32 row = rows->first; row < rows->end; row++)
    {
      GError *failure = NULL;
      Message message;
      MillAvroSchema *writer
          = find_message (source, rows->batch, row, &message, &failure)
                ? mill_avro_schema_by_id_list (source->by_id, &message.id, set, &failure)
                : NULL;

      if (writer)
        mill_avro_schema_set_add (set, writer, NULL);
      else if (!mill_avro_source_defer_fault (
                   source,
                   mill_avro_rows_locate (rows, row, source->options->source_field, failure),
                   error))
        return FALSE;
    }
  return TRUE;
}

/* Takes @failure. */
static gboolean
reject (MillAvroSource *source,
        const MillAvroRows *rows,
        guint32 row,
        GError *failure,
        GError **error)
{
  return mill_avro_source_report_fault (
      source, row, mill_avro_rows_locate (rows, row, source->options->source_field, failure),
      error);
}

/* The end of the rows after @row whose messages have the frame of @id. */
static guint32
find_run_end (const MillAvroSource *source,
              const MillAvroRows *rows,
              guint32 row,
              const MillAvroId *id)
{
  const MillColumn *column = mill_member_get_column (source->data_column, rows->batch);
  const MillAvroFraming framing = source->options->framing;
  const gsize max_bytes = (gsize) source->options->max_block_size;
  gsize size_bytes;

  for (MillAvroId own; ++row < rows->end;)
    {
      const guint8 *data = mill_column_get_bytes (column, row, &size_bytes);

      if (size_bytes > max_bytes
          || (framing
              && !(mill_avro_frame_read (framing, data, size_bytes, &own)
                   && mill_avro_id_equal (&own, id))))
        break;
    }
  return row;
}

/* For a message whose bytes cannot be taken as they are. */
static gboolean
add_converted (MillAvroSource *source,
               const MillAvroRows *rows,
               const Message *message,
               const MillAvroWriter *writer,
               MillAvroPiece *piece,
               GError **error)
{
  MillBuffer *out
      = mill_avro_scheduler_begin_record (source->scheduler, source->options->source_field, error);
  GError *failure = NULL;

  if (!out)
    return FALSE;
  if (writer->lacks_length)
    {
      mill_avro_append_long (out, (gint64) message->size_bytes);
      mill_buffer_append (out, message->data, message->size_bytes);
    }
  else if (!mill_avro_json_encode_text (&source->json, writer->schema->root,
                                        (const char *) message->data, message->size_bytes, out,
                                        &failure))
    return reject (source, rows, piece->segment.input_row, failure, error);
  return mill_avro_scheduler_end_record (source->scheduler, piece, error);
}

/* Adds the message of *@row and those like it that follow, and moves *@row past them. */
static inline gboolean
read_run (MillAvroSource *source, const MillAvroRows *rows, guint32 *row, GError **error)
{
  const MillAvroOptions *options = source->options;
  const guint32 first = (*row)++;
  GError *failure = NULL;
  Message message;
  const MillAvroWriter *writer
      = find_message (source, rows->batch, first, &message, &failure)
            ? mill_avro_source_get_writer (source, &message.id, rows->schema, options->source_field,
                                           &failure)
            : NULL;

  if (writer && G_UNLIKELY (message.size_bytes > (gsize) options->max_block_size))
    mill_avro_fail_block_limit ((gsize) options->max_block_size, &failure);
  if (!writer || failure)
    return reject (source, rows, first, failure, error);

  MillAvroPiece piece = { { .input_row = first },
                          MILL_AVRO_PIECE_MESSAGE,
                          writer->program,
                          rows->n_before + first + 1,
                          options->framing != MILL_AVRO_FRAMING_NONE };

  if (writer->lacks_length || options->format == MILL_AVRO_FORMAT_JSON_DATUM)
    return add_converted (source, rows, &message, writer, &piece, error);
  if (!source->id_column)
    *row = find_run_end (source, rows, first, &message.id);
  return mill_avro_scheduler_add_messages (
      source->scheduler, options->source_field,
      mill_member_get_column (source->data_column, rows->batch), &piece, *row - first,
      message.frame_bytes, error);
}

static gboolean
read_rows (MillAvroSource *source, const MillAvroRows *rows, GError **error)
{
  for (guint32 row = rows->first; row < rows->end;)
    if (!read_run (source, rows, &row, error))
      return FALSE;
  return TRUE;
}

const MillAvroSourceFuncs mill_avro_message_source = { list_schemas, read_rows };
