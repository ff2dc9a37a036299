/* The marks that the scan makes, on bytes that are written by hand from the specification. Every
 * case runs alone, and among enough others to be scanned in lockstep. */

#include "mill-avro-scan.h"
#include "plan-support.h"

#define N_SEGMENTS 9

typedef struct
{
  Compiled compiled;
  MillBuffer bytes;
  MillAvroScan scan;
  MillAvroSegment segments[N_SEGMENTS];
} Scanned;

static void
clear_scanned (Scanned *s)
{
  mill_avro_scan_clear (&s->scan);
  mill_buffer_clear (&s->bytes);
  compiled_clear (&s->compiled);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scanned, clear_scanned)

/* Scans @n segments of one record each. That of the number @odd has the bytes @odd_hex. */
static void
scan (Scanned *s, guint n, const char *hex, guint odd, const char *odd_hex)
{
  MillAvroSegment *segments[N_SEGMENTS];

  mill_buffer_append (&s->bytes, (guint8[MILL_AVRO_LEAD_BYTES]){ 0 }, MILL_AVRO_LEAD_BYTES);
  for (guint i = 0; i < n; i++)
    {
      segments[i] = &s->segments[i];
      *segments[i] = (MillAvroSegment){ .start = s->bytes.size_bytes, .n_records = 1 };
      for (const char *at = i == odd ? odd_hex : hex; *at != '\0'; at += 2 + (at[2] == ' '))
        mill_buffer_append_byte (&s->bytes,
                                 16 * g_ascii_xdigit_value (at[0]) + g_ascii_xdigit_value (at[1]));
      segments[i]->end = s->bytes.size_bytes;
    }
  mill_avro_scan_init (&s->scan, s->compiled.projection->levels->len);
  mill_avro_scan_start (&s->scan, s->compiled.plan, &s->bytes);
  mill_avro_scan_segments (&s->scan, segments, n);
}

/* Where a column's value starts in its segment, or -1. @row is an offset in the table of @level. */
static gssize
get_mark (const Scanned *s, guint segment, guint level, guint32 row, guint column)
{
  const guint32 mark = mill_avro_scan_get_marks (
      &s->scan, level)[row + get_origin (&s->compiled, column, 0)->slot];

  return mark != 0 ? (gssize) (mark - s->segments[segment].start) : -1;
}

static void
test_marks_the_start_of_each_value (gconstpointer n_segments)
{
  const guint n = GPOINTER_TO_UINT (n_segments);
  g_auto (Scanned) s = { compile (
      "{'type':'record','name':'R','fields':[{'name':'a','type':'long'},"
      "{'name':'b','type':['null','string']},{'name':'c','type':'double'},{'name':'d','type':'boolean'}]}",
      "a b d", FALSE) };

  /* 64, "hi", 0.0, true; and the longest long, null, 0.0, false. */
  scan (&s, n, "80 01 02 04 68 69 00 00 00 00 00 00 00 00 01", n / 2,
        "fe ff ff ff ff ff ff ff ff 01 00 00 00 00 00 00 00 00 00 00");
  for (guint i = 0; i < n; i++)
    {
      g_assert_false (s.segments[i].is_damaged);
      g_assert_cmpint (get_mark (&s, i, 0, s.segments[i].first_row, 0), ==, 0);
      g_assert_cmpint (get_mark (&s, i, 0, s.segments[i].first_row, 1), ==, i == n / 2 ? -1 : 3);
      g_assert_cmpint (get_mark (&s, i, 0, s.segments[i].first_row, 2), ==, i == n / 2 ? 19 : 14);
    }
}

static void
test_links_a_row_to_its_elements (gconstpointer n_segments)
{
  const guint n = GPOINTER_TO_UINT (n_segments);
  g_auto (Scanned) s = { compile ("{'type':'array','items':'int'}", "[*]", FALSE) };
  const MillAvroTable *table = &s.compiled.plan->tables[1];

  /* [1, 2] in one block; and in two, of which the second declares its size. */
  scan (&s, n, "04 02 04 00", n / 2, "02 02 01 02 04 00");
  for (guint i = 0; i < n; i++)
    {
      const guint32 *link
          = mill_avro_scan_get_marks (&s.scan, 0) + s.segments[i].first_row + table->link_slot;

      g_assert_false (s.segments[i].is_damaged);
      g_assert_cmpuint (link[1], ==, 2);
      g_assert_cmpint (get_mark (&s, i, 1, link[0], 0), ==, 1);
      g_assert_cmpint (get_mark (&s, i, 1, link[0] + table->n_slots, 0), ==, i == n / 2 ? 4 : 2);
    }
}

static void
test_finds_damage_in_its_segment_alone (gconstpointer n_segments)
{
  static const struct
  {
    const char *schema, *sound, *damaged;
  } cases[] = {
    { "'boolean'", "01", "02" },
    { "'int'", "fe ff ff ff 0f", "fe ff ff ff 1f" },
    { "'long'", "02", "ff ff ff ff ff ff ff ff ff 02" },
    { "'long'", "02", "80" },
    { "'long'", "02", "02 02" },
    { "'string'", "02 61", "04 61" },
    { "'string'", "02 61", "01 61" },
    { "'string'", "82 00 61", "84 00 61" },
    { "'string'", "82 00 61", "83 00 61" },
    { "'string'", "82 00 61", "82 01 61" },
    { "'string'", "82 80 00 61", "82 80 01 61" },
    { "['string','null']", "00 82 00 61", "04 82 00 61" },
    { "['string','null']", "02", "00 80 01" },
    { "'float'", "00 00 00 00", "00 00 00" },
    { "['null','int']", "02 02", "04 02" },
    { "['null','int']", "02 02", "01" },
    { "['null',{'type':'record','name':'R','fields':[{'name':'a','type':'int'}]}]", "02 02",
      "04 02" },
    { "{'type':'enum','name':'E','symbols':['A','B']}", "02", "04" },
    { "{'type':'array','items':'int'}", "02 02 00", "04 02 00" },
    { "{'type':'map','values':'int'}", "02 02 61 02 00", "02 06 61 02 00" },
  };
  const guint n = GPOINTER_TO_UINT (n_segments);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    {
      g_auto (Scanned) s = { compile (cases[i / 2].schema, "$", i % 2) };

      g_test_message ("%s: %s", cases[i / 2].schema, cases[i / 2].damaged);
      scan (&s, n, cases[i / 2].sound, n / 2, cases[i / 2].damaged);
      for (guint j = 0; j < n; j++)
        g_assert_cmpint (s.segments[j].is_damaged, ==, j == n / 2);
    }
}

static void
add_test (const char *name, GTestDataFunc func)
{
  g_autofree char *alone = g_strconcat ("/avro/scan/alone/", name, NULL);
  g_autofree char *together = g_strconcat ("/avro/scan/lockstep/", name, NULL);

  g_test_add_data_func (alone, GUINT_TO_POINTER (1), func);
  g_test_add_data_func (together, GUINT_TO_POINTER (N_SEGMENTS), func);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("marks-each-value", test_marks_the_start_of_each_value);
  add_test ("links-elements", test_links_a_row_to_its_elements);
  add_test ("finds-damage", test_finds_damage_in_its_segment_alone);
  return g_test_run ();
}
