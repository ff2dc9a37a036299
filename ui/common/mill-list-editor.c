#include "config.h"

#include "mill-list-editor.h"

#include "mill-value-editor.h"

#include <glib/gi18n-lib.h>

/* Each child is a box of a value editor, Remove and Add. There is always at least one. */
struct _MillListEditor
{
  GtkBox parent_instance;

  const MillSetting *setting;
  MillEditedStep *edited;
};

G_DEFINE_FINAL_TYPE (MillListEditor, mill_list_editor, GTK_TYPE_BOX)

static GParamSpec *items_property;

static GtkWidget *insert_item (MillListEditor *self, GtkWidget *after, const char *text);

static MillValueEditor *
get_editor (GtkWidget *item)
{
  return MILL_VALUE_EDITOR (gtk_widget_get_first_child (item));
}

static void
on_edited (MillListEditor *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), items_property);
}

static void
update_remove_button (MillListEditor *self)
{
  GtkWidget *first = gtk_widget_get_first_child (GTK_WIDGET (self));

  for (GtkWidget *item = first; item; item = gtk_widget_get_next_sibling (item))
    gtk_widget_set_visible (gtk_widget_get_next_sibling (GTK_WIDGET (get_editor (item))),
                            gtk_widget_get_next_sibling (first) != NULL);
}

static void
on_add (GtkWidget *button, MillListEditor *self)
{
  GtkWidget *item = insert_item (self, gtk_widget_get_parent (button), "");

  update_remove_button (self);
  gtk_widget_grab_focus (GTK_WIDGET (get_editor (item)));
}

static void
on_remove (GtkWidget *button, MillListEditor *self)
{
  GtkWidget *item = gtk_widget_get_parent (button);
  GtkWidget *next = gtk_widget_get_next_sibling (item);

  gtk_widget_grab_focus (
      GTK_WIDGET (get_editor (next ? next : gtk_widget_get_prev_sibling (item))));
  gtk_box_remove (GTK_BOX (self), item);
  update_remove_button (self);
  on_edited (self);
}

static GtkWidget *
insert_item (MillListEditor *self, GtkWidget *after, const char *text)
{
  GtkBox *item = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3));
  MillValueEditor *editor = mill_value_editor_new (self->setting, self->edited, FALSE);
  GtkWidget *remove = mill_ui_new_icon_button ("list-remove-symbolic", _ ("Remove"));
  GtkWidget *add = mill_ui_new_icon_button ("list-add-symbolic", _ ("Add Another"));

  mill_value_editor_set_text (editor, text);
  g_signal_connect_swapped (editor, "notify::text", G_CALLBACK (on_edited), self);
  g_signal_connect (remove, "clicked", G_CALLBACK (on_remove), self);
  g_signal_connect (add, "clicked", G_CALLBACK (on_add), self);
  gtk_box_append (item, GTK_WIDGET (editor));
  gtk_box_append (item, remove);
  gtk_box_append (item, add);
  gtk_box_insert_child_after (GTK_BOX (self), GTK_WIDGET (item), after);
  return GTK_WIDGET (item);
}

static void
mill_list_editor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  for (GtkWidget *item = gtk_widget_get_first_child (GTK_WIDGET (object)); item;
       item = gtk_widget_get_next_sibling (item))
    if (*mill_value_editor_get_text (get_editor (item)) != '\0')
      g_strv_builder_add (items, mill_value_editor_get_text (get_editor (item)));
  g_value_take_boxed (value, g_strv_builder_end (items));
}

static void
mill_list_editor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MillListEditor *self = MILL_LIST_EDITOR (object);
  GtkWidget *item;

  while ((item = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL)
    gtk_box_remove (GTK_BOX (self), item);
  for (char **text = g_value_get_boxed (value); text && *text; text++)
    item = insert_item (self, item, *text);
  if (item == NULL)
    insert_item (self, NULL, "");
  update_remove_button (self);
}

static void
mill_list_editor_finalize (GObject *object)
{
  g_clear_object (&MILL_LIST_EDITOR (object)->edited);
  G_OBJECT_CLASS (mill_list_editor_parent_class)->finalize (object);
}

static void
mill_list_editor_class_init (MillListEditorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mill_list_editor_get_property;
  object_class->set_property = mill_list_editor_set_property;
  object_class->finalize = mill_list_editor_finalize;
  items_property = g_param_spec_boxed ("items", NULL, NULL, G_TYPE_STRV, G_PARAM_READWRITE);
  g_object_class_install_property (object_class, 1, items_property);
}

static void
mill_list_editor_init (MillListEditor *self)
{
}

GtkWidget *
mill_list_editor_new (const MillSetting *setting, MillEditedStep *edited)
{
  MillListEditor *self = g_object_new (MILL_TYPE_LIST_EDITOR, "orientation",
                                       GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);

  self->setting = setting;
  self->edited = g_object_ref (edited);
  return GTK_WIDGET (self);
}
