#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-encode.h"
#include "mill-avro-error-path.h"
#include "mill-avro-wire.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"

typedef const MillAvroJsonNode Node;

typedef struct
{
  MillBuffer *out;
  /* For each open record whose members are out of order, the value of each field. */
  MillBuffer values;
  gboolean is_default;
  /* While branches are tried, a failure needs no message. */
  guint n_trials;
  guint depth;
  /* Trying branches and filling in defaults can both take exponential time. */
  gint64 effort_left;
  const char *fault;
  GString *error_path;
  GError *error;
} Encoder;

static gboolean encode (Encoder *encoder, const MillAvroType *type, Node *node);

G_GNUC_PRINTF (3, 4)
static gboolean
fail (Encoder *encoder, Node *node, const char *format, ...)
{
  va_list arguments;

  if (encoder->n_trials > 0 || encoder->error)
    return FALSE;
  va_start (arguments, format);
  encoder->error = g_error_new_valist (MILL_ERROR, MILL_ERROR_DATA, format, arguments);
  va_end (arguments);
  encoder->fault = mill_avro_json_get_start (node);
  return FALSE;
}

static char *
describe_node (Node *node)
{
  if (node->kind == MILL_AVRO_JSON_OBJECT)
    return g_strdup (_ ("an object"));
  if (node->kind == MILL_AVRO_JSON_ARRAY)
    return g_strdup (_ ("a list"));
  if (node->kind == MILL_AVRO_JSON_STRING)
    return mill_message_quote (node->text, node->length);
  return g_strndup (node->text, MIN (node->length, 60));
}

static gboolean
fail_type (Encoder *encoder, const MillAvroType *type, Node *node)
{
  if (encoder->n_trials > 0)
    return FALSE;

  g_autofree char *expected = mill_avro_type_describe (type), *found = describe_node (node);
  return fail (encoder, node, _ ("%s is not a value of type %s"), found, expected);
}

static void
append_string (MillBuffer *out, Node *node)
{
  const gsize start = out->size_bytes;

  if (!node->has_escapes)
    mill_avro_append_long (out, node->length);
  mill_avro_json_append_string (node, out);
  if (node->has_escapes)
    mill_avro_insert_long (out, start, (gint64) (out->size_bytes - start));
}

/* Each character stands for the byte of its code point. */
static gboolean
encode_binary (Encoder *encoder, const MillAvroType *type, Node *node)
{
  MillBuffer *out = encoder->out;
  const gsize start = out->size_bytes;
  gsize to = start;

  mill_avro_json_append_string (node, out);
  for (gsize at = start; at < out->size_bytes; at++)
    {
      guint8 byte = out->data[at];

      if (byte >= 0x80)
        {
          if ((byte & 0xfe) != 0xc2 || ++at == out->size_bytes || (out->data[at] & 0xc0) != 0x80)
            return fail (encoder, node,
                         _ ("the text of bytes may only hold the characters U+0000 to U+00FF"));
          byte = (guint8) (byte << 6 | (out->data[at] & 0x3f));
        }
      out->data[to++] = byte;
    }
  out->size_bytes = to;

  if (type->kind == MILL_AVRO_FIXED)
    return to - start == type->size_bytes
           || fail (encoder, node, _ ("the fixed has a size of %zu, and this value of %zu"),
                    type->size_bytes, to - start);
  mill_avro_insert_long (out, start, (gint64) (out->size_bytes - start));
  return TRUE;
}

static int
find_member (const MillAvroType *type, Node *name)
{
  char text[64];

  if (name->has_escapes || name->length >= sizeof text)
    {
      g_autofree char *plain = mill_avro_json_dup_string (name);
      return mill_avro_type_find_member (type, plain);
    }
  memcpy (text, name->text, name->length);
  text[name->length] = '\0';
  return strlen (text) == name->length ? mill_avro_type_find_member (type, text) : -1;
}

static int
find_field (const MillAvroType *record, Node *name)
{
  const int index = find_member (record, name);

  for (guint i = 0; index < 0 && i < record->n_members; i++)
    for (const char *const *alias = record->fields[i].aliases; *alias; alias++)
      if (mill_avro_json_string_equals (name, *alias))
        return (int) i;
  return index;
}

static gboolean
fail_unknown_member (Encoder *encoder, const MillAvroType *record, Node *name)
{
  if (encoder->n_trials > 0)
    return FALSE;

  g_autofree char *text = mill_avro_json_dup_string (name), *quoted = mill_message_quote (text, -1);
  g_autofree const char **names = mill_avro_type_list_members (record);
  const char *nearest = mill_message_find_nearest (text, names);

  if (nearest)
    return fail (encoder, name, _ ("the schema has no field %s; did you mean “%s”?"), quoted,
                 nearest);
  return fail (encoder, name, _ ("the schema has no field %s"), quoted);
}

static gboolean
encode_field (Encoder *encoder, const MillAvroField *field, Node *value, Node *object)
{
  const gboolean was_default = encoder->is_default;
  gboolean ok;

  if (value)
    ok = encode (encoder, field->type, value);
  else if (!field->default_value)
    ok = fail (encoder, object, _ ("this field is missing, and has no default"));
  else
    {
      encoder->is_default = TRUE;
      ok = encode (encoder, field->type, field->default_value);
      encoder->is_default = was_default;
      if (!ok && encoder->error && !was_default)
        {
          /* The default stands in the schema's text, not in the datum's. */
          encoder->fault = object->text;
          g_prefix_error (&encoder->error, _ ("this field is missing, and its default is wrong: "));
        }
    }
  if (!ok && encoder->error)
    mill_avro_error_path_prepend_field (&encoder->error_path, field->name);
  return ok;
}

/* The fields from @first on, whose members start at @name. */
static gboolean
encode_unordered (Encoder *encoder, const MillAvroType *type, Node *object, guint first, Node *name)
{
  const gsize base = encoder->values.size_bytes, size_bytes = type->n_members * sizeof (Node *);
  Node **values = memset (mill_buffer_reserve (&encoder->values, size_bytes), 0, size_bytes);
  gboolean ok = TRUE;

  for (guint32 i = first; i < object->length; i++, name = mill_avro_json_next (name + 1))
    {
      const int index = find_field (type, name);

      /* Schemas' defaults often outlive a field, and no data is lost with it. */
      if (index < 0 && encoder->is_default)
        continue;
      if (index < 0)
        return fail_unknown_member (encoder, type, name);
      if ((guint) index < first || values[index])
        return fail (encoder, name, _ ("the field “%s” is given twice"), type->fields[index].name);
      values[index] = name + 1;
    }

  encoder->values.size_bytes += size_bytes;
  for (guint i = first; ok && i < type->n_members; i++)
    ok = encode_field (encoder, &type->fields[i],
                       ((Node **) (gpointer) (encoder->values.data + base))[i], object);
  encoder->values.size_bytes = base;
  return ok;
}

static gboolean
encode_record (Encoder *encoder, const MillAvroType *type, Node *object)
{
  Node *name = object + 1;
  guint i = 0;

  for (; i < MIN (object->length, type->n_members)
         && mill_avro_json_string_equals (name, type->fields[i].name);
       i++, name = mill_avro_json_next (name + 1))
    if (!encode_field (encoder, &type->fields[i], name + 1, object))
      return FALSE;
  return (i == type->n_members && i == object->length)
         || encode_unordered (encoder, type, object, i, name);
}

static gboolean
encode_collection (Encoder *encoder, const MillAvroType *type, Node *container)
{
  const gboolean is_map = type->kind == MILL_AVRO_MAP;
  Node *node = container + 1;

  if (container->length > 0)
    mill_avro_append_long (encoder->out, container->length);
  for (guint32 i = 0; i < container->length; i++, node = mill_avro_json_next (node + is_map))
    {
      if (is_map)
        append_string (encoder->out, node);
      if (encode (encoder, type->item, node + is_map))
        continue;
      if (encoder->error && is_map)
        mill_avro_error_path_prepend_key (&encoder->error_path, node->text, node->length);
      else if (encoder->error)
        mill_avro_error_path_prepend_index (&encoder->error_path, i);
      return FALSE;
    }
  mill_avro_append_long (encoder->out, 0);
  return TRUE;
}

/* Whether @node is the right sort of JSON value for @type. */
static inline gboolean
has_shape (const MillAvroType *type, Node *node)
{
  switch (type->kind)
    {
    case MILL_AVRO_NULL:
      return node->kind == MILL_AVRO_JSON_NULL;
    case MILL_AVRO_BOOLEAN:
      return node->kind == MILL_AVRO_JSON_TRUE || node->kind == MILL_AVRO_JSON_FALSE;
    case MILL_AVRO_FLOAT:
    case MILL_AVRO_DOUBLE:
      if (node->kind == MILL_AVRO_JSON_STRING)
        return mill_avro_json_string_equals (node, "NaN")
               || mill_avro_json_string_equals (node, "Infinity")
               || mill_avro_json_string_equals (node, "-Infinity");
      G_GNUC_FALLTHROUGH;
    case MILL_AVRO_INT:
    case MILL_AVRO_LONG:
      return node->kind == MILL_AVRO_JSON_INTEGER || node->kind == MILL_AVRO_JSON_REAL;
    case MILL_AVRO_ARRAY:
      return node->kind == MILL_AVRO_JSON_ARRAY;
    case MILL_AVRO_RECORD:
    case MILL_AVRO_MAP:
      return node->kind == MILL_AVRO_JSON_OBJECT;
    case MILL_AVRO_UNION:
      return TRUE;
    default:
      return node->kind == MILL_AVRO_JSON_STRING;
    }
}

static gboolean
encode_branch (Encoder *encoder, const MillAvroType *type, guint index, Node *node)
{
  mill_avro_append_long (encoder->out, index);
  return encode (encoder, type->branches[index], node);
}

/* Leaves the output as it was if the branch does not fit. */
static gboolean
try_branch (Encoder *encoder, const MillAvroType *type, guint index, Node *node)
{
  const gsize start = encoder->out->size_bytes;

  encoder->n_trials++;
  const gboolean fits = encode_branch (encoder, type, index, node);
  encoder->n_trials--;
  if (!fits)
    encoder->out->size_bytes = start;
  return fits;
}

static int
find_wrapped_branch (const MillAvroType *type, Node *node)
{
  if (node->kind != MILL_AVRO_JSON_OBJECT || node->length != 1)
    return -1;
  for (guint i = 0; i < type->n_members; i++)
    if (mill_avro_json_string_equals (node + 1, mill_avro_type_get_label (type->branches[i])))
      return (int) i;

  int found = -1;
  for (guint i = 0; i < type->n_members; i++)
    if (type->branches[i]->name && mill_avro_json_string_equals (node + 1, type->branches[i]->name))
      found = found == -1 ? (int) i : -2;
  return found;
}

static gboolean
fail_union (Encoder *encoder, const MillAvroType *type, Node *node, gboolean is_ambiguous)
{
  if (encoder->n_trials > 0)
    return FALSE;

  g_autofree char *found = describe_node (node);
  g_autoptr (GString) wrappers = g_string_new (NULL);

  for (guint i = 0; i < type->n_members && wrappers->len < 200; i++)
    if (type->branches[i]->kind == MILL_AVRO_NULL)
      g_string_append (wrappers, i ? ", null" : "null");
    else
      g_string_append_printf (wrappers, "%s{\"%s\": …}", i ? ", " : "",
                              mill_avro_type_get_label (type->branches[i]));
  if (is_ambiguous)
    return fail (encoder, node,
                 _ ("%s fits several branches of the union; write it with its wrapper, one of %s"),
                 found, wrappers->str);
  return fail (encoder, node, _ ("%s fits no branch of the union; expected one of %s"), found,
               wrappers->str);
}

static gboolean
encode_union (Encoder *encoder, const MillAvroType *type, Node *node)
{
  const int wrapped = encoder->is_default ? -1 : find_wrapped_branch (type, node);
  guint n_shapes = 0, shaped = 0, n_fits = 0;

  for (guint i = 0; i < type->n_members; i++)
    if (has_shape (type->branches[i], node))
      n_shapes++, shaped = i;

  /* With one reading only, its own complaint says the most. */
  if (wrapped >= 0 && n_shapes == 0)
    return encode_branch (encoder, type, (guint) wrapped, node + 2);
  if (wrapped < 0 && n_shapes == 1)
    return encode_branch (encoder, type, shaped, node);
  if (wrapped >= 0 && try_branch (encoder, type, (guint) wrapped, node + 2))
    return TRUE;

  for (guint i = 0; i < type->n_members && n_fits < (encoder->is_default ? 1 : 2); i++)
    n_fits += try_branch (encoder, type, i, node);
  if (n_fits == 1)
    return TRUE;
  if (wrapped >= 0 && n_fits == 0 && encoder->n_trials == 0)
    return encode_branch (encoder, type, (guint) wrapped, node + 2);
  return fail_union (encoder, type, node, n_fits > 1);
}

static gboolean
encode_number (MillBuffer *out, const MillAvroType *type, Node *node)
{
  gint64 integer;
  double wide;
  float narrow;

  if (type->kind == MILL_AVRO_DOUBLE && mill_avro_parse_double (node->text, node->length, &wide))
    mill_buffer_append (out, &wide, sizeof wide);
  else if (type->kind == MILL_AVRO_FLOAT
           && mill_avro_parse_float (node->text, node->length, &narrow))
    mill_buffer_append (out, &narrow, sizeof narrow);
  else if (type->kind <= MILL_AVRO_LONG && mill_avro_json_get_integer (node, &integer)
           && (type->kind == MILL_AVRO_LONG || integer == (gint32) integer))
    mill_avro_append_long (out, integer);
  else
    return FALSE;
  return TRUE;
}

static gboolean
encode_nested (Encoder *encoder, const MillAvroType *type, Node *node)
{
  if (encoder->depth == MILL_LIMIT_VALUE_DEPTH)
    return fail (encoder, node, _ ("the value nests deeper than the limit of %d levels"),
                 MILL_LIMIT_VALUE_DEPTH);
  if (encoder->out->size_bytes > MILL_LIMIT_BLOCK_BYTES)
    encoder->effort_left = -1;

  encoder->depth++;
  const gboolean ok = type->kind == MILL_AVRO_RECORD ? encode_record (encoder, type, node)
                                                     : encode_collection (encoder, type, node);
  encoder->depth--;
  return ok;
}

static gboolean
encode (Encoder *encoder, const MillAvroType *type, Node *node)
{
  int index;

  if (--encoder->effort_left < 0)
    return FALSE;
  if (!has_shape (type, node))
    return fail_type (encoder, type, node);

  switch (type->kind)
    {
    case MILL_AVRO_NULL:
      return TRUE;
    case MILL_AVRO_BOOLEAN:
      mill_buffer_append_byte (encoder->out, node->kind == MILL_AVRO_JSON_TRUE);
      return TRUE;
    case MILL_AVRO_STRING:
      append_string (encoder->out, node);
      return TRUE;
    case MILL_AVRO_BYTES:
    case MILL_AVRO_FIXED:
      return encode_binary (encoder, type, node);
    case MILL_AVRO_ENUM:
      if ((index = find_member (type, node)) < 0)
        return fail_type (encoder, type, node);
      mill_avro_append_long (encoder->out, index);
      return TRUE;
    case MILL_AVRO_UNION:
      return encode_union (encoder, type, node);
    case MILL_AVRO_RECORD:
    case MILL_AVRO_ARRAY:
    case MILL_AVRO_MAP:
      return encode_nested (encoder, type, node);
    default:
      return encode_number (encoder->out, type, node) || fail_type (encoder, type, node);
    }
}

static gboolean
run (Encoder *encoder, const MillAvroType *type, Node *node, GError **error)
{
  const gsize start = encoder->out->size_bytes;

  encoder->effort_left = MILL_LIMIT_EMPTY_ITEMS + 16 * (gint64) node->n_nodes;
  const gboolean ok = encode (encoder, type, node) && encoder->effort_left >= 0;
  if (encoder->values.data)
    mill_buffer_clear (&encoder->values);
  if (ok)
    return TRUE;

  encoder->out->size_bytes = start;
  mill_avro_error_path_finish (&encoder->error_path, &encoder->error);
  if (encoder->effort_left < 0)
    {
      g_clear_error (&encoder->error);
      fail (
          encoder, node,
          _ ("its defaults and unwrapped unions take more than the limit of %d steps to work out"),
          MILL_LIMIT_EMPTY_ITEMS);
    }
  g_propagate_error (error, encoder->error);
  return FALSE;
}

gboolean
mill_avro_encode_datum (const MillAvroType *type,
                        const MillAvroJsonNode *value,
                        MillBuffer *out,
                        const char **fault,
                        GError **error)
{
  Encoder encoder = { .out = out };
  const gboolean ok = run (&encoder, type, value, error);

  *fault = encoder.fault;
  return ok;
}

gboolean
mill_avro_encode_default (const MillAvroField *field, MillBuffer *out, GError **error)
{
  Encoder encoder = { .out = out, .is_default = TRUE };

  return run (&encoder, field->type, field->default_value, error);
}
