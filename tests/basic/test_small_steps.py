"""Data grid, Dummy, Select values and Get file names."""

import os

import pytest
from flows import grid, preview, rejects, values
from support import step

ABC = grid(["a", "b:Integer", "c:Number"], "7,1,2.5")


def test_grid_rows_are_csv(tmp_path):
    fields = ["text", {"name": "n", "type": "Integer"}]
    table = grid(fields, '"a, ""b""\nc", "1200"', '"",""', "", "x")
    result = preview(tmp_path, table, step("Rest", "dummy"))
    assert values(result) == [('a, "b"\nc', 1200), ("", None), (None, None), ("x", None)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x", "rows: row 2, column “n”: “x” is not an Integer"),
        ("1,2", "rows: row 2: there are more values than fields"),
        ("1\n2", "rows: row 2: a value with a line break"),
        ('"1', "rows: row 2: a quote opens here"),
    ],
)
def test_a_bad_grid_row_is_a_fault_of_the_settings(tmp_path, row, message):
    assert message in preview(tmp_path, grid(["n:Integer"], "1", row), status=2).err


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"fields": [{"name": "c"}, {"name": "a"}, {"name": "a", "rename": "z"}]}, "c a z"),
        ({"fields": [{"name": "b", "rename": "z"}], "others": "keep"}, "a z c"),
        ({"fields": [{"name": "c"}], "others": "append", "remove": ["a"]}, "c b"),
        ({"remove": ["b"]}, "a c"),
    ],
)
def test_select_orders_renames_and_removes(tmp_path, settings, expected):
    (row,) = preview(tmp_path, ABC, step("Select", "select-values", **settings)).rows
    assert list(row) == expected.split()


def test_select_converts(tmp_path):
    fields = [
        {"name": "a", "type": "Integer"},
        {"name": "b", "type": "String", "format": "000"},
        {"name": "c", "type": "Integer"},
        {"name": "c", "rename": "near", "type": "Integer", "round": True},
        {"name": "c", "rename": "text", "type": "String", "format": "0.00", "decimal": ","},
    ]
    result = preview(tmp_path, ABC, step("Select", "select-values", fields=fields))
    assert values(result) == [(7, "001", 2, 3, "2,50")]


def test_a_value_that_does_not_convert_fails_or_takes_the_error_hop(tmp_path):
    steps = (
        grid(["a"], "1", "x", "3"),
        step("Select", "select-values", fields=[{"name": "a", "type": "Integer"}]),
    )
    assert "row 2, column “a”: “x” is not an Integer" in preview(tmp_path, *steps, status=1).err
    bad, good = rejects(tmp_path, *steps)
    assert good == [{"a": 1}, {"a": 3}]
    assert bad == [{"a": "x", "error_description": "“x” is not an Integer", "error_field": "a"}]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fields": [{"name": "nothing"}]}, "fields: line 1: "),
        ({"remove": ["nothing"]}, "remove: "),
        ({"fields": [{"name": "b", "type": "Binary"}]}, "Integer does not convert to Binary"),
        ({"fields": [{"name": "a", "round": True}]}, "can be rounded"),
    ],
)
def test_select_checks_its_fields(tmp_path, settings, message):
    assert (
        message in preview(tmp_path, ABC, step("Select", "select-values", **settings), status=2).err
    )


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    for name in ("b.avro", "a b.avro", "c.txt", "_done", "sub/d.avro"):
        (tmp_path / "in" / name).write_text("12345")
    (tmp_path / "in" / "sub" / "up").symlink_to("..")
    return tmp_path


@pytest.mark.parametrize(
    ("line", "settings", "expected"),
    [
        ({"location": "in"}, {}, ["a b.avro", "b.avro", "c.txt"]),
        ({"location": "in/*.txt"}, {}, ["c.txt"]),
        ({"location": "in/b.avro"}, {}, ["b.avro"]),
        ({"location": "in", "include": r".\.avro", "subfolders": True}, {}, ["b.avro", "d.avro"]),
        ({"location": "in", "exclude": ".*avro"}, {"hidden": True}, ["_done", "c.txt"]),
        ({"location": "in"}, {"kind": "folders", "subfolders": True}, ["sub", "up"]),
        ({"location": "in"}, {"limit": 1}, ["a b.avro"]),
        ({"location": "gone", "optional": True}, {}, []),
        ({"location": "in/*.gone", "optional": True}, {}, []),
    ],
)
def test_file_names(tree, line, settings, expected):
    rows = preview(tree, step("List", "get-file-names", files=[line], **settings)).rows
    assert [row["short_filename"] for row in rows] == expected


def test_file_names_from_fields_with_every_column(tree):
    path = tree / "in" / "a b.avro"
    os.utime(path, ns=(0, 1_700_000_000_250_000_000))
    settings = {"location_field": "folder", "include_field": "mask", "row_number_column": "n"}
    places = grid(["folder", "mask"], "gone", "in,a.*")
    assert preview(tree, places, step("List", "get-file-names", **settings)).rows == [
        {
            "folder": "in",
            "mask": "a.*",
            "filename": str(path),
            "short_filename": "a b.avro",
            "path": str(path.parent),
            "type": "file",
            "exists": True,
            "ishidden": False,
            "isreadable": True,
            "iswriteable": True,
            "lastmodifiedtime": "2023-11-14 22:13:20.250",
            "size": 5,
            "extension": "avro",
            "uri": path.as_uri(),
            "rooturi": "file:///",
            "n": 1,
        }
    ]


def test_finding_no_file_is_a_fault(tree):
    result = preview(tree, step("List", "get-file-names", files=[{"location": "gone"}]), status=1)
    assert f"files: line 1: nothing was found at {tree}/gone" in result.err
