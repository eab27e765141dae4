"""Acknowledged writes outlive kill -9."""

import itertools
import random

from support import Tables, workers

KILLS = 6
WRITERS = 6
SLOTS = 40


class Writer:
    """Puts, updates and deletes in a partition of its own, and so knows what it must hold."""

    def __init__(self, table, number):
        self.table = table
        self.partition = {"N": str(number)}
        self.rng = random.Random(number)
        self.versions = itertools.count()
        self.acknowledged = 0
        self.items = {}
        self.items_if_pending_applied = {}

    def __call__(self, wire):
        slot = str(self.rng.randrange(SLOTS))
        key = {"pk": self.partition, "sk": {"N": slot}}
        version = {"N": str(next(self.versions))}
        filler = {"S": "x" * self.rng.choice([0, 100, 5000, 20_000])}
        new = {**key, "version": version, "filler": filler}
        update = {"Key": key, "AttributeUpdates": {"version": {"Value": version}}}
        updated = {**self.items.get(slot, key), "version": version}
        operation, request, item = self.rng.choice(
            [
                ("PutItem", {"Item": new}, new),
                (
                    "BatchWriteItem",
                    {"RequestItems": {self.table: [{"PutRequest": {"Item": new}}]}},
                    new,
                ),
                ("UpdateItem", update, updated),
                ("DeleteItem", {"Key": key}, None),
            ]
        )
        after = {**self.items, slot: item}
        self.items_if_pending_applied = {slot: item for slot, item in after.items() if item}
        assert not wire.call(operation, request, TableName=self.table).get("UnprocessedItems")
        self.items = self.items_if_pending_applied
        self.acknowledged += 1

    def check(self, stored):
        """The one write that was cut off may have applied or not."""
        found = {item["sk"]["N"]: item for item in stored if item["pk"] == self.partition}
        assert found in (self.items, self.items_if_pending_applied)
        self.items = self.items_if_pending_applied = found
        self.acknowledged = 0


def test_every_acknowledged_write_outlives_repeated_kills(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    table = Tables(server.wire()).create("pk:N", "sk:N")
    writers = [Writer(table, number) for number in range(WRITERS)]
    for _ in range(KILLS):
        with workers([server.endpoint], writers, survive_kill=True) as run_until:
            run_until(lambda: min(writer.acknowledged for writer in writers) >= 25)
            server.kill()
        server.start()
        stored = server.wire().items("Scan", TableName=table, ConsistentRead=True)
        for writer in writers:
            writer.check(stored)


def test_table_changes_outlive_a_kill(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    tables = Tables(server.wire())
    kept, dropped = (tables.create(items=[{"pk": {"S": "a"}}]) for _ in range(2))
    server.wire().call("DeleteTable", TableName=dropped)
    server.kill()
    server.start()
    assert server.wire().call("ListTables")["TableNames"] == [kept]
    assert server.wire().items("Scan", TableName=kept) == [{"pk": {"S": "a"}}]
