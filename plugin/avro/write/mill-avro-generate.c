#include "config.h"

#include "mill-avro-generate.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-schema-text.h"
#include "mill-fail.h"
#include "mill-json-document.h"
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

/* A field of the schema: a column's, or a record that dotted names lead through. */
typedef struct
{
  char *name;
  const MillAvroFieldRequest *request;
  GPtrArray *fields;
} Field;

typedef struct
{
  MillAvroGenerateFlags flags;
  MillBuffer *out;
  /* From each column's name to its request. */
  GHashTable *columns;
  /* From the start of dotted names to the Field of its record. */
  GHashTable *records;
  /* From each field's valid path to the name of the first column that led to it. */
  GHashTable *paths;
} Generator;

static gboolean write_type (Generator *generator,
                            const MillAvroFieldRequest *request,
                            const char *name,
                            GError **error);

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

/* Every name that this writes is a valid one, and needs no escape. */
G_GNUC_PRINTF (2, 3)
static void
put (Generator *generator, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  g_autofree char *text = g_strdup_vprintf (format, arguments);

  va_end (arguments);
  mill_buffer_append_text (generator->out, text);
}

/* A capital keeps it apart from the names of Avro's own types. Types that want one name are told
 * apart at the end. */
static void
start_named (Generator *generator, const char *kind, const char *name)
{
  put (generator, "{\"type\":\"%s\",\"name\":\"%c%s\"", kind, g_ascii_toupper (name[0]), name + 1);
}

static void
write_datarush_record (Generator *generator, MillRowType type)
{
  const char *const *names
      = mill_avro_get_datarush_members (type == MILL_ROW_DATE   ? MILL_AVRO_DATE
                                        : type == MILL_ROW_TIME ? MILL_AVRO_TIME
                                                                : MILL_AVRO_TIMESTAMP);

  start_named (generator, "record", mill_row_type_names[type]);
  for (guint i = 0; names[i]; i++)
    put (generator, "%s{\"name\":\"%s\",\"type\":\"%s\"}", i > 0 ? "," : ",\"fields\":[", names[i],
         g_str_has_prefix (names[i], "epoch") ? "long" : "int");
  put (generator, "]}");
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

static gboolean
write_decimal (Generator *generator, const MillAvroFieldRequest *request, GError **error)
{
  const MillField *field = request->field;
  const int precision = request->precision > 0 ? request->precision : field->length;
  const int scale = request->precision > 0                           ? request->scale
                    : mill_storage_is_fixed_decimal (field->storage) ? field->scale
                                                                     : field->precision;

  if (precision < 1 || scale < 0 || scale > precision)
    return mill_fail_quoting (
        error, _ ("the decimal %s needs a precision, and a scale that is no larger"), field->name);
  put (generator, "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
       precision, scale);
  return TRUE;
}

static gboolean
write_scalar (Generator *generator,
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

  if (!request->type && field->type >= MILL_ROW_DATE
      && (generator->flags & MILL_AVRO_GENERATE_DATARUSH))
    write_datarush_record (generator, field->type);
  else if (!request->type && field->type == MILL_ROW_STRING && suits_enum (field->domain))
    {
      g_autofree char *symbols = g_strjoinv ("\",\"", field->domain);

      start_named (generator, "enum", name);
      put (generator, ",\"symbols\":[\"%s\"]}", symbols);
    }
  else if (g_str_equal (type, "decimal"))
    return write_decimal (generator, request, error);
  else if (kind)
    put (generator, "{\"type\":\"%s\",\"logicalType\":\"%s\"}", kind, type);
  else
    put (generator, "\"%s\"", type);
  return TRUE;
}

/* The type of a value that may be null, unless it is required. */
static gboolean
write_choices (Generator *generator,
               const MillAvroFieldRequest *request,
               const char *name,
               GError **error)
{
  const MillField *field = request->field;
  const gboolean is_union = field->type == MILL_ROW_UNION && !request->type;
  gboolean ok = TRUE;

  if (request->is_required && !is_union)
    return write_type (generator, request, name, error);

  put (generator, request->is_required ? "[" : "[\"null\"");
  for (guint i = 0; ok && i < (is_union ? field->n_children : 1); i++)
    {
      g_autofree char *member
          = is_union ? mill_avro_dup_valid_name (field->children[i]->name) : NULL;

      put (generator, "%s", i > 0 || !request->is_required ? "," : "");
      ok = is_union ? write_type (generator, &(MillAvroFieldRequest){ field->children[i] }, member,
                                  error)
                    : write_type (generator, request, name, error);
    }
  put (generator, "]");
  return ok;
}

static gboolean
write_field (Generator *generator,
             const MillAvroFieldRequest *request,
             const char *name,
             GError **error)
{
  put (generator, "{\"name\":\"%s\",", name);
  if (request->remembered)
    {
      mill_buffer_append_text (generator->out, request->remembered + 1);
      return TRUE;
    }

  put (generator, "\"type\":");
  if (!write_choices (generator, request, name, error))
    return FALSE;
  put (generator, request->is_required ? "}" : ",\"default\":null}");
  return TRUE;
}

static gboolean write_fields (const Generator *outer,
                              const MillAvroFieldRequest *requests,
                              guint n_requests,
                              GError **error);

static gboolean
write_type (Generator *generator,
            const MillAvroFieldRequest *request,
            const char *name,
            GError **error)
{
  const MillField *field = request->field;

  if (request->type || !mill_storage_is_nested (field->storage))
    return write_scalar (generator, request, name, error);
  if (field->type == MILL_ROW_UNION)
    return mill_fail_quoting (error, _ ("%s is a Union in a Union, which Avro does not have"),
                              field->name);
  if (field->type != MILL_ROW_RECORD)
    {
      put (generator, field->type == MILL_ROW_MAP ? "{\"type\":\"map\",\"values\":"
                                                  : "{\"type\":\"array\",\"items\":");

      const gboolean ok = write_choices (
          generator, &(MillAvroFieldRequest){ field->children[field->n_children - 1] }, name,
          error);

      put (generator, "}");
      return ok;
    }

  g_autofree MillAvroFieldRequest *members = g_new0 (MillAvroFieldRequest, field->n_children);

  for (guint i = 0; i < field->n_children; i++)
    members[i].field = field->children[i];
  start_named (generator, "record", name);
  return write_fields (generator, members, field->n_children, error);
}

static void
free_field (gpointer data)
{
  Field *field = data;

  g_free (field->name);
  g_ptr_array_unref (field->fields);
  g_free (field);
}

static Field *
add_field (GPtrArray *fields, const char *name, const MillAvroFieldRequest *request)
{
  Field *field = g_new (Field, 1);

  *field = (Field){ g_strdup (name), request, g_ptr_array_new_with_free_func (free_field) };
  g_ptr_array_add (fields, field);
  return field;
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
            GPtrArray *fields,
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
      Field *inner = g_hash_table_lookup (generator->records, start);

      /* A name cannot be both a value and a record. */
      if (g_hash_table_contains (generator->columns, start))
        break;
      g_string_append (path, name);
      if (!inner && !claim_path (generator, path->str, column, error))
        return FALSE;
      if (!inner)
        {
          inner = add_field (fields, name, NULL);
          g_hash_table_insert (generator->records, g_steal_pointer (&start), inner);
        }
      g_string_append_c (path, '.');
      fields = inner->fields;
    }

  g_autofree char *name = mill_avro_dup_valid_name (rest);

  add_field (fields, name, request);
  return claim_path (generator, g_string_append (path, name)->str, column, error);
}

/* Such a column goes into its timestamp's record, and has no field of its own. */
static gboolean
is_datarush_offset (const Generator *generator, const MillField *field)
{
  g_autofree char *name = mill_avro_dup_offset_owner (field->name);
  const MillAvroFieldRequest *owner = name ? g_hash_table_lookup (generator->columns, name) : NULL;

  if (!owner || field->type != MILL_ROW_INTEGER
      || (owner->field->type != MILL_ROW_TIMESTAMP
          && (owner->field->type != MILL_ROW_UNION || !owner->remembered)))
    return FALSE;
  return owner->remembered ? strstr (owner->remembered, "\"offsetSecs\"") != NULL
                           : !owner->type && (generator->flags & MILL_AVRO_GENERATE_DATARUSH);
}

/* The end of a record's object. */
static gboolean
write_tree (Generator *generator, const GPtrArray *fields, GError **error)
{
  gboolean ok = TRUE;

  put (generator, ",\"fields\":[");
  for (guint i = 0; ok && i < fields->len; i++)
    {
      const Field *field = fields->pdata[i];

      put (generator, "%s", i > 0 ? "," : "");
      if (field->request)
        ok = write_field (generator, field->request, field->name, error);
      else
        {
          put (generator, "{\"name\":\"%s\",\"type\":", field->name);
          start_named (generator, "record", field->name);
          ok = write_tree (generator, field->fields, error);
          put (generator, "}");
        }
    }
  put (generator, "]}");
  return ok;
}

/* The same from columns, or from the members of a Record. */
static gboolean
write_fields (const Generator *outer,
              const MillAvroFieldRequest *requests,
              guint n_requests,
              GError **error)
{
  g_autoptr (GHashTable) columns = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) fields = g_ptr_array_new_with_free_func (free_field);
  Generator generator = { outer->flags, outer->out, columns, records, paths };

  for (guint i = 0; i < n_requests; i++)
    g_hash_table_insert (columns, requests[i].field->name, (gpointer) &requests[i]);
  for (guint i = 0; i < n_requests; i++)
    if (!is_datarush_offset (&generator, requests[i].field)
        && !add_column (&generator, fields, &requests[i], error))
      return FALSE;
  return write_tree (&generator, fields, error);
}

gboolean
mill_avro_check_record_name (const char *record_name, GError **error)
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
  g_auto (MillBuffer) out = { 0 };
  Generator generator = { flags, &out };
  g_autoptr (GError) fault = NULL;

  if (!mill_avro_check_record_name (record_name, error))
    return NULL;
  put (&generator, "{\"type\":\"record\",\"name\":\"%s\"%s", record_name, *doc ? ",\"doc\":" : "");
  if (*doc)
    mill_json_write_text (doc, &out);
  if (!write_fields (&generator, requests, n_requests, error))
    return NULL;

  /* This text may define a name several times, which the way through the parser mends. */
  const MillAvroSchemaText text = { "schema", (const char *) out.data, out.size_bytes };
  g_autoptr (MillAvroSchema) schema = mill_avro_schema_parse (&text, NULL, 0, 0, &fault);

  if (schema)
    return mill_avro_type_to_text (schema->root, G_MAXSIZE);
  mill_fail (error, "%s", fault->message);
  return NULL;
}
