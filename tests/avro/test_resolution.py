"""An alternate schema: the specification's resolution of a writer's schema against a reader's."""

import json

import pytest
from avro_bytes import Branch, array, decimal, enum, field, fixed, logical, mapping, raw, record
from messages import assert_holds
from support import rowmill

MILLIS = logical("long", "timestamp-millis")


def resolve(lab, writer, values, reader, *words, **options):
    return lab.read(lab.file(writer, values), lab.schema(json.dumps(reader)), *words, **options)


def test_fields_are_matched_by_name_and_come_in_the_readers_order(lab):
    writer = record(a="int", gone=array("string"), inner=record("I", x="int", y="int"))
    reader = record(inner=record("I", y="int", z=field("int", default=0), x="int"), a="int")
    values = [{"a": 1, "gone": ["s"], "inner": {"x": 2, "y": 3}}]
    assert resolve(lab, writer, values, reader).out == ('{"inner":{"y":3,"z":0,"x":2},"a":1}\n')
    assert resolve(lab, writer, values, reader, "inner", "--flatten").rows == [
        {"inner": '{"y":3,"z":0,"x":2}'}
    ]
    assert_holds(resolve(lab, writer, values, reader, "gone", status=2).err, "gone")


# The writer's schema, a value, the reader's schema, and the result in JSON Lines.
MATCHES = {
    "int-long": ("int", -5, "long", -5),
    "int-float": ("int", 2**24 + 1, "float", 16777216.0),
    "int-double": ("int", 2**24 + 1, "double", 16777217.0),
    "long-float": ("long", 3, "float", 3.0),
    "long-double": ("long", 2**53 + 1, "double", 9007199254740992.0),
    "float-double": ("float", 1.1, "double", 1.100000023841858),
    "string-bytes": ("string", "é", "bytes", "w6k="),
    "bytes-string": ("bytes", "é".encode(), "string", "é"),
    "enum-reordered": (enum("E", "A", "B"), "A", enum("E", "C", "B", "A"), "A"),
    "enum-default": (enum("E", "A", "B"), "B", enum("E", "A", "Z", default="Z"), "Z"),
    "enum-lacks-unused-symbol": (enum("E", "A", "B"), "B", enum("E", "B"), "B"),
    "enum-in-unions": (["null", enum("E", "A")], raw("02 00"), ["null", enum("E", "A", "B")], "A"),
    "enum-alias": (enum("Old", "A"), "A", enum("New", "A", aliases=["Old"]), "A"),
    "fixed-alias": (fixed("a.Old", 1), b"x", fixed("b.New", 1, aliases=["a.Old"]), "eA=="),
    "other-namespace": (fixed("a.F", 1), b"x", fixed("b.F", 1), "eA=="),
    "into-union": ("int", 1, ["null", "string", "int"], "1"),
    "into-union-promoted": ("int", 1, ["null", "double"], 1.0),
    "out-of-union": (["null", "int"], 1, "long", 1),
    "union-reordered": (["null", "string"], "a", ["string", "null"], "a"),
    "union-null": (["null", "string"], None, ["string", "null"], None),
    "union-lacks-unused-branch": (["string", "int"], 1, ["null", "long"], 1),
    "array-items": (array("int"), [1], array(["null", "double"]), "[1.0]"),
    "map-values": (mapping(["int"]), {"k": 1}, mapping("float"), '{"k":1.0}'),
    "gains-logical-type": ("int", 1, MILLIS, "1970-01-01 00:00:00.001"),
    "loses-logical-type": (logical("int", "date"), 1, "int", 1),
    "decimal": (decimal(4, 2), -1, decimal(4, 2), "-0.01"),
}


@pytest.mark.parametrize("name", MATCHES)
def test_match_as_a_column_and_within_json(lab, name):
    writer, value, reader, expected = MATCHES[name]
    (row,) = resolve(
        lab, record(v=writer), [{"v": value}], record(v=reader), "v", "all=$", "--flatten"
    ).rows
    assert repr(row["v"]) == repr(expected)
    in_json = json.loads(row["all"])["v"]
    assert in_json == expected or in_json == json.loads(expected)
    assert resolve(lab, record(v=writer), [{"v": value}], record(v=reader)).rows == [{"v": in_json}]


def test_a_union_takes_the_same_type_before_a_promotion(lab):
    file = lab.file(["int", "float"], [1, 1.5])
    result = rowmill("json", file, lab.schema(["double", "long", "int"]), "--style=avro")
    assert result.rows == [{"int": 1}, {"double": 1.5}]


def test_record_branches_are_matched_by_name(lab):
    writer = [record("A", x="int"), record("B", x="int")]
    reader = [
        record("B", x="int", was=field("string", default="B")),
        {**record("C", x="int", was=field("string", default="A")), "aliases": ["A"]},
    ]
    rows = resolve(lab, writer, [{"x": 1}, Branch(1, {"x": 2})], reader).rows
    assert rows == [{"@type": "C", "x": 1, "was": "A"}, {"@type": "B", "x": 2, "was": "B"}]


def test_aliases_of_fields_and_records(lab):
    writer = record("n.Old", a="int", b="int")
    reader = record(
        "n.New", renamed=field("int", aliases=["x", "a"]), b=field("int", aliases=["y"])
    )
    rows = resolve(lab, writer, [{"a": 1, "b": 2}], reader | {"aliases": ["Old"]}).rows
    assert rows == [{"renamed": 1, "b": 2}]


def test_recursive_records(lab):
    writer = record("L", v="int", gone="string", next=["null", "L"])
    reader = record("L", next=["L", "null"], v="double", new=field("int", default=0))
    value = {"v": 1, "gone": "x", "next": {"v": 2, "gone": "y", "next": None}}
    assert resolve(lab, writer, [value], reader, "v", "next.v", "next.new", "next").rows == [
        {"v": 1.0, "next.v": 2.0, "next.new": 0, "next": {"next": None, "v": 2.0, "new": 0}}
    ]


# A type, its default, and the result in JSON Lines.
DEFAULTS = [
    ("null", None, None),
    ("boolean", True, True),
    ("int", -1, -1),
    ("long", 2**63 - 1, 2**63 - 1),
    ("float", 1.1, 1.1),
    ("double", 2, 2.0),
    ("double", "NaN", "NaN"),
    ("string", "é\0", "é\0"),
    ("bytes", "\0\xff", "AP8="),
    (fixed("Five", 5), "fixed", "Zml4ZWQ="),
    (enum("E", "A", "B"), "B", "B"),
    (decimal(4, 2), "\xff", "-0.01"),
    (logical("int", "date"), 1, "1970-01-02"),
    (["null", "int"], None, None),
    (["int", "null"], 3, 3),
    (["null", "string"], "second branch", "second branch"),
    (array(["int", "null"]), [1, 2], "[1,2]"),
    (mapping(array("bytes")), {"k": ["\0"]}, '{"k":["AA=="]}'),
    (record("P", x="int", y=field("int", default=2)), {"x": 1}, '{"x":1,"y":2}'),
]


@pytest.mark.usefixtures("on_both_code_paths")
def test_defaults_of_every_type(lab):
    added = {f"d{n}": field(each[0], default=each[1]) for n, each in enumerate(DEFAULTS)}
    rows = resolve(
        lab,
        record(n="int"),
        [{"n": 1}, {"n": 2}],
        record(**added, n="int"),
        *added,
        "n",
        "--flatten",
    ).rows
    expected = [each[2] for each in DEFAULTS]
    assert repr([list(row.values()) for row in rows]) == repr([[*expected, 1], [*expected, 2]])


def test_paths_go_into_a_default(lab):
    items = field(
        array(record("P", x="int", m=mapping("int"))), default=[{"x": 4, "m": {"k": 5}}] * 2
    )
    paths = ["n", "items[*].x", "items[*].@index", "items[1].m[k]"]
    rows = resolve(
        lab, record(n="int"), [{"n": 1}, {"n": 2}], record(items=items, n="int"), *paths
    ).rows
    assert [tuple(row.values()) for row in rows] == [(n, 4, i, 5) for n in (1, 2) for i in (0, 1)]


def test_a_default_is_not_used_for_a_null_that_was_written(lab):
    writer, reader = record(v=["null", "int"]), record(v=field(["int", "null"], default=5))
    assert resolve(lab, writer, [{"v": None}], reader).rows == [{"v": None}]


# The writer's schema, a value, the reader's schema, and what the message holds.
MISMATCHES = {
    "string-int": ("string", "1", "int", ["string", "int"]),
    "long-int": ("long", 1, "int", ["long", "int"]),
    "double-float": ("double", 1.0, "float", ["double", "float"]),
    "array-map": (array("int"), [], mapping("int"), ["array", "map"]),
    "items": (array("boolean"), [True], array("int"), ["boolean", "int"]),
    "fixed-size": (fixed("F", 11), b"x" * 11, fixed("F", 12), ["11", "12"]),
    "names": (enum("One", "A"), "A", enum("Other", "A"), ["One", "Other"]),
    "symbol": (enum("E", "A", "GONE"), "GONE", enum("E", "A"), ["GONE"]),
    "no-branch": ("boolean", True, ["null", "int"], ["boolean", "int"]),
    "null-out-of-union": (["null", "int"], None, "int", ["null", "int"]),
    "no-default": (record("P"), {}, record("P", needed="int"), ["needed", "default"]),
    "bad-default": (record("P"), {}, record("P", needed=field("int", default="x")), ["needed"]),
}


@pytest.mark.parametrize("name", MISMATCHES)
def test_a_mismatch_names_the_path_and_both_types(lab, name):
    writer, value, reader, facts = MISMATCHES[name]
    writer, reader = (record(outer=record("O", culprit=each)) for each in (writer, reader))
    result = resolve(lab, writer, [{"outer": {"culprit": value}}], reader, status=None)
    assert result.status in (1, 2) and result.rows == []
    assert_holds(result.err.replace(str(lab.folder), ""), "data.avro", "outer.culprit", *facts)


@pytest.mark.parametrize(
    ("writer", "reader", "right"),
    [
        (decimal(6, 2), decimal(6, 3), "12.340"),
        (decimal(6, 2, fixed("F", 3)), decimal(6, 1, fixed("F", 3)), "12.34"),
        (decimal(6, 2), ["null", decimal(9, 4)], "12.3400"),
        (decimal(6, 2), logical("bytes", "big-decimal"), "12.34"),
        (MILLIS, logical("long", "timestamp-micros"), "1970-01-01 00:00:01.234000"),
        (logical("int", "time-millis"), logical("long", "time-micros"), "00:00:01.234000"),
        (logical("int", "date"), MILLIS, "1973-05-19 00:00:00.000"),
    ],
    ids=["scale", "scale-fixed", "scale-in-union", "big-decimal", "unit", "time-unit", "date"],
)
def test_another_scale_or_unit_is_never_misread(lab, writer, reader, right):
    result = resolve(lab, record(sum=writer), [{"sum": 1234}], record(sum=reader), status=None)
    assert result.rows == [{"sum": right}] or (result.status != 0 and "sum" in result.err)


def test_each_file_of_a_folder_is_resolved_on_its_own(lab):
    lab.file(record(count="int"), [{"count": 1}], name="in/1")
    lab.file(
        record(unit="string", n="long", gone="int"),
        [{"unit": "kg", "n": 2, "gone": 0}],
        name="in/2",
    )
    reader = record(n=field("long", aliases=["count"]), unit=field("string", default="g"))
    rows = lab.read(lab.folder / "in", lab.schema(reader)).rows
    assert rows == [{"n": 1, "unit": "g"}, {"n": 2, "unit": "kg"}]
