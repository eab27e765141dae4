"""Reading through local and global indexes."""

import pytest

from support import expect_error, table_definition
from support.tables import attribute_definitions
from support.values import column, item, placeholders


def query(table, index, condition, **values):
    return {
        "TableName": table,
        "IndexName": index,
        "KeyConditionExpression": condition,
        **placeholders(**values),
    }


@pytest.mark.parametrize("limit", [1, 4, 100])
@pytest.mark.parametrize(
    ("index", "condition", "order"),
    [("global", "g = :v", "afbedc"), ("local", "pk = :v", "bacfde")],
)
def test_ties_come_in_awss_order_on_any_page_size(wire, tables, index, condition, order, limit):
    table = tables.create(
        "pk:S",
        "sk:S",
        global_indexes={"global": ["g:S"]},
        local_indexes={"local": ["pk:S", "l:N"]},
        items=[item(pk="tie", sk=f"row-{letter}", g="tie", l=1) for letter in "abcdef"],
    )
    request = {**query(table, index, condition, v="tie"), "Limit": limit}
    expected = [f"row-{letter}" for letter in order]
    assert column(wire.items("Query", request), "sk") == expected
    assert column(wire.items("Query", request, ScanIndexForward=False), "sk") == expected[::-1]


@pytest.mark.parametrize(
    ("projection", "names"),
    [("KEYS_ONLY", "g pk"), (["a", "absent"], "a g pk"), ("ALL", "a b g pk")],
)
def test_an_index_holds_its_projection_of_the_items_that_have_its_key(
    wire, tables, projection, names
):
    table = tables.create(
        global_indexes={"by_g": (["g:S"], projection)},
        items=[item(pk="in", g="x", a=1, b=2), item(pk="out", a=1)],
    )
    page = wire.call("Scan", TableName=table, IndexName="by_g", Limit=1)
    assert [sorted(found) for found in page["Items"]] == [names.split()]
    assert page["LastEvaluatedKey"] == item(pk="in", g="x")
    assert wire.call("Scan", TableName=table, IndexName="by_g")["Count"] == 1


@pytest.mark.parametrize(
    ("members", "found"),
    [
        ({}, item(pk="p", sk=1, l=2)),
        ({"Select": "ALL_ATTRIBUTES"}, item(pk="p", sk=1, l=2, a="p")),
        ({"ProjectionExpression": "a, l"}, item(l=2, a="p")),
        ({"FilterExpression": "a = :p"}, item(pk="p", sk=1, l=2)),
    ],
)
def test_a_local_index_fetches_what_it_lacks(wire, tables, members, found):
    table = tables.create(
        "pk:S",
        "sk:N",
        local_indexes={"by_l": (["pk:S", "l:N"], "KEYS_ONLY")},
        items=[item(pk="p", sk=1, l=2, a="p")],
    )
    request = query(table, "by_l", "pk = :p", p="p")
    assert wire.items("Query", request, ConsistentRead=True, **members) == [found]


@pytest.fixture
def wide(wire, tables):
    """An index keyed by h1 and h2, then r1, r2 and r3. Items are named by pk."""
    name = tables.name()
    keys = ["h1:S", "h2:N", "r1:S", "r2:N", "r3:B"]
    definition = table_definition(name, global_indexes={"wide": keys[:1]})
    definition["AttributeDefinitions"] = attribute_definitions(["pk:S", *keys])
    definition["GlobalSecondaryIndexes"][0]["KeySchema"] = [
        {"AttributeName": key[:2], "KeyType": "HASH" if key[0] == "h" else "RANGE"} for key in keys
    ]
    wire.call("CreateTable", definition)
    sort_keys = {
        "A": ("a", -1, b"z"),
        "B": ("a", 9, b"\0"),
        "C": ("a", 9, b"\0\0"),
        "D": ("a", 10, b"a"),
        "E": ("a\0", 0, b"a"),
        "F": ("ab", 0, b"a"),
    }
    items = [item(pk=pk, h1="x", h2=1, r1=a, r2=b, r3=c) for pk, (a, b, c) in sort_keys.items()]
    elsewhere = item(pk="elsewhere", h1="x", h2=2, r1="a", r2=9, r3=b"a")
    tables.put(name, [*items, elsewhere, item(pk="incomplete", h1="x", h2=1, r1="a", r2=9)])
    return name


@pytest.mark.parametrize(
    ("condition", "values", "found"),
    [
        ("", {}, "ABCDEF"),
        ("r1 = :a AND", {"a": "a"}, "ABCD"),
        ("r1 > :a AND", {"a": "a"}, "EF"),
        ("begins_with(r1, :a) AND", {"a": "a\0"}, "E"),
        ("r2 BETWEEN :b AND :c AND r1 = :a AND", {"a": "a", "b": -1, "c": 9}, "ABC"),
        ("r1 = :a AND r2 = :b AND r3 <= :c AND", {"a": "a", "b": 9, "c": b"\0"}, "B"),
    ],
)
def test_a_multi_attribute_key_sorts_and_pages(wire, wide, condition, values, found):
    request = query(wide, "wide", f"{condition} h2 = :n AND h1 = :s", s="x", n=1, **values)
    assert column(wire.items("Query", request, Limit=2), "pk") == list(found)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("h1 = :s AND r2 = :n", "HASH key attributes h2 must have equality conditions"),
        ("h1 = :s AND h2 = :n AND r2 = :n", "RANGE key attributes r1 must have equality"),
        ("h1 = :s AND h2 = :n AND r1 > :s AND r2 = :n", "is present on key attribute r2"),
        ("h1 = :s AND h2 = :n AND a = :n", "missed key schema element: r1"),
    ],
)
def test_a_multi_attribute_key_is_queried_from_its_front(wire, wide, condition, message):
    with expect_error("ValidationException", message):
        wire.call("Query", query(wide, "wide", condition, s="x", n=1))


def test_a_multi_attribute_key_is_limited_by_its_sum(wire, wide):
    wire.call("PutItem", TableName=wide, Item=item(pk="k", r1="x" * 1000, r3=b"x" * 24))
    with expect_error("ValidationException", "Aggregated size of all range keys"):
        wire.call("PutItem", TableName=wide, Item=item(pk="k", r1="x" * 1000, r3=b"x" * 25))
