#include "config.h"

#include "mill-avro-generate.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "mill-avro-schema.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-storage.h"

/* A record inside another takes three levels of the schema's JSON. */
#define MAX_NESTING (MILL_LIMIT_DOCUMENT_DEPTH / 4)

const char *const mill_avro_field_request_types[] = {
  "boolean",
  "int",
  "long",
  "float",
  "double",
  "bytes",
  "string",
  "decimal",
  "big-decimal",
  "uuid",
  "date",
  "time-millis",
  "time-micros",
  "timestamp-millis",
  "timestamp-micros",
  "timestamp-nanos",
  "local-timestamp-millis",
  "local-timestamp-micros",
  "local-timestamp-nanos",
  NULL,
};

typedef struct
{
  MillAvroGenerateFlags flags;
  /* From each column's name to its request. */
  GHashTable *columns;
  /* From the start of dotted names to the `fields` of its record. */
  GHashTable *records;
  /* From each field's valid path to the name of the first column that led to it. */
  GHashTable *paths;
  /* From the name of each type to how often it was asked for. */
  GHashTable *type_names;
} Generator;

char *
mill_avro_dup_valid_name (const char *name)
{
  g_autofree char *text = g_utf8_make_valid (name, -1);
  GString *valid = g_string_new (*text ? "" : "_");

  for (const char *at = text; *at; at = g_utf8_next_char (at))
    g_string_append_c (valid,
                       g_ascii_isalpha (*at) || (at > text && g_ascii_isdigit (*at)) ? *at : '_');
  return g_string_free (valid, FALSE);
}

static gboolean
is_valid_name (const char *name)
{
  g_autofree char *valid = mill_avro_dup_valid_name (name);

  return g_str_equal (valid, name);
}

char *
mill_avro_dup_offset_owner (const char *name)
{
  return g_str_has_suffix (name, ".offsetSecs")
             ? g_strndup (name, strlen (name) - strlen (".offsetSecs"))
             : NULL;
}

/* A capital keeps it apart from the names of Avro's own types. */
static const char *
claim_type_name (Generator *generator, const char *wanted)
{
  g_autofree char *stem = g_strdup_printf ("%c%s", g_ascii_toupper (wanted[0]), wanted + 1);
  guint n_uses = GPOINTER_TO_UINT (g_hash_table_lookup (generator->type_names, stem));
  char *name = g_strdup (stem);

  while (g_hash_table_contains (generator->type_names, name))
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", stem, ++n_uses);
    }
  g_hash_table_insert (generator->type_names, name, GUINT_TO_POINTER (1));
  g_hash_table_insert (generator->type_names, g_strdup (stem), GUINT_TO_POINTER (MAX (n_uses, 1)));
  return name;
}

static JsonNode *
new_text (const char *text)
{
  return json_node_init_string (json_node_alloc (), text);
}

/* @object is borrowed from the result. */
static JsonNode *
new_type (const char *kind, const char *key, const char *value, JsonObject **object)
{
  JsonNode *node = json_node_new (JSON_NODE_OBJECT);

  *object = json_object_new ();
  json_object_set_string_member (*object, "type", kind);
  json_object_set_string_member (*object, key, value);
  json_node_take_object (node, *object);
  return node;
}

static JsonNode *
new_record (const char *name, const char *doc, JsonArray **fields)
{
  JsonObject *object;
  JsonNode *node = new_type ("record", "name", name, &object);

  if (*doc)
    json_object_set_string_member (object, "doc", doc);
  json_object_set_array_member (object, "fields", *fields = json_array_new ());
  return node;
}

/* Takes @type. */
static void
add_field (JsonArray *fields, const char *name, JsonNode *type, gboolean is_required)
{
  JsonObject *field = json_object_new ();

  json_object_set_string_member (field, "name", name);
  if (is_required)
    json_object_set_member (field, "type", type);
  else
    {
      JsonArray *branches = json_array_new ();

      json_array_add_string_element (branches, "null");
      json_array_add_element (branches, type);
      json_object_set_array_member (field, "type", branches);
      json_object_set_null_member (field, "default");
    }
  json_array_add_object_element (fields, field);
}

/* Each use has a record of its own name, as nesting can put a later column's field first. */
static JsonNode *
new_datarush_record (Generator *generator, MillRowType type)
{
  const MillAvroLogical logical = type == MILL_ROW_DATE   ? MILL_AVRO_DATE
                                  : type == MILL_ROW_TIME ? MILL_AVRO_TIME
                                                          : MILL_AVRO_TIMESTAMP;
  JsonArray *fields;
  JsonNode *record
      = new_record (claim_type_name (generator, mill_row_type_names[type]), "", &fields);

  for (const char *const *name = mill_avro_get_datarush_members (logical); *name; name++)
    add_field (fields, *name, new_text (g_str_has_prefix (*name, "epoch") ? "long" : "int"), TRUE);
  return record;
}

static gboolean
suits_enum (char **domain)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **symbol = domain; symbol && *symbol; symbol++)
    if (!is_valid_name (*symbol) || !g_hash_table_add (seen, *symbol))
      return FALSE;
  return g_hash_table_size (seen) > 0;
}

static JsonNode *
new_enum (Generator *generator, const char *name, char **domain)
{
  JsonObject *object;
  JsonNode *node = new_type ("enum", "name", claim_type_name (generator, name), &object);
  JsonArray *symbols = json_array_new ();

  for (; *domain; domain++)
    json_array_add_string_element (symbols, *domain);
  json_object_set_array_member (object, "symbols", symbols);
  return node;
}

static gboolean
has_fixed_scale (const MillField *field)
{
  return field->type == MILL_ROW_BIG_NUMBER && field->scale >= 0
         && field->length >= MAX (field->scale, 1)
         && (field->storage != MILL_STORAGE_DECIMAL_TEXT || field->scale == field->precision);
}

static const char *
get_own_type (const MillField *field)
{
  static const char *const names[][2] = {
    [MILL_STORAGE_UTF8] = { "string" },
    [MILL_STORAGE_INT32] = { "int" },
    [MILL_STORAGE_INT64] = { "long" },
    [MILL_STORAGE_FLOAT32] = { "float" },
    [MILL_STORAGE_FLOAT64] = { "double" },
    [MILL_STORAGE_BOOLEAN] = { "boolean" },
    [MILL_STORAGE_BINARY] = { "bytes" },
    [MILL_STORAGE_DATE32] = { "date" },
    [MILL_STORAGE_TIME32_MILLIS] = { "time-millis" },
    [MILL_STORAGE_TIME64_MICROS] = { "time-micros" },
    [MILL_STORAGE_TIMESTAMP_MILLIS] = { "timestamp-millis", "local-timestamp-millis" },
    [MILL_STORAGE_TIMESTAMP_MICROS] = { "timestamp-micros", "local-timestamp-micros" },
    [MILL_STORAGE_TIMESTAMP_NANOS] = { "timestamp-nanos", "local-timestamp-nanos" },
    [MILL_STORAGE_TIME64_NANOS] = { "time-micros" },
  };

  /* The length of a column of decimal text only binds its values where it is past the widths. */
  if (field->type == MILL_ROW_BIG_NUMBER)
    return has_fixed_scale (field)
                   && (field->storage != MILL_STORAGE_DECIMAL_TEXT
                       || field->length > MILL_DECIMAL256_DIGITS)
               ? "decimal"
               : "big-decimal";
  return names[field->storage][field->type == MILL_ROW_TIMESTAMP && field->is_local];
}

static JsonNode *
new_decimal (const MillAvroFieldRequest *request, GError **error)
{
  const MillField *field = request->field;
  const int precision = request->precision > 0 ? request->precision : field->length;
  const int scale = request->precision > 0                           ? request->scale
                    : mill_storage_is_fixed_decimal (field->storage) ? field->scale
                                                                     : field->precision;
  JsonObject *object;

  if (precision < 1 || scale < 0 || scale > precision)
    {
      mill_fail_quoting (error,
                         _ ("the decimal %s needs a precision, and a scale that is no larger"),
                         field->name);
      return NULL;
    }

  JsonNode *node = new_type ("bytes", "logicalType", "decimal", &object);

  json_object_set_int_member (object, "precision", precision);
  json_object_set_int_member (object, "scale", scale);
  return node;
}

static JsonNode *
new_column_type (Generator *generator,
                 const MillAvroFieldRequest *request,
                 const char *name,
                 GError **error)
{
  const MillField *field = request->field;
  const char *type = request->type ? request->type : get_own_type (field);
  const gboolean is_int = g_str_equal (type, "date") || g_str_equal (type, "time-millis");
  const char *kind = is_int                              ? "int"
                     : strstr (type, "time")             ? "long"
                     : g_str_equal (type, "big-decimal") ? "bytes"
                     : g_str_equal (type, "uuid")        ? "string"
                                                         : NULL;
  JsonObject *object;

  if (!request->type && field->type >= MILL_ROW_DATE
      && (generator->flags & MILL_AVRO_GENERATE_DATARUSH))
    return new_datarush_record (generator, field->type);
  if (!request->type && field->type == MILL_ROW_STRING && suits_enum (field->domain))
    return new_enum (generator, name, field->domain);
  if (g_str_equal (type, "decimal"))
    return new_decimal (request, error);
  return kind ? new_type (kind, "logicalType", type, &object) : new_text (type);
}

static gboolean
claim_path (Generator *generator, const char *path, const char *column, GError **error)
{
  const char *other = g_hash_table_lookup (generator->paths, path);

  if (!other)
    return g_hash_table_insert (generator->paths, g_strdup (path), (gpointer) column);

  g_autofree char *first = mill_message_quote (other, -1),
                  *second = mill_message_quote (column, -1);

  return mill_fail (error, _ ("the columns %s and %s both give the Avro name %s; rename one"),
                    first, second, path);
}

/* Adds the field of one column, and before it the records that lead there. */
static gboolean
add_column (Generator *generator,
            JsonArray *fields,
            const MillAvroFieldRequest *request,
            GError **error)
{
  const char *column = request->field->name, *rest = column, *dot;
  g_autoptr (GString) path = g_string_new (NULL);

  for (guint depth = 0; (generator->flags & MILL_AVRO_GENERATE_NESTED) && depth < MAX_NESTING
                        && (dot = strchr (rest, '.')) && dot > rest && dot[1];
       depth++, rest = dot + 1)
    {
      g_autofree char *start = g_strndup (column, (gsize) (dot - column));
      g_autofree char *name = mill_avro_dup_valid_name (start + (rest - column));
      JsonArray *inner = g_hash_table_lookup (generator->records, start);

      /* A name cannot be both a value and a record. */
      if (g_hash_table_contains (generator->columns, start))
        break;
      g_string_append (path, name);
      if (!inner && !claim_path (generator, path->str, column, error))
        return FALSE;
      if (!inner)
        {
          add_field (fields, name, new_record (claim_type_name (generator, name), "", &inner),
                     TRUE);
          g_hash_table_insert (generator->records, g_steal_pointer (&start), inner);
        }
      g_string_append_c (path, '.');
      fields = inner;
    }

  g_autofree char *name = mill_avro_dup_valid_name (rest);
  JsonNode *type = claim_path (generator, g_string_append (path, name)->str, column, error)
                       ? new_column_type (generator, request, name, error)
                       : NULL;

  if (type)
    add_field (fields, name, type, request->is_required);
  return type != NULL;
}

/* Such a column goes into its timestamp's record, and has no field of its own. */
static gboolean
is_datarush_offset (const Generator *generator, const MillField *field)
{
  g_autofree char *name = mill_avro_dup_offset_owner (field->name);
  const MillAvroFieldRequest *owner = name ? g_hash_table_lookup (generator->columns, name) : NULL;

  return (generator->flags & MILL_AVRO_GENERATE_DATARUSH) && field->type == MILL_ROW_INTEGER
         && owner && !owner->type && owner->field->type == MILL_ROW_TIMESTAMP;
}

static gboolean
check_record_name (const char *record_name, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (record_name, ".", -1);
  const guint n_parts = g_strv_length (parts);
  gboolean is_valid = n_parts > 0;

  for (guint i = 0; is_valid && i < n_parts; i++)
    is_valid = is_valid_name (parts[i]);
  for (MillAvroKind kind = MILL_AVRO_NULL; is_valid && kind <= MILL_AVRO_STRING; kind++)
    is_valid = !g_str_equal (parts[n_parts - 1], mill_avro_kind_get_name (kind));
  return is_valid
         || mill_fail_quoting (
             error, _ ("%s cannot be the name of an Avro record; try one like com.example.Order"),
             record_name);
}

char *
mill_avro_generate (const MillAvroFieldRequest *requests,
                    guint n_requests,
                    const char *record_name,
                    const char *doc,
                    MillAvroGenerateFlags flags,
                    GError **error)
{
  g_autoptr (GHashTable) columns = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) type_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Generator generator = { flags, columns, records, paths, type_names };
  const char *last_dot = strrchr (record_name, '.');
  JsonArray *fields;

  if (!check_record_name (record_name, error))
    return NULL;

  g_autoptr (JsonNode) root = new_record (record_name, doc, &fields);

  claim_type_name (&generator, last_dot ? last_dot + 1 : record_name);
  for (guint i = 0; i < n_requests; i++)
    g_hash_table_insert (columns, requests[i].field->name, (gpointer) &requests[i]);
  for (guint i = 0; i < n_requests; i++)
    if (!is_datarush_offset (&generator, requests[i].field)
        && !add_column (&generator, fields, &requests[i], error))
      return NULL;
  return json_to_string (root, FALSE);
}
