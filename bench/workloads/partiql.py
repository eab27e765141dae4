"""Steps in PartiQL."""

from bench.wire import Json
from bench.workloads import api_2012
from bench.workloads.api_2012 import SCAN_LIMIT, items
from bench.workloads.checks import Call, inserts, returns, returns_page, writes
from bench.workloads.keys import Keys
from bench.workloads.tables import STAMP, Table


def _select(table: Table, name: str, number: int) -> Json:
    return {
        "Statement": f'SELECT * FROM "{name}" WHERE pk = ? AND sk = ?',
        "Parameters": list(table.key(number).values()),
    }


def _update(table: Table, name: str, number: int) -> Json:
    return {
        "Statement": f'UPDATE "{name}" SET stamp = ? WHERE pk = ? AND sk = ? AND score = ?',
        "Parameters": [{"S": STAMP}, *table.key(number).values(), {"N": str(number)}],
    }


def get(keys: Keys) -> list[Call]:
    """SELECT by the whole key."""
    table, number = keys.table, keys.one()
    request = _select(table, keys.table_name(), number)
    return [Call("ExecuteStatement", request, returns(table, [number], items))]


def get_with_literals(keys: Keys) -> list[Call]:
    """The same, with the key in the statement's text, which so differs for each item."""
    table, number = keys.table, keys.one()
    partition, sort = table.key_texts(number)
    text = f"SELECT * FROM \"{keys.table_name()}\" WHERE pk = '{partition}' AND sk = '{sort}'"
    return [Call("ExecuteStatement", {"Statement": text}, returns(table, [number], items))]


def query(keys: Keys) -> list[Call]:
    """SELECT of a whole partition."""
    table, numbers = keys.table, keys.partition()
    request = {
        "Statement": f'SELECT * FROM "{keys.table_name()}" WHERE pk = ?',
        "Parameters": [table.key(numbers[0])["pk"]],
    }
    return [Call("ExecuteStatement", request, returns(table, numbers, items))]


def scan(keys: Keys) -> list[Call]:
    """SELECT of a table's first page."""
    keys.one(reach=keys.table.count)
    request = {"Statement": f'SELECT * FROM "{keys.table_name()}"', "Limit": SCAN_LIMIT}
    return [Call("ExecuteStatement", request, returns_page(keys.table, SCAN_LIMIT))]


def batch_get(keys: Keys) -> list[Call]:
    """BatchExecuteStatement of 25 look-ups."""
    table, name, numbers = keys.table, keys.table_name(), keys.many(25)
    request = {"Statements": [_select(table, name, number) for number in numbers]}
    check = returns(table, numbers, lambda reply: [one["Item"] for one in reply["Responses"]])
    return [Call("BatchExecuteStatement", request, check)]


def insert(keys: Keys) -> list[Call]:
    """INSERT under a key that is never used again."""
    name, new = keys.table_name(), {**keys.table.item(keys.one()), "pk": {"S": STAMP}}
    members = ", ".join(f"'{attribute}': ?" for attribute in new)
    request = {
        "Statement": f'INSERT INTO "{name}" VALUE {{{members}}}',
        "Parameters": list(new.values()),
    }
    return [Call("ExecuteStatement", request, inserts(name, new))]


def update(keys: Keys) -> list[Call]:
    """UPDATE with a condition that holds."""
    table, name, number = keys.table, keys.table_name(), keys.one()
    return [Call("ExecuteStatement", _update(table, name, number), writes(table, name, [number]))]


def put_then_delete(keys: Keys) -> list[Call]:
    """PutItem of an item beyond those loaded, and DELETE of it."""
    put, delete = api_2012.put_then_delete(keys)
    request = {
        "Statement": f'DELETE FROM "{delete.request["TableName"]}" WHERE pk = ? AND sk = ?',
        "Parameters": list(delete.request["Key"].values()),
    }
    return [put, Call("ExecuteStatement", request, delete.check)]


def transact_write(keys: Keys) -> list[Call]:
    """ExecuteTransaction of 10 updates."""
    table, name, numbers = keys.table, keys.table_name(), keys.many(10)
    request = {"TransactStatements": [_update(table, name, number) for number in numbers]}
    return [Call("ExecuteTransaction", request, writes(table, name, numbers))]
