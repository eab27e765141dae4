"""Three-member shards lose their primaries, and servers die, under load."""

import pytest
from loads import Inserts, Rivals, Transfers, assert_index_matches, run_until_progress

from scripts.cluster import Cluster
from support.workers import workers


@pytest.fixture(scope="module")
def cluster():
    with Cluster(members=3, routers=2) as running:
        yield running


def disturb(cluster, servers, make_progress):
    for shard, server in zip(cluster.shards, servers, strict=True):
        make_progress()
        primary = shard.primary()
        primary.kill()
        make_progress()
        primary.start()
        server.kill()
        make_progress()
        server.start()
        primary.wait_until_listening()
    make_progress()


def test_nothing_acknowledged_is_lost_or_doubled(cluster, servers, endpoints, wire, tables):
    plain = Inserts(tables.create())
    indexed = Inserts(tables.create(global_indexes={"by-group": ["group:S"]}))
    transfers, rivals = Transfers(tables), Rivals(tables)
    loads = [plain, indexed, transfers, rivals]
    steps = [plain.step, indexed.step, indexed.step, transfers.step, transfers.step]
    with workers(endpoints, steps + rivals.steps()) as run_until:
        disturb(cluster, servers, lambda: run_until_progress(run_until, loads[:3], 20))
    wire.close()
    for load in loads:
        load.check(wire)
    assert_index_matches(wire, indexed.table)
