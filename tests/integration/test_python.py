"""The Python package, with pyarrow, Polars and DuckDB as its consumers."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import threading
import warnings
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from avro_bytes import (
    array,
    block,
    container,
    decimal,
    encode,
    enum,
    fixed,
    header,
    logical,
    mapping,
    record,
)
from integration.python_package import (
    BARE,
    ORDER_FIELDS,
    PYTHON,
    blocks_of,
    call,
    load,
    write_orders,
)
from support import EXAMPLES, shared

NUMBERS = record(n="long")


@pytest.fixture(scope="module")
def rowmill():
    return load("rowmill")


@pytest.fixture(scope="module")
def pa():
    return load("pyarrow")


def with_pyarrow(rows):
    table = load("pyarrow").table(rows)
    table.validate(full=True)
    return list(zip(*table.to_pydict().values(), strict=True))


def with_polars(rows):
    return load("polars").DataFrame(rows).rows()


def with_duckdb(avro_rows):
    with load("duckdb").connect() as connection:
        return connection.sql("SELECT * FROM avro_rows").fetchall()


each_consumer = pytest.mark.parametrize("consume", [with_pyarrow, with_polars, with_duckdb])


def write(path, schema, *blocks):
    path.write_bytes(container(schema, *blocks))
    return path


def numbers(*values):
    return [{"n": n} for n in values]


@pytest.fixture
def damaged(tmp_path):
    path = tmp_path / "damaged.avro"
    good = block(1, encode(NUMBERS, {"n": 1}))
    path.write_bytes(header(NUMBERS) + good + block(2, b"\x02") + good)
    return path


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


@each_consumer
def test_the_nested_workload_any_number_of_times(rowmill, tmp_path, consume):
    expected = write_orders(tmp_path / "orders.avro")
    rows = rowmill.read(tmp_path / "orders.avro", ORDER_FIELDS)

    assert consume(rows) == expected
    assert consume(rows) == expected


def test_exact_types(rowmill, pa, tmp_path):
    noon = datetime(2024, 2, 29, 12, tzinfo=UTC)
    millis = int(noon.timestamp()) * 1000
    cases = [
        ("int", -(2**31), pa.int32(), -(2**31)),
        ("long", 2**63 - 1, pa.int64(), 2**63 - 1),
        ("float", 0.5, pa.float32(), 0.5),
        ("double", 0.1, pa.float64(), 0.1),
        ("boolean", True, pa.bool_(), True),
        ("string", "京\0都", pa.string(), "京\0都"),
        ("bytes", b"\xff\0", pa.binary(), b"\xff\0"),
        (fixed("F", 2), b"ab", pa.binary(), b"ab"),
        (enum("E", "A", "B"), "B", pa.string(), "B"),
        (array("int"), [1, 2], pa.list_(pa.int32()), [1, 2]),
        (mapping("int"), {"k": 1}, pa.map_(pa.string(), pa.int32()), [("k", 1)]),
        (record("In", s="string"), {"s": ""}, pa.struct({"s": pa.string()}), {"s": ""}),
        (decimal(38, 2), -(10**37), pa.decimal128(38, 2), Decimal("-1e35")),
        (decimal(76, 70), -1, pa.decimal256(76, 70), Decimal("-1e-70")),
        (decimal(80, 1), 10**79, pa.string(), "1" + "0" * 78 + ".0"),
        (logical("int", "date"), -1, pa.date32(), date(1969, 12, 31)),
        (logical("int", "time-millis"), 1, pa.time32("ms"), time(microsecond=1000)),
        (logical("long", "time-micros"), 1, pa.time64("us"), time(microsecond=1)),
    ]
    for name, unit, factor in [("millis", "ms", 1), ("micros", "us", 1000), ("nanos", "ns", 10**6)]:
        for prefix, zone in [("", "UTC"), ("local-", None)]:
            kind = logical("long", f"{prefix}timestamp-{name}")
            moment = noon if zone else noon.replace(tzinfo=None)
            cases.append((kind, millis * factor, pa.timestamp(unit, zone), moment))
    schema = record(**{f"c{n}": ["null", case[0]] for n, case in enumerate(cases)})
    values = {f"c{n}": case[1] for n, case in enumerate(cases)}
    path = write(tmp_path / "types.avro", schema, [values, dict.fromkeys(values)] * 40)

    table = pa.table(rowmill.read(path))
    table.validate(full=True)
    for column, (_, _, kind, value) in zip(table.columns, cases, strict=True):
        assert column.equals(pa.chunked_array([[value, None] * 40], kind)), kind


@pytest.mark.parametrize(("zone", "label"), [("Asia/Tokyo", "Asia/Tokyo"), ("UTC+9", "+09:00")])
def test_the_zone_labels_instants(rowmill, pa, tmp_path, zone, label):
    path = write(tmp_path / "a.avro", logical("long", "timestamp-millis"), [0])
    (column,) = pa.table(rowmill.read(path, timezone=zone)).columns

    assert column.type == pa.timestamp("ms", label)
    assert column[0].as_py().isoformat() == "1970-01-01T09:00:00+09:00"


def test_pyarrow_knows_every_zone_that_is_accepted(rowmill, pa, tmp_path):
    path = write(tmp_path / "a.avro", logical("long", "timestamp-millis"), [0])
    hours = {"Z": 0, "z": 0, "utc": 0, "": 0, "+0": 0, "GMT-0": 0, "-00:00": 0, "GMT0": 0}
    hours |= {"Zulu": 0, "+2": 2, "gmt+0530": 5.5, "-19:30": -19.5, "EST5EDT": -5, "Etc/GMT+5": -5}
    for zone, expected in hours.items():
        (column,) = pa.table(rowmill.read(path, timezone=zone)).columns
        (wall,) = load("pyarrow.compute").local_timestamp(column).cast("int64").to_pylist()
        assert wall == expected * 3_600_000, zone
        assert column[0].as_py().utcoffset().total_seconds() == expected * 3600, zone
    with pytest.raises(rowmill.SettingsError, match="not a time zone"):
        rowmill.read(path, timezone="XST5XDT")


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        (logical("int", "time-millis"), [0, 86_399_999], [86_400_000, -1]),
        (logical("long", "time-micros"), [0, 86_399_999_999], [86_400_000_000, -1]),
        *[
            (decimal(n, 2), [10**n - 1, 1 - 10**n, 0, -1], [10**n, -(10**n), -(2**bits)])
            for n, bits in [(4, 64), (19, 64), (20, 127), (38, 127), (39, 192), (76, 255)]
        ],
    ],
)
def test_values_that_their_arrow_type_forbids(rowmill, tmp_path, kind, good, bad):
    path = write(tmp_path / "a.avro", record(n=kind), numbers(*bad, *good))
    kept = with_pyarrow(rowmill.read(write(tmp_path / "b.avro", record(n=kind), numbers(*good))))
    assert (None,) not in kept

    with pytest.warns(rowmill.DataWarning, match=f"n: {len(bad)} values .* became null"):
        assert with_pyarrow(rowmill.read(path, field_error="null")) == [(None,)] * len(bad) + kept
    with pytest.warns(rowmill.DataWarning, match="left out"):
        assert with_pyarrow(rowmill.read(path, field_error="skip")) == kept
    with pytest.raises(ValueError, match="n: .* is out of the range.*field-error set to `null`"):
        with_pyarrow(rowmill.read(path))
    assert (None,) not in with_pyarrow(rowmill.read(path, ["n:String=n"]))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_other_writers_files_give_valid_arrays(rowmill, pa):
    n_tables = 0
    for path in sorted(shared("").rglob("*.avro")):
        try:
            table = pa.table(rowmill.read(path, on_error="skip", field_error="null"))
        except rowmill.Error:
            continue
        table.validate(full=True)
        n_tables += 1
    assert n_tables > 20


def test_forms_of_fields(rowmill, pa):
    def first(fields, **options):
        return pa.table(rowmill.read(EXAMPLES / "orders.avro", fields, **options)).to_pylist()[0]

    line = {"name": "n", "path": "items[]", "indexed-values": "1", "type": "String"}
    assert first("id") == {"id": 1001}
    assert first(["id", "zip:Integer=ship.zip"], limit=1) == {"id": 1001, "zip": 1100}
    assert first({"sku": "items[${n}].sku"}, variables={"n": 1}) == {"sku": "MUG"}
    assert json.loads(first([line])["n"])["sku"] == "MUG"


def test_forms_of_sources(rowmill, tmp_path):
    odd = write(tmp_path / os.fsdecode(b"${a} \xff.avro"), NUMBERS, numbers(1))
    plain = write(tmp_path / "b.avro", record(n="int", more="string"), [{"n": 2, "more": "x"}])
    schema = tmp_path / "${s}.avsc"
    schema.write_text(json.dumps(NUMBERS))

    for source in (tmp_path / "*.avro", [odd, str(plain)], (each for each in (odd, plain))):
        assert with_pyarrow(rowmill.read(source)) == [(1, None), (2, "x")]
    assert with_pyarrow(rowmill.read(plain, schema=schema)) == [(2,)]
    assert with_pyarrow(pickle.loads(pickle.dumps(rowmill.read(odd)))) == [(1,)]
    assert rowmill.read(plain).types == {"n": "Integer", "more": "String"}
    with pytest.raises(TypeError, match="not int"):
        rowmill.read(1)


@each_consumer
def test_no_rows(rowmill, tmp_path, consume):
    assert consume(rowmill.read(write(tmp_path / "a.avro", NUMBERS))) == []


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"source": "missing.avro"}, "Error", "^missing.avro: No such file"),
        ({"source": EXAMPLES / "orders.avsc"}, "DataError", "this is JSON"),
        ({"source": []}, "SettingsError", "nothing to read"),
        ({"fields": ["ship.cty"]}, "SettingsError", "city"),
        ({"fields": ["a:Lnog=id"]}, "SettingsError", "Integer"),
        ({"on_eror": "skip"}, "SettingsError", "on-error"),
        ({"timezone": "Mars"}, "SettingsError", "^timezone: "),
        ({"threads": -1}, "SettingsError", "^threads: "),
    ],
)
def test_faults_that_opening_finds(rowmill, options, kind, message):
    with pytest.raises(rowmill.Error, match=message) as caught:
        rowmill.read(**{"source": EXAMPLES / "orders.avro", **options})
    assert caught.type is getattr(rowmill, kind)


@each_consumer
def test_damage_is_an_exception(rowmill, damaged, consume):
    with pytest.raises(Exception, match=r"damaged\.avro: block 2 at byte \d+"):
        consume(rowmill.read(damaged))


@each_consumer
def test_skipped_damage_is_a_warning(rowmill, damaged, consume):
    with pytest.warns(rowmill.DataWarning) as caught:
        assert consume(rowmill.read(damaged, on_error="skip")) == [(1,), (1,)]
    assert "block 2" in str(caught[0].message)
    assert "lost 2 records" in str(caught[-1].message)


@each_consumer
def test_a_filter_can_make_a_warning_fail_the_read(rowmill, damaged, consume):
    with warnings.catch_warnings(), pytest.raises(Exception, match="DataWarning.*block 2"):
        warnings.simplefilter("error", rowmill.DataWarning)
        consume(rowmill.read(damaged, on_error="skip"))


def test_a_source_that_changes_its_columns(rowmill, tmp_path):
    rows = rowmill.read(write(tmp_path / "a.avro", NUMBERS, numbers(1)))
    assert with_pyarrow(rows) == [(1,)]
    write(tmp_path / "a.avro", record(n="string"), numbers("one"))

    with pytest.raises(OSError, match="other columns"):
        with_pyarrow(rows)


def test_batches_outlive_a_stream_that_is_left_early(rowmill, pa, tmp_path):
    path = write(tmp_path / "a.avro", NUMBERS, numbers(*range(5000)))
    stream = pa.RecordBatchReader.from_stream(rowmill.read([path] * 500))
    batch = stream.read_next_batch()
    del stream

    assert batch["n"].to_pylist() == list(range(len(batch))) != []


@each_consumer
def test_another_thread_runs_while_a_pipe_is_read(rowmill, fifo, consume):
    def feed():
        with fifo.open("wb", buffering=0) as pipe:
            for piece in [header(NUMBERS), *(block(1, encode("long", n)) for n in range(5))]:
                threading.Event().wait(0.03)
                pipe.write(piece)

    threading.Thread(target=feed, daemon=True).start()
    assert consume(rowmill.read(fifo)) == [(n,) for n in range(5)]


INTERRUPTED = """
import os, sys, time, duckdb, polars, pyarrow, rowmill
try:
    try:
        if sys.argv[1] == "opening":
            print(flush=True)
        avro = rowmill.read("-")
        print(flush=True)
        eval(compile(sys.argv[1], "", "eval"))
    except Exception as error:
        # DuckDB takes the signal itself.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt
        for _ in range(100):
            time.sleep(0.01)
except KeyboardInterrupt:
    print("interrupted", flush=True)
# After any interrupted Arrow stream, DuckDB leaves pyarrow's threads to crash as Python ends.
if "duckdb" in sys.argv[1]:
    os._exit(0)
"""


@pytest.mark.parametrize(
    ("use", "flows"),
    [
        ("opening", False),
        ("pyarrow.table(avro)", False),
        ("polars.DataFrame(avro)", False),
        ("pyarrow.table(avro)", True),
        ("duckdb.sql('SELECT sum(n) FROM avro').fetchall()", True),
    ],
)
def test_ctrl_c(rowmill, use, flows):
    with subprocess.Popen(
        [PYTHON, "-c", INTERRUPTED, use],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=BARE,
    ) as child:
        if use != "opening":
            child.stdin.write(header(NUMBERS))
        child.stdout.readline()
        with contextlib.suppress(BrokenPipeError):
            for turn in range(3000):
                if turn == 50:
                    child.send_signal(signal.SIGINT)
                if child.poll() is not None:
                    break
                child.stdin.write(block(60_000, bytes(60_000)) if flows else b"")
                threading.Event().wait(0.01)
        assert child.wait(10) == 0
        assert child.stdout.read() == b"interrupted\n"


FORKED = """
import os, sys, pyarrow, rowmill
rows = rowmill.read(sys.argv[1])
if os.fork():
    os.wait()
left_open = pyarrow.RecordBatchReader.from_stream(rows)
print(len(left_open.read_next_batch()))
"""


def test_a_fork_and_an_exit_with_a_stream_open(rowmill, tmp_path):
    path = write(tmp_path / "a.avro", NUMBERS, numbers(1))
    assert call(PYTHON, "-c", FORKED, path, timeout=60).split() == ["1", "1"]


def test_the_manuals_examples(rowmill, tmp_path):
    (tmp_path / "data").symlink_to(EXAMPLES.parent)
    examples = [
        each
        for each in blocks_of("python.md", "python")
        if "spark" not in each and "adbc" not in each
    ]
    call(PYTHON, "-c", "\n".join(examples), cwd=tmp_path)

    items = load("pyarrow.parquet").read_table(tmp_path / "items.parquet")
    assert items.to_pylist()[:2] == [{"id": 1001, "sku": "SENCHA"}, {"id": 1001, "sku": "MUG"}]
    assert with_pyarrow(rowmill.read(tmp_path / "cities.avro"))[0] == (1002, "Zürich")
