#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-options.h"
#include "mill-fail.h"
#include "mill-limits.h"

static void
set_defaults (MillAvroOptions *options)
{
  static char empty[] = "", *none[] = { NULL };

  options->source_field = options->schema = options->schema_text = options->schema_field = empty;
  options->schema_id_field = options->split = options->share = options->registry.urls = empty;
  options->source = options->schema_imports = options->writer_schemas = none;
  options->columns_from = options->table_roots = none;
  options->layout.fields = mill_avro_options_keep_table (options, mill_table_new ());
  options->lookups = options->schema_ids = options->layout.fields;
  options->limit = options->max_warnings = -1;
  options->max_block_size = MILL_LIMIT_BLOCK_BYTES;
}

MillAvroOptions *
mill_avro_options_new (const MillAvroOptions *settings)
{
  MillAvroOptions *options
      = settings ? g_memdup2 (settings, sizeof *settings) : g_new0 (MillAvroOptions, 1);

  options->texts = g_ptr_array_new_with_free_func (g_free);
  options->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_table_unref);
  options->layout.json_name = "json";
  if (!settings)
    set_defaults (options);
  return options;
}

void
mill_avro_options_free (MillAvroOptions *options)
{
  g_ptr_array_unref (options->texts);
  g_ptr_array_unref (options->tables);
  g_free (options);
}

char *
mill_avro_options_keep_text (MillAvroOptions *options, const char *text)
{
  char *copy = g_strdup (text);

  g_ptr_array_add (options->texts, copy);
  return copy;
}

MillTable *
mill_avro_options_keep_table (MillAvroOptions *options, MillTable *table)
{
  g_ptr_array_add (options->tables, table);
  return table;
}

MillAvroParseFlags
mill_avro_options_get_parse_flags (const MillAvroOptions *options)
{
  return (options->raw_logical_types ? MILL_AVRO_RAW_LOGICAL_TYPES : 0)
         | (options->binary_as_string ? MILL_AVRO_BINARY_AS_STRING : 0);
}

static gboolean
parse_pair (const char *text, const char *separator, gint64 *first, gint64 *second)
{
  g_auto (GStrv) parts = *text ? g_strsplit (text, separator, 3) : NULL;

  return parts && g_strv_length (parts) == 2
         && g_ascii_string_to_signed (parts[0], 10, 0, G_MAXINT64, first, NULL)
         && g_ascii_string_to_signed (parts[1], 10, 0, G_MAXINT64, second, NULL);
}

gboolean
mill_avro_options_get_split (const MillAvroOptions *options, gint64 *start, gint64 *length)
{
  return parse_pair (options->split, ":", start, length);
}

gboolean
mill_avro_options_get_share (const MillAvroOptions *options, gint64 *copy, gint64 *n_copies)
{
  return parse_pair (options->share, "/", copy, n_copies) && *copy < *n_copies
         && *n_copies <= G_MAXINT;
}

static const char *
find_framing_complaint (const MillAvroOptions *options)
{
  const gboolean has_writers
      = options->writer_schemas[0] || mill_table_get_n_lines (options->schema_ids) > 0;
  const gboolean has_registry = *options->registry.urls != '\0';
  const gboolean takes_registry = options->framing == MILL_AVRO_FRAMING_CONFLUENT
                                  || options->framing == MILL_AVRO_FRAMING_SCHEMA_REPO;

  if (has_registry && !takes_registry)
    return _ ("`registry` needs the framing `confluent` or schema-repo, which is never guessed");
  if (*options->schema_id_field
      && (options->framing != MILL_AVRO_FRAMING_CONFLUENT || !*options->source_field
          || options->source_field_holds == MILL_AVRO_FIELD_HAS_LOCATION))
    return _ ("schema-id-field needs the framing `confluent`, and messages from source-field");
  if (!options->framing)
    return has_writers ? _ ("writer-schemas and schema-ids need a framing") : NULL;
  if (options->format == MILL_AVRO_FORMAT_JSON_DATUM)
    return _ ("framed messages are binary, so the format cannot be json-datum");
  if (!has_writers && !has_registry
      && !(options->framing == MILL_AVRO_FRAMING_SINGLE_OBJECT
           && (*options->schema || *options->schema_text)))
    return takes_registry
               ? _ ("this framing needs the writers’ schemas; set `registry` or writer-schemas")
               : _ ("this framing needs the writers’ schemas; set writer-schemas");
  if (has_registry && options->framing == MILL_AVRO_FRAMING_SCHEMA_REPO
      && !*options->registry.subject)
    return _ ("schema-repo counts ids by subject; set registry-subject");
  if (*options->registry.credentials
      && (*options->registry.token || !strchr (options->registry.credentials, ':')))
    return _ ("registry-credentials must be USER:PASSWORD, and does not go with registry-token");
  return NULL;
}

static const char *
find_complaint (const MillAvroOptions *options, gboolean has_input)
{
  const int n_schemas
      = (*options->schema && !(options->has_fallback_schema && *options->schema_field))
        + !!*options->schema_text + !!*options->schema_field;
  gint64 first, second;

  if (n_schemas > 1)
    return _ ("more than one of `schema`, schema-text and schema-field is set");
  if (n_schemas == 0 && !options->framing && options->format != MILL_AVRO_FORMAT_FILE)
    return _ ("this format needs a schema; set schema (--schema), schema-text or schema-field");
  if ((*options->source_field || *options->schema_field) && !has_input)
    return _ ("source-field and schema-field need a hop that brings rows to this step");
  if (*options->split && !mill_avro_options_reads_containers (options))
    return _ ("`split` needs Avro files, since datums have no sync markers");
  if (*options->split && !mill_avro_options_get_split (options, &first, &second))
    return _ ("`split` must be two numbers of bytes, as in 0:1048576");
  if (*options->share && (*options->split || *options->source_field))
    return _ ("`share` goes with neither `split` nor source-field");
  if (*options->share && !mill_avro_options_get_share (options, &first, &second))
    return _ ("`share` must be a copy’s number and the number of copies, as in 0/4");
  return find_framing_complaint (options);
}

gboolean
mill_avro_options_check_source (const MillAvroOptions *options, GError **error)
{
  if (!options->source[0] && !*options->source_field)
    return mill_fail (error, _ ("there is nothing to read; set `source` or source-field"));
  if (options->source[0] && *options->source_field)
    return mill_fail (
        error, _ ("both `source` and source-field are set, and the data can come from only one"));
  return TRUE;
}

gboolean
mill_avro_options_check (const MillAvroOptions *options, gboolean has_input, GError **error)
{
  const char *complaint = find_complaint (options, has_input);

  return mill_avro_options_check_source (options, error)
         && (!complaint || mill_fail (error, "%s", complaint));
}
