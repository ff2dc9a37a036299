"""The files in data/examples."""

import csv
import subprocess
import sys

import avro.datafile
import avro.io
from messages import assert_holds
from support import EXAMPLES, read, rowmill


def orders():
    """As python3-avro reads them."""
    file = (EXAMPLES / "orders.avro").open("rb")
    with avro.datafile.DataFileReader(file, avro.io.DatumReader()) as reader:
        return list(reader)


def preview(name, step):
    return rowmill("preview", EXAMPLES / name, "--step", step, "--to", "jsonl").rows


def line_with(text, word):
    (line,) = [line for line in text.splitlines() if word in line.split()]
    return line


def test_the_binary_files_are_what_their_script_writes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make-avro-files.py", tmp_path], check=True)
    made = {path.relative_to(tmp_path): path.read_bytes() for path in tmp_path.rglob("*.avro")}
    assert made == {
        path.relative_to(EXAMPLES): path.read_bytes() for path in EXAMPLES.rglob("*.avro")
    }


def test_orders():
    rows = read(EXAMPLES / "orders.avro")
    assert rows[1] == {
        "id": 1002,
        "placed": "2026-03-02 09:41:55.008",
        "status": "SENT",
        "ship": {"city": "Zürich", "zip": "8001"},
        "coupon": "SPRING",
        "total": "57.60",
        "items": [{"sku": "KETTLE", "quantity": 1, "price": "64.00"}],
    }
    assert [row["total"] for row in rows] == [str(order["total"]) for order in orders()]


MACHINES = [
    ("atm1", "KX-4410", "Harbour"),
    ("atm5", "RM-0912", "Old Market"),
    ("atm12", "RM-1033", "University"),
]


def test_atm_preview_gives_each_row_its_own_machine():
    rows = preview("atm.json", "Find machine")
    assert list(rows[0]) == ["atm", "atms", "serial_no", "location"]
    assert [(row["atm"], row["serial_no"], row["location"]) for row in rows] == MACHINES


def test_atm_run_gives_each_row_its_own_machine(tmp_path):
    lines = rowmill("run", EXAMPLES / "atm.json", cwd=tmp_path).out.splitlines()[-3:]
    assert [line.split() for line in lines] == [" ".join(each).split() for each in MACHINES]


def test_line_items(tmp_path):
    output = tmp_path / "items.csv"
    rowmill("run", EXAMPLES / "line-items.json", "--param", f"OUTPUT={output}")
    expected = [
        [order["id"], f"{order['placed']:%d/%m/%Y}", order["ship"]["city"], line, *item.values()]
        for order in orders()
        for line, item in enumerate(order["items"])
    ]
    head, *rows = csv.reader(output.read_text(encoding="utf-8").splitlines())
    assert head == ["order", "day", "city", "line", "sku", "quantity", "price"]
    assert rows == [list(map(str, row)) for row in expected]


def test_schema_versions():
    lines = rowmill("run", EXAMPLES / "schema-versions.json").out.splitlines()
    assert [line.split() for line in [lines[0], *lines[-5:]]] == [
        ["day", "sku", "quantity", "warehouse"],
        ["2026-01-31", "ASSAM", "140", "Hamburg"],
        ["2026-01-31", "KETTLE", "12", "Hamburg"],
        ["2026-02-28", "ASSAM", "95", "Hamburg"],
        ["2026-02-28", "ASSAM", "60", "Trieste"],
        ["2026-02-28", "KETTLE", "9", "Hamburg"],
    ]


def test_bad_datums():
    rows = preview("bad-datums.json", "Decode")
    assert [
        (int(row["message"]), row["room"], row["celsius"], row["humidity"]) for row in rows
    ] == [
        (1, "CELLAR", 12.5, 61),
        (3, "LOFT", 21.0, None),
        (6, "CELLAR", 12.25, 63),
    ]
    result = rowmill("run", EXAMPLES / "bad-datums.json")
    rejects = csv.DictReader(result.out.splitlines())
    assert line_with(result.err, "Decode").split()[:3] == ["6", "3", "3"]
    reasons = {row["message"]: row["error_description"] for row in rejects}
    assert list(reasons) == ["2", "4", "5"]
    assert_holds(reasons["2"], "celsius", "warm")
    assert_holds(reasons["4"], "room", "GARAGE")
