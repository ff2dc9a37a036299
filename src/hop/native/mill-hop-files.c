/* The embedding API's callbacks for files, passed on to org.rowmill.hop.VfsFiles. */

#include <stdlib.h>
#include <string.h>

#include "mill-hop.h"

static jmethodID list_method, open_method, size_method, read_method, close_method, error_method;

jboolean
mill_hop_find_file_methods (JNIEnv *env)
{
  jclass class = (*env)->FindClass (env, MILL_HOP_FILES_CLASS);

  return class && (list_method = (*env)->GetMethodID (env, class, "list", "([B)[B"))
         && (open_method = (*env)->GetMethodID (env, class, "open", "([B)I"))
         && (size_method = (*env)->GetMethodID (env, class, "size", "(I)J"))
         && (read_method = (*env)->GetMethodID (env, class, "read", "(IJI)[B"))
         && (close_method = (*env)->GetMethodID (env, class, "close", "(I)V"))
         && (error_method = (*env)->GetMethodID (env, class, "error", "()[B"));
}

/* The methods report faults by their results, so all that they throw is a lack of memory. It must
 * not be pending at the next callback. */
static int
has_thrown (JNIEnv *env)
{
  const int thrown = (*env)->ExceptionCheck (env);

  (*env)->ExceptionClear (env);
  return thrown;
}

/* Takes @bytes, which may be NULL. */
static char *
take_text (JNIEnv *env, jbyteArray bytes)
{
  char *text = !has_thrown (env) && bytes ? mill_hop_dup_text (env, bytes) : NULL;

  has_thrown (env);
  (*env)->DeleteLocalRef (env, bytes);
  return text;
}

/* Java's answer is `-` for nothing, `f` for a file, or `d` and then a folder's entries. Each of
 * those is `f` or `d` and a name that ends in NUL. */
static int
list_folder (void *data, const char *location, MillEmbedAddFunc add, void *list)
{
  const MillHopFiles *files = data;
  JNIEnv *env = files->env;
  jbyteArray name = mill_hop_new_text (env, location);
  char *answer = take_text (
      env, name ? (*env)->CallObjectMethod (env, files->object, list_method, name) : NULL);

  (*env)->DeleteLocalRef (env, name);
  if (!answer)
    return -1;
  for (const char *entry = answer + 1; *entry; entry += strlen (entry) + 1)
    add (list, entry + 1, *entry == 'd');

  const char kind = *answer;

  free (answer);
  if (kind == '-')
    return MILL_EMBED_IS_MISSING;
  return kind == 'd' ? MILL_EMBED_IS_FOLDER : MILL_EMBED_IS_FILE;
}

static int
open_file (void *data, const char *location, MillEmbedFile *file)
{
  const MillHopFiles *files = data;
  JNIEnv *env = files->env;
  jbyteArray name = mill_hop_new_text (env, location);
  const jint id = name ? (*env)->CallIntMethod (env, files->object, open_method, name) : -1;
  const int has_failed = has_thrown (env) || id < 0;

  (*env)->DeleteLocalRef (env, name);
  if (has_failed)
    return -1;
  file->handle = (void *) (intptr_t) id; /* NOLINT(performance-no-int-to-ptr) */
  file->size_bytes = (*env)->CallLongMethod (env, files->object, size_method, id);
  return has_thrown (env) ? -1 : 0;
}

static int64_t
read_file (void *data, void *handle, int64_t offset, void *buffer, size_t size_bytes)
{
  const MillHopFiles *files = data;
  JNIEnv *env = files->env;
  jbyteArray bytes = (*env)->CallObjectMethod (
      env, files->object, read_method, (jint) (intptr_t) handle, (jlong) offset,
      size_bytes < INT32_MAX ? (jint) size_bytes : INT32_MAX);

  if (has_thrown (env) || !bytes)
    return -1;

  const jsize n_bytes = (*env)->GetArrayLength (env, bytes);

  (*env)->GetByteArrayRegion (env, bytes, 0, n_bytes, buffer);
  (*env)->DeleteLocalRef (env, bytes);
  return n_bytes;
}

static void
close_file (void *data, void *handle)
{
  const MillHopFiles *files = data;

  (*files->env)->CallVoidMethod (files->env, files->object, close_method, (jint) (intptr_t) handle);
  has_thrown (files->env);
}

static const char *
get_error (void *data)
{
  MillHopFiles *files = data;
  JNIEnv *env = files->env;

  free (files->error);
  files->error = take_text (env, (*env)->CallObjectMethod (env, files->object, error_method));
  return files->error;
}

const MillEmbedFiles mill_hop_file_callbacks = {
  .list = list_folder,
  .open = open_file,
  .read = read_file,
  .close = close_file,
  .get_error = get_error,
};
