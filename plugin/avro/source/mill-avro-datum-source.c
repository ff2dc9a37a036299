/* Files of datums, back to back: binary ones, with or without a frame, or JSON ones. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-datums.h"
#include "mill-avro-files.h"
#include "mill-avro-json-ahead.h"
#include "mill-fail.h"
#include "mill-limits.h"

static const char *
get_name (const MillAvroDatums *datums)
{
  return mill_source_get_name (datums->window.source);
}

static MillAvroDatums *
open_datums (MillAvroSource *source, const MillAvroFile *file, GError **error)
{
  MillAvroDatums *datums = mill_avro_files_steal_open (source, file);
  g_autoptr (MillSource) bytes
      = datums ? NULL : mill_avro_file_open (file, source->cancellable, error);

  return bytes ? mill_avro_datums_new (bytes, (gsize) source->options->max_block_size,
                                       source->cancellable)
               : datums;
}

/* Reads the frame at the offset of @datums. At the end of the file, it returns FALSE and no error.
 */
static gboolean
peek_id (const MillAvroSource *source, MillAvroDatums *datums, MillAvroId *id, GError **error)
{
  const MillAvroFraming framing = source->options->framing;
  gsize n = 0;
  const guint8 *bytes = mill_avro_window_peek (&datums->window, datums->offset,
                                               MILL_AVRO_MAX_FRAME_BYTES, &n, error);

  if (!bytes || n == 0)
    return FALSE;
  if ((datums->frame_bytes = mill_avro_frame_read (framing, bytes, n, id)) == 0)
    mill_avro_frame_explain (framing, bytes, n, error);
  return datums->frame_bytes > 0;
}

/* Says where the binary datum of @piece stands, whose @failure ends the file. */
static GError *
explain (const MillAvroSource *source,
         MillAvroDatums *datums,
         const MillAvroPiece *piece,
         GError *failure)
{
  const gboolean is_damage = g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA);
  g_autofree char *place = mill_avro_piece_describe (piece, get_name (datums), -1),
                  *reason = failure->message;
  const char *advice = "";
  const guint8 *start;
  gsize n;

  if (is_damage && mill_avro_source_skips_damage (source))
    advice = _ ("; nothing tells where the next datum starts, so the rest of the file is skipped");
  else if (is_damage && !source->by_id && datums->offset == 0
           && (start = mill_avro_window_peek (&datums->window, 0, 1, &n, NULL)))
    advice = mill_avro_get_format_hint (start, n);
  failure->message = g_strconcat (place, ": ", reason, advice, NULL);
  return failure;
}

/* Bare datums always come with their schema, so these are framed. */
static gboolean
list_file (MillAvroSource *source, const MillAvroFile *file, MillAvroSchemaSet *set, GError **error)
{
  static const MillAvroPiece first = { .kind = MILL_AVRO_PIECE_DATUM, .number = 1 };
  GError *failure = NULL;
  g_autoptr (MillAvroDatums) datums = open_datums (source, file, &failure);
  MillAvroSchema *writer;
  MillAvroId id;

  if (!datums)
    return mill_avro_source_defer_fault (source, failure, error);
  if (peek_id (source, datums, &id, &failure)
      && (writer = mill_avro_schema_by_id_list (source->by_id, &id, set, &failure)))
    mill_avro_files_add_schema (source, file, writer, get_name (datums), set);
  if (failure)
    explain (source, datums, &first, failure);
  if (!mill_source_can_reopen (datums->window.source))
    g_hash_table_insert (source->kept_open, g_strdup (file->location), g_steal_pointer (&datums));
  return !failure || mill_avro_source_defer_fault (source, failure, error);
}

/* At the end of the file, it returns NULL and no error. */
static const MillAvroWriter *
get_framed_writer (MillAvroSource *source,
                   const MillAvroFile *file,
                   MillAvroDatums *datums,
                   GError **error)
{
  MillAvroId id;
  const MillAvroWriter *writer
      = peek_id (source, datums, &id, error)
            ? mill_avro_source_get_writer (source, &id, file->schema, get_name (datums), error)
            : NULL;

  if (!writer || !writer->lacks_length)
    return writer;
  g_set_error_literal (
      error, MILL_ERROR, MILL_ERROR_DATA,
      _ ("Confluent's messages of the schema “bytes” have no length, so they cannot be read from a file"));
  return NULL;
}

static gboolean
add_datum (MillAvroSource *source,
           const MillAvroDatums *datums,
           MillAvroPiece *piece,
           GError **error)
{
  if (datums->number % MILL_BATCH_ROWS == 0)
    mill_avro_scheduler_set_progress (source->scheduler, datums->window.source, datums->offset);
  return mill_avro_scheduler_end_record (source->scheduler, piece, error);
}

/* @bare is NULL if each datum has a frame. */
static gboolean
read_binary (MillAvroSource *source,
             const MillAvroFile *file,
             MillAvroDatums *datums,
             const MillAvroWriter *bare,
             GError **error)
{
  const char *name = get_name (datums);

  for (MillBuffer *out; (out = mill_avro_scheduler_begin_record (source->scheduler, name, error));)
    {
      MillAvroPiece piece = { { .input_row = file->row },
                              MILL_AVRO_PIECE_DATUM,
                              .number = datums->number + 1,
                              .position = datums->offset };
      GError *failure = NULL;
      const MillAvroWriter *writer = bare ?: get_framed_writer (source, file, datums, &failure);

      if (!writer || !mill_avro_datums_read_binary (datums, writer->schema->root, out, &failure))
        return !failure
               || mill_avro_source_report_fault (source, file->row,
                                                 explain (source, datums, &piece, failure), error);
      piece.program = writer->program;
      if (!add_datum (source, datums, &piece, error))
        break;
    }
  return FALSE;
}

typedef struct
{
  MillAvroSource *source;
  const MillAvroFile *file;
  MillAvroDatums *datums;
  const MillAvroWriter *writer;
  gboolean has_ended;
} JsonFile;

static gboolean
add_json_datum (const JsonFile *json, guint64 number, guint64 line, GError **error)
{
  MillAvroPiece piece = { { .input_row = json->file->row },
                          MILL_AVRO_PIECE_JSON_DATUM,
                          json->writer->program,
                          number,
                          (gint64) line };

  return add_datum (json->source, json->datums, &piece, error);
}

/* Reads datum by datum, until one ends at @offset or after it. */
static gboolean
read_json_to (JsonFile *json, gint64 offset, GError **error)
{
  MillAvroSource *source = json->source;
  MillAvroDatums *datums = json->datums;
  const char *name = get_name (datums);

  while (!json->has_ended && datums->offset < offset)
    {
      g_autoptr (GError) failure = NULL;
      MillBuffer *out = mill_avro_scheduler_begin_record (source->scheduler, name, error);

      if (!out)
        return FALSE;
      if (mill_avro_datums_read_json (datums, json->writer->schema->root, out, &failure))
        {
          if (!add_json_datum (json, datums->number, datums->line, error))
            return FALSE;
          continue;
        }
      if ((json->has_ended = !g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA)))
        return !failure
               || mill_avro_source_report_fault (source, json->file->row,
                                                 g_steal_pointer (&failure), error);
      mill_fail_at (&failure, name);
      if (!mill_avro_scheduler_add_damage (source->scheduler, failure->message, json->file->row, 1,
                                           error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
take_json_run (const MillAvroJsonRun *run, gpointer user_data, GError **error)
{
  JsonFile *json = user_data;
  MillAvroDatums *datums = json->datums;

  if (!read_json_to (json, run->start, error))
    return FALSE;
  if (json->has_ended || datums->offset != run->start)
    return TRUE;

  for (guint i = 0, start = 0; i < run->ends->len; i++)
    {
      MillBuffer *out
          = mill_avro_scheduler_begin_record (json->source->scheduler, get_name (datums), error);
      const guint32 end = g_array_index (run->ends, guint32, i);

      if (!out)
        return FALSE;
      mill_buffer_append (out, run->bytes.data + start, end - start);
      start = end;
      if (!add_json_datum (json, ++datums->number, ++datums->next_line, error))
        return FALSE;
    }
  datums->offset = run->end;
  datums->line_offset = run->line_offset;
  return TRUE;
}

static gboolean
read_json (MillAvroSource *source,
           const MillAvroFile *file,
           MillAvroDatums *datums,
           const MillAvroWriter *writer,
           GError **error)
{
  JsonFile json = { source, file, datums, writer };

  datums->json = (MillAvroJsonEncoder){ source->json.style, source->json.options };
  return mill_avro_json_read_ahead (datums->window.source, writer->schema->root, &source->json,
                                    mill_step_get_n_threads (source->step), take_json_run, &json,
                                    source->cancellable, error)
         && read_json_to (&json, G_MAXINT64, error);
}

static gboolean
is_container (MillSource *bytes, GCancellable *cancellable)
{
  guint8 magic[4];

  return mill_source_is_random_access (bytes)
         && mill_source_read (bytes, 0, magic, 4, 4, cancellable, NULL) == 4
         && memcmp (magic, "Obj\1", 4) == 0;
}

static gboolean
read_file (MillAvroSource *source, const MillAvroFile *file, GError **error)
{
  if (mill_avro_files_is_another_copys (source, file))
    return TRUE;

  GError *failure = NULL;
  g_autoptr (MillAvroDatums) datums = open_datums (source, file, &failure);
  MillAvroWriter bare = { .schema = file->schema };

  if (!datums)
    return mill_avro_source_report_fault (source, file->row, failure, error);
  if (source->by_id)
    return read_binary (source, file, datums, NULL, error);
  if (source->options->detects_containers
      && is_container (datums->window.source, source->cancellable))
    return mill_avro_container_source_read_file (source, file, error);
  if (!(bare.program
        = mill_avro_source_get_program (source, file->schema, NULL, get_name (datums), &failure)))
    {
      mill_fail_at (&failure, get_name (datums));
      return mill_avro_source_report_fault (source, file->row, failure, error);
    }
  return (source->options->format == MILL_AVRO_FORMAT_JSON_DATUM ? read_json : read_binary) (
      source, file, datums, &bare, error);
}

static gboolean
list_schemas (MillAvroSource *source,
              const MillAvroRows *rows,
              MillAvroSchemaSet *set,
              GError **error)
{
  return mill_avro_files_list_schemas (source, rows, list_file, set, error);
}

static gboolean
read_rows (MillAvroSource *source, const MillAvroRows *rows, GError **error)
{
  return mill_avro_files_read (source, rows, read_file, error);
}

const MillAvroSourceFuncs mill_avro_datum_source = { list_schemas, read_rows };
