#include "config.h"

#include "mill-field-merger.h"

struct _MillFieldMerger
{
  /* It has no domain until the end. */
  MillField *merged;
  guint clashing[2];
  /* The domain so far, and the set of its values. Both are NULL once a field has none. */
  GPtrArray *domain;
  GHashTable *seen;
};

MillFieldMerger *
mill_field_merger_new (void)
{
  return g_new0 (MillFieldMerger, 1);
}

static void
drop_domain (MillFieldMerger *merger)
{
  g_clear_pointer (&merger->seen, g_hash_table_unref);
  g_clear_pointer (&merger->domain, g_ptr_array_unref);
}

void
mill_field_merger_free (MillFieldMerger *merger)
{
  drop_domain (merger);
  mill_field_free (merger->merged);
  g_free (merger);
}

static void
add_domain (MillFieldMerger *merger, char **domain)
{
  if (domain == NULL)
    drop_domain (merger);
  else if (merger->merged == NULL)
    {
      merger->domain = g_ptr_array_new_with_free_func (g_free);
      merger->seen = g_hash_table_new (g_str_hash, g_str_equal);
    }
  for (; domain != NULL && merger->domain != NULL && *domain != NULL; domain++)
    if (!g_hash_table_contains (merger->seen, *domain))
      {
        char *value = g_strdup (*domain);

        g_ptr_array_add (merger->domain, value);
        g_hash_table_add (merger->seen, value);
      }
}

void
mill_field_merger_add (MillFieldMerger *merger, MillField *field, guint source)
{
  g_autoptr (MillField) added = field;

  add_domain (merger, added->domain);
  g_clear_pointer (&added->domain, g_strfreev);
  if (merger->merged == NULL)
    {
      merger->merged = g_steal_pointer (&added);
      merger->clashing[0] = merger->clashing[1] = source;
      return;
    }

  g_autoptr (MillField) before = merger->merged;

  merger->merged = mill_field_new_merged (before, added);
  if (merger->clashing[0] == merger->clashing[1] && merger->merged->type == MILL_ROW_STRING
      && (before->type != MILL_ROW_STRING || added->type != MILL_ROW_STRING))
    merger->clashing[1] = source;
}

MillField *
mill_field_merger_finish (MillFieldMerger *merger, guint clashing[2])
{
  if (merger->domain != NULL)
    {
      g_ptr_array_add (merger->domain, NULL);
      merger->merged->domain = (char **) g_ptr_array_steal (merger->domain, NULL);
    }
  clashing[0] = merger->clashing[0];
  clashing[1] = merger->clashing[1];
  return g_steal_pointer (&merger->merged);
}
