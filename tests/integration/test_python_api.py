"""The Python package's own ways in and out: objects as sources, frames, messages and writing."""

import gzip
import io
import json
import os
import pickle
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from avro.datafile import DataFileReader
from avro.io import DatumReader
from avro_bytes import array, block, container, decimal, encode, header, record
from integration.python_package import load
from registry_server import confluent
from support import EXAMPLES

ORDERS = EXAMPLES / "orders.avro"
NUMBERS = record(n="long")


@pytest.fixture(scope="module")
def rowmill():
    return load("rowmill")


@pytest.fixture(scope="module")
def pa():
    return load("pyarrow")


@pytest.fixture(scope="module")
def pl():
    return load("polars")


def records_of(path):
    with DataFileReader(path.open("rb"), DatumReader()) as records:
        return list(records)


def numbers(*values):
    return [{"n": n} for n in values]


class Pipe(io.RawIOBase):
    """Cannot seek, and gives a few bytes at a time."""

    def __init__(self, data):
        self.data = io.BytesIO(data)

    def read(self, size):
        return self.data.read(min(size, 7))


@pytest.mark.parametrize(
    "wrap",
    [
        bytes,
        bytearray,
        memoryview,
        io.BytesIO,
        Pipe,
        lambda data: gzip.open(io.BytesIO(gzip.compress(data))),  # noqa: SIM115
    ],
)
def test_objects_as_sources(rowmill, wrap):
    assert rowmill.read(wrap(ORDERS.read_bytes())).to_arrow().to_pylist() == records_of(ORDERS)


def test_a_file_object_is_read_from_where_it_stands_by_each_consumer(rowmill, pa):
    expected = numbers(*range(200_000))
    file = io.BytesIO(b"junk" + container(NUMBERS, *[expected[n::50] for n in range(50)]))
    file.seek(4)
    rows = rowmill.read([file, container(NUMBERS, numbers(-1))])

    for one, other in zip(rows, pa.RecordBatchReader.from_stream(rows), strict=True):
        assert one.equals(other)
    assert sorted(rows.to_arrow()["n"].to_pylist()) == list(range(-1, 200_000))
    assert not file.closed
    assert pickle.loads(pickle.dumps(rowmill.read(ORDERS.read_bytes()))).to_arrow().num_rows == 12


def test_faults_of_file_objects(rowmill):
    class Broken(Pipe):
        def read(self, size):
            if self.data.tell() > 1200:
                raise ConnectionResetError("gone")
            return super().read(size)

    once = rowmill.read(Pipe(ORDERS.read_bytes()))
    assert once.to_arrow().num_rows == 12
    with pytest.raises(rowmill.Error, match="only once"):
        once.to_arrow()
    with pytest.raises(ConnectionResetError, match="gone"):
        rowmill.read(Broken(ORDERS.read_bytes()), on_error="skip").to_arrow()
    with pytest.raises(TypeError, match="'rb'"):
        rowmill.read(io.StringIO())
    with pytest.raises(rowmill.DataError, match="^bytes://2: "):
        rowmill.read([ORDERS, b"not Avro at all"])


def test_the_readers_own_forms(rowmill, pa):
    big = 2**53 + 1
    schema = record(n=["null", "long"], a=array("int"))
    expected = [{"n": big, "a": [1]}, {"n": None, "a": []}]
    rows = rowmill.read(container(schema, expected))

    assert rows.schema == pa.schema({"n": pa.int64(), "a": pa.list_(pa.int32())})
    assert rows.types == {"n": "Integer", "a": "List"}
    assert [row for batch in rows for row in batch.to_pylist()] == expected
    assert rows.to_polars().to_dicts() == expected
    assert rows.to_pandas()["n"][0] == big
    assert rowmill.read(container(schema, expected), flatten=True).to_polars()["a"][0] == "[1]"


@pytest.mark.parametrize("method", ["to_arrow", "to_polars", "to_pandas"])
def test_no_rows_and_damage(rowmill, method):
    assert getattr(rowmill.read(header(NUMBERS)), method)().shape == (0, 1)
    with pytest.raises(rowmill.DataError, match="block 1"):
        getattr(rowmill.read(header(NUMBERS) + block(2, b"\x02")), method)()


def test_decimals_that_polars_lacks(rowmill):
    with pytest.raises(rowmill.SettingsError, match="d: Polars has no decimal of 39 digits"):
        rowmill.read(container(record(d=decimal(39, 0)), [{"d": 1}])).to_polars()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"flatten": True},
        {"source_info": True},
        {"limit": 5},
        {"where": "total > 50"},
        {
            "fields": ["id", "zip:Integer=ship.zip"],
            "where": "ship.zip > 900",
            "field_error": "null",
        },
        {"fields": ["id", "city=ship.city"], "where": "city = 'Oslo'"},
        {"fields": ["id", "coupon=ship.city"], "where": "coupon is not null"},
        {"json_style": "plain"},
        {"fields": ["id", "id", "sku=items[*].sku", "ship", "t:String=total"]},
        {"fields": ["id", {"path": "items[].sku", "indexed-values": "*"}], "drop_empty": True},
        {"fields": ["id", "coupon", "n:Integer=coupon"], "field_error": "skip"},
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_lazy_frame_gives_what_an_eager_one_does(rowmill, pl, options):
    whole = rowmill.read(ORDERS, **options).to_polars()
    lazy = rowmill.scan_polars(ORDERS, **options)
    rng = random.Random(1)

    assert lazy.collect().equals(whole)
    assert lazy.select(pl.len()).collect().item() == whole.height
    for name in whole.columns:
        names = [name, *(each for each in whole.columns if each != name and rng.random() < 0.3)]
        test = pl.col(rng.choice(whole.columns)).hash() % 2 == 0
        for query in (
            lambda frame, names=names: frame.select(names[0]),
            lambda frame, names=names: frame.select(names).head(3),
            lambda frame, names=names, test=test: frame.filter(test).select(names).head(3),
            lambda frame, names=names, test=test: frame.head(7).filter(test).select(names),
        ):
            assert query(lazy).collect().equals(query(whole)), names


def test_a_lazy_frame_decodes_only_what_is_asked_for(rowmill):
    schema = record(n="long", s="string")
    data = header(schema) + block(1, b"\x02\x02a") + block(1, b"\x04\x02\xff")
    for fields in (None, ["n", "s"]):
        lazy = rowmill.scan_polars(data, fields)

        assert lazy.select("n").collect()["n"].to_list() == [1, 2]
        assert lazy.head(1).collect().rows() == [(1, "a")]
        with pytest.raises(Exception, match="UTF-8"):
            lazy.collect()


def test_a_lazy_frame_over_changing_schemas_and_a_pipe(rowmill):
    files = [
        container(NUMBERS, numbers(1)),
        container(record(n="long", s="int"), [{"n": 2, "s": 3}]),
    ]
    assert rowmill.scan_polars(files).select("s").collect()["s"].to_list() == [None, 3]
    assert rowmill.scan_polars(Pipe(files[1])).select("s").head(1).collect().item() == 3


def test_forms_of_messages(rowmill, pa, pl, tmp_path):
    messages = [None if n % 7 == 3 else encode("long", n) for n in range(10_000)]
    expected = [None if n % 7 == 3 else n for n in range(10_000)]
    (tmp_path / "s.avsc").write_text(json.dumps(NUMBERS))
    column = pa.array(messages)

    for given in (messages, iter(messages), column, pl.Series(messages)):
        rows = rowmill.decode(given, schema=NUMBERS)
        assert rows.to_arrow()["n"].to_pylist() == pa.table(rows)["n"].to_pylist() == expected
    for schema in (json.dumps(NUMBERS), tmp_path / "s.avsc", str(tmp_path / "s.avsc")):
        rows = rowmill.decode(pa.chunked_array([column[:5], column[5:]]), schema=schema)
        assert rows.to_arrow()["n"].to_pylist() == expected
    assert rowmill.decode([], schema=NUMBERS).to_arrow().shape == (0, 1)
    texts = rowmill.decode(['{"n": 1}'], schema=NUMBERS, format="json-datum")
    assert texts.to_arrow().to_pylist() == numbers(1)


def test_messages_in_a_table_and_a_stream(rowmill, pa):
    table = pa.table({"key": ["a"], "value": [b"\x02"]})
    rows = rowmill.decode(
        table.to_reader(), schema=NUMBERS, source_field="value", pass_through=True
    )

    assert rows.to_arrow().to_pylist() == [{"key": "a", "value": b"\x02", "n": 1}]
    with pytest.raises(rowmill.Error, match="only once"):
        rows.to_arrow()


def test_messages_with_a_registry(rowmill, registry, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    old = registry.register("t", NUMBERS)
    new = registry.register("t", record(n="long", s="string"))
    messages = [confluent(new, b"\x04\x02x"), None, confluent(old, b"\x02")]

    rows = rowmill.decode(messages, registry=registry.url).to_polars().rows()
    assert rows == [(2, "x"), (None, None), (1, None)]


def test_bad_messages(rowmill):
    with pytest.raises(rowmill.DataError, match="row 2"):
        rowmill.decode([b"\x02", b"\x80"], schema=NUMBERS).to_arrow()
    with pytest.raises(TypeError, match="put it in a list"):
        rowmill.decode(b"\x02", schema=NUMBERS)
    with pytest.raises(TypeError, match="not int"):
        rowmill.decode([1], schema=NUMBERS)
    with pytest.raises(rowmill.SettingsError, match="needs a schema"):
        rowmill.decode([b"\x02"])


def test_writing_each_of_arrows_types(rowmill, pa, tmp_path):
    noon = datetime(2024, 2, 29, 12, tzinfo=UTC)
    long_text = "more than twelve bytes"
    cases = [
        (pa.bool_(), True),
        *[(kind, 127) for kind in (pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.int32())],
        (pa.uint32(), 2**32 - 1),
        (pa.int64(), -(2**63)),
        (pa.uint64(), 2**64 - 1),
        *[(kind, -0.5) for kind in (pa.float16(), pa.float32(), pa.float64())],
        *[(kind, long_text) for kind in (pa.string(), pa.large_string(), pa.string_view())],
        *[(kind, b"\xff\0") for kind in (pa.binary(), pa.large_binary(), pa.binary_view())],
        (pa.binary(2), b"ab"),
        *[(kind(9, 2), Decimal("-1.25")) for kind in (pa.decimal32, pa.decimal64, pa.decimal128)],
        (pa.decimal256(50, 1), Decimal("-0.1")),
        *[(kind, date(1969, 12, 31)) for kind in (pa.date32(), pa.date64())],
        *[(kind, time(1, 2, 3)) for kind in (pa.time32("s"), pa.time64("us"), pa.time64("ns"))],
        *[(pa.timestamp(unit, "Asia/Tokyo"), noon) for unit in ("s", "ms", "us")],
        *[(kind(pa.int32()), [1, None]) for kind in (pa.list_, pa.large_list, pa.list_view)],
        (pa.list_(pa.string(), 2), ["a", None]),
        (pa.map_(pa.string(), pa.list_(pa.int8())), {"k": [1], "": None}),
        (pa.struct({"a": pa.struct({"b": pa.int8()})}), {"a": None}),
        (pa.dictionary(pa.int8(), pa.string()), "word"),
        (pa.run_end_encoded(pa.int16(), pa.string()), "run"),
        (pa.null(), None),
    ]
    columns = {f"c{n}": pa.array([v, None, v] * 3, kind) for n, (kind, v) in enumerate(cases)}
    columns["u"] = pa.UnionArray.from_sparse(
        pa.array([0, 0, 1] * 3, pa.int8()), [pa.array([7, None, 0] * 3), pa.array(["x"] * 9)]
    )
    rowmill.write(pa.table(columns).slice(3, 3), tmp_path / "a.avro")

    values = {f"c{n}": value for n, (_, value) in enumerate(cases)}
    assert records_of(tmp_path / "a.avro") == [
        {**values, "u": 7},
        dict.fromkeys(columns),
        {**values, "u": "x"},
    ]


def test_writing_what_each_library_gives(rowmill, pa, tmp_path):
    rows = rowmill.read(ORDERS)
    table = rows.to_arrow()
    relation = load("duckdb").from_arrow(table)

    for data in (rows, table, table.to_reader(), rows.to_polars(), rows.to_pandas(), relation):
        rowmill.write(data, tmp_path / "${a}.avro", codec="snappy")
        assert records_of(tmp_path / "${a}.avro") == records_of(ORDERS)
    rowmill.write(pa.record_batch({"n": [1]}), tmp_path / "b.avro", schema=NUMBERS)
    with DataFileReader((tmp_path / "b.avro").open("rb"), DatumReader()) as written:
        assert (json.loads(written.schema), list(written)) == (NUMBERS, numbers(1))


def test_a_write_that_fails_leaves_no_file(rowmill, pa, tmp_path):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise ValueError("the source broke")

    stream = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())
    with pytest.raises(rowmill.Error, match="the source broke"):
        rowmill.write(stream, tmp_path / "a.avro")
    with pytest.raises(rowmill.Error, match="row 2, column n: it is null"):
        rowmill.write(pa.table({"n": [1, None]}), tmp_path / "a.avro", schema=NUMBERS)
    with pytest.raises(rowmill.SettingsError, match="d: .*durations"):
        rowmill.write(pa.table({"d": pa.array([1], pa.duration("s"))}), tmp_path / "a.avro")
    with pytest.raises(TypeError, match="Arrow stream, not list"):
        rowmill.write(numbers(1), tmp_path / "a.avro")
    assert os.listdir(tmp_path) == []
