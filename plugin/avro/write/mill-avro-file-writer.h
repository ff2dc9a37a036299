#pragma once

#include "mill-avro-codec.h"
#include "mill-column.h"
#include "mill-output.h"

G_BEGIN_DECLS

/* Frames datums as a container file. avro-c's own framing would drop logical types and defaults
 * from the header, and lacks three of the codecs. Blocks are compressed on several threads. */
typedef struct _MillAvroFileWriter MillAvroFileWriter;

/* Writes the header. @metadata has the GBytes of each further key and its value. @output must
 * outlive the result. */
MillAvroFileWriter *mill_avro_file_writer_new (MillOutput *output,
                                               const char *schema,
                                               const GPtrArray *metadata,
                                               MillAvroCodec codec,
                                               guint n_threads,
                                               GCancellable *cancellable,
                                               GError **error);
void mill_avro_file_writer_free (MillAvroFileWriter *file);

/* Append datums to this buffer, and then call mill_avro_file_writer_end_datums(). */
MillBuffer *mill_avro_file_writer_get_block (MillAvroFileWriter *file);
gboolean
mill_avro_file_writer_end_datums (MillAvroFileWriter *file, gsize n_datums, GError **error);

/* Adds each row of a Binary column, which is a datum already. */
gboolean mill_avro_file_writer_add_datums (MillAvroFileWriter *file,
                                           const MillColumn *column,
                                           GError **error);

/* Writes every datum so far to the output, which is then a whole file. More may follow. */
gboolean mill_avro_file_writer_flush (MillAvroFileWriter *file, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroFileWriter, mill_avro_file_writer_free)

G_END_DECLS
