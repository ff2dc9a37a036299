#include "config.h"

#include "mill-picker.h"

#include <glib/gi18n-lib.h>

#define MAX_WORDS_WITHOUT_SEARCH 16
#define MAX_WIDTH 760
#define ROW_PADDING 48

struct _MillPicker
{
  GtkPopover parent_instance;

  GtkWidget *search;
  GtkWidget *scroller;
  GtkListView *list;
  GtkLabel *placeholder;
  GtkStringList *words;
  MillJob *job;
  MillEditedStep *edited;
};

G_DEFINE_FINAL_TYPE (MillPicker, mill_picker, GTK_TYPE_POPOVER)

static guint picked_signal;

static void
on_activate (MillPicker *self, guint position)
{
  g_autoptr (GtkStringObject) word
      = g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (self->list)), position);

  if (word == NULL)
    return;
  gtk_popover_popdown (GTK_POPOVER (self));
  g_signal_emit (self, picked_signal, 0, gtk_string_object_get_string (word));
}

static void
on_search_activate (MillPicker *self)
{
  on_activate (self, 0);
}

static void
setup_row (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                               PANGO_ELLIPSIZE_MIDDLE, NULL));
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  const char *word = gtk_string_object_get_string (gtk_list_item_get_item (item));

  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (item)), *word ? word : _ ("Default"));
  mill_ui_set_css_class (gtk_list_item_get_child (item), "dim-label", *word == '\0');
}

static void
on_fields (gpointer owner, gpointer data, const GError *error)
{
  const MillAnswer *answer = data;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; error == NULL && i < mill_table_get_n_lines (answer->table); i++)
    g_ptr_array_add (names, (gpointer) mill_table_get (answer->table, i, "name"));
  g_ptr_array_add (names, NULL);
  mill_picker_offer (owner, (const char *const *) names->pdata,
                     error ? error->message : _ ("The incoming rows have no fields."));
}

static void
mill_picker_closed (GtkPopover *popover)
{
  MillPicker *self = MILL_PICKER (popover);

  if (self->job != NULL)
    mill_job_cancel (self->job);
}

static void
mill_picker_dispose (GObject *object)
{
  g_clear_pointer (&MILL_PICKER (object)->job, mill_job_close);
  g_clear_object (&MILL_PICKER (object)->edited);
  G_OBJECT_CLASS (mill_picker_parent_class)->dispose (object);
}

static void
mill_picker_class_init (MillPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mill_picker_dispose;
  GTK_POPOVER_CLASS (klass)->closed = mill_picker_closed;
  picked_signal = g_signal_new ("picked", MILL_TYPE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class, MILL_RESOURCE_PATH "/mill-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, MillPicker, search);
  gtk_widget_class_bind_template_child (widget_class, MillPicker, scroller);
  gtk_widget_class_bind_template_child (widget_class, MillPicker, list);
  gtk_widget_class_bind_template_child (widget_class, MillPicker, placeholder);
  gtk_widget_class_bind_template_child (widget_class, MillPicker, words);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activate);
  gtk_widget_class_bind_template_callback (widget_class, setup_row);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
}

static void
mill_picker_init (MillPicker *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = mill_job_new (self, on_fields);
}

/* The list knows only the rows near those in view, and would cut the longer ones further down. */
static void
fit_width (MillPicker *self, const char *const *words)
{
  const char *longest = "";

  for (; words && *words; words++)
    if (strlen (*words) > strlen (longest))
      longest = *words;
  gtk_widget_set_size_request (
      self->scroller,
      MIN (mill_ui_measure_text (self->scroller, longest, FALSE) * 21 / 20 + ROW_PADDING,
           MAX_WIDTH),
      -1);
}

void
mill_picker_offer (MillPicker *self, const char *const *words, const char *placeholder)
{
  guint n_words = words ? g_strv_length ((char **) words) : 0;

  gtk_string_list_splice (self->words, 0, g_list_model_get_n_items (G_LIST_MODEL (self->words)),
                          words);
  fit_width (self, words);
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_label_set_text (self->placeholder, placeholder ? placeholder : "");
  gtk_widget_set_visible (self->search, n_words > MAX_WORDS_WITHOUT_SEARCH);
  gtk_widget_set_visible (self->scroller, n_words > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder), n_words == 0);
  if (n_words > 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}

static void
ask_for_fields (gpointer owner)
{
  MillPicker *self = owner;

  mill_edited_step_query_input (self->edited, self->job);
}

void
mill_picker_offer_fields (MillPicker *self, MillEditedStep *edited)
{
  if (g_list_model_get_n_items (G_LIST_MODEL (self->words)) > 0)
    return;
  g_set_object (&self->edited, edited);
  mill_picker_offer (self, NULL, _ ("Looking for the incoming fields…"));
  /* On X11, a popover of GTK 4.8 that grows in the moment it opens may keep its first size. */
  mill_job_schedule (self->job, ask_for_fields);
}
