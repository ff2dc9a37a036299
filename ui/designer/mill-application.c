#include "config.h"

#include "mill-application.h"

#include "mill-window.h"

#include <glib/gi18n-lib.h>

struct _MillApplication
{
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (MillApplication, mill_application, ADW_TYPE_APPLICATION)

/* Made by glib-compile-resources. The call makes the linker keep the resources. */
GResource *mill_designer_get_resource (void);

static const struct
{
  const char *action;
  const char *keys[4];
} shortcuts[] = {
  { "app.new", { "<Control>n" } },
  { "app.quit", { "<Control>q" } },
  { "window.close", { "<Control>w" } },
  { "win.open", { "<Control>o" } },
  { "win.save", { "<Control>s" } },
  { "win.save-as", { "<Control><Shift>s" } },
  { "win.undo", { "<Control>z" } },
  { "win.redo", { "<Control><Shift>z", "<Control>y" } },
  { "win.properties", { "<Control>t" } },
  { "win.preview", { "F5" } },
  { "win.run", { "F9" } },
  { "win.stop", { "<Shift>F9" } },
  { "win.help", { "F1" } },
  { "win.log", { "<Control>l" } },
  { "win.zoom-in", { "<Control>plus", "<Control>equal", "<Control>KP_Add" } },
  { "win.zoom-out", { "<Control>minus", "<Control>KP_Subtract" } },
  { "win.zoom-normal", { "<Control>0" } },
  { "win.zoom-to-fit", { "<Control>9" } },
};

static void
on_new (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  gtk_window_present (GTK_WINDOW (mill_window_new (application)));
}

/* A window with an open dialog stays, since the dialog may hold changes. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (application));

  for (GList *window = windows; window; window = window->next)
    {
      g_autoptr (GList) group = gtk_window_group_list_windows (gtk_window_get_group (window->data));
      gboolean has_dialog = FALSE;

      for (const GList *member = group; member; member = member->next)
        has_dialog |= member->data != window->data && gtk_widget_get_visible (member->data);
      if (has_dialog)
        gtk_window_present (window->data);
      else
        gtk_window_close (window->data);
    }
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  adw_show_about_window (gtk_application_get_active_window (application), "application-name",
                         _ ("Rowmill Designer"), "application-icon", MILL_APPLICATION_ID, "version",
                         PACKAGE_VERSION, "comments",
                         _ ("Build, preview and run transformations that read Avro"), NULL);
}

static void
mill_application_startup (GApplication *application)
{
  static const GActionEntry entries[]
      = { { "new", on_new }, { "quit", on_quit }, { "about", on_about } };

  G_APPLICATION_CLASS (mill_application_parent_class)->startup (application);
  mill_ui_init ();
  gtk_window_set_default_icon_name (MILL_APPLICATION_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), entries, G_N_ELEMENTS (entries),
                                   application);
  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i].action,
                                           shortcuts[i].keys);
}

static void
mill_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  MillWindow *window = mill_window_new (GTK_APPLICATION (application));

  for (int i = 0; i < n_files; i++)
    mill_window_open (window, files[i]);
  gtk_window_present (GTK_WINDOW (window));
  mill_window_offer_recovery (window);
}

static void
mill_application_activate (GApplication *application)
{
  mill_application_open (application, NULL, 0, "");
}

static int
mill_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (!g_variant_dict_contains (options, "version"))
    return -1;
  g_print ("rowmill-designer %s\n", PACKAGE_VERSION);
  return 0;
}

static void
mill_application_class_init (MillApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  mill_designer_get_resource ();
  application_class->startup = mill_application_startup;
  application_class->activate = mill_application_activate;
  application_class->open = mill_application_open;
  application_class->handle_local_options = mill_application_handle_local_options;
}

static void
mill_application_init (MillApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_add_main_option (application, "version", 0, 0, G_OPTION_ARG_NONE,
                                 _ ("Show the version"), NULL);
  g_application_set_option_context_parameter_string (application, _ ("[FILE…]"));
  g_application_set_option_context_summary (
      application, _ ("Opens transformations, PDI’s .ktr files and Avro files."));
}

GApplication *
mill_application_new (void)
{
  /* Each start is a process of its own, since runs depend on its environment and its folder. */
  return g_object_new (MILL_TYPE_APPLICATION, "application-id", MILL_APPLICATION_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE, NULL);
}
