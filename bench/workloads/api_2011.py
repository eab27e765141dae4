"""Steps in API 2011-12-05. Each does the same work as its namesake in api_2012."""

from bench.wire import API_2011, Json
from bench.workloads import api_2012
from bench.workloads.checks import Call, by_number, deletes, returns, returns_page, writes
from bench.workloads.keys import Keys
from bench.workloads.tables import STAMP, Table


def _key(table: Table, number: int) -> Json:
    partition, sort = table.key_texts(number)
    return {"HashKeyElement": {"S": partition}, "RangeKeyElement": {"S": sort}}


def _unchanged(calls: list[Call]) -> list[Call]:
    return [Call(call.operation, call.request, call.check, API_2011) for call in calls]


def get(keys: Keys) -> list[Call]:
    """GetItem."""
    table, number = keys.table, keys.one()
    request = {"TableName": keys.table_name(), "Key": _key(table, number)}
    return [Call("GetItem", request, returns(table, [number], api_2012.item), API_2011)]


def batch_get(keys: Keys) -> list[Call]:
    """BatchGetItem of 100 keys."""
    table, name, numbers = keys.table, keys.table_name(), keys.many(100)
    request = {"RequestItems": {name: {"Keys": [_key(table, number) for number in numbers]}}}
    check = returns(
        table, sorted(numbers), lambda reply: by_number(reply["Responses"][name]["Items"])
    )
    return [Call("BatchGetItem", request, check, API_2011)]


def query(keys: Keys) -> list[Call]:
    """Query of a whole partition."""
    table, numbers = keys.table, keys.partition()
    request = {"TableName": keys.table_name(), "HashKeyValue": table.key(numbers[0])["pk"]}
    return [Call("Query", request, returns(table, numbers, api_2012.items), API_2011)]


def scan(keys: Keys) -> list[Call]:
    """Scan of one page."""
    request: Json = {"TableName": keys.table_name(), "Limit": api_2012.SCAN_LIMIT}
    if (start := api_2012.scan_start(keys)) is not None:
        request["ExclusiveStartKey"] = _key(keys.table, start)
    return [Call("Scan", request, returns_page(keys.table, api_2012.SCAN_LIMIT), API_2011)]


def put(keys: Keys) -> list[Call]:
    """PutItem that replaces an item."""
    return _unchanged(api_2012.put(keys))


def put_then_delete(keys: Keys) -> list[Call]:
    """PutItem of an item beyond those loaded, and DeleteItem of it."""
    table, name, number = keys.table, keys.table_name(), keys.table.count + keys.one()
    new = {"TableName": name, "Item": table.item(number, STAMP)}
    gone = {"TableName": name, "Key": _key(table, number)}
    return [
        Call("PutItem", new, writes(table, name, [number]), API_2011),
        Call("DeleteItem", gone, deletes(name, table.key(number)), API_2011),
    ]


def update(keys: Keys) -> list[Call]:
    """UpdateItem with a condition that holds."""
    table, name, number = keys.table, keys.table_name(), keys.one()
    request = {
        "TableName": name,
        "Key": _key(table, number),
        "AttributeUpdates": {"stamp": {"Action": "PUT", "Value": {"S": STAMP}}},
        "Expected": {"score": {"Value": {"N": str(number)}}},
    }
    return [Call("UpdateItem", request, writes(table, name, [number]), API_2011)]


def batch_write(keys: Keys) -> list[Call]:
    """BatchWriteItem that replaces 25 items."""
    return _unchanged(api_2012.batch_write(keys))
