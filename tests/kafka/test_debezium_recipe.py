"""The manual's recipe, on messages in the form that Debezium's Avro converter gives them."""

import shlex

from avro_bytes import encode, record
from registry_server import Registry, confluent
from support import TOP, rowmill

TOPIC = "shop.public.orders"
DECIMAL = "io.debezium.data.VariableScaleDecimal"
KEY = record(f"{TOPIC}.Key", id="int")
VALUE = record(
    "Value",
    id="int",
    placed={"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"},
    total={**record(DECIMAL, scale="int", value="bytes"), "connect.name": DECIMAL},
)
ENVELOPE = record("Envelope", before=["null", VALUE], after=["null", "Value"], op="string")


def order(unscaled, scale):
    total = {"scale": scale, "value": unscaled.to_bytes(3, "big")}
    return {"id": 7, "placed": 1_704_164_645_678_901, "total": total}


def test_the_recipe_prints_what_it_shows(cluster):
    section = (TOP / "docs" / "recipes.md").read_text().split("## A Debezium topic")[1]
    command, *shown = section.split("```")[1].replace("\\\n", "").splitlines()[1:]
    old, new = order(1999, 2), order(123456, 3)

    cluster.create(TOPIC)
    with Registry() as registry:
        key = confluent(registry.register(f"{TOPIC}-key", KEY), encode(KEY, {"id": 7}))
        number = registry.register(f"{TOPIC}-value", ENVELOPE)
        for op, before, after in ("c", None, old), ("u", old, new), ("d", new, None):
            change = encode(ENVELOPE, {"before": before, "after": after, "op": op})
            cluster.send(TOPIC, confluent(number, change), key=key)
        cluster.send(TOPIC, None, key=key)

        command = command.replace("localhost:9092", cluster.brokers)
        command = command.replace("http://localhost:8081", registry.url)
        assert "localhost" not in command
        assert rowmill(*shlex.split(command)[2:]).out.splitlines() == shown
