#pragma once

#include "mill-table-editor.h"

G_BEGIN_DECLS

/* The brackets in the paths of the field table, and the indexed values that fill them. Brackets
 * that hold a quoted name or a filter do not count. */

gboolean mill_avro_line_has_brackets (MillLine *line);

/* @path with those brackets emptied. */
char *mill_avro_dup_with_blank_brackets (const char *path);

/* Makes every line inside the array or map at @path give a row for each element, and likewise for
 * the collections around it. Returns whether there is such a line. The caller commits. */
gboolean mill_avro_expand_lines (MillTableEditor *table, const char *path);

/* Gives the lines of @added, which are new to @table, a `*` for each collection that @table
 * expands, and for those down to @path unless that is NULL. */
void mill_avro_expand_alike (MillTable *added, MillTableEditor *table, const char *path);

/* Notes each line that takes one element of a collection which other lines expand. */
void mill_avro_note_unexpanded (MillTableEditor *table);

G_END_DECLS
