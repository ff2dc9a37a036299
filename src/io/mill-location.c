#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-file-system.h"
#include "mill-io-private.h"
#include "mill-location.h"
#include "mill-remote.h"

#define LOAD_STEP_BYTES (64 * 1024)
#define SCHEME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-."

static gboolean
is_file_url (const char *location)
{
  return g_ascii_strncasecmp (location, "file:/", 6) == 0;
}

/* The colon that ends a scheme. One may stand before another, as in `zip:file:///a.zip!/b`. */
static const char *
find_scheme_end (const char *start)
{
  const char *end = start + strspn (start, SCHEME_CHARACTERS ":");

  return g_ascii_isalpha (*start) && end[-1] == ':' && *end == '/' ? end - 1 : NULL;
}

/* What follows `scheme://`, or NULL if @location does not start so. */
static const char *
skip_scheme (const char *location)
{
  const char *end = find_scheme_end (location);

  return end != NULL && g_str_has_prefix (end, "://") ? end + 3 : NULL;
}

/* The same for what was meant as a URL, but may have blanks in front or a wrong number of slashes.
 */
static const char *
find_authority (const char *location)
{
  const char *start = location + strspn (location, " \t");
  const char *end = find_scheme_end (start);

  if (end == NULL)
    return NULL;
  return is_file_url (start) ? skip_scheme (start) : end + 1 + strspn (end + 1, "/");
}

/* Passes over a user and password. Where no port follows a colon, it starts a password in which
 * someone left a `/`, `?` or `#` bare. */
static const char *
skip_credentials (const char *authority)
{
  const char *end = authority + strcspn (authority, "/?#");
  const char *at = memrchr (authority, '@', end - authority);
  const char *host = at != NULL ? at + 1 : authority;
  const char *colon = *host == '[' ? NULL : memchr (host, ':', end - host);

  if (colon != NULL && (colon + 1 == end || colon + 1 + strspn (colon + 1, G_CSET_DIGITS) != end))
    {
      const char *last = strrchr (end, '@');

      return last != NULL ? last + 1 : host;
    }
  return host;
}

const char *
mill_location_find_password (const char *location, gsize *size_bytes)
{
  const char *authority = find_authority (location);
  const char *host = authority != NULL ? skip_credentials (authority) : NULL;
  const char *colon = host != NULL ? memchr (authority, ':', host - authority) : NULL;

  if (colon != NULL && size_bytes != NULL)
    *size_bytes = host - colon - 2;
  return colon != NULL ? colon + 1 : NULL;
}

/* Whether it is no plain path. A mistyped URL must not pass for one, which messages show whole. */
static gboolean
is_url (const char *location)
{
  return skip_scheme (location) != NULL || is_file_url (location)
         || mill_location_find_password (location, NULL) != NULL;
}

gboolean
mill_location_is_remote (const char *location)
{
  return skip_scheme (location) != NULL && !is_file_url (location);
}

gboolean
mill_location_is_s3 (const char *location)
{
  /* The other two are Hadoop's names for it. */
  static const char *const schemes[] = { "s3", "s3a", "s3n", NULL };

  return skip_scheme (location) != NULL && g_strv_contains (schemes, g_uri_peek_scheme (location));
}

char *
mill_location_dup_path (const char *location, GError **error)
{
  if (location[0] == '\0')
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS, _ ("the location is empty"));
      return NULL;
    }
  if (!is_url (location))
    return g_strdup (location);
  if (skip_scheme (location) == NULL && !is_file_url (location))
    {
      g_autofree char *name = mill_location_dup_display_name (location);

      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("%s: a URL has no blanks in front, and two slashes after its scheme"), name);
      return NULL;
    }

  const char *path = skip_scheme (location) ?: location + strlen ("file:");

  if (g_ascii_strncasecmp (path, "localhost/", strlen ("localhost/")) == 0)
    path += strlen ("localhost");
  if (path[0] != '/' || !is_file_url (location))
    {
      g_autofree char *name = mill_location_dup_display_name (location);

      g_set_error (
          error, MILL_ERROR, MILL_ERROR_SETTINGS,
          _ ("%s: this is not a file of this machine, whose URL would start with file:///"), name);
      return NULL;
    }
  /* People and PDI both write file URLs without escapes, so a stray `%` stands for itself. */
  return g_uri_unescape_string (path, NULL) ?: g_strdup (path);
}

char *
mill_location_resolve (const char *location, const char *folder)
{
  if (folder == NULL || location[0] == '\0' || g_str_equal (location, "-")
      || g_path_is_absolute (location) || is_url (location))
    return g_strdup (location);
  return g_build_filename (folder, location, NULL);
}

char *
mill_location_dup_display_name (const char *location)
{
  if (!mill_location_is_remote (location) && mill_location_find_password (location, NULL) == NULL)
    return g_utf8_make_valid (location, -1);

  const char *authority = find_authority (location);
  g_autoptr (GString) name = g_string_new_len (location, authority - location);
  const char *host = skip_credentials (authority);

  g_string_append_len (name, host, strcspn (host, mill_location_is_s3 (location) ? "" : "?#"));
  return g_utf8_make_valid (name->str, -1);
}

/* With no @unread, no subfolder is entered. */
static gboolean
expand (const char *location,
        GPtrArray *files,
        GPtrArray *unread,
        GCancellable *cancellable,
        GError **error)
{
  if (g_str_equal (location, "-"))
    {
      g_ptr_array_add (files, g_strdup (location));
      return TRUE;
    }
  if (mill_location_is_remote (location))
    {
      const MillFileSystem *own = mill_file_system_find (location, cancellable);

      if (own != NULL)
        return own->expand (own->data, location, files, unread, error);

      const MillRemote *remote = mill_remote_get (error);

      return remote != NULL && remote->expand (location, files, unread, cancellable, error);
    }

  g_autofree char *path = mill_location_dup_path (location, error);

  return path != NULL && mill_folder_expand (path, files, unread, cancellable, error);
}

gboolean
mill_location_expand (const char *location,
                      GPtrArray *files,
                      GCancellable *cancellable,
                      GError **error)
{
  return expand (location, files, NULL, cancellable, error);
}

gboolean
mill_location_expand_table (const char *location,
                            GPtrArray *files,
                            GPtrArray *unread,
                            GCancellable *cancellable,
                            GError **error)
{
  /* `**` enters every subfolder by itself. */
  const gboolean enters_all = g_regex_match_simple ("(^|/)\\*\\*/*$", location, G_REGEX_RAW, 0);

  return expand (location, files, enters_all ? NULL : unread, cancellable, error);
}

gboolean
mill_location_is_partition (const char *name)
{
  return name[0] != '=' && strchr (name, '=') != NULL;
}

/* The names of a location's folders and file, without escapes. A remote one starts with its server.
 */
static GPtrArray *
list_names (const char *location)
{
  const gboolean is_remote = mill_location_is_remote (location);
  g_autofree char *path = is_remote ? g_strdup (location) : mill_location_dup_path (location, NULL);
  g_autofree char *whole = is_remote || path == NULL ? NULL : g_canonicalize_filename (path, NULL);
  g_auto (GStrv) parts = g_strsplit (whole ?: path ?: "", "/", -1);
  const gboolean is_escaped = g_ascii_strncasecmp (location, "sftp:", 5) == 0;
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      g_ptr_array_add (names, (is_escaped ? g_uri_unescape_string (*part, NULL) : NULL)
                                  ?: g_strdup (*part));
  return names;
}

GStrv
mill_location_list_between (const char *root, const char *file)
{
  if (g_str_equal (root, file))
    return NULL;

  g_autoptr (GPtrArray) above = list_names (root), names = list_names (file);
  g_autoptr (GStrvBuilder) between = g_strv_builder_new ();
  guint n_shared = 0;

  while (n_shared < MIN (above->len, names->len)
         && g_str_equal (above->pdata[n_shared], names->pdata[n_shared]))
    n_shared++;
  if (n_shared == names->len
      || (n_shared < above->len && !mill_glob_has_wildcard (above->pdata[n_shared])))
    return NULL;
  for (guint i = n_shared; i + 1 < names->len; i++)
    g_strv_builder_add (between, names->pdata[i]);
  return g_strv_builder_end (between);
}

gboolean
mill_location_is_gzip (const char *location)
{
  const gboolean has_query
      = g_ascii_strncasecmp (location, "http", 4) == 0 && skip_scheme (location) != NULL;
  const gsize end = strcspn (location, has_query ? "?#" : "");

  return end >= 3 && g_ascii_strncasecmp (location + end - 3, ".gz", 3) == 0;
}

GBytes *
mill_location_load (const char *location,
                    gsize max_bytes,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (MillSource) source = mill_source_open (location, cancellable, error);
  g_autofree guint8 *data = NULL;
  gsize size = 0;

  if (source == NULL)
    return NULL;
  while (size <= max_bytes && (source->size_bytes < 0 || (guint64) source->size_bytes <= max_bytes))
    {
      gsize step = MIN (MAX (size, LOAD_STEP_BYTES) - 1, max_bytes - size) + 1;

      data = g_realloc (data, size + step);

      gssize n = mill_source_read (source, size, data + size, step, step, cancellable, error);

      if (n < 0)
        return NULL;
      size += n;
      if ((gsize) n < step)
        {
          data[size] = '\0';
          return g_bytes_new_take (g_steal_pointer (&data), size);
        }
    }

  g_autofree char *limit = g_format_size_full (max_bytes, G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("%s: the file is larger than the limit of %s"), source->name, limit);
  return NULL;
}
