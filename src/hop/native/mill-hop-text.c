#include <stdlib.h>
#include <string.h>

#include "mill-hop.h"

void *
mill_hop_alloc (JNIEnv *env, size_t n_items, size_t item_bytes)
{
  void *memory = calloc (n_items, item_bytes);

  if (!memory && !(*env)->ExceptionCheck (env))
    {
      jclass class = (*env)->FindClass (env, "java/lang/OutOfMemoryError");

      if (class)
        (*env)->ThrowNew (env, class, "Avro Input");
    }
  return memory;
}

char *
mill_hop_dup_text (JNIEnv *env, jbyteArray bytes)
{
  const jsize size_bytes = (*env)->GetArrayLength (env, bytes);
  char *text = mill_hop_alloc (env, (size_t) size_bytes + 1, 1);

  if (text)
    (*env)->GetByteArrayRegion (env, bytes, 0, size_bytes, (jbyte *) text);
  return text;
}

jbyteArray
mill_hop_new_text (JNIEnv *env, const char *text)
{
  const jsize size_bytes = text ? (jsize) strlen (text) : 0;
  jbyteArray bytes = text ? (*env)->NewByteArray (env, size_bytes) : NULL;

  if (bytes)
    (*env)->SetByteArrayRegion (env, bytes, 0, size_bytes, (const jbyte *) text);
  return bytes;
}
