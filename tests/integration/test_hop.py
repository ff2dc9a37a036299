"""Avro Input in Apache Hop's own engine, from the zip. One JVM runs them all."""

import csv
import itertools
import json
import os
import re
import shutil
import subprocess
import threading
import xml.etree.ElementTree as ET
import zipfile
from datetime import date
from pathlib import Path

import hop_host
import ktr
import pytest
import web_server
from avro_bytes import (
    array,
    container,
    decimal,
    encode,
    enum,
    fixed,
    logical,
    mapping,
    record,
)
from hop_host import Hop, avro_input, transform
from registry_server import confluent
from support import EXAMPLES, read, shared

ITEM = record("Item", id="long", tags=array("string"))
ITEMS = [{"id": 1, "tags": ["a", "b"]}, {"id": 2, "tags": ["c"]}]
MESSAGES = {"format": "binary-datum", "source_field": "message", "schema_text": json.dumps(ITEM)}
GOOD, BAD = encode(ITEM, ITEMS[0]), b"\x02\x7f"
OK, WARNING, ERROR = 1, 3, 4


def messages(**more):
    return avro_input(**(MESSAGES | more))


def typed(name, kind, path=None, **cells):
    return {"path": path or name, "name": name, "type": kind, **cells}


@pytest.fixture(scope="module")
def hop(tmp_path_factory):
    home = hop_host.install(tmp_path_factory.mktemp("hop"))
    with hop_host.started(home, "Driver", [*hop_host.QUICK, "-Xcheck:jni"]) as ask:
        yield Hop(home, ask)


@pytest.fixture
def server():
    with web_server.serving() as started:
        yield started


# Values


def same(ours, theirs, kind):
    """Whether Hop has the value that the command prints as JSON."""
    if ours is None or theirs is None:
        return ours is None and theirs is None
    if kind == "Number":
        return repr(float(ours)) == repr(float(theirs))
    if kind in ("Date", "Timestamp"):
        if time := re.fullmatch(r"(\d\d)(:.*)", theirs):
            theirs = f"1970-01-{1 + int(time[1]) // 24:02} {int(time[1]) % 24:02}{time[2]}"
        day, time, places = re.match(r"(.+?-..-..)[ T]?(..:..:..)?\.?(\d*)", theirs).groups()
        return ours == f"{day} {time or '00:00:00'}.{places:0<9}"
    if kind == "String" and not isinstance(theirs, str):
        return json.loads(ours) == theirs
    return ours == theirs and type(ours) is type(theirs)


def differences(hop, path):
    expected = read(path, "--flatten")
    result = hop.run(avro_input(source=path))
    assert len(result.rows) == len(expected), path
    if expected:
        assert result.fields == hop.inspect("fields", avro_input(source=path)), path
        assert [name.removesuffix("_1") for name in result.types] == [
            name.removesuffix("_1") for name in expected[0]
        ]
    return [
        (path.name, field["name"], ours, theirs)
        for row, wanted in zip(result.rows, expected, strict=True)
        for field, ours, theirs in zip(result.fields, row, wanted.values(), strict=True)
        if not same(ours, theirs, field["type"])
    ]


def test_the_corpus_gives_what_the_command_does(hop):
    with shared("corpus/index.tsv").open(newline="") as index:
        files = [row for row in csv.DictReader(index, delimiter="\t")]
    valid = [shared("corpus") / row["file"] for row in files if row["kind"] == "valid"]
    assert len(valid) > 100
    assert [each for path in valid for each in differences(hop, path)[:3]] == []
    for row in files:
        if row["kind"] == "damaged":
            assert row["file"].split("/")[-1] in hop.error(source=shared("corpus") / row["file"])


def test_each_type_is_exact(hop, lab):
    cases = {
        "long": ("long", -(2**63), "Integer", -(2**63)),
        "float": ("float", 1.1, "Number", 1.1),
        "cents": (decimal(4, 2), -1, "BigNumber", "-0.01"),
        "wide": (decimal(38, 0), 1 - 10**38, "BigNumber", "-" + "9" * 38),
        "wider": (decimal(60, 0), 10**59 + 1, "BigNumber", str(10**59 + 1)),
        "widest": (decimal(90, 0), 10**89 + 1, "BigNumber", str(10**89 + 1)),
        "text": ("string", "a\0\U0001f600", "String", "a\0\U0001f600"),
        "state": (enum("State", "ON", "OFF"), "OFF", "String", "OFF"),
        "bytes": (fixed("Two", 2), b"\x00\xff", "Binary", "AP8="),
        "flag": ("boolean", True, "Boolean", True),
        "absent": (["null", "long"], None, "Integer", None),
        "nanos": (
            logical("long", "timestamp-nanos"),
            -1,
            "Timestamp",
            "1969-12-31 23:59:59." + "9" * 9,
        ),
        "time": (logical("long", "time-micros"), 1, "Timestamp", "1970-01-01 00:00:00.000001000"),
        "list": (array("int"), [1, 2], "String", "[1,2]"),
    }
    schema = record(**{name: case[0] for name, case in cases.items()})
    source = lab.file(schema, [{name: case[1] for name, case in cases.items()}])
    result = hop.run(avro_input(source=source))
    assert result.types == {name: case[2] for name, case in cases.items()}
    assert result.rows == [[case[3] for case in cases.values()]]


def test_hop_prints_every_digit_and_pads_none(hop, lab):
    schema = record(
        n="int", price=decimal(9, 2), tiny=decimal(30, 25), time=logical("int", "time-millis")
    )
    source = lab.file(schema, [{"n": 7, "price": 850, "tiny": 1, "time": 1}])
    result = hop.run(avro_input(source=source), as_text=True)
    assert result.rows == [["7", "8.50", "0." + "0" * 24 + "1", "1970/01/01 00:00:00.001000000"]]
    assert (result.fields[1]["length"], result.fields[1]["precision"]) == (9, 2)


# The clocks of São Paulo skipped the midnight of 2018-11-04.
DAYS = {-719893: "-0001-01-01"} | {
    (date.fromisoformat(text) - date(1970, 1, 1)).days: text
    for text in (
        *("0001-01-01", "1500-02-28", "1500-03-01", "1582-10-04", "1582-10-15"),
        *("1899-12-31", "1900-01-01", "1970-01-01", "2018-11-04", "9999-12-31"),
    )
}


@pytest.mark.parametrize(
    "zone", ["UTC", "America/Sao_Paulo", "Asia/Kolkata", "Pacific/Kiritimati", "GMT-09:30"]
)
def test_dates_and_local_times_read_the_same_in_any_zone(hop, lab, zone):
    schema = record(day=logical("int", "date"), noon=logical("long", "local-timestamp-millis"))
    source = lab.file(schema, [{"day": day, "noon": (day * 24 + 12) * 3600_000} for day in DAYS])
    rows = hop.run(avro_input(source=source), zone=zone).rows
    assert [day.split()[0] for day, _ in rows] == list(DAYS.values())
    assert [noon for _, noon in rows] == [f"{day} 12:00:00.000000000" for day in DAYS.values()]


def test_an_instant_is_shown_and_parsed_in_the_zone_of_the_jvm(hop, lab):
    schema = record(at=logical("long", "timestamp-millis"), text="string")
    source = lab.file(schema, [{"at": 0, "text": "02/01/1970 03"}])
    fields = ["at", typed("text", "Timestamp", format="dd/MM/yyyy HH")]
    assert hop.run(avro_input(source=source, fields=fields), zone="Asia/Tokyo").rows == [
        ["1970-01-01 09:00:00.000000000", "1970-01-02 03:00:00.000000000"]
    ]


@pytest.mark.parametrize(
    ("kind", "value", "zone", "text"),
    [
        (logical("int", "date"), -141430, "UTC", "1582-10-12"),
        (logical("int", "date"), 15338, "Pacific/Apia", "2011-12-30"),
        (logical("long", "local-timestamp-millis"), 1711852200000, "Europe/Berlin", "02:30"),
    ],
)
def test_a_value_that_the_calendar_lacks_is_never_changed(hop, lab, kind, value, zone, text):
    source = lab.file(record(when=kind), [{"when": value}, {"when": 0}])
    first = "1970-01-01 00:00:00.000000000"
    assert text in hop.run(avro_input(source=source), zone=zone, fails=True).log

    rejected = hop.run(avro_input(source=source), zone=zone, error_hop=True)
    assert (rejected.rows, [field for _, field in rejected.rejects]) == ([[first]], ["when"])
    nulled = hop.run(avro_input(source=source, field_error="null"), zone=zone)
    assert nulled.rows == [[None], [first]] and text in nulled.log
    as_text = hop.run(avro_input(source=source, fields=[typed("when", "String")]), zone=zone)
    assert text in as_text.rows[0][0]


NOON = " 12:00:00.000000000"
MIDNIGHT = " 00:00:00.000000000"
SPARK_DAYS = ["0001-01-01", "1500-06-15", "1899-12-30", "2024-03-18"]


def case_columns(hop, name, zone="UTC", **settings):
    result = hop.run(avro_input(source=shared(f"cases/{name}"), **settings), zone=zone)
    return dict(zip(result.types, map(list, zip(*result.rows, strict=True)), strict=True))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("spark-legacy-calendar.avro", [day + MIDNIGHT for day in SPARK_DAYS]),
        ("spark-legacy-calendar.avro", [day + NOON for day in SPARK_DAYS]),
        ("spark2-calendar.avro", ["0001-01-01" + MIDNIGHT]),
        ("debezium-variable-decimal.avro", ["12.345"]),
        ("connect-legacy-decimal.avro", ["19.99"]),
        ("connect-legacy-decimal.avro", ["0.5".ljust(129, "0")]),
        ("connect-legacy-decimal.avro", ["1200"]),
        ("concatenated.avro", [1, 2]),
        ("wrapped.avro.gz", [1]),
        ("long-then-double", [10.0, 9.5]),
        ("added-default", ["EUR", "USD"]),
    ],
)
def test_what_real_writers_leave(hop, name, values):
    assert values in case_columns(hop, name).values()


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_local_times_of_real_writers_do_not_move_with_the_zone(hop, zone):
    for name, value in {
        "hive-writer-zone.avro": "2021-06-01" + NOON,
        "iceberg-adjust-to-utc.avro": "2024-03-18 09:00:00.000000000",
        "bigquery-datetime.avro": "2021-03-04 05:06:07.123456000",
    }.items():
        assert [value] in case_columns(hop, name, zone).values()

    change = case_columns(hop, "debezium-envelope.avro", zone)
    assert [change[f"after.{name}"] for name in ("born", "at_us", "tod", "amount")] == [
        ["2024-01-01" + MIDNIGHT, None],
        ["2024-01-02 03:04:05.678901000", None],
        ["1970-01-01 03:04:05.678901000", None],
        ["123.456", None],
    ]


def test_the_other_cases(hop):
    bodies = case_columns(
        hop, "json-bodies.avro", fields=[typed("t", "Number", "Body.json().temp")]
    )
    assert bodies == {"t": [1.5, 2.0]}
    assert "UTF-8" in hop.error(source=shared("cases/latin-1.avro"))
    assert "logicalType" in hop.run(avro_input(source=shared("cases/logical-on-field.avro"))).log
    assert "9999" in hop.error(source=shared("cases/millis-then-nanos"))


def test_masks_that_are_words_stay_out_of_hop(hop, lab):
    source = lab.file(record(at="long", data="string"), [{"at": 1_000_001, "data": "00ff"}])
    fields = [
        typed("at", "LocalTimestamp", format="epoch-micros"),
        typed("data", "Binary", format="hex"),
    ]
    result = hop.run(avro_input(source=source, fields=fields), zone="Asia/Tokyo")
    assert result.rows == [["1970-01-01 00:00:01.000001000", "AP8="]]
    assert not {field["mask"] for field in result.fields} & {"epoch-micros", "hex"}


# Sources


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("place", ["local", "zip"])
def test_a_table_in_folders(hop, lab, place, copies):
    lab.file(ITEM, ITEMS[:1], name="table/city=New%20York/part-0.avro")
    lab.file(ITEM, ITEMS[1:], name="table/city=__HIVE_DEFAULT_PARTITION__/part-0.avro")
    for name in ("_SUCCESS", "item.avsc", "city=x/empty.avro"):
        lab.write(f"table/{name}", ITEM if name.endswith("avsc") else b"")
    source = lab.folder / "table"
    if place == "zip":
        archive = shutil.make_archive(lab.folder / "all", "zip", lab.folder, "table")
        source = f"zip:file://{archive}!/table"
    rows = hop.rows(source=source, fields=["id", "city"], copies=copies)
    assert sorted(rows) == [[1, "New York"], [2, None]]


def test_text_from_a_field_is_a_location_and_a_remote_one_must_be_allowed(hop, lab, server):
    url = server.put("/items.avro", container(ITEM, ITEMS[1:]))
    rows = [[lab.file(ITEM, ITEMS[:1])], [url]]
    settings = {"source_field": "file", "fields": ["id"]}
    result = hop.run(avro_input(**settings), {"file": "String"}, rows, error_hop=True)
    assert result.rows == [[1]] and server.requests == []
    assert "“Remote locations from fields”" in result.rejects[0][1]
    assert hop.run(avro_input(**settings, allow_remote=True), {"file": "String"}, rows).rows == [
        [1],
        [2],
    ]


def test_files_are_read_for_each_incoming_row(hop, lab):
    read = avro_input(source=lab.file(ITEM, ITEMS), fields=["id"], pass_through=True)
    result = hop.run(read, {"key": "String"}, [["a"], ["b"]])
    assert result.rows == [["a", 1], ["a", 2], ["b", 1], ["b", 2]]
    assert result.fields == hop.inspect("fields", read, {"key": "String"})


@pytest.mark.parametrize(
    ("form", "data", "schema"),
    [
        *itertools.product(["avro-file"], ["file", "data", "location"], [None]),
        *itertools.product(
            ["alternate-schema", "binary-datum", "json-datum"],
            ["file", "data", "location"],
            ["file", "setting", "text", "location"],
        ),
    ],
)
def test_each_format_from_each_source(hop, lab, form, data, schema):
    item = ITEMS[0]
    content = {"binary-datum": encode(ITEM, item), "json-datum": json.dumps(item).encode()}.get(
        form, container(ITEM, [item])
    )
    is_resolved = form == "alternate-schema"
    text = json.dumps(record("Item", id="double", tags=array("string")) if is_resolved else ITEM)
    files = lab.write("data", content), lab.write("item.avsc", text)
    settings = {"format": form, "fields": ["id", "tags[*]"]}
    if data == "file":
        settings["source"] = files[0]
    else:
        settings |= {"source_field": data, "source_field_holds": data}
    if schema in ("text", "location"):
        settings |= {"schema_field": f"schema {schema}", "schema_field_holds": schema}
    elif schema:
        settings |= {"schema": files[1]} if schema == "file" else {"schema_text": text}

    fields = {"data": "Binary", "location": "String"}
    fields |= {"schema text": "String", "schema location": "Lazy"}
    has_input = "source_field" in settings or "schema_field" in settings
    result = hop.run(
        avro_input(**settings), fields if has_input else None, [[content, files[0], text, files[1]]]
    )
    assert result.rows == [[1, "a"], [1, "b"]]
    assert result.types["id"] == ("Number" if is_resolved else "Integer")


def test_incoming_objects_pass_through_on_every_expanded_row(hop):
    kinds = ["String", "Integer", "Number", "BigNumber", "Date", "Timestamp", "Lazy"]
    fields = {kind: kind for kind in [*kinds, "Internet Address", "Serializable"]}
    fields["message"] = "Binary"
    read = messages(fields=["tag=tags[*]"], pass_through=True)
    result = hop.run(read, fields, [["1234"] * 9 + [GOOD]], tracks_objects=True)
    assert result.rows == [[*(f"the same {name}" for name in fields), tag] for tag in "ab"]
    assert list(result.types) == [*fields, "tag"]


def test_rows_keep_their_own_values_over_many_batches(hop):
    numbers = range(5000)
    rows = [
        [n, encode(ITEM, {"id": -n, "tags": ["x"] * (n % 3)}) if n % 7 else BAD] for n in numbers
    ]
    read = messages(fields=["id", "tags[*]"], pass_through=True, drop_empty=True)
    result = hop.run(read, {"n": "Integer", "message": "Binary"}, rows, error_hop=True)
    assert [(n, own) for n, _, own, _ in result.rows] == [
        (n, -n) for n in numbers if n % 7 for _ in range(n % 3)
    ]
    assert [row[0] for row in result.rejects] == list(numbers[::7])


def test_lookups_and_variables_fill_in_paths(hop):
    schema = record(byKey=mapping("int"), list=array("int"))
    datum = json.dumps({"byKey": {"a.b": 1, "other": 2, "ü": 3}, "list": [10, 20]})
    read = avro_input(
        format="json-datum",
        source_field="${FIELD}",
        schema_text=json.dumps(schema),
        fields=["byKey[${key}]", "list[${index}]", "byKey[${OUTER}]"],
        lookups=[
            {"name": "key", "variable": "key", "default": "${FALLBACK}"},
            {"name": "index", "variable": "index"},
        ],
    )
    variables = {"FIELD": "DATUM", "FALLBACK": "other", "OUTER": "${INNER}", "INNER": "ü"}
    fields = {"key": "Lazy", "index": "Integer", "datum": "String"}
    rows = [["a.b", 1, datum], [None, 0, datum], ["a.b", 0, None]]
    result = hop.run(read, fields, rows, variables={**variables, "key": "not this"})
    assert result.rows == [[1, 20, 3], [2, 10, 3], [None, None, None]]


def test_variables_in_locations_and_numbers(hop, lab):
    folder = lab.file(ITEM, ITEMS, name="a b#1/data.avro").parent
    read = avro_input(source="${FOLDER}/%%NAME%%", limit="${N}", fields=["id"])
    variables = {"FOLDER": f"file://{folder}", "NAME": "data.avro", "N": "1"}
    assert hop.run(read, variables=variables).rows == [[1]]


def test_a_missing_path_fails_unless_it_is_allowed(hop, lab):
    source = lab.file(ITEM, ITEMS)
    assert "colour" in hop.error(source=source, fields=["colour"])
    assert hop.rows(source=source, fields=["colour"], allow_missing=True) == [[None], [None]]


def test_a_row_limit_does_not_hold_up_the_transform_before(hop):
    result = hop.run(messages(fields=["id"], limit=2), {"message": "Binary"}, [[GOOD]] * 12_000)
    assert result.rows == [[1], [1]]


def test_a_registry_with_a_secret(hop, registry):
    registry.authorization = "Bearer s3cret"
    message = confluent(registry.register("items", ITEM), GOOD)
    read = avro_input(
        source_field="message", framing="confluent", registry=registry.url, registry_token="s3cret"
    )
    saved = hop.inspect("save", read, {"message": "Binary"})
    assert "s3cret" not in saved and "<secret>Encrypted " in saved

    result = hop.ask("run", xml=saved, input={"message": "Binary"}, batches=[[[message]]])
    assert result["rows"] == [[1, '["a","b"]']]
    assert "s3cret" not in result["log"]


def test_a_password_in_a_location_is_neither_saved_nor_logged(hop, server):
    read = avro_input(source=server.url.replace("://", "://me:s3cret@") + "/gone.avro")
    assert "s3cret" not in hop.inspect("save", read)
    log = hop.run(read, fails=True).log
    assert "gone.avro" in log and "s3cret" not in log


# Hop's VFS


def test_a_folder_in_an_archive_follows_the_rules_of_a_local_one(hop, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("items/b 100%.avro", container(ITEM, ITEMS[1:]))
        archive.writestr("items/a.avro", container(ITEM, ITEMS[:1]))
        archive.writestr("items/_SUCCESS", "")
        archive.writestr("item.avsc", json.dumps(record("Item", id="double")))
    root = f"zip:file://{tmp_path}/all.zip!"
    assert hop.rows(source=f"{root}/items", fields=["id"]) == [[1], [2]]
    assert hop.rows(source=f"{root}/*/b*.avro", schema=f"{root}/item.avsc") == [[2.0]]
    assert "nothing.avro" in hop.error(source=f"{root}/nothing.avro")


def test_a_scheme_that_hop_lacks(hop):
    assert 'no file system or connection named "nowhere"' in hop.error(source="nowhere:///a.avro")


def numbers_file(first, count):
    schema = record(n="long", padding="string")
    blocks = [
        [{"n": n, "padding": "x" * 2000} for n in range(start, start + 20)]
        for start in range(first, first + count, 20)
    ]
    return container(schema, *blocks)


@pytest.mark.parametrize("place", ["local", "http"])
def test_copies_give_each_row_once(hop, lab, server, place):
    contents = [numbers_file(0, 4000), numbers_file(4000, 20), numbers_file(4020, 20)]
    put = lab.write if place == "local" else lambda name, data: server.put(f"/{name}", data)
    sources = [put(f"{n}.avro", content) for n, content in enumerate(contents)]
    # The copies race for Hop's shared file objects, so one run proves little.
    for _ in range(10):
        result = hop.run(avro_input(source=sources, fields=["n"], copies=3))
        assert sorted(n for (n,) in result.rows) == list(range(4040))
        assert all(copy["written"] > 500 for copy in result.counters)


def test_copies_with_incoming_rows_read_all_of_their_own(hop):
    rows = [[encode(ITEM, {"id": n, "tags": []})] for n in range(30)]
    result = hop.run(messages(fields=["id"], copies=3), {"message": "Binary"}, rows)
    assert sorted(result.rows) == [[n] for n in range(30)]


def test_a_connection_that_breaks_is_an_error(hop, server):
    content = numbers_file(0, 200)
    server.break_at(*[len(content) // 2] * 20)
    assert "cut.avro" in hop.error(source=server.put("/cut.avro", content))


# Errors, counters and Stop


def test_the_error_hop_gets_the_row_with_its_reason(hop):
    fields = {"key": "String", "message": "Binary"}
    rows = [["good", GOOD], ["tombstone", None], ["bad", BAD], ["last", GOOD]]
    result = hop.run(messages(fields=["id"]), fields, rows, error_hop=True)
    assert result.rows == [[1], [None], [1]]
    ((key, message, reason, _),) = result.rejects
    assert (key, message) == ("bad", "An8=") and "row 3" in reason
    assert result.counters == [{"input": 3, "read": 4, "written": 3, "rejected": 1}]
    assert "row 3" in hop.run(messages(), fields, rows, fails=True).log


def test_a_value_that_does_not_convert_names_its_field(hop):
    read = messages(fields=[typed("number", "Integer", "tags[0]")])
    result = hop.run(read, {"message": "Binary"}, [[GOOD]], error_hop=True)
    assert (result.rows, result.rejects[0][-1]) == ([], "number")


def test_a_damaged_block_fails_is_skipped_or_is_rejected(hop, lab):
    content = container(record(s="string"), [{"s": "one"}], [{"s": "two"}], [{"s": "three"}])
    source = lab.write("damaged.avro", content.replace(b"\x06two", b"\x7etwo"))
    assert "damaged.avro: block 2" in hop.error(source=source)
    skipped = hop.run(avro_input(source=source, on_error="skip"))
    assert skipped.rows == [["one"], ["three"]] and "block 2" in skipped.log
    rejected = hop.run(avro_input(source=source), error_hop=True)
    assert rejected.rows == skipped.rows and "block 2" in rejected.rejects[0][0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"source_field": "absent"}, "absent"),
        ({"source_field": "n"}, "Integer"),
        ({"colour": "red"}, "colour"),
        ({"limit": "many"}, "limit"),
        ({"fields": ["tags["]}, "tags["),
    ],
)
def test_wrong_settings_are_named(hop, settings, words):
    fields = {"n": "Integer", "message": "Binary"}
    assert words in hop.run(messages(**settings), fields, [[1, GOOD]], fails=True).log
    remarks = hop.inspect("verify", messages(**settings), fields)
    assert [kind for kind, text in remarks if words in text] == [ERROR], remarks


def test_stop_ends_an_endless_read(hop, lab):
    path = lab.file(record(n="long"), [{"n": 1}] * 100_000)
    result = hop.run(avro_input(source=[path] * 2000), stop_after_rows=1)
    assert len(result.rows) < 100_000 * 2000


@pytest.mark.parametrize("silent", ["file", "registry"])
def test_stop_does_not_wait_for_a_silent_server(hop, server, tmp_path, silent):
    """The server never answers, so a run that waited for it would not return."""
    os.mkfifo(fifo := tmp_path / "stop")
    threading.Thread(
        target=lambda: server.has_stalled.wait() and fifo.write_text(""), daemon=True
    ).start()
    stall = web_server.Answer(200, b"never whole", breaks_at=0, stalls=True)
    if silent == "file":
        result = hop.run(avro_input(source=server.put("/a.avro", stall)), stop_after_fifo=fifo)
    else:
        server.put("/schemas/ids/1", stall)
        read = avro_input(
            source_field="m", framing="confluent", registry=server.url, registry_timeout=3600_000
        )
        result = hop.run(read, {"m": "Binary"}, [[confluent(1, GOOD)]], stop_after_fifo=fifo)
    print(f"stopped in {result.seconds_to_stop:.3f} s")
    assert result.rows == [] and "ERROR" not in result.log


# Streams


def test_a_slow_stream_is_not_held_up(hop):
    batches = [[[GOOD]], [[GOOD], [GOOD]], [[GOOD]]]
    result = hop.run(messages(), {"message": "Binary"}, batches=batches, awaits_rows=True)
    assert len(result.rows) == 4


def test_the_single_threaded_executor_gets_all_rows_within_their_batch(hop):
    batches = [[[GOOD]], [], [[BAD], [GOOD], [None]], [[GOOD]] * 1500]
    read = messages(fields=["tags[*]"])
    result = hop.run(read, {"message": "Binary"}, batches=batches, single=True, error_hop=True)
    assert result.counts_after_batches == [2, 2, 6, 3006]


def test_the_single_threaded_executor_goes_on_after_an_error(hop):
    batches = [[[BAD]], [[GOOD]]]
    read = messages(fields=["id"])
    result = hop.run(read, {"message": "Binary"}, batches=batches, single=True, fails=True)
    assert (result.errors, result.rows) == (1, [[1]])


def test_a_batch_with_no_schema_is_not_held_back(hop):
    fields = {"message": "Binary", "schema": "String"}
    batches = [[[None, None]], [[GOOD, json.dumps(ITEM)]]]
    settings = {"format": "binary-datum", "source_field": "message", "schema_field": "schema"}
    read = avro_input(**settings, fields=[typed("id", "Integer")])
    result = hop.run(read, fields, batches=batches, single=True)
    assert (result.counts_after_batches, result.rows) == ([1, 2], [[None], [1]])

    # With no table, nothing says what a row of nulls has.
    result = hop.run(avro_input(**settings), fields, batches=batches, single=True, fails=True)
    assert "Get Fields" in result.log and result.rows == [[1, '["a","b"]']]
    assert hop.run(avro_input(**settings), fields, sum(batches, [])).rows[0] == [None, None]


# The layout and Verify


def test_later_transforms_see_the_layout_of_the_rows(hop):
    fields = {"id": "String", "message": "Binary"}
    read = messages(fields=["id", "tags"], pass_through=True, source_info=True)
    declared = hop.inspect("fields", read, fields)
    assert declared == hop.run(read, fields, [["x", GOOD]]).fields
    assert [each["name"] for each in declared][:4] == ["id", "message", "id_1", "tags"]
    assert [each["name"] for each in hop.inspect("fields", messages(), fields)] == ["id", "tags"]


def test_the_table_gives_the_layout_before_the_files_exist(hop, tmp_path):
    table = [typed("day", "Date"), {"path": "items[*].n", "type": "Integer"}]
    read = avro_input(source=tmp_path / "later.avro", fields=table, source_info=True)
    declared = [(each["name"], each["type"]) for each in hop.inspect("fields", read)]
    assert declared[:3] == [("day", "Date"), ("items.n", "Integer"), ("source_path", "String")]
    with pytest.raises(AssertionError, match="later.avro"):
        hop.inspect("fields", avro_input(source=tmp_path / "later.avro"))


def test_verify(hop, tmp_path):
    def verdict(read, fields=None):
        return hop.inspect("verify", read, fields)[0]

    assert verdict(avro_input(source=EXAMPLES / "orders.avro", fields=["id"])) == [
        OK,
        "The settings are complete. Fields: 1",
    ]
    kind, text = verdict(avro_input(source=tmp_path / "gone.avro"))
    assert kind == ERROR and "gone.avro" in text
    assert verdict(avro_input())[0] == verdict(messages())[0] == ERROR
    assert verdict(avro_input(source_field="file"), {"file": "Binary"})[0] == WARNING


# Steps from PDI

SHOP = record(
    "Shop",
    name="string",
    opened=logical("int", "date"),
    seen=logical("long", "timestamp-millis"),
    text="string",
    price=decimal(6, 2),
    tags=array("string"),
)
SHOPS = [
    {
        "name": "north",
        "opened": 1,
        "seen": 1500,
        "text": "1970-01-03 04",
        "price": 150,
        "tags": ["a", "b"],
    },
    {"name": "7", "opened": 2, "seen": 2500, "text": "never", "price": 200, "tags": []},
]
PDI_FIELDS = [
    {"path": "$.name", "name": "name", "type": "String", "avro_type": "String"},
    {"path": "name", "name": "number", "type": "Integer", "format": "#,##0.00"},
    {"path": "opened", "name": "opened", "type": "Date", "avro_type": "Date"},
    {"path": "seen", "name": "seen", "type": "date"},
    {"path": "text", "name": "parsed", "type": "Date", "format": "yyyy-MM-dd HH"},
    {"path": "price", "name": "price", "type": "6"},
    {"path": "tags.[0]", "name": "tag", "type": "String", "indexed_vals": "1"},
    {"path": "tags[-1]", "name": "none", "type": "String"},
]


def imported(**tags):
    """As Hop's importer leaves it: the element is renamed, and all inside it stays."""
    return transform("Read", "AvroInputNew", "".join(ktr.xml(*each) for each in tags.items()))


def leaves(element, prefix=""):
    return [
        leaf
        for child in element
        for leaf in (
            leaves(child, f"{prefix}{child.tag}/")
            if len(child)
            else [((prefix + child.tag).lower(), child.text)] * bool((child.text or "").strip())
        )
    ]


def assert_saves_all(hop, read):
    saved = ET.fromstring(hop.inspect("save", read)).find("transform[name='Read']")
    kept = leaves(saved)
    assert saved.findtext("type") == "RowmillAvroInput"
    assert [leaf for leaf in leaves(ET.fromstring(read)) if leaf not in kept] == [
        ("type", "AvroInputNew")
    ]
    return ET.tostring(saved, "unicode")


@pytest.mark.parametrize("layout", ["8.0", "8.1", "8.2"])
def test_each_layout_of_pdi_runs_as_in_the_command_and_is_saved_whole(hop, lab, layout):
    source, schema = lab.file(SHOP, SHOPS), lab.write("shop.avsc", SHOP)
    old = {"nullable": "true", "default": "x", "sourcetype": "String"}
    tags = {
        "8.0": {"filename": source, "schemaFilename": schema},
        "8.1": {"passing_through_fields": True, "fileName": source, "useStreamField": False},
        "8.2": {
            "dataLocation": source,
            "sourceFormat": 3,
            "dataLocationType": 0,
            "schemaLocation": schema,
            "schemaLocationType": 0,
            "isCacheSchemas": True,
            "allowNullForMissingFields": "1",
        },
    }[layout]
    tags["fields"] = {"field": [each | (old if layout == "8.0" else {}) for each in PDI_FIELDS]}
    read = imported(**tags)
    result = hop.run(assert_saves_all(hop, read))
    assert result.rows == hop.run(read).rows
    assert result.rows[1][:2] == ["7", 7]
    assert [result.types[name] for name in ("opened", "seen", "parsed")] == ["Date"] * 3
    assert result.fields[1]["mask"] == "#,##0.00"

    expected = ktr.values(lab.folder, ktr.step("Read", "AvroInputNew", **tags))
    assert [row[4] for row in expected] == ["1970-01-03 04", None]
    expected[0] = (*expected[0][:4], "1970-01-03 04:00:00", *expected[0][5:])
    for row, wanted in zip(result.rows, expected, strict=True):
        for field, ours, theirs in zip(result.fields, row, wanted, strict=True):
            assert same(ours, theirs, field["type"]), field


@pytest.mark.parametrize("version", ["8.1", "9.3"])
def test_the_steps_of_pdis_own_tests_are_saved_whole(hop, version):
    step = ET.parse(shared(f"pdi/AvroInput-step-fragment-{version}.xml")).getroot()
    own = ("name", "type", "copies", "partitioning", "GUI", "distribute")
    content = "".join(ET.tostring(each, "unicode") for each in step if each.tag not in own)
    assert_saves_all(hop, transform("Read", "AvroInputNew", content))


def test_a_step_from_pdi_with_fields_and_lookups(hop):
    lookup = {"fieldName": "atm", "variableName": "atm.id", "defaultValue": "atm2"}
    read = imported(
        passing_through_fields=True,
        dataLocation="atms",
        dataLocationType=1,
        sourceFormat=1,
        schemaLocation="schema",
        schemaLocationType=1,
        fields={"field": {"path": "[%%atm.id%%].location", "name": "place", "type": "String"}},
        lookupFields={"lookupField": lookup},
    )
    machines = (EXAMPLES / "atm.csv").read_text().splitlines()[1].split("|")[1]
    rows = [[key, machines, (EXAMPLES / "atm.avsc").read_text()] for key in ("atm5", None)]
    fields = {"atm": "String", "atms": "Lazy", "schema": "String"}
    result = hop.run(assert_saves_all(hop, read), fields, rows)
    assert [(row[0], row[3]) for row in result.rows] == [("atm5", "Old Market"), (None, "Airport")]


def test_a_step_of_pdi_8_1_reads_its_stream_field(hop):
    read = imported(
        useStreamField=True,
        stream_fieldname="file",
        fields={"field": {"path": "id", "name": "id", "type": "Integer"}},
    )
    assert hop.run(read, {"file": "Binary"}, [[container(ITEM, ITEMS)]]).rows == [[1], [2]]


# Many runs


def build_malloc_bytes(folder):
    headers = Path(shutil.which("javac")).resolve().parent.parent / "include"
    source, library = hop_host.SOURCES / "malloc-bytes.c", folder / "malloc-bytes.so"
    flags = ["-shared", "-fPIC", "-Wall", "-Werror", f"-I{headers}", f"-I{headers}/linux"]
    subprocess.run(["cc", *flags, source, "-o", library], check=True)
    return library


def test_nothing_is_left_after_a_thousand_runs(hop, lab):
    source = lab.file(ITEM, ITEMS, codec="deflate")
    with zipfile.ZipFile(lab.folder / "all.zip", "w") as archive:
        archive.write(source, "a.avro")
    library = build_malloc_bytes(lab.folder)
    binary = {"message": "Binary"}
    runs = [
        lambda: hop.run(avro_input(source=source, copies=2)),
        lambda: hop.run(
            avro_input(source=f"zip:file://{lab.folder}/all.zip!/a.avro"), single=True, batches=[[]]
        ),
        lambda: hop.run(messages(), binary, [[GOOD], [BAD]], single=True, error_hop=True),
        lambda: hop.run(messages(), binary, [[BAD]], single=True, fails=True),
        lambda: hop.run(messages(), binary, [[GOOD]], single=True, is_abandoned=True),
    ]

    def repeat(count):
        for run in itertools.islice(itertools.cycle(runs), count):
            run()
        return hop.ask("measure", library=library)

    # The JVM's compiler takes memory for a while, so the least of some readings counts.
    readings = [repeat(50) for _ in range(21)]
    before, after = (
        min(part, key=lambda each: each["bytes"]) for part in (readings[:4], readings[-4:])
    )
    assert [name for name in after["threads"] if name.startswith("mill")] == []
    assert len(after["threads"]) <= len(before["threads"]) + 5
    assert after["descriptors"] <= before["descriptors"] + 5
    # A step that stayed open would hold far more than 4 kB.
    assert after["bytes"] - before["bytes"] < 1000 * 4096
    assert "WARNING in native method" not in (hop.home / "Driver.log").read_text()
