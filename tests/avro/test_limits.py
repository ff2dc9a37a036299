"""Each limit is refused with a message that names it, and no size is taken on trust."""

import json
import resource
import subprocess

import pytest
from avro_bytes import CODECS, SYNC, Raw, array, block, header, long, mapping, record, sized
from messages import assert_holds
from support import SANITIZED, rowmill

CHAIN = record("L", next=["null", "L"])


def assert_names_limit(message, *figures):
    """The limit may be in any one of these forms, with or without separators in its digits."""
    text = message.replace(",", "").replace("\xa0", " ")
    assert any(str(figure) in text for figure in figures), message


def refused_in_little_memory(*arguments):
    """The message of a run that has too little address space to believe a declared size."""

    def confine():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    command = ["rowmill", "read", *arguments, "--to=null", "--threads=1"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=confine, timeout=120)
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize("codec", CODECS)
def test_block_size(lab, codec):
    file = lab.file("bytes", [b"x" * 9997], codec=codec)
    assert len(lab.read(file, "--max-block-size=10000").rows) == 1
    assert_holds(lab.error(file, "--max-block-size=9999"), "block 1", "max-block-size")


def zstandard_frame_that_declares(size):
    return b"\x28\xb5\x2f\xfd\xe0" + size.to_bytes(8, "little") + b"\x09\0\0\2"


@pytest.mark.parametrize("size", [2**30 - 1, 2**31])
@pytest.mark.parametrize("codec", ["null", "snappy", "zstandard"])
def test_a_declared_block_size_is_not_allocated(lab, codec, size):
    # Snappy's length is a varint with no zigzag.
    body = {
        "null": long(size) + b"\2",
        "snappy": sized(long(size // 2) + b"\0\2" + b"\0" * 4),
        "zstandard": sized(zstandard_frame_that_declares(size)),
    }[codec]
    file = lab.write("data.avro", header("int", codec) + long(1) + body + SYNC)
    assert_holds(refused_in_little_memory(file), "block 1")


@pytest.mark.parametrize(
    "content",
    [
        b"Obj\x01" + long(1) + sized(b"note") + long(2**30 - 1),
        header("long") + block(2**30, b"\2"),
        header("string") + block(1, long(2**30 - 1)),
        header(array("double")) + block(1, long(2**28)),
        header({"type": "fixed", "name": "F", "size": 2**30 - 1}) + block(1, b"\2"),
    ],
    ids=["metadata", "records", "string", "items", "fixed"],
)
def test_other_declared_sizes_are_not_allocated(lab, content):
    file = lab.write("data.avro", content)
    assert_holds(refused_in_little_memory(file), "data.avro")


def test_schema_text(lab):
    text = b'"int"' + b" " * 2**24
    forms = ("16 MiB", "16.0 MiB", 2**24)
    assert_names_limit(lab.error(lab.write("data.avro", header(text))), *forms)
    result = rowmill("fields", lab.schema(text), status=None)
    assert result.status in (1, 2)
    assert_names_limit(result.err, *forms)


def nested_arrays(depth):
    return b'{"type":"array","items":' * depth + b'"int"' + b"}" * depth


def test_nesting_of_a_schema(lab):
    good = lab.write("data.avro", header(nested_arrays(500)) + block(1, b"\2" * 501 + b"\0" * 500))
    assert lab.read(good, "--flatten").rows == [{"field0": "[" * 500 + "1" + "]" * 500}]
    assert lab.read(good, "v=" + "[*]" * 500).rows == [{"v": 1}]
    for depth in (513, 100_000):
        assert_names_limit(lab.error(lab.write("data.avro", header(nested_arrays(depth)))), 512)


def test_nesting_of_a_json_datum(lab):
    file = lab.write("data.json", '{"next":' * 100_000 + "null" + "}" * 100_000)
    assert_names_limit(lab.error(file, "--format=json-datum", lab.schema(CHAIN)), 512)


@pytest.mark.parametrize("path", ["chain", "n"], ids=["printed", "skipped"])
def test_nesting_of_a_value(lab, path):
    def file(depth):
        return lab.file(record(chain=CHAIN, n="int"), [Raw(b"\2" * depth + b"\0\2")] * 2)

    expected = '{"next":' * 1901 + "null" + "}" * 1901 if path == "chain" else 1
    assert lab.read(file(1900), path, "--threads=2", "--flatten").rows == [{path: expected}] * 2
    for depth in (2001, 1_000_000):
        error = lab.error(file(depth), path, "--threads=2")
        assert_names_limit(error, 2000)
        assert len(error) < 2000


def test_a_record_that_holds_itself_and_so_never_ends(lab):
    file = lab.write("data.avro", header(record("R", again="R")) + block(1, b""))
    assert_holds(lab.error(file), "data.avro")


EMPTY_FORMS = (16_000_000, "16 million")


@pytest.mark.parametrize("schema", ["null", record(), record(a="null")], ids=json.dumps)
def test_records_that_take_no_bytes(lab, schema):
    file = lab.write("data.avro", header(schema) + block(16_000_001, b""))
    assert_names_limit(refused_in_little_memory(file), *EMPTY_FORMS)


@pytest.mark.parametrize("path", ["all", "all[*]", "all[5]", "n"])
def test_items_that_take_no_bytes(lab, path):
    schema = record(all=array("null"), n="int")
    file = lab.file(schema, [{"all": Raw(long(2**62) + b"\0"), "n": 1}])
    assert_names_limit(refused_in_little_memory(file, "--field", path), *EMPTY_FORMS)


def test_items_that_take_no_bytes_add_up_over_a_block(lab):
    schema = record(all=mapping(array("null")), n="int")
    value = {"all": {"k": Raw(long(6_000_000) + b"\0")}, "n": 1}
    assert len(lab.read(lab.file(schema, [value] * 2, [value] * 2), "n").rows) == 4
    assert_names_limit(lab.error(lab.file(schema, [value] * 3), "n"), *EMPTY_FORMS)


def test_columns(lab):
    schema = record(**{f"c{n}": "int" for n in range(100_001)})
    file = lab.write("data.avro", header(schema) + block(1, b"\2" * 100_001))
    assert lab.read(file, "c100000").rows == [{"c100000": 1}]
    result = rowmill("read", file, status=None)
    # The shallower listing is the whole record, as JSON text.
    assert result.status != 0 or result.out.startswith("field0\n")
    assert_names_limit(result.err, 100_000)


def test_a_big_decimal_with_a_huge_scale(lab):
    schema = record(sum={"type": "bytes", "logicalType": "big-decimal"})
    result = lab.read(lab.file(schema, [{"sum": b"\2\1" + long(2**31 - 1)}]), status=None)
    assert result.rows in ([], [{"sum": None}])
    assert_holds(result.err, "sum")
