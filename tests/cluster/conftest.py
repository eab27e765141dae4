"""Each file of tests gets a cluster, and each test a database of its own in it."""

import uuid

import pytest

from scripts.cluster import Cluster, free_port


@pytest.fixture(scope="module")
def cluster():
    with Cluster(routers=2) as running:
        yield running


@pytest.fixture
def database():
    return "d" + uuid.uuid4().hex[:12]


@pytest.fixture
def servers(cluster, database, start_server):
    """Two, each through its own router. They keep their ports across restarts."""
    return [
        start_server("--store", location, "--port", free_port(), "--test-controls")
        for location in (cluster.location(database, 0), cluster.location(database, 1))
    ]


@pytest.fixture
def endpoints(servers):
    return [server.endpoint for server in servers]
