#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-field-spec.h"
#include "mill-plugin.h"
#include "mill-step-settings.h"

/* A flag that stands for a setting. */
typedef struct
{
  const MillSetting *setting;
  char *name;
  char *help;
  char *placeholder;
  gboolean is_given;
  GStrv values;
} Flag;

struct _CliReader
{
  MillStep *step;
  GPtrArray *flags;
  GStrv fields;
  CliKafka *kafka;
  const char *last_step;
};

static void
free_flag (gpointer data)
{
  Flag *flag = data;

  g_free (flag->name);
  g_free (flag->help);
  g_free (flag->placeholder);
  g_strfreev (flag->values);
  g_free (flag);
}

/* Left out are the settings that the commands set themselves, and those about incoming rows. That
 * takes in one that names a field, and those that qualify it, as `source-field-holds` does
 * `source-field`. */
static gboolean
is_offered (const MillSetting *settings, const MillSetting *setting)
{
  static const char *const not_flags[]
      = { "source", "json-style", "pass-through", "allow-remote", NULL };

  if (setting->kind == MILL_SETTING_TABLE || (setting->flags & MILL_SETTING_HIDDEN)
      || g_strv_contains (not_flags, setting->name))
    return FALSE;
  for (const MillSetting *other = settings; other->name; other++)
    if ((other->flags & MILL_SETTING_FIELD_NAME) && g_str_has_prefix (setting->name, other->name))
      return FALSE;
  return TRUE;
}

static char *
dup_placeholder (const MillSetting *setting)
{
  if (setting->kind == MILL_SETTING_INTEGER)
    return g_strdup ("N");
  if (setting->kind == MILL_SETTING_CHOICE)
    return g_strdup (_ ("WORD"));
  if (setting->flags & MILL_SETTING_SECRET)
    return g_strdup (_ ("'${NAME}'"));
  return g_strdup (setting->flags & MILL_SETTING_INPUT_LOCATION ? _ ("LOCATION") : _ ("TEXT"));
}

static void
add_flag (CliReader *reader, CliJob *job, const MillSetting *setting)
{
  const char *domain = mill_step_get_info (reader->step)->gettext_domain;
  const char *help = setting->help ? g_dgettext (domain, setting->help) : "";
  Flag *flag = g_new0 (Flag, 1);
  gboolean is_on = FALSE;

  g_ptr_array_add (reader->flags, flag);
  flag->setting = setting;
  if (setting->kind == MILL_SETTING_BOOLEAN)
    g_object_get (reader->step, setting->name, &is_on, NULL);
  flag->name = g_strconcat (is_on ? "no-" : "", setting->name, NULL);

  if (is_on)
    flag->help = g_strdup_printf (_ ("Turns this off: %s"), help);
  else if (setting->kind == MILL_SETTING_CHOICE)
    {
      g_autofree char *choices = g_strjoinv (", ", (char **) setting->choices);

      flag->help = g_strdup_printf (_ ("%s One of: %s."), help, choices);
    }
  else
    flag->help = g_strdup (help);

  if (setting->kind == MILL_SETTING_BOOLEAN)
    cli_flags_add (
        job, &(GOptionEntry){ flag->name, 0, 0, G_OPTION_ARG_NONE, &flag->is_given, flag->help });
  else
    {
      flag->placeholder = dup_placeholder (setting);
      cli_flags_add_list (job, flag->name, &flag->values, flag->placeholder, flag->help);
    }
}

CliReader *
cli_reader_new (CliJob *job, gboolean takes_fields, GError **error)
{
  MillStep *step = mill_plugin_new_step ("avro-input", error);
  const MillSetting *settings;
  CliReader *reader;

  if (!step)
    return NULL;
  reader = g_new0 (CliReader, 1);
  reader->step = step;
  reader->flags = g_ptr_array_new_with_free_func (free_flag);

  if (takes_fields)
    cli_flags_add_list (job, "field", &reader->fields, _ ("SPEC"),
                        _ ("One column: PATH, or NAME[:TYPE[:MASK]]=PATH. May be repeated."));
  settings = mill_step_get_info (step)->settings;
  for (const MillSetting *setting = settings; setting->name; setting++)
    if (is_offered (settings, setting))
      add_flag (reader, job, setting);
  reader->kafka = cli_kafka_new (job, takes_fields);
  cli_flags_add_for_run (job, "var");
  return reader;
}

void
cli_reader_free (CliReader *reader)
{
  g_object_unref (reader->step);
  g_ptr_array_unref (reader->flags);
  g_strfreev (reader->fields);
  cli_kafka_free (reader->kafka);
  g_free (reader);
}

MillStep *
cli_reader_get_step (CliReader *reader)
{
  return reader->step;
}

gboolean
cli_reader_has_fields (const CliReader *reader)
{
  return reader->fields != NULL || cli_kafka_adds_columns (reader->kafka);
}

gboolean
cli_reader_has_flag (const CliReader *reader, const char *setting)
{
  for (guint i = 0; i < reader->flags->len; i++)
    {
      const Flag *flag = reader->flags->pdata[i];

      if (g_str_equal (flag->setting->name, setting))
        return flag->is_given || flag->values;
    }
  return FALSE;
}

const char *
cli_reader_get_last_step (const CliReader *reader)
{
  return reader->last_step;
}

static gboolean
apply_value (CliReader *reader,
             CliJob *job,
             const MillSetting *setting,
             const char *text,
             GError **error)
{
  const char *secret = mill_setting_find_secret (setting, text);

  if (secret && !cli_flags_check_secret (secret, error))
    return mill_fail_at (error, setting->name);
  if ((setting->flags & MILL_SETTING_INPUT_LOCATION) && *text)
    return cli_job_set_location (job, reader->step, setting->name, text, error);
  if (g_utf8_validate (text, -1, NULL))
    return mill_step_set_from_text (reader->step, setting->name, text, error);
  mill_fail_quoting (error, _ ("%s is not UTF-8"), text);
  return mill_fail_at (error, setting->name);
}

/* A second condition narrows the first, where another flag would replace it. */
static GStrv
dup_values (const Flag *flag)
{
  if (!g_str_equal (flag->setting->name, "where") || !flag->values || !flag->values[1])
    return g_strdupv (flag->values);

  g_autofree char *joined = g_strjoinv (") and (", flag->values);
  GStrv values = g_new0 (char *, 2);

  values[0] = g_strconcat ("(", joined, ")", NULL);
  return values;
}

static gboolean
apply_flag (CliReader *reader, CliJob *job, const Flag *flag, GError **error)
{
  if (flag->is_given)
    g_object_set (reader->step, flag->setting->name, g_str_equal (flag->name, flag->setting->name),
                  NULL);

  g_auto (GStrv) values = dup_values (flag);

  for (char **value = values; value && *value; value++)
    if (!apply_value (reader, job, flag->setting, *value, error))
      {
        g_prefix_error_literal (error, "--");
        return FALSE;
      }
  return TRUE;
}

gboolean
cli_reader_add_to_job (CliReader *reader, CliJob *job, GError **error)
{
  g_autoptr (MillTable) fields = mill_table_new ();

  for (guint i = 0; i < reader->flags->len; i++)
    if (!apply_flag (reader, job, reader->flags->pdata[i], error))
      return FALSE;
  for (char **spec = reader->fields; spec && *spec; spec++)
    if (!mill_field_spec_add (fields, *spec, error))
      return mill_fail_at (error, "--field");

  g_object_set (reader->step, "fields", fields, NULL);
  if (cli_kafka_is_source (job))
    return (reader->last_step = cli_kafka_add_steps (reader->kafka, job, reader, error)) != NULL;

  for (char **source = job->arguments; *source; source++)
    if (!cli_job_set_location (job, reader->step, "source", *source, error))
      return FALSE;
  reader->last_step = CLI_READER_NAME;
  mill_transformation_add_step (job->graph, CLI_READER_NAME, reader->step);
  return cli_kafka_refuse_flags (reader->kafka, job, error);
}
