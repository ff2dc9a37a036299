/* What the compiler makes of a schema and some paths. */

#include "mill-error.h"
#include "plan-support.h"

#define RECORD(name, fields) "{'type':'record','name':'" name "','fields':[" fields "]}"
#define FIELD(name, type) "{'name':'" name "','type':" type "}"
#define ARRAY(items) "{'type':'array','items':" items "}"

#define POINT RECORD ("P", FIELD ("x", "'long'") "," FIELD ("y", "['null','string']"))

static guint
count_ops (const MillAvroRoutine *routine, guint code)
{
  guint n = 0;

  for (const MillAvroOp *op = routine->ops; op->code != MILL_AVRO_OP_END; op++)
    n += op->code == code;
  return n;
}

static void
test_marks_only_what_is_wanted (void)
{
  g_auto (Compiled) c = compile (POINT, "y", FALSE);
  const MillAvroOp *ops = c.plan->root->ops;

  g_assert_cmpuint (ops[0].code, ==, MILL_AVRO_OP_VALUE (MILL_AVRO_SHAPE_LONG, FALSE, FALSE));
  g_assert_cmpuint (ops[1].code, ==, MILL_AVRO_OP_VALUE (MILL_AVRO_SHAPE_BYTES, TRUE, TRUE));
  g_assert_cmpuint (ops[2].code, ==, MILL_AVRO_OP_END);
  /* The string is branch 1, which is written as 2. */
  g_assert_cmpuint (ops[1].present_byte, ==, 2);
  g_assert_cmpuint (ops[1].slot, ==, get_origin (&c, 0, 0)->slot);
  g_assert_false (get_origin (&c, 0, 0)->is_always);
  g_assert_true (c.plan->root->takes_bytes);
}

static void
test_columns_of_one_value_share_its_slot (void)
{
  g_auto (Compiled) c = compile (POINT, "x $.x", FALSE);

  g_assert_cmpuint (c.plan->tables[0].n_slots, ==, 1);
  g_assert_cmpuint (get_origin (&c, 0, 0)->slot, ==, get_origin (&c, 1, 0)->slot);
  g_assert_true (get_origin (&c, 0, 0)->is_always);
}

static void
test_a_union_gives_an_origin_for_each_branch (void)
{
  g_auto (Compiled) c
      = compile ("[" POINT "," RECORD ("Q", FIELD ("x", "'int'")) ",'string']", "x", FALSE);
  g_autoptr (MillField) field = mill_avro_plan_new_field (c.plan, 0);

  g_assert_cmpuint (c.plan->origins[0]->len, ==, 2);
  g_assert_cmpint (get_origin (&c, 0, 0)->type->kind, ==, MILL_AVRO_LONG);
  g_assert_cmpint (get_origin (&c, 0, 1)->type->kind, ==, MILL_AVRO_INT);
  g_assert_false (get_origin (&c, 0, 0)->is_always);
  g_assert_cmpint (field->storage, ==, MILL_STORAGE_INT64);
}

static void
test_paths_under_one_expansion_share_its_pass (void)
{
  g_auto (Compiled) c = compile (ARRAY (POINT), "[*].x [*].y", FALSE);

  g_assert_cmpuint (c.projection->levels->len, ==, 2);
  g_assert_cmpuint (count_ops (c.plan->root, MILL_AVRO_OP_EXPAND), ==, 1);
  g_assert_cmpuint (count_ops (c.plan->root, MILL_AVRO_OP_PEEK), ==, 0);
  g_assert_cmpuint (c.plan->tables[1].n_slots, ==, 2);
}

static void
test_a_nested_list_of_records_stays_on_the_fast_path (void)
{
  g_auto (Compiled) c = compile (ARRAY (POINT), "$", TRUE);
  const MillAvroOp *op = c.plan->root->ops;

  g_assert_cmpuint (op->code, ==, MILL_AVRO_OP_EXPAND);
  g_assert_cmpuint (count_ops (op->routine, MILL_AVRO_OP_MARK), ==, 0);
  g_assert_true (op->routine->takes_bytes);
  /* An element is always there, so only its two members are marked. */
  g_assert_cmpuint (op->routine->table->n_slots, ==, 2);
}

static void
test_skipped_types_do_not_unfold (void)
{
  g_autofree char *schema = g_strdup (RECORD ("D0", FIELD ("a", "'int'")));

  for (guint i = 1; i <= 60; i++)
    {
      g_autofree char *inner = schema;

      schema = g_strdup_printf (
          RECORD ("D%u", FIELD ("a", "%s") "," FIELD ("b", "'D%u'") "," FIELD ("n", "'int'")), i,
          inner, i - 1);
    }

  g_auto (Compiled) c = compile (schema, "n", FALSE);
  g_assert_no_error (c.error);
  g_assert_cmpuint (count_ops (c.plan->root, MILL_AVRO_OP_CALL), >, 0);
}

static void
test_a_missing_path_is_explained (void)
{
  g_auto (Compiled) c = compile (RECORD ("R", FIELD ("point", POINT)), "piont.x", FALSE);

  g_assert_error (c.error, MILL_ERROR, MILL_ERROR_SETTINGS);
  g_assert_true (g_str_has_suffix (c.error->message, "did you mean point.x?"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/avro/plan/marks-only-what-is-wanted", test_marks_only_what_is_wanted);
  g_test_add_func ("/avro/plan/shares-a-slot", test_columns_of_one_value_share_its_slot);
  g_test_add_func ("/avro/plan/origin-for-each-branch",
                   test_a_union_gives_an_origin_for_each_branch);
  g_test_add_func ("/avro/plan/shares-an-expansion", test_paths_under_one_expansion_share_its_pass);
  g_test_add_func ("/avro/plan/nested-list-is-flat",
                   test_a_nested_list_of_records_stays_on_the_fast_path);
  g_test_add_func ("/avro/plan/skips-do-not-unfold", test_skipped_types_do_not_unfold);
  g_test_add_func ("/avro/plan/explains-a-missing-path", test_a_missing_path_is_explained);
  return g_test_run ();
}
