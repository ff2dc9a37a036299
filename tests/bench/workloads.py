"""The benchmark's input files, with the same bytes on every run.

A workload is a pool of distinct random records. A file holds the pool some number of times over,
in blocks of 64 KB as Java's writer makes them.
"""

import json
import random
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from avro_bytes import (
    array,
    block,
    decimal,
    encode,
    enum,
    header,
    logical,
    mapping,
    record,
    to_avro_json,
)

BLOCK_BYTES = 64_000
WORDS = [
    *("acorn", "breeze", "copper", "dune", "estuary", "flint", "granite", "heather", "isle"),
    *("jasper", "knoll", "lichen", "marble", "nectar", "orchid", "pebble", "quarry", "ridge"),
    *("spruce", "thicket", "café", "Köln", "京都"),
]
STATES = ["OPEN", "PAID", "PICKED", "SHIPPED", "REFUNDED"]
SLOTS = [f"slot{n}" for n in range(6)]


@dataclass(frozen=True, eq=False)
class Workload:
    name: str
    schema: dict
    make_record: Callable
    n_distinct: int

    @cached_property
    def records(self):
        rng = random.Random(self.name)
        return [self.make_record(rng, n) for n in range(self.n_distinct)]

    @cached_property
    def datums(self):
        return [encode(self.schema, each) for each in self.records]


def phrase(rng, most):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))


def usually(rng, value):
    return None if rng.random() < 0.2 else value


def of_any_length(rng, most_digits):
    return rng.randrange(10 ** rng.randint(1, most_digits))


def flat_record(rng, n):
    return {
        "id": 1_000_000_000 + n,
        "at": 1_750_000_000_000 + 1013 * n,
        "day": rng.randrange(19_500, 20_400),
        "user": of_any_length(rng, 7),
        "session": rng.randbytes(8).hex(),
        "state": rng.choice(STATES),
        "amount": rng.randrange(10_000_000),
        "score": rng.uniform(0, 1000),
        "ratio": struct.unpack("f", struct.pack("f", rng.random()))[0],
        "active": rng.random() < 0.5,
        "note": usually(rng, phrase(rng, 5)),
        "parent": usually(rng, rng.randrange(1_000_000_000)),
    }


def wide_record(rng, _):
    values = []
    for _ in range(20):
        values += [of_any_length(rng, 10), phrase(rng, 2), rng.random()]
        values += [usually(rng, rng.randrange(1_000_000)), usually(rng, phrase(rng, 2))]
    return {f"c{n}": value for n, value in enumerate(values)}


def nested_record(rng, n):
    def item():
        sku = f"SKU-{rng.randrange(1_000_000):06}"
        return {"sku": sku, "quantity": rng.randint(1, 200), "price": rng.randrange(100_000) / 100}

    return {
        "id": n,
        "customer": {
            "name": phrase(rng, 2),
            "email": usually(rng, f"c{rng.randrange(1_000_000)}@example.com"),
            "address": {"city": rng.choice(WORDS), "zip": rng.randrange(100_000)},
        },
        "items": [item() for _ in range(rng.randint(1, 7))],
        "tags": rng.choices(WORDS, k=rng.randint(0, 3)),
        "total": rng.randrange(1_000_000) / 100,
    }


def change_record(rng, n):
    """An insert, an update or a delete."""

    def state():
        values = []
        for _ in range(6):
            values += [of_any_length(rng, 10), phrase(rng, 2), rng.random()]
            values += [of_any_length(rng, 6), rng.choice(WORDS)]
        return {f"c{i}": usually(rng, value) for i, value in enumerate(values)}

    op = rng.choice("cuuud")
    before, after = None if op == "c" else state(), None if op == "d" else state()
    return {"before": before, "after": after, "op": op, "ts_ms": 1_750_000_000_000 + n}


def alert_record(rng, n):
    def reading():
        values = [each for _ in range(25) for each in (rng.random(), of_any_length(rng, 6))]
        return {f"m{i}": usually(rng, value) for i, value in enumerate(values)}

    return {"id": n, "readings": [reading() for _ in range(30)]}


def article_record(rng, n):
    """Of the texts, a third has letters beyond ASCII."""
    words = WORDS if n % 3 == 0 else [word for word in WORDS if word.isascii()]
    body = " ".join(rng.choices(words, k=rng.randint(100, 600)))
    return {"id": n, "title": phrase(rng, 8), "body": body}


def narrow_record(rng, n):
    return {"id": n, "name": rng.choice(WORDS), "amount": rng.random(), "flag": rng.random() < 0.5}


def keyed_record(rng, n):
    slots = {slot: {"label": phrase(rng, 2), "load": rng.random()} for slot in SLOTS}
    return {"id": n, "slots": slots}


FLAT = Workload(
    "flat",
    record(
        "Event",
        id="long",
        at=logical("long", "timestamp-millis"),
        day=logical("int", "date"),
        user="int",
        session="string",
        state=enum("State", *STATES),
        amount=decimal(12, 2),
        score="double",
        ratio="float",
        active="boolean",
        note=["null", "string"],
        parent=["null", "long"],
    ),
    flat_record,
    100_000,
)
WIDE_TYPES = ["long", "string", "double", ["null", "long"], ["null", "string"]] * 20
WIDE = Workload(
    "wide",
    record("Wide", **{f"c{n}": each for n, each in enumerate(WIDE_TYPES)}),
    wide_record,
    20_000,
)
NESTED = Workload(
    "nested",
    record(
        "Order",
        id="long",
        customer=record(
            "Customer",
            name="string",
            email=["null", "string"],
            address=record("Address", city="string", zip="int"),
        ),
        items=array(record("Item", sku="string", quantity="int", price="double")),
        tags=array("string"),
        total="double",
    ),
    nested_record,
    50_000,
)
STATE_TYPES = [["null", each] for each in ("long", "string", "double", "int", "string")] * 6
CHANGES = Workload(
    "changes",
    record(
        "Change",
        before=["null", record("State", **{f"c{n}": each for n, each in enumerate(STATE_TYPES)})],
        after=["null", "State"],
        op="string",
        ts_ms="long",
    ),
    change_record,
    20_000,
)
READING_TYPES = [["null", "double"], ["null", "int"]] * 25
ALERTS = Workload(
    "alerts",
    record(
        "Alert",
        id="long",
        readings=array(
            record("Reading", **{f"m{n}": each for n, each in enumerate(READING_TYPES)})
        ),
    ),
    alert_record,
    500,
)
ARTICLES = Workload(
    "articles", record("Article", id="long", title="string", body="string"), article_record, 5_000
)
NARROW = Workload(
    "narrow",
    record("Narrow", id="long", name="string", amount="double", flag="boolean"),
    narrow_record,
    100_000,
)
KEYED = Workload(
    "keyed",
    record("Rack", id="long", slots=mapping(record("Slot", label="string", load="double"))),
    keyed_record,
    20_000,
)

# Messages lie in a container of these, which stands for a queue.
ENVELOPE = record("Envelope", key="string", message="bytes")
CONFLUENT_PREFIX = b"\x00\x00\x00\x00\x01"


def key_of(number):
    """The key that travels with a pool's record."""
    return random.Random(number).choice(SLOTS)


def in_blocks(datums, codec="null"):
    blocks, first, size = [], 0, 0
    for end, datum in enumerate(datums, 1):
        size += len(datum)
        if size >= BLOCK_BYTES or end == len(datums):
            blocks.append(block(end - first, b"".join(datums[first:end]), codec))
            first, size = end, 0
    return b"".join(blocks)


def write_repeated(path, head, body, repeats):
    with path.open("wb") as file:
        file.write(head)
        for _ in range(repeats):
            file.write(body)


# Each of these writes a workload's pool to a path, some number of times over.


def write_container(workload, path, repeats, codec="null"):
    head = header(workload.schema, codec)
    write_repeated(path, head, in_blocks(workload.datums, codec), repeats)


def write_one_block(workload, path, repeats):
    body = block(workload.n_distinct * repeats, b"".join(workload.datums) * repeats)
    path.write_bytes(header(workload.schema) + body)


def write_small_files(workload, path, repeats):
    path.mkdir()
    head, datums = header(workload.schema), workload.datums * repeats
    for number, first in enumerate(range(0, len(datums), 100)):
        (path / f"{number:06}.avro").write_bytes(head + in_blocks(datums[first : first + 100]))


def write_messages(workload, path, repeats, prefix=b""):
    envelopes = [
        encode(ENVELOPE, {"key": key_of(number), "message": prefix + datum})
        for number, datum in enumerate(workload.datums)
    ]
    write_repeated(path, header(ENVELOPE), in_blocks(envelopes), repeats)


@cache
def json_lines(workload):
    values = (to_avro_json(workload.schema, each) for each in workload.records)
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in values).encode()


def write_json_datums(workload, path, repeats):
    write_repeated(path, b"", json_lines(workload), repeats)
