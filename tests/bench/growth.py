"""Jobs whose time must grow in step with their size: at ten times the size, fifteen times at most.

Each function writes its input into a folder, and returns the arguments of the command.
"""

import json
import tempfile
from pathlib import Path

from avro_bytes import Branch, container, encode, enum, record
from jobs import RESULTS
from readers import measure
from workloads import ENVELOPE

N_RUNS = 3


def write_files(folder, schemas_and_values):
    for number, (schema, value) in enumerate(schemas_and_values):
        (folder / f"{number:06}.avro").write_bytes(container(schema, [value]))
    return ["read", folder, "--to", "null"]


def adding_symbols(folder, size):
    symbols = ([f"S{n}_{i}" for i in range(4)] for n in range(size))
    return write_files(folder, ((record(e=enum("E", *each)), {"e": each[0]}) for each in symbols))


def adding_fields(folder, size):
    """The rows have size times size cells, nearly all null, which must be written."""
    files = ((record(id="long", **{f"f{n}": "int"}), {"id": n, f"f{n}": n}) for n in range(size))
    return write_files(folder, files)


def union_of_records(folder, size):
    schema = [record(f"R{n}", id="long", **{f"f{n}": "int"}) for n in range(size)]
    values = [Branch(n % size, {"id": n, f"f{n % size}": n}) for n in range(100_000)]
    blocks = (values[first : first + 5000] for first in range(0, len(values), 5000))
    (folder / "union.avro").write_bytes(container(schema, *blocks))
    return ["read", folder, "--to", "null", "--field=id"]


def many_columns(folder, size):
    schema = record(**{f"c{n}": "long" for n in range(size)})
    value = {f"c{n}": n for n in range(size)}
    head, block = container(schema), container(schema, [value] * 8)
    (folder / "wide.avro").write_bytes(head + block[len(head) :] * 500)
    return ["read", folder, "--to", "null"]


def rotating_schemas(folder, size):
    schemas = [record(f"R{n}", id="long", name="string") for n in range(size)]
    datum = encode(schemas[0], {"id": 1, "name": "name"})
    messages = [
        {"key": "", "message": b"\0" + (n % size).to_bytes(4, "big") + datum}
        for n in range(100_000)
    ]
    (folder / "queue.avro").write_bytes(container(ENVELOPE, messages))
    decode = {"format": "binary-datum", "source-field": "message", "framing": "confluent"}
    decode["schema-ids"] = [
        {"id": str(n), "schema": json.dumps(each)} for n, each in enumerate(schemas)
    ]
    steps = [
        {"name": "Queue", "type": "avro-input", "settings": {"source": ["queue.avro"]}},
        {"name": "Decode", "type": "avro-input", "settings": decode},
    ]
    flow = {"rowmill": 2, "steps": steps, "hops": [{"from": "Queue", "to": "Decode"}]}
    (folder / "flow.json").write_text(json.dumps(flow))
    return ["run", folder / "flow.json"]


CASES = [
    ("files that each add enum symbols", adding_symbols, 1000),
    ("files that each add a field", adding_fields, 200),
    ("one path over a union of records", union_of_records, 1000),
    ("columns", many_columns, 1000),
    ("schemas that messages rotate over", rotating_schemas, 300),
]


def seconds_of(write, size):
    with tempfile.TemporaryDirectory(dir=RESULTS) as scratch:
        (folder := Path(scratch) / "input").mkdir()
        command = ["rowmill", *write(folder, size), "--threads", "1"]
        return min(measure(command, 1, Path(scratch))[1] for _ in range(N_RUNS))


def rows():
    """For each case: its title, its size, and the seconds at that size and at ten times it."""
    return [
        (title, size, seconds_of(write, size), seconds_of(write, 10 * size))
        for title, write, size in CASES
    ]
