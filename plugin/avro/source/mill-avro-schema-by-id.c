#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-fingerprint.h"
#include "mill-avro-schema-by-id.h"
#include "mill-fail.h"
#include "mill-location.h"

struct _MillAvroSchemaById
{
  const MillAvroOptions *options;
  MillAvroSchemaCache *schema_cache;
  GCancellable *cancellable;
  /* Each Given in order, and as a set. */
  GPtrArray *given;
  GHashTable *given_ids;
  /* NULL if there is none. */
  MillAvroRegistry *registry;
  /* By id: what the registry gave, and why it gave nothing. */
  GHashTable *fetched;
  GHashTable *unknown;
  gboolean has_found_any;
};

/* It starts with its key. */
typedef struct
{
  MillAvroId id;
  MillAvroSchema *schema;
  char *name;
  MillAvroFingerprint fingerprint;
} Given;

static void
free_given (gpointer data)
{
  Given *given = data;

  mill_avro_schema_unref (given->schema);
  g_free (given->name);
  g_free (given);
}

static gboolean
ids_equal (gconstpointer a, gconstpointer b)
{
  return mill_avro_id_equal (a, b);
}

static gboolean
parse_number (const char *text, MillAvroId *id, GError **error)
{
  gint64 number;

  if (!g_ascii_string_to_signed (text, 10, G_MININT32, G_MAXINT32, &number, NULL))
    return mill_fail_quoting (
        error,
        _ ("%s is not a schema id; an id is a whole number, and its file has a name such as 12.avsc"),
        text);
  *id = mill_avro_id_for_number ((gint32) number);
  return TRUE;
}

/* @number is the schema's id, for the framings that have numbers. A schema that @yields is left out
 * if its id is taken. */
static gboolean
add_given (MillAvroSchemaById *by_id,
           MillAvroSchema *schema,
           const char *name,
           const char *number,
           gboolean yields,
           GError **error)
{
  Given given = { .id.kind = MILL_AVRO_ID_FINGERPRINT };

  if (!mill_avro_fingerprint (schema, &given.fingerprint, error))
    return mill_fail_at (error, name);
  given.id.low = given.fingerprint.canonical;
  if (by_id->options->framing != MILL_AVRO_FRAMING_SINGLE_OBJECT
      && !parse_number (number, &given.id, error))
    return mill_fail_at (error, name);

  const Given *other = g_hash_table_lookup (by_id->given_ids, &given);
  g_autofree char *id = mill_avro_id_to_string (&given.id);

  if (other)
    return yields || memcmp (&other->fingerprint, &given.fingerprint, sizeof given.fingerprint) == 0
           || mill_fail (
               error,
               _ ("%s and %s have the same id, %s, but differ in their types or logical types"),
               other->name, name, id);
  given.schema = mill_avro_schema_ref (schema);
  given.name = g_strdup (name);

  Given *kept = g_memdup2 (&given, sizeof given);

  g_hash_table_add (by_id->given_ids, kept);
  g_ptr_array_add (by_id->given, kept);
  return TRUE;
}

static gboolean
add_files (MillAvroSchemaById *by_id, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

  for (char **location = by_id->options->writer_schemas; *location; location++)
    if (!mill_location_expand (*location, files, by_id->cancellable, error))
      return FALSE;
  for (guint i = 0; i < files->len; i++)
    {
      MillAvroSchema *schema = mill_avro_schema_cache_load (by_id->schema_cache, files->pdata[i],
                                                            by_id->cancellable, error);
      g_autofree char *name = mill_location_dup_display_name (files->pdata[i]);
      g_autofree char *number = g_path_get_basename (name);

      number[strcspn (number, ".")] = '\0';
      if (!schema || !add_given (by_id, schema, name, number, FALSE, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_table (MillAvroSchemaById *by_id, GError **error)
{
  const MillTable *table = by_id->options->schema_ids;

  for (guint line = 0; line < mill_table_get_n_lines (table); line++)
    {
      const char *text = mill_table_get (table, line, "schema");
      g_autofree char *name = g_strdup_printf (_ ("schema-ids, line %u"), line + 1);
      MillAvroSchema *schema
          = mill_avro_schema_cache_parse_setting (by_id->schema_cache, name, text, error);

      if (!schema
          || !add_given (by_id, schema, name, mill_table_get (table, line, "id"), FALSE, error))
        return FALSE;
    }
  return TRUE;
}

MillAvroSchemaById *
mill_avro_schema_by_id_new (const MillAvroOptions *options,
                            MillAvroSchemaCache *schema_cache,
                            MillAvroSchema *reader,
                            GCancellable *cancellable,
                            GError **error)
{
  MillAvroSchemaById *by_id = g_new (MillAvroSchemaById, 1);

  *by_id = (MillAvroSchemaById){
    options,
    schema_cache,
    cancellable,
    g_ptr_array_new (),
    g_hash_table_new_full (g_int64_hash, ids_equal, free_given, NULL),
    .fetched = g_hash_table_new_full (g_int64_hash, ids_equal, g_free,
                                      (GDestroyNotify) mill_avro_schema_unref),
    .unknown = g_hash_table_new_full (g_int64_hash, ids_equal, g_free, g_free),
  };
  if (!add_files (by_id, error) || !add_table (by_id, error)
      || (reader && options->framing == MILL_AVRO_FRAMING_SINGLE_OBJECT
          && !add_given (by_id, reader, "schema", NULL, TRUE, error))
      || (*options->registry.urls
          && !(by_id->registry
               = mill_avro_registry_new (&options->registry, options->framing, error))))
    g_clear_pointer (&by_id, mill_avro_schema_by_id_free);
  return by_id;
}

void
mill_avro_schema_by_id_free (MillAvroSchemaById *by_id)
{
  g_hash_table_unref (by_id->unknown);
  g_hash_table_unref (by_id->fetched);
  g_clear_pointer (&by_id->registry, mill_avro_registry_free);
  g_hash_table_unref (by_id->given_ids);
  g_ptr_array_unref (by_id->given);
  g_free (by_id);
}

void
mill_avro_schema_by_id_list_given (const MillAvroSchemaById *by_id, MillAvroSchemaSet *set)
{
  for (guint i = 0; i < by_id->given->len; i++)
    {
      const Given *each = by_id->given->pdata[i];

      mill_avro_schema_set_add (set, each->schema, each->name);
    }
}

static MillAvroSchema *
parse_texts (const MillAvroSchemaById *by_id, const GArray *texts, GError **error)
{
  const MillAvroSchemaText *all = (gconstpointer) texts->data;
  MillAvroSchema *schema
      = mill_avro_schema_parse (&all[texts->len - 1], all, texts->len - 1,
                                mill_avro_options_get_parse_flags (by_id->options), error);

  if (!schema)
    return NULL;

  /* Schemas are told apart by their texts, and two versions may differ in their references alone.
   */
  GByteArray *whole = g_byte_array_new ();
  for (guint i = 0; i < texts->len; i++)
    g_byte_array_append (whole, (const guint8 *) all[i].text, (guint) all[i].size_bytes);
  g_bytes_unref (schema->text);
  schema->text = g_byte_array_free_to_bytes (whole);
  return schema;
}

static MillAvroSchema *
fetch (MillAvroSchemaById *by_id, const MillAvroId *id, GError **error)
{
  g_autoptr (GArray) texts
      = mill_avro_registry_fetch (by_id->registry, id, by_id->cancellable, error);
  g_autoptr (GError) failure = NULL;
  MillAvroSchema *schema = texts ? parse_texts (by_id, texts, &failure) : NULL;

  if (failure)
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("the registry's answer is not a schema: %s"), failure->message);
  if (schema)
    g_hash_table_insert (by_id->fetched, g_memdup2 (id, sizeof *id), schema);
  return schema;
}

/* The error is a MILL_ERROR_DATA if @id names no Avro schema. */
static MillAvroSchema *
find (MillAvroSchemaById *by_id, const MillAvroId *id, GError **error)
{
  const Given *given = g_hash_table_lookup (by_id->given_ids, id);
  MillAvroSchema *schema = given ? given->schema : g_hash_table_lookup (by_id->fetched, id);

  if (schema)
    return schema;

  const char *reason = g_hash_table_lookup (by_id->unknown, id);
  g_autofree char *text = mill_avro_id_to_string (id);

  if (reason)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, reason);
  else if (by_id->registry)
    schema = fetch (by_id, id, error);
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 id->kind == MILL_AVRO_ID_FINGERPRINT
                     ? _ ("none of the schemas given has the fingerprint %s")
                     : _ ("none of the schemas given has the id %s"),
                 text);
  return schema;
}

MillAvroSchema *
mill_avro_schema_by_id_get (MillAvroSchemaById *by_id, const MillAvroId *id, GError **error)
{
  g_autoptr (GError) failure = NULL;
  MillAvroSchema *schema = find (by_id, id, &failure);
  const gboolean is_unknown = failure && g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA);

  by_id->has_found_any |= schema != NULL;

  /* With the wrong registry or folder, skipping would drop every message. */
  if (is_unknown && !by_id->has_found_any)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                   _ ("%s, and no id has been found yet; check `registry` or writer-schemas"),
                   failure->message);
      return NULL;
    }
  if (is_unknown)
    g_hash_table_insert (by_id->unknown, g_memdup2 (id, sizeof *id), g_strdup (failure->message));
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  return schema;
}

typedef struct
{
  MillAvroSchemaById *by_id;
  MillAvroSchemaSet *set;
} Versions;

static void
add_version (const GArray *texts, const MillAvroId *id, gpointer user_data)
{
  const Versions *versions = user_data;
  GHashTable *fetched = versions->by_id->fetched;
  g_autoptr (MillAvroSchema) schema = parse_texts (versions->by_id, texts, NULL);

  if (!schema)
    return;
  versions->set->has_subject = TRUE;
  mill_avro_schema_set_add (versions->set, schema,
                            g_array_index (texts, MillAvroSchemaText, texts->len - 1).name);
  if (id && !g_hash_table_contains (fetched, id))
    g_hash_table_insert (fetched, g_memdup2 (id, sizeof *id), g_steal_pointer (&schema));
}

static gboolean
list_versions (MillAvroSchemaById *by_id,
               const char *subject,
               MillAvroSchemaSet *set,
               GError **error)
{
  return !by_id->registry || !subject || !*subject
         || mill_avro_registry_fetch_versions (by_id->registry, subject, add_version,
                                               &(Versions){ by_id, set }, by_id->cancellable,
                                               error);
}

gboolean
mill_avro_schema_by_id_list_subject (MillAvroSchemaById *by_id,
                                     MillAvroSchemaSet *set,
                                     GError **error)
{
  return list_versions (by_id, by_id->options->registry.subject, set, error);
}

MillAvroSchema *
mill_avro_schema_by_id_list (MillAvroSchemaById *by_id,
                             const MillAvroId *id,
                             MillAvroSchemaSet *set,
                             GError **error)
{
  MillAvroSchema *schema = mill_avro_schema_by_id_get (by_id, id, error);
  g_autofree char *subject = NULL;

  if (!schema || set->schemas->len > 0 || g_hash_table_contains (by_id->given_ids, id))
    return schema;
  if (!mill_avro_registry_find_subject (by_id->registry, id, &subject, by_id->cancellable, error))
    return NULL;
  return list_versions (by_id, subject, set, error) ? schema : NULL;
}

void
mill_avro_schema_by_id_forget_unknown (MillAvroSchemaById *by_id)
{
  g_hash_table_remove_all (by_id->unknown);
}
