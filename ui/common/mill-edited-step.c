#include "config.h"

#include "mill-edited-step.h"

#include "mill-plugin.h"
#include "mill-run.h"
#include "mill-step-settings.h"
#include "mill-ui.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

struct _MillEditedStep
{
  GObject parent_instance;

  MillTransformation *graph;
  MillNode *node;
  MillStep *step;
  GString *load_problems;
};

G_DEFINE_FINAL_TYPE (MillEditedStep, mill_edited_step, G_TYPE_OBJECT)

static guint list_variables_signal;

typedef struct
{
  MillAnswer answer;
  MillRun *run;
  MillTransformation *graph;
  char *step;
  char *name;
  char *argument;
} Query;

static void
query_free (gpointer data)
{
  Query *query = data;

  mill_run_unref (query->run);
  mill_transformation_free (query->graph);
  g_clear_pointer (&query->answer.table, mill_table_unref);
  g_string_free (query->answer.warnings, TRUE);
  g_free (query->step);
  g_free (query->name);
  g_free (query->argument);
  g_free (query);
}

static Query *
query_new (MillEditedStep *self, const char *name, const char *argument)
{
  Query *query = g_new0 (Query, 1);

  mill_node_set_settings (self->node, self->step);
  query->answer.warnings = g_string_new (NULL);
  query->run = mill_run_new (self->graph);
  query->graph = mill_transformation_copy (self->graph);
  query->step = g_strdup (self->node->name);
  query->name = g_strdup (name);
  query->argument = g_strdup (argument);
  mill_run_set_warning_func (query->run, mill_collect_warning, query->answer.warnings, NULL);
  return query;
}

static gboolean
ask_step (gpointer data, GCancellable *cancellable, GError **error)
{
  Query *query = data;

  query->answer.table
      = mill_run_query (query->run, query->step, query->name, query->argument, cancellable, error);
  mill_reword (query->graph, query->answer.warnings, error);
  return query->answer.table != NULL;
}

/* A Record's members follow it, under dotted names. */
static void
add_names (MillTable *names, const char *name, const MillField *field)
{
  mill_table_add (names, "name", name, NULL);
  for (guint i = 0; !mill_storage_is_collection (field->storage) && i < field->n_children; i++)
    {
      g_autofree char *dotted = g_strconcat (name, ".", field->children[i]->name, NULL);

      add_names (names, dotted, field->children[i]);
    }
}

static gboolean
ask_input (gpointer data, GCancellable *cancellable, GError **error)
{
  Query *query = data;
  g_autoptr (MillBatch) batch
      = mill_run_preview_input (query->run, query->step, 0, cancellable, error);

  mill_reword (query->graph, query->answer.warnings, error);
  if (batch == NULL)
    return FALSE;

  query->answer.table = mill_table_new ();
  for (guint i = 0; i < batch->n_columns; i++)
    add_names (query->answer.table, mill_layout_get_field (batch->layout, i)->name,
               mill_layout_get_field (batch->layout, i));
  return TRUE;
}

/* Settings are taken one by one, so that a wrong one does not lock the user out of the dialog. */
static void
load_setting (JsonObject *settings, const char *name, JsonNode *value, gpointer data)
{
  MillEditedStep *self = data;
  g_autoptr (JsonObject) one = json_object_new ();
  g_autoptr (GError) error = NULL;

  json_object_set_member (one, name, json_node_copy (value));
  if (!mill_step_load_settings (self->step, one, &error))
    {
      g_autofree char *message
          = mill_wording_for_step (mill_step_get_info (self->step), error->message);

      mill_collect_warning (NULL, message, self->load_problems);
    }
}

static void
mill_edited_step_finalize (GObject *object)
{
  MillEditedStep *self = MILL_EDITED_STEP (object);

  g_clear_pointer (&self->graph, mill_transformation_free);
  g_clear_object (&self->step);
  g_string_free (self->load_problems, TRUE);
  G_OBJECT_CLASS (mill_edited_step_parent_class)->finalize (object);
}

static void
mill_edited_step_class_init (MillEditedStepClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_edited_step_finalize;
  list_variables_signal
      = g_signal_new ("list-variables", MILL_TYPE_EDITED_STEP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                      NULL, G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
}

static void
mill_edited_step_init (MillEditedStep *self)
{
  self->load_problems = g_string_new (NULL);
}

MillEditedStep *
mill_edited_step_new (const MillTransformation *graph, const char *name, GError **error)
{
  g_autoptr (MillEditedStep) self = g_object_new (MILL_TYPE_EDITED_STEP, NULL);

  self->graph = mill_transformation_copy (graph);
  self->node = mill_graph_find_node (self->graph, name);
  self->step = mill_plugin_new_step (self->node->step_id, error);
  if (self->step == NULL)
    return NULL;

  json_object_foreach_member (self->node->settings, load_setting, self);
  return g_steal_pointer (&self);
}

MillStep *
mill_edited_step_get_step (MillEditedStep *self)
{
  return self->step;
}

MillNode *
mill_edited_step_get_node (MillEditedStep *self)
{
  return self->node;
}

const char *
mill_edited_step_get_load_problems (MillEditedStep *self)
{
  return self->load_problems->str;
}

const MillSetting *
mill_edited_step_find_setting (MillEditedStep *self, const char *name)
{
  return mill_setting_find (mill_step_get_info (self->step)->settings, name, NULL);
}

const char *
mill_edited_step_translate (MillEditedStep *self, const char *text)
{
  if (text == NULL || *text == '\0')
    return "";
  return g_dgettext (self ? mill_step_get_info (self->step)->gettext_domain : GETTEXT_PACKAGE,
                     text);
}

const char *
mill_edited_step_get_choice_label (MillEditedStep *self,
                                   const MillSetting *setting,
                                   const char *word)
{
  return mill_wording_get_choice_label (
      self ? mill_step_get_info (self->step)->gettext_domain : GETTEXT_PACKAGE, setting, word);
}

MillTable *
mill_edited_step_list_variables (MillEditedStep *self, const MillSetting *setting)
{
  MillTable *variables = mill_table_new ();

  g_signal_emit (self, list_variables_signal, 0, setting, variables);
  for (guint i = 0; i < self->graph->parameters->len; i++)
    {
      const MillParameter *parameter = self->graph->parameters->pdata[i];

      mill_table_add (variables, "name", parameter->name, "detail",
                      parameter->description ? parameter->description : _ ("Parameter"), NULL);
    }
  return variables;
}

MillTransformation *
mill_edited_step_dup_graph (MillEditedStep *self)
{
  mill_node_set_settings (self->node, self->step);
  return mill_transformation_copy (self->graph);
}

GFile *
mill_edited_step_dup_folder (MillEditedStep *self)
{
  return mill_ui_dup_folder (self->graph->path);
}

char **
mill_edited_step_dup_targets (MillEditedStep *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < self->graph->hops->len; i++)
    {
      const MillHop *hop = self->graph->hops->pdata[i];

      if (g_str_equal (hop->from, self->node->name) && !hop->is_error)
        g_strv_builder_add (names, hop->to);
    }
  return g_strv_builder_end (names);
}

void
mill_edited_step_query (MillEditedStep *self, MillJob *job, const char *name, const char *argument)
{
  mill_job_start (job, ask_step, query_new (self, name, argument), query_free);
}

void
mill_edited_step_query_input (MillEditedStep *self, MillJob *job)
{
  mill_job_start (job, ask_input, query_new (self, NULL, NULL), query_free);
}

void
mill_collect_warning (const char *step, const char *message, gpointer lines)
{
  GString *text = lines;

  if (text->len > 0)
    g_string_append_c (text, '\n');
  if (step != NULL)
    g_string_append_printf (text, "%s: ", step);
  g_string_append (text, message);
}

void
mill_reword (const MillTransformation *graph, GString *warnings, GError **error)
{
  g_autofree char *text = warnings ? mill_wording_for_graph (graph, warnings->str) : NULL;

  if (warnings != NULL)
    g_string_assign (warnings, text);
  if (*error != NULL)
    {
      g_autofree char *message = (*error)->message;

      (*error)->message = mill_wording_for_graph (graph, message);
    }
}
