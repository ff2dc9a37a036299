"""Random pairs of schemas: Rowmill must resolve them as Debian's python3-avro does.

The pairs keep to what that library implements. It has no aliases, enum defaults or promotion
between string and bytes; an array's or map's elements must keep their kind; a default belongs to a
union's first branch, and its bytes must be ASCII. It takes a union's first branch that a value can
be promoted to, even if a later one is the same type, so a union here holds one kind of number.
"""

import base64
import io
import json

import avro.io
import avro.schema
import pytest
from avro_bytes import (
    encode,
    record,
)
from random_avro import N_SEEDS, Generator
from support import rowmill

PAIRS_PER_SEED = 12


def plain(value):
    """As plain style shows it. Python's == takes 1 and 1.0 for the same."""
    return json.loads(json.dumps(value, default=lambda data: base64.b64encode(data).decode()))


def without_branch_name(members):
    return {key: value for key, value in members.items() if key != "@type"}


def leaves(value, path):
    """The paths to the scalars of a value."""
    if isinstance(value, dict):
        return [leaf for key, each in value.items() for leaf in leaves(each, (*path, key))]
    if isinstance(value, list):
        return [leaf for index, each in enumerate(value) for leaf in leaves(each, (*path, index))]
    return [path]


def follow(value, path):
    for step in path:
        is_there = (
            isinstance(value, list) and step < len(value)
            if isinstance(step, int)
            else isinstance(value, dict) and step in value
        )
        value = value[step] if is_there else None
    return value


def rows_of(result):
    return [json.loads(line, object_hook=without_branch_name) for line in result.raw.splitlines()]


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_agrees_with_python_avro(lab, monkeypatch, seed):
    if seed % 4 == 0:
        monkeypatch.setenv("ROWMILL_PORTABLE", "1")
    rng = Generator(seed)
    writer = record(**{rng.name(): rng.schema(3) for _ in range(PAIRS_PER_SEED)})
    reader = rng.evolve_record(writer)
    values = [rng.value(writer) for _ in range(12)]
    theirs = avro.io.DatumReader(*(avro.schema.parse(json.dumps(s)) for s in (writer, reader)))
    expected = [
        plain(theirs.read(avro.io.BinaryDecoder(io.BytesIO(encode(writer, each)))))
        for each in values
    ]

    file = lab.file(writer, values[:5], values[5:])
    assert rows_of(rowmill("json", file, lab.schema(reader))) == expected
    assert rows_of(lab.read(file, lab.schema(reader))) == expected

    paths = list(dict.fromkeys(path for each in expected for path in leaves(each, ())))
    paths = rng.sample(paths, min(len(paths), 30))
    texts = ["$" + "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in p) for p in paths]
    rows = rows_of(lab.read(file, lab.schema(reader), *texts))
    for row, value in zip(rows, expected, strict=True):
        for cell, path in zip(row.values(), paths, strict=True):
            assert cell == follow(value, path), path
