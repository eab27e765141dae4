"""Streams. What needs a moving clock is in unit/data_time_test.c."""

import random
import time
from functools import partial

import pytest

from support import STREAMS_API, Tables, expect_error, workers
from support.tables import provisioned, with_stream


def latest_stream(dynamodb, table):
    return dynamodb.describe_table(TableName=table)["Table"]["LatestStreamArn"]


def shard_ids(streams, arn):
    shards = streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"]
    return [shard["ShardId"] for shard in shards]


def read_shard(streams, arn, shard, start="TRIM_HORIZON", **where):
    request = {"StreamArn": arn, "ShardId": shard, "ShardIteratorType": start, **where}
    iterator = streams.get_shard_iterator(**request)["ShardIterator"]
    while iterator:
        page = streams.get_records(ShardIterator=iterator, Limit=37)
        yield from page["Records"]
        iterator = page.get("NextShardIterator") if page["Records"] else None


def read_stream(streams, arn):
    return [record for id_ in shard_ids(streams, arn) for record in read_shard(streams, arn, id_)]


def replay(records):
    """The table that the records build, each of which must follow from the one before."""
    items = {}
    for record in records:
        change = record["dynamodb"]
        key = change["Keys"]["pk"]["S"]
        assert change.get("OldImage") == items.pop(key, None)
        assert change.get("OldImage") != change.get("NewImage")
        if record["eventName"] != "REMOVE":
            items[key] = change["NewImage"]
    return items


def write_at_random(wire, table, chance):
    keys = [{"pk": {"S": f"k{number}"}} for number in chance.sample(range(30), 2)]
    value = {"N": str(chance.randrange(3))}
    add = {
        "TableName": table,
        "Key": keys[0],
        "UpdateExpression": "ADD n :n",
        "ExpressionAttributeValues": {":n": value},
    }
    delete = {"TableName": table, "Key": keys[1]}
    batch = [{"PutRequest": {"Item": {**key, "n": value}}} for key in keys]
    wire.call(
        *chance.choice(
            [
                ("PutItem", {"TableName": table, "Item": {**keys[0], "n": value}}),
                ("UpdateItem", add),
                ("DeleteItem", delete),
                ("BatchWriteItem", {"RequestItems": {table: batch}}),
                ("TransactWriteItems", {"TransactItems": [{"Update": add}, {"Delete": delete}]}),
            ]
        )
    )


def scanned(wire, table):
    items = wire.call("Scan", TableName=table, ConsistentRead=True)["Items"]
    return {item["pk"]["S"]: item for item in items}


@pytest.mark.parametrize("seed", range(3))
def test_replaying_a_stream_rebuilds_its_table(wire, tables, dynamodb, streams, seed):
    table = tables.create(**with_stream())
    chance = random.Random(seed)
    for _ in range(300):
        write_at_random(wire, table, chance)
    records = read_stream(streams, latest_stream(dynamodb, table))
    assert replay(records) == scanned(wire, table)
    assert len({record["eventID"] for record in records}) == len(records) > 200


def test_a_stream_matches_its_table_after_a_crash_under_concurrent_writes(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    table = Tables(server.wire()).create(**with_stream())
    written = []

    def write(chance, wire):
        write_at_random(wire, table, chance)
        written.append(True)

    writers = [partial(write, random.Random(seed)) for seed in range(4)]
    with workers([server.endpoint], writers, survive_kill=True) as run_until:
        run_until(lambda: len(written) > 300)
        server.kill()

    server.start()
    streams = server.client("dynamodbstreams")
    arn = streams.list_streams(TableName=table)["Streams"][0]["StreamArn"]
    assert replay(read_stream(streams, arn)) == scanned(server.wire(), table)


@pytest.mark.parametrize(
    ("view", "images"),
    [
        ("KEYS_ONLY", set()),
        ("NEW_IMAGE", {"NewImage"}),
        ("OLD_IMAGE", {"OldImage"}),
        ("NEW_AND_OLD_IMAGES", {"NewImage", "OldImage"}),
    ],
)
def test_a_record_holds_what_its_view_type_names(tables, dynamodb, streams, view, images):
    key = {"pk": {"S": "a"}, "sk": {"N": "1"}}
    table = tables.create("pk:S", "sk:N", items=[key], **with_stream(view))
    dynamodb.put_item(TableName=table, Item={**key, "v": {"S": "x"}})
    dynamodb.delete_item(TableName=table, Key=key)
    records = read_stream(streams, latest_stream(dynamodb, table))
    assert [record["eventName"] for record in records] == ["INSERT", "MODIFY", "REMOVE"]
    modified = records[1]["dynamodb"]
    assert modified["Keys"] == key
    assert modified.keys() & {"NewImage", "OldImage"} == images
    assert modified["SizeBytes"] == 7 + 9 * ("NewImage" in images) + 7 * ("OldImage" in images)


def test_what_changes_nothing_leaves_no_record(tables, dynamodb, streams):
    item = {"pk": {"S": "a"}}
    table = tables.create(items=[item, {"pk": {"S": "b"}}], **with_stream())
    dynamodb.put_item(TableName=table, Item=item)
    dynamodb.delete_item(TableName=table, Key={"pk": {"S": "absent"}})
    failing = {"TableName": table, "Key": item, "ConditionExpression": "attribute_not_exists(pk)"}
    put = {"TableName": table, "Item": {"pk": {"S": "c"}}}
    with expect_error("TransactionCanceledException"):
        dynamodb.transact_write_items(TransactItems=[{"Put": put}, {"ConditionCheck": failing}])
    assert len(read_stream(streams, latest_stream(dynamodb, table))) == 2


def test_iterators_start_where_they_are_told(tables, dynamodb, streams):
    items = [{"pk": {"S": name}} for name in "abc"]
    table = tables.create(items=items, **provisioned(5), **with_stream())
    arn = latest_stream(dynamodb, table)
    (shard,) = shard_ids(streams, arn)
    records = list(read_shard(streams, arn, shard))
    middle = {"SequenceNumber": records[1]["dynamodb"]["SequenceNumber"]}
    assert list(read_shard(streams, arn, shard, "AT_SEQUENCE_NUMBER", **middle)) == records[1:]
    assert list(read_shard(streams, arn, shard, "AFTER_SEQUENCE_NUMBER", **middle)) == records[2:]

    latest = streams.get_shard_iterator(StreamArn=arn, ShardId=shard, ShardIteratorType="LATEST")
    dynamodb.put_item(TableName=table, Item={"pk": {"S": "d"}})
    (record,) = streams.get_records(ShardIterator=latest["ShardIterator"])["Records"]
    assert record["dynamodb"]["Keys"] == {"pk": {"S": "d"}}

    with expect_error("ResourceNotFoundException", "Shard does not exist"):
        list(read_shard(streams, arn, shard[:-2] + "ff"))
    with expect_error("ValidationException", "Invalid ShardIterator"):
        streams.get_records(ShardIterator="nonsense")


def test_an_iterator_can_start_at_a_time(wire, tables, dynamodb, streams):
    table = tables.create(items=[{"pk": {"S": "a"}}], **with_stream())
    arn = latest_stream(dynamodb, table)

    def count_from(seconds):
        count = 0
        for shard in shard_ids(streams, arn):
            start = {"ShardIteratorType": "AT_TIMESTAMP", "Timestamp": seconds}
            request = {"StreamArn": arn, "ShardId": shard, **start}
            iterator = wire.call(f"{STREAMS_API}.GetShardIterator", request)
            count += len(streams.get_records(**iterator)["Records"])
        return count

    assert (count_from(time.time() - 3600), count_from(time.time() + 3600)) == (1, 0)


def test_disabling_closes_the_shards_and_enabling_makes_a_new_stream(tables, dynamodb, streams):
    table = tables.create(items=[{"pk": {"S": "a"}}], **with_stream())
    first = latest_stream(dynamodb, table)
    with expect_error("ValidationException", "already has an enabled stream"):
        dynamodb.update_table(TableName=table, **with_stream())
    dynamodb.update_table(TableName=table, StreamSpecification={"StreamEnabled": False})
    dynamodb.put_item(TableName=table, Item={"pk": {"S": "unseen"}})
    dynamodb.update_table(TableName=table, **with_stream("KEYS_ONLY"))

    closed = streams.describe_stream(StreamArn=first)["StreamDescription"]
    assert closed["StreamStatus"] == "DISABLED"
    for shard in closed["Shards"]:
        assert "EndingSequenceNumber" in shard["SequenceNumberRange"]
        start = {
            "StreamArn": first,
            "ShardId": shard["ShardId"],
            "ShardIteratorType": "TRIM_HORIZON",
        }
        iterator = streams.get_shard_iterator(**start)["ShardIterator"]
        assert "NextShardIterator" not in streams.get_records(ShardIterator=iterator)
    assert len(read_stream(streams, first)) == 1
    assert read_stream(streams, latest_stream(dynamodb, table)) == []

    page = streams.list_streams(TableName=table, Limit=1)
    rest = streams.list_streams(
        TableName=table, ExclusiveStartStreamArn=page["LastEvaluatedStreamArn"]
    )
    listed = [stream["StreamArn"] for stream in page["Streams"] + rest["Streams"]]
    assert listed == [first, latest_stream(dynamodb, table)]
