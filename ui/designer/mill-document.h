#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* The transformation of one window, with its history. `changed` has whether the change can bear on
 * rows, as moving a step cannot. */
#define MILL_TYPE_DOCUMENT (mill_document_get_type ())
G_DECLARE_FINAL_TYPE (MillDocument, mill_document, MILL, DOCUMENT, GObject)

/* Lasts until the next change. To edit, change a copy and apply that. */
const MillTransformation *mill_document_get_graph (MillDocument *self);
MillTransformation *mill_document_dup_graph (MillDocument *self);

/* Each takes @graph. Applying it is one step to undo, unless nothing differs. */
void mill_document_apply (MillDocument *self, MillTransformation *graph);
void mill_document_apply_positions (MillDocument *self, MillTransformation *graph);

/* Each takes @graph, and forgets the history. @checksum is that of its file, or NULL. What is
 * recovered counts as modified. */
void mill_document_reset (MillDocument *self, MillTransformation *graph, const char *checksum);
void mill_document_recover (MillDocument *self, MillTransformation *graph, const char *checksum);

gboolean mill_document_can_undo (MillDocument *self);
gboolean mill_document_can_redo (MillDocument *self);
void mill_document_undo (MillDocument *self);
void mill_document_redo (MillDocument *self);

gboolean mill_document_is_modified (MillDocument *self);
gboolean mill_document_is_saved_as (MillDocument *self, const MillTransformation *graph);

/* That of the file when it was last opened or saved, or NULL. */
const char *mill_document_get_checksum (MillDocument *self);

/* NULL if there is no regular file at @path, or it is too large for a transformation. It blocks. */
char *mill_document_compute_checksum (const char *path);

/* Whether it is as a new window has it, so that opening a file there loses nothing. */
gboolean mill_document_is_blank (MillDocument *self);

/* Whether its path is that of another program's file, which Save must leave alone. */
gboolean mill_document_is_import (MillDocument *self);
char *mill_document_dup_title (MillDocument *self);
char *mill_document_dup_title_of (const MillTransformation *graph);

/* @saved is now the file at its path. The transformation and its history move there too. */
void mill_document_mark_saved (MillDocument *self,
                               const MillTransformation *saved,
                               const char *checksum);

G_END_DECLS
