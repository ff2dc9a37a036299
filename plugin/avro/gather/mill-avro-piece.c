#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-piece.h"
#include "mill-avro-walk.h"
#include "mill-limits.h"
#include "mill-message.h"

MillAvroProgram *
mill_avro_program_new (MillAvroPlan *plan, guint n_workers)
{
  MillAvroProgram *program = g_atomic_rc_box_new (MillAvroProgram);

  *program = (MillAvroProgram){ plan, n_workers, g_new0 (MillAvroGather *, n_workers) };
  return program;
}

MillAvroProgram *
mill_avro_program_ref (MillAvroProgram *program)
{
  return g_atomic_rc_box_acquire (program);
}

static void
clear_program (gpointer data)
{
  MillAvroProgram *program = data;

  for (guint i = 0; i < program->n_workers; i++)
    g_clear_pointer (&program->gathers[i], mill_avro_gather_free);
  g_free (program->gathers);
  g_free (program->warning);
  mill_avro_plan_free (program->plan);
}

void
mill_avro_program_unref (MillAvroProgram *program)
{
  g_atomic_rc_box_release_full (program, clear_program);
}

char *
mill_avro_piece_describe (const MillAvroPiece *piece, const char *name, gint64 record)
{
  const unsigned long long number = piece->number;
  const long long position = piece->position;

  switch (piece->kind)
    {
    case MILL_AVRO_PIECE_BLOCK:
      if (record < 0)
        return g_strdup_printf (_ ("%s: block %llu at byte %lld"), name, number, position);
      return g_strdup_printf (_ ("%s: block %llu at byte %lld, record %lld"), name, number,
                              position, (long long) record + 1);
    case MILL_AVRO_PIECE_DATUM:
      return g_strdup_printf (_ ("%s: datum %llu at byte %lld"), name, number, position);
    case MILL_AVRO_PIECE_JSON_DATUM:
      return g_strdup_printf (_ ("%s: datum %llu at line %lld"), name, number, position);
    default:
      return g_strdup_printf (_ ("row %llu, field %s"), number, name);
    }
}

const char *
mill_avro_get_format_hint (const guint8 *bytes, gsize size_bytes)
{
  if (size_bytes >= 4 && memcmp (bytes, "Obj\1", 4) == 0)
    return _ ("; it starts like an Avro file, whose format is avro-file");
  if (size_bytes >= 10 && bytes[0] == 0xc3 && bytes[1] == 1)
    return _ ("; it starts like a single-object message, whose framing is single-object");
  if (size_bytes >= 5 && bytes[0] == 0 && bytes[1] == 0)
    return _ ("; it starts like a message with Confluent framing, so try framing confluent");
  if (size_bytes >= 2 && bytes[0] == '{' && bytes[1] == '"')
    return _ ("; it starts like JSON, whose format is json-datum");
  return "";
}

/* Returns the reason, and sets the record at fault if there is one. */
static char *
find_damage (const MillAvroPiece *piece, const MillAvroScan *scan, gint64 *record)
{
  const MillAvroSegment *segment = &piece->segment;
  MillAvroWalk walk = { scan->base + segment->start, scan->base + segment->end,
                        piece->kind == MILL_AVRO_PIECE_BLOCK };
  g_autoptr (GError) error = NULL;

  for (gint64 i = 0; i < segment->n_records; i++)
    {
      const guint8 *start = walk.at;

      if (!mill_avro_walk (&walk, scan->plan->schema->root, &error))
        {
          *record = i;
          return g_strdup (error->message);
        }
      if (walk.at == start && segment->n_records > MILL_LIMIT_EMPTY_ITEMS)
        break;
    }

  const unsigned long n_left = (unsigned long) (walk.end - walk.at);
  if (n_left > 0 && walk.is_block)
    return g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE,
                     "%lu byte is left over after the records that the block declares",
                     "%lu bytes are left over after the records that the block declares", n_left),
        n_left);
  if (n_left > 0)
    return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%lu byte is left over after the datum",
                                         "%lu bytes are left over after the datum", n_left),
                            n_left);
  if (scan->is_overfull)
    return g_strdup_printf (_ ("its expansions have more than the limit of %lld values"),
                            MILL_LIMIT_EXPANDED_CELLS);
  return g_strdup_printf (
      _ ("there are more than the limit of %d records or items that take no bytes"),
      MILL_LIMIT_EMPTY_ITEMS);
}

char *
mill_avro_piece_explain (const MillAvroPiece *piece, const char *name, const MillAvroScan *scan)
{
  const MillAvroSegment *segment = &piece->segment;
  gint64 record = -1;
  g_autofree char *reason = find_damage (piece, scan, &record);
  g_autofree char *place = mill_avro_piece_describe (piece, name, record);
  const char *hint
      = piece->kind == MILL_AVRO_PIECE_MESSAGE && !piece->position
            ? mill_avro_get_format_hint (scan->base + segment->start, segment->end - segment->start)
            : "";

  return g_strconcat (place, record < 0 ? ": " : ", ", reason, hint, NULL);
}

static gboolean
follows_rule (const MillAvroLookupRule *rule, const char *value, gsize size_bytes)
{
  gint64 index;
  char name[64];

  if (rule->takes_index && mill_avro_key_to_index (value, size_bytes, &index))
    return TRUE;

  g_autofree char *long_name = size_bytes < sizeof name ? NULL : g_strndup (value, size_bytes);
  if (!long_name)
    ((char *) memcpy (name, value, size_bytes))[size_bytes] = '\0';
  return g_hash_table_contains (rule->names, long_name ? long_name : name);
}

char *
mill_avro_piece_check_lookups (const MillAvroPiece *piece,
                               const char *name,
                               MillColumn *const *operands)
{
  const GPtrArray *rules = piece->program->plan->lookup_rules;

  for (guint i = 0; i < rules->len; i++)
    {
      const MillAvroLookupRule *rule = rules->pdata[i];
      const MillColumn *operand = operands[rule->step->number];
      gsize size_bytes;
      const char *value
          = (const char *) mill_column_get_bytes (operand, piece->segment.input_row, &size_bytes);

      if (rule->takes_any || mill_column_is_null (operand, piece->segment.input_row)
          || follows_rule (rule, value, size_bytes))
        continue;

      g_autofree char *place = mill_avro_piece_describe (piece, name, -1),
                      *quoted = mill_message_quote (value, (gssize) size_bytes);
      const char *step = rule->step->text + (rule->step->text[0] == '.');
      if (rule->takes_index)
        return g_strdup_printf (_ ("%s: the lookup %s is %s, which is not an index into an array"),
                                place, step, quoted);
      return g_strdup_printf (
          _ ("%s: the lookup %s is %s, and the schema has no such field there; with allow-missing it gives null"),
          place, step, quoted);
    }
  return NULL;
}
