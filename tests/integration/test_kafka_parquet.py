"""Avro messages of a topic to numbered Parquet files, against librdkafka's mock cluster."""

from datetime import date
from decimal import Decimal

import kafka_client
import pytest
from avro_bytes import array, decimal, encode, logical, record
from integration.python_package import load_requirement
from kafka_flows import finish, flow, running, wait_for
from registry_server import Registry, confluent
from support import rowmill, step

FIELDS = {
    "n": "int",
    "total": decimal(9, 2),
    "day": logical("int", "date"),
    "tags": array("string"),
}
ORDER = record("Order", **FIELDS)


def order(n):
    return {"n": n, "total": Decimal(n) / 100, "day": date(1970, 1, 1 + n), "tags": ["x"] * (n % 3)}


class Job:
    def __init__(self, cluster, registry, folder):
        self.cluster, self.registry, self.folder = cluster, registry, folder

    def command(self, follow=False, **settings):
        """Makes a checkpoint after every three messages."""
        source = {"source_field": "value", "framing": "confluent", "registry": self.registry.url}
        steps = [
            step("Decode", "avro-input", **source, **settings),
            step("Write", "parquet-output", file="out.parquet"),
        ]
        kafka = {"group": "g", "value_type": "Binary", "follow": follow, "checkpoint_messages": 3}
        return "run", flow(self.folder, self.cluster, None, steps, **kafka)

    def send(self, numbers, schema=ORDER, **more):
        schema_id = self.registry.register("t-value", schema)
        for n in numbers:
            datum = encode(schema, {**order(n), "total": n, "day": n, **more})
            self.cluster.send("t", confluent(schema_id, datum))

    def published(self):
        pq = load_requirement("pyarrow.parquet")
        return [pq.read_table(each).to_pylist() for each in sorted(self.folder.glob("*.parquet"))]

    def numbers(self):
        return [[row["n"] for row in rows] for rows in self.published()]


@pytest.fixture
def job(tmp_path):
    with kafka_client.MockCluster() as cluster, Registry() as registry:
        cluster.create("t", 1)
        yield Job(cluster, registry, tmp_path)


def test_each_run_adds_the_new_messages(job):
    job.send(range(4))
    rowmill(*job.command())
    rowmill(*job.command())
    assert job.published() == [[order(0), order(1), order(2)], [order(3)]]

    job.send([4], record("Order", **FIELDS, note="string"), note="new")
    rowmill(*job.command())
    assert job.published()[2:] == [[{**order(4), "note": "new"}]]


def test_a_follower_publishes_whole_files_as_it_goes(job):
    job.send(range(4))
    with running(*job.command(follow=True)) as run:
        wait_for(lambda: job.numbers() == [[0, 1, 2]], run)
        job.send([4, 5])
        wait_for(lambda: job.numbers() == [[0, 1, 2], [3, 4, 5]], run)
        finish(run)
    assert sorted(each.name for each in job.folder.iterdir()) == [
        "flow.json",
        "out-000001.parquet",
        "out-000002.parquet",
    ]


def test_a_checkpoint_with_no_passing_row_makes_no_file(job):
    job.send(range(10))
    rowmill(*job.command(where="n = 4 or total > 0.08"))
    assert job.numbers() == [[4], [9]]


def test_a_fault_loses_and_repeats_nothing(job):
    job.send(range(4))
    job.cluster.send("t", b"unframed")
    job.send([5])
    assert "Confluent framing" in rowmill(*job.command(), status=1).err
    assert sum(job.numbers(), []) in ([], [0, 1, 2])
    rowmill(*job.command(on_error="skip"))
    assert sum(job.numbers(), []) == [0, 1, 2, 3, 5]


def test_the_command_follows_a_topic(job):
    command = [
        *("read", f"kafka://{job.cluster.brokers}/t", "--registry", job.registry.url),
        *("--follow", "--checkpoint-interval=50", "-o", job.folder / "out.parquet"),
    ]
    job.send([0])
    with running(*command) as run:
        wait_for(lambda: job.numbers() == [[0]], run)
        job.send([1])
        wait_for(lambda: job.numbers() == [[0], [1]], run)
        assert "warning" not in finish(run)
    assert job.published() == [[order(0)], [order(1)]]


def test_a_decimal_has_the_largest_scale_of_its_versions(job):
    job.send([1])
    job.send([2], record("Order", **{**FIELDS, "total": decimal(12, 3)}))
    rowmill(*job.command())
    assert [str(row["total"]) for row in job.published()[0]] == ["0.010", "0.002"]


def test_a_finer_decimal_that_comes_later_is_never_rounded(job):
    job.send(range(3))
    with running(*job.command(follow=True)) as run:
        wait_for(lambda: job.numbers() == [[0, 1, 2]], run)
        job.send([3, 4, 5], record("Order", **{**FIELDS, "total": decimal(12, 3)}))
        assert "0.003" in run.communicate(timeout=120)[1]
        assert run.returncode == 1
    rowmill(*job.command())
    assert [str(row["total"]) for row in job.published()[1]] == ["0.003", "0.004", "0.005"]


def test_rows_with_no_fields_are_not_acknowledged(job):
    job.cluster.send("t", None)
    assert "the rows have no fields" in rowmill(*job.command(), status=2).err
    job.send([1])
    rowmill(*job.command())
    assert job.numbers() == [[None, 1]]
