"""The text that `read --to` prints. Expected texts come from Python's csv, json and datetime."""

import base64
import csv
import datetime
import fcntl
import io
import json
import math
import os
import pty
import random
import struct
import termios
import unicodedata
from decimal import Decimal

import pytest
from avro_bytes import block, container, decimal, header, logical, record
from support import rowmill

EPOCH = datetime.datetime(1970, 1, 1)
PIECES = ["a", "word ", "é", "京都", "😀", "x" * 40, *",;\"\\\t\n\r\0\033'"]


def any_size(rng, n_bits):
    return rng.randrange(-(2 ** (n_bits - 1)), 2 ** (n_bits - 1)) >> rng.randrange(n_bits)


def any_double(rng):
    rare = rng.choice([0.0, -0.0, 1e-300, -1.5e300, 2.0**53, math.nan, math.inf, -math.inf])
    return rng.choice([rng.random(), any_size(rng, 40) / 100, rng.uniform(-1e15, 1e15), rare])


def any_text(rng, pieces):
    return "".join(rng.choices(pieces, k=rng.randrange(6)))


def double_text(value):
    return repr(value) if math.isfinite(value) else json.dumps(value)


def moment(micros, timespec):
    return (EPOCH + datetime.timedelta(microseconds=micros)).isoformat(" ", timespec)


def scaled(scale):
    return lambda n: f"{Decimal(f'{n}e-{scale}'):f}"


# Each column's Avro type, how to draw a value, and that value's text.
COLUMNS = {
    "int": ("int", lambda rng: any_size(rng, 32), str),
    "long": ("long", lambda rng: any_size(rng, 64), str),
    "double": ("double", any_double, double_text),
    "float": ("float", lambda rng: any_size(rng, 16) / 4, repr),
    "boolean": ("boolean", lambda rng: rng.random() < 0.5, json.dumps),
    "plain": ("string", lambda rng: "a" + any_text(rng, PIECES[:6]), str),
    "empty": ("string", lambda rng: "b" * rng.randrange(40), str),
    "quotes": ("string", lambda rng: any_text(rng, ['"', "\\", '"' * 33, "x" * 29]), str),
    "a_name_that_is_longer_than_a_fixed_copy_could_ever_take": (
        "string",
        lambda rng: any_text(rng, PIECES),
        str,
    ),
    "bytes": ("bytes", lambda rng: rng.randbytes(4), lambda b: base64.b64encode(b).decode()),
    "money": (decimal(38, 2), lambda rng: any_size(rng, 100), scaled(2)),
    "fine": (decimal(38, 38), lambda rng: any_size(rng, 120), scaled(38)),
    "huge": (decimal(70, 3), lambda rng: any_size(rng, 200), scaled(3)),
    "date": (
        logical("int", "date"),
        lambda rng: rng.randrange(-719_162, 2_932_897),
        lambda n: moment(n * 86_400_000_000, "hours")[:10],
    ),
    "time": (
        logical("int", "time-millis"),
        lambda rng: rng.randrange(86_400_000),
        lambda n: moment(n * 1000, "milliseconds")[11:],
    ),
    "millis": (
        logical("long", "timestamp-millis"),
        lambda rng: any_size(rng, 46),
        lambda n: moment(n * 1000, "milliseconds"),
    ),
    "micros": (
        logical("long", "timestamp-micros"),
        lambda rng: any_size(rng, 56),
        lambda n: moment(n, "microseconds"),
    ),
    "nanos": (
        logical("long", "timestamp-nanos"),
        lambda rng: any_size(rng, 64),
        lambda n: f"{moment(n // 1000, 'microseconds')}{n % 1000:03}",
    ),
}
UNQUOTED = {"int", "long", "double", "float", "boolean"}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A file with enough rows for several threads, and the text of each value, or None."""
    rng = random.Random(1)
    records = [
        {name: draw(rng) if rng.random() < 0.8 else None for name, (_, draw, _) in COLUMNS.items()}
        for _ in range(1001)
    ]
    schema = record(**{name: ["null", kind] for name, (kind, _, _) in COLUMNS.items()})
    path = tmp_path_factory.mktemp("sample") / "sample.avro"
    path.write_bytes(header(schema) + container(schema, records)[len(header(schema)) :] * 12)
    texts = [
        [None if each[name] is None else text(each[name]) for name, (_, _, text) in COLUMNS.items()]
        for each in records
    ]
    return path, texts


def csv_cell(text):
    if text is None:
        return ""
    out = io.StringIO()
    csv.writer(out).writerow([text])
    return out.getvalue().removesuffix("\r\n")


def tsv_cell(text):
    if text is None:
        return r"\N"
    return text.translate({9: r"\t", 10: r"\n", 13: r"\r", 92: r"\\"})


def json_member(name, text):
    is_bare = name in UNQUOTED and text not in (None, "NaN", "Infinity", "-Infinity")
    return f'"{name}":{text if is_bare else json.dumps(text, ensure_ascii=False)}'


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("to", "head", "line"),
    [
        ("csv", ",".join(COLUMNS) + "\n", lambda row: ",".join(map(csv_cell, row))),
        ("tsv", "\t".join(COLUMNS) + "\n", lambda row: "\t".join(map(tsv_cell, row))),
        ("jsonl", "", lambda row: "{" + ",".join(map(json_member, COLUMNS, row)) + "}"),
    ],
    ids=["csv", "tsv", "jsonl"],
)
def test_every_type(sample, to, head, line, threads):
    path, texts = sample
    expected = head + "".join(line(row) + "\n" for row in texts) * 12
    out = rowmill("read", path, "--to", to, "--threads", threads).out
    assert out.split("\n") == expected.split("\n")


@pytest.fixture
def avro(tmp_path):
    def avro(fields, *rows):
        records = [dict(zip(fields, row, strict=True)) for row in rows]
        (tmp_path / "in.avro").write_bytes(container(record(**fields), records))
        return tmp_path / "in.avro"

    return avro


def test_very_wide_rows(avro):
    fields = {f"c{n}": ["null", "string" if n % 2 else "long"] for n in range(1500)}
    rows = [
        [None if n % 7 == k else str(n) if n % 2 else n for n in range(1500)] for k in range(21)
    ]
    found = rowmill("read", avro(fields, *rows), "--to", "jsonl").rows
    assert [list(row.values()) for row in found] == rows


def test_the_longest_times(avro):
    fields = {"d": logical("int", "date"), "t": logical("long", "timestamp-millis")}
    path = avro(fields, *[[2**31 - 1, 2**63 - 1]] * 2, *[[-(2**31), -(2**63)]] * 2)
    assert rowmill("read", path).out.splitlines()[1:] == [
        *["+5881580-07-11,+292278994-08-17 07:12:55.807"] * 2,
        *["-5877641-06-23,-292275055-05-16 16:47:04.192"] * 2,
    ]


@pytest.mark.parametrize(
    ("to", "text"), [("csv", "a,b\n"), ("tsv", "a\tb\n"), ("jsonl", ""), ("table", "a  b\n-  -\n")]
)
def test_no_rows(avro, to, text):
    assert rowmill("read", avro({"a": "int", "b": "string"}), "--to", to).out == text


@pytest.mark.parametrize("to", ["csv", "table"])
def test_a_stream_gets_the_rows_before_a_fault(tmp_path, to):
    path = tmp_path / "cut.avro"
    path.write_bytes(header("long") + block(1000, b"\x0e" * 1000) * 20 + block(2, b"\x0e"))
    out = rowmill("read", path, "--to", to, "--threads", 4, status=1).out
    assert out.count("7") == 20_000


def test_for_spreadsheet(avro):
    texts = ["=1+1", "+1", "-1", "@A1", "\tx", "\rx", "a=b", "a;=1", '"=1"']
    path = avro({"s": "string", "n": "int", "x": "double"}, *[[text, -1, -0.5] for text in texts])
    flags = [path, "--field=@s=s", "--field=-n=n", "--field=x", "--for-spreadsheet"]
    cells = ["'=1+1", "'+1", "'-1", "'@A1", '"\'\tx"', '"\'\rx"', "a=b", '"a;=1"', '"""=1"""']
    assert rowmill("read", *flags).out == "'@s,'-n,x\n" + "".join(f"{c},-1,-0.5\n" for c in cells)
    lines = rowmill("read", *flags, "--to", "tsv").out.splitlines()
    assert [lines[1], lines[-1]] == ["'=1+1\t-1\t-0.5", '\'"=1"\t-1\t-0.5']
    assert rowmill("read", path).out.splitlines()[1] == "=1+1,-1,-0.5"
    assert "only with csv and tsv" in rowmill("read", *flags, "--to", "jsonl", status=2).err


def test_a_table_is_aligned_and_safe(avro):
    rows = [["京都", 5], ["e\u0301", -120], [None, None], ["", 0], ["null", 1]]
    rows.append(["\033\n\u202e\u009b", 2])
    path = avro({"s": ["null", "string"], "n": ["null", "int"]}, *rows)
    assert rowmill("read", path, "--to", "table").out.splitlines() == [
        "s                        n",
        "--------------------  ----",
        "京都                     5",
        "e\u0301                     -120",
        "null                  null",
        "                         0",
        '"null"                   1',
        r"\u001b\n\u202e\u009b     2",
    ]


def test_a_table_widens_under_a_new_header(avro):
    path = avro({"n": "long"}, *[[1]] * 1500, [12345])
    lines = rowmill("read", path, "--to", "table").out.splitlines()
    assert lines == ["n", "-", *["1"] * 1000, "", "    n", "-----", *["    1"] * 500, "12345"]


def on_terminal(start, width, *args):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    process = start(*args, stdout=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        text = b""
        # The end of a terminal's output is an error.
        with pytest.raises(OSError, match="Input/output"):
            while True:
                text += shown.read(4096)
    assert process.wait(60) == 0
    return text.decode().splitlines()


@pytest.mark.parametrize(
    ("width", "row", "n_hidden"),
    [
        (80, "1234567890123456  " + "京" * 20 + "  " + "x" * 20, 0),
        (50, "1234567890123456  " + "京" * 7 + "…  " + "x" * 14 + "…", 0),
        (37, "1234567890123456  " + "京" * 7 + "…   …", 1),
        (10, "123456…  …", 2),
    ],
)
def test_a_table_fits_the_terminal(avro, start, width, row, n_hidden):
    path = avro(
        {"n": "long", "a": "string", "b": "string"}, [1234567890123456, "京" * 20, "x" * 20]
    )
    lines = on_terminal(start, width, "read", path)
    assert lines[2] == row
    for line in lines[:3]:
        assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= width
    assert [line.split()[0] for line in lines[3:]] == [str(n_hidden)] * (n_hidden > 0)
