#pragma once

#include "mill-graph.h"
#include "mill-run.h"

G_BEGIN_DECLS

/* The commands. @argv starts with the command's own name. */

gboolean cli_read (char **argv, GError **error);
gboolean cli_json (char **argv, GError **error);
gboolean cli_fields (char **argv, GError **error);
gboolean cli_info (char **argv, GError **error);
gboolean cli_run (char **argv, GError **error);
gboolean cli_preview (char **argv, GError **error);
gboolean cli_steps (char **argv, GError **error);

/* It reports its own faults, and returns the exit status. */
int cli_pan (char **argv);

/* What one command line asks for: a transformation, and how to run it. */
typedef struct
{
  MillTransformation *graph;
  /* The words that are not flags. Never NULL once they are parsed. */
  GStrv arguments;
  /* Each is `NAME=VALUE`. */
  GStrv variables;
  char *timezone;
  char *threads;
  char *to;
  char *output;
  char *codec;
  char *output_schema;
  gboolean for_spreadsheet;
  /* The transformation is the user's own, so messages name its steps. */
  gboolean names_steps;

  /*< private >*/
  GArray *flags;
  /* The settings whose values were given as locations, in which `${` is only text. */
  GPtrArray *literals;
} CliJob;

/* cli-job.c */

CliJob *cli_job_new (void);
void cli_job_free (CliJob *job);

/* Sets a setting to a file's name, whatever bytes or `${` that holds. */
gboolean cli_job_set_location (CliJob *job,
                               MillStep *step,
                               const char *setting,
                               const char *location,
                               GError **error);

/* A run of the job's transformation, with its variables, zone and threads. */
MillRun *cli_job_new_run (CliJob *job, GError **error);

/* Each call that blocks goes between these two. Meanwhile signals stop the run through the result,
 * and a progress bar shows if @may_show_progress. The second words @error for the user, and returns
 * whether there is none. */
GCancellable *cli_job_begin (CliJob *job, MillRun *run, gboolean may_show_progress);
gboolean cli_job_end (CliJob *job, MillRun *run, GError **error);

/* Runs the job's transformation. */
gboolean cli_job_execute (CliJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliJob, cli_job_free)

/* cli-flags.c. Texts are translated already, and must outlive the job. */

void cli_flags_add (CliJob *job, const GOptionEntry *entry);

/* Takes any bytes, whatever the locale. */
void cli_flags_add_text (CliJob *job,
                         const char *name,
                         char **value,
                         const char *placeholder,
                         const char *help);
void cli_flags_add_list (CliJob *job,
                         const char *name,
                         GStrv *values,
                         const char *placeholder,
                         const char *help);

/* --threads, --timezone, and the flag for variables, which is called @variable_flag. */
void cli_flags_add_for_run (CliJob *job, const char *variable_flag);

/* Prints the help and exits, if that is asked for. */
gboolean cli_flags_parse (CliJob *job,
                          char **argv,
                          const char *usage,
                          const char *summary,
                          const char *examples,
                          GError **error);

/* Adds a line to @error on how to get help for @command, which may be NULL. Returns FALSE. */
gboolean cli_point_to_help (const char *command, GError **error);

/* Fails unless @text only refers to a variable. */
gboolean cli_flags_check_secret (const char *text, GError **error);

/* Fails if the command line names no source. */
gboolean cli_flags_require_source (const CliJob *job, GError **error);

/* Leaves @value as it is if @text is NULL. */
gboolean cli_flags_parse_number (const char *flag,
                                 const char *text,
                                 guint64 maximum,
                                 guint64 *value,
                                 GError **error);

/* cli-reader.c: Avro Input, set up from flags. */

#define CLI_READER_NAME "read"

typedef struct _CliReader CliReader;

/* Adds a flag to @job for each setting that makes sense with no step before it. */
CliReader *cli_reader_new (CliJob *job, gboolean takes_fields, GError **error);
void cli_reader_free (CliReader *reader);
MillStep *cli_reader_get_step (CliReader *reader);

/* Whether the command line has the flag of that setting. */
gboolean cli_reader_has_flag (const CliReader *reader, const char *setting);

/* Whether it asks for certain columns, or for those of a message. */
gboolean cli_reader_has_fields (const CliReader *reader);

/* Once the flags are parsed: adds the step to the job's transformation, with those that a topic
 * needs around it. */
gboolean cli_reader_add_to_job (CliReader *reader, CliJob *job, GError **error);

/* After that: the name of the step that gives the rows. */
const char *cli_reader_get_last_step (const CliReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliReader, cli_reader_free)

/* cli-kafka.c: a topic as the reader's source. */

typedef struct _CliKafka CliKafka;

/* Adds its flags to @job. */
CliKafka *cli_kafka_new (CliJob *job, gboolean gives_rows);
void cli_kafka_free (CliKafka *kafka);
gboolean cli_kafka_is_source (const CliJob *job);
gboolean cli_kafka_adds_columns (const CliKafka *kafka);

/* For another source: fails if any of its flags is given. */
gboolean cli_kafka_refuse_flags (const CliKafka *kafka, const CliJob *job, GError **error);

/* Adds the reader's step too. Returns the name of the last. */
const char *cli_kafka_add_steps (CliKafka *kafka, CliJob *job, CliReader *reader, GError **error);

/* cli-output.c: where rows go. */

/* --to, and the flags that belong to single formats. */
void cli_output_add_to_flag (CliJob *job);
void cli_output_add_file_flag (CliJob *job);

/* Adds the step that --to and -o ask for, or text in @format if that is not NULL, after @from. */
gboolean cli_output_add_step (CliJob *job, const char *from, const char *format, GError **error);

/* Fails as cli_output_add_step() would for those flags. */
gboolean cli_output_check (const CliJob *job, GError **error);

/* Writes text to standard output. A reader that has gone away gives MILL_ERROR_ENOUGH. */
gboolean cli_output_print (const GString *text, GCancellable *cancellable, GError **error);

/* cli-rows.c: replaces the job's transformation with one that writes @rows, and runs that. */
gboolean cli_rows_print (CliJob *job, MillBatch *rows, GError **error);

/* cli-file.c: makes the file that is the job's one argument its transformation. */
gboolean cli_file_load (CliJob *job, GError **error);

/* cli-save.c: writes the job's transformation in our own format, for --save-as. */
gboolean cli_save_as (const CliJob *job, const char *path, GError **error);

/* cli-watch.c: signals, the progress bar, and standard error, which the bar shares. */

/* The bar counts the rows out of the step named @counted. There is none if that is NULL. */
GCancellable *cli_watch_start (MillRun *run, const char *counted);
void cli_watch_stop (void);

/* Ends the process as the signal that cancelled a run would have, if there was one. */
void cli_watch_resend_signal (void);

/* Prints a message, safe for a terminal, on standard error. */
void cli_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_END_DECLS
