"""What the wire-level cases cannot express of the 2011 API. docs/api-2011.md has the rules."""

import pytest

from support import API_2011, Tables, expect_error, wait_until
from support.tables import provisioned

KEY = {"HashKeyElement": {"S": "a"}}
# Reading it costs 98 units, which a table of one unit a second regains in over a minute.
HEAVY_ITEM = {"pk": {"S": "a"}, "filler": {"S": "x" * 400_000}}
HEAVY_READ = {"Keys": [KEY], "AttributesToGet": ["pk"], "ConsistentRead": True}


@pytest.fixture
def throttling(start_server):
    """A 2011 client, a table with next to no read capacity, and one with plenty."""
    server = start_server("--enforce-throughput")
    starved, ample = (
        Tables(server.wire()).create(items=[HEAVY_ITEM], **provisioned(units, 10_000))
        for units in (1, 10_000)
    )
    return server.wire(API_2011), starved, ample


def test_throttled_keys_come_back_unprocessed(throttling):
    """B7, B13, B14: the other table is served, and the starved one has a free, empty entry."""
    wire, starved, ample = throttling

    def partial_reply():
        reply = wire.call("BatchGetItem", RequestItems={starved: HEAVY_READ, ample: HEAVY_READ})
        return reply["UnprocessedKeys"] and reply

    assert wait_until(partial_reply, "throttling") == {
        "Responses": {
            starved: {"Items": [], "ConsumedCapacityUnits": 0},
            ample: {"Items": [{"pk": {"S": "a"}}], "ConsumedCapacityUnits": 98},
        },
        "UnprocessedKeys": {starved: HEAVY_READ},
    }


def test_a_batch_with_every_key_throttled_fails(throttling):
    """B8: the error has the 2011 namespace, which old clients compare whole."""
    wire, starved, _ = throttling
    with expect_error("ProvisionedThroughputExceededException") as error:
        for _ in range(100):
            reply = wire.call("BatchGetItem", RequestItems={starved: HEAVY_READ})
            assert reply["UnprocessedKeys"] == {}
    assert error.body["__type"].startswith("com.amazonaws.dynamodb.v20111205#")


def test_throughput_is_not_enforced_by_default(tables, wire_2011):
    table = tables.create(items=[HEAVY_ITEM], **provisioned(1))
    for _ in range(10):
        reply = wire_2011.call("BatchGetItem", RequestItems={table: HEAVY_READ})
        assert reply["Responses"][table]["ConsumedCapacityUnits"] == 98


def test_a_table_named_twice_in_a_batch_is_read_as_last_given(tables, wire_2011):
    """B2: JSON allows a repeated name."""
    table = tables.create(items=[{"pk": {"S": "a"}}, {"pk": {"S": "b"}}])
    first, last = (f'"{table}": {{"Keys": [{{"HashKeyElement": {{"S": "{k}"}}}}]}}' for k in "ab")
    reply = wire_2011.send("BatchGetItem", f'{{"RequestItems": {{{first}, {last}}}}}'.encode())
    assert reply.result()["Responses"][table]["Items"] == [{"pk": {"S": "b"}}]


@pytest.mark.parametrize("operation", ["TransactGetItems", "DescribeLimits", "ExecuteStatement"])
def test_later_operations_are_unknown(wire_2011, operation):
    with expect_error("UnknownOperationException"):
        wire_2011.call(operation)


def test_members_of_the_later_api_are_ignored(tables, wire_2011):
    item = {"pk": {"S": "a"}, "sk": {"N": "1"}, "other": {"N": "2"}}
    table = tables.create("pk:S", "sk:N", items=[item])
    reply = wire_2011.call(
        "Query",
        TableName=table,
        HashKeyValue={"S": "a"},
        IndexName="absent",
        Select="COUNT",
        ProjectionExpression="sk",
        FilterExpression="attribute_not_exists(sk)",
    )
    assert reply == {"Items": [item], "Count": 1, "ConsumedCapacityUnits": 0.5}


def test_a_number_serves_as_an_attribute_name(tables, wire_2011):
    """boto's has_item sends the hash value, whatever its type, as the name to get."""
    table = tables.create("pk:N", items=[{"pk": {"N": "7"}, "7": {"S": "seven"}}])
    key = {"HashKeyElement": {"N": "7"}}
    reply = wire_2011.call("GetItem", TableName=table, Key=key, AttributesToGet=[7])
    assert reply["Item"] == {"7": {"S": "seven"}}


def test_the_signature_of_boto_before_2_6_is_accepted(wire_2011):
    headers = {
        "Authorization": None,
        "X-Amzn-Authorization": "AWS3 AWSAccessKeyId=local,Algorithm=HmacSHA256,Signature=AAAA",
    }
    assert "TableNames" in wire_2011.send("ListTables", {}, headers).result()


def test_table_names_come_100_to_a_page(start_server):
    server = start_server()
    tables = Tables(server.wire())
    names = sorted(tables.create() for _ in range(101))
    wire = server.wire(API_2011)
    assert wire.call("ListTables") == {
        "TableNames": names[:100],
        "LastEvaluatedTableName": names[99],
    }
    assert wire.call("ListTables", ExclusiveStartTableName=names[0]) == {"TableNames": names[1:]}
