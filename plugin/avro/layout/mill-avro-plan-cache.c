#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-cache.h"
#include "mill-avro-expect.h"
#include "mill-avro-partition.h"
#include "mill-avro-plan-cache.h"

/* What a program takes for each column, on the scale on which a schema counts as its text. */
#define COLUMN_BYTES 64

/* The files of a partition come together, so few of their programs are worth keeping. */
#define PARTITION_BYTES (MILL_AVRO_CACHE_BYTES / 64)

struct _MillAvroPlanCache
{
  const MillAvroOutputLayout *output;
  guint n_workers;
  MillAvroCache *programs;
  MillBuffer key;
};

MillAvroPlanCache *
mill_avro_plan_cache_new (const MillAvroOutputLayout *output, guint n_workers, gboolean keeps_all)
{
  MillAvroPlanCache *plans = g_new (MillAvroPlanCache, 1);

  *plans = (MillAvroPlanCache){ output, n_workers,
                                mill_avro_cache_new (keeps_all ? G_MAXSIZE : MILL_AVRO_CACHE_BYTES,
                                                     (GDestroyNotify) mill_avro_program_unref) };
  return plans;
}

void
mill_avro_plan_cache_free (MillAvroPlanCache *plans)
{
  mill_avro_cache_free (plans->programs);
  mill_buffer_clear (&plans->key);
  g_free (plans);
}

/* The paths are checked against the reader's schema. Once that is resolved, they may lead into
 * branches that this writer lacks. */
static MillAvroPlan *
new_plan (const MillAvroOutputLayout *output,
          MillAvroSchema *writer,
          MillAvroSchema *reader,
          GError **error)
{
  const MillAvroResolveFlags flags = output->schemas->options->resolve_flags;
  g_autoptr (MillAvroPlan) plan = mill_avro_schema_set_compile (
      output->schemas, reader, output->projection,
      output->has_default_columns || output->schemas->options->json_style, error);

  if (!plan || (writer == reader && !(flags & MILL_AVRO_NULL_TAKES_DEFAULT)))
    return g_steal_pointer (&plan);

  g_autoptr (MillAvroSchema) resolved = mill_avro_resolve (writer, reader, flags, error);

  return resolved ? mill_avro_schema_set_compile (output->schemas, resolved, output->projection,
                                                  TRUE, error)
                  : NULL;
}

/* What @writer is resolved against: @reader, or else its own schema with the defaults of others;
 * and either with the keys of @partition. */
static MillAvroSchema *
new_target (const MillAvroOutputLayout *output,
            MillAvroSchema *writer,
            MillAvroSchema *reader,
            const char *partition)
{
  g_autoptr (MillAvroSchema) whole
      = reader ? mill_avro_schema_ref (reader)
               : mill_avro_defaults_complete (output->schemas->defaults, writer);

  return partition ? mill_avro_partition_add_values (whole, writer, partition)
                   : g_steal_pointer (&whole);
}

static MillAvroProgram *
new_program (const MillAvroPlanCache *plans,
             MillAvroSchema *writer,
             MillAvroSchema *reader,
             const char *partition,
             GError **error)
{
  const MillAvroOutputLayout *output = plans->output;
  g_autoptr (MillAvroSchema) listed
      = partition ? mill_avro_partition_add_keys (reader ?: writer, partition)
                  : mill_avro_schema_ref (reader ?: writer);
  g_autoptr (MillAvroSchema) target = new_target (output, writer, reader, partition);
  g_autoptr (MillAvroPlan) plan = NULL;
  g_autofree char *warning = NULL;

  if (!mill_avro_output_layout_check_schema (output, listed, error)
      || !(plan = new_plan (output, writer, target, error)))
    return NULL;
  if (reader != writer
      && !mill_avro_check_expected (output, writer, reader ? plan->schema : NULL, partition,
                                    &warning, error))
    return NULL;
  if (partition && !warning && !mill_avro_partition_fits (listed))
    warning
        = g_strdup (_ ("its values are not records, so the keys of its folders are not columns"));

  MillAvroProgram *program = mill_avro_program_new (g_steal_pointer (&plan), plans->n_workers);

  program->warning = g_steal_pointer (&warning);
  return program;
}

MillAvroProgram *
mill_avro_plan_cache_get (MillAvroPlanCache *plans,
                          MillAvroSchema *writer,
                          MillAvroSchema *reader,
                          const char *partition,
                          GError **error)
{
  const guint64 serials[] = { writer->serial, reader ? reader->serial : 0 };
  MillBuffer *key = &plans->key;

  key->size_bytes = 0;
  mill_buffer_append (key, serials, sizeof serials);
  mill_buffer_append_text (key, partition ?: "");

  MillAvroProgram *program = mill_avro_cache_get (plans->programs, key->data, key->size_bytes);

  if (!program && (program = new_program (plans, writer, reader, partition, error)))
    mill_avro_cache_add (plans->programs, key->data, key->size_bytes, program,
                         (partition ? PARTITION_BYTES : 0) + writer->text_bytes
                             + (reader ? reader->text_bytes : 0)
                             + (gsize) COLUMN_BYTES * plans->output->projection->n_outputs);
  return program;
}
