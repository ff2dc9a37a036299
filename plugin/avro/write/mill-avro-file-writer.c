#include "config.h"

#include "mill-avro-file-writer.h"

#include "mill-avro-compress.h"
#include "mill-avro-wire.h"
#include "mill-limits.h"
#include "mill-pool.h"

/* A block ends once it has reached either. The count bounds datums that take no bytes. */
#define BLOCK_BYTES (256 * 1024)
#define BLOCK_DATUMS 65536

typedef struct
{
  MillBuffer bytes;
  gint64 n_datums;
} Block;

struct _MillAvroFileWriter
{
  MillOutput *output;
  MillAvroCodec codec;
  GCancellable *cancellable;
  guint32 sync[4];
  guint n_threads;
  MillAvroCompressor *compressors;
  MillPool *pool;
  Block *block;
  MillBuffer frame;
};

/* Some codec libraries refuse a NULL pointer, even to no bytes. */
static Block *
new_block (gsize room_bytes)
{
  Block *block = g_new0 (Block, 1);

  mill_buffer_reserve (&block->bytes, room_bytes);
  return block;
}

static void
free_block (gpointer block)
{
  mill_buffer_clear (&((Block *) block)->bytes);
  g_free (block);
}

static gboolean
compress_block (gpointer job, guint worker, MillTurn *turn, gpointer user_data, GError **error)
{
  const MillAvroFileWriter *file = user_data;
  const Block *block = job;
  Block *result = new_block (1);

  result->n_datums = block->n_datums;
  if (mill_avro_compress (&file->compressors[worker], file->codec, &block->bytes, &result->bytes,
                          error))
    return mill_turn_yield (turn, result, result->bytes.capacity_bytes, error);
  free_block (result);
  return FALSE;
}

static gboolean
write_bytes (MillAvroFileWriter *file, const void *bytes, gsize size_bytes, GError **error)
{
  return mill_output_write (file->output, bytes, size_bytes, file->cancellable, error);
}

static gboolean
write_block (gpointer result, gpointer user_data, GError **error)
{
  MillAvroFileWriter *file = user_data;
  const Block *block = result;

  file->frame.size_bytes = 0;
  mill_avro_append_long (&file->frame, block->n_datums);
  mill_avro_append_long (&file->frame, (gint64) block->bytes.size_bytes);
  return write_bytes (file, file->frame.data, file->frame.size_bytes, error)
         && write_bytes (file, block->bytes.data, block->bytes.size_bytes, error)
         && write_bytes (file, file->sync, sizeof file->sync, error);
}

static void
append_sized (MillBuffer *out, const void *bytes, gsize size_bytes)
{
  mill_avro_append_long (out, (gint64) size_bytes);
  mill_buffer_append (out, bytes, size_bytes);
}

static gboolean
write_header (MillAvroFileWriter *file,
              const char *schema,
              const GPtrArray *metadata,
              GError **error)
{
  const char *const own[]
      = { "avro.schema", schema, "avro.codec", mill_avro_codec_names[file->codec] };
  MillBuffer *out = &file->frame;

  mill_buffer_append_text (out, "Obj\1");
  mill_avro_append_long (out, 2 + metadata->len / 2);
  for (gsize i = 0; i < G_N_ELEMENTS (own); i++)
    append_sized (out, own[i], strlen (own[i]));
  for (guint i = 0; i < metadata->len / 2 * 2; i++)
    append_sized (out, g_bytes_get_data (metadata->pdata[i], NULL),
                  g_bytes_get_size (metadata->pdata[i]));
  mill_avro_append_long (out, 0);
  mill_buffer_append (out, file->sync, sizeof file->sync);
  return write_bytes (file, out->data, out->size_bytes, error);
}

MillAvroFileWriter *
mill_avro_file_writer_new (MillOutput *output,
                           const char *schema,
                           const GPtrArray *metadata,
                           MillAvroCodec codec,
                           guint n_threads,
                           GCancellable *cancellable,
                           GError **error)
{
  static const MillPoolFuncs funcs = { compress_block, write_block, free_block, free_block };
  g_autoptr (MillAvroFileWriter) file = g_new0 (MillAvroFileWriter, 1);

  file->output = output;
  file->codec = codec;
  file->cancellable = cancellable;
  for (gsize i = 0; i < G_N_ELEMENTS (file->sync); i++)
    file->sync[i] = g_random_int ();
  file->n_threads = codec == MILL_AVRO_CODEC_NULL ? 1 : n_threads;
  file->compressors = g_new0 (MillAvroCompressor, file->n_threads);
  file->pool = mill_pool_new (file->n_threads, &funcs, file, cancellable);
  file->block = new_block (BLOCK_BYTES);
  return write_header (file, schema, metadata, error) ? g_steal_pointer (&file) : NULL;
}

void
mill_avro_file_writer_free (MillAvroFileWriter *file)
{
  mill_pool_free (file->pool);
  for (guint i = 0; i < file->n_threads; i++)
    mill_avro_compressor_clear (&file->compressors[i]);
  g_free (file->compressors);
  free_block (file->block);
  mill_buffer_clear (&file->frame);
  g_free (file);
}

MillBuffer *
mill_avro_file_writer_get_block (MillAvroFileWriter *file)
{
  return &file->block->bytes;
}

static gboolean
end_block (MillAvroFileWriter *file, GError **error)
{
  Block *block = file->block;

  if (block->bytes.size_bytes > MILL_LIMIT_BLOCK_BYTES_CEILING)
    return mill_avro_fail_block_limit (MILL_LIMIT_BLOCK_BYTES_CEILING, error);
  if (file->codec != MILL_AVRO_CODEC_NULL)
    {
      file->block = new_block (BLOCK_BYTES);
      return mill_pool_submit (file->pool, block, block->bytes.capacity_bytes, error);
    }

  const gboolean ok = write_block (block, file, error);

  block->bytes.size_bytes = 0;
  block->n_datums = 0;
  return ok;
}

gboolean
mill_avro_file_writer_end_datums (MillAvroFileWriter *file, gsize n_datums, GError **error)
{
  file->block->n_datums += (gint64) n_datums;
  return (file->block->n_datums < BLOCK_DATUMS && file->block->bytes.size_bytes < BLOCK_BYTES)
         || end_block (file, error);
}

gboolean
mill_avro_file_writer_add_datums (MillAvroFileWriter *file,
                                  const MillColumn *column,
                                  GError **error)
{
  const gint32 *offsets = (gconstpointer) column->values.data;

  for (gsize first = 0, end; first < column->n_rows; first = end)
    {
      Block *block = file->block;
      const gsize last = MIN (column->n_rows, first + BLOCK_DATUMS - (gsize) block->n_datums);
      const gint64 full = (gint64) offsets[first] + BLOCK_BYTES - (gint64) block->bytes.size_bytes;

      for (end = first + 1; end < last && offsets[end] < full;)
        end++;
      mill_buffer_append (&block->bytes, column->data.data + offsets[first],
                          (gsize) (offsets[end] - offsets[first]));
      if (!mill_avro_file_writer_end_datums (file, end - first, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
mill_avro_file_writer_flush (MillAvroFileWriter *file, GError **error)
{
  return (file->block->n_datums == 0 || end_block (file, error))
         && mill_pool_drain (file->pool, error);
}
