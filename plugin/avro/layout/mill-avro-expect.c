/* The fields that a schema lacks, or has beyond the expected ones. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-expect.h"
#include "mill-avro-partition.h"
#include "mill-message.h"

#define MAX_NAMED 5

/* The texts of the first 0, 1, 2... steps of a column's path, up to the first that is no name. */
static GPtrArray *
list_prefixes (const MillAvroProjection *projection, guint column)
{
  const MillAvroPath *path = mill_avro_projection_get_column (projection, column)->path;
  GPtrArray *prefixes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (NULL);

  g_ptr_array_add (prefixes, g_strdup (""));
  for (guint i = 0; i < path->n_steps && path->steps[i].key; i++)
    {
      mill_avro_path_append_name (text, path->steps[i].key);
      g_ptr_array_add (prefixes, g_strdup (text->str));
    }
  return prefixes;
}

/* The paths of @these that neither hold nor lie inside one of @others. */
static GPtrArray *
list_unmatched (const MillAvroProjection *these, const MillAvroProjection *others)
{
  /* From each prefix of the others to whether it is a whole path. */
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *unmatched = g_ptr_array_new_with_free_func (g_free);

  for (guint column = 0; column < others->n_outputs; column++)
    {
      g_autoptr (GPtrArray) prefixes = list_prefixes (others, column);

      for (guint i = 0; i < prefixes->len; i++)
        if (!g_hash_table_lookup (seen, prefixes->pdata[i]))
          g_hash_table_insert (seen, g_strdup (prefixes->pdata[i]),
                               GINT_TO_POINTER (i + 1 == prefixes->len));
    }
  for (guint column = 0; column < these->n_outputs; column++)
    {
      g_autoptr (GPtrArray) prefixes = list_prefixes (these, column);
      const char *whole = prefixes->pdata[prefixes->len - 1];
      const MillAvroPath *path = mill_avro_projection_get_column (these, column)->path;
      gboolean is_matched = g_hash_table_contains (seen, whole)
                            || (path->n_steps > 0 && path->steps[path->n_steps - 1].names_branch);

      for (guint i = 0; i < prefixes->len; i++)
        is_matched |= g_hash_table_lookup (seen, prefixes->pdata[i]) != NULL;
      if (!is_matched)
        {
          g_ptr_array_add (unmatched, g_strdup (whole));
          g_hash_table_insert (seen, g_strdup (whole), NULL);
        }
    }
  return unmatched;
}

static void
remove_keys (GPtrArray *names, const char *partition)
{
  g_autoptr (GPtrArray) pairs = mill_avro_partition_parse (partition);
  guint index;

  for (guint i = 0; i < pairs->len; i += 2)
    while (g_ptr_array_find_with_equal_func (names, pairs->pdata[i], g_str_equal, &index))
      g_ptr_array_remove_index (names, index);
}

static gboolean
act (MillAvroFieldAction action,
     const GPtrArray *names,
     gboolean are_missing,
     GString *warning,
     GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  if (action == MILL_AVRO_FIELD_ACCEPT || names->len == 0)
    return TRUE;
  for (guint i = 0; i < MIN (names->len, MAX_NAMED); i++)
    {
      g_autofree char *quoted = mill_message_quote (names->pdata[i], -1);

      g_string_append_printf (list, "%s%s", i ? ", " : "", quoted);
    }
  g_string_append (list, names->len > MAX_NAMED ? ", …" : "");

  g_autofree char *text = g_strdup_printf (
      are_missing ? g_dngettext (GETTEXT_PACKAGE, "its schema lacks %u expected field: %s",
                                 "its schema lacks %u expected fields: %s", names->len)
                  : g_dngettext (GETTEXT_PACKAGE, "its schema has %u field too many: %s",
                                 "its schema has %u fields too many: %s", names->len),
      names->len, list->str);

  if (action == MILL_AVRO_FIELD_WARN)
    g_string_append_printf (warning, "%s%s", warning->len ? "; " : "", text);
  else
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, text);
  return action == MILL_AVRO_FIELD_WARN;
}

gboolean
mill_avro_check_expected (const MillAvroOutputLayout *output,
                          MillAvroSchema *writer,
                          const MillAvroSchema *resolved,
                          const char *partition,
                          char **warning,
                          GError **error)
{
  const MillAvroLayoutOptions *options = output->schemas->options;
  g_autoptr (GPtrArray) missing = resolved ? g_ptr_array_ref (resolved->defaulted) : NULL;
  g_autoptr (GPtrArray) extra = resolved ? g_ptr_array_ref (resolved->dropped) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (!options->on_missing_field && !options->on_extra_field)
    return TRUE;
  if (!resolved)
    {
      g_autoptr (MillAvroListing) listing
          = mill_avro_listing_new (&writer->root, 1, MILL_AVRO_LIST_COLUMNS,
                                   options->unions_by_type, output->schemas->cancellable, error);
      g_autoptr (MillAvroProjection) own
          = listing ? mill_avro_projection_new_for_listing (listing, TRUE, error) : NULL;

      if (!own)
        return FALSE;
      missing = list_unmatched (output->expected ?: output->projection, own);
      extra = list_unmatched (own, output->expected ?: output->projection);
    }
  if (partition)
    remove_keys (missing, partition);
  if (!act (options->on_missing_field, missing, TRUE, text, error)
      || !act (options->on_extra_field, extra, FALSE, text, error))
    return FALSE;
  *warning = text->len ? g_strdup (text->str) : NULL;
  return TRUE;
}
