/* The native methods of org.rowmill.hop.Step: the embedding API, one call for one call. Text goes
 * both ways as UTF-8 in byte arrays, and so do the buffers of rows, so that Java never holds an
 * address that a batch could take with it. */

#include <stdlib.h>
#include <string.h>

#include "mill-hop.h"

/* The most that a flat Arrow array has. */
#define N_BUFFERS 3

typedef struct
{
  MillEmbed *embed;
  MillHopFiles files;
  /* The batch that was pulled last. */
  struct ArrowArray batch;
  /* What the last query gave. */
  const char *answer;
} Session;

/* Strings that each end in NUL, as a list that ends in NULL. */
typedef struct
{
  char *text;
  const char **items;
  size_t n_items;
} Strings;

static Session *
get_session (jlong handle)
{
  return (Session *) (intptr_t) handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* For a call that may reach the callbacks for files. */
static Session *
enter (JNIEnv *env, jlong handle, jobject files)
{
  Session *session = get_session (handle);

  session->files.env = env;
  session->files.object = files;
  return session;
}

/* Leaves @items NULL if there is no memory. */
static Strings
split_strings (JNIEnv *env, jbyteArray bytes)
{
  const size_t size_bytes = (size_t) (*env)->GetArrayLength (env, bytes);
  Strings strings = { mill_hop_dup_text (env, bytes) };
  size_t n_items = 0;

  for (size_t at = 0; strings.text && at < size_bytes; at += strlen (strings.text + at) + 1)
    n_items++;
  strings.items = strings.text ? mill_hop_alloc (env, n_items + 1, sizeof (char *)) : NULL;
  for (const char *at = strings.text; strings.items && strings.n_items < n_items;
       at += strlen (at) + 1)
    strings.items[strings.n_items++] = at;
  return strings;
}

static void
clear_strings (Strings *strings)
{
  free (strings->text);
  free (strings->items);
}

/* The step copies what it is given, so these have nothing to free. */
static void
release_schema (struct ArrowSchema *schema)
{
  schema->release = NULL;
}

static void
release_array (struct ArrowArray *array)
{
  array->release = NULL;
}

/* @columns has names and Arrow formats in turn. */
static MillEmbed *
open_with_input (JNIEnv *env, MillEmbedOptions options, const Strings *columns)
{
  const size_t n_columns = columns->n_items / 2;
  struct ArrowSchema *fields = mill_hop_alloc (env, n_columns + 1, sizeof *fields);
  struct ArrowSchema **children = mill_hop_alloc (env, n_columns + 1, sizeof (void *));
  const struct ArrowSchema input = { .format = "+s",
                                     .name = "",
                                     .n_children = (int64_t) n_columns,
                                     .children = children,
                                     .release = release_schema };
  MillEmbed *embed = NULL;

  if (fields && children)
    {
      for (size_t i = 0; i < n_columns; i++)
        {
          fields[i] = (struct ArrowSchema){ .name = columns->items[2 * i],
                                            .format = columns->items[2 * i + 1],
                                            .flags = ARROW_FLAG_NULLABLE,
                                            .release = release_schema };
          children[i] = &fields[i];
        }
      options.input = n_columns > 0 ? &input : NULL;
      embed = mill_embed_open (&options);
    }
  free (fields);
  free (children);
  return embed;
}

/* @texts are the settings, the time zone, and then the variables' names and values in turn. */
static jlong
open_step (JNIEnv *env, jclass class, jbyteArray texts, jbyteArray input, jboolean has_error_hop)
{
  Strings strings = split_strings (env, texts);
  Strings columns = strings.items ? split_strings (env, input) : (Strings){ 0 };
  Session *session = columns.items ? mill_hop_alloc (env, 1, sizeof *session) : NULL;

  if (session)
    {
      const MillEmbedOptions options = {
        .size = sizeof options,
        .step = "avro-input",
        .settings = strings.items[0],
        .timezone = strings.items[1],
        .variables = strings.items + 2,
        /* One thread decodes faster than Java builds rows. More come with more copies. */
        .n_threads = 1,
        .flags = MILL_EMBED_LITERAL_SETTINGS | MILL_EMBED_ANY_VALUE
                 | (has_error_hop ? MILL_EMBED_ERROR_HOP : 0),
        .files = &mill_hop_file_callbacks,
        .files_data = &session->files,
      };

      if (!(session->embed = open_with_input (env, options, &columns)))
        {
          free (session);
          session = NULL;
        }
    }
  clear_strings (&strings);
  clear_strings (&columns);
  return (jlong) (intptr_t) session;
}

static void
clear_batch (Session *session)
{
  if (session->batch.release)
    session->batch.release (&session->batch);
  session->batch = (struct ArrowArray){ 0 };
}

static void
close_step (JNIEnv *env, jclass class, jlong handle, jobject files)
{
  Session *session = enter (env, handle, files);

  clear_batch (session);
  mill_embed_close (session->embed);
  free (session->files.error);
  free (session);
}

static void
cancel (JNIEnv *env, jclass class, jlong handle)
{
  mill_embed_cancel (get_session (handle)->embed, NULL);
}

/* The constants of Step.Text. */
enum
{
  TEXT_DECLARATION,
  TEXT_COLUMNS,
  TEXT_ANSWER,
  TEXT_WARNING,
  TEXT_ERROR,
};

static jbyteArray
get_text (JNIEnv *env, jclass class, jlong handle, jint which)
{
  const Session *session = get_session (handle);
  const char *text = NULL;

  if (which == TEXT_DECLARATION)
    text = mill_embed_get_declaration (session->embed);
  else if (which == TEXT_COLUMNS)
    text = mill_embed_get_columns (session->embed);
  else if (which == TEXT_ANSWER)
    text = session->answer;
  else if (which == TEXT_WARNING)
    text = mill_embed_next_warning (session->embed);
  else
    mill_embed_get_error (session->embed, &text);
  return mill_hop_new_text (env, text);
}

static jint
describe (JNIEnv *env, jclass class, jlong handle, jobject files, jint timeout_ms)
{
  return (jint) mill_embed_describe (enter (env, handle, files)->embed, timeout_ms, NULL, NULL);
}

static jint
query (JNIEnv *env, jclass class, jlong handle, jobject files, jbyteArray name, jint timeout_ms)
{
  Session *session = enter (env, handle, files);
  char *text = mill_hop_dup_text (env, name);
  const MillEmbedStatus status
      = text ? mill_embed_query (session->embed, text, NULL, timeout_ms, &session->answer)
             : MILL_EMBED_FAILED;

  free (text);
  return (jint) status;
}

typedef struct
{
  struct ArrowArray array;
  const void *buffers[N_BUFFERS];
} Column;

/* @starts has where each column's buffers are in @data, and -1 for a third that it lacks. */
static jint
push (JNIEnv *env, jclass class, jlong handle, jint n_rows, jbyteArray data, jintArray starts)
{
  const jsize n_columns = (*env)->GetArrayLength (env, starts) / N_BUFFERS;
  Column *columns = mill_hop_alloc (env, (size_t) n_columns, sizeof *columns);
  struct ArrowArray **children = mill_hop_alloc (env, (size_t) n_columns, sizeof (void *));
  char *bytes = columns && children ? mill_hop_dup_text (env, data) : NULL;
  const void *no_nulls = NULL;
  const struct ArrowArray batch = { .length = n_rows,
                                    .n_buffers = 1,
                                    .buffers = &no_nulls,
                                    .n_children = n_columns,
                                    .children = children,
                                    .release = release_array };

  for (jsize i = 0; bytes && i < n_columns; i++)
    {
      Column *column = &columns[i];
      jint own[N_BUFFERS];

      (*env)->GetIntArrayRegion (env, starts, i * N_BUFFERS, N_BUFFERS, own);
      column->array = (struct ArrowArray){
        .length = n_rows, .null_count = -1, .buffers = column->buffers, .release = release_array
      };
      for (int j = 0; j < N_BUFFERS && own[j] >= 0; j++)
        column->buffers[column->array.n_buffers++] = bytes + own[j];
      children[i] = &column->array;
    }

  const MillEmbedStatus status
      = bytes ? mill_embed_push (get_session (handle)->embed, &batch) : MILL_EMBED_FAILED;

  free (bytes);
  free (children);
  free (columns);
  return (jint) status;
}

static void
flush (JNIEnv *env, jclass class, jlong handle, jboolean is_last)
{
  mill_embed_flush (get_session (handle)->embed, is_last);
}

static jint
pull (JNIEnv *env, jclass class, jlong handle, jobject files, jint timeout_ms)
{
  Session *session = enter (env, handle, files);

  clear_batch (session);
  return (jint) mill_embed_pull (session->embed, timeout_ms, &session->batch);
}

static jint
count_rows (JNIEnv *env, jclass class, jlong handle)
{
  return (jint) get_session (handle)->batch.length;
}

/* Returns false if the column has no such buffer. */
static jboolean
copy_buffer (JNIEnv *env,
             jclass class,
             jlong handle,
             jint column,
             jint buffer,
             jbyteArray target,
             jint size_bytes)
{
  const struct ArrowArray *batch = &get_session (handle)->batch;
  const struct ArrowArray *array = column < batch->n_children ? batch->children[column] : NULL;

  if (!array || buffer >= array->n_buffers || !array->buffers[buffer])
    return JNI_FALSE;
  (*env)->SetByteArrayRegion (env, target, 0, size_bytes, array->buffers[buffer]);
  return JNI_TRUE;
}

/* Writes the column's floats to @target as doubles. */
static void
copy_floats (JNIEnv *env, jclass class, jlong handle, jint column, jbyteArray target)
{
  const struct ArrowArray *array = get_session (handle)->batch.children[column];
  double *doubles = mill_hop_alloc (env, (size_t) array->length, sizeof *doubles);

  if (!doubles)
    return;
  mill_hop_widen_floats (array->buffers[1], (size_t) array->length, doubles);
  (*env)->SetByteArrayRegion (env, target, 0, (jsize) (array->length * sizeof *doubles),
                              (const jbyte *) doubles);
  free (doubles);
}

#define FILES "L" MILL_HOP_FILES_CLASS ";"

static const JNINativeMethod methods[] = {
  { "open", "([B[BZ)J", open_step },
  { "close", "(J" FILES ")V", close_step },
  { "cancel", "(J)V", cancel },
  { "text", "(JI)[B", get_text },
  { "describe", "(J" FILES "I)I", describe },
  { "query", "(J" FILES "[BI)I", query },
  { "push", "(JI[B[I)I", push },
  { "flush", "(JZ)V", flush },
  { "pull", "(J" FILES "I)I", pull },
  { "countRows", "(J)I", count_rows },
  { "copyBuffer", "(JII[BI)Z", copy_buffer },
  { "copyFloats", "(JI[B)V", copy_floats },
};

JNIEXPORT jint JNICALL
JNI_OnLoad (JavaVM *vm, void *reserved)
{
  JNIEnv *env;
  jclass class;

  if ((*vm)->GetEnv (vm, (void **) &env, JNI_VERSION_10) != JNI_OK
      || !(class = (*env)->FindClass (env, "org/rowmill/hop/Step"))
      || (*env)->RegisterNatives (env, class, methods, sizeof methods / sizeof *methods) != JNI_OK
      || !mill_hop_find_file_methods (env))
    return JNI_ERR;
  return JNI_VERSION_10;
}
