"""Framed messages, from a field and from a file."""

import json
import re
import struct

import pytest
from avro_bytes import array, decimal, encode, field, record
from messages import assert_holds
from registry_server import confluent, guid_of
from support import rowmill, shared

TEXT = record(s="string")
OLD = record(id="long", name="string")
NEW = record(id="long", name="string", tier=field("int", default=0))


def decode(lab, registry, values, *flags, **settings):
    """Decodes each of `values` as a message with Confluent framing."""
    rows = [each if isinstance(each, dict) else {"m": each} for each in values]
    settings = {"framing": "confluent", "registry": registry.url, **settings}
    return lab.run(rows, *flags, source_field="m", **settings)


def test_both_versions_of_confluent_framing(lab, registry):
    registry.hides_subjects = True
    number = registry.register("t", TEXT, number=0x01020304)
    values = [bytes.fromhex("00 01020304 0261"), confluent(guid_of(number), b"\2b")]
    assert decode(lab, registry, values).rows == [{"s": "a"}, {"s": "b"}]
    assert registry.requests == ["/schemas/ids/16909060", f"/schemas/guids/{guid_of(number)}"]


def test_a_framed_message_read_as_a_bare_datum_suggests_the_framing(lab):
    rows = [{"m": bytes.fromhex("00 00000001 0261")}]
    result = lab.run(
        rows, source_field="m", format="binary-datum", schema_text=json.dumps(TEXT), status=1
    )
    assert_holds(result.err, "6 bytes are left over", "framing confluent")


@pytest.mark.parametrize(
    ("data", "fact"),
    [("0261", "02 61"), ("", "no bytes"), ("00000000", "00 00 00 00"), ("01000000010261", "GUID")],
)
def test_bytes_with_no_frame_are_an_error_and_not_nulls(lab, registry, data, fact):
    result = decode(lab, registry, [bytes.fromhex(data)], status=1)
    assert_holds(result.err, "row 1, field m", "Confluent framing", fact)
    assert registry.requests == []


def test_a_tombstone_gives_nulls_and_rubbish_is_rejected(lab, registry):
    number = registry.register("t", TEXT)
    values = [confluent(number, b"\2a"), None, b"rubbish", confluent(number, b"\2b")]
    result = decode(lab, registry, values, error_hop=True)
    assert result.rows == [{"s": "a"}, {"s": None}, {"s": "b"}]
    assert [row["m"] for row in lab.rejected] == ["cnViYmlzaA=="]
    assert_holds(lab.rejected[0]["error_description"], "row 3")


def test_the_columns_wait_for_the_first_good_message(lab, registry):
    values = [None, b"rubbish", b"\0\0", confluent(registry.register("t", TEXT), b"\2a")]
    result = decode(lab, registry, values, on_error="skip")
    assert result.rows == [{"s": None}, {"s": "a"}]
    assert_holds(result.err, "row 2", "row 3", "lost 2 records")


def test_a_framed_message_is_used_up_exactly(lab, registry):
    message = confluent(registry.register("t", TEXT), bytes(6))
    err = decode(lab, registry, [message], status=1).err
    assert "5 bytes are left over" in err
    assert "try framing" not in err


def test_confluent_writes_bytes_with_no_length(lab, registry):
    number = registry.register("t", "bytes")
    values = [confluent(number, data) for data in (b"\2a", b"", b"x" * 200)]
    rows = decode(lab, registry, values, binary_as_string=True).rows
    assert [row["field0"] for row in rows] == ["\2a", "", "x" * 200]

    file = lab.write("m.bin", values[0])
    assert "no length" in lab.error(file, "--framing=confluent", f"--registry={registry.url}")


def test_the_id_may_come_from_a_header(lab, registry):
    number = registry.register("t", TEXT)
    rows = [
        {"m": b"\2a", "h": confluent(guid_of(number))},
        {"m": b"\2b", "h": confluent(number)},
        {"m": confluent(number, b"\2c"), "h": None},
        {"m": None, "h": confluent(number)},
        {"m": b"\2d", "h": b"\7"},
    ]
    result = decode(lab, registry, rows, schema_id_field="h", error_hop=True)
    assert [row["s"] for row in result.rows] == ["a", "b", "c", None]
    assert_holds(lab.rejected[0]["error_description"], "row 5", "field h", "07")


def two_versions(registry):
    old, new = registry.register("t", OLD), registry.register("t", NEW)
    return [
        confluent(old, encode(OLD, {"id": 1, "name": "a"})),
        confluent(new, encode(NEW, {"id": 2, "name": "b", "tier": 7})),
    ]


def test_versions_are_resolved_against_a_readers_schema(lab, registry):
    rows = decode(lab, registry, two_versions(registry), schema_text=json.dumps(NEW)).rows
    assert rows == [{"id": 1, "name": "a", "tier": 0}, {"id": 2, "name": "b", "tier": 7}]


def test_a_later_version_loses_no_field_silently(lab, registry):
    registry.hides_subjects = True
    values = two_versions(registry)
    result = decode(lab, registry, values, on_error="skip", status=1)
    assert_holds(result.err, "row 2", "schema id 2", "tier")
    assert [row["tier"] for row in decode(lab, registry, values[::-1]).rows] == [7, 0]


@pytest.mark.parametrize("n_schemas", [2, 40])
@pytest.mark.parametrize("threads", [1, 3])
def test_schemas_that_take_turns_keep_their_order(lab, registry, n_schemas, threads):
    schemas = [
        record(**{f"pad{i}": "string"}, n="long", items=array("int")) for i in range(n_schemas)
    ]
    numbers = [registry.register("t", each) for each in schemas]
    incoming, expected, rejected = [], [], []
    for n in range(9000):
        which = n * n // 7 % n_schemas
        items = list(range(n % 3))
        datum = encode(schemas[which], {f"pad{which}": "x" * (n % 5), "n": n, "items": items})
        incoming.append({"row": n, "m": confluent(numbers[which], datum)})
        if n % 101 == 100:
            incoming[-1]["m"] += b"\0"
            rejected.append(n)
        elif n % 53 == 52:
            incoming[-1]["m"] = None
            expected.append((n, None, None))
        else:
            expected += [(n, n, item) for item in items or [None]]

    settings = {"fields": ["n", "item=items[*]"], "pass_through": True, "error_hop": True}
    rows = decode(lab, registry, incoming, f"--threads={threads}", **settings).rows
    assert [(row["row"], row["n"], row["item"]) for row in rows] == expected
    assert [row["row"] for row in lab.rejected] == rejected
    assert len(registry.requests) == len(set(registry.requests))


def test_messages_back_to_back_in_a_file_and_a_pipe(lab, registry):
    data = b"".join(two_versions(registry)[::-1]) * 20000
    flags = ["--framing=confluent", f"--registry={registry.url}"]
    expected = [{"id": 2, "name": "b", "tier": 7}, {"id": 1, "name": "a", "tier": 0}] * 20000
    assert lab.read(lab.write("m.bin", data), *flags).rows == expected
    assert lab.read("-", *flags, stdin=data).rows == expected
    fields = rowmill("fields", lab.folder / "m.bin", *flags, "--to=jsonl").rows
    assert [line["path"] for line in fields] == ["id", "name", "tier"]


def test_a_file_cut_inside_a_message_is_an_error(lab):
    flags = ["--framing=confluent", f"--writer-schemas={lab.write('1.avsc', TEXT)}"]
    data = confluent(1, b"\2a") * 2
    for size in range(8, 14):
        result = lab.read(lab.write("m.bin", data[:size]), *flags, status=1)
        assert_holds(result.err, "m.bin: datum 2 at byte 7")
    result = lab.read(lab.folder / "m.bin", *flags, "--on-error=skip")
    assert result.rows == [{"s": "a"}]
    assert "rest of the file is skipped" in result.err


def test_framed_datums_may_take_no_bytes(lab):
    flags = ["--framing=confluent", f"--writer-schemas={lab.write('1.avsc', record(a='null'))}"]
    assert lab.read(lab.write("m.bin", confluent(1) * 3), *flags).rows == [{"a": None}] * 3


def test_druids_inline_ids(lab):
    table = [
        {"id": "10", "schema": json.dumps(record(a="int"))},
        {"id": "-1", "schema": json.dumps(record(b="string"))},
    ]
    values = ["01 0000000A 02", "01 FFFFFFFF 0261", "01 0000000B 02", "00 0000000A 02"]
    rows = [{"m": bytes.fromhex(each)} for each in values]
    result = lab.run(
        rows, source_field="m", framing="druid-inline", schema_ids=table, error_hop=True
    )
    assert result.rows == [{"a": 1, "b": None}, {"a": None, "b": "a"}]
    assert_holds(lab.rejected[0]["error_description"], "id 11")
    assert_holds(lab.rejected[1]["error_description"], "druid-inline framing")


def single_object(fingerprint, datum=b""):
    return b"\xc3\x01" + struct.pack("<q", fingerprint) + datum


def test_single_objects_of_the_specifications_fingerprints(lab):
    text = next(shared("corpus").rglob("schema-tests.txt")).read_text()
    cases = re.findall(
        r"<<INPUT\s((?:(?!<<INPUT).)*?)(?:\nINPUT)?\s*<<canonical [^\n]*\s<<fingerprint (-?\d+)",
        text,
        re.DOTALL,
    )
    assert len(cases) == text.count("\n<<fingerprint") > 20
    for schema, fingerprint in cases:
        # A cut datum will do: the schema was found if that is not the complaint.
        flags = ["--framing=single-object", lab.schema(schema)]
        file = lab.write("m.bin", single_object(int(fingerprint)))
        result = lab.read(file, *flags, status=None)
        assert result.status == 0 or re.search("past the end|cut|union|ends", result.err), schema
        assert "fingerprint" not in result.err, schema


def test_single_objects_over_a_folder_of_schemas(lab):
    lab.write("schemas/a.avsc", '{"type": "int", "doc": "not canonical"}')
    lab.write("schemas/b.avsc", '"long"')
    flags = ["--framing=single-object", f"--writer-schemas={lab.folder / 'schemas'}"]
    data = single_object(8247732601305521295, b"\2") + single_object(-3434872931120570953, b"\4")
    assert lab.read(lab.write("m.bin", data), *flags).rows == [{"field0": 1}, {"field0": 2}]
    assert_holds(lab.error(lab.write("m.bin", single_object(255)), *flags), "00000000000000ff")


def test_schemas_that_one_fingerprint_cannot_tell_apart_are_refused(lab):
    files = [lab.write(f"{scale}.avsc", decimal(9, scale)) for scale in (2, 3)]
    flags = ["--framing=single-object", *(f"--writer-schemas={each}" for each in files)]
    assert_holds(lab.error(lab.write("m.bin", b""), *flags, status=2), "2.avsc", "3.avsc")


@pytest.mark.parametrize(
    ("flags", "fact"),
    [
        (["--registry=http://127.0.0.1:1"], "never guessed"),
        (["--framing=confluent"], "set `registry`"),
        (["--framing=confluent", "--registry=127.0.0.1:1"], "must be a URL"),
        (["--framing=schema-repo", "--registry=http://127.0.0.1:1"], "registry-subject"),
        (["--framing=druid-inline", "--writer-schemas=a.avsc"], "not a schema id"),
        (["--framing=single-object", "--schema=a.avsc", "--format=json-datum"], "json-datum"),
        (["--framing=single-object", "--schema=a.avsc", "--split=0:1"], "split"),
    ],
)
def test_wrong_settings(lab, flags, fact):
    lab.write("a.avsc", TEXT)
    assert fact in lab.read(lab.write("m.bin", b""), *flags, status=2, cwd=lab.folder).err
