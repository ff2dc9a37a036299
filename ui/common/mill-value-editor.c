#include "config.h"

#include "mill-value-editor.h"

#include "mill-completion.h"
#include "mill-picker.h"

#include <glib/gi18n-lib.h>

struct _MillValueEditor
{
  GtkBox parent_instance;

  const MillSetting *setting;
  MillEditedStep *edited;
  char *text;
  char *placeholder;
  /* One bit for each MillRowType whose masks are offered. */
  guint row_types;

  /* Exactly one of these three is there. */
  GtkEntry *entry;
  GtkCheckButton *check;
  GtkLabel *choice;

  GtkLabel *note;
  /* Made when `${` is first typed. */
  MillCompletion *completion;
  gboolean is_showing;
};

G_DEFINE_FINAL_TYPE (MillValueEditor, mill_value_editor, GTK_TYPE_BOX)

static GParamSpec *text_property;

#define NUMBERS (1 << MILL_ROW_INTEGER | 1 << MILL_ROW_NUMBER | 1 << MILL_ROW_BIG_NUMBER)
#define DATES (1 << MILL_ROW_DATE | 1 << MILL_ROW_TIMESTAMP)

static const struct
{
  const char *mask;
  guint row_types;
} common_masks[] = {
  { "yyyy-MM-dd HH:mm:ss.SSS", 1 << MILL_ROW_TIMESTAMP },
  { "yyyy-MM-dd HH:mm:ss", 1 << MILL_ROW_TIMESTAMP },
  { "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", 1 << MILL_ROW_TIMESTAMP },
  { "yyyy/MM/dd HH:mm:ss.SSS", 1 << MILL_ROW_TIMESTAMP },
  { "yyyy-MM-dd", DATES },
  { "yyyyMMdd", DATES },
  { "dd/MM/yyyy", DATES },
  { "MM/dd/yyyy", DATES },
  { "dd.MM.yyyy", DATES },
  { "epoch-days", DATES },
  { "epoch-seconds", DATES },
  { "epoch-millis", DATES },
  { "epoch-micros", DATES },
  { "epoch-nanos", DATES },
  { "base64", 1 << MILL_ROW_BINARY },
  { "hex", 1 << MILL_ROW_BINARY },
  { "HH:mm:ss.SSS", 1 << MILL_ROW_TIME },
  { "HH:mm:ss", 1 << MILL_ROW_TIME },
  { "HH:mm", 1 << MILL_ROW_TIME },
  { "0", NUMBERS },
  { "0.00", NUMBERS },
  { "#,##0", NUMBERS },
  { "#,##0.00", NUMBERS },
  { "0.##%", NUMBERS },
  { "Y/N", 1 << MILL_ROW_BOOLEAN },
  { "1/0", 1 << MILL_ROW_BOOLEAN },
};

static void
show_text (MillValueEditor *self)
{
  self->is_showing = TRUE;
  if (self->check != NULL)
    gtk_check_button_set_active (self->check, g_str_equal (self->text, "true"));
  else if (self->choice != NULL)
    {
      gtk_label_set_text (self->choice, mill_edited_step_get_choice_label (
                                            self->edited, self->setting,
                                            *self->text ? self->text : self->placeholder));
      mill_ui_set_css_class (self->choice, "dim-label", *self->text == '\0');
    }
  else if (!g_str_equal (gtk_editable_get_text (GTK_EDITABLE (self->entry)), self->text))
    gtk_editable_set_text (GTK_EDITABLE (self->entry), self->text);
  self->is_showing = FALSE;
}

static void
on_edited (MillValueEditor *self)
{
  if (self->is_showing)
    return;
  if (self->check != NULL)
    mill_value_editor_set_text (self, gtk_check_button_get_active (self->check) ? "true" : "");
  else
    mill_value_editor_set_text (self, gtk_editable_get_text (GTK_EDITABLE (self->entry)));
}

static void
complete (MillValueEditor *self)
{
  GtkWidget *text = GTK_WIDGET (gtk_editable_get_delegate (GTK_EDITABLE (self->entry)));
  g_autoptr (MillTable) variables = NULL;

  if (self->is_showing || !gtk_widget_is_focus (text)
      || (self->completion == NULL
          && strstr (gtk_editable_get_text (GTK_EDITABLE (text)), "${") == NULL))
    return;
  if (self->completion == NULL)
    {
      self->completion = mill_completion_new (self->entry);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->completion));
    }
  variables = mill_edited_step_list_variables (self->edited, self->setting);
  mill_completion_update (self->completion, variables);
}

/* A choice is picked by its label. */
static void
on_picked (MillValueEditor *self, const char *label)
{
  const char *text = label;

  for (const char *const *word = self->setting->choices; word && *word; word++)
    if (g_str_equal (mill_edited_step_get_choice_label (self->edited, self->setting, *word), label))
      text = *word;
  mill_value_editor_set_text (self, text);
}

static char **
dup_words (MillValueEditor *self)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (self->setting->flags & MILL_SETTING_STEP_NAME)
    return mill_edited_step_dup_targets (self->edited);

  g_strv_builder_add (words, "");
  if (self->choice != NULL)
    for (const char *const *word = self->setting->choices; *word; word++)
      g_strv_builder_add (words,
                          mill_edited_step_get_choice_label (self->edited, self->setting, *word));
  else
    for (gsize i = 0; i < G_N_ELEMENTS (common_masks); i++)
      if (common_masks[i].row_types & self->row_types)
        g_strv_builder_add (words, common_masks[i].mask);
  return g_strv_builder_end (words);
}

/* A table has hundreds of these buttons, so each makes its popover when it is first pressed. */
static void
prepare_picker (GtkMenuButton *button, gpointer data)
{
  MillValueEditor *self = data;
  MillPicker *picker = MILL_PICKER (gtk_menu_button_get_popover (button));
  g_auto (GStrv) words = dup_words (self);

  if (picker == NULL)
    {
      picker = g_object_new (MILL_TYPE_PICKER, NULL);
      g_signal_connect_object (picker, "picked", G_CALLBACK (on_picked), self, G_CONNECT_SWAPPED);
      gtk_menu_button_set_popover (button, GTK_WIDGET (picker));
    }

  if (self->setting->flags & MILL_SETTING_FIELD_NAME)
    mill_picker_offer_fields (picker, self->edited);
  else
    mill_picker_offer (picker, (const char *const *) words,
                       _ ("No hop leads from this step to another yet."));
}

static GtkMenuButton *
add_picker_button (MillValueEditor *self, const char *label)
{
  GtkMenuButton *button = GTK_MENU_BUTTON (gtk_menu_button_new ());

  gtk_menu_button_set_create_popup_func (button, prepare_picker, self, NULL);
  mill_ui_set_label (button, label);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (button));
  return button;
}

static void
on_file_chosen (gpointer widget, GFile *file)
{
  MillValueEditor *self = widget;
  g_autoptr (GFile) folder = mill_edited_step_dup_folder (self->edited);
  g_autofree char *location = file ? mill_ui_dup_location (file, folder) : NULL;

  if (location == NULL)
    return;
  mill_value_editor_set_text (self, location);
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
}

static void
browse (MillValueEditor *self, GtkFileChooserAction action)
{
  g_autoptr (GFile) base = mill_edited_step_dup_folder (self->edited);
  g_autoptr (GFile) folder = NULL;

  /* Start beside the present file, where the text plainly names one. */
  if (*self->text != '\0' && strpbrk (self->text, "$%:") == NULL)
    {
      g_autoptr (GFile) file = g_file_resolve_relative_path (base, self->text);

      folder = g_file_get_parent (file);
    }
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (
      mill_ui_new_chooser (self, mill_edited_step_translate (self->edited, self->setting->label),
                           action, folder ? folder : base, on_file_chosen)));
}

static void
browse_file (MillValueEditor *self)
{
  browse (self, self->setting->flags & MILL_SETTING_OUTPUT_LOCATION ? GTK_FILE_CHOOSER_ACTION_SAVE
                                                                    : GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void
browse_folder (MillValueEditor *self)
{
  browse (self, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void
add_button (MillValueEditor *self, GtkWidget *button, void (*func) (MillValueEditor *))
{
  gtk_widget_remove_css_class (button, "flat");
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (func), self);
  gtk_box_append (GTK_BOX (self), button);
}

static void
build_entry (MillValueEditor *self, const char *label, gboolean is_cell)
{
  MillSettingFlags flags = self->setting->flags;

  self->entry = g_object_new (GTK_TYPE_ENTRY, "hexpand", TRUE, "width-chars", 3, "max-width-chars",
                              3, "truncate-multiline", TRUE, "enable-undo", !is_cell, NULL);
  mill_ui_set_label (self->entry, label);
  g_signal_connect_swapped (self->entry, "changed", G_CALLBACK (on_edited), self);
  if (self->edited != NULL && !(flags & MILL_SETTING_STEP_NAME))
    g_signal_connect_swapped (self->entry, "notify::cursor-position", G_CALLBACK (complete), self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->entry));

  if (flags & MILL_SETTING_FIELD_NAME)
    add_picker_button (self, _ ("Choose an Incoming Field"));
  else if (flags & MILL_SETTING_STEP_NAME)
    add_picker_button (self, _ ("Choose a Step"));
  else if (flags & MILL_SETTING_MASK)
    add_picker_button (self, _ ("Choose a Common Format"));
  else if (flags & (MILL_SETTING_INPUT_LOCATION | MILL_SETTING_OUTPUT_LOCATION))
    add_button (self,
                is_cell ? mill_ui_new_icon_button ("document-open-symbolic", _ ("Browse"))
                        : gtk_button_new_with_label (_ ("Browse…")),
                browse_file);

  if ((flags & MILL_SETTING_INPUT_LOCATION)
      && (is_cell || self->setting->kind == MILL_SETTING_LIST))
    add_button (self, mill_ui_new_icon_button ("folder-symbolic", _ ("Browse for a Folder")),
                browse_folder);
}

static void
build_choice (MillValueEditor *self, const char *label)
{
  GtkMenuButton *button = add_picker_button (self, label);

  self->choice = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                               PANGO_ELLIPSIZE_END, NULL);
  gtk_menu_button_set_child (button, GTK_WIDGET (self->choice));
  gtk_menu_button_set_always_show_arrow (button, TRUE);
  /* GTK centers the box in which it puts the label and the arrow. */
  gtk_widget_set_halign (gtk_widget_get_parent (GTK_WIDGET (self->choice)), GTK_ALIGN_FILL);
  gtk_widget_set_hexpand (GTK_WIDGET (button), TRUE);
}

static void
build_check (MillValueEditor *self, const char *label)
{
  self->check
      = g_object_new (GTK_TYPE_CHECK_BUTTON, "hexpand", TRUE, "halign", GTK_ALIGN_CENTER, NULL);
  mill_ui_set_label (self->check, label);
  g_signal_connect_swapped (self->check, "toggled", G_CALLBACK (on_edited), self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->check));
}

static void
show_error (MillValueEditor *self, const char *error)
{
  gboolean is_wrong = *error != '\0';

  if (is_wrong)
    {
      gtk_entry_set_icon_from_icon_name (self->entry, GTK_ENTRY_ICON_SECONDARY,
                                         "dialog-error-symbolic");
      mill_ui_set_tooltip (self->entry, error);
    }
  else if (gtk_widget_has_css_class (GTK_WIDGET (self->entry), "error"))
    {
      gtk_entry_set_icon_from_icon_name (self->entry, GTK_ENTRY_ICON_SECONDARY, NULL);
      gtk_widget_set_tooltip_text (GTK_WIDGET (self->entry), NULL);
    }
  else
    return;

  mill_ui_set_css_class (self->entry, "error", is_wrong);
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_STATE_INVALID,
      is_wrong ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  error, -1);
}

/* The text is not selected, so that the next key does not replace it. */
static gboolean
mill_value_editor_grab_focus (GtkWidget *widget)
{
  MillValueEditor *self = MILL_VALUE_EDITOR (widget);

  if (self->entry == NULL)
    return gtk_widget_grab_focus (gtk_widget_get_first_child (widget));
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
  return gtk_entry_grab_focus_without_selecting (self->entry);
}

static void
mill_value_editor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, MILL_VALUE_EDITOR (object)->text);
}

static void
mill_value_editor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  mill_value_editor_set_text (MILL_VALUE_EDITOR (object), g_value_get_string (value));
}

static void
mill_value_editor_finalize (GObject *object)
{
  MillValueEditor *self = MILL_VALUE_EDITOR (object);

  g_clear_object (&self->edited);
  g_free (self->text);
  g_free (self->placeholder);
  G_OBJECT_CLASS (mill_value_editor_parent_class)->finalize (object);
}

static void
mill_value_editor_class_init (MillValueEditorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mill_value_editor_get_property;
  object_class->set_property = mill_value_editor_set_property;
  object_class->finalize = mill_value_editor_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = mill_value_editor_grab_focus;
  text_property
      = g_param_spec_string ("text", NULL, NULL, "", G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_property (object_class, 1, text_property);
}

static void
mill_value_editor_init (MillValueEditor *self)
{
  self->text = g_strdup ("");
  self->placeholder = g_strdup ("");
  self->row_types = G_MAXUINT;
}

MillValueEditor *
mill_value_editor_new (const MillSetting *setting, MillEditedStep *edited, gboolean is_cell)
{
  MillValueEditor *self = g_object_new (MILL_TYPE_VALUE_EDITOR, "name", setting->name, NULL);
  const char *label = mill_edited_step_translate (edited, setting->label);

  self->setting = setting;
  g_set_object (&self->edited, edited);
  gtk_widget_add_css_class (GTK_WIDGET (self), is_cell ? "cell-editor" : "linked");
  if (setting->kind == MILL_SETTING_BOOLEAN)
    build_check (self, label);
  else if (setting->kind == MILL_SETTING_CHOICE)
    build_choice (self, label);
  else
    build_entry (self, label, is_cell);
  return self;
}

const char *
mill_value_editor_get_text (MillValueEditor *self)
{
  return self->text;
}

void
mill_value_editor_set_text (MillValueEditor *self, const char *text)
{
  if (g_str_equal (self->text, text))
    return;
  g_free (self->text);
  self->text = g_strdup (text);
  show_text (self);
  g_object_notify_by_pspec (G_OBJECT (self), text_property);
}

void
mill_value_editor_set_remarks (MillValueEditor *self,
                               const char *placeholder,
                               const char *note,
                               const char *error)
{
  if (!g_str_equal (self->placeholder, placeholder))
    {
      g_free (self->placeholder);
      self->placeholder = g_strdup (placeholder);
      if (self->entry != NULL)
        gtk_entry_set_placeholder_text (self->entry, placeholder);
      show_text (self);
    }
  if (self->entry != NULL)
    show_error (self, error);

  if (self->note == NULL && *note != '\0')
    {
      self->note = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END,
                                 "max-width-chars", MILL_NOTE_CHARS, NULL);
      gtk_widget_add_css_class (GTK_WIDGET (self->note), "note");
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->note));
    }
  if (self->note != NULL)
    {
      gtk_label_set_text (self->note, note);
      mill_ui_set_tooltip (self->note, note);
      gtk_widget_set_visible (GTK_WIDGET (self->note), *note != '\0');
    }
}

void
mill_value_editor_set_row_type (MillValueEditor *self, const char *name)
{
  MillRowType type = MILL_ROW_STRING;

  if (g_str_equal (name, "LocalTimestamp"))
    name = mill_row_type_names[MILL_ROW_TIMESTAMP];
  /* A String's mask is that of whatever it is made from. */
  if (*name != '\0' && mill_row_type_parse (name, &type, NULL) && type != MILL_ROW_STRING)
    self->row_types = 1U << type;
  else
    self->row_types = G_MAXUINT;
}

gboolean
mill_value_editor_is_completing (MillValueEditor *self)
{
  return self->completion != NULL && gtk_widget_get_visible (GTK_WIDGET (self->completion));
}
