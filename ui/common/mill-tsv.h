#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Tab-separated text, as spreadsheets put it on the clipboard. */

/* @text may be NULL. With @is_string, it is kept from being taken for a formula. */
MILL_INTERNAL void
mill_tsv_append_cell (GString *out, guint column, const char *text, gboolean is_string);

/* A GStrv for each row of @text, which is UTF-8. It undoes mill_tsv_append_cell(). */
MILL_INTERNAL GPtrArray *mill_tsv_parse (const char *text);

G_END_DECLS
