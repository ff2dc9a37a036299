import csv
import io
import random

import pytest
from flows import grid, preview, rejects, values
from support import rowmill, shared, step

TYPED = [{"name": "id", "type": "Integer"}, {"name": "city"}, {"name": "sum", "type": "Number"}]
CLEAN = 'id,city,sum\n1,Århus,1.5\n2,"Oslo, west",\n'
ROWS = [(1, "Århus", 1.5), (2, "Oslo, west", None)]


def reader(folder, data, **settings):
    (folder / "in.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return step("Read", "csv-input", **{"source": ["in.csv"], **settings})


def read(folder, data, status=0, **settings):
    return preview(folder, reader(folder, data, **settings), status=status)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (CLEAN, {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r").rstrip(), {}),
        ("\n" + CLEAN.replace("\n", "\n\n") + ",,\n", {}),
        ("id;city;sum\n1;Århus;1.5\n2;Oslo, west;\n", {}),
        ("sep=|\nid|city|sum\n1|Århus|1.5\n2|Oslo, west|\n", {}),
        ("id\tcity\tsum\t\n1\tÅrhus\t1.5\t\n2\tOslo, west\t\t\n", {"separator": "tab"}),
        (' SUM , City, id, note\n 1.5, Århus , 1, a\n"", "Oslo, west", " 2", b\n', {}),
        (
            "id,city,sum\n1,Århus,1.5\n2,'Oslo, west'\n",
            {"enclosure": "'", "allow_short_rows": True},
        ),
        ('A 5" title\n\n' + CLEAN, {"skip_lines": 2}),
        (CLEAN.split("\n", 1)[1], {"header": False}),
        (CLEAN.encode("cp1252"), {"encoding": "windows-1252"}),
        (CLEAN.encode("utf-16"), {"encoding": "UTF-16"}),
    ],
)
def test_spellings_of_one_file_give_the_same_rows(tmp_path, data, settings):
    assert values(read(tmp_path, data, fields=TYPED, **settings)) == ROWS


def test_with_no_fields_every_column_is_text(tmp_path):
    assert read(tmp_path, "a,,a,\n01,x,y,\n").rows == [{"a": "01", "field_2": "x", "a_1": "y"}]
    assert read(tmp_path, "1,2\n", header=False).rows == [{"field_1": "1", "field_2": "2"}]


def test_quotes_inside_an_unenclosed_value_are_data(tmp_path):
    result = read(tmp_path, 'key|json\na|{"x": "y, z", "n": ""}\nb|5" disk\n')
    assert values(result) == [("a", '{"x": "y, z", "n": ""}'), ("b", '5" disk')]


def test_masks_and_symbols(tmp_path):
    fields = [
        {"name": "day", "type": "Date", "format": "dd.MM.yyyy"},
        {"name": "sum", "column": "Betrag", "type": "BigNumber", "decimal": ",", "grouping": "."},
        {"name": "at", "type": "Timestamp", "timezone": "Europe/Berlin"},
    ]
    source = reader(
        tmp_path, "day;Betrag;at\n03.02.2024;1.234,50;2024-07-01 02:00:00\n", fields=fields
    )
    plain = [
        {"name": "day", "type": "String", "format": "yyyy-MM-dd"},
        {"name": "sum", "type": "Number", "decimal": "."},
        {"name": "at", "type": "Integer"},
    ]
    result = preview(tmp_path, source, step("Plain", "select-values", fields=plain))
    assert values(result) == [("2024-02-03", 1234.5, 1719792000000)]


def test_spaces_and_empty_text_are_kept(tmp_path):
    fields = [{"name": "a"}, {"name": "b", "trim": "left"}, {"name": "c"}, {"name": "d"}]
    data = 'a,b,c,d\n x , y ,"",\n \n"","","",""\n'
    assert values(read(tmp_path, data, fields=fields)) == [(" x ", "y ", "", None), ("",) * 4]
    result = read(tmp_path, data, fields=fields, keep_empty_text=False)
    assert values(result) == [(" x ", "y ", None, None), (None,) * 4]
    assert values(read(tmp_path, "a, b\nx, y\n", keep_spaces=True)) == [("x", " y")]


@pytest.mark.parametrize(
    ("data", "settings", "rows"),
    [
        ('\ns\n\na\r\n\r\n""\n \n\n', {}, [None, "a", None, "", " ", None]),
        ("\n\na\n", {"header": False}, [None, None, "a"]),
        ("\n\n", {"header": False, "fields": [{"name": "s"}]}, [None, None]),
        ("s\n" + "\n" * 9000 + "a", {}, [None] * 9000 + ["a"]),
        ("s,t\na,b\n\nc,d\n", {"fields": [{"name": "s"}]}, ["a", "c"]),
    ],
    ids=["header", "no header", "only blanks", "many batches", "one of two columns"],
)
def test_a_blank_line_is_a_null_row_where_there_is_one_column(tmp_path, data, settings, rows):
    assert values(read(tmp_path, data, **settings)) == [(each,) for each in rows]


def test_one_column_comes_back_from_csv(tmp_path):
    text = rowmill("read", shared("cases/one-column.avro")).out
    # PostgreSQL's COPY would stop at the third row if it had no quotes.
    assert text == 's\na\n\n"\\."\nz\n'
    assert values(read(tmp_path, text)) == [("a",), (None,), ("\\.",), ("z",)]


def test_rows_with_no_values_are_reported_or_kept(tmp_path):
    assert "in.csv: 2 rows with no values" in read(tmp_path, "a,b\n,\n1,2\n,\n").err
    assert values(read(tmp_path, "a,b\n,\n", keep_empty_rows=True)) == [(None, None)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            'id,city,sum\n1,"a\r\nb",1\n\nx7,c,2\n',
            "in.csv: line 5, column “id”: “x7” is not an Integer",
        ),
        ("id,city,sum\n1,a,1\n2,b,c,2\n", "line 3: value 4, “2”, lies beyond the last column, 3"),
        ("id,city,sum\n1,a\n", "line 2: the line ends after column 2 of 3"),
        ('id,city,sum\n1,"a,1\n2,b,2\n', "line 2: a quote opens here and is never closed"),
        ('id,city,sum\n1,"a" b,1\n2,"c",2\n', "line 2: text follows a closing quote"),
        (CLEAN.encode("cp1252"), "is not UTF-8; set `encoding`"),
        (CLEAN.encode("utf-16"), "is not UTF-8; set `encoding`"),
        ("Sales\n" + CLEAN, "skip-lines"),
        ("id,citty,sum\n", "line 1: the header has no column “city”; the nearest is “citty”"),
        ("id,sum\n", "the header has no column “city”, only “id | sum”\n"),
        ('id,city,sum\n1,a,"1,5"\n', "“1,5” is not a Number; for another spelling set"),
        ("id;city,sum\n", "could be separated by “,” or by “;”"),
    ],
)
def test_a_fault_is_placed_and_named(tmp_path, data, message):
    assert message in read(tmp_path, data, fields=TYPED, status=1).err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"separator": "::"}, "separator: it must be one ASCII character"),
        ({"encoding": "runes"}, "“runes” is not a known encoding"),
        ({"source": []}, "set either `source` or source-field"),
        ({"fields": [{"type": "Date"}]}, "fields: line 1 has no name"),
    ],
)
def test_bad_settings(tmp_path, settings, message):
    assert message in read(tmp_path, CLEAN, status=2, **settings).err


def test_lines_above_the_header_are_named_as_the_cause(tmp_path):
    assert "skip-lines" in read(tmp_path, "# one\n# two\n" + CLEAN, status=1).err


def test_text_that_its_encoding_does_not_allow(tmp_path):
    assert "line 3 is not ASCII text" in read(tmp_path, "a\nb\né\n", encoding="ASCII", status=1).err


def test_bad_lines_take_the_error_hop_as_text(tmp_path):
    data = 'id,city,sum\n1,a,1\nx,b,y\n3,"c"c,3\n4,d,4,4\n5,e,5\n'
    bad, good = rejects(tmp_path, reader(tmp_path, data, fields=TYPED, row_number_column="n"))
    assert [(row["id"], row["n"]) for row in good] == [(1, 1), (5, 5)]
    assert [(row["id"], row["sum"], row["n"], row["error_field"]) for row in bad] == [
        ("x", "y", 2, "id"),
        ("3", None, 3, None),
        ("4", "4", 4, None),
    ]
    assert 'line 4: text follows a closing quote in “3,"c"c,3”' in bad[1]["error_description"]


def test_file_names_from_a_field(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n3,4\n")
    (tmp_path / "b.csv").write_text("y;x\n6;5\n")
    (tmp_path / "none.csv").write_text("")
    settings = {"source_field": "file", "file_name_column": "from", "row_number_column": "n"}
    names = grid(["file"], "none.csv", "a.csv", "b.csv")
    result = preview(tmp_path, names, step("Read", "csv-input", **settings))
    a, b = str(tmp_path / "a.csv"), str(tmp_path / "b.csv")
    assert values(result) == [("1", "2", a, 1), ("3", "4", a, 2), ("5", "6", b, 1)]
    assert "none.csv is empty" in result.err


def test_a_later_file_loses_no_column(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    (tmp_path / "b.csv").write_text("x,y\n2,3\n")
    result = preview(tmp_path, step("Read", "csv-input", source=["*.csv"]), status=1)
    assert "b.csv: line 1: the first file has no column “y”" in result.err


def test_standard_input(tmp_path):
    result = preview(tmp_path, step("Read", "csv-input", source=["-"]), stdin=b"a\n1\n")
    assert result.rows == [{"a": "1"}]


@pytest.mark.parametrize(("encoding", "end"), [("UTF-8", "\r\n"), ("UTF-16", "\n")])
def test_reads_what_pythons_writer_wrote(tmp_path, encoding, end):
    """Long enough for values, characters and line ends to straddle chunks and batches."""
    rng = random.Random(3)
    pieces = ["a", "é", "😀", " ", ",", '"', "\r\n", "\n", ";"]
    rows = [
        (str(i), *("".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(2)))
        for i in range(9000)
    ]
    text = io.StringIO(newline="")
    csv.writer(text, lineterminator=end).writerows([("n", "a", "b"), *rows])
    result = read(tmp_path, text.getvalue().encode(encoding), encoding=encoding)
    assert values(result) == [tuple(cell or None for cell in row) for row in rows]
