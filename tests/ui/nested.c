/* Nested columns in the preview and in the lists of fields. */

#include "config.h"

#include "events.h"
#include "tests.h"

static GtkWidget *
open_nested (void)
{
  g_autofree char *schema = g_strdelimit (
      g_strdup (
          "{'type': 'record', 'name': 'R', 'fields': ["
          "{'name': 'at', 'type': ['null', {'type': 'record', 'name': 'At', 'fields':"
          "  [{'name': 'city', 'type': 'string'}, {'name': 'zip', 'type': ['null', 'int']}]}]},"
          "{'name': 'tags', 'type': {'type': 'array', 'items': 'string'}},"
          "{'name': 'by', 'type': {'type': 'map', 'values': ['int', 'At']}},"
          "{'name': 'u', 'type': ['int', 'string']}]}"),
      "'", '"');
  g_autofree char *datums = g_strdelimit (
      g_strdup (
          "{'at': null, 'tags': ['x'], 'by': {'k': {'int': 0}}, 'u': {'int': 1}}\n"
          "{'at': {'At': {'city': 'Oslo', 'zip': null}}, 'tags': [], 'u': {'string': 's'},"
          " 'by': {'n': {'int': 7}, 'm': {'At': {'city': '<b>Lyon', 'zip': {'int': 69}}}}}\n"),
      "'", '"');

  write_file ("r.avsc", schema);
  write_file ("r.jsonl", datums);
  return open_text (
      "t.json",
      "{'rowmill': 2, 'steps': [{'name': 'In', 'type': 'avro-input', 'settings':"
      "{'format': 'json-datum', 'source': 'r.jsonl', 'schema': 'r.avsc'}},"
      "{'name': 'Pick', 'type': 'select-values'}], 'hops': [{'from': 'In', 'to': 'Pick'}]}");
}

/* The labels of the tree in front of @window, with `|` between them. Then closes it. */
static void
expect_tree (GtkWidget *window, const char *expected)
{
  GtkWidget *viewer = find_dialog (window);
  g_autoptr (GPtrArray) labels
      = list_widgets (find_type (viewer, GTK_TYPE_LIST_VIEW), GTK_TYPE_LABEL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < labels->len; i++)
    g_string_append_printf (text, "%s%s", gtk_label_get_text (labels->pdata[i]),
                            i % 3 < 2 ? "|" : "\n");
  g_assert_cmpstr (text->str, ==, expected);
  send_keys (viewer, "Escape");
  WAIT_UNTIL (!has_dialog (window));
}

static void
test_opens_a_cell_as_a_tree (void)
{
  GtkWidget *window = open_nested ();
  GtkWidget *preview;

  select_step (window, "In");
  press (window, "Preview");
  preview = find_id (window, "preview");
  expect_rows (preview, "∅|[\"x\"]|{\"k\":0}|1\n{\"city\":\"Oslo\",\"zip\":null}|[]|"
                        "{\"n\":7,\"m\":{\"city\":\"<b>Lyon\",\"zip\":69}}|s\n");
  find_text (preview, "at\nRecord");
  find_text (preview, "u\nUnion");

  double_click (find_cell (preview, 1, 2));
  find_dialog (window);
  take_screenshots ("value-tree");
  expect_tree (window, "by||Map · 2 elements\n“n”|7|int · Integer\n“m”||At · Record\n"
                       "city|<b>Lyon|String\nzip|69|Integer\n");

  click (find_cell (preview, 0, 0));
  send_keys (window, "Return");
  expect_tree (window, "at|null|Record\ntags||List · 1 element\n[0]|x|String\n"
                       "by||Map · 1 element\n“k”|0|int · Integer\nu|1|int · Integer\n");
}

static void
test_offers_dotted_names (void)
{
  GtkWidget *dialog = edit_step (open_nested (), "Pick");
  GtkWidget *table = find_id (dialog, "fields");

  press (table, "Add Line");
  pick (find_cell (table, 0, 0), "at.city");
  press (dialog, "Preview");
  expect_rows (find_dialog (dialog), "∅\nOslo\n");
}

void
add_nested_tests (void)
{
  driver_add_test ("/nested/opens-a-cell-as-a-tree", test_opens_a_cell_as_a_tree);
  driver_add_test ("/nested/offers-dotted-names", test_offers_dotted_names);
}
