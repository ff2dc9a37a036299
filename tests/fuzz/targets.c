/* Where a target needs several things, its input has them in order, with a NUL after each but the
 * last. */

#include "config.h"

#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mill-arrow-import.h"
#include "mill-arrow.h"
#include "mill-convert.h"
#include "mill-flatten.h"
#include "mill-graph.h"
#include "mill-json-printer.h"
#include "mill-kettle.h"
#include "mill-plugin.h"
#include "mill-printer.h"
#include "mill-run.h"
#include "mill-step-settings.h"
#include "mill-utf8.h"
#include "mill-where.h"
#include "targets.h"

/* Bytes that take no room can stand for millions of rows. */
#define MAX_ROWS 2000
#define MAX_TEXT_BYTES 20000

typedef struct
{
  const char *at;
  const char *end;
} Input;

static char *
take_text (Input *input)
{
  const char *start = input->at, *nul = memchr (start, '\0', (gsize) (input->end - start));

  input->at = nul ? nul + 1 : input->end;
  return g_utf8_make_valid (start, (nul ? nul : input->end) - start);
}

/* The path of a file in memory that has these bytes, until the next call. */
static const char *
make_file (const void *data, gsize size_bytes)
{
  static char path[32];
  static int fd = -1;

  if (fd < 0)
    g_snprintf (path, sizeof path, "/proc/self/fd/%d", fd = memfd_create ("input", 0));
  g_assert_true (ftruncate (fd, 0) == 0 && pwrite (fd, data, size_bytes, 0) == (gssize) size_bytes);
  return path;
}

static void
ignore_warning (const char *step, const char *message, gpointer user_data)
{
  g_assert_true (g_utf8_validate (message, -1, NULL));
}

static MillRun *
new_run (MillStep *step)
{
  g_autoptr (MillTransformation) transformation = mill_transformation_new ();

  mill_transformation_add_step (transformation, "Read", step);

  MillRun *run = mill_run_new (transformation);
  mill_run_set_n_threads (run, 1);
  mill_run_set_warning_func (run, ignore_warning, NULL, NULL);
  return run;
}

static MillStep *
new_reader (const char *path, const char *format, const char *schema)
{
  MillStep *step = mill_plugin_new_step ("avro-input", NULL);

  g_object_set (step, "schema-text", schema, "max-block-size", (gint64) 1 << 20, NULL);
  g_assert_true (mill_step_set_from_text (step, "source", path, NULL));
  g_assert_true (mill_step_set_from_text (step, "format", format, NULL));
  return step;
}

/* What mill-column.h promises, at every depth. */
static void
check_column (const MillColumn *column)
{
  const gboolean is_collection = mill_storage_is_collection (column->storage);

  for (gsize row = 0, size_bytes; column->storage == MILL_STORAGE_UTF8 && row < column->n_rows;
       row++)
    {
      const guint8 *text = mill_column_get_bytes (column, row, &size_bytes);
      g_assert_true (mill_utf8_is_valid (text, size_bytes));
    }
  for (guint i = 0; i < column->n_children && column->n_rows > 0; i++)
    {
      const MillColumn *child = column->children[i];

      g_assert_cmpuint (child->n_rows, ==,
                        is_collection
                            ? (gsize) ((const gint32 *) column->values.data)[column->n_rows]
                            : column->n_rows);
      for (gsize row = 0; !is_collection && row < column->n_rows; row++)
        g_assert_true (!mill_column_is_null (column, row) || mill_column_is_null (child, row));
      check_column (child);
    }
}

/* Checks the columns, and prints their first rows. */
static void
check_batch (const MillBatch *batch)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_auto (MillBuffer) text = { 0 };

  for (guint i = 0; i < batch->n_columns; i++)
    {
      g_autoptr (MillJsonPrinter) printer
          = mill_json_printer_new (mill_layout_get_field (batch->layout, i), utc, NULL);

      check_column (batch->columns[i]);
      for (gsize row = 0; printer && row < batch->n_rows && text.size_bytes < MAX_TEXT_BYTES; row++)
        mill_json_printer_append (printer, batch->columns[i], row, &text);
    }
  g_assert_true (text.size_bytes == 0 || mill_utf8_is_valid (text.data, text.size_bytes));
}

/* The number of rows, or -1 after an error. */
static gssize
read_rows (MillStep *step)
{
  g_autoptr (MillRun) run = new_run (step);
  g_autoptr (GError) error = NULL;
  g_autoptr (MillBatch) batch = mill_run_preview (run, "Read", MAX_ROWS, NULL, &error);

  g_assert_true ((batch == NULL) != (error == NULL));
  g_assert_true (!error || g_utf8_validate (error->message, -1, NULL));
  if (!batch)
    return -1;

  MillFlattener *flattener = mill_flattener_new (batch->layout);
  g_autoptr (MillBatch) flat = mill_flattener_apply (flattener, batch);

  check_batch (batch);
  for (guint i = 0; i < flat->n_columns; i++)
    check_column (flat->columns[i]);
  mill_flattener_free (flattener);
  return (gssize) batch->n_rows;
}

/* Reads every leaf, with each of its collections expanded. */
static void
read_leaves (MillStep *step)
{
  g_autoptr (MillRun) run = new_run (step);
  g_autoptr (MillTable) leaves = mill_run_query (run, "Read", "fields", "", NULL, NULL);
  g_autoptr (MillTable) fields = mill_table_new ();

  for (guint i = 0; leaves && i < MIN (mill_table_get_n_lines (leaves), 200); i++)
    mill_table_add (fields, "path", mill_table_get (leaves, i, "path"), "indexed-values",
                    *mill_table_get (leaves, i, "indexed-values") ? "*" : "", NULL);
  g_object_set (step, "fields", fields, "allow-missing", TRUE, NULL);
  mill_step_set_from_text (step, "siblings", "zip", NULL);
  read_rows (step);
}

/* Schema text. */
static void
fuzz_schema (const char *data, gsize size_bytes)
{
  g_autofree char *schema = g_utf8_make_valid (data, (gssize) size_bytes);
  g_autoptr (MillStep) step
      = new_reader (make_file ("\2\2\2\2\0\0\0\0\0\0\0\0\0\0\0\0", 16), "binary-datum", schema);

  g_object_set (step, "unions-by-type", (gboolean) (size_bytes % 2), NULL);
  read_rows (step);
  read_leaves (step);
}

/* A container file. */
static void
fuzz_container (const char *data, gsize size_bytes)
{
  g_autoptr (MillStep) step = new_reader (make_file (data, size_bytes), "avro-file", "");
  const gssize n_strict = read_rows (step);

  mill_step_set_from_text (step, "on-error", "skip", NULL);
  const gssize n_skipping = read_rows (step);
  g_assert_true (n_strict < 0 || n_strict == n_skipping);
  read_leaves (step);
}

static void
append_long (GString *bytes, gsize value)
{
  for (value *= 2; value >= 0x80; value >>= 7)
    g_string_append_c (bytes, (char) (value | 0x80));
  g_string_append_c (bytes, (char) value);
}

/* Enough equal blocks that some are scanned together after those that a preview takes singly. */
#define N_BLOCKS 9

static GString *
new_container (const char *schema, gsize n_records, const Input *block)
{
  static const char sync[] = "0123456789abcdef";
  GString *bytes = g_string_new ("Obj\1\2\x16"
                                 "avro.schema");

  append_long (bytes, strlen (schema));
  g_string_append_len (bytes, schema, (gssize) strlen (schema) + 1);
  g_string_append (bytes, sync);
  for (guint i = 0; i < N_BLOCKS; i++)
    {
      append_long (bytes, n_records);
      append_long (bytes, (gsize) (block->end - block->at));
      g_string_append_len (bytes, block->at, block->end - block->at);
      g_string_append (bytes, sync);
    }
  return bytes;
}

/* Reads @location in a new folder that has only the file @name. Returns as read_rows() does, or -2
 * if no file can have that name. */
static gssize
read_in_folder (const char *location, const char *name, const char *data, gsize size_bytes)
{
  g_autofree char *top = g_dir_make_tmp ("rowmill-fuzz-XXXXXX", NULL);
  g_autofree char *source = g_build_filename (top, location, NULL);
  g_autofree char *path = g_build_filename (top, name, NULL), *folder = g_path_get_dirname (path);
  gssize n_rows = -2;

  if (g_mkdir_with_parents (folder, 0700) == 0
      && g_file_set_contents_full (path, data, (gssize) size_bytes, 0, 0600, NULL))
    {
      g_autoptr (MillStep) step = new_reader (source, "avro-file", "");

      n_rows = read_rows (step);
      read_leaves (step);
    }
  for (; strlen (path) >= strlen (top); *strrchr (path, '/') = '\0')
    g_remove (path);
  return n_rows;
}

/* A file whose name says that it is gzip. */
static void
fuzz_gzip (const char *data, gsize size_bytes)
{
  g_assert_cmpint (read_in_folder ("a.avro.gz", "a.avro.gz", data, size_bytes), >=, -1);
}

/* Lines that each name a `key=value` folder, after its first letter. No name loses a row. */
static void
fuzz_partition (const char *data, gsize size_bytes)
{
  static const char schema[]
      = "{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"k\",\"type\":\"int\"}]}";
  static const char datum[] = "\2";
  g_autoptr (GString) bytes = new_container (schema, 1, &(Input){ datum, datum + 1 });
  g_autofree char *text = g_strndup (data, MIN (size_bytes, 1000));
  g_auto (GStrv) lines = g_strsplit (g_strdelimit (text, "/", '\n'), "\n", 8);
  g_autoptr (GString) name = g_string_new (NULL);

  for (char **line = lines; *line; line++)
    g_string_append_printf (name, "k%s%s/", *line, strchr (*line, '=') ? "" : "=");
  g_string_append (name, "a.avro");

  const gssize n_rows = read_in_folder ("", name->str, bytes->str, bytes->len);
  g_assert_true (n_rows == -2 || n_rows == N_BLOCKS);
}

static void
set_paths (MillStep *step, const char *lines)
{
  g_auto (GStrv) paths = g_strsplit (lines, "\n", 20);
  g_autoptr (MillTable) fields = mill_table_new ();

  for (char **path = paths; *path; path++)
    {
      g_auto (GStrv) cells = g_strsplit (*path, "\t", 3);

      if (cells[0])
        mill_table_add (fields, "path", cells[0], "indexed-values", cells[1], "type",
                        cells[1] ? cells[2] : NULL, NULL);
    }
  g_object_set (step, "fields", fields, NULL);
}

/* The writer's schema, the reader's or nothing, paths on lines, and datums. The walk finds the
 * datums' ends, so the scan must accept them as a block. */
static void
fuzz_plan (const char *data, gsize size_bytes)
{
  Input input = { data, data + size_bytes };
  g_autofree char *writer = take_text (&input), *reader = take_text (&input),
                  *paths = take_text (&input);
  g_autoptr (MillStep) datums
      = new_reader (make_file (input.at, (gsize) (input.end - input.at)), "binary-datum", writer);

  mill_step_set_from_text (datums, "json-style", "avro", NULL);

  const gssize n_records = read_rows (datums);
  g_autoptr (GString) bytes = new_container (writer, n_records < 0 ? 2 : (gsize) n_records, &input);
  g_autoptr (MillStep) step = new_reader (make_file (bytes->str, bytes->len), "avro-file", reader);
  const gssize n_rows = read_rows (step);

  if (!*reader && n_records >= 0 && n_records < MAX_ROWS / N_BLOCKS && n_rows >= 0)
    g_assert_cmpint (n_rows, ==, n_records * N_BLOCKS);
  g_assert_true (*reader || n_records >= 0 || n_rows < 0 || input.at == input.end
                 || n_rows == MAX_ROWS);

  mill_step_set_from_text (step, "json-style", "avro", NULL);
  read_rows (step);
  mill_step_set_from_text (step, "json-style", "none", NULL);
  g_object_set (step, "flatten", TRUE, NULL);
  read_rows (step);
  g_object_set (step, "flatten", FALSE, NULL);
  mill_step_set_from_text (step, "on-error", "skip", NULL);
  read_leaves (step);
  set_paths (step, paths);
  read_rows (step);
}

/* A schema, and JSON datums. */
static void
fuzz_json_datum (const char *data, gsize size_bytes)
{
  Input input = { data, data + size_bytes };
  g_autofree char *schema = take_text (&input);
  g_autoptr (MillStep) step
      = new_reader (make_file (input.at, (gsize) (input.end - input.at)), "json-datum", schema);

  mill_step_set_from_text (step, "on-error", "skip", NULL);
  read_rows (step);
  mill_step_set_from_text (step, "datum-style", "plain", NULL);
  read_rows (step);
}

/* Lines of paths into a value of the schema `bytes`, and its text. */
static void
fuzz_embedded_json (const char *data, gsize size_bytes)
{
  Input input = { data, data + size_bytes };
  g_autofree char *paths = take_text (&input);
  g_autoptr (GString) datum = g_string_new (NULL);

  append_long (datum, (gsize) (input.end - input.at));
  g_string_append_len (datum, input.at, input.end - input.at);

  g_autoptr (GString) bytes
      = new_container ("\"bytes\"", 1, &(Input){ datum->str, datum->str + datum->len });
  g_autoptr (MillStep) step = new_reader (make_file (bytes->str, bytes->len), "avro-file", "");

  set_paths (step, paths);
  mill_step_set_from_text (step, "siblings", "zip", NULL);
  mill_step_set_from_text (step, "field-error", "null", NULL);
  read_rows (step);
}

/* Lines of a path, and perhaps its indexed values and type after tabs. */
static void
fuzz_path (const char *data, gsize size_bytes)
{
  static const char schema[]
      = "{\"type\":\"record\",\"name\":\"n.R\",\"fields\":[{\"name\":\"a\",\"type\":{\"type\":\"array\",\"items\":[\"null\",\"int\",\"R\"]}},"
        "{\"name\":\"m\",\"type\":{\"type\":\"map\",\"values\":{\"type\":\"array\",\"items\":\"double\"}}},"
        "{\"name\":\"u\",\"type\":[\"null\",\"string\",\"R\"]}]}";
  static const char datums[]
      = "{\"a\":[1,null,{\"a\":[2],\"m\":{},\"u\":\"x\"}],\"m\":{\"k\":[1.5,2],\"0\":[]},\"u\":{\"a\":[],\"m\":{},\"u\":null}}";
  g_autofree char *lines = g_utf8_make_valid (data, (gssize) size_bytes);
  g_autoptr (MillStep) step
      = new_reader (make_file (datums, strlen (datums)), "json-datum", schema);

  set_paths (step, lines);
  g_object_set (step, "unions-by-type", (gboolean) (size_bytes % 2), "drop-empty",
                (gboolean) (size_bytes / 2 % 2), NULL);
  mill_step_set_from_text (step, "siblings", size_bytes % 3 ? "cross" : "zip", NULL);
  mill_step_set_from_text (step, "pdi", size_bytes % 5 ? "none" : "current", NULL);
  read_rows (step);
}

/* Converts @from, whose rows are of @field, to @target, and prints the result. */
static MillColumn *
convert (const MillField *field, const MillColumn *from, const MillField *target, GTimeZone *zone)
{
  g_autoptr (MillConverter) converter = mill_converter_new (field, target, zone, NULL);
  g_autoptr (MillPrinter) printer = mill_printer_new (target, zone, NULL);
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (MillBuffer) text = { 0 };

  if (!converter || !printer)
    return NULL;

  MillColumn *to = mill_column_new (target->storage);
  mill_converter_append (converter, from, to, failed);
  g_assert_cmpuint (to->n_rows, ==, from->n_rows);
  if (failed->len > 0)
    g_free (mill_converter_explain (converter, from, 0));
  else if (!mill_column_is_null (to, 0))
    mill_printer_append (printer, to, 0, &text);
  return to;
}

/* A mask, and a text to parse with it as each type. */
static void
fuzz_mask (const char *data, gsize size_bytes)
{
  Input input = { data, data + size_bytes };
  g_autofree char *mask = take_text (&input), *text = take_text (&input);
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier ("Europe/Berlin");
  g_autoptr (MillField) string = mill_field_new ("", MILL_STORAGE_UTF8);
  g_autoptr (MillColumn) column = mill_column_new (MILL_STORAGE_UTF8);

  mill_column_append_bytes (column, text, strlen (text));
  for (MillRowType type = MILL_ROW_STRING; type <= MILL_ROW_TIMESTAMP; type++)
    {
      g_autoptr (MillField) masked = mill_field_new_typed ("", type, mask, NULL);
      g_autoptr (MillField) plain = mill_field_new_typed ("", type, NULL, NULL);
      G_GNUC_UNUSED g_autoptr (MillColumn) by_mask = convert (string, column, masked, zone);
      g_autoptr (MillColumn) parsed = convert (string, column, plain, zone);

      for (MillRowType other = MILL_ROW_STRING; other <= MILL_ROW_TIMESTAMP; other++)
        {
          g_autoptr (MillField) target
              = mill_field_new_typed ("", other, other == type ? mask : NULL, NULL);
          G_GNUC_UNUSED g_autoptr (MillColumn) converted = convert (plain, parsed, target, zone);
        }
    }
}

static const char *
get_own_name (gpointer names, const char *name)
{
  return *name ? g_string_chunk_insert (names, name) : NULL;
}

/* An expression. A path's first letter decides its storage, and its rows are the rest and null. */
static void
fuzz_where (const char *data, gsize size_bytes)
{
  g_autofree char *text = g_strndup (data, size_bytes);
  g_autoptr (GStringChunk) names = g_string_chunk_new (1);
  g_autoptr (GError) error = NULL;
  g_autoptr (MillWhere) where = mill_where_parse (text, get_own_name, names, &error);
  g_autoptr (GTimeZone) zone = g_time_zone_new_utc ();
  g_autoptr (GPtrArray) fields = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_field_free);
  g_autoptr (GPtrArray) columns
      = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_column_unref);
  g_autoptr (MillField) string = mill_field_new ("", MILL_STORAGE_UTF8);
  guint32 rows[2];

  for (guint i = 0; where && i < mill_where_get_n_paths (where); i++)
    {
      const char *path = mill_where_get_path (where, i);
      g_autoptr (MillColumn) texts = mill_column_new (MILL_STORAGE_UTF8);
      MillField *field = mill_field_new (path, (guint8) (*path - 'a') % MILL_STORAGE_STRUCT);

      field->length = 20;
      mill_column_append_bytes (texts, g_utf8_next_char (path), strlen (g_utf8_next_char (path)));
      mill_column_append_nulls (texts, 1);
      g_ptr_array_add (fields, field);
      g_ptr_array_add (columns, convert (string, texts, field, zone));
    }

  g_autoptr (MillFilter) filter
      = where ? mill_where_compile (where, (const MillField **) fields->pdata, zone, &error) : NULL;
  const gssize n_passed
      = filter ? mill_filter_select (filter, (MillColumn **) columns->pdata, 2, rows, &error) : -1;

  g_assert_true ((n_passed < 0) == (error != NULL));
  g_assert_true (!error || g_utf8_validate (error->message, -1, NULL));
}

/* Takes @graph. What was loaded must save, and load again to the same. Nothing is run. */
static void
check_graph (MillTransformation *graph)
{
  g_autoptr (MillTransformation) owned = graph;
  g_autoptr (GError) error = NULL;

  if (!graph)
    return;
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      G_GNUC_UNUSED g_autoptr (MillStep) step = mill_node_new_step (graph->nodes->pdata[i], NULL);
    }

  g_autofree char *saved = mill_graph_to_json (owned);
  g_autoptr (MillTransformation) again = mill_graph_from_json (saved, strlen (saved), &error);
  g_assert_no_error (error);

  g_autofree char *saved_again = mill_graph_to_json (again);
  g_assert_cmpstr (saved_again, ==, saved);
}

static void
fuzz_transformation (const char *data, gsize size_bytes)
{
  check_graph (mill_graph_from_json (data, size_bytes, NULL));
}

static void
fuzz_ktr (const char *data, gsize size_bytes)
{
  check_graph (mill_kettle_load (make_file (data, size_bytes), NULL));
}

static void
keep_schema (struct ArrowSchema *schema)
{
}

/* A tree in prefix order. Each node is a digit, which counts its children, and its format. The
 * digit 9 stands for a dictionary. */
static struct ArrowSchema *
take_arrow_schema (Input *input, guint depth, GPtrArray *memory)
{
  struct ArrowSchema *schema = g_new0 (struct ArrowSchema, 1);
  char *text = take_text (input);
  const int digit = depth < 8 ? MAX (g_ascii_digit_value (*text), 0) : 0;

  *schema
      = (struct ArrowSchema){ text + (*text != '\0'), "a", .n_children = digit % 9,
                              .children = g_new (struct ArrowSchema *, 9), .release = keep_schema };
  g_ptr_array_add (memory, schema);
  g_ptr_array_add (memory, schema->children);
  g_ptr_array_add (memory, text);
  for (int i = 0; i < schema->n_children; i++)
    schema->children[i] = take_arrow_schema (input, depth + 1, memory);
  if (digit == 9)
    schema->dictionary = take_arrow_schema (input, depth + 1, memory);
  return schema;
}

/* What comes in must go out as a schema that comes in again, as the same columns. */
static void
fuzz_arrow_schema (const char *data, gsize size_bytes)
{
  g_autoptr (GPtrArray) memory = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (MillArrowImporter) importer = mill_arrow_importer_new (
      take_arrow_schema (&(Input){ data, data + size_bytes }, 0, memory), NULL);
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  struct ArrowSchema exported;

  if (!importer)
    return;

  const MillLayout *layout = mill_arrow_importer_get_layout (importer);

  mill_arrow_export_layout (layout, utc, &exported);

  g_autoptr (MillArrowImporter) again = mill_arrow_importer_new (&exported, NULL);

  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    g_assert_true (mill_field_is_stored_like (
        mill_layout_get_field (layout, i),
        mill_layout_get_field (mill_arrow_importer_get_layout (again), i)));
  exported.release (&exported);
}

const FuzzTarget fuzz_targets[] = {
  { "arrow-schema", fuzz_arrow_schema },
  { "schema", fuzz_schema },
  { "container", fuzz_container },
  { "gzip", fuzz_gzip },
  { "partition", fuzz_partition },
  { "plan", fuzz_plan },
  { "json-datum", fuzz_json_datum },
  { "embedded-json", fuzz_embedded_json },
  { "path", fuzz_path },
  { "mask", fuzz_mask },
  { "where", fuzz_where },
  { "transformation", fuzz_transformation },
  { "ktr", fuzz_ktr },
  { 0 },
};
