"""Each of DynamoDB's limits, from both sides."""

from decimal import Decimal

import pytest

from support import expect_error
from support.tables import describe, provisioned
from support.values import item, padded, placeholders, value

KB = 1024
MAX_ITEM = 400 * KB
KEY = item(pk="a", sk="b")
ABSENT = {"ComparisonOperator": "NULL"}


def nested(wrappers):
    return "leaf" if wrappers == 0 else [nested(wrappers - 1)]


def put(attributes):
    return "PutItem", {"Item": {**KEY, **attributes}}


def grow(size):
    fill = padded(size, pk="a", sk="b")["fill"]["S"]
    return "UpdateItem", {"Key": KEY, "UpdateExpression": "SET fill = :v", **placeholders(v=fill)}


def names(count):
    return [f"a{number}" for number in range(count)]


def keys(count):
    return [item(pk=str(number), sk="b") for number in range(count)]


@pytest.mark.parametrize(
    ("build", "limit", "message"),
    [
        (lambda n: put(padded(n, pk="a", sk="b")), MAX_ITEM, "Item size has exceeded"),
        (grow, MAX_ITEM, "Item size to update has exceeded"),
        (lambda n: put(item(pk="x" * (n - 2) + "é")), 2048, "Size of hashkey"),
        (lambda n: put(item(sk="x" * n)), 1024, "size of all range keys"),
        (lambda n: ("GetItem", {"Key": item(pk="x" * n, sk="b")}), 2048, "Size of hashkey"),
        (lambda n: put({"x" * n: value(1)}), 65535, "Attribute name is too large"),
        (lambda n: put(item(a={"x" * n: 1})), 65535, "Attribute name is too large"),
        (lambda n: put(item(a=nested(n))), 31, "Nesting Levels have exceeded"),
        (lambda n: put({"a": {"N": "0.00" + "7" * n + "00"}}), 38, "38 significant digits"),
        (lambda n: put({"a": {"N": f"9.9e{n}"}}), 125, "Number overflow"),
        (lambda n: put({"a": {"N": f"-1e-{n}"}}), 130, "Number underflow"),
        (lambda n: ("Scan", {"ProjectionExpression": "a".ljust(n)}), 4096, "Expression size"),
        (lambda n: ("Scan", {"Segment": 0, "TotalSegments": n}), 10**6, "equal to 1000000"),
        (lambda n: ("Scan", {"AttributesToGet": names(n)}), 2048, "at most 2048 names"),
        (lambda n: ("Scan", {"ScanFilter": dict.fromkeys(names(n), ABSENT)}), 1000, "at most 1000"),
    ],
)
def test_the_limit_passes_and_one_more_does_not(wire, tables, build, limit, message):
    table = tables.create("pk:S", "sk:S")
    wire.call(*build(limit), TableName=table)
    with expect_error("ValidationException", message):
        wire.call(*build(limit + 1), TableName=table)


@pytest.mark.parametrize(
    ("operation", "limit", "build"),
    [
        ("BatchGetItem", 100, lambda some: {"Keys": some}),
        ("BatchWriteItem", 25, lambda some: [{"DeleteRequest": {"Key": key}} for key in some]),
    ],
)
def test_a_batch_is_limited_over_all_its_tables(wire, tables, operation, limit, build):
    first, second = (tables.create("pk:S", "sk:S") for _ in range(2))
    wire.call(operation, RequestItems={first: build(keys(limit))})
    with expect_error("ValidationException", f"length less than or equal to {limit}"):
        wire.call(operation, RequestItems={first: build(keys(limit + 1))})
    with expect_error("ValidationException", f"Too many items requested for the {operation} call"):
        wire.call(operation, RequestItems={first: build(keys(limit)), second: build(keys(1))})


def heavy_table(tables, count, write_units):
    """A table of items of 400 KB, and their keys."""
    wanted = [item(pk=f"k{number:02}") for number in range(count)]
    items = [key | item(pad="x" * 400_000) for key in wanted]
    return tables.create(items=items, **provisioned(5, write_units)), wanted


@pytest.mark.parametrize(("write_units", "served"), [(5, 3), (40_000, 41)])
def test_a_batch_stops_at_a_partitions_share_or_at_16_mb(wire, tables, write_units, served):
    table, wanted = heavy_table(tables, 60, write_units)
    reply = wire.call("BatchGetItem", RequestItems={table: {"Keys": wanted}})
    found = [{"pk": each["pk"]} for each in reply["Responses"][table]]
    assert len(found) == served
    assert [key for key in wanted if key not in found] == reply["UnprocessedKeys"][table]["Keys"]


def test_a_key_that_its_partition_turns_away_costs_the_smallest_read(wire, tables):
    table, wanted = heavy_table(tables, 5, write_units=5)
    reply = wire.call(
        "BatchGetItem",
        RequestItems={table: {"Keys": wanted, "ConsistentRead": True}},
        ReturnConsumedCapacity="TOTAL",
    )
    assert len(reply["UnprocessedKeys"][table]["Keys"]) == 2
    assert reply["ConsumedCapacity"] == [{"TableName": table, "CapacityUnits": 3 * 98 + 2}]


@pytest.mark.parametrize(
    ("operation", "action"), [("TransactGetItems", "Get"), ("TransactWriteItems", "Delete")]
)
def test_a_transaction_has_at_most_100_actions(wire, tables, operation, action):
    table = tables.create("pk:S", "sk:S")
    actions = [{action: {"TableName": table, "Key": key}} for key in keys(101)]
    wire.call(operation, TransactItems=actions[:100])
    with expect_error("ValidationException", "length less than or equal to 100"):
        wire.call(operation, TransactItems=actions)


def test_a_transaction_holds_at_most_4_mb(wire, tables):
    table = tables.create()
    sizes = [256 * KB] * 16 + [20]
    puts = [
        {"Put": {"TableName": table, "Item": padded(size, pk=str(number))}}
        for number, size in enumerate(sizes)
    ]
    with expect_error("ValidationException", "4 MB"):
        wire.call("TransactWriteItems", TransactItems=puts)
    assert wire.call("Scan", TableName=table, Select="COUNT")["Count"] == 0
    wire.call("TransactWriteItems", TransactItems=puts[:16])


def test_an_item_shares_its_limit_with_its_local_index_entries(wire, tables):
    table = tables.create("pk:S", "sk:S", local_indexes={"by_l": ["pk:S", "l:S"]})
    wire.call("PutItem", TableName=table, Item=padded(MAX_ITEM, pk="a", sk="b"))
    wire.call("PutItem", TableName=table, Item=padded(MAX_ITEM // 2, pk="a", sk="b", l="c"))
    with expect_error("ValidationException", "Item size has exceeded"):
        wire.call("PutItem", TableName=table, Item=padded(MAX_ITEM // 2 + 1, pk="a", sk="b", l="c"))


def test_a_page_ends_with_the_item_that_crosses_1_mb_whatever_is_returned(wire, tables):
    items = [padded(300 * KB, pk="a", sk=str(number)) for number in range(6)]
    table = tables.create("pk:S", "sk:S", items=items)
    for members in ({"Select": "COUNT"}, {"FilterExpression": "attribute_exists(absent)"}):
        pages = wire.pages("Scan", members, TableName=table)
        assert [page["ScannedCount"] for page in pages] == [4, 2]


@pytest.mark.parametrize(
    ("plain", "size"),
    [
        ("é€", 5),
        (b"\0\1\2", 3),
        (True, 1),
        (None, 1),
        (0, 1),
        (100, 2),
        (123, 3),
        (-42, 3),
        (Decimal("1.5"), 3),
        (Decimal("3.14159"), 5),
        (Decimal("1E125"), 2),
        ({"ab", "c"}, 3),
        ({1, 123}, 5),
        ([], 3),
        (["ab", None], 8),
        ({"key": ["ab"]}, 13),
    ],
)
def test_a_values_size_is_counted_to_the_byte(wire, tables, plain, size):
    table = tables.create(items=[item(pk="a", v=plain)])
    assert describe(wire, table)["TableSizeBytes"] == 4 + size
