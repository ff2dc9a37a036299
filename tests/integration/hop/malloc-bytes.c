/* Driver.mallocBytes(): how much memory malloc has given out. */

#include <jni.h>
#include <malloc.h>

JNIEXPORT jlong JNICALL
Java_Driver_mallocBytes (JNIEnv *env, jclass class)
{
  const struct mallinfo2 info = mallinfo2 ();

  return (jlong) (info.uordblks + info.hblkhd);
}
