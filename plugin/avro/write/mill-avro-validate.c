/* Walks a schema's text and its types side by side. */

#include "config.h"

#include "mill-avro-validate.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-from-json.h"
#include "mill-fail.h"
#include "mill-message.h"

typedef const MillJsonNode Node;

typedef struct
{
  /* The full names that have been defined so far. */
  GHashTable *defined;
  gboolean is_inherited;
  Node *fault;
  GError **error;
} Validator;

static gboolean check_type (Validator *validator, const MillAvroType *type, Node *node);

/* @format has one `%s`, for @text, or for the text of a scalar @node if that is NULL. */
static gboolean
fail (Validator *validator, Node *node, const char *format, const char *text)
{
  g_autofree char *own = g_strndup (node->text, node->length);

  validator->fault = node;
  return mill_fail_quoting (validator->error, format, text ? text : own);
}

/* Java takes the letters of any script, as far as one UTF-16 unit holds them. */
static gboolean
is_name (const char *name, gboolean may_have_dots)
{
  gboolean is_first = TRUE;

  for (; *name; name = g_utf8_next_char (name))
    {
      const gunichar c = g_utf8_get_char (name);

      if (c == '.'
              ? is_first || !may_have_dots
              : c > 0xffff
                    || !(c == '_' || g_unichar_isalpha (c) || (!is_first && g_unichar_isdigit (c))))
        return FALSE;
      is_first = c == '.';
    }
  return !is_first;
}

static gboolean
check_name (Validator *validator, Node *node, const char *name, gboolean may_have_dots)
{
  return validator->is_inherited || is_name (name, may_have_dots)
         || fail (validator, node,
                  _ ("%s is not an Avro name, which has letters, digits and _, and no digit first"),
                  name);
}

static gboolean
check_aliases (Validator *validator, Node *object)
{
  Node *list = mill_json_node_get_member (object, "aliases");
  gboolean ok = !list || list->kind == MILL_JSON_ARRAY;

  for (guint32 i = 0; ok && list && i < list->length; i++)
    ok = list[1 + i].kind == MILL_JSON_STRING;
  return ok || fail (validator, list, _ ("%s must be a list of names"), "aliases");
}

static gboolean
check_definition (Validator *validator, const MillAvroType *type)
{
  Node *name = mill_json_node_get_member (type->json, "name");

  if (!name || !*type->name)
    return fail (validator, type->json, _ ("a type of the kind %s needs a name"),
                 mill_avro_kind_get_name (type->kind));
  for (MillAvroKind kind = MILL_AVRO_NULL; kind <= MILL_AVRO_STRING; kind++)
    if (g_str_equal (type->full_name, mill_avro_kind_get_name (kind)))
      return fail (validator, name, _ ("%s is the name of one of Avro’s own types"), NULL);
  if (!g_hash_table_add (validator->defined, (gpointer) type->full_name))
    return fail (validator, name, _ ("the type %s is defined twice; refer to it by its name"),
                 type->full_name);
  return check_name (validator, name, type->full_name, TRUE)
         && check_aliases (validator, type->json);
}

/* Our own reader takes 1.0 for an integer, and a number in quotes at any depth. */
static Node *
find_lenient_number (const MillAvroType *type, Node *value)
{
  const gboolean is_object = value->kind == MILL_JSON_OBJECT;
  Node *found = NULL;

  if (type->kind == MILL_AVRO_INT || type->kind == MILL_AVRO_LONG)
    return value->kind == MILL_JSON_INTEGER ? NULL : value;
  if (type->kind == MILL_AVRO_FLOAT || type->kind == MILL_AVRO_DOUBLE)
    return value->kind == MILL_JSON_STRING ? value : NULL;
  if (type->kind == MILL_AVRO_UNION && value->kind < MILL_JSON_ARRAY)
    {
      for (guint i = 0; i < type->n_members; i++)
        {
          g_auto (MillBuffer) bytes = { 0 };
          const MillAvroField branch = { .type = type->branches[i], .default_value = value };

          if (mill_avro_encode_default (&branch, &bytes, NULL)
              && !find_lenient_number (branch.type, value))
            return NULL;
        }
      return value;
    }
  if (type->kind == MILL_AVRO_UNION)
    return type->n_members == 2 && mill_avro_type_find_null_branch (type) >= 0
               ? find_lenient_number (type->branches[!mill_avro_type_find_null_branch (type)],
                                      value)
               : NULL;

  for (Node *child = value + 1; !found && child < mill_json_node_next (value);
       child = mill_json_node_next (child + is_object))
    {
      const int index
          = type->kind == MILL_AVRO_RECORD ? mill_avro_type_find_json_member (type, child) : -1;

      if (index >= 0 || type->item)
        found = find_lenient_number (index >= 0 ? type->fields[index].type : type->item,
                                     child + is_object);
    }
  return found;
}

static gboolean
check_default (Validator *validator, const MillAvroField *field)
{
  g_auto (MillBuffer) bytes = { 0 };
  const gboolean is_real
      = field->type->kind == MILL_AVRO_FLOAT || field->type->kind == MILL_AVRO_DOUBLE;
  Node *number = NULL;

  validator->fault = field->default_value;
  if (mill_avro_encode_default (field, &bytes, validator->error)
      && (is_real || !(number = find_lenient_number (field->type, field->default_value))))
    return TRUE;
  if (number)
    fail (validator, number, _ ("%s is not written as a number of this type"), NULL);

  g_autofree char *name = mill_message_quote (field->name, -1);

  g_prefix_error (validator->error, _ ("the default of the field %s is wrong: "), name);
  return FALSE;
}

static gboolean
check_field (Validator *validator, const MillAvroField *field)
{
  static const char *const orders[] = { "ascending", "descending", "ignore", NULL };
  Node *name = mill_json_node_get_member (field->json, "name");
  Node *order = mill_json_node_get_member (field->json, "order");

  if (!mill_json_node_equals (name, field->name))
    return fail (validator, name, _ ("the record has two fields %s"), NULL);
  if (order)
    {
      g_autofree char *text
          = order->kind == MILL_JSON_STRING ? mill_json_node_dup_string (order) : g_strdup ("");
      g_autofree char *lower = g_ascii_strdown (text, -1);

      if (!g_strv_contains (orders, lower))
        return fail (validator, order, _ ("%s must be ascending, descending or ignore"), "order");
    }
  return check_name (validator, name, field->name, FALSE) && check_aliases (validator, field->json)
         && check_type (validator, field->type, mill_json_node_get_member (field->json, "type"))
         && (!field->default_value || validator->is_inherited || check_default (validator, field));
}

static gboolean
check_enum (Validator *validator, const MillAvroType *type)
{
  Node *symbols = mill_json_node_get_member (type->json, "symbols") + 1;
  Node *fallback = mill_json_node_get_member (type->json, "default");

  for (guint i = 0; i < type->n_members; i++)
    {
      if (!check_name (validator, symbols + i, type->symbols[i], FALSE))
        return FALSE;
      if (mill_avro_type_find_member (type, type->symbols[i]) != (int) i)
        return fail (validator, symbols + i, _ ("the enum has the symbol %s twice"), NULL);
    }
  return !type->default_symbol || mill_avro_type_find_member (type, type->default_symbol) >= 0
         || fail (validator, fallback, _ ("the enum’s default %s is none of its symbols"), NULL);
}

static gboolean
check_union (Validator *validator, const MillAvroType *type, Node *list)
{
  g_autoptr (GHashTable) labels = g_hash_table_new (g_str_hash, g_str_equal);
  Node *node = list + 1;

  for (guint i = 0; i < type->n_members; i++, node = mill_json_node_next (node))
    {
      const char *label = mill_avro_type_get_label (type->branches[i]);

      if (!check_type (validator, type->branches[i], node))
        return FALSE;
      if (!g_hash_table_add (labels, (gpointer) label))
        return fail (validator, node, _ ("the union has two branches of the type %s"), label);
    }
  return TRUE;
}

static gboolean
check_type (Validator *validator, const MillAvroType *type, Node *node)
{
  Node *kind = mill_json_node_get_member (node, "type");
  Node *size = mill_json_node_get_member (node, "size");

  if (kind && kind->kind != MILL_JSON_STRING)
    return fail (validator, kind, _ ("%s must be a name here; leave out the object around it"),
                 "type");
  if (type->kind == MILL_AVRO_UNION)
    return check_union (validator, type, node);
  if (type->item)
    return check_type (
        validator, type->item,
        mill_json_node_get_member (node, type->kind == MILL_AVRO_MAP ? "values" : "items"));
  if (!type->full_name)
    return TRUE;
  if (type->json != node)
    return g_hash_table_contains (validator->defined, type->full_name)
           || fail (validator, node, _ ("the type %s is used before it is defined"),
                    type->full_name);

  if (!check_definition (validator, type))
    return FALSE;
  if (type->kind == MILL_AVRO_FIXED)
    return size->kind == MILL_JSON_INTEGER
           || fail (validator, size, _ ("%s is not written as a number of this type"), NULL);
  if (type->kind == MILL_AVRO_ENUM)
    return check_enum (validator, type);
  for (guint i = 0; i < type->n_members; i++)
    if (!check_field (validator, &type->fields[i]))
      return FALSE;
  return TRUE;
}

static gboolean
check_json (Validator *validator, Node *root)
{
  for (Node *node = root; node < mill_json_node_next (root); node++)
    if (!mill_json_node_is_standard (node))
      return fail (validator, node, _ ("%s is not standard JSON"), NULL);
  return TRUE;
}

gboolean
mill_avro_validate (const MillAvroSchema *schema,
                    const char *name,
                    gboolean is_inherited,
                    GError **error)
{
  g_autoptr (GHashTable) defined = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GError) failure = NULL;
  Validator validator = { defined, is_inherited, .error = &failure };

  if (check_json (&validator, schema->json) && check_type (&validator, schema->root, schema->json))
    return TRUE;
  mill_json_prefix_error (&failure, schema->json_text, 1,
                          mill_json_node_get_start (validator.fault));
  return mill_fail (error, "%s: %s", name, failure->message);
}
