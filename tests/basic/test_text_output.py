"""The settings of Text output. tests/cli/test_formats.py has the text of each type."""

import codecs
import datetime
import resource
import signal
import subprocess

import pytest
from flows import grid
from support import rowmill, step, transformation

ROWS = grid(["s", "n:Number"], ["a;b", "1.5"], ['"', None], [None, "-2"])


def job(folder, rows=ROWS, **settings):
    output = step("Write", "text-output", **{"file": "out.txt", **settings})
    return transformation(folder / "job.json", rows, output)


def written(folder, rows=ROWS, **settings):
    rowmill("run", job(folder, rows, **settings))
    return (folder / settings.get("file", "out.txt")).read_bytes()


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({}, 's,n\na;b,1.5\n"""",\n,-2.0\n'),
        ({"header": False, "line_end": "crlf"}, 'a;b,1.5\r\n"""",\r\n,-2.0\r\n'),
        ({"separator": ";", "enclosure": "'"}, "s;n\n'a;b';1.5\n\";\n;-2.0\n"),
        ({"separator": "tab", "enclosure": ""}, 's\tn\na;b\t1.5\n"\t\n\t-2.0\n'),
        ({"separator": "."}, 's.n\na;b."1.5"\n"""".\n."-2.0"\n'),
        ({"separator": ";;"}, 's;;n\n"a;b";;1.5\n"""";;\n;;-2.0\n'),
        ({"separator": "¦" * 9}, 's,n\na;b,1.5\n"""",\n,-2.0\n'.replace(",", "¦" * 9)),
        ({"enclose": "strings"}, '"s","n"\n"a;b",1.5\n"""",\n,-2.0\n'),
        ({"enclose": "all", "enclosure": "§"}, '§s§,§n§\n§a;b§,§1.5§\n§"§,\n,§-2.0§\n'),
        ({"null_text": "1.5"}, 's,n\na;b,"1.5"\n"""",1.5\n1.5,-2.0\n'),
        ({"format": "tsv"}, 's\tn\na;b\t1.5\n"\t\\N\n\\N\t-2.0\n'),
        ({"format": "lines", "fields": [{"name": "s"}]}, 'a;b\n"\n\n'),
    ],
)
def test_dialects(tmp_path, settings, text):
    assert written(tmp_path, **settings).decode() == text


def test_the_field_table(tmp_path):
    rows = grid(
        ["s", "n:Number", "t:Timestamp", "b:Boolean"],
        [" ålesund ", "1234.5", "2024-01-02 03:04:05", "true"],
        [" å", None, None, "false"],
    )
    fields = [
        {"name": "t", "format": "HH:mm", "timezone": "Asia/Tokyo"},
        {"name": "n", "format": "#,##0.00", "decimal": ",", "null-text": "n/a"},
        {"name": "s", "trim": "left", "length": 3},
        {"name": "b", "format": "Y/N"},
    ]
    assert written(tmp_path, rows, fields=fields).decode() == (
        't,n,s,b\n12:04,"1.234,50",åle,Y\n,n/a,å  ,N\n'
    )
    assert written(tmp_path, rows, fields=fields, format="jsonl").decode() == (
        '{"t":"12:04","n":1234.5,"s":"åle","b":true}\n{"t":null,"n":null,"s":"å  ","b":false}\n'
    )


@pytest.mark.parametrize(
    ("encoding", "mark", "python_name"),
    [
        ("UTF-8", True, "utf-8-sig"),
        ("windows-1252", False, "cp1252"),
        ("UTF-16", False, "utf-16"),
        ("UTF-16", True, "utf-16"),
        ("UTF-16BE", False, "utf-16-be"),
    ],
)
def test_appending_repeats_neither_header_nor_mark(tmp_path, encoding, mark, python_name):
    settings = {"encoding": encoding, "byte_order_mark": mark, "append": True}
    written(tmp_path, grid(["é"], ["€"]), **settings)
    text = written(tmp_path, grid(["é"], ["ü"]), **settings)
    assert text == codecs.encode("é\n€\nü\n", python_name)


def test_a_character_that_the_encoding_lacks(tmp_path):
    path = job(tmp_path, grid(["s"], ["a"], ["京"]), encoding="latin1")
    assert "line 3: the encoding latin1 has no “京”" in rowmill("run", path, status=1).err
    assert not (tmp_path / "out.txt").exists()


def test_folders_are_made_on_request(tmp_path):
    assert "new/out.txt" in rowmill("run", job(tmp_path, file="new/out.txt"), status=1).err
    assert written(tmp_path, file="new/out.txt", make_folders=True).startswith(b"s,n\n")


def test_no_rows_replace_the_file_unless_it_is_skipped(tmp_path):
    (tmp_path / "out.txt").write_text("old")
    assert written(tmp_path, grid(["s"]), skip_empty=True) == b"old"
    assert written(tmp_path, grid(["s"])) == b"s\n"
    assert written(tmp_path, grid(["s"], ["a"]), skip_empty=True) == b"s\na\n"


def test_the_date_suffix(tmp_path):
    year = datetime.datetime.now(datetime.UTC).year
    rowmill("run", job(tmp_path, file="out", date_suffix="-yyyy'.csv'"))
    [file] = tmp_path.glob("out*")
    assert file.name in (f"out-{year}.csv", f"out-{year + 1}.csv")


def test_a_file_that_cannot_be_written_whole_stops_the_others_too(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    small = step("Small", "text-output", file="small.txt", fields=[{"name": "n"}])
    large = step("Large", "text-output", file="large.txt")
    rows = grid(["n", "s"], ["1", "x" * 100])
    path = transformation(tmp_path / "job.json", rows, small, large)
    done = subprocess.run(
        ["rowmill", "run", path], preexec_fn=limit_files, capture_output=True, check=False
    )
    assert done.returncode == 1
    assert b"large.txt" in done.stderr
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoding": "klingon"}, "“klingon” is not a known encoding"),
        ({"encoding": "latin1", "byte_order_mark": True}, "has no byte-order mark"),
        ({"format": "jsonl", "separator": ";"}, "only with the format `csv`"),
        ({"format": "table", "for_spreadsheet": True}, "only with the formats `csv` and `tsv`"),
        ({"separator": '"'}, "must differ"),
        ({"null_text": "x" * 1025}, "null-text: it is longer than the limit of 1024 bytes"),
        ({"date_suffix": "'open"}, "date-suffix: "),
        ({"fields": [{"name": "nn"}]}, "fields: line 1: "),
        ({"fields": [{"name": "n", "length": 3}]}, "are for a String"),
        ({"fields": [{"name": "s", "length": 10**9}]}, "100000"),
        ({"fields": [{"name": "n", "format": "0.0.0"}]}, "field “n”: "),
    ],
)
def test_wrong_settings(tmp_path, settings, message):
    assert message in rowmill("run", job(tmp_path, **settings), status=2).err
