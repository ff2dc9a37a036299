"""Values too long for the text writer's chunks, which it streams a slice at a time."""

import base64
import csv
import io
import json
import random

import pytest
from avro_bytes import container, record
from support import rowmill, step, transformation

SCHEMA = record(n=["null", "long"], s=["null", "string"], x="double", b="bytes")
RANDOM = random.Random(5)
PIECES = ["plain text ", "é", "😀", '"', "'", "''", ",", "\n", "\t", "\\", "\x01"]
ROWS = [
    {"n": 1, "s": "short", "x": 0.5, "b": b"a"},
    {
        "n": None,
        "s": "".join(RANDOM.choices(PIECES, k=200_000)),
        "x": 2.0,
        "b": RANDOM.randbytes(4_500_001),
    },
    {"n": 3, "s": None, "x": -1.0, "b": b""},
]
TEXTS = [{**row, "b": base64.b64encode(row["b"]).decode()} for row in ROWS]


def written(folder, **settings):
    (folder / "in.avro").write_bytes(container(SCHEMA, ROWS))
    steps = (
        step("Read", "avro-input", source=["in.avro"]),
        step("Write", "text-output", file="-", **settings),
    )
    return rowmill("run", transformation(folder / "job.json", *steps)).raw


def test_json_lines(tmp_path):
    is_right = [
        json.loads(line) for line in written(tmp_path, format="jsonl").splitlines()
    ] == TEXTS
    assert is_right


@pytest.mark.parametrize(("separator", "encoding"), [(",", "UTF-8"), ("/", "UTF-16")])
def test_csv(tmp_path, separator, encoding):
    csv.field_size_limit(10**7)
    text = written(tmp_path, separator=separator, encoding=encoding, header=False).decode(encoding)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    is_right = rows == [["" if v is None else str(v) for v in row.values()] for row in TEXTS]
    assert is_right


def test_an_enclosure_of_two_characters_is_doubled_across_slices(tmp_path):
    fields = [{"name": "s"}, {"name": "b"}]
    text = written(tmp_path, enclosure="''", fields=fields).decode()
    is_right = "''" + ROWS[1]["s"].replace("''", "'" * 4) + "''," + TEXTS[1]["b"] + "\n" in text
    assert is_right


def test_tsv(tmp_path):
    escaped = ROWS[1]["s"].translate({9: r"\t", 10: r"\n", 92: r"\\"})
    lines = written(tmp_path, format="tsv").decode().split("\n")
    is_right = lines[2:] == [f"\\N\t{escaped}\t2.0\t{TEXTS[1]['b']}", "3\t\\N\t-1.0\t", ""]
    assert is_right
