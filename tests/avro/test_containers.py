"""Container files: codecs, blocks, and the ways to name several of them."""

import datetime
import json
import os
import subprocess
from decimal import Decimal

import avro.datafile
import avro.io
import avro.schema
import pytest
import zstandard
from avro_bytes import (
    CODECS,
    SYNC,
    Raw,
    array,
    block,
    container,
    decimal,
    header,
    logical,
    long,
    mapping,
    raw,
    record,
    sized,
)
from messages import assert_holds
from support import read, rowmill

N = record(n="int")


def numbered(*numbers):
    return [{"n": n} for n in numbers]


@pytest.mark.parametrize("codec", CODECS)
def test_codec(lab, codec):
    schema = record(n="int", s="string")
    # The last block packs to under a hundredth of its size with most codecs.
    blocks = [[{"n": 1, "s": "a"}], [], [{"n": n, "s": "z" * 5000} for n in range(100)]]
    assert read(lab.file(schema, *blocks, codec=codec)) == sum(blocks, [])


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2"])
def test_file_written_by_python_avro(lab, codec):
    schema = record(
        day=logical("int", "date"), sum=decimal(6, 2), tags=mapping("long"), s=["null", "string"]
    )
    path, parsed = lab.folder / "theirs.avro", avro.schema.parse(json.dumps(schema))
    with avro.datafile.DataFileWriter(path.open("wb"), avro.io.DatumWriter(), parsed, codec) as out:
        for n in range(1, 30):
            day, amount = datetime.date(2024, 2, n), Decimal(f"-{n}.05")
            out.append({"day": day, "sum": amount, "tags": {"n": n}, "s": "é" if n % 2 else None})
            if n % 7 == 0:
                out.sync()
    assert read(path) == [
        {
            "day": f"2024-02-{n:02}",
            "sum": f"-{n}.05",
            "tags": {"n": n},
            "s": [None, "é"][n % 2],
        }
        for n in range(1, 30)
    ]


def test_zstandard_frames_that_do_not_state_their_size(lab):
    pack = zstandard.ZstdCompressor(write_content_size=False).compress
    body = long(300_000) + sized(pack(b"\x02" * 299_999) + pack(b"\x04")) + SYNC
    file = lab.write("data.avro", header(N, "zstandard") + body)
    assert rowmill("read", file).out == "n\n" + "1\n" * 299_999 + "2\n"


def test_a_header_that_names_no_codec_has_none(lab):
    assert read(lab.write("data.avro", header(N, None) + block(1, b"\x02"))) == numbered(1)


def test_an_unknown_codec_is_named(lab):
    file = lab.write("data.avro", header(N, "brotli") + block(1, b"\x02"))
    assert_holds(lab.error(file), "data.avro", "brotli")


def test_metadata_in_several_blocks_with_sizes_and_a_sync_marker_inside(lab):
    first = sized(b"note") + sized(SYNC + b"x" * 200_000)
    second = sized(b"avro.schema") + sized(json.dumps(N).encode())
    head = b"Obj\x01" + long(-1) + sized(first) + long(1) + second + b"\0" + SYNC
    assert read(lab.write("data.avro", head + block(1, b"\x02"))) == numbered(1)


def test_blocks_with_no_records_do_not_end_the_file(lab):
    assert read(lab.file(N, numbered(1), [], [], numbered(2))) == numbered(1, 2)


def test_a_header_alone_gives_the_columns(lab):
    assert rowmill("read", lab.file(record(a="int", b="string"))).out == "a,b\n"


def test_a_sync_marker_inside_a_value_is_data(lab):
    schema = record(b="bytes", n="int")
    file = lab.file(schema, [{"b": SYNC + long(1), "n": 1}], [{"b": SYNC, "n": 2}])
    assert lab.read(file, "n", "--threads=2").rows == numbered(1, 2)


def test_collections_in_several_blocks_with_and_without_a_size(lab):
    schema = record(a=array("int"), m=mapping("int"), n="int")
    value = {"a": raw("02 02 01 02 04 00"), "m": raw("01 06 02 61 02 02 02 62 04 00"), "n": 7}
    assert lab.rows(schema, [value]) == [{"a": [1, 2], "m": {"a": 1, "b": 2}, "n": 7}]
    assert lab.cells(schema, [value], "a[*]", "a[*].@index", "m[b]") == [(1, 0, 2), (2, 1, 2)]
    assert lab.cells(schema, [value], "a[1]", "n") == [(2, 7)]


def test_records_that_take_no_bytes(lab):
    assert lab.column("null", [None] * 3) == [None] * 3
    assert rowmill("json", lab.file(record(), [{}] * 3)).rows == [{}] * 3


def test_integers_in_more_bytes_than_they_need(lab):
    schema = record(i="int", n="long", s=["null", "string"])
    datum = Raw(b"\x82\x80\x00" + b"\x84" + b"\x80" * 8 + b"\x00" + b"\x82\x00" + b"\x82\x00a")
    assert lab.cells(schema, [datum]) == [(1, 2, "a")]


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize(("block_size", "threads"), [(10_000, 1), (10_000, 2), (4097, 3), (7, 4)])
def test_same_rows_at_any_block_size_and_thread_count(lab, block_size, threads):
    values = [{"n": n, "s": None if n % 3 == 0 else "é" * (n % 41)} for n in range(10_000)]
    blocks = [values[first : first + block_size] for first in range(0, len(values), block_size)]
    file = lab.file(record(n="int", s=["null", "string"]), *blocks)
    assert read(file, "--threads", threads) == values


def test_a_value_larger_than_a_batch(lab):
    values = [{"s": "a"}, {"s": "é" * 3_000_000}, {"s": "b"}]
    assert read(lab.file(record(s="string"), values, codec="zstandard")) == values


def test_folder_is_sorted_flat_and_passes_over_hidden_names(lab):
    for name, n in [("b.avro", 2), ("a", 1), ("c.AVRO", 3), ("below/d.avro", 9), (".e.avro", 9)]:
        lab.file(N, numbered(n), name=f"in/{name}")
    lab.write("in/_SUCCESS", b"")
    assert read(lab.folder / "in") == numbered(1, 2, 3)


def test_glob_and_several_sources_keep_their_order(lab):
    for n in range(1, 5):
        lab.file(N, numbered(n), name=f"{'xy'[n % 2]}{n}.avro", codec=list(CODECS)[n])
    assert read("y*.avro", "x4.avro", "x2.avro", cwd=lab.folder) == numbered(1, 3, 4, 2)


def test_many_small_files_keep_their_order(lab):
    for n in range(300):
        lab.file(N if n % 50 else record(m="int", n="int"), [{"m": 0, "n": n}], name=f"in/{n:03}")
    assert lab.read(lab.folder / "in", "n", "--threads=3").rows == numbered(*range(300))


@pytest.mark.parametrize("source", ["nothing.avro", "nothing*.avro"])
def test_a_source_that_is_not_there_is_named(lab, source):
    result = lab.read(lab.folder / source, status=None)
    assert result.status in (1, 2)
    assert_holds(result.err, source)


def test_standard_input(lab):
    values = numbered(*range(40_000))
    data = container(N, values[:100], values[100:], codec="deflate")
    assert read("-", stdin=data) == values
    assert_holds(rowmill("read", "-", stdin=data[:-20], status=1).err, "block 2")


def test_a_pipe_named_as_a_file(lab):
    file = lab.file(N, numbered(1), numbered(2))
    command = ["bash", "-c", 'rowmill read <(cat "$0")', file]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"n\n1\n2\n"


def test_columns_are_those_of_all_the_files(lab):
    lab.file(record(a="int"), [{"a": 1}], name="in/1.avro")
    lab.file(record(b="string", a="long"), [{"a": 2**40, "b": "x"}], name="in/2.avro")
    assert rowmill("read", lab.folder / "in").out == f"a,b\n1,\n{2**40},x\n"


def test_a_path_that_one_file_lacks(lab):
    lab.file(record(a="int", b="string"), [{"a": 1, "b": "x"}], name="in/1.avro")
    lab.file(record(a="int"), [{"a": 2}], name="in/2.avro")
    assert lab.read(lab.folder / "in", "b", "--allow-missing").rows == [{"b": "x"}, {"b": None}]


def test_an_enum_with_other_symbols_in_another_file(lab):
    for name, symbols in (("1", ["A", "B"]), ("2", ["C", "A"])):
        schema = record(e={"type": "enum", "name": "E", "symbols": symbols})
        lab.file(schema, [{"e": symbol} for symbol in symbols], name=f"in/{name}")
    assert [row["e"] for row in read(lab.folder / "in")] == ["A", "B", "C", "A"]


def test_source_info(lab):
    schema = array("int")
    file = lab.file(schema, [[1], [2, 3]], [[4]])
    first = len(header(schema))
    second = len(container(schema, [[1], [2, 3]]))
    rows = lab.read(file, "n=[*]", "--source-info").rows
    assert {row["source_path"] for row in rows} == {str(file)}
    assert [(row["n"], row["block_offset"], row["record_number"]) for row in rows] == [
        *((1, first, 0), (2, first, 1), (3, first, 1), (4, second, 0))
    ]


@pytest.mark.parametrize("limit", [0, 1, 4, 99])
def test_limit_counts_rows(lab, limit):
    file = lab.file(array("int"), [[1, 2], [3]], [[4, 5]])
    assert lab.read(file, "n=[*]", f"--limit={limit}").rows == numbered(1, 2, 3, 4, 5)[:limit]


def test_info(lab):
    data = header(N, "snappy", {"maker": "test"}) + block(2, b"\2\4", "snappy") * 3
    info = json.loads(rowmill("info", lab.write("data.avro", data), "--json").out)
    info = info[0] if isinstance(info, list) else info
    assert (info["codec"], info["blocks"], info["records"]) == ("snappy", 3, 6)
    assert (info["schema"], info["metadata"]) == (N, {"maker": "test"})


@pytest.mark.parametrize(
    ("program", "cases"), [("test-property", "100000:300"), ("test-damage", "")]
)
def test_programs_on_the_portable_code_path(program, cases):
    path = f"{os.environ['G_TEST_BUILDDIR']}/tests/avro/{program}"
    only = ["-p", "/avro/any-byte-changed/expanding"] if program == "test-damage" else []
    env = os.environ | {"ROWMILL_PORTABLE": "1", "ROWMILL_TEST_CASES": cases}
    assert b"\nok 1 " in subprocess.check_output([path, *only], env=env)
