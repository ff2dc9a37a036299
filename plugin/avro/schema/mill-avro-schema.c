#include "config.h"

#include "mill-avro-calendar.h"
#include "mill-avro-schema.h"

MillAvroSchema *
mill_avro_schema_new (void)
{
  static guint64 n_made;
  MillAvroSchema *schema = g_atomic_rc_box_new0 (MillAvroSchema);

  schema->serial = __atomic_add_fetch (&n_made, 1, __ATOMIC_RELAXED);
  schema->memory = g_ptr_array_new_with_free_func (g_free);
  schema->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  schema->parents = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_schema_unref);
  return schema;
}

MillAvroSchema *
mill_avro_schema_ref (MillAvroSchema *schema)
{
  return g_atomic_rc_box_acquire (schema);
}

static void
clear_schema (gpointer data)
{
  MillAvroSchema *schema = data;

  g_clear_pointer (&schema->text, g_bytes_unref);
  g_clear_pointer (&schema->calendar, mill_avro_calendar_free);
  g_clear_pointer (&schema->dropped, g_ptr_array_unref);
  g_clear_pointer (&schema->defaulted, g_ptr_array_unref);
  g_ptr_array_unref (schema->tables);
  g_ptr_array_unref (schema->memory);
  g_ptr_array_unref (schema->parents);
}

void
mill_avro_schema_unref (MillAvroSchema *schema)
{
  g_atomic_rc_box_release_full (schema, clear_schema);
}

gpointer
mill_avro_schema_keep (MillAvroSchema *schema, gpointer memory)
{
  g_ptr_array_add (schema->memory, memory);
  return memory;
}

MillAvroType *
mill_avro_schema_add_type (MillAvroSchema *schema, MillAvroKind kind)
{
  MillAvroType *type = mill_avro_schema_keep (schema, g_new0 (MillAvroType, 1));

  type->kind = type->wire = kind;
  type->declared = type;
  return type;
}

const char *
mill_avro_kind_get_name (MillAvroKind kind)
{
  static const char *const names[] = {
    "null",  "boolean", "int",    "long",  "float", "double", "bytes",   "string",
    "fixed", "enum",    "record", "array", "map",   "union",  "default", "mismatch",
  };

  return names[kind];
}

const char *
mill_avro_type_get_label (const MillAvroType *type)
{
  return type->full_name ? type->full_name : mill_avro_kind_get_name (type->kind);
}

const char *
mill_avro_union_get_branch_name (const MillAvroType *type, guint index)
{
  const MillAvroType *branch = type->branches[index]->declared, *declared = type->declared;

  if (type == declared)
    return type->branch_names[index];
  for (guint i = 0; declared->kind == MILL_AVRO_UNION && i < declared->n_members; i++)
    if (declared->branches[i]->declared == branch)
      return declared->branch_names[i];
  return branch->name ? branch->name : mill_avro_kind_get_name (branch->kind);
}

int
mill_avro_type_find_null_branch (const MillAvroType *type)
{
  for (guint i = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    if (type->branches[i]->kind == MILL_AVRO_NULL)
      return (int) i;
  return -1;
}

static char *
describe_logical (const MillAvroType *type)
{
  const char *unit = type->scale == 3 ? "millis" : type->scale == 6 ? "micros" : "nanos";

  switch (type->logical)
    {
    case MILL_AVRO_DECIMAL:
      if (type->precision == 0)
        return g_strdup_printf ("decimal(*,%d)", type->scale);
      return g_strdup_printf ("decimal(%d,%d)", type->precision, type->scale);
    case MILL_AVRO_BIG_DECIMAL:
      return g_strdup ("big-decimal");
    case MILL_AVRO_UUID:
      return g_strdup ("uuid");
    case MILL_AVRO_DURATION:
      return g_strdup ("duration");
    case MILL_AVRO_DATE:
      return g_strdup ("date");
    case MILL_AVRO_TIME:
      return g_strconcat ("time-", unit, NULL);
    case MILL_AVRO_TIMESTAMP:
      return g_strconcat ("timestamp-", unit, NULL);
    case MILL_AVRO_LOCAL_TIMESTAMP:
      return g_strconcat ("local-timestamp-", unit, NULL);
    default:
      return NULL;
    }
}

char *
mill_avro_type_describe (const MillAvroType *type)
{
  type = type->declared;

  char *logical = type->kind == MILL_AVRO_RECORD ? NULL : describe_logical (type);
  if (logical)
    return logical;

  GString *text = g_string_new (NULL);
  if (type->kind == MILL_AVRO_UNION)
    for (guint i = 0; i < type->n_members; i++)
      {
        g_autofree char *branch = mill_avro_type_describe (type->branches[i]);
        g_string_append_printf (text, "%s%s", i ? " | " : "", branch);
      }
  else if (type->kind == MILL_AVRO_FIXED)
    g_string_printf (text, "fixed(%zu)", type->size_bytes);
  else
    g_string_append (text, mill_avro_kind_get_name (type->kind));

  if (type->name && *type->name)
    g_string_append_printf (text, " %s", type->name);
  return g_string_free (text, FALSE);
}

static const char *
get_member_name (const MillAvroType *type, guint index)
{
  return type->kind == MILL_AVRO_ENUM ? type->symbols[index] : type->fields[index].name;
}

int
mill_avro_type_find_member (const MillAvroType *type, const char *name)
{
  if (type->members)
    return GPOINTER_TO_INT (g_hash_table_lookup (type->members, name)) - 1;
  for (guint i = 0; i < type->n_members; i++)
    if (*get_member_name (type, i) == *name && strcmp (get_member_name (type, i), name) == 0)
      return (int) i;
  return -1;
}

int
mill_avro_type_find_json_member (const MillAvroType *type, const MillJsonNode *name)
{
  char text[64];

  if (name->has_escapes || name->length >= sizeof text)
    {
      g_autofree char *plain = mill_json_node_dup_string (name);
      return mill_avro_type_find_member (type, plain);
    }
  memcpy (text, name->text, name->length);
  text[name->length] = '\0';
  return strlen (text) == name->length ? mill_avro_type_find_member (type, text) : -1;
}

gboolean
mill_avro_type_is_named_by (const MillAvroType *type, const MillJsonNode *name)
{
  return name->kind == MILL_JSON_STRING
         && (mill_json_node_equals (name, mill_avro_type_get_label (type))
             || (type->name && mill_json_node_equals (name, type->name)));
}

const char **
mill_avro_type_list_members (const MillAvroType *type)
{
  type = type->declared;

  const char **names = g_new0 (const char *, type->n_members + 1);
  for (guint i = 0; i < type->n_members; i++)
    names[i] = get_member_name (type, i);
  return names;
}

const char *const *
mill_avro_get_datarush_members (MillAvroLogical logical)
{
  static const char *const date[] = { "epochDays", NULL };
  static const char *const time[] = { "dayMillis", NULL };
  static const char *const timestamp[] = { "epochSecs", "subsecNanos", "offsetSecs", NULL };

  return logical == MILL_AVRO_DATE ? date : logical == MILL_AVRO_TIME ? time : timestamp;
}
