/* Schema text into types. Whatever leaves the bytes' meaning clear is tolerated: odd or missing
 * names, bad defaults, a name that is used before it is defined or defined twice. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-calendar.h"
#include "mill-avro-logical.h"
#include "mill-avro-marks.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"

/* Fewer members than this are searched one by one. */
#define FEW_MEMBERS 8

/* A use of a name that is not defined yet. @type is filled in at the end. */
typedef struct
{
  MillAvroType *type;
  const char *written;
  const MillAvroSchemaText *text;
  const MillJsonNode *node;
} Forward;

typedef struct
{
  MillAvroSchema *schema;
  MillAvroParseFlags flags;
  const MillAvroCalendar *calendar;
  const MillAvroSchemaText *text;
  GHashTable *named;
  GArray *forwards;
  GPtrArray *unions;
  const MillAvroType *primitives[MILL_AVRO_STRING + 1];
  GError **error;
} Parser;

static const MillAvroType *parse_type (Parser *parser, const MillJsonNode *node, const char *space);

static void
prefix_place (Parser *parser, const char *at)
{
  mill_json_prefix_error (parser->error, parser->text->text, 1, at);
  g_prefix_error (parser->error, "%s: ", parser->text->name);
}

G_GNUC_PRINTF (3, 4)
static gpointer
fail (Parser *parser, const MillJsonNode *node, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (parser->error,
                     g_error_new_valist (MILL_ERROR, MILL_ERROR_DATA, format, arguments));
  va_end (arguments);
  prefix_place (parser, mill_json_node_get_start (node));
  return NULL;
}

static const char *
keep_string (Parser *parser, const MillJsonNode *node)
{
  if (!node || node->kind != MILL_JSON_STRING)
    return NULL;
  return mill_avro_schema_keep (parser->schema, mill_json_node_dup_string (node));
}

static const char *
get_string (Parser *parser, const MillJsonNode *object, const char *name)
{
  return keep_string (parser, mill_json_node_get_member (object, name));
}

static const MillJsonNode *
require (Parser *parser, const MillJsonNode *object, const char *name, gboolean is_list)
{
  const MillJsonNode *member = mill_json_node_get_member (object, name);

  if (!member)
    return fail (parser, object, _ ("the schema lacks “%s” here"), name);
  if (is_list && member->kind != MILL_JSON_ARRAY)
    return fail (parser, member, _ ("“%s” must be a list"), name);
  return member;
}

static const char *
qualify (Parser *parser, const char *name, const char *space)
{
  if (strchr (name, '.'))
    return name + (name[0] == '.');
  return *space ? mill_avro_schema_keep (parser->schema, g_strconcat (space, ".", name, NULL))
                : name;
}

static const char *
get_short_name (const char *full_name)
{
  const char *dot = strrchr (full_name, '.');

  return dot ? dot + 1 : full_name;
}

static const char *const *
parse_aliases (Parser *parser, const MillJsonNode *object)
{
  static const char *const none[] = { NULL };
  const MillJsonNode *list = mill_json_node_get_member (object, "aliases");

  if (!list || list->kind != MILL_JSON_ARRAY)
    return none;

  const char **aliases = mill_avro_schema_keep (parser->schema, g_new0 (char *, list->length + 1));
  const MillJsonNode *node = list + 1;
  for (guint32 i = 0, n = 0; i < list->length; i++, node = mill_json_node_next (node))
    n += (aliases[n] = keep_string (parser, node)) != NULL;
  return aliases;
}

static MillAvroType *
define (Parser *parser, MillAvroKind kind, const MillJsonNode *node, const char *space)
{
  MillAvroType *type = mill_avro_schema_add_type (parser->schema, kind);
  const char *name = get_string (parser, node, "name");
  const char *own_space = get_string (parser, node, "namespace");

  type->full_name = qualify (parser, name ? name : "", own_space ? own_space : space);
  type->name = get_short_name (type->full_name);
  type->aliases = parse_aliases (parser, node);
  type->doc = get_string (parser, node, "doc");
  type->json = node;
  g_hash_table_insert (parser->named, (gpointer) type->full_name, type);
  return type;
}

static void
prepare_members (Parser *parser, MillAvroType *type, guint n_members)
{
  if (n_members < FEW_MEMBERS)
    return;
  type->members = g_hash_table_new (g_str_hash, g_str_equal);
  g_ptr_array_add (parser->schema->tables, type->members);
}

static void
add_member (MillAvroType *type, const char *name)
{
  type->n_members++;
  if (type->members)
    g_hash_table_insert (type->members, (gpointer) name, GUINT_TO_POINTER (type->n_members));
}

static gboolean
names_logical_type (const MillAvroType *type)
{
  for (guint i = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    if (names_logical_type (type->branches[i]))
      return TRUE;
  return type->is_marked || (type->json && mill_json_node_get_member (type->json, "logicalType"));
}

/* A common slip, after which every reader gives the raw values. */
static void
check_logical_type_is_not_on (Parser *parser, const MillAvroField *field)
{
  if (parser->schema->warning || (parser->flags & MILL_AVRO_RAW_LOGICAL_TYPES)
      || !mill_json_node_get_member (field->json, "logicalType")
      || names_logical_type (field->type))
    return;

  g_autofree char *name = mill_message_quote (field->name, -1);
  parser->schema->warning = mill_avro_schema_keep (
      parser->schema,
      g_strdup_printf (
          _ ("logicalType stands on the field %s and not on its type, so it has no effect and the values are raw; to apply it, give a reader’s schema that has it on the type"),
          name));
}

static gboolean
parse_field (Parser *parser,
             MillAvroType *record,
             MillAvroField *field,
             const MillJsonNode *node,
             const char *space)
{
  const char *name = get_string (parser, node, "name");

  if (!name)
    return fail (parser, node, _ ("a field must be an object with a “name” and a “type”")) != NULL;

  const MillJsonNode *type = require (parser, node, "type", FALSE);
  if (!type || !(field->type = parse_type (parser, type, space)))
    return FALSE;

  /* Two fields of one name both keep their values: the later is named for its position. */
  while (mill_avro_type_find_member (record, name) >= 0)
    name = mill_avro_schema_keep (parser->schema,
                                  g_strdup_printf ("%s_%u", name, record->n_members));
  field->name = name;
  field->json = node;
  field->plain_name_bytes = strpbrk (name, "\"\\\n") ? 0 : strlen (name);
  field->doc = get_string (parser, node, "doc");
  field->aliases = parse_aliases (parser, node);
  field->default_value = mill_json_node_get_member (node, "default");
  add_member (record, name);
  check_logical_type_is_not_on (parser, field);
  return TRUE;
}

static const MillAvroType *
parse_record (Parser *parser, const MillJsonNode *node, const char *outer_space)
{
  const MillJsonNode *list = require (parser, node, "fields", TRUE);

  if (!list)
    return NULL;

  MillAvroType *type = define (parser, MILL_AVRO_RECORD, node, outer_space);
  MillAvroField *fields
      = mill_avro_schema_keep (parser->schema, g_new0 (MillAvroField, list->length));
  g_autofree char *space
      = g_strndup (type->full_name, (gsize) MAX (type->name - type->full_name - 1, 0));

  type->fields = fields;
  prepare_members (parser, type, list->length);
  node = list + 1;
  for (guint32 i = 0; i < list->length; i++, node = mill_json_node_next (node))
    if (!parse_field (parser, type, &fields[i], node, space))
      return NULL;
  if (!(parser->flags & MILL_AVRO_RAW_LOGICAL_TYPES))
    {
      mill_avro_logical_detect_datarush (type);
      mill_avro_marks_read (type);
    }
  return type;
}

static const MillAvroType *
parse_enum (Parser *parser, const MillJsonNode *node, const char *space)
{
  const MillJsonNode *list = require (parser, node, "symbols", TRUE);

  if (!list)
    return NULL;

  MillAvroType *type = define (parser, MILL_AVRO_ENUM, node, space);
  const char **symbols = mill_avro_schema_keep (parser->schema, g_new0 (char *, list->length + 1));

  type->symbols = symbols;
  type->default_symbol = get_string (parser, node, "default");
  prepare_members (parser, type, list->length);
  for (guint32 i = 0; i < list->length; i++)
    {
      if (!(symbols[i] = keep_string (parser, list + 1 + i)))
        return fail (parser, list + 1 + i, _ ("an enum's symbols must be strings"));
      add_member (type, symbols[i]);
    }
  return type;
}

static void
apply_calendar (Parser *parser, MillAvroType *type)
{
  if (!parser->calendar || !mill_avro_calendar_affects (parser->calendar, type))
    return;
  if (!parser->schema->calendar)
    parser->schema->calendar = mill_avro_calendar_copy (parser->calendar);
  type->calendar = parser->schema->calendar;
  if (type->logical == MILL_AVRO_TIMESTAMP && type->calendar->is_wall_clock)
    type->logical = MILL_AVRO_LOCAL_TIMESTAMP;
}

static const MillAvroType *
annotate (Parser *parser, MillAvroType *type, const MillJsonNode *node)
{
  type->json = node->kind == MILL_JSON_OBJECT ? node : NULL;
  if (!(parser->flags & MILL_AVRO_RAW_LOGICAL_TYPES))
    {
      mill_avro_logical_read (type, node);
      mill_avro_marks_read (type);
      apply_calendar (parser, type);
    }
  if ((parser->flags & MILL_AVRO_BINARY_AS_STRING) && type->logical == MILL_AVRO_PLAIN
      && (type->kind == MILL_AVRO_BYTES || type->kind == MILL_AVRO_FIXED))
    type->logical = MILL_AVRO_TEXT;
  return type;
}

static const MillAvroType *
parse_fixed (Parser *parser, const MillJsonNode *node, const char *space)
{
  const MillJsonNode *size = require (parser, node, "size", FALSE);
  gint64 size_bytes;

  if (!size)
    return NULL;
  if (!mill_json_node_get_integer (size, &size_bytes) || size_bytes < 0 || size_bytes > G_MAXINT32)
    return fail (parser, size, _ ("the size of a fixed must be a whole number from 0 to %d"),
                 G_MAXINT32);

  MillAvroType *type = define (parser, MILL_AVRO_FIXED, node, space);
  type->size_bytes = (gsize) size_bytes;
  return annotate (parser, type, node);
}

static const MillAvroType *
parse_collection (Parser *parser, MillAvroKind kind, const MillJsonNode *node, const char *space)
{
  const MillJsonNode *item
      = require (parser, node, kind == MILL_AVRO_MAP ? "values" : "items", FALSE);
  MillAvroType *type = mill_avro_schema_add_type (parser->schema, kind);

  type->json = node;
  if (!item || !(type->item = parse_type (parser, item, space)))
    return NULL;
  if (!(parser->flags & MILL_AVRO_RAW_LOGICAL_TYPES))
    mill_avro_marks_read (type);
  return type;
}

static const MillAvroType *
parse_union (Parser *parser, const MillJsonNode *list, const char *space)
{
  MillAvroType *type = mill_avro_schema_add_type (parser->schema, MILL_AVRO_UNION);
  const MillAvroType **branches
      = mill_avro_schema_keep (parser->schema, g_new0 (MillAvroType *, list->length));
  const MillJsonNode *node = list + 1;

  g_ptr_array_add (parser->unions, type);
  type->branches = branches;
  type->n_members = list->length;
  for (guint32 i = 0; i < list->length; i++, node = mill_json_node_next (node))
    {
      if (!(branches[i] = parse_type (parser, node, space)))
        return NULL;
      if (branches[i]->kind == MILL_AVRO_UNION)
        return fail (parser, node, _ ("a union may not directly hold another union"));
    }
  return type;
}

/* @node is the name itself, or an object that has it as its type. */
static const MillAvroType *
parse_name (Parser *parser, const MillJsonNode *name, const MillJsonNode *node, const char *space)
{
  for (MillAvroKind kind = MILL_AVRO_NULL; kind <= MILL_AVRO_STRING; kind++)
    if (mill_json_node_equals (name, mill_avro_kind_get_name (kind)))
      {
        if (node == name && parser->primitives[kind])
          return parser->primitives[kind];

        const MillAvroType *type
            = annotate (parser, mill_avro_schema_add_type (parser->schema, kind), node);
        if (node == name)
          parser->primitives[kind] = type;
        return type;
      }

  const char *written = keep_string (parser, name), *full_name = qualify (parser, written, space);
  const MillAvroType *known = g_hash_table_lookup (parser->named, full_name);
  if (known || (known = g_hash_table_lookup (parser->named, written)))
    return known;

  Forward forward = { mill_avro_schema_add_type (parser->schema, MILL_AVRO_RECORD), written,
                      parser->text, name };
  forward.type->full_name = full_name;
  g_array_append_val (parser->forwards, forward);
  return forward.type;
}

static const MillAvroType *
parse_type (Parser *parser, const MillJsonNode *node, const char *space)
{
  if (node->kind == MILL_JSON_STRING)
    return parse_name (parser, node, node, space);
  if (node->kind == MILL_JSON_ARRAY)
    return parse_union (parser, node, space);
  if (node->kind != MILL_JSON_OBJECT)
    return fail (parser, node, _ ("a type must be a name in quotes, an object or a list"));

  const MillJsonNode *kind = require (parser, node, "type", FALSE);
  if (!kind)
    return NULL;
  if (kind->kind != MILL_JSON_STRING)
    return parse_type (parser, kind, space);
  if (mill_json_node_equals (kind, "record") || mill_json_node_equals (kind, "error"))
    return parse_record (parser, node, space);
  if (mill_json_node_equals (kind, "enum"))
    return parse_enum (parser, node, space);
  if (mill_json_node_equals (kind, "fixed"))
    return parse_fixed (parser, node, space);
  if (mill_json_node_equals (kind, "array"))
    return parse_collection (parser, MILL_AVRO_ARRAY, node, space);
  if (mill_json_node_equals (kind, "map"))
    return parse_collection (parser, MILL_AVRO_MAP, node, space);
  return parse_name (parser, kind, node, space);
}

static gboolean
looks_like_idl (const MillAvroSchemaText *text)
{
  static const char *const words[]
      = { "protocol", "namespace", "schema", "import", "record", "enum", "fixed", "error", NULL };
  const char *const end = text->text + text->size_bytes, *const start
                                                         = mill_json_skip_space (text->text, end);
  const char *at = start + (start < end && *start == '@');

  while (at < end && g_ascii_isalpha (*at))
    at++;

  g_autofree char *word = g_strndup (start, (gsize) (at - start));

  return at < end
         && (*word == '@' ? word[1] != '\0'
                          : g_strv_contains (words, word) && g_ascii_isspace (*at));
}

/* What to say of a text that is often taken for a schema, or NULL. @root is NULL if it is not JSON.
 */
static const char *
recognize (const MillAvroSchemaText *text, const MillJsonNode *root)
{
  if (!root)
    return looks_like_idl (text) ? _ (
               "this is Avro IDL (.avdl), not a schema; “avro-tools idl2schemata FILE” makes a schema file of each of its types")
                                 : NULL;
  if (mill_json_node_get_member (root, "type"))
    return NULL;
  if (mill_json_node_get_member (root, "protocol"))
    return _ (
        "this is an Avro protocol (.avpr), not a schema; put the record that the data has, with its namespace and the types that it uses, from the list “types” into a file of its own");
  if (mill_json_node_get_member (root, "schema"))
    return _ (
        "this is a schema registry’s reply, which has the schema in its member “schema”; take that out with “jq -r .schema FILE”, or add /schema to the registry’s URL");
  return NULL;
}

/* The schema keeps a copy of the text and its nodes, which its defaults point to. */
static const MillAvroType *
parse_document (Parser *parser, const MillAvroSchemaText *original)
{
  g_auto (MillJsonReader) json = { 0 };

  if (original->size_bytes > MILL_LIMIT_SCHEMA_BYTES)
    {
      g_set_error (parser->error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("%s: the schema text is longer than the limit of %d MiB"), original->name,
                   (int) (MILL_LIMIT_SCHEMA_BYTES >> 20));
      return NULL;
    }

  MillAvroSchemaText *text
      = mill_avro_schema_keep (parser->schema, g_memdup2 (original, sizeof *original));
  text->text = text->size_bytes ? mill_avro_schema_keep (parser->schema,
                                                         g_memdup2 (text->text, text->size_bytes))
                                : "";
  parser->text = text;
  parser->schema->text_bytes += text->size_bytes;

  const MillJsonNode *root
      = mill_json_read_whole (&json, text->text, text->size_bytes, parser->error);
  const char *other = recognize (text, root);

  if (other)
    {
      g_clear_error (parser->error);
      g_set_error (parser->error, MILL_ERROR, MILL_ERROR_DATA, "%s: %s", text->name, other);
      return NULL;
    }
  if (!root)
    {
      prefix_place (parser, json.fault);
      return NULL;
    }
  mill_avro_schema_keep (parser->schema, g_steal_pointer (&json.nodes.data));
  parser->schema->json = root;
  parser->schema->json_text = text->text;
  parser->schema->json_text_bytes = text->size_bytes;
  return parse_type (parser, root, "");
}

static void
fail_unknown_name (Parser *parser, const Forward *forward)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *quoted = mill_message_quote (forward->written, -1);
  const char *nearest = NULL;
  GHashTableIter iter;
  gpointer name;

  for (MillAvroKind kind = MILL_AVRO_NULL; kind <= MILL_AVRO_STRING; kind++)
    g_ptr_array_add (names, (gpointer) mill_avro_kind_get_name (kind));
  g_hash_table_iter_init (&iter, parser->named);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    {
      g_ptr_array_add (names, name);
      if (strcmp (get_short_name (name), get_short_name (forward->written)) == 0)
        nearest = name;
    }
  g_ptr_array_add (names, NULL);

  parser->text = forward->text;
  if (nearest
      || (nearest
          = mill_message_find_nearest (forward->written, (const char *const *) names->pdata)))
    {
      g_autofree char *suggestion = mill_message_quote (nearest, -1);
      fail (parser, forward->node, _ ("the type %s is not defined; did you mean %s?"), quoted,
            suggestion);
    }
  else
    fail (
        parser, forward->node,
        _ ("the type %s is not defined; if another schema file defines it, name that in schema-imports"),
        quoted);
}

static gboolean
fill_forwards (Parser *parser)
{
  for (guint i = 0; i < parser->forwards->len; i++)
    {
      const Forward *forward = &g_array_index (parser->forwards, Forward, i);
      const MillAvroType *type = g_hash_table_lookup (parser->named, forward->type->full_name);

      if (!type && !(type = g_hash_table_lookup (parser->named, forward->written)))
        {
          fail_unknown_name (parser, forward);
          return FALSE;
        }
      /* The copy's @declared is the original, which is what identifies a type. */
      *forward->type = *type;
    }
  return TRUE;
}

static const char *
get_short_label (const MillAvroType *type)
{
  return type->name ? type->name : mill_avro_kind_get_name (type->kind);
}

/* Only once every name is defined. */
static void
name_branches (Parser *parser, MillAvroType *type)
{
  const char **names = mill_avro_schema_keep (parser->schema, g_new0 (char *, type->n_members + 1));
  g_autoptr (GHashTable) counts = NULL;

  if (type->n_members > 2 || mill_avro_type_find_null_branch (type) < 0)
    counts = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < type->n_members; i++)
    {
      const MillAvroType *branch = type->branches[i];

      names[i] = get_short_label (branch);
      type->n_record_branches
          += branch->kind == MILL_AVRO_RECORD && branch->logical == MILL_AVRO_PLAIN;
      if (counts)
        g_hash_table_insert (counts, (gpointer) names[i],
                             GINT_TO_POINTER (1 + g_hash_table_contains (counts, names[i])));
    }
  for (guint i = 0; counts && i < type->n_members; i++)
    if (GPOINTER_TO_INT (g_hash_table_lookup (counts, names[i])) > 1)
      names[i] = mill_avro_type_get_label (type->branches[i]);
  type->branch_names = names;
}

MillAvroSchema *
mill_avro_schema_parse (const MillAvroSchemaText *text,
                        const MillAvroSchemaText *imports,
                        guint n_imports,
                        MillAvroParseFlags flags,
                        GError **error)
{
  g_autoptr (MillAvroSchema) schema = mill_avro_schema_new ();
  g_autoptr (GHashTable) named = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) forwards = g_array_new (FALSE, FALSE, sizeof (Forward));
  g_autoptr (GPtrArray) unions = g_ptr_array_new ();
  Parser parser
      = { schema,           flags,         text->calendar, .named = named, .forwards = forwards,
          .unions = unions, .error = error };

  for (guint i = 0; i < n_imports; i++)
    if (!parse_document (&parser, &imports[i]))
      return NULL;
  if (!(schema->root = parse_document (&parser, text)) || !fill_forwards (&parser))
    return NULL;

  schema->text = mill_avro_schema_text_new_identity (
      &(MillAvroSchemaText){ NULL, text->text, text->size_bytes, schema->calendar });

  /* DataRush's root record is always the row, whatever its fields are called. */
  if (schema->root->kind == MILL_AVRO_RECORD)
    {
      ((MillAvroType *) schema->root)->logical = MILL_AVRO_PLAIN;
      ((MillAvroType *) schema->root)->is_marked = FALSE;
    }
  for (guint i = 0; i < unions->len; i++)
    name_branches (&parser, unions->pdata[i]);
  return g_steal_pointer (&schema);
}
