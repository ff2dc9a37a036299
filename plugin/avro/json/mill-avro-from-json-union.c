/* Finds the branch of a union's value. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-from-json-private.h"
#include "mill-avro-wire.h"
#include "mill-flatten.h"
#include "mill-message.h"

typedef MillAvroJsonWalk Walk;
typedef const MillJsonNode Node;

static gboolean
encode_branch (Walk *walk, const MillAvroType *type, guint index, Node *node)
{
  mill_avro_append_long (walk->out, index);
  return mill_avro_json_walk_value (walk, type->branches[index], node);
}

/* Leaves the output as it was if the branch does not fit. */
static gboolean
try_branch (Walk *walk, const MillAvroType *type, guint index, Node *node)
{
  const gsize start = walk->out->size_bytes;

  walk->n_trials++;
  const gboolean fits = encode_branch (walk, type, index, node);
  walk->n_trials--;
  if (!fits)
    walk->out->size_bytes = start;
  return fits;
}

static int
find_wrapped_branch (const MillAvroType *type, Node *node)
{
  if (node->kind != MILL_JSON_OBJECT || node->length != 1)
    return -1;
  for (guint i = 0; i < type->n_members; i++)
    if (mill_json_node_equals (node + 1, mill_avro_type_get_label (type->branches[i])))
      return (int) i;

  int found = -1;
  for (guint i = 0; i < type->n_members; i++)
    if (type->branches[i]->name && mill_json_node_equals (node + 1, type->branches[i]->name))
      found = found == -1 ? (int) i : -2;
  return found;
}

static gboolean
fail_union (Walk *walk, const MillAvroType *type, Node *node, gboolean is_ambiguous)
{
  if (walk->n_trials > 0)
    return FALSE;

  g_autofree char *found = mill_json_node_describe (node);
  g_autoptr (GString) wrappers = g_string_new (NULL);
  gboolean has_logical = FALSE;

  for (guint i = 0; i < type->n_members; i++)
    has_logical |= type->branches[i]->logical != MILL_AVRO_PLAIN;
  for (guint i = 0; i < type->n_members && wrappers->len < 200; i++)
    if (type->branches[i]->kind == MILL_AVRO_NULL)
      g_string_append (wrappers, i ? ", null" : "null");
    else
      g_string_append_printf (wrappers, "%s{\"%s\": …}", i ? ", " : "",
                              mill_avro_type_get_label (type->branches[i]));
  if (is_ambiguous)
    return mill_avro_json_walk_fail (
        walk, node,
        _ ("%s fits several branches of the union; write it with its wrapper, one of %s"), found,
        wrappers->str);
  if (has_logical && mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_NONE)
    return mill_avro_json_walk_fail (
        walk, node,
        _ ("%s fits no branch of the union; expected one of %s. If the data is plain JSON, set datum-style to `plain`"),
        found, wrappers->str);
  return mill_avro_json_walk_fail (
      walk, node, _ ("%s fits no branch of the union; expected one of %s"), found, wrappers->str);
}

/* The specification's style, and defaults. */
static gboolean
encode_wrapped (Walk *walk, const MillAvroType *type, Node *node)
{
  const int wrapped = walk->is_default ? -1 : find_wrapped_branch (type, node);
  guint n_shapes = 0, shaped = 0, n_fits = 0;

  for (guint i = 0; i < type->n_members; i++)
    if (mill_avro_json_walk_has_shape (walk, type->branches[i], node))
      n_shapes++, shaped = i;

  /* With one reading only, its own complaint says the most. */
  if (wrapped >= 0 && n_shapes == 0)
    return encode_branch (walk, type, (guint) wrapped, node + 2);
  if (wrapped < 0 && n_shapes == 1)
    return encode_branch (walk, type, shaped, node);
  if (wrapped >= 0 && try_branch (walk, type, (guint) wrapped, node + 2))
    return TRUE;

  for (guint i = 0; i < type->n_members && n_fits < (walk->is_default ? 1 : 2); i++)
    n_fits += try_branch (walk, type, i, node);
  if (n_fits == 1)
    return TRUE;
  if (wrapped >= 0 && n_fits == 0 && walk->n_trials == 0)
    return encode_branch (walk, type, (guint) wrapped, node + 2);
  return fail_union (walk, type, node, n_fits > 1);
}

#define N_RANKS 4

/* In plain style, several branches may have the shape of a value. The one of the lowest rank that
 * fits is taken, so that the value prints as it stands. */
static int
rank_branch (const MillAvroType *type, Node *node)
{
  const gboolean is_whole = type->logical == MILL_AVRO_PLAIN
                            && (type->kind == MILL_AVRO_INT || type->kind == MILL_AVRO_LONG);

  switch (node->kind)
    {
    case MILL_JSON_OBJECT:
      return mill_avro_type_is_keyed (type) ? 1 : node->length == type->n_members ? 0 : 2;
    case MILL_JSON_STRING:
      return type->kind == MILL_AVRO_STRING ? 0 : type->logical == MILL_AVRO_PLAIN ? 1 : 2;
    case MILL_JSON_INTEGER:
      return is_whole                           ? 0
             : type->logical != MILL_AVRO_PLAIN ? 1
             : type->kind == MILL_AVRO_DOUBLE   ? 2
                                                : 3;
    case MILL_JSON_REAL:
      return is_whole                         ? 3
             : type->kind == MILL_AVRO_DOUBLE ? 0
             : type->kind == MILL_AVRO_FLOAT  ? 1
                                              : 2;
    default:
      return 0;
    }
}

/* The record that the object's `@type` names, or -1. */
static int
find_tagged_branch (const MillAvroType *type, Node *node)
{
  Node *name = mill_json_node_get_member (node, MILL_BRANCH_MEMBER);

  for (guint i = 0; name && name->kind == MILL_JSON_STRING && i < type->n_members; i++)
    if (type->branches[i]->kind == MILL_AVRO_RECORD
        && (mill_json_node_equals (name, type->branch_names[i])
            || mill_json_node_equals (name, type->branches[i]->full_name)))
      return (int) i;
  return -1;
}

static gboolean
is_text (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_STRING || type->kind == MILL_AVRO_ENUM
         || type->logical == MILL_AVRO_UUID;
}

/* Whether it would be a guess to take one over the other. Records differ in what they mean. */
static gboolean
are_rivals (const Walk *walk, const MillAvroType *a, const MillAvroType *b, Node *node)
{
  if (node->kind == MILL_JSON_OBJECT)
    return a->kind == MILL_AVRO_RECORD && b->kind == MILL_AVRO_RECORD;
  return node->kind == MILL_JSON_STRING && walk->encoder->never_guesses
         && (is_text (a) ? !is_text (b) : is_text (b) || a->logical != b->logical);
}

static gboolean
check_no_rival_fits (Walk *walk, const MillAvroType *type, guint chosen, Node *node)
{
  for (guint i = 0; i < type->n_members; i++)
    if (i != chosen && are_rivals (walk, type->branches[chosen], type->branches[i], node)
        && try_branch (walk, type, i, node))
      {
        g_autofree char *one = mill_message_quote (type->branch_names[MIN (i, chosen)], -1);
        g_autofree char *other = mill_message_quote (type->branch_names[MAX (i, chosen)], -1);

        if (node->kind == MILL_JSON_STRING)
          return mill_avro_json_walk_fail (
              walk, node, _ ("the JSON text does not tell whether this is %s or %s"), one, other);
        return mill_avro_json_walk_fail (
            walk, node, _ ("the object fits both %s and %s; name one in a member “@type”"), one,
            other);
      }
  return TRUE;
}

static gboolean
encode_unwrapped (Walk *walk, const MillAvroType *type, Node *node)
{
  int only = type->n_record_branches > 1 ? find_tagged_branch (type, node) : -1;
  guint n_shapes = 0;

  if (only >= 0)
    return encode_branch (walk, type, (guint) only, node);
  for (guint i = 0; i < type->n_members; i++)
    if (mill_avro_json_walk_has_shape (walk, type->branches[i], node))
      n_shapes++, only = (int) i;
  if (n_shapes == 1)
    return encode_branch (walk, type, (guint) only, node);

  for (int rank = 0; rank < N_RANKS; rank++)
    for (guint i = 0; i < type->n_members; i++)
      if (rank_branch (type->branches[i], node) == rank && try_branch (walk, type, i, node))
        return check_no_rival_fits (walk, type, i, node);
  return mill_avro_json_walk_fail_type (walk, type, node);
}

gboolean
mill_avro_json_walk_union (Walk *walk, const MillAvroType *type, Node *node)
{
  return mill_avro_json_walk_get_style (walk) == MILL_AVRO_DATUM_STYLE_PLAIN
             ? encode_unwrapped (walk, type, node)
             : encode_wrapped (walk, type, node);
}
