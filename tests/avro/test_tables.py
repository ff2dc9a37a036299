"""Tables in folders, as Hive, Spark and Event Hubs leave them."""

import json

import pytest
from avro_bytes import record
from messages import assert_holds
from support import rowmill, step, transformation

ID = record(id="int")


@pytest.fixture
def table(lab):
    lab.file(ID, [{"id": 1}], name="t/year=2023/city=S%C3%A3o%2FPaulo 100%/part-0.avro")
    lab.file(ID, [{"id": 2}], name="t/year=2024/city=__HIVE_DEFAULT_PARTITION__/part-0.avro")
    lab.file(ID, [{"id": 3}], name="t/year=2024/city=a=b/part-0.avro")
    lab.write("t/_SUCCESS", "")
    lab.file(ID, [{"id": 9}], name="t/_temporary/year=2024/part-0.avro")
    return lab.folder / "t"


ROWS = [
    {"id": 1, "year": "2023", "city": "São/Paulo 100%"},
    {"id": 2, "year": "2024", "city": None},
    {"id": 3, "year": "2024", "city": "a=b"},
]


@pytest.mark.parametrize("form", ["{}", "{}//", "file://{}", "{}/**", "{}/year=*", "{}/*/*/*.avro"])
def test_keys_are_string_columns(lab, table, form):
    result = lab.read(form.format(table))
    assert (result.rows, result.err) == (ROWS, "")


def test_only_the_folders_below_the_location_count(lab, table):
    assert lab.read(table / "year=2024").rows == [{"id": 2, "city": None}, {"id": 3, "city": "a=b"}]
    assert lab.read(table / "year=2024/city=a=b/part-0.avro").rows == [{"id": 3}]


def test_paths_name_keys_and_types_convert_them(lab, table):
    assert lab.read(table, "y:Integer=year").rows == [{"y": 2023}, {"y": 2024}, {"y": 2024}]
    lines = rowmill("fields", table, "--to=jsonl").rows
    assert [(line["path"], line["type"]) for line in lines][1:] == [
        ("year", "String"),
        ("city", "String"),
    ]
    assert rowmill("json", table).rows == ROWS


def test_with_a_readers_schema_that_has_a_key_or_not(lab, table):
    assert lab.read(table, lab.schema(ID), "--on-missing-field=fail").rows == ROWS
    rows = lab.read(table, lab.schema(record(year="int", id="long"))).rows
    assert rows[0] == {**ROWS[0], "year": 2023}


def test_a_field_of_the_file_comes_before_a_key(lab):
    lab.file(record(day="int"), [{"day": 5}], name="t/day=x/a.avro")
    assert lab.read(lab.folder / "t").rows == [{"day": 5}]


def test_files_at_several_depths_and_records_in_a_union(lab):
    union = [record("A", a="int"), record("B", b="int")]
    lab.file(ID, [{"id": 1}], name="t/a.avro")
    lab.file(ID, [{"id": 2}], name="t/k=/a.avro")
    lab.write("u/k=v/a.bin", b"\0\2\2\4")
    assert lab.read(lab.folder / "t").rows == [{"id": 1, "k": None}, {"id": 2, "k": ""}]
    rows = lab.read(lab.folder / "u", lab.schema(union), "--format=binary-datum", "k").rows
    assert rows == [{"k": "v"}, {"k": "v"}]


def test_framed_files_and_values_that_are_no_records(lab):
    for key in "ab":
        lab.write(f"t/k={key}/m.bin", b"\0\0\0\0\1\2")
    flags = ["--framing=confluent", f"--writer-schemas={lab.write('1.avsc', ID)}"]
    assert lab.read(lab.folder / "t", *flags).rows == [{"id": 1, "k": "a"}, {"id": 1, "k": "b"}]
    lab.file("int", [7], name="u/k=v/a.avro")
    result = lab.read(lab.folder / "u")
    assert result.rows == [{"field0": 7}]
    assert "keys of its folders" in result.err


def test_other_subfolders_are_named_once(lab, table):
    lab.file(ID, [{"id": 9}], name="t/year=2024/backup/a.avro")
    (table / "loop=1").symlink_to(table)
    result = lab.read(table)
    assert result.rows == ROWS
    assert_holds(result.err, "2 subfolders", "loop=1")
    assert result.err.count("backup") == 1


def test_schema_files_and_empty_files_are_passed_over(lab):
    lab.file(ID, [{"id": 1}], name="t/1.avro")
    empty = lab.write("t/2.avro", "")
    for name, content in {
        "3.avro": "",
        "a.avsc": ID,
        "b.AVDL": "protocol",
        "schema.json": ID,
    }.items():
        lab.write(f"t/{name}", content)
    for source in ("t", "t/*"):
        result = lab.read(lab.folder / source)
        assert result.rows == [{"id": 1}]
        assert "2 files of no bytes" in result.err
    assert "empty" in lab.error(empty)
    assert "only schema files" in lab.error(lab.folder / "t/*.avsc")
    lab.write("t/rows.json", {"id": 2})
    assert "rows.json" in lab.error(lab.folder / "t")


def test_an_output_in_a_partition_is_an_input(table):
    result = rowmill("read", table, "-o", table / "year=2023/out.avro", status=None)
    assert result.status != 0
    assert not (table / "year=2023/out.avro").exists()


def test_a_string_field_is_a_location_and_a_binary_one_data(lab, table):
    assert lab.run([{"f": str(table)}], source_field="f").rows == ROWS
    file = lab.file(ID, [{"id": 4}], name="plain/a.avro")
    assert lab.run([{"f": file.read_bytes()}], source_field="f").rows == [{"id": 4}]
    flow = transformation(
        lab.folder / "a.json",
        step("List", "get-file-names", files=[{"location": file.parent}]),
        step("Read", "avro-input", source_field="filename"),
        step("Out", "text-output", file="-", format="jsonl"),
    )
    assert rowmill("run", flow).rows == [{"id": 4}]


def test_named_files_with_their_tables_root(lab, table):
    """As Spark's tasks read them."""
    files = sorted(table.glob("year=*/*/*.avro"))
    settings = {"source": files[2:], "columns_from": files[:1], "table_roots": [table]}
    assert lab.run(None, **settings).rows == ROWS[2:]


@pytest.mark.parametrize("n_copies", [1, 3])
def test_copies_share_blocks_and_files(lab, n_copies):
    lab.file(ID, *[[{"id": n}] for n in range(40)], name="c/a.avro")
    for n in range(4):
        lab.write(f"d/{n}.json", json.dumps({"id": n}))
    datums = {"source": ["d"], "format": "json-datum", "schema_text": json.dumps(ID)}
    for settings, n_rows in (({"source": ["c"]}, 40), (datums, 4)):
        parts = [lab.run(None, share=f"{k}/{n_copies}", **settings).rows for k in range(n_copies)]
        assert all(parts)
        assert sorted(row["id"] for part in parts for row in part) == list(range(n_rows))


def test_one_field_passes_through(lab):
    settings = {"format": "binary-datum", "schema_text": json.dumps(ID), "source_field": "m"}
    assert lab.run([{"m": b"\2", "n": 5}], pass_field="n", **settings).rows == [{"n": 5, "id": 1}]


def test_odd_names_of_folders(lab):
    """Escapes that give no text stay as they are, so that two values never become one."""
    values = {
        "%": "%",
        "%4": "%4",
        "%00": "%00",
        "%FF": "%FF",
        "\udcfe": "%FE",
        '"\\\n${x}': '"\\\n${x}',
    }
    for written in values:
        lab.file(ID, [{"id": 1}], name=f"t/a%2Eb={written}/a.avro")
    assert sorted(row["a.b"] for row in lab.read(lab.folder / "t").rows) == sorted(values.values())
    lab.file(ID, [{"id": 1}], name="u/k=1/k=2/a.avro")
    assert list(lab.read(lab.folder / "u").rows[0].values()) == [1, "1", "2"]
