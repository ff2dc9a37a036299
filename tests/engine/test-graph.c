/* Transformations as data: the file, editing, settings and variables. */

#include "config.h"

#include "steps.h"

#include <glib/gstdio.h>

#include "mill-limits.h"
#include "mill-step-settings.h"

static char *
dup_fixture (void)
{
  char *text;

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_DIST, "tests", "engine", "version-1.json", NULL), &text, NULL,
      NULL));
  return text;
}

/* It has no setting that a migration changes, so only the number differs. */
static char *
dup_fixture_as_saved (void)
{
  g_autofree char *text = dup_fixture ();
  GString *saved = g_string_new (text);

  g_assert_cmpuint (g_string_replace (saved, "\"rowmill\": 1", "\"rowmill\": 2", 0), ==, 1);
  return g_string_free (saved, FALSE);
}

static MillTransformation *
parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  MillTransformation *graph = mill_graph_from_json (text, strlen (text), &error);

  g_assert_no_error (error);
  return graph;
}

/* The one file that these tests save. */
static char *path;

static void
test_version_1_survives (void)
{
  g_autofree char *text = dup_fixture (), *wanted = dup_fixture_as_saved (), *saved = NULL;
  g_autoptr (MillTransformation) graph = parse (text);
  g_autoptr (MillTransformation) copy = mill_transformation_copy (graph);
  g_autoptr (MillTransformation) loaded = NULL;
  const MillHop *hop = mill_graph_find_hop (graph, "Read", "Bad");

  g_assert_true (graph->has_pdi_variables && hop->is_error && !hop->is_disabled);
  g_assert_cmpstr (hop->description_column, ==, "why");
  g_assert_cmpint (hop->max_errors, ==, 10);
  g_assert_cmpint (mill_graph_find_node (graph, "Read")->y, ==, -120);

  g_assert_true (mill_transformation_save (copy, path, NULL));
  g_assert_true (g_file_get_contents (path, &saved, NULL, NULL));
  g_assert_cmpstr (saved, ==, wanted);
  loaded = mill_transformation_load (path, NULL);
  g_assert_cmpstr (loaded->path, ==, path);
}

static void
test_takes_bom_and_crlf (void)
{
  g_autofree char *text = dup_fixture_as_saved (), *again = NULL;
  g_autoptr (GString) windows = g_string_append (g_string_new ("\xef\xbb\xbf"), text);
  g_autoptr (MillTransformation) graph = NULL;

  g_string_replace (windows, "\n", "\r\n", 0);
  graph = parse (windows->str);
  again = mill_graph_to_json (graph);
  g_assert_cmpstr (again, ==, text);
}

static void
test_takes_other_spellings_of_numbers (void)
{
  g_autoptr (MillTransformation) graph = parse (
      "{\"rowmill\": \"1\", \"steps\": [{\"name\": \"a\", \"type\": \"b\", \"x\": 80.0, \"y\": \"-5\"}]}");

  g_assert_cmpint (mill_graph_find_node (graph, "a")->x, ==, 80);
  g_assert_cmpint (mill_graph_find_node (graph, "a")->y, ==, -5);
}

static void
check_bad_file (const char *text, const char *pattern)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mill_graph_from_json (text, strlen (text), &error));
  g_assert_error (error, MILL_ERROR, MILL_ERROR_SETTINGS);
  if (!g_pattern_match_simple (pattern, error->message))
    g_assert_cmpstr (error->message, ==, pattern);
}

static void
test_refuses_bad_files (void)
{
  static const char *const cases[][2] = {
    { "", "line 1, column 1: the JSON text ends too early" },
    { "[]", "this is not a Rowmill transformation*" },
    { "{\"rowmill\": 3, \"new\": 1}", "the file has format version 3, *" },
    { "{\"rowmill\": 1}\n{}", "line 2, column 1: expected nothing after the first value*" },
    { "{\"rowmill\": 1,\n \"name\": \"é\\u0000\"}", "line 2, column 10: *\\u0000" },
    { "{\"name\": \"\\ud800x\"}", "*half of a surrogate pair" },
    { "{\"name\": \"C:\\data\"}", "line 1, column 13: *write a backslash as*" },
    { "{\"rowmill\": 18446744073709551617}", "*does not fit in 64 bits" },
    { "{\"rowmill\": 010}", "*“010” is not JSON*" },
    { "{'rowmill': 1}", "*straight double quotes*" },
    { "{/* [ */}", "*JSON has no comments" },
    { "{\"name\": \"\xe9\"}", "line 1, column 11: the text is not UTF-8*" },
    { "{\"name\": 1, \"name\": 2}", "*the member “name” comes twice" },
    { "{\"rowmill\": 1\n\n\"name\": 2}", "line 3, column 1: expected “,” or “}”*" },
    { "{\"rowmill\": 1,\n}", "line 1, column 14: *comma*" },
    { "{\"rowmill\": 1, \"setps\": []}", "*“setps”*did you mean “steps”?" },
    { "{\"rowmill\": 1, \"steps\": [{\"name\": \"a\"}]}",
      "steps: item 1: the member “type” is missing" },
    { "{\"rowmill\": 1, \"hops\": {}}", "hops: a list*" },
  };
  g_autofree char *deep = g_strnfill (1000000, '[');

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    check_bad_file (cases[i][0], cases[i][1]);
  check_bad_file (deep, "*limit of " G_STRINGIFY (MILL_LIMIT_DOCUMENT_DEPTH) " levels");
}

static void
test_survives_damage (void)
{
  static const char noise[] = "\"\\{}[],:0-.e tn\n";
  g_autofree char *text = dup_fixture ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const int size_bytes = (int) strlen (text);

  for (int cut = 0; cut < size_bytes - 1; cut++)
    g_assert_null (mill_graph_from_json (text, (gsize) cut, NULL));

  for (int i = 0; i < 3000; i++)
    {
      g_autofree char *damaged = g_strdup (text);
      g_autoptr (GError) error = NULL;
      g_autoptr (MillTransformation) graph = NULL;

      damaged[g_rand_int_range (random, 0, size_bytes)]
          = noise[g_rand_int_range (random, 0, sizeof noise)];
      graph = mill_graph_from_json (damaged, (gsize) size_bytes, &error);
      g_assert_true (!graph != !error);
      if (graph)
        {
          g_autofree char *saved = mill_graph_to_json (graph);

          mill_transformation_free (parse (saved));
        }
    }
}

static gboolean
can_save (const char *members)
{
  g_autoptr (MillTransformation) graph = test_graph (members);
  g_autoptr (GError) error = NULL;

  g_unlink (path);
  if (mill_transformation_save (graph, path, &error))
    return TRUE;
  g_assert_true (g_str_has_prefix (error->message, "F: secret: "));
  g_assert_null (strstr (error->message, "4711"));
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  return FALSE;
}

#define FORMS(settings) GRAPH (STEP ("F", "forms", settings), "")

static void
test_never_saves_secrets (void)
{
  g_assert_true (can_save (FORMS ("'secret':'${TOKEN}'")));
  g_assert_true (can_save ("'parameters':[{'name':'B'}]," FORMS ("'secret':'${A}:${B}'")));
  g_assert_false (can_save (FORMS ("'secret':'x4711'")));
  g_assert_false (can_save (FORMS ("'secret':4711")));
  g_assert_false (can_save (FORMS ("'secret':'${USER}:4711'")));
  g_assert_false (
      can_save ("'parameters':[{'name':'T','default':'4711'}]," FORMS ("'secret':'${T}'")));
}

static void
test_editing (void)
{
  /* clang-format off */
  g_autoptr (MillTransformation) graph = test_graph (GRAPH (
      STEP ("A", "numbers", "") "," STEP ("B", "numbers", "") "," STEP ("G", "gate", "'route':'K'") ","
      STEP ("K", "keep", "") "," STEP ("X", "missing", ""),
      HOP ("A", "G") "," HOP_WITH ("G", "K", "'error':true")));
  /* clang-format on */
  g_autoptr (MillTransformation) before = mill_transformation_copy (graph);
  MillNode *keep = mill_graph_find_node (graph, "K");

  g_assert_true (mill_graph_check_hop (graph, "G", "X", FALSE, NULL));
  g_assert_false (mill_graph_check_hop (graph, "G", "X", TRUE, NULL));
  g_assert_false (mill_graph_check_hop (graph, "A", "G", FALSE, NULL));
  g_assert_false (mill_graph_check_hop (graph, "K", "G", FALSE, NULL));
  g_assert_false (mill_graph_check_hop (graph, "G", "G", FALSE, NULL));
  g_assert_false (mill_graph_check_hop (graph, "A", "B", FALSE, NULL));

  g_assert_false (mill_graph_rename_node (graph, keep, "A", NULL));
  g_assert_false (mill_graph_rename_node (graph, keep, "", NULL));
  g_assert_true (mill_graph_rename_node (graph, keep, "Out", NULL));
  g_assert_nonnull (mill_graph_find_hop (graph, "G", "Out"));
  g_assert_cmpstr (
      json_object_get_string_member (mill_graph_find_node (graph, "G")->settings, "route"), ==,
      "Out");
  g_assert_cmpstr (
      json_object_get_string_member (mill_graph_find_node (before, "G")->settings, "route"), ==,
      "K");

  mill_graph_remove_node (graph, mill_graph_find_node (graph, "G"));
  g_assert_cmpuint (graph->hops->len, ==, 0);
}

static void
check_settings (const char *members, const char *expected)
{
  g_autoptr (MillTransformation) graph = test_graph (members);
  g_autoptr (GError) error = NULL;
  g_autoptr (MillStep) step = mill_node_new_step (graph->nodes->pdata[0], &error);
  g_autoptr (JsonNode) saved = json_node_new (JSON_NODE_OBJECT);
  g_autofree char *text = NULL;

  if (step)
    {
      json_node_take_object (saved, mill_step_save_settings (step));
      text = g_strdelimit (json_to_string (saved, FALSE), "\"", '\'');
    }
  g_assert_cmpstr (step ? text : error->message, ==, expected);
}

static void
test_settings_load_and_save (void)
{
  check_settings (FORMS ("'on':true,'count':-1,'color':'red','list':[],'table':[],'text':null"),
                  "{}");
  check_settings (FORMS ("'color':'GREEN','count':' 7','on':'No','list':'a','text':12"),
                  "{'text':'12','list':['a'],'on':false,'count':7,'color':'Green'}");
  check_settings (
      FORMS ("'table':[{'on':'Y','color':'green','name':''},{'on':false,'color':'${C}'}]"),
      "{'table':[{'color':'Green','on':true},{'color':'${C}'}]}");
  check_settings (FORMS ("'count':3.0"), "{'count':3}");
  check_settings (FORMS ("'count':10"), "count: “10” is not a whole number from -1 to 9");
  check_settings (FORMS ("'on':'maybe'"), "on: “maybe” is neither true nor false");
  check_settings (FORMS ("'text':1.10"), "text: write a whole number, or put the value in quotes");
  check_settings (FORMS ("'table':[{'nmae':'a'}]"),
                  "table: line 1: there is no setting “nmae”; did you mean “name”?");
}

static void
test_settings_are_properties (void)
{
  g_autoptr (MillStep) step = mill_plugin_new_step ("forms", NULL);
  g_autoptr (MillTable) table = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) list = NULL;
  gint64 count;
  int color;

  g_object_set (step, "text", NULL, "table", NULL, NULL);
  g_assert_true (mill_step_set_from_text (step, "list", "a", NULL));
  g_assert_true (mill_step_set_from_text (step, "list", "b", NULL));
  g_assert_true (mill_step_set_from_text (step, "color", "green", NULL));
  g_object_get (step, "text", &text, "table", &table, "list", &list, "count", &count, "color",
                &color, NULL);
  g_assert_cmpstr (text, ==, "");
  g_assert_cmpuint (mill_table_get_n_lines (table), ==, 0);
  g_assert_null (mill_table_get_columns (table)[0]);
  g_assert_cmpstrv (list, ((const char *[]){ "a", "b", NULL }));
  g_assert_cmpint (count, ==, -1);
  g_assert_cmpint (color, ==, 1);
}

static MillTable *
ask_forms (const char *members, const char *variable)
{
  g_autoptr (MillTransformation) graph = test_graph (members);
  g_autoptr (MillRun) run = NULL;
  g_autoptr (GError) error = NULL;
  MillTable *answer;

  graph->path = g_strdup ("/jobs/a b/job.ktr");
  run = mill_run_new (graph);
  mill_run_set_variable (run, "GIVEN", "given");
  mill_run_set_variable (run, "BLANK", "");
  answer = mill_run_query (run, "F", "any", variable, NULL, &error);
  g_assert_no_error (error);
  return answer;
}

#define PARAMETERS                                                                                 \
  "'parameters':[{'name':'GIVEN','default':'no'},{'name':'DEFAULT','default':'default'},"          \
  "{'name':'BLANK','default':'full'},{'name':'NESTED','default':'${GIVEN}'},{'name':'BARE'}],"

static void
test_variables (void)
{
  g_autoptr (MillTable) answer = ask_forms (
      PARAMETERS FORMS (
          "'text':'${GIVEN} ${DEFAULT} ${OUTER} <${BLANK}> ${NESTED} %%GIVEN%% $[41] ${',"
          "'verbatim':'${GIVEN}','file':'${GIVEN}/x','list':['${GIVEN}','b'],"
          "'table':[{'name':'${GIVEN}','path':'${UNSET}','color':'${HUE}'}]"),
      "DEFAULT");

  g_assert_cmpstr (mill_table_get (answer, 1, "text"), ==,
                   "given default outer <> ${GIVEN} %%GIVEN%% $[41] ${");
  g_assert_cmpstr (mill_table_get (answer, 1, "verbatim"), ==, "${GIVEN}");
  g_assert_cmpstr (mill_table_get (answer, 1, "file"), ==, "/jobs/a b/given/x");
  g_assert_cmpstr (mill_table_get (answer, 1, "list"), ==, "given|b");
  g_assert_cmpstr (mill_table_get (answer, 1, "variable"), ==, "default");
  g_assert_cmpstr (mill_table_get (answer, 1, "sample"), ==, "none");
  g_assert_cmpstr (mill_table_get (answer, 0, "name"), ==, "given");
  g_assert_cmpstr (mill_table_get (answer, 0, "path"), ==, "${UNSET}");
  g_assert_cmpstr (mill_table_get (answer, 0, "color"), ==, "Green");
}

static void
test_pdi_variables (void)
{
  g_autoptr (MillTable) answer = ask_forms (
      "'pdi-variables':true," PARAMETERS FORMS (
          "'text':'%%GIVEN%% ${UNSET} ${BLANK} ${NESTED} <${BARE}> $[41,09,42] $[bob] $[0]',"
          "'list':['${Internal.Entry.Current.Directory}','${Internal.Transformation.Filename.Name}']"),
      "Internal.Step.Name");

  g_assert_cmpstr (mill_table_get (answer, 0, "text"), ==,
                   "given ${UNSET} full given <> A\tB $[bob] $[0]");
  g_assert_cmpstr (mill_table_get (answer, 0, "list"), ==, "file:///jobs/a%20b|job.ktr");
  g_assert_cmpstr (mill_table_get (answer, 0, "variable"), ==, "F");
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_dir_make_tmp ("rowmill-XXXXXX", NULL);
  int status;

  path = g_build_filename (folder, "saved.json", NULL);
  g_setenv ("OUTER", "outer", TRUE);
  g_setenv ("DEFAULT", "no", TRUE);
  g_setenv ("HUE", "green", TRUE);
  g_test_init (&argc, &argv, NULL);
  test_steps_register ();

  g_test_add_func ("/file/version-1-survives", test_version_1_survives);
  g_test_add_func ("/file/takes-bom-and-crlf", test_takes_bom_and_crlf);
  g_test_add_func ("/file/takes-other-spellings-of-numbers", test_takes_other_spellings_of_numbers);
  g_test_add_func ("/file/refuses-bad-files", test_refuses_bad_files);
  g_test_add_func ("/file/survives-damage", test_survives_damage);
  g_test_add_func ("/file/never-saves-secrets", test_never_saves_secrets);
  g_test_add_func ("/graph/editing", test_editing);
  g_test_add_func ("/settings/load-and-save", test_settings_load_and_save);
  g_test_add_func ("/settings/are-properties", test_settings_are_properties);
  g_test_add_func ("/variables/own", test_variables);
  g_test_add_func ("/variables/pdi", test_pdi_variables);
  status = g_test_run ();

  g_unlink (path);
  g_rmdir (folder);
  g_free (path);
  return status;
}
