"""The settings and files of Parquet output. test_parquet_corpus.py has the values."""

import random
import subprocess
from datetime import UTC, date, datetime, time
from decimal import Decimal

import kafka_client
import pytest
from avro_bytes import array, block, container, decimal, header, logical, record, sized
from confined import MIB
from integration.python_package import blocks_of, call, load_requirement
from kafka_flows import flow, numbers, send
from support import EXAMPLES, TOP, rowmill, shared, step, transformation

NUMBERS = record(n="long", text="string")


@pytest.fixture(scope="module")
def pq():
    return load_requirement("pyarrow.parquet")


def run(folder, data, *flags, status=0, **settings):
    (folder / "in.avro").write_bytes(data)
    steps = (
        step("Read", "avro-input", source=["in.avro"]),
        step("Write", "parquet-output", **{"file": "out.parquet", **settings}),
    )
    return rowmill("run", transformation(folder / "job.json", *steps), *flags, status=status)


def numbered(n_rows):
    rows = [{"n": n, "text": f"{n:0100}"} for n in range(n_rows)]
    return rows, container(NUMBERS, *(rows[at : at + 500] for at in range(0, n_rows, 500)))


def group_sizes(pq, path):
    metadata = pq.read_metadata(path)
    return [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]


def test_types(tmp_path, pq):
    schema = record(
        amount=decimal(20, 2),
        day=logical("int", "date"),
        at=logical("long", "timestamp-micros"),
        wall=logical("long", "local-timestamp-millis"),
        clock=logical("int", "time-millis"),
        attrs={"type": "map", "values": array(["null", "int"])},
        either=["int", "string"],
    )
    unscaled = (9007199254740993).to_bytes(8, "big")
    values = [unscaled, 19800, -1, 1000, 61_000, {"k": [1, None]}, "x"]
    row = dict(zip([field["name"] for field in schema["fields"]], values, strict=True))
    run(tmp_path, container(schema, [row]))
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [
        {
            "amount": Decimal("90071992547409.93"),
            "day": date(2024, 3, 18),
            "at": datetime(1969, 12, 31, 23, 59, 59, 999999, UTC),
            "wall": datetime(1970, 1, 1, 0, 0, 1),
            "clock": time(0, 1, 1),
            "attrs": [("k", [1, None])],
            "either": {"int": None, "string": "x"},
        }
    ]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "SNAPPY"),
        ({"codec": "zstandard"}, "ZSTD"),
        ({"codec": "gzip"}, "GZIP"),
        ({"codec": "lz4"}, "LZ4"),
        ({"codec": "null"}, "UNCOMPRESSED"),
    ],
)
def test_codecs(tmp_path, pq, settings, name):
    rows, data = numbered(100)
    run(tmp_path, data, **settings)
    file = pq.ParquetFile(tmp_path / "out.parquet")
    assert file.metadata.row_group(0).column(1).compression == name
    assert file.read().to_pylist() == rows


@pytest.mark.parametrize("threads", ["--threads=1", "--threads=3"])
def test_row_groups(tmp_path, pq, threads):
    rows, data = numbered(30_000)
    path = tmp_path / "out.parquet"
    run(tmp_path, data, threads, row_group_rows=7000)
    assert group_sizes(pq, path) == [7000] * 4 + [2000]
    assert pq.read_table(path).to_pylist() == rows

    # A row has 112 bytes, and a row group ends after the batch that fills it.
    run(tmp_path, data, threads, row_group_bytes=1_000_000)
    *full, _ = group_sizes(pq, path)
    assert full and all(8900 <= size <= 8930 + 4096 for size in full)
    assert pq.read_table(path).to_pylist() == rows


def test_only_columns_whose_values_repeat_get_a_dictionary(tmp_path, pq):
    rng = random.Random(2)
    schema = record(flag="boolean", ids=array("long"), town="string", text="string", zip="int")
    rows = [
        {
            "flag": n % 2 == 0,
            "ids": [n],
            "town": f"t{n % 50}",
            "text": f"t{n}",
            "zip": rng.randrange(2000),
        }
        for n in range(5000)
    ]
    run(tmp_path, container(schema, rows))
    file = pq.ParquetFile(tmp_path / "out.parquet")
    group = file.metadata.row_group(0)
    assert [group.column(i).has_dictionary_page for i in range(1, 5)] == [False, True, False, True]
    assert file.read().to_pylist() == rows


def test_no_rows_give_the_columns(tmp_path, pq):
    run(tmp_path, header(NUMBERS))
    table = pq.read_table(tmp_path / "out.parquet")
    assert (table.column_names, table.num_rows) == (["n", "text"], 0)


def test_memory_does_not_grow_with_the_file(tmp_path, pq):
    """The 800 MiB do not compress, and one row group of a million rows would hold them all."""
    noise = random.Random(1).randbytes(4 * MIB)
    piece = block(256, b"".join(sized(noise[at : at + 16384]) for at in range(0, 4 * MIB, 16384)))
    with (tmp_path / "in.avro").open("wb") as file:
        file.writelines([header("bytes"), *[piece] * 200])
    path = tmp_path / "out.parquet"
    command = ["rowmill", "read", tmp_path / "in.avro", "-o", path, "--threads=1"]
    done = subprocess.run(["/usr/bin/time", "-f%M", *command], capture_output=True, check=True)
    assert int(done.stderr) * 1024 < 400 * MIB
    assert (sum(group_sizes(pq, path)), path.stat().st_size > 790 * MIB) == (256 * 200, True)
    for each in tmp_path.iterdir():
        each.unlink()


def test_a_decimal_beyond_its_precision_is_never_cut(tmp_path, pq):
    schema = record(v=array(decimal(4, 2)))
    data = container(schema, [{"v": [b"\1"]}, {"v": [(2**32 + 5).to_bytes(5, "big")]}])
    assert "v[*]: 42949673.01 is out of the range" in run(tmp_path, data, status=1).err
    assert not (tmp_path / "out.parquet").exists()

    steps = (
        step("Read", "avro-input", source=["in.avro"]),
        step("Write", "parquet-output", file="out.parquet"),
        step("Bad", "text-output", file="-", format="jsonl", fields=[{"name": "v"}]),
    )
    hops = [{"from": "Read", "to": "Write"}, {"from": "Write", "to": "Bad", "error": True}]
    result = rowmill("run", transformation(tmp_path / "job.json", *steps, hops=hops))
    assert result.rows == [{"v": ["42949673.01"]}]
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [{"v": [Decimal("0.01")]}]


def test_a_decimal_with_no_fixed_scale_is_text(tmp_path, pq):
    path = tmp_path / "out.parquet"
    result = rowmill("read", shared("cases/debezium-variable-decimal.avro"), "-o", path)
    assert "so it is written as text" in result.err
    assert pq.read_table(path)[0].to_pylist() == ["12.345"]


@pytest.mark.parametrize("kind", ["array", "map"])
def test_what_is_written_at_any_depth_can_be_read(tmp_path, pq, kind):
    for depth in (20, 27, 48, 49, 50, 60):
        schema, value = "int", 1
        for _ in range(depth):
            schema = {"type": kind, "items" if kind == "array" else "values": schema}
            value = [value] if kind == "array" else {"k": value}
        result = run(tmp_path, container(record(v=schema), [{"v": value}]), status=None)
        if result.status == 0:
            assert pq.read_table(tmp_path / "out.parquet").num_rows == 1
        else:
            assert (depth > 48, "too deep" in result.err) == (True, True), result.err


def test_a_stream_that_fails_has_no_footer(tmp_path):
    _, data = numbered(10_000)
    settings = {"file": "-", "row_group_rows": 1000, "codec": "null"}
    assert run(tmp_path, data, **settings).raw.endswith(b"PAR1")
    cut = run(tmp_path, data[:-100], status=1, **settings).raw
    assert (cut.startswith(b"PAR1"), cut.endswith(b"PAR1")) == (True, False)


def test_a_full_device(tmp_path):
    assert "/dev/full: No space" in run(tmp_path, numbered(10)[1], status=1, file="/dev/full").err


def test_kafka_to_numbered_files(tmp_path, pq):
    with kafka_client.MockCluster() as cluster:
        cluster.create("t", 1)
        send(cluster, numbers(0, 5))

        def consume(file, status):
            output = [step("Write", "parquet-output", file=file)]
            path = flow(tmp_path, cluster, None, output, group="g", checkpoint_messages=2)
            return rowmill("run", path, status=status)

        assert "needs a file and not a stream" in consume("-", 2).err
        consume("out.parquet", 0)
    files = sorted(tmp_path.glob("out-*.parquet"))
    assert [pq.read_table(each)["value"].to_pylist() for each in files] == [
        ["0", "1"],
        ["2", "3"],
        ["4"],
    ]


def test_the_command_of_the_manual(tmp_path, pq):
    (tmp_path / "data").symlink_to(EXAMPLES.parent)
    command = blocks_of("parquet.md", "console")[0].removeprefix("$ ./dev").split()
    call(TOP / "dev", *command, cwd=tmp_path)
    assert pq.read_table(tmp_path / "orders.parquet")["ship"][0]["city"].as_py() == "Lisbon"
