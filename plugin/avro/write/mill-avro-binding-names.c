/* Shares out columns and members among a record's fields. A dotted name loses a part at each
 * record.
 */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binder.h"
#include "mill-avro-generate.h"
#include "mill-avro-writable.h"
#include "mill-fail.h"
#include "mill-message.h"

static int
find_field (const MillAvroType *record, const char *name, gboolean cleanses)
{
  int index = mill_avro_type_find_member (record, name);

  for (guint i = 0; index < 0 && i < record->n_members; i++)
    if (*record->fields[i].aliases && g_strv_contains (record->fields[i].aliases, name))
      index = (int) i;
  if (index >= 0 || !cleanses)
    return index;

  g_autofree char *valid = mill_avro_dup_valid_name (name);

  return mill_avro_type_find_member (record, valid);
}

/* Whether a field of @type can have a member @rest; with @is_sure, whether it has. */
static gboolean
can_hold (const MillAvroType *type, const char *rest, gboolean is_sure)
{
  g_autofree char *first = g_strndup (rest, strcspn (rest, "."));

  for (guint i = 0; i < mill_avro_type_count_choices (type); i++)
    {
      const MillAvroType *choice = mill_avro_type_get_choice (type, i);

      if (choice->kind == MILL_AVRO_RECORD
          && ((choice->logical == MILL_AVRO_PLAIN && !is_sure)
              || mill_avro_type_find_member (choice, first) >= 0))
        return TRUE;
    }
  return FALSE;
}

/* The field that @name belongs to, or -1. What is left of it goes to @rest, or NULL if it ends
 * there. A name as it is comes first, then a path, then the name cleansed. */
static int
find_place (const MillAvroType *record, const char *name, const char **rest)
{
  const char *const first_dot = strchr (name, '.');
  const int index = mill_avro_type_find_member (record, name);

  *rest = NULL;
  if (index >= 0)
    return index;

  g_autofree char *valid = mill_avro_dup_valid_name (name);
  const gboolean has_cleansed = mill_avro_type_find_member (record, valid) >= 0;

  for (const char *dot = first_dot; dot && dot > name && dot[1]; dot = strchr (dot + 1, '.'))
    {
      g_autofree char *start = g_strndup (name, (gsize) (dot - name));
      const int outer = find_field (record, start, dot == first_dot);

      if (outer >= 0 && can_hold (record->fields[outer].type, dot + 1, has_cleansed))
        {
          *rest = dot + 1;
          return outer;
        }
    }
  return find_field (record, name, TRUE);
}

void
mill_avro_claim_add (MillAvroClaim *claim, const MillAvroBoundColumn *source, const char *rest)
{
  if (!claim->inner)
    claim->inner = g_array_new (FALSE, FALSE, sizeof (MillAvroName));
  if (source)
    g_array_append_vals (claim->inner, &(MillAvroName){ source, rest }, 1);
}

void
mill_avro_claim_clear (MillAvroClaim *claim)
{
  g_clear_pointer (&claim->inner, g_array_unref);
}

/* A root that is no record is the column `field0`. */
MillAvroClaim
mill_avro_claim_root (const MillAvroType *root, const MillAvroBoundColumn *sources, guint n_columns)
{
  const gboolean is_record = root->kind == MILL_AVRO_RECORD;
  MillAvroClaim claim = { 0 };

  if (is_record)
    mill_avro_claim_add (&claim, NULL, NULL);
  for (const MillAvroBoundColumn *source = sources; source < sources + n_columns; source++)
    {
      const char *name = source->field->name;

      if (!is_record && g_str_equal (name, "field0"))
        claim.source = source;
      else
        mill_avro_claim_add (
            &claim, source,
            !is_record && g_str_has_prefix (name, "field0.") ? name + strlen ("field0.") : name);
    }
  return claim;
}

char *
mill_avro_binding_quote_source (const MillAvroBinding *binding, const MillAvroBoundColumn *source)
{
  g_autoptr (GString) path = g_string_new (NULL);

  for (; source->parent >= 0; source = &binding->sources[source->parent])
    if (mill_storage_is_collection (binding->sources[source->parent].field->storage))
      g_string_prepend (path, "[*]");
    else
      g_string_prepend_c (g_string_prepend (path, source->field->name), '.');
  return mill_message_quote (g_string_prepend (path, source->field->name)->str, -1);
}

GArray *
mill_avro_claim_fields (const MillAvroBinding *binding,
                        const MillAvroType *record,
                        const GArray *names,
                        GHashTable *hints,
                        GError **error)
{
  g_autoptr (GArray) claims = g_array_new (FALSE, TRUE, sizeof (MillAvroClaim));
  gboolean has_hint = FALSE;

  g_array_set_clear_func (claims, (GDestroyNotify) mill_avro_claim_clear);
  g_array_set_size (claims, record->n_members);
  for (guint i = 0; i < names->len; i++)
    {
      const MillAvroName name = g_array_index (names, MillAvroName, i);
      const char *rest;
      const int index = find_place (record, name.rest, &rest);
      MillAvroClaim *claim = index < 0 ? NULL : &g_array_index (claims, MillAvroClaim, index);

      if (!claim && !has_hint)
        {
          g_autofree const char **known = mill_avro_type_list_members (record);

          g_hash_table_insert (hints, (gpointer) name.source,
                               (gpointer) mill_message_find_nearest (name.rest, known));
          has_hint = TRUE;
        }
      else if (claim && rest)
        mill_avro_claim_add (claim, name.source, rest);
      else if (claim && !claim->source)
        claim->source = name.source;
      else if (claim)
        {
          g_autofree char *first = mill_avro_binding_quote_source (binding, claim->source);
          g_autofree char *second = mill_avro_binding_quote_source (binding, name.source);
          g_autofree char *valid = mill_message_escape (record->fields[index].name, -1);

          mill_fail (error, _ ("the columns %s and %s both give the Avro name %s; rename one"),
                     first, second, valid);
          return NULL;
        }
    }
  return g_steal_pointer (&claims);
}
