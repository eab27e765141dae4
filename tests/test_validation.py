"""What AWS refuses in the item operations, in which words, and which fault it reports first."""

import pytest

from support import expect_error
from support.tables import describe
from support.values import item, placeholders

ONE = "1 validation error detected: "
INVALID = "One or more parameter values were invalid: "
NOT_A_NUMBER = "The parameter cannot be converted to a numeric value"
MISMATCH = "The provided key element does not match the schema"
BAD_START = "The provided starting key is invalid"
KEY = item(pk="a", sk=1)
QUERY = {"KeyConditionExpression": "pk = :p", **placeholders(p="a")}


@pytest.fixture
def table(tables):
    return tables.create("pk:S", "sk:N", global_indexes={"by_g": (["g:S"], "KEYS_ONLY")})


def refusal(wire, operation, request, error="ValidationException"):
    with expect_error(error) as caught:
        wire.call(operation, request)
    return caught.message


def broken(member, rule, echo=""):
    return f"Value {echo}at '{member}' failed to satisfy constraint: Member must {rule}"


@pytest.mark.parametrize(
    ("bad", "current", "older"),
    [
        ({"N": "1x"}, f"{NOT_A_NUMBER}: 1x", None),
        ({"N": ""}, f"{NOT_A_NUMBER}: ", NOT_A_NUMBER),
        ({"SS": []}, f"{INVALID}An string set  may not be empty", None),
        ({"NULL": False}, f"{INVALID}Null attribute value types must have the value of true", None),
        (
            {"SS": ["q", "q"]},
            f'{INVALID}Input collection ["q", "q"] contains duplicates.',
            f"{INVALID}Input collection [q, q] contains duplicates.",
        ),
        (
            {"NS": ["10", "1e1"]},
            f"{INVALID}Input collection contains duplicates.",
            "Input collection contains duplicates",
        ),
    ],
)
def test_a_bad_value_is_worded_by_the_operations_validator(wire, bad, current, older):
    older = older or current
    put = {"TableName": "absent", "Item": {"a": bad}}
    delete = {
        "TableName": "absent",
        "Key": KEY,
        "ConditionExpression": "a = :v",
        "ExpressionAttributeValues": {":v": bad},
    }
    batch = {"RequestItems": {"absent": [{"PutRequest": {"Item": {"a": bad}}}]}}
    assert refusal(wire, "PutItem", put) == ONE + current
    assert refusal(wire, "DeleteItem", delete) == ONE + current
    assert refusal(wire, "GetItem", {"TableName": "absent", "Key": {"a": bad}}) == current
    assert refusal(wire, "BatchWriteItem", batch) == older
    assert (
        refusal(wire, "TransactWriteItems", {"TransactItems": [{"Delete": delete}]})
        == f"ExpressionAttributeValues contains invalid value: {older} for key :v"
    )


@pytest.mark.parametrize("malformed", [{}, {"S": None}, {"X": "1"}, {"S": "a", "N": "1"}])
def test_a_value_without_exactly_one_type_goes_to_the_older_validator(wire, malformed):
    message = refusal(wire, "PutItem", {"TableName": "absent", "Item": {"a": {"L": [malformed]}}})
    assert message.startswith("Supplied AttributeValue ")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"TableName": 5}, "NUMBER_VALUE cannot be converted to String"),
        ({"TableName": {}}, "Start of structure or map found where not expected"),
        ({"Key": "a"}, "Unexpected field type"),
        ({"Key": {"a": {"N": 1}}}, "NUMBER_VALUE cannot be converted to String"),
        ({"Key": {"a": {"B": "abc"}}}, "Base64"),
        ({"TableName": "", "Key": {"a": {"SS": []}, "b": {"S": True}}}, "TRUE_VALUE"),
    ],
)
def test_a_wrong_json_type_comes_before_any_rule(wire, members, message):
    with expect_error("SerializationException", message):
        wire.call("GetItem", {"TableName": "absent", "Key": KEY, **members})


@pytest.mark.parametrize(
    ("operation", "members", "message"),
    [
        (
            "GetItem",
            {"TableName": "", "Key": KEY},
            ONE + broken("TableName", "have length greater than or equal to 1"),
        ),
        (
            "GetItem",
            {"TableName": "éé", "Key": KEY},
            ONE + broken("tableName", "have length greater than or equal to 3", "'éé' "),
        ),
        (
            "UpdateItem",
            {"TableName": ""},
            "2 validation errors detected: "
            + broken("tableName", "have length greater than or equal to 1", "'' ")
            + "; "
            + broken("key", "not be null", "null "),
        ),
        (
            "UpdateItem",
            {"Key": KEY, "ReturnValues": "SOME", "ReturnConsumedCapacity": "SOME"},
            ONE + "Failed to satisfy constraint: Member must satisfy enum value set: "
            "[ALL_OLD, UPDATED_OLD, ALL_NEW, UPDATED_NEW, NONE]",
        ),
        (
            "PutItem",
            {"Item": KEY, "ReturnValues": "ALL_NEW"},
            ONE + "ReturnValues can only be ALL_OLD or NONE",
        ),
        (
            "PutItem",
            {"Item": KEY, **placeholders(v=1)},
            ONE + "ExpressionAttributeValues can only be specified when using expressions",
        ),
        (
            "UpdateItem",
            {"Key": KEY, "UpdateExpression": "SET a = :v", **placeholders(v=1, w=2)},
            ONE + "Value provided in ExpressionAttributeValues unused in expressions: keys: {:w}",
        ),
        ("Scan", {"Limit": 0}, ONE + broken("Limit", "have value greater than or equal to 1")),
        (
            "Scan",
            {"Select": "COUNT", "ProjectionExpression": "a"},
            ONE + "Cannot specify the ProjectionExpression when choosing to get only the Count",
        ),
        (
            "Scan",
            {"Select": "ALL_PROJECTED_ATTRIBUTES"},
            ONE + "ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName",
        ),
        (
            "Scan",
            {"Segment": 2, "TotalSegments": 2},
            "The Segment parameter is zero-based and must be less than parameter TotalSegments: "
            "Segment: 2 is not less than TotalSegments: 2",
        ),
        (
            "Query",
            {},
            "Either the KeyConditions or KeyConditionExpression parameter must be specified in "
            "the request.",
        ),
        (
            "BatchGetItem",
            {"RequestItems": {"absent": {"Keys": [KEY, KEY]}}},
            "Provided list of item keys contains duplicates",
        ),
        (
            "BatchGetItem",
            {
                "RequestItems": {
                    "first": {"Keys": [KEY], "AttributesToGet": ["a"]},
                    "second": {"Keys": [KEY], "ProjectionExpression": "a"},
                }
            },
            "Can not use both expression and non-expression parameters in the same request: "
            "Non-expression parameters: {AttributesToGet} "
            "Expression parameters: {ProjectionExpression}",
        ),
        (
            "BatchWriteItem",
            {"RequestItems": {}},
            "The requestItems parameter is required for BatchWriteItem",
        ),
        (
            "BatchWriteItem",
            {"RequestItems": {"absent": []}},
            ONE + "Value '{absent=[]}' at 'requestItems' failed to satisfy constraint: Map value "
            "must satisfy constraint: [Member must have length less than or equal to 25, Member "
            "must have length greater than or equal to 1]",
        ),
    ],
)
def test_faults_of_the_request_come_before_a_missing_table(wire, operation, members, message):
    assert refusal(wire, operation, {"TableName": "absent", **members}) == message


def update(expression, **values):
    """With a condition that fails, so that only what is checked before it can be reported."""
    return {
        "Key": KEY,
        "UpdateExpression": expression,
        "ConditionExpression": "attribute_exists(pk)",
        **(placeholders(**values) if values else {}),
    }


def ranged(start):
    expression = "pk = :p AND sk > :s"
    members = {"KeyConditionExpression": expression, **placeholders(p="a", s=5)}
    return {**members, "ExclusiveStartKey": start}


@pytest.mark.parametrize(
    ("operation", "members", "message"),
    [
        ("GetItem", {"Key": item(pk="a")}, MISMATCH),
        ("GetItem", {"Key": item(pk="a", sk="1")}, MISMATCH),
        ("GetItem", {"Key": item(pk="a", sk=1, more=1)}, MISMATCH),
        ("DeleteItem", {"Key": item(pk="", sk=1)}, "cannot contain an empty string value. Key: pk"),
        ("PutItem", {"Item": item(pk="a")}, "Missing the key sk in the item"),
        ("PutItem", {"Item": item(pk=1, sk=1)}, "Type mismatch for key pk expected: S actual: N"),
        ("PutItem", {"Item": {**KEY, **item(g=None)}}, "Index Key g Expected: S Actual: NULL"),
        ("PutItem", {"Item": {**KEY, **item(g="")}}, "IndexName: by_g, IndexKey: g"),
        ("UpdateItem", update("REMOVE sk"), "Cannot update attribute sk"),
        ("UpdateItem", update("SET g = :v", v=1), "Index Key g Expected: S Actual: N"),
        ("UpdateItem", update("SET g = a + b"), "Index Key g Expected: S Actual: N"),
        ("UpdateItem", update("SET a = g[0]"), "Key attributes must be scalars"),
        ("Query", {**QUERY, "KeyConditionExpression": "a = :p"}, "missed key schema element: pk"),
        ("Query", {**QUERY, "KeyConditionExpression": "pk > :p"}, "condition not supported"),
        ("Query", {**QUERY, **placeholders(p=1)}, "parameter type does not match schema type"),
        (
            "Query",
            {**QUERY, "KeyConditionExpression": "pk = :p AND sk = :p AND a = :p"},
            "The number of query conditions (3) exceeds",
        ),
        ("Query", {**QUERY, "FilterExpression": "sk = :p"}, "Primary key attribute: sk"),
        ("Query", {**QUERY, "IndexName": "other"}, "does not have the specified index: other"),
        ("Query", {**QUERY, "ExclusiveStartKey": item(pk="a")}, BAD_START),
        ("Query", {**QUERY, "ExclusiveStartKey": item(pk="b", sk=1)}, "outside query boundaries"),
        ("Query", ranged(item(pk="a", sk=5)), "does not match the range key predicate"),
        ("Query", ranged(item(pk="b", sk=6)), "at most one row and cannot be restarted"),
        ("Scan", {"ExclusiveStartKey": item(pk="a")}, f"{BAD_START}: {MISMATCH}"),
        ("Scan", {"IndexName": "by_g", "ExclusiveStartKey": KEY}, BAD_START),
        ("Scan", {"IndexName": "by_g", "ConsistentRead": True}, "Consistent reads are not"),
        ("Scan", {"IndexName": "by_g", "Select": "ALL_ATTRIBUTES"}, "projection type is not ALL"),
        ("Scan", {"IndexName": "by_g", "ProjectionExpression": "a"}, "does not project [a]"),
    ],
)
def test_a_request_that_does_not_fit_the_schema_is_refused(
    wire, table, operation, members, message
):
    assert message in refusal(wire, operation, {"TableName": table, **members})
    assert wire.call("Scan", TableName=table)["Count"] == 0


def test_a_computed_index_key_of_the_wrong_type_has_words_of_its_own(wire, table):
    request = {"TableName": table, "Key": KEY, "UpdateExpression": "SET g = sk"}
    assert refusal(wire, "UpdateItem", request).endswith("secondary index key to unsupported type")


def test_a_start_key_belongs_to_one_segment(wire, table):
    request = {"TableName": table, "TotalSegments": 2, "ExclusiveStartKey": KEY}
    replies = [wire.send("Scan", {**request, "Segment": segment}) for segment in range(2)]
    assert sorted(reply.status for reply in replies) == [200, 400]


def test_null_and_unknown_members_count_as_absent(wire, table):
    wire.call("PutItem", TableName=table, Item=KEY, ConditionExpression=None, Colour="green")
    assert wire.call("Scan", TableName=table, Limit=1.5, IndexName=None)["Items"] == [KEY]


def test_a_tables_arn_serves_as_its_name(wire, table):
    arn = describe(wire, table)["TableArn"]
    wire.call("TransactWriteItems", TransactItems=[{"Put": {"TableName": arn, "Item": KEY}}])
    assert wire.call("GetItem", TableName=arn, Key=KEY)["Item"] == KEY
    assert describe(wire, arn)["TableName"] == table
    batch = wire.call("BatchGetItem", RequestItems={arn: {"Keys": [KEY]}})
    assert batch["Responses"] == {arn: [KEY]}

    twice = [{"Put": {"TableName": name, "Item": KEY}} for name in (table, arn)]
    assert "multiple operations" in refusal(wire, "TransactWriteItems", {"TransactItems": twice})
    for other in (f"{arn}/index/by_g", f"{arn}/", arn.replace("dynamodb", "s3")):
        assert "regular expression" in refusal(wire, "GetItem", {"TableName": other, "Key": KEY})


def test_an_error_does_not_repeat_a_long_name_without_end(wire, table):
    request = {
        "TableName": table,
        "IndexName": "by_g",
        "KeyConditionExpression": "g = :g",
        "FilterExpression": "a IN (" + ", ".join(["#long"] * 100) + ")",
        "ExpressionAttributeNames": {"#long": "b" * 60_000},
        **placeholders(g="a"),
    }
    reply = wire.send("Query", request)
    assert b"does not project one or more filter attributes: [a, bbb" in reply.raw
    assert len(reply.raw) < 200_000
