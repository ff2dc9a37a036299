"""Avro to Avro: copied whole, and through columns."""

import io
import json
import zlib

import pytest
from avro.io import BinaryDecoder
from avro_bytes import (
    CODECS,
    Branch,
    array,
    decimal,
    encode,
    enum,
    field,
    fixed,
    logical,
    mapping,
    raw,
    record,
    to_avro_json,
)
from copies import CORPUS, copy_through_columns, copy_whole, run_columns, valid_files
from random_avro import N_SEEDS, Generator
from support import EXAMPLES, read, rowmill, shared, step

CREATE, DELETE = record("Create", id="int", data=["null", "string"]), record("Delete", id="int")
EVENTS = record(event=[CREATE, DELETE])
EVENT_VALUES = [{"event": Branch(1, {"id": 1})}, {"event": Branch(0, {"id": 2, "data": None})}]


def take_apart(path):
    """The header's entries, and the bytes of all the records of a file with no codec or deflate."""
    stream = io.BytesIO(path.read_bytes()[4:])
    decoder, header, data = BinaryDecoder(stream), {}, b""
    while count := decoder.read_long():
        if count < 0:
            decoder.read_long()
        header |= {decoder.read_utf8(): decoder.read_bytes() for _ in range(abs(count))}
    stream.read(16)
    while stream.tell() < len(stream.getvalue()):
        decoder.read_long()
        block = decoder.read_bytes()
        data += zlib.decompress(block, -15) if header.get("avro.codec") == b"deflate" else block
        stream.read(16)
    header.pop("avro.codec", None)
    return header, data


def schema_of(path):
    return json.loads(take_apart(path)[0]["avro.schema"])


def as_json(path):
    return rowmill("json", path, "--style=avro").out


@pytest.mark.parametrize("name", valid_files())
def test_the_corpus_reads_back_equal(tmp_path, name):
    source = CORPUS / name
    whole = copy_whole(source, tmp_path / "whole.avro")
    columns = copy_through_columns(source, tmp_path / "columns.avro")
    assert rowmill("json", whole, columns, "--style=avro").out == as_json(source) * 2


# Copied whole.


def test_a_copy_keeps_bytes_that_no_encoder_would_write(lab):
    schema = record(n="int", list=array("int"), text="string", sum=decimal(4, 2))
    odd = raw("82 00  02 02 01 02 04 00  02 e9  06 00 00 01")
    source = lab.file(schema, [odd, odd], [odd])
    assert take_apart(copy_whole(source, lab.folder / "out.avro")) == take_apart(source)


def test_a_copy_keeps_the_headers_metadata(tmp_path):
    source = shared("cases/hive-writer-zone.avro")
    header, data = take_apart(copy_whole(source, tmp_path / "out.avro"))
    assert "writer.time.zone" in header and (header, data) == take_apart(source)


@pytest.mark.parametrize("codec", CODECS)
def test_a_copy_concatenates_and_recompresses(lab, codec):
    schema = record(n="long", s="string")
    values = [{"n": n, "s": "x" * (n % 300)} for n in range(4000)]
    lab.file(schema, values[:10], values[10:3000], name="in/1", codec="deflate")
    lab.file(schema, values[3000:], name="in/2")
    output = copy_whole(lab.folder / "in", lab.folder / "out.avro", f"--codec={codec}")
    info = rowmill("info", output, "--json").rows[0]
    assert (info["codec"], info["schema"], info["blocks"] > 1) == (codec, schema, True)
    assert read(output) == values


def test_a_copy_takes_a_limit_and_records_of_no_bytes(lab):
    output = copy_whole(lab.file(record(), [{}] * 70_000), lab.folder / "out.avro", "--limit=66000")
    assert as_json(output) == "{}\n" * 66_000


def test_a_copy_repairs_a_file(lab):
    source = lab.file(record(s="string"), [{"s": "a"}], [raw("7f")], [{"s": "c"}])
    output = lab.folder / "out.avro"
    copy_whole(source, output, status=1)
    assert not output.exists()
    assert "block 2" in rowmill("read", source, "--on-error=skip", "-o", output).err
    assert read(output) == [{"s": "a"}, {"s": "c"}]


@pytest.mark.parametrize("form", ["binary-datum", "json-datum"])
def test_a_copy_turns_datums_into_a_file(lab, form):
    binary = b"".join(encode(EVENTS, each) for each in EVENT_VALUES)
    text = "\n".join(json.dumps(to_avro_json(EVENTS, each)) for each in EVENT_VALUES)
    source = lab.write("datums", binary if form == "binary-datum" else text)
    words = [
        f"--format={form}",
        lab.schema("// A comment.\n" + json.dumps(record(event=[CREATE, "Delete"]))),
        f"--schema-imports={lab.write('delete.avsc', DELETE)}",
    ]
    output = copy_whole(source, lab.folder / "out.avro", *words)
    assert (schema_of(output), take_apart(output)[1]) == (EVENTS, binary)


@pytest.mark.parametrize("text", [b'{"s": "caf\xe9"}', rb'{"s": "\ud83d"}'])
def test_json_that_is_not_utf_8_does_not_go_into_a_file(lab, text):
    words = ["--format=json-datum", lab.schema(record(s="string")), "-o", lab.folder / "out.avro"]
    assert "is not UTF-8" in rowmill("read", lab.write("in.json", text), *words, status=1).err


def test_a_copy_mends_a_schema_that_java_could_not_open(lab):
    source = lab.file({"type": "record", "fields": [{"name": "n", "type": "int"}]}, [raw("02")])
    output = copy_whole(source, lab.folder / "out.avro")
    assert (schema_of(output)["name"], read(output)) == ("_", [{"n": 1}])


@pytest.mark.parametrize("word", ["--source-info", "--field=n", "--binary-as-string"])
def test_a_flag_that_changes_the_columns_is_not_lost_in_a_copy(lab, word):
    source = lab.file(record(n="int", b="bytes"), [{"n": 1, "b": b"text"}])
    assert read(copy_whole(source, lab.folder / "out.avro", word)) == read(source, word)


def test_files_of_two_schemas_go_through_columns(lab):
    lab.file(record(a=array("int")), [{"a": [1]}], name="in/1")
    lab.file(record(a=array("long"), b="string"), [{"a": [2**40], "b": "x"}], name="in/2")
    output = copy_whole(lab.folder / "in", lab.folder / "out.avro")
    assert read(output) == [{"a": [1], "b": None}, {"a": [2**40], "b": "x"}]


def test_a_readers_schema_becomes_the_files(lab):
    reader = record("New", b=field("string", default="x"), a="long")
    source = lab.file(record(a="int"), [{"a": 1}])
    output = copy_whole(source, lab.folder / "out.avro", lab.schema(reader))
    assert (schema_of(output), read(output)) == (reader, [{"b": "x", "a": 1}])


# Through columns.


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_random_records_keep_their_schema_and_bytes(lab, seed):
    rng = Generator(seed)
    schema = record("n.Root", **{rng.name(): rng.schema(4) for _ in range(8)})
    source = lab.file(schema, [rng.value(schema) for _ in range(30)])
    whole = copy_through_columns(source, lab.folder / "whole.avro")
    by_column = copy_through_columns(source, lab.folder / "each.avro", doc="Another record.")
    supplied = copy_through_columns(source, lab.folder / "given.avro", schema=source)
    assert schema_of(by_column)["fields"] == schema_of(whole)["fields"]
    assert {take_apart(x)[1] for x in (whole, by_column, supplied)} == {take_apart(source)[1]}


UNIONS = [
    (["int", "long"], [Branch(0, 1), Branch(1, 1)]),
    (["float", "double", "int"], [Branch(0, 0.5), Branch(1, 0.5), Branch(2, 1)]),
    (["string", enum("A", "X"), enum("B", "X")], [Branch(n, "X") for n in (2, 1, 0)]),
    (["bytes", fixed("F", 1), "null"], [Branch(1, b"a"), Branch(0, b"a"), None]),
    (["long", "string", "bytes"], [1, "1", b"1"]),
    (["null", record("P", city=["null", "string"], n="int")], [None, {"city": None, "n": 1}]),
    ([DELETE, "long", "string", array("int")], [{"id": 1}, 1, "1", [1]]),
    ([DELETE, record("Ping"), "null"], [Branch(1, {}), {"id": 1}, None]),
    ([record("A", x="int"), record("B", x="string")], [{"x": 1}, Branch(1, {"x": "1"})]),
    ([record("A", x="int"), record("B", x=array("int"))], [{"x": 1}, Branch(1, {"x": [1]})]),
    ([CREATE, DELETE, "null"], [Branch(1, {"id": 1}), Branch(0, {"id": 1, "data": None}), None]),
    ([record("a.E"), record("b.E")], [Branch(1, {}), Branch(0, {})]),
]


@pytest.mark.parametrize("place", ["field", "array", "root"])
@pytest.mark.parametrize(("union", "values"), UNIONS, ids=range(len(UNIONS)))
def test_a_union_keeps_its_branches(lab, union, values, place):
    schema, records = {
        "field": (record(u=union), [{"u": each} for each in values]),
        "array": (record(u=mapping(array(union))), [{"u": {"k": values}}]),
        "root": (union, values),
    }[place]
    source = lab.file(schema, records)
    output = copy_through_columns(source, lab.folder / "out.avro")
    assert (schema_of(output), take_apart(output)[1]) == (schema, take_apart(source)[1])


@pytest.mark.parametrize(
    "name",
    [
        "null-record",
        "scalar-union",
        "debezium-envelope",
        "debezium-variable-decimal",
        "connect-legacy-decimal",
        "iceberg-adjust-to-utc",
        "bigquery-datetime",
    ],
)
def test_shared_cases(tmp_path, name):
    source = shared(f"cases/{name}.avro")
    output = copy_through_columns(source, tmp_path / "out.avro")
    assert (as_json(output), read(output)) == (as_json(source), read(source))


@pytest.mark.parametrize("name", ["spark-legacy-calendar", "spark2-calendar", "hive-writer-zone"])
def test_values_outlive_the_marks_of_a_header(tmp_path, name):
    source = shared(f"cases/{name}.avro")
    output = copy_through_columns(source, tmp_path / "out.avro")
    assert list(take_apart(output)[0]) == ["avro.schema"]
    assert read(output) == read(copy_whole(source, tmp_path / "whole.avro")) == read(source)


def test_decimals_and_symbols_keep_their_bytes(lab):
    sizes = [sign * (2**bits + step) for bits in range(70) for step in (-1, 0) for sign in (1, -1)]
    schema = record(d=decimal(30, 2), e=enum("E", "AB", "A", "ABC"))
    source = lab.file(schema, [{"d": n, "e": ["A", "AB", "ABC"][n % 3]} for n in sizes])
    output = copy_through_columns(source, lab.folder / "out.avro")
    assert take_apart(output)[1] == take_apart(source)[1]


def test_datarush_timestamps_keep_their_offsets(lab):
    stamp = record("T", epochSecs="long", subsecNanos="int", offsetSecs="int")
    at = {"epochSecs": 5, "subsecNanos": 7, "offsetSecs": 3600}
    schema = record(t=stamp, r=record("I", t=["null", "T"]), a=array("T"), u=["T", "string"])
    source = lab.file(schema, [{"t": at, "r": {"t": at}, "a": [at], "u": u} for u in (at, "x")])
    for settings in {}, {"doc": "Column by column."}:
        output = copy_through_columns(source, lab.folder / "out.avro", **settings)
        assert as_json(output) == as_json(source)


def test_a_null_root_is_not_guessed_from_a_record_of_nulls(lab):
    source = lab.file(["null", record("P", city=["null", "string"])], [{"city": None}])
    assert "both “null” and “P”" in run_columns(source, lab.folder / "out.avro", status=1).err


def test_a_filter_keeps_the_schema(tmp_path):
    source = EXAMPLES / "orders.avro"
    wanted = read(source)[0]["id"]
    only = step("Only", "filter-rows", conditions=[{"field": "id", "value": str(wanted)}])
    output = copy_through_columns(source, tmp_path / "out.avro", between=[only])
    assert (schema_of(output), read(output)) == (schema_of(source), read(source)[:1])


def test_chosen_columns_keep_their_types(lab):
    point = record("geo.Point", x="int")
    schema = record(
        "shop.Order",
        start=point,
        end=field("geo.Point", doc="Where to."),
        stops=array("geo.Point"),
        next=["null", "shop.Order"],
        at=logical("long", "timestamp-micros", unknown="kept"),
    )
    last = {"start": {"x": 4}, "end": {"x": 5}, "stops": [], "next": None, "at": 6}
    value = {"start": {"x": 1}, "end": {"x": 2}, "stops": [{"x": 3}], "next": last, "at": 7}
    source = lab.file(schema, [value])
    lines = [{"name": "end", "path": "goal"}, {"name": "stops"}, {"name": "at"}, {"name": "next"}]
    output = copy_through_columns(source, lab.folder / "out.avro", fields=lines)

    written = schema_of(output)
    goal, stops, at, _ = written["fields"]
    assert written["name"] == "shop.Order"
    assert (goal["name"], goal["doc"], goal["type"]["name"]) == ("goal", "Where to.", "geo.Point")
    assert (stops["type"], at["type"]) == (array("geo.Point"), schema["fields"][4]["type"])
    (row,) = read(source)
    assert read(output) == [{"goal": row["end"]} | {k: row[k] for k in ("stops", "at", "next")}]


def test_paths_keep_names_and_allow_null_where_they_may_find_nothing(lab):
    item = record("Item", kind=enum("Kind", "A"), size=fixed("Size", 1))
    source = lab.file(
        record(one=item, many=array("Item")), [{"one": {"kind": "A", "size": b"s"}, "many": []}]
    )
    words = ["--field=one", "--field=size=one.size", "--field=each=many[*]", "--field=s:String=one"]
    output = copy_whole(source, lab.folder / "out.avro", *words)
    types = [each["type"] for each in schema_of(output)["fields"]]
    assert types == [item, "Size", ["null", "Item"], ["null", "string"]]
    assert read(output) == read(source, *words)


def test_a_column_of_another_type_forgets_its_schema(lab):
    source = lab.file(record(a="int", b="int"), [{"a": 1, "b": 2}])
    words = ["--field=a:String=a", "--field=b"]
    output = copy_whole(source, lab.folder / "out.avro", *words)
    assert [each["type"] for each in schema_of(output)["fields"]] == [["null", "string"], "int"]


def test_many_columns_that_share_a_large_type(lab):
    """Each would remember the whole root, which refers to itself."""
    schema = record("Wide", **{f"f{n}": ["null", "Wide"] for n in range(3000)})
    source = lab.file(schema, [raw("00" * 3000)])
    assert schema_of(copy_through_columns(source, lab.folder / "out.avro")) == schema


def test_text_in_a_recursion_that_fits_two_branches_is_not_guessed(lab):
    schema = record("L", v=["string", "bytes"], next=["null", "L"])
    source = lab.file(schema, [{"v": "a", "next": {"v": b"abc", "next": None}}])
    assert "“string” or “bytes”" in run_columns(source, lab.folder / "out.avro", status=1).err


def test_a_generated_schema_for_nested_columns(lab):
    schema = record(
        point=["null", record("P", **{"x-1": "int"})],
        tags=mapping(array("string")),
        event=[CREATE, DELETE, "long"],
    )
    values = [
        {"point": None, "tags": {"k": ["a"]}, "event": Branch(1, {"id": 1})},
        {"point": {"x-1": 1}, "tags": {}, "event": 5},
    ]
    source = lab.file(schema, values)
    output = copy_whole(source, lab.folder / "out.avro", "--raw-logical-types", "--field=tags")
    assert schema_of(output)["fields"][0]["type"] == [
        "null",
        mapping(["null", array(["null", "string"])]),
    ]
    settings = {"read": {"raw_logical_types": True}}
    output = copy_through_columns(source, lab.folder / "out.avro", **settings)
    first, second = read(source)
    assert read(output) == [first, second | {"point": {"x_1": 1}}]


# With a supplied schema.


@pytest.mark.parametrize("words", [[], ["--flatten"]])
@pytest.mark.parametrize("given", ["schema.avsc", "data.avro"])
def test_a_delete_stays_a_delete(lab, given, words):
    source = lab.file(EVENTS, EVENT_VALUES)
    lab.write("schema.avsc", EVENTS)
    output = lab.folder / "out.avro"
    copy_whole(source, output, f"--output-schema={lab.folder / given}", *words)
    assert as_json(output) == as_json(source)


def test_flat_columns_that_fit_two_records_need_their_type(lab):
    given = f"--output-schema={lab.write('schema.avsc', EVENTS)}"
    words = [given, "--field=event.id", "--field=event.data", "-o", lab.folder / "out.avro"]
    error = rowmill("read", lab.file(EVENTS, EVENT_VALUES), *words, status=1).err
    assert "both “Create” and “Delete”" in error and "@type" in error

    source = lab.file(EVENTS, [{"event": {"id": 3, "data": "x"}}])
    rowmill("read", source, *words)
    assert as_json(lab.folder / "out.avro") == as_json(source)


def test_a_record_does_not_go_to_another_branch(lab):
    given = lab.write("schema.avsc", record(event=[CREATE, "null"]))
    words = [f"--output-schema={given}", "-o", lab.folder / "out.avro"]
    assert "event.Delete" in rowmill("read", lab.file(EVENTS, EVENT_VALUES), *words, status=2).err


@pytest.mark.parametrize(
    ("item", "status", "words"),
    [
        (record("I", n="int"), 1, "row 1, column items: [k][1].n: “4294967296”"),
        (record("I", n="boolean"), 2, "“items[*][*].n”, of type Integer"),
        (record("I", m=["null", "long"]), 2, "“items[*][*].n”"),
        ("string", 2, "of type Record, cannot be written as string"),
    ],
)
def test_a_fault_in_a_nested_column_has_its_path(lab, item, status, words):
    values = [{"items": {"k": [{"n": 1}, {"n": 2**32}]}}]
    source = lab.file(record(items=mapping(array(record("I", n="long")))), values)
    text = json.dumps(record(items=mapping(array(item))))
    assert (
        words in run_columns(source, lab.folder / "out.avro", schema_text=text, status=status).err
    )


@pytest.mark.parametrize("flag", ["--codec=snappy", "--output-schema=x.avsc"])
def test_avros_flags_need_avro(flag):
    words = [EXAMPLES / "orders.avro", flag, "--to=csv"]
    assert flag.split("=")[0] in rowmill("read", *words, status=2).err
