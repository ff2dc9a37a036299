#include "config.h"

#include "mill-recent.h"

#define APPLICATION "rowmill-designer"
#define MAX_ROWS 5

void
mill_recent_add (GFile *file)
{
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *type = g_content_type_guess (g_file_peek_path (file), NULL, 0, NULL);
  const GtkRecentData data
      = { .mime_type = type, .app_name = APPLICATION, .app_exec = APPLICATION " %u" };

  /* A URL may hold a password. */
  if (g_file_is_native (file))
    gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static GtkWidget *
new_row (GtkRecentInfo *info)
{
  g_autofree char *path = g_filename_from_uri (gtk_recent_info_get_uri (info), NULL, NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *folder = mill_ui_dup_folder_name (path);
  GtkWidget *row
      = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE, "title-lines",
                      1, "subtitle-lines", 1, "name", gtk_recent_info_get_uri (info), NULL);

  g_object_set (row, "title", name, "subtitle", folder, NULL);
  return row;
}

/* Rows that stay are left alone, as the pointer may be on one. */
static void
fill (GtkListBox *list)
{
  g_autolist (GtkRecentInfo) items = g_list_sort (
      gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_newest_first);
  GtkListBoxRow *row;
  int n_rows = 0;

  for (const GList *item = items; item && n_rows < MAX_ROWS; item = item->next)
    {
      if (!gtk_recent_info_has_application (item->data, APPLICATION)
          || !gtk_recent_info_exists (item->data))
        continue;
      row = gtk_list_box_get_row_at_index (list, n_rows);
      if (row == NULL
          || !g_str_equal (gtk_widget_get_name (GTK_WIDGET (row)),
                           gtk_recent_info_get_uri (item->data)))
        gtk_list_box_insert (list, new_row (item->data), n_rows);
      n_rows++;
    }
  while ((row = gtk_list_box_get_row_at_index (list, n_rows)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (list), n_rows > 0);
}

void
mill_recent_show_in (GtkListBox *list)
{
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed", G_CALLBACK (fill), list,
                           G_CONNECT_SWAPPED);
  fill (list);
}
