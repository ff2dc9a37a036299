#include "config.h"

#include "mill-avro-calendar.h"
#include "mill-avro-marks.h"
#include "mill-limits.h"

#define CONNECT(name) "connect.name", "org.apache.kafka.connect.data." name
#define DEBEZIUM(name) "connect.name", "io.debezium." name

static const struct
{
  const char *attribute;
  const char *value;
  MillAvroKind kind;
  MillAvroLogical logical;
  int n_places;
} marks[] = {
  { CONNECT ("Decimal"), MILL_AVRO_BYTES, MILL_AVRO_DECIMAL, 0 },
  { CONNECT ("Date"), MILL_AVRO_INT, MILL_AVRO_DATE, 0 },
  { CONNECT ("Time"), MILL_AVRO_INT, MILL_AVRO_TIME, 3 },
  { CONNECT ("Timestamp"), MILL_AVRO_LONG, MILL_AVRO_TIMESTAMP, 3 },
  { DEBEZIUM ("time.Date"), MILL_AVRO_INT, MILL_AVRO_DATE, 0 },
  { DEBEZIUM ("time.Time"), MILL_AVRO_INT, MILL_AVRO_TIME, 3 },
  { DEBEZIUM ("time.MicroTime"), MILL_AVRO_LONG, MILL_AVRO_TIME, 6 },
  { DEBEZIUM ("time.NanoTime"), MILL_AVRO_LONG, MILL_AVRO_TIME, 9 },
  { DEBEZIUM ("time.Timestamp"), MILL_AVRO_LONG, MILL_AVRO_LOCAL_TIMESTAMP, 3 },
  { DEBEZIUM ("time.MicroTimestamp"), MILL_AVRO_LONG, MILL_AVRO_LOCAL_TIMESTAMP, 6 },
  { DEBEZIUM ("time.NanoTimestamp"), MILL_AVRO_LONG, MILL_AVRO_LOCAL_TIMESTAMP, 9 },
  { DEBEZIUM ("time.ZonedTimestamp"), MILL_AVRO_STRING, MILL_AVRO_TIMESTAMP, 6 },
  { DEBEZIUM ("data.VariableScaleDecimal"), MILL_AVRO_RECORD, MILL_AVRO_BIG_DECIMAL, 0 },
  /* BigQuery. */
  { "logicalType", "datetime", MILL_AVRO_STRING, MILL_AVRO_LOCAL_TIMESTAMP, 6 },
  /* Iceberg. */
  { "logicalType", "map", MILL_AVRO_ARRAY, MILL_AVRO_PLAIN, 0 },
};

static gboolean
has_text (const MillJsonNode *object, const char *name, const char *text)
{
  const MillJsonNode *node = mill_json_node_get_member (object, name);

  return node && node->kind == MILL_JSON_STRING && mill_json_node_equals (node, text);
}

/* Connect's parameters are text, but a schema that was written by hand may have numbers. */
static gboolean
get_parameter (const MillAvroType *type, const char *name, gint64 *value)
{
  const MillJsonNode *parameters = mill_json_node_get_member (type->json, "connect.parameters");
  const MillJsonNode *node = parameters ? mill_json_node_get_member (parameters, name) : NULL;
  g_autofree char *text = node && node->kind == MILL_JSON_STRING ? mill_json_node_dup_string (node)
                          : node && node->kind == MILL_JSON_INTEGER
                              ? g_strndup (node->text, node->length)
                              : NULL;

  return text
         && g_ascii_string_to_signed (text, 10, -MILL_LIMIT_DECIMAL_DIGITS,
                                      MILL_LIMIT_DECIMAL_DIGITS, value, NULL);
}

/* The scale may be negative, or above the precision. The precision is often not known. */
static gboolean
read_connect_decimal (MillAvroType *type)
{
  gint64 scale, precision;

  if (!get_parameter (type, "scale", &scale))
    return FALSE;
  type->scale = (int) scale;
  if (get_parameter (type, "connect.decimal.precision", &precision) && scale >= 0
      && precision >= scale)
    type->precision = (int) precision;
  return TRUE;
}

/* A record that holds itself may still be in the making, and so have more fields to come. */
static gboolean
has_two_fields (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_RECORD && type->n_members == 2
         && mill_json_node_get_member (type->json, "fields")->length == 2;
}

static gboolean
has_field (const MillAvroType *record, guint index, const char *name)
{
  return has_two_fields (record) && g_strcmp0 (record->fields[index].name, name) == 0;
}

gboolean
mill_avro_marks_fit (const MillAvroType *type)
{
  if (type->kind == MILL_AVRO_ARRAY)
    return has_field (type->item, 0, "key") && has_field (type->item, 1, "value")
           && type->item->fields[0].type && type->item->fields[1].type
           && type->item->fields[0].type->kind > MILL_AVRO_NULL
           && type->item->fields[0].type->kind <= MILL_AVRO_ENUM;
  if (type->kind != MILL_AVRO_RECORD)
    return TRUE;

  const guint scale = has_field (type, 1, "scale");
  return has_field (type, scale, "scale") && has_field (type, !scale, "value")
         && type->fields[scale].type->kind == MILL_AVRO_INT
         && type->fields[!scale].type->kind == MILL_AVRO_BYTES;
}

void
mill_avro_marks_read (MillAvroType *type)
{
  if (!type->json)
    return;

  /* Iceberg. */
  const MillJsonNode *adjusts = mill_json_node_get_member (type->json, "adjust-to-utc");
  if (type->logical == MILL_AVRO_TIMESTAMP && adjusts
      && (adjusts->kind == MILL_JSON_FALSE || has_text (type->json, "adjust-to-utc", "false")))
    {
      type->logical = MILL_AVRO_LOCAL_TIMESTAMP;
      type->is_marked = TRUE;
    }

  /* The specification's default scale of 0 yields to the one that Connect states. */
  gint64 scale;
  if (type->logical == MILL_AVRO_DECIMAL && type->kind == MILL_AVRO_BYTES
      && !mill_json_node_get_member (type->json, "scale") && get_parameter (type, "scale", &scale)
      && scale != 0 && has_text (type->json, CONNECT ("Decimal")))
    {
      type->logical = MILL_AVRO_PLAIN;
      type->precision = 0;
    }

  for (gsize i = 0; type->logical == MILL_AVRO_PLAIN && i < G_N_ELEMENTS (marks); i++)
    if (marks[i].kind == type->kind && has_text (type->json, marks[i].attribute, marks[i].value)
        && mill_avro_marks_fit (type))
      {
        type->scale = marks[i].n_places;
        if (marks[i].logical == MILL_AVRO_DECIMAL && !read_connect_decimal (type))
          return;
        type->logical = marks[i].logical;
        type->is_marked = TRUE;
      }
}

/* NULL if there is none. */
static char *
dup_entry (const GPtrArray *metadata, const char *key)
{
  g_autoptr (GBytes) wanted = g_bytes_new_static (key, strlen (key));

  for (guint i = 0; i < metadata->len; i += 2)
    if (g_bytes_equal (metadata->pdata[i], wanted))
      {
        gsize size_bytes;
        const char *value = g_bytes_get_data (metadata->pdata[i + 1], &size_bytes);

        /* No zone's name is that long. */
        return g_strndup (value ? value : "", MIN (size_bytes, 100));
      }
  return NULL;
}

static gboolean
has_entry (const GPtrArray *metadata, const char *key, const char *value)
{
  g_autofree char *found = dup_entry (metadata, key);

  return found && (!value || g_ascii_strcasecmp (found, value) == 0);
}

MillAvroCalendar *
mill_avro_marks_read_header (const GPtrArray *metadata)
{
  g_autofree char *spark = dup_entry (metadata, "org.apache.spark.version");
  MillAvroCalendar calendar = { 0 };

  if (has_entry (metadata, "org.apache.spark.legacyDateTime", NULL)
      || (spark && g_ascii_isdigit (*spark) && g_ascii_strtoull (spark, NULL, 10) < 3))
    {
      calendar.is_julian = calendar.has_old_zone_rules = TRUE;
      calendar.zone_name = dup_entry (metadata, "org.apache.spark.timeZone");
    }
  else
    {
      /* Hive. */
      calendar.is_julian = has_entry (metadata, "writer.proleptic", "false");
      calendar.has_old_zone_rules = has_entry (metadata, "writer.zone.conversion.legacy", "true");
      calendar.zone_name = dup_entry (metadata, "writer.time.zone");
      calendar.is_wall_clock = calendar.zone_name != NULL;
    }
  return calendar.is_julian || calendar.is_wall_clock ? g_memdup2 (&calendar, sizeof calendar)
                                                      : NULL;
}
