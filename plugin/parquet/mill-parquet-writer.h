#pragma once

#include "mill-batch.h"
#include "mill-output.h"

G_BEGIN_DECLS

/* One Parquet file, which Apache's libparquet encodes. It holds one row group, compressed. */
typedef struct _MillParquetWriter MillParquetWriter;

typedef enum
{
  MILL_PARQUET_SNAPPY,
  MILL_PARQUET_ZSTANDARD,
  MILL_PARQUET_GZIP,
  MILL_PARQUET_LZ4,
  MILL_PARQUET_UNCOMPRESSED,
} MillParquetCodec;

/* A row group ends at either size. Its bytes are those of its columns in memory. */
typedef struct
{
  MillParquetCodec codec;
  gint64 row_group_rows;
  gint64 row_group_bytes;
  guint n_threads;
  GTimeZone *zone;
} MillParquetOptions;

/* Borrows @output and @cancellable. @layout comes from mill_parquet_layout_new(). */
MillParquetWriter *mill_parquet_writer_new (MillOutput *output,
                                            const MillLayout *layout,
                                            const MillParquetOptions *options,
                                            GCancellable *cancellable,
                                            GError **error);

/* A file that was not finished gets no footer, so no reader takes it for whole. */
void mill_parquet_writer_free (MillParquetWriter *writer);

gboolean
mill_parquet_writer_add (MillParquetWriter *writer, const MillBatch *batch, GError **error);
gboolean mill_parquet_writer_finish (MillParquetWriter *writer, GError **error);

G_END_DECLS
