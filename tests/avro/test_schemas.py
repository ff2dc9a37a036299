"""The schema language, and schema files as people save them."""

import json

import pytest
from avro_bytes import array, block, enum, field, fixed, header, raw, record
from messages import assert_holds
from support import rowmill

POINT = record("Point", x="int", label="string")
PRETTY = json.dumps(POINT, indent=2)
COMMENTED = """/* A licence,
 * of two lines. */
{ // the only type
  "type": "record", "name": "Point", "doc": "http://example.org/ is /* no comment",
  "fields": [{"name": "x", /**/ "type": "int"}, {"name": "label", "type": "string"}]
} // with no end of line"""


def read_datum(lab, hex_text, *words, **options):
    file = lab.write("data.bin", bytes(raw(hex_text)))
    return lab.read(file, "--format=binary-datum", *words, **options)


def refusal(lab, schema, *words):
    result = read_datum(lab, "02", lab.schema(schema), *words, status=None)
    assert result.status in (1, 2)
    return result.err.replace(str(lab.folder), "")


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + PRETTY, PRETTY.replace("\n", "\r\n"), COMMENTED, COMMENTED.replace("\n", "\r\n")],
    ids=["bom", "crlf", "comments", "comments-crlf"],
)
def test_a_schema_file_as_people_save_it(lab, text):
    assert read_datum(lab, "02 02 61", lab.schema(text)).rows == [{"x": 1, "label": "a"}]


def test_a_schema_file_in_utf16_is_refused_as_that(lab):
    assert_holds(refusal(lab, PRETTY.encode("utf-16")), "UTF-16")


def test_names_and_namespaces(lab):
    schema = record(
        "a.R",
        inherited=enum("E", "IN_A"),
        explicit={**record("S", inner=enum("E", "IN_B"), near="E", far="a.E"), "namespace": "b"},
        dotted=enum("c.E", "IN_C", namespace="ignored"),
        none=enum("E", "IN_NONE", namespace=""),
        short="E",
        full="c.E",
        wrapped={"type": "b.E"},
    )
    (row,) = read_datum(lab, "00" * 9, lab.schema(schema), "--flatten").rows
    assert [symbol[3:] for symbol in row.values()] == [
        "A",
        "B",
        "B",
        "A",
        "C",
        "NONE",
        "A",
        "C",
        "B",
    ]


OLD_SCHEMAS = {
    "default-of-another-branch": record(n=field(["null", "int"], default=0)),
    "default-of-another-type": record(n=field(["null", "int"], default="none")),
    "empty-name": record("", n=["null", "int"]),
    "odd-name": record("my-record$1", n=["null", "int"]),
    "error-type": {**record(n=["null", "int"]), "type": "error"},
    "null-namespace": {**record(n=["null", "int"]), "namespace": None},
    "nul-in-doc": record(n=field(["null", "int"], doc="\0", order="sideways")),
    "unknown-attributes": record(n=["null", {"type": "int", "x": {"deep": [1e999, 2**80]}}]),
    "logical-type-not-text": record(n=["null", {"type": "int", "logicalType": 5}]),
    "type-in-a-type": record(n={"type": ["null", {"type": {"type": "int"}}]}),
}


@pytest.mark.parametrize("name", OLD_SCHEMAS)
def test_schemas_in_old_files_are_readable(lab, name):
    file = lab.write("data.avro", header(OLD_SCHEMAS[name]) + block(1, b"\2\4"))
    assert lab.read(file).rows == [{"n": 2}]


def test_a_name_that_is_defined_twice_means_the_latest(lab):
    schema = record(a=fixed("Twice", 1), b=fixed("Twice", 2), c="Twice")
    rows = read_datum(lab, "00 00 00 00 00", lab.schema(schema)).rows
    assert rows == [{"a": "AA==", "b": "AAA=", "c": "AAA="}]


def test_odd_field_names(lab):
    schema = record(**{"a-b": "int", "$c": "int", "größe": "int", "two words": "int"})
    value = {"a-b": 1, "$c": 2, "größe": 3, "two words": 4}
    assert lab.rows(schema, [value]) == [value]
    assert lab.cells(schema, [value], "a-b", "$c", "größe", "two words") == [(1, 2, 3, 4)]


BAD_SCHEMAS = {
    "empty": ("", []),
    "syntax": ('{\n"type": "array"\n"items": "int"}', ["line 3"]),
    "text-after-the-end": ('"int" "long"', []),
    "comment-with-no-end": ('"int" /* ', []),
    "not-a-type": ("5", []),
    "unknown-type": (record(age="strng"), ["strng", "column 68", "string"]),
    "no-fields": ({"type": "record", "name": "R"}, ["fields"]),
    "no-items": ({"type": "array"}, ["items"]),
    "field-with-no-type": ({**record(), "fields": [{"name": "age"}]}, ["column 44", "type"]),
    "negative-size": (fixed("F", -1), ["size"]),
    "symbol-not-text": (enum("E", 1), ["symbol"]),
}


@pytest.mark.parametrize("name", BAD_SCHEMAS)
def test_a_bad_schema_is_refused_with_its_file_and_cause(lab, name):
    schema, facts = BAD_SCHEMAS[name]
    assert_holds(refusal(lab, schema), "schema.avsc", *facts)


UNIT = enum("geo.Unit", "KM", "MILE")
LEG = record("geo.Leg", length="int", unit="Unit")
TRIP = record("travel.Trip", legs=array("geo.Leg"), unit="geo.Unit")


def imports(lab, *schemas):
    paths = [lab.write(f"types/{n}.avsc", each) for n, each in enumerate(schemas)]
    return [f"--schema-imports={path}" for path in paths]


@pytest.mark.parametrize(
    "files",
    [(UNIT, LEG), (LEG, UNIT), ([UNIT, LEG],), (UNIT, LEG, UNIT)],
    ids=["in-order", "in-any-order", "one-list", "repeated"],
)
def test_named_types_from_further_files(lab, files):
    result = read_datum(lab, "02 06 02 00 00", lab.schema(TRIP), *imports(lab, *files))
    assert result.rows == [{"legs": [{"length": 3, "unit": "MILE"}], "unit": "KM"}]


def test_a_folder_of_schema_files_that_holds_the_main_one_too(lab):
    imports(lab, LEG, TRIP, UNIT)
    words = [f"--schema={lab.folder}/types/1.avsc", f"--schema-imports={lab.folder}/types"]
    assert read_datum(lab, "00 02", *words).rows == [{"legs": [], "unit": "MILE"}]


def test_a_missing_import_names_the_type(lab):
    assert_holds(refusal(lab, TRIP, *imports(lab, LEG)), "Unit")


def test_a_fault_in_an_import_names_that_file(lab):
    assert_holds(refusal(lab, TRIP, *imports(lab, UNIT, "{")), "1.avsc")


def test_a_schema_file_that_is_not_there(lab):
    result = rowmill("fields", "--schema", lab.folder / "absent.avsc", status=None)
    assert result.status in (1, 2)
    assert_holds(result.err, "absent.avsc")
