/* Where the canvas's items lie, and how its hops are drawn. */

#include "config.h"

#include "mill-canvas-private.h"

#include <math.h>

/* Room for the name of a step at position 0, and for what lies under the last tile. */
#define MARGIN 40
#define END_MARGIN 128
#define HANDLE_SIZE 20
#define HANDLE_SLIDE 20
#define ARROW_SIZE 9
#define MIN_ZOOM 0.25
#define MAX_ZOOM 3.0

static double
get_scroll (MillCanvas *self, GtkOrientation orientation)
{
  return round (gtk_adjustment_get_value (self->adjustments[orientation]));
}

static graphene_size_t
get_extent (MillCanvas *self)
{
  graphene_size_t extent = { 0, 0 };

  for (guint i = 0; i < self->steps->len; i++)
    {
      const MillItem *item = self->steps->pdata[i];

      extent.width = MAX (extent.width, item->x + MARGIN + END_MARGIN);
      extent.height = MAX (extent.height, item->y + MARGIN + END_MARGIN);
    }
  return extent;
}

static void
update_adjustments (MillCanvas *self)
{
  graphene_size_t extent = get_extent (self);

  for (GtkOrientation o = GTK_ORIENTATION_HORIZONTAL; o <= GTK_ORIENTATION_VERTICAL; o++)
    {
      double page = gtk_widget_get_size (GTK_WIDGET (self), o);
      double value = gtk_adjustment_get_value (self->adjustments[o]);
      double upper = self->zoom * (o == GTK_ORIENTATION_HORIZONTAL ? extent.width : extent.height);

      /* The view must not slide away under a step that is being dragged inwards. */
      if (self->drag == MILL_DRAG_MOVE)
        upper = MAX (upper, value + page);
      gtk_adjustment_configure (self->adjustments[o], value, 0, MAX (upper, page), page / 10,
                                page * 0.9, page);
    }
}

/* From positions to the widget's coordinates. */
static GskTransform *
new_view_transform (MillCanvas *self)
{
  GskTransform *transform = gsk_transform_translate (
      NULL, &GRAPHENE_POINT_INIT (
                round (MARGIN * self->zoom) - get_scroll (self, GTK_ORIENTATION_HORIZONTAL),
                round (MARGIN * self->zoom) - get_scroll (self, GTK_ORIENTATION_VERTICAL)));

  return gsk_transform_scale (transform, self->zoom, self->zoom);
}

static void
allocate_step (const MillItem *item, GskTransform *view)
{
  graphene_point_t corner = { item->x - (MILL_STEP_VIEW_WIDTH - MILL_TILE_SIZE) / 2.0, item->y };
  int height;

  gtk_widget_measure (item->widget, GTK_ORIENTATION_VERTICAL, MILL_STEP_VIEW_WIDTH, NULL, &height,
                      NULL, NULL);
  gtk_widget_allocate (item->widget, MILL_STEP_VIEW_WIDTH, height, -1,
                       gsk_transform_translate (gsk_transform_ref (view), &corner));
}

static void
allocate_hop (const MillItem *item, GskTransform *view)
{
  graphene_point_t center = mill_item_get_center (item);
  GskTransform *transform = gsk_transform_translate (gsk_transform_ref (view), &center);
  int size;

  if (!item->is_error && !item->is_disabled)
    transform = gsk_transform_rotate (
        transform, atan2 (item->to->y - item->from->y, item->to->x - item->from->x) * 180 / G_PI);
  gtk_widget_measure (item->widget, GTK_ORIENTATION_HORIZONTAL, -1, &size, NULL, NULL, NULL);
  size = MAX (size, HANDLE_SIZE);
  gtk_widget_allocate (
      item->widget, size, size, -1,
      gsk_transform_translate (transform, &GRAPHENE_POINT_INIT (-size / 2.0, -size / 2.0)));
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  MillCanvas *self = MILL_CANVAS (widget);
  g_autoptr (GskTransform) view = NULL;

  update_adjustments (self);
  view = new_view_transform (self);
  for (guint i = 0; i < self->steps->len; i++)
    allocate_step (self->steps->pdata[i], view);
  for (guint i = 0; i < self->hops->len; i++)
    allocate_hop (self->hops->pdata[i], view);
  gtk_popover_present (self->menu);
  gtk_widget_queue_draw (widget);
}

/* From the edge of the tile around @from to that of the tile around @to, or to @to itself. */
static void
draw_arrow (cairo_t *cr, graphene_point_t from, graphene_point_t to, gboolean ends_at_tile)
{
  double angle = atan2 (to.y - from.y, to.x - from.x);
  double edge = (MILL_TILE_SIZE / 2.0 + 2) / MAX (fabs (cos (angle)), fabs (sin (angle)));
  double end = hypot (to.x - from.x, to.y - from.y) - (ends_at_tile ? edge : 0);

  if (end - ARROW_SIZE < edge)
    return;
  cairo_save (cr);
  cairo_translate (cr, from.x, from.y);
  cairo_rotate (cr, angle);
  cairo_move_to (cr, edge, 0);
  cairo_line_to (cr, end - ARROW_SIZE, 0);
  cairo_stroke (cr);
  cairo_move_to (cr, end, 0);
  cairo_line_to (cr, end - ARROW_SIZE, -ARROW_SIZE / 2.0);
  cairo_line_to (cr, end - ARROW_SIZE, ARROW_SIZE / 2.0);
  cairo_fill (cr);
  cairo_restore (cr);
}

static void
set_pen (cairo_t *cr, GtkWidget *colored_like, double width, gboolean is_dashed)
{
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (colored_like), &color);
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_set_line_width (cr, width);
  cairo_set_dash (cr, (const double[]){ 6, 4 }, is_dashed ? 2 : 0, 0);
}

static void
draw_hops (MillCanvas *self, cairo_t *cr)
{
  g_autoptr (GskTransform) view = new_view_transform (self);
  float scale, dx, dy;

  gsk_transform_to_affine (view, &scale, &scale, &dx, &dy);
  cairo_translate (cr, dx, dy);
  cairo_scale (cr, scale, scale);
  for (guint i = 0; i < self->hops->len; i++)
    {
      const MillItem *hop = self->hops->pdata[i];

      set_pen (cr, hop->widget, hop == self->selected || hop == self->target ? 3 : 2,
               hop->is_error || hop->is_disabled);
      draw_arrow (cr, mill_item_get_center (hop->from), mill_item_get_center (hop->to), TRUE);
    }

  if (self->drag == MILL_DRAG_SELECT)
    {
      set_pen (cr, GTK_WIDGET (self), 1, TRUE);
      cairo_rectangle (cr, self->origin.x, self->origin.y, self->pointer.x - self->origin.x,
                       self->pointer.y - self->origin.y);
      cairo_stroke (cr);
    }
  else if (self->drag == MILL_DRAG_HOP)
    {
      set_pen (cr, GTK_WIDGET (self), 2, self->target == NULL);
      draw_arrow (cr, mill_item_get_center (self->selected),
                  self->target ? mill_item_get_center (self->target) : self->pointer,
                  self->target != NULL);
    }
}

static void
snapshot_items (MillCanvas *self, const GPtrArray *items, GtkSnapshot *snapshot)
{
  for (guint i = 0; i < items->len; i++)
    gtk_widget_snapshot_child (GTK_WIDGET (self), ((MillItem *) items->pdata[i])->widget, snapshot);
}

static void
snapshot_canvas (GtkWidget *widget, GtkSnapshot *snapshot)
{
  MillCanvas *self = MILL_CANVAS (widget);
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot,
      &GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget)));

  draw_hops (self, cr);
  cairo_destroy (cr);
  snapshot_items (self, self->steps, snapshot);
  snapshot_items (self, self->hops, snapshot);
}

void
mill_canvas_view_class_init (GtkWidgetClass *widget_class)
{
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = snapshot_canvas;
}

graphene_point_t
mill_canvas_to_position (MillCanvas *self, double widget_x, double widget_y)
{
  return (graphene_point_t){
    (widget_x + get_scroll (self, GTK_ORIENTATION_HORIZONTAL)) / self->zoom - MARGIN,
    (widget_y + get_scroll (self, GTK_ORIENTATION_VERTICAL)) / self->zoom - MARGIN,
  };
}

graphene_point_t
mill_item_get_center (const MillItem *item)
{
  const MillItem *a = item->from ? item->from : item;
  const MillItem *b = item->to ? item->to : item;
  double dx = b->x - a->x;
  double dy = b->y - a->y;
  /* The handle of a steep hop slides down it, clear of the upper step's name. */
  double along = 0.5 + HANDLE_SLIDE * dy / MAX (dx * dx + dy * dy, END_MARGIN * END_MARGIN);

  return (graphene_point_t){ a->x + along * dx + MILL_TILE_SIZE / 2.0,
                             a->y + along * dy + MILL_TILE_SIZE / 2.0 };
}

void
mill_canvas_reveal (MillCanvas *self, const MillItem *item)
{
  graphene_point_t center = mill_item_get_center (item);
  const double middle[] = { center.x + MARGIN, center.y + MARGIN };
  const double reach = MILL_STEP_VIEW_WIDTH / 2.0;

  if (gtk_widget_get_width (GTK_WIDGET (self)) == 0)
    return;
  update_adjustments (self);
  for (gsize o = 0; o < G_N_ELEMENTS (middle); o++)
    gtk_adjustment_clamp_page (self->adjustments[o], (middle[o] - reach) * self->zoom,
                               (middle[o] + reach) * self->zoom);
}

void
mill_canvas_zoom_at (MillCanvas *self, double zoom, double widget_x, double widget_y)
{
  graphene_point_t fixed = mill_canvas_to_position (self, widget_x, widget_y);

  self->zoom = CLAMP (zoom, MIN_ZOOM, MAX_ZOOM);
  update_adjustments (self);
  gtk_adjustment_set_value (self->adjustments[0], (fixed.x + MARGIN) * self->zoom - widget_x);
  gtk_adjustment_set_value (self->adjustments[1], (fixed.y + MARGIN) * self->zoom - widget_y);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  g_object_notify (G_OBJECT (self), "zoom");
}

void
mill_canvas_zoom_by (MillCanvas *self, double factor)
{
  mill_canvas_zoom_at (self, self->zoom * factor, 0, 0);
  if (self->selected != NULL)
    mill_canvas_reveal (self, self->selected);
}

void
mill_canvas_zoom_to_fit (MillCanvas *self)
{
  graphene_size_t extent = get_extent (self);
  double across = gtk_widget_get_width (GTK_WIDGET (self)) / MAX (extent.width, 1.0);
  double down = gtk_widget_get_height (GTK_WIDGET (self)) / MAX (extent.height, 1.0);

  mill_canvas_zoom_at (self, MIN (1, MIN (across, down)), 0, 0);
}
