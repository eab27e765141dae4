"""What each operation is charged, on which index, and the sizes that are reported."""

import pytest

from support.tables import describe
from support.values import item, padded, placeholders

KB = 1024
KEY = item(pk="a", sk="1")
QUERY = {"KeyConditionExpression": "pk = :p", **placeholders(p="a")}


def charged(wire, operation, request):
    """Units by index name. The table's own are under "table"."""
    used = wire.call(operation, request, ReturnConsumedCapacity="INDEXES")["ConsumedCapacity"]
    [used] = used if isinstance(used, list) else [used]
    parts = {
        "table": used["Table"],
        **used.get("LocalSecondaryIndexes", {}),
        **used.get("GlobalSecondaryIndexes", {}),
    }
    units = {name: part["CapacityUnits"] for name, part in parts.items()}
    assert used["CapacityUnits"] == sum(units.values())
    return units


@pytest.fixture
def table(tables):
    """Three items of just over 4 KB, each in both indexes."""
    return tables.create(
        "pk:S",
        "sk:S",
        global_indexes={"all": ["g:S"]},
        local_indexes={"keys": (["pk:S", "l:S"], "KEYS_ONLY")},
        items=[padded(4 * KB + 1, pk="a", sk=sk, g="g", l="l") for sk in "123"],
    )


def update(expression, **values):
    return {"Key": KEY, "UpdateExpression": expression, **(values and placeholders(**values))}


@pytest.mark.parametrize(
    ("operation", "members", "units"),
    [
        ("GetItem", {"Key": KEY}, {"table": 1}),
        ("GetItem", {"Key": KEY, "ConsistentRead": True, "AttributesToGet": ["g"]}, {"table": 2}),
        ("GetItem", {"Key": item(pk="a", sk="absent")}, {"table": 0.5}),
        ("Query", QUERY, {"table": 2}),
        ("Query", {**QUERY, "FilterExpression": "g = :p", "Select": "COUNT"}, {"table": 2}),
        ("Query", {**QUERY, "IndexName": "keys"}, {"table": 0, "keys": 0.5}),
        (
            "Query",
            {**QUERY, "IndexName": "keys", "ProjectionExpression": "g"},
            {"table": 3, "keys": 0.5},
        ),
        ("Scan", {"IndexName": "all", "Limit": 2}, {"table": 0, "all": 1.5}),
        ("PutItem", {"Item": padded(KB, pk="b", sk="1")}, {"table": 1}),
        ("PutItem", {"Item": padded(KB + 1, pk="b", sk="1", g="g")}, {"table": 2, "all": 2}),
        ("PutItem", {"Item": padded(4 * KB + 1, pk="a", sk="1", g="g", l="l")}, {"table": 5}),
        ("PutItem", {"Item": KEY}, {"table": 5, "all": 5, "keys": 1}),
        ("UpdateItem", update("REMOVE fill"), {"table": 5, "all": 5}),
        ("UpdateItem", update("SET g = :v", v="h"), {"table": 5, "all": 10}),
        ("UpdateItem", update("SET l = :v", v="m"), {"table": 5, "all": 5, "keys": 2}),
        ("DeleteItem", {"Key": KEY}, {"table": 5, "all": 5, "keys": 1}),
        ("DeleteItem", {"Key": item(pk="a", sk="absent")}, {"table": 1}),
    ],
)
def test_an_operation_is_charged_to_the_table_and_each_index_that_it_touches(
    wire, table, operation, members, units
):
    assert charged(wire, operation, {"TableName": table, **members}) == units


def test_a_batch_rounds_each_item_alone(wire, table):
    keys = [item(pk="a", sk=sk) for sk in "1234"]
    assert charged(wire, "BatchGetItem", {"RequestItems": {table: {"Keys": keys}}}) == {
        "table": 3.5
    }
    deletes = {"RequestItems": {table: [{"DeleteRequest": {"Key": key}} for key in keys]}}
    assert charged(wire, "BatchWriteItem", deletes) == {"table": 16, "all": 15, "keys": 3}


def test_a_transaction_pays_double_on_the_table_alone_and_a_replay_only_reads(wire, table):
    target = {"TableName": table, "Key": KEY}
    check = {"ConditionCheck": {**target, "ConditionExpression": "attribute_exists(pk)"}}
    change = {"TableName": table, **update("SET g = :v", v="h")}
    request = {"TransactItems": [{"Update": change}], "ClientRequestToken": table}
    assert charged(wire, "TransactGetItems", {"TransactItems": [{"Get": target}]}) == {"table": 4}
    assert charged(wire, "TransactWriteItems", {"TransactItems": [check]}) == {"table": 10}
    assert charged(wire, "TransactWriteItems", request) == {"table": 10, "all": 10}
    replay = wire.call("TransactWriteItems", request, ReturnConsumedCapacity="TOTAL")
    assert replay["ConsumedCapacity"] == [
        {"TableName": table, "CapacityUnits": 4, "ReadCapacityUnits": 4}
    ]


def test_collection_metrics_come_only_with_a_local_index(wire, tables, table):
    metrics = {"ItemCollectionKey": item(pk="a"), "SizeEstimateRangeGB": [0, 1]}
    asking = {"ReturnItemCollectionMetrics": "SIZE"}
    puts = [{"PutRequest": {"Item": item(pk="a", sk=sk)}} for sk in "12"]
    assert wire.call("PutItem", asking, TableName=table, Item=KEY) == {
        "ItemCollectionMetrics": metrics
    }
    batch = wire.call("BatchWriteItem", asking, RequestItems={table: puts})
    assert batch["ItemCollectionMetrics"] == {table: [metrics]}
    assert wire.call("PutItem", asking, TableName=tables.create(), Item=KEY) == {}


def test_counts_and_sizes_follow_the_items(wire, table):
    wire.call("DeleteItem", TableName=table, Key=item(pk="a", sk="2"))
    wire.call("PutItem", TableName=table, Item=item(pk="a", sk="1", l="m"))
    described = describe(wire, table)
    indexes = described["GlobalSecondaryIndexes"] + described["LocalSecondaryIndexes"]
    assert (described["ItemCount"], described["TableSizeBytes"]) == (2, 4 * KB + 1 + 8)
    assert [(index["ItemCount"], index["IndexSizeBytes"]) for index in indexes] == [
        (1, 4 * KB + 1),
        (2, 16),
    ]
