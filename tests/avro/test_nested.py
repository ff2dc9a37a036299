"""Records, arrays, maps and unions as nested columns, and as flat ones."""

import csv
import io
import json

import pytest
from avro_bytes import Branch, array, enum, mapping, record
from lab import output
from support import rowmill, shared, step, transformation

ADDRESS = record("Address", city=["null", "string"])
ITEM = record("Item", sku="string", sizes=array("int"))
ORDER = record("Order", id="int", ship=["null", ADDRESS], items=array(ITEM), notes=mapping("long"))
ORDERS = [
    {
        "id": 1,
        "ship": {"city": "Oslo"},
        "items": [{"sku": "a", "sizes": [1, 2]}, {"sku": "b", "sizes": []}],
        "notes": {"x": 5},
    },
    {"id": 2, "ship": None, "items": [], "notes": {}},
    {"id": 3, "ship": {"city": None}, "items": [{"sku": "c", "sizes": [3]}], "notes": {}},
]
EVENT = [record("Create", id="int", data=["null", "string"]), record("Delete", id="int")]
EVENTS = [Branch(0, {"id": 1, "data": None}), Branch(1, {"id": 1})]


def test_with_no_field_table_the_columns_are_the_roots_fields(lab):
    assert lab.rows(ORDER, ORDERS) == ORDERS


def test_a_null_record_differs_from_a_record_of_nulls(lab):
    rows = lab.read(shared("cases/null-record.avro")).rows
    assert [row["addr"] for row in rows] == [None, {"city": None}]


def test_flatten_gives_dotted_names_and_json_text(lab):
    assert lab.rows(ORDER, ORDERS[:1], "--flatten") == [
        {
            "id": 1,
            "ship.city": "Oslo",
            "items": '[{"sku":"a","sizes":[1,2]},{"sku":"b","sizes":[]}]',
            "notes": '{"x":5}',
        }
    ]


def test_a_path_may_end_on_structure_beside_paths_into_it(lab):
    paths = ["ship", "ship.city", "items", "items[0]", "items[*].sizes", "again=items"]
    first = ORDERS[0]
    assert lab.cells(ORDER, [first], *paths) == [
        (first["ship"], "Oslo", first["items"], first["items"][0], sizes, first["items"])
        for sizes in ([1, 2], [])
    ]


def test_the_type_string_gives_json_text(lab):
    assert lab.column(ORDER, ORDERS, "s:String=ship") == ['{"city":"Oslo"}', None, '{"city":null}']


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("items[:].sku", ["a", "b"]),
        ("items[:].sizes", [[1, 2], []]),
        ("items[:].sizes[:]", [1, 2]),
        ("items[:].@index", [0, 1]),
        ("notes[:].@key", ["x"]),
        ("items[?(@.sku == 'b')]", [{"sku": "b", "sizes": []}]),
    ],
)
def test_a_list_path_gives_a_list(lab, path, wanted):
    assert lab.column(ORDER, ORDERS[:1], f"list={path}") == [wanted]


def test_a_union_gives_its_live_value(lab):
    schema = record(u=["null", "long", "double", "string", array("int")])
    values = [None, 2**53 + 1, 0.5, "a", [1]]
    assert lab.column(schema, [{"u": Branch(*each)} for each in enumerate(values)]) == values


def test_records_in_a_union_are_told_apart(lab):
    rows = [{"e": each} for each in EVENTS]
    assert lab.column(record(e=EVENT), rows) == [
        {"@type": "Create", "id": 1, "data": None},
        {"@type": "Delete", "id": 1},
    ]
    assert lab.rows(record(e=EVENT), rows, "--flatten") == [
        {"e.@type": name, "e.id": 1, "e.data": None} for name in ("Create", "Delete")
    ]
    assert lab.rows(EVENT, EVENTS) == [
        {"@type": name, "id": 1, "data": None} for name in ("Create", "Delete")
    ]


def test_type_names_the_live_branch_of_any_union(lab):
    schema = record(u=["null", "int", enum("a.E", "A"), enum("b.E", "B"), ADDRESS])
    values = [None, 1, "A", "B", {"city": None}]
    rows = [{"u": Branch(*each)} for each in enumerate(values)]
    assert lab.column(schema, rows, "u.@type") == [None, "int", "a.E", "b.E", "Address"]
    assert lab.column(record(a=array(EVENT)), [{"a": EVENTS}], "a[:].@type") == [
        ["Create", "Delete"]
    ]


def test_type_stays_a_key_of_a_map(lab):
    schema = record(m=["null", mapping("string")])
    assert lab.column(schema, [{"m": {"@type": "Person"}}], "m.@type") == ["Person"]


def test_a_recursive_reference_is_the_value_itself(lab):
    schema = record("Tree", v="int", children=array("Tree"))
    tree = {"v": 1, "children": [{"v": 2, "children": [{"v": 3, "children": []}]}]}
    assert lab.rows(schema, [tree]) == [tree]


def test_the_offset_of_datarushs_timestamp_is_never_lost(lab):
    stamp = record("Stamp", epochSecs="long", subsecNanos="int", offsetSecs="int")
    value = {"epochSecs": 1, "subsecNanos": 2, "offsetSecs": 3600}
    schema = record(r=record("Inner", at=["null", stamp]), all=array("Stamp"))
    assert lab.rows(schema, [{"r": {"at": value}, "all": [value]}]) == [
        {"r": {"at": "1970-01-01 00:00:01.000000002", "at.offsetSecs": 3600}, "all": [value]}
    ]


def test_version_1_of_the_transformation_file_keeps_its_flat_columns(lab):
    steps = [step("In", "avro-input", source=[lab.file(ORDER, ORDERS)]), output("Out", "-")]
    old = transformation(lab.folder / "old.json", *steps, rowmill=1)
    flat = lab.rows(ORDER, ORDERS, "--flatten")
    assert rowmill("run", old).rows == flat

    rowmill("run", old, "--save-as", lab.folder / "saved.json")
    saved = json.loads((lab.folder / "saved.json").read_text())
    assert (saved["rowmill"], saved["steps"][0]["settings"]["flatten"]) == (2, True)
    assert rowmill("run", lab.folder / "saved.json").rows == flat
    assert rowmill("run", transformation(lab.folder / "new.json", *steps)).rows == ORDERS


def test_files_with_different_schemas_share_their_structure(lab):
    old = record(items=array(record("Item", n="int")), x="int")
    new = record(items=array(record("Line", tag="string", n="long")), x=ADDRESS)
    lab.file(old, [{"items": [{"n": 1}], "x": 5}], name="in/1.avro")
    lab.file(new, [{"items": [{"tag": "t", "n": 2**40}], "x": {"city": "Rome"}}], name="in/2.avro")
    assert lab.read(lab.folder / "in").rows == [
        {"items": [{"n": 1, "tag": None}], "x": 5},
        {"items": [{"n": 2**40, "tag": "t"}], "x": {"city": "Rome"}},
    ]


def test_members_that_meet_only_as_string_name_both_files(lab):
    lab.file(record(a=array(record("R", n="int"))), [{"a": [{"n": 1}]}], name="in/1.avro")
    lab.file(record(a=array(record("R", n="string"))), [{"a": [{"n": "x"}]}], name="in/2.avro")
    result = lab.read(lab.folder / "in")
    assert result.rows == [{"a": [{"n": "1"}]}, {"a": [{"n": "x"}]}]
    assert all(part in result.err for part in ("a[:].n", "1.avro", "2.avro"))


@pytest.mark.parametrize("fields", [[], ["a"]])
def test_a_later_schema_cannot_lose_a_member(lab, fields):
    first = record(a=array(record("R", n="int")))
    later = record(a=array(record("R", n="int", added="int")))
    incoming = [
        {"schema": json.dumps(first), "data": '{"a": [{"n": 1}]}'},
        {"schema": json.dumps(later), "data": '{"a": [{"n": 1, "added": 2}]}'},
    ]
    settings = {"format": "json-datum", "source_field": "data", "schema_field": "schema"}
    result = lab.run(incoming, fields=fields, status=1, **settings)
    assert "a[:].added" in result.err


def test_a_member_that_does_not_convert_fails_or_is_null(lab):
    schema = record(a=array(record("R", s="string")), m=mapping("int"))
    good = {"a": [{"s": "x"}], "m": {"k": 1}}
    file = lab.file(schema, [good, {"a": [{"s": "y"}, {"s": "~"}], "m": {"k": 1, "~": 2}}, good])
    file.write_bytes(file.read_bytes().replace(b"\x02~", b"\x02\xff"))

    failed = lab.read(file, status=1)
    assert failed.rows == [good]
    assert "record 2, column “a[:].s”" in failed.err
    assert lab.read(file, "--field-error=null").rows == [
        good,
        {"a": [{"s": "y"}, {"s": None}], "m": None},
        good,
    ]
    assert lab.read(file, "--field-error=skip").rows == [good, good]


def test_max_field_length_applies_to_members(lab):
    file = lab.file(record(a=array("string")), [{"a": ["ab", "abc"]}])
    rows = lab.read(file, "--max-field-length=2", "--field-error=null").rows
    assert rows == [{"a": ["ab", None]}]


@pytest.mark.usefixtures("on_both_code_paths")
def test_long_collections_cross_selections_and_batches(lab):
    schema = record(a=array(array(["null", "int"])))
    rows = [
        {"a": [[None if (n + j) % 3 else j for j in range(i % 11)] for i in range(n * n % 700)]}
        for n in range(90)
    ]
    assert lab.read(lab.file(schema, *(rows[i : i + 9] for i in range(0, 90, 9)))).rows == rows


def test_what_is_too_deep_for_arrow_is_json_and_reads_the_same(lab):
    schema, value = "int", 7
    for _ in range(100):
        schema, value = array(schema), [value]
    result = lab.read(lab.file(record(a=schema), [{"a": value}]))
    assert result.rows == [{"a": value}]
    assert "JSON text" in result.err


def test_text_output_flattens_nested_columns_as_the_step_does(lab):
    schema = record(order=ORDER, event=[*EVENT, "null", "string"], either=["int", "string"])
    events = [*EVENTS, Branch(3, "a,b")]
    rows = [
        {"order": order, "event": event, "either": either}
        for order, event, either in zip(ORDERS, events, [1, "x", ""], strict=True)
    ]
    file = lab.file(schema, rows)
    flow = transformation(
        lab.folder / "flow.json",
        step("In", "avro-input", source=[file], flatten=False),
        step("Out", "text-output", file="-"),
    )
    text = rowmill("run", flow).out
    assert text == rowmill("read", file, "--flatten", "--to=csv").out
    assert [row["event.@type"] for row in csv.DictReader(io.StringIO(text))] == [
        "Create",
        "Delete",
        "string",
    ]
