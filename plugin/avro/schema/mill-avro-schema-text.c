#include "config.h"

#include "mill-avro-schema-text.h"

#include "mill-json-document.h"
#include "mill-limits.h"

typedef const MillJsonNode Node;

typedef struct
{
  MillBuffer out;
  gsize max_bytes;
  /* The levels of JSON that are open. */
  guint depth;
  gboolean has_failed;
  /* From each full name in the text to its type, and from each type that was met to that name. */
  GHashTable *types, *names;
  /* From a name that several types want to the last number that it got. */
  GHashTable *numbers;
} Writer;

static void write_type (Writer *writer, const MillAvroType *type, const char *space);

static void
put (Writer *writer, const char *text)
{
  mill_buffer_append_text (&writer->out, text);
}

/* Appends the members of @object that say nothing of its structure, each after a comma. */
static void
append_attributes (MillBuffer *out, Node *object, const char *const *structural)
{
  if (!object)
    return;
  for (Node *key = object + 1; key < mill_json_node_next (object);
       key = mill_json_node_next (key + 1))
    {
      g_autofree char *name = mill_json_node_dup_string (key);

      if (g_strv_contains (structural, name))
        continue;
      mill_buffer_append_byte (out, ',');
      mill_json_write (key, 0, out);
      mill_buffer_append_byte (out, ':');
      mill_json_write (key + 1, 0, out);
    }
}

static const char *const field_keys[] = { "name", "type", NULL };

static const char *const *
get_structural_keys (const MillAvroType *type)
{
  static const char *const named[] = { "type", "name", "namespace", "fields", NULL };
  static const char *const unnamed[] = { "type", "items", "values", NULL };

  return type->name ? named : unnamed;
}

static gboolean
have_same_attributes (Node *a, Node *b, const char *const *structural)
{
  g_auto (MillBuffer) text = { 0 };

  append_attributes (&text, a, structural);

  const gsize size_bytes = text.size_bytes;

  append_attributes (&text, b, structural);
  return text.size_bytes == 2 * size_bytes
         && (size_bytes == 0 || memcmp (text.data, text.data + size_bytes, size_bytes) == 0);
}

/* @pairs has the named types that are taken to be alike, which ends a recursion. */
static gboolean
are_alike (const MillAvroType *a, const MillAvroType *b, GHashTable *pairs, guint depth)
{
  a = a->declared, b = b->declared;
  if (a == b || g_hash_table_lookup (pairs, a) == b)
    return TRUE;
  if (depth > MILL_LIMIT_DOCUMENT_DEPTH || a->kind != b->kind || a->logical != b->logical
      || a->n_members != b->n_members || g_strcmp0 (a->full_name, b->full_name) != 0
      || (a->name && !g_hash_table_insert (pairs, (gpointer) a, (gpointer) b))
      || !have_same_attributes (a->json, b->json, get_structural_keys (a)))
    return FALSE;

  for (guint i = 0; a->branches && i < a->n_members; i++)
    if (!are_alike (a->branches[i], b->branches[i], pairs, depth + 1))
      return FALSE;
  for (guint i = 0; a->fields && i < a->n_members; i++)
    if (!g_str_equal (a->fields[i].name, b->fields[i].name)
        || !have_same_attributes (a->fields[i].json, b->fields[i].json, field_keys)
        || !are_alike (a->fields[i].type, b->fields[i].type, pairs, depth + 1))
      return FALSE;
  return !a->item || are_alike (a->item, b->item, pairs, depth + 1);
}

gboolean
mill_avro_types_are_alike (const MillAvroType *a, const MillAvroType *b)
{
  g_autoptr (GHashTable) pairs = g_hash_table_new (NULL, NULL);

  return are_alike (a, b, pairs, 0);
}

/* The name of a type that the text has already, or NULL. */
static const char *
find_name (Writer *writer, const MillAvroType *type)
{
  gpointer name = g_hash_table_lookup (writer->names, type), namesake;

  if (name || !g_hash_table_lookup_extended (writer->types, type->full_name, &name, &namesake))
    return name;
  if (!mill_avro_types_are_alike (type, namesake))
    return NULL;
  g_hash_table_insert (writer->names, (gpointer) type, name);
  return name;
}

static const char *
claim_name (Writer *writer, const MillAvroType *type)
{
  guint number = MAX (GPOINTER_TO_UINT (g_hash_table_lookup (writer->numbers, type->full_name)), 1);
  char *name = g_strconcat (type->full_name, *type->name ? "" : "_", NULL);

  while (g_hash_table_contains (writer->types, name))
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", type->full_name, ++number);
    }
  g_hash_table_insert (writer->numbers, (gpointer) type->full_name, GUINT_TO_POINTER (number));
  g_hash_table_insert (writer->types, name, (gpointer) type);
  g_hash_table_insert (writer->names, (gpointer) type, name);
  return name;
}

static void
write_fields (Writer *writer, const MillAvroType *type, const char *space)
{
  put (writer, ",\"fields\":[");
  writer->depth += 2;
  for (guint i = 0; i < type->n_members && !writer->has_failed; i++)
    {
      put (writer, i > 0 ? ",{\"name\":" : "{\"name\":");
      mill_json_write_text (type->fields[i].name, &writer->out);
      put (writer, ",\"type\":");
      write_type (writer, type->fields[i].type, space);
      append_attributes (&writer->out, type->fields[i].json, field_keys);
      put (writer, "}");
    }
  writer->depth -= 2;
  put (writer, "]");
}

static void
write_definition (Writer *writer, const MillAvroType *type, const char *outer_space)
{
  const gsize prefix_bytes = (gsize) (type->name - type->full_name);
  g_autofree char *space = g_strndup (type->full_name, MAX (prefix_bytes, 1) - 1);
  Node *name = mill_json_node_get_member (type->json, "name");
  const gboolean was_full = *space && name && name->kind == MILL_JSON_STRING
                            && mill_json_node_equals (name, type->full_name);

  put (writer, ",\"name\":");
  mill_json_write_text (claim_name (writer, type) + (was_full ? 0 : prefix_bytes), &writer->out);
  if (!was_full && g_strcmp0 (space, outer_space) != 0)
    {
      put (writer, ",\"namespace\":");
      mill_json_write_text (space, &writer->out);
    }
  if (type->kind == MILL_AVRO_RECORD)
    write_fields (writer, type, space);
}

static void
write_branches (Writer *writer, const MillAvroType *type, const char *space)
{
  for (guint i = 0; i < type->n_members && !writer->has_failed; i++)
    {
      put (writer, i > 0 ? "," : "");
      write_type (writer, type->branches[i], space);
    }
}

/* @space is that of the record around it, or NULL if that is not known. */
static void
write_type (Writer *writer, const MillAvroType *type, const char *space)
{
  type = type->declared;

  const char *name = type->name ? find_name (writer, type) : NULL;

  writer->has_failed
      |= writer->depth > MILL_LIMIT_DOCUMENT_DEPTH || writer->out.size_bytes > writer->max_bytes;
  if (writer->has_failed)
    return;

  writer->depth++;
  if (type->kind == MILL_AVRO_UNION)
    {
      put (writer, "[");
      write_branches (writer, type, space);
      put (writer, "]");
    }
  else if (type->calendar && type->logical == MILL_AVRO_LOCAL_TIMESTAMP)
    {
      /* Only its file's header said that it is local. */
      g_autofree char *logical = mill_avro_type_describe (type);

      put (writer, "{\"type\":\"long\",\"logicalType\":");
      mill_json_write_text (logical, &writer->out);
      put (writer, "}");
    }
  else if (name || !type->json)
    mill_json_write_text (name ? name : mill_avro_kind_get_name (type->kind), &writer->out);
  else
    {
      put (writer, "{\"type\":");
      mill_json_write (mill_json_node_get_member (type->json, "type"), 0, &writer->out);
      if (type->name)
        write_definition (writer, type, space);
      else if (type->item)
        {
          put (writer, type->kind == MILL_AVRO_MAP ? ",\"values\":" : ",\"items\":");
          write_type (writer, type->item, space);
        }
      append_attributes (&writer->out, type->json, get_structural_keys (type));
      put (writer, "}");
    }
  writer->depth--;
}

static Writer
start (gsize max_bytes)
{
  return (Writer){ .max_bytes = max_bytes,
                   .types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                   .names = g_hash_table_new (NULL, NULL),
                   .numbers = g_hash_table_new (g_str_hash, g_str_equal) };
}

static char *
finish (Writer *writer)
{
  char *text = writer->has_failed || writer->out.size_bytes > writer->max_bytes
                   ? NULL
                   : g_strndup ((const char *) writer->out.data, writer->out.size_bytes);

  mill_buffer_clear (&writer->out);
  g_hash_table_unref (writer->types);
  g_hash_table_unref (writer->names);
  g_hash_table_unref (writer->numbers);
  return text;
}

char *
mill_avro_type_to_text (const MillAvroType *type, gsize max_bytes)
{
  Writer writer = start (max_bytes);

  write_type (&writer, type, "");
  return finish (&writer);
}

char *
mill_avro_field_to_text (const MillAvroField *field, gboolean adds_null, gsize max_bytes)
{
  const MillAvroType *type = field->type->declared;
  Writer writer = start (max_bytes);

  /* Room for the records that the field will stand in. */
  writer.depth = MILL_LIMIT_DOCUMENT_DEPTH / 8;
  put (&writer, "{\"type\":");
  if (!adds_null || type->kind == MILL_AVRO_NULL || mill_avro_type_find_null_branch (type) >= 0)
    write_type (&writer, type, NULL);
  else
    {
      /* Older readers want a default to be of the first branch. */
      put (&writer, field->default_value ? "[" : "[\"null\",");
      (type->kind == MILL_AVRO_UNION ? write_branches : write_type) (&writer, type, NULL);
      put (&writer, field->default_value ? ",\"null\"]" : "],\"default\":null");
      writer.has_failed |= type->kind == MILL_AVRO_UNION && type->n_members == 0;
    }
  append_attributes (&writer.out, field->json, field_keys);
  put (&writer, "}");
  return finish (&writer);
}
