/* Random schemas and values, encoded by avro-c: the columns of random paths must hold what avro-c
 * reads back. ROWMILL_TEST_CASES=FIRST:COUNT tries other seeds. */

#include <stdlib.h>

#include "container.h"
#include "oracle.h"

#define MOST_STEPS 5
#define MOST_LEVELS 4
#define MOST_COLUMNS 14

typedef enum
{
  GIVES_VALUE,
  GIVES_INDEX,
  GIVES_KEY,
} Gives;

/* Steps from an element of an expansion, or from the root at level 0. */
typedef struct
{
  guint level;
  Step steps[MOST_STEPS + 1];
  Gives gives;
  /* The whole path, and one of the types that it can end on. */
  char text[512];
  const Type *type;
  /* Whether it passed a union with a choice of types, so that others can join in. */
  gboolean is_mixed;
} Path;

/* Where the oracle stands at one level. The index is -1 if there is no element. */
typedef struct
{
  Node node;
  gint64 index;
  const char *key;
} Position;

typedef struct
{
  guint seed;
  GRand *rand;
  Schema *schema;
  GArray *records;
  GByteArray *file;
  gboolean is_container;

  /* The root, and then the expansions, each within the one before. */
  Path levels[MOST_LEVELS];
  gboolean level_is_map[MOST_LEVELS];
  guint n_levels;
  Path columns[MOST_COLUMNS];
  guint n_columns;
  gboolean drops_empty;
  gboolean is_flat;

  Position positions[MOST_LEVELS];
  Outcome *outcome;
  guint batch;
  gsize row;
} Case;

/* Data. */

static void
encode (GByteArray *out, avro_value_t *value, avro_value_t *read_back)
{
  size_t size;

  MUST (avro_value_sizeof (value, &size));
  g_autofree char *bytes = g_malloc (size + 1);
  avro_writer_t writer = avro_writer_memory (bytes, size);
  avro_reader_t reader = avro_reader_memory (bytes, size);

  MUST (avro_value_write (writer, value));
  MUST (avro_value_read (reader, read_back));
  g_byte_array_append (out, (guint8 *) bytes, size);
  avro_writer_free (writer);
  avro_reader_free (reader);
}

/* Makes the distinct records, and returns the bytes of each. */
static GPtrArray *
make_datums (Case *c, guint n_datums)
{
  GPtrArray *datums = g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref);
  avro_schema_t schema;

  MUST (avro_schema_from_json_length (c->schema->text->str, c->schema->text->len, &schema));
  avro_value_iface_t *class = avro_generic_class_from_schema (schema);
  for (guint i = 0; i < n_datums; i++)
    {
      avro_value_t value, read_back;

      MUST (avro_generic_value_new (class, &value));
      MUST (avro_generic_value_new (class, &read_back));
      value_set_random (&value, c->schema->root, c->rand);
      g_ptr_array_add (datums, g_byte_array_new ());
      encode (datums->pdata[i], &value, &read_back);
      g_array_append_val (c->records, read_back);
    }
  return datums;
}

static void
make_file (Case *c, const char *codec)
{
  static const guint block_sizes[] = { 2, 5, 40, 700, 20000 };
  g_autoptr (GPtrArray) datums = make_datums (c, 1 + below (c->rand, 24));
  g_autoptr (GArray) distinct = g_steal_pointer (&c->records);
  const guint first_size = ((GByteArray *) datums->pdata[0])->len;
  const gboolean is_long = first_size < 200 && one_in (c->rand, 16);
  const guint n_records = below (c->rand, is_long ? 10000 : 60);
  const guint block_size = block_sizes[is_long ? 2 + below (c->rand, 3) : below (c->rand, 3)];

  /* Datums of no bytes cannot lie back to back. */
  c->is_container = first_size == 0 || !one_in (c->rand, 6);
  c->file = c->is_container ? container_new (c->schema->text->str, codec) : g_byte_array_new ();
  c->records = g_array_new (FALSE, FALSE, sizeof (avro_value_t));
  while (c->records->len < n_records)
    {
      g_autoptr (GByteArray) data = g_byte_array_new ();
      const guint wanted = below (c->rand, block_size + 1);
      const guint count = MIN (wanted, n_records - c->records->len);

      for (guint i = 0; i < count; i++)
        {
          const guint pick = below (c->rand, datums->len);
          const GByteArray *datum = datums->pdata[pick];

          g_byte_array_append (data, datum->data, datum->len);
          g_array_append_val (c->records, g_array_index (distinct, avro_value_t, pick));
        }
      if (c->is_container)
        container_add_block (c->file, codec, count, data);
      else
        g_byte_array_append (c->file, data->data, data->len);
    }
}

/* Paths. */

static void G_GNUC_PRINTF (2, 3) path_append (Path *path, const char *format, ...)
{
  const gsize length = strlen (path->text);
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (path->text + length, sizeof path->text - length, format, arguments);
  va_end (arguments);
}

/* Moves the path's type from a union to one of its branches, which is null only if it must be. */
static void
path_choose_branch (Path *path, GRand *rand)
{
  const Type *type = path->type;
  guint n_choices = 0;

  for (guint i = 0; type->kind == KIND_UNION && i < type->size; i++)
    if (type->children[i]->kind != KIND_NULL && one_in (rand, ++n_choices))
      path->type = type->children[i];
  if (path->type->kind == KIND_UNION)
    path->type = type->children[0];
  path->is_mixed |= n_choices > 1;
}

static Step
path_descend (Path *path, GRand *rand, gboolean may_collect)
{
  const Type *type = path->type;
  Step step;

  if (type->kind == KIND_RECORD)
    {
      step = (Step){ STEP_FIELD, below (rand, type->size) };
      path_append (path, ".f%u", step.number);
    }
  else if (may_collect && one_in (rand, 4))
    {
      step = (Step){ STEP_COLLECT };
      path_append (path, "[:]");
    }
  else if (type->kind == KIND_ARRAY)
    {
      step = (Step){ STEP_INDEX, below (rand, 4) };
      path_append (path, "[%u]", step.number);
    }
  else
    {
      step = (Step){ STEP_KEY, below (rand, g_strv_length ((char **) map_keys)) };
      if (step.number >= N_PLAIN_MAP_KEYS)
        path_append (path, "['%s']", map_keys[step.number]);
      else
        path_append (path, one_in (rand, 2) ? ".%s" : "[%s]", map_keys[step.number]);
    }
  path->type = type->children[step.kind == STEP_FIELD ? step.number : 0];
  return step;
}

static gboolean
is_collection (const Type *type)
{
  return type->kind == KIND_ARRAY || type->kind == KIND_MAP;
}

static gboolean
has_step (const Path *path, StepKind kind)
{
  for (guint i = 0; i < MOST_STEPS; i++)
    if (path->steps[i].kind == kind)
      return TRUE;
  return FALSE;
}

static Path
random_path (Case *c, guint level, gboolean seeks_collection)
{
  Path path = c->levels[level];

  path.level = level;
  memset (path.steps, 0, sizeof path.steps);
  path_choose_branch (&path, c->rand);
  for (guint i = 0; i < MOST_STEPS; i++)
    {
      if (!is_collection (path.type) && (path.type->kind != KIND_RECORD || path.type->size == 0))
        break;
      if (seeks_collection ? is_collection (path.type) && !one_in (c->rand, 4)
                           : one_in (c->rand, 8))
        break;
      path.steps[i]
          = path_descend (&path, c->rand, !seeks_collection && !has_step (&path, STEP_COLLECT));
      path_choose_branch (&path, c->rand);
    }
  return path;
}

static void
make_paths (Case *c)
{
  c->levels[c->n_levels++] = (Path){ .text = "$", .type = c->schema->root };
  for (guint tries = one_in (c->rand, 3) ? 0 : 8; tries > 0 && c->n_levels < MOST_LEVELS; tries--)
    {
      Path path = random_path (c, c->n_levels - 1, TRUE);

      if (!is_collection (path.type))
        continue;
      c->level_is_map[c->n_levels] = path.type->kind == KIND_MAP;
      path.type = path.type->children[0];
      path_append (&path, "[*]");
      c->levels[c->n_levels++] = path;
    }

  const guint n_columns = 1 + below (c->rand, MOST_COLUMNS);
  const guint deepest = below (c->rand, n_columns);
  for (; c->n_columns < n_columns; c->n_columns++)
    {
      const guint level = c->n_columns == deepest ? c->n_levels - 1 : below (c->rand, c->n_levels);
      Path *path = &c->columns[c->n_columns];

      *path = random_path (c, level, FALSE);
      if (level == 0 || !one_in (c->rand, 4))
        continue;
      *path = c->levels[level];
      path->level = level;
      path->gives = c->level_is_map[level] && one_in (c->rand, 2) ? GIVES_KEY : GIVES_INDEX;
      path_append (path, path->gives == GIVES_KEY ? ".@key" : ".@index");
    }
  c->drops_empty = one_in (c->rand, 4);
  c->is_flat = one_in (c->rand, 3);
}

/* Comparing. */

static G_NORETURN void
fail (const Case *c, const char *what, const char *detail)
{
  g_printerr ("schema: %s\n", c->schema->text->str);
  for (guint i = 0; i < c->n_columns; i++)
    g_printerr ("path: %s\n", c->columns[i].text);
  g_error ("seed %u, batch %u, row %zu%s: %s: %s", c->seed, c->batch, c->row,
           c->drops_empty ? ", with drop-empty" : "", what, detail);
}

/* The batch that holds the next row, or NULL. */
static const MillBatch *
seek_row (Case *c)
{
  for (; c->batch < c->outcome->batches->len; c->batch++, c->row = 0)
    {
      const MillBatch *batch = c->outcome->batches->pdata[c->batch];

      if (c->row < batch->n_rows)
        return batch;
    }
  return NULL;
}

static gboolean
column_matches (const Case *c, const MillBatch *batch, guint index)
{
  const Path *path = &c->columns[index];
  const Position *at = &c->positions[path->level];
  const MillColumn *column = batch->columns[index];
  const gboolean is_null = mill_column_is_null (column, c->row);
  gsize size;

  if (path->gives == GIVES_VALUE)
    return cell_matches (batch, index, c->row, at->node, path->steps);
  if (path->gives == GIVES_INDEX)
    return at->index == (is_null ? -1 : mill_column_get_integer (column, c->row));
  if (is_null || at->key == NULL)
    return is_null && at->key == NULL;

  const guint8 *key = mill_column_get_bytes (column, c->row, &size);
  return size == strlen (at->key) && memcmp (key, at->key, size) == 0;
}

/* Checks the rows that come of the positions before @level. */
static void
check_rows (Case *c, guint level)
{
  if (level == c->n_levels)
    {
      const MillBatch *batch = seek_row (c);

      if (batch == NULL)
        fail (c, "too few rows", c->outcome->warnings->str);
      for (guint i = 0; i < c->n_columns; i++)
        if (!column_matches (c, batch, i))
          fail (c, "wrong value", c->columns[i].text);
      c->row++;
      return;
    }

  const Step *steps = c->levels[level].steps;
  const Node node = node_follow (c->positions[level - 1].node, &steps);
  const gsize n_elements = node_is_collection (node) ? node_get_size (node) : 0;
  Position *at = &c->positions[level];

  for (gsize i = 0; i < n_elements; i++)
    {
      *at = (Position){ .index = i };
      at->node = node_get_child (node, i, &at->key);
      check_rows (c, level + 1);
    }
  if (n_elements == 0 && !(c->drops_empty && node_is_collection (node)))
    {
      *at = (Position){ .index = -1 };
      check_rows (c, level + 1);
    }
}

static void
check_outcome (Case *c)
{
  if (c->outcome->error != NULL)
    fail (c, "error", c->outcome->error->message);
  if (c->outcome->warnings->len > 0)
    fail (c, "warning", c->outcome->warnings->str);

  const MillBatch *first = c->outcome->batches->pdata[0];
  g_assert_cmpuint (first->n_columns, ==, c->n_columns);
  for (guint i = 0; i < c->n_columns; i++)
    {
      const Path *path = &c->columns[i];
      const Kind kind = has_step (path, STEP_COLLECT) ? KIND_ARRAY : path->type->kind;

      if (path->gives == GIVES_VALUE && !path->is_mixed
          && first->columns[i]->storage
                 != kind_get_storage (c->is_flat && kind >= KIND_ARRAY ? KIND_STRING : kind))
        fail (c, "wrong storage", path->text);
    }

  for (guint i = 0; i < c->records->len; i++)
    {
      c->positions[0].node
          = node_new (c->schema->root, g_array_index (c->records, avro_value_t, i));
      check_rows (c, 1);
    }
  if (seek_row (c) != NULL)
    fail (c, "too many rows", "");
}

/* With some bytes changed, the only error is one about the data, which says where. */
static void
check_damaged (Case *c, MillStep *reader)
{
  g_autoptr (GByteArray) header = container_new (c->schema->text->str, "null");
  const guint first = c->is_container ? header->len : 0;

  for (guint n = 0; n < 3 && c->file->len > first && c->records->len < 100; n++)
    {
      c->file->data[first + below (c->rand, c->file->len - first)] ^= 1 + below (c->rand, 255);

      g_autoptr (Outcome) outcome = reader_run (reader, c->file->data, c->file->len, 1);
      if (outcome->error != NULL
          && !(g_error_matches (outcome->error, MILL_ERROR, MILL_ERROR_DATA)
               && strstr (outcome->error->message, READER_FILE_NAME)))
        fail (c, "error on damaged data", outcome->error->message);
    }
}

/* avro-c cannot free a recursive schema, so all that it takes for a case is freed together. */
static void *
allocate (void *blocks, void *block, size_t old_size, size_t size)
{
  if (size == 0)
    return NULL;

  void *fresh = g_malloc (size);
  if (block != NULL)
    memcpy (fresh, block, MIN (old_size, size));
  g_ptr_array_add (blocks, fresh);
  return fresh;
}

static void
run_case (guint seed)
{
  static const char *const codecs[] = { "null", "null", "null", "deflate", "snappy", "zstandard" };
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (Schema) schema = schema_new_random (rand);
  g_autoptr (MillStep) reader = reader_new ();
  const char *codec = codecs[below (rand, G_N_ELEMENTS (codecs))];
  const char *texts[MOST_COLUMNS + 1] = { NULL };
  Case c = { .seed = seed, .rand = rand, .schema = schema };

  avro_set_allocator (allocate, blocks);
  c.records = g_array_new (FALSE, FALSE, sizeof (avro_value_t));
  make_file (&c, codec);
  make_paths (&c);

  for (guint i = 0; i < c.n_columns; i++)
    texts[i] = c.columns[i].text;
  reader_set_paths (reader, texts);
  reader_set (reader, "drop-empty", c.drops_empty ? "true" : "false");
  reader_set (reader, "flatten", c.is_flat ? "true" : "false");
  if (!c.is_container)
    reader_set (reader, "format", "binary-datum");
  /* In a container, a schema that is resolved against itself changes nothing. */
  if (!c.is_container || one_in (rand, 6))
    reader_set (reader, "schema-text", schema->text->str);

  c.outcome = reader_run (reader, c.file->data, c.file->len, 1 + below (rand, 4));
  check_outcome (&c);
  if (g_str_equal (codec, "null"))
    check_damaged (&c, reader);

  outcome_free (c.outcome);
  g_byte_array_unref (c.file);
  g_array_unref (c.records);
}

static void
test_agrees_with_avro_c (void)
{
  const char *cases = g_getenv ("ROWMILL_TEST_CASES");
  char *rest;
  const guint first = strtoul (cases != NULL ? cases : "0:1000", &rest, 10);

  g_assert_cmpint (*rest, ==, ':');
  for (guint n = 0; n < strtoul (rest + 1, NULL, 10); n++)
    run_case (first + n);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/avro/property/agrees-with-avro-c", test_agrees_with_avro_c);
  return g_test_run ();
}
