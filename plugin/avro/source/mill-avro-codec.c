#include "config.h"

#include <bzlib.h>
#include <glib/gi18n-lib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>

#include "mill-avro-codec.h"
#include "mill-error.h"

/* No snappy element stands for more than 64 bytes, and that takes three. */
#define MAX_SNAPPY_RATIO 22

/* Enough for xz's largest preset, whose dictionary has 64 MiB. */
#define MAX_XZ_MEMORY_BYTES (512 * 1024 * 1024)

const char *const mill_avro_codec_names[]
    = { "null", "deflate", "snappy", "zstandard", "bzip2", "xz", NULL };

typedef enum
{
  DONE,
  DAMAGED,
  BAD_CHECKSUM,
  TOO_LARGE,
} Outcome;

typedef struct
{
  const guint8 *bytes;
  gsize size_bytes;
  MillBuffer *out;
  gsize start;
  gsize max_bytes;
} Block;

/* Reserves room for at least @n_bytes more if the limit allows, and returns how much there is. That
 * is 0 once the output has passed the limit, by a byte. */
static gsize
make_room (const Block *block, gsize n_bytes)
{
  MillBuffer *out = block->out;
  const gsize allowed = block->max_bytes + 1 - (out->size_bytes - block->start);

  mill_buffer_reserve (out, MIN (MAX (n_bytes, 65536), allowed));
  return MIN (out->capacity_bytes - out->size_bytes, allowed);
}

/* For the codecs that stream: as much again as has come out. */
static gsize
make_more_room (const Block *block)
{
  return make_room (block, MAX (block->out->size_bytes - block->start, block->size_bytes));
}

/* Python's writers leave three bytes of zlib's checksum after the stream, and Java ignores what
 * follows it. libdeflate cannot resume, so it starts again with more room. */
static Outcome
inflate_deflate (MillAvroInflater *inflater, const Block *block)
{
  if (!inflater->deflate && !(inflater->deflate = libdeflate_alloc_decompressor ()))
    g_error ("out of memory");

  for (gsize room = make_room (block, 4 * block->size_bytes);; room = make_room (block, 4 * room))
    {
      size_t size_bytes;
      const enum libdeflate_result result
          = libdeflate_deflate_decompress (inflater->deflate, block->bytes, block->size_bytes,
                                           block->out->data + block->start, room, &size_bytes);

      if (result == LIBDEFLATE_SUCCESS)
        block->out->size_bytes += size_bytes;
      if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
        return result == LIBDEFLATE_SUCCESS ? DONE : DAMAGED;
      if (room > block->max_bytes)
        return TOO_LARGE;
    }
}

/* The data is followed by the big-endian CRC-32 of what it stands for. */
static Outcome
inflate_snappy (const Block *block)
{
  const char *data = (const char *) block->bytes;
  const gsize data_bytes = block->size_bytes - 4;
  size_t size_bytes;
  guint32 checksum;

  if (block->size_bytes < 4
      || snappy_uncompressed_length (data, data_bytes, &size_bytes) != SNAPPY_OK)
    return DAMAGED;
  if (size_bytes > block->max_bytes)
    return TOO_LARGE;
  if (size_bytes / MAX_SNAPPY_RATIO > data_bytes)
    return DAMAGED;

  make_room (block, size_bytes);
  char *to = (char *) block->out->data + block->start;
  if (snappy_uncompress (data, data_bytes, to, &size_bytes) != SNAPPY_OK)
    return DAMAGED;
  block->out->size_bytes += size_bytes;
  memcpy (&checksum, data + data_bytes, 4);
  return libdeflate_crc32 (0, to, size_bytes) == GUINT32_FROM_BE (checksum) ? DONE : BAD_CHECKSUM;
}

static Outcome
inflate_zstandard (MillAvroInflater *inflater, const Block *block)
{
  ZSTD_inBuffer in = { block->bytes, block->size_bytes, 0 };

  if (!inflater->zstandard && !(inflater->zstandard = ZSTD_createDCtx ()))
    g_error ("out of memory");

  /* In one call there is no copy through a window. Most blocks fit the room that is there. */
  const gsize first_room = make_room (block, 4 * block->size_bytes);
  const size_t size_bytes
      = ZSTD_decompressDCtx (inflater->zstandard, block->out->data + block->start, first_room,
                             block->bytes, block->size_bytes);
  if (!ZSTD_isError (size_bytes))
    {
      block->out->size_bytes += size_bytes;
      return DONE;
    }

  ZSTD_DCtx_reset (inflater->zstandard, ZSTD_reset_session_only);
  for (gsize room; (room = make_more_room (block)) > 0;)
    {
      ZSTD_outBuffer out = { block->out->data + block->out->size_bytes, room, 0 };
      const size_t status = ZSTD_decompressStream (inflater->zstandard, &out, &in);

      block->out->size_bytes += out.pos;
      if (ZSTD_isError (status) || (in.pos == in.size && (status == 0 || out.pos < room)))
        return status == 0 ? DONE : DAMAGED;
    }
  return TOO_LARGE;
}

static Outcome
inflate_bzip2 (const Block *block)
{
  bz_stream stream = { .next_in = (char *) block->bytes, .avail_in = (unsigned) block->size_bytes };
  int status = BZ2_bzDecompressInit (&stream, 0, 0);
  gsize room = 1;

  while (status == BZ_OK && (room = make_more_room (block)) > 0)
    {
      stream.next_out = (char *) block->out->data + block->out->size_bytes;
      stream.avail_out = (unsigned) room;
      status = BZ2_bzDecompress (&stream);
      mill_buffer_set_end (block->out, stream.next_out);
      if (status == BZ_OK && stream.avail_out > 0)
        status = BZ_UNEXPECTED_EOF;
    }
  BZ2_bzDecompressEnd (&stream);
  return room == 0 ? TOO_LARGE : status == BZ_STREAM_END && stream.avail_in == 0 ? DONE : DAMAGED;
}

static Outcome
inflate_xz (const Block *block)
{
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder (&stream, MAX_XZ_MEMORY_BYTES, LZMA_CONCATENATED);
  gsize room = 1;

  stream.next_in = block->bytes;
  stream.avail_in = block->size_bytes;
  while (status == LZMA_OK && (room = make_more_room (block)) > 0)
    {
      stream.next_out = block->out->data + block->out->size_bytes;
      stream.avail_out = room;
      status = lzma_code (&stream, LZMA_FINISH);
      mill_buffer_set_end (block->out, stream.next_out);
    }
  lzma_end (&stream);
  return room == 0 ? TOO_LARGE : status == LZMA_STREAM_END ? DONE : DAMAGED;
}

gboolean
mill_avro_fail_block_limit (gsize max_bytes, GError **error)
{
  g_autofree char *limit = g_format_size_full (max_bytes, G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (
      error, MILL_ERROR, MILL_ERROR_DATA,
      _ ("it is larger than the limit of %s; if that is right, raise max-block-size (--max-block-size)"),
      limit);
  return FALSE;
}

gboolean
mill_avro_inflate (MillAvroInflater *inflater,
                   MillAvroCodec codec,
                   const guint8 *bytes,
                   gsize size_bytes,
                   gsize max_bytes,
                   MillBuffer *out,
                   GError **error)
{
  const Block block = { bytes, size_bytes, out, out->size_bytes, max_bytes };
  const Outcome outcome = size_bytes == 0                    ? DONE
                          : codec == MILL_AVRO_CODEC_DEFLATE ? inflate_deflate (inflater, &block)
                          : codec == MILL_AVRO_CODEC_SNAPPY  ? inflate_snappy (&block)
                          : codec == MILL_AVRO_CODEC_ZSTANDARD
                              ? inflate_zstandard (inflater, &block)
                          : codec == MILL_AVRO_CODEC_BZIP2 ? inflate_bzip2 (&block)
                                                           : inflate_xz (&block);

  if (outcome == DONE && out->size_bytes - block.start <= max_bytes)
    return TRUE;

  out->size_bytes = block.start;
  if (outcome == DAMAGED)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("its %s data is damaged"),
                 mill_avro_codec_names[codec]);
  else if (outcome == BAD_CHECKSUM)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                         _ ("its snappy checksum does not match its data"));
  else
    mill_avro_fail_block_limit (max_bytes, error);
  return FALSE;
}

void
mill_avro_inflater_clear (MillAvroInflater *inflater)
{
  g_clear_pointer (&inflater->deflate, libdeflate_free_decompressor);
  g_clear_pointer (&inflater->zstandard, ZSTD_freeDCtx);
}
