#include "config.h"

#include "mill-avro-pdi.h"

/* A line whose field does not come in is passed over, a null is the text “null”, and dots in a
 * variable's name are underscores. */
static MillTable *
translate_lookups (const MillTable *lookups, const MillLayout *input)
{
  MillTable *table = mill_table_new ();

  for (guint line = 0; input && line < mill_table_get_n_lines (lookups); line++)
    {
      const char *name = mill_table_get (lookups, line, "name"),
                 *fallback = mill_table_get (lookups, line, "default");
      g_autofree char *variable = g_strdup (mill_table_get (lookups, line, "variable"));

      if (mill_layout_find (input, name, NULL) >= 0)
        mill_table_add (table, "name", name, "variable", g_strdelimit (variable, ".", '_'),
                        "default", *fallback ? fallback : "null", NULL);
    }
  return table;
}

void
mill_avro_pdi_apply (MillAvroPdi pdi, const MillLayout *input, MillAvroOptions *options)
{
  const gboolean has_schema = *options->schema || *options->schema_text || *options->schema_field;

  if (pdi == MILL_AVRO_PDI_NONE)
    return;
  options->lookups
      = mill_avro_options_keep_table (options, translate_lookups (options->lookups, input));
  options->has_fallback_schema = TRUE;
  options->reads_files_once = TRUE;
  options->rounds_integers = TRUE;
  options->layout.flatten = TRUE;
  options->layout.ignores_defaults = TRUE;
  options->layout.dates_have_time = TRUE;
  options->layout.allows_any_type = TRUE;
  options->layout.path_flags = MILL_AVRO_LITERAL_KEYS | MILL_AVRO_LENIENT_VARIABLES
                               | MILL_AVRO_LENIENT_STEPS | MILL_AVRO_SHORT_FIELD_NAMES;
  options->layout.resolve_flags = MILL_AVRO_ANY_RECORD_NAME | MILL_AVRO_NULL_TAKES_DEFAULT;

  /* The legacy step tries a file as a container first. */
  if (pdi == MILL_AVRO_PDI_LEGACY && !has_schema && !options->framing && options->source[0])
    options->format = MILL_AVRO_FORMAT_FILE;
  options->detects_containers
      = pdi == MILL_AVRO_PDI_LEGACY && options->format == MILL_AVRO_FORMAT_BINARY_DATUM;
}
