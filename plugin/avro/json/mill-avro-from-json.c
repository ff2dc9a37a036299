/* The walk over records, arrays and maps. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-from-json-private.h"
#include "mill-avro-wire.h"
#include "mill-error-path.h"
#include "mill-error.h"
#include "mill-flatten.h"
#include "mill-limits.h"
#include "mill-message.h"

typedef MillAvroJsonWalk Walk;
typedef const MillJsonNode Node;

gboolean
mill_avro_json_walk_fail (Walk *walk, Node *node, const char *format, ...)
{
  va_list arguments;

  if (walk->n_trials > 0 || walk->error)
    return FALSE;
  va_start (arguments, format);
  walk->error = g_error_new_valist (MILL_ERROR, MILL_ERROR_DATA, format, arguments);
  va_end (arguments);
  walk->fault = mill_json_node_get_start (node);
  return FALSE;
}

gboolean
mill_avro_json_walk_fail_type (Walk *walk, const MillAvroType *type, Node *node)
{
  if (walk->n_trials > 0)
    return FALSE;

  g_autofree char *description = mill_avro_type_describe (type);
  g_autofree char *expected = mill_message_escape (description, -1);
  g_autofree char *found = mill_json_node_describe (node);

  if (mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_NONE
      && type->logical != MILL_AVRO_PLAIN && type->logical != MILL_AVRO_TEXT)
    return mill_avro_json_walk_fail (
        walk, node,
        _ ("%s is not a value of type %s in Avro’s JSON encoding; if the data is plain JSON, set datum-style to `plain`"),
        found, expected);
  return mill_avro_json_walk_fail (walk, node, _ ("%s is not a value of type %s"), found, expected);
}

static gboolean
is_plain (const Walk *walk)
{
  return mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_PLAIN;
}

static int
find_field (const MillAvroType *record, Node *name)
{
  const int index = mill_avro_type_find_json_member (record, name);

  for (guint i = 0; index < 0 && i < record->n_members; i++)
    for (const char *const *alias = record->fields[i].aliases; *alias; alias++)
      if (mill_json_node_equals (name, *alias))
        return (int) i;
  return index;
}

static gboolean
fail_unknown_member (Walk *walk, const MillAvroType *record, Node *name)
{
  if (walk->n_trials > 0)
    return FALSE;

  g_autofree char *text = mill_json_node_dup_string (name), *quoted = mill_message_quote (text, -1);
  g_autofree const char **names = mill_avro_type_list_members (record);
  const char *nearest = mill_message_find_nearest (text, names);

  if (g_str_equal (text, MILL_BRANCH_MEMBER) && !is_plain (walk))
    return mill_avro_json_walk_fail (
        walk, name,
        _ ("the schema has no field %s; if the data is plain JSON, set datum-style to `plain`"),
        quoted);
  if (nearest)
    return mill_avro_json_walk_fail (
        walk, name, _ ("the schema has no field %s; did you mean “%s”?"), quoted, nearest);
  return mill_avro_json_walk_fail (walk, name, _ ("the schema has no field %s"), quoted);
}

static gboolean
encode_field (Walk *walk, const MillAvroField *field, Node *value, Node *object)
{
  const gboolean was_default = walk->is_default;
  gboolean ok;

  if (value)
    ok = mill_avro_json_walk_value (walk, field->type, value);
  else if (!field->default_value)
    ok = (is_plain (walk) && mill_avro_encode_null (field->type, walk->out))
         || mill_avro_json_walk_fail (walk, object,
                                      _ ("this field is missing, and has no default"));
  else
    {
      walk->is_default = TRUE;
      ok = mill_avro_json_walk_value (walk, field->type, field->default_value);
      walk->is_default = was_default;
      if (!ok && walk->error && !was_default)
        {
          /* The default stands in the schema's text, not in the datum's. */
          walk->fault = object->text;
          g_prefix_error (&walk->error, _ ("this field is missing, and its default is wrong: "));
        }
    }
  if (!ok && walk->error)
    mill_error_path_prepend_field (&walk->error_path, field->name);
  return ok;
}

/* The fields from @first on, whose members start at @name. */
static gboolean
encode_unordered (Walk *walk, const MillAvroType *type, Node *object, guint first, Node *name)
{
  const gsize base = walk->values.size_bytes, size_bytes = type->n_members * sizeof (Node *);
  Node **values = memset (mill_buffer_reserve (&walk->values, size_bytes), 0, size_bytes);
  gboolean ok = TRUE;

  for (guint32 i = first; i < object->length; i++, name = mill_json_node_next (name + 1))
    {
      const int index = find_field (type, name);

      /* Schemas' defaults often outlive a field, and no data is lost with it. */
      if (index < 0 && walk->is_default)
        continue;
      if (index < 0 && is_plain (walk) && mill_json_node_equals (name, MILL_BRANCH_MEMBER)
          && mill_avro_type_is_named_by (type, name + 1))
        continue;
      if (index < 0)
        return fail_unknown_member (walk, type, name);
      if ((guint) index < first || values[index])
        return mill_avro_json_walk_fail (walk, name, _ ("the field “%s” is given twice"),
                                         type->fields[index].name);
      values[index] = name + 1;
    }

  walk->values.size_bytes += size_bytes;
  for (guint i = first; ok && i < type->n_members; i++)
    ok = encode_field (walk, &type->fields[i], ((Node **) (gpointer) (walk->values.data + base))[i],
                       object);
  walk->values.size_bytes = base;
  return ok;
}

static gboolean
encode_record (Walk *walk, const MillAvroType *type, Node *object)
{
  Node *name = object + 1;
  guint i = 0;

  for (; i < MIN (object->length, type->n_members)
         && mill_json_node_equals (name, type->fields[i].name);
       i++, name = mill_json_node_next (name + 1))
    if (!encode_field (walk, &type->fields[i], name + 1, object))
      return FALSE;
  return (i == type->n_members && i == object->length)
         || encode_unordered (walk, type, object, i, name);
}

static gboolean
encode_collection (Walk *walk, const MillAvroType *type, Node *container)
{
  static const MillAvroType key = { .kind = MILL_AVRO_STRING, .declared = &key };
  const gboolean is_map = container->kind == MILL_JSON_OBJECT;
  const MillAvroType *key_type
      = is_map && type->kind == MILL_AVRO_ARRAY ? type->item->fields[0].type : &key;
  const MillAvroType *element = is_map ? mill_avro_type_get_element (type) : type->item;
  Node *node = container + 1;

  if (container->length > 0)
    mill_avro_append_long (walk->out, container->length);
  for (guint32 i = 0; i < container->length; i++, node = mill_json_node_next (node + is_map))
    {
      if ((!is_map || mill_avro_json_walk_key (walk, key_type, node))
          && mill_avro_json_walk_value (walk, element, node + is_map))
        continue;
      if (walk->error && is_map)
        mill_error_path_prepend_key (&walk->error_path, node->text, node->length);
      else if (walk->error)
        mill_error_path_prepend_index (&walk->error_path, i);
      return FALSE;
    }
  mill_avro_append_long (walk->out, 0);
  return TRUE;
}

static gboolean
encode_nested (Walk *walk, const MillAvroType *type, Node *node)
{
  if (walk->depth == MILL_LIMIT_VALUE_DEPTH)
    return mill_avro_json_walk_fail (walk, node,
                                     _ ("the value nests deeper than the limit of %d levels"),
                                     MILL_LIMIT_VALUE_DEPTH);
  if (walk->out->size_bytes > MILL_LIMIT_BLOCK_BYTES)
    walk->effort_left = -1;

  walk->depth++;
  const gboolean ok = type->kind == MILL_AVRO_RECORD ? encode_record (walk, type, node)
                                                     : encode_collection (walk, type, node);
  walk->depth--;
  return ok;
}

gboolean
mill_avro_json_walk_value (Walk *walk, const MillAvroType *type, Node *node)
{
  if (--walk->effort_left < 0)
    return FALSE;
  if (type->kind == MILL_AVRO_UNION)
    return mill_avro_json_walk_union (walk, type, node);
  if (!mill_avro_json_walk_has_shape (walk, type, node))
    return mill_avro_json_walk_fail_type (walk, type, node);
  return node->kind >= MILL_JSON_ARRAY ? encode_nested (walk, type, node)
                                       : mill_avro_json_walk_scalar (walk, type, node);
}

static gboolean
run (Walk *walk, const MillAvroType *type, Node *node, GError **error)
{
  const gsize start = walk->out->size_bytes;

  walk->effort_left = MILL_LIMIT_EMPTY_ITEMS + 16 * (gint64) node->n_nodes;
  const gboolean ok = mill_avro_json_walk_value (walk, type, node) && walk->effort_left >= 0;
  if (walk->values.data)
    mill_buffer_clear (&walk->values);
  if (ok)
    return TRUE;

  walk->out->size_bytes = start;
  mill_error_path_finish (&walk->error_path, &walk->error);
  if (walk->effort_left < 0)
    {
      g_clear_error (&walk->error);
      mill_avro_json_walk_fail (
          walk, node,
          _ ("its defaults and unwrapped unions take more than the limit of %d steps to work out"),
          MILL_LIMIT_EMPTY_ITEMS);
    }
  g_propagate_error (error, walk->error);
  return FALSE;
}

gboolean
mill_avro_json_encode_node (MillAvroJsonEncoder *encoder,
                            const MillAvroType *type,
                            const MillJsonNode *value,
                            MillBuffer *out,
                            const char **fault,
                            GError **error)
{
  Walk walk = { encoder, out };
  const gboolean ok = run (&walk, type, value, error);

  *fault = walk.fault;
  return ok;
}

gboolean
mill_avro_json_encode_text (MillAvroJsonEncoder *encoder,
                            const MillAvroType *type,
                            const char *text,
                            gsize size_bytes,
                            MillBuffer *out,
                            GError **error)
{
  const gsize out_bytes = out->size_bytes;
  const char *const end = text + size_bytes;
  const char *at = mill_avro_json_encode_fast (encoder, type, text, end, out);

  if (at && mill_json_skip_space (at, end) == end)
    return TRUE;
  out->size_bytes = out_bytes;

  Node *node = mill_json_read_whole (&encoder->reader, text, size_bytes, error);
  const char *fault = encoder->reader.fault;

  if (node && mill_avro_json_encode_node (encoder, type, node, out, &fault, error))
    return TRUE;
  mill_json_prefix_error (error, text, 1, fault);
  return FALSE;
}

gboolean
mill_avro_encode_default (const MillAvroField *field, MillBuffer *out, GError **error)
{
  Walk walk = { .out = out, .is_default = TRUE };

  return run (&walk, field->type, field->default_value, error);
}

gboolean
mill_avro_encode_null (const MillAvroType *type, MillBuffer *out)
{
  const int branch = mill_avro_type_find_null_branch (type);

  if (branch >= 0)
    mill_avro_append_long (out, branch);
  return branch >= 0 || type->kind == MILL_AVRO_NULL;
}

void
mill_avro_json_encoder_clear (MillAvroJsonEncoder *encoder)
{
  mill_json_reader_clear (&encoder->reader);
  g_clear_pointer (&encoder->scalar_encoders, g_hash_table_unref);
  g_clear_pointer (&encoder->cell, mill_column_unref);
  mill_buffer_clear (&encoder->text);
}
