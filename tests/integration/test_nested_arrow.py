"""Random schemas, with nulls at every level: Arrow's nested arrays hold what python3-avro reads."""

import io
import json

import avro.io
import avro.schema
import pytest
from avro_bytes import NAMED_KINDS, container, encode, kind_of, record
from integration.python_package import load
from random_avro import N_SEEDS, Generator


class Nullable(Generator):
    def schema(self, depth):
        schema = super().schema(depth)
        return schema if kind_of(schema) == "union" or self.random() < 0.5 else self.union([schema])


def in_arrow(schema, kind, value, written):
    """`value`, as python3-avro has read it, in the form of pyarrow's to_pylist().

    That library does not tell a union's branch, so `written` does.
    """
    match kind_of(schema):
        case "union":
            branch = schema[written.index]
            n_values = sum(each != "null" for each in schema)
            if branch == "null" or n_values == 1 or kind.num_fields == 0:
                return in_arrow(branch, kind, value, written.value)
            live = branch["name"] if kind_of(branch) in NAMED_KINDS else kind_of(branch)
            assert kind.num_fields == n_values
            own = in_arrow(branch, kind.field(live).type, value, written.value)
            return {each.name: own if each.name == live else None for each in kind}
        case "record":
            members = {each["name"]: each["type"] for each in schema["fields"]}
            return {
                name: in_arrow(each, kind.field(name).type, value[name], written[name])
                for name, each in members.items()
            }
        case "array":
            pairs = zip(value, written, strict=True)
            return [in_arrow(schema["items"], kind.value_type, *pair) for pair in pairs]
        case "map":
            return [
                (key, in_arrow(schema["values"], kind.item_type, each, written[key]))
                for key, each in value.items()
            ]
    return value


@pytest.mark.parametrize("seed", range(4 * N_SEEDS))
def test_agrees_with_python_avro(tmp_path, seed):
    pa, rowmill = load("pyarrow"), load("rowmill")
    rng = Nullable(seed)
    schema = record(**{rng.name(): rng.schema(4) for _ in range(8)})
    values = [rng.value(schema) for _ in range(60)]
    path = tmp_path / "data.avro"
    path.write_bytes(container(schema, *(values[first : first + 7] for first in range(0, 60, 7))))

    table = pa.table(rowmill.read(path))
    table.validate(full=True)
    theirs = avro.io.DatumReader(avro.schema.parse(json.dumps(schema)))
    for row, written in zip(table.to_pylist(), values, strict=True):
        value = theirs.read(avro.io.BinaryDecoder(io.BytesIO(encode(schema, written))))
        assert row == in_arrow(schema, pa.struct(table.schema), value, written)
