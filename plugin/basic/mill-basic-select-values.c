#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-parts.h"
#include "mill-basic-recast.h"
#include "mill-fail.h"
#include "mill-message.h"

typedef enum
{
  OTHERS_DROP,
  OTHERS_KEEP,
  OTHERS_APPEND,
} Others;

G_DECLARE_FINAL_TYPE (MillSelectValues, mill_select_values, MILL, SELECT_VALUES, MillStep)

struct _MillSelectValues
{
  MillStep parent_instance;

  MillTable *fields;
  Others others;
  GStrv remove;
  MillBasicFieldError field_error;

  MillBasicParts *parts;
  MillBasicRecast *recast;
  guint64 n_rows;
};

G_DEFINE_FINAL_TYPE (MillSelectValues, mill_select_values, MILL_TYPE_STEP)

static const MillSetting field_columns[] = {
  { "name", N_ ("Name"), N_ ("The incoming field."), .flags = MILL_SETTING_FIELD_NAME },
  { "rename", N_ ("Rename to"), N_ ("Its new name.") },
  MILL_BASIC_TYPE_COLUMNS,
  { "round", N_ ("Round"),
    N_ ("Rounds a Number to the nearest whole one, a half upwards; or an Integer to the nearest Number."),
    MILL_SETTING_BOOLEAN },
  { NULL },
};

static const char *const others_choices[] = { "drop", "keep", "append", NULL };

static const MillSetting settings[] = {
  { "fields", N_ ("Fields"), N_ ("The fields to select, rename or convert; none selects them all."),
    MILL_SETTING_TABLE, G_STRUCT_OFFSET (MillSelectValues, fields), MILL_SETTING_SUGGESTED,
    .columns = field_columns },
  { "others", N_ ("Other fields"),
    N_ ("Whether fields that are not listed are dropped, kept with all fields in their order, or appended."),
    MILL_SETTING_CHOICE, G_STRUCT_OFFSET (MillSelectValues, others), .choices = others_choices,
    .choice_labels = (const char *const[]){ N_ ("Drop them"), N_ ("Keep them in place"),
                                            N_ ("Append them"), NULL } },
  { "remove", N_ ("Remove"), N_ ("The incoming fields to leave out."), MILL_SETTING_LIST,
    G_STRUCT_OFFSET (MillSelectValues, remove), MILL_SETTING_FIELD_NAME },
  MILL_BASIC_FIELD_ERROR_SETTING (G_STRUCT_OFFSET (MillSelectValues, field_error)),
  { NULL },
};

static const MillStepInfo info = {
  .id = "select-values",
  .title = N_ ("Select values"),
  .summary = N_ ("Selects, orders, renames, removes and converts fields."),
  .category = N_ ("Transform"),
  .icon_name = "rowmill-columns-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

/* One output column. */
typedef struct
{
  /* The incoming column that it is, or is a member of, and its own among the parts. */
  guint top;
  guint source;
  char *name;
  /* Its line in `fields`, or -1. */
  int line;
} Pick;

static void
clear_pick (gpointer pick)
{
  g_free (((Pick *) pick)->name);
}

/* A member that is taken out of its Record follows the rest. */
static int
compare_picks (gconstpointer a, gconstpointer b)
{
  const Pick *first = a, *second = b;

  return first->top != second->top ? (int) first->top - (int) second->top
                                   : (first->line >= 0) - (second->line >= 0);
}

static void
add_pick (MillSelectValues *self,
          GArray *picks,
          MillLayout *input,
          const MillMember *member,
          GHashTable *left_out,
          int line)
{
  const int source = mill_basic_parts_add (self->parts, member, left_out);

  if (source >= 0)
    g_array_append_vals (
        picks, &(Pick){ member->indexes[0], source, mill_member_dup_name (member, input), line },
        1);
}

/* Adds the field of @name to both sets. */
static gboolean
remove_field (MillLayout *input,
              const char *name,
              GHashTable *removed,
              GHashTable *taken,
              GError **error)
{
  g_autofree MillMember *member = mill_member_find (input, name, error);

  if (member == NULL)
    return FALSE;

  const MillField *outer = mill_layout_get_field (input, member->indexes[0]);
  gboolean is_in_union = member->branches != NULL;

  for (guint i = 1; i < member->depth; outer = outer->children[member->indexes[i++]])
    is_in_union |= outer->type == MILL_ROW_UNION;
  if (is_in_union)
    return mill_fail_quoting (error, _ ("%s lies in a Union, which can only be removed whole"),
                              name);
  g_hash_table_add (removed, (gpointer) member->field);
  g_hash_table_add (taken, (gpointer) member->field);
  return TRUE;
}

static GArray *
pick_columns (MillSelectValues *self, MillLayout *input, GError **error)
{
  const guint n_lines = mill_table_get_n_lines (self->fields);
  g_autoptr (GArray) picks = g_array_new (FALSE, FALSE, sizeof (Pick));
  /* Sets of incoming fields. Those that are removed or listed are no part of the others. */
  g_autoptr (GHashTable) removed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  g_autofree MillMember *other = g_malloc0 (sizeof *other + sizeof (guint));

  g_array_set_clear_func (picks, clear_pick);
  self->parts = mill_basic_parts_new (input);
  for (char **name = self->remove; *name != NULL; name++)
    if (!remove_field (input, *name, removed, taken, error))
      {
        g_prefix_error (error, "remove: ");
        return NULL;
      }
  for (guint line = 0; line < n_lines; line++)
    {
      g_autofree MillMember *member
          = mill_member_find (input, mill_table_get (self->fields, line, "name"), error);

      if (member == NULL)
        {
          g_prefix_error (error, _ ("fields: line %u: "), line + 1);
          return NULL;
        }
      g_hash_table_add (taken, (gpointer) member->field);
      add_pick (self, picks, input, member, removed, (int) line);
    }
  for (guint i = 0;
       (n_lines == 0 || self->others != OTHERS_DROP) && i < mill_layout_get_n_fields (input); i++)
    {
      other->field = mill_layout_get_field (input, i);
      other->depth = 1;
      other->indexes[0] = i;
      add_pick (self, picks, input, other, taken, -1);
    }
  if (self->others == OTHERS_KEEP)
    g_array_sort (picks, compare_picks);
  return g_steal_pointer (&picks);
}

static MillField *
new_field (MillSelectValues *self, const MillField *from, const Pick *pick, GError **error)
{
  if (pick->line < 0)
    {
      MillField *field = mill_field_copy (from);

      mill_field_set_name (field, pick->name);
      return field;
    }

  const char *rename = mill_table_get (self->fields, pick->line, "rename");

  return mill_basic_field_new (self->fields, pick->line, *rename != '\0' ? rename : pick->name,
                               from, error);
}

static gboolean
describe (MillStep *step, MillLayout *incoming, GCancellable *cancellable, GError **error)
{
  MillSelectValues *self = MILL_SELECT_VALUES (step);
  g_autoptr (MillLayout) layout = mill_layout_new ();
  g_autoptr (GArray) picks = pick_columns (self, incoming, error);
  MillLayout *input = mill_basic_parts_get_layout (self->parts);
  g_autofree guint *sources = NULL;

  if (picks == NULL)
    return FALSE;
  sources = g_new (guint, picks->len);
  for (guint i = 0; i < picks->len; i++)
    {
      const Pick *pick = &g_array_index (picks, Pick, i);
      MillField *field = new_field (self, mill_layout_get_field (input, pick->source), pick, error);

      if (field == NULL)
        return FALSE;
      sources[i] = pick->source;
      mill_layout_add (layout, field);
    }
  self->recast
      = mill_basic_recast_new (input, layout, sources, mill_step_get_timezone (step), error);
  if (self->recast == NULL)
    return FALSE;
  if (self->field_error == MILL_BASIC_FIELD_ERROR_NULL)
    mill_basic_recast_allow_nulls (self->recast, step);

  for (guint i = 0; i < picks->len; i++)
    {
      const MillRowType type = mill_layout_get_field (input, sources[i])->type;
      const int line = g_array_index (picks, Pick, i).line;

      if (line < 0 || *mill_table_get (self->fields, line, "round") == '\0')
        continue;
      if (type != MILL_ROW_NUMBER
          && !(type == MILL_ROW_INTEGER
               && mill_layout_get_field (layout, i)->type == MILL_ROW_NUMBER))
        return mill_fail (
            error,
            _ ("fields: line %u: only a Number, or an Integer that becomes one, can be rounded"),
            line + 1U);
      mill_basic_recast_round (self->recast, i);
    }
  return mill_step_set_layout (step, layout, error);
}

static gboolean
process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillSelectValues *self = MILL_SELECT_VALUES (step);
  g_autoptr (GArray) faults = mill_basic_faults_new ();
  g_autoptr (MillBatch) parted = mill_basic_parts_apply (self->parts, batch);
  g_autoptr (MillBatch) all = mill_basic_recast_apply (self->recast, parted, faults);
  g_autoptr (MillBatch) good = mill_basic_drop_faults (all, faults);

  for (guint i = 0; i < faults->len; i++)
    {
      const MillBasicFault *fault = &g_array_index (faults, MillBasicFault, i);

      if (mill_step_has_error_hop (step))
        {
          if (!mill_step_reject (step, batch, fault->row, fault->column, fault->reason, error))
            return FALSE;
        }
      else if (self->field_error == MILL_BASIC_FIELD_ERROR_SKIP)
        mill_step_count_faults (step, fault->column, MILL_FAULT_ROW_SKIPPED, 1, fault->reason);
      else
        {
          g_autofree char *column = mill_message_quote (fault->column, -1);

          g_set_error (
              error, MILL_ERROR, MILL_ERROR_DATA,
              _ ("row %llu, column %s: %s; with the step’s field-error set to `null`, such a value becomes null"),
              (unsigned long long) self->n_rows + fault->row + 1, column, fault->reason);
          return FALSE;
        }
    }
  self->n_rows += batch->n_rows;
  return mill_step_emit (step, good, error);
}

static void
stop (MillStep *step)
{
  g_clear_pointer (&MILL_SELECT_VALUES (step)->recast, mill_basic_recast_free);
  g_clear_pointer (&MILL_SELECT_VALUES (step)->parts, mill_basic_parts_free);
}

static void
mill_select_values_class_init (MillSelectValuesClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->describe = describe;
  step_class->process = process;
  step_class->stop = stop;
  step_class->query = mill_basic_list_incoming;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_select_values_init (MillSelectValues *self)
{
}
