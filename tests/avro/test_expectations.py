"""DataRush's options: missing and extra fields, the length of a value, and the cap on warnings."""

import pytest
from avro_bytes import block, field, header, mapping, record

OLD = record(a="int", inner=record("Inner", x="int"))
NEW = record(a="int", inner=record("Inner", x="int", y="int"), tags=mapping("int"))


@pytest.fixture
def folder(lab):
    lab.file(OLD, [{"a": 1, "inner": {"x": 1}}], name="in/old.avro")
    lab.file(NEW, [{"a": 2, "inner": {"x": 2, "y": 3}, "tags": {}}], name="in/new.avro")
    return lab.folder / "in"


def test_a_warning_names_the_file_and_its_missing_fields(lab, folder):
    result = lab.read(folder, "inner.y", "tags[k]", "tags[l]", "--on-missing-field=warn")
    assert [row["inner.y"] for row in result.rows] == [3, None]
    (line,) = result.err.splitlines()
    assert "old.avro: its schema lacks 3 expected fields: “inner.y”, “tags.k”" in line


def test_the_default_columns_are_expected_of_every_file(lab, folder):
    message = lab.error(folder, "--on-missing-field=fail")
    assert "old.avro: its schema lacks 2 expected fields: “inner.y”, “tags”" in message


@pytest.mark.parametrize(
    ("paths", "extra"),
    [
        (["a", "inner.x"], "2 fields too many: “inner.y”, “tags”"),
        (["a", "inner"], "1 field too many: “tags”"),
        (["a", "inner", "tags[*]"], None),
        (["$"], None),
    ],
)
def test_extra_fields_are_those_that_no_path_touches(lab, folder, paths, extra):
    lines = lab.read(folder, *paths, "--on-extra-field=warn", "--allow-missing").err.splitlines()
    assert [line.split("new.avro: its schema has ")[1] for line in lines] == [extra] * bool(extra)


def test_a_file_that_fails_can_be_skipped(lab, folder):
    result = lab.read(folder, "a", "inner.x", "--on-extra-field=fail", "--on-error=skip")
    assert result.rows == [{"a": 1, "inner.x": 1}]
    assert "new.avro" in result.err
    assert "skipped 1" in result.err


def test_a_readers_schema_is_what_is_expected(lab, folder):
    reader = record(b=field("int", aliases=["a"]), inner=NEW["fields"][1]["type"])
    reader["fields"][1]["type"] = record("Inner", x="int", y=field("int", default=0))
    flags = [lab.schema(reader), "--on-missing-field=warn", "--on-extra-field=warn"]
    result = lab.read(folder, "b", *flags)
    assert result.rows == [{"b": 2}, {"b": 1}]
    assert [line.split("in/")[1] for line in result.err.splitlines()] == [
        "new.avro: its schema has 1 field too many: “tags”",
        "old.avro: its schema lacks 1 expected field: “y”",
    ]


def test_long_values_follow_field_error(lab):
    schema = record(s=["null", "string"], b="bytes", n="long")
    values = [{"s": "é" * (n % 4) or None, "b": b"1234", "n": 10**9} for n in range(1000)]
    file = lab.file(schema, values)

    result = lab.read(file, "--max-field-length=4", "--field-error=null")
    assert [tuple(row.values()) for row in result.rows] == [
        (each, "MTIzNA==", 10**9) for each in [None, "é", "éé", None] * 250
    ]
    assert "s: 250 values" in result.err
    assert len(lab.read(file, "--max-field-length=4", "--field-error=skip").rows) == 750
    message = lab.error(file, "--max-field-length=3")
    assert "column “b”: it has 4 bytes, and max-field-length is 3" in message


@pytest.mark.parametrize("cap", [0, 3, 35])
def test_the_cap_on_warnings_keeps_the_totals(lab, cap):
    file = lab.write("a.avro", header("long") + block(2, b"\2") * 40)
    lines = lab.read(file, "--on-error=skip", f"--max-warnings={cap}").err.splitlines()
    assert len(lines) == cap + 2
    assert "lost 80 records" in lines[-2]
    assert f"{40 - cap} more warnings are not shown" in lines[-1]
