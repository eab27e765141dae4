"""How much one BatchGetItem of API 2012-08-10 returns."""

import pytest


@pytest.mark.parametrize(("write_units", "served"), [(5, 3), (40_000, 41)])
def test_a_batch_stops_at_a_partitions_share_or_at_16_megabytes(wire, tables, write_units, served):
    keys = [{"pk": {"S": f"k{number:02}"}} for number in range(60)]
    units = {"ReadCapacityUnits": 5, "WriteCapacityUnits": write_units}
    items = [{**key, "pad": {"S": "x" * 400_000}} for key in keys]
    table = tables.create(items=items, ProvisionedThroughput=units)
    reply = wire.call("BatchGetItem", RequestItems={table: {"Keys": keys}})
    found = [{"pk": item["pk"]} for item in reply["Responses"][table]]
    assert len(found) == served
    assert [key for key in keys if key not in found] == reply["UnprocessedKeys"][table]["Keys"]


def test_a_key_that_its_partition_turns_away_costs_the_smallest_read(wire, tables):
    keys = [{"pk": {"S": f"k{number}"}} for number in range(5)]
    items = [{**key, "pad": {"S": "x" * 400_000}} for key in keys]
    units = {"ReadCapacityUnits": 5, "WriteCapacityUnits": 5}
    table = tables.create(items=items, ProvisionedThroughput=units)
    reply = wire.call(
        "BatchGetItem",
        RequestItems={table: {"Keys": keys, "ConsistentRead": True}},
        ReturnConsumedCapacity="TOTAL",
    )
    assert len(reply["UnprocessedKeys"][table]["Keys"]) == 2
    assert reply["ConsumedCapacity"] == [{"TableName": table, "CapacityUnits": 3 * 98 + 2}]
