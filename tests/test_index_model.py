"""Under seeded random writes and index changes, every index equals what its table implies."""

import base64
import hashlib
import random
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from decimal import Decimal

import pytest

from support import expect_error, workers
from support.tables import attribute_definitions, index_definition

ROUNDS = 6
WRITES_IN_A_ROUND = 80
KEYS = [(f"p{partition}", f"s{sort}") for partition in range(6) for sort in range(8)]

# Few values, so that many items tie on an index key.
VALUES = {
    "text": [{"S": text} for text in ("a", "a\0", "ab", "é" * 500)],
    "number": [{"N": number} for number in ("-10", "-1.5", "0", "2", "10")],
    "bytes": [{"B": base64.b64encode(data).decode()} for data in (b"\0", b"\0\0", b"\xff")],
    "tag": [{"S": "x"}, {"S": "y"}],
    "extra": [{"BOOL": True}, {"L": [{"NULL": True}]}, {"M": {"k": {"N": "1"}}}],
}
TYPES = {"pk": "S", "sk": "S", "text": "S", "number": "N", "bytes": "B", "tag": "S"}


def ordered(value):
    ((kind, text),) = value.items()
    return {"S": str.encode, "N": Decimal, "B": base64.b64decode}[kind](text)


def key_of(item):
    return item["pk"]["S"], item["sk"]["S"]


def wire_key(key):
    return {"pk": {"S": key[0]}, "sk": {"S": key[1]}}


@dataclass(frozen=True)
class Index:
    name: str
    partition: tuple
    sort: tuple
    projection: str | list
    local: bool = False

    @property
    def keys(self):
        return self.partition + self.sort

    def definition(self):
        schema = [{"AttributeName": name, "KeyType": "HASH"} for name in self.partition]
        schema += [{"AttributeName": name, "KeyType": "RANGE"} for name in self.sort]
        return {**index_definition(self.name, [], self.projection), "KeySchema": schema}

    def holds(self, item):
        return all(TYPES[name] in item.get(name, {}) for name in self.keys)

    def entry(self, item):
        if self.projection == "ALL":
            return item
        included = [] if self.projection == "KEYS_ONLY" else self.projection
        return {name: item[name] for name in ("pk", "sk", *self.keys, *included) if name in item}

    def position(self, item):
        """AWS breaks ties by a salted hash of the table's key."""
        tie = item["sk"]["S"] if self.local else "".join(key_of(item))
        digest = hashlib.md5(b"Outliers" + tie.encode()).digest()
        return [ordered(item[name]) for name in self.sort], digest


LOCAL_INDEX = Index("local", ("pk",), ("number",), ["tag"], local=True)
GLOBAL_INDEXES = [
    Index("by-tag", ("tag",), (), "KEYS_ONLY"),
    Index("by-text", ("text",), ("number",), "ALL"),
    Index("by-bytes", ("number",), ("bytes",), ["extra"]),
    Index("inverted", ("sk",), ("pk",), ["text", "extra"]),
    Index("by-many", ("tag", "bytes"), ("text", "number"), "KEYS_ONLY"),
]


def definitions(index):
    return attribute_definitions(f"{name}:{TYPES[name]}" for name in index.keys)


@dataclass
class Write:
    """One action of a transaction, and the item that it leaves, if any."""

    kind: str
    request: dict
    key: tuple
    item: dict | None


class Model:
    def __init__(self, wire, tables, seed):
        self.wire, self.tables, self.rng = wire, tables, random.Random(seed)
        self.items = {}
        self.indexes = [LOCAL_INDEX]
        local = {LOCAL_INDEX.name: (["pk:S", "number:N"], LOCAL_INDEX.projection)}
        self.table = tables.create("pk:S", "sk:S", local_indexes=local)

    def attributes(self, names):
        return {name: self.rng.choice(VALUES[name]) for name in names}

    def put(self, key):
        names = [name for name in VALUES if self.rng.random() < 0.8]
        item = wire_key(key) | self.attributes(names)
        return Write("Put", {"Item": item}, key, item)

    def update(self, key):
        removed, *names = self.rng.sample(list(VALUES), self.rng.randint(2, 3))
        changes = self.attributes(names)
        assignments = ", ".join(f"#{name} = :{name}" for name in names)
        request = {
            "Key": wire_key(key),
            "UpdateExpression": f"SET {assignments} REMOVE #{removed}",
            "ExpressionAttributeNames": {f"#{name}": name for name in (removed, *names)},
            "ExpressionAttributeValues": {f":{name}": value for name, value in changes.items()},
        }
        item = self.items.get(key, wire_key(key)) | changes
        item.pop(removed, None)
        return Write("Update", request, key, item)

    def delete(self, key):
        return Write("Delete", {"Key": wire_key(key)}, key, None)

    def draw(self, count, kinds):
        return [self.rng.choice(kinds)(key) for key in self.rng.sample(KEYS, count)]

    def apply(self, writes):
        for write in writes:
            if write.item:
                self.items[write.key] = write.item
            else:
                self.items.pop(write.key, None)

    def write_one(self):
        (write,) = self.draw(1, [self.put, self.update, self.update, self.delete])
        self.wire.call(f"{write.kind}Item", write.request, TableName=self.table)
        self.apply([write])

    def write_batch(self):
        writes = self.draw(5, [self.put, self.put, self.delete])
        batch = {self.table: [{f"{write.kind}Request": write.request} for write in writes]}
        assert not self.wire.call("BatchWriteItem", RequestItems=batch)["UnprocessedItems"]
        self.apply(writes)

    def write_transaction(self):
        """Its last action needs an item that may be absent, which cancels the others."""
        writes = self.draw(4, [self.put, self.update, self.delete])
        writes[-1].request["ConditionExpression"] = "attribute_exists(pk)"
        actions = [{write.kind: {**write.request, "TableName": self.table}} for write in writes]
        passes = writes[-1].key in self.items
        with nullcontext() if passes else expect_error("TransactionCanceledException"):
            self.wire.call("TransactWriteItems", TransactItems=actions)
        self.apply(writes if passes else [])

    def write_wrong_type(self):
        """Refused while an index has the attribute as a key. A later index leaves the item out."""
        (write,) = self.draw(1, [self.put])
        write.item["bytes"] = {"S": "not bytes"}
        refused = any("bytes" in index.keys for index in self.indexes)
        with expect_error("ValidationException", "Type mismatch") if refused else nullcontext():
            self.wire.call("PutItem", write.request, TableName=self.table)
        self.apply([] if refused else [write])

    def write(self):
        ways = [self.write_one, self.write_batch, self.write_transaction, self.write_wrong_type]
        self.rng.choices(ways, weights=[8, 2, 4, 1])[0]()

    def add_index(self):
        """Does not wait, so the backfill runs beside the writes that follow."""
        index = self.rng.choice([each for each in GLOBAL_INDEXES if each not in self.indexes])
        self.wire.call(
            "UpdateTable",
            TableName=self.table,
            AttributeDefinitions=definitions(index),
            GlobalSecondaryIndexUpdates=[{"Create": index.definition()}],
        )
        self.indexes.append(index)

    def drop_index(self):
        index = self.indexes.pop(self.rng.randrange(1, len(self.indexes)))
        updates = [{"Delete": {"IndexName": index.name}}]
        self.wire.call("UpdateTable", TableName=self.table, GlobalSecondaryIndexUpdates=updates)
        self.tables.wait_until_active(self.table)

    def check(self):
        self.tables.wait_until_active(self.table)
        stored = self.wire.items("Scan", TableName=self.table, ConsistentRead=True)
        assert sorted(stored, key=key_of) == sorted(self.items.values(), key=key_of)
        for index in self.indexes:
            entries = [index.entry(item) for item in self.items.values() if index.holds(item)]
            self.check_scan(index, entries)
            self.check_queries(index, entries)

    def read(self, operation, index, **members):
        limit = self.rng.choice([2, 5, 100])
        return self.wire.items(
            operation, TableName=self.table, IndexName=index.name, Limit=limit, **members
        )

    def check_scan(self, index, entries):
        found = self.read("Scan", index)
        assert sorted(found, key=key_of) == sorted(entries, key=key_of), index.name

    def check_queries(self, index, entries):
        partitions = defaultdict(list)
        for entry in entries:
            partitions[tuple(ordered(entry[name]) for name in index.partition)].append(entry)
        for expected in partitions.values():
            forward = self.rng.random() < 0.5
            found = self.read(
                "Query",
                index,
                KeyConditionExpression=" AND ".join(f"#{n} = :{n}" for n in index.partition),
                ExpressionAttributeNames={f"#{n}": n for n in index.partition},
                ExpressionAttributeValues={f":{n}": expected[0][n] for n in index.partition},
                ScanIndexForward=forward,
            )
            assert found == sorted(expected, key=index.position, reverse=not forward), index.name


@pytest.mark.parametrize("seed", range(4))
def test_every_index_equals_what_its_table_implies(wire, tables, seed):
    model = Model(wire, tables, seed)
    for _ in range(ROUNDS):
        for _ in range(WRITES_IN_A_ROUND // 2):
            model.write()
        if len(model.indexes) > 3:
            model.drop_index()
        model.add_index()
        for _ in range(WRITES_IN_A_ROUND // 2):
            model.write()
        model.check()


def test_a_backfill_beside_concurrent_writes_misses_nothing(endpoints, wire, tables):
    """The table is large enough for the backfill to take many steps."""
    count = 4000
    items = [{"pk": {"S": f"p{n}"}, "sk": {"S": "s"}, "tag": {"S": "old"}} for n in range(count)]
    table = tables.create("pk:S", "sk:S", items=items)
    rng, index = random.Random(0), GLOBAL_INDEXES[0]

    def write(client):
        key = wire_key((f"p{rng.randrange(count + 500)}", "s"))
        operation, request = rng.choice(
            [
                ("PutItem", {"Item": key | {"tag": rng.choice(VALUES["tag"])}}),
                ("PutItem", {"Item": key}),
                ("DeleteItem", {"Key": key}),
            ]
        )
        client.call(operation, request, TableName=table)

    with workers(endpoints, [write] * 3):
        wire.call(
            "UpdateTable",
            TableName=table,
            AttributeDefinitions=definitions(index),
            GlobalSecondaryIndexUpdates=[{"Create": index.definition()}],
        )
        tables.wait_until_active(table)
    implied = filter(index.holds, wire.items("Scan", TableName=table, ConsistentRead=True))
    found = wire.items("Scan", TableName=table, IndexName=index.name)
    assert sorted(found, key=key_of) == sorted(implied, key=key_of)
