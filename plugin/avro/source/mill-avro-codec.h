#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_AVRO_CODEC_NULL,
  MILL_AVRO_CODEC_DEFLATE,
  MILL_AVRO_CODEC_SNAPPY,
  MILL_AVRO_CODEC_ZSTANDARD,
  MILL_AVRO_CODEC_BZIP2,
  MILL_AVRO_CODEC_XZ,
} MillAvroCodec;

/* As a header spells them, in the order above and ended by NULL. */
extern const char *const mill_avro_codec_names[];

/* One thread's state of the codec libraries. All zeros is a new one. */
typedef struct
{
  struct libdeflate_decompressor *deflate;
  struct ZSTD_DCtx_s *zstandard;
} MillAvroInflater;

/* Appends a compressed block's bytes to @out. Memory grows with what has come out, not with what
 * the block declares. Errors are MILL_ERROR_DATA. */
gboolean mill_avro_inflate (MillAvroInflater *inflater,
                            MillAvroCodec codec,
                            const guint8 *bytes,
                            gsize size_bytes,
                            gsize max_bytes,
                            MillBuffer *out,
                            GError **error);

void mill_avro_inflater_clear (MillAvroInflater *inflater);

/* Refuses a block or message for its size. Returns FALSE. */
gboolean mill_avro_fail_block_limit (gsize max_bytes, GError **error);

G_END_DECLS
