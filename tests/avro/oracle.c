#include "oracle.h"

#include <math.h>
#include <stdlib.h>

Node
node_new (const Type *type, avro_value_t value)
{
  avro_value_t branch;
  int index;

  if (type->kind != KIND_UNION)
    return (Node){ type->kind == KIND_NULL ? NULL : type, value };
  MUST (avro_value_get_discriminant (&value, &index));
  MUST (avro_value_get_current_branch (&value, &branch));
  return node_new (type->children[index], branch);
}

static Kind
kind_of (Node node)
{
  return node.type != NULL ? node.type->kind : KIND_NULL;
}

gboolean
node_is_collection (Node node)
{
  return kind_of (node) == KIND_ARRAY || kind_of (node) == KIND_MAP;
}

gsize
node_get_size (Node node)
{
  size_t size;

  MUST (avro_value_get_size (&node.value, &size));
  return size;
}

Node
node_get_child (Node node, gsize index, const char **key)
{
  avro_value_t child;

  MUST (avro_value_get_by_index (&node.value, index, &child, key));
  return node_new (node.type->children[node_is_collection (node) ? 0 : index], child);
}

static Node
take_step (Node node, Step step)
{
  const Kind wanted = step.kind == STEP_FIELD   ? KIND_RECORD
                      : step.kind == STEP_INDEX ? KIND_ARRAY
                                                : KIND_MAP;
  const gsize size = kind_of (node) == wanted ? node_get_size (node) : 0;

  for (gsize i = 0; i < size; i++)
    {
      const char *key = NULL;
      const Node child = node_get_child (node, i, &key);

      if (wanted == KIND_MAP ? g_str_equal (key, map_keys[step.number]) : i == step.number)
        return child;
    }
  return (Node){ NULL };
}

Node
node_follow (Node node, const Step **steps)
{
  for (; (*steps)->kind != STEP_END && (*steps)->kind != STEP_COLLECT; ++*steps)
    node = take_step (node, **steps);
  return node;
}

/* Scalars. */

static const guint8 *
bytes_of (Node node, size_t *size)
{
  const void *bytes = NULL;

  if (kind_of (node) == KIND_FIXED)
    MUST (avro_value_get_fixed (&node.value, &bytes, size));
  else
    MUST (avro_value_get_bytes (&node.value, &bytes, size));
  return *size > 0 ? bytes : (const guint8 *) "";
}

/* For a decimal, the unscaled value. */
static gint64
integer_of (Node node)
{
  int32_t narrow = 0;
  int64_t wide = 0;
  size_t size;

  if (kind_of (node) == KIND_DECIMAL)
    {
      const guint8 *bytes = bytes_of (node, &size);

      wide = bytes[0] < 0x80 ? 0 : -1;
      for (size_t i = 0; i < size; i++)
        wide = (guint64) wide << 8 | bytes[i];
      return wide;
    }
  switch (avro_value_get_type (&node.value))
    {
    case AVRO_BOOLEAN:
      MUST (avro_value_get_boolean (&node.value, &narrow));
      return narrow;
    case AVRO_ENUM:
      MUST (avro_value_get_enum (&node.value, &narrow));
      return narrow;
    case AVRO_INT32:
      MUST (avro_value_get_int (&node.value, &narrow));
      return narrow;
    default:
      MUST (avro_value_get_long (&node.value, &wide));
      return wide;
    }
}

static gboolean
is_number (Node node)
{
  return kind_of (node) == KIND_FLOAT || kind_of (node) == KIND_DOUBLE;
}

static double
number_of (Node node)
{
  float narrow = 0;
  double wide = 0;

  if (!is_number (node))
    return integer_of (node);
  if (kind_of (node) == KIND_DOUBLE)
    {
      MUST (avro_value_get_double (&node.value, &wide));
      return wide;
    }
  MUST (avro_value_get_float (&node.value, &narrow));
  return narrow;
}

static gboolean
number_matches (double got, Node node)
{
  const double wanted = number_of (node);

  if (kind_of (node) == KIND_FLOAT)
    got = (float) got;
  return isnan (wanted) ? isnan (got) : got == wanted && !signbit (got) == !signbit (wanted);
}

static void
append_instant (GString *text, gint64 micros, const char *format, gsize n_chars)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) instant = g_date_time_add (epoch, micros);
  g_autofree char *whole = g_date_time_format (instant, format);

  g_string_append_len (text, whole, n_chars);
}

static void
append_decimal (GString *text, gint64 unscaled)
{
  const guint64 size = unscaled < 0 ? -(guint64) unscaled : (guint64) unscaled;

  g_string_append_printf (text, "%s%" G_GUINT64_FORMAT ".%02u", unscaled < 0 ? "-" : "", size / 100,
                          (guint) (size % 100));
}

/* The default text of a scalar that is no float or double. */
static GString *
text_of (Node node)
{
  GString *text = g_string_new (NULL);
  g_autofree char *base64 = NULL;
  const char *chars;
  size_t size;

  switch (kind_of (node))
    {
    case KIND_BOOLEAN:
      return g_string_append (text, integer_of (node) ? "true" : "false");
    case KIND_STRING:
      MUST (avro_value_get_string (&node.value, &chars, &size));
      return g_string_append_len (text, chars, size - 1);
    case KIND_BYTES:
    case KIND_FIXED:
      chars = (const char *) bytes_of (node, &size);
      base64 = g_base64_encode ((const guchar *) chars, size);
      return g_string_append (text, base64);
    case KIND_DATE:
      append_instant (text, integer_of (node) * G_TIME_SPAN_DAY, "%F", 10);
      return text;
    case KIND_TIME_MILLIS:
      append_instant (text, integer_of (node) * 1000, "%T.%f", 12);
      return text;
    case KIND_TIMESTAMP_MILLIS:
      append_instant (text, integer_of (node) * 1000, "%F %T.%f", 23);
      return text;
    case KIND_TIMESTAMP_MICROS:
      append_instant (text, integer_of (node), "%F %T.%f", 26);
      return text;
    case KIND_DECIMAL:
      append_decimal (text, integer_of (node));
      return text;
    default:
      g_string_printf (text, "%s%" G_GINT64_FORMAT, kind_of (node) == KIND_ENUM ? "S" : "",
                       integer_of (node));
      return text;
    }
}

static gboolean
text_matches (const GString *got, Node node)
{
  if (is_number (node))
    {
      char *end;
      const double number
          = kind_of (node) == KIND_FLOAT ? strtof (got->str, &end) : strtod (got->str, &end);

      return *end == '\0' && number_matches (number, node);
    }

  g_autoptr (GString) wanted = text_of (node);
  return g_string_equal (got, wanted);
}

/* JSON text in plain style. Each function moves @pos over what it has matched. */

static gboolean
eat (const char **pos, const char *token)
{
  if (strncmp (*pos, token, strlen (token)) != 0)
    return FALSE;
  *pos += strlen (token);
  return TRUE;
}

static gboolean
eat_string (const char **pos, GString *text)
{
  static const char escapes[] = "\"\"\\\\//b\bf\fn\nr\rt\t";

  if (!eat (pos, "\""))
    return FALSE;
  while (!eat (pos, "\""))
    {
      if ((guchar) (**pos) < 0x20)
        return FALSE;
      if (eat (pos, "\\u"))
        {
          g_autofree char *digits = g_strndup (*pos, 4);

          g_string_append_unichar (text, strtoul (digits, NULL, 16));
          *pos += strlen (digits);
        }
      else if (eat (pos, "\\"))
        g_string_append_c (text, strchr (escapes, *(*pos)++)[1]);
      else
        g_string_append_c (text, *(*pos)++);
    }
  return TRUE;
}

static gboolean
eat_scalar (const char **pos, Node node)
{
  const Kind kind = kind_of (node);
  g_autoptr (GString) text = g_string_new (NULL);

  if (kind == KIND_BOOLEAN || kind == KIND_INT || kind == KIND_LONG
      || (is_number (node) && isfinite (number_of (node))))
    {
      g_string_append_len (text, *pos, strcspn (*pos, ",]}"));
      *pos += text->len;
    }
  else if (!eat_string (pos, text))
    return FALSE;
  return text_matches (text, node);
}

/* With @rest, the elements as a list, each followed along those steps. */
static gboolean
eat_value (const char **pos, Node node, const Step *rest)
{
  if (node.type == NULL)
    return eat (pos, "null");
  if (node.type->kind < KIND_ARRAY)
    return eat_scalar (pos, node);

  const gboolean is_list = rest != NULL || node.type->kind == KIND_ARRAY;
  if (!eat (pos, is_list ? "[" : "{"))
    return FALSE;

  /* A record may start with the name of its branch. */
  g_autofree char *branch
      = g_strdup_printf ("\"@type\":\"T%u\"%s", node.type->id, node.type->size ? "," : "");
  if (node.type->kind == KIND_RECORD)
    eat (pos, branch);
  for (gsize i = 0; i < node_get_size (node); i++)
    {
      g_autoptr (GString) name = g_string_new (NULL);
      const Step *steps = rest;
      const char *key = NULL;
      const Node child = node_get_child (node, i, &key);

      if (i > 0 && !eat (pos, ","))
        return FALSE;
      if (!is_list && !(eat_string (pos, name) && g_str_equal (name->str, key) && eat (pos, ":")))
        return FALSE;
      if (!eat_value (pos, steps ? node_follow (child, &steps) : child, NULL))
        return FALSE;
    }
  return eat (pos, is_list ? "]" : "}");
}

static gboolean
utf8_matches (const MillColumn *column, gsize row, Node node, const Step *rest)
{
  gsize size;
  const guint8 *bytes = mill_column_get_bytes (column, row, &size);
  g_autoptr (GString) got = g_string_new_len ((const char *) bytes, size);
  const char *pos = got->str;

  if (kind_of (node) < KIND_ARRAY)
    return text_matches (got, node);
  return eat_value (&pos, node, rest) && pos == got->str + got->len;
}

static gboolean value_matches (const MillField *field,
                               const MillColumn *column,
                               gsize row,
                               Node node,
                               const Step *rest);

static gboolean
child_matches (const MillField *field, const MillColumn *column, guint index, gsize row, Node node)
{
  return value_matches (field->children[index], column->children[index], row, node, NULL);
}

static gboolean
record_matches (const MillField *field, const MillColumn *column, gsize row, Node node)
{
  if (node.type != NULL
      && (kind_of (node) != KIND_RECORD || node_get_size (node) != field->n_children))
    return FALSE;
  for (guint i = 0; i < field->n_children; i++)
    {
      const char *name = field->children[i]->name;
      const Node child = node.type != NULL ? node_get_child (node, i, &name) : node;

      if (!g_str_equal (name, field->children[i]->name)
          || !child_matches (field, column, i, row, child))
        return FALSE;
    }
  return TRUE;
}

static gboolean
union_matches (const MillField *field, const MillColumn *column, gsize row, Node node)
{
  guint n_live = 0;

  for (guint i = 0; i < field->n_children; i++)
    if (!mill_column_is_null (column->children[i], row)
        && (n_live++ > 0 || !child_matches (field, column, i, row, node)))
      return FALSE;
  return n_live == (node.type != NULL);
}

/* With @rest, a List of the elements, each followed along those steps. */
static gboolean
collection_matches (const MillField *field,
                    const MillColumn *column,
                    gsize row,
                    Node node,
                    const Step *rest)
{
  const gboolean is_map = field->storage == MILL_STORAGE_MAP;
  gsize n_elements, size;
  const gsize first = mill_column_get_elements (column, row, &n_elements);

  if (n_elements != (node_is_collection (node) ? node_get_size (node) : 0)
      || (node.type != NULL && rest == NULL && kind_of (node) != (is_map ? KIND_MAP : KIND_ARRAY)))
    return FALSE;
  for (gsize i = 0; i < n_elements; i++)
    {
      const Step *steps = rest;
      const char *key = NULL;
      const Node child = node_get_child (node, i, &key);
      const guint8 *got
          = is_map ? mill_column_get_bytes (column->children[0], first + i, &size) : NULL;

      if ((is_map && (size != strlen (key) || memcmp (got, key, size) != 0))
          || !child_matches (field, column, is_map, first + i,
                             steps ? node_follow (child, &steps) : child))
        return FALSE;
    }
  return TRUE;
}

static gboolean
json_matches (const MillColumn *column, gsize row, Node node)
{
  gsize size;
  const guint8 *bytes = mill_column_get_bytes (column, row, &size);
  g_autofree char *got = g_strndup ((const char *) bytes, size);
  const char *pos = got;

  return eat_value (&pos, node, NULL) && pos == got + size;
}

static gboolean
value_matches (const MillField *field,
               const MillColumn *column,
               gsize row,
               Node node,
               const Step *rest)
{
  const gboolean is_null = node.type == NULL || (rest != NULL && !node_is_collection (node));
  const guint8 *got, *wanted;
  gsize n_got, n_wanted;
  __int128 unscaled;

  if (is_null != mill_column_is_null (column, row))
    return FALSE;
  if (column->storage == MILL_STORAGE_STRUCT)
    return record_matches (field, column, row, node);
  if (column->storage == MILL_STORAGE_UNION)
    return union_matches (field, column, row, node);
  if (mill_storage_is_collection (column->storage))
    return collection_matches (field, column, row, is_null ? (Node){ NULL } : node, rest);
  if (is_null)
    return TRUE;
  switch (column->storage)
    {
    case MILL_STORAGE_UTF8:
      return field->is_json ? json_matches (column, row, node)
                            : utf8_matches (column, row, node, rest);
    case MILL_STORAGE_FLOAT32:
    case MILL_STORAGE_FLOAT64:
      return number_matches (mill_column_get_number (column, row), node);
    case MILL_STORAGE_BOOLEAN:
      return mill_column_get_boolean (column, row) == integer_of (node);
    case MILL_STORAGE_BINARY:
      got = mill_column_get_bytes (column, row, &n_got);
      wanted = bytes_of (node, &n_wanted);
      return n_got == n_wanted && memcmp (got, wanted, n_got) == 0;
    case MILL_STORAGE_DECIMAL128:
      memcpy (&unscaled, column->values.data + row * sizeof unscaled, sizeof unscaled);
      return field->scale == DECIMAL_SCALE
             && unscaled
                    == (__int128) integer_of (node) * (kind_of (node) == KIND_DECIMAL ? 1 : 100);
    case MILL_STORAGE_TIMESTAMP_MICROS:
      return mill_column_get_integer (column, row)
             == integer_of (node) * (kind_of (node) == KIND_TIMESTAMP_MILLIS ? 1000 : 1);
    default:
      return mill_column_get_integer (column, row) == integer_of (node);
    }
}

gboolean
cell_matches (const MillBatch *batch, guint index, gsize row, Node node, const Step *steps)
{
  node = node_follow (node, &steps);
  return value_matches (mill_layout_get_field (batch->layout, index), batch->columns[index], row,
                        node, steps->kind == STEP_COLLECT ? steps + 1 : NULL);
}

MillStorage
kind_get_storage (Kind kind)
{
  static const MillStorage storages[KIND_UNION] = {
    [KIND_BOOLEAN] = MILL_STORAGE_BOOLEAN,
    [KIND_INT] = MILL_STORAGE_INT32,
    [KIND_LONG] = MILL_STORAGE_INT64,
    [KIND_FLOAT] = MILL_STORAGE_FLOAT32,
    [KIND_DOUBLE] = MILL_STORAGE_FLOAT64,
    [KIND_BYTES] = MILL_STORAGE_BINARY,
    [KIND_FIXED] = MILL_STORAGE_BINARY,
    [KIND_DATE] = MILL_STORAGE_DATE32,
    [KIND_TIME_MILLIS] = MILL_STORAGE_TIME32_MILLIS,
    [KIND_TIMESTAMP_MILLIS] = MILL_STORAGE_TIMESTAMP_MILLIS,
    [KIND_TIMESTAMP_MICROS] = MILL_STORAGE_TIMESTAMP_MICROS,
    [KIND_DECIMAL] = MILL_STORAGE_DECIMAL128,
    [KIND_ARRAY] = MILL_STORAGE_LIST,
    [KIND_MAP] = MILL_STORAGE_MAP,
    [KIND_RECORD] = MILL_STORAGE_STRUCT,
  };

  G_STATIC_ASSERT (MILL_STORAGE_UTF8 == 0);
  return storages[kind];
}
