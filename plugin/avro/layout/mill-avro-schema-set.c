#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-schema-set.h"
#include "mill-field-merger.h"
#include "mill-limits.h"

MillAvroSchemaSet *
mill_avro_schema_set_new (const MillAvroLayoutOptions *options, GCancellable *cancellable)
{
  MillAvroSchemaSet *set = g_new (MillAvroSchemaSet, 1);

  *set = (MillAvroSchemaSet){
    .options = options,
    .cancellable = cancellable,
    .schemas = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_schema_unref),
    .names = g_ptr_array_new_with_free_func (g_free),
    .roots = g_ptr_array_new (),
    .defaults = mill_avro_defaults_new (),
    .texts = g_hash_table_new (g_bytes_hash, g_bytes_equal),
  };
  return set;
}

void
mill_avro_schema_set_free (MillAvroSchemaSet *set)
{
  g_hash_table_unref (set->texts);
  mill_avro_defaults_free (set->defaults);
  g_clear_pointer (&set->header, g_ptr_array_unref);
  g_ptr_array_unref (set->roots);
  g_ptr_array_unref (set->names);
  g_ptr_array_unref (set->schemas);
  g_free (set);
}

gboolean
mill_avro_schema_set_contains (const MillAvroSchemaSet *set, const MillAvroSchema *schema)
{
  /* Most files have the schema of the one before, which saves hashing its text. */
  return (set->schemas->len > 0 && set->schemas->pdata[set->schemas->len - 1] == schema)
         || g_hash_table_contains (set->texts, schema->text);
}

void
mill_avro_schema_set_add (MillAvroSchemaSet *set, MillAvroSchema *schema, const char *name)
{
  if (mill_avro_schema_set_contains (set, schema))
    return;
  g_hash_table_add (set->texts, schema->text);
  g_ptr_array_add (set->schemas, mill_avro_schema_ref (schema));
  g_ptr_array_add (set->names, g_strdup (name));
  g_ptr_array_add (set->roots, (gpointer) schema->root);
  if (!set->options->ignores_defaults)
    mill_avro_defaults_add (set->defaults, schema);
}

void
mill_avro_warn_of_cut (MillStep *step, guint depth)
{
  mill_step_warn (
      step,
      _ ("the schema unfolds past the limit of %d columns or is too deep, so whatever lies below depth %u is JSON text"),
      MILL_LIMIT_COLUMNS, depth);
}

MillAvroListing *
mill_avro_schema_set_list (const MillAvroSchemaSet *set,
                           MillStep *step,
                           MillAvroListMode mode,
                           GError **error)
{
  MillAvroListing *listing
      = mill_avro_listing_new ((const MillAvroType *const *) set->roots->pdata, set->roots->len,
                               mode, set->options->unions_by_type, set->cancellable, error);

  if (step && listing && listing->cut_depth > 0)
    mill_avro_warn_of_cut (step, listing->cut_depth);
  return listing;
}

MillAvroPlan *
mill_avro_schema_set_compile (const MillAvroSchemaSet *set,
                              MillAvroSchema *schema,
                              const MillAvroProjection *projection,
                              gboolean allow_missing,
                              GError **error)
{
  const MillAvroLayoutOptions *options = set->options;
  const MillAvroPlanOptions plan_options = {
    .allow_missing = allow_missing || options->allow_missing || options->on_missing_field,
    .allow_missing_lookups = options->allow_missing,
    .unions_by_type = options->unions_by_type,
    .path_flags = options->path_flags,
    .cancellable = set->cancellable,
  };

  g_autoptr (MillAvroPlan) plan = mill_avro_plan_new (schema, projection, &plan_options, error);

  /* A cancelled compilation stops half-way. */
  if (plan && g_cancellable_set_error_if_cancelled (set->cancellable, error))
    return NULL;
  return g_steal_pointer (&plan);
}

/* A path that only a default fills is not missing, but it has no say in the column's type. */
static MillAvroPlan *
compile_member (const MillAvroSchemaSet *set,
                guint index,
                const MillAvroProjection *projection,
                gboolean allow_missing,
                GError **error)
{
  MillAvroSchema *schema = set->schemas->pdata[index];
  g_autoptr (MillAvroSchema) whole = allow_missing
                                         ? mill_avro_schema_ref (schema)
                                         : mill_avro_defaults_complete (set->defaults, schema);
  g_autoptr (MillAvroPlan) plan
      = mill_avro_schema_set_compile (set, whole, projection, allow_missing, error);

  if (!plan && set->names->pdata[index])
    g_prefix_error (error, "%s: ", (const char *) set->names->pdata[index]);
  if (!plan || whole == schema)
    return g_steal_pointer (&plan);
  return mill_avro_schema_set_compile (set, schema, projection, TRUE, error);
}

/* One column, while the schemas are gone through. */
typedef struct
{
  MillFieldMerger *merger;
  /* The widest storage so far, and the first schema that has it. */
  MillStorage storage;
  guint widest;
  gboolean differs;
} Column;

static void
clear_column (gpointer column)
{
  g_clear_pointer (&((Column *) column)->merger, mill_field_merger_free);
}

/* Takes @field, which the schema of @index gives. */
static void
add_to_column (Column *column, MillField *field, guint index)
{
  column->differs |= column->merger && field->storage != column->storage;
  if (!column->merger || field->storage > column->storage)
    column->storage = field->storage, column->widest = index;
  if (!column->merger)
    column->merger = mill_field_merger_new ();
  mill_field_merger_add (column->merger, field, index);
}

static void
finish_column (const MillAvroSchemaSet *set, const Column *column, MillAvroNatural *natural)
{
  if (!column->merger)
    return;
  natural->field = mill_field_merger_finish (column->merger, natural->clashing);
  if (natural->clashing[0] == natural->clashing[1] && column->differs
      && natural->field->storage == column->storage)
    natural->widest = set->names->pdata[column->widest];
}

static gboolean
is_same_primitive (const MillAvroType *a, const MillAvroType *b)
{
  return a->kind == b->kind && a->kind <= MILL_AVRO_STRING && a->logical == b->logical
         && a->precision == b->precision && a->scale == b->scale;
}

/* A primitive that one file after another has is kept once. */
static void
add_types (GArray *types, const GArray *origins, guint index)
{
  static const MillAvroType position
      = { .kind = MILL_AVRO_LONG, .wire = MILL_AVRO_LONG, .declared = &position };

  for (guint i = 0; i < origins->len; i++)
    {
      const MillAvroType *type = g_array_index (origins, MillAvroOrigin, i).type ?: &position;

      if (origins->len > 1 || types->len == 0
          || !is_same_primitive (type,
                                 g_array_index (types, MillAvroPlacedType, types->len - 1).type))
        g_array_append_vals (types, &(MillAvroPlacedType){ type, index }, 1);
    }
}

static void
clear_natural (gpointer data)
{
  MillAvroNatural *natural = data;

  mill_field_free (natural->field);
  g_array_unref (natural->types);
}

GArray *
mill_avro_schema_set_new_naturals (const MillAvroSchemaSet *set,
                                   const MillAvroProjection *projection,
                                   gboolean allow_missing,
                                   GError **error)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, TRUE, sizeof (Column));
  g_autoptr (GArray) naturals = g_array_new (FALSE, TRUE, sizeof (MillAvroNatural));

  g_array_set_clear_func (columns, clear_column);
  g_array_set_size (columns, projection->n_outputs);
  g_array_set_clear_func (naturals, clear_natural);
  g_array_set_size (naturals, projection->n_outputs);
  for (guint j = 0; j < naturals->len; j++)
    g_array_index (naturals, MillAvroNatural, j).types
        = g_array_new (FALSE, FALSE, sizeof (MillAvroPlacedType));

  for (guint i = 0; i < set->schemas->len; i++)
    {
      g_autoptr (MillAvroPlan) plan = compile_member (set, i, projection, allow_missing, error);

      if (!plan)
        return NULL;
      for (guint j = 0; j < columns->len; j++)
        {
          MillField *own = mill_avro_plan_new_field (plan, j);

          add_types (g_array_index (naturals, MillAvroNatural, j).types, plan->origins[j], i);
          if (own)
            add_to_column (&g_array_index (columns, Column, j), own, i);
        }
    }
  for (guint j = 0; j < columns->len; j++)
    finish_column (set, &g_array_index (columns, Column, j),
                   &g_array_index (naturals, MillAvroNatural, j));
  return g_steal_pointer (&naturals);
}

MillAvroProjection *
mill_avro_projection_new_for_listing (MillAvroListing *listing, gboolean is_default, GError **error)
{
  g_autoptr (MillAvroProjection) projection = mill_avro_projection_new ();

  for (guint i = 0; i < listing->entries->len; i++)
    {
      MillAvroEntry *entry = listing->entries->pdata[i];

      if (!mill_avro_projection_add (projection, g_steal_pointer (&entry->steps),
                                     is_default ? entry->flags : 0, error))
        return NULL;
    }
  return g_steal_pointer (&projection);
}
