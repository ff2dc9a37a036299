#include "config.h"

#include <glib/gstdio.h>

#include "embed-support.h"
#include "engine/steps.h"
#include "mill-json.h"

#define MESSAGES NODE ("+s", "", LEAF ("z", "m"), LEAF ("l", "row"))
#define DATUMS(schema, more)                                                                       \
  "{'format':'binary-datum','source-field':'m','schema-text':'" schema "'" more "}"
#define Q "\\\""
#define LONGS_SCHEMA "{" Q "type" Q ":" Q "array" Q "," Q "items" Q ":" Q "long" Q "}"

static void
push_message (MillEmbed *embed, gint64 row, const void *bytes, gsize size_bytes)
{
  g_assert_cmpint (
      mill_embed_push (embed,
                       ROWS (1, ARRAY (1, BUFFERS (NULL, INTS (0, (gint32) size_bytes), bytes)),
                             ARRAY (1, BUFFERS (NULL, &row)))),
      ==, MILL_EMBED_OK);
}

static JsonNode *
parse (const char *text)
{
  g_assert_nonnull (text);
  return mill_json_parse (text, strlen (text), NULL);
}

/* One member of each object of a JSON array, with a space after it. */
static void
assert_members (const char *text, const char *name, const char *expected)
{
  g_autoptr (JsonNode) root = parse (text);
  g_autoptr (GString) found = g_string_new (NULL);
  JsonArray *lines = json_node_get_array (root);

  for (guint i = 0; i < json_array_get_length (lines); i++)
    g_string_append_printf (
        found, "%s ",
        json_object_get_string_member (json_array_get_object_element (lines, i), name));
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_flush_holds_nothing_back (void)
{
  g_autoptr (MillEmbed) embed = OPEN ("avro-input", DATUMS (LONGS_SCHEMA, ",'fields':['n=[*]']"),
                                      .input = MESSAGES, .n_threads = 3);

  g_assert_cmpint (mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, NULL), ==, MILL_EMBED_OK);
  assert_members (mill_embed_get_columns (embed), "type", "Integer ");
  for (int i = 0; i < 3; i++)
    {
      push_message (embed, 1, "\x04\x02\x04\x00", 4);
      push_message (embed, 2, "\x02\x06\x00", 3);
      mill_embed_flush (embed, FALSE);
      assert_pulls (embed, MILL_EMBED_NEEDS_INPUT, "1 2 3 ");
    }
  mill_embed_flush (embed, TRUE);
  assert_pulls (embed, MILL_EMBED_END, "");
  g_assert_cmpint (mill_embed_get_error (embed, NULL), ==, MILL_EMBED_ERROR_NONE);
}

static void
test_rejects (void)
{
  g_autoptr (MillEmbed) embed = OPEN ("gate", "{'reject-every':2}", .flags = MILL_EMBED_ERROR_HOP,
                                      .input = NODE ("+s", "", LEAF ("l", "n")));
  struct ArrowSchema rejects;

  g_assert_cmpint (mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, &rejects), ==,
                   MILL_EMBED_OK);
  g_assert_cmpint (rejects.n_children, ==, 3);
  g_assert_cmpstr (rejects.children[1]->name, ==, "error_description");
  rejects.release (&rejects);

  mill_embed_push (embed, ROWS (3, ARRAY (3, BUFFERS (NULL, LONGS (1, 2, 3)))));
  mill_embed_flush (embed, FALSE);

  g_autofree char *rows = test_pull_until (embed, MILL_EMBED_NEEDS_INPUT);

  g_assert_true (g_str_has_prefix (rows, "1 3 !2,"));
}

/* A time of 86,400,000 ms lies outside the day. */
static void
test_misfits (void)
{
  static const struct
  {
    const char *settings;
    MillEmbedFlags flags;
    const char *rows;
  } cases[] = {
    { "{'field-error':'null'}", 0, "1,['00:00:00.001'] 2,['00:00:00.002',null] 3,[] " },
    { "{'field-error':'skip'}", 0, "1,['00:00:00.001'] 3,[] " },
    { "{}", MILL_EMBED_ERROR_HOP, "1,['00:00:00.001'] 3,[] !2," },
    { "{}", 0, NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MillEmbed) embed = OPEN (
          "gate", cases[i].settings, .flags = cases[i].flags,
          .input = NODE ("+s", "", LEAF ("l", "n"), NODE ("+l", "t", LEAF ("ttm", "item"))));

      mill_embed_push (embed,
                       ROWS (3, ARRAY (3, BUFFERS (NULL, LONGS (1, 2, 3))),
                             ARRAY (3, BUFFERS (NULL, INTS (0, 1, 3, 3)),
                                    CHILDREN (ARRAY (3, BUFFERS (NULL, INTS (1, 2, 86400000)))))));
      mill_embed_flush (embed, TRUE);
      if (!cases[i].rows)
        {
          test_assert_fails (embed, MILL_EMBED_ERROR_DATA, "t[*]: ");
          continue;
        }

      g_autofree char *rows = test_pull_until (embed, MILL_EMBED_END);

      rows[MIN (strlen (rows), strlen (cases[i].rows))] = '\0';
      g_assert_cmpstr (rows, ==, cases[i].rows);
      g_assert_true ((mill_embed_next_warning (embed) != NULL) == !cases[i].flags);
    }
}

static void
test_columns_that_depend_on_rows (void)
{
  g_autoptr (MillEmbed) embed
      = OPEN ("avro-input", "{'format':'binary-datum','source-field':'m','schema-field':'s'}",
              .input = NODE ("+s", "", LEAF ("z", "m"), LEAF ("u", "s")));

  g_assert_cmpint (mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, NULL), ==,
                   MILL_EMBED_NEEDS_INPUT);
  g_assert_null (mill_embed_get_columns (embed));
  mill_embed_push (embed, ROWS (1, ARRAY (1, BUFFERS (NULL, INTS (0, 1), "\x01")),
                                ARRAY (1, BUFFERS (NULL, INTS (0, 9), "\"boolean\""))));
  g_assert_cmpint (mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, NULL), ==, MILL_EMBED_OK);
  assert_members (mill_embed_get_columns (embed), "type", "Boolean ");
  mill_embed_flush (embed, TRUE);
  assert_pulls (embed, MILL_EMBED_END, "true ");
}

static void
test_stays_few_batches_ahead (void)
{
  g_autoptr (MillEmbed) embed = OPEN ("numbers", "{'count':1000000000000}");
  struct ArrowArray batch;

  g_assert_cmpint (mill_embed_pull (embed, MILL_EMBED_FOREVER, &batch), ==, MILL_EMBED_ROWS);
  g_clear_pointer (&embed, mill_embed_close);
  g_assert_cmpint (*(const gint64 *) batch.children[0]->buffers[1], ==, 1);
  batch.release (&batch);
}

/* Nulls take no bytes, so these five stand for three million. */
static void
test_one_row_gives_millions (void)
{
  g_autoptr (MillEmbed) embed
      = OPEN ("avro-input",
              DATUMS ("{" Q "type" Q ":" Q "array" Q "," Q "items" Q ":" Q "null" Q "}",
                      ",'fields':['[*]']"),
              .input = MESSAGES);
  struct ArrowArray batch;
  gint64 n_rows = 0;

  push_message (embed, 1, "\x80\x9b\xee\x02\x00", 5);
  mill_embed_flush (embed, TRUE);
  for (; mill_embed_pull (embed, MILL_EMBED_FOREVER, &batch) == MILL_EMBED_ROWS;
       batch.release (&batch))
    {
      g_assert_cmpint (batch.length, <=, 65536);
      n_rows += batch.length;
    }
  g_assert_cmpint (n_rows, ==, 3000000);
}

static gpointer
cancel (gpointer embed)
{
  mill_embed_cancel (embed, "stop\x1b");
  return NULL;
}

static void
test_cancel (void)
{
  g_autoptr (MillEmbed) embed = OPEN ("numbers", "{'endless':true,'count':0}");

  g_assert_cmpint (mill_embed_pull (embed, 1, NULL), ==, MILL_EMBED_TIMEOUT);

  GThread *thread = g_thread_new ("cancel", cancel, embed);
  const char *message;

  test_assert_fails (embed, MILL_EMBED_ERROR_CANCELLED, "stop");
  g_thread_join (thread);
  mill_embed_get_error (embed, &message);
  g_assert_null (strchr (message, '\x1b'));
}

static void
test_wrong_calls (void)
{
  const struct
  {
    MillEmbed *embed;
    const char *message;
  } cases[] = {
    { mill_embed_open (NULL), "size of the options" },
    { OPEN ("numbrs"), "numbers" },
    { OPEN ("numbers", "{"), "settings: " },
    { OPEN ("numbers", "[]"), "JSON object" },
    { OPEN ("numbers", "{'cuont':1}"), "count" },
    { OPEN ("numbers", "{'column':'${NO_SUCH}'}"), "NO_SUCH" },
    { OPEN ("numbers", .timezone = "Mars"), "timezone: " },
    { OPEN ("numbers", .n_threads = -1), "threads: " },
    { OPEN ("numbers", .input = LEAF ("i", "")), "struct" },
    { OPEN ("numbers", .input = LEAF ("+s", "")), "takes no input" },
    { OPEN ("gate"), "needs input" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MillEmbed) embed = cases[i].embed;

      g_assert_cmpint (mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, NULL), ==,
                       MILL_EMBED_FAILED);
      g_assert_cmpint (mill_embed_push (embed, NULL), ==, MILL_EMBED_FAILED);
      test_assert_fails (embed, MILL_EMBED_ERROR_SETTINGS, cases[i].message);
    }
}

static void
test_variables_and_literals (void)
{
  const char *const variables[] = { "A", "a", NULL };
  const struct
  {
    MillEmbed *embed;
    const char *name;
  } cases[] = {
    { OPEN ("numbers", "{'column':'${A}'}", .variables = variables), "a " },
    { OPEN ("numbers", "{'column':'${A}'}", .flags = MILL_EMBED_LITERAL_SETTINGS), "${A} " },
    { OPEN ("numbers", .literals = (const char *[]){ "column", "${A}", NULL }), "${A} " },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MillEmbed) embed = cases[i].embed;

      mill_embed_describe (embed, MILL_EMBED_FOREVER, NULL, NULL);
      assert_members (mill_embed_get_columns (embed), "name", cases[i].name);
    }
}

static void
test_declaration (void)
{
  g_autoptr (MillEmbed) embed = OPEN ("forms");
  g_autoptr (JsonNode) root = parse (mill_embed_get_declaration (embed));
  JsonNode *settings = json_object_get_member (json_node_get_object (root), "settings");
  g_autofree char *all = g_strdelimit (json_to_string (settings, FALSE), "\"", '\'');
  g_autofree char *text = mill_json_print (settings);

  assert_members (text, "kind", "text text text text list boolean integer choice table ");
  g_assert_nonnull (strstr (all, "{'name':'text','label':'Text','help':'Any text.','kind':'text',"
                                 "'flags':['required'],'default':''}"));
  g_assert_nonnull (strstr (all, "'default':'red','choices':['red','Green']"));
  g_assert_nonnull (strstr (all, "'default':-1,'minimum':-1,"));
  g_assert_nonnull (strstr (all, "'columns':[{'name':'name',"));
}

static void
test_query_sees_pushed_rows (void)
{
  static const char schema[] = "{\"type\":\"map\",\"values\":\"int\"}";
  g_autoptr (MillEmbed) embed
      = OPEN ("avro-input", "{'format':'binary-datum','source-field':'row','schema-field':'m'}",
              .input = NODE ("+s", "", LEAF ("u", "m"), LEAF ("z", "row")));
  const char *answer;

  mill_embed_push (embed, ROWS (1, ARRAY (1, BUFFERS (NULL, INTS (0, sizeof schema - 1), schema)),
                                ARRAY (1, BUFFERS (NULL, INTS (0, 1), ""))));
  g_assert_cmpint (mill_embed_query (embed, "fields", NULL, MILL_EMBED_FOREVER, &answer), ==,
                   MILL_EMBED_OK);
  assert_members (answer, "avro-type", "int ");
  test_assert_fails (embed, MILL_EMBED_ERROR_SETTINGS, "an open of its own");
}

static void
test_output_publishes_at_the_end (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "out.csv", NULL);
  g_autofree char *text = NULL;

  for (int ends = 0; ends < 2; ends++)
    {
      g_autoptr (MillEmbed) embed
          = OPEN ("text-output", .literals = (const char *[]){ "file", path, NULL },
                  .input = NODE ("+s", "", LEAF ("l", "n")));

      mill_embed_push (embed, ROWS (1, ARRAY (1, BUFFERS (NULL, LONGS (7)))));
      mill_embed_flush (embed, ends);
      assert_pulls (embed, ends ? MILL_EMBED_END : MILL_EMBED_NEEDS_INPUT, "7 ");
      g_clear_pointer (&embed, mill_embed_close);
      g_assert_cmpint (g_file_get_contents (path, &text, NULL, NULL), ==, ends);
    }
  g_assert_cmpstr (text, ==, "n\n7\n");
  g_assert_cmpint (g_remove (path) + g_rmdir (folder), ==, 0);
}

/* A folder and its subfolder, whose files `a` and `b` each have the datums 1, 2 and 3. */
typedef struct
{
  GThread *thread;
  int n_open;
  int n_calls;
  /* The callbacks fail from this number on, unless it is 0. */
  int first_failure;
} Files;

static gboolean
goes_on (Files *files)
{
  g_assert_true (files->thread == g_thread_self ());
  return ++files->n_calls < files->first_failure || files->first_failure == 0;
}

static int
list_folder (void *data, const char *location, MillEmbedAddFunc add, void *list)
{
  if (!goes_on (data))
    return -1;
  if (strchr (location, '*'))
    return MILL_EMBED_IS_MISSING;
  if (g_str_has_suffix (location, "/a"))
    return MILL_EMBED_IS_FILE;
  add (list, "b", FALSE);
  add (list, "a", FALSE);
  add (list, "_SUCCESS", FALSE);
  add (list, strstr (location, "/sub") ? ".hidden" : "sub", TRUE);
  return MILL_EMBED_IS_FOLDER;
}

static int
open_file (void *data, const char *location, MillEmbedFile *file)
{
  if (!goes_on (data))
    return -1;
  ((Files *) data)->n_open++;
  file->handle = g_strdup ("\x02\x04\x06");
  file->size_bytes = g_str_has_suffix (location, "a") ? 3 : -1;
  return 0;
}

static int64_t
read_byte (void *data, void *handle, int64_t offset, void *buffer, size_t size_bytes)
{
  *(char *) buffer = ((const char *) handle)[offset];
  return goes_on (data) ? offset < 3 : -1;
}

static void
close_file (void *data, void *handle)
{
  ((Files *) data)->n_open--;
  g_free (handle);
}

static const char *
get_error (void *data)
{
  return "the disk is on fire";
}

static MillEmbed *
open_folder (Files *files)
{
  static const MillEmbedFiles callbacks
      = { NULL, list_folder, open_file, read_byte, close_file, get_error };

  return OPEN ("avro-input",
               "{'format':'binary-datum','schema-text':'" Q "int" Q
               "','source':'zip:ram://x.zip!'}",
               .files = &callbacks, .files_data = files);
}

static void
test_files_of_the_caller (void)
{
  Files files = { g_thread_self () };
  g_autoptr (MillEmbed) embed = open_folder (&files);
  g_autoptr (MillEmbed) lister = open_folder (&files);
  const char *answer;

  assert_pulls (embed, MILL_EMBED_END, "1 2 3 1 2 3 ");
  for (int n = files.n_calls; n > 0; n--)
    {
      Files failing = { g_thread_self (), .first_failure = n };
      g_autoptr (MillEmbed) other = open_folder (&failing);

      test_assert_fails (other, MILL_EMBED_ERROR_FAILED, ": the disk is on fire");
      g_assert_cmpint (failing.n_open, ==, 0);
    }

  mill_embed_list_files (lister, "ram://d", MILL_EMBED_FOREVER, &answer);
  assert_members (answer, "location", "ram://d/a ram://d/b ");
  assert_members (answer, "size", "3 -1 ");
  g_assert_cmpint (files.n_open, ==, 0);
}

static void
test_globs_of_the_caller (void)
{
  static const char *const cases[][2] = {
    { "ram://d/a", "ram://d/a " },
    { "ram://d/b*", "ram://d/b " },
    { "ram://d/s*/", "ram://d/sub/a ram://d/sub/b " },
    { "ram://d/**/[a]", "ram://d/a ram://d/sub/a " },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      Files files = { g_thread_self () };
      g_autoptr (MillEmbed) embed = open_folder (&files);
      const char *answer;

      mill_embed_list_files (embed, cases[i][0], MILL_EMBED_FOREVER, &answer);
      assert_members (answer, "location", cases[i][1]);
    }
}

static guint
count_entries (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (dir))
    n++;
  return n;
}

static void
test_close_leaves_nothing (void)
{
  const guint n_threads = count_entries ("/proc/self/task"),
              n_fds = count_entries ("/proc/self/fd");
  g_autofree char *orders = g_test_build_filename (G_TEST_DIST, "data/examples/orders.avro", NULL);

  for (int i = 0; i < 60; i++)
    {
      Files files = { g_thread_self () };
      MillEmbed *embed = i % 2 ? open_folder (&files)
                               : OPEN ("avro-input", .n_threads = 4,
                                       .literals = (const char *[]){ "source", orders, NULL });

      while (files.n_calls < i / 2 && mill_embed_pull (embed, 0, NULL) == MILL_EMBED_TIMEOUT)
        g_thread_yield ();
      mill_embed_close (embed);
      g_assert_cmpint (files.n_open, ==, 0);
    }
  g_assert_cmpuint (count_entries ("/proc/self/fd"), ==, n_fds);
  /* Linux lists a thread for a moment after it was joined. */
  for (int i = 0; i < 10000 && count_entries ("/proc/self/task") > n_threads; i++)
    g_usleep (1000);
  g_assert_cmpuint (count_entries ("/proc/self/task"), <=, n_threads);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_steps_register ();
  g_test_add_func ("/embed/flush-holds-nothing-back", test_flush_holds_nothing_back);
  g_test_add_func ("/embed/gives-rejects", test_rejects);
  g_test_add_func ("/embed/checks-values-in-nested-columns", test_misfits);
  g_test_add_func ("/embed/columns-may-depend-on-rows", test_columns_that_depend_on_rows);
  g_test_add_func ("/embed/stays-few-batches-ahead", test_stays_few_batches_ahead);
  g_test_add_func ("/embed/one-row-gives-millions", test_one_row_gives_millions);
  g_test_add_func ("/embed/cancel-ends-a-wait", test_cancel);
  g_test_add_func ("/embed/wrong-calls-are-errors", test_wrong_calls);
  g_test_add_func ("/embed/variables-and-literals", test_variables_and_literals);
  g_test_add_func ("/embed/declares-its-settings", test_declaration);
  g_test_add_func ("/embed/query-sees-pushed-rows", test_query_sees_pushed_rows);
  g_test_add_func ("/embed/output-publishes-at-the-end", test_output_publishes_at_the_end);
  g_test_add_func ("/embed/reads-files-of-the-caller", test_files_of_the_caller);
  g_test_add_func ("/embed/applies-globs-to-folders-of-the-caller", test_globs_of_the_caller);
  g_test_add_func ("/embed/close-leaves-nothing", test_close_leaves_nothing);
  return g_test_run ();
}
