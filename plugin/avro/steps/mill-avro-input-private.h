#pragma once

#include "mill-avro-datums.h"
#include "mill-avro-lookups.h"
#include "mill-avro-preload.h"
#include "mill-avro-scheduler.h"
#include "mill-avro-schema-by-id.h"
#include "mill-avro-schema-cache.h"
#include "mill-avro-shaper.h"
#include "mill-avro-steps.h"

G_BEGIN_DECLS

#define MILL_AVRO_N_RECENTS 16

/* How the messages of one schema are read. */
typedef struct
{
  /* All zeros where there is no framing. */
  MillAvroId id;
  /* The serial of the schema of the settings or the row, or 0. */
  guint64 row_schema;
  MillAvroSchema *writer;
  MillAvroProgram *program;
  /* Confluent writes a value of the schema `bytes` with no length in front. */
  gboolean lacks_length;
} MillAvroRecent;

struct _MillAvroInput
{
  MillStep parent_instance;
  MillAvroSettings settings;

  /* The step that the run knows: this one, or the one that has it do its work. */
  MillStep *step;
  GCancellable *cancellable;
  gboolean has_applied_spec;
  MillAvroSchemaCache *schema_cache;
  /* For messages, translated once and not for each file or row. */
  const char *header_schema_name;
  const char *row_schema_name;
  /* The schema that the settings give, or NULL. */
  MillAvroSchema *schema;
  /* The locations of the files of `source`. */
  GPtrArray *files;
  /* From a location that cannot be opened twice to its MillAvroContainer, or its MillAvroDatums if
   * there is a framing, once its first bytes are read. */
  GHashTable *opened;
  /* -1 where the setting names no field. */
  int source_column;
  int schema_column;
  int id_column;
  gint64 split_start;
  gint64 split_length;

  MillAvroLookups *lookups;
  MillAvroScope scope;
  MillAvroShaper *shaper;
  MillLayout *input;
  /* Set by a step that has this one do its work: the last incoming columns, which alone pass
   * through, under these names. */
  MillLayout *passed;
  /* Incoming batches that came before any schema, while the layout waits for one. */
  GPtrArray *waiting;
  gsize waiting_bytes;
  MillAvroDecoding decoding;
  /* NULL until the layout is fixed. */
  MillAvroScheduler *feed;
  /* The incoming rows before the current batch. */
  guint64 n_rows_before;
  MillAvroJsonEncoder json;

  /* NULL where there is no framing. */
  MillAvroSchemaById *writers;
  MillAvroRecent recents[MILL_AVRO_N_RECENTS];
  guint n_recents;
  guint n_replaced;
};

/* Where the walk over the data stands. */
typedef struct
{
  MillAvroInput *self;
  /* NULL for a step that no hop leads to. */
  const MillBatch *batch;
  guint32 row;
  /* The schema of the settings or of this row, or NULL. */
  MillAvroSchema *schema;
  /* Where it is set, the walk only collects schemas in it. */
  GArray *known;
} MillAvroVisit;

/* mill-avro-input-settings.c */

extern const MillStepInfo mill_avro_input_info;

gboolean mill_avro_input_check (MillStep *step, GError **error);

/* mill-avro-input-sources.c: where the data and the schemas come from. */

static inline gboolean
mill_avro_input_reads_containers (const MillAvroInput *self)
{
  return self->settings.format <= MILL_AVRO_FORMAT_ALTERNATE_SCHEMA && !self->settings.framing;
}

gboolean mill_avro_input_skips_damage (MillAvroInput *self);

/* Loads the schema, and finds the incoming fields and the lookups. @input may be NULL. */
gboolean mill_avro_input_prepare (MillAvroInput *self,
                                  MillLayout *input,
                                  GCancellable *cancellable,
                                  GError **error);

/* Whether incoming rows bring the schemas that decide the columns. */
gboolean mill_avro_input_has_schemas_in_rows (const MillAvroInput *self);

/* Whether they do, or a registry does. */
gboolean mill_avro_input_may_meet_new_schemas (const MillAvroInput *self);

/* Adds the schemas that decide the columns to @known: those of the settings, the files, or the rows
 * of @batch. With @stops_at_first, later rows are not looked at. */
gboolean mill_avro_input_find_schemas (MillAvroInput *self,
                                       const MillBatch *batch,
                                       gboolean stops_at_first,
                                       GArray *known,
                                       GError **error);

/* Feeds what belongs to each row of @batch; or the files, if it is NULL. @refusals, which may be
 * NULL, maps a row that is already known to be damaged to its GError. */
gboolean
mill_avro_input_feed (MillAvroInput *self, MillBatch *batch, GHashTable *refusals, GError **error);

/* Where a field of a row stands, in the batch that is being fed or comes next. */
char *mill_avro_input_describe_cell (const MillAvroInput *self, guint32 row, const char *field);

/* @reader may be NULL. @name is that of the file or field, for warnings. */
MillAvroProgram *mill_avro_input_get_program (MillAvroInput *self,
                                              MillAvroSchema *writer,
                                              MillAvroSchema *reader,
                                              const char *name,
                                              GError **error);

/* These take @failure, a fault of one file or row, and return whether the walk goes on. The second
 * says where it is. */
gboolean mill_avro_visit_settle (const MillAvroVisit *visit, GError *failure, GError **error);
gboolean mill_avro_visit_settle_cell (const MillAvroVisit *visit,
                                      const char *field,
                                      GError *failure,
                                      GError **error);

/* mill-avro-input-messages.c */

/* @data is the value of the source field, or NULL for a null. */
gboolean mill_avro_visit_message (const MillAvroVisit *visit,
                                  const guint8 *data,
                                  gsize size_bytes,
                                  GError **error);
/* Feeds at once the binary messages from the visit's row on that have one recent schema, which no
 * other field names. Returns how many that was, perhaps 0; or -1. */
gssize mill_avro_visit_like_messages (const MillAvroVisit *visit, GError **error);

gboolean mill_avro_visit_message_file (const MillAvroVisit *visit,
                                       const MillAvroListedFile *file,
                                       GError **error);
void mill_avro_message_file_free (MillAvroDatums *datums);
void mill_avro_input_clear_messages (MillAvroInput *self);

/* mill-avro-input-queries.c */

MillTable *mill_avro_input_query (MillStep *step,
                                  const char *name,
                                  const char *argument,
                                  MillBatch *sample,
                                  GCancellable *cancellable,
                                  GError **error);

G_END_DECLS
