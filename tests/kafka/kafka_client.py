"""librdkafka by way of ctypes: a producer and admin client, and the mock cluster on loopback."""

import ctypes
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache

import pytest
from support import rowmill

END, TOPIC, PARTITION, VALUE, KEY, FLAGS, TIMESTAMP, HEADER = 0, 1, 3, 4, 5, 7, 8, 9
COPY = 2
# Kafka's numbers for requests and faults.
FETCH, OFFSET_COMMIT, JOIN_GROUP = 1, 8, 11
NOT_LEADER, COORDINATOR_LOADING, UNKNOWN_MEMBER, GROUP_NOT_AUTHORIZED = 6, 14, 25, 30


@cache
def library():
    if "kafka-input" not in rowmill("steps").out:
        pytest.skip("Kafka input is not built")
    return ctypes.CDLL("librdkafka.so.1")


def call(name, *arguments, gives=c_int):
    function = getattr(library(), f"rd_kafka_{name}")
    function.restype = gives
    return function(*(each.encode() if isinstance(each, str) else each for each in arguments))


def new_client(**properties):
    conf = c_void_p(call("conf_new", gives=c_void_p))
    for name, value in {"log_level": "0", **properties}.items():
        assert call("conf_set", conf, name, value, None, c_size_t(0)) == 0
    return c_void_p(call("new", 0, conf, None, c_size_t(0), gives=c_void_p))


def sized(data):
    return c_char_p(data), c_size_t(len(data or b""))


def new(name, *arguments):
    return c_void_p(call(name, *arguments, gives=c_void_p))


class Producer:
    # The properties that a consumer of this cluster needs.
    properties = {}

    def __init__(self, brokers, **properties):
        self.brokers = brokers
        self.client = new_client(**{"bootstrap.servers": brokers, "linger.ms": "1"}, **properties)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        call("destroy", self.client)

    def send(self, topic, *values, partition=0, key=None, timestamp=0, headers=()):
        for value in values:
            words = [TOPIC, topic, PARTITION, partition, FLAGS, COPY, TIMESTAMP, c_int64(timestamp)]
            words += [VALUE, *sized(value), KEY, *sized(key)]
            for name, data in headers:
                words += [HEADER, name, *sized(data)]
            assert call("producev", self.client, *words, END) == 0
        assert call("flush", self.client, 60_000) == 0

    def transact(self, verb):
        """The verb is one of: begin, commit, abort."""
        assert not call(f"{verb}_transaction", self.client, 60_000, gives=c_void_p)

    def administer(self, request, item):
        answers = new("queue_new", self.client)
        call(request, self.client, ctypes.byref(item), c_size_t(1), None, answers)
        answer = new("queue_poll", answers, 120_000)
        assert answer and call("event_error", answer) == 0
        call("event_destroy", answer)
        call("queue_destroy", answers)

    def create(self, topic, n_partitions=1, **settings):
        item = new("NewTopic_new", topic, n_partitions, 1, None, c_size_t(0))
        for name, value in settings.items():
            assert call("NewTopic_set_config", item, name, value) == 0
        self.administer("CreateTopics", item)

    def grow(self, topic, n_partitions):
        item = new("NewPartitions_new", topic, c_size_t(n_partitions), None, c_size_t(0))
        self.administer("CreatePartitions", item)

    def forget(self, group):
        """Does what a broker does to a group that has been idle for a week."""
        self.administer("DeleteGroups", new("DeleteGroup_new", group))


class MockCluster(Producer):
    # The mock lets a group wait for most of a session whenever a member has left.
    properties = {"session.timeout.ms": "4000", "heartbeat.interval.ms": "200"}

    def __init__(self):
        self.owner = new_client()
        self.mock = c_void_p(call("mock_cluster_new", self.owner, 1, gives=c_void_p))
        super().__init__(call("mock_cluster_bootstraps", self.mock, gives=c_char_p).decode())

    def __exit__(self, *_):
        super().__exit__()
        call("mock_cluster_destroy", self.mock)
        call("destroy", self.owner)

    def create(self, topic, n_partitions=1):
        assert call("mock_topic_create", self.mock, topic, n_partitions, 1) == 0

    def refuse(self, request, *codes):
        """Answers the next such requests with these faults. 0 lets one pass."""
        call("mock_push_request_errors", self.mock, request, c_size_t(len(codes)), *codes)

    def go_down(self):
        call("mock_broker_set_down", self.mock, 1)
