"""The results that PDI's own tests assert, on data of our own and on PDI's."""

import datetime
import io
import json

import avro.datafile
import avro.io
import avro.schema
import ktr
import pytest
from ktr import HERE, grid, step
from support import EXAMPLES, rowmill, shared


def record(name, /, **members):
    members = [{"name": key, "type": value} for key, value in members.items()]
    return {"type": "record", "name": name, "fields": members}


def shop(name="string", **more):
    return record("Shop", name=name, age="int", tags={"type": "array", "items": "string"}, **more)


SHOPS = [
    {"name": "north", "age": 20, "tags": ["n0", "n1"]},
    {"name": "south", "age": 25, "tags": ["s0", "s1", "s2"]},
    {"name": "west", "age": 254, "tags": ["w0", "w1"]},
]
BY_NAME = {"type": "map", "values": shop()}
FIXED = {"type": "fixed", "name": "Pair", "size": 2}


def datums(schema, *records):
    out = io.BytesIO()
    for each in records:
        avro.io.DatumWriter(avro.schema.parse(json.dumps(schema))).write(
            each, avro.io.BinaryEncoder(out)
        )
    return out.getvalue()


def container(path, schema, *records):
    parsed = avro.schema.parse(json.dumps(schema))
    with avro.datafile.DataFileWriter(path.open("wb"), avro.io.DatumWriter(), parsed) as writer:
        for each in records:
            writer.append(each)


def split(paths):
    """Each is `path` or `path Type`."""
    return [(f"c{i}", *(each + " String").split()[:2]) for i, each in enumerate(paths)]


def legacy(*paths, **tags):
    keys = ("field_name", "field_path", "field_type")
    lines = [{**dict(zip(keys, each, strict=True)), "indexed_vals": "A,B"} for each in split(paths)]
    return step("Avro", "AvroInput", avro_fields={"avro_field": lines}, **tags)


def current(*paths, **tags):
    lines = [dict(zip(("name", "path", "type"), each, strict=True)) for each in split(paths)]
    return step("Avro", "AvroInputNew", **{"fields": {"field": lines}, **tags})


def read_legacy(folder, schema, records, *paths, reader=ktr.values, **options):
    (folder / "schema").write_text(json.dumps(schema))
    (folder / "data").write_bytes(datums(schema, *records))
    return reader(
        folder, legacy(*paths, avro_filename=f"{HERE}/data", schema_filename="schema"), **options
    )


def named(*names):
    return [{**each, "name": name} for each, name in zip(SHOPS, names, strict=False)]


ALL = [{each["name"]: each for each in SHOPS}]
NULLABLE_ITEMS = record("R", a={"type": "array", "items": ["null", "string"]})


@pytest.mark.parametrize(
    ("schema", "records", "path", "expected"),
    [
        (shop(), SHOPS, "$.age Integer", [20, 25, 254]),
        (shop(), SHOPS, "$.name", ["north", "south", "west"]),
        (shop(), SHOPS, "$.tags[1]", ["n1", "s1", "w1"]),
        (shop(), SHOPS, "$.tags.[1]", ["n1", "s1", "w1"]),
        (shop(), SHOPS, "$.tags[4]", [None, None, None]),
        (shop(), SHOPS, "$.tags[-1]", [None, None, None]),
        (shop(["string", "null"]), named("a", "b", None), "$.name", ["a", "b", None]),
        (shop(["string", "int", "null"]), named("a", 42, None), "$.name", ["a", "42", None]),
        (shop(FIXED), named(b"\0\1"), "$.name Binary", ["AAE="]),
        ([FIXED, shop("Pair")], named(b"\0\1"), "$.name Binary", ["AAE="]),
        (BY_NAME, ALL, "$[north].age Integer", [20]),
        (BY_NAME, ALL, "$[north].tags[0]", ["n0"]),
        (BY_NAME, ALL, "$[east].tags[0]", [None]),
        (BY_NAME, ALL, "$[*].name", ["north", "south", "west"]),
        (BY_NAME, [{}], "$[key].name", [None]),
        (BY_NAME, [{"'q'": SHOPS[0]}], "$['q'].name", ["north"]),
        (BY_NAME, [{"${unset}": SHOPS[0]}], "$[${unset}].name", ["north"]),
        (BY_NAME, [{"${open": SHOPS[0]}], "$[${open].name", ["north"]),
        (NULLABLE_ITEMS, [{"a": []}], "$.a[-1]", [None]),
        (NULLABLE_ITEMS, [{"a": []}], "$.a[1]", [None]),
        (NULLABLE_ITEMS, [{"a": [None]}], "$.a[0]", [None]),
        (NULLABLE_ITEMS, [{"a": []}, {"a": ["x"]}], "$.a[*]", ["x"]),
    ],
)
def test_legacy_paths(tmp_path, schema, records, path, expected):
    assert read_legacy(tmp_path, schema, records, path) == [(each,) for each in expected]


@pytest.mark.parametrize(
    ("path", "culprit"), [("$.nonExistent.notThere", "nonExistent"), ("$.tags[key]", "key")]
)
def test_legacy_wrong_paths(tmp_path, path, culprit):
    result = read_legacy(tmp_path, shop(), SHOPS, path, reader=ktr.preview, status=None)
    assert result.status in (1, 2)
    assert culprit in result.err


def test_get_fields_finds_three_leaves(tmp_path):
    (tmp_path / "schema").write_text(json.dumps(shop()))
    rows = rowmill("fields", "--schema", tmp_path / "schema", "--to", "jsonl").rows
    assert [row["path"] for row in rows] == ["name", "age", "tags[0]"]


@pytest.mark.parametrize("tags", [{}, {"schema_filename": "schema"}])
def test_legacy_tries_a_file_as_a_container_first(tmp_path, tags):
    (tmp_path / "schema").write_text(json.dumps(shop()))
    container(tmp_path / "data", shop(), *SHOPS)
    assert ktr.values(tmp_path, legacy("$.age Integer", avro_filename="data", **tags)) == [
        (20,),
        (25,),
        (254,),
    ]


def test_a_null_field_takes_its_default(tmp_path):
    schema = shop(["string", "null"])
    schema["fields"][0]["default"] = "nameless"
    expected = [("a",), ("nameless",)]
    assert read_legacy(tmp_path, schema, named("a", None), "$.name") == expected
    container(tmp_path / "data", schema, *named("a", None))
    assert ktr.values(tmp_path, current("name", dataLocation="data")) == expected


def test_only_the_current_step_reads_logical_types(tmp_path):
    schema = record("R", day={"type": "int", "logicalType": "date"})
    container(tmp_path / "data", schema, {"day": datetime.date(2021, 1, 1)})
    assert ktr.values(tmp_path, legacy("$.day", avro_filename="data")) == [("18628",)]
    assert ktr.values(tmp_path, current("day Date", dataLocation="data")) == [("2021-01-01",)]


def test_variables_in_paths(tmp_path):
    container(tmp_path / "data", BY_NAME, *ALL)
    parameters = [{"name": "K", "default_value": "west"}, {"name": "F", "default_value": "age"}]
    reader = current("[${K}].${F}", "[%%K%%].%%F%%", dataLocation="data")
    assert ktr.values(tmp_path, reader, parameters={"parameter": parameters}) == [("254", "254")]


IN_FIELD = {"avro_in_field": True, "avro_field_name": "data", "json_encoded": True}
SCHEMA_IN_FIELD = {**IN_FIELD, "schema_in_field": True, "schema_field_name": "schema"}


def with_schemas(*pairs):
    return grid(
        ["data", "schema"],
        *([json.dumps(data), schema and json.dumps(schema)] for data, schema in pairs),
    )


@pytest.mark.parametrize("is_cached", [False, True])
def test_legacy_schema_changes_from_row_to_row(tmp_path, is_cached):
    middle = ({**SHOPS[1], "nickname": "sunny"}, shop(nickname="string"))
    rows = with_schemas((SHOPS[0], shop()), middle, (SHOPS[2], shop()))
    reader = legacy(
        "$.name",
        "$.nickname",
        **SCHEMA_IN_FIELD,
        ignore_missing_fields=True,
        cache_schemas=is_cached,
    )
    result = [row[2:] for row in ktr.values(tmp_path, rows, reader)]
    assert result == [("north", None), ("south", "sunny"), ("west", None)]


def test_legacy_loads_one_schema_once(tmp_path):
    """The schema comes through a pipe, which has nothing to give a second time."""
    rows = grid(["data", "schema"], *([json.dumps(each), "/dev/stdin"] for each in SHOPS))
    reader = legacy("$.name", **SCHEMA_IN_FIELD, schema_in_field_is_path=True, cache_schemas=True)
    path = ktr.write(tmp_path, rows, reader)
    result = rowmill("preview", path, "--to", "jsonl", stdin=json.dumps(shop()).encode())
    assert [row["c0"] for row in result.rows] == ["north", "south", "west"]


def test_legacy_falls_back_to_the_schema_file(tmp_path):
    (tmp_path / "schema").write_text(json.dumps(shop()))
    rows = with_schemas((SHOPS[0], shop()), (SHOPS[1], None))
    reader = legacy("$.name", **SCHEMA_IN_FIELD, schema_filename="schema")
    assert [row[2] for row in ktr.values(tmp_path, rows, reader)] == ["north", "south"]

    rows = grid(["data", "schema"], [json.dumps(SHOPS[0]), "gone.avsc"])
    reader = {**reader, "schema_in_field_is_path": True}
    assert [row[2] for row in ktr.values(tmp_path, rows, reader)] == ["north"]


def test_legacy_bad_datum_fails_or_takes_the_error_hop(tmp_path):
    steps = with_schemas((SHOPS[0], shop(nickname="string"))), legacy("$.name", **SCHEMA_IN_FIELD)
    assert "nickname" in ktr.preview(tmp_path, *steps, status=1).err
    handling = {
        "source_step": "Avro",
        "target_step": "Bad",
        "is_enabled": True,
        "codes_valuename": "code",
    }
    (row,) = ktr.preview(tmp_path, *steps, step("Bad", "Dummy"), errors=[handling]).rows
    assert list(row) == ["data", "schema", "code"]
    assert row["code"] == "AvroInput001"


def test_legacy_keeps_incoming_columns(tmp_path):
    names = [f"field{i}" for i in range(1, 13)]
    data = json.dumps({name: name.upper() for name in names})
    (tmp_path / "schema").write_text(json.dumps(record("Wide", **dict.fromkeys(names, "string"))))
    reader = legacy(*(f"$.{name}" for name in names), **IN_FIELD, schema_filename="schema")
    result = ktr.values(tmp_path, grid(["data"], [data], [None]), reader)
    assert result == [(data, *map(str.upper, names)), (None,) * 13]


@pytest.mark.parametrize(("default", "expected"), [(None, "N"), ("b", "B")])
def test_legacy_lookups(tmp_path, default, expected):
    (tmp_path / "schema").write_text('{"type": "map", "values": "string"}')
    data = json.dumps({"a.1": "A", "b": "B", "null": "N"})
    lookups = [
        {"lookup_field_name": "key", "variable_name": "var.name", "default_value": default},
        {"lookup_field_name": "unknown", "variable_name": "other"},
        {"lookup_field_name": "key"},
    ]
    reader = legacy(
        "$[${var.name}]",
        "$[${var_name}]",
        **IN_FIELD,
        schema_filename="schema",
        lookup_fields={"lookup_field": lookups},
    )
    result = ktr.values(tmp_path, grid(["key", "data"], ["a.1", data], [None, data]), reader)
    assert [row[2:] for row in result] == [("A", "A"), (expected, expected)]


def test_indexed_values_fill_a_final_zero_only(tmp_path):
    container(tmp_path / "data", BY_NAME, *ALL)
    lines = [
        {"name": "a", "path": "[south].tags[0]", "indexed_vals": "2"},
        {"name": "b", "path": "[south].tags[1]", "indexed_vals": "south"},
        {"name": "c", "path": "[west].tags[0]"},
    ]
    assert ktr.values(tmp_path, current(dataLocation="data", fields={"field": lines})) == [
        ("s2", "s1", "w0")
    ]


@pytest.mark.parametrize(
    "tags",
    [
        {"filename": "data", "schemaFilename": "schema"},
        {
            "filename": "data",
            "schemaFilename": "schema",
            "useStreamField": False,
            "stream_fieldname": "x",
        },
        {"dataLocation": "data", "schemaLocation": "schema", "sourceFormat": 3},
        {
            "dataLocation": "data",
            "schemaLocation": "schema",
            "sourceFormat": 0,
            "schemaFilename": "gone",
        },
    ],
)
def test_each_layout_applies_the_alternate_schema(tmp_path, tags):
    container(tmp_path / "data", shop(), SHOPS[0])
    newer = shop(city="string")
    newer["fields"][-1]["default"] = "Oslo"
    (tmp_path / "schema").write_text(json.dumps(newer))
    assert ktr.values(tmp_path, current("name", "city", **tags)) == [("north", "Oslo")]


def test_fields_that_pdi_8_0_wrote_answer_to_their_short_names(tmp_path):
    long_name = "city_delimiter_2_delimiter_true"
    container(tmp_path / "data", record("R", **{long_name: "string"}), {long_name: "Oslo"})
    for path in ("city", long_name):
        assert ktr.values(tmp_path, current(path, filename="data")) == [("Oslo",)]


def test_allow_null_is_honoured(tmp_path):
    container(tmp_path / "data", shop(), SHOPS[0])
    reader = current("name", "gone", dataLocation="data", allowNullForMissingFields=True)
    assert ktr.values(tmp_path, reader) == [("north", None)]


NESTED = record(
    "Parent", parentInt="int", parentString="string", child=record("Child", text="string")
)
NESTED_JSON = '{"parentInt": 1, "parentString": "one", "child": {"text": "six"}}'


@pytest.mark.parametrize(
    "source", [{"dataLocation": "data", "dataLocationType": 1}, {"dataLocation": "data.json"}]
)
def test_json_datum_with_its_schema_in_a_field(tmp_path, source):
    (tmp_path / "data.json").write_text(NESTED_JSON)
    rows = grid(["data", "schema"], [NESTED_JSON, json.dumps(NESTED)])
    tags = {"sourceFormat": 1, "schemaLocation": "schema", "schemaLocationType": 1, **source}
    reader = current("parentInt", "parentString", "child.text", **tags)
    assert ktr.values(tmp_path, rows, reader) == [("1", "one", "six")]


def test_conversions_print_as_in_pdi(tmp_path):
    def logical(base, name, **more):
        return {"type": base, "logicalType": name, **more}

    schema = record(
        "R",
        text="string",
        day=logical("int", "date"),
        at=logical("long", "timestamp-millis"),
        sum=logical("bytes", "decimal", precision=10, scale=2),
        word="string",
    )
    (tmp_path / "schema").write_text(json.dumps(schema))
    raw = record("R", text="string", day="int", at="long", sum="bytes", word="string")
    values = {
        "text": "2000-01-02",
        "day": 18628,
        "at": 1609459200123,
        "sum": (12345).to_bytes(2),
        "word": "ten",
    }
    (tmp_path / "data").write_bytes(datums(raw, values))
    paths = ("text Date", "day Date", "at Timestamp", "at Date", "sum BigNumber", "word Integer")
    reader = current(*paths, dataLocation="data", schemaLocation="schema", sourceFormat=2)
    reader["fields"]["field"][0]["format"] = "yyyy-MM-dd"
    rowmill("run", ktr.write(tmp_path, reader, ktr.text_output(header=False)))
    assert (tmp_path / "Write.txt").read_text().rstrip("\n").split(";") == [
        "2000-01-02",
        "2021/01/01 00:00:00.000",
        "2021/01/01 00:00:00.123000000",
        "2021/01/01 00:00:00.123",
        "123.45",
        "",
    ]


def test_the_atm_example():
    machines = (EXAMPLES / "atm.csv").read_text().splitlines()[1:]
    pairs = [line.split("|") for line in machines]
    expected = [{"atm": key, **json.loads(atms)[key]} for key, atms in pairs]
    assert rowmill("preview", EXAMPLES / "atm.ktr", "--to", "jsonl").rows == expected
    assert (
        "Drop the map.0 - Finished processing (R=3, W=3"
        in rowmill("pan", "-file", EXAMPLES / "atm.ktr").err
    )


def test_pdis_flat_file_with_its_schema(tmp_path):
    tags = {
        "dataLocation": shared("pdi/sample-data.avro"),
        "schemaLocation": shared("pdi/sample-schema.avro"),
    }
    result = ktr.values(tmp_path, current("FirstName", "Phone", **tags))
    assert result == [("John", "4074549921"), ("Leslie", "4079302194")]


def test_pdis_nested_file(tmp_path):
    paths = ("parentString", "parentStringMap[key1]", "parentStringArray[0]")
    result = ktr.values(tmp_path, current(*paths, dataLocation=shared("pdi/sampledata1.avro")))
    assert result == [("string1", "string2", "string4"), ("string101", "string102", "string104")]


def bytes_in_a_field(folder, name):
    """A step that gives a file of PDI's as the Binary field `data`."""
    container(folder / "outer", record("R", data="bytes"), {"data": shared(name).read_bytes()})
    lines = [{"name": "data", "path": "data", "type": "Binary"}]
    return step("Outer", "AvroInputNew", dataLocation="outer", fields={"field": lines})


def test_pdis_datum_from_a_file_and_from_a_field(tmp_path):
    tags = {"sourceFormat": 2, "schemaLocation": shared("pdi/flatschema.avsc")}
    paths = ("parentInt", "parentString")
    from_file = current(*paths, dataLocation=shared("pdi/flatschema.datum"), **tags)
    from_field = current(*paths, dataLocation="data", dataLocationType=1, **tags)
    assert ktr.values(tmp_path, from_file) == [("1", "aString")]
    assert ktr.values(tmp_path, bytes_in_a_field(tmp_path, "pdi/flatschema.datum"), from_field) == [
        ("1", "aString")
    ]


@pytest.mark.parametrize(
    "tags",
    [
        {"dataLocation": "data", "dataLocationType": 1},
        {"useStreamField": True, "stream_fieldname": "data"},
    ],
)
def test_pdis_container_in_a_field(tmp_path, tags):
    paths = [
        "FirstName",
        "LastName",
        "theDate Date",
        "theInt Integer",
        "theNumber Number",
        "theBinary Binary",
        "theBoolean Boolean",
        "theTimestamp Timestamp",
        "theDecimal BigNumber",
        "theInet",
    ]
    reader = current(*paths, **tags)
    reader["fields"]["field"][-1]["type"] = "Internet Address"
    (row,) = ktr.values(tmp_path, bytes_in_a_field(tmp_path, "pdi/StreamingInputTest.avro"), reader)
    assert row[:-1] == (
        "John",
        "Smith",
        "1999-01-01",
        1,
        1.1,
        "Zm9vYmFy",
        False,
        "2001-12-01 05:00:00.000",
        "1234567890.0987654321",
    )


@pytest.mark.parametrize("make", [legacy, current])
def test_values_that_do_not_convert_are_as_in_pdi(tmp_path, lab, make):
    file = lab.file(record("R", s="string", n="long"), [{"s": b"caf\xe9", "n": 2**53 + 1}])
    avro = make("s Integer", "s", "n Number", avro_filename=file, dataLocation=file)
    del avro["dataLocation" if make is legacy else "avro_filename"]
    assert ktr.values(tmp_path, avro) == [(None, "caf\ufffd", 2.0**53)]
