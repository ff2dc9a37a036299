"""Datums in Avro's JSON encoding."""

import json

import pytest
from avro_bytes import array, decimal, enum, field, fixed, logical, mapping, record
from messages import assert_holds

POINT = record("Point", x="int", y=field("int", default=7))
NAMED = {**record("Inner", v="int"), "namespace": "n.s"}


def read(lab, schema, text, *words, **options):
    file = lab.write("data.json", text)
    return lab.read(file, "--format=json-datum", lab.schema(json.dumps(schema)), *words, **options)


# A schema, a datum, and its value in JSON Lines.
VALUES = [
    ("long", "9223372036854775807", 2**63 - 1),
    ("long", "-9223372036854775808", -(2**63)),
    ("long", "9007199254740993", 2**53 + 1),
    ("int", "-0", 0),
    ("double", "1", 1.0),
    ("double", "2.2250738585072011e-308", 2.225073858507201e-308),
    ("double", "NaN", "NaN"),
    ("double", '"NaN"', "NaN"),
    ("double", "-Infinity", "-Infinity"),
    ("float", '"Infinity"', "Infinity"),
    ("float", "1.1", 1.1),
    # Halfway between two floats but for its last digit, which a double would lose.
    ("float", "1.00000005960464477539062500001", 1.0000001),
    ("string", r'"a\u0000b"', "a\0b"),
    ("string", r'"\ud83d\ude00 \u00e9 é \/\b\f\n\r\t\"\\"', '😀 é é /\b\f\n\r\t"\\'),
    ("bytes", r'"\u0000\u00ffÿ"', "AP//"),
    (fixed("F", 2), r'"\u00e9a"', "6WE="),
    (enum("E", "A", "B"), r'"\u0042"', "B"),
    ("null", "null", None),
    (decimal(4, 2), r'"\u0004\u00d2"', "12.34"),
    (logical("int", "date"), "1", "1970-01-02"),
    (array(array("int")), "[ [ ] , [1 ,2] ]", "[[],[1,2]]"),
    (mapping("int"), r'{"b": 1, "a\u0000": 2}', r'{"b":1,"a\u0000":2}'),
    (POINT, '{"y": 2, "x": 1}', '{"x":1,"y":2}'),
    (POINT, r'{"\u0078": 1}', '{"x":1,"y":7}'),
    (["null", "string"], '{"string": "a"}', "a"),
    (["null", "string"], '"a"', "a"),
    (["string", "null"], "null", None),
    (["int", "string"], "1", "1"),
    (["int", "long"], "4294967296", 2**32),
    (["null", logical("int", "date")], '{"int": 1}', "1970-01-02"),
    (["null", NAMED], '{"n.s.Inner": {"v": 1}}', '{"v":1}'),
    (["null", NAMED], '{"v": 1}', '{"v":1}'),
    (["null", array("int")], '{"array": [1]}', "[1]"),
    (["null", mapping("int")], '{"map": {"map": 1}}', '{"map":1}'),
    (["null", mapping("int")], '{"k": 1}', '{"k":1}'),
    ([record("A", x="int"), record("B", y="int")], '{"y": 1}', '{"@type":"B","y":1}'),
    (mapping(["null", "string"]), '{"k": "v"}', '{"k":"v"}'),
]


@pytest.mark.parametrize(("schema", "text", "expected"), VALUES, ids=[each[1] for each in VALUES])
def test_value(lab, schema, text, expected):
    assert repr(read(lab, schema, text, "v=$", "--flatten").rows) == repr([{"v": expected}])


# A schema, a datum that is wrong for it, and what the message holds.
FAULTS = [
    ("int", "2147483648", ["2147483648"]),
    ("long", "9223372036854775808", ["9223372036854775808"]),
    ("long", "1.5", ["1.5"]),
    ("int", '"1"', ["int"]),
    ("string", "null", ["string"]),
    ("boolean", "1", ["boolean"]),
    ("bytes", '"€"', []),
    (fixed("F", 2), '"abc"', ["3"]),
    (enum("E", "A"), '"ZED"', ["ZED"]),
    ("string", r'"\x41"', []),
    (array("int"), "[1 2]", []),
    (POINT, '{"y": 1}', ["x"]),
    (POINT, '{"x": 1, "zed": 1}', ["zed"]),
    (POINT, '{"x": 1, "x": 2}', ["x"]),
    (["null", "int"], '{"long": 1}', ["int"]),
    (["string", enum("Colour", "RED")], '"RED"', ["string", "Colour"]),
    ([record("A", x="int"), record("B", x="int")], '{"x": 1}', ["A", "B"]),
]


@pytest.mark.parametrize(("schema", "text", "facts"), FAULTS, ids=[each[1] for each in FAULTS])
def test_fault(lab, schema, text, facts):
    error = read(lab, record(culprit=schema), f'\n\n{{"culprit": {text}}}', status=1).err
    assert_holds(error.replace(str(lab.folder), ""), "data.json", "line 3", "culprit", *facts)


def test_an_error_gives_line_column_and_path(lab):
    text = '{"items": []}\n{\n  "items": [{"x": 1},\n    {"x": "two"}]\n}\n'
    error = read(lab, record(items=array(POINT)), text, status=1).err
    assert_holds(error, "line 4", "column 11", "items[1].x", "two")


def test_half_a_surrogate_pair_is_reported(lab):
    result = read(
        lab,
        record(words="string"),
        r'{"words": "a\ud83db"}',
        "--replace-invalid-utf8",
    )
    assert result.rows == [{"words": "a\ufffdb"}]
    assert_holds(result.err, "words")


POINTS = [{"x": 1, "y": 2}, {"x": 3, "y": 4}]
LINES = [json.dumps(each) for each in POINTS]
PRETTY = "\n".join(json.dumps(each, indent="\t") for each in POINTS)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "".join(LINES),
        "\n\n" + "\n \n".join(LINES) + "\n\n",
        "\ufeff" + "\r\n".join(LINES) + "\r\n",
        PRETTY,
        PRETTY.replace("\n", "\r\n"),
    ],
    ids=["no-last-newline", "back-to-back", "empty-lines", "windows", "pretty", "pretty-windows"],
)
def test_a_file_as_people_save_it(lab, text):
    assert read(lab, POINT, text).rows == POINTS


def test_an_empty_file_has_no_datums(lab):
    assert read(lab, POINT, " \n").rows == []


def test_a_file_that_ends_within_a_datum(lab):
    assert_holds(read(lab, POINT, '{"x": 1}\n{"x": 2', status=1).err, "line 2")


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_file_keeps_its_order_and_its_line_numbers(lab, indent):
    schema = record(n="long", s="string")
    values = [{"n": n * 1001, "s": '}\n{"é\\' * (n % 30)} for n in range(12_000)]
    text = "".join(json.dumps(each, indent=indent, ensure_ascii=False) + "\n" for each in values)
    assert read(lab, schema, text, "--threads=3").rows == values
    line = text.count("\n") + 1
    error = read(lab, schema, text + '{"n": true}', "--threads=3", status=1).err
    assert_holds(error.replace(",", ""), f"line {line}")


def test_numbers_are_not_split_where_a_buffer_ends(lab):
    numbers = range(10**17, 10**17 + 120_000)
    rows = read(lab, "long", " ".join(map(str, numbers))).rows
    assert [row["field0"] for row in rows] == list(numbers)


@pytest.mark.parametrize("bad", ['{"x": "one"}', '{"x": 1', '{"x": "1}', "rubbish", '{"x": 1]'])
def test_skip_goes_on_at_the_next_line(lab, bad):
    result = read(lab, POINT, f"{LINES[0]}\n{bad}\n{LINES[1]}\n", "--on-error=skip")
    assert result.rows == POINTS
    assert_holds(result.err, "data.json", "line")


def test_skip_passes_over_the_whole_of_a_pretty_printed_datum(lab):
    text = '[\n 1\n]\n[\n "two",\n [\n  9\n ]\n]\n[\n 3\n]\n'
    assert read(lab, array("int"), text, "n=[*]", "--on-error=skip").rows == [{"n": 1}, {"n": 3}]


def test_a_field_holds_exactly_one_datum(lab):
    incoming = [{"data": text} for text in (" 1 \n", "2 3", "", "4x", "5")]
    settings = {"source_field": "data", "schema_text": '"int"', "error_hop": True}
    rows = lab.run(incoming, format="json-datum", **settings).rows
    assert [row["field0"] for row in rows] == [1, 5]
    assert [row["data"] for row in lab.rejected] == ["2 3", "", "4x"]


def test_unions_without_wrappers_do_not_take_exponential_time(lab):
    second = record("B", next=["null", "A", "B"], b="int")
    schema = record("A", next=["null", "A", second], a="int")
    text = '{"next": ' * 60 + "null" + ', "b": 1}' * 59 + ', "a": 2}'
    result = read(lab, schema, text, "a", status=1, timeout=60)
    assert_holds(result.err, "unwrapped unions", "limit")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_large_file_reads_alike_on_several_threads(lab, line_end):
    """Threads guess that each line is a datum. Here some lines only look like one."""
    schema = record("Node", n="int", kids=array("Node"))
    rows = [{"n": n, "kids": []} for n in range(60_000)]
    lines = [json.dumps(each) for each in rows]
    rows[20_000]["kids"] = [{"n": -1, "kids": []}] * 15_000
    kids = f"{line_end},{line_end}".join(map(json.dumps, rows[20_000]["kids"]))
    lines[20_000] = f'{{"n": 20000, "kids": [{line_end}{kids}{line_end}]}}'
    lines[30_000] = '{"kids": [], "n": 30000}'
    lines[40_000] += line_end
    lines[50_000] = '{"n": "x", "kids": []}'
    text = line_end.join(lines)

    result = read(lab, schema, text, "--on-error=skip", "--source-info", "--threads=3")
    assert [(row["n"], row["kids"], row["record_number"]) for row in result.rows] == [
        (row["n"], row["kids"], row["n"]) for row in rows if row["n"] != 50_000
    ]
    line = text[: text.index('"x"')].count("\n") + 1
    assert f"line {line}, column 7" in result.err
