import kafka_client as kafka
import pytest


@pytest.fixture
def cluster():
    with kafka.MockCluster() as mock:
        mock.create("t", 2)
        yield mock
