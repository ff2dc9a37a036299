#include "config.h"

#include "mill-avro-defaults.h"
#include "mill-avro-derive.h"
#include "mill-avro-from-json.h"

/* The fields with a default of the records of one name. */
typedef struct
{
  GPtrArray *fields;
  /* From a field's name to its index, plus one. */
  GHashTable *indexes;
} Record;

struct _MillAvroDefaults
{
  /* From get_key() to a Record. */
  GHashTable *records;
};

static void
free_record (gpointer data)
{
  Record *record = data;

  g_ptr_array_unref (record->fields);
  g_hash_table_unref (record->indexes);
  g_free (record);
}

MillAvroDefaults *
mill_avro_defaults_new (void)
{
  MillAvroDefaults *defaults = g_new (MillAvroDefaults, 1);

  defaults->records = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_record);
  return defaults;
}

void
mill_avro_defaults_free (MillAvroDefaults *defaults)
{
  g_hash_table_unref (defaults->records);
  g_free (defaults);
}

/* A record's full name, without the root's namespace, in which versions often differ. */
static const char *
get_key (const MillAvroSchema *schema, const MillAvroType *record)
{
  const MillAvroType *root = schema->root;
  const gsize space_bytes = root->name ? strlen (root->full_name) - strlen (root->name) : 0;

  if (space_bytes > 0 && strncmp (record->full_name, root->full_name, space_bytes) == 0)
    return record->full_name + space_bytes;
  return record->full_name;
}

static void
add_holder (GPtrArray *holders, GHashTable *seen, const MillAvroType *type)
{
  if ((type->kind == MILL_AVRO_UNION || mill_avro_type_is_container (type))
      && g_hash_table_add (seen, (gpointer) type))
    g_ptr_array_add (holders, (gpointer) type);
}

/* Each record, collection and union once, the root first. */
static GPtrArray *
list_holders (const MillAvroSchema *schema)
{
  GPtrArray *holders = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  add_holder (holders, seen, schema->root);
  for (guint next = 0; next < holders->len; next++)
    {
      const MillAvroType *type = holders->pdata[next];

      if (type->item)
        add_holder (holders, seen, type->item);
      for (guint i = 0; i < type->n_members; i++)
        add_holder (holders, seen,
                    type->kind == MILL_AVRO_UNION ? type->branches[i] : type->fields[i].type);
    }
  return holders;
}

static gboolean
has_value (const MillAvroField *field)
{
  return field->default_value && field->default_value->kind != MILL_JSON_NULL;
}

/* Old files have defaults that do not fit their types. */
static gboolean
is_usable (const MillAvroField *field)
{
  g_auto (MillBuffer) bytes = { 0 };

  return !has_value (field) || mill_avro_encode_default (field, &bytes, NULL);
}

static void
add_field (MillAvroDefaults *defaults, const char *key, const MillAvroField *field)
{
  Record *record = g_hash_table_lookup (defaults->records, key);
  const guint known
      = record ? GPOINTER_TO_UINT (g_hash_table_lookup (record->indexes, field->name)) : 0;

  if (known > 0)
    record->fields->pdata[known - 1] = (gpointer) field;
  if (known > 0 || !has_value (field))
    return;
  if (!record)
    {
      record = g_new (Record, 1);
      *record = (Record){ g_ptr_array_new (), g_hash_table_new (g_str_hash, g_str_equal) };
      g_hash_table_insert (defaults->records, (gpointer) key, record);
    }
  g_ptr_array_add (record->fields, (gpointer) field);
  g_hash_table_insert (record->indexes, (gpointer) field->name,
                       GUINT_TO_POINTER (record->fields->len));
}

void
mill_avro_defaults_add (MillAvroDefaults *defaults, const MillAvroSchema *schema)
{
  g_autoptr (GPtrArray) holders = list_holders (schema);

  for (guint i = 0; i < holders->len; i++)
    {
      const MillAvroType *type = holders->pdata[i];

      for (guint j = 0; type->kind == MILL_AVRO_RECORD && j < type->n_members; j++)
        if (type->fields[j].default_value && is_usable (&type->fields[j]))
          add_field (defaults, get_key (schema, type), &type->fields[j]);
    }
}

/* The fields of @known that @type lacks. One that it has under an older or newer name is not
 * lacking: a default would contradict its value. */
static GArray *
list_lacking (const Record *known, const MillAvroType *type)
{
  GArray *lacking = g_array_new (FALSE, FALSE, sizeof (MillAvroField));
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < type->n_members; i++)
    {
      g_hash_table_add (names, (gpointer) type->fields[i].name);
      for (const char *const *alias = type->fields[i].aliases; *alias; alias++)
        g_hash_table_add (names, (gpointer) *alias);
    }
  for (guint i = 0; i < known->fields->len; i++)
    {
      const MillAvroField *field = known->fields->pdata[i];
      gboolean is_there = g_hash_table_contains (names, field->name);

      for (const char *const *alias = field->aliases; *alias; alias++)
        is_there |= g_hash_table_contains (names, *alias);
      if (!is_there && has_value (field))
        g_array_append_vals (lacking, field, 1);
    }
  return lacking;
}

/* Makes the items of the copy @type, and its first @n_members, refer to copies too. */
static void
refer_to_copies (MillAvroType *type, guint n_members, GHashTable *copies)
{
  type->item = g_hash_table_lookup (copies, type->item) ?: type->item;
  for (guint i = 0; i < n_members; i++)
    {
      const MillAvroType **member
          = (const MillAvroType **) (type->kind == MILL_AVRO_UNION ? &type->branches[i]
                                                                   : &type->fields[i].type);

      *member = g_hash_table_lookup (copies, *member) ?: *member;
    }
}

MillAvroSchema *
mill_avro_defaults_complete (const MillAvroDefaults *defaults, MillAvroSchema *schema)
{
  if (g_hash_table_size (defaults->records) == 0)
    return mill_avro_schema_ref (schema);

  g_autoptr (MillAvroSchema) whole = mill_avro_schema_new_from (schema);
  g_autoptr (GPtrArray) holders = list_holders (schema);
  g_autoptr (GHashTable) copies = g_hash_table_new (NULL, NULL);
  gboolean lacks_any = FALSE;

  for (guint i = 0; i < holders->len; i++)
    {
      const MillAvroType *type = holders->pdata[i];
      const Record *known = type->kind == MILL_AVRO_RECORD
                                ? g_hash_table_lookup (defaults->records, get_key (schema, type))
                                : NULL;
      g_autoptr (GArray) lacking = known ? list_lacking (known, type) : NULL;
      const guint n_lacking = lacking ? lacking->len : 0;

      lacks_any |= n_lacking > 0;
      g_hash_table_insert (
          copies, (gpointer) type,
          mill_avro_schema_copy_type (whole, type, lacking ? (gconstpointer) lacking->data : NULL,
                                      n_lacking));
    }
  if (!lacks_any)
    return mill_avro_schema_ref (schema);
  for (guint i = 0; i < holders->len; i++)
    {
      const MillAvroType *type = holders->pdata[i];

      refer_to_copies (g_hash_table_lookup (copies, type), type->n_members, copies);
    }
  whole->root = g_hash_table_lookup (copies, schema->root);
  return g_steal_pointer (&whole);
}
