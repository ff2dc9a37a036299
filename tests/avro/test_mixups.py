"""A field that holds locations but is read as data, or the reverse."""

import json

import pytest
from support import EXAMPLES, rowmill, step, transformation

SCHEMA = '{"type": "record", "name": "R", "fields": [{"name": "n", "type": "int"}]}'
JSON = {"format": "json-datum", "schema_text": SCHEMA}
IN_ROWS = {"format": "json-datum", "schema_field": "schema"}


def preview(folder, data, schema, status=1, **settings):
    (folder / "r.avsc").write_text(SCHEMA)
    (folder / "r.json").write_text('{"n": 1}')
    (folder / "r.bin").write_bytes(b"\x02")
    (folder / "rows.csv").write_text(f"data|schema\n{data}|{schema}\n")
    path = transformation(
        folder / "t.json",
        step("Rows", "csv-input", source="rows.csv", separator="|", enclosure=""),
        step("Avro", "avro-input", source_field="data", **settings),
    )
    return rowmill("preview", path, "--step", "Avro", "--to", "jsonl", status=status)


@pytest.mark.parametrize(
    ("data", "schema", "settings", "name", "value"),
    [
        ("r.json", "-", JSON, "source", "location"),
        ("r.bin", "-", {**JSON, "format": "binary-datum"}, "source", "location"),
        ('{"n": 1}', "-", {**JSON, "source_field_holds": "location"}, "source", "data"),
        (EXAMPLES / "orders.avro", "-", {"source_field_holds": "data"}, "source", "location"),
        ('{"n": 1}', "r.avsc", IN_ROWS, "schema", "location"),
        ('{"n": 1}', SCHEMA, {**IN_ROWS, "schema_field_holds": "location"}, "schema", "text"),
    ],
)
def test_the_error_names_the_setting_that_mends_it(tmp_path, data, schema, settings, name, value):
    assert f"set {name}-field-holds to `{value}`" in preview(tmp_path, data, schema, **settings).err

    mended = {**settings, f"{name}_field_holds": value}
    assert preview(tmp_path, data, schema, status=0, **mended).rows


def test_skipped_rows_get_the_advice_as_a_warning(tmp_path):
    result = preview(tmp_path, "r.json", "-", status=None, on_error="skip", **JSON)
    assert "set source-field-holds to `location`" in result.err


def test_other_faults_get_no_such_advice(tmp_path):
    assert "holds" not in preview(tmp_path, json.dumps({"n": "a/b.json"}), "-", **JSON).err
    assert "holds" not in preview(tmp_path, "gone.avro", "-").err
