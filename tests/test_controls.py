"""Workspaces, snapshots and the clock. Faults are in test_faults.py."""

import time
import uuid

import pytest

from support import STREAMS_API, Tables, Wire, expect_error
from support.tables import describe, with_stream
from support.wire import HEADERS

STREAM = with_stream("NEW_IMAGE")
EXPIRING = {"TimeToLiveSpecification": {"Enabled": True, "AttributeName": "until"}}


@pytest.fixture
def new_workspace(endpoints):
    """Makes a Wire into a workspace of its own, which is deleted after the test."""
    made = []

    def make():
        name = uuid.uuid4().hex
        made.append(Wire(*(f"{url}/w/{name}" for url in endpoints)))
        made[-1].workspace = name
        return made[-1]

    yield make
    for each in made:
        with each:
            each.call("Stator.DeleteWorkspace")


@pytest.fixture
def workspace(new_workspace):
    return new_workspace()


def grouped_item(name, **attributes):
    return {"pk": {"S": name}, "group": {"S": "g"}, **attributes}


def names(wire, table, **members):
    return sorted(found["pk"]["S"] for found in wire.items("Scan", TableName=table, **members))


def streamed(wire, table):
    arn = describe(wire, table)["LatestStreamArn"]
    stream = wire.call(f"{STREAMS_API}.DescribeStream", StreamArn=arn)["StreamDescription"]
    records = []
    for shard in stream["Shards"]:
        start = {"ShardId": shard["ShardId"], "ShardIteratorType": "TRIM_HORIZON"}
        iterator = wire.call(f"{STREAMS_API}.GetShardIterator", start, StreamArn=arn)
        records += wire.call(f"{STREAMS_API}.GetRecords", iterator)["Records"]
    return records


def rich_table(wire, count=3):
    items = [grouped_item(f"k{number}") for number in range(count)]
    return Tables(wire).create(items=items, global_indexes={"by-group": ["group:S"]}, **STREAM)


def test_workspaces_are_separate_and_can_be_deleted(new_workspace, wire):
    first, second = new_workspace(), new_workspace()
    table = rich_table(first)
    assert second.call("ListTables")["TableNames"] == []
    with expect_error("ResourceNotFoundException"):
        wire.call("DescribeTable", TableName=table)
    assert first.workspace in wire.call("Stator.ListWorkspaces")["Workspaces"]
    wire.call("Stator.DeleteWorkspace", Name=first.workspace)
    assert first.workspace not in wire.call("Stator.ListWorkspaces")["Workspaces"]
    assert first.call("ListTables")["TableNames"] == []
    assert first.call(f"{STREAMS_API}.ListStreams")["Streams"] == []


def test_the_number_of_workspaces_is_capped(start_server):
    with start_server().wire() as wire:

        def use(number):
            headers = {**HEADERS, "X-Amz-Target": "Stator.AdvanceClock"}
            wire.request("POST", f"/w/{number}", b'{"Seconds":1}', headers).result()

        for number in range(1000):
            use(number)
        with expect_error("LimitExceededException", "Stator.DeleteWorkspace"):
            use(1000)
        wire.call("Stator.DeleteWorkspace", Name="7")
        use(1000)


@pytest.mark.parametrize("control", ["Reset", "ClearFaults", "DeleteWorkspace", "ListWorkspaces"])
def test_a_durable_server_refuses_controls_unless_asked(start_server, tmp_path, control):
    server = start_server(data=tmp_path / "data")
    with server.wire() as wire, Wire(server.endpoint + "/w/other") as other:
        table = rich_table(wire)
        with expect_error("AccessDeniedException", "--test-controls"):
            wire.call(f"Stator.{control}")
        with expect_error("ValidationException", "--test-controls"):
            other.call("ListTables")
        assert len(names(wire, table)) == 3


def test_reset_can_keep_the_schemas(workspace):
    table = rich_table(workspace, 500)
    workspace.call("UpdateTimeToLive", EXPIRING, TableName=table)
    before = describe(workspace, table)
    workspace.call("Stator.Reset", KeepTables=True)

    after = describe(workspace, table)
    for member in ("TableId", "CreationDateTime", "KeySchema", "LatestStreamArn"):
        assert after[member] == before[member]
    assert (after["ItemCount"], names(workspace, table), streamed(workspace, table)) == (0, [], [])
    workspace.call("PutItem", TableName=table, Item=grouped_item("new"))
    workspace.call(
        "PutItem", TableName=table, Item=grouped_item("old", until={"N": str(int(time.time()))})
    )
    workspace.call("Stator.AdvanceClock", Seconds=1)
    assert names(workspace, table, IndexName="by-group") == ["new"]
    assert len(streamed(workspace, table)) == 3

    workspace.call("CreateBackup", TableName=table, BackupName="kept")
    workspace.call("Stator.Reset")
    assert workspace.call("ListTables")["TableNames"] == []
    assert workspace.call("ListBackups")["BackupSummaries"] == []


def test_restore_brings_back_tables_items_and_streams_any_number_of_times(workspace):
    table = rich_table(workspace, 300)
    saved = names(workspace, table), streamed(workspace, table)
    workspace.call("Stator.Snapshot", Name="base")
    for _ in range(2):
        workspace.call("DeleteItem", TableName=table, Key={"pk": {"S": "k0"}})
        workspace.call("PutItem", TableName=table, Item=grouped_item("later"))
        rich_table(workspace)
        workspace.call("Stator.Restore", Name="base")
        assert workspace.call("ListTables")["TableNames"] == [table]
        assert (names(workspace, table), streamed(workspace, table)) == saved
        assert names(workspace, table, IndexName="by-group") == saved[0]


def test_a_snapshot_seeds_another_workspace_unless_that_has_its_own(new_workspace):
    name = uuid.uuid4().hex
    source, seeded, independent = new_workspace(), new_workspace(), new_workspace()
    independent.call("Stator.Snapshot", Name=name)
    table = rich_table(source)
    source.call("Stator.Snapshot", Name=name)

    seeded.call("Stator.Restore", Name=name)
    seeded.call("PutItem", TableName=table, Item=grouped_item("only-here"))
    assert (len(names(seeded, table)), len(names(source, table))) == (4, 3)
    independent.call("Stator.Restore", Name=name)
    assert independent.call("ListTables")["TableNames"] == []

    source.call("Stator.DeleteSnapshot", Name=name)
    independent.call("Stator.DeleteWorkspace")
    with expect_error("ResourceNotFoundException", "no snapshot"):
        seeded.call("Stator.Restore", Name=name)
    assert len(names(seeded, table)) == 4


def test_advancing_the_clock_returns_once_all_that_fell_due_has_happened(new_workspace):
    moved, still = new_workspace(), new_workspace()
    until = {"N": str(int(time.time()) + 3600)}
    items = [grouped_item(f"k{number}", until=until) for number in range(700)]
    tables = [Tables(each).create(items=items, **STREAM) for each in (moved, still)]
    for each, table in zip((moved, still), tables, strict=True):
        each.call("UpdateTimeToLive", EXPIRING, TableName=table)

    now = moved.call("Stator.AdvanceClock", Seconds=7200)["Now"]
    assert now - time.time() == pytest.approx(7200, abs=600)
    assert (len(names(moved, tables[0])), len(names(still, tables[1]))) == (0, 700)
    moved.call("Stator.AdvanceClock", Seconds=24 * 3600)
    assert streamed(moved, tables[0]) == []

    with expect_error("ValidationException", "Seconds must be from 0"):
        moved.call("Stator.AdvanceClock", Seconds=-1)
    moved.call("Stator.Reset")
    assert moved.call("Stator.AdvanceClock", Seconds=0)["Now"] == pytest.approx(
        time.time(), abs=600
    )


def test_expiry_can_be_held_back(workspace):
    table = Tables(workspace).create()
    workspace.call("UpdateTimeToLive", EXPIRING, TableName=table)
    workspace.call("Stator.HoldExpiry", Hold=True)
    workspace.call(
        "PutItem", TableName=table, Item=grouped_item("a", until={"N": str(int(time.time()))})
    )
    workspace.call("Stator.AdvanceClock", Seconds=60)
    assert names(workspace, table) == ["a"]
    workspace.call("Stator.HoldExpiry", Hold=False)
    assert names(workspace, table) == []
