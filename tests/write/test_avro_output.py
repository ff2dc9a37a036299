"""Avro Output. What it writes is read with python3-avro, and with Avro Input."""

import io
import json
from datetime import date
from decimal import Decimal

import ktr
import pytest
from avro.datafile import DataFileReader
from avro.io import DatumReader
from avro_bytes import CODECS, array, decimal, enum, field, fixed, logical, mapping, record
from random_avro import N_SEEDS, Generator
from support import EXAMPLES, read, rowmill, shared, step, transformation

pytestmark = pytest.mark.filterwarnings("ignore::avro.errors.IgnoredLogicalType")


def load(path):
    """The header's schema and codec, and the records."""
    with DataFileReader(io.BytesIO(path.read_bytes()), DatumReader()) as reader:
        return json.loads(reader.meta["avro.schema"]), reader.codec, list(reader)


def types_of(schema):
    return {each["name"]: each["type"] for each in schema["fields"]}


def copy(lab, schema, values, status=0, rejects=False, flatten=False, **settings):
    """Reads the values with Avro Input, and writes them to out.avro."""
    steps = [
        step("Read", "avro-input", source=[lab.file(schema, values)], flatten=flatten),
        step("Write", "avro-output", file="out.avro", **settings),
    ]
    hops = [{"from": "Read", "to": "Write"}]
    if rejects:
        steps.append(step("Bad", "text-output", file="-", format="jsonl"))
        hops.append({"from": "Write", "to": "Bad", "error": True})
    result = rowmill(
        "run", transformation(lab.folder / "flow.json", *steps, hops=hops), status=status
    )
    assert (lab.folder / "out.avro").exists() == (status == 0)
    return result if status or rejects else load(lab.folder / "out.avro")


@pytest.mark.parametrize("codec", CODECS)
def test_each_codec_over_many_blocks(lab, codec):
    values = [{"n": n, "s": f"row {n} " * 20} for n in range(3000)]
    schema = record(n="long", s="string")
    if codec == "xz":
        # python3-avro has no xz, so only the header and Avro Input can tell.
        copy(lab, schema, values, rejects=True, codec=codec)
    else:
        assert copy(lab, schema, values, codec=codec)[1:] == (codec, values)
    assert read(lab.folder / "out.avro") == values
    info = rowmill("info", lab.folder / "out.avro", "--json").rows[0]
    assert (info["codec"], info["blocks"] > 1) == (codec, True)


def test_a_generated_schema_keeps_each_type(lab):
    times = ["timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-millis"]
    cases = [
        *zip(
            ["boolean", "int", "long", "float", "double"],
            [True, -1, -(2**63), 0.5, 0.1],
            strict=True,
        ),
        ("string", "é\0"),
        ("bytes", b"\0\xff"),
        (decimal(20, 2), -9007199254740993),
        (decimal(90, 3), 10**89),
        (logical("int", "date"), -1),
        (logical("int", "time-millis"), 1),
        (logical("long", "time-micros"), 1),
        *((logical("long", each), -1) for each in times),
    ]
    kinds = {f"c{n}": ["null", kind] for n, (kind, _) in enumerate(cases)}
    values = [dict(zip(kinds, (value for _, value in cases), strict=True)), dict.fromkeys(kinds)]

    schema, _, records = copy(lab, record(**kinds), values, flatten=True)
    assert types_of(schema) == kinds
    assert all(each["default"] is None for each in schema["fields"])
    assert records == load(lab.folder / "data.avro")[2]
    assert read(lab.folder / "out.avro") == read(lab.folder / "data.avro")


def test_to_avro_nests_dotted_names_and_keeps_enums(tmp_path):
    rowmill("read", EXAMPLES / "orders.avro", "--flatten", "-o", tmp_path / "out.avro")
    schema, _, records = load(tmp_path / "out.avro")
    original, _, expected = load(EXAMPLES / "orders.avro")

    assert types_of(schema)["status"][1]["symbols"] == types_of(original)["status"]["symbols"]
    assert [each | {"items": 0} for each in records] == [each | {"items": 0} for each in expected]
    assert read(tmp_path / "out.avro", "--flatten") == read(EXAMPLES / "orders.avro", "--flatten")


def test_datarush_records(lab):
    schema = record(
        d=logical("int", "date"),
        t=logical("int", "time-millis"),
        s=logical("long", "timestamp-micros"),
    )
    assert copy(lab, schema, [{"d": -2, "t": 5, "s": -1}], dates="datarush-records")[2] == [
        {
            "d": {"epochDays": -2},
            "t": {"dayMillis": 5},
            "s": {"epochSecs": -1, "subsecNanos": 999_999_000, "offsetSecs": 0},
        }
    ]


def test_the_field_table(lab):
    lines = [
        {"name": "n", "path": "money.amount", "precision": 6, "scale": 2},
        {"name": "s", "required": True, "if-null": "none"},
    ]
    schema, _, records = copy(
        lab,
        record(n="int", s=["null", "string"], unused="int"),
        [{"n": 12, "s": None, "unused": 0}],
        fields=lines,
        record_name="com.example.Sale",
        save_schema="out.avsc",
    )
    assert records == [{"money": {"amount": Decimal("12.00")}, "s": "none"}]
    assert (schema["name"], types_of(schema)["s"]) == ("com.example.Sale", "string")
    assert json.loads((lab.folder / "out.avsc").read_text()) == schema


def test_a_supplied_schema_goes_whole_into_the_header(lab):
    supplied = record(
        extra=field(logical("int", "date"), default=1, doc="é"),
        n=field("double", aliases=["m"]),
        list=array("int"),
        maybe=["string", "null"],
    )
    text = "// A comment.\n" + json.dumps(supplied)
    schema, _, records = copy(
        lab, record(n="int", list=array("int")), [{"n": 2, "list": [1]}], schema_text=text
    )
    assert schema == supplied
    assert records == [{"extra": date(1970, 1, 2), "n": 2.0, "list": [1], "maybe": None}]


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_random_records_come_back_through_their_own_schema(lab, seed):
    generator = Generator(seed)
    kinds = [generator.schema(0) for _ in range(6)]
    kinds[1:4] = [array(kinds[1]), mapping(kinds[2]), generator.union([kinds[3]])]
    schema = record(
        **{f"f{n}": kind for n, kind in enumerate(kinds[:4])},
        r=record("In", a=kinds[4], b=kinds[5]),
    )
    values = [generator.value(schema) for _ in range(20)]
    assert (
        copy(lab, schema, values, schema_text=json.dumps(schema))[2]
        == load(lab.folder / "data.avro")[2]
    )


@pytest.mark.parametrize(
    ("supplied", "words"),
    [
        (record(n="boolean"), ["n", "boolean"]),
        (record(n="int", other="int"), ["other"]),
        (record(m=["null", "int"]), ["“n”"]),
    ],
)
def test_a_schema_that_cannot_take_the_columns(lab, supplied, words):
    message = copy(lab, record(n="int"), [{"n": 1}], status=2, schema_text=json.dumps(supplied)).err
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("given", "wanted", "good", "bad"),
    [
        ("long", "int", 1, 2**31),
        (["null", "int"], "int", 1, None),
        ("string", enum("E", "A"), "A", "B"),
        ("bytes", fixed("F", 1), b"a", b"ab"),
        (decimal(9, 2), decimal(9, 1), 110, 111),
        (decimal(9, 0), decimal(2, 0), 99, 100),
        (logical("long", "timestamp-micros"), logical("long", "timestamp-millis"), 1000, 1001),
    ],
)
def test_a_value_that_does_not_fit(lab, given, wanted, good, bad):
    arguments = (lab, record(x=given), [{"x": good}, {"x": bad}, {"x": good}])
    text = json.dumps(record(x=wanted))
    assert "row 2, column x: " in copy(*arguments, status=1, schema_text=text).err

    (rejected,) = copy(*arguments, rejects=True, schema_text=text).rows
    assert rejected["error_field"] == "x"
    assert load(lab.folder / "out.avro")[2] == load(lab.folder / "data.avro")[2][::2]


def test_names_that_collide(lab):
    schema = record(**{"a-b": "int", "a b": "int"})
    assert "both give the Avro name a_b" in copy(lab, schema, [], status=2, flatten=True).err


def test_no_rows_give_a_header(lab):
    schema, _, records = copy(lab, record(n="int"), [])
    assert (types_of(schema), records) == ({"n": "int"}, [])


def test_a_failed_run_leaves_the_old_file(lab):
    source = lab.write("cut.avro", (EXAMPLES / "orders.avro").read_bytes()[:-20])
    output = lab.write("out.avro", b"old")
    rowmill("read", source, "-o", output, status=1)
    assert output.read_bytes() == b"old"
    assert len(list(lab.folder.iterdir())) == 2


def test_pdis_step(lab):
    lines = [
        {"path": "id", "name": "n", "type": 2, "nullable": False},
        {"path": "cost", "name": "x", "type": 13, "precision": 5, "scale": 1, "nullable": True},
        {"path": "s", "name": "s", "type": 7, "nullable": False, "default": "none"},
    ]
    output = ktr.step(
        "Write",
        "AvroOutput",
        filename=f"{ktr.HERE}/out.avro",
        compression="SNAPPY",
        namespace="a.b",
        recordName="C",
        fields=ktr.fields(*lines),
    )
    grid = ktr.grid(["n:Integer", "x:Number", "s:String"], ["7", "1.26", ""])
    rowmill("run", ktr.write(lab.folder, grid, output))
    schema, codec, records = load(lab.folder / "out.avro")
    assert (schema["name"], codec, types_of(schema)["id"]) == ("a.b.C", "snappy", "int")
    assert records == [{"id": 7, "cost": Decimal("1.3"), "s": "none"}]


def test_pdis_own_file_loads(tmp_path):
    steps = ktr.converted(shared("pdi/AvroOutputForStreamingInputTest.ktr"), tmp_path)["steps"]
    (output,) = [each for each in steps if each["type"] == "avro-output"]
    assert "unsupported" not in output
