#include "config.h"

#include "mill-file-system.h"

#define KEY "mill-file-system"

void
mill_file_system_attach (const MillFileSystem *system, GCancellable *cancellable)
{
  g_object_set_data (G_OBJECT (cancellable), KEY, (gpointer) system);
}

const MillFileSystem *
mill_file_system_find (const char *location, GCancellable *cancellable)
{
  const MillFileSystem *system
      = cancellable ? g_object_get_data (G_OBJECT (cancellable), KEY) : NULL;

  return system && system->handles (system->data, location) ? system : NULL;
}
