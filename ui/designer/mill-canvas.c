/* The canvas's items, which follow the document, and its selection. */

#include "config.h"

#include "mill-canvas-private.h"

#include <glib/gi18n-lib.h>

G_DEFINE_FINAL_TYPE_WITH_CODE (MillCanvas,
                               mill_canvas,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
  PROP_ZOOM,
};

static guint selection_changed_signal;
static guint refused_signal;

static void
item_free (gpointer data)
{
  MillItem *item = data;

  gtk_widget_unparent (item->widget);
  g_free (item->name);
  g_free (item);
}

static void
on_item_focused (MillItem *item)
{
  MillCanvas *self = MILL_CANVAS (gtk_widget_get_parent (item->widget));

  if (item == self->selected)
    return;
  mill_canvas_select (self, item);
  mill_canvas_reveal (self, item);
}

static MillItem *
new_item (MillCanvas *self, GtkWidget *widget)
{
  MillItem *item = g_new0 (MillItem, 1);
  GtkEventController *focus = gtk_event_controller_focus_new ();

  item->widget = widget;
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (on_item_focused), item);
  gtk_widget_add_controller (widget, focus);
  gtk_widget_set_parent (widget, GTK_WIDGET (self));
  return item;
}

static MillItem *
find_step (const GPtrArray *steps, const char *name, guint *index)
{
  for (*index = 0; *index < steps->len; ++*index)
    if (g_str_equal (((MillItem *) steps->pdata[*index])->name, name))
      return steps->pdata[*index];
  return NULL;
}

/* Moves the item of @node from @old to the canvas, or makes one. */
static void
take_step (MillCanvas *self, GPtrArray *old, const MillNode *node)
{
  guint index;
  MillItem *item = find_step (old, node->name, &index);

  if (item != NULL)
    g_ptr_array_steal_index (old, index);
  else
    {
      item = new_item (self, g_object_new (MILL_TYPE_STEP_VIEW, NULL));
      item->name = g_strdup (node->name);
    }
  item->x = node->x;
  item->y = node->y;
  mill_step_view_show_node (MILL_STEP_VIEW (item->widget), node);
  g_ptr_array_add (self->steps, item);
}

static void
show_hop (MillItem *item, const MillHop *hop)
{
  g_autofree char *label = g_strdup_printf (
      hop->is_error ? _ ("Error hop from %s to %s") : _ ("Hop from %s to %s"), hop->from, hop->to);
  const char *icon = hop->is_error ? "window-close-symbolic" : "pan-end-symbolic";

  item->is_error = hop->is_error;
  item->is_disabled = hop->is_disabled;
  gtk_image_set_from_icon_name (GTK_IMAGE (item->widget),
                                hop->is_disabled ? "media-playback-pause-symbolic" : icon);
  mill_ui_set_tooltip (item->widget, label);
  mill_ui_set_label (item->widget, label);
  mill_ui_set_css_class (item->widget, "rejects", hop->is_error);
  mill_ui_set_css_class (item->widget, "disabled", hop->is_disabled);
}

static void
take_hop (MillCanvas *self, GPtrArray *old, const MillHop *hop)
{
  guint index;
  MillItem *from = find_step (self->steps, hop->from, &index);
  MillItem *to = find_step (self->steps, hop->to, &index);
  MillItem *item = NULL;

  if (from == NULL || to == NULL)
    return;

  for (guint i = 0; i < old->len && item == NULL; i++)
    if (((MillItem *) old->pdata[i])->from == from && ((MillItem *) old->pdata[i])->to == to)
      item = g_ptr_array_steal_index (old, i);
  if (item == NULL)
    {
      item = new_item (self, g_object_new (GTK_TYPE_IMAGE, "css-name", "hop", "focusable", TRUE,
                                           "accessible-role", GTK_ACCESSIBLE_ROLE_BUTTON, NULL));
      gtk_widget_set_direction (item->widget, GTK_TEXT_DIR_LTR);
      item->from = from;
      item->to = to;
    }
  show_hop (item, hop);
  g_ptr_array_add (self->hops, item);
}

static void
follow_document (MillCanvas *self)
{
  const MillTransformation *graph = mill_document_get_graph (self->document);
  g_autoptr (GPtrArray) old_steps = self->steps;
  g_autoptr (GPtrArray) old_hops = self->hops;

  self->drag = MILL_DRAG_NONE;
  if (self->target != NULL)
    gtk_widget_remove_css_class (self->target->widget, "target");
  self->target = NULL;
  self->steps = g_ptr_array_new_with_free_func (item_free);
  self->hops = g_ptr_array_new_with_free_func (item_free);
  for (guint i = 0; i < graph->nodes->len; i++)
    take_step (self, old_steps, graph->nodes->pdata[i]);
  for (guint i = 0; i < graph->hops->len; i++)
    take_hop (self, old_hops, graph->hops->pdata[i]);

  if (g_ptr_array_find (old_steps, self->selected, NULL)
      || g_ptr_array_find (old_hops, self->selected, NULL))
    mill_canvas_select (self, NULL);
  mill_canvas_update_actions (self);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

/* Tab goes through the steps and then the hops, wherever they lie. The arrow keys move a step. */
static gboolean
mill_canvas_focus (GtkWidget *widget, GtkDirectionType direction)
{
  MillCanvas *self = MILL_CANVAS (widget);
  gboolean is_forward
      = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_RIGHT || direction == GTK_DIR_DOWN;
  guint n_items = self->steps->len + self->hops->len;
  guint next = is_forward ? 0 : n_items - 1;
  guint index;
  MillItem *item;

  if (gtk_widget_get_focus_child (widget) != NULL)
    {
      if (g_ptr_array_find (self->hops, self->selected, &index))
        index += self->steps->len;
      else if (!g_ptr_array_find (self->steps, self->selected, &index))
        return FALSE;
      next = is_forward ? index + 1 : index - 1;
    }
  if (next >= n_items)
    return FALSE;
  item = next < self->steps->len ? self->steps->pdata[next]
                                 : self->hops->pdata[next - self->steps->len];
  return gtk_widget_grab_focus (item->widget);
}

static void
set_adjustment (MillCanvas *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  GtkAdjustment **slot = &self->adjustments[orientation];

  if (*slot != NULL)
    g_signal_handlers_disconnect_by_data (*slot, self);
  g_clear_object (slot);
  *slot = g_object_ref_sink (adjustment ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (*slot, "value-changed", G_CALLBACK (gtk_widget_queue_allocate), self,
                           G_CONNECT_SWAPPED);
}

static void
mill_canvas_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  MillCanvas *self = MILL_CANVAS (object);

  if (id == PROP_ZOOM)
    g_value_set_double (value, self->zoom);
  else if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, self->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
mill_canvas_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MillCanvas *self = MILL_CANVAS (object);

  if (id == PROP_ZOOM)
    mill_canvas_zoom_by (self, g_value_get_double (value) / self->zoom);
  else if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment (self, id - PROP_HADJUSTMENT, g_value_get_object (value));
}

static void
mill_canvas_dispose (GObject *object)
{
  MillCanvas *self = MILL_CANVAS (object);

  self->selected = NULL;
  g_ptr_array_set_size (self->hops, 0);
  g_ptr_array_set_size (self->steps, 0);
  gtk_widget_dispose_template (GTK_WIDGET (self), MILL_TYPE_CANVAS);
  G_OBJECT_CLASS (mill_canvas_parent_class)->dispose (object);
}

static void
mill_canvas_finalize (GObject *object)
{
  MillCanvas *self = MILL_CANVAS (object);

  g_ptr_array_unref (self->hops);
  g_ptr_array_unref (self->steps);
  g_clear_object (&self->adjustments[0]);
  g_clear_object (&self->adjustments[1]);
  g_ptr_array_unref (self->kept);
  g_clear_object (&self->actions);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (mill_canvas_parent_class)->finalize (object);
}

static void
mill_canvas_class_init (MillCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = mill_canvas_get_property;
  object_class->set_property = mill_canvas_set_property;
  object_class->dispose = mill_canvas_dispose;
  object_class->finalize = mill_canvas_finalize;
  widget_class->focus = mill_canvas_focus;
  mill_canvas_view_class_init (widget_class);
  mill_canvas_actions_class_init (widget_class);

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  g_object_class_install_property (
      object_class, PROP_ZOOM,
      g_param_spec_double ("zoom", NULL, NULL, 0, G_MAXDOUBLE, 1, G_PARAM_READWRITE));
  selection_changed_signal = g_signal_new ("selection-changed", MILL_TYPE_CANVAS, G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  refused_signal = g_signal_new ("refused", MILL_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, MILL_RESOURCE_PATH "/mill-canvas.ui");
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, menu);
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, step_menu);
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, hop_menu);
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, steps_menu);
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, background_menu);
  gtk_widget_class_bind_template_child (widget_class, MillCanvas, targets_menu);
}

static void
mill_canvas_init (MillCanvas *self)
{
  self->steps = g_ptr_array_new_with_free_func (item_free);
  self->hops = g_ptr_array_new_with_free_func (item_free);
  self->kept = g_ptr_array_new ();
  self->zoom = 1;
  gtk_widget_init_template (GTK_WIDGET (self));
  mill_canvas_actions_init (self);
  mill_canvas_pointer_init (self);
}

void
mill_canvas_set_document (MillCanvas *self, MillDocument *document)
{
  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (follow_document), self,
                           G_CONNECT_SWAPPED);
  follow_document (self);
}

static void
mark (MillItem *item, gboolean is_selected)
{
  item->is_selected = is_selected;
  mill_ui_set_css_class (item->widget, "selected", is_selected);
}

static void
give_keyboard (MillCanvas *self, MillItem *item)
{
  MillItem *before = self->selected;

  self->selected = item;
  gtk_widget_grab_focus (item ? item->widget : GTK_WIDGET (self));
  mill_canvas_update_actions (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (item != before)
    g_signal_emit (self, selection_changed_signal, 0);
}

void
mill_canvas_select (MillCanvas *self, MillItem *item)
{
  for (guint i = 0; i < self->steps->len; i++)
    mark (self->steps->pdata[i], FALSE);
  for (guint i = 0; i < self->hops->len; i++)
    mark (self->hops->pdata[i], FALSE);
  if (item != NULL)
    mark (item, TRUE);
  give_keyboard (self, item);
}

void
mill_canvas_set_selected (MillCanvas *self, MillItem *step, gboolean is_selected)
{
  MillItem *leader = self->selected;

  if (leader != NULL && leader->name == NULL)
    mark (leader, FALSE);
  mark (step, is_selected);
  for (guint i = 0; i < self->steps->len && !(leader && leader->is_selected); i++)
    leader = self->steps->pdata[i];
  give_keyboard (self, leader && leader->is_selected ? leader : NULL);
}

void
mill_canvas_lead_with (MillCanvas *self, MillItem *step)
{
  if (self->selected != NULL && self->selected->name == NULL)
    mark (self->selected, FALSE);
  mark (step, TRUE);
  give_keyboard (self, step);
}

guint
mill_canvas_count_selected (MillCanvas *self)
{
  guint n_steps = 0;

  for (guint i = 0; i < self->steps->len; i++)
    n_steps += ((const MillItem *) self->steps->pdata[i])->is_selected;
  return n_steps;
}

void
mill_canvas_refuse (MillCanvas *self, const char *reason)
{
  g_signal_emit (self, refused_signal, 0, reason);
}

const char *
mill_canvas_get_selected_step (MillCanvas *self)
{
  return self->selected ? self->selected->name : NULL;
}

void
mill_canvas_select_step (MillCanvas *self, const char *name)
{
  guint index;
  MillItem *item = find_step (self->steps, name, &index);

  mill_canvas_select (self, item);
  if (item != NULL)
    mill_canvas_reveal (self, item);
}

void
mill_canvas_show_problems (MillCanvas *self, GHashTable *problems)
{
  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *step = self->steps->pdata[i];

      mill_step_view_show_problem (MILL_STEP_VIEW (step->widget),
                                   g_hash_table_lookup (problems, step->name));
    }
}

void
mill_canvas_show_run (MillCanvas *self, MillRun *run, MillRunState state)
{
  for (guint i = 0; i < self->steps->len; i++)
    mill_step_view_show_run (MILL_STEP_VIEW (((MillItem *) self->steps->pdata[i])->widget), run,
                             state);
}
