"""Sizes that the input or a setting multiplies. None may end the process by a signal."""

import pytest
import zstandard
from avro_bytes import SYNC, block, header, long, record, sized
from confined import MIB, confined, write
from support import SANITIZED, step, transformation

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer allows no cap on memory")


def long_value(folder, kind, n_mib, byte=b"x"):
    compress = zstandard.ZstdCompressor(write_content_size=False).compress
    data = compress(long(n_mib * MIB)) + compress(byte * MIB) * n_mib
    return write(folder / "a.avro", header(kind, "zstandard") + long(1) + sized(data) + SYNC)


def run(folder, *steps, **options):
    return confined("run", transformation(folder / "job.json", *steps), "--threads=1", **options)


@pytest.mark.parametrize(
    ("kind", "to", "size"),
    [
        ("string", "csv", len('field0\n""\n') + 200 * MIB),
        ("string", "jsonl", len('{"field0":""}\n') + 200 * MIB),
        ("bytes", "tsv", len("field0\n\n") + (100 * MIB + 2) // 3 * 4),
    ],
)
def test_text_output_does_not_copy_a_long_value(tmp_path, kind, to, size):
    """There is room for its column and the buffer that it was inflated in, and no more."""
    output = tmp_path / f"out.{to}"
    file = long_value(tmp_path, kind, 100, b'"')
    confined("read", file, "-o", output, "--threads=1", memory=380 * MIB)
    assert output.stat().st_size == size
    output.unlink()


def test_a_table_refuses_a_long_value(tmp_path):
    result = confined("read", long_value(tmp_path, "string", 33), "--to=table", status=1)
    assert "a table’s limit of 33554432 bytes" in result.err


def test_a_lack_of_memory_is_an_error_that_leaves_no_file(tmp_path):
    file = long_value(tmp_path, "string", 100)
    result = confined("read", file, "-o", tmp_path / "out.csv", memory=64 * MIB, status=1)
    assert "not enough memory" in result.err
    assert list(tmp_path.iterdir()) == [file]


def test_a_long_value_in_the_place_of_many_nulls(tmp_path):
    """The rows hold 3 GB."""
    write(tmp_path / "a.avro", header(record(s=["null", "string"])) + block(5000, bytes(5000)))
    fields = [{"name": "s", "if-null": "x" * 600_000}]
    output = step("Write", "avro-output", file="b.avro", codec="zstandard", fields=fields)
    run(tmp_path, step("Read", "avro-input", source=["a.avro"]), output, memory=128 * MIB)
    assert '"records":5000' in confined("info", tmp_path / "b.avro", "--json").out


def test_many_filled_fields(tmp_path):
    """64 lines hold 640 MB."""
    rows = step("Grid", "data-grid", fields=[{"name": "s"}], rows=["a"] * 64)
    fields = [{"name": "s", "length": 100_000}] * 100
    output = step("Write", "text-output", file="/dev/null", fields=fields)
    assert run(tmp_path, rows, output, memory=64 * MIB).err.split()[-3:] == ["64", "0", "Write"]


def test_a_column_of_csv_that_many_fields_read(tmp_path):
    write(tmp_path / "a.csv", b"s\n" + (b"x" * 10_000 + b"\n") * 100)
    fields = [{"name": f"f{n}", "column": "s"} for n in range(200)]
    reader = step("Read", "csv-input", source=["a.csv"], fields=fields)
    assert run(tmp_path, reader, memory=64 * MIB).err.split()[-3:] == ["100", "0", "Read"]
