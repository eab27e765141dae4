"""Exports, backups and restores that are interrupted by writes and by kill -9."""

import random

from support import Tables, wait_until, workers
from support.exporter import Exporter
from support.tables import scan_all
from support.values import in_order, item


def account(number, balance=0):
    return item(pk=f"p{number % 50}", sk=number, balance=balance, padding="x" * 20_000)


def test_copies_survive_writes_and_kills_as_the_table_at_one_moment(start_server, tmp_path):
    """The table is large enough for several files and dozens of steps."""
    accounts = in_order(account(number) for number in range(600))
    world = Exporter(start_server, tmp_path, accounts, data=tmp_path / "data")
    chance = random.Random(4)

    def change(wire):
        changed = account(chance.randrange(700), chance.randrange(1, 100))
        if chance.random() < 0.3:
            wire.call(
                "DeleteItem", TableName=world.table, Key={k: changed[k] for k in ("pk", "sk")}
            )
        else:
            wire.call("PutItem", TableName=world.table, Item=changed)

    def kill_under_writes():
        with workers([world.server.endpoint], [change], survive_kill=True):
            change(world.server.wire())
            world.server.kill()
        world.server.start()
        world.client = world.server.client()

    def wait_for_table(name):
        Tables(world.server.wire()).wait_until_active(name)
        return scan_all(world.server.wire(), name)

    export = world.start()
    backup = world.client.create_backup(TableName=world.table, BackupName="nightly")
    arn = backup["BackupDetails"]["BackupArn"]
    world.client.restore_table_to_point_in_time(
        SourceTableName=world.table, TargetTableName="recovered", UseLatestRestorableTime=True
    )
    for _ in range(3):
        kill_under_writes()
    assert world.items(world.finish(export)) == accounts
    assert wait_for_table("recovered") == accounts

    def status():
        described = world.client.describe_backup(BackupArn=arn)["BackupDescription"]
        return described["BackupDetails"]["BackupStatus"]

    wait_until(lambda: status() == "AVAILABLE")
    world.client.restore_table_from_backup(BackupArn=arn, TargetTableName="restored")
    kill_under_writes()
    assert wait_for_table("restored") == accounts != scan_all(world.server.wire(), world.table)
