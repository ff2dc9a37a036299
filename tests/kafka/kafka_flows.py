"""Transformations that read Kafka, and what must hold for them on any broker."""

import csv
import json
import subprocess
import time
from contextlib import contextmanager

from avro_bytes import encode, logical, record
from registry_server import Registry, confluent
from support import EXAMPLES, rowmill, step, transformation


def flow(folder, cluster, file="out.jsonl", then=(), client=None, **settings):
    """Kafka input, the steps in `then`, and an output unless `file` is None."""
    properties = {**cluster.properties, **(client or {})}
    settings = {
        "brokers": cluster.brokers,
        "topics": ["t"],
        "value_type": "String",
        "properties": [{"name": name, "value": value} for name, value in properties.items()],
        **settings,
    }
    output = [step("Write", "text-output", file=file, format="jsonl")] if file else []
    return transformation(
        folder / "flow.json", step("Consume", "kafka-input", **settings), *then, *output
    )


def published(folder):
    """The values in each numbered file."""
    return [
        [json.loads(line)["value"] for line in path.read_text().splitlines()]
        for path in sorted(folder.glob("out-*.jsonl"))
    ]


def numbers(start, end):
    return [str(n) for n in range(start, end)]


def send(cluster, texts, topic="t", **options):
    cluster.send(topic, *(each.encode() for each in texts), **options)


def wait_for(condition, *processes):
    deadline = time.monotonic() + 120
    while not condition():
        for process in processes:
            assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def running(*arguments, **options):
    command = ["rowmill", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, status=0):
    """Asks a run to end, and returns what it said."""
    process.terminate()
    _, message = process.communicate(timeout=120)
    assert process.returncode == status, message
    return message


def check_a_crash_loses_nothing(folder, cluster, topic):
    settings = {"topics": [topic], "group": topic, "checkpoint_messages": 10}
    send(cluster, numbers(0, 25), topic)
    with running("run", flow(folder, cluster, follow=True, **settings)) as run:
        wait_for(lambda: len(published(folder)) == 2, run)
    before = published(folder)
    assert before == [numbers(0, 10), numbers(10, 20)]

    # The kill may have come between the second file and its commit.
    rowmill("run", flow(folder, cluster, **settings))
    assert published(folder)[:2] == before
    assert sum(published(folder)[2:], []) in (numbers(20, 25), numbers(10, 25))


def check_the_example(folder, cluster, n_runs):
    new = json.loads((EXAMPLES / "stock.avsc").read_text())
    old = record("org.example.shop.Stock", day=logical("int", "date"), sku="string", count="int")
    output = folder / "stock.csv"

    with Registry() as registry:
        first, second = (registry.register("stock-value", each) for each in (old, new))
        cluster.send(
            "stock",
            confluent(first, encode(old, {"day": 1, "sku": "ASSAM", "count": 140})),
            confluent(
                second, encode(new, {"day": 2, "sku": "MUG", "quantity": 6, "warehouse": "Trieste"})
            ),
            confluent(first, encode(old, {"day": 3, "sku": "KETTLE", "count": 12})),
        )
        values = {"BROKERS": cluster.brokers, "REGISTRY": registry.url, "OUTPUT": output}
        flags = [f"--param={name}={value}" for name, value in values.items()]
        for _ in range(n_runs):
            rowmill("run", EXAMPLES / "kafka-to-csv.json", *flags)

    (file,) = folder.glob("*.csv")
    assert file.name == "stock-000001.csv"
    assert list(csv.reader(file.read_text().splitlines())) == [
        ["day", "sku", "quantity", "warehouse"],
        ["1970-01-02", "ASSAM", "140", "Hamburg"],
        ["1970-01-03", "MUG", "6", "Trieste"],
        ["1970-01-04", "KETTLE", "12", "Hamburg"],
    ]
