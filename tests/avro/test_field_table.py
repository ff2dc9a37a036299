"""A field's Type and Format, and values that do not convert."""

import pytest
from avro_bytes import array, decimal, enum, logical, record, reference
from messages import assert_holds

DATE = logical("int", "date")
MILLIS = logical("long", "timestamp-millis")

# A schema, a value, TYPE[:MASK], and the result in JSON Lines.
CONVERSIONS = [
    ("string", "-42", "Integer", -42),
    ("string", "1.5e3", "Number", 1500.0),
    ("string", "12345678901234567890.10", "BigNumber", "12345678901234567890.10"),
    ("string", "true", "Boolean", True),
    ("string", "2024-02-29", "Date", "2024-02-29"),
    ("string", "2024-02-29 12:00:00.000001", "Timestamp", "2024-02-29 12:00:00.000001"),
    ("string", "1,234.50", "Number:#,##0.00", "1,234.50"),
    ("string", "29/02/2024", "Date:dd/MM/yyyy", "29/02/2024"),
    ("string", "é", "Binary", "w6k="),
    ("long", 2**63 - 1, "String", "9223372036854775807"),
    ("long", 2**53 + 1, "BigNumber", "9007199254740993"),
    ("int", 3, "Number", 3.0),
    ("int", 0, "Boolean", False),
    ("float", 1.1, "String", "1.1"),
    ("double", 2.0, "Integer", 2),
    ("boolean", True, "Integer", 1),
    (enum("E", "A"), "A", "String", "A"),
    (decimal(6, 2), 123456, "String:#,##0.000", "1,234.560"),
    (decimal(6, 2), -150, "Number", -1.5),
    (DATE, 19_782, "String:d MMM yy", "29 Feb 24"),
    (MILLIS, -1, "Date", "1969-12-31"),
    (MILLIS, 1500, "Time", "00:00:01.500"),
    (MILLIS, 13 * 3_600_000, "String:h:mm a", "1:00 PM"),
    (["int", "string"], "7", "Integer", 7),
]


@pytest.mark.parametrize(("schema", "value", "target", "expected"), CONVERSIONS, ids=str)
def test_conversion_plain_and_expanded(lab, schema, value, target, expected):
    again = reference(schema)
    whole = record(one=schema, all=array(again))
    file = lab.file(whole, [{"one": value, "all": [value]}, {"one": value, "all": []}])
    row_type, _, mask = target.partition(":")
    lines = [
        {"path": p, "name": p[:3], "type": row_type, "format": mask} for p in ("one", "all[*]")
    ]
    rows = lab.run(None, source=[file], fields=lines).rows
    if isinstance(expected, str) and row_type == "Number":
        # JSON keeps a Number a number, whatever its mask.
        expected = float(expected.replace(",", ""))
    assert repr(rows) == repr([{"one": expected, "all": expected}, {"one": expected, "all": None}])


def test_text_is_parsed_in_the_runs_zone_unless_it_has_an_offset(lab):
    schema = record(bare="string", offset="string")
    value = {"bare": "2024-07-01 12:00:00.000", "offset": "2024-07-01 12+00:00"}
    words = ["a:Timestamp=bare", "b:Timestamp:yyyy-MM-dd HHXXX=offset", "--timezone=Europe/Paris"]
    ((bare, offset),) = lab.cells(schema, [value], *words)
    assert bare.startswith("2024-07-01 12:00:00.000")
    assert offset == "2024-07-01 14+02:00"


DAYS = record(id="int", days=array("string"))
FAULTY = [
    {"id": 1, "days": ["28/02/2023", "31/02/2023"]},
    {"id": 2, "days": ["soon", "01/03/2023"]},
]
WORDS = ["id", "due:Date:dd/MM/yyyy=days[*]"]


def test_text_that_does_not_match_a_date_mask_is_null_and_counted(lab):
    result = lab.read(lab.file(DAYS, FAULTY), *WORDS)
    assert [row["due"] for row in result.rows] == ["28/02/2023", None, None, "01/03/2023"]
    assert_holds(result.err, "due", "2 ", "31/02/2023")


def test_field_error_skip_leaves_the_row_out(lab):
    result = lab.read(lab.file(DAYS, FAULTY), *WORDS, "--field-error=skip")
    assert result.rows == [{"id": 1, "due": "28/02/2023"}, {"id": 2, "due": "01/03/2023"}]
    assert_holds(result.err, "due", "2 ")


def test_field_error_fail_quotes_the_value(lab):
    error = lab.error(lab.file(DAYS, FAULTY), *WORDS, "--field-error=fail")
    assert_holds(error, "data.avro", "block 1", "due", "31/02/2023", "dd/MM/yyyy")


def test_field_error_fail_with_an_error_hop_rejects_the_row(lab):
    incoming = [{"datum": '"1"'}, {"datum": '"one"'}, {"datum": '"3"'}]
    result = lab.run(
        incoming,
        format="json-datum",
        source_field="datum",
        schema_text='"string"',
        fields=[{"path": "$", "name": "n", "type": "Integer"}],
        field_error="fail",
        error_hop=True,
    )
    assert [row["n"] for row in result.rows] == [1, 3]
    assert [(row["datum"], row["error_field"]) for row in lab.rejected] == [('"one"', "n")]


@pytest.mark.parametrize(
    ("schema", "value"),
    [("double", 1e19), ("double", float("nan")), (decimal(30, 0), 2**63), ("string", str(2**63))],
)
def test_an_overflow_is_never_wrapped(lab, schema, value):
    file = lab.file(schema, [value])
    assert_holds(lab.error(file, "big:Integer=$"), "big", "--field-error=null")
    result = lab.read(file, "big:Integer=$", "--field-error=null")
    assert result.rows == [{"big": None}]
    assert_holds(result.err, "big")


def test_faults_are_counted_over_all_blocks_and_threads(lab):
    file = lab.file("string", *[["x", "1", "x"] * 41] * 10)
    assert_holds(lab.read(file, "n:Integer=$", "--threads=3", "--field-error=null").err, "820")


@pytest.mark.parametrize(
    ("spec", "fact"), [("n:Whole=$", "Whole"), ("n:Date:yyyy-'MM=$", "yyyy-'MM")]
)
def test_a_wrong_type_or_mask_is_a_fault_of_the_command(lab, spec, fact):
    assert_holds(lab.error(lab.file("string", ["1"]), spec, status=2), fact)
