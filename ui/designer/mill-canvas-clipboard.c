/* Copying steps, with the hops between them, as the text of a transformation. */

#include "config.h"

#include "mill-canvas-private.h"
#include "mill-edit.h"
#include "mill-secrets.h"

#include <glib/gi18n-lib.h>

/* The clipboard keeps under this key what the designer last put there. Unlike the text, that knows
 * the folder at which its relative locations start. */
#define COPIED_KEY "rowmill-copied-steps"

static MillTransformation *
dup_selection (MillCanvas *self)
{
  MillTransformation *part = mill_document_dup_graph (self->document);

  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *step = self->steps->pdata[i];

      if (!step->is_selected)
        mill_graph_remove_node (part, mill_graph_find_node (part, step->name));
    }
  mill_edit_drop_unused (part);
  return part;
}

static void
add_part (MillCanvas *self, MillTransformation *part)
{
  MillTransformation *graph = mill_document_dup_graph (self->document);
  const guint first = graph->nodes->len;

  mill_edit_merge (graph, part);
  mill_document_apply (self->document, graph);
  mill_canvas_select (self, self->steps->pdata[first]);
  for (guint i = first + 1; i < self->steps->len; i++)
    mill_canvas_set_selected (self, self->steps->pdata[i], TRUE);
  mill_canvas_reveal (self, self->steps->pdata[first]);
}

void
mill_canvas_duplicate (MillCanvas *self)
{
  g_autoptr (MillTransformation) part = dup_selection (self);

  add_part (self, part);
}

void
mill_canvas_copy (MillCanvas *self)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (GTK_WIDGET (self));
  MillTransformation *part = dup_selection (self);
  g_autofree char *text = NULL;

  /* Desktops keep a history of the clipboard. */
  if (mill_secrets_remove (part))
    mill_canvas_refuse (self, _ ("Passwords and other secrets are not copied."));
  text = mill_graph_to_json (part);
  gdk_clipboard_set_text (clipboard, text);
  g_object_set_data_full (G_OBJECT (clipboard), COPIED_KEY, part,
                          (GDestroyNotify) mill_transformation_free);
}

static void
on_text (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (MillCanvas) self = data;
  g_autofree char *text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
  const MillTransformation *copied = g_object_get_data (clipboard, COPIED_KEY);
  g_autofree char *copied_text = copied ? mill_graph_to_json (copied) : NULL;
  g_autoptr (MillTransformation) part
      = text ? mill_graph_from_json (text, strlen (text), NULL) : NULL;
  g_autoptr (GPtrArray) order = part ? mill_graph_sort_nodes (part, NULL) : NULL;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (order == NULL || order->len == 0)
    {
      mill_canvas_refuse (self, _ ("The clipboard holds no steps."));
      return;
    }
  if (copied != NULL && g_str_equal (text, copied_text))
    {
      part->path = g_strdup (copied->path);
      mill_edit_relocate (part, mill_document_get_graph (self->document)->path, NULL);
    }
  mill_edit_arrange (part, 1);
  add_part (self, part);
}

void
mill_canvas_paste (MillCanvas *self)
{
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (self)), NULL, on_text,
                                 g_object_ref (self));
}
