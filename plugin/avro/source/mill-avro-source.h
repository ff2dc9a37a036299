#pragma once

#include "mill-avro-file-list.h"
#include "mill-avro-plan-cache.h"
#include "mill-avro-scheduler.h"
#include "mill-avro-schema-by-id.h"
#include "mill-member.h"

G_BEGIN_DECLS

/* Where a reader's data comes from. There is one kind for containers, one for files of datums and
 * one for messages. */
typedef struct _MillAvroSource MillAvroSource;

/* Incoming rows that share a schema, and whose source field is not null. With no incoming rows,
 * @batch is NULL and there is one row, which stands for the files of the settings. */
typedef struct
{
  const MillBatch *batch;
  guint32 first;
  guint32 end;
  /* The rows of the batches before, for messages. */
  guint64 n_before;
  /* The schema of the settings or of these rows, or NULL. */
  MillAvroSchema *schema;
} MillAvroRows;

typedef struct
{
  /* Adds the writers' schemas to @set. It reads no more than headers and first frames. */
  gboolean (*list_schemas) (MillAvroSource *source,
                            const MillAvroRows *rows,
                            MillAvroSchemaSet *set,
                            GError **error);
  /* Hands all the data to the scheduler. */
  gboolean (*read) (MillAvroSource *source, const MillAvroRows *rows, GError **error);
} MillAvroSourceFuncs;

extern const MillAvroSourceFuncs mill_avro_container_source;
extern const MillAvroSourceFuncs mill_avro_datum_source;
extern const MillAvroSourceFuncs mill_avro_message_source;

/* How the datums of one schema are read. */
typedef struct
{
  /* All zeros where there is no framing. */
  MillAvroId id;
  /* The serial of the rows' schema, or 0. */
  guint64 row_schema;
  MillAvroSchema *schema;
  MillAvroProgram *program;
  /* Confluent writes a value of the schema `bytes` with no length in front. */
  gboolean lacks_length;
} MillAvroWriter;

#define MILL_AVRO_N_WRITERS 64

struct _MillAvroSource
{
  const MillAvroSourceFuncs *funcs;
  const MillAvroOptions *options;
  MillStep *step;
  GCancellable *cancellable;
  /* The incoming columns that the options name, or NULL. */
  MillMember *data_column;
  MillMember *schema_column;
  MillMember *id_column;
  /* The data column has locations, and not the data itself. */
  gboolean has_locations;
  MillAvroSchemaCache *schema_cache;
  /* The schema of the settings, or NULL. */
  MillAvroSchema *schema;
  /* NULL where there is no framing. */
  MillAvroSchemaById *by_id;
  /* The reader's, which it sets before the first read. */
  MillAvroPlanCache *plans;
  MillAvroScheduler *scheduler;
  /* The reader's too, or NULL. The files of partitions that it rules out are not opened. */
  MillAvroWhere *where;
  /* While schemas are listed: they are, all the same; and some were ruled out by mistake. */
  gboolean opens_all;
  gboolean must_list_again;

  /* The MillAvroFile of the settings, once they are listed. */
  GArray *files;
  /* Why the columns were fixed without them. They may lack partitions' keys, so reading fails. */
  GError *listing_error;
  /* Of the files that are being read: the partition of the current one, and those passed over. */
  char *partition;
  /* The warning of some schema has been given. */
  gboolean has_told_of_slip;
  MillAvroStrays strays;
  /* The serial and the partition's keys of the schema that was listed last. */
  guint64 listed_serial;
  char *listed_keys;
  /* By location: what list_schemas has opened and cannot open again, such as a pipe. */
  GHashTable *kept_open;
  /* A direct-mapped cache in front of @by_id and @plans. */
  MillAvroWriter writers[MILL_AVRO_N_WRITERS];
  /* For JSON datums. */
  MillAvroJsonEncoder json;
  /* For messages, translated once and not for each file or row. */
  const char *header_schema_name;
  const char *row_schema_name;
};

/* Finds the incoming fields and loads the schemas of the settings. @input may be NULL. The other
 * arguments must outlive the result. */
MillAvroSource *mill_avro_source_new (const MillAvroOptions *options,
                                      MillStep *step,
                                      const MillLayout *input,
                                      GCancellable *cancellable,
                                      GError **error);
void mill_avro_source_free (MillAvroSource *source);

/* Whether the settings have the schemas that decide the columns; and whether incoming rows do. */
gboolean mill_avro_source_has_given_schemas (const MillAvroSource *source);
gboolean mill_avro_source_has_schemas_in_rows (const MillAvroSource *source);

gboolean mill_avro_source_skips_damage (const MillAvroSource *source);

/* The schema in a row's schema field. It lasts until the schema cache is used again. */
MillAvroSchema *mill_avro_source_get_row_schema (MillAvroSource *source,
                                                 const MillBatch *batch,
                                                 guint32 row,
                                                 GError **error);

/* The location in a row's field, as far as data may name one. */
char *mill_avro_source_dup_location (const MillAvroSource *source,
                                     const MillColumn *column,
                                     guint32 row,
                                     GError **error);

/* Where a field of a row stands, for messages. */
char *mill_avro_rows_describe (const MillAvroRows *rows, guint32 row, const char *field);

/* Puts that before the message of @failure, and returns it. */
GError *
mill_avro_rows_locate (const MillAvroRows *rows, guint32 row, const char *field, GError *failure);

/* These take @failure, which concerns one file or row, and return whether to go on. While schemas
 * are listed, a fault that can be skipped waits for its turn among the rows; then it is reported.
 */
gboolean
mill_avro_source_defer_fault (const MillAvroSource *source, GError *failure, GError **error);
gboolean mill_avro_source_report_fault (MillAvroSource *source,
                                        guint32 row,
                                        GError *failure,
                                        GError **error);

/* What is read from now on has @partition, which may be NULL. */
void mill_avro_source_set_partition (MillAvroSource *source, const char *partition);

/* @reader may be NULL. @name is that of the file or field, for warnings. */
MillAvroProgram *mill_avro_source_get_program (MillAvroSource *source,
                                               MillAvroSchema *writer,
                                               MillAvroSchema *reader,
                                               const char *name,
                                               GError **error);

/* The slow path of the next function. */
const MillAvroWriter *mill_avro_source_load_writer (MillAvroSource *source,
                                                    MillAvroWriter *slot,
                                                    const MillAvroId *id,
                                                    MillAvroSchema *row_schema,
                                                    const char *name,
                                                    GError **error);

/* The writer of @id, or with no framing that of @row_schema. It lasts until the next call. */
static inline const MillAvroWriter *
mill_avro_source_get_writer (MillAvroSource *source,
                             const MillAvroId *id,
                             MillAvroSchema *row_schema,
                             const char *name,
                             GError **error)
{
  const guint64 serial = row_schema ? row_schema->serial : 0;
  MillAvroWriter *slot = &source->writers[(id->low + serial) % MILL_AVRO_N_WRITERS];

  if (G_LIKELY (slot->program && slot->row_schema == serial && mill_avro_id_equal (&slot->id, id)))
    return slot;
  return mill_avro_source_load_writer (source, slot, id, row_schema, name, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSource, mill_avro_source_free)

G_END_DECLS
