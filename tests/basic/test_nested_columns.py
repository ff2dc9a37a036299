"""Nested columns through the basic steps, and dotted names into them."""

import csv
import io
import json

import pytest
from avro_bytes import Branch, array, block, container, encode, header, long, record
from flows import preview, rejects
from support import rowmill, step, transformation


def named(name, **fields):
    return {**record(**fields), "name": name}


SCHEMA = record(
    id="long",
    ship=["null", named("Ship", city="string", zip="string", geo=named("Geo", x="int", y="int"))],
    tags=array("string"),
    attrs={"type": "map", "values": "int"},
    either=["int", "string"],
)
OSLO = {"city": "Oslo", "zip": "150", "geo": {"x": 1, "y": 2}}
LUND = {"city": "Lund", "zip": "n/a", "geo": {"x": 3, "y": 4}}
ROWS = [
    {"id": 1, "ship": OSLO, "tags": ["a,b", '"'], "attrs": {"k": 1}, "either": 7},
    {"id": 2, "ship": None, "tags": [], "attrs": {}, "either": "x\ty"},
    {"id": 3, "ship": LUND, "tags": ["c"], "attrs": {"m": 2, "n": 3}, "either": 8},
]


@pytest.fixture
def read(tmp_path):
    (tmp_path / "in.avro").write_bytes(container(SCHEMA, ROWS))
    return step("Read", "avro-input", source=["in.avro"])


def select(**settings):
    return step("Select", "select-values", **settings)


def text(folder, *steps, status=0, **settings):
    output = step("Write", "text-output", file="-", **settings)
    return rowmill("run", transformation(folder / "job.json", *steps, output), status=status)


def compact(value):
    return json.dumps(value, separators=(",", ":"))


@pytest.mark.parametrize(
    "passing",
    [
        step("Next", "dummy"),
        select(),
        step("Next", "filter-rows", conditions=[{"field": "id", "test": ">", "value": "0"}]),
        step("Next", "text-output", file="/dev/null"),
    ],
    ids=lambda each: each["type"],
)
def test_nested_columns_pass_through(tmp_path, read, passing):
    assert text(tmp_path, read, passing, {**select(), "name": "Last"}, format="jsonl").rows == ROWS


def test_filter_rows_takes_a_member(tmp_path, read):
    conditions = [{"field": "ship.geo.x", "test": ">", "value": "2"}]
    conditions.append({"join": "or", "field": "ship", "test": "is-null"})
    assert (
        preview(tmp_path, read, step("Next", "filter-rows", conditions=conditions)).rows == ROWS[1:]
    )


def test_steps_take_the_name_of_a_unions_live_branch(tmp_path):
    event = ["null", named("Create", id="int"), named("Delete", id="int")]
    rows = [{"e": Branch(1, {"id": 5})}, {"e": None}, {"e": Branch(2, {"id": 6})}]
    (tmp_path / "in.avro").write_bytes(container(record(e=event), rows))
    read = step("Read", "avro-input", source=["in.avro"])
    deletes = step("Keep", "filter-rows", conditions=[{"field": "e.@type", "value": "Delete"}])
    fields = [{"name": "e.@type"}, {"name": "e.Delete.id"}]

    assert preview(tmp_path, read, deletes).rows == [{"e": {"@type": "Delete", "id": 6}}]
    assert preview(tmp_path, read, select(fields=fields[:1], others="append")).rows == [
        {"e.@type": "Create", "e": {"@type": "Create", "id": 5}},
        {"e.@type": None, "e": None},
        {"e.@type": "Delete", "e": {"@type": "Delete", "id": 6}},
    ]
    assert text(tmp_path, read, fields=fields).out == "e.@type,e.Delete.id\nCreate,\n,\nDelete,6\n"
    assert "only be removed whole" in text(tmp_path, read, select(remove=["e.@type"]), status=2).err


def test_flat_text_has_a_column_for_each_member(tmp_path, read):
    assert list(csv.reader(io.StringIO(text(tmp_path, read).out))) == [
        ["id", "ship.city", "ship.zip", "ship.geo.x", "ship.geo.y", "tags", "attrs", "either"],
        ["1", "Oslo", "150", "1", "2", compact(ROWS[0]["tags"]), '{"k":1}', "7"],
        ["2", "", "", "", "", "[]", "{}", "x\ty"],
        ["3", "Lund", "n/a", "3", "4", '["c"]', '{"m":2,"n":3}', "8"],
    ]
    for to in ("csv", "tsv", "table"):
        assert (
            rowmill("read", tmp_path / "in.avro", "--to", to).out
            == text(tmp_path, read, format=to).out
        )


def test_the_field_table_of_text_output(tmp_path, read):
    fields = [{"name": "SHIP.city", "length": 2}, {"name": "ship.geo", "null-text": "-"}]
    fields.append({"name": "ship.geo.x", "format": "00"})
    assert text(tmp_path, read, fields=fields).out == (
        "ship.city,ship.geo.x,ship.geo.y,ship.geo.x\nOs,1,2,01\n,-,-,\nLu,3,4,03\n"
    )
    assert text(tmp_path, read, fields=fields[:2], format="jsonl").rows[:2] == [
        {"ship.city": "Os", "ship.geo": OSLO["geo"]},
        {"ship.city": None, "ship.geo": None},
    ]


def test_select_values_takes_members(tmp_path, read):
    fields = [
        {"name": "ship.geo.y", "type": "String"},
        {"name": "ship.city", "rename": "town"},
        {"name": "tags", "type": "String"},
    ]
    assert preview(tmp_path, read, select(fields=fields)).rows[1:] == [
        {"ship.geo.y": None, "town": None, "tags": "[]"},
        {"ship.geo.y": "4", "town": "Lund", "tags": '["c"]'},
    ]


def test_a_member_that_is_listed_or_removed_leaves_its_record(tmp_path, read):
    fields = [{"name": "ship.city", "rename": "town"}]
    remove = ["ship.geo.x", "tags", "attrs", "either"]
    rows = preview(tmp_path, read, select(fields=fields, others="keep", remove=remove)).rows
    assert [list(row.items()) for row in rows[:2]] == [
        [("id", 1), ("ship", {"zip": "150", "geo": {"y": 2}}), ("town", "Oslo")],
        [("id", 2), ("ship", None), ("town", None)],
    ]
    rows = preview(tmp_path, read, select(remove=["ship.geo.x", "ship.geo.y", "ship.zip"])).rows
    assert rows[0] == {**ROWS[0], "ship": {"city": "Oslo"}}


def test_a_rejected_row_keeps_its_nested_columns(tmp_path, read):
    bad, good = rejects(tmp_path, read, select(fields=[{"name": "ship.zip", "type": "Integer"}]))
    assert good == [{"ship.zip": 150}, {"ship.zip": None}]
    assert [{name: row[name] for name in ROWS[2]} for row in bad] == ROWS[2:]
    assert bad[0]["error_field"] == "ship.zip"


def test_locations_in_a_member(tmp_path, read):
    (tmp_path / "Oslo").write_text("n\n1\n")
    first = step("First", "filter-rows", conditions=[{"field": "id", "value": "1"}])
    reader = step("Csv", "csv-input", source_field="ship.city")
    assert preview(tmp_path, read, first, reader).rows == [{"n": "1"}]
    [row] = preview(tmp_path, read, step("List", "get-file-names", location_field="ship.city")).rows
    assert (row["ship"], row["short_filename"]) == (OSLO, "Oslo")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fields": [{"name": "ship.citty"}]}, "ship.city"),
        ({"fields": [{"name": "ship", "type": "Integer"}]}, "Record does not convert to Integer"),
        ({"fields": [{"name": "ship", "format": "00"}]}, "“ship” is nested, so it takes no format"),
        ({"remove": ["either.int"]}, "can only be removed whole"),
    ],
)
def test_wrong_settings(tmp_path, read, settings, message):
    assert message in preview(tmp_path, read, select(**settings), status=2).err


@pytest.mark.parametrize("to", ["jsonl", "csv"])
def test_a_list_whose_text_is_far_longer_than_its_column(tmp_path, to):
    name = "n" * 5000
    schema = record(v=array(named("Item", **{name: "boolean"})))
    datum = long(1000) + bytes(1000) + b"\0"
    (tmp_path / "in.avro").write_bytes(header(schema) + block(2, datum * 2))
    out = text(
        tmp_path, step("Read", "avro-input", source=["in.avro"]), format=to, header=False
    ).out
    cell = compact([{name: False}] * 1000)
    line = f'{{"v":{cell}}}' if to == "jsonl" else '"' + cell.replace('"', '""') + '"'
    is_right = out == (line + "\n") * 2
    assert is_right


def test_avro_input_decodes_a_member_by_another_and_looks_up_a_third(tmp_path):
    inner = record(m={"type": "map", "values": "int"})
    envelope = named("Envelope", body="bytes", schema="string", key="string")
    body = encode(inner, {"m": {"a": 1, "b": 2}})
    rows = [{"e": {"body": body, "schema": json.dumps(inner), "key": "b"}}, {"e": None}]
    (tmp_path / "in.avro").write_bytes(container(record(e=["null", envelope]), rows))
    read = step("Read", "avro-input", source=["in.avro"])
    decode = step(
        "Decode",
        "avro-input",
        format="binary-datum",
        source_field="e.body",
        schema_field="e.schema",
        schema_field_holds="text",
        lookups=[{"name": "e.key", "variable": "KEY"}],
        fields=[{"path": "m[${KEY}]", "name": "found"}],
    )

    assert [row["found"] for row in preview(tmp_path, read, decode).rows] == [2, None]


@pytest.mark.parametrize("selects", [False, True])
def test_avro_output_takes_members_of_a_record_that_may_be_null(tmp_path, read, selects):
    names = [{"name": "ship.city"}, {"name": "either.@type"}, {"name": "either.int"}]
    paths = [{**line, "path": path} for line, path in zip(names, "abc", strict=True)]
    write = step("Write", "avro-output", file="out.avro", fields=paths)
    steps = [read, select(fields=names), write] if selects else [read, write]

    rowmill("run", transformation(tmp_path / "job.json", *steps))
    assert rowmill("read", tmp_path / "out.avro", "--to", "jsonl").rows == [
        {"a": "Oslo", "b": "int", "c": 7},
        {"a": None, "b": "string", "c": None},
        {"a": "Lund", "b": "int", "c": 8},
    ]
