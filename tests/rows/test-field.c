/* Fields, layouts and the helpers for messages. */

#include "config.h"

#include "mill-error.h"
#include "mill-layout.h"
#include "mill-message.h"
#include "rows-support.h"

static void
assert_same_type (const MillField *field, const MillField *expected)
{
  g_assert_cmpint (field->type, ==, expected->type);
  g_assert_cmpint (field->storage, ==, expected->storage);
  g_assert_cmpint (field->length, ==, expected->length);
  g_assert_cmpint (field->scale, ==, expected->scale);
  g_assert_cmpint (field->is_local, ==, expected->is_local);
}

static void
test_merges_pairs (void)
{
  static const char *const cases[][3] = {
    { "int", "long", "long" },
    { "int", "float", "double" },
    { "float", "float", "float" },
    { "float", "double", "double" },
    { "long", "double", "double" },
    { "int", "decimal128 length=4 scale=2", "decimal128 length=12 scale=2" },
    { "long", "decimal128 length=38 scale=30", "decimal256 length=49 scale=30" },
    { "decimal128 length=4 scale=2", "decimal128 length=6 scale=5", "decimal128 length=7 scale=5" },
    { "decimal256 scale=70", "int", "bignumber" },
    { "bignumber", "long", "bignumber" },
    { "double", "decimal128", "string" },
    { "time-millis", "time-micros", "time-micros" },
    { "millis", "nanos", "nanos" },
    { "millis local", "micros local", "micros local" },
    { "millis local", "millis", "string" },
    { "date", "millis", "string" },
    { "binary", "binary", "binary" },
    { "binary", "string", "string" },
    { "boolean", "int", "string" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MillField) a = new_field (cases[i][0]);
      g_autoptr (MillField) b = new_field (cases[i][1]);
      g_autoptr (MillField) expected = new_field (cases[i][2]);
      g_autoptr (MillField) merged = mill_field_new_merged (a, b);

      assert_same_type (merged, expected);
    }
}

static void
test_merges_in_any_order (void)
{
  static const char *const kinds[] = {
    "string",
    "int",
    "long",
    "float",
    "double",
    "decimal128 length=4 scale=2",
    "decimal128 scale=38",
    "decimal256 scale=9",
    "bignumber",
    "date",
    "time-millis",
    "time-micros",
    "millis",
    "nanos",
    "micros local",
  };
  const gsize n = G_N_ELEMENTS (kinds);

  for (gsize i = 0; i < n * n * n; i++)
    {
      g_autoptr (MillField) a = new_field (kinds[i % n]);
      g_autoptr (MillField) b = new_field (kinds[i / n % n]);
      g_autoptr (MillField) c = new_field (kinds[i / n / n]);
      g_autoptr (MillField) ab = mill_field_new_merged (a, b);
      g_autoptr (MillField) cb = mill_field_new_merged (c, b);
      g_autoptr (MillField) abc = mill_field_new_merged (ab, c);
      g_autoptr (MillField) acb = mill_field_new_merged (a, cb);

      assert_same_type (abc, acb);
    }
}

static void
test_merges_domains (void)
{
  g_autoptr (MillField) a = new_field ("string");
  g_autoptr (MillField) b = new_field ("string");
  g_autoptr (MillField) any = new_field ("string");

  a->domain = g_strsplit ("A B", " ", -1);
  b->domain = g_strsplit ("C B", " ", -1);

  g_autoptr (MillField) united = mill_field_new_merged (a, b);
  g_autoptr (MillField) open = mill_field_new_merged (a, any);

  g_assert_cmpstrv (united->domain, ((const char *[]){ "A", "B", "C", NULL }));
  g_assert_null (open->domain);
}

static void
test_chooses_storage_for_type (void)
{
  static const struct
  {
    const char *type;
    const char *mask;
    const char *from;
    const char *expected;
  } cases[] = {
    { "integer", "", "int", "int" },
    { "Integer", NULL, "string", "long" },
    { "BIGNUMBER", NULL, "double", "bignumber" },
    { "BigNumber", NULL, "decimal128 length=9 scale=2", "decimal128 length=9 scale=2" },
    { "Time", NULL, "string", "time-micros scale=3" },
    { "Timestamp", "ss.SSSSSS", "string", "micros scale=3 mask=ss.SSSSSS" },
    { "Timestamp", "ss.SSSSSSS", "string", "nanos scale=3 mask=ss.SSSSSSS" },
    { "Timestamp", NULL, "nanos local", "nanos local" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MillField) from = new_field (cases[i].from);
      g_autoptr (MillField) expected = new_field (cases[i].expected);
      MillRowType type;

      g_assert_true (mill_row_type_parse (cases[i].type, &type, NULL));

      g_autoptr (MillField) field = mill_field_new_typed ("y", type, cases[i].mask, from);

      assert_same_type (field, expected);
      g_assert_cmpstr (field->name, ==, "y");
      g_assert_cmpstr (field->mask, ==, expected->mask);
    }
}

static void
test_lists_types_for_unknown (void)
{
  g_autoptr (GError) error = NULL;
  MillRowType type;

  g_assert_false (mill_row_type_parse ("Text", &type, &error));
  g_assert_error (error, MILL_ERROR, MILL_ERROR_SETTINGS);
  g_assert_true (g_pattern_match_simple ("“Text”*String, Integer*Timestamp", error->message));
}

static MillLayout *
new_layout (const char *names)
{
  g_auto (GStrv) split = g_strsplit (names, " ", -1);
  MillLayout *layout = mill_layout_new ();

  for (char **name = split; *name != NULL; name++)
    mill_layout_add (layout, mill_field_new (*name, MILL_STORAGE_UTF8));
  return layout;
}

static void
test_layout_renames_repeats (void)
{
  g_autoptr (MillLayout) layout = new_layout ("a a_2 a a a_1");
  g_autoptr (MillLayout) copy = mill_layout_copy (layout);
  const char *const expected[] = { "a", "a_2", "a_1", "a_3", "a_1_1", "a_4" };

  mill_layout_add (copy, mill_field_new ("a", MILL_STORAGE_UTF8));
  g_assert_cmpuint (mill_layout_get_n_fields (layout), ==, 5);
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpstr (mill_layout_get_field (copy, i)->name, ==, expected[i]);
}

static void
test_layout_finds_names (void)
{
  g_autoptr (MillLayout) layout = new_layout ("id ID Größe amount");
  g_autoptr (GError) near = NULL;
  g_autoptr (GError) far = NULL;

  g_assert_cmpint (mill_layout_find (layout, "ID", NULL), ==, 1);
  g_assert_cmpint (mill_layout_find (layout, "GRÖSSE", NULL), ==, 2);
  g_assert_cmpint (mill_layout_find (layout, "Id", NULL), ==, -1);
  g_assert_cmpint (mill_layout_find (layout, "amuont", &near), ==, -1);
  g_assert_cmpstr (near->message, ==, "there is no field “amuont”; did you mean “amount”?");
  g_assert_cmpint (mill_layout_find (layout, "total", &far), ==, -1);
  g_assert_cmpstr (far->message, ==,
                   "there is no field “total”; the fields are id, ID, Größe, amount");
}

static void
test_message_escapes (void)
{
  static const char text[] = "é\n\033[0m\0\xc2\x9b\xe2\x80\xae\xff\xe2\x82";
  g_autofree char *escaped = mill_message_escape (text, sizeof text - 1);
  g_autofree char *long_text = g_strnfill (61, 'x');
  g_autofree char *cut = mill_message_quote (long_text, -1);
  g_autofree char *whole = mill_message_quote (long_text, 60);

  g_assert_cmpstr (escaped, ==, "é\\n\\u001b[0m\\u0000\\u009b\\u202e\\xff\\xe2\\x82");
  g_assert_true (g_str_has_suffix (cut, "x…”"));
  g_assert_true (g_str_has_suffix (whole, "xx”"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/field/merges-pairs", test_merges_pairs);
  g_test_add_func ("/rows/field/merges-in-any-order", test_merges_in_any_order);
  g_test_add_func ("/rows/field/merges-domains", test_merges_domains);
  g_test_add_func ("/rows/field/chooses-storage-for-type", test_chooses_storage_for_type);
  g_test_add_func ("/rows/field/lists-types-for-unknown", test_lists_types_for_unknown);
  g_test_add_func ("/rows/layout/renames-repeats", test_layout_renames_repeats);
  g_test_add_func ("/rows/layout/finds-names", test_layout_finds_names);
  g_test_add_func ("/rows/message/escapes", test_message_escapes);
  return g_test_run ();
}
