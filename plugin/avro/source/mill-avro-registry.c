#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-registry.h"
#include "mill-fail.h"
#include "mill-http.h"
#include "mill-json.h"
#include "mill-limits.h"
#include "mill-location.h"
#include "mill-message.h"

#define MAX_WAIT_MS 20000
#define SCHEMA_NOT_FOUND 40403

struct _MillAvroRegistry
{
  const MillAvroRegistrySettings *settings;
  gboolean is_schema_repo;
  GStrv urls;
  /* The one that answered last. */
  guint current;
  GStrv credentials;
  char *ca_path;
  MillHttpOptions http;
};

/* One id's schema, with all that it refers to. */
typedef struct
{
  MillAvroRegistry *registry;
  GCancellable *cancellable;
  GArray *texts;
  gsize text_bytes;
  /* The names of the references so far. Passing over them settles diamonds and cycles. */
  GHashTable *names;
} Fetch;

typedef struct
{
  /* The URL, fit for a message. */
  char *name;
  guint status;
  GBytes *body;
  /* NULL unless the body is a JSON object, or an array. */
  JsonObject *object;
  JsonArray *array;
} Reply;

static void
reply_clear (Reply *reply)
{
  g_clear_pointer (&reply->name, g_free);
  g_clear_pointer (&reply->body, g_bytes_unref);
  g_clear_pointer (&reply->object, json_object_unref);
  g_clear_pointer (&reply->array, json_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reply, reply_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroRegistry, mill_avro_registry_free)

static const char *
unless_empty (const char *text)
{
  return *text ? text : NULL;
}

MillAvroRegistry *
mill_avro_registry_new (const MillAvroRegistrySettings *settings,
                        MillAvroFraming framing,
                        GError **error)
{
  g_autoptr (MillAvroRegistry) registry = g_new0 (MillAvroRegistry, 1);

  registry->settings = settings;
  registry->is_schema_repo = framing == MILL_AVRO_FRAMING_SCHEMA_REPO;
  registry->urls = g_strsplit (settings->urls, ",", -1);
  registry->credentials = g_strsplit (settings->credentials, ":", 2);
  for (char **url = registry->urls; *url; url++)
    {
      const char *scheme = g_uri_peek_scheme (g_strstrip (*url));

      /* The text is not shown: a URL that is wrong may have its password anywhere. */
      if ((g_strcmp0 (scheme, "http") != 0 && g_strcmp0 (scheme, "https") != 0)
          || strpbrk (*url, "?#") || !g_uri_is_valid (*url, G_URI_FLAGS_NONE, NULL))
        {
          mill_fail (
              error,
              _ ("`registry` must be a URL such as https://host:8081, or several with commas between them"));
          return NULL;
        }
      while (g_str_has_suffix (*url, "/"))
        (*url)[strlen (*url) - 1] = '\0';
    }

  for (char **line = settings->headers; *line; line++)
    if (!g_regex_match_simple ("^[-\\w!#$%&'*+.^`|~]+:\\s*\\S", *line, G_REGEX_RAW, 0))
      {
        mill_fail (error, _ ("each of registry-headers must be NAME: VALUE"));
        return NULL;
      }
  if (*settings->ca_file
      && !(registry->ca_path = mill_location_dup_path (settings->ca_file, error)))
    {
      mill_fail_at (error, "registry-ca");
      return NULL;
    }

  registry->http = (MillHttpOptions){
    .accept = registry->is_schema_repo
                  ? "text/plain"
                  : "application/vnd.schemaregistry.v1+json, application/json;q=0.9",
    .user = registry->credentials[0],
    .password = registry->credentials[0] ? registry->credentials[1] : NULL,
    .bearer_token = unless_empty (settings->token),
    .headers = (const char *const *) settings->headers,
    .ca_file = registry->ca_path,
    .timeout_ms = (guint) settings->timeout_ms,
    /* A schema grows as it is put in a JSON string. */
    .max_bytes = 2 * MILL_LIMIT_SCHEMA_BYTES,
  };
  return g_steal_pointer (&registry);
}

void
mill_avro_registry_free (MillAvroRegistry *registry)
{
  g_strfreev (registry->urls);
  g_strfreev (registry->credentials);
  g_free (registry->ca_path);
  g_free (registry);
}

static const char *
get_text (JsonObject *object, const char *name)
{
  return object ? mill_json_get_string (json_object_get_member (object, name)) : NULL;
}

static gint64
get_number (JsonObject *object, const char *name)
{
  return object ? mill_json_get_integer (json_object_get_member (object, name), 0) : 0;
}

static JsonObject *
as_object (JsonNode *node)
{
  return node && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

static JsonArray *
get_array (JsonObject *object, const char *name)
{
  JsonNode *node = object ? json_object_get_member (object, name) : NULL;

  return node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

/* For an answer that is not the one that was wanted. */
static gboolean
fail_for_reply (const Reply *reply, GError **error)
{
  const char *message = get_text (reply->object, "message");
  g_autofree char *quoted = message ? mill_message_quote (message, -1) : NULL;

  /* A refusal is not quoted, since it may repeat the credentials. */
  if (reply->status == 401 || reply->status == 403)
    g_set_error (
        error, MILL_ERROR, MILL_ERROR_FAILED,
        _ ("%s: the registry refuses with HTTP status %u; check registry-credentials or registry-token"),
        reply->name, reply->status);
  else if (quoted && reply->status != 200)
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("%s: the registry answers with HTTP status %u and %s"), reply->name,
                 reply->status, quoted);
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("%s: the answer has HTTP status %u and no schema"), reply->name, reply->status);
  return FALSE;
}

/* One request to the current URL. After a failure, *@may_pass says whether to try again. */
static gboolean
ask_once (const Fetch *fetch, const char *route, Reply *reply, gboolean *may_pass, GError **error)
{
  const MillAvroRegistry *registry = fetch->registry;
  g_autofree char *url = g_strconcat (registry->urls[registry->current], route, NULL);
  g_autoptr (GError) failure = NULL;

  reply_clear (reply);
  reply->name = mill_location_dup_display_name (url);
  reply->body = mill_http_get (url, &registry->http, &reply->status, fetch->cancellable, &failure);
  if (!reply->body)
    {
      *may_pass = g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT)
                  || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED);
      /* Whatever its kind was, it must not pass for bad data. */
      if (!g_cancellable_set_error_if_cancelled (fetch->cancellable, error))
        g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED, _ ("%s: cannot ask the registry: %s"),
                     reply->name, failure->message);
      return FALSE;
    }

  gsize size_bytes;
  const char *text = g_bytes_get_data (reply->body, &size_bytes);
  g_autoptr (JsonNode) node = size_bytes ? mill_json_parse (text, size_bytes, NULL) : NULL;
  const guint status = reply->status;

  if (node && JSON_NODE_HOLDS_OBJECT (node))
    reply->object = json_node_dup_object (node);
  if (node && JSON_NODE_HOLDS_ARRAY (node))
    reply->array = json_node_dup_array (node);
  *may_pass = status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
  return !*may_pass || fail_for_reply (reply, error);
}

/* A random time up to a bound that doubles with each retry. */
static gboolean
wait_to_retry (const Fetch *fetch, guint retry, GError **error)
{
  const gint64 first_ms = fetch->registry->settings->retry_wait_ms;
  const gint64 bound_ms = MIN (first_ms << MIN (retry, 20), MAX (MAX_WAIT_MS, first_ms));
  GPollFD cancel;
  const gboolean has_fd = g_cancellable_make_pollfd (fetch->cancellable, &cancel);

  g_poll (&cancel, has_fd ? 1 : 0, g_random_int_range (0, (gint32) bound_ms + 1));
  if (has_fd)
    g_cancellable_release_fd (fetch->cancellable);
  return !g_cancellable_set_error_if_cancelled (fetch->cancellable, error);
}

/* Gets an answer that asking again would not change. Each try goes through all the URLs. */
static gboolean
ask (const Fetch *fetch, const char *route, Reply *reply, GError **error)
{
  MillAvroRegistry *registry = fetch->registry;
  const guint n_urls = g_strv_length (registry->urls);

  for (guint n_asked = 1;; n_asked++)
    {
      g_autoptr (GError) failure = NULL;
      gboolean may_pass;

      if (ask_once (fetch, route, reply, &may_pass, &failure))
        return TRUE;
      if (!may_pass || n_asked == n_urls * (registry->settings->n_retries + 1))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      registry->current = (registry->current + 1) % n_urls;
      if (n_asked % n_urls == 0 && !wait_to_retry (fetch, n_asked / n_urls - 1, error))
        return FALSE;
    }
}

/* One segment of a path, or a value in a query. */
static char *
escape (const char *text)
{
  /* These two would be steps in the path. */
  if (g_str_equal (text, ".") || g_str_equal (text, ".."))
    return g_strdup (text[1] ? "%2E%2E" : "%2E");
  return g_uri_escape_string (text, NULL, FALSE);
}

static void
clear_text (gpointer data)
{
  MillAvroSchemaText *text = data;

  g_free ((char *) text->name);
  g_free ((char *) text->text);
}

static Fetch
begin_fetch (MillAvroRegistry *registry, GCancellable *cancellable)
{
  Fetch fetch = { registry, cancellable, g_array_new (FALSE, FALSE, sizeof (MillAvroSchemaText)), 0,
                  g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };

  g_array_set_clear_func (fetch.texts, clear_text);
  return fetch;
}

static void
fetch_clear (Fetch *fetch)
{
  g_array_unref (fetch->texts);
  g_hash_table_unref (fetch->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fetch, fetch_clear)

static void
add_text (Fetch *fetch, const Reply *reply, const char *text, gsize size_bytes)
{
  g_array_append_vals (
      fetch->texts,
      &(MillAvroSchemaText){ g_strdup (reply->name), g_memdup2 (text, size_bytes), size_bytes }, 1);
}

/* A subject is `:.context:name`; one with no context has that of @parent. */
static char *
qualify (const char *subject, const char *parent)
{
  const char *end = g_str_has_prefix (parent, ":.") ? strchr (parent + 2, ':') : NULL;

  if (!end || g_str_has_prefix (subject, ":."))
    return g_strdup (subject);
  return g_strdup_printf ("%.*s%s", (int) (end + 1 - parent), parent, subject);
}

static gboolean
ask_for_version (const Fetch *fetch,
                 const char *subject,
                 gint64 version,
                 Reply *reply,
                 GError **error)
{
  g_autofree char *escaped = escape (subject);
  g_autofree char *route
      = g_strdup_printf ("/subjects/%s/versions/%lld?deleted=true", escaped, (long long) version);

  return ask (fetch, route, reply, error);
}

static gboolean add_schema (Fetch *fetch, const Reply *reply, const char *subject, GError **error);

static gboolean
add_reference (Fetch *fetch, const Reply *from, JsonNode *node, const char *parent, GError **error)
{
  JsonObject *reference = as_object (node);
  const char *name = get_text (reference, "name"), *own = get_text (reference, "subject");
  const gint64 version = get_number (reference, "version");

  if (!name || !own || version == 0)
    return fail_for_reply (from, error);
  if (!g_hash_table_add (fetch->names, g_strdup (name)))
    return TRUE;
  if (g_hash_table_size (fetch->names) > MILL_LIMIT_SCHEMA_REFERENCES
      || fetch->text_bytes > MILL_LIMIT_SCHEMA_BYTES)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                   _ ("%s: the schema refers to more than the limit of %d schemas or %d MiB"),
                   from->name, MILL_LIMIT_SCHEMA_REFERENCES, (int) (MILL_LIMIT_SCHEMA_BYTES >> 20));
      return FALSE;
    }

  g_autofree char *subject = qualify (own, parent);
  g_auto (Reply) reply = { 0 };

  return ask_for_version (fetch, subject, version, &reply, error)
         && add_schema (fetch, &reply, subject, error);
}

static gboolean
add_schema (Fetch *fetch, const Reply *reply, const char *subject, GError **error)
{
  const char *text = get_text (reply->object, "schema");
  const char *language = get_text (reply->object, "schemaType");

  if (reply->status != 200 || !text)
    return fail_for_reply (reply, error);
  if (language && g_ascii_strcasecmp (language, "AVRO") != 0)
    {
      g_autofree char *quoted = mill_message_quote (language, -1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("%s: the schema's type is %s, not Avro"),
                   reply->name, quoted);
      return FALSE;
    }

  JsonArray *references = get_array (reply->object, "references");

  fetch->text_bytes += strlen (text);
  for (guint i = 0; references && i < json_array_get_length (references); i++)
    if (!add_reference (fetch, reply, json_array_get_element (references, i), subject, error))
      return FALSE;
  add_text (fetch, reply, text, strlen (text));
  return TRUE;
}

/* Whether the producer applied @rule to the bytes, so that a consumer has to undo it. */
static gboolean
hides_values (JsonObject *rule, gboolean is_encoding)
{
  JsonNode *disabled = rule ? json_object_get_member (rule, "disabled") : NULL;
  const char *type = get_text (rule, "type");

  if (!type || (disabled && JSON_NODE_HOLDS_VALUE (disabled) && json_node_get_boolean (disabled)))
    return FALSE;
  return g_ascii_strncasecmp (type, "ENCRYPT", strlen ("ENCRYPT")) == 0
         || (is_encoding && g_strcmp0 (get_text (rule, "kind"), "CONDITION") != 0);
}

/* An encrypted field is a valid string or bytes, so nothing else would notice. */
static gboolean
check_rules (const Reply *reply, GError **error)
{
  static const char *const lists[] = { "domainRules", "encodingRules" };
  JsonObject *rule_set
      = reply->object ? as_object (json_object_get_member (reply->object, "ruleSet")) : NULL;

  for (guint list = 0; list < G_N_ELEMENTS (lists); list++)
    {
      JsonArray *rules = get_array (rule_set, lists[list]);

      for (guint i = 0; rules && i < json_array_get_length (rules); i++)
        {
          JsonObject *rule = as_object (json_array_get_element (rules, i));

          if (!hides_values (rule, list == 1))
            continue;

          g_autofree char *type = mill_message_quote (get_text (rule, "type"), -1);
          g_set_error (
              error, MILL_ERROR, MILL_ERROR_FAILED,
              _ ("%s: the schema has a rule of the type %s, so its messages are encrypted or encoded, which cannot be undone here; to read them as they are, give the schema with writer-schemas"),
              reply->name, type);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
fail_unknown (const char *id, GError **error)
{
  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("the registry has no schema with the id %s"),
               id);
  return FALSE;
}

static gboolean
fetch_from_confluent (Fetch *fetch, const char *id, gboolean is_guid, GError **error)
{
  const char *subject = fetch->registry->settings->subject;
  g_autofree char *escaped = escape (is_guid ? "" : subject);
  g_autofree char *route = g_strconcat ("/schemas/", is_guid ? "guids/" : "ids/", id,
                                        *escaped ? "?subject=" : "", escaped, NULL);
  g_auto (Reply) reply = { 0 };

  if (!ask (fetch, route, &reply, error))
    return FALSE;

  /* Any other 404 is that of a wrong URL or of a proxy, and says nothing about the id. */
  if (reply.status == 404 && get_number (reply.object, "error_code") == SCHEMA_NOT_FOUND)
    return fail_unknown (id, error);

  /* The registry may have found the id in another context than the one that was asked for. */
  const char *own = get_text (reply.object, "subject");
  return check_rules (&reply, error)
         && add_schema (fetch, &reply, own && g_str_has_prefix (own, ":.") ? own : subject, error);
}

static gboolean
fetch_from_schema_repo (Fetch *fetch, const char *id, GError **error)
{
  g_autofree char *escaped = escape (fetch->registry->settings->subject);
  g_autofree char *subject_route = g_strconcat ("/", escaped, NULL);
  g_autofree char *route = g_strconcat (subject_route, "/id/", id, NULL);
  g_auto (Reply) reply = { 0 };

  if (!ask (fetch, route, &reply, error))
    return FALSE;
  if (reply.status == 200)
    {
      add_text (fetch, &reply, g_bytes_get_data (reply.body, NULL), g_bytes_get_size (reply.body));
      return TRUE;
    }

  /* A wrong URL or subject is a 404 too. */
  if (reply.status == 404 && !ask (fetch, subject_route, &reply, error))
    return FALSE;
  return reply.status == 200 ? fail_unknown (id, error) : fail_for_reply (&reply, error);
}

GArray *
mill_avro_registry_fetch (MillAvroRegistry *registry,
                          const MillAvroId *id,
                          GCancellable *cancellable,
                          GError **error)
{
  g_auto (Fetch) fetch = begin_fetch (registry, cancellable);
  g_autofree char *text = mill_avro_id_to_string (id);

  if (registry->is_schema_repo
          ? fetch_from_schema_repo (&fetch, text, error)
          : fetch_from_confluent (&fetch, text, id->kind == MILL_AVRO_ID_GUID, error))
    return g_array_ref (fetch.texts);
  return NULL;
}

gboolean
mill_avro_registry_find_subject (MillAvroRegistry *registry,
                                 const MillAvroId *id,
                                 char **subject,
                                 GCancellable *cancellable,
                                 GError **error)
{
  g_autofree char *text = mill_avro_id_to_string (id),
                  *context = escape (registry->settings->subject);
  g_autofree char *route = g_strconcat ("/schemas/ids/", text, "/subjects",
                                        *context ? "?subject=" : "", context, NULL);
  g_auto (Reply) reply = { 0 };

  *subject = NULL;
  if (registry->is_schema_repo || id->kind != MILL_AVRO_ID_NUMBER)
    return TRUE;
  if (!ask (&(Fetch){ registry, cancellable }, route, &reply, error))
    return FALSE;
  if (reply.status == 200 && reply.array && json_array_get_length (reply.array) == 1)
    *subject = g_strdup (mill_json_get_string (json_array_get_element (reply.array, 0)));
  return TRUE;
}

static gboolean
fetch_version (Fetch *fetch,
               const char *subject,
               gint64 version,
               MillAvroVersionFunc func,
               gpointer user_data,
               GError **error)
{
  g_auto (Reply) reply = { 0 };

  if (!ask_for_version (fetch, subject, version, &reply, error))
    return FALSE;
  if (reply.status != 200
      || g_ascii_strcasecmp (get_text (reply.object, "schemaType") ?: "AVRO", "AVRO") != 0)
    return TRUE;
  if (!add_schema (fetch, &reply, subject, error))
    return FALSE;

  const gint64 number = get_number (reply.object, "id");
  const MillAvroId id = mill_avro_id_for_number ((gint32) number);

  func (fetch->texts, number > 0 && number <= G_MAXINT32 && check_rules (&reply, NULL) ? &id : NULL,
        user_data);
  return TRUE;
}

gboolean
mill_avro_registry_fetch_versions (MillAvroRegistry *registry,
                                   const char *subject,
                                   MillAvroVersionFunc func,
                                   gpointer user_data,
                                   GCancellable *cancellable,
                                   GError **error)
{
  g_autofree char *escaped = escape (subject);
  g_autofree char *route = g_strconcat ("/subjects/", escaped, "/versions?deleted=true", NULL);
  g_auto (Reply) reply = { 0 };

  if (registry->is_schema_repo)
    return TRUE;
  if (!ask (&(Fetch){ registry, cancellable }, route, &reply, error))
    return FALSE;
  for (guint i = 0; reply.status == 200 && reply.array && i < json_array_get_length (reply.array);
       i++)
    {
      g_auto (Fetch) fetch = begin_fetch (registry, cancellable);

      if (!fetch_version (&fetch, subject,
                          mill_json_get_integer (json_array_get_element (reply.array, i), 0), func,
                          user_data, error))
        return FALSE;
    }
  return TRUE;
}
