/* Finds the input format in a spec, and sets up the format, schemas and registry from it.
 * The exact JSON reader is used, since a spec holds schemas. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-druid.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-location.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CONFIG_PROVIDER "druid.dynamic.config.provider"

typedef const MillJsonNode Node;

typedef struct
{
  MillStep *step;
  MillAvroOptions *options;
  const char *end;
} Spec;

gboolean
mill_avro_druid_get (Node *object,
                     const char *name,
                     MillJsonKind kind,
                     Node **member,
                     GError **error)
{
  Node *node = object ? mill_json_node_get_member (object, name) : NULL;

  *member = node && node->kind != MILL_JSON_NULL ? node : NULL;
  if (!*member || node->kind == kind || (kind == MILL_JSON_TRUE && node->kind == MILL_JSON_FALSE))
    return TRUE;
  return mill_fail_quoting (error,
                            kind == MILL_JSON_TRUE     ? _ ("%s must be true or false")
                            : kind == MILL_JSON_STRING ? _ ("%s must be a string")
                            : kind == MILL_JSON_ARRAY  ? _ ("%s must be a list")
                                                       : _ ("%s must be an object"),
                            name);
}

static gboolean
fail_missing (const char *name, GError **error)
{
  mill_fail_quoting (error, _ ("%s is missing"), name);
  return FALSE;
}

gboolean
mill_avro_druid_dup_text (Node *object,
                          const char *name,
                          gboolean is_required,
                          char **text,
                          GError **error)
{
  Node *member;

  if (!mill_avro_druid_get (object, name, MILL_JSON_STRING, &member, error))
    return FALSE;
  *text = member ? mill_json_node_dup_string (member) : NULL;
  return member || !is_required || fail_missing (name, error);
}

gboolean
mill_avro_druid_check_members (Node *object, const char *const *names, GError **error)
{
  Node *key = object ? object + 1 : NULL;

  for (guint i = 0; object && i < object->length; i++, key = mill_json_node_next (key + 1))
    {
      g_autofree char *name = mill_json_node_dup_string (key);

      if (!g_strv_contains (names, name))
        return mill_fail_unknown (error, _ ("the member %s is not supported"), name, names);
    }
  return TRUE;
}

static gboolean
get_flag (Node *object, const char *name, gboolean *flag, GError **error)
{
  Node *member;

  if (!mill_avro_druid_get (object, name, MILL_JSON_TRUE, &member, error))
    return FALSE;
  if (member)
    *flag = member->kind == MILL_JSON_TRUE;
  return TRUE;
}

/* The value's own text. Parsing it again finds its end. */
static char *
dup_source_text (const Spec *spec, Node *node)
{
  g_auto (MillJsonReader) json = { 0 };
  const char *start = mill_json_node_get_start (node), *end = start;

  mill_json_read (&json, &end, spec->end, NULL);
  return g_utf8_make_valid (start, end - start);
}

static void
offer (const Spec *spec, char **option, const char *text)
{
  if (text && !**option)
    *option = mill_avro_options_keep_text (spec->options, text);
}

static gboolean
offer_member (const Spec *spec, char **option, Node *object, const char *name, GError **error)
{
  g_autofree char *text = NULL;

  if (!mill_avro_druid_dup_text (object, name, TRUE, &text, error))
    return FALSE;
  offer (spec, option, text);
  return TRUE;
}

static gboolean
offer_schema (const Spec *spec, Node *object, gboolean is_required, GError **error)
{
  Node *schema;

  if (!mill_avro_druid_get (object, "schema", MILL_JSON_OBJECT, &schema, error))
    return FALSE;
  if (!schema)
    return !is_required || fail_missing ("schema", error);

  g_autofree char *text = dup_source_text (spec, schema);

  if (!*spec->options->schema && !*spec->options->schema_field)
    offer (spec, &spec->options->schema_text, text);
  return TRUE;
}

static gboolean
apply_inline_schemas (const Spec *spec, Node *decoder, GError **error)
{
  g_autoptr (MillTable) table = mill_table_copy (spec->options->schema_ids);
  Node *schemas;

  if (!mill_avro_druid_check_members (decoder, NAMES ("type", "schemas"), error)
      || !mill_avro_druid_get (decoder, "schemas", MILL_JSON_OBJECT, &schemas, error))
    return FALSE;
  if (!schemas || schemas->length == 0)
    return fail_missing ("schemas", error);
  for (Node *key = schemas + 1; key < mill_json_node_next (schemas);
       key = mill_json_node_next (key + 1))
    {
      g_autofree char *id = mill_json_node_dup_string (key),
                      *text = dup_source_text (spec, key + 1);

      mill_table_add (table, "id", id, "schema", text, NULL);
    }
  spec->options->framing = MILL_AVRO_FRAMING_DRUID_INLINE;
  spec->options->schema_ids
      = mill_avro_options_keep_table (spec->options, g_steal_pointer (&table));
  return TRUE;
}

static gboolean
apply_schema_repo (const Spec *spec, Node *decoder, GError **error)
{
  static const char converter_name[] = "subjectAndIdConverter", repo_name[] = "schemaRepository";
  Node *converter, *repo;

  spec->options->framing = MILL_AVRO_FRAMING_SCHEMA_REPO;
  return mill_avro_druid_check_members (decoder, NAMES ("type", converter_name, repo_name), error)
         && mill_avro_druid_get (decoder, converter_name, MILL_JSON_OBJECT, &converter, error)
         && mill_avro_druid_get (decoder, repo_name, MILL_JSON_OBJECT, &repo, error)
         && (offer_member (spec, &spec->options->registry.subject, converter, "topic", error)
             || mill_fail_at (error, converter_name))
         && (offer_member (spec, &spec->options->registry.urls, repo, "url", error)
             || mill_fail_at (error, repo_name));
}

/* One property of Confluent's client. */
static gboolean
apply_property (const Spec *spec, const char *name, const char *value, GError **error)
{
  if (g_str_equal (name, "basic.auth.user.info")
      || g_str_equal (name, "schema.registry.basic.auth.user.info"))
    offer (spec, &spec->options->registry.credentials, value);
  else if (g_str_equal (name, "bearer.auth.token"))
    offer (spec, &spec->options->registry.token, value);
  else if (g_str_has_prefix (name, "schema.registry.ssl.truststore."))
    return *spec->options->registry.ca_file
           || mill_fail_quoting (
               error, _ ("%s is for a Java key store; give a PEM file with registry-ca"), name);
  else if (!g_str_has_suffix (name, ".auth.credentials.source"))
    return mill_fail_quoting (error, _ ("the member %s is not supported"), name);
  return TRUE;
}

/* With @has_variables, each value is the name of a variable, as Druid's provider has them. */
static gboolean
apply_properties (const Spec *spec, Node *properties, gboolean has_variables, GError **error)
{
  for (Node *key = properties + 1; key < mill_json_node_next (properties);
       key = mill_json_node_next (key + 1))
    {
      g_autofree char *name = mill_json_node_dup_string (key), *text = NULL;
      Node *variables;

      if (!has_variables && g_str_equal (name, CONFIG_PROVIDER))
        {
          if (!mill_avro_druid_get (key + 1, "variables", MILL_JSON_OBJECT, &variables, error)
              || !(variables ? apply_properties (spec, variables, TRUE, error)
                             : fail_missing ("variables", error)))
            return mill_fail_at (error, name);
          continue;
        }
      if (!mill_avro_druid_dup_text (properties, name, TRUE, &text, error))
        return FALSE;

      const char *value = has_variables ? mill_step_get_variable (spec->step, text) : text;

      if (!value)
        return mill_fail_quoting (error, _ ("the variable %s is not set"), text);
      if (!apply_property (spec, name, value, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
apply_registry (const Spec *spec, Node *decoder, GError **error)
{
  g_autoptr (GString) joined = g_string_new (NULL);
  Node *urls, *config, *headers;

  if (!mill_avro_druid_check_members (
          decoder, NAMES ("type", "url", "urls", "capacity", "config", "headers"), error)
      || !mill_avro_druid_get (decoder, "urls", MILL_JSON_ARRAY, &urls, error)
      || !mill_avro_druid_get (decoder, "config", MILL_JSON_OBJECT, &config, error)
      || !mill_avro_druid_get (decoder, "headers", MILL_JSON_OBJECT, &headers, error))
    return FALSE;
  if (!mill_avro_druid_check_members (headers, (const char *const[]){ NULL }, error))
    return mill_fail_at (error, "headers");
  if (config && !apply_properties (spec, config, FALSE, error))
    return mill_fail_at (error, "config");

  spec->options->framing = MILL_AVRO_FRAMING_CONFLUENT;
  if (!urls || urls->length == 0)
    return offer_member (spec, &spec->options->registry.urls, decoder, "url", error);
  for (Node *each = urls + 1; each < mill_json_node_next (urls); each = mill_json_node_next (each))
    {
      if (each->kind != MILL_JSON_STRING)
        return mill_fail_quoting (error, _ ("%s must be a list of strings"), "urls");

      g_autofree char *url = mill_json_node_dup_string (each);

      g_string_append_printf (joined, "%s%s", joined->len ? "," : "", url);
    }
  offer (spec, &spec->options->registry.urls, joined->str);
  return TRUE;
}

static gboolean
apply_decoder (const Spec *spec, Node *decoder, GError **error)
{
  g_autofree char *type = NULL;

  spec->options->format = MILL_AVRO_FORMAT_BINARY_DATUM;
  if (!mill_avro_druid_dup_text (decoder, "type", FALSE, &type, error))
    return FALSE;
  if (!type || g_str_equal (type, "schema_repo"))
    return apply_schema_repo (spec, decoder, error);
  if (g_str_equal (type, "schema_registry"))
    return apply_registry (spec, decoder, error);
  if (g_str_equal (type, "multiple_schemas_inline"))
    return apply_inline_schemas (spec, decoder, error);
  if (g_str_equal (type, "schema_inline"))
    return mill_avro_druid_check_members (decoder, NAMES ("type", "schema"), error)
           && offer_schema (spec, decoder, TRUE, error);
  return mill_fail_unknown (
      error, _ ("the type %s is not supported"), type,
      NAMES ("schema_inline", "multiple_schemas_inline", "schema_repo", "schema_registry"));
}

static gboolean
apply_flattening (const Spec *spec, Node *flattening, GError **error)
{
  g_autoptr (MillTable) fields = NULL;
  gboolean discovers = TRUE;
  Node *entries;

  if (!mill_avro_druid_check_members (flattening, NAMES ("useFieldDiscovery", "fields"), error)
      || !get_flag (flattening, "useFieldDiscovery", &discovers, error)
      || !mill_avro_druid_get (flattening, "fields", MILL_JSON_ARRAY, &entries, error)
      || !(fields = mill_avro_druid_new_fields (entries, error)))
    return FALSE;
  if (!discovers && mill_table_get_n_lines (fields) == 0)
    return mill_fail (error, _ ("it has no fields, and useFieldDiscovery is off"));
  spec->options->layout.discovery = discovers ? MILL_AVRO_DISCOVER_SIMPLE : MILL_AVRO_DISCOVER_NONE;
  spec->options->layout.fields
      = mill_avro_options_keep_table (spec->options, g_steal_pointer (&fields));
  return TRUE;
}

static gboolean
apply_format (const Spec *spec, Node *format, GError **error)
{
  MillAvroOptions *options = spec->options;
  g_autofree char *type = NULL;
  Node *inner, *flattening;

  if (!mill_avro_druid_dup_text (format, "type", TRUE, &type, error))
    return FALSE;
  if (g_str_equal (type, "kafka"))
    return mill_avro_druid_get (format, "valueFormat", MILL_JSON_OBJECT, &inner, error)
           && (apply_format (spec, inner, error) || mill_fail_at (error, "valueFormat"));

  const gboolean is_stream = g_str_equal (type, "avro_stream");
  const char *own = is_stream ? "avroBytesDecoder" : "schema";

  if (!is_stream && !g_str_equal (type, "avro_ocf"))
    return mill_fail_unknown (error, _ ("the type %s is not supported"), type,
                              NAMES ("avro_ocf", "avro_stream", "kafka"));
  if (!mill_avro_druid_check_members (
          format, NAMES ("type", own, "flattenSpec", "binaryAsString", "extractUnionsByType"),
          error)
      || !get_flag (format, "binaryAsString", &options->binary_as_string, error)
      || !get_flag (format, "extractUnionsByType", &options->layout.unions_by_type, error)
      || !mill_avro_druid_get (format, own, MILL_JSON_OBJECT, &inner, error)
      || !mill_avro_druid_get (format, "flattenSpec", MILL_JSON_OBJECT, &flattening, error))
    return FALSE;
  if (!apply_flattening (spec, flattening, error))
    return mill_fail_at (error, "flattenSpec");
  if (!is_stream)
    return offer_schema (spec, format, FALSE, error);
  if (!inner)
    return fail_missing (own, error);
  return apply_decoder (spec, inner, error) || mill_fail_at (error, own);
}

/* Follows each of @names that @node has. */
static Node *
descend (Node *node, const char *const *names)
{
  for (; *names; names++)
    node = mill_json_node_get_member (node, *names) ?: node;
  return node;
}

static gboolean
apply_document (const Spec *spec, Node *root, GError **error)
{
  Node *format = descend (root, NAMES ("spec", "ioConfig", "inputFormat"));
  Node *data_schema = descend (root, NAMES ("spec", "dataSchema"));
  gboolean discovers_all = FALSE;

  if (mill_json_node_get_member (data_schema, "parser"))
    return mill_fail (error, _ ("Druid's older “parser” is not supported; use an inputFormat"));
  if (format == descend (root, NAMES ("spec", "ioConfig")) && format != root)
    return fail_missing ("inputFormat", error);
  if (!apply_format (spec, format, error)
      || !get_flag (descend (data_schema, NAMES ("dimensionsSpec")), "useSchemaDiscovery",
                    &discovers_all, error))
    return FALSE;
  if (discovers_all && spec->options->layout.discovery)
    spec->options->layout.discovery = MILL_AVRO_DISCOVER_ALL;
  spec->options->raw_logical_types = TRUE;
  spec->options->layout.allow_missing = TRUE;
  spec->options->layout.flatten = TRUE;
  spec->options->layout.ignores_defaults = TRUE;
  return TRUE;
}

gboolean
mill_avro_druid_apply (const char *location,
                       MillStep *step,
                       MillAvroOptions *options,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GBytes) bytes
      = mill_location_load (location, MILL_LIMIT_SCHEMA_BYTES, cancellable, error);
  g_autofree char *name = mill_location_dup_display_name (location);
  g_auto (MillJsonReader) json = { 0 };
  gsize size_bytes;

  if (!bytes)
    return FALSE;

  g_autoptr (GError) failure = NULL;
  const char *text = g_bytes_get_data (bytes, &size_bytes) ?: "";
  Node *root = mill_json_read_whole (&json, text, size_bytes, &failure);

  if (!root)
    mill_json_prefix_error (&failure, text, 1, json.fault);
  if (root && apply_document (&(Spec){ step, options, text + size_bytes }, root, &failure))
    return TRUE;
  return mill_fail (error, "%s: %s", name, failure->message);
}
