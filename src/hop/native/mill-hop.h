#pragma once

#include <jni.h>

#include "rowmill-embed.h"

#ifdef __cplusplus
extern "C"
{
#endif

  /* mill-hop-text.c. Where these lack memory, they return NULL and leave Java an OutOfMemoryError.
   */

  /* Zeroed. */
  void *mill_hop_alloc (JNIEnv *env, size_t n_items, size_t item_bytes);

  /* A copy of @bytes with a NUL after it, for free(). */
  char *mill_hop_dup_text (JNIEnv *env, jbyteArray bytes);

  /* NULL for NULL. */
  jbyteArray mill_hop_new_text (JNIEnv *env, const char *text);

  /* mill-hop-files.c */

#define MILL_HOP_FILES_CLASS "org/rowmill/hop/VfsFiles"

  /* The data of the callbacks. They run inside a native method, which first sets @env and @object.
   */
  typedef struct
  {
    JNIEnv *env;
    jobject object;
    char *error;
  } MillHopFiles;

  extern const MillEmbedFiles mill_hop_file_callbacks;

  jboolean mill_hop_find_file_methods (JNIEnv *env);

  /* mill-hop-floats.cc */

  /* Hop has no float, so each becomes the double that has the same shortest text: 1.1 stays 1.1. */
  void mill_hop_widen_floats (const float *floats, size_t n_values, double *doubles);

#ifdef __cplusplus
}
#endif
