"""Druid's specs. The expected values follow Druid's manual and its extension's behaviour."""

import json
import struct

import pytest
from avro_bytes import Branch, array, encode, enum, field, fixed, logical, mapping, record
from registry_server import confluent
from support import EXAMPLES, read, rowmill

ITEM = record("Item", f=["null", "string"], n="int")
SUB = record("ns.Sub", s="string")
EVENT = record(
    text="string",
    flag="boolean",
    day=logical("int", "date"),
    data="bytes",
    pair=fixed("Pair", 2),
    suit=enum("Suit", "A", "B"),
    maybe=["double", "null"],
    ints=["null", array("int")],
    holes=array(["null", "int"]),
    items=array(ITEM),
    attrs=mapping("long"),
    either=["null", "int", SUB],
    nothing="null",
)
VALUE = {
    "text": "x",
    "flag": True,
    "day": 3,
    "data": b"hi",
    "pair": b"ok",
    "suit": "B",
    "maybe": None,
    "ints": [2, 4, 4, 4, 5, 5, 7, 9],
    "holes": [1, None, 2],
    "items": [{"f": "a", "n": 1}, {"f": None, "n": 2}, {"f": "b]", "n": 3}],
    "attrs": {"k": 7, "l": 8},
    "either": Branch(2, {"s": "in"}),
    "nothing": None,
}
SMALL = record(n="int")


def run(lab, spec, source=None, *flags, **options):
    source = source or lab.file(EVENT, [VALUE])
    return lab.read(source, f"--druid-spec={lab.write('spec.json', spec)}", *flags, **options)


def flattening(*entries, discover=False, **members):
    spec = {"useFieldDiscovery": discover, "fields": entries}
    return {"type": "avro_ocf", "flattenSpec": spec, **members}


def path(expression, name="x"):
    return {"type": "path", "name": name, "expr": expression}


def stream(**decoder):
    return {"type": "avro_stream", "avroBytesDecoder": decoder}


def test_discovery_keeps_booleans_and_leaves_logical_types_raw(lab):
    assert run(lab, {"type": "avro_ocf"}).rows == [
        {
            "text": "x",
            "flag": True,
            "day": 3,
            "data": "aGk=",
            "pair": "b2s=",
            "suit": "B",
            "maybe": None,
            "ints": "[2,4,4,4,5,5,7,9]",
        }
    ]


def test_an_entry_hides_the_discovered_field_of_its_name(lab):
    (row,) = run(lab, flattening(path("$.attrs.k", "text"), "holes", discover=True)).rows
    assert list(row)[:3] == ["text", "holes", "flag"]
    assert (row["text"], row["holes"]) == (7, "[1,null,2]")


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        ({"type": "root", "name": "attrs"}, '{"k":7,"l":8}'),
        ({"type": "root", "name": "x", "expr": "text"}, "x"),
        ({"type": "tree", "name": "x", "nodes": ["suit"]}, "B"),
        ("${no.such}", None),
        (path("$.items[2].n"), 3),
        (path("items[0]['f']"), "a"),
        (path("$.items[*].n"), "[1,2,3]"),
        (path("$.attrs.*"), "[7,8]"),
        (path("$.attrs['*']"), None),
        (path("$.items[?(@.f)].n"), "[1,3]"),
        (path("$.items[?(@.f=='b]')].n"), "[3]"),
        (path("$.items[?(@['n'] == 2)].n"), "[2]"),
        (path("$.ints.length()"), 8),
        (path("$.ints.min()"), 2),
        (path("$.ints.max()"), 9),
        (path("$.ints.sum()"), 40),
        (path("$.ints.avg()"), 5.0),
        (path("$.ints.stddev()"), 2.0),
        (path("$.either.s"), "in"),
        (path("$.no.such[0]"), None),
    ],
)
def test_entries(lab, entry, value):
    (row,) = run(lab, flattening(entry)).rows
    assert [(cell, type(cell)) for cell in row.values()] == [(value, type(value))]


def test_unions_by_type_and_binary_as_string(lab):
    entries = [path("$.either.Sub.s", "sub"), path("$.either.int", "int"), "data", "pair"]
    spec = flattening(*entries, extractUnionsByType=True, binaryAsString=True)
    assert run(lab, spec).rows == [{"sub": "in", "int": None, "data": "hi", "pair": "ok"}]


def test_a_readers_schema_keeps_exact_defaults(lab):
    reader = record(
        big=field("long", default=2**63 - 1), nul=field("string", default="\0"), n="long"
    )
    rows = run(lab, {"type": "avro_ocf", "schema": reader}, lab.file(SMALL, [{"n": 1}])).rows
    assert rows == [{"big": 2**63 - 1, "nul": "\0", "n": 1}]


@pytest.mark.parametrize("discovers_all", [False, True])
def test_a_whole_ingestion_spec_as_an_editor_saves_it(lab, discovers_all):
    wrapped = {"type": "kafka", "valueFormat": {"type": "avro_ocf"}}
    data_schema = {"dimensionsSpec": {"useSchemaDiscovery": discovers_all}}
    spec = {
        "type": "kafka",
        "spec": {"dataSchema": data_schema, "ioConfig": {"inputFormat": wrapped}},
    }
    (row,) = run(lab, "\ufeff" + json.dumps(spec, indent=2).replace("\n", "\r\n")).rows
    assert (list(row) == list(VALUE)) == discovers_all
    assert row["text"] == "x"


def test_schema_inline(lab):
    spec = stream(type="schema_inline", schema=SMALL)
    assert run(lab, spec, lab.write("m", b"\2\4")).rows == [{"n": 1}, {"n": 2}]


def test_multiple_schemas_inline_from_a_field(lab):
    spec = stream(type="multiple_schemas_inline", schemas={"10": SMALL, "11": record(s="string")})
    messages = [{"m": bytes.fromhex(each)} for each in ("010000000a02", "010000000b0261")]
    result = lab.run(messages, source_field="m", druid_spec=lab.write("spec.json", spec))
    assert result.rows == [{"n": 1, "s": None}, {"n": None, "s": "a"}]


def test_schema_repo_is_the_default_decoder(lab, registry):
    number = registry.register("topic", SMALL)
    spec = stream(
        subjectAndIdConverter={"type": "avro_1124", "topic": "topic"},
        schemaRepository={"type": "avro_1124_rest_client", "url": f"{registry.url}/repo"},
    )
    assert run(lab, spec, lab.write("m", struct.pack(">i", number) + b"\2")).rows == [{"n": 1}]


@pytest.mark.parametrize(
    "config",
    [
        {"basic.auth.credentials.source": "USER_INFO", "basic.auth.user.info": "me:pw"},
        {
            "druid.dynamic.config.provider": {
                "type": "environment",
                "variables": {"basic.auth.user.info": "WHO"},
            }
        },
    ],
)
def test_schema_registry(lab, registry, config):
    registry.authorization = "Basic bWU6cHc="
    message = confluent(registry.register("s", SMALL), b"\2")
    spec = stream(type="schema_registry", urls=[registry.url], capacity=9, config=config)
    assert run(lab, spec, lab.write("m", message), env={"WHO": "me:pw"}).rows == [{"n": 1}]


def test_a_field_that_only_a_later_schema_has_is_not_lost(lab, registry):
    registry.hides_subjects = True
    later = record(n="int", more="int")
    messages = [
        {"m": confluent(registry.register("s", schema), encode(schema, {"n": 1, "more": 2}))}
        for schema in (SMALL, later)
    ]
    spec = stream(type="schema_registry", url=registry.url)
    settings = {"source_field": "m", "druid_spec": lab.write("spec.json", spec)}
    assert "the field “more”" in lab.run(messages, status=1, **settings).err

    lab.write("spec.json", spec | {"flattenSpec": {"fields": ["more"]}})
    assert lab.run(messages, **settings).rows == [{"more": None, "n": 1}, {"more": "2", "n": 1}]


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        *(
            (flattening(path(f"$.ints{rest}")), rest.strip("."))
            for rest in ["[0:2]", "[-1]", "[0,1]", "..n", "['a','b']", "[(@.length-1)]", ".keys()"]
        ),
        (flattening(path("$.items[?(@.n > 1)]")), "?(@.n > 1)"),
        (flattening({"type": "jq", "name": "x", "expr": ".a"}), "the type “jq”"),
        (flattening({"type": "tree", "name": "x", "nodes": ["a", "b"]}), "exactly one node"),
        (flattening("a", "a"), "field 2: another field has the name “a”"),
        (flattening({"type": "path", "name": "x"}), "“expr” is missing"),
        (flattening(), "no fields"),
        ({"type": "parquet"}, "“parquet” is not supported"),
        ({"type": "avro_ocf", "flatenSpec": {}}, "flattenSpec"),
        ({"type": "avro_ocf", "binaryAsString": "yes"}, "true or false"),
        ({"type": "avro_stream"}, "“avroBytesDecoder” is missing"),
        ({"type": "kafka"}, "valueFormat"),
        (stream(type="schema_registry", headers={"X": "pw-secret"}), "headers: the member “X”"),
        ({"spec": {"dataSchema": {"parser": {}}}}, "parser"),
        ({"spec": {"ioConfig": {}}}, "“inputFormat” is missing"),
        ("{\n]", "line 2"),
        ("", "spec.json"),
        ([], "“type” is missing"),
    ],
)
def test_what_is_refused_is_named(lab, spec, complaint):
    message = run(lab, spec, status=2).err
    assert "spec.json: " in message
    assert complaint in message
    assert "pw-secret" not in message


def test_it_does_not_go_with_fields_of_ones_own(lab):
    assert "druid-spec sets" in run(lab, {"type": "avro_ocf"}, None, "text", status=2).err


def test_the_example():
    flags = [EXAMPLES / "orders.avro", "--druid-spec", EXAMPLES / "druid-spec.json"]
    row = read(*flags)[1]
    assert (row["id"], row["city"], row["skus"], row["lines"]) == (1002, "Zürich", '["KETTLE"]', 1)
    assert rowmill("fields", *flags, "--to=jsonl").rows[0]["path"] == "id"
