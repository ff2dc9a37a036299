#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-file-list.h"
#include "mill-limits.h"
#include "mill-location.h"
#include "mill-message.h"

#define MAX_NAMED 5

static void
clear_file (gpointer data)
{
  MillAvroFile *file = data;

  g_free (file->location);
  g_free (file->partition);
}

/* Returns whether @file lies below @root. */
static gboolean
find_partition (MillAvroFile *file, const char *root)
{
  g_auto (GStrv) folders = mill_location_list_between (root, file->location);
  g_autoptr (GString) partition = g_string_new (NULL);

  for (char **name = folders; name && *name; name++)
    if (mill_location_is_partition (*name))
      g_string_append_printf (partition, "%s%s", partition->len ? "/" : "", *name);
  file->partition = partition->len ? g_strdup (partition->str) : NULL;
  return folders != NULL;
}

static void
warn_of_unread (GPtrArray *unread, MillStep *step)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < MIN (unread->len, MAX_NAMED); i++)
    {
      g_autofree char *name = mill_location_dup_display_name (unread->pdata[i]);

      g_string_append_printf (names, "%s%s", i ? ", " : "", name);
    }
  g_string_append (names, unread->len > MAX_NAMED ? ", …" : "");
  mill_step_warn (
      step,
      g_dngettext (
          GETTEXT_PACKAGE, "%u subfolder is not read: %s; a location that ends in /** reads all",
          "%u subfolders are not read: %s; a location that ends in /** reads all", unread->len),
      unread->len, names->str);
}

GArray *
mill_avro_file_list_new (char *const *locations,
                         char *const *roots,
                         MillStep *step,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (MillAvroFile));
  g_autoptr (GPtrArray) unread = g_ptr_array_new_with_free_func (g_free);

  g_array_set_clear_func (files, clear_file);
  for (; *locations; locations++)
    {
      g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);

      if (!mill_location_expand_table (*locations, found, unread, cancellable, error))
        return NULL;
      for (guint i = 0; i < found->len; i++)
        {
          MillAvroFile file = { g_steal_pointer (&found->pdata[i]), .is_listed = TRUE };

          if (found->len == 1 || strchr (file.location, '='))
            file.is_listed = find_partition (&file, *locations) || found->len > 1;
          for (char *const *root = roots; *root && !file.is_listed; root++)
            file.is_listed = find_partition (&file, *root);
          g_array_append_val (files, file);
        }
    }
  if (unread->len > 0)
    warn_of_unread (unread, step);
  return g_steal_pointer (&files);
}

MillSource *
mill_avro_file_open (const MillAvroFile *file, GCancellable *cancellable, GError **error)
{
  if (file->bytes)
    return mill_source_ref (file->bytes);
  if (!file->failure)
    return mill_source_open (file->location, cancellable, error);
  g_propagate_error (error, g_error_copy (file->failure));
  return NULL;
}

/* JSON may as well be data, which must not be passed over, so there the text decides. */
static gboolean
is_schema_file (const char *location, GCancellable *cancellable)
{
  if (g_regex_match_simple ("\\.(avsc|avpr|avdl)$", location, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return TRUE;
  if (!g_regex_match_simple ("(\\.json|schema)$", location, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return FALSE;

  g_autoptr (GBytes) text
      = mill_location_load (location, MILL_LIMIT_SCHEMA_BYTES, cancellable, NULL);
  g_autoptr (MillAvroSchema) schema
      = text ? mill_avro_schema_parse (
            &(MillAvroSchemaText){ "", g_bytes_get_data (text, NULL), g_bytes_get_size (text) },
            NULL, 0, 0, NULL)
             : NULL;

  return schema && (schema->root->name || schema->root->n_record_branches > 0);
}

gboolean
mill_avro_strays_add (MillAvroStrays *strays,
                      const MillAvroFile *file,
                      MillSource *bytes,
                      GCancellable *cancellable)
{
  if (!file->is_listed || !bytes)
    return FALSE;
  if (mill_source_get_size_bytes (bytes) == 0)
    strays->n_empty++;
  else if (is_schema_file (file->location, cancellable))
    strays->n_schemas++;
  else
    return FALSE;
  return TRUE;
}

gboolean
mill_avro_strays_report (const MillAvroStrays *strays,
                         guint n_files,
                         MillStep *step,
                         GError **error)
{
  if (strays->n_empty > 0)
    mill_step_warn (step,
                    g_dngettext (GETTEXT_PACKAGE, "passed over %u file of no bytes",
                                 "passed over %u files of no bytes", strays->n_empty),
                    strays->n_empty);
  if (strays->n_schemas == 0 || strays->n_schemas < n_files)
    return TRUE;
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                       _ ("the source has only schema files, and no Avro file"));
  return FALSE;
}
