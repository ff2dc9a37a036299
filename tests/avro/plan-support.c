#include "plan-support.h"

static void
nest_first_column (Compiled *compiled, MillAvroSchema *schema)
{
  g_autoptr (MillAvroPlan) flat
      = mill_avro_plan_new (schema, compiled->projection, &(MillAvroPlanOptions){ 0 }, NULL);
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (MillAvroPlacedType));
  guint cut_depth;

  for (guint i = 0; i < flat->origins[0]->len; i++)
    g_array_append_vals (
        types, &(MillAvroPlacedType){ g_array_index (flat->origins[0], MillAvroOrigin, i).type },
        1);

  g_autofree MillAvroNode **trees
      = mill_avro_trees_new (&types, 1, &(MillAvroTreeOptions){ 0 }, &cut_depth);
  mill_avro_projection_nest (compiled->projection, 0, trees[0]);
}

Compiled
compile (const char *schema, const char *paths, gboolean nests)
{
  g_autofree char *text = g_strdelimit (g_strdup (schema), "'", '"');
  g_auto (GStrv) texts = g_strsplit (paths, " ", -1);
  Compiled compiled = { mill_avro_projection_new () };
  g_autoptr (MillAvroSchema) parsed = mill_avro_schema_parse (
      &(MillAvroSchemaText){ "schema", text, strlen (text) }, NULL, 0, 0, &compiled.error);

  g_assert_no_error (compiled.error);
  for (char **each = texts; *each != NULL; each++)
    {
      MillAvroPath *path = mill_avro_path_parse (*each, "", &(MillAvroScope){ 0 }, &compiled.error);

      g_assert_no_error (compiled.error);
      g_assert_true (mill_avro_projection_add (compiled.projection, path, 0, NULL));
    }
  g_assert_true (mill_avro_projection_finish (compiled.projection, MILL_AVRO_SIBLINGS_CROSS, NULL));
  if (nests)
    nest_first_column (&compiled, parsed);
  compiled.plan = mill_avro_plan_new (parsed, compiled.projection, &(MillAvroPlanOptions){ 0 },
                                      &compiled.error);
  return compiled;
}

void
compiled_clear (Compiled *compiled)
{
  g_clear_pointer (&compiled->plan, mill_avro_plan_free);
  mill_avro_projection_free (compiled->projection);
  g_clear_error (&compiled->error);
}

const MillAvroOrigin *
get_origin (const Compiled *compiled, guint column, guint index)
{
  const GArray *origins = compiled->plan->origins[column];

  g_assert_cmpuint (index, <, origins->len);
  return &g_array_index (origins, MillAvroOrigin, index);
}
