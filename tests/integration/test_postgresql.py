"""The manual's recipe for ADBC, with a real server that listens only on a socket of its own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from avro_bytes import container, decimal, logical, record
from integration.python_package import BARE, PYTHON, blocks_of, install
from support import EXAMPLES


@pytest.fixture(scope="module")
def url():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    # The server refuses to run as root.
    user = "postgres" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [programs / program, "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        run(
            "initdb", "--no-sync", "--auth=trust", "--username=me", "--encoding=UTF8", "--no-locale"
        )
        run(
            "pg_ctl",
            "start",
            "-o",
            f"-c listen_addresses='' -k {folder} -p 5432 -F -c timezone=UTC",
        )
        yield f"postgresql:///postgres?host={folder}&port=5432&user=me"
        run("pg_ctl", "stop", "--mode=immediate")


def query(url, text):
    lines = subprocess.check_output(["psql", "-XAtq", "-P", "null=-", url, "-c", text], text=True)
    return lines.splitlines()


def load_orders(url, folder, data):
    install()
    (folder / "data" / "examples").mkdir(parents=True)
    (folder / "data" / "examples" / "orders.avro").write_bytes(data)
    (recipe,) = [each for each in blocks_of("python.md", "python") if "adbc" in each]
    query(url, "DROP TABLE IF EXISTS orders")
    subprocess.run(
        [PYTHON, "-c", recipe], cwd=folder, env={**BARE, "DATABASE_URL": url}, check=True
    )


def test_the_orders(url, tmp_path):
    load_orders(url, tmp_path, (EXAMPLES / "orders.avro").read_bytes())

    columns = """id, placed, "ship.city", coupon, total, items::jsonb -> 1 ->> 'sku'"""
    rows = query(url, f"SELECT {columns} FROM orders ORDER BY id")
    assert len(rows) == 12
    assert rows[0] == "1001|2026-03-02 08:14:07.12+00|Lisbon|-|29.5|MUG"


def test_exact_types(url, tmp_path):
    cases = [
        ("int", -(2**31), "integer", "-2147483648"),
        ("long", 2**63 - 1, "bigint", "9223372036854775807"),
        ("float", 1.1, "real", "1.1"),
        ("double", 0.1, "double precision", "0.1"),
        ("boolean", True, "boolean", "t"),
        ("string", "京都", "text", "京都"),
        ("bytes", b"\xff\0", "bytea", "\\xff00"),
        (decimal(38, 2), 1 - 10**38, "numeric", "-" + "9" * 36 + ".99"),
        (decimal(60, 30), 10**59 + 1, "numeric", "1" + "0" * 29 + "." + "0" * 29 + "1"),
        (decimal(9, 2), 1000001, "numeric", "10000.01"),
        (logical("int", "date"), -1, "date", "1969-12-31"),
        (logical("long", "time-micros"), 1, "time without time zone", "00:00:00.000001"),
        (logical("int", "time-millis"), 1, "time without time zone", "00:00:00.001"),
        (
            logical("long", "timestamp-micros"),
            -1,
            "timestamp with time zone",
            "1969-12-31 23:59:59.999999+00",
        ),
        (
            logical("long", "local-timestamp-millis"),
            1,
            "timestamp without time zone",
            "1970-01-01 00:00:00.001",
        ),
    ]
    schema = record(**{f"c{n}": ["null", case[0]] for n, case in enumerate(cases)})
    values = {f"c{n}": case[1] for n, case in enumerate(cases)}
    load_orders(url, tmp_path, container(schema, [values, dict.fromkeys(values)]))

    types = ", ".join(f"pg_typeof({name})" for name in values)
    assert query(url, f"SELECT {types} FROM orders")[0].split("|") == [case[2] for case in cases]
    assert [row.split("|") for row in query(url, "SELECT * FROM orders")] == [
        [case[3] for case in cases],
        ["-"] * len(cases),
    ]


def test_the_driver_drops_nanoseconds(url, tmp_path):
    schema = record(t=logical("long", "timestamp-nanos"))
    load_orders(url, tmp_path, container(schema, [{"t": 1999}]))

    assert query(url, "SELECT t FROM orders") == ["1970-01-01 00:00:00.000001+00"]
