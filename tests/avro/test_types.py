"""Every Avro type, wherever it is nested, gives its row type and its default text."""

import json
import struct

import pytest
from avro_bytes import (
    Branch,
    array,
    decimal,
    enum,
    fixed,
    logical,
    long,
    mapping,
    raw,
    record,
    reference,
    sized,
    twos_complement,
)
from messages import assert_holds
from support import rowmill

UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
DATE = logical("int", "date")
MILLIS, MICROS, NANOS = (logical("long", f"timestamp-{u}") for u in ("millis", "micros", "nanos"))
DATARUSH_TIMESTAMP = record("Moment", epochSecs="long", subsecNanos="int", offsetSecs="int")
NOON = 1_709_208_000  # 2024-02-29 12:00:00 UTC


def big_decimal(unscaled, scale):
    return sized(twos_complement(unscaled)) + long(scale)


def duration(months, days, millis):
    return struct.pack("<III", months, days, millis)


# For each name: the schema, the row type, and pairs of a value and its form in JSON Lines.
TYPES = {
    "string": ("string", "String", [(t, t) for t in ("", 'é"\\\0\n\x1b😀\u2028', "x" * 300)]),
    "enum": (enum("E", "A", "B"), "String", [("B", "B"), ("A", "A")]),
    "uuid": (logical("string", "uuid"), "String", [(UUID, UUID)]),
    "uuid-fixed": (
        logical(fixed("U", 16), "uuid"),
        "String",
        [(bytes.fromhex(UUID.replace("-", "")), UUID)],
    ),
    "int": ("int", "Integer", [(n, n) for n in (0, -1, 64, 2**31 - 1, -(2**31))]),
    "long": ("long", "Integer", [(n, n) for n in (2**53 + 1, 2**55, 2**63 - 1, -(2**63))]),
    "float": ("float", "Number", [(1.1, 1.1), (3.0, 3.0), (float("inf"), "Infinity")]),
    "double": (
        "double",
        "Number",
        [(0.1, 0.1), (5e-324, 5e-324), (float("nan"), "NaN"), (float("-inf"), "-Infinity")],
    ),
    "boolean": ("boolean", "Boolean", [(True, True), (False, False)]),
    "bytes": ("bytes", "Binary", [(b"\xff\x00\x01\x02", "/wABAg=="), (b"", "")]),
    "fixed": (fixed("F", 3), "Binary", [(b"abc", "YWJj")]),
    "fixed-empty": (fixed("F", 0), "Binary", [(b"", "")]),
    "decimal": (
        decimal(4, 2),
        "BigNumber",
        [(raw("02 FF"), "-0.01"), (0, "0.00"), (128, "1.28"), (b"\xff" * 40, "-0.01")],
    ),
    "decimal-fixed": (
        decimal(4, 2, fixed("F", 2)),
        "BigNumber",
        [(raw("04 D2"), "12.34"), (-1234, "-12.34")],
    ),
    "decimal-20": (decimal(20, 0), "BigNumber", [(2**53 + 1, "9007199254740993")]),
    "decimal-38": (decimal(38, 38), "BigNumber", [(1 - 10**38, "-0." + "9" * 38)]),
    "decimal-76": (
        decimal(76, 6, fixed("F", 32)),
        "BigNumber",
        [(1 - 10**76, "-" + "9" * 70 + ".999999"), (5, "0.000005")],
    ),
    "decimal-500": (decimal(500, 3), "BigNumber", [(-(10**499) - 1, f"-1{'0' * 496}.001")]),
    "decimal-no-scale": (logical("bytes", "decimal", precision=3), "BigNumber", [(-120, "-120")]),
    "big-decimal": (
        logical("bytes", "big-decimal"),
        "BigNumber",
        [
            (big_decimal(-12345, 2), "-123.45"),
            (big_decimal(7, -3), "7000"),
            (big_decimal(10**90, 91), "0.1" + "0" * 90),
        ],
    ),
    "date": (
        DATE,
        "Date",
        [(1, "1970-01-02"), (-1, "1969-12-31"), (-141_428, "1582-10-14"), (-719_162, "0001-01-01")],
    ),
    "time-millis": (
        logical("int", "time-millis"),
        "Time",
        [(0, "00:00:00.000"), (86_399_999, "23:59:59.999")],
    ),
    "time-micros": (logical("long", "time-micros"), "Time", [(3_723_000_004, "01:02:03.000004")]),
    "timestamp-millis": (
        MILLIS,
        "Timestamp",
        [(-31_536_000_000, "1969-01-01 00:00:00.000"), (-1, "1969-12-31 23:59:59.999")],
    ),
    "timestamp-micros": (
        MICROS,
        "Timestamp",
        [(253_402_300_799_999_999, "9999-12-31 23:59:59.999999")],
    ),
    "timestamp-nanos": (
        NANOS,
        "Timestamp",
        [(2**63 - 1, "2262-04-11 23:47:16.854775807"), (-(2**63), "1677-09-21 00:12:43.145224192")],
    ),
    **{
        f"local-timestamp-{unit}": (
            logical("long", f"local-timestamp-{unit}"),
            "Timestamp",
            [(NOON * 10**places + 1, f"2024-02-29 12:00:00.{1:0{places}}")],
        )
        for unit, places in (("millis", 3), ("micros", 6), ("nanos", 9))
    },
    "duration": (
        logical(fixed("D", 12), "duration"),
        "String",
        [(duration(2, 3, 4005), "P2M3DT4.005S")],
    ),
    "unknown-logical-type": (logical("long", "x"), "Integer", [(raw("02"), 1)]),
    "logical-type-on-wrong-base": (logical("string", "date"), "String", [("soon", "soon")]),
    "scale-over-precision": (decimal(2, 3), "Binary", [(b"\x01", "AQ==")]),
    "precision-over-size": (decimal(9, 0, fixed("F", 2)), "Binary", [(b"\0\1", "AAE=")]),
    "uuid-of-wrong-size": (logical(fixed("U", 2), "uuid"), "Binary", [(b"\0\1", "AAE=")]),
}


def nestings(schema):
    """A record that has the type in every kind of place, and a value for it."""
    again = reference(schema)
    whole = record(
        bare=schema,
        first=["null", again],
        second=[again, "null"],
        inner=record("Inner", v=again),
        list=array(again),
        map=mapping(["null", again]),
    )

    def fill(value):
        return {
            "bare": value,
            "first": Branch(1, value),
            "second": Branch(0, value),
            "inner": {"v": value},
            "list": [value],
            "map": {"k": Branch(1, value)},
        }

    return whole, fill


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize("name", TYPES)
def test_type_wherever_it_is_nested(lab, name):
    schema, _, pairs = TYPES[name]
    whole, fill = nestings(schema)
    paths = ["bare", "first", "second", "inner.v", "list[0]", "list[*]", "map[k]", "list", "map"]
    values = [fill(value) for value, _ in pairs]
    # repr() tells 3 from 3.0, and 1 from True.
    wanted = repr([(text,) * len(paths) for _, text in pairs])
    rows = lab.cells(whole, values, *paths)
    assert repr([(*row[:-2], *row[-2], row[-1]["k"]) for row in rows]) == wanted
    rows = lab.cells(whole, values, *paths, "--flatten")
    assert (
        repr([(*row[:-2], *json.loads(row[-2]), json.loads(row[-1])["k"]) for row in rows])
        == wanted
    )


def one_record_of_all_types():
    fields, value = {}, {}
    for number, (schema, _, pairs) in enumerate(TYPES.values()):
        fields[f"f{number}"] = {**schema, "name": f"N{number}"} if "name" in schema else schema
        value[f"f{number}"] = pairs[-1][0]
    return fields, value


def test_get_fields_gives_each_row_type(lab):
    fields, _ = one_record_of_all_types()
    got = [line["type"] for line in lab.fields(record(**fields))]
    assert dict(zip(TYPES, got, strict=True)) == {name: each[1] for name, each in TYPES.items()}


@pytest.mark.usefixtures("on_both_code_paths")
def test_a_value_of_every_type_can_be_skipped(lab):
    fields, value = one_record_of_all_types()
    fields |= {
        "nothing": "null",
        "list": array("string"),
        "nulls": array("null"),
        "sized": array("int"),
        "map": mapping(array("double")),
        "choice": ["null", "int", record("Empty"), mapping("int")],
        "chain": record("L", v="long", next=["null", "L"]),
    }
    value |= {
        "nothing": None,
        "list": ["a", "bc"],
        "nulls": [None] * 3,
        "sized": raw("02 02 01 02 04 00"),
        "map": {"k": [1.0, 2.0], "": []},
        "choice": Branch(3, {"k": 1}),
        "chain": raw("02 02 04 00"),
    }
    schema, datum = {}, {}
    for number, name in enumerate(fields):
        schema |= {name: fields[name], f"n{number}": "int"}
        datum |= {name: value[name], f"n{number}": number}
    wanted = [f"n{number}" for number in range(len(fields))]
    assert lab.cells(record(**schema), [datum] * 3, *wanted) == [tuple(range(len(fields)))] * 3
    assert lab.column(record(**schema), [datum] * 3, wanted[-1]) == [len(fields) - 1] * 3


def test_skipping_an_enum(lab):
    assert lab.column(record(e=enum("E", "A", "B"), n="int"), [raw("02 0E")], "n") == [7]


def test_null_on_either_side_of_a_union(lab):
    assert lab.column(["null", DATE], [raw("02 02"), raw("00")]) == ["1970-01-02", None]
    assert lab.column(["string", "null"], [raw("00 02 61"), raw("02")]) == ["a", None]


MIXES = {
    "int-string": (["int", "string"], "String", [raw("00 02"), raw("02 02 61")], ["1", "a"]),
    "int-long": (["int", "long"], "Integer", [-1, Branch(1, 2**62)], [-1, 2**62]),
    "numbers": (
        ["float", "double", "int", "null"],
        "Number",
        [0.5, Branch(1, 0.1), 2**31 - 1, None],
        [0.5, 0.1, 2147483647.0, None],
    ),
    "long-double": (["long", "double"], "Number", [2**53, 0.5], [2.0**53, 0.5]),
    "decimals": (
        [decimal(4, 2), decimal(9, 4, fixed("F", 4))],
        "BigNumber",
        [9999, Branch(1, -1)],
        ["99.9900", "-0.0001"],
    ),
    "decimal-long": (
        [decimal(4, 2), "long"],
        "BigNumber",
        [1, Branch(1, -(2**63))],
        ["0.01", "-9223372036854775808.00"],
    ),
    "bytes-fixed": (["bytes", fixed("F", 1)], "Binary", [b"ab", Branch(1, b"c")], ["YWI=", "Yw=="]),
    "boolean-date": (["boolean", DATE], "String", [True, 1], ["true", "1970-01-02"]),
    "enum-bytes": ([enum("E", "A"), "bytes"], "String", ["A", b"\xff"], ["A", "/w=="]),
    "float-string": (["float", "string"], "String", [1.1, "x"], ["1.1", "x"]),
    "one-branch": (["int"], "Integer", [3], [3]),
}


@pytest.mark.parametrize("name", MIXES)
def test_union_of_several_types(lab, name):
    union, row_type, values, expected = MIXES[name]
    assert repr(lab.column(union, values, "--flatten")) == repr(expected)
    assert [line["type"] for line in lab.fields(union)] == [row_type]


def test_union_of_a_scalar_and_a_collection_loses_neither(lab):
    assert lab.column(
        record(u=["int", array("int")]), [{"u": 1}, {"u": [2]}], "u", "--flatten"
    ) == ["1", "[2]"]


@pytest.mark.parametrize(
    ("second", "value", "expected"),
    [
        (MICROS, 1, ["1970-01-01 00:00:00.001000", "1970-01-01 00:00:00.000001"]),
        (NANOS, 1, ["1970-01-01 00:00:00.001000000", "1970-01-01 00:00:00.000000001"]),
        (DATE, 1, ["1970-01-01 00:00:00.001", "1970-01-02"]),
    ],
)
def test_one_path_with_other_types_in_other_files(lab, second, value, expected):
    lab.file(record(t=MILLIS), [{"t": 1}], name="in/1.avro")
    lab.file(record(t=second), [{"t": value}], name="in/2.avro")
    assert [row["t"] for row in lab.read(lab.folder / "in").rows] == expected


def test_a_timestamp_that_the_finest_unit_cannot_hold_is_not_misread(lab):
    lab.file(record(t=MILLIS), [{"t": 253_402_300_799_999}], name="in/1.avro")
    lab.file(record(t=NANOS), [{"t": 0}], name="in/2.avro")
    assert_holds(lab.error(lab.folder / "in"), "1.avro", "9999-12-31 23:59:59.999", "out of range")


DATARUSH = record(
    day=["null", record("Day", epochDays="long")],
    time=record("Clock", dayMillis="int"),
    at=["null", DATARUSH_TIMESTAMP],
    days=array("Day"),
)
DATARUSH_VALUE = {
    "day": {"epochDays": 19_782},
    "time": {"dayMillis": 45_296_789},
    "at": {"epochSecs": NOON, "subsecNanos": 123_456_789, "offsetSecs": -18_000},
    "days": [{"epochDays": -1}],
}


def test_datarush_records_are_dates_and_times(lab):
    rows = lab.rows(DATARUSH, [DATARUSH_VALUE, DATARUSH_VALUE | {"day": None, "at": None}])
    assert rows[0] == {
        "day": "2024-02-29",
        "time": "12:34:56.789",
        "at": "2024-02-29 12:00:00.123456789",
        "at.offsetSecs": -18_000,
        "days": ["1969-12-31"],
    }
    assert rows[1] == rows[0] | {"day": None, "at": None, "at.offsetSecs": None}
    types = {line["path"]: line["type"] for line in lab.fields(DATARUSH)}
    assert [types[p] for p in ("day", "time", "at", "days[0]")] == [
        *("Date", "Time", "Timestamp", "Date")
    ]


def test_members_of_datarush_records_stay_reachable(lab):
    paths = ["day", "day.epochDays", "time.dayMillis", "at.epochSecs", "at.subsecNanos", "days[*]"]
    assert lab.cells(DATARUSH, [DATARUSH_VALUE], *paths) == [
        ("2024-02-29", 19_782, 45_296_789, NOON, 123_456_789, "1969-12-31")
    ]


def test_a_record_that_only_resembles_datarushs_stays_a_record(lab):
    schema = record(a=record("A", epochDays="long", more="int"), b=record("B", epochDays="string"))
    value = {"a": {"epochDays": 1, "more": 2}, "b": {"epochDays": "x"}}
    assert lab.rows(schema, [value], "--flatten") == [
        {"a.epochDays": 1, "a.more": 2, "b.epochDays": "x"}
    ]


ZONED = record(
    at=MILLIS, local=logical("long", "local-timestamp-millis"), day=DATE, all=array(MILLIS)
)
ZONED_VALUE = {"at": 0, "local": 0, "day": 0, "all": [0]}


def test_timezone_applies_to_instants_only(lab):
    assert lab.cells(ZONED, [ZONED_VALUE], "--timezone=America/New_York") == [
        (
            *("1969-12-31 19:00:00.000-05:00", "1970-01-01 00:00:00.000", "1970-01-01"),
            ["1969-12-31 19:00:00.000-05:00"],
        )
    ]


def test_the_machines_zone_changes_no_value(lab):
    file = lab.file(ZONED, [ZONED_VALUE])
    assert lab.read(file, env={"TZ": "Asia/Tokyo"}).rows[0]["at"] == "1970-01-01 00:00:00.000"


def test_raw_logical_types_gives_the_base_values(lab):
    schema = record(day=DATE, sum=decimal(4, 2), all=array(MILLIS))
    value = {"day": 1, "sum": -1, "all": [5]}
    assert lab.cells(schema, [value], "--raw-logical-types") == [(1, "/w==", [5])]


def test_binary_as_string_at_any_depth(lab):
    schema = record(b="bytes", f=fixed("F", 2), all=array("bytes"))
    value = {"b": "é".encode(), "f": b"ok", "all": [b"x"]}
    assert lab.cells(schema, [value], "--binary-as-string") == [("é", "ok", ["x"])]


def test_csv_tells_null_from_the_empty_string(lab):
    schema = record(s=["null", "string"], f="float", d="double")
    file = lab.file(schema, [{"s": None, "f": 1.1, "d": 2.0}, {"s": "", "f": -0.0, "d": 0.1}])
    assert rowmill("read", file).out == 's,f,d\n,1.1,2.0\n"",-0.0,0.1\n'


STYLED = {
    **record(
        u=["null", "int", record("In", b="bytes"), array("double")],
        day=DATE,
        sum=decimal(4, 2),
        f=fixed("F", 2),
    ),
    "namespace": "n.s",
}
STYLED_REST = {"day": 1, "sum": -1, "f": b"\0\xe9"}
STYLED_VALUES = [STYLED_REST | {"u": u} for u in (None, 1, {"b": b"\xff"}, [float("nan"), 1.0])]


@pytest.mark.parametrize(
    ("style", "unions", "rest"),
    [
        (
            "plain",
            [None, 1, {"b": "/w=="}, ["NaN", 1.0]],
            {"day": "1970-01-02", "sum": "-0.01", "f": "AOk="},
        ),
        (
            "avro",
            [None, {"int": 1}, {"n.s.In": {"b": "ÿ"}}, {"array": ["NaN", 1.0]}],
            {"day": 1, "sum": "ÿ", "f": "\0é"},
        ),
    ],
)
def test_json_styles(lab, style, unions, rest):
    rows = rowmill("json", lab.file(STYLED, STYLED_VALUES), "--style", style).rows
    assert rows == [{"u": u, **rest} for u in unions]


def test_a_decimal_too_large_for_its_column_is_not_misread(lab):
    result = lab.read(lab.file(record(sum=decimal(4, 2)), [{"sum": 10**50}]), status=None)
    if result.rows != [{"sum": f"1{'0' * 48}.00"}]:
        assert result.rows in ([], [{"sum": None}])
        assert_holds(result.err, "sum")
