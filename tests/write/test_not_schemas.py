"""Files that people give as a schema, but that are something else."""

import json

import pytest
from avro_bytes import record
from support import rowmill

SCHEMA = record(n="int")
OTHERS = {
    "by-id": ({"schema": json.dumps(SCHEMA)}, "jq -r .schema"),
    "by-version": ({"subject": "s", "version": 1, "id": 7, "schema": '"int"'}, "registry’s reply"),
    "protocol": ({"protocol": "Shop", "types": [SCHEMA], "messages": {}}, ".avpr"),
    "idl": ('/** Doc. */\r\n@namespace("a")\r\nprotocol Shop { record R { int n; } }', ".avdl"),
    "idl-of-a-schema": ("\ufeffnamespace a;\nschema R;\nrecord R { int n; }", "idl2schemata"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_the_message_says_what_it_is(lab, name):
    content, words = OTHERS[name]
    error = rowmill("fields", lab.schema(content), status=None).err
    assert words in error and "schema.avsc" in error


def test_a_schema_may_have_such_attributes(lab):
    assert [x["name"] for x in lab.fields(SCHEMA | {"schema": "x", "protocol": "y"})] == ["n"]
