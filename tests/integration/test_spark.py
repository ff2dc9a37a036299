"""The Spark data source, on a cluster of two executors on loopback."""

import json
import os
from datetime import date
from decimal import Decimal
from unittest.mock import patch

import pytest
from avro_bytes import array, block, container, decimal, encode, header, logical, mapping, record
from integration.python_package import BARE, ORDER_FIELDS, PYTHON, blocks_of, load, write_orders
from support import EXAMPLES

ORDERS = str(EXAMPLES / "orders.avro")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The driver's working folder."""
    folder = tmp_path_factory.mktemp("spark")
    (folder / "data").symlink_to(EXAMPLES.parent)
    return folder


@pytest.fixture(scope="module")
def spark(folder):
    pyspark = load("pyspark")
    # Spark keeps its executors' files in its home.
    home = folder / "home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(f"{pyspark.__path__[0]}/{name}")
    (home / "RELEASE").touch()
    env = {
        **BARE,
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": str(PYTHON),
        "PYSPARK_DRIVER_PYTHON": str(PYTHON),
        # Nothing runs for long enough to repay more compiling.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.task.maxFailures": "1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
    }
    with patch.dict(os.environ, env, clear=True), pytest.MonkeyPatch.context() as patches:
        patches.chdir(folder)
        session = load("pyspark.sql").SparkSession.builder.config(map=settings).getOrCreate()
    jvm = session.sparkContext._gateway.proc
    yield session
    session.stop()
    jvm.stdin.close()
    jvm.wait(60)


def read(spark, source, **options):
    return spark.read.format("rowmill").options(**options).load(source)


def rows_of(frame):
    return [tuple(row) for row in frame.collect()]


def test_the_nested_workload_on_two_executors(spark, tmp_path):
    path = tmp_path / "orders.avro"
    expected = write_orders(path)
    split_size = -(-path.stat().st_size // 12)
    frame = read(spark, str(path), fields=json.dumps(ORDER_FIELDS), split_size=split_size)
    executor = "reflect('java.lang.System', 'getProperty', 'user.dir')"

    rows = rows_of(frame.selectExpr("*", "spark_partition_id()", executor))
    assert [row[:-2] for row in rows] == expected
    assert {row[-2] for row in rows} == set(range(12))
    assert len({row[-1] for row in rows}) == 2


def test_files_of_different_schemas_share_their_columns(spark, tmp_path):
    first = record(n="int", x="float", mixed="long")
    second = record(n="long", x="double", mixed=array("int"), more="string")
    files = {
        "a.avro": container(first, [{"n": 1, "x": 1.1, "mixed": 7}]),
        "b.avro": container(second, [{"n": 2**40, "x": 0.1, "mixed": [1], "more": "m"}]),
        "c.avro": container(first),
        "_SUCCESS": b"",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    frame = read(spark, str(tmp_path), split_size=200, flatten=True)
    assert frame.dtypes == [
        ("n", "bigint"),
        ("x", "double"),
        ("mixed", "string"),
        ("more", "string"),
    ]
    assert rows_of(frame) == [(1, 1.1, "7", None), (2**40, 0.1, "[1]", "m")]


def test_types(spark, tmp_path):
    cases = [
        ("int", 1, "int", 1),
        ("float", 0.5, "float", 0.5),
        ("boolean", True, "boolean", True),
        ("bytes", b"\xff", "binary", b"\xff"),
        (decimal(38, 2), -125, "decimal(38,2)", Decimal("-1.25")),
        (decimal(50, 9), -1, "string", "-0.000000001"),
        (logical("int", "date"), 1, "date", date(1970, 1, 2)),
        (logical("int", "time-millis"), 1, "string", "00:00:00.001"),
        (logical("long", "time-micros"), 1, "string", "00:00:00.000001"),
        (logical("long", "timestamp-nanos"), 2**62 + 1, "bigint", 2**62 + 1),
        (logical("long", "timestamp-millis"), 1, "timestamp", "1970-01-01 00:00:00.001"),
        (
            logical("long", "local-timestamp-micros"),
            1,
            "timestamp_ntz",
            "1970-01-01 00:00:00.000001",
        ),
    ]
    schema = record(**{f"c{n}": ["null", case[0]] for n, case in enumerate(cases)})
    values = {f"c{n}": case[1] for n, case in enumerate(cases)}
    (tmp_path / "a.avro").write_bytes(container(schema, [values, dict.fromkeys(values)]))

    frame = read(spark, str(tmp_path), timezone="Asia/Tokyo")
    assert [kind for _, kind in frame.dtypes] == [case[2] for case in cases]
    shown = [f"string({name})" if "timestamp" in kind else name for name, kind in frame.dtypes]
    assert rows_of(frame.selectExpr(*shown)) == [
        tuple(case[3] for case in cases),
        (None,) * len(cases),
    ]


def test_nested_types(spark, tmp_path):
    time = logical("int", "time-millis")
    schema = record(
        r=["null", record("In", t=time, d=decimal(50, 9))],
        a=array(["null", array(time)]),
        m=["null", mapping(logical("long", "timestamp-nanos"))],
        u=["int", "string"],
        next=["null", "R"],
    )
    last = {"r": None, "a": [], "m": None, "u": "x", "next": None}
    first = {"r": {"t": 1, "d": -1}, "a": [None, [2]], "m": {"k": 3}, "u": 4, "next": last}
    (tmp_path / "a.avro").write_bytes(container(schema, [first, last]))

    frame = read(spark, str(tmp_path))
    assert frame.schema.simpleString() == (
        "struct<r:struct<t:string,d:string>,a:array<array<string>>,m:map<string,bigint>,"
        "u:struct<int:int,string:string>,next:string>"
    )
    one, other = rows_of(frame)
    assert one[:3] == (("00:00:00.001", "-0.000000001"), [None, ["00:00:00.002"]], {"k": 3})
    assert (one[3], json.loads(one[4])) == ((4, None), last)
    assert other == (None, [], None, (None, "x"), None)


def test_a_frames_filter_does_not_reach_its_next_query(spark):
    spark.conf.set("spark.sql.python.filterPushdown.enabled", True)
    frame = read(spark, ORDERS, where="id <= ${last}", variables='{"last": 1003}', fields='["id"]')

    assert rows_of(frame.where("id = 1002")) == [(1002,)]
    assert rows_of(frame) == [(1001,), (1002,), (1003,)]


def test_files_of_datums_are_not_cut(spark, tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(b"".join(encode("long", n) for n in range(100)))
    sources = [str(tmp_path / name) for name in "ab"]

    frame = read(spark, sources, format="binary-datum", schema_text='"long"', split_size=10)
    assert rows_of(frame) == [(n,) for n in range(100)] * 2


def test_damage_fails_the_job_unless_it_is_skipped(spark, tmp_path):
    good = block(1, encode("long", 1))
    (tmp_path / "a.avro").write_bytes(header("long") + good + block(2, b"\x02") + good)

    with pytest.raises(Exception, match=r"a\.avro: block 2 at byte \d+"):
        read(spark, str(tmp_path)).collect()
    assert rows_of(read(spark, str(tmp_path), on_error="skip")) == [(1,), (1,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fields": '["ship.cty"]'}, "city"),
        ({"fields": "id"}, "fields: 'id' is not JSON"),
        ({"limit": "5"}, "limit would apply to each split"),
        ({"split-size": "1M"}, "split-size: '1M' is not a whole number"),
    ],
)
def test_wrong_options(options, message):
    source = load("rowmill.spark").RowmillDataSource({"path": ORDERS, **options})

    with pytest.raises(load("rowmill").SettingsError, match=message):
        source.schema()


def test_small_files_are_grouped(tmp_path):
    for n in range(20):
        (tmp_path / f"{n:02}.avro").write_bytes(container("long", [n]))
    options = {"path": str(tmp_path), "split-size": "1000000"}
    source = load("rowmill.spark").RowmillDataSource(options)
    reader = source.reader(source.schema())

    parts = [[batch[0].to_pylist() for batch in reader.read(each)] for each in reader.partitions()]
    assert [sum(part, []) for part in parts] == [list(range(n, n + 4)) for n in range(0, 20, 4)]


def test_the_manuals_example(spark):
    (example,) = [each for each in blocks_of("python.md", "python") if "spark" in each]
    names = {"spark": spark}
    exec(example, names)

    assert rows_of(names["items"].limit(2)) == [(1001, "SENCHA", 2), (1001, "MUG", 1)]
