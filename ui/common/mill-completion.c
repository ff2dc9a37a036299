#include "config.h"

#include "mill-completion.h"

#define MAX_OFFERS 10

struct _MillCompletion
{
  GtkPopover parent_instance;

  GtkEditable *entry;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (MillCompletion, mill_completion, GTK_TYPE_POPOVER)

/* What has been typed of a name since the `${` before the cursor, or NULL. */
static char *
dup_typed_name (MillCompletion *self)
{
  g_autofree char *before
      = gtk_editable_get_chars (self->entry, 0, gtk_editable_get_position (self->entry));
  const char *start = g_strrstr (before, "${");

  return start && strchr (start, '}') == NULL ? g_strdup (start + 2) : NULL;
}

static void
take (MillCompletion *self, GtkListBoxRow *row)
{
  g_autofree char *typed = dup_typed_name (self);
  g_autofree char *text = g_strconcat (gtk_widget_get_name (GTK_WIDGET (row)), "}", NULL);
  const int end = gtk_editable_get_position (self->entry);
  g_autofree char *next = gtk_editable_get_chars (self->entry, end, end + 1);
  int position;

  if (typed == NULL)
    return;
  position = end - (int) g_utf8_strlen (typed, -1);
  gtk_editable_delete_text (self->entry, position, end + (*next == '}'));
  gtk_editable_insert_text (self->entry, text, -1, &position);
  gtk_editable_set_position (self->entry, position);
  gtk_widget_hide (GTK_WIDGET (self));
}

static gboolean
on_key (MillCompletion *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return FALSE;
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    {
      row = gtk_list_box_get_row_at_index (self->list, gtk_list_box_row_get_index (row)
                                                           + (key == GDK_KEY_Up ? -1 : 1));
      if (row != NULL)
        gtk_list_box_select_row (self->list, row);
    }
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_Tab)
    take (self, row);
  else if (key == GDK_KEY_Escape)
    gtk_widget_hide (GTK_WIDGET (self));
  else
    return FALSE;
  return TRUE;
}

static void
mill_completion_class_init (MillCompletionClass *klass)
{
}

static void
mill_completion_init (MillCompletion *self)
{
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_BROWSE,
                             "focus-on-click", FALSE, NULL);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (take), self);
  gtk_popover_set_child (GTK_POPOVER (self), GTK_WIDGET (self->list));
  gtk_widget_add_css_class (GTK_WIDGET (self), "menu");
  gtk_widget_add_css_class (GTK_WIDGET (self), "completion");
}

MillCompletion *
mill_completion_new (GtkEntry *entry)
{
  MillCompletion *self = g_object_new (MILL_TYPE_COMPLETION, "autohide", FALSE, "has-arrow", FALSE,
                                       "can-focus", FALSE, "halign", GTK_ALIGN_START, NULL);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->entry = GTK_EDITABLE (entry);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_object (keys, "key-pressed", G_CALLBACK (on_key), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (focus, "leave", G_CALLBACK (gtk_widget_hide), self, G_CONNECT_SWAPPED);
  gtk_widget_add_controller (GTK_WIDGET (entry), keys);
  gtk_widget_add_controller (GTK_WIDGET (entry), focus);
  return self;
}

static GtkWidget *
new_row (const char *name, const char *detail)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", detail, "ellipsize",
                                   PANGO_ELLIPSIZE_END, "max-width-chars", 40, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_box_append (box, gtk_label_new (name));
  gtk_box_append (box, label);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "name", name, "child", box, "focus-on-click", FALSE,
                       NULL);
}

void
mill_completion_update (MillCompletion *self, const MillTable *variables)
{
  g_autofree char *typed = dup_typed_name (self);
  GtkListBoxRow *row;
  guint n_offers = 0;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; typed && i < mill_table_get_n_lines (variables) && n_offers < MAX_OFFERS; i++)
    {
      const char *name = mill_table_get (variables, i, "name");

      if (g_ascii_strncasecmp (name, typed, strlen (typed)) != 0)
        continue;
      gtk_list_box_append (self->list, new_row (name, mill_table_get (variables, i, "detail")));
      n_offers++;
    }
  gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, 0));
  gtk_widget_set_visible (GTK_WIDGET (self), n_offers > 0);
}
