"""Clients of one table that has every kind of index, and what must hold of their work.

Each is a step for support.workers. All reuse their keys, so the table does not grow.
"""

import random
import time

from support import STREAMS_API, Tables, run_stator
from support.tables import attribute_definitions, index_definition
from test_durability import Writer

ACCOUNTS = 10
BALLAST = 1500  # Items, so that a backfill takes a dozen steps.
BANK, EXPIRING, STILL = 100, 101, 102  # Partitions. The Writers have the first few.
VECTOR_INDEX = {
    "IndexName": "near",
    "VectorAttribute": {"AttributeName": "place"},
    "Dimensions": 2,
    "DistanceFunction": "EUCLIDEAN",
    "Projection": {"ProjectionType": "KEYS_ONLY"},
}


def number(value):
    return {"N": str(value)}


def key(partition, position):
    return {"pk": number(partition), "sk": number(position)}


def indexed_item(partition, position, **more):
    place = {"L": [number(random.randrange(99)), number(position)]}
    return {**key(partition, position), "version": number(position), "place": place, **more}


def partition(wire, table, value):
    condition = {"pk": {"ComparisonOperator": "EQ", "AttributeValueList": [number(value)]}}
    return wire.items("Query", TableName=table, KeyConditions=condition, ConsistentRead=True)


def expect_sound(data):
    result = run_stator("check", "--data", data)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


class Teller:
    """Moves money between accounts, and counts its transfers in the same transactions."""

    def __init__(self, table, desk):
        self.table, self.desk = table, ACCOUNTS + desk
        self.counted = self.acknowledged = 0

    def __call__(self, wire):
        source, target = random.sample(range(ACCOUNTS), 2)
        amount = random.randrange(1, 100)
        actions = [
            {
                "Update": {
                    "TableName": self.table,
                    "Key": key(BANK, position),
                    "UpdateExpression": "ADD version :change",
                    "ExpressionAttributeValues": {":change": number(change)},
                }
            }
            for position, change in [(source, -amount), (self.desk, 1), (target, amount)]
        ]
        wire.call("TransactWriteItems", TransactItems=actions)
        self.counted += 1
        self.acknowledged += 1

    def check(self, stored):
        """The one transfer that was cut off may have applied or not."""
        bank = {
            int(i["sk"]["N"]): int(i["version"]["N"]) for i in stored if i["pk"] == number(BANK)
        }
        assert sum(bank.get(account, 0) for account in range(ACCOUNTS)) == 0
        assert bank.get(self.desk, 0) - self.counted in (0, 1)
        self.counted, self.acknowledged = bank.get(self.desk, 0), 0


class Load:
    def __init__(self, wire):
        self.table = Tables(wire).create(
            "pk:N",
            "sk:N",
            local_indexes={"local": (["pk:N", "version:N"], "KEYS_ONLY")},
            global_indexes={"global": (["version:N"], ["place"])},
            VectorIndexes=[VECTOR_INDEX],
            StreamSpecification={"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"},
            items=[indexed_item(STILL, position) for position in range(BALLAST)],
        )
        expiry = {"Enabled": True, "AttributeName": "expires"}
        wire.call("UpdateTimeToLive", TableName=self.table, TimeToLiveSpecification=expiry)
        self.writers = [kind(self.table, n) for kind in (Writer, Teller) for n in range(2)]
        self.steps = [*self.writers, self.put_expired, self.add_or_drop_an_index]

    def check(self, wire):
        """Returns how many writes had been acknowledged since the last check."""
        acknowledged = sum(writer.acknowledged for writer in self.writers)
        stored = [item for value in (0, 1, BANK) for item in partition(wire, self.table, value)]
        for writer in self.writers:
            writer.check(stored)
        return acknowledged

    def put_expired(self, wire):
        past = number(int(time.time()) - 1)
        positions = random.sample(range(1000), 25)
        Tables(wire).put(self.table, [indexed_item(EXPIRING, n, expires=past) for n in positions])

    def describe(self, wire):
        return wire.call("DescribeTable", TableName=self.table)["Table"]

    def added_index_status(self, wire):
        indexes = self.describe(wire)["GlobalSecondaryIndexes"]
        return {index["IndexName"]: index["IndexStatus"] for index in indexes}.get("added")

    def add_or_drop_an_index(self, wire):
        status = self.added_index_status(wire)
        if status == "CREATING":
            time.sleep(0.005)
            return
        keys = ["sk:N", "version:N"]
        create = {"Create": index_definition("added", keys, "KEYS_ONLY")}
        wire.call(
            "UpdateTable",
            TableName=self.table,
            AttributeDefinitions=attribute_definitions(keys),
            GlobalSecondaryIndexUpdates=[{"Delete": {"IndexName": "added"}} if status else create],
        )

    def read(self, wire):
        """Reads in every way. What is read at one moment must balance."""
        table = {"TableName": self.table}
        keys = [key(BANK, account) for account in range(ACCOUNTS)]
        gets = [{"Get": {**table, "Key": account}} for account in keys]
        found = wire.call("TransactGetItems", TransactItems=gets)["Responses"]
        assert sum(int(one["Item"]["version"]["N"]) for one in found if one) == 0
        wire.call("BatchGetItem", RequestItems={self.table: {"Keys": keys}})
        wire.call("Scan", table, IndexName="global", Limit=200)
        wire.call("SearchVectors", table, IndexName="near", SearchVector=[number(1)] * 2, TopK=5)
        statement = f"SELECT sk FROM {self.table} WHERE pk = {STILL} AND version < 100"
        assert len(wire.call("ExecuteStatement", Statement=statement)["Items"]) == 100

        stream = {"StreamArn": self.describe(wire)["LatestStreamArn"]}
        shards = wire.call(f"{STREAMS_API}.DescribeStream", stream)["StreamDescription"]["Shards"]
        start = {"ShardId": random.choice(shards)["ShardId"], "ShardIteratorType": "TRIM_HORIZON"}
        iterator = wire.call(f"{STREAMS_API}.GetShardIterator", stream, **start)
        wire.call(f"{STREAMS_API}.GetRecords", iterator, Limit=50)
        assert wire.request("GET", "/metrics").status == 200
