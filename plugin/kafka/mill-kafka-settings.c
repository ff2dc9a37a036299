#include "config.h"

#include "mill-kafka-settings.h"

#include <glib/gi18n-lib.h>

#include "mill-step-settings.h"

#define AT(member) G_STRUCT_OFFSET (MillKafkaStep, settings.member)
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const types[] = { "Binary", "String", NULL };

static const MillSetting header_columns[] = {
  { "header", N_ ("Header"), N_ ("The header’s name in the messages."),
    .flags = MILL_SETTING_REQUIRED },
  { "name", N_ ("Name"), N_ ("The column’s name, if it is not the header’s.") },
  { "type", N_ ("Type"), N_ ("Binary unless told."), MILL_SETTING_CHOICE, .choices = types },
  { NULL },
};

static const MillSetting property_columns[] = {
  { "name", N_ ("Name"), N_ ("A property of librdkafka, such as security.protocol."),
    .flags = MILL_SETTING_REQUIRED },
  { "value", N_ ("Value"), N_ ("Its value. A password or key is saved only as ${NAME}."),
    .secret_lines
    = WORDS ("*password", "*passphrase", "*secret", "*key.pem", "*.user.info", "sasl.*.config") },
  { NULL },
};

static const MillSetting settings[] = {
  { "brokers", N_ ("Brokers"), N_ ("HOST:PORT, or several with commas between them."),
    MILL_SETTING_TEXT, AT (brokers), MILL_SETTING_REQUIRED },
  { "topics", N_ ("Topics"), N_ ("The topics to read."), MILL_SETTING_LIST, AT (topics),
    MILL_SETTING_REQUIRED },
  { "partitions", N_ ("Partitions"), N_ ("The numbers of the partitions to read, if not all."),
    MILL_SETTING_LIST, AT (partitions) },
  { "group", N_ ("Group"),
    N_ ("The consumer group, which remembers how far runs have got and shares the topics among them."),
    MILL_SETTING_TEXT, AT (group) },
  { "start", N_ ("Start"),
    N_ ("Unless the group has offsets: earliest, latest, an offset, -N for the last N of each partition, or a time."),
    MILL_SETTING_TEXT, AT (start), .initial = "earliest" },
  { "follow", N_ ("Follow"), N_ ("Waits for new messages until the run is interrupted."),
    MILL_SETTING_BOOLEAN, AT (follow) },
  { "limit", N_ ("Limit"), N_ ("Stops after this many messages; -1 is all."), MILL_SETTING_INTEGER,
    AT (limit), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64 },
  { "key-type", N_ ("Key type"), N_ ("The type of the column “key”."), MILL_SETTING_CHOICE,
    AT (key_type), .choices = types },
  { "value-type", N_ ("Value type"), N_ ("The type of the column “value”."), MILL_SETTING_CHOICE,
    AT (value_type), .choices = types },
  { "replace-invalid-utf8", N_ ("Replace bytes that are not UTF-8"),
    N_ ("In a String they become U+FFFD, where else they are a fault of the message."),
    MILL_SETTING_BOOLEAN, AT (replace_invalid_utf8) },
  { "headers", N_ ("Headers"), N_ ("The headers that get a column."), MILL_SETTING_TABLE,
    AT (headers), .columns = header_columns },
  { "tombstone-field", N_ ("Tombstone column"),
    N_ ("The name of a further column, which is true for a message with no value."),
    MILL_SETTING_TEXT, AT (tombstone_field) },
  { "checkpoint-interval", N_ ("Checkpoint interval"),
    N_ ("How many milliseconds pass between checkpoints."), MILL_SETTING_INTEGER,
    AT (checkpoint_interval_ms), .initial = "60000", .minimum = 1, .maximum = G_MAXINT },
  { "checkpoint-messages", N_ ("Checkpoint messages"),
    N_ ("The most messages between checkpoints; 0 is any number."), MILL_SETTING_INTEGER,
    AT (checkpoint_messages) },
  { "on-gap", N_ ("On a gap"),
    N_ ("What it does to the run if messages were deleted unread, or the group’s offsets have expired."),
    MILL_SETTING_CHOICE, AT (on_gap), .choices = WORDS ("fail", "skip"),
    .choice_labels
    = (const char *const[]){ N_ ("Fail the run"), N_ ("Skip and report it"), NULL } },
  { "timeout", N_ ("Time-out"), N_ ("How many milliseconds to keep trying while brokers are down."),
    MILL_SETTING_INTEGER, AT (timeout_ms), .initial = "30000", .minimum = 100,
    .maximum = G_MAXINT },
  { "properties", N_ ("Properties"), N_ ("Further settings of the client, such as TLS and SASL."),
    MILL_SETTING_TABLE, AT (properties), .columns = property_columns },
  { NULL },
};

const MillStepInfo mill_kafka_input_info = {
  .id = "kafka-input",
  .title = N_ ("Kafka input"),
  .summary = N_ ("Reads the messages of Kafka topics."),
  .category = N_ ("Input"),
  .icon_name = "rowmill-stream-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

gboolean
mill_kafka_property_is_secret (const char *name)
{
  return mill_setting_is_secret_line (&property_columns[1], name);
}
