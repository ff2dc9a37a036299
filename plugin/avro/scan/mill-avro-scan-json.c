/* Parses the JSON text that a string or bytes holds, and marks the wanted values in it. */

#include "config.h"

#include "mill-avro-scan-private.h"
#include "mill-limits.h"

typedef const MillJsonNode Node;

/* An object's member may be named twice, and then the last counts. */
static Node *
find_member (Node *object, const char *key, gsize key_bytes)
{
  Node *found = NULL;

  for (Node *name = object + 1; name < mill_json_node_next (object);
       name = mill_json_node_next (name + 1))
    {
      g_auto (MillBuffer) text = { 0 };

      if (name->has_escapes)
        mill_json_node_append_string (name, &text);
      if (mill_avro_compare_keys (key, key_bytes,
                                  name->has_escapes ? (const char *) text.data : name->text,
                                  name->has_escapes ? text.size_bytes : name->length)
          == 0)
        found = name + 1;
    }
  return found;
}

static Node *
find_child (Node *node, const char *key, gsize key_bytes)
{
  gint64 index;

  if (node->kind == MILL_JSON_OBJECT)
    return find_member (node, key, key_bytes);
  if (node->kind != MILL_JSON_ARRAY || !mill_avro_key_to_index (key, key_bytes, &index) || index < 0
      || index >= node->length)
    return NULL;
  for (node++; index > 0; index--)
    node = mill_json_node_next (node);
  return node;
}

/* NULL where there is nothing, or null. */
static Node *
follow (const MillAvroScan *scan, Node *node, const MillAvroPathSegment *steps, guint n_steps)
{
  const guint32 row = scan->cursor->segment->input_row;

  for (const MillAvroPathSegment *step = steps; node && step < steps + n_steps; step++)
    {
      const char *key = step->key;
      gsize key_bytes = key ? strlen (key) : 0;

      if (step->parts && !mill_column_is_null (scan->operands[step->number], row))
        key = (const char *) mill_column_get_bytes (scan->operands[step->number], row, &key_bytes);
      node = key ? find_child (node, key, key_bytes) : NULL;
    }
  return node && node->kind != MILL_JSON_NULL ? node : NULL;
}

/* Rows for @count elements under @row, or NULL if there would be too many. */
static guint32 *
add_elements (MillAvroScan *scan, guint level, gsize count, guint32 *row)
{
  const MillAvroTable *table = &scan->plan->tables[level];
  const gsize n_cells = scan->tables[level].size_bytes / sizeof (guint32);

  if (n_cells + count * table->n_slots > MILL_LIMIT_EXPANDED_CELLS)
    {
      scan->is_overfull = TRUE;
      return NULL;
    }
  row[table->link_slot] = (guint32) n_cells;
  row[table->link_slot + 1] = (guint32) count;
  return mill_avro_scan_add_rows (scan, level, count);
}

/* Every column below gets a value that cannot be read, in one element of each level. */
static gboolean
mark_fault (MillAvroScan *scan, const MillAvroJsonLevel *level, gsize at, guint32 *row)
{
  row[level->fault_slot] = (guint32) at;
  for (const MillAvroJsonLevel *inner = level->inner; inner < level->inner + level->n_inner;
       inner++)
    {
      guint32 *element = add_elements (scan, inner->number, 1, row);

      if (!element || !mark_fault (scan, inner, at, element))
        return FALSE;
    }
  return TRUE;
}

static gboolean mark_values (MillAvroScan *scan,
                             const MillAvroJsonLevel *level,
                             Node *value,
                             Node *key,
                             gsize text_bytes,
                             guint32 *row);

static gboolean
expand (MillAvroScan *scan,
        const MillAvroJsonLevel *level,
        Node *container,
        gsize text_bytes,
        guint32 *row)
{
  const MillAvroTable *table = &scan->plan->tables[level->number];
  const gboolean is_object = container->kind == MILL_JSON_OBJECT;
  guint32 *element = add_elements (scan, level->number, container->length, row);
  Node *child = container + 1;

  for (guint32 i = 0; element && i < container->length; i++, element += table->n_slots)
    {
      if (table->index_slot != MILL_AVRO_NO_SLOT)
        element[table->index_slot] = i + 1;
      if (!mark_values (scan, level, child + is_object, is_object ? child : NULL, text_bytes,
                        element))
        return FALSE;
      child = mill_json_node_next (child + is_object);
    }
  return element != NULL;
}

/* @key is the name that @value has in an object that is expanded, or NULL. */
static gboolean
mark_values (MillAvroScan *scan,
             const MillAvroJsonLevel *level,
             Node *value,
             Node *key,
             gsize text_bytes,
             guint32 *row)
{
  for (const MillAvroJsonTarget *target = level->targets;
       target < level->targets + level->n_targets; target++)
    {
      if (target->slot == MILL_AVRO_NO_SLOT || target->is_whole_text)
        continue;

      Node *node = target->n_steps > 0 && target->steps->kind == MILL_AVRO_PATH_AT_KEY
                       ? key
                       : follow (scan, value, target->steps, target->n_steps);

      if (!node)
        continue;
      row[target->slot] = (guint32) ((const guint8 *) mill_json_node_get_start (node) - scan->base);
      scan->longest_bytes
          = MAX (scan->longest_bytes, node->kind < MILL_JSON_ARRAY ? node->length : text_bytes);
    }
  for (const MillAvroJsonLevel *inner = level->inner; inner < level->inner + level->n_inner;
       inner++)
    {
      Node *node = follow (scan, value, inner->steps, inner->n_steps);

      if (node && node->kind >= MILL_JSON_ARRAY && !expand (scan, inner, node, text_bytes, row))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_blank (const char *text, gsize size_bytes)
{
  while (size_bytes > 0 && g_ascii_isspace (text[size_bytes - 1]))
    size_bytes--;
  return size_bytes == 0;
}

gboolean
mill_avro_scan_json (MillAvroScan *scan, const MillAvroJsonLevel *level, gsize at, guint32 *row)
{
  const guint8 *cursor = scan->base + at, *const end = scan->base + scan->cursor->end;
  gint64 size_bytes;

  if (mill_avro_read_long (&cursor, end, &size_bytes) != MILL_AVRO_WIRE_OK || size_bytes < 0
      || size_bytes > end - cursor)
    return FALSE;
  scan->json.refuses_comments = TRUE;

  Node *root = mill_json_read_whole (&scan->json, (const char *) cursor, (gsize) size_bytes, NULL);

  if (root ? root->kind == MILL_JSON_NULL : is_blank ((const char *) cursor, (gsize) size_bytes))
    return TRUE;
  for (guint i = 0; i < level->n_targets; i++)
    if (level->targets[i].is_whole_text)
      {
        row[level->targets[i].slot] = (guint32) at;
        scan->longest_bytes = MAX (scan->longest_bytes, (gsize) size_bytes);
      }
  return root ? mark_values (scan, level, root, NULL, (gsize) size_bytes, row)
              : mark_fault (scan, level, at, row);
}
