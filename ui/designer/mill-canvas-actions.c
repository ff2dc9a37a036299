/* The edits that the canvas offers in its menus and on keys. */

#include "config.h"

#include "mill-canvas-private.h"
#include "mill-edit.h"
#include "mill-error-hop-dialog.h"

#include <glib/gi18n-lib.h>

static MillNode *
find_node (MillCanvas *self, const MillTransformation *graph)
{
  const char *name = mill_canvas_get_selected_step (self);

  return name ? mill_graph_find_node (graph, name) : NULL;
}

static MillHop *
find_hop (MillCanvas *self, const MillTransformation *graph)
{
  const MillItem *item = self->selected;

  return item && item->from ? mill_graph_find_hop (graph, item->from->name, item->to->name) : NULL;
}

static void
apply_and_select (MillCanvas *self, MillTransformation *graph, const MillNode *node)
{
  g_autofree char *name = g_strdup (node->name);

  mill_document_apply (self->document, graph);
  mill_canvas_select_step (self, name);
}

static void
on_delete (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  MillCanvas *self = data;
  MillTransformation *graph = mill_document_dup_graph (self->document);

  g_ptr_array_remove (graph->hops, find_hop (self, graph));
  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *step = self->steps->pdata[i];

      if (step->is_selected)
        mill_graph_remove_node (graph, mill_graph_find_node (graph, step->name));
    }
  mill_document_apply (self->document, graph);
}

static void
on_duplicate (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mill_canvas_duplicate (self);
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mill_canvas_copy (self);
}

static void
on_cut (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mill_canvas_copy (self);
  on_delete (NULL, NULL, self);
}

static void
on_paste (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mill_canvas_paste (self);
}

static void
on_select_all (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  MillCanvas *self = data;

  for (guint i = 0; i < self->steps->len; i++)
    mill_canvas_set_selected (self, self->steps->pdata[i], TRUE);
}

static void
on_select_none (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mill_canvas_select (self, NULL);
}

/* The transformation with the name that the dialog has now. NULL if that name is refused. */
static MillTransformation *
dup_renamed (MillCanvas *self, GtkEditable *entry, MillNode **node, GError **error)
{
  g_autoptr (MillTransformation) graph = mill_document_dup_graph (self->document);
  g_autofree char *name = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  *node = find_node (self, graph);
  if (*node == NULL || !mill_graph_rename_node (graph, *node, name, error))
    return NULL;
  return g_steal_pointer (&graph);
}

static void
on_name_edited (GtkEditable *entry, MillCanvas *self)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (gtk_widget_get_root (GTK_WIDGET (entry)));
  g_autoptr (GError) error = NULL;
  MillNode *node;
  g_autoptr (MillTransformation) graph = dup_renamed (self, entry, &node, &error);

  adw_message_dialog_set_response_enabled (dialog, "rename", graph != NULL);
  adw_message_dialog_set_body (dialog, error ? error->message : "");
  mill_ui_set_css_class (entry, "error", graph == NULL);
}

static void
on_renamed (AdwMessageDialog *dialog, const char *response, MillCanvas *self)
{
  MillNode *node;
  MillTransformation *graph
      = dup_renamed (self, GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog)), &node, NULL);

  if (graph != NULL)
    apply_and_select (self, graph, node);
}

static void
on_rename (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  MillCanvas *self = data;
  AdwMessageDialog *dialog = mill_ui_new_message (self, _ ("Rename Step"), NULL, _ ("_Cancel"));
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", self->selected->name,
                                   "activates-default", TRUE, "truncate-multiline", TRUE, NULL);

  mill_ui_set_label (entry, _ ("Step name"));
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_response (dialog, "rename", _ ("_Rename"));
  adw_message_dialog_set_response_appearance (dialog, "rename", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "rename");
  g_signal_connect_object (entry, "changed", G_CALLBACK (on_name_edited), self, 0);
  g_signal_connect_object (dialog, "response::rename", G_CALLBACK (on_renamed), self, 0);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}

static void
on_connect (GSimpleAction *action, GVariant *target, gpointer data)
{
  MillCanvas *self = data;

  mill_canvas_add_hop (self, self->selected->name, g_variant_get_string (target, NULL));
}

static void
on_move (GSimpleAction *action, GVariant *offset, gpointer data)
{
  MillCanvas *self = data;
  const MillItem *step = self->selected;
  int dx, dy;

  g_variant_get (offset, "(ii)", &dx, &dy);
  mill_canvas_shift_selected (self, dx, dy);
  mill_canvas_commit_move (self, NULL);
  mill_canvas_reveal (self, step);
}

static void
on_distribute (GSimpleAction *action, GVariant *state, gpointer data)
{
  MillCanvas *self = data;
  MillTransformation *graph = mill_document_dup_graph (self->document);

  find_node (self, graph)->distributes = g_variant_get_boolean (state);
  mill_document_apply (self->document, graph);
}

static void
on_hop_enabled (GSimpleAction *action, GVariant *state, gpointer data)
{
  MillCanvas *self = data;
  MillTransformation *graph = mill_document_dup_graph (self->document);

  find_hop (self, graph)->is_disabled = !g_variant_get_boolean (state);
  mill_document_apply (self->document, graph);
}

static void
on_error_hop (GSimpleAction *action, GVariant *state, gpointer data)
{
  MillCanvas *self = data;
  g_autoptr (MillTransformation) graph = mill_document_dup_graph (self->document);
  g_autoptr (MillTransformation) without = mill_document_dup_graph (self->document);
  g_autoptr (GError) error = NULL;
  MillHop *hop = find_hop (self, graph);

  hop->is_error = g_variant_get_boolean (state);
  g_ptr_array_remove (without->hops, find_hop (self, without));
  if (mill_graph_check_hop (without, hop->from, hop->to, hop->is_error, &error))
    mill_document_apply (self->document, g_steal_pointer (&graph));
  else
    mill_canvas_refuse (self, error->message);
}

static void
on_edit_error_hop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  MillCanvas *self = data;

  gtk_window_present (
      mill_error_hop_dialog_new (GTK_WINDOW (gtk_widget_get_root (data)), self->document,
                                 find_hop (self, mill_document_get_graph (self->document))));
}

static void
on_menu (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  MillCanvas *self = data;
  graphene_rect_t bounds;

  if (gtk_widget_compute_bounds (self->selected->widget, GTK_WIDGET (self), &bounds))
    mill_canvas_show_menu (self, bounds.origin.x + bounds.size.width / 2,
                           bounds.origin.y + bounds.size.height / 2);
}

static const GActionEntry entries[] = {
  { "delete", on_delete },
  { "menu", on_menu },
  { "edit-error-hop", on_edit_error_hop },
  { "duplicate", on_duplicate },
  { "cut", on_cut },
  { "copy", on_copy },
  { "paste", on_paste },
  { "select-all", on_select_all },
  { "select-none", on_select_none },
  { "rename", on_rename },
  { "connect", on_connect, "s" },
  { "move", on_move, "(ii)" },
  { "distribute", NULL, NULL, "false", on_distribute },
  { "hop-enabled", NULL, NULL, "true", on_hop_enabled },
  { "error-hop", NULL, NULL, "false", on_error_hop },
};

void
mill_canvas_actions_class_init (GtkWidgetClass *widget_class)
{
  static const struct
  {
    guint key;
    GdkModifierType modifiers;
    const char *action;
  } keys[] = {
    { GDK_KEY_KP_Enter, 0, "win.edit" },
    { GDK_KEY_Return, 0, "win.edit" },
    { GDK_KEY_Delete, 0, "canvas.delete" },
    { GDK_KEY_F2, 0, "canvas.rename" },
    { GDK_KEY_d, GDK_CONTROL_MASK, "canvas.duplicate" },
    { GDK_KEY_x, GDK_CONTROL_MASK, "canvas.cut" },
    { GDK_KEY_c, GDK_CONTROL_MASK, "canvas.copy" },
    { GDK_KEY_a, GDK_CONTROL_MASK, "canvas.select-all" },
    { GDK_KEY_Escape, 0, "canvas.select-none" },
    { GDK_KEY_Menu, 0, "canvas.menu" },
    { GDK_KEY_F10, GDK_SHIFT_MASK, "canvas.menu" },
  };
  const int step = 2 * MILL_GRID;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_widget_class_add_binding_action (widget_class, keys[i].key, keys[i].modifiers,
                                         keys[i].action, NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, 0, "canvas.move", "(ii)", -step,
                                       0);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Right, 0, "canvas.move", "(ii)", step,
                                       0);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Up, 0, "canvas.move", "(ii)", 0,
                                       -step);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Down, 0, "canvas.move", "(ii)", 0,
                                       step);
}

void
mill_canvas_actions_init (MillCanvas *self)
{
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "canvas", G_ACTION_GROUP (self->actions));
}

static void
update_action (MillCanvas *self, const char *name, gboolean is_enabled, gboolean state)
{
  GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self->actions), name);

  g_simple_action_set_enabled (G_SIMPLE_ACTION (action), is_enabled);
  if (g_action_get_state_type (action) != NULL)
    g_simple_action_set_state (G_SIMPLE_ACTION (action), g_variant_new_boolean (state));
}

void
mill_canvas_update_actions (MillCanvas *self)
{
  const MillNode *node = find_node (self, mill_document_get_graph (self->document));
  const MillHop *hop = find_hop (self, mill_document_get_graph (self->document));

  update_action (self, "delete", node || hop, FALSE);
  update_action (self, "menu", node || hop, FALSE);
  update_action (self, "duplicate", node != NULL, FALSE);
  update_action (self, "cut", node != NULL, FALSE);
  update_action (self, "copy", node != NULL, FALSE);
  update_action (self, "rename", node != NULL, FALSE);
  update_action (self, "connect", node != NULL, FALSE);
  update_action (self, "move", node != NULL, FALSE);
  update_action (self, "distribute", node != NULL, node && node->distributes);
  update_action (self, "hop-enabled", hop != NULL, hop && !hop->is_disabled);
  update_action (self, "error-hop", hop != NULL, hop && hop->is_error);
  update_action (self, "edit-error-hop", hop && hop->is_error, FALSE);
}

static void
list_targets (MillCanvas *self, const char *from)
{
  const MillTransformation *graph = mill_document_get_graph (self->document);

  g_menu_remove_all (self->targets_menu);
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const MillNode *node = graph->nodes->pdata[i];
      g_autoptr (GMenuItem) item = NULL;

      if (!mill_graph_check_hop (graph, from, node->name, FALSE, NULL))
        continue;
      item = mill_ui_new_menu_item (node->name);
      g_menu_item_set_action_and_target (item, "canvas.connect", "s", node->name);
      g_menu_append_item (self->targets_menu, item);
    }
  if (g_menu_model_get_n_items (G_MENU_MODEL (self->targets_menu)) == 0)
    g_menu_append (self->targets_menu, _ ("No step can take its rows"), "canvas.none");
}

void
mill_canvas_show_menu (MillCanvas *self, double widget_x, double widget_y)
{
  const char *step = mill_canvas_get_selected_step (self);
  GMenuModel *menu = self->selected ? self->hop_menu : self->background_menu;

  if (step != NULL)
    {
      list_targets (self, step);
      menu = mill_canvas_count_selected (self) > 1 ? self->steps_menu : self->step_menu;
    }
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->menu), menu);
  gtk_popover_set_pointing_to (self->menu, &(GdkRectangle){ (int) widget_x, (int) widget_y, 1, 1 });
  gtk_popover_popup (self->menu);
}

void
mill_canvas_add_hop (MillCanvas *self, const char *from, const char *to)
{
  g_autoptr (MillTransformation) graph = mill_document_dup_graph (self->document);
  g_autoptr (GError) error = NULL;

  if (!mill_graph_check_hop (graph, from, to, FALSE, &error))
    {
      mill_canvas_refuse (self, error->message);
      return;
    }
  mill_graph_add_hop (graph, from, to);
  mill_document_apply (self->document, g_steal_pointer (&graph));
}

void
mill_canvas_shift_selected (MillCanvas *self, double dx, double dy)
{
  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *step = self->steps->pdata[i];

      if (!step->is_selected)
        continue;
      dx = MAX (dx, -step->x);
      dy = MAX (dy, -step->y);
    }
  for (guint i = 0; i < self->steps->len; i++)
    {
      MillItem *step = self->steps->pdata[i];

      step->x += step->is_selected ? dx : 0;
      step->y += step->is_selected ? dy : 0;
    }
}

/* If the hop cannot take the step, this says so: it would only look connected. */
static gboolean
insert (MillCanvas *self, MillTransformation **graph, const char *step, const MillItem *hop)
{
  g_autoptr (MillTransformation) tried = mill_transformation_copy (*graph);
  g_autoptr (GError) error = NULL;

  if (!mill_edit_insert_step (tried, step, hop->from->name, hop->to->name, &error))
    {
      g_prefix_error_literal (&error, _ ("Not inserted into the hop: "));
      mill_canvas_refuse (self, error->message);
      return FALSE;
    }
  mill_transformation_free (*graph);
  *graph = g_steal_pointer (&tried);
  return TRUE;
}

void
mill_canvas_commit_move (MillCanvas *self, const MillItem *hop)
{
  MillTransformation *graph = mill_document_dup_graph (self->document);

  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *step = self->steps->pdata[i];

      if (step->is_selected)
        mill_edit_place (mill_graph_find_node (graph, step->name), (int) step->x, (int) step->y);
    }
  if (hop != NULL && insert (self, &graph, self->selected->name, hop))
    mill_document_apply (self->document, graph);
  else
    mill_document_apply_positions (self->document, graph);
}

void
mill_canvas_add_step_at (MillCanvas *self,
                         const char *step_id,
                         const graphene_point_t *corner,
                         const MillItem *hop)
{
  const MillStepInfo *info = mill_edit_find_info (step_id);
  MillTransformation *graph = mill_document_dup_graph (self->document);
  MillNode *node = mill_edit_add_step (
      graph, step_id, g_dgettext (info->gettext_domain, info->title), find_node (self, graph));
  g_autofree char *name = g_strdup (node->name);

  if (corner != NULL)
    mill_edit_place (node, (int) corner->x, (int) corner->y);
  if (hop != NULL)
    insert (self, &graph, name, hop);
  apply_and_select (self, graph, mill_graph_find_node (graph, name));
}

void
mill_canvas_add_step (MillCanvas *self, const char *step_id)
{
  mill_canvas_add_step_at (self, step_id, NULL, NULL);
}
