"""The columns of a topic whose schema has several versions."""

import pytest
from avro_bytes import record
from messages import assert_holds
from registry_server import confluent, failure
from support import rowmill

OLD = record(id="int")
NEW = {**OLD, "fields": [*OLD["fields"], {"name": "cur", "type": "string", "default": "EUR"}]}
ROWS = [{"m": confluent(1, b"\2")}, {"m": confluent(2, b"\4\6USD")}]
EXPECTED = [{"id": 1, "cur": "EUR"}, {"id": 2, "cur": "USD"}]


@pytest.fixture
def orders(registry):
    registry.register("orders-value", OLD)
    registry.register("orders-value", NEW)
    registry.register("other-value", record(unrelated="int"))
    return {"source_field": "m", "framing": "confluent", "registry": registry.url}


@pytest.mark.parametrize("subject", ["orders-value", "", "no-such-subject"])
def test_a_topic_that_gained_a_field_just_reads(lab, registry, orders, subject):
    assert lab.run(ROWS, registry_subject=subject, **orders).rows == EXPECTED
    assert not [path for path in registry.requests if path.startswith("/schemas/ids/2")]


def test_so_does_a_file_of_its_messages(lab, registry, orders):
    file = lab.write("m.bin", b"".join(row["m"] for row in ROWS))
    assert lab.read(file, "--framing=confluent", f"--registry={registry.url}").rows == EXPECTED


def test_a_subject_needs_no_message(lab, registry, orders):
    flags = ["--framing=confluent", f"--registry={registry.url}", "--registry-subject=orders-value"]
    assert rowmill("read", lab.write("m.bin", b""), *flags, "--to=csv").out == "id,cur\n"


def test_a_typed_field_table_asks_for_no_versions(lab, registry, orders):
    fields = [{"path": "id", "type": "Integer"}]
    lab.run(ROWS, registry_subject="orders-value", fields=fields, **orders)
    assert not [path for path in registry.requests if "versions" in path]


def test_an_id_of_several_subjects_decides_alone(lab, registry, orders):
    registry.subjects["other-value"].append(1)
    assert_holds(lab.run(ROWS, status=1, **orders).err, "cur", "would lose")


def test_versions_that_may_not_be_listed(lab, registry, orders):
    registry.script = [failure(40301, "Forbidden")]
    assert lab.run(ROWS, registry_subject="orders-value", **orders).rows == EXPECTED


def test_versions_that_cannot_be_read_matter_only_to_their_messages(lab, registry, orders):
    rules = {"domainRules": [{"kind": "TRANSFORM", "type": "ENCRYPT"}]}
    registry.register("orders-value", "syntax", schemaType="PROTOBUF")
    secret = registry.register("orders-value", NEW, ruleSet=rules)
    orders["registry_subject"] = "orders-value"
    assert lab.run(ROWS, **orders).rows == EXPECTED
    assert "encrypted" in lab.run([{"m": confluent(secret, b"\2\0")}], status=1, **orders).err
