/* Lists the files of a folder or glob on S3 or an SFTP server, by the rules of local ones. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-lister.h"
#include "mill-location.h"
#include "mill-net-client.h"
#include "mill-net-module.h"
#include "mill-net-sftp.h"

#define WILDCARDS "*?["

/* Hadoop and EMR mark the folder `a` with an empty object `a_$folder$` beside it. */
#define FOLDER_MARKER "_$folder$"

typedef struct
{
  MillNetClient *client;
  /* The location up to its path, with the slash. Paths follow it without escapes. */
  const char *root;
  GCancellable *cancellable;
} Walk;

static char *
dup_location (gconstpointer data, const char *path)
{
  const Walk *walk = data;
  g_autofree char *escaped = walk->client->is_sftp ? g_uri_escape_string (path, "/=", TRUE) : NULL;

  return g_strconcat (walk->root, escaped ?: path, NULL);
}

static gboolean
is_folder_marker (const char *key, const char *folder)
{
  return g_str_equal (key, folder) || g_str_has_suffix (key, FOLDER_MARKER);
}

/* Appends the paths in @folder that @part may match. That of a folder ends in a slash. */
static gboolean
list_s3 (const Walk *walk, const char *folder, const char *part, GPtrArray *paths, GError **error)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *prefix
      = g_strdup_printf ("%s%.*s", folder, (int) strcspn (part, WILDCARDS "\\"), part);
  g_autofree char *token = NULL;

  do
    {
      g_autofree char *query = mill_net_s3_dup_listing_query (prefix, token);
      g_autoptr (GBytes) page
          = mill_net_client_load (walk->client, query, FALSE, walk->cancellable, error);

      if (page == NULL || !mill_net_s3_parse_listing (page, keys, &token, error))
        return FALSE;
    }
  while (token != NULL);
  for (guint i = 0; i < keys->len; i++)
    if (g_str_has_prefix (keys->pdata[i], folder) && !is_folder_marker (keys->pdata[i], folder))
      g_ptr_array_add (paths, g_steal_pointer (&keys->pdata[i]));
  return TRUE;
}

static gboolean
list_folder (gconstpointer data, MillListing *listing, GError **error)
{
  const Walk *walk = data;

  return walk->client->is_sftp
             ? mill_net_sftp_list (walk->client, listing->folder, listing->paths, listing->links,
                                   walk->cancellable, error)
             : list_s3 (walk, listing->folder, listing->pattern, listing->paths, error);
}

static gboolean
walk_location (MillNetClient *client,
               GPtrArray *found,
               GPtrArray *unread,
               GCancellable *cancellable,
               GError **error)
{
  const char *end = strchrnul (strstr (client->location, "://") + 3, '/');
  const char *written = *end == '/' ? end + 1 : end;
  g_autofree char *root
      = g_strdup_printf ("%.*s/", (int) (end - client->location), client->location);
  g_autofree char *path = client->is_sftp ? mill_net_unescape (written) : g_strdup (written);
  const char *slash = memrchr (path, '/', strcspn (path, WILDCARDS));
  g_autofree char *folder = g_strndup (path, slash ? slash + 1 - path : 0);
  /* Only on S3 do two slashes differ from one. */
  g_auto (GStrv) parts
      = g_regex_split_simple (client->is_sftp ? "/+" : "/", path + strlen (folder), G_REGEX_RAW, 0);
  const guint n_parts = g_strv_length (parts);

  /* A final slash leaves an empty part. */
  if (n_parts > 0 && *parts[n_parts - 1] == '\0')
    g_clear_pointer (&parts[n_parts - 1], g_free);
  return mill_lister_walk (&(MillLister){ list_folder, dup_location,
                                          &(Walk){ client, root, cancellable }, found, unread },
                           folder, parts, error);
}

static gboolean
has_wildcard (const MillNetClient *client)
{
  return mill_glob_has_wildcard (strchrnul (strstr (client->location, "://") + 3, '/'));
}

static gboolean
is_refusal (const GError *failure)
{
  return g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
         || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

/* Returns 1 if the location is to be listed, 0 if it is one file, or -1. */
static int
needs_listing (MillNetClient *client, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (mill_net_client_names_folder (client))
    return 1;
  if (client->is_sftp)
    {
      const int is_folder = mill_net_sftp_is_folder (client, cancellable, &failure);

      /* Some servers have other words than “no such file” for a name with a wildcard. */
      if (is_folder >= 0 || (has_wildcard (client) && is_refusal (failure)))
        return is_folder != 0;
      g_propagate_error (error, g_steal_pointer (&failure));
      return -1;
    }
  if (client->bucket == NULL)
    return 0;

  g_autoptr (GBytes) nothing = mill_net_client_load (client, NULL, TRUE, cancellable, &failure);

  if (nothing != NULL)
    return 0;
  /* A refused HEAD gives no reason, which the listing then does. */
  if (!mill_net_error_may_pass (failure) && !g_cancellable_is_cancelled (cancellable))
    return 1;
  g_propagate_error (error, g_steal_pointer (&failure));
  return -1;
}

gboolean
mill_net_expand (const char *location,
                 GPtrArray *files,
                 GPtrArray *unread,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (MillNetClient) client = mill_net_client_new (location, error);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  const int is_listed = client ? needs_listing (client, cancellable, error) : -1;

  if (is_listed == 0)
    {
      g_ptr_array_add (files, g_strdup (location));
      return TRUE;
    }
  if (is_listed > 0 && walk_location (client, found, unread, cancellable, error))
    return mill_glob_finish (location,
                             mill_net_client_names_folder (client) && !has_wildcard (client), found,
                             files, error);

  g_autofree char *name = mill_location_dup_display_name (location);

  g_prefix_error (error, "%s: ", name);
  return FALSE;
}
