/* Arrays as Arrow's columnar format specifies them, and malformed ones. The tests of the Python
 * package cover what pyarrow and Polars really export. */

#include "config.h"

#include "embed-support.h"

static MillEmbed *
push (struct ArrowSchema *schema, struct ArrowArray *array)
{
  MillEmbed *embed = OPEN ("dummy", .input = NODE ("+s", "", schema));

  mill_embed_push (embed, ROWS (array->length, array));
  mill_embed_flush (embed, TRUE);
  return embed;
}

static void
check (struct ArrowSchema *schema, struct ArrowArray *array, const char *expected)
{
  g_autoptr (MillEmbed) embed = push (schema, array);

  assert_pulls (embed, MILL_EMBED_END, expected);
}

static void
check_refused (struct ArrowSchema *schema, struct ArrowArray *array, const char *message)
{
  g_autoptr (MillEmbed) embed = push (schema, array);

  test_assert_fails (embed, MILL_EMBED_ERROR_DATA, message);
}

#define TEXTS(n, offsets, data) ARRAY (n, BUFFERS (NULL, offsets, data))
#define FOUR_INTS ARRAY (4, BUFFERS (NULL, INTS (1, 2, 3, 4)))

static void
test_scalars (void)
{
  check (LEAF ("c", "a"), ARRAY (2, BUFFERS (NULL, "\x80\x7f")), "-128 127 ");
  check (LEAF ("S", "a"), ARRAY (1, BUFFERS (NULL, "\xff\xff")), "65535 ");
  check (LEAF ("L", "a"), ARRAY (1, BUFFERS (NULL, LONGS (-1))), "18446744073709551615 ");
  check (LEAF ("d:5,2,32", "a"), ARRAY (1, BUFFERS (NULL, INTS (-1))), "-0.01 ");
  check (LEAF ("d:5,2,256", "a"), ARRAY (1, BUFFERS (NULL, LONGS (123, 0, 0, 0))), "1.23 ");
  check (LEAF ("e", "a"), ARRAY (2, BUFFERS (NULL, "\x00\xc1\xff\x7b")), "-2.5 65504.0 ");
  check (LEAF ("tdm", "a"), ARRAY (1, BUFFERS (NULL, LONGS (-86400000))), "1969-12-31 ");
  check (LEAF ("n", "a"), ARRAY (2, .n_buffers = 0), "- - ");
  check (LEAF ("b", "a"), ARRAY (3, .offset = 1, BUFFERS ("\x0a", "\x02")), "true - false ");
  /* The buffer is not aligned. */
  check (LEAF ("i", "a"), ARRAY (1, BUFFERS (NULL, &"x\x07\0\0\0"[1])), "7 ");
}

static void
test_bytes (void)
{
  static const char views[] = "\x02\0\0\0hi\0\0\0\0\0\0\0\0\0\0"
                              "\x0d\0\0\0long\0\0\0\0\x01\0\0\0";

  check (LEAF ("U", "a"), ARRAY (2, .offset = 1, BUFFERS (NULL, LONGS (0, 1, 1, 3), "abc")),
         " bc ");
  check (LEAF ("u", "a"), TEXTS (1, INTS (0, 0), NULL), " ");
  check (LEAF ("vu", "a"), ARRAY (2, BUFFERS (NULL, views, "_longer_than12", LONGS (14))),
         "hi longer_than12 ");
  check_refused (LEAF ("vu", "a"), ARRAY (2, BUFFERS (NULL, views, "_longer_than1", LONGS (13))),
                 "a: an offset or index");
  check_refused (LEAF ("vu", "a"), ARRAY (2, BUFFERS (NULL, views, NULL)), "out of range");
  check_refused (LEAF ("u", "a"), TEXTS (2, INTS (0, 9, 2), "ab"), "out of range");
  check_refused (LEAF ("u", "a"), TEXTS (1, INTS (-1, 1), "ab"), "out of range");
  check_refused (LEAF ("u", "a"), TEXTS (2, INTS (0, 1, 2), "é"), "not UTF-8");
}

static void
test_json (void)
{
  struct ArrowSchema *json = LEAF ("u", "a");

  json->metadata = "\x01\0\0\0\x14\0\0\0ARROW:extension:name\x0a\0\0\0arrow.json";
  check (NODE ("+s", "s", json), ROWS (1, TEXTS (1, INTS (0, 3), "[1]")), "{'a':[1]} ");
  check_refused (json, TEXTS (1, INTS (0, 3), "1,2"), "a: a value of Arrow’s JSON type is not");
}

static void
test_collections (void)
{
  struct ArrowSchema *item = LEAF ("i", "item");
  struct ArrowSchema *map = NODE ("+m", "a", NODE ("+s", "entries", LEAF ("u", "key"), item));

  /* The null has elements, which count for nothing. */
  check (NODE ("+l", "a", item),
         ARRAY (3, BUFFERS ("\x05", INTS (0, 1, 2, 4)), CHILDREN (FOUR_INTS)), "[1] - [3,4] ");
  check (NODE ("+vl", "a", item),
         ARRAY (2, BUFFERS (NULL, INTS (2, 1), INTS (2, 2)), CHILDREN (FOUR_INTS)), "[3,4] [2,3] ");
  check (NODE ("+w:2", "a", item), ARRAY (1, .offset = 1, BUFFERS (NULL), CHILDREN (FOUR_INTS)),
         "[3,4] ");
  check (map,
         ARRAY (1, BUFFERS (NULL, INTS (0, 2)),
                CHILDREN (ROWS (2, TEXTS (2, INTS (0, 1, 2), "xy"), FOUR_INTS))),
         "{'x':1,'y':2} ");
  check_refused (map,
                 ARRAY (1, BUFFERS (NULL, INTS (0, 1)),
                        CHILDREN (ROWS (1, ARRAY (1, BUFFERS ("", INTS (0, 0), "")), FOUR_INTS))),
                 "key of the Arrow map is null");
  check_refused (NODE ("+l", "a", item),
                 ARRAY (1, BUFFERS (NULL, INTS (0, 5)), CHILDREN (FOUR_INTS)), "out of range");
  check_refused (
      NODE ("+L", "a", LEAF ("n", "item")),
      ARRAY (1, BUFFERS (NULL, LONGS (0, 1LL << 40)), CHILDREN (ARRAY (1LL << 40, .n_buffers = 0))),
      "pass the limit");
}

static void
test_structs_and_unions (void)
{
  struct ArrowSchema *number = LEAF ("i", "n"), *text = LEAF ("u", "t");
  struct ArrowArray *texts = ARRAY (3, BUFFERS ("\x03", INTS (0, 1, 2, 2), "xy"));

  check (NODE ("+s", "a", number), ARRAY (2, .offset = 1, BUFFERS ("\x04"), CHILDREN (FOUR_INTS)),
         "- {'n':3} ");
  check (NODE ("+us:5,1", "a", number, text),
         ARRAY (3, BUFFERS ("\x05\x01\x01"), CHILDREN (FOUR_INTS, texts)), "1 y - ");
  check (NODE ("+ud:0,1", "a", number, text),
         ARRAY (2, BUFFERS ("\x01\x00", INTS (0, 3)), CHILDREN (FOUR_INTS, texts)), "x 4 ");
  check_refused (NODE ("+us:0,1", "a", number, text),
                 ARRAY (1, BUFFERS ("\x02"), CHILDREN (FOUR_INTS, texts)), "out of range");
  check_refused (NODE ("+s", "a", number), ARRAY (5, BUFFERS (NULL), CHILDREN (FOUR_INTS)),
                 "out of range");
}

static void
test_encodings (void)
{
  struct ArrowSchema *indices = LEAF ("C", "a");
  struct ArrowSchema *runs = NODE ("+r", "a", LEAF ("i", "run_ends"), LEAF ("u", "values"));
  struct ArrowArray *texts = TEXTS (2, INTS (0, 1, 2), "xy");
  struct ArrowArray *ends = ARRAY (2, BUFFERS (NULL, INTS (2, 4)));

  indices->dictionary = LEAF ("u", NULL);
  check (indices, ARRAY (3, BUFFERS ("\x05", "\x01\xff\x00"), .dictionary = texts), "y - x ");
  check_refused (indices, ARRAY (1, BUFFERS (NULL, "\x02"), .dictionary = texts), "out of range");
  check_refused (indices, ARRAY (1, BUFFERS (NULL, "\x00")), "shape of its schema");
  check (runs, ARRAY (3, .offset = 1, CHILDREN (ends, texts)), "x y y ");
  check_refused (runs, ARRAY (5, CHILDREN (ends, texts)), "out of range");
}

static void
test_malformed_arrays (void)
{
  check_refused (LEAF ("i", "a"), ARRAY (1, BUFFERS (NULL, NULL)), "a: the Arrow array does not");
  check_refused (LEAF ("u", "a"), FOUR_INTS, "shape of its schema");
  check_refused (LEAF ("i", "a"), ARRAY (1, .offset = -1, BUFFERS (NULL, INTS (1))), "shape");
  check_refused (LEAF ("i", "a"), &(struct ArrowArray){ 1, BUFFERS (NULL, INTS (1)) }, "released");
  check_refused (LEAF ("tss:", "a"), ARRAY (1, BUFFERS (NULL, LONGS (G_MAXINT64))), "too large");
  check_refused (LEAF ("tdm", "a"), ARRAY (1, BUFFERS (NULL, LONGS (1))), "too fine");
}

static void
test_malformed_schemas (void)
{
  struct ArrowSchema *loop = NODE ("+l", "a", NULL);
  struct ArrowSchema *const schemas[] = {
    LEAF ("", "a"),
    LEAF ("ii", "a"),
    LEAF ("d:", "a"),
    LEAF ("d:39,0", "a"),
    LEAF ("d:5,2,100", "a"),
    LEAF ("w:-1", "a"),
    LEAF ("tDs", "a"),
    LEAF ("+l", "a"),
    LEAF ("+r", "a"),
    LEAF ("+ud:", "a"),
    LEAF ("i", "\xff"),
    LEAF (NULL, "a"),
    NODE ("i", "a", LEAF ("i", "b")),
    NODE ("+m", "a", LEAF ("i", "b")),
    NODE ("+us:1,1", "a", LEAF ("i", "b"), LEAF ("i", "c")),
    loop,
    NULL,
  };

  loop->children[0] = loop;
  for (gsize i = 0; i < G_N_ELEMENTS (schemas); i++)
    {
      g_autoptr (MillEmbed) embed = OPEN ("dummy", .input = NODE ("+s", "", schemas[i]));

      test_assert_fails (embed, MILL_EMBED_ERROR_SETTINGS, "");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arrow/import/scalars", test_scalars);
  g_test_add_func ("/arrow/import/bytes", test_bytes);
  g_test_add_func ("/arrow/import/json", test_json);
  g_test_add_func ("/arrow/import/collections", test_collections);
  g_test_add_func ("/arrow/import/structs-and-unions", test_structs_and_unions);
  g_test_add_func ("/arrow/import/dictionaries-and-runs", test_encodings);
  g_test_add_func ("/arrow/import/refuses-malformed-arrays", test_malformed_arrays);
  g_test_add_func ("/arrow/import/refuses-malformed-schemas", test_malformed_schemas);
  return g_test_run ();
}
