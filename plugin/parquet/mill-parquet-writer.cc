#include "config.h"

#include <arrow/c/bridge.h>
#include <arrow/io/buffered.h>
#include <arrow/record_batch.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include "mill-arrow.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-parquet-memory.h"
#include "mill-parquet-sample.h"
#include "mill-parquet-writer.h"

namespace
{

constexpr int64_t WRITE_BYTES = 256 * 1024;

/* A MillOutput as Arrow's stream. Arrow's statuses cannot carry a GError, so that waits here. */
class Sink final : public arrow::io::OutputStream
{
public:
  Sink (MillOutput *destination, GCancellable *stop) : output (destination), cancellable (stop) {}

  ~Sink () override { g_clear_error (&error); }

  using arrow::io::OutputStream::Write;

  arrow::Status
  Write (const void *bytes, int64_t size_bytes) override
  {
    position += size_bytes;
    if (output == nullptr
        || (error == nullptr && mill_output_write (output, bytes, size_bytes, cancellable, &error)))
      return arrow::Status::OK ();
    return arrow::Status::IOError (error->message);
  }

  arrow::Result<int64_t>
  Tell () const override
  {
    return position;
  }

  /* What is written afterwards is dropped. */
  arrow::Status
  Close () override
  {
    output = nullptr;
    return arrow::Status::OK ();
  }

  bool
  closed () const override
  {
    return output == nullptr;
  }

  GError *error = nullptr;

private:
  MillOutput *output;
  GCancellable *cancellable;
  int64_t position = 0;
};

} // namespace

struct _MillParquetWriter
{
  MillParquetOptions options;
  std::shared_ptr<Sink> sink;
  std::shared_ptr<arrow::io::BufferedOutputStream> buffer;
  std::shared_ptr<arrow::Schema> schema;
  /* It encodes the columns of a batch side by side. Null for one thread. */
  std::shared_ptr<arrow::internal::ThreadPool> threads;
  /* Null until the first rows, which decide on dictionaries. */
  std::unique_ptr<parquet::arrow::FileWriter> file;
  gint64 group_rows = 0;
  gint64 group_bytes = 0;
};

/* No exception may reach C. */
template <typename Action>
static gboolean
attempt (MillParquetWriter *self, GError **error, Action action)
{
  arrow::Status status;

  try
    {
      status = action ();
    }
  catch (const std::exception &exception)
    {
      status = arrow::Status::UnknownError (exception.what ());
    }
  if (status.ok ())
    return TRUE;
  if (self->sink->error != nullptr)
    g_propagate_error (error, g_error_copy (self->sink->error));
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED, "libparquet: %s",
                 status.message ().c_str ());
  return FALSE;
}

static arrow::Status
choose_dictionaries (const arrow::Schema *schema,
                     const MillBatch *sample,
                     parquet::WriterProperties::Builder &properties)
{
  g_autoptr (GArray) repeats = mill_parquet_sample_repeats (sample);
  std::shared_ptr<parquet::SchemaDescriptor> leaves;

  ARROW_RETURN_NOT_OK (parquet::arrow::ToParquetSchema (schema, *properties.build (), &leaves));
  for (int i = 0; i < leaves->num_columns () && i < (int) repeats->len; i++)
    if (!g_array_index (repeats, gboolean, i))
      properties.disable_dictionary (leaves->Column (i)->path ());
  return arrow::Status::OK ();
}

/* @sample is NULL for a file of no rows. */
static arrow::Status
open_file (MillParquetWriter *self, const MillBatch *sample)
{
  static const arrow::Compression::type codecs[]
      = { arrow::Compression::SNAPPY, arrow::Compression::ZSTD, arrow::Compression::GZIP,
          arrow::Compression::LZ4, arrow::Compression::UNCOMPRESSED };
  arrow::MemoryPool *memory = mill_parquet_get_memory_pool ();
  parquet::WriterProperties::Builder properties;
  parquet::ArrowWriterProperties::Builder arrow_properties;

  ARROW_ASSIGN_OR_RAISE (self->buffer,
                         arrow::io::BufferedOutputStream::Create (WRITE_BYTES, memory, self->sink));
  properties.memory_pool (memory)
      ->compression (codecs[self->options.codec])
      ->max_row_group_length (self->options.row_group_rows)
      ->write_batch_size (MILL_BATCH_ROWS)
      ->enable_store_decimal_as_integer ();
  if (sample != nullptr)
    ARROW_RETURN_NOT_OK (choose_dictionaries (self->schema.get (), sample, properties));
  /* It has what Parquet's own schema lacks, such as the zones of timestamps. */
  arrow_properties.store_schema ();
  if (self->options.n_threads > 1)
    {
      ARROW_ASSIGN_OR_RAISE (self->threads,
                             arrow::internal::ThreadPool::Make (self->options.n_threads));
      arrow_properties.set_use_threads (true)->set_executor (self->threads.get ());
    }
  return parquet::arrow::FileWriter::Open (*self->schema, memory, self->buffer, properties.build (),
                                           arrow_properties.build ())
      .Value (&self->file);
}

MillParquetWriter *
mill_parquet_writer_new (MillOutput *output,
                         const MillLayout *layout,
                         const MillParquetOptions *options,
                         GCancellable *cancellable,
                         GError **error)
{
  auto *self = new MillParquetWriter{ *options, std::make_shared<Sink> (output, cancellable) };
  struct ArrowSchema schema;

  mill_arrow_export_layout (layout, options->zone, &schema);
  if (attempt (self, error, [&] { return arrow::ImportSchema (&schema).Value (&self->schema); }))
    return self;
  mill_parquet_writer_free (self);
  return nullptr;
}

/* libparquet's destructor writes the footer, so the sink is closed first. */
void
mill_parquet_writer_free (MillParquetWriter *self)
{
  (void) self->sink->Close ();
  delete self;
}

static arrow::Status
add_batch (MillParquetWriter *self, const MillBatch *batch)
{
  const gint64 size_bytes = (gint64) mill_batch_get_size_bytes (batch);
  struct ArrowArray array;

  if (self->file == nullptr)
    ARROW_RETURN_NOT_OK (open_file (self, batch));
  mill_arrow_export_batch (batch, &array);
  ARROW_ASSIGN_OR_RAISE (auto rows, arrow::ImportRecordBatch (&array, self->schema));
  if (self->group_bytes >= self->options.row_group_bytes)
    {
      ARROW_RETURN_NOT_OK (self->file->NewBufferedRowGroup ());
      self->group_rows = self->group_bytes = 0;
    }
  self->group_rows += rows->num_rows ();
  self->group_bytes += size_bytes;
  /* libparquet itself starts a row group once one has its rows. */
  if (self->group_rows >= self->options.row_group_rows)
    {
      self->group_rows %= self->options.row_group_rows;
      self->group_bytes = size_bytes * self->group_rows / rows->num_rows ();
    }
  return self->file->WriteRecordBatch (*rows);
}

gboolean
mill_parquet_writer_add (MillParquetWriter *self, const MillBatch *batch, GError **error)
{
  return batch->n_rows == 0 || attempt (self, error, [&] { return add_batch (self, batch); });
}

gboolean
mill_parquet_writer_finish (MillParquetWriter *self, GError **error)
{
  return attempt (self, error, [&] {
    if (self->file == nullptr)
      ARROW_RETURN_NOT_OK (open_file (self, nullptr));
    ARROW_RETURN_NOT_OK (self->file->Close ());
    return self->buffer->Close ();
  });
}
