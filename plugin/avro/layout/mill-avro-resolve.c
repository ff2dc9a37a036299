#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-from-json.h"
#include "mill-avro-logical.h"
#include "mill-avro-marks.h"
#include "mill-avro-resolve.h"
#include "mill-error-path.h"
#include "mill-error.h"
#include "mill-limits.h"

typedef struct
{
  const MillAvroType *writer;
  const MillAvroType *reader;
} Pair;

typedef struct
{
  MillAvroSchema *schema;
  /* From a pair of records to their resolved type, which recursion may reach before it is whole. */
  GHashTable *records;
  Pair roots;
  MillAvroResolveFlags flags;
  guint depth;
  GString *error_path;
} Resolver;

static const MillAvroType *resolve (Resolver *resolver,
                                    const MillAvroType *writer,
                                    const MillAvroType *reader,
                                    GError **error);

static guint
hash_pair (gconstpointer data)
{
  const Pair *pair = data;

  return g_direct_hash (pair->writer) * 31 + g_direct_hash (pair->reader);
}

static gboolean
pairs_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Pair)) == 0;
}

static gpointer
fail_mismatch (const MillAvroType *writer, const MillAvroType *reader, GError **error)
{
  g_autofree char *written = mill_avro_type_describe (writer),
                  *read = mill_avro_type_describe (reader);

  if (writer->kind == reader->kind && writer->name && strcmp (writer->name, reader->name) != 0)
    g_set_error (
        error, MILL_ERROR, MILL_ERROR_DATA,
        _ ("the writer's %s cannot be read as the reader's %s; if it was renamed, list the old name in its aliases"),
        written, read);
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the writer's %s cannot be read as the reader's %s"), written, read);
  return NULL;
}

/* Whether an alias of @reader is the full name of @writer. One with no dot is in the namespace of
 * @reader, and one that starts with a dot is in none. */
static gboolean
is_renamed (const MillAvroType *writer, const MillAvroType *reader)
{
  const gsize space_bytes = (gsize) (reader->name - reader->full_name);

  for (const char *const *alias = reader->aliases; *alias; alias++)
    if (strchr (*alias, '.') ? strcmp (*alias + (**alias == '.'), writer->full_name) == 0
                             : strncmp (writer->full_name, reader->full_name, space_bytes) == 0
                                   && strcmp (*alias, writer->full_name + space_bytes) == 0)
      return TRUE;
  return FALSE;
}

/* Names match without their namespaces, as the specification has it. */
static gboolean
names_match (const MillAvroType *writer, const MillAvroType *reader)
{
  return !reader->name || strcmp (writer->name, reader->name) == 0 || is_renamed (writer, reader)
         || g_strv_contains (reader->aliases, writer->name);
}

static gboolean
is_promoted (MillAvroKind from, MillAvroKind to)
{
  return (from >= MILL_AVRO_INT && from < to && to <= MILL_AVRO_DOUBLE)
         || (from == MILL_AVRO_STRING && to == MILL_AVRO_BYTES)
         || (from == MILL_AVRO_BYTES && to == MILL_AVRO_STRING);
}

static gboolean
has_meaning (const MillAvroType *type)
{
  return type->kind != MILL_AVRO_RECORD && type->logical != MILL_AVRO_PLAIN
         && type->logical != MILL_AVRO_TEXT;
}

/* A schema that someone wrote by hand rarely has a writer's mark, so there an instant may stand for
 * a local timestamp, and the other way round. */
static gboolean
mean_the_same (const MillAvroType *writer, const MillAvroType *reader)
{
  if (writer->logical == reader->logical)
    return writer->logical != MILL_AVRO_DECIMAL || writer->scale == reader->scale;
  return (writer->is_marked || writer->calendar || reader->is_marked)
         && (writer->logical == MILL_AVRO_TIMESTAMP || writer->logical == MILL_AVRO_LOCAL_TIMESTAMP)
         && (reader->logical == MILL_AVRO_TIMESTAMP
             || reader->logical == MILL_AVRO_LOCAL_TIMESTAMP);
}

/* Whether the two agree without a look inside. Where both have a logical type, taking the same
 * number for another meaning or scale would give a wrong value. */
static gboolean
matches (const MillAvroType *writer, const MillAvroType *reader)
{
  if (has_meaning (writer) && has_meaning (reader) && !mean_the_same (writer, reader))
    return FALSE;
  if (writer->kind != reader->kind)
    return is_promoted (writer->kind, reader->kind);
  return writer->size_bytes == reader->size_bytes && names_match (writer, reader);
}

/* The names of two roots need not match: tools make them up, as Spark's `topLevelRecord`. */
static gboolean
are_roots (const Resolver *resolver, const MillAvroType *writer, const MillAvroType *reader)
{
  return writer->declared == resolver->roots.writer && reader->declared == resolver->roots.reader
         && writer->kind == reader->kind
         && (writer->kind == MILL_AVRO_RECORD || writer->kind == MILL_AVRO_ENUM);
}

/* How a branch of the reader's suits a type of the writer's, the best last. */
typedef enum
{
  RANK_NONE,
  RANK_PROMOTION,
  RANK_SAME_KIND,
  RANK_SAME_FULL_NAME,
  RANK_ALIAS,
} Rank;

/* Whether the writer's union still has a type under the name of @branch. */
static gboolean
keeps_name (const MillAvroType *siblings, const MillAvroType *branch, const MillAvroType *reader)
{
  const MillAvroType *namesake = NULL;

  for (guint i = 0; siblings && i < siblings->n_members; i++)
    if (g_strcmp0 (siblings->branches[i]->full_name, branch->full_name) == 0)
      namesake = siblings->branches[i];
  for (guint i = 0; namesake && i < reader->n_members; i++)
    if (reader->branches[i] != branch && reader->branches[i]->name
        && is_renamed (namesake, reader->branches[i]))
      return FALSE;
  return namesake != NULL;
}

/* @siblings is the union that @writer is a branch of, or NULL. */
static Rank
rank_branch (const Resolver *resolver,
             const MillAvroType *writer,
             const MillAvroType *siblings,
             const MillAvroType *branch,
             const MillAvroType *reader)
{
  if (!matches (writer, branch))
    return are_roots (resolver, writer, branch) ? RANK_PROMOTION : RANK_NONE;
  if (branch->kind != writer->kind)
    return RANK_PROMOTION;
  if (!branch->name || strcmp (branch->full_name, writer->full_name) == 0)
    return RANK_SAME_FULL_NAME;
  return is_renamed (writer, branch) && !keeps_name (siblings, branch, reader) ? RANK_ALIAS
                                                                               : RANK_SAME_KIND;
}

static MillAvroType *
add_like (Resolver *resolver, const MillAvroType *reader)
{
  MillAvroType *type = mill_avro_schema_add_type (resolver->schema, reader->kind);

  *type = *reader;
  type->members = NULL;
  return type;
}

/* Turns @type into one that fails when a value has it. */
static void
make_mismatch (Resolver *resolver,
               MillAvroType *type,
               const MillAvroType *writer,
               const GError *error)
{
  *type = (MillAvroType){ .kind = MILL_AVRO_MISMATCH,
                          .wire = MILL_AVRO_MISMATCH,
                          .declared = writer->declared };
  type->complaint = mill_avro_schema_keep (resolver->schema, g_strdup (error->message));
}

static const MillAvroType *
add_constant (Resolver *resolver, const MillAvroField *field, GError **error)
{
  g_auto (MillBuffer) bytes = { 0 };

  mill_buffer_reserve (&bytes, 1);
  if (!mill_avro_encode_default (field, &bytes, error))
    {
      g_prefix_error (error,
                      _ ("the writer lacks this field, and the reader's default is wrong: "));
      return NULL;
    }

  MillAvroType *type = mill_avro_schema_add_type (resolver->schema, MILL_AVRO_CONSTANT);
  type->item = field->type;
  type->declared = field->type->declared;
  type->size_bytes = bytes.size_bytes;
  type->constant = mill_avro_schema_keep (resolver->schema, g_steal_pointer (&bytes.data));
  return type;
}

/* @type is a union that belongs to @field alone. */
static void
replace_null (Resolver *resolver, const MillAvroType *type, const MillAvroField *field)
{
  if (type->kind != MILL_AVRO_UNION || !field->default_value
      || field->default_value->kind == MILL_JSON_NULL)
    return;

  const MillAvroType *constant = add_constant (resolver, field, NULL);
  for (guint i = 0; constant && i < type->n_members; i++)
    if (type->branches[i]->kind == MILL_AVRO_NULL)
      ((const MillAvroType **) type->branches)[i] = constant;
}

/* For each of the writer's fields, the reader's that has its name as an alias, or G_MAXUINT. Of
 * several, the last counts, as in Java. */
static guint *
find_renames (const MillAvroType *writer, const MillAvroType *reader)
{
  guint *renames = memset (g_new (guint, writer->n_members + 1), 0xff,
                           (writer->n_members + 1) * sizeof (guint));

  for (guint i = 0; i < reader->n_members; i++)
    for (const char *const *alias = reader->fields[i].aliases; *alias; alias++)
      {
        const int index = mill_avro_type_find_member (writer, *alias);
        const int own
            = index < 0 ? -1 : mill_avro_type_find_member (writer, reader->fields[i].name);

        /* A writer that has the same alias came after the renaming. */
        if (index >= 0 && index != own
            && (own < 0 || !g_strv_contains (writer->fields[own].aliases, *alias)))
          renames[index] = i;
      }
  return renames;
}

/* For each of the reader's fields, the writer's of an alias or else of that name, or G_MAXUINT.
 * Where the writer has both the old name and the new, and nothing renames the new one, Java fails.
 * Here the alias is then not needed. */
static guint *
pair_fields (const MillAvroType *writer, const MillAvroType *reader)
{
  guint *order = g_new (guint, reader->n_members + 1);
  g_autofree guint *renames = find_renames (writer, reader);
  g_autofree gboolean *is_taken = g_new0 (gboolean, writer->n_members + 1);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < reader->n_members; i++)
    {
      order[i] = G_MAXUINT;
      g_array_append_val (pending, i);
    }
  /* A field that keeps its name leaves its aliases to the fields of those names, and so on. */
  for (guint next = 0; next < pending->len; next++)
    {
      const guint i = g_array_index (pending, guint, next);
      const int own
          = i == G_MAXUINT ? -1 : mill_avro_type_find_member (writer, reader->fields[i].name);

      if (own < 0 || is_taken[own]
          || (renames[own] != G_MAXUINT && order[renames[own]] == G_MAXUINT))
        continue;
      is_taken[order[i] = (guint) own] = TRUE;
      for (const char *const *alias = reader->fields[i].aliases; *alias; alias++)
        g_array_append_vals (pending, &(int){ mill_avro_type_find_member (reader, *alias) }, 1);
    }

  for (guint i = 0; i < reader->n_members; i++)
    for (const char *const *alias = reader->fields[i].aliases; *alias && order[i] == G_MAXUINT;
         alias++)
      {
        const int index = mill_avro_type_find_member (writer, *alias);

        if (index >= 0 && renames[index] == i && !is_taken[index])
          is_taken[order[i] = (guint) index] = TRUE;
      }
  for (guint i = 0; i < reader->n_members; i++)
    {
      const int own = order[i] == G_MAXUINT
                          ? mill_avro_type_find_member (writer, reader->fields[i].name)
                          : -1;

      if (own >= 0 && !is_taken[own])
        order[i] = (guint) own;
    }
  return order;
}

static gboolean
resolve_field (Resolver *resolver,
               const MillAvroField *wanted,
               MillAvroField *field,
               GError **error)
{
  const MillAvroType *written = field->type;

  *field = *wanted;
  if (written)
    field->type = resolve (resolver, written, wanted->type, error);
  else if (wanted->default_value)
    field->type = add_constant (resolver, wanted, error);
  else
    {
      g_autofree char *type = mill_avro_type_describe (wanted->type);

      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("the writer lacks this field, and the reader's %s has no default"), type);
      field->type = NULL;
    }

  if (!field->type)
    mill_error_path_prepend_field (&resolver->error_path, wanted->name);
  else if (resolver->flags & MILL_AVRO_NULL_TAKES_DEFAULT)
    replace_null (resolver, field->type, wanted);
  return field->type != NULL;
}

static gboolean
resolve_fields (Resolver *resolver,
                MillAvroType *type,
                const MillAvroType *writer,
                const MillAvroType *reader,
                GError **error)
{
  MillAvroField *fields = mill_avro_schema_keep (
      resolver->schema, g_new0 (MillAvroField, writer->n_members + reader->n_members + 1));
  guint *order = mill_avro_schema_keep (resolver->schema, pair_fields (writer, reader));

  type->fields = fields;
  type->n_members = writer->n_members;
  for (guint i = 0; i < writer->n_members; i++)
    fields[i].type = writer->fields[i].type;

  for (guint i = 0; i < reader->n_members; i++)
    {
      if (order[i] == G_MAXUINT)
        {
          order[i] = type->n_members++;
          g_ptr_array_add (resolver->schema->defaulted, (gpointer) reader->fields[i].name);
        }
      if (i > 0 && order[i] < order[i - 1])
        type->order = order;
      if (!resolve_field (resolver, &reader->fields[i], &fields[order[i]], error))
        return FALSE;
    }

  for (guint i = 0; i < writer->n_members; i++)
    if (!fields[i].name)
      g_ptr_array_add (resolver->schema->dropped, (gpointer) writer->fields[i].name);

  type->logical = MILL_AVRO_PLAIN;
  if (reader->is_marked)
    type->logical
        = (type->is_marked = mill_avro_marks_fit (type)) ? reader->logical : MILL_AVRO_PLAIN;
  else if (reader->logical != MILL_AVRO_PLAIN)
    mill_avro_logical_detect_datarush (type);
  return TRUE;
}

static const MillAvroType *
resolve_record (Resolver *resolver,
                const MillAvroType *writer,
                const MillAvroType *reader,
                GError **error)
{
  const Pair pair = { writer->declared, reader->declared };
  MillAvroType *type = g_hash_table_lookup (resolver->records, &pair);
  g_autoptr (GError) failure = NULL;

  if (type && type->kind != MILL_AVRO_MISMATCH)
    return type;
  if (type)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, type->complaint);
      return NULL;
    }

  type = add_like (resolver, reader);
  g_hash_table_insert (resolver->records, g_memdup2 (&pair, sizeof pair), type);
  if (resolver->depth++ == MILL_LIMIT_VALUE_DEPTH)
    g_set_error (&failure, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the value nests deeper than the limit of %d levels"), MILL_LIMIT_VALUE_DEPTH);
  else
    resolve_fields (resolver, type, writer, reader, &failure);
  resolver->depth--;
  if (!failure)
    return type;

  /* Types inside it may already refer to it. */
  make_mismatch (resolver, type, writer, failure);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static void
resolve_symbols (Resolver *resolver,
                 MillAvroType *type,
                 const MillAvroType *writer,
                 const MillAvroType *reader)
{
  const char **symbols
      = mill_avro_schema_keep (resolver->schema, g_new0 (char *, writer->n_members + 1));
  const char *other = reader->default_symbol;

  if (other && mill_avro_type_find_member (reader, other) < 0)
    other = NULL;
  for (guint i = 0; i < writer->n_members; i++)
    symbols[i]
        = mill_avro_type_find_member (reader, writer->symbols[i]) >= 0 ? writer->symbols[i] : other;
  type->symbols = symbols;
  type->n_members = writer->n_members;
  type->item = writer;
}

/* Neither is a union, and they match. */
static const MillAvroType *
resolve_matched (Resolver *resolver,
                 const MillAvroType *writer,
                 const MillAvroType *reader,
                 GError **error)
{
  if (reader->kind == MILL_AVRO_RECORD)
    return resolve_record (resolver, writer, reader, error);

  MillAvroType *type = add_like (resolver, reader);
  type->wire = writer->kind;
  type->calendar = has_meaning (reader) ? writer->calendar : NULL;
  if (has_meaning (writer) && has_meaning (reader))
    {
      /* The value is read in the writer's unit and width, and then converted. */
      type->scale = writer->scale;
      type->precision = writer->precision;
    }
  if (reader->kind == MILL_AVRO_ENUM)
    resolve_symbols (resolver, type, writer, reader);
  if (reader->kind != MILL_AVRO_ARRAY && reader->kind != MILL_AVRO_MAP)
    return type;

  /* Chains of collections between records would otherwise multiply the depth of the recursion. */
  const guint step = resolver->depth < MILL_LIMIT_VALUE_DEPTH;
  resolver->depth += step;
  type->item = resolve (resolver, writer->item, reader->item, error);
  resolver->depth -= step;
  if (!type->item)
    mill_error_path_prepend_key (&resolver->error_path, "*", 1);
  type->is_marked = type->is_marked && type->item && mill_avro_marks_fit (type);
  return type->item ? type : NULL;
}

/* Takes the branch of the best rank. Of several that only share the writer's short name, it takes
 * the last that resolves, as Java does. */
static const MillAvroType *
resolve_into_union (Resolver *resolver,
                    const MillAvroType *writer,
                    const MillAvroType *siblings,
                    const MillAvroType *reader,
                    GError **error)
{
  const guint n_dropped = resolver->schema->dropped->len,
              n_defaulted = resolver->schema->defaulted->len;
  Rank best = RANK_NONE;
  guint first = 0, last = 0;

  for (guint i = 0; i < reader->n_members; i++)
    {
      const Rank rank = rank_branch (resolver, writer, siblings, reader->branches[i], reader);

      if (rank > best)
        best = rank, first = i;
      if (rank == best)
        last = i;
    }
  if (best == RANK_NONE)
    return fail_mismatch (writer, reader, error);

  for (guint i = last; best == RANK_SAME_KIND && i > first; i--)
    if (rank_branch (resolver, writer, siblings, reader->branches[i], reader) == best)
      {
        const MillAvroType *type = resolve_matched (resolver, writer, reader->branches[i], NULL);

        if (type)
          return type;
        mill_error_path_finish (&resolver->error_path, NULL);
        g_ptr_array_set_size (resolver->schema->dropped, (int) n_dropped);
        g_ptr_array_set_size (resolver->schema->defaulted, (int) n_defaulted);
      }
  return resolve_matched (resolver, writer, reader->branches[first], error);
}

/* @writer is no union, but may be a branch of @siblings. Gives the type itself, not a union around
 * it. */
static const MillAvroType *
resolve_single (Resolver *resolver,
                const MillAvroType *writer,
                const MillAvroType *siblings,
                const MillAvroType *reader,
                GError **error)
{
  if ((resolver->flags & MILL_AVRO_ANY_RECORD_NAME) && writer->kind == MILL_AVRO_RECORD
      && reader->kind == MILL_AVRO_RECORD)
    return resolve_record (resolver, writer, reader, error);
  if (reader->kind == MILL_AVRO_UNION)
    return resolve_into_union (resolver, writer, siblings, reader, error);
  return matches (writer, reader) || are_roots (resolver, writer, reader)
             ? resolve_matched (resolver, writer, reader, error)
             : fail_mismatch (writer, reader, error);
}

static const MillAvroType *
resolve_branch (Resolver *resolver,
                const MillAvroType *siblings,
                guint index,
                const MillAvroType *reader)
{
  const MillAvroType *writer = siblings->branches[index];
  g_autoptr (GError) error = NULL;
  const MillAvroType *resolved = resolve_single (resolver, writer, siblings, reader, &error);

  if (resolved)
    return resolved;

  MillAvroType *mismatch = mill_avro_schema_add_type (resolver->schema, MILL_AVRO_MISMATCH);
  mill_error_path_finish (&resolver->error_path, &error);
  make_mismatch (resolver, mismatch, writer, error);
  return mismatch;
}

static const MillAvroType *
resolve (Resolver *resolver, const MillAvroType *writer, const MillAvroType *reader, GError **error)
{
  if (writer->kind != MILL_AVRO_UNION && reader->kind != MILL_AVRO_UNION)
    return resolve_single (resolver, writer, NULL, reader, error);

  MillAvroType *type = mill_avro_schema_add_type (resolver->schema, MILL_AVRO_UNION);
  type->declared = reader->declared;
  type->is_implicit = writer->kind != MILL_AVRO_UNION;
  type->n_members = type->is_implicit ? 1 : writer->n_members;

  const MillAvroType **branches
      = mill_avro_schema_keep (resolver->schema, g_new0 (MillAvroType *, type->n_members + 1));
  type->branches = branches;
  if (type->is_implicit)
    return (branches[0] = resolve_single (resolver, writer, NULL, reader, error)) ? type : NULL;
  for (guint i = 0; i < type->n_members; i++)
    branches[i] = resolve_branch (resolver, writer, i, reader);
  return type;
}

MillAvroSchema *
mill_avro_resolve (MillAvroSchema *writer,
                   MillAvroSchema *reader,
                   MillAvroResolveFlags flags,
                   GError **error)
{
  g_autoptr (MillAvroSchema) schema = mill_avro_schema_new ();
  g_autoptr (GHashTable) records = g_hash_table_new_full (hash_pair, pairs_equal, g_free, NULL);
  Resolver resolver
      = { schema, records, { writer->root->declared, reader->root->declared }, flags };

  g_ptr_array_add (schema->parents, mill_avro_schema_ref (writer));
  g_ptr_array_add (schema->parents, mill_avro_schema_ref (reader));

  schema->dropped = g_ptr_array_new ();
  schema->defaulted = g_ptr_array_new ();
  schema->root = resolve (&resolver, writer->root, reader->root, error);
  mill_error_path_finish (&resolver.error_path, error);
  return schema->root ? g_steal_pointer (&schema) : NULL;
}
