#include "config.h"

#include "steps.h"

#include "mill-printer.h"

/* All four kinds of step share this instance, and each declares the members that it uses. */
typedef struct
{
  MillStep parent_instance;

  gint64 first, count, limit, reject_every, fail_at, checkpoint_every;
  gboolean is_late, is_endless, is_on;
  int storage, color;
  char *column, *route, *text, *verbatim, *file, *secret;
  int field_error;
  GStrv list;
  MillTable *table;

  MillLayout *layout;
  GString *unpublished;
  gint64 n_taken;
} Step;

#define AT(member) offsetof (Step, member)
#define BATCH_ROWS 3

static GString *calls;
static GHashTable *kept;

static Step *
note (MillStep *step, const char *method)
{
  g_string_append_printf (calls, "%s.%s ", mill_step_get_name (step), method);
  return (Step *) step;
}

static gboolean
say_enough (GError **error)
{
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH, "enough");
  return FALSE;
}

static gboolean
any_start (MillStep *step, GCancellable *cancellable, GError **error)
{
  note (step, "start")->unpublished = g_string_new (NULL);
  return TRUE;
}

static gboolean
any_flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  note (step, last ? "end" : "flush");
  return TRUE;
}

static void
any_stop (MillStep *step)
{
  Step *self = note (step, "stop");

  g_clear_pointer (&self->layout, mill_layout_unref);
  if (self->unpublished)
    g_string_free (self->unpublished, TRUE);
}

static gboolean
numbers_describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  static const MillStorage storages[]
      = { MILL_STORAGE_INT64, MILL_STORAGE_INT32, MILL_STORAGE_DATE32 };
  Step *self = (Step *) step;

  self->layout = mill_layout_new ();
  mill_layout_add (self->layout, mill_field_new (self->column, storages[self->storage]));
  if (self->checkpoint_every > 0)
    mill_step_announce_checkpoints (step);
  return self->is_late || mill_step_set_layout (step, self->layout, error);
}

static gboolean
numbers_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  Step *self = note (step, "produce");
  gint64 n_done = 0;

  if (self->is_late && !mill_step_set_layout (step, self->layout, error))
    return FALSE;
  while (n_done < self->count && !mill_step_should_finish (step))
    {
      g_autoptr (MillBatch) batch = mill_batch_new (self->layout);

      for (; batch->n_rows < BATCH_ROWS && n_done < self->count; batch->n_rows++)
        mill_column_append_integer (batch->columns[0], self->first + n_done++);
      mill_step_set_progress (step, n_done, self->count);
      if (!mill_step_emit (step, batch, error))
        return FALSE;
      if (self->checkpoint_every > 0 && n_done % self->checkpoint_every == 0
          && !mill_step_checkpoint (step, error))
        return FALSE;
    }

  if (self->is_endless)
    mill_step_warn (step, "waiting");
  while (self->is_endless && !mill_step_should_finish (step))
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      g_usleep (1000);
    }
  return TRUE;
}

static gboolean
numbers_acknowledge (MillStep *step, GCancellable *cancellable, GError **error)
{
  note (step, "acknowledge");
  return TRUE;
}

static gboolean
gate_pass_row (Step *self, MillBatch *batch, gsize row, GError **error)
{
  MillStep *step = MILL_STEP (self);
  const gint64 value = mill_column_get_integer (batch->columns[0], row);
  g_autoptr (MillBatch) one = mill_batch_new_range (batch, row, 1);

  if (value == self->fail_at)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, "bad row");
      return FALSE;
    }
  if (self->is_on)
    {
      g_autofree char *example = g_strdup_printf ("row %d", (int) value);

      mill_step_count_faults (step, "n", MILL_FAULT_MADE_NULL, 1, example);
    }
  if (self->reject_every > 0 && value % self->reject_every == 0)
    return mill_step_reject (step, batch, row, "n", "a \033multiple", error);
  if (*self->route)
    return value % 2 != 0 || mill_step_emit_to (step, self->route, one, error);
  return mill_step_emit (step, one, error)
         && (++self->n_taken != self->limit || say_enough (error));
}

static gboolean
gate_process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  for (gsize row = 0; row < batch->n_rows; row++)
    if (!gate_pass_row ((Step *) step, batch, row, error))
      return FALSE;
  return TRUE;
}

static gboolean
keep_process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  Step *self = (Step *) step;
  g_autofree char *text = test_print_rows (batch);

  if (self->limit > 0 && self->n_taken >= self->limit)
    return say_enough (error);
  self->n_taken += (gint64) batch->n_rows;
  g_string_append (self->unpublished, text);
  return mill_step_emit (step, batch, error);
}

static gboolean
keep_publish (MillStep *step, GCancellable *cancellable, GError **error)
{
  Step *self = note (step, "publish");
  const char *name = mill_step_get_name (step);

  g_hash_table_insert (kept, g_strdup (name),
                       g_strconcat (test_get_kept (name), self->unpublished->str, NULL));
  g_string_truncate (self->unpublished, 0);
  return TRUE;
}

static gboolean
forms_process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  return mill_step_emit (step, batch, error);
}

/* Tells what the step was given. The argument names a variable. */
static MillTable *
forms_query (MillStep *step,
             const char *name,
             const char *argument,
             MillBatch *sample,
             GCancellable *cancellable,
             GError **error)
{
  const Step *self = (Step *) step;
  MillTable *answer = mill_table_copy (self->table);
  g_autofree char *list = g_strjoinv ("|", self->list);
  g_autofree char *rows = sample ? test_print_rows (sample) : g_strdup ("none");

  mill_table_add (answer, "text", self->text, "verbatim", self->verbatim, "file", self->file,
                  "list", list, "sample", rows, "variable", mill_step_get_variable (step, argument),
                  NULL);
  return answer;
}

static const char *const storages[] = { "int64", "int32", "date", NULL };
static const char *const field_errors[] = { "fail", "null", "skip", NULL };
static const char *const colors[] = { "red", "Green", NULL };

static const MillSetting numbers_settings[] = {
  { "first", "First", "", MILL_SETTING_INTEGER, AT (first), .initial = "1" },
  { "count", "Count", "", MILL_SETTING_INTEGER, AT (count), .initial = "5" },
  { "column", "Column", "", MILL_SETTING_TEXT, AT (column), .initial = "n" },
  { "storage", "Storage", "", MILL_SETTING_CHOICE, AT (storage), .choices = storages },
  { "late", "Late", "", MILL_SETTING_BOOLEAN, AT (is_late) },
  { "endless", "Endless", "", MILL_SETTING_BOOLEAN, AT (is_endless) },
  { "checkpoint-every", "Checkpoints", "", MILL_SETTING_INTEGER, AT (checkpoint_every) },
  { NULL },
};

static const MillSetting gate_settings[] = {
  { "limit", "Limit", "", MILL_SETTING_INTEGER, AT (limit) },
  { "reject-every", "Reject", "", MILL_SETTING_INTEGER, AT (reject_every) },
  { "fail-at", "Fail", "", MILL_SETTING_INTEGER, AT (fail_at) },
  { "faulty", "Faulty", "", MILL_SETTING_BOOLEAN, AT (is_on) },
  { "field-error", "Misfits", "", MILL_SETTING_CHOICE, AT (field_error), .choices = field_errors },
  { "route", "Route", "", MILL_SETTING_TEXT, AT (route), MILL_SETTING_STEP_NAME },
  { NULL },
};

static const MillSetting keep_settings[] = {
  { "limit", "Limit", "", MILL_SETTING_INTEGER, AT (limit) },
  { NULL },
};

static const MillSetting table_columns[] = {
  { "name", "Name", "", MILL_SETTING_TEXT, .flags = MILL_SETTING_REQUIRED },
  { "path", "Path", "", MILL_SETTING_TEXT, .flags = MILL_SETTING_VERBATIM },
  { "color", "Color", "", MILL_SETTING_CHOICE, .choices = colors },
  { "on", "On", "", MILL_SETTING_BOOLEAN },
  { NULL },
};

static const MillSetting forms_settings[] = {
  { "text", "Text", "Any text.", MILL_SETTING_TEXT, AT (text), MILL_SETTING_REQUIRED },
  { "verbatim", "Verbatim", "", MILL_SETTING_TEXT, AT (verbatim), MILL_SETTING_VERBATIM },
  { "file", "File", "", MILL_SETTING_TEXT, AT (file), MILL_SETTING_INPUT_LOCATION },
  { "secret", "Secret", "", MILL_SETTING_TEXT, AT (secret), MILL_SETTING_SECRET },
  { "list", "List", "", MILL_SETTING_LIST, AT (list) },
  { "on", "On", "", MILL_SETTING_BOOLEAN, AT (is_on), .initial = "true" },
  { "count", "Count", "", MILL_SETTING_INTEGER, AT (count), .initial = "-1", .minimum = -1,
    .maximum = 9 },
  { "color", "Color", "", MILL_SETTING_CHOICE, AT (color), .choices = colors },
  { "table", "Table", "", MILL_SETTING_TABLE, AT (table), .columns = table_columns },
  { NULL },
};

static const struct
{
  MillStepInfo info;
  MillStepClass methods;
} kinds[] = {
  { { "numbers", "Numbers", "Counts.", .settings = numbers_settings },
    { .describe = numbers_describe,
      .produce = numbers_produce,
      .acknowledge = numbers_acknowledge } },
  { { "gate", "Gate", "Passes rows.", .settings = gate_settings }, { .process = gate_process } },
  { { "keep", "Keep", "Keeps rows.", .flags = MILL_STEP_WRITES, .settings = keep_settings },
    { .process = keep_process, .publish = keep_publish } },
  { { "forms", "Forms", "Has settings.", .settings = forms_settings },
    { .process = forms_process, .query = forms_query } },
};

static void
init_class (gpointer data, gpointer index)
{
  MillStepClass *step_class = data;
  const MillStepClass *methods = &kinds[GPOINTER_TO_SIZE (index)].methods;

  if (methods->describe)
    step_class->describe = methods->describe;
  step_class->start = any_start;
  step_class->produce = methods->produce;
  step_class->process = methods->process;
  step_class->flush = any_flush;
  step_class->publish = methods->publish;
  step_class->acknowledge = methods->acknowledge;
  step_class->stop = any_stop;
  step_class->query = methods->query;
  mill_step_class_set_info (step_class, &kinds[GPOINTER_TO_SIZE (index)].info);
}

void
test_steps_register (void)
{
  calls = g_string_new (NULL);
  kept = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autofree char *name = g_strconcat ("TestStep-", kinds[i].info.id, NULL);
      const GTypeInfo type = { sizeof (MillStepClass), .class_init = init_class,
                               .class_data = GSIZE_TO_POINTER (i), .instance_size = sizeof (Step) };

      mill_plugin_register_step (g_type_register_static (MILL_TYPE_STEP, name, &type, 0));
    }
}

MILL_PLUGIN_DEFINE { test_steps_register (); }

const char *
test_get_calls (void)
{
  return calls->str;
}

const char *
test_get_kept (const char *step)
{
  return g_hash_table_contains (kept, step) ? g_hash_table_lookup (kept, step) : "";
}

char *
test_print_rows (const MillBatch *batch)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_auto (MillBuffer) out = { 0 };

  for (gsize row = 0; row < batch->n_rows; row++)
    for (guint i = 0; i < batch->n_columns; i++)
      {
        g_autoptr (MillPrinter) printer
            = mill_printer_new (mill_layout_get_field (batch->layout, i), utc, NULL);

        if (mill_column_is_null (batch->columns[i], row))
          mill_buffer_append_byte (&out, '-');
        else
          mill_printer_append (printer, batch->columns[i], row, &out);
        mill_buffer_append_byte (&out, i + 1 < batch->n_columns ? ',' : ' ');
      }
  mill_buffer_append_byte (&out, '\0');
  return g_strdup ((const char *) out.data);
}

MillTransformation *
test_graph (const char *members)
{
  g_autofree char *text = g_strdelimit (g_strdup_printf ("{'rowmill':1,%s}", members), "'", '"');
  g_autoptr (GError) error = NULL;
  MillTransformation *graph = mill_graph_from_json (text, strlen (text), &error);

  g_assert_no_error (error);
  g_string_truncate (calls, 0);
  g_hash_table_remove_all (kept);
  return graph;
}

MillRun *
test_run (const char *members)
{
  g_autoptr (MillTransformation) graph = test_graph (members);

  return mill_run_new (graph);
}

void
test_execute (const char *members)
{
  g_autoptr (MillRun) run = test_run (members);
  g_autoptr (GError) error = NULL;
  const gboolean ok = mill_run_execute (run, NULL, &error);

  g_assert_no_error (error);
  g_assert_true (ok);
}

void
test_refused (const char *members, const char *message)
{
  g_autoptr (MillRun) run = test_run (members);
  g_autoptr (GError) error = NULL;

  g_assert_false (mill_run_execute (run, NULL, &error));
  g_assert_error (error, MILL_ERROR, MILL_ERROR_SETTINGS);
  g_assert_cmpstr (error->message, ==, message);
  g_assert_null (strstr (calls->str, ".start"));
}
