#pragma once

#include "mill-ui.h"

G_BEGIN_DECLS

/* The files that the designer has opened or saved, in the desktop's list of recent files. */

void mill_recent_add (GFile *file);

/* Keeps a row in @list for each of the last few that still exist, and hides it while there is none.
 * A row's name is its file's URI. */
void mill_recent_show_in (GtkListBox *list);

G_END_DECLS
