#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-steps.h"
#include "mill-fail.h"
#include "mill-filter.h"
#include "mill-limits.h"
#include "mill-member.h"
#include "mill-step.h"

/* Among the operators that wait, it binds the loosest. */
#define BRACKET 0

G_DECLARE_FINAL_TYPE (MillFilterRows, mill_filter_rows, MILL, FILTER_ROWS, MillStep)

struct _MillFilterRows
{
  MillStep parent_instance;

  MillTable *conditions;
  char *true_to;
  char *false_to;
  gboolean pdi;

  /* The conditions in postfix order, a MillLogic to a byte. */
  GByteArray *program;
  MillFilter *filter;
  /* The MillMember of each of the filter's columns. */
  GPtrArray *operands;
};

G_DEFINE_FINAL_TYPE (MillFilterRows, mill_filter_rows, MILL_TYPE_STEP)

#define AT(member) G_STRUCT_OFFSET (MillFilterRows, member)

static const char *const join_choices[] = { "and", "or", "xor", NULL };

/* In the order of MillTest. */
static const char *const test_choices[] = {
  "=",           "<>",        "<",       "<=",   ">",       ">=",          "in",     "contains",
  "starts-with", "ends-with", "matches", "like", "is-null", "is-not-null", "always", NULL,
};

static const MillSetting condition_columns[] = {
  { "join", N_ ("Join"), N_ ("How this line joins the one before; “and” binds before “or”."),
    MILL_SETTING_CHOICE, .choices = join_choices,
    .choice_labels
    = (const char *const[]){ N_ ("and"), N_ ("or"), N_ ("either but not both"), NULL } },
  { "open", N_ ("Open"), N_ ("Any opening brackets and “not” before the test, such as “not (”.") },
  { "field", N_ ("Field"), N_ ("The incoming field to test."), .flags = MILL_SETTING_FIELD_NAME },
  { "test", N_ ("Test"), N_ ("What is asked of the field."), MILL_SETTING_CHOICE,
    .choices = test_choices,
    .choice_labels
    = (const char *const[]){ "=", "≠", "<", "≤", ">", "≥", N_ ("is one of"), N_ ("contains"),
                             N_ ("starts with"), N_ ("ends with"), N_ ("matches"), N_ ("is like"),
                             N_ ("is null"), N_ ("is not null"), N_ ("always"), NULL } },
  { "value", N_ ("Value"), N_ ("The value to compare with; for “in”, several between commas.") },
  { "value-field", N_ ("Value field"), N_ ("The incoming field to compare with."),
    .flags = MILL_SETTING_FIELD_NAME },
  { "format", N_ ("Format"),
    N_ ("The mask that reads the value, or that prints the field for a test of text."),
    .flags = MILL_SETTING_MASK },
  { "close", N_ ("Close"), N_ ("Any closing brackets after the test.") },
  { NULL },
};

static const MillSetting settings[] = {
  { "conditions", N_ ("Conditions"), N_ ("The tests that a row must pass, one to a line."),
    MILL_SETTING_TABLE, AT (conditions), MILL_SETTING_REQUIRED, .columns = condition_columns },
  { "true-to", N_ ("Send true rows to"),
    N_ ("The step that gets the rows that pass; with neither step set, they take every hop."),
    MILL_SETTING_TEXT, AT (true_to), MILL_SETTING_STEP_NAME | MILL_SETTING_VERBATIM },
  { "false-to", N_ ("Send false rows to"),
    N_ ("The step that gets the other rows; if empty, they are dropped."), MILL_SETTING_TEXT,
    AT (false_to), MILL_SETTING_STEP_NAME | MILL_SETTING_VERBATIM },
  { "pdi", N_ ("As in PDI"), N_ ("Empty text is null, and every value is greater than null."),
    MILL_SETTING_BOOLEAN, AT (pdi), MILL_SETTING_HIDDEN },
  { NULL },
};

static const MillStepInfo info = {
  .id = "filter-rows",
  .title = N_ ("Filter rows"),
  .summary = N_ ("Keeps the rows that meet a condition, or sends rows two ways."),
  .category = N_ ("Flow"),
  .icon_name = "rowmill-filter-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

static void
push (GByteArray *ops, guint8 op)
{
  g_byte_array_append (ops, &op, 1);
}

/* Moves the waiting operators that bind at least as tightly as @op to the program. */
static void
unwind (GByteArray *waiting, MillLogic op, GByteArray *program)
{
  while (waiting->len > 0 && waiting->data[waiting->len - 1] >= op)
    {
      push (program, waiting->data[waiting->len - 1]);
      g_byte_array_set_size (waiting, waiting->len - 1);
    }
}

/* Dijkstra's shunting yard, for one line. Returns what is wrong with it, or NULL. */
static const char *
compile_line (MillFilterRows *self, guint line, GByteArray *waiting)
{
  const char *join = mill_table_get (self->conditions, line, "join");
  const MillLogic op = g_str_equal (join, "or")    ? MILL_LOGIC_OR
                       : g_str_equal (join, "xor") ? MILL_LOGIC_XOR
                                                   : MILL_LOGIC_AND;

  if (line > 0)
    {
      unwind (waiting, op, self->program);
      push (waiting, op);
    }
  for (const char *next = mill_table_get (self->conditions, line, "open"); *next != '\0'; next++)
    {
      if (g_ascii_strncasecmp (next, "not", 3) == 0)
        {
          push (waiting, MILL_LOGIC_NOT);
          next += 2;
        }
      else if (*next == '(')
        push (waiting, BRACKET);
      else if (*next != ' ')
        return _ ("`open` takes only “not” and opening brackets");
    }
  if (waiting->len > MILL_LIMIT_DOCUMENT_DEPTH)
    return _ ("the conditions are nested beyond the limit of 512");

  push (self->program, MILL_LOGIC_CONDITION);
  for (const char *next = mill_table_get (self->conditions, line, "close"); *next != '\0'; next++)
    {
      if (*next == ' ')
        continue;
      if (*next != ')')
        return _ ("`close` takes only closing brackets");
      unwind (waiting, MILL_LOGIC_OR, self->program);
      if (waiting->len == 0)
        return _ ("a bracket closes that was never opened");
      g_byte_array_set_size (waiting, waiting->len - 1);
    }
  return NULL;
}

static gboolean
check (MillStep *step, GError **error)
{
  MillFilterRows *self = MILL_FILTER_ROWS (step);
  g_autoptr (GByteArray) waiting = g_byte_array_new ();

  self->program = g_byte_array_new ();
  for (guint line = 0; line < mill_table_get_n_lines (self->conditions); line++)
    {
      const char *fault = compile_line (self, line, waiting);

      if (fault != NULL)
        return mill_fail (error, _ ("conditions: line %u: %s"), line + 1, fault);
    }
  unwind (waiting, MILL_LOGIC_OR, self->program);
  if (waiting->len > 0)
    mill_fail (error, _ ("conditions: a bracket is never closed"));
  return waiting->len == 0;
}

/* Items lie between commas, without the spaces around them. A backslash keeps the next character.
 */
static void
add_items (GPtrArray *values, const char *list)
{
  g_autoptr (GString) item = g_string_new (NULL);
  gsize size_bytes = 0;

  for (const char *next = list;; next++)
    {
      const gboolean is_escaped = next[0] == '\\' && next[1] != '\0';

      if (*next == ',' || *next == '\0')
        {
          g_ptr_array_add (values, g_strndup (item->str, size_bytes));
          if (*next == '\0')
            return;
          size_bytes = g_string_truncate (item, 0)->len;
        }
      else if (*next != ' ')
        {
          next += is_escaped;
          size_bytes = g_string_append_c (item, *next)->len;
        }
      else if (item->len > 0)
        g_string_append_c (item, ' ');
    }
}

static MillTest
find_test (const char *name)
{
  for (MillTest test = 0; test_choices[test] != NULL; test++)
    if (g_ascii_strcasecmp (test_choices[test], name) == 0)
      return test;
  return MILL_TEST_EQUAL;
}

/* Returns its index, or -1. */
static int
add_operand (MillFilterRows *self,
             const MillLayout *input,
             const char *name,
             const MillField **fields,
             GError **error)
{
  MillMember *member = mill_member_find (input, name, error);

  if (member == NULL)
    return -1;
  fields[self->operands->len] = member->field;
  g_ptr_array_add (self->operands, member);
  return (int) self->operands->len - 1;
}

static MillCondition *
new_condition (MillFilterRows *self,
               guint line,
               const MillLayout *input,
               const MillField **fields,
               GError **error)
{
  const char *value = mill_table_get (self->conditions, line, "value");
  const char *other = mill_table_get (self->conditions, line, "value-field");
  const char *name = mill_table_get (self->conditions, line, "field");
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);
  MillConditionSpec spec = {
    .test = find_test (mill_table_get (self->conditions, line, "test")),
    .nulls = self->pdi ? MILL_NULLS_FIRST : MILL_NULLS_EQUAL,
    .right = -1,
    .mask = mill_table_get (self->conditions, line, "format"),
  };

  if (spec.test == MILL_TEST_IN)
    add_items (values, value);
  else
    g_ptr_array_add (values, *value == '\0' && self->pdi ? NULL : g_strdup (value));
  spec.values = (const char *const *) values->pdata;
  spec.n_values = values->len;

  if (spec.test >= MILL_TEST_IS_NULL && (*value != '\0' || *other != '\0'))
    mill_fail (error, _ ("this test takes no value"));
  else if (*value != '\0' && *other != '\0')
    mill_fail (error, _ ("set either `value` or value-field"));
  else if (spec.test == MILL_TEST_IN && *other != '\0')
    mill_fail (error, _ ("the test `in` takes its list from `value`"));
  else if ((spec.test == MILL_TEST_ALWAYS
            || (spec.left = add_operand (self, input, name, fields, error)) >= 0)
           && (*other == '\0'
               || (spec.right = add_operand (self, input, other, fields, error)) >= 0))
    return mill_condition_new (&spec, fields, mill_step_get_timezone (MILL_STEP (self)), error);
  return NULL;
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillFilterRows *self = MILL_FILTER_ROWS (step);
  g_autofree const MillField **fields = g_new (const MillField *, 2 * (gsize) self->program->len);
  guint line = 0;

  self->operands = g_ptr_array_new_with_free_func (g_free);
  self->filter = mill_filter_new ();
  for (guint i = 0; i < self->program->len; i++)
    {
      if (self->program->data[i] != MILL_LOGIC_CONDITION)
        {
          mill_filter_add_logic (self->filter, self->program->data[i]);
          continue;
        }

      MillCondition *condition = new_condition (self, line++, input, fields, error);
      g_autofree char *place = g_strdup_printf (_ ("conditions: line %u"), line);

      if (condition == NULL)
        return mill_fail_at (error, place);
      mill_filter_add_condition (self->filter, condition, place);
    }
  return mill_step_set_layout (step, input, error);
}

static gboolean
emit_rows (MillStep *step,
           MillBatch *batch,
           const guint32 *rows,
           gsize n_rows,
           const char *target,
           GError **error)
{
  g_autoptr (MillBatch) chosen = n_rows == batch->n_rows
                                     ? mill_batch_ref (batch)
                                     : mill_batch_new_rows (batch, rows, n_rows);

  return mill_step_emit_to (step, *target != '\0' ? target : NULL, chosen, error);
}

/* Puts the other rows behind the first @n_passed. */
static void
add_other_rows (guint32 *rows, gsize n_passed, gsize n_rows)
{
  gsize next = 0, n_listed = n_passed;

  for (guint32 row = 0; row < n_rows; row++)
    if (next < n_passed && rows[next] == row)
      next++;
    else
      rows[n_listed++] = row;
}

/* With only `false-to` set, the true rows are dropped: every hop would include that one. */
static gboolean
process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillFilterRows *self = MILL_FILTER_ROWS (step);
  const gboolean wants_false = *self->false_to != '\0';
  const gboolean wants_true = *self->true_to != '\0' || !wants_false;
  g_autofree guint32 *rows = g_new (guint32, batch->n_rows);
  g_autoptr (GPtrArray) columns
      = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_column_unref);

  for (guint i = 0; i < self->operands->len; i++)
    g_ptr_array_add (columns, mill_member_ref_column (self->operands->pdata[i], batch));

  const gssize n_passed = mill_filter_select (self->filter, (MillColumn **) columns->pdata,
                                              batch->n_rows, rows, error);

  if (n_passed < 0
      || (wants_true && !emit_rows (step, batch, rows, n_passed, self->true_to, error)))
    return FALSE;
  if (!wants_false)
    return TRUE;
  add_other_rows (rows, n_passed, batch->n_rows);
  return emit_rows (step, batch, rows + n_passed, batch->n_rows - n_passed, self->false_to, error);
}

static void
finalize (GObject *object)
{
  MillFilterRows *self = MILL_FILTER_ROWS (object);

  g_clear_pointer (&self->program, g_byte_array_unref);
  g_clear_pointer (&self->operands, g_ptr_array_unref);
  g_clear_pointer (&self->filter, mill_filter_free);
  G_OBJECT_CLASS (mill_filter_rows_parent_class)->finalize (object);
}

static void
mill_filter_rows_class_init (MillFilterRowsClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  step_class->check = check;
  step_class->describe = describe;
  step_class->process = process;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_filter_rows_init (MillFilterRows *self)
{
}
