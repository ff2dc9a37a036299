#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* A popover that offers words. `picked` has the one that the user took. */
#define MILL_TYPE_PICKER (mill_picker_get_type ())
G_DECLARE_FINAL_TYPE (MillPicker, mill_picker, MILL, PICKER, GtkPopover)

/* @placeholder shows if there are no words. An empty word stands for the default. */
void mill_picker_offer (MillPicker *self, const char *const *words, const char *placeholder);

/* Offers the incoming fields of @edited, once the runner has found them. */
void mill_picker_offer_fields (MillPicker *self, MillEditedStep *edited);

G_END_DECLS
