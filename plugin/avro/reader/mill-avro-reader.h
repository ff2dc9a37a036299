#pragma once

#include "mill-avro-options.h"
#include "mill-step.h"

G_BEGIN_DECLS

/* Turns Avro into a step's rows. It owns a source, the output layout, the plans and the scheduler,
 * and its functions stand for the step's methods of the same names. */
typedef struct _MillAvroReader MillAvroReader;

/* A row in whose @field the step itself has found damage. */
typedef struct
{
  guint32 row;
  const char *field;
  GError *failure;
} MillAvroRefusal;

/* @input is NULL if no hop leads to @step. @options must outlive the result. */
MillAvroReader *mill_avro_reader_new (const MillAvroOptions *options,
                                      MillStep *step,
                                      const MillLayout *input,
                                      GCancellable *cancellable,
                                      GError **error);
void mill_avro_reader_free (MillAvroReader *reader);

/* Sets the step's layout, now or once a row has brought a schema. @passed, which may be NULL, has
 * the columns that come first: the incoming ones from @first_passed on. */
gboolean mill_avro_reader_describe (MillAvroReader *reader,
                                    const MillLayout *passed,
                                    guint first_passed,
                                    GError **error);

gboolean mill_avro_reader_produce (MillAvroReader *reader, GError **error);

/* @refusals may be NULL. It holds MillAvroRefusal in the order of their rows, and needs a layout
 * that is set. */
gboolean mill_avro_reader_process (MillAvroReader *reader,
                                   MillBatch *batch,
                                   const GArray *refusals,
                                   GError **error);

gboolean mill_avro_reader_flush (MillAvroReader *reader, gboolean last, GError **error);

/* See mill_avro_source_find_mixup(). */
const char *mill_avro_reader_find_mixup (MillAvroReader *reader, const MillBatch *batch);

MillTable *mill_avro_reader_query (MillAvroReader *reader,
                                   const char *name,
                                   const char *argument,
                                   const MillBatch *sample,
                                   GError **error);

G_END_DECLS
