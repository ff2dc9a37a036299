"""JSON datums in the plain style, and what happens to them where no style is named."""

import json

import pytest
from avro_bytes import Branch, array, decimal, field, fixed, logical, mapping, record, to_avro_json
from random_avro import N_SEEDS, Generator
from support import rowmill

CREATE, DELETE = record("Create", id="int", data=["null", "string"]), record("Delete", id="int")


def convert(lab, schema, text, *words, status=0):
    """Reads JSON datums, and prints them in Avro's encoding."""
    source = lab.write("data.json", text)
    flags = ["--format=json-datum", lab.schema(json.dumps(schema)), "--style=avro", *words]
    return rowmill("json", source, *flags, status=status)


# A type, plain JSON, and the value of the base type.
PLAIN = [
    (decimal(6, 2), '"19.99"', 1999),
    (decimal(6, 2), "-19.9", -1990),
    (decimal(20, 0), "9007199254740993", 2**53 + 1),
    (decimal(4, 2, fixed("F", 3)), '"-0.01"', -1),
    (logical("bytes", "big-decimal"), '"1.50"', b"\x04\x00\x96\x04"),
    ("bytes", '"AP8="', b"\0\xff"),
    ("bytes", r'"\/\/8="', b"\xff\xff"),
    (fixed("F", 1), '"YQ=="', b"a"),
    (logical("int", "date"), '"1969-12-31"', -1),
    (logical("long", "time-micros"), '"00:00:01.000002"', 1_000_002),
    (logical("long", "timestamp-millis"), '"1970-01-01T02:00:01+02:00"', 1000),
    (logical("long", "timestamp-nanos"), '"1970-01-01 00:00:00.000000001"', 1),
    (logical(fixed("U", 16), "uuid"), '"00010203-0405-0607-0809-0a0b0c0d0e0f"', bytes(range(16))),
    (logical(fixed("D", 12), "duration"), '"P1M2DT0.003S"', b"\1\0\0\0\2\0\0\0\3\0\0\0"),
    (record("D", epochDays="long"), '"1970-01-03"', {"epochDays": 2}),
    (["null", logical("int", "date")], '"1970-01-02"', 1),
    (["bytes", "string"], '"AAAA"', "AAAA"),
    (["double", "long"], "1", Branch(1, 1)),
    (["long", "double"], "1.0", Branch(1, 1.0)),
    (["null", mapping("int")], '{"map": 1}', {"map": 1}),
    ([CREATE, DELETE], '{"@type": "Delete", "id": 1}', Branch(1, {"id": 1})),
    ([CREATE, DELETE], '{"id": 1, "@type": "Create"}', Branch(0, {"id": 1, "data": None})),
    ([DELETE, CREATE], '{"id": 1, "data": "x"}', Branch(1, {"id": 1, "data": "x"})),
    (record("P", d=field(decimal(4, 2), default="\xff")), "{}", {"d": -1}),
]


@pytest.mark.parametrize("order", ['{"a": 0, "v": %s}', '{"v": %s, "a": 0}'])
@pytest.mark.parametrize(("kind", "text", "value"), PLAIN, ids=[each[1] for each in PLAIN])
def test_a_plain_value(lab, kind, text, value, order):
    schema = record(a="int", v=kind)
    expected = rowmill("json", lab.file(schema, [{"a": 0, "v": value}]), "--style=avro").out
    assert convert(lab, schema, order % text, "--datum-style=plain").out == expected


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        (decimal(6, 2), '"19.999"', "decimal(6,2)"),
        (decimal(3, 2), '"19.99"', "decimal(3,2)"),
        ("bytes", '"a b"', "base64"),
        (logical("int", "date"), "1", "date"),
        (logical("int", "date"), '""', "date"),
        (logical("long", "timestamp-millis"), '"2024-01-02 03:04:05.0001"', "timestamp-millis"),
        (["null", "int"], '{"int": 1}', "null | int"),
        ([CREATE, DELETE], '{"id": 1}', "both “Create” and “Delete”"),
        (DELETE, '{"@type": "Create", "id": 1}', "@type"),
    ],
)
def test_a_fault_in_plain_style(lab, kind, text, words):
    error = convert(lab, record(v=kind), f'{{"v": {text}}}', "--datum-style=plain", status=1).err
    assert words in error and "line 1" in error


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (decimal(6, 2), '"19.99"'),
        (decimal(20, 2), '"-19.99"'),
        (decimal(9, 0), '"42"'),
        (decimal(6, 2), '"19.9"'),
        (decimal(2, 1), '"d"'),
        (decimal(21, 1), '"1234567.89"'),
        (decimal(11, 2, fixed("F", 5)), '"19.99"'),
        (["null", decimal(20, 2)], '"19.99"'),
        (["null", decimal(20, 2)], '{"bytes": "19.99"}'),
    ],
)
def test_with_no_style_a_decimal_that_looks_plain_is_an_error(lab, kind, text):
    schema, datum = record(v=kind), f'{{"v": {text}}}\n'
    assert "datum-style to `plain`" in convert(lab, schema, datum, status=1).err
    assert text.strip("{}").split()[-1] in convert(lab, schema, datum, "--datum-style=avro").out


@pytest.mark.parametrize("unscaled", [0, 99, -99, 10**18 - 1, -(10**18) + 1, 10**30 - 1])
def test_with_no_style_a_decimal_may_fill_its_precision(lab, unscaled):
    kind = decimal(len(str(abs(unscaled))), 1)
    text = unscaled.to_bytes(14, "big", signed=True).decode("latin-1")
    assert convert(lab, array(kind), json.dumps([text])).rows == [[text]]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (logical("int", "date"), '"2024-01-02"'),
        (decimal(4, 2), "1.5"),
        (["null", decimal(4, 2)], "1"),
    ],
)
def test_other_plain_values_point_to_the_style(lab, kind, text):
    assert "datum-style to `plain`" in convert(lab, kind, text, status=1).err


def test_a_timestamp_with_no_offset_is_in_the_runs_zone(lab):
    words = ["--datum-style=plain", "--timezone=+02:00"]
    kind = logical("long", "timestamp-millis")
    assert convert(lab, kind, '"1970-01-01 02:00:00"', *words).rows == [0]


def test_plain_datums_in_a_field(lab):
    settings = {"format": "json-datum", "source_field": "data", "datum_style": "plain"}
    text = json.dumps(record(v=decimal(6, 2)))
    rows = lab.run([{"data": '{"v": "19.99"}'}], schema_text=text, **settings).rows
    assert rows == [{"v": "19.99"}]


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_plain_reads_what_the_command_prints(lab, seed):
    rng = Generator(seed)
    schema = record(**{rng.name(): rng.schema(3) for _ in range(8)})
    printed = rowmill("json", lab.file(schema, [rng.value(schema) for _ in range(12)])).out
    backwards = [json.dumps(dict(reversed(json.loads(x).items()))) for x in printed.splitlines()]
    source = lab.write("data.json", printed + "\n".join(backwards))
    words = ["--format=json-datum", "--datum-style=plain", lab.schema(schema)]
    assert rowmill("json", source, *words).out == printed * 2


def test_plain_json_names_one_of_several_records(lab):
    schema = record(event=[CREATE, DELETE, record("n.Delete")])
    values = [{"event": Branch(1, {"id": 1})}, {"event": Branch(2, {})}]
    printed = rowmill("json", lab.file(schema, values))
    assert [row["event"]["@type"] for row in printed.rows] == ["Delete", "n.Delete"]
    assert convert(lab, schema, printed.out, "--datum-style=plain").rows == [
        to_avro_json(schema, value) for value in values
    ]
