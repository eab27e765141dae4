"""Bodies that are no request get DynamoDB's error, change nothing and leave the server up."""

import json
import random

import pytest

from support import API_2011, API_2012, expect_error

MAX_BODY = 16 * 1024 * 1024
TOO_DEEP = "Nesting Levels have exceeded supported limits"
ITEM = {"pk": {"S": "a"}, "value": {"S": "original"}}

both_apis = pytest.mark.parametrize("api", [API_2011, API_2012])


@pytest.fixture
def table(tables, wire):
    """A table whose one item must be unchanged, and readable, after the test."""
    name = tables.create(items=[ITEM])
    yield name
    assert wire.items("Scan", TableName=name, ConsistentRead=True) == [ITEM]


def put_of(table, value):
    """A PutItem that would replace the item, with raw bytes for one attribute's value."""
    return b'{"TableName": "%s", "Item": {"pk": {"S": "a"}, "value": %s}}' % (table.encode(), value)


def nested(opening, closing, depth):
    return opening * depth + b'{"S": "leaf"}' + closing * depth


BAD_VALUES = {
    "trailing comma": b'{"S": "x",}',
    "missing colon": b'{"S" "x"}',
    "single quotes": b"{'S': 'x'}",
    "bare name": b'{S: "x"}',
    "bare word": b'{"S": nul}',
    "wrong bracket": b'{"SS": ["x"}}',
    "unknown escape": rb'{"S": "\q"}',
    "short escape": rb'{"S": "\u12"}',
    "raw newline": b'{"S": "a\nb"}',
    "raw NUL": b'{"S": "a\0b"}',
    "stray continuation byte": b'{"S": "\x80"}',
    "cut UTF-8 sequence": b'{"S": "\xe2\x82"}',
    "overlong UTF-8": b'{"S": "\xc0\xaf"}',
    "surrogate in UTF-8": b'{"S": "\xed\xa0\x80"}',
    "past the last code point": b'{"S": "\xf4\x90\x80\x80"}',
    "Latin-1": b'{"S": "caf\xe9"}',
    "bad UTF-8 in a name": b'{"\xff": "x"}',
    "bad base64": b'{"B": "!!!!"}',
    "object for a string": b'{"S": {}}',
    "string for a set": b'{"SS": "x"}',
    "array for a value": b"[]",
}


@both_apis
@pytest.mark.parametrize("value", BAD_VALUES.values(), ids=BAD_VALUES)
def test_an_unreadable_value_is_a_serialization_error(wire, table, api, value):
    with expect_error("SerializationException"):
        wire.send(f"{api}.PutItem", put_of(table, value)).result()


@both_apis
@pytest.mark.parametrize("body", [b"", b" ", b"null", b"7", b'"text"', b"[]", b"{}{}", b"a=b&c=d"])
def test_a_body_that_is_not_one_object_is_a_serialization_error(wire, api, body):
    with expect_error("SerializationException"):
        wire.send(f"{api}.ListTables", body).result()


@both_apis
def test_a_request_cut_anywhere_or_run_on_is_a_serialization_error(wire, table, api):
    whole = put_of(table, '{"SS": ["é\\n", "\\u20ac"]}'.encode())
    for body in [*(whole[:length] for length in range(len(whole))), whole + b"}", whole + b"\0"]:
        with expect_error("SerializationException"):
            wire.send(f"{api}.PutItem", body).result()


@both_apis
def test_a_request_with_random_damage_is_never_a_server_fault(wire, table, api):
    rng = random.Random(api)
    condition = {"ComparisonOperator": "BETWEEN", "AttributeValueList": [{"N": "1"}, {"N": "2e3"}]}
    scan = {
        "TableName": table,
        "Limit": 10,
        "AttributesToGet": ["pk"],
        "ScanFilter": {"a": condition},
    }
    for _ in range(500):
        body = bytearray(json.dumps(scan).encode())
        body[rng.randrange(len(body))] = rng.choice(b'\0\xff"\\{}[],:-.e09 ')
        reply = wire.send(f"{api}.Scan", bytes(body))
        assert (reply.status, "__type" in reply.json()) in {(200, False), (400, True)}, body


@both_apis
@pytest.mark.parametrize(
    "value",
    [nested(b"[", b"]", 100_000), nested(b'{"M": {"a": ', b"}}", 50_000), b"[" * 500_000],
    ids=["arrays", "objects", "unclosed"],
)
def test_nesting_far_past_the_limit_is_refused(wire, table, api, value):
    with expect_error("ValidationException", TOO_DEEP):
        wire.send(f"{api}.PutItem", put_of(table, value)).result()


@pytest.mark.parametrize("wrapper", [(b'{"L": [', b"]}"), (b'{"M": {"a": ', b"}}")], ids=["L", "M"])
def test_values_nest_32_levels_and_no_more(wire, tables, table, wrapper):
    wire.send("PutItem", put_of(tables.create(), nested(*wrapper, 31))).result()
    for depth in (32, 200):
        with expect_error("ValidationException", TOO_DEEP):
            wire.send("PutItem", put_of(table, nested(*wrapper, depth))).result()


@both_apis
def test_an_oversized_item_is_refused(wire, table, api):
    with expect_error("ValidationException", "Item size has exceeded the maximum allowed size"):
        wire.send(f"{api}.PutItem", put_of(table, b'{"S": "%s"}' % (b"x" * 900_000))).result()


@both_apis
def test_a_body_over_16_mb_is_refused(wire, table, api):
    body = put_of(table, b'{"S": "replaced"}').ljust(MAX_BODY + 1)
    assert wire.send(f"{api}.PutItem", body).status == 413


@pytest.mark.parametrize("target", [f"{API_2012}.Nothing", f"{API_2012}.", "DynamoDB_1999.Scan"])
def test_an_unknown_target_is_refused(wire, target):
    with expect_error("UnknownOperationException"):
        wire.call(target)
