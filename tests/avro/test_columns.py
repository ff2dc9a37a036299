"""The columns that come with no field table, and Get fields."""

import json

import pytest
from avro_bytes import Branch, array, decimal, logical, mapping, raw, record
from support import read, rowmill, shared

CHAIN = record("L", v="long", next=["null", "L"])
ORDER = record(
    id="long",
    customer=["null", record("Customer", name="string", address=record("Address", city="string"))],
    items=array(record("Item", sku="string", price=decimal(6, 2), sizes=array("int"))),
    attrs=mapping(logical("int", "date")),
)
VALUE = {
    "id": 1,
    "customer": {"name": "Mill", "address": {"city": "Oslo"}},
    "items": [{"sku": "A", "price": 150, "sizes": [4]}],
    "attrs": {"due": 1},
}


def test_records_flatten_and_collections_are_json(lab):
    assert list(lab.rows(ORDER, [VALUE], "--flatten")[0].items()) == [
        ("id", 1),
        ("customer.name", "Mill"),
        ("customer.address.city", "Oslo"),
        ("items", '[{"sku":"A","price":"1.50","sizes":[4]}]'),
        ("attrs", '{"due":"1970-01-02"}'),
    ]


def test_a_recursive_reference_is_json(lab):
    assert lab.rows(CHAIN, [raw("02 02 04 00")], "--flatten") == [
        {"v": 1, "next": '{"v":2,"next":null}'}
    ]


def test_a_type_used_twice_is_no_recursion(lab):
    schema = record(a=record("P", x="int"), b="P")
    assert lab.rows(schema, [{"a": {"x": 1}, "b": {"x": 2}}], "--flatten") == [{"a.x": 1, "b.x": 2}]


def test_record_branches_of_the_root_lie_side_by_side(lab):
    schema = [record("A", x="int"), record("B", y="string")]
    rows = lab.rows(schema, [{"x": 1}, Branch(1, {"y": "b"})])
    assert rows == [{"@type": "A", "x": 1, "y": None}, {"@type": "B", "x": None, "y": "b"}]


def test_a_union_of_records_and_others_loses_nothing(lab):
    schema = record(
        u=["string", record("A", x="int"), record("B", x="long", y="int"), array("int")]
    )
    values = [{"u": u} for u in ("s", {"x": 1}, Branch(2, {"x": 2, "y": 3}), [4])]
    rows = lab.rows(schema, values, "--flatten")
    assert [(row["u.x"], row["u.y"]) for row in rows] == [
        (None, None),
        (1, None),
        (2, 3),
        (None, None),
    ]
    assert (rows[0]["u"], rows[3]["u"]) == ("s", "[4]")


@pytest.mark.parametrize(
    ("schema", "value", "cell"),
    [("int", 1, 1), (array("int"), [1], "[1]"), (mapping("int"), {"k": 1}, '{"k":1}')],
)
def test_any_other_root_is_field0(lab, schema, value, cell):
    assert lab.rows(schema, [value], "--flatten") == [{"field0": cell}]


def test_a_record_with_no_fields_is_not_lost(lab):
    schema = record(mark=["null", record("Mark")], n="int")
    rows = lab.rows(schema, [{"mark": {}, "n": 1}, {"mark": None, "n": 2}], "--flatten")
    assert rows == [{"mark": "{}", "n": 1}, {"mark": None, "n": 2}]


def test_names_that_collide_when_flattened_keep_both_columns(lab):
    schema = record(**{"a.b": "int", "a": record("A", b="int"), "x[0]": "int", "$": "int"})
    assert lab.cells(schema, [{"a.b": 1, "a": {"b": 2}, "x[0]": 3, "$": 4}], "--flatten") == [
        (1, 2, 3, 4)
    ]


def test_a_path_that_is_a_record_in_one_file_and_text_in_another(lab):
    lab.file(record(a=record("A", x="int")), [{"a": {"x": 1}}], name="in/1")
    lab.file(record(a="string"), [{"a": "s"}], name="in/2")
    first, second = read(lab.folder / "in", "--flatten")
    assert (first["a.x"], second["a.x"], second["a"]) == (1, None, "s")


def test_get_fields_goes_to_every_leaf(lab):
    lines = lab.fields(ORDER)
    assert [(line["path"], line["name"], line["type"]) for line in lines] == [
        ("id", "id", "Integer"),
        ("customer.name", "customer.name", "String"),
        ("customer.address.city", "customer.address.city", "String"),
        ("items[0].sku", "items.sku", "String"),
        ("items[0].price", "items.price", "BigNumber"),
        ("items[0].sizes[0]", "items.sizes", "Integer"),
        ("attrs[*key*]", "attrs", "Date"),
    ]
    assert rowmill("fields", lab.file(ORDER, [VALUE]), "--to", "jsonl").rows == lines


def test_each_line_of_get_fields_works_as_a_field(lab):
    schema = record(**{"a.b": "int", "x[0]": mapping("int"), "it's": array("int"), "@key": "int"})
    value = {"a.b": 1, "x[0]": {"*key*": 2}, "it's": [3], "@key": 4}
    paths = [line["path"] for line in lab.fields(schema)]
    assert lab.cells(schema, [value], *paths) in ([(1, 2, 3, 4)], [(1, None, 3, 4)])


def test_get_fields_ends_on_recursive_schemas(lab):
    assert [line["path"] for line in lab.fields(CHAIN)] == ["v", "next"]
    tree = record("T", v="int", kids=array(record("Edge", to="T", also=mapping("Edge"))))
    assert [line["path"] for line in lab.fields(tree)][:2] == ["v", "kids[0].to"]


def test_get_fields_of_other_roots(lab):
    assert [line["path"] for line in lab.fields(mapping(record("M", x="int")))] == ["[*key*].x"]
    assert [(line["path"], line["name"]) for line in lab.fields('"int"')] == [("$", "field0")]


def doubling(depth):
    """A short schema with 2 to the `depth` leaves."""
    schema = record("D0", a="null", b="null")
    for level in range(1, depth):
        schema = record(f"D{level}", a=schema, b=f"D{level - 1}")
    return schema


def test_a_schema_that_unfolds_too_far_is_listed_to_a_shallower_depth(lab):
    schema = record(n="int", tree=["null", doubling(40)])
    result = rowmill("read", lab.file(schema, [{"n": 7, "tree": None}]))
    names, cells = (line.split(",") for line in result.out.splitlines())
    assert 2 <= len(names) <= 100_000
    assert cells[0] == "7" and "JSON" in result.err

    nested = lab.read(lab.folder / "data.avro")
    assert nested.rows == [{"n": 7, "tree": None}] and "JSON" in nested.err


def test_what_is_only_skipped_or_printed_is_not_unfolded(lab):
    schema = record(tree=["null", doubling(60)], n="int")
    assert lab.cells(schema, [raw("00 0E")], "n", "tree", "tree.a.b.a", "--flatten") == [
        (7, None, None)
    ]


def test_records_that_take_no_bytes_count_against_their_limit(lab):
    file = lab.file(record(empty=doubling(60), n="int"), [raw("0E")])
    assert "limit of 16000000" in lab.error(file, "n")


def test_get_fields_on_a_real_schema_that_unfolds_too_far():
    (schema,) = shared("corpus").rglob("cpp-large_schema.avsc")
    result = rowmill("fields", "--schema", schema, "--to", "jsonl")
    assert 0 < result.raw.count(b"\n") <= 100_000
    assert json.loads(result.raw.partition(b"\n")[0])["path"] and "JSON" in result.err
