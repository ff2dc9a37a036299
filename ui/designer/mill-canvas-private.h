#pragma once

#include "mill-canvas.h"

G_BEGIN_DECLS

/* A step, or a hop with its handle. Positions are in the units of the saved file. */
typedef struct _MillItem MillItem;
struct _MillItem
{
  GtkWidget *widget;
  gboolean is_selected;

  /* A step: the top left of its tile, which runs ahead of the document during a drag. */
  char *name;
  double x;
  double y;

  /* A hop. */
  MillItem *from;
  MillItem *to;
  gboolean is_error;
  gboolean is_disabled;
};

typedef enum
{
  MILL_DRAG_NONE,
  MILL_DRAG_PAN,
  MILL_DRAG_SELECT,
  MILL_DRAG_MOVE,
  MILL_DRAG_HOP,
} MillDrag;

struct _MillCanvas
{
  GtkWidget parent_instance;

  MillDocument *document;
  /* Any change of the document may free an item. */
  GPtrArray *steps;
  GPtrArray *hops;
  /* Either one hop is selected, or any number of steps. This is the one with the keyboard. */
  MillItem *selected;

  GtkAdjustment *adjustments[2];
  double zoom;

  /* A drag acts on the selected step. It started with that step, or the view, at @origin. */
  MillDrag drag;
  graphene_point_t origin;
  graphene_point_t pointer;
  /* In the widget's coordinates. */
  graphene_point_t press;
  /* The step that a new hop would lead to, or the hop that a step would be inserted into. */
  MillItem *target;
  /* The steps that were selected when a rubber band began. */
  GPtrArray *kept;

  GSimpleActionGroup *actions;
  GtkPopover *menu;
  GMenuModel *step_menu;
  GMenuModel *steps_menu;
  GMenuModel *hop_menu;
  GMenuModel *background_menu;
  GMenu *targets_menu;
};

/* mill-canvas.c */

/* Selects only @item, which may be NULL. */
void mill_canvas_select (MillCanvas *self, MillItem *item);

/* Adds @step to the selection or takes it out. */
void mill_canvas_set_selected (MillCanvas *self, MillItem *step, gboolean is_selected);

/* Adds it, and gives it the keyboard. */
void mill_canvas_lead_with (MillCanvas *self, MillItem *step);
guint mill_canvas_count_selected (MillCanvas *self);
void mill_canvas_refuse (MillCanvas *self, const char *reason);

/* mill-canvas-view.c: geometry and drawing. */

void mill_canvas_view_class_init (GtkWidgetClass *widget_class);
graphene_point_t mill_canvas_to_position (MillCanvas *self, double widget_x, double widget_y);
graphene_point_t mill_item_get_center (const MillItem *item);
void mill_canvas_reveal (MillCanvas *self, const MillItem *item);

/* Keeps what is at that point of the widget where it is. */
void mill_canvas_zoom_at (MillCanvas *self, double zoom, double widget_x, double widget_y);

/* mill-canvas-pointer.c */

void mill_canvas_pointer_init (MillCanvas *self);

/* mill-canvas-clipboard.c */

void mill_canvas_duplicate (MillCanvas *self);
void mill_canvas_copy (MillCanvas *self);
void mill_canvas_paste (MillCanvas *self);

/* mill-canvas-actions.c */

void mill_canvas_actions_class_init (GtkWidgetClass *widget_class);
void mill_canvas_actions_init (MillCanvas *self);
void mill_canvas_update_actions (MillCanvas *self);

/* For the selected item, at a point of the widget. */
void mill_canvas_show_menu (MillCanvas *self, double widget_x, double widget_y);
void mill_canvas_add_hop (MillCanvas *self, const char *from, const char *to);

/* Shifts the items of the selected steps, as far as the canvas's edges allow. */
void mill_canvas_shift_selected (MillCanvas *self, double dx, double dy);

/* Gives the document the items' positions, and inserts the selected step into @hop unless that is
 * NULL. */
void mill_canvas_commit_move (MillCanvas *self, const MillItem *hop);

/* @corner is the top left of the tile, or NULL for the next free place. The step is inserted into
 * @hop unless that is NULL. */
void mill_canvas_add_step_at (MillCanvas *self,
                              const char *step_id,
                              const graphene_point_t *corner,
                              const MillItem *hop);

G_END_DECLS
