#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-message.h"
#include "mill-where-private.h"

char *
mill_where_describe_place (const MillWhere *self, const char *place)
{
  g_autofree char *rest = mill_message_quote (place, -1);

  if (!*place)
    return g_strdup (_ ("at the end"));
  return g_strdup_printf (_ ("character %ld, at %s"),
                          g_utf8_pointer_to_offset (self->text, place) + 1, rest);
}

gboolean
mill_where_fail_at_place (const MillWhere *self, const char *place, GError **error)
{
  g_autofree char *text = mill_where_describe_place (self, place);

  return mill_fail_at (error, text);
}

void
mill_where_free (MillWhere *self)
{
  g_array_unref (self->program);
  g_array_unref (self->paths);
  g_free (self->text);
  g_free (self);
}

guint
mill_where_get_n_paths (const MillWhere *self)
{
  return self->paths->len;
}

const char *
mill_where_get_path (const MillWhere *self, guint index)
{
  return g_array_index (self->paths, MillWherePath, index).text;
}

MillWhereUses
mill_where_get_uses (const MillWhere *self, guint index)
{
  return g_array_index (self->paths, MillWherePath, index).uses;
}

gboolean
mill_where_fail_at_path (const MillWhere *self, guint index, GError **error)
{
  const MillWherePath *path = &g_array_index (self->paths, MillWherePath, index);

  if (path->is_bare && error && *error)
    {
      g_autoptr (GError) fault = g_steal_pointer (error);

      g_set_error (error, fault->domain, fault->code, _ ("%s (text goes in single quotes)"),
                   fault->message);
    }
  return mill_where_fail_at_place (self, path->place, error);
}

static MillCondition *
compile_condition (const MillWhereInstruction *each,
                   const MillField *const *fields,
                   GTimeZone *zone,
                   GError **error)
{
  static const char *const truth[] = { "true" };
  MillConditionSpec spec = { each->test,
                             MILL_NULLS_UNKNOWN,
                             each->left,
                             each->right,
                             (const char *const *) each->values->pdata,
                             each->values->len };

  if ((spec.left >= 0 && !fields[spec.left]) || (spec.right >= 0 && !fields[spec.right]))
    spec.test = MILL_TEST_UNDECIDED;
  else if (spec.test == MILL_TEST_EQUAL && spec.right < 0 && spec.n_values == 0)
    {
      if (fields[spec.left]->type != MILL_ROW_BOOLEAN)
        {
          mill_fail (error, _ ("a path of type %s is no test on its own, as a Boolean is"),
                     mill_row_type_names[fields[spec.left]->type]);
          return NULL;
        }
      spec.values = truth;
      spec.n_values = 1;
    }
  return mill_condition_new (&spec, fields, zone, error);
}

MillFilter *
mill_where_compile (const MillWhere *self,
                    const MillField *const *fields,
                    GTimeZone *zone,
                    GError **error)
{
  g_autoptr (MillFilter) filter = mill_filter_new ();

  for (guint i = 0; i < self->program->len; i++)
    {
      const MillWhereInstruction *each = &g_array_index (self->program, MillWhereInstruction, i);

      if (each->logic != MILL_LOGIC_CONDITION)
        {
          mill_filter_add_logic (filter, each->logic);
          continue;
        }

      g_autofree char *place = mill_where_describe_place (self, each->place);
      MillCondition *condition = compile_condition (each, fields, zone, error);

      if (!condition)
        {
          mill_fail_at (error, place);
          return NULL;
        }
      mill_filter_add_condition (filter, condition, place);
    }
  return g_steal_pointer (&filter);
}
