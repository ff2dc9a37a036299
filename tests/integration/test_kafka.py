"""Kafka input, against a real broker on loopback."""

import signal
import uuid
from contextlib import contextmanager
from ctypes import c_void_p
from itertools import count

import kafka_client as kafka
import pytest
from avro_bytes import encode, record
from kafka_broker import running_broker
from kafka_flows import (
    check_a_crash_loses_nothing,
    check_the_example,
    finish,
    flow,
    numbers,
    published,
    running,
    send,
    wait_for,
)
from registry_server import Registry, confluent
from support import read, rowmill, step, transformation

NEVER = 2_000_000_000


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("kafka")) as producer:
        producer.properties = {"session.timeout.ms": "10000", "heartbeat.interval.ms": "200"}
        yield producer


@pytest.fixture
def name():
    """For a topic and its group."""
    return uuid.uuid4().hex


def values(*folders):
    return sorted(value for folder in folders for file in published(folder) for value in file)


@contextmanager
def following(folder, broker, name, **settings):
    """A run that makes no checkpoint of its own accord. `shown()` counts the rows that it has."""
    folder.mkdir(exist_ok=True)
    keep = step("Keep", "text-output", file="out.jsonl", format="jsonl")
    settings = {"topics": [name], "group": name, "checkpoint_interval": NEVER, **settings}
    file = flow(folder, broker, "-", [keep], follow=True, **settings)
    with (folder / "shown").open("w") as output, running("run", file, stdout=output) as run:
        run.shown = lambda: (folder / "shown").read_text().count("\n")
        yield run


@contextmanager
def transactional(broker, name):
    with kafka.Producer(broker.brokers, **{"transactional.id": name}) as producer:
        assert not kafka.call("init_transactions", producer.client, 60_000, gives=c_void_p)
        yield producer


def test_the_example(broker, tmp_path):
    check_the_example(tmp_path, broker, n_runs=2)


def test_a_crash_loses_nothing(broker, tmp_path, name):
    check_a_crash_loses_nothing(tmp_path, broker, name)


def test_copies_share_a_topic_and_write_each_row_once(broker, tmp_path, name):
    broker.create(name, 4)
    sent = []

    def send_more():
        for partition in range(4):
            texts = numbers(len(sent), len(sent) + 10)
            send(broker, texts, name, partition=partition)
            sent.extend(texts)
        return True

    with following(tmp_path / "a", broker, name) as a:
        wait_for(lambda: send_more() and a.shown() > 0, a)
        with following(tmp_path / "b", broker, name) as b:
            wait_for(lambda: send_more() and b.shown() > 0, a, b)
            assert values(tmp_path / "a"), "there was no checkpoint when partitions were revoked"
            before = a.shown()
            wait_for(lambda: send_more() and a.shown() > before, a, b)
            assert "warning" not in finish(a)
            send_more()
            wait_for(lambda: a.shown() + b.shown() >= len(sent), b)
            assert "warning" not in finish(b)
    assert values(tmp_path / "a", tmp_path / "b") == sorted(sent)


def test_copies_that_start_together_and_end_by_themselves(broker, tmp_path, name):
    broker.create(name, 3)
    for partition in range(3):
        send(broker, numbers(partition * 5000, (partition + 1) * 5000), name, partition=partition)
    file = flow(tmp_path, broker, topics=[name], group=name, checkpoint_messages=500)
    with running("run", file) as a, running("run", file) as b, running("run", file) as c:
        for run in a, b, c:
            assert run.wait(120) == 0, run.stderr.read()
    assert values(tmp_path) == sorted(numbers(0, 15000))


def test_a_copy_that_stood_still_writes_no_row_that_another_has(broker, tmp_path, name):
    send(broker, numbers(0, 3), name)
    with following(tmp_path / "a", broker, name, client={"session.timeout.ms": "6000"}) as a:
        wait_for(lambda: a.shown() == 3, a)
        a.send_signal(signal.SIGSTOP)
        rowmill("run", flow(tmp_path, broker, topics=[name], group=name))
        a.send_signal(signal.SIGCONT)
        assert a.wait(120) == 1
        assert "this run has lost its partitions" in a.stderr.read()
    assert values(tmp_path, tmp_path / "a") == numbers(0, 3)


def test_two_sources_in_one_group(broker, tmp_path, name):
    topics = {"A": name, "B": f"{name}-b"}
    settings = {"brokers": broker.brokers, "group": name, "value_type": "String"}
    for each, topic in topics.items():
        send(broker, [each], topic)
    file = transformation(
        tmp_path / "flow.json",
        *(step(each, "kafka-input", topics=[topic], **settings) for each, topic in topics.items()),
        step("Write", "text-output", file="out.jsonl", format="jsonl"),
        hops=[{"from": each, "to": "Write"} for each in topics],
    )
    for _ in range(2):
        rowmill("run", file)
    assert values(tmp_path) == ["A", "B"]


def test_latest_reads_all_of_a_partition_that_was_added_between_runs(broker, tmp_path, name):
    send(broker, ["old"], name)
    file = flow(tmp_path, broker, topics=[name], group=name, start="latest")
    rowmill("run", file)
    broker.grow(name, 2)
    with kafka.Producer(broker.brokers) as producer:
        send(producer, ["new"], name, partition=1)
    rowmill("run", file)
    assert values(tmp_path) == ["new"]


@pytest.mark.parametrize("has_group", [False, True])
def test_following_finds_a_new_partition(broker, tmp_path, name, has_group):
    send(broker, ["a"], name)
    with following(tmp_path, broker, name, group=name * has_group, timeout=6000) as run:
        wait_for(lambda: run.shown() == 1, run)
        broker.grow(name, 2)
        with kafka.Producer(broker.brokers) as producer:
            send(producer, ["b"], name, partition=1)
        wait_for(lambda: run.shown() == 2, run)
        finish(run)
    assert values(tmp_path) == ["a", "b"]


def test_expired_offsets_stop_the_run_until_it_is_told_where_to_start(broker, tmp_path, name):
    settings = {"topics": [name], "group": name}
    send(broker, ["a"], name)
    rowmill("run", flow(tmp_path, broker, **settings))
    broker.forget(name)
    send(broker, ["b"], name)

    assert "has no offsets" in rowmill("run", flow(tmp_path, broker, **settings), status=1).err
    rowmill("run", flow(tmp_path, broker, start="1", on_gap="skip", **settings))
    assert published(tmp_path) == [["a"], ["b"]]


def test_aborted_and_open_transactions_give_no_rows(broker, tmp_path, name):
    file = flow(tmp_path, broker, topics=[name], group=name)

    def has_read(*texts):
        # A transaction's end reaches its partitions a moment after the producer hears of it.
        return rowmill("run", file) and values(tmp_path) == sorted(texts)

    with transactional(broker, name) as producer:
        for text, ending in ("a", "commit"), ("aborted", "abort"), ("b", "commit"), ("c", None):
            producer.transact("begin")
            send(producer, [text], name)
            if ending:
                producer.transact(ending)
        wait_for(lambda: has_read("a", "b"))
        producer.transact("commit")
        producer.transact("begin")
        send(producer, ["aborted"], name)
        producer.transact("abort")
    wait_for(lambda: has_read("a", "b", "c"))
    assert has_read("a", "b", "c")


def test_an_offset_inside_an_open_transaction_is_no_gap(broker, tmp_path, name):
    settings = {"topics": [name], "group": name}
    with transactional(broker, name) as producer:
        producer.transact("begin")
        send(producer, ["open"], name)
        uncommitted = {"isolation.level": "read_uncommitted"}
        rowmill("run", flow(tmp_path, broker, client=uncommitted, **settings))
        send(broker, ["after"], name)
        assert "warning" not in rowmill("run", flow(tmp_path, broker, **settings)).err
        producer.transact("commit")
    wait_for(lambda: rowmill("run", tmp_path / "flow.json") and len(values(tmp_path)) > 1)
    assert published(tmp_path) == [["open"], ["after"]]


def test_compaction_is_no_gap(broker, tmp_path, name):
    eager = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0", "segment.ms": "1"}
    broker.create(name, **eager)
    send(broker, numbers(0, 10), name, key=b"k")
    rowmill("run", flow(tmp_path, broker, topics=[name], group=name, limit=3))
    fillers = count()

    def is_compacted():
        # The newest segment is never compacted, and only a message closes it.
        send(broker, ["filler"], name, key=b"%d" % next(fillers))
        return rowmill("run", flow(tmp_path, broker, "-", topics=[name])).rows[0]["value"] == "9"

    wait_for(is_compacted)
    assert "warning" not in rowmill("run", flow(tmp_path, broker, topics=[name], group=name)).err
    assert published(tmp_path) == [numbers(0, 3), ["9"] + ["filler"] * next(fillers)]


def test_an_unknown_topic_is_not_made(broker, tmp_path):
    send(broker, ["a"], "orders")
    for _ in range(2):
        message = rowmill("run", flow(tmp_path, broker, topics=["oders"]), status=2).err
        assert "there is no topic “oders”" in message
        assert "orders" in message


@pytest.mark.parametrize(("password", "status"), [("right", 0), ("pw-secret", 1)])
def test_sasl(broker, tmp_path, name, password, status):
    send(broker, numbers(0, 2), name)
    client = {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": "me",
        "sasl.password": "${PASSWORD}",
    }
    file = flow(tmp_path, broker, "-", brokers=broker.guarded, topics=[name], client=client)

    result = rowmill("run", file, env={"PASSWORD": password}, status=status)
    assert [row["value"] for row in result.rows] == ([] if status else numbers(0, 2))
    assert ("Authentication failed" in result.err) == (status == 1)
    assert "pw-secret" not in result.err


def test_a_topic_in_one_line(broker, tmp_path, name):
    schema = record(n="int")
    with Registry() as registry:
        number = registry.register(f"{name}-value", schema)

        def send_hour(n):
            message = confluent(number, encode(schema, {"n": n}))
            broker.send(name, message, timestamp=(4 * 86_400 + n * 3600) * 1000)

        broker.create(name, **{"retention.ms": "-1"})
        for n in 1, 2, 3:
            send_hour(n)
        flags = [f"kafka://{broker.brokers}/{name}", "--registry", registry.url]
        assert rowmill("json", *flags).rows == [{"n": 1}, {"n": 2}, {"n": 3}]
        assert rowmill("fields", *flags).out.splitlines()[1:] == ["n,int,n,Integer"]
        assert read(*flags, "--start=1970-01-05T01:30Z") == [{"n": 2}, {"n": 3}]
        assert read(*flags, "--start=1970-01-05 04:00", "--timezone=+01:00") == [{"n": 3}]
        assert read(*flags, "--start=1970-01-06") == []

        rowmill("read", *flags, "-o", tmp_path / "all.avro")
        assert read(tmp_path / "all.avro") == [{"n": 1}, {"n": 2}, {"n": 3}]
        for n in 4, 5:
            send_hour(n)
            rowmill("read", *flags, "--group", name, "--start=-2", "-o", tmp_path / "new.csv")
    assert [path.read_text() for path in sorted(tmp_path.glob("new-*"))] == ["n\n3\n4\n", "n\n5\n"]


def test_a_password_on_the_command_line_is_a_reference(broker, name):
    send(broker, ["1"], name)
    client = ["security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=me"]
    client += ["sasl.password=${PASSWORD}", "debug=conf,security"]
    flags = [word for each in client for word in ("-X", each)]
    flags += [f"kafka://{broker.guarded}/{name}", "--format=json-datum", '--schema-text="int"']
    assert rowmill("json", *flags, env={"PASSWORD": "right"}).rows == [1]
    message = rowmill("json", *flags, env={"PASSWORD": "pw-secret"}, status=1).err
    assert "Authentication failed" in message
    assert "pw-secret" not in message
