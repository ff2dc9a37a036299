"""The cases on which the integration tests hear Avro's Java library."""

import json

import pytest
from avro_bytes import record
from schema_cases import ACCEPTED, REFUSED, RESOLUTIONS, aliased, marked, nullable
from support import rowmill, step, transformation


def write_with(lab, text, status):
    steps = [
        step("Read", "avro-input", source=[lab.file(record(n="int"), [{"n": 1}])]),
        step("Write", "avro-output", file="out.avro", schema_text=text),
    ]
    result = rowmill("run", transformation(lab.folder / "flow.json", *steps), status=status)
    assert (lab.folder / "out.avro").exists() == (status == 0)
    return result.err


@pytest.mark.parametrize("name", REFUSED)
def test_avro_output_refuses_a_schema_that_java_refuses(lab, name):
    text, words = REFUSED[name]
    message = write_with(lab, text, 2)
    assert words in message and "line 1, column" in message


def test_a_name_must_be_defined_before_its_use(lab):
    text = nullable({"type": "array", "items": "P"}, record("P"))
    assert "used before it is defined" in write_with(lab, text, 2)


@pytest.mark.parametrize("name", ACCEPTED)
def test_avro_output_takes_a_schema_that_java_takes(lab, name):
    write_with(lab, ACCEPTED[name], 0)
    assert [row["n"] for row in lab.read(lab.folder / "out.avro", "n").rows] == [1]


def resolve(lab, writer, values, reader):
    words = [lab.file(writer, values), lab.schema(json.dumps(reader)), "--style=avro"]
    return rowmill("json", *words).rows


@pytest.mark.parametrize("name", RESOLUTIONS)
def test_resolution(lab, name):
    writer, value, reader, expected = RESOLUTIONS[name]
    assert resolve(lab, writer, [value], reader) == [expected]


def test_aliases_can_swap_two_fields(lab):
    """As Java's Schema.applyAliases does. Its readers call that twice, and so swap them back."""
    reader = record(a=aliased("b"), b=aliased("a"))
    assert resolve(lab, record(a="int", b="int"), [{"a": 1, "b": 2}], reader) == [{"a": 2, "b": 1}]


def test_a_schema_with_an_old_name_and_a_new_reads_its_own_data(lab):
    fields = record(c=aliased("b"), a="int", b=aliased("a"))
    assert resolve(lab, fields, [{"a": 1, "b": 2, "c": 3}], fields | {"doc": "x"}) == [
        {"a": 1, "b": 2, "c": 3}
    ]
    swapped = record(a=aliased("b"), b=aliased("a"))
    assert resolve(lab, swapped, [{"a": 1, "b": 2}], swapped | {"doc": "x"}) == [{"a": 1, "b": 2}]
    branches = [marked("Event"), {**marked("Legacy"), "aliases": ["Event"]}]
    value = {"id": 1, "was": ""}
    assert resolve(lab, branches, [value], [*branches, "null"]) == [{"Event": value}]
