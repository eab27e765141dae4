"""A shard joins under load."""

from loads import Inserts, Transfers, assert_index_matches, grouped_item, run_until_progress

from support import workers


def test_a_new_shard_takes_data_and_no_request_fails(cluster, database, endpoints, wire, tables):
    filler = {"S": "x" * 20_000}
    items = [grouped_item(key, filler=filler) for key in range(500)]
    inserts = Inserts(tables.create(global_indexes={"by-group": ["group:S"]}, items=items))
    inserts.acknowledged += map(str, range(len(items)))
    transfers = Transfers(tables)

    def strict_step(wire):
        """Without even the retries that an SDK would make."""
        wire.call("PutItem", TableName=inserts.table, Item=grouped_item("strict"))
        assert wire.call("GetItem", TableName=inserts.table, Key={"pk": {"S": "7"}})["Item"]

    with workers(endpoints, [inserts.step, transfers.step, strict_step]) as run_until:
        run_until_progress(run_until, [inserts, transfers], 10)
        # The balancer acts on differences of three ranges, which by default are 128 MB each.
        cluster.routers[0].admin("configureCollectionBalancing", f"{database}.entries", chunkSize=1)
        shard = cluster.add_shard()
        with shard.primary().connect() as direct, cluster.routers[0].connect() as router:
            run_until(lambda: router.config.chunks.count_documents({"shard": shard.name}) >= 2)
            assert direct.admin.command("serverStatus")["shardingStatistics"][
                "countDocsClonedOnRecipient"
            ]
        run_until_progress(run_until, [inserts, transfers], 10)
    inserts.check(wire)
    transfers.check(wire)
    assert_index_matches(wire, inserts.table)
