/* What dialogs call things: labels in the place of keywords, and only the settings that apply. */

#include "config.h"

#include "events.h"
#include "mill-plugin.h"
#include "mill-step-settings.h"
#include "mill-wording.h"
#include "tests.h"

static void
test_names_become_labels (void)
{
  static const char *const cases[][2] = {
    { "with allow-missing (--allow-missing) it gives null",
      "with “Allow null values for missing paths or fields” it gives null" },
    { "set siblings (--siblings) to `cross`.",
      "set “Expansions side by side” to “Every combination”." },
    { "with field-error set to `null` (--field-error=null), it is null",
      "with “Values that do not convert” set to “Make them null”, it is null" },
    { "set `source` or source-field", "set “Source” or “Source field”" },
    { "the format cannot be json-datum", "the format cannot be “JSON datum”" },
    { "fields: line 2: type: no", "Avro fields: line 2: Type: no" },
    { "lookups, line 1: no", "Lookup fields, line 1: no" },
    /* What is the user's, and what is only a word, stays. */
    { "the source has no field “drop-empty”", NULL },
    { "in/drop-empty/source-info.avro: row 3: format: no", NULL },
    { "source-info.avro: `other`, non-null", NULL },
  };
  g_autoptr (MillStep) step = mill_plugin_new_step ("avro-input", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = mill_wording_for_step (mill_step_get_info (step), cases[i][0]);

      g_assert_cmpstr (text, ==, cases[i][1] ? cases[i][1] : cases[i][0]);
    }
}

static void
expect_sound (const MillSetting *settings)
{
  for (const MillSetting *s = settings; s && s->name; s++)
    {
      /* Types and codecs have names, which no language translates. */
      const gboolean has_names
          = g_str_has_suffix (s->name, "type") || g_str_equal (s->name, "codec");

      g_test_message ("  %s", s->name);
      expect_sound (s->columns);
      if (s->choices != NULL && (s->choice_labels != NULL || !has_names))
        g_assert_cmpuint (s->choice_labels ? g_strv_length ((char **) s->choice_labels) : 0, ==,
                          g_strv_length ((char **) s->choices));
      for (const MillSettingCondition *c = s->group ? s->group->applies_if : NULL; c && c->setting;
           c++)
        {
          const MillSetting *other = mill_setting_find (settings, c->setting, NULL);

          g_assert_nonnull (other);
          for (const char *const *value = c->values; other->choices && value && *value; value++)
            g_assert_true (g_strv_contains (other->choices, *value));
        }
    }
}

static void
test_declarations_are_sound (void)
{
  g_autoptr (GPtrArray) steps = mill_plugin_list_steps ();

  for (guint i = 0; i < steps->len; i++)
    {
      g_test_message ("%s", ((const MillStepInfo *) steps->pdata[i])->id);
      expect_sound (((const MillStepInfo *) steps->pdata[i])->settings);
    }
}

static void
select_choice (GtkWidget *dialog, const char *setting, guint position)
{
  gtk_drop_down_set_selected (
      GTK_DROP_DOWN (find_type (find_id (dialog, setting), GTK_TYPE_DROP_DOWN)), position);
}

static void
test_hides_what_does_not_apply (void)
{
  GtkWidget *dialog = edit_step (open_window ("orders.avro"), "orders");

  press (dialog, "Options");
  find_text (find_id (dialog, "on-error"), "Fail the run");
  find_text (dialog, "Faults");
  g_assert_false (shows (dialog, "Framing") || shows (dialog, "Schema registry")
                  || shows (dialog, "Writers’ schemas"));
  take_screenshots ("options");

  press (dialog, "Source");
  select_choice (dialog, "format", 2);
  take_screenshots ("source");
  press (dialog, "Options");
  select_choice (dialog, "framing", 1);
  find_text (dialog, "Writers’ schemas");
  g_assert_false (shows (dialog, "Registry token"));
  type_in (find_id (dialog, "registry"), "${REGISTRY}");
  gtk_widget_grab_focus (find_type (find_id (dialog, "registry-token"), GTK_TYPE_ENTRY));
  take_screenshots ("registry");

  /* What is set stays in sight, since it still counts. */
  select_choice (dialog, "framing", 0);
  find_id (dialog, "registry");
  g_assert_false (shows (dialog, "Writers’ schema"));
}

static void
test_messages_name_labels (void)
{
  GtkWidget *window = open_text (
      "t.json", "{'rowmill': 2, 'steps': [{'name': 'A', 'type': 'avro-input', 'settings':"
                "{'source': 'orders.avro', 'fields': [{'path': 'zzz'}]}}]}");
  const char *label = "with “Allow null values for missing paths or fields” it";
  GtkWidget *dialog;

  press (window, "Run");
  WAIT_UNTIL (shows (find_id (window, "log"), label));
  dialog = edit_step (window, "A");
  press (dialog, "Avro Fields");
  WAIT_UNTIL (shows (find_id (dialog, "live_rows"), label));
  g_assert_false (shows (dialog, "allow-missing"));
  take_screenshots ("message");
}

void
add_words_tests (void)
{
  g_test_add_func ("/words/names-become-labels", test_names_become_labels);
  g_test_add_func ("/words/declarations-are-sound", test_declarations_are_sound);
  driver_add_test ("/words/hides-what-does-not-apply", test_hides_what_does_not_apply);
  driver_add_test ("/words/messages-name-labels", test_messages_name_labels);
}
