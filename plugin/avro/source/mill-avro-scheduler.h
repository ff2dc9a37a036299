#pragma once

#include "mill-avro-container.h"
#include "mill-avro-decoder.h"
#include "mill-avro-from-json.h"

G_BEGIN_DECLS

/* Cuts a step's input into jobs, runs them on its threads, and emits their rows in order. Damage
 * takes its place in that order too, so that a run fails after the same rows on any number of
 * threads. */
typedef struct _MillAvroScheduler MillAvroScheduler;

MillAvroScheduler *mill_avro_scheduler_new (MillStep *step,
                                            const MillAvroDecoding *decoding,
                                            gsize max_block_bytes,
                                            GCancellable *cancellable);
void mill_avro_scheduler_free (MillAvroScheduler *feed);

/* What follows belongs to these incoming rows, whose lookups give @operands (or NULL). */
gboolean mill_avro_scheduler_set_input (MillAvroScheduler *feed,
                                        MillBatch *input,
                                        GPtrArray *operands,
                                        GError **error);

/* What follows is file number @index, from 0, of @n_files. */
void mill_avro_scheduler_set_progress (MillAvroScheduler *feed, guint index, guint n_files);

gboolean mill_avro_scheduler_add_container (MillAvroScheduler *feed,
                                            MillAvroContainer *container,
                                            MillAvroProgram *program,
                                            guint32 input_row,
                                            GError **error);

/* @writer is the type that the datums were written as. @json has the style and the options
 * of JSON datums, and is NULL for binary ones. */
gboolean mill_avro_scheduler_add_datums (MillAvroScheduler *feed,
                                         MillSource *source,
                                         const MillAvroJsonEncoder *json,
                                         const MillAvroType *writer,
                                         MillAvroProgram *program,
                                         guint32 input_row,
                                         GError **error);

/* One record at a time: append its binary encoding to the buffer that the first call returns, and
 * then add it. The second call fills in the piece's bytes. */
MillBuffer *
mill_avro_scheduler_begin_record (MillAvroScheduler *feed, const char *name, GError **error);
gboolean
mill_avro_scheduler_end_record (MillAvroScheduler *feed, MillAvroPiece *piece, GError **error);

/* Adds @n_rows of @column as messages, from the row of @first on. None is null, and each starts
 * with
 * @frame_bytes that are not part of its datum. */
gboolean mill_avro_scheduler_add_messages (MillAvroScheduler *feed,
                                           const char *name,
                                           const MillColumn *column,
                                           const MillAvroPiece *first,
                                           guint n_rows,
                                           gsize frame_bytes,
                                           GError **error);

/* Takes @failure, which says where. A MILL_ERROR_DATA is handled as damage that costs @n_records,
 * or -1 if nobody knows how many. Any other error is returned. */
gboolean mill_avro_scheduler_add_failure (MillAvroScheduler *feed,
                                          GError *failure,
                                          guint32 input_row,
                                          gint64 n_records,
                                          GError **error);

/* Emits every row so far. With @last, it also sums up what was skipped. */
gboolean mill_avro_scheduler_drain (MillAvroScheduler *feed, gboolean last, GError **error);

G_END_DECLS
