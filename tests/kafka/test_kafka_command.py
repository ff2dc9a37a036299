"""A topic as the source of `read`, `json` and `fields`, against librdkafka's mock cluster."""

import pytest
from avro_bytes import encode, record
from kafka_flows import finish, running, wait_for
from registry_server import Registry, confluent
from support import EXAMPLES, read, rowmill

ORDER = record("Order", n="int", timestamp="string")
DAY_MS = 86_400_000


class Topic:
    def __init__(self, cluster, registry):
        self.cluster, self.registry = cluster, registry
        self.url = f"kafka://{cluster.brokers}/t"
        self.flags = [self.url, "--registry", registry.url]
        self.group = ["--group=g", *(f"--property={k}={v}" for k, v in cluster.properties.items())]
        self.number = registry.register("t-value", ORDER)

    def send(self, *numbers, **options):
        """Order n is of day n."""
        for n in numbers:
            message = confluent(self.number, encode(ORDER, {"n": n, "timestamp": "own"}))
            self.cluster.send("t", message, timestamp=n * DAY_MS, **options)

    def read(self, *flags):
        return [row["n"] for row in read(*self.flags, *flags)]


@pytest.fixture
def topic(cluster):
    with Registry() as registry:
        yield Topic(cluster, registry)


def test_read_json_and_fields(topic):
    topic.send(1, 2)
    assert rowmill("read", *topic.flags).out == "n,timestamp\n1,own\n2,own\n"
    assert rowmill("json", *topic.flags).rows == [{"n": n, "timestamp": "own"} for n in (1, 2)]
    fields = rowmill("fields", *topic.flags, "--to=jsonl").rows
    assert [(row["path"], row["type"]) for row in fields] == [
        ("n", "Integer"),
        ("timestamp", "String"),
    ]


def test_a_topic_that_gained_a_field_just_reads(topic):
    topic.send(1)
    newer = record("Order", n="int", timestamp="string", note="string")
    datum = encode(newer, {"n": 2, "timestamp": "own", "note": "new"})
    topic.cluster.send("t", confluent(topic.registry.register("t-value", newer), datum))
    assert [row["note"] for row in read(*topic.flags)] == [None, "new"]


def test_an_empty_topic_has_its_subjects_columns(topic):
    assert rowmill("read", *topic.flags).out == "n,timestamp\n"
    assert len(rowmill("fields", *topic.flags, "--to=jsonl").rows) == 2


def test_bare_datums(cluster):
    cluster.send("t", encode(ORDER, {"n": 1, "timestamp": ""}))
    schema = '{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}, %s]}'
    schema %= '{"name": "b", "type": "string"}'
    assert read(f"KAFKA://{cluster.brokers}/t/", "--schema-text", schema) == [{"a": 1, "b": ""}]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], [1, 2, 3, 4, 5]),
        (["--partition", "1"], [4, 5]),
        (["--partition", "0", "--start", "1"], [2, 3]),
        (["--start", "3"], []),
        (["--start", "2"], [3]),
        (["--start", "-1"], [3, 5]),
        (["--start=-100"], [1, 2, 3, 4, 5]),
        (["--start", "Latest"], []),
    ],
)
def test_the_partition_and_the_start(topic, flags, expected):
    topic.send(1, 2, 3)
    topic.send(4, 5, partition=1)
    assert sorted(topic.read(*flags)) == expected


def test_an_offset_that_no_partition_has(topic):
    assert "the partition ends at 0" in rowmill("read", *topic.flags, "--start=9", status=1).err


def test_a_tombstone_is_null_in_json(topic):
    topic.cluster.send("t", None)
    assert rowmill("json", *topic.flags).out == "null\n"


def test_a_fault_names_its_message(topic):
    topic.send(1, 2, partition=1)
    topic.cluster.send("t", b"unframed", confluent(topic.number, b"\x02"), partition=1)
    warnings = rowmill("read", *topic.flags, "--on-error=skip").err
    assert "(topic t, partition 1, offset 2): Confluent framing" in warnings
    assert "(topic t, partition 1, offset 3)" in warnings
    message = rowmill("read", *topic.flags, "--field=timestamp:Integer=timestamp", status=1).err
    assert "(topic t, partition 1, offset 0)" in message


def test_the_columns_of_the_message(topic):
    topic.send(1, partition=1, key=b"k", headers=[("trace", b"x")])
    topic.cluster.send("t", None, partition=1, key=b"k", timestamp=1)
    flags = [*topic.flags, "--metadata", "--key=string", "--tombstones", "--message-header=trace"]
    assert rowmill("read", *flags).out.splitlines() == [
        "kafka_topic,kafka_partition,kafka_offset,kafka_timestamp,kafka_header_trace,"
        "kafka_tombstone,kafka_key,n,timestamp",
        "t,1,0,1970-01-02 00:00:00.000,x,false,k,1,own",
        "t,1,1,1970-01-01 00:00:00.001,,true,k,,",
    ]
    assert rowmill("json", *flags).rows == read(*flags)


def test_an_avro_key(topic):
    number = topic.registry.register("t-key", "long")
    topic.send(1, key=confluent(number, encode("long", 7)))
    topic.send(2)
    assert read(*topic.flags, "--key=avro", "--field=n") == [
        {"kafka_key": 7, "n": 1},
        {"kafka_key": None, "n": 2},
    ]


def test_ids_in_headers(topic):
    numbers = {"key": topic.registry.register("t-key", "long"), "value": topic.number}
    headers = [(f"__{part}_schema_id", confluent(number)) for part, number in numbers.items()]
    datum = encode(ORDER, {"n": 1, "timestamp": "own"})
    topic.cluster.send("t", datum, key=encode("long", 7), headers=headers)
    assert topic.read("--ids-in-headers") == [1]
    rows = read(*topic.flags, "--ids-in-headers", "--key=avro")
    assert rows == [{"kafka_key": 7, "n": 1, "timestamp": "own"}]


@pytest.mark.parametrize("flags", [[], ["--follow"]])
def test_a_limit_ends_the_run_quietly(topic, flags):
    topic.send(1, 2, 3)
    result = rowmill("read", *topic.flags, "--limit=2", "--field=n", *flags)
    assert (result.out, result.err) == ("n\n1\n2\n", "")


def test_a_group_goes_on_after_its_limit(topic):
    topic.send(1, 2, 3)
    assert topic.read(*topic.group, "--limit=2") == [1, 2]
    assert topic.read(*topic.group) == [3]


def test_following(topic, tmp_path):
    shown = tmp_path / "shown"
    flags = [*topic.flags, "--follow", "--field=n", "--checkpoint-interval=2000000000"]
    with shown.open("w") as output, running("read", *flags, stdout=output) as run:
        for n, text in (1, "n\n1\n"), (2, "n\n1\n2\n"):
            topic.send(n)
            wait_for(lambda text=text: shown.read_text() == text, run)
        finish(run)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--partition=2"], "topic t has no partition 2; its last is 1"),
        (["--partition=first"], "“first” is not the number of a partition"),
        (["--partition=0", "--group=g"], "a group shares out the partitions itself"),
        (["--start=yesterday"], "“yesterday” is not earliest, latest, an offset"),
        (["--key=json"], "--key: “json” is not one of: string, binary, avro"),
        (["-X", "pw-secret"], "-X takes NAME=VALUE"),
        (["-X", "sasl.password=pw-secret"], "sasl.password: other users can see a command line"),
        (["-X", "group.id=g"], "see its setting “group”"),
        ([EXAMPLES / "orders.avro"], "a topic goes only with other topics"),
    ],
)
def test_wrong_flags(topic, flags, complaint):
    message = rowmill("read", *topic.flags, *flags, status=2).err
    assert complaint in message
    assert "pw-secret" not in message


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("kafka://{}", "write a topic as kafka://HOST:PORT/TOPIC"),
        ("kafka://{}/t/0", "write a topic as"),
        ("kafka://{}/t?sasl.password=pw-secret", "write a topic as"),
        ("kafka://{0}/pw-secret@{0}/t", "a user and password go in -X"),
        ("kafka://{}/t", "--registry URL, or --schema FILE"),
    ],
)
def test_a_wrong_source(cluster, url, complaint):
    message = rowmill("read", url.format(cluster.brokers), status=2).err
    assert complaint in message
    assert "pw-secret" not in message


def test_a_file_takes_no_flag_of_a_topic():
    message = rowmill("read", EXAMPLES / "orders.avro", "--follow", status=2).err
    assert "--follow goes only with a source such as kafka://" in message
