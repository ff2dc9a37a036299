"""Kafka input, against librdkafka's mock cluster."""

import json

import kafka_client as kafka
import pytest
from avro_bytes import encode, record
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
from support import rowmill, step, transformation


def test_the_columns(cluster, tmp_path):
    headers = [("h", b"first"), ("h", b"last"), ("raw", b"\xff")]
    cluster.send("t", b"v", partition=1, key=b"k", timestamp=86_400_001, headers=headers)
    cluster.send("t", None, b"", partition=1, timestamp=1)
    chosen = [{"header": "h", "name": "text", "type": "String"}, {"header": "raw"}]

    rows = rowmill("run", flow(tmp_path, cluster, "-", headers=chosen)).rows
    assert rows[0] == {
        "key": "aw==",
        "value": "v",
        "topic": "t",
        "partition": 1,
        "offset": 0,
        "timestamp": "1970-01-02 00:00:00.001",
        "text": "last",
        "raw": "/w==",
    }
    assert [(row["key"], row["value"], row["offset"], row["text"]) for row in rows[1:]] == [
        (None, None, 1, None),
        (None, "", 2, None),
    ]


def test_each_partition_of_each_topic_in_its_order(cluster, tmp_path):
    cluster.create("u")
    places = [("t", 0), ("t", 1), ("u", 0)]
    for topic, partition in places:
        send(cluster, numbers(0, 9000), topic, partition=partition)

    rows = rowmill("run", flow(tmp_path, cluster, "-", topics=["t", "u"])).rows
    for place in places:
        own = [row["value"] for row in rows if (row["topic"], row["partition"]) == place]
        assert own == numbers(0, 9000)


def test_a_second_run_goes_on_in_a_new_file(cluster, tmp_path):
    file = flow(tmp_path, cluster, group="g")
    for start, end in (0, 3), (3, 3), (3, 5):
        send(cluster, numbers(start, end))
        rowmill("run", file)
    assert published(tmp_path) == [numbers(0, 3), numbers(3, 5)]


def test_a_limit_commits_only_what_was_written(cluster, tmp_path):
    send(cluster, numbers(0, 5))
    for _ in range(3):
        rowmill("run", flow(tmp_path, cluster, group="g", limit=2))
    assert published(tmp_path) == [["0", "1"], ["2", "3"], ["4"]]


def test_latest_is_pinned_by_the_first_run(cluster, tmp_path):
    file = flow(tmp_path, cluster, group="g", start="latest")
    for text in "old", "new":
        send(cluster, [text])
        rowmill("run", file)
    assert published(tmp_path) == [["new"]]


def test_a_preview_ends_and_commits_nothing(cluster, tmp_path):
    send(cluster, numbers(0, 3))
    file = flow(tmp_path, cluster, group="g", follow=True)
    for _ in range(2):
        rows = rowmill("preview", file, "--to=jsonl").rows
        assert [row["value"] for row in rows] == numbers(0, 3)
    assert published(tmp_path) == []


def test_following_ends_with_a_checkpoint_on_a_signal(cluster, tmp_path):
    file = flow(tmp_path, cluster, group="g", follow=True, checkpoint_interval=50)
    with running("run", file) as run:
        for n in 1, 2:
            send(cluster, [str(n)])
            wait_for(lambda n=n: len(published(tmp_path)) == n, run)
        finish(run)
    rowmill("run", flow(tmp_path, cluster, group="g"))
    assert published(tmp_path) == [["1"], ["2"]]


def test_a_crash_loses_nothing(cluster, tmp_path):
    check_a_crash_loses_nothing(tmp_path, cluster, "t")


def test_an_output_that_fails_commits_nothing(cluster, tmp_path):
    send(cluster, numbers(0, 3))
    rowmill("run", flow(tmp_path, cluster, "/dev/full", group="g"), status=1)
    rowmill("run", flow(tmp_path, cluster, group="g"))
    assert published(tmp_path) == [numbers(0, 3)]


def test_a_run_that_its_group_disowns_publishes_nothing(cluster, tmp_path):
    send(cluster, ["a"])
    file = flow(tmp_path, cluster, group="g")
    # The commits are: the start, before the file, and after it.
    cluster.refuse(kafka.OFFSET_COMMIT, 0, kafka.UNKNOWN_MEMBER)
    assert "no longer counts this run as a member" in rowmill("run", file, status=1).err
    assert published(tmp_path) == []
    assert "warning" not in rowmill("run", file).err
    assert published(tmp_path) == [["a"]]


def test_rows_that_are_repeated_after_a_failed_commit_are_named(cluster, tmp_path):
    send(cluster, ["a", "b"])
    file = flow(tmp_path, cluster, group="g")
    cluster.refuse(kafka.OFFSET_COMMIT, 0, 0, kafka.GROUP_NOT_AUTHORIZED)
    assert "group g: cannot commit" in rowmill("run", file, status=1).err
    assert "its last file may also have the offsets 0 to 1" in rowmill("run", file).err
    assert published(tmp_path) == [["a", "b"], ["a", "b"]]


def test_a_group_that_turns_the_run_away(cluster, tmp_path):
    cluster.refuse(kafka.JOIN_GROUP, kafka.GROUP_NOT_AUTHORIZED)
    message = rowmill("run", flow(tmp_path, cluster, group="g"), status=1).err
    assert "group g: " in message
    assert "authorization failed" in message


def test_a_run_with_no_output_commits_nothing(cluster, tmp_path):
    send(cluster, ["a"])
    file = flow(tmp_path, cluster, None, [step("Drop", "dummy")], group="g")
    assert "the group’s offsets stay as they are" in rowmill("run", file).err
    rowmill("run", flow(tmp_path, cluster, group="g"))
    assert published(tmp_path) == [["a"]]


@pytest.mark.parametrize("start", ["earliest", "latest"])
def test_earlier_files_show_that_offsets_have_expired(cluster, tmp_path, start):
    (tmp_path / "out-000007.jsonl").write_text('{"value": "a"}\n')
    send(cluster, ["a", "b"])
    message = rowmill("run", flow(tmp_path, cluster, group="g", start=start), status=1).err
    assert "group g has no offsets for t, though an earlier run wrote" in message
    assert "out-000007.jsonl" in message
    assert published(tmp_path) == [["a"]]


def test_a_topic_that_is_new_to_the_group_is_no_gap(cluster, tmp_path):
    cluster.create("u")
    send(cluster, ["a"])
    send(cluster, ["b"], "u")
    rowmill("run", flow(tmp_path, cluster, group="g"))
    file = flow(tmp_path, cluster, group="g", topics=["t", "u"])
    assert "has no offsets for u," in rowmill("run", file).err
    assert published(tmp_path) == [["a"], ["b"]]


def test_following_outlasts_a_checkpoint_that_saw_only_a_tombstone(cluster, tmp_path):
    schema = record(n="int")
    with Registry() as registry:
        number = registry.register("other-value", schema)
        cluster.send("t", None, confluent(number, encode(schema, {"n": 1})))
        decoding = {"source_field": "value", "framing": "confluent", "registry": registry.url}
        settings = {"follow": True, "checkpoint_messages": 1, "value_type": "Binary", "group": "g"}
        file = flow(tmp_path, cluster, then=[step("Decode", "avro-input", **decoding)], **settings)
        first = tmp_path / "out-000001.jsonl"
        with running("run", file) as run:
            wait_for(first.exists, run)
            finish(run)
    assert [json.loads(line) for line in first.read_text().splitlines()] == [{"n": None}, {"n": 1}]


def test_following_shows_rows_before_any_checkpoint(cluster, tmp_path):
    keep = step("Keep", "text-output", file="out.jsonl", format="jsonl")
    datums = {"source_field": "value", "format": "json-datum", "schema_text": '"int"'}
    then = [step("Decode", "avro-input", pass_through=True, **datums), keep]
    file = flow(tmp_path, cluster, "-", then, follow=True, checkpoint_interval=2_000_000_000)
    shown = tmp_path / "shown"
    with shown.open("w") as output, running("run", file, stdout=output) as run:
        for n in 1, 2:
            send(cluster, [str(n)])
            wait_for(lambda n=n: shown.read_text().count("\n") == n, run)
        assert published(tmp_path) == []
        finish(run)
    assert published(tmp_path) == [["1", "2"]]


def test_text_that_is_not_utf8_is_replaced_only_on_request(cluster, tmp_path):
    cluster.send("t", b"good", b"caf\xe9")
    message = rowmill("run", flow(tmp_path, cluster), status=1).err
    assert "topic t, partition 0, offset 1: “value” is not UTF-8" in message

    result = rowmill("run", flow(tmp_path, cluster, "-", replace_invalid_utf8=True))
    assert [row["value"] for row in result.rows] == ["good", "caf\ufffd"]


def test_text_that_is_not_utf8_takes_the_error_hop_as_bytes(cluster, tmp_path):
    cluster.send("t", b"caf\xe9", b"good")
    file = transformation(
        tmp_path / "flow.json",
        step("Consume", "kafka-input", brokers=cluster.brokers, topics=["t"], value_type="String"),
        step("Good", "text-output", file="out-1.jsonl", format="jsonl"),
        step("Bad", "text-output", file="-", format="jsonl"),
        hops=[{"from": "Consume", "to": "Good"}, {"from": "Consume", "to": "Bad", "error": True}],
    )
    (row,) = rowmill("run", file).rows
    assert (row["value"], row["offset"], row["error_field"]) == ("Y2Fm6Q==", 0, "value")
    assert published(tmp_path) == [["good"]]


def test_passing_faults_are_waited_out(cluster, tmp_path):
    send(cluster, ["a"])
    cluster.refuse(kafka.FETCH, kafka.NOT_LEADER)
    cluster.refuse(kafka.OFFSET_COMMIT, kafka.COORDINATOR_LOADING)
    rowmill("run", flow(tmp_path, cluster, group="g"))
    assert published(tmp_path) == [["a"]]


@pytest.mark.parametrize("follow", [False, True])
def test_brokers_that_are_down_fail_the_run(cluster, tmp_path, follow):
    cluster.go_down()
    message = rowmill("run", flow(tmp_path, cluster, timeout=300, follow=follow), status=1).err
    assert f"no answer from {cluster.brokers} within 300 ms" in message


def test_deleted_messages_are_never_passed_over_silently(cluster, tmp_path):
    rowmill("run", flow(tmp_path, cluster, group="g"))
    # The mock cluster keeps 5 MB of each partition.
    for _ in range(8):
        send(cluster, ["x" * 900_000])

    assert "have been deleted" in rowmill("run", flow(tmp_path, cluster, group="g"), status=1).err
    assert published(tmp_path) == []
    assert (
        "have been deleted" in rowmill("run", flow(tmp_path, cluster, group="g", on_gap="skip")).err
    )
    assert 0 < len(published(tmp_path)[0]) < 8


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("no.such", "1", "No such configuration property"),
        ("enable.auto.commit", "true", "the step sets enable.auto.commit itself"),
        ("partition.assignment.strategy", "cooperative-sticky", "the step sets partition"),
        ("security.protocol", "carrier-pigeon", "carrier-pigeon"),
    ],
)
def test_a_wrong_property(cluster, tmp_path, name, value, complaint):
    file = flow(tmp_path, cluster, properties=[{"name": name, "value": value}])
    message = rowmill("run", file, status=2).err
    assert "properties: line 1" in message
    assert complaint in message


@pytest.mark.parametrize(("value", "status"), [("pw-secret", 2), ("${PASSWORD}", 0)])
def test_a_password_is_saved_only_as_a_reference(cluster, tmp_path, value, status):
    properties = [
        {"name": "sasl.username", "value": "me"},
        {"name": "sasl.password", "value": value},
    ]
    file = flow(tmp_path, cluster, properties=properties)
    result = rowmill("run", file, "--save-as", tmp_path / "saved.json", status=status)
    assert "pw-secret" not in result.err
    assert (tmp_path / "saved.json").exists() == (status == 0)


def test_the_schema_id_in_a_header(cluster, tmp_path):
    schema = record(n="int")
    with Registry() as registry:
        number = registry.register("t-value", schema)
        cluster.send(
            "t", encode(schema, {"n": 1}), headers=[("__value_schema_id", confluent(number))]
        )
        cluster.send("t", confluent(number, encode(schema, {"n": 2})), None)
        headers = [{"header": "__value_schema_id", "name": "id"}]
        decoding = {"source_field": "value", "schema_id_field": "id", "framing": "confluent"}
        file = transformation(
            tmp_path / "flow.json",
            step("Consume", "kafka-input", brokers=cluster.brokers, topics=["t"], headers=headers),
            step("Decode", "avro-input", registry=registry.url, **decoding),
        )
        assert rowmill("preview", file, "--to=jsonl").rows == [{"n": 1}, {"n": 2}, {"n": None}]


def test_the_example(cluster, tmp_path):
    cluster.create("stock")
    check_the_example(tmp_path, cluster, n_runs=1)
