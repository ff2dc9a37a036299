#pragma once

#include "mill-run.h"

G_BEGIN_DECLS

/* Steps by which a program gives rows to a run and takes rows from it. See mill_run_set_step(). */

/* Emits all the rows of @step. */
typedef gboolean (*MillProduceFunc) (MillStep *step, gpointer user_data, GError **error);

MillStep *mill_callback_step_new_source (MillLayout *layout, MillProduceFunc func, gpointer data);

/* A source whose rows are @batch. */
MILL_INTERNAL MillStep *mill_callback_step_new_for_batch (MillBatch *batch);

/* The first batch that @func gets is empty, and brings the layout. */
MillStep *mill_callback_step_new_sink (MillBatchFunc func, gpointer data);

G_END_DECLS
