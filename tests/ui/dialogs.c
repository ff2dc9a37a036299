/* The dialogs that are made from the steps' declarations. */

#include "config.h"

#include "mill-plugin.h"
#include "mill-step-dialog.h"
#include "tests.h"

G_DECLARE_FINAL_TYPE (TestVault, test_vault, TEST, VAULT, MillStep)

struct _TestVault
{
  MillStep parent_instance;

  char *password;
};

G_DEFINE_FINAL_TYPE (TestVault, test_vault, MILL_TYPE_STEP)

static void
test_vault_class_init (TestVaultClass *klass)
{
  static const MillSetting settings[] = {
    { "password", "Password", "<b>Opens</b> & shuts.", MILL_SETTING_TEXT,
      G_STRUCT_OFFSET (TestVault, password), MILL_SETTING_SECRET },
    { NULL },
  };
  static const MillStepInfo info = { .id = "vault", .title = "Vault", .settings = settings };

  mill_step_class_set_info (MILL_STEP_CLASS (klass), &info);
}

static void
test_vault_init (TestVault *self)
{
}

static void
expect_accessible_labels (GtkWidget *root)
{
  const GType types[]
      = { GTK_TYPE_ENTRY,       GTK_TYPE_SPIN_BUTTON, GTK_TYPE_SWITCH,     GTK_TYPE_DROP_DOWN,
          GTK_TYPE_MENU_BUTTON, GTK_TYPE_TEXT_VIEW,   GTK_TYPE_COLUMN_VIEW };

  for (gsize t = 0; t < G_N_ELEMENTS (types); t++)
    {
      g_autoptr (GPtrArray) widgets = list_widgets (root, types[t]);

      for (guint i = 0; i < widgets->len; i++)
        if (!gtk_test_accessible_has_property (widgets->pdata[i], GTK_ACCESSIBLE_PROPERTY_LABEL)
            && !gtk_test_accessible_has_relation (widgets->pdata[i],
                                                  GTK_ACCESSIBLE_RELATION_LABELLED_BY))
          g_error ("%s in %s has no accessible label", gtk_widget_get_name (widgets->pdata[i]),
                   gtk_window_get_title (GTK_WINDOW (root)));
    }
}

static void
expect_usable_pages (GtkWidget *dialog)
{
  GtkWidget *pages
      = GTK_WIDGET (gtk_widget_get_template_child (dialog, MILL_TYPE_STEP_DIALOG, "pages"));
  int width;

  for (GtkWidget *page = gtk_widget_get_first_child (pages); page;
       page = gtk_widget_get_next_sibling (page))
    {
      gtk_stack_set_visible_child (GTK_STACK (pages), page);
      expect_accessible_labels (dialog);
    }
  gtk_widget_measure (dialog, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  g_assert_cmpint (width, <=, 1280);
}

static void
test_every_step (void)
{
  g_autoptr (GPtrArray) steps = mill_plugin_list_steps ();
  GtkWidget *window = open_window (NULL);

  expect_accessible_labels (window);
  for (guint i = 0; i < steps->len; i++)
    {
      const MillStepInfo *info = steps->pdata[i];
      GtkWidget *dialog;

      g_test_message ("%s", info->id);
      g_assert_true (
          info->icon_name == NULL
          || gtk_icon_theme_has_icon (gtk_icon_theme_get_for_display (gdk_display_get_default ()),
                                      info->icon_name));
      press (find_id (window, "palette"), info->title);
      dialog = edit_step (window, info->title);
      expect_usable_pages (dialog);
      press_ok (dialog);

      /* OK has changed no setting, so it is the step that goes. */
      press (window, "Undo");
      find_text (window, "Untitled Transformation");
    }
}

static void
test_secret_is_not_saved (void)
{
  const char *original = "{\"rowmill\": 1, \"steps\": [{\"name\": \"V\", \"type\": \"vault\"}]}";
  GtkWidget *window = open_text ("t.json", original);
  GtkWidget *dialog = edit_step (window, "V");
  GtkWidget *entry = find_type (find_id (dialog, "password"), GTK_TYPE_ENTRY);
  g_autofree char *refused = NULL;
  g_autofree char *saved = NULL;

  find_text (dialog, "<b>Opens</b> & shuts.");
  type_in (entry, "sesame");
  g_assert_true (gtk_widget_has_css_class (entry, "error"));
  press_ok (dialog);
  press (window, "Save");
  g_assert_true (shows (find_dialog (window), "V: Password"));
  g_assert_false (shows (find_dialog (window), "sesame"));
  answer (window, "Close");
  refused = read_file ("t.json");
  g_assert_cmpstr (refused, ==, original);

  dialog = edit_step (window, "V");
  type_in (find_id (dialog, "password"), "${KEY}");
  press_ok (dialog);
  save (window, NULL);
  saved = read_file ("t.json");
  g_assert_nonnull (strstr (saved, "\"password\": \"${KEY}\""));
}

static void
test_dialog_keeps_or_drops_changes (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 1, 'steps': [{'name': 'In', 'type': 'csv-input', 'settings': {'sorce': 'x'}}]}");
  GtkWidget *dialog = edit_step (window, "In");

  WAIT_UNTIL (shows (dialog, "sorce"));
  type_in (find_id (dialog, "name"), " ");
  press (dialog, "OK");
  WAIT_UNTIL (shows (dialog, "needs a name"));

  type_in (find_id (dialog, "source"), "atm.csv");
  gtk_window_close (GTK_WINDOW (dialog));
  answer (dialog, "Keep Editing");
  gtk_window_close (GTK_WINDOW (dialog));
  answer (dialog, "Discard");
  WAIT_UNTIL (!has_dialog (window));
  find_text (window, "t.json");
}

static void
test_long_list (void)
{
  g_autoptr (GString) text = g_string_new (
      "{'rowmill': 1, 'steps': [{'name': 'Grid', 'type': 'data-grid', 'settings': {'fields': [{'name': 'n'}], 'rows': [");
  GtkWidget *dialog;

  for (int i = 0; i < 20; i++)
    g_string_append_printf (text, "'%d'%s", i, i < 19 ? "," : "]}}]}");
  dialog = edit_step (open_text ("t.json", text->str), "Grid");
  press (dialog, "Settings");
  type_in (find_cell (find_id (dialog, "rows"), 1, 0), "changed");
  press (dialog, "Preview");
  find_text (find_dialog (dialog), "20 rows");
  find_text (find_cell (find_dialog (dialog), 1, 0), "changed");
}

static void
test_tooltips_are_folded (void)
{
  g_autofree char *word = g_strnfill (50, 'a');
  g_autofree char *endless = g_strnfill (100000, 'b');
  g_autofree char *text = g_strconcat ("é\n", word, " ", word, NULL);
  g_autofree char *expected = g_strconcat ("é\n", word, " \n", word, NULL);
  g_autofree char *folded = mill_ui_fold_tooltip (text);
  g_autofree char *cut = mill_ui_fold_tooltip (endless);

  g_assert_cmpstr (folded, ==, expected);
  g_assert_true (g_regex_match_simple ("^(b{80}\n){15}b{80}…$", cut, 0, 0));
}

void
add_dialog_tests (void)
{
  mill_plugin_register_step (test_vault_get_type ());
  driver_add_test ("/dialogs/serve-every-step", test_every_step);
  driver_add_test ("/dialogs/never-save-a-secret", test_secret_is_not_saved);
  driver_add_test ("/dialogs/ask-before-dropping-changes", test_dialog_keeps_or_drops_changes);
  driver_add_test ("/dialogs/edit-a-long-list", test_long_list);
  driver_add_test ("/dialogs/fold-long-tooltips", test_tooltips_are_folded);
}
