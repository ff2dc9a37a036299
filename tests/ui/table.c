/* The table editor, worked with real keys and a real pointer. */

#include "config.h"

#include "events.h"
#include "mill-tsv.h"
#include "tests.h"

enum
{
  PATH,
  INDEXED_VALUES,
  NAME,
  TYPE,
};

#define N_CANDIDATE_FIELDS 108
#define N_HISTORY_FIELDS 57

static GtkWidget *
find_number (GtkWidget *table, guint line)
{
  GtkWidget *cell = gtk_widget_get_parent (find_cell (table, line, 0));

  return gtk_widget_get_first_child (gtk_widget_get_prev_sibling (cell));
}

/* The field table of the orders, with a line for each of @paths. */
static GtkWidget *
open_table (const char *paths)
{
  g_autoptr (GString) lines = g_string_new (paths);
  g_autofree char *text = NULL;
  GtkWidget *dialog;

  g_string_replace (lines, " ", "'}, {'path': '", 0);
  text = g_strdup_printf (
      "{'rowmill': 2, 'parameters': [{'name': 'NTH', 'default': '1', 'description': 'Which item'}],"
      "'steps': [{'name': 'A', 'type': 'avro-input', 'settings':"
      "{'source': 'orders.avro', 'fields': [{'path': '%s'}]}}]}",
      lines->str);
  dialog = edit_step (open_text ("t.json", text), "A");
  press (dialog, "Avro Fields");
  return find_id (dialog, "fields");
}

static GtkWidget *
get_dialog (GtkWidget *table)
{
  return GTK_WIDGET (gtk_widget_get_root (table));
}

static void
choose (GtkWidget *table, const char *item)
{
  click (find_text (find_type (table, GTK_TYPE_POPOVER), item));
}

static void
test_selects_and_removes (void)
{
  const char *all = "id||||\nplaced||||\nstatus||||\ncoupon||||\ntotal||||\n";
  GtkWidget *table = open_table ("id placed status coupon total");

  click (find_cell (table, 1, NAME));
  click_with (find_cell (table, 3, PATH), "shift");
  find_text (table, "3 of 5 selected");
  click_with (find_cell (table, 2, TYPE), "ctrl");
  find_text (table, "2 of 5 selected");
  click (find_text (table, "Remove Lines"));
  expect_rows (table, "id||||\nstatus||||\ntotal||||\n");
  send_keys (table, "ctrl+z");
  expect_rows (table, all);

  drag_onto (find_cell (table, 4, NAME), find_cell (table, 2, NAME));
  send_keys (table, "Delete");
  expect_rows (table, "id||||\nplaced||||\n");
  send_keys (table, "ctrl+z ctrl+shift+z");
  expect_rows (table, "id||||\nplaced||||\n");
  click (find_text (table, "Undo"));

  drag_onto (find_number (table, 0), find_number (table, 1));
  send_keys (table, "shift+Down");
  right_click (find_cell (table, 1, NAME));
  take_screenshots ("table-menu");
  choose (table, "Keep Only These Lines");
  expect_rows (table, "id||||\nplaced||||\nstatus||||\n");

  /* In a cell, the first Ctrl+A is for the text. */
  click (find_cell (table, 0, PATH));
  send_keys (table, "ctrl+a Delete");
  expect_rows (table, "||||\nplaced||||\nstatus||||\n");
  send_keys (table, "Down ctrl+a ctrl+a Delete");
  expect_rows (table, "");
  send_keys (table, "ctrl+y ctrl+z ctrl+z ctrl+z ctrl+z");
  expect_rows (table, all);
}

static void
test_moves (void)
{
  GtkWidget *table = open_table ("id placed status coupon");

  click (find_number (table, 1));
  click_with (find_number (table, 3), "ctrl");
  send_keys (table, "alt+Up");
  expect_rows (table, "placed||||\nid||||\ncoupon||||\nstatus||||\n");
  click (find_text (table, "Move Down"));
  expect_rows (table, "id||||\nplaced||||\nstatus||||\ncoupon||||\n");
  click (find_number (table, 0));
  send_keys (table, "shift+Down ctrl+x Down ctrl+v");
  expect_rows (table, "status||||\ncoupon||||\nid||||\nplaced||||\n");
}

static void
test_arrows_stay_in_their_column (void)
{
  GtkWidget *table = open_table ("id placed status");

  click (find_cell (table, 0, NAME));
  send_text (table, "one");
  send_keys (table, "Down");
  send_text (table, "two");
  send_keys (table, "Up Up");
  send_text (table, "!");
  expect_rows (table, "id||one!||\nplaced||two||\nstatus||||\n");

  /* What is typed in one visit to a cell is undone at once. */
  send_keys (table, "ctrl+z ctrl+z");
  expect_rows (table, "id||one||\nplaced||||\nstatus||||\n");
  send_keys (table, "ctrl+y");
  expect_rows (table, "id||one||\nplaced||two||\nstatus||||\n");
}

static void
test_sets_many_lines (void)
{
  GtkWidget *table = open_table ("id items[0].sku items[0].quantity");
  GtkWidget *question;

  click (find_number (table, 0));
  send_keys (table, "ctrl+a");
  click (find_cell (table, 1, TYPE));
  choose (table, "String");
  expect_rows (table, "id|||String|\nitems[0].sku|||String|\nitems[0].quantity|||String|\n");

  right_click (find_cell (table, 2, PATH));
  choose (table, "Set in Selected Lines");
  choose (table, "Indexed values…");
  question = find_dialog (get_dialog (table));
  send_text (question, "*");
  take_screenshots ("table-fill");
  send_keys (question, "Return");
  expect_rows (table, "id|||String|\nitems[0].sku|*||String|\nitems[0].quantity|*||String|\n");

  type_in (find_cell (table, 2, INDEXED_VALUES), "0");
  find_text (find_cell (table, 2, INDEXED_VALUES), "not expanded");
}

static void
paste (GtkWidget *table, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (table), text);
  send_keys (table, "ctrl+v");
}

static void
test_pastes_from_a_spreadsheet (void)
{
  GtkWidget *table = open_table ("id");
  g_autofree char *copied = NULL;

  click (find_cell (table, 0, PATH));
  paste (table, "\xef\xbb\xbfMy fields\t\t\r\n\t\t\r\nNAME\tAvro path\ttype\r\n"
                "\"a \"\"b\"\"\"\tship.city\t string\r\n\t\t\r\n=sum\ttotal\tNUMBER\r\n");
  expect_rows (table, "id||||\nship.city||a \"b\"|String|\ntotal||=sum|Number|\n");
  send_keys (table, "ctrl+c");
  copied = read_clipboard (table);
  g_assert_cmpstr (copied, ==,
                   "ship.city\t\t\"a \"\"b\"\"\"\tString\t\ntotal\t\t'=sum\tNumber\t\n");

  click (find_cell (table, 0, NAME));
  paste (table, "x\ny\n");
  expect_rows (table, "id||x||\nship.city||y|String|\ntotal||=sum|Number|\n");
  send_keys (table, "End");
  paste (table, "z");
  expect_rows (table, "id||xz||\nship.city||y|String|\ntotal||=sum|Number|\n");

  paste (table, "good\tString\nbad\tStrng\n");
  WAIT_UNTIL (shows (table, "Nothing was pasted. Row 2 of the text: Type: “Strng”"));
  expect_rows (table, "id||xz||\nship.city||y|String|\ntotal||=sum|Number|\n");
}

static void
test_tab_separated_text_comes_back (void)
{
  static const char *const pieces[] = { "a", "é", "\"", "'", "\t", "\n", "\r", "=", " ", "@" };
  g_autoptr (GRand) random = g_rand_new_with_seed (17);

  for (int round = 0; round < 300; round++)
    {
      g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GString) text = g_string_new (NULL);
      g_autoptr (GPtrArray) rows = NULL;

      for (guint i = 0; i < 9; i++)
        {
          GString *cell = g_string_new (NULL);

          for (int n = g_rand_int_range (random, 0, 5); n > 0; n--)
            g_string_append (cell, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
          mill_tsv_append_cell (text, i % 3, cell->str, TRUE);
          g_string_append (text, i % 3 < 2 ? "" : round % 2 ? "\r\n" : "\n");
          g_ptr_array_add (cells, g_string_free (cell, FALSE));
        }
      rows = mill_tsv_parse (text->str);
      g_assert_cmpuint (rows->len, ==, 3);
      for (guint i = 0; i < 9; i++)
        g_assert_cmpstr (((char **) rows->pdata[i / 3])[i % 3], ==, cells->pdata[i]);
    }
}

static void
test_offers_variables (void)
{
  GtkWidget *table = open_table ("items[0].sku id");
  GtkWidget *dialog = get_dialog (table);
  GtkWidget *lookups;

  press (dialog, "Lookup Fields");
  lookups = find_id (dialog, "lookups");
  press (lookups, "Add Line");
  type_in (find_cell (lookups, 0, 0), "position");
  type_in (find_cell (lookups, 0, 1), "at");
  press (dialog, "Avro Fields");

  click (find_cell (table, 0, INDEXED_VALUES));
  send_text (table, "${");
  find_text (table, "Lookup of the field position");
  find_text (table, "Which item");
  take_screenshots ("variables");
  send_keys (table, "Down Return");
  expect_rows (table, "items[0].sku|${NTH}|||\nid||||\n");

  send_keys (table, "Down");
  send_text (table, "${A");
  choose (table, "at");
  send_text (table, "${");
  send_keys (table, "Escape");
  expect_rows (table, "items[0].sku|${NTH}|||\nid|${at}${|||\n");
  g_assert_false (has_dialog (dialog) || shows (table, "Which item"));
}

static void
append_long (GString *out, gsize value)
{
  for (value *= 2; value > 127; value >>= 7)
    g_string_append_c (out, (char) (value | 128));
  g_string_append_c (out, (char) value);
}

static void
append_bytes (GString *out, const GString *bytes)
{
  append_long (out, bytes->len);
  g_string_append_len (out, bytes->str, (gssize) bytes->len);
}

static void
append_fields (GString *schema, const char *stem, int n_fields)
{
  g_string_append (schema, "[{'name': 'jd', 'type': 'long'}, {'name': 'magpsf', 'type': 'long'}");
  for (int i = 2; i < n_fields; i++)
    g_string_append_printf (schema, ", {'name': '%s_%d', 'type': 'long'}", stem, i);
  g_string_append (schema, "]");
}

/* An astronomer's alert of 168 fields, with two earlier sightings. Its values count up from 0. */
static void
write_alert (void)
{
  g_autoptr (GString) schema = g_string_new (
      "{'type': 'record', 'name': 'Alert', 'fields': [{'name': 'schemavsn', 'type': 'long'},"
      "{'name': 'objectId', 'type': 'long'}, {'name': 'candid', 'type': 'long'},"
      "{'name': 'candidate', 'type': {'type': 'record', 'name': 'Candidate', 'fields': ");
  g_autoptr (GString) record = g_string_new (NULL);
  g_autoptr (GString) file = g_string_new ("Obj\001\002\026avro.schema");
  gsize value = 0;

  append_fields (schema, "distance_to_the_nearest_source_in_the_reference_image",
                 N_CANDIDATE_FIELDS);
  g_string_append (schema, "}}, {'name': 'prv_candidates', 'type': {'type': 'array', 'items':"
                           "{'type': 'record', 'name': 'Earlier', 'fields': ");
  append_fields (schema, "measure", N_HISTORY_FIELDS);
  g_string_append (schema, "}}}]}");
  g_strdelimit (schema->str, "'", '"');

  while (value < 3 + N_CANDIDATE_FIELDS)
    append_long (record, value++);
  append_long (record, 2);
  while (value < 3 + N_CANDIDATE_FIELDS + 2 * N_HISTORY_FIELDS)
    append_long (record, value++);
  append_long (record, 0);

  append_bytes (file, schema);
  append_long (file, 0);
  g_string_append (file, "sixteen bytes...\002");
  append_bytes (file, record);
  g_string_append (file, "sixteen bytes...");
  g_assert_true (g_file_set_contents ("alert.avro", file->str, (gssize) file->len, NULL));
}

static GtkWidget *
find_button_of (GtkWidget *tree, const char *field, const char *button)
{
  return find_text (gtk_widget_get_ancestor (find_text (tree, field), GTK_TYPE_TREE_EXPANDER),
                    button);
}

static void
test_four_of_168_fields (void)
{
  const guint n_before = count_actions ();
  GtkWidget *window;
  GtkWidget *dialog;
  GtkWidget *tree;

  write_alert ();
  window = open_window ("alert.avro");
  double_click (find_id (find_step (window, "alert"), "icon"));
  dialog = find_dialog (window);
  click (find_text (dialog, "Avro Fields"));
  tree = find_id (dialog, "tree");
  click (find_text (tree, "objectId"));
  click (find_text (tree, "candid"));
  click (find_text (tree, "prv_candidates"));
  click (find_text (tree, "jd"));
  click (find_button_of (tree, "prv_candidates", "Expand into Rows"));
  click (find_text (tree, "magpsf"));
  expect_rows (find_id (dialog, "live_rows"), "1|2|111|112\n1|2|168|169\n");
  take_screenshots ("four-fields");
  click (find_text (dialog, "OK"));

  expect_rows (find_id (window, "preview"), "1|2|111|112\n1|2|168|169\n");
  g_assert_cmpuint (count_actions () - n_before, <=, 12);
}

static void
expect_whole (GtkWidget *label)
{
  WAIT_UNTIL (gtk_widget_get_width (label) > 0);
  g_assert_false (pango_layout_is_ellipsized (gtk_label_get_layout (GTK_LABEL (label))));
}

static void
test_whole_records_and_long_names (void)
{
  const char *name = "candidate.distance_to_the_nearest_source_in_the_reference_image_107";
  g_autofree char *title = g_strconcat (name, "\nInteger", NULL);
  GtkWidget *dialog;
  GtkWidget *tree;
  GtkWidget *table;

  write_alert ();
  dialog = edit_step (open_window ("alert.avro"), "alert");
  press (dialog, "Avro Fields");
  tree = find_id (dialog, "tree");
  table = find_id (dialog, "fields");
  click (find_button_of (tree, "prv_candidates", "Expand into Rows"));
  find_text (table, "57 of 57 selected");
  find_text (find_id (dialog, "live_rows"), "2 rows");
  click (find_button_of (tree, "candidate", "Add All Its Fields"));
  find_text (table, "108 of 165 selected");

  send_keys (tree, "ctrl+z ctrl+z");
  expect_rows (table, "");
  type_in (find_id (tree, "search"), "image_10");
  expect_whole (find_text (tree, name));
  press (tree, name);
  expect_whole (find_text (find_id (dialog, "live_rows"), title));
  take_screenshots ("long-names");
}

static void
test_lists_of_fields_show_long_names (void)
{
  const char *name = "candidate.distance_to_the_nearest_source_in_the_reference_image_107";
  GtkWidget *table;

  write_alert ();
  table = find_id (
      edit_step (
          open_text ("t.json",
                     "{'rowmill': 2, 'steps': [{'name': 'B', 'type': 'select-values'},"
                     "{'name': 'A', 'type': 'avro-input', 'settings': {'source': 'alert.avro'}}],"
                     "'hops': [{'from': 'A', 'to': 'B'}]}"),
          "B"),
      "fields");
  click (find_text (table, "Add Line"));
  click (find_type (find_cell (table, 0, 0), GTK_TYPE_MENU_BUTTON));
  type_in (find_type (table, GTK_TYPE_SEARCH_ENTRY), "image_10");
  expect_whole (find_text (table, name));
  take_screenshots ("field-list");
}

static void
test_expands_maps_and_inner_arrays (void)
{
  g_autofree char *schema = g_strdelimit (
      g_strdup ("{'type': 'record', 'name': 'R', 'fields': [{'name': 'm', 'type': {'type': 'map',"
                "'values': {'type': 'array', 'items': 'int'}}}]}"),
      "'", '"');
  GtkWidget *dialog;
  GtkWidget *tree;

  write_file ("r.avsc", schema);
  write_file ("r.json", "{\"m\": {\"a\": [1, 2], \"b\": [3]}}");
  dialog = edit_step (
      open_text ("t.json",
                 "{'rowmill': 2, 'steps': [{'name': 'A', 'type': 'avro-input', 'settings':"
                 "{'format': 'json-datum', 'source': 'r.json', 'schema': 'r.avsc'}}]}"),
      "A");
  press (dialog, "Avro Fields");
  tree = find_id (dialog, "tree");
  find_text (tree, "[0]");
  click (find_button_of (tree, "m", "Expand into Rows"));
  expect_rows (find_id (dialog, "live_rows"), "a|[1,2]\nb|[3]\n");
  click (find_button_of (tree, "[*key*]", "Expand into Rows"));
  expect_rows (find_id (dialog, "live_rows"), "a|1\na|2\nb|3\n");
}

void
add_table_tests (void)
{
  driver_add_test ("/table/selects-and-removes-many-lines", test_selects_and_removes);
  driver_add_test ("/table/moves-many-lines", test_moves);
  driver_add_test ("/table/arrows-stay-in-their-column", test_arrows_stay_in_their_column);
  driver_add_test ("/table/sets-a-value-in-many-lines", test_sets_many_lines);
  driver_add_test ("/table/pastes-from-a-spreadsheet", test_pastes_from_a_spreadsheet);
  g_test_add_func ("/table/tab-separated-text-comes-back", test_tab_separated_text_comes_back);
  driver_add_test ("/table/offers-variables", test_offers_variables);
  driver_add_test ("/table/four-of-168-fields-in-twelve-actions", test_four_of_168_fields);
  driver_add_test ("/table/adds-records-and-shows-long-names", test_whole_records_and_long_names);
  driver_add_test ("/table/lists-of-fields-show-long-names", test_lists_of_fields_show_long_names);
  driver_add_test ("/table/expands-maps-and-inner-arrays", test_expands_maps_and_inner_arrays);
}
