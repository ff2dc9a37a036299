#pragma once

#include <gio/gio.h>
#include <sys/stat.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* Where an output goes, whatever links and spellings lead there, and whether or not it exists. */
typedef struct
{
  /* Zeros if it does not exist yet. */
  struct stat file;
  /* The last folder on its path that exists, and the names from there on. @names is NULL for an
   * open descriptor such as standard output. */
  struct stat folder;
  GStrv names;
} MillTarget;

/* NULL for a terminal or another device that outputs can share, and for a location that cannot be
 * written anyway. */
MillTarget *mill_target_new (const char *location);
void mill_target_free (MillTarget *target);

gboolean mill_target_equal (const MillTarget *a, const MillTarget *b);

typedef enum
{
  MILL_TARGET_NOT_READ,
  MILL_TARGET_IS_INPUT,
  /* The input is a folder or glob that has it, or will once it is written. */
  MILL_TARGET_AMONG_INPUTS,
} MillTargetUse;

MillTargetUse
mill_target_find_use (const MillTarget *target, const char *input, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTarget, mill_target_free)

G_END_DECLS
