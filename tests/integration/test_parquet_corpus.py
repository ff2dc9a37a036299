"""Every valid public file as Parquet. pyarrow must read the values that Avro's Java library gives
for the original, and DuckDB and Spark those that pyarrow reads."""

import csv
import ctypes
import gzip
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
from integration.python_package import PYTHON, call, load_requirement
from support import TOP, rowmill, shared

INDEX = TOP.parent / "shared/corpus/index.tsv"
ROWS = csv.DictReader(INDEX.read_text().splitlines(), delimiter="\t") if INDEX.exists() else []
VALID = [row["file"] for row in ROWS if row["kind"] == "valid"]

# What Parquet cannot hold: the partition of a table that has none, and a time of 24:00.
EMPTY_RECORD = "field “data_file.partition”: Parquet has no record without fields"
REFUSED = {
    **{
        f"duckdb-duckdb-avro/{name}.avro": EMPTY_RECORD
        for name in (
            "10eaca8a-1e1c-421e-ad6d-b232e5ee23d3-m0",
            "10eaca8a-1e1c-421e-ad6d-b232e5ee23d3-m1",
            "23f9dbea-1e7f-4694-a82c-dc3c9a94953e-m0",
            "4551fe85-feb8-43ec-8408-730e593c8b12-m0",
            "cf3d0be5-cf70-453d-ad8f-48fdc412e608-m0",
        )
    },
    "duckdb-duckdb-avro/time_millis.avro": "ts: 24:00:00.000 is out of the range",
}
HELD = pytest.mark.parametrize("name", [name for name in VALID if name not in REFUSED])
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
LOGICAL_KINDS = {"time": "time", "timestamp": "instant", "local-timestamp": "local"}
LOGICAL_UNITS = {"millis": "ms", "micros": "us", "nanos": "ns"}


@pytest.fixture(scope="module")
def pa():
    load_requirement("pyarrow.parquet")
    return load_requirement("pyarrow")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The Parquet file of each name."""
    folder = tmp_path_factory.mktemp("parquet")
    paths = {name: folder / f"{n}.parquet" for n, name in enumerate(VALID) if name not in REFUSED}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: rowmill("read", shared("corpus") / n, "-o", paths[n]), paths))
    return paths


def plain(pa, scalar):
    """A value in terms that no library's choice of width or unit changes."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if isinstance(kind, pa.BaseExtensionType):
        return plain(pa, scalar.value)
    if pa.types.is_struct(kind):
        return {field.name: plain(pa, scalar[i]) for i, field in enumerate(kind)}
    if pa.types.is_map(kind):
        return {pair[0].as_py(): plain(pa, pair[1]) for pair in scalar.values}
    if pa.types.is_list(kind):
        return [plain(pa, item) for item in scalar.values]
    if pa.types.is_date(kind):
        return ("date", scalar.value)
    if pa.types.is_temporal(kind):
        word = "time" if pa.types.is_time(kind) else "instant" if kind.tz else "local"
        return (word, scalar.value * NANOSECONDS[kind.unit])
    # The expected values have no negative zero, which adding zero removes.
    return (scalar.as_py() + 0.0).hex() if pa.types.is_floating(kind) else scalar.as_py()


def columns_of(pa, table):
    return {name: [plain(pa, each) for each in table[name]] for name in table.column_names}


def shortest(number):
    """Where a float shares a column with doubles, it is the double of its shortest digits."""
    candidates = (float(f"{number:.{n}g}") for n in range(1, 10))
    return next((each for each in candidates if ctypes.c_float(each).value == number), number)


class Java:
    """Turns Java's JSON encoding of a value into the terms of plain()."""

    def __init__(self, pa, schema):
        self.pa = pa
        self.named = {}
        self.root = self.link(schema, "")

    def link(self, schema, space):
        """The schema with each type as a dictionary, its label in a union, and no references."""
        if isinstance(schema, list):
            return {"type": "union", "branches": [self.link(each, space) for each in schema]}
        if isinstance(schema, str):
            found = self.named.get(f"{space}.{schema}") or self.named.get(schema)
            return found or {"type": schema, "label": schema}
        if schema["type"] not in ("record", "error", "enum", "fixed", "array", "map"):
            inner = self.link(schema["type"], space)
            return inner if "name" in inner or "branches" in inner else {**schema, **inner}
        linked = {**schema, "label": schema["type"]}
        if schema["type"] not in ("array", "map"):
            name, space = schema["name"], schema.get("namespace", space) or ""
            linked["label"] = name if "." in name or not space else f"{space}.{name}"
            space = linked["label"].rpartition(".")[0]
            self.named[linked["label"]] = linked
        if "fields" in schema:
            linked["fields"] = {f["name"]: self.link(f["type"], space) for f in schema["fields"]}
        elif schema["type"] in ("array", "map"):
            linked["items"] = self.link(schema.get("items") or schema["values"], space)
        return linked

    def row(self, value, columns):
        """The records of a root union stand side by side."""
        if columns.names == ["field0"]:
            return {"field0": self.value(self.root, value, columns.field(0))}
        row = dict.fromkeys(columns.names)
        if value and "@type" in row:
            row["@type"] = next(iter(value)).rpartition(".")[2]
        root = self.pa.field("root", self.pa.struct(columns))
        return row | (self.value(self.root, value, root) or {})

    def value(self, schema, value, field):
        """`field` is Arrow's, and None inside JSON text."""
        kind = field and field.type
        if value is None:
            return None
        if isinstance(kind, self.pa.JsonType):
            return json.dumps(self.value(schema, value, None), separators=(",", ":"))
        if schema["type"] == "union":
            return self.branch(schema, value, field)
        if "fields" in schema:
            return {
                name: self.value(inner, value[name], kind and kind.field(name))
                for name, inner in schema["fields"].items()
            }
        if schema["type"] == "array":
            return [self.value(schema["items"], each, kind and kind.value_field) for each in value]
        if schema["type"] == "map":
            item = kind and kind.item_field
            return {key: self.value(schema["items"], each, item) for key, each in value.items()}
        return value if field is None else self.single(schema, value, kind)

    def branch(self, schema, value, field):
        [(label, inner)] = value.items()
        branches = [each for each in schema["branches"] if each["type"] != "null"]
        [index] = [i for i, each in enumerate(branches) if each["label"] == label]
        if field is None or b"rowmill.union" not in (field.metadata or {}):
            return self.value(branches[index], inner, field)
        return {
            member.name: self.value(branches[i], inner, member) if i == index else None
            for i, member in enumerate(field.type)
        }

    def single(self, schema, value, kind):
        logical = schema.get("logicalType", "")
        if schema["type"] in ("bytes", "fixed"):
            value = value.encode("latin-1")
        if schema["type"] == "float":
            value = ctypes.c_float(float(value)).value
            return (shortest(value) if kind == self.pa.float64() else value).hex()
        if schema["type"] == "double":
            return float(value).hex()
        if logical == "decimal":
            return Decimal(f"{int.from_bytes(value, 'big', signed=True)}e-{schema.get('scale', 0)}")
        if logical == "uuid" and schema["type"] == "fixed":
            return str(uuid.UUID(bytes=value))
        if logical == "duration":
            counts = (int.from_bytes(value[at : at + 4], "little") for at in (0, 4, 8))
            return "P{}M{}DT{}.{:03}S".format(
                next(counts), next(counts), *divmod(next(counts), 1000)
            )
        if logical == "date":
            return ("date", value)
        word, _, unit = logical.rpartition("-")
        if unit in LOGICAL_UNITS and word in LOGICAL_KINDS:
            return (LOGICAL_KINDS[word], value * NANOSECONDS[LOGICAL_UNITS[unit]])
        return value


@HELD
def test_pyarrow_reads_javas_values(pa, written, name):
    source = shared("corpus") / name
    table = pa.parquet.read_table(written[name])
    java = Java(pa, json.loads(rowmill("info", source, "--json").out)["schema"])
    records = map(json.loads, gzip.decompress(Path(f"{source}.jsonl.gz").read_bytes()).splitlines())
    columns = columns_of(pa, table)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert rows == [java.row(each, table.schema) for each in records]


@HELD
def test_duckdb_reads_the_same(pa, written, name):
    duckdb = load_requirement("duckdb")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        theirs = connection.read_parquet(str(written[name])).to_arrow_table()
    table = pa.parquet.read_table(written[name])
    # DuckDB reads a decimal of over 38 digits as a double.
    for wide in [field.name for field in table.schema if pa.types.is_decimal256(field.type)]:
        assert theirs[wide].to_pylist() == pytest.approx(list(map(float, table[wide].to_pylist())))
        table, theirs = table.drop_columns(wide), theirs.drop_columns(wide)
    assert columns_of(pa, theirs.rename_columns(table.column_names)) == columns_of(pa, table)


@pytest.fixture(scope="module")
def read_by_spark(pa, written):
    folder = next(iter(written.values())).parent
    env = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": PYTHON,
        # Nothing runs for long enough to repay more compiling.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    script = Path(__file__).with_name("spark_reads_parquet.py")
    call("env", *(f"{k}={v}" for k, v in env.items()), PYTHON, script, folder, cwd=folder)


@HELD
def test_spark_reads_the_same(pa, written, read_by_spark, name):
    spark_has = load_requirement("integration.spark_reads_parquet").spark_has
    table = pa.parquet.read_table(written[name])
    table = table.select([field.name for field in table.schema if spark_has(field.type)])
    if table.num_columns == 0:
        pytest.skip("Spark has none of its types")
    theirs = pa.ipc.open_file(written[name].with_suffix(".spark")).read_all()
    assert columns_of(pa, theirs) == columns_of(pa, table)


@pytest.mark.parametrize("name", REFUSED)
def test_the_message_names_what_parquet_cannot_hold(tmp_path, name):
    result = rowmill("read", shared("corpus") / name, "-o", tmp_path / "a.parquet", status=None)
    assert (result.status in (1, 2), list(tmp_path.iterdir())) == (True, [])
    assert REFUSED[name] in result.err
