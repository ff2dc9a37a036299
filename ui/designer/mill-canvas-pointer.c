/* What clicks, drags, drops and the wheel do on the canvas. */

#include "config.h"

#include "mill-canvas-private.h"
#include "mill-edit.h"

#include <math.h>

/* How near the pointer must be, in the units of positions. */
#define PORT_REACH 12
#define HANDLE_REACH 11
#define LINE_REACH 5
#define NAME_HEIGHT 24

static gboolean
is_on_port (const MillItem *step, graphene_point_t at)
{
  return hypot (at.x - (step->x + MILL_TILE_SIZE), at.y - (step->y + MILL_TILE_SIZE / 2.0))
         <= PORT_REACH;
}

/* On its tile or its port, or with @or_name under the tile too. */
static MillItem *
find_step (MillCanvas *self, graphene_point_t at, gboolean or_name)
{
  for (guint i = self->steps->len; i-- > 0;)
    {
      MillItem *step = self->steps->pdata[i];
      graphene_rect_t tile = GRAPHENE_RECT_INIT (step->x, step->y, MILL_TILE_SIZE, MILL_TILE_SIZE);
      graphene_rect_t name
          = GRAPHENE_RECT_INIT (step->x - (MILL_STEP_VIEW_WIDTH - MILL_TILE_SIZE) / 2.0,
                                step->y + MILL_TILE_SIZE, MILL_STEP_VIEW_WIDTH, NAME_HEIGHT);

      if (graphene_rect_contains_point (&tile, &at) || is_on_port (step, at)
          || (or_name && graphene_rect_contains_point (&name, &at)))
        return step;
    }
  return NULL;
}

static double
get_distance_to_line (const MillItem *hop, graphene_point_t at)
{
  graphene_point_t a = mill_item_get_center (hop->from);
  graphene_point_t b = mill_item_get_center (hop->to);
  double dx = b.x - a.x;
  double dy = b.y - a.y;
  double along = ((at.x - a.x) * dx + (at.y - a.y) * dy) / MAX (dx * dx + dy * dy, 1);

  along = CLAMP (along, 0, 1);
  return hypot (at.x - a.x - along * dx, at.y - a.y - along * dy);
}

static MillItem *
find_item (MillCanvas *self, graphene_point_t at)
{
  MillItem *item = find_step (self, at, FALSE);

  for (guint i = 0; item == NULL && i < self->hops->len; i++)
    {
      graphene_point_t handle = mill_item_get_center (self->hops->pdata[i]);

      if (graphene_point_distance (&handle, &at, NULL, NULL) <= HANDLE_REACH)
        item = self->hops->pdata[i];
    }
  if (item == NULL)
    item = find_step (self, at, TRUE);
  for (guint i = 0; item == NULL && i < self->hops->len; i++)
    if (get_distance_to_line (self->hops->pdata[i], at) <= LINE_REACH)
      item = self->hops->pdata[i];
  return item;
}

/* The nearest hop that would pass under a tile at @corner. @step may be NULL: its own do not count.
 */
static MillItem *
find_hop_under (MillCanvas *self, graphene_point_t corner, const MillItem *step)
{
  const graphene_point_t center
      = { corner.x + MILL_TILE_SIZE / 2.0, corner.y + MILL_TILE_SIZE / 2.0 };
  double reach = MILL_TILE_SIZE / 2.0;
  MillItem *nearest = NULL;

  for (guint i = 0; i < self->hops->len; i++)
    {
      MillItem *hop = self->hops->pdata[i];

      if (hop->from == step || hop->to == step || get_distance_to_line (hop, center) > reach)
        continue;
      reach = get_distance_to_line (hop, center);
      nearest = hop;
    }
  return nearest;
}

static void
set_target (MillCanvas *self, MillItem *target)
{
  if (self->target != NULL)
    gtk_widget_remove_css_class (self->target->widget, "target");
  self->target = target == self->selected ? NULL : target;
  if (self->target != NULL)
    gtk_widget_add_css_class (self->target->widget, "target");
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
begin_rubber_band (MillCanvas *self, gboolean adds)
{
  if (!adds)
    mill_canvas_select (self, NULL);
  g_ptr_array_set_size (self->kept, 0);
  for (guint i = 0; i < self->steps->len; i++)
    if (((MillItem *) self->steps->pdata[i])->is_selected)
      g_ptr_array_add (self->kept, self->steps->pdata[i]);
  self->drag = MILL_DRAG_SELECT;
  self->origin = self->pointer;
}

static void
on_drag_begin (GtkGesture *gesture, double x, double y, MillCanvas *self)
{
  MillItem *item = find_item (self, mill_canvas_to_position (self, x, y));
  GdkModifierType keys
      = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));

  self->press = (graphene_point_t){ x, y };
  self->pointer = mill_canvas_to_position (self, x, y);
  if (item == NULL)
    begin_rubber_band (self, (keys & (GDK_CONTROL_MASK | GDK_SHIFT_MASK)) != 0);
  else if (item->name == NULL)
    mill_canvas_select (self, item);
  else if (keys & GDK_CONTROL_MASK)
    mill_canvas_set_selected (self, item, !item->is_selected);
  else
    {
      if (item->is_selected || (keys & GDK_SHIFT_MASK))
        mill_canvas_lead_with (self, item);
      else
        mill_canvas_select (self, item);
      self->drag = is_on_port (item, self->pointer) || (keys & GDK_SHIFT_MASK) ? MILL_DRAG_HOP
                                                                               : MILL_DRAG_MOVE;
      self->origin = (graphene_point_t){ item->x, item->y };
    }
}

static void
on_pan_begin (MillCanvas *self)
{
  if (self->drag != MILL_DRAG_NONE)
    return;
  self->drag = MILL_DRAG_PAN;
  self->origin = (graphene_point_t){ gtk_adjustment_get_value (self->adjustments[0]),
                                     gtk_adjustment_get_value (self->adjustments[1]) };
}

static double
snap (double position)
{
  return MAX (0, round (position / MILL_GRID) * MILL_GRID);
}

static void
follow_rubber_band (MillCanvas *self)
{
  const graphene_rect_t band
      = GRAPHENE_RECT_INIT (self->origin.x, self->origin.y, self->pointer.x - self->origin.x,
                            self->pointer.y - self->origin.y);

  for (guint i = 0; i < self->steps->len; i++)
    {
      MillItem *step = self->steps->pdata[i];
      const graphene_rect_t tile
          = GRAPHENE_RECT_INIT (step->x, step->y, MILL_TILE_SIZE, MILL_TILE_SIZE);
      const gboolean is_selected = graphene_rect_intersection (&band, &tile, NULL)
                                   || g_ptr_array_find (self->kept, step, NULL);

      if (is_selected != step->is_selected)
        mill_canvas_set_selected (self, step, is_selected);
    }
}

static void
follow_move (MillCanvas *self, double dx, double dy)
{
  const MillItem *step = self->selected;
  /* A click with an unsteady hand moves nothing. */
  const gboolean has_left = hypot (dx, dy) >= MILL_GRID / 2.0;

  mill_canvas_shift_selected (
      self, (has_left ? snap (self->origin.x + dx / self->zoom) : self->origin.x) - step->x,
      (has_left ? snap (self->origin.y + dy / self->zoom) : self->origin.y) - step->y);
  set_target (self, has_left && mill_canvas_count_selected (self) == 1
                        ? find_hop_under (self, (graphene_point_t){ step->x, step->y }, step)
                        : NULL);
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, MillCanvas *self)
{
  self->pointer = mill_canvas_to_position (self, self->press.x + dx, self->press.y + dy);
  if (self->drag == MILL_DRAG_PAN)
    {
      gtk_adjustment_set_value (self->adjustments[0], self->origin.x - dx);
      gtk_adjustment_set_value (self->adjustments[1], self->origin.y - dy);
    }
  else if (self->drag == MILL_DRAG_SELECT)
    follow_rubber_band (self);
  else if (self->drag == MILL_DRAG_HOP)
    set_target (self, find_step (self, self->pointer, TRUE));
  else if (self->drag == MILL_DRAG_MOVE)
    follow_move (self, dx, dy);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx, double dy, MillCanvas *self)
{
  MillDrag drag = self->drag;
  MillItem *step = self->selected;
  MillItem *target = self->target;

  self->drag = MILL_DRAG_NONE;
  set_target (self, NULL);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  if (drag == MILL_DRAG_HOP && target != NULL)
    mill_canvas_add_hop (self, step->name, target->name);
  else if (drag == MILL_DRAG_MOVE && (step->x != self->origin.x || step->y != self->origin.y))
    {
      mill_canvas_commit_move (self, target);
      mill_canvas_reveal (self, step);
    }
  else if (drag == MILL_DRAG_MOVE)
    mill_canvas_select (self, step);
}

static void
on_released (GtkGestureClick *gesture, int n_presses, double x, double y, MillCanvas *self)
{
  if (n_presses == 2 && mill_canvas_get_selected_step (self) != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.edit", NULL);
}

static void
show_menu_at (MillCanvas *self, double x, double y)
{
  MillItem *item = find_item (self, mill_canvas_to_position (self, x, y));

  self->drag = MILL_DRAG_NONE;
  if (item == NULL || !item->is_selected)
    mill_canvas_select (self, item);
  mill_canvas_show_menu (self, x, y);
}

static void
on_secondary_pressed (MillCanvas *self, int n_presses, double x, double y)
{
  if (self->drag == MILL_DRAG_NONE)
    show_menu_at (self, x, y);
}

static gboolean
on_scroll (GtkEventController *controller, double dx, double dy, MillCanvas *self)
{
  GtkNative *native = gtk_widget_get_native (GTK_WIDGET (self));
  GdkDevice *device = gtk_event_controller_get_current_event_device (controller);
  double x, y, left, top;

  if (!(gtk_event_controller_get_current_event_state (controller) & GDK_CONTROL_MASK))
    return FALSE;

  gdk_surface_get_device_position (gtk_native_get_surface (native), device, &x, &y, NULL);
  gtk_native_get_surface_transform (native, &left, &top);
  gtk_widget_translate_coordinates (GTK_WIDGET (native), GTK_WIDGET (self), x - left, y - top, &x,
                                    &y);
  mill_canvas_zoom_at (self, self->zoom * pow (1.1, -CLAMP (dy, -1, 1)), x, y);
  return TRUE;
}

static graphene_point_t
get_drop_corner (MillCanvas *self, double x, double y)
{
  const graphene_point_t at = mill_canvas_to_position (self, x, y);

  return (graphene_point_t){ snap (at.x - MILL_TILE_SIZE / 2.0),
                             snap (at.y - MILL_TILE_SIZE / 2.0) };
}

static GdkDragAction
on_drop_motion (MillCanvas *self, double x, double y)
{
  set_target (self, find_hop_under (self, get_drop_corner (self, x, y), NULL));
  return GDK_ACTION_COPY;
}

static void
on_drop_left (MillCanvas *self)
{
  set_target (self, NULL);
}

static gboolean
on_drop (GtkDropTarget *target, const GValue *value, double x, double y, MillCanvas *self)
{
  const graphene_point_t corner = get_drop_corner (self, x, y);

  mill_canvas_add_step_at (self, gtk_string_object_get_string (g_value_get_object (value)), &corner,
                           find_hop_under (self, corner, NULL));
  return TRUE;
}

static gpointer
add (MillCanvas *self, gpointer controller)
{
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

void
mill_canvas_pointer_init (MillCanvas *self)
{
  GtkGesture *drag = add (self, gtk_gesture_drag_new ());
  GtkGestureSingle *pan = add (self, gtk_gesture_drag_new ());
  GtkDropTarget *drop = add (self, gtk_drop_target_new (GTK_TYPE_STRING_OBJECT, GDK_ACTION_COPY));
  GtkGestureSingle *secondary = add (self, gtk_gesture_click_new ());
  GtkGestureSingle *hold = add (self, gtk_gesture_long_press_new ());

  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect (add (self, gtk_gesture_click_new ()), "released", G_CALLBACK (on_released),
                    self);

  gtk_gesture_single_set_button (pan, GDK_BUTTON_MIDDLE);
  g_signal_connect_swapped (pan, "drag-begin", G_CALLBACK (on_pan_begin), self);
  g_signal_connect (pan, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (pan, "drag-end", G_CALLBACK (on_drag_end), self);

  gtk_gesture_single_set_button (secondary, GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (secondary, "pressed", G_CALLBACK (on_secondary_pressed), self);
  gtk_gesture_single_set_touch_only (hold, TRUE);
  g_signal_connect_swapped (hold, "pressed", G_CALLBACK (show_menu_at), self);

  g_signal_connect (
      add (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)), "scroll",
      G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (drop, "motion", G_CALLBACK (on_drop_motion), self);
  g_signal_connect_swapped (drop, "leave", G_CALLBACK (on_drop_left), self);
  g_signal_connect (drop, "drop", G_CALLBACK (on_drop), self);
}
