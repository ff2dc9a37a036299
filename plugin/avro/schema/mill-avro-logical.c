#include "config.h"

#include <math.h>

#include "mill-avro-logical.h"
#include "mill-limits.h"

static const struct
{
  const char *name;
  MillAvroKind kind;
  gsize size_bytes;
  MillAvroLogical logical;
  int n_places;
} logical_types[] = {
  { "big-decimal", MILL_AVRO_BYTES, 0, MILL_AVRO_BIG_DECIMAL, 0 },
  { "uuid", MILL_AVRO_STRING, 0, MILL_AVRO_UUID, 0 },
  { "uuid", MILL_AVRO_FIXED, 16, MILL_AVRO_UUID, 0 },
  { "duration", MILL_AVRO_FIXED, 12, MILL_AVRO_DURATION, 0 },
  { "date", MILL_AVRO_INT, 0, MILL_AVRO_DATE, 0 },
  { "time-millis", MILL_AVRO_INT, 0, MILL_AVRO_TIME, 3 },
  { "time-micros", MILL_AVRO_LONG, 0, MILL_AVRO_TIME, 6 },
  { "timestamp-millis", MILL_AVRO_LONG, 0, MILL_AVRO_TIMESTAMP, 3 },
  { "timestamp-micros", MILL_AVRO_LONG, 0, MILL_AVRO_TIMESTAMP, 6 },
  { "timestamp-nanos", MILL_AVRO_LONG, 0, MILL_AVRO_TIMESTAMP, 9 },
  { "local-timestamp-millis", MILL_AVRO_LONG, 0, MILL_AVRO_LOCAL_TIMESTAMP, 3 },
  { "local-timestamp-micros", MILL_AVRO_LONG, 0, MILL_AVRO_LOCAL_TIMESTAMP, 6 },
  { "local-timestamp-nanos", MILL_AVRO_LONG, 0, MILL_AVRO_LOCAL_TIMESTAMP, 9 },
};

/* Some writers put a decimal's precision and scale in quotes. */
static gint64
get_count (const MillJsonNode *json, const char *name, gint64 absent)
{
  const MillJsonNode *node = mill_json_node_get_member (json, name);
  gint64 count = -1;

  if (!node)
    return absent;
  if (node->kind != MILL_JSON_STRING)
    return mill_json_node_get_integer (node, &count) ? count : -1;

  g_autofree char *text = mill_json_node_dup_string (node);
  return g_ascii_string_to_signed (text, 10, 0, G_MAXINT, &count, NULL) ? count : -1;
}

static void
read_decimal (MillAvroType *type, const MillJsonNode *json)
{
  const gint64 precision = get_count (json, "precision", -1), scale = get_count (json, "scale", 0);
  const double most = type->kind == MILL_AVRO_BYTES
                          ? G_MAXINT
                          : MIN (G_MAXINT, floor (log10 (2) * (8 * (double) type->size_bytes - 1)));

  if (precision < 1 || (double) precision > most || scale < 0 || scale > precision
      || scale > MILL_LIMIT_DECIMAL_DIGITS)
    return;
  type->logical = MILL_AVRO_DECIMAL;
  type->precision = (int) precision;
  type->scale = (int) scale;
}

void
mill_avro_logical_read (MillAvroType *type, const MillJsonNode *json)
{
  const MillJsonNode *name = mill_json_node_get_member (json, "logicalType");

  if (!name || name->kind != MILL_JSON_STRING)
    return;
  if (mill_json_node_equals (name, "decimal")
      && (type->kind == MILL_AVRO_BYTES || type->kind == MILL_AVRO_FIXED))
    read_decimal (type, json);

  for (gsize i = 0; i < G_N_ELEMENTS (logical_types); i++)
    if (logical_types[i].kind == type->kind && logical_types[i].size_bytes == type->size_bytes
        && mill_json_node_equals (name, logical_types[i].name))
      {
        type->logical = logical_types[i].logical;
        type->scale = logical_types[i].n_places;
      }
}

static gboolean
has_datarush_members (const MillAvroType *record, MillAvroLogical logical)
{
  const char *const *names = mill_avro_get_datarush_members (logical);

  if (record->n_members != g_strv_length ((char **) names))
    return FALSE;
  for (guint i = 0; i < record->n_members; i++)
    {
      const MillAvroField *field = &record->fields[i];

      if (!field->name || !g_strv_contains (names, field->name)
          || field->type->logical != MILL_AVRO_PLAIN
          || field->type->kind
                 != (g_str_has_prefix (field->name, "epoch") ? MILL_AVRO_LONG : MILL_AVRO_INT))
        return FALSE;
    }
  return TRUE;
}

void
mill_avro_logical_detect_datarush (MillAvroType *record)
{
  for (MillAvroLogical logical = MILL_AVRO_DATE; logical <= MILL_AVRO_TIMESTAMP; logical++)
    if (has_datarush_members (record, logical))
      {
        record->logical = logical;
        record->scale = logical == MILL_AVRO_TIME ? 3 : logical == MILL_AVRO_TIMESTAMP ? 9 : 0;
      }
}

static MillStorage
get_storage (const MillAvroType *type)
{
  switch (type->logical)
    {
    case MILL_AVRO_BIG_DECIMAL:
      return MILL_STORAGE_DECIMAL_TEXT;
    case MILL_AVRO_DATE:
      return MILL_STORAGE_DATE32;
    case MILL_AVRO_TIME:
      return type->scale == 3   ? MILL_STORAGE_TIME32_MILLIS
             : type->scale == 6 ? MILL_STORAGE_TIME64_MICROS
                                : MILL_STORAGE_TIME64_NANOS;
    case MILL_AVRO_TIMESTAMP:
    case MILL_AVRO_LOCAL_TIMESTAMP:
      return type->scale == 3   ? MILL_STORAGE_TIMESTAMP_MILLIS
             : type->scale == 6 ? MILL_STORAGE_TIMESTAMP_MICROS
                                : MILL_STORAGE_TIMESTAMP_NANOS;
    case MILL_AVRO_PLAIN:
      break;
    default:
      return MILL_STORAGE_UTF8;
    }

  switch (type->kind)
    {
    case MILL_AVRO_BOOLEAN:
      return MILL_STORAGE_BOOLEAN;
    case MILL_AVRO_INT:
      return MILL_STORAGE_INT32;
    case MILL_AVRO_LONG:
      return MILL_STORAGE_INT64;
    case MILL_AVRO_FLOAT:
      return MILL_STORAGE_FLOAT32;
    case MILL_AVRO_DOUBLE:
      return MILL_STORAGE_FLOAT64;
    case MILL_AVRO_BYTES:
    case MILL_AVRO_FIXED:
      return MILL_STORAGE_BINARY;
    default:
      return MILL_STORAGE_UTF8;
    }
}

MillField *
mill_avro_logical_new_field (const MillAvroType *type, const char *name)
{
  if (type->logical == MILL_AVRO_DECIMAL)
    return mill_field_new_decimal (name, type->precision, type->scale);

  MillField *field = mill_field_new (name, get_storage (type));
  field->is_local = type->logical == MILL_AVRO_LOCAL_TIMESTAMP;
  if (field->type == MILL_ROW_TIME || field->type == MILL_ROW_TIMESTAMP)
    field->scale = type->scale;
  /* Other readers give the bare number, so that is what it becomes as an Integer. */
  if (type->is_marked && type->kind == MILL_AVRO_LONG && type->scale > 3
      && !mill_json_node_get_member (type->json, "logicalType"))
    field->mask = g_strdup (type->scale == 6 ? "epoch-micros" : "epoch-nanos");
  if (type->kind == MILL_AVRO_ENUM)
    field->domain = g_strdupv ((char **) type->declared->symbols);
  return field;
}

MillField *
mill_avro_logical_new_field_to_write (const MillAvroType *type, const MillField *given)
{
  const MillAvroType bare = { .kind = type->kind, .declared = type };
  const gboolean is_bare = type->kind <= MILL_AVRO_LONG ? given->type >= MILL_ROW_INTEGER
                                                              && given->type <= MILL_ROW_BIG_NUMBER
                           : type->kind == MILL_AVRO_BYTES
                               ? given->type == MILL_ROW_BINARY
                               : type->kind == MILL_AVRO_STRING && given->type == MILL_ROW_STRING;
  MillField *own
      = mill_avro_logical_new_field (type->is_marked && is_bare ? &bare : type, given->name);

  g_clear_pointer (&own->mask, g_free);
  return own;
}
