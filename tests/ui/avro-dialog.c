#include "config.h"

#include "mill-value-editor.h"
#include "tests.h"

enum
{
  PATH,
  INDEXED_VALUES,
  NAME,
  TYPE,
  FORMAT,
};

#define JSON_DATUM 3

static void
choose_format (GtkWidget *dialog, guint position)
{
  gtk_drop_down_set_selected (GTK_DROP_DOWN (find_id (dialog, "format")), position);
}

static void
set_up_atm_source (GtkWidget *dialog)
{
  g_assert_false (shows (dialog, "As Text"));
  choose_format (dialog, JSON_DATUM);
  press (find_id (dialog, "source_group"), "From Field");
  pick (find_id (dialog, "source-field"), "atms");
  type_in (find_id (dialog, "schema"), "atm.avsc");
}

static void
set_up_atm_fields (GtkWidget *dialog)
{
  GtkWidget *table;

  press (dialog, "Avro Fields");
  table = find_id (dialog, "fields");
  press (table, "Get Fields");
  type_in (find_cell (table, 0, INDEXED_VALUES), "${atm_id}");
  type_in (find_cell (table, 1, INDEXED_VALUES), "${atm_id}");
  press (dialog, "Pass through fields from previous step");

  press (dialog, "Lookup Fields");
  table = find_id (dialog, "lookups");
  press (table, "Get Fields");
  expect_rows (table, "atm||\natms||\n");
  type_in (find_cell (table, 0, 1), "atm_id");
  gtk_widget_grab_focus (find_cell (table, 1, 0));
  press (table, "Remove Lines");
  expect_rows (table, "atm|atm_id|\n");
}

#define ATMS                                                                                       \
  "{\"atm1\": {\"serial_no\": \"A-1\", \"location\": \"Harbour\"}, "                               \
  "\"atm2\": {\"serial_no\": \"B-2\", \"location\": \"Airport\"}}"

static void
test_atm_walkthrough (void)
{
  GtkWidget *window = open_text ("walk.json", "{'rowmill': 1}");
  GtkWidget *dialog;
  GtkWidget *preview;

  write_file ("two.csv", "atm|atms\natm2|" ATMS "\natm1|" ATMS "\natm9|" ATMS "\n");
  g_assert_true (shows (window, "Start a Transformation"));
  press (find_id (window, "palette"), "CSV input");
  press (find_id (window, "palette"), "Avro input");
  draw_hop (window, "CSV input", "Avro input");

  dialog = edit_step (window, "CSV input");
  type_in (find_id (dialog, "source"), "two.csv");
  type_in (find_id (dialog, "separator"), "|");
  press_ok (dialog);

  dialog = edit_step (window, "Avro input");
  type_in (find_id (dialog, "name"), "Look up");
  set_up_atm_source (dialog);
  set_up_atm_fields (dialog);
  press (dialog, "Preview");
  preview = find_dialog (dialog);
  expect_rows (preview,
               "atm2|" ATMS "|B-2|Airport\natm1|" ATMS "|A-1|Harbour\natm9|" ATMS "|∅|∅\n");
  find_text (preview, "serial_no\nString");
  gtk_window_close (GTK_WINDOW (preview));
  press_ok (dialog);

  save (window, NULL);
  expect_output (
      "sh -c 'rowmill preview walk.json --step \"Look up\" --to tsv | cut -f 1,3,4'",
      "atm\tserial_no\tlocation\natm2\tB-2\tAirport\natm1\tA-1\tHarbour\natm9\t\\N\t\\N\n");

  press (find_id (window, "palette"), "Text output");
  draw_hop (window, "Look up", "Text output");
  dialog = edit_step (window, "Text output");
  type_in (find_id (dialog, "file"), "-");
  press_ok (dialog);
  save (window, NULL);
  expect_output ("sh -c 'rowmill run walk.json | sed s/,.*}.,/,/'",
                 "atm,atms,serial_no,location\natm2,B-2,Airport\natm1,A-1,Harbour\natm9,,\n");
}

static GtkWidget *
open_fields_of_orders (void)
{
  GtkWidget *dialog = edit_step (open_window ("orders.avro"), "orders");

  press (dialog, "Avro Fields");
  return dialog;
}

static void
test_schema_tree (void)
{
  GtkWidget *dialog = open_fields_of_orders ();
  GtkWidget *tree = find_id (dialog, "tree");
  GtkWidget *table = find_id (dialog, "fields");

  find_text (tree, "long · The order's number.");
  press (tree, "id");
  press (tree, "id");
  g_assert_false (shows (tree, "city"));
  press (tree, "ship");
  press (tree, "city");
  type_in (find_id (tree, "search"), "tenth");
  WAIT_UNTIL (!shows (tree, "status"));
  press (tree, "coupon");
  press (table, "Move Up");

  expect_rows (table, "id||id|Integer|\ncoupon||coupon|String|\nship.city||ship.city|String|\n");
  expect_rows (find_id (dialog, "live_rows"),
               "1001|∅|Lisbon\n1002|SPRING|Zürich\n1003|∅|Oslo\n1004|∅|Lyon\n1005|∅|Kraków\n");
}

static void
test_wrong_path (void)
{
  GtkWidget *dialog = open_fields_of_orders ();
  GtkWidget *table = find_id (dialog, "fields");
  GtkWidget *entry;

  /* The blank line must not shift the mark to another. */
  press (table, "Add Line");
  press (table, "Add Line");
  type_in (find_cell (table, 1, PATH), "plased");
  entry = find_type (find_cell (table, 1, PATH), GTK_TYPE_ENTRY);
  WAIT_UNTIL (gtk_widget_has_css_class (entry, "error"));
  g_assert_nonnull (strstr (gtk_widget_get_tooltip_text (entry), "placed"));
  WAIT_UNTIL (shows (find_id (dialog, "live_rows"), "plased"));

  type_in (entry, "placed");
  WAIT_UNTIL (shows (find_cell (table, 1, PATH), "timestamp-millis"));
  g_assert_false (gtk_widget_has_css_class (entry, "error"));
  pick (find_cell (table, 1, FORMAT), "dd/MM/yyyy");
  expect_rows (find_id (dialog, "live_rows"),
               "02/03/2026\n02/03/2026\n02/03/2026\n03/03/2026\n03/03/2026\n");
}

static void
test_cleared_index (void)
{
  GtkWidget *dialog = open_fields_of_orders ();
  GtkWidget *table = find_id (dialog, "fields");

  press (table, "Add Line");
  type_in (find_cell (table, 0, PATH), "['items'][0].sku");
  type_in (find_cell (table, 0, INDEXED_VALUES), "1");
  expect_rows (find_id (dialog, "live_rows"), "MUG\n∅\nASSAM\n∅\n∅\n");
  type_in (find_cell (table, 0, INDEXED_VALUES), "");
  expect_rows (table, "['items'][].sku||||\n");
  expect_rows (find_id (dialog, "live_rows"), "∅\n∅\n∅\n∅\n∅\n");
  type_in (find_cell (table, 0, INDEXED_VALUES), "*");
  expect_rows (table, "['items'][0].sku|*|||\n");
}

static void
test_get_fields_asks (void)
{
  GtkWidget *dialog = open_fields_of_orders ();
  GtkWidget *table = find_id (dialog, "fields");
  const guint n_leaves = 10;

  press (table, "Add Line");
  type_in (find_cell (table, 0, PATH), "total");
  type_in (find_cell (table, 0, NAME), "mine");
  press (table, "Get Fields");
  answer (dialog, "Cancel");
  expect_rows (table, "total||mine||\n");

  press (table, "Get Fields");
  answer (dialog, "Add New");
  g_assert_cmpuint (count_lines (table), ==, n_leaves);
  g_assert_cmpstr (
      gtk_editable_get_text (GTK_EDITABLE (find_type (find_cell (table, 0, NAME), GTK_TYPE_ENTRY))),
      ==, "mine");

  press (table, "Get Fields");
  answer (dialog, "Replace");
  g_assert_cmpuint (count_lines (table), ==, n_leaves);
  WAIT_UNTIL (shows (find_id (dialog, "live_rows"), "SENCHA"));
  g_assert_false (shows (find_id (dialog, "live_rows"), "mine"));
}

static void
test_one_place_is_saved (void)
{
  GtkWidget *window = open_text (
      "t.json", "{'rowmill': 1, 'steps': [{'name': 'A', 'type': 'avro-input', 'settings':"
                "{'source': ['orders.avro'], 'schema': 'orders.avsc'}}]}");
  GtkWidget *dialog = edit_step (window, "A");
  g_autofree char *saved = NULL;

  find_text (find_id (dialog, "format"), "Avro file (use alternate schema)");
  press (find_id (dialog, "source_group"), "From Field");
  type_in (find_id (dialog, "source-field"), "abandoned");
  press (find_id (dialog, "source_group"), "From File");
  choose_format (dialog, 0);
  press (dialog, "Options");
  g_assert_false (shows (dialog, "PDI"));
  type_in (find_id (dialog, "limit"), "1");
  gtk_widget_grab_focus (find_type (find_id (dialog, "limit"), GTK_TYPE_SPIN_BUTTON));
  press_ok (dialog);
  save (window, NULL);

  saved = read_file ("t.json");
  g_assert_null (strstr (saved, "abandoned"));
  g_assert_null (strstr (saved, "orders.avsc"));
  expect_output ("sh -c 'rowmill preview t.json --step A --to csv | cut -d, -f1'", "id\n1001\n");
}

static void
test_wide_schema (void)
{
  g_autoptr (GString) schema
      = g_string_new ("{\"type\": \"record\", \"name\": \"Wide\", \"fields\": [");
  g_autoptr (GString) datum = g_string_new ("{");
  g_autoptr (GPtrArray) editors = NULL;
  GtkWidget *dialog;
  GtkWidget *rows;

  for (int i = 0; i < 2000; i++)
    {
      g_string_append_printf (schema, "{\"name\": \"f%d\", \"type\": \"int\"}%s", i,
                              i < 1999 ? "," : "]}");
      g_string_append_printf (datum, "\"f%d\": %d%s", i, 7000 + i, i < 1999 ? "," : "}");
    }
  write_file ("wide.avsc", schema->str);
  write_file ("wide.jsonl", datum->str);
  dialog = edit_step (
      open_text ("t.json",
                 "{'rowmill': 1, 'steps': [{'name': 'A', 'type': 'avro-input', 'settings':"
                 "{'format': 'json-datum', 'source': 'wide.jsonl', 'schema': 'wide.avsc'}}]}"),
      "A");
  press (dialog, "Avro Fields");
  rows = find_id (dialog, "live_rows");
  find_text (rows, "Columns 1–30 of 2000");
  press (rows, "Next Columns");
  find_text (rows, "7030");
  g_signal_emit_by_name (find_type (find_id (rows, "page"), GTK_TYPE_TOGGLE_BUTTON), "clicked");
  type_in (find_id (rows, "columns"), "f1995");
  press (find_id (find_id (rows, "columns"), "list"), "f1995");
  expect_rows (rows, "8995|8996|8997|8998|8999\n");

  press (dialog, "Get Fields");
  find_text (dialog, "2000 lines");
  editors = list_widgets (find_id (dialog, "fields"), MILL_TYPE_VALUE_EDITOR);
  g_assert_cmpuint (editors->len, <, 2000);
}

void
add_avro_dialog_tests (void)
{
  driver_add_test ("/avro/builds-the-atm-walkthrough", test_atm_walkthrough);
  driver_add_test ("/avro/tree-adds-paths", test_schema_tree);
  driver_add_test ("/avro/marks-a-wrong-path", test_wrong_path);
  driver_add_test ("/avro/a-cleared-index-gives-null", test_cleared_index);
  driver_add_test ("/avro/get-fields-asks-before-replacing", test_get_fields_asks);
  driver_add_test ("/avro/saves-only-the-chosen-places", test_one_place_is_saved);
  driver_add_test ("/avro/takes-2000-fields", test_wide_schema);
}
