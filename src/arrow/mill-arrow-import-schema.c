/* From an Arrow schema to a layout, and to the nodes that say how to read its arrays. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-arrow-import-private.h"
#include "mill-arrow.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-storage.h"
#include "mill-zone.h"

/* Arrow's own readers stop at 64. A map takes two levels. */
#define MAX_DEPTH 256

/* A format that ends in a colon goes on with parameters. */
static const struct
{
  const char *format;
  MillStorage storage;
  MillArrowLayout layout;
  gsize width;
  gboolean is_unsigned;
  gint64 factor;
} formats[] = {
  { "n", MILL_STORAGE_UTF8, MILL_ARROW_NULL },
  { "b", MILL_STORAGE_BOOLEAN, MILL_ARROW_BITS },
  { "c", MILL_STORAGE_INT32, MILL_ARROW_INTEGERS, 1 },
  { "C", MILL_STORAGE_INT32, MILL_ARROW_INTEGERS, 1, TRUE },
  { "s", MILL_STORAGE_INT32, MILL_ARROW_INTEGERS, 2 },
  { "S", MILL_STORAGE_INT32, MILL_ARROW_INTEGERS, 2, TRUE },
  { "i", MILL_STORAGE_INT32, MILL_ARROW_FIXED, 4 },
  { "I", MILL_STORAGE_INT64, MILL_ARROW_INTEGERS, 4, TRUE },
  { "l", MILL_STORAGE_INT64, MILL_ARROW_FIXED, 8 },
  { "L", MILL_STORAGE_DECIMAL128, MILL_ARROW_INTEGERS, 8, TRUE },
  { "e", MILL_STORAGE_FLOAT32, MILL_ARROW_HALF_FLOATS, 2 },
  { "f", MILL_STORAGE_FLOAT32, MILL_ARROW_FIXED, 4 },
  { "g", MILL_STORAGE_FLOAT64, MILL_ARROW_FIXED, 8 },
  { "z", MILL_STORAGE_BINARY, MILL_ARROW_BYTES, 4 },
  { "Z", MILL_STORAGE_BINARY, MILL_ARROW_BYTES, 8 },
  { "vz", MILL_STORAGE_BINARY, MILL_ARROW_BYTE_VIEWS },
  { "w:", MILL_STORAGE_BINARY, MILL_ARROW_FIXED_BYTES },
  { "u", MILL_STORAGE_UTF8, MILL_ARROW_BYTES, 4 },
  { "U", MILL_STORAGE_UTF8, MILL_ARROW_BYTES, 8 },
  { "vu", MILL_STORAGE_UTF8, MILL_ARROW_BYTE_VIEWS },
  { "d:", MILL_STORAGE_DECIMAL128, MILL_ARROW_FIXED },
  { "tdD", MILL_STORAGE_DATE32, MILL_ARROW_FIXED, 4 },
  { "tdm", MILL_STORAGE_DATE32, MILL_ARROW_INTEGERS, 8, .factor = -86400000 },
  { "tts", MILL_STORAGE_TIME32_MILLIS, MILL_ARROW_INTEGERS, 4, .factor = 1000 },
  { "ttm", MILL_STORAGE_TIME32_MILLIS, MILL_ARROW_FIXED, 4 },
  { "ttu", MILL_STORAGE_TIME64_MICROS, MILL_ARROW_FIXED, 8 },
  { "ttn", MILL_STORAGE_TIME64_NANOS, MILL_ARROW_FIXED, 8 },
  { "tss:", MILL_STORAGE_TIMESTAMP_MILLIS, MILL_ARROW_INTEGERS, 8, .factor = 1000 },
  { "tsm:", MILL_STORAGE_TIMESTAMP_MILLIS, MILL_ARROW_FIXED, 8 },
  { "tsu:", MILL_STORAGE_TIMESTAMP_MICROS, MILL_ARROW_FIXED, 8 },
  { "tsn:", MILL_STORAGE_TIMESTAMP_NANOS, MILL_ARROW_FIXED, 8 },
  { "+s", MILL_STORAGE_STRUCT, MILL_ARROW_STRUCT },
  { "+l", MILL_STORAGE_LIST, MILL_ARROW_LIST, 4 },
  { "+L", MILL_STORAGE_LIST, MILL_ARROW_LIST, 8 },
  { "+vl", MILL_STORAGE_LIST, MILL_ARROW_LIST_VIEWS, 4 },
  { "+vL", MILL_STORAGE_LIST, MILL_ARROW_LIST_VIEWS, 8 },
  { "+w:", MILL_STORAGE_LIST, MILL_ARROW_FIXED_LIST },
  { "+m", MILL_STORAGE_MAP, MILL_ARROW_LIST, 4 },
  { "+ud:", MILL_STORAGE_UNION, MILL_ARROW_DENSE_UNION },
  { "+us:", MILL_STORAGE_UNION, MILL_ARROW_SPARSE_UNION },
  { "+r", MILL_STORAGE_STRUCT, MILL_ARROW_RUNS },
};

static void
free_node (gpointer data)
{
  MillArrowNode *node = data;

  g_ptr_array_unref (node->children);
  g_free (node->branches);
  g_free (node->name);
  g_free (node);
}

static MillArrowNode *
new_node (void)
{
  MillArrowNode *node = g_new0 (MillArrowNode, 1);

  node->children = g_ptr_array_new_with_free_func (free_node);
  return node;
}

/* Reads at most @max_numbers with commas between them. Returns their number, or -1. */
static int
parse_numbers (const char *text, gint64 *numbers, guint max_numbers)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  guint n = 0;

  for (; parts[n]; n++)
    if (n == max_numbers
        || !g_ascii_string_to_signed (parts[n], 10, G_MININT32, G_MAXINT32, &numbers[n], NULL))
      return -1;
  return (int) n;
}

static MillField *
new_decimal (MillArrowNode *node, const char *parameters)
{
  enum
  {
    DIGITS,
    SCALE,
    BITS
  };
  gint64 n[] = { [BITS] = 128 };

  if (parse_numbers (parameters, n, G_N_ELEMENTS (n)) < 2 || n[DIGITS] < 1
      || n[DIGITS] > (n[BITS] == 256 ? MILL_DECIMAL256_DIGITS : MILL_DECIMAL128_DIGITS)
      || ABS (n[SCALE]) > MILL_LIMIT_DECIMAL_DIGITS
      || (n[BITS] != 32 && n[BITS] != 64 && n[BITS] != 128 && n[BITS] != 256))
    return NULL;

  MillField *field = mill_field_new_decimal (node->name, (int) n[DIGITS], (int) n[SCALE]);

  node->width = (gsize) n[BITS] / 8;
  if (n[BITS] == 256)
    field->storage = MILL_STORAGE_DECIMAL256;
  else if (n[BITS] < 128)
    node->layout = MILL_ARROW_INTEGERS;
  return field;
}

static gboolean
parse_type_ids (MillArrowNode *node, const char *parameters, gint64 n_children)
{
  gint64 ids[MILL_ARROW_N_TYPE_IDS];

  if (n_children < 1 || parse_numbers (parameters, ids, G_N_ELEMENTS (ids)) != n_children)
    return FALSE;
  node->branches = g_new0 (guint8, MILL_ARROW_N_TYPE_IDS);
  for (gint64 i = 0; i < n_children; i++)
    {
      if (ids[i] < 0 || ids[i] >= MILL_ARROW_N_TYPE_IDS || node->branches[ids[i]])
        return FALSE;
      node->branches[ids[i]] = (guint8) (i + 1);
    }
  return TRUE;
}

/* An instant in a zone that is unknown here is still the same instant. */
static void
set_zone (MillField *field, const char *name)
{
  g_autoptr (GTimeZone) zone = *name ? mill_zone_new (name, NULL) : NULL;

  field->is_local = !*name;
  field->timezone = zone ? g_strdup (name) : NULL;
}

/* With no children yet. NULL if the format is unknown or malformed. */
static MillField *
parse_format (MillArrowNode *node, const struct ArrowSchema *schema)
{
  const char *colon = strchr (schema->format, ':');
  const char *parameters = colon ? colon + 1 : schema->format + strlen (schema->format);
  g_autofree char *head = g_strndup (schema->format, (gsize) (parameters - schema->format));
  gsize i = 0;
  gint64 width;

  while (!g_str_equal (head, formats[i].format))
    if (++i == G_N_ELEMENTS (formats))
      return NULL;
  node->layout = formats[i].layout;
  node->width = formats[i].width;
  node->is_unsigned = formats[i].is_unsigned;
  node->factor = formats[i].factor ?: 1;

  if (formats[i].storage == MILL_STORAGE_DECIMAL128)
    return colon ? new_decimal (node, parameters)
                 : mill_field_new_decimal (node->name, strlen ("18446744073709551615"), 0);
  if (node->layout == MILL_ARROW_FIXED_BYTES || node->layout == MILL_ARROW_FIXED_LIST)
    {
      if (parse_numbers (parameters, &width, 1) != 1 || width < 0)
        return NULL;
      node->width = (gsize) width;
    }
  if (formats[i].storage == MILL_STORAGE_UNION
      && !parse_type_ids (node, parameters, schema->n_children))
    return NULL;

  MillField *field = mill_field_new (node->name, formats[i].storage);

  if (field->type == MILL_ROW_TIMESTAMP)
    set_zone (field, parameters);
  return field;
}

static void
set_storage (MillField *field, MillStorage storage)
{
  field->storage = storage;
  field->type = mill_storages[storage].type;
}

/* Moves *@at past a size and that many bytes. NULL if those are no text. */
static char *
dup_metadata_text (const char **at)
{
  gint32 size;

  memcpy (&size, *at, sizeof size);
  *at += sizeof size + MAX (size, 0);
  return size >= 0 && g_utf8_validate (*at - size, size, NULL) ? g_strndup (*at - size, size)
                                                               : NULL;
}

static void
read_metadata (MillField *field, const char *at)
{
  gint32 n_entries;

  memcpy (&n_entries, at, sizeof n_entries);
  at += sizeof n_entries;
  for (gint32 i = 0; i < n_entries; i++)
    {
      g_autofree char *key = dup_metadata_text (&at);
      g_autofree char *value = dup_metadata_text (&at);

      if (!key || !value)
        continue;
      if (g_str_equal (key, MILL_ARROW_EXTENSION_KEY))
        field->is_json
            = field->storage == MILL_STORAGE_UTF8 && g_str_equal (value, MILL_ARROW_JSON_EXTENSION);
      else if (g_str_equal (key, MILL_ARROW_UNION_KEY))
        {
          if (field->storage == MILL_STORAGE_STRUCT && field->n_children > 0)
            set_storage (field, MILL_STORAGE_UNION);
        }
      else if (!g_str_has_prefix (key, "ARROW:"))
        mill_field_set_metadata (field, key, value);
    }
}

static MillField *read_field (MillArrowNode *node,
                              const struct ArrowSchema *schema,
                              guint depth,
                              guint *n_fields,
                              GError **error);

static gboolean
read_child (MillArrowNode *node,
            const struct ArrowSchema *child,
            guint depth,
            guint *n_fields,
            MillLayout *fields,
            GError **error)
{
  MillArrowNode *child_node = new_node ();

  g_ptr_array_add (node->children, child_node);

  MillField *field = read_field (child_node, child, depth + 1, n_fields, error);

  if (field)
    mill_layout_add (fields, field);
  return field != NULL;
}

static gboolean
is_integer (const MillArrowNode *node, const char *format)
{
  return format[0] && !format[1] && strchr ("cCsSiIlL", format[0]) && node->children->len == 0;
}

static gboolean
has_fitting_children (const MillArrowNode *node,
                      const MillField *field,
                      const struct ArrowSchema *schema)
{
  if (schema->dictionary)
    return schema->n_children == 0;
  if (node->layout == MILL_ARROW_RUNS)
    return schema->n_children == 2
           && is_integer (mill_arrow_node_get_child (node, 0), schema->children[0]->format);
  if (field->storage == MILL_STORAGE_MAP)
    return schema->n_children == 1 && schema->children[0]->n_children == 2
           && mill_arrow_node_get_child (node, 0)->layout == MILL_ARROW_STRUCT;
  if (field->storage == MILL_STORAGE_LIST)
    return schema->n_children == 1;
  return mill_storage_is_nested (field->storage) || schema->n_children == 0;
}

/* Takes @field, and gives it or its replacement the fields of the array's @children. */
static MillField *
adopt (const MillArrowNode *node, MillField *field, const MillLayout *children)
{
  const guint n_children = mill_layout_get_n_fields (children);

  if (n_children == 0)
    return field;

  const MillField *last = mill_layout_get_field (children, n_children - 1);

  if (node->layout == MILL_ARROW_DICTIONARY || node->layout == MILL_ARROW_RUNS)
    {
      mill_field_free (field);
      field = mill_field_copy (last);
      mill_field_set_name (field, node->name);
      return field;
    }
  if (field->storage == MILL_STORAGE_MAP && last->children[0]->storage == MILL_STORAGE_UTF8)
    {
      mill_field_add_child (field, mill_field_copy (last->children[0]));
      mill_field_add_child (field, mill_field_copy (last->children[1]));
      return field;
    }

  /* A map with keys that are no text is a list of its entries. */
  if (field->storage == MILL_STORAGE_MAP)
    set_storage (field, MILL_STORAGE_LIST);
  for (guint i = 0; i < n_children; i++)
    mill_field_add_child (field, mill_field_copy (mill_layout_get_field (children, i)));
  return field;
}

static gsize
count_slot_bytes (const MillField *field)
{
  gsize n_bytes = MAX (mill_storage_get_width_bytes (field->storage), sizeof (gint32));

  for (guint i = 0; !mill_storage_is_collection (field->storage) && i < field->n_children; i++)
    n_bytes += count_slot_bytes (field->children[i]);
  return n_bytes;
}

static gboolean
check_schema (const struct ArrowSchema *schema, guint depth, guint n_fields, GError **error)
{
  if (!schema || !schema->release || !schema->format || schema->n_children < 0
      || (schema->n_children > 0 && !schema->children))
    return mill_fail (error, _ ("the Arrow schema is malformed or was released"));
  if (depth > MAX_DEPTH || n_fields > MILL_LIMIT_COLUMNS)
    return mill_fail (error, _ ("the Arrow schema passes the limit of %d levels or %d fields"),
                      MAX_DEPTH, MILL_LIMIT_COLUMNS);
  if (schema->name && !g_utf8_validate (schema->name, -1, NULL))
    return mill_fail_quoting (error, _ ("%s is not UTF-8"), schema->name);
  return TRUE;
}

static MillField *
read_type (MillArrowNode *node,
           const struct ArrowSchema *schema,
           guint depth,
           guint *n_fields,
           GError **error)
{
  g_autoptr (MillField) field = parse_format (node, schema);
  g_autoptr (MillLayout) children = mill_layout_new ();

  if (!field || (schema->dictionary && !is_integer (node, schema->format)))
    {
      mill_fail_quoting (
          error,
          g_str_has_prefix (schema->format, "tD") || g_str_has_prefix (schema->format, "ti")
              ? _ (
                  "no row type holds Arrow’s durations and intervals (%s); cast the column to an integer")
              : _ ("%s is not the format of an Arrow type"),
          schema->format);
      return NULL;
    }
  for (gint64 i = 0; i < schema->n_children; i++)
    if (!read_child (node, schema->children[i], depth, n_fields, children, error))
      return NULL;
  if (!has_fitting_children (node, field, schema))
    {
      mill_fail_quoting (error, _ ("its children do not fit the Arrow format %s"), schema->format);
      return NULL;
    }
  if (schema->dictionary)
    {
      node->layout = MILL_ARROW_DICTIONARY;
      if (!read_child (node, schema->dictionary, depth, n_fields, children, error))
        return NULL;
    }
  return adopt (node, g_steal_pointer (&field), children);
}

static MillField *
read_field (MillArrowNode *node,
            const struct ArrowSchema *schema,
            guint depth,
            guint *n_fields,
            GError **error)
{
  if (!check_schema (schema, depth, (*n_fields)++, error))
    return NULL;
  node->name = g_strdup (depth > 0 && schema->name ? schema->name : "");

  MillField *field = read_type (node, schema, depth, n_fields, error);

  if (!field)
    {
      if (*node->name)
        mill_fail_at (error, node->name);
      return NULL;
    }
  if (schema->metadata && depth > 0)
    read_metadata (field, schema->metadata);
  node->slot_bytes = count_slot_bytes (field);
  return field;
}

MillArrowImporter *
mill_arrow_importer_new (const struct ArrowSchema *schema, GError **error)
{
  g_autoptr (MillArrowImporter) importer = g_new (MillArrowImporter, 1);
  guint n_fields = 0;

  *importer = (MillArrowImporter){ new_node (), mill_layout_new () };

  g_autoptr (MillField) root = read_field (importer->root, schema, 0, &n_fields, error);

  if (!root)
    return NULL;
  if (importer->root->layout != MILL_ARROW_STRUCT)
    {
      mill_fail_quoting (error, _ ("rows are an Arrow struct, and this has the format %s"),
                         schema->format);
      return NULL;
    }
  for (guint i = 0; i < root->n_children; i++)
    mill_layout_add (importer->layout, mill_field_copy (root->children[i]));
  return g_steal_pointer (&importer);
}

void
mill_arrow_importer_free (MillArrowImporter *importer)
{
  free_node (importer->root);
  mill_layout_unref (importer->layout);
  g_free (importer);
}

MillLayout *
mill_arrow_importer_get_layout (const MillArrowImporter *importer)
{
  return importer->layout;
}
