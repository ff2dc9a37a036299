#include "config.h"

#include "mill-document.h"

#include "mill-edit.h"
#include "mill-kettle.h"
#include "mill-limits.h"
#include "mill-location.h"

#include <glib/gi18n-lib.h>

#define MAX_HISTORY 200

struct _MillDocument
{
  GObject parent_instance;

  /* Every state that undo and redo can reach, the oldest first. */
  GPtrArray *history;
  guint present;
  char *text;
  char *saved_text;
  char *checksum;
};

G_DEFINE_FINAL_TYPE (MillDocument, mill_document, G_TYPE_OBJECT)

static guint changed_signal;

static void
go_to (MillDocument *self, guint state, gboolean bears_on_rows)
{
  self->present = state;
  g_free (self->text);
  self->text = mill_graph_to_json (self->history->pdata[state]);
  g_signal_emit (self, changed_signal, 0, bears_on_rows);
}

static void
push (MillDocument *self, MillTransformation *graph, gboolean bears_on_rows)
{
  g_autofree char *text = mill_graph_to_json (graph);

  if (g_str_equal (text, self->text))
    {
      mill_transformation_free (graph);
      return;
    }
  g_ptr_array_set_size (self->history, (int) self->present + 1);
  g_ptr_array_add (self->history, graph);
  if (self->history->len > MAX_HISTORY)
    g_ptr_array_remove_index (self->history, 0);
  go_to (self, self->history->len - 1, bears_on_rows);
}

static void
mill_document_finalize (GObject *object)
{
  MillDocument *self = MILL_DOCUMENT (object);

  g_ptr_array_unref (self->history);
  g_free (self->text);
  g_free (self->saved_text);
  g_free (self->checksum);
  G_OBJECT_CLASS (mill_document_parent_class)->finalize (object);
}

static void
mill_document_class_init (MillDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_document_finalize;
  changed_signal = g_signal_new ("changed", MILL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void
mill_document_init (MillDocument *self)
{
  self->history = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_transformation_free);
  mill_document_reset (self, mill_transformation_new (), NULL);
}

const MillTransformation *
mill_document_get_graph (MillDocument *self)
{
  return self->history->pdata[self->present];
}

MillTransformation *
mill_document_dup_graph (MillDocument *self)
{
  return mill_transformation_copy (mill_document_get_graph (self));
}

void
mill_document_apply (MillDocument *self, MillTransformation *graph)
{
  /* A save may have ended since the copy was taken. */
  mill_edit_relocate (graph, mill_document_get_graph (self)->path, NULL);
  push (self, graph, TRUE);
}

/* Takes @text. */
static void
set_saved (MillDocument *self, char *text, const char *checksum)
{
  g_free (self->saved_text);
  self->saved_text = text;
  g_free (self->checksum);
  self->checksum = g_strdup (checksum);
}

static void
start_from (MillDocument *self, MillTransformation *graph)
{
  g_ptr_array_set_size (self->history, 0);
  g_ptr_array_add (self->history, graph);
  go_to (self, 0, TRUE);
}

void
mill_document_reset (MillDocument *self, MillTransformation *graph, const char *checksum)
{
  set_saved (self, mill_graph_to_json (graph), checksum);
  start_from (self, graph);
}

void
mill_document_recover (MillDocument *self, MillTransformation *graph, const char *checksum)
{
  set_saved (self, g_strdup (""), checksum);
  start_from (self, graph);
}

void
mill_document_apply_positions (MillDocument *self, MillTransformation *graph)
{
  push (self, graph, FALSE);
}

gboolean
mill_document_can_undo (MillDocument *self)
{
  return self->present > 0;
}

gboolean
mill_document_can_redo (MillDocument *self)
{
  return self->present + 1 < self->history->len;
}

void
mill_document_undo (MillDocument *self)
{
  g_return_if_fail (mill_document_can_undo (self));
  go_to (self, self->present - 1, TRUE);
}

void
mill_document_redo (MillDocument *self)
{
  g_return_if_fail (mill_document_can_redo (self));
  go_to (self, self->present + 1, TRUE);
}

gboolean
mill_document_is_modified (MillDocument *self)
{
  return !g_str_equal (self->text, self->saved_text);
}

gboolean
mill_document_is_saved_as (MillDocument *self, const MillTransformation *graph)
{
  g_autofree char *text = mill_graph_to_json (graph);

  return g_str_equal (text, self->saved_text);
}

const char *
mill_document_get_checksum (MillDocument *self)
{
  return self->checksum;
}

char *
mill_document_compute_checksum (const char *path)
{
  g_autoptr (GBytes) bytes
      = g_file_test (path, G_FILE_TEST_IS_REGULAR)
            ? mill_location_load (path, MILL_LIMIT_TRANSFORMATION_BYTES, NULL, NULL)
            : NULL;

  return bytes ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes) : NULL;
}

gboolean
mill_document_is_blank (MillDocument *self)
{
  const MillTransformation *graph = mill_document_get_graph (self);

  return self->history->len == 1 && graph->path == NULL && graph->nodes->len == 0
         && !mill_document_is_modified (self);
}

gboolean
mill_document_is_import (MillDocument *self)
{
  const char *path = mill_document_get_graph (self)->path;

  return path != NULL && mill_kettle_is_ktr (path);
}

char *
mill_document_dup_title (MillDocument *self)
{
  return mill_document_dup_title_of (mill_document_get_graph (self));
}

char *
mill_document_dup_title_of (const MillTransformation *graph)
{
  return graph->path ? g_filename_display_basename (graph->path)
                     : g_strdup (_ ("Untitled Transformation"));
}

void
mill_document_mark_saved (MillDocument *self, const MillTransformation *saved, const char *checksum)
{
  for (guint i = 0; i < self->history->len; i++)
    mill_edit_relocate (self->history->pdata[i], saved->path, NULL);
  set_saved (self, mill_graph_to_json (saved), checksum);
  go_to (self, self->present, FALSE);
}
