/* UTF-8 validation against GLib's, on the vector path and the portable one. */

#include "config.h"

#include "mill-cpu.h"
#include "mill-utf8.h"

/* The first and last byte of each range that the rules tell apart. */
static const guint8 edges[] = {
  0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf,
  0xe0, 0xe1, 0xec, 0xed, 0xee, 0xef, 0xf0, 0xf1, 0xf3, 0xf4, 0xf5, 0xff,
};

static gboolean
is_valid_for_glib (const guint8 *text, gsize size_bytes)
{
  const char *const end = (const char *) text + size_bytes;
  const char *next = (const char *) text;

  while (!g_utf8_validate_len (next, (gsize) (end - next), &next))
    if (*next++ != '\0')
      return FALSE;
  return TRUE;
}

static void
check_sequences (void)
{
  const gsize n = G_N_ELEMENTS (edges);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gsize i = 0; i < n * n * n * n; i++)
    {
      const guint8 sequence[]
          = { edges[i % n], edges[i / n % n], edges[i / n / n % n], edges[i / n / n / n] };
      const gsize n_before = (gsize) g_rand_int_range (rand, 0, 170);
      const gsize size_bytes
          = n_before + 4 + (g_rand_boolean (rand) ? g_rand_int_range (rand, 0, 70) : 0);
      g_autofree guint8 *text = memset (g_malloc (size_bytes), 'a', size_bytes);

      memcpy (text + n_before, sequence, 4);
      g_assert_cmpint (mill_utf8_is_valid (text, size_bytes), ==, is_valid_for_glib (sequence, 4));
    }
}

static void
check_values (void)
{
  static const char *const characters[] = { "a", "b", "é", "€", "😀" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int i = 0; i < 20000; i++)
    {
      g_auto (MillBuffer) data = { 0 };
      gint32 offsets[21] = { 1 };
      const int n_values = g_rand_int_range (rand, 0, 21);
      const int n_kinds = g_rand_int_range (rand, 2, 6);
      gboolean expected = TRUE;

      /* The bytes on both sides are not UTF-8, and are no part of a value. */
      mill_buffer_append_byte (&data, 0x80);
      for (int value = 1; value <= n_values; value++)
        {
          for (int n = g_rand_int_range (rand, 0, 6); n > 0; n--)
            mill_buffer_append_text (&data, characters[g_rand_int_range (rand, 0, n_kinds)]);
          offsets[value] = (gint32) data.size_bytes;
          if (offsets[value] > offsets[value - 1] && g_rand_int_range (rand, 0, 10) == 0)
            offsets[value]--;
          expected &= is_valid_for_glib (data.data + offsets[value - 1],
                                         (gsize) (offsets[value] - offsets[value - 1]));
        }
      mill_buffer_append_byte (&data, 0x80);
      g_assert_cmpint (mill_utf8_values_are_valid (data.data, offsets, (gsize) n_values), ==,
                       expected);
    }
}

static void
test_portable_path (void)
{
  if (g_test_subprocess ())
    {
      g_setenv ("ROWMILL_PORTABLE", "1", TRUE);
      g_assert_false (mill_cpu_has_avx2 ());
      check_sequences ();
      check_values ();
      return;
    }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_passed ();
}

/* The expected values are Python's, with errors="replace". */
static void
test_repairs (void)
{
  static const char *const cases[][2] = {
    { "", "" },
    { "plain é", "plain é" },
    { "x\xf1\x80\x80\xe1\x80\xc2y\x80z\x80\xbf", "x���y�z��" },
    { "\xc0\xaf\xed\xa0\x80", "�����" },
    { "\xf4\x90\x80\x80é\xf0\x9f\x98", "����é�" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (MillBuffer) out = { 0 };
      const gboolean is_repaired
          = mill_utf8_append_repaired (&out, (const guint8 *) cases[i][0], strlen (cases[i][0]));

      g_assert_cmpint (is_repaired, ==, !g_str_equal (cases[i][0], cases[i][1]));
      g_assert_cmpmem (out.data, out.size_bytes, cases[i][1], strlen (cases[i][1]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/utf8/judges-sequences", check_sequences);
  g_test_add_func ("/rows/utf8/judges-each-value", check_values);
  g_test_add_func ("/rows/utf8/portable-path", test_portable_path);
  g_test_add_func ("/rows/utf8/repairs", test_repairs);
  return g_test_run ();
}
