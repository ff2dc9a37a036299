"""Types whose meaning the writer marked in its own way, in the schema or in the header."""

import json
from datetime import date

import pytest
from avro_bytes import (
    array,
    block,
    encode,
    field,
    header,
    logical,
    mapping,
    record,
    reference,
    twos_complement,
)
from support import read, rowmill, shared, step, transformation

DATE = logical("int", "date")
MILLIS = logical("long", "timestamp-millis")
MICROS = logical("long", "timestamp-micros")


def connect(kind, name, **parameters):
    marks = {"type": kind, "connect.name": f"org.apache.kafka.connect.data.{name}"}
    return {**marks, "connect.parameters": parameters} if parameters else marks


def debezium(kind, name):
    return {"type": kind, "connect.version": 1, "connect.name": f"io.debezium.time.{name}"}


def variable_decimal(**fields):
    name = "io.debezium.data.VariableScaleDecimal"
    return {**record("VariableScaleDecimal", **fields), "connect.name": name}


ZONED = debezium("string", "ZonedTimestamp")
DATETIME = logical("string", "datetime")
VARIABLE = variable_decimal(scale="int", value="bytes")

# A type, a stored value, its row type, and its text in the zone +01:00.
MARKED = {
    "connect-decimal": (connect("bytes", "Decimal", scale="2"), b"\xff", "BigNumber", "-0.01"),
    "connect-tens": (connect("bytes", "Decimal", scale="-2"), b"\x0c", "BigNumber", "1200"),
    "connect-huge": (
        connect("bytes", "Decimal", scale="1"),
        twos_complement(10**90 + 1),
        "BigNumber",
        f"{10**89}.1",
    ),
    "connect-precision": (
        connect("bytes", "Decimal", scale="1", **{"connect.decimal.precision": "3"}),
        b"\x0c",
        "BigNumber",
        "1.2",
    ),
    "connect-date": (connect("int", "Date"), -1, "Date", "1969-12-31"),
    "connect-time": (connect("int", "Time"), 1500, "Time", "00:00:01.500"),
    "connect-instant": (
        connect("long", "Timestamp"),
        1,
        "Timestamp",
        "1970-01-01 01:00:00.001+01:00",
    ),
    "date": (debezium("int", "Date"), 19724, "Date", "2024-01-02"),
    "time": (debezium("int", "Time"), 11045678, "Time", "03:04:05.678"),
    "micro-time": (debezium("long", "MicroTime"), 11045678901, "Time", "03:04:05.678901"),
    "nano-time": (debezium("long", "NanoTime"), 11045678901234, "Time", "03:04:05.678901234"),
    "millis": (debezium("long", "Timestamp"), 1, "Timestamp", "1970-01-01 00:00:00.001"),
    "micros": (debezium("long", "MicroTimestamp"), 1, "Timestamp", "1970-01-01 00:00:00.000001"),
    "nanos": (debezium("long", "NanoTimestamp"), -1, "Timestamp", "1969-12-31 23:59:59.999999999"),
    "zoned": (
        ZONED,
        "2024-01-02T03:04:05.678901Z",
        "Timestamp",
        "2024-01-02 04:04:05.678901+01:00",
    ),
    "variable": (VARIABLE, {"scale": 3, "value": b"09"}, "BigNumber", "12.345"),
    "variable-turned": (
        variable_decimal(value="bytes", scale="int"),
        {"scale": 1, "value": b"\xff"},
        "BigNumber",
        "-0.1",
    ),
    "iceberg-local": (
        {**MICROS, "adjust-to-utc": False},
        0,
        "Timestamp",
        "1970-01-01 00:00:00.000000",
    ),
    "iceberg-instant": (
        {**MICROS, "adjust-to-utc": True},
        0,
        "Timestamp",
        "1970-01-01 01:00:00.000000+01:00",
    ),
    "bigquery": (DATETIME, "9999-12-31T23:59:59", "Timestamp", "9999-12-31 23:59:59.000000"),
}
each_mark = pytest.mark.parametrize(
    ("kind", "value", "row_type", "text"), MARKED.values(), ids=MARKED
)
ZONE = "--timezone=+01:00"


def nest(kind, value):
    again = reference(kind)
    schema = record(v=kind, deep=record("D", all=array(mapping(["null", again]))))
    return schema, {"v": value, "deep": {"all": [{"k": value, "n": None}]}}


@each_mark
def test_a_mark_counts_at_any_depth(lab, kind, value, row_type, text):
    schema, datum = nest(kind, value)
    file = lab.file(schema, [datum])
    expected = {"v": text, "deep": {"all": [{"k": text, "n": None}]}}
    assert rowmill("json", file, ZONE).rows == [expected]
    for flags in ([], [lab.schema(schema)]):
        rows = lab.read(file, "v", "k=deep.all[*][k]", ZONE, *flags).rows
        assert rows == [{"v": text, "k": text}]
    assert lab.fields(record(v=kind))[0]["type"] == row_type


@each_mark
def test_a_marked_value_is_written_as_it_was_stored(lab, kind, value, row_type, text):
    schema = record(v=kind)
    file = lab.file(schema, [{"v": value}])
    stored = rowmill("json", file, "--style=avro").rows

    plain = lab.write("plain.json", {"v": text})
    flags = ["--format=json-datum", "--datum-style=plain", lab.schema(schema), ZONE]
    assert rowmill("json", plain, *flags).rows == [{"v": text}]

    assert written(lab, schema, source=[file], fields=[{"path": "v"}]) == stored


def written(lab, schema, **settings):
    """What Avro Output stores under @schema of the rows of Avro Input, in Avro's JSON encoding."""
    target = lab.folder / "out.avro"
    steps = [
        step("In", "avro-input", **settings),
        step("Out", "avro-output", file=target, schema_text=json.dumps(schema)),
    ]
    rowmill("run", transformation(lab.folder / "flow.json", *steps))
    return rowmill("json", target, "--style=avro").rows


RAW = record(
    a=debezium("long", "MicroTimestamp"), b=ZONED, c=connect("bytes", "Decimal", scale="2")
)
RAW_VALUE = {"a": 1704164645678901, "b": "2024-01-02T03:04:05+02:00", "c": b"A"}


def test_raw_values_on_request(lab):
    file = lab.file(RAW, [RAW_VALUE])
    assert lab.read(file, "--raw-logical-types").rows == [{**RAW_VALUE, "c": "QQ=="}]
    assert rowmill("json", file, "--style=avro").rows == [{**RAW_VALUE, "c": "A"}]
    assert written(
        lab, RAW, source=[file], raw_logical_types=True, fields=[{"path": p} for p in "abc"]
    ) == [{**RAW_VALUE, "c": "A"}]


def test_the_types_that_get_fields_once_chose_give_what_they_gave(lab):
    assert lab.cells(RAW, [RAW_VALUE], "a:Integer=a", "b:String=b") == [
        (RAW_VALUE["a"], RAW_VALUE["b"])
    ]


def test_the_members_of_a_decimal_record_stay_reachable(lab):
    value = {"v": [{"scale": 3, "value": b"09"}, {"scale": -1, "value": b"\1"}]}
    assert lab.cells(record(v=array(VARIABLE)), [value], "v[0].scale", "v.sum()") == [(3, "22.345")]


@pytest.mark.parametrize(
    ("value", "text"), [(-1, "-00:00:00.000001"), (838 * 3600 * 10**6, "838:00:00.000000")]
)
def test_a_mysql_time_may_lie_outside_the_day(lab, value, text):
    assert lab.column(debezium("long", "MicroTime"), [value]) == [text]


@pytest.mark.parametrize(
    "text", ["infinity", "2024-01-02T03:04:05.1234567Z", "+999999999-01-01T00:00Z"]
)
def test_text_that_is_no_timestamp_is_never_lost(lab, text):
    file = lab.file(record(v=ZONED), [{"v": text}])
    assert f"“{text}”" in lab.error(file)
    assert lab.read(file, "v:String=v").rows == rowmill("json", file).rows == [{"v": text}]


@pytest.mark.parametrize(
    ("kind", "value", "shown"),
    [
        (debezium("string", "Date"), "x", "x"),
        (debezium("int", "Year"), 2024, 2024),
        (connect("bytes", "Decimal"), b"A", "QQ=="),
        (connect("bytes", "Decimal", scale="two"), b"A", "QQ=="),
        (
            variable_decimal(scale="int", value="int"),
            {"scale": 1, "value": 2},
            {"scale": 1, "value": 2},
        ),
    ],
)
def test_a_mark_that_does_not_fit_is_ignored(lab, kind, value, shown):
    assert rowmill("json", lab.file(record(v=kind), [{"v": value}])).rows == [{"v": shown}]


def test_a_readers_schema_without_the_mark(lab):
    file = lab.file(record(v=debezium("long", "Timestamp")), [{"v": 1}])
    assert lab.read(file, lab.schema(record(v="long"))).rows == [{"v": 1}]
    assert lab.read(file, lab.schema(record(v=MICROS))).rows == [
        {"v": "1970-01-01 00:00:00.001000"}
    ]


TIMES = record(d=DATE, t=["null", MILLIS], all=array(DATE))
LEGACY = {"org.apache.spark.version": b"3.5.5", "org.apache.spark.legacyDateTime": b""}
HIVE = {"writer.time.zone": b"Asia/Tokyo", "writer.proleptic": b"false"}
DAY_MILLIS = 86_400_000


def days(year, month, day):
    return (date(year, month, day) - date(1970, 1, 1)).days


def with_header(lab, metadata, *values, name="data.avro"):
    data = b"".join(encode(TIMES, {"d": d, "t": t, "all": [d]}) for d, t in values)
    return lab.write(name, header(TIMES, metadata=metadata) + block(len(values), data))


def test_julian_days(lab):
    # The Gregorian date of the same day, from the usual tables, and the Julian date.
    pairs = [
        ((1582, 10, 15), "1582-10-15"),
        ((1582, 10, 14), "1582-10-04"),
        ((1500, 3, 9), "1500-02-28"),
        ((1500, 3, 10), "1500-03-01"),
        ((1500, 3, 11), "1500-03-01"),
        ((250, 6, 1), "0250-06-01"),
        ((1, 1, 1), "0001-01-03"),
        ((2024, 2, 29), "2024-02-29"),
    ]
    file = with_header(lab, LEGACY, *[(days(*day), days(*day) * DAY_MILLIS) for day, _ in pairs])
    expected = [{"d": text, "t": f"{text} 00:00:00.000", "all": [text]} for _, text in pairs]
    assert rowmill("json", file).rows == expected
    assert lab.read(file, "d", "t", "all=all[0]").rows == [
        {**each, "all": each["d"]} for each in expected
    ]
    assert rowmill("json", file, "--style=avro").rows[1]["d"] == days(1582, 10, 14)
    assert lab.read(file, "d", "--raw-logical-types").rows[1] == {"d": days(1582, 10, 14)}


@pytest.mark.parametrize("with_reader", [False, True])
def test_two_files_with_one_schema_keep_their_own_calendars(lab, with_reader):
    headers = [
        LEGACY,
        {"org.apache.spark.version": b"10.0"},
        {"org.apache.spark.version": b"2.4"},
        {},
    ]
    for i, metadata in enumerate(headers):
        with_header(lab, metadata, (-719164, None), name=f"in/{i}.avro")
    flags = [lab.schema(TIMES)] if with_reader else []
    rows = lab.read(lab.folder / "in", "d", *flags).rows
    assert [row["d"] for row in rows] == ["0001-01-01", "0000-12-30"] * 2


def test_each_hive_file_has_its_own_zone(lab):
    with_header(lab, HIVE, (0, 0), name="in/1.avro")
    with_header(lab, {**HIVE, "writer.time.zone": b"GMT-03:00"}, (0, 0), name="in/2.avro")
    expected = ["1970-01-01 09:00:00.000", "1969-12-31 21:00:00.000"]
    assert [row["t"] for row in lab.read(lab.folder / "in", "t", ZONE).rows] == expected
    rows = lab.read(lab.folder / "in", "t", ZONE, lab.schema(TIMES)).rows
    assert [row["t"] for row in rows] == [text + "+01:00" for text in expected]


@pytest.mark.parametrize(
    ("entries", "text"),
    [
        ({}, "1500-06-15 09:18:59.000"),
        ({"writer.proleptic": b"true"}, "1500-06-25 09:18:59.000"),
        ({"writer.zone.conversion.legacy": b"true"}, "1500-06-15 09:00:00.000"),
    ],
)
def test_old_hive_timestamps(lab, entries, text):
    file = with_header(lab, {**HIVE, **entries}, (0, days(1500, 6, 25) * DAY_MILLIS))
    assert lab.read(file, "t").rows == [{"t": text}]


def test_an_unknown_zone_fails_only_the_values_that_need_it(lab):
    metadata = {**LEGACY, "org.apache.spark.timeZone": b"Mars/\xff"}
    result = lab.read(with_header(lab, metadata, (0, 0), (0, -(10**13))), "t", status=1)
    assert result.rows == [{"t": "1970-01-01 00:00:00.000"}]
    assert "time zone" in result.err


NOON = [
    f"{day} 12:00:00.000000" for day in ["0001-01-01", "1500-06-15", "1899-12-30", "2024-03-18"]
]


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("debezium-envelope", "after.at_us", ["2024-01-02 03:04:05.678901", None]),
        ("debezium-envelope", "before.tod", [None, "03:04:05.678901"]),
        ("debezium-envelope", "after.amount", ["123.456", None]),
        ("debezium-envelope", "after.born", [str(date.fromordinal(719163 + 19723)), None]),
        ("debezium-variable-decimal", "n", ["12.345"]),
        ("connect-legacy-decimal", "old", ["19.99"]),
        ("connect-legacy-decimal", "big", ["0.5" + "0" * 126]),
        ("connect-legacy-decimal", "neg", ["1200"]),
        ("spark-legacy-calendar", "d", [text[:10] for text in NOON]),
        ("spark-legacy-calendar", "t", NOON),
        ("spark2-calendar", "d", ["0001-01-01"]),
        ("hive-writer-zone", "ts", ["2021-06-01 12:00:00.000"]),
        ("iceberg-adjust-to-utc", "t", ["2024-03-18 09:00:00.000000"]),
        ("bigquery-datetime", "d", ["2021-03-04 05:06:07.123456"]),
    ],
)
def test_cases(name, path, expected):
    rows = read(shared("cases") / f"{name}.avro", f"--field=v={path}")
    assert [row["v"] for row in rows] == expected


def test_logical_type_on_both_is_no_cause_for_a_warning(lab):
    assert lab.column(record(d=field(["null", DATE], logicalType="date")), [{"d": 0}]) == [
        "1970-01-01"
    ]


def entries(key, value):
    return {**array(record("k1_v2", key=key, value=value)), "logicalType": "map"}


def pairs(*items):
    return [{"key": key, "value": value} for key, value in items]


@pytest.mark.parametrize(
    ("key", "stored", "text"),
    [
        ("int", -7, "-7"),
        ("string", "é", "é"),
        ("boolean", True, "true"),
        ("double", 0.5, "0.5"),
        ("bytes", b"A", "QQ=="),
        (DATE, 1, "1970-01-02"),
    ],
    ids=str,
)
def test_icebergs_map_has_keys_of_any_type(lab, key, stored, text):
    schema = record(m=["null", entries(key, "long")], n="int")
    file = lab.file(schema, [{"m": pairs((stored, 5)), "n": 1}, {"m": [], "n": 2}])
    expected = [{"m": {text: 5}, "n": 1}, {"m": {}, "n": 2}]
    assert rowmill("json", file).rows == lab.read(file).rows == expected
    assert lab.read(file, lab.schema(schema)).rows == expected
    assert lab.read(file, f"v=m['{text}']", "w=m[other]", "n").rows == [
        {"v": 5, "w": None, "n": 1},
        {"v": None, "w": None, "n": 2},
    ]

    stored = rowmill("json", file, "--style=avro").rows
    assert stored[0]["m"]["array"][0]["value"] == 5
    plain = lab.write("plain.json", rowmill("json", file).raw)
    flags = ["--format=json-datum", "--datum-style=plain", lab.schema(schema), "--style=avro"]
    assert rowmill("json", plain, *flags).rows == stored
    assert written(lab, schema, source=[file], fields=[{"path": "m"}, {"path": "n"}]) == stored


def test_icebergs_map_expands_with_typed_keys(lab):
    schema, value = record(m=entries("int", "string")), {"m": pairs((4, "a"), (2, "b"))}
    for paths in (["m[*].@key", "m[*]"], ["m[*].key", "m[*].value"]):
        assert lab.cells(schema, [value], *paths) == [(4, "a"), (2, "b")]
    assert lab.rows(schema, [value], "--raw-logical-types") == [value]


def test_a_cut_key_is_damage(lab):
    schema = record(m=entries("string", "int"))
    file = lab.write("cut.avro", header(schema) + block(1, bytes([2, 100, 65])))
    assert "block 1" in lab.error(file, "m[A]")


def test_an_array_of_records_with_a_third_field_is_no_map(lab):
    schema = record(key="int", value="int", more={**array("R"), "logicalType": "map"})
    value = {"key": 1, "value": 2, "more": [{"key": 3, "value": 4, "more": []}]}
    assert rowmill("json", lab.file(schema, [value])).rows == [value]


def test_logical_type_on_a_field_gives_raw_values_and_one_warning():
    file = shared("cases") / "logical-on-field.avro"
    result = rowmill("read", file, file, "--to=jsonl")
    assert result.rows == [{"ts": 1710720000000000, "v": "B88="}] * 2
    assert result.err.count("logicalType stands on the field “ts”") == 1


@pytest.mark.parametrize(
    ("kind", "value", "target", "text"),
    [
        ("long", 1, "LocalTimestamp:epoch-seconds", "1970-01-01 00:00:01.000"),
        ("string", "1970-01-01 00:00", "localtimestamp", "1970-01-01 00:00:00.000"),
        (MILLIS, 0, "LocalTimestamp", "1970-01-01 01:00:00.000"),
        (DATE, 0, "LocalTimestamp", "1970-01-01 00:00:00.000"),
    ],
    ids=str,
)
def test_a_type_asks_for_a_local_timestamp(lab, kind, value, target, text):
    words = [f"t:{target}=v", ZONE, f"--where=t = '{text}'"]
    assert lab.column(record(v=kind), [{"v": value}], *words) == [text]


def test_a_topic_keeps_nanoseconds_and_compares_marked_values(lab):
    schema = record(t=debezium("long", "NanoTime"), at=debezium("long", "MicroTimestamp"))
    incoming = [
        {"m": encode(schema, {"t": 1, "at": at}), "s": json.dumps(schema)} for at in (0, 10**6)
    ]
    settings = {"format": "binary-datum", "source_field": "m", "schema_field": "s"}
    assert lab.run(incoming, where="at > '1970-01-01'", **settings).rows == [
        {"t": "00:00:00.000000001", "at": "1970-01-01 00:00:01.000000"}
    ]


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [
        ("MicroTime", "long", -1),
        ("MicroTime", "long", 838 * 3600 * 10**6 + 500_000),
        ("NanoTime", "long", -(838 * 3600 * 10**9 + 1)),
        ("Time", "int", 24 * 3600 * 1000),
    ],
)
def test_the_plain_style_reads_a_time_outside_the_day(lab, name, kind, value):
    schema = record(v=["null", debezium(kind, name)])
    plain = lab.write("plain.json", rowmill("json", lab.file(schema, [{"v": value}])).raw)
    flags = ["--format=json-datum", "--datum-style=plain", lab.schema(schema), "--style=avro"]
    assert rowmill("json", plain, *flags).rows == [{"v": {kind: value}}]


@pytest.mark.parametrize(
    ("kind", "text", "shown"),
    [
        (ZONED, "2024-01-02T03:04:05.1234567+02:00", "2024-01-02 02:04:05.123456700+01:00"),
        (DATETIME, "1969-12-31T23:59:59.999999999", "1969-12-31 23:59:59.999999999"),
    ],
)
def test_text_keeps_nine_places_on_request(lab, kind, text, shown):
    assert "epoch-nanos" in lab.error(lab.file(kind, [text]))
    assert lab.column(kind, [text], "t:Timestamp:epoch-nanos=$", ZONE) == [shown]
    late = lab.file(kind, ["9999-01-01T00:00:00"])
    assert "out of range" in lab.error(late, "t:Timestamp:epoch-nanos=$")


def test_a_datetime_does_not_lose_an_offset(lab):
    text = "2021-01-01T00:00:00+02:00"
    file = lab.file(DATETIME, [text])
    assert "offset" in lab.error(file)
    assert rowmill("json", file).rows == [text]


@pytest.mark.parametrize(
    "kind",
    [
        connect("bytes", "Decimal", scale=2),
        {**connect("bytes", "Decimal", scale="2"), "logicalType": "decimal", "precision": 64},
    ],
    ids=["number", "no-scale-of-its-own"],
)
def test_connects_scale_is_never_passed_over(lab, kind):
    assert lab.column(kind, [b"\x0c"]) == ["0.12"]
