"""Time to live by the real clock. test_controls.py and unit/data_time_test.c move the clock."""

import time

from support import expect_error, wait_until
from support.tables import scan_all
from support.values import column, item


def expiring(name, seconds):
    return item(pk=name, until=int(time.time()) + seconds)


def test_items_expire_also_those_from_before_time_to_live_was_on(wire, tables, dynamodb):
    items = [expiring(f"old{number}", -60) for number in range(300)] + [expiring("kept", 3600)]
    table = tables.create(items=items, global_indexes={"by-time": ["until:N"]})
    on = {"Enabled": True, "AttributeName": "until"}
    dynamodb.update_time_to_live(TableName=table, TimeToLiveSpecification=on)
    dynamodb.put_item(TableName=table, Item=expiring("new", -1))
    wait_until(lambda: column(scan_all(wire, table), "pk") == ["kept"], "items to expire")
    assert dynamodb.scan(TableName=table, IndexName="by-time")["Count"] == 1

    described = dynamodb.describe_time_to_live(TableName=table)["TimeToLiveDescription"]
    assert described == {"TimeToLiveStatus": "ENABLED", "AttributeName": "until"}
    with expect_error("ValidationException", "already enabled"):
        dynamodb.update_time_to_live(TableName=table, TimeToLiveSpecification=on)
    dynamodb.update_time_to_live(TableName=table, TimeToLiveSpecification={**on, "Enabled": False})
    described = dynamodb.describe_time_to_live(TableName=table)["TimeToLiveDescription"]
    assert described == {"TimeToLiveStatus": "DISABLED"}
