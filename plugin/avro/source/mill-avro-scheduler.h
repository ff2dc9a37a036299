#pragma once

#include "mill-avro-container.h"
#include "mill-avro-decoder.h"

G_BEGIN_DECLS

/* Cuts a step's input into jobs, runs them on its threads, and emits their rows in order. Damage
 * takes its place in that order too, so that a run fails after the same rows on any number of
 * threads. */
typedef struct _MillAvroScheduler MillAvroScheduler;

MillAvroScheduler *mill_avro_scheduler_new (MillStep *step,
                                            const MillAvroDecoding *decoding,
                                            gsize max_block_bytes,
                                            GCancellable *cancellable);
void mill_avro_scheduler_free (MillAvroScheduler *scheduler);

/* What follows belongs to these incoming rows, whose lookups give @operands (or NULL). */
gboolean mill_avro_scheduler_set_input (MillAvroScheduler *scheduler,
                                        MillBatch *input,
                                        GPtrArray *operands,
                                        GError **error);

/* What follows is file number @index, from 0, of @n_files. */
void mill_avro_scheduler_set_file (MillAvroScheduler *scheduler, guint index, guint n_files);

/* Reports how far that file has been read. */
void mill_avro_scheduler_set_progress (MillAvroScheduler *scheduler,
                                       const MillSource *source,
                                       gint64 offset);

gboolean mill_avro_scheduler_add_container (MillAvroScheduler *scheduler,
                                            MillAvroContainer *container,
                                            MillAvroProgram *program,
                                            guint32 input_row,
                                            GError **error);

/* One record at a time: append its binary encoding to the buffer that the first call returns, and
 * then add it. The second call fills in the piece's bytes. */
MillBuffer *
mill_avro_scheduler_begin_record (MillAvroScheduler *scheduler, const char *name, GError **error);
gboolean
mill_avro_scheduler_end_record (MillAvroScheduler *scheduler, MillAvroPiece *piece, GError **error);

/* Adds @n_rows of @column as messages, from the row of @first on. None is null, and each starts
 * with @frame_bytes that are not part of its datum. The column is one of the input. */
gboolean mill_avro_scheduler_add_messages (MillAvroScheduler *scheduler,
                                           const char *name,
                                           MillColumn *column,
                                           const MillAvroPiece *first,
                                           guint n_rows,
                                           gsize frame_bytes,
                                           GError **error);

/* Damage that costs @n_records, or -1 if nobody knows how many. @message says where it is. */
gboolean mill_avro_scheduler_add_damage (MillAvroScheduler *scheduler,
                                         const char *message,
                                         guint32 input_row,
                                         gint64 n_records,
                                         GError **error);

/* Emits every row so far. With @last, it also sums up what was skipped. */
gboolean mill_avro_scheduler_drain (MillAvroScheduler *scheduler, gboolean last, GError **error);

G_END_DECLS
