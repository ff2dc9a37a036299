#include "config.h"

#include "mill-avro-pages.h"
#include "mill-step-settings.h"

#include <glib/gi18n-lib.h>

static const struct
{
  const char *word;
  const char *help;
} formats[] = {
  { "avro-file", N_ ("The schema is embedded with the data.") },
  { "alternate-schema", N_ ("Avro files, read through a schema other than their own.") },
  { "binary-datum", N_ ("Records in Avro’s binary encoding, with a separate schema.") },
  { "json-datum", N_ ("Records in Avro’s JSON encoding, with a separate schema.") },
};

enum
{
  AVRO_FILE,
  ALTERNATE_SCHEMA,
};

/* The places that the data and the schema can come from. The step takes one of each, so choosing
 * one empties the settings of the others. The first of each kind is the default. */
static const struct
{
  gboolean is_schema;
  const char *label;
  const char *setting;
  const char *detail;
} places[] = {
  { FALSE, N_ ("From File"), "source" },
  { FALSE, N_ ("From Field"), "source-field", "source-field-holds" },
  { TRUE, N_ ("From File"), "schema" },
  { TRUE, N_ ("From Field"), "schema-field", "schema-field-holds" },
  { TRUE, N_ ("As Text"), "schema-text" },
};

#define N_PLACES G_N_ELEMENTS (places)

typedef struct
{
  GtkToggleButton *button;
  GtkWidget *row;
  GtkWidget *detail_row;
  /* What the user had entered, for when they come back to this place. */
  GValue set_aside;
} Place;

struct _MillAvroSourcePage
{
  GtkBox parent_instance;

  AdwActionRow *format_row;
  GtkDropDown *format;
  AdwPreferencesGroup *source_group;
  AdwPreferencesGroup *schema_group;
  GtkBox *source_buttons;
  GtkBox *schema_buttons;

  GObject *step;
  Place places[N_PLACES];
};

G_DEFINE_FINAL_TYPE (MillAvroSourcePage, mill_avro_source_page, GTK_TYPE_BOX)

static GParamSpec *
find_property (MillAvroSourcePage *self, gsize place)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (self->step), places[place].setting);
}

static gboolean
is_set (MillAvroSourcePage *self, gsize place)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (self->step, places[place].setting, &value);
  if (G_VALUE_HOLDS_STRING (&value))
    return *g_value_get_string (&value) != '\0';
  return *(char **) g_value_get_boxed (&value) != NULL;
}

static gboolean
is_chosen (MillAvroSourcePage *self, gsize place)
{
  return gtk_toggle_button_get_active (self->places[place].button)
         && (!places[place].is_schema || gtk_drop_down_get_selected (self->format) != AVRO_FILE);
}

/* An imported step may have a schema file as the fall-back of a schema field. Both then show. */
static void
update_rows (MillAvroSourcePage *self)
{
  guint format = gtk_drop_down_get_selected (self->format);

  adw_action_row_set_subtitle (self->format_row, _ (formats[format].help));
  gtk_widget_set_visible (GTK_WIDGET (self->schema_group), format != AVRO_FILE);
  for (gsize i = 0; i < N_PLACES; i++)
    {
      gboolean is_shown = is_chosen (self, i) || is_set (self, i);

      gtk_widget_set_visible (self->places[i].row, is_shown);
      if (self->places[i].detail_row != NULL)
        gtk_widget_set_visible (self->places[i].detail_row, is_shown);
    }
}

static void
set_aside (MillAvroSourcePage *self, gsize place)
{
  static const char *const no_items[] = { NULL };
  GValue *value = &self->places[place].set_aside;

  g_value_unset (value);
  g_object_get_property (self->step, places[place].setting, value);
  g_object_set (
      self->step, places[place].setting,
      G_IS_PARAM_SPEC_STRING (find_property (self, place)) ? (gconstpointer) "" : no_items, NULL);
}

static void
follow_choice (MillAvroSourcePage *self, gboolean is_schema)
{
  for (gsize i = 0; i < N_PLACES; i++)
    {
      GValue *value = &self->places[i].set_aside;

      if (places[i].is_schema != is_schema)
        continue;
      if (!is_chosen (self, i) && is_set (self, i))
        set_aside (self, i);
      else if (is_chosen (self, i) && G_IS_VALUE (value))
        {
          g_object_set_property (self->step, places[i].setting, value);
          g_value_unset (value);
        }
    }
  update_rows (self);
}

static void
on_place_toggled (GtkWidget *button, MillAvroSourcePage *self)
{
  follow_choice (self, gtk_widget_get_parent (button) == GTK_WIDGET (self->schema_buttons));
}

static void
on_format_chosen (MillAvroSourcePage *self)
{
  guint format = gtk_drop_down_get_selected (self->format);

  mill_step_set_from_text (MILL_STEP (self->step), "format", formats[format].word, NULL);
  if (format == AVRO_FILE || !gtk_widget_get_visible (GTK_WIDGET (self->schema_group)))
    follow_choice (self, TRUE);
  else
    update_rows (self);
}

static void
add_place (MillAvroSourcePage *self, MillStepDialog *dialog, gsize index)
{
  Place *place = &self->places[index];
  gboolean is_schema = places[index].is_schema;
  AdwPreferencesGroup *group = is_schema ? self->schema_group : self->source_group;
  GtkBox *buttons = is_schema ? self->schema_buttons : self->source_buttons;
  GtkWidget *first = gtk_widget_get_first_child (GTK_WIDGET (buttons));

  place->button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ (places[index].label), "group",
                                first, NULL);
  if (first == NULL || is_set (self, index))
    gtk_toggle_button_set_active (place->button, TRUE);
  gtk_box_append (buttons, GTK_WIDGET (place->button));

  place->row = mill_step_dialog_new_row (dialog, places[index].setting);
  adw_preferences_group_add (group, place->row);
  if (places[index].detail != NULL)
    {
      place->detail_row = mill_step_dialog_new_row (dialog, places[index].detail);
      adw_preferences_group_add (group, place->detail_row);
    }
}

static void
show_format (MillAvroSourcePage *self, MillEditedStep *edited, const MillSetting *setting)
{
  GtkStringList *labels = GTK_STRING_LIST (gtk_drop_down_get_model (self->format));
  guint selected = AVRO_FILE;
  int choice;

  g_object_get (self->step, setting->name, &choice, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      gtk_string_list_append (labels,
                              mill_edited_step_get_choice_label (edited, setting, formats[i].word));
      if (g_str_equal (formats[i].word, setting->choices[choice]))
        selected = i;
    }

  /* That is what the step makes of an Avro file with a schema. */
  for (gsize i = 0; i < N_PLACES; i++)
    if (selected == AVRO_FILE && places[i].is_schema && is_set (self, i))
      selected = ALTERNATE_SCHEMA;
  gtk_drop_down_set_selected (self->format, selected);
}

static void
mill_avro_source_page_finalize (GObject *object)
{
  MillAvroSourcePage *self = MILL_AVRO_SOURCE_PAGE (object);

  for (gsize i = 0; i < N_PLACES; i++)
    g_value_unset (&self->places[i].set_aside);
  g_clear_object (&self->step);
  G_OBJECT_CLASS (mill_avro_source_page_parent_class)->finalize (object);
}

static void
mill_avro_source_page_class_init (MillAvroSourcePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mill_avro_source_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_AVRO_RESOURCE_PATH "/mill-avro-source-page.ui");
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, format_row);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, format);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, source_group);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, schema_group);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, source_buttons);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSourcePage, schema_buttons);
}

static void
mill_avro_source_page_init (MillAvroSourcePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
mill_avro_source_page_new (MillStepDialog *dialog)
{
  MillAvroSourcePage *self = g_object_new (MILL_AVRO_TYPE_SOURCE_PAGE, NULL);

  self->step = G_OBJECT (
      g_object_ref (mill_edited_step_get_step (mill_step_dialog_get_edited_step (dialog))));
  for (gsize i = 0; i < N_PLACES; i++)
    add_place (self, dialog, i);
  show_format (self, mill_step_dialog_get_edited_step (dialog),
               mill_step_dialog_claim (dialog, "format"));
  update_rows (self);

  for (gsize i = 0; i < N_PLACES; i++)
    g_signal_connect (self->places[i].button, "toggled", G_CALLBACK (on_place_toggled), self);
  g_signal_connect_swapped (self->format, "notify::selected", G_CALLBACK (on_format_chosen), self);
  return GTK_WIDGET (self);
}
