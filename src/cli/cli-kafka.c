/* A `kafka://` source: Kafka input before the reader, and the steps that give a row the columns of
 * its message. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-plugin.h"
#include "mill-step-settings.h"

#define SCHEME "kafka://"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-"

/* Before the names of a message's own columns, since records have fields called `timestamp` too. */
#define PREFIX "kafka_"
#define KEY_BYTES PREFIX "key_bytes"
#define KEY_ID PREFIX "key_schema_id"
#define VALUE_ID PREFIX "value_schema_id"

/* The reader always gets these, since its messages name the place of a fault by them. */
static const char *const metadata[] = { "topic", "partition", "offset", "timestamp" };

/* The flags that stand for settings of Kafka input. They are not taken from its table, so that
 * reading a file does not load librdkafka. */
static const struct
{
  const char *name, *setting, *placeholder, *help;
} setting_flags[] = {
  { "partition", "partitions", "N", N_ ("Read only this partition of a topic. May be repeated.") },
  { "start", "start", N_ ("PLACE"),
    N_ ("Where a topic starts: earliest, latest, an offset, -N for the last N of each partition, or a time.") },
  { "group", "group", N_ ("NAME"),
    N_ ("Go on where this consumer group is, share the topic with its members, and commit.") },
  { "on-gap", "on-gap", N_ ("WORD"),
    N_ ("If messages were deleted unread, or the group’s offsets have expired. One of: fail, skip.") },
  { "checkpoint-interval", "checkpoint-interval", "N",
    N_ ("With --group or --follow: the milliseconds between numbered files, and between commits.") },
  { "broker-timeout", "timeout", "N",
    N_ ("How many milliseconds to keep trying while brokers are down.") },
};

struct _CliKafka
{
  GStrv values[G_N_ELEMENTS (setting_flags)];
  GStrv properties, headers;
  char *key;
  gboolean follows, has_ids_in_headers, shows_metadata, marks_tombstones;
  /* The place of its flags among the job's. */
  guint first_flag, n_flags;
  /* The name of the step that was added last. */
  const char *last;
};

static void
add_switch (CliJob *job, const char *name, gboolean *value, const char *help)
{
  cli_flags_add (job, &(GOptionEntry){ name, 0, 0, G_OPTION_ARG_NONE, value, help });
}

CliKafka *
cli_kafka_new (CliJob *job, gboolean gives_rows)
{
  CliKafka *self = g_new0 (CliKafka, 1);

  self->first_flag = job->flags->len;
  for (gsize i = 0; i < G_N_ELEMENTS (setting_flags); i++)
    cli_flags_add_list (job, setting_flags[i].name, &self->values[i],
                        _ (setting_flags[i].placeholder), _ (setting_flags[i].help));
  cli_flags_add (
      job,
      &(GOptionEntry){ "property", 'X', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->properties,
                       _ ("A setting of librdkafka. A secret must be '${NAME}'. May be repeated."),
                       _ ("NAME=VALUE") });
  add_switch (
      job, "ids-in-headers", &self->has_ids_in_headers,
      _ ("A message’s schema id may be in its header __value_schema_id or __key_schema_id."));
  if (gives_rows)
    {
      add_switch (job, "follow", &self->follows, _ ("Wait for new messages until interrupted."));
      cli_flags_add_text (job, "key", &self->key, _ ("WORD"),
                          _ ("Add the column kafka_key. One of: string, binary, avro."));
      cli_flags_add_list (job, "message-header", &self->headers, _ ("NAME"),
                          _ ("Add the column kafka_header_NAME, as text. May be repeated."));
      add_switch (
          job, "metadata", &self->shows_metadata,
          _ ("Add the columns kafka_topic, kafka_partition, kafka_offset and kafka_timestamp."));
      add_switch (job, "tombstones", &self->marks_tombstones,
                  _ ("Add the column kafka_tombstone, which is true for a message with no value."));
    }
  self->n_flags = job->flags->len - self->first_flag;
  return self;
}

void
cli_kafka_free (CliKafka *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (setting_flags); i++)
    g_strfreev (self->values[i]);
  g_strfreev (self->properties);
  g_strfreev (self->headers);
  g_free (self->key);
  g_free (self);
}

gboolean
cli_kafka_adds_columns (const CliKafka *self)
{
  return self->key || self->headers || self->shows_metadata || self->marks_tombstones;
}

static gboolean
is_topic (const char *source)
{
  return g_ascii_strncasecmp (source, SCHEME, strlen (SCHEME)) == 0;
}

gboolean
cli_kafka_is_source (const CliJob *job)
{
  for (GStrv source = job->arguments; *source; source++)
    if (is_topic (*source))
      return TRUE;
  return FALSE;
}

gboolean
cli_kafka_refuse_flags (const CliKafka *self, const CliJob *job, GError **error)
{
  for (guint i = self->first_flag; i < self->first_flag + self->n_flags; i++)
    {
      const GOptionEntry *flag = &g_array_index (job->flags, GOptionEntry, i);

      if (flag->arg == G_OPTION_ARG_NONE ? *(gboolean *) flag->arg_data
                                         : *(gpointer *) flag->arg_data != NULL)
        return mill_fail (error, _ ("--%s goes only with a source such as kafka://HOST:PORT/TOPIC"),
                          flag->long_name);
    }
  return TRUE;
}

/* Kafka input. */

/* Adds the topic to @topics, and returns the brokers. An error does not repeat @source, which may
 * hold a password. */
static char *
parse_source (const char *source, GStrvBuilder *topics, GError **error)
{
  const char *brokers = source + strlen (SCHEME);
  const char *slash = brokers + strspn (brokers, NAME_CHARACTERS ":,[]");
  const gsize n_letters = *slash == '/' ? strspn (slash + 1, NAME_CHARACTERS) : 0;

  if (strchr (source, '@'))
    mill_fail (error,
               _ ("a user and password go in -X sasl.username=USER -X 'sasl.password=${NAME}'"));
  else if (slash == brokers || n_letters == 0
           || !(g_str_equal (slash + 1 + n_letters, "")
                || g_str_equal (slash + 1 + n_letters, "/")))
    mill_fail (error, _ ("write a topic as kafka://HOST:PORT/TOPIC; the rest is for flags"));
  else
    {
      g_autofree char *topic = g_strndup (slash + 1, n_letters);

      g_strv_builder_add (topics, topic);
      return g_strndup (brokers, (gsize) (slash - brokers));
    }
  return NULL;
}

static gboolean
set_topics (MillStep *consumer, GStrv sources, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *first = NULL;

  for (; *sources; sources++)
    {
      g_autofree char *brokers
          = is_topic (*sources) ? parse_source (*sources, builder, error) : NULL;

      if (!brokers && is_topic (*sources))
        return FALSE;
      if (!brokers || (first && !g_str_equal (brokers, first)))
        return mill_fail (error, _ ("a topic goes only with other topics of the same brokers"));
      if (!first)
        first = g_steal_pointer (&brokers);
    }

  g_auto (GStrv) topics = g_strv_builder_end (builder);

  g_object_set (consumer, "brokers", first, "topics", topics, NULL);
  return TRUE;
}

static gboolean
set_properties (MillStep *consumer, GStrv pairs, GError **error)
{
  const MillSetting *columns
      = mill_setting_find (mill_step_get_info (consumer)->settings, "properties", NULL)->columns;
  g_autoptr (MillTable) table = mill_table_new ();

  for (; pairs && *pairs; pairs++)
    {
      g_auto (GStrv) parts = g_strsplit (*pairs, "=", 2);

      if (g_strv_length (parts) < 2 || !g_utf8_validate (*pairs, -1, NULL))
        return mill_fail (error, _ ("-X takes NAME=VALUE"));
      if (mill_setting_is_secret_line (mill_setting_find (columns, "value", NULL),
                                       g_strstrip (parts[0]))
          && !cli_flags_check_secret (parts[1], error))
        return mill_fail_at (error, parts[0]);
      mill_table_add (table, "name", parts[0], "value", parts[1], NULL);
    }
  g_object_set (consumer, "properties", table, NULL);
  return TRUE;
}

static gboolean
set_from_flags (const CliKafka *self, MillStep *consumer, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (setting_flags); i++)
    for (GStrv value = self->values[i]; value && *value; value++)
      if (g_utf8_validate (*value, -1, NULL)
              ? !mill_step_set_from_text (consumer, setting_flags[i].setting, *value, error)
              : !mill_fail_quoting (error, _ ("%s is not UTF-8"), *value))
        return FALSE;
  g_object_set (consumer, "follow", self->follows, NULL);
  return set_properties (consumer, self->properties, error);
}

/* The reader. */

static void
add_step (CliKafka *self, CliJob *job, const char *name, MillStep *step)
{
  mill_transformation_add_step (job->graph, name, step);
  if (self->last)
    mill_transformation_add_hop (job->graph, self->last, name);
  self->last = name;
}

/* Confluent's serializers name a subject after its topic, unless they are told otherwise. */
static void
choose_subject (MillStep *reader, MillStep *consumer, const char *suffix)
{
  g_auto (GStrv) topics = NULL;

  g_object_get (consumer, "topics", &topics, NULL);

  g_autofree char *subject = topics[1] ? g_strdup ("") : g_strconcat (topics[0], suffix, NULL);

  g_object_set (reader, "registry-subject", subject, NULL);
}

static gboolean
choose_decoding (CliReader *reader, MillStep *consumer, GError **error)
{
  MillStep *step = cli_reader_get_step (reader);
  const gboolean has_registry = cli_reader_has_flag (reader, "registry");

  if (has_registry && !cli_reader_has_flag (reader, "registry-subject"))
    choose_subject (step, consumer, "-value");
  if (cli_reader_has_flag (reader, "framing") || cli_reader_has_flag (reader, "druid-spec"))
    return TRUE;
  if (has_registry || cli_reader_has_flag (reader, "writer-schemas"))
    return mill_step_set_from_text (step, "framing", "confluent", error);
  if (cli_reader_has_flag (reader, "format"))
    return TRUE;
  if (cli_reader_has_flag (reader, "schema") || cli_reader_has_flag (reader, "schema-text"))
    return mill_step_set_from_text (step, "format", "binary-datum", error);
  return mill_fail (
      error,
      _ ("say where the messages’ schemas are: --registry URL, or --schema FILE for bare datums"));
}

/* A reader that stopped at a row could not tell the group which message that was, and would hold
 * its last rows back until the next checkpoint. */
static void
move_limit (const CliKafka *self, MillStep *reader, MillStep *consumer)
{
  g_autofree char *group = NULL;
  gint64 limit;

  g_object_get (consumer, "group", &group, NULL);
  if (!*group && !self->follows)
    return;
  g_object_get (reader, "limit", &limit, NULL);
  g_object_set (reader, "limit", (gint64) -1, NULL);
  g_object_set (consumer, "limit", limit, NULL);
}

/* The columns of the message. */

static gboolean
decodes_key (const CliKafka *self)
{
  return self->key && g_ascii_strcasecmp (self->key, "avro") == 0;
}

static void
pick (MillTable *picks, const char *name)
{
  g_autofree char *rename = g_strconcat (PREFIX, name, NULL);

  mill_table_add (picks, "name", name, "rename", rename, NULL);
}

static void
pick_header (MillTable *picks,
             MillTable *headers,
             const char *header,
             const char *name,
             const char *type)
{
  mill_table_add (headers, "header", header, "name", name, "type", type, NULL);
  mill_table_add (picks, "name", name, NULL);
}

/* Sets @consumer up to give them, and returns the field table of a Select values that names them.
 */
static MillTable *
pick_columns (const CliKafka *self, MillStep *consumer)
{
  g_autoptr (MillTable) headers = mill_table_new ();
  MillTable *picks = mill_table_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (metadata); i++)
    pick (picks, metadata[i]);
  for (GStrv header = self->headers; header && *header; header++)
    {
      g_autofree char *name = g_strconcat (PREFIX "header_", *header, NULL);

      pick_header (picks, headers, *header, name, "String");
    }
  if (self->marks_tombstones)
    pick (picks, "tombstone");
  if (self->key)
    mill_table_add (picks, "name", "key", "rename", decodes_key (self) ? KEY_BYTES : PREFIX "key",
                    NULL);
  if (self->has_ids_in_headers && decodes_key (self))
    pick_header (picks, headers, "__key_schema_id", KEY_ID, "Binary");
  if (self->has_ids_in_headers)
    pick_header (picks, headers, "__value_schema_id", VALUE_ID, "Binary");
  pick (picks, "value");
  g_object_set (consumer, "headers", headers, "tombstone-field",
                self->marks_tombstones ? "tombstone" : "", NULL);
  return picks;
}

static void
copy_setting (MillStep *to, MillStep *from, const char *name)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (from), name, &value);
  g_object_set_property (G_OBJECT (to), name, &value);
}

/* It finds its schemas where the reader does. */
static void
add_key_reader (CliKafka *self, CliJob *job, MillStep *reader, MillStep *consumer)
{
  static const char *const shared[]
      = { "framing",           "writer-schemas",       "on-error", "field-error",
          "raw-logical-types", "replace-invalid-utf8", NULL };
  g_autoptr (MillStep) step = mill_plugin_new_step (mill_step_get_info (reader)->id, NULL);
  g_autoptr (MillTable) fields = mill_table_new ();
  g_autofree char *subject = NULL;

  for (const MillSetting *each = mill_step_get_info (step)->settings; each->name; each++)
    if (g_str_has_prefix (each->name, "registry") || g_strv_contains (shared, each->name))
      copy_setting (step, reader, each->name);
  g_object_get (step, "registry-subject", &subject, NULL);
  if (g_str_has_suffix (subject, "-value"))
    {
      /* This keeps the subject's context. */
      g_strlcpy (strrchr (subject, '-'), "-key", sizeof "-value");
      g_object_set (step, "registry-subject", subject, NULL);
    }
  else if (*subject)
    choose_subject (step, consumer, "-key");
  mill_table_add (fields, "name", PREFIX "key", "path", "$", NULL);
  g_object_set (step, "source-field", KEY_BYTES, "schema-id-field",
                self->has_ids_in_headers ? KEY_ID : "", "fields", fields, "pass-through", TRUE,
                NULL);
  add_step (self, job, "read keys", step);
}

static gboolean
check_column_flags (const CliKafka *self, CliReader *reader, MillStep *consumer, GError **error)
{
  int framing;

  for (GStrv header = self->headers; header && *header; header++)
    if (!g_utf8_validate (*header, -1, NULL))
      return mill_fail_quoting (error, _ ("%s is not UTF-8"), *header);
  g_object_get (cli_reader_get_step (reader), "framing", &framing, NULL);
  if (decodes_key (self))
    return framing || mill_fail (error, _ ("--key avro needs --registry or --writer-schemas"));
  return !self->key || mill_step_set_from_text (consumer, "key-type", self->key, NULL)
         || mill_fail_quoting (error, _ ("--key: %s is not one of: string, binary, avro"),
                               self->key);
}

/* Leaves out the columns that were only for the readers. */
static void
add_cleaner (CliKafka *self, CliJob *job)
{
  g_autoptr (MillStep) step = mill_plugin_new_step ("select-values", NULL);

  for (gsize i = 0; !self->shows_metadata && i < G_N_ELEMENTS (metadata); i++)
    {
      g_autofree char *name = g_strconcat (PREFIX, metadata[i], NULL);

      mill_step_set_from_text (step, "remove", name, NULL);
    }
  mill_step_set_from_text (step, "remove", PREFIX "value", NULL);
  if (self->has_ids_in_headers)
    mill_step_set_from_text (step, "remove", VALUE_ID, NULL);
  if (decodes_key (self))
    mill_step_set_from_text (step, "remove", KEY_BYTES, NULL);
  if (decodes_key (self) && self->has_ids_in_headers)
    mill_step_set_from_text (step, "remove", KEY_ID, NULL);
  add_step (self, job, "drop columns", step);
}

const char *
cli_kafka_add_steps (CliKafka *self, CliJob *job, CliReader *reader, GError **error)
{
  MillStep *step = cli_reader_get_step (reader);
  g_autoptr (MillStep) consumer = mill_plugin_new_step ("kafka-input", error);
  g_autoptr (MillStep) namer = consumer ? mill_plugin_new_step ("select-values", error) : NULL;

  if (!namer || !set_topics (consumer, job->arguments, error)
      || !set_from_flags (self, consumer, error) || !choose_decoding (reader, consumer, error)
      || !check_column_flags (self, reader, consumer, error))
    return NULL;

  g_autoptr (MillTable) picks = pick_columns (self, consumer);

  move_limit (self, step, consumer);
  copy_setting (consumer, step, "replace-invalid-utf8");
  g_object_set (namer, "fields", picks, NULL);
  g_object_set (step, "source-field", PREFIX "value", "schema-id-field",
                self->has_ids_in_headers ? VALUE_ID : "", "pass-through",
                cli_kafka_adds_columns (self), NULL);

  add_step (self, job, "consume", consumer);
  add_step (self, job, "name columns", namer);
  if (decodes_key (self))
    add_key_reader (self, job, step, consumer);
  add_step (self, job, CLI_READER_NAME, step);
  if (cli_kafka_adds_columns (self))
    add_cleaner (self, job);
  return self->last;
}
