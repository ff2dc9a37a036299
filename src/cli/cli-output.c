#include "config.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-location.h"
#include "mill-message.h"
#include "mill-output-step.h"
#include "mill-plugin-private.h"
#include "mill-step-settings.h"

#define WRITER_NAME "write"

#define TEXT_STEP_ID "text-output"

/* It builds every column, and has no step that writes. */
static const MillOutputFormat null_format = { "null" };

/* A format, and a new step that writes it. */
typedef struct
{
  const MillOutputFormat *format;
  MillStep *step;
} Choice;

static void
clear_choice (Choice *choice)
{
  g_clear_object (&choice->step);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Choice, clear_choice)

void
cli_output_add_to_flag (CliJob *job)
{
  cli_flags_add_text (
      job, "to", &job->to, _ ("FORMAT"),
      _ ("One of: table, csv, tsv, jsonl, avro, parquet, null. The default is table on a terminal, else csv."));
  cli_flags_add (
      job, &(GOptionEntry){
               "for-spreadsheet", 0, 0, G_OPTION_ARG_NONE, &job->for_spreadsheet,
               _ ("Keep text that starts with =, +, - or @ from being taken for a formula.") });
  cli_flags_add_text (job, "codec", &job->codec, _ ("WORD"),
                      _ ("How to compress a binary format, such as zstandard or snappy."));
  cli_flags_add_text (job, "output-schema", &job->output_schema, _ ("LOCATION"),
                      _ ("The schema to write Avro with: a schema file, or an Avro file."));
}

void
cli_output_add_file_flag (CliJob *job)
{
  cli_flags_add (job, &(GOptionEntry){ "output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output,
                                       _ ("Write to this file, which appears whole or not at all."),
                                       _ ("FILE") });
}

static gboolean
writes_file (const CliJob *job)
{
  return job->output && !g_str_equal (job->output, "-");
}

static const MillOutputFormat *
get_formats (MillStep *step)
{
  static const MillOutputFormat none = { NULL };

  return MILL_IS_OUTPUT_STEP (step) ? MILL_OUTPUT_STEP_GET_CLASS (step)->formats : &none;
}

/* @wanted is a format's name, or an extension with its dot. */
static gboolean
try_step (const char *id, const char *wanted, Choice *choice)
{
  g_autoptr (MillStep) step = mill_plugin_new_step (id, NULL);

  for (const MillOutputFormat *format = get_formats (step); format->name; format++)
    if (g_str_equal (wanted, format->name) || g_strv_contains (format->extensions, wanted))
      {
        *choice = (Choice){ format, g_steal_pointer (&step) };
        return TRUE;
      }
  return FALSE;
}

static char *
dup_likely_id (const char *wanted)
{
  return g_strconcat (wanted + (*wanted == '.'), "-output", NULL);
}

/* The likely steps are asked first, since asking a step loads its module. */
static gboolean
find_step (const char *wanted, Choice *choice)
{
  g_autofree char *likely = dup_likely_id (wanted);
  g_autoptr (GPtrArray) steps = NULL;

  if (try_step (TEXT_STEP_ID, wanted, choice) || try_step (likely, wanted, choice))
    return TRUE;
  steps = mill_plugin_list_steps ();
  for (guint i = 0; i < steps->len; i++)
    if (try_step (((const MillStepInfo *) steps->pdata[i])->id, wanted, choice))
      return TRUE;
  return FALSE;
}

static gboolean
fail_on_format (const CliJob *job, GError **error)
{
  g_autoptr (GPtrArray) steps = mill_plugin_list_steps ();
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) extensions = g_string_new (NULL);
  g_autofree char *given = mill_location_dup_display_name (job->to ? job->to : job->output);
  g_autofree char *quoted = mill_message_quote (given, -1);

  for (guint i = 0; i < steps->len; i++)
    {
      g_autoptr (MillStep) step
          = mill_plugin_new_step (((const MillStepInfo *) steps->pdata[i])->id, NULL);

      for (const MillOutputFormat *format = get_formats (step); format->name; format++)
        {
          g_string_append_printf (names, "%s, ", format->name);
          if (format->extensions[0])
            g_string_append_printf (extensions, "%s%s", extensions->len ? ", " : "",
                                    format->extensions[0]);
        }
    }
  g_string_append (names, null_format.name);
  if (job->to)
    return mill_fail (error, _ ("--to: %s is not one of: %s"), quoted, names->str);
  return mill_fail (error, _ ("%s does not end in one of %s; name its format with --to"), quoted,
                    extensions->str);
}

/* Fails if the format's step is one that this build lacks. */
static gboolean
explain_missing_step (const char *wanted, GError **error)
{
  g_autofree char *id = dup_likely_id (wanted);
  g_autoptr (MillStep) step = NULL;

  return !mill_plugin_is_optional_step (id) || (step = mill_plugin_new_step (id, error));
}

/* In lower case, as try_step() takes it. */
static char *
dup_wanted (const CliJob *job)
{
  if (job->to)
    return g_ascii_strdown (job->to, -1);
  if (writes_file (job))
    return g_ascii_strdown (strrchr (job->output, '.') ?: ".", -1);
  return g_strdup (isatty (STDOUT_FILENO) && !job->for_spreadsheet ? "table" : "csv");
}

static gboolean
has_setting (MillStep *step, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (step), name) != NULL;
}

static gboolean
choose (const CliJob *job, Choice *choice, GError **error)
{
  g_autofree char *wanted = dup_wanted (job);

  if (g_str_equal (wanted, null_format.name))
    *choice = (Choice){ &null_format, mill_plugin_new_step ("dummy", error) };
  else if (!find_step (wanted, choice))
    return explain_missing_step (wanted, error) && fail_on_format (job, error);

  if (!choice->step)
    return FALSE;
  if (choice->format == &null_format && writes_file (job))
    return mill_fail (error, _ ("--to null writes nothing, so it cannot go with -o"));
  if (choice->format->is_binary && !writes_file (job) && isatty (STDOUT_FILENO))
    return mill_fail (error, _ ("the format %s is not for a terminal; redirect it, or name a file"),
                      choice->format->name);
  if (job->for_spreadsheet && !g_str_equal (choice->format->name, "csv")
      && !g_str_equal (choice->format->name, "tsv"))
    return mill_fail (error, _ ("--for-spreadsheet goes only with csv and tsv"));
  if ((job->codec && !has_setting (choice->step, "codec"))
      || (job->output_schema && !has_setting (choice->step, "schema")))
    return mill_fail (error, _ ("%s does not go with the format %s"),
                      job->codec && !has_setting (choice->step, "codec") ? "--codec"
                                                                         : "--output-schema",
                      choice->format->name);
  if (job->codec && !mill_step_set_from_text (choice->step, "codec", job->codec, error))
    {
      g_prefix_error_literal (error, "--");
      return FALSE;
    }
  return TRUE;
}

gboolean
cli_output_check (const CliJob *job, GError **error)
{
  g_auto (Choice) choice = { 0 };

  return choose (job, &choice, error);
}

static void
turn_on_in_reader (CliJob *job, const char *setting)
{
  const MillNode *reader = mill_graph_find_node (job->graph, CLI_READER_NAME);

  if (reader)
    json_object_set_boolean_member (reader->settings, setting, TRUE);
}

gboolean
cli_output_add_step (CliJob *job, const char *from, const char *format, GError **error)
{
  const MillOutputFormat text = { format };
  g_auto (Choice) choice = { &text, format ? mill_plugin_new_step (TEXT_STEP_ID, error) : NULL };

  if (format ? !choice.step : !choose (job, &choice, error))
    return FALSE;

  MillStep *step = choice.step;

  if (has_setting (step, "format")
      && !mill_step_set_from_text (step, "format", choice.format->name, error))
    return FALSE;
  /* These lines are JSON, and a tombstone has no record. */
  if (g_strcmp0 (format, "lines") == 0)
    g_object_set (step, "null-text", "null", NULL);
  if (job->for_spreadsheet && !mill_step_set_from_text (step, "for-spreadsheet", "true", error))
    return FALSE;
  if (MILL_IS_OUTPUT_STEP (step)
      && !cli_job_set_location (job, step, "file", job->output ? job->output : "-", error))
    return FALSE;
  if (job->output_schema && !cli_job_set_location (job, step, "schema", job->output_schema, error))
    return FALSE;

  /* The reader makes flat columns faster than the output could dissolve nested ones. */
  if (choice.format->is_flat)
    turn_on_in_reader (job, "flatten");
  if (g_str_equal (choice.format->name, "avro") && !job->output_schema
      && g_str_equal (from, CLI_READER_NAME))
    turn_on_in_reader (job, "keep-encoding");
  mill_transformation_add_step (job->graph, WRITER_NAME, step);
  mill_transformation_add_hop (job->graph, from, WRITER_NAME);
  return TRUE;
}

gboolean
cli_output_print (const GString *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillOutput) output = mill_output_open ("-", MILL_OUTPUT_REPLACE, error);

  return output && mill_output_write (output, text->str, text->len, cancellable, error)
         && mill_output_publish (output, error);
}
